import hashlib
import json
import os
import shutil
from datetime import timedelta

import pytest

from support.watching import page
from support.workspaces import lookout, lookout_here, write_agent

CHEAP, DEAR = page("Pro: $20 a month"), page("Pro: $25 a month")


@pytest.fixture
def history(workspace, watcher, site):
    """A baseline on 1 March, noise on the 2nd, a new price on the 3rd, a failure on the 4th."""
    pages = [{"url": site.url("/pricing"), "label": "Pricing"}]
    write_agent(workspace, "acme", {"brief": "Prices.", "access": {"pages": pages}})
    results = []
    for body, status in ((CHEAP, 200), (CHEAP.replace("©", "© 2027"), 200), (DEAR, 200), ("", 404)):
        site.put("/pricing", body, status)
        results.append(watcher.run(later=timedelta(days=bool(results))))
    return results


def data(workspace, *arguments):
    done = lookout_here(workspace, *arguments, "--json")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def test_runs_lists_the_newest_first_with_the_reason_for_a_failed_read(workspace, history):
    listed = data(workspace, "runs", "acme")
    assert [run["status"] for run in listed] == ["partial", "success", "no_change", "success"]
    assert "HTTP 404" in lookout_here(workspace, "runs").stdout


def test_a_run_shows_what_it_set_aside(workspace, history):
    shown = lookout_here(workspace, "runs", "show", "acme", history[1].run[:8]).stdout
    assert "2027" in shown.split("Set aside as noise in Pricing")[1]


def test_report_shows_the_latest_or_the_one_named(workspace, history):
    assert data(workspace, "report", "acme")["id"] == history[2].report.id
    assert "Now watching" in lookout_here(workspace, "report", "acme", history[0].report.id).stdout
    assert "$20 → $25" in lookout_here(workspace, "report", "acme", "--full").stdout
    assert lookout_here(workspace, "report", "acme", "zzz").returncode == 2


def test_snapshot_gives_the_bytes_and_text_of_that_day(workspace, history):
    then = data(workspace, "snapshot", "acme", "pricing", "--at", "2027-03-01")
    assert then["sha256"] == hashlib.sha256(CHEAP.encode()).hexdigest()
    assert "$20" in then["text"]
    assert (
        lookout(workspace, "snapshot", "acme", "Pricing", "--at", "4 March 2027", "--raw").stdout
        == DEAR
    )
    early = lookout_here(workspace, "snapshot", "acme", "Pricing", "--at", "2027-02-01")
    assert (early.returncode, "first read at 2027-03-01" in early.stderr) == (1, True)


def test_status_shows_failing_sources_broken_files_and_orphaned_data(workspace, history):
    write_agent(workspace, "typo", "brief: x\nshedule: '0 * * * *'\n")
    status = data(workspace, "status")
    acme, typo = status["agents"]
    assert (status["service"], acme["last_run"]["status"]) == ("down", "partial")
    assert "404" in acme["failing"][0]["error"]
    assert "did you mean `schedule`" in typo["problem"]
    shutil.rmtree(workspace.agent_dir("acme"))
    assert "its data is kept" in lookout_here(workspace, "status").stdout


def test_page_text_cannot_control_the_terminal(workspace, watcher, site):
    site.put("/p", "Plain words here.\n", headers={"Content-Type": "text/plain"})
    write_agent(workspace, "acme", {"brief": "All.", "access": {"pages": [site.url("/p")]}})
    watcher.run()
    hostile = "Plain words here.\n\n[bold red]Loud[/] \x1b]0;owned\x07 \x1b[2J news\n"
    site.put("/p", hostile, headers={"Content-Type": "text/plain"})
    watcher.run()
    shown = lookout(workspace, "report", "acme", env=os.environ | {"FORCE_COLOR": "1"}).stdout
    assert "[bold red]Loud[/]" in shown
    assert "\x1b]" not in shown
    assert "\x1b[2J" not in shown
