import json

from support.watching import page
from support.workspaces import lookout, lookout_here, write_agent


def test_check_shows_what_a_run_would_report_and_stores_nothing(workspace, watcher, site):
    site.put("/p", page("Pro: $20 a month"))
    write_agent(workspace, "acme", {"brief": "Prices.", "access": {"pages": [site.url("/p")]}})
    assert "Now watching" in lookout(workspace, "check", "acme").stdout
    assert workspace.agents_with_data() == []
    watcher.run()
    site.put("/p", page("Pro: $25 a month"))
    tried = json.loads(lookout_here(workspace, "check", "acme", "--json").stdout)
    assert "**$25**" in tried["report"]["markdown"]
    assert "**$25**" in watcher.run().report.markdown


def test_check_fails_when_a_source_cannot_be_read(workspace, site):
    write_agent(workspace, "acme", {"brief": "Prices.", "access": {"pages": [site.url("/no")]}})
    done = lookout_here(workspace, "check", "acme")
    assert (done.returncode, "HTTP 404" in done.stdout) == (1, True)


def test_diff_compares_a_file_with_a_url_and_needs_no_workspace(tmp_path, site):
    (tmp_path / "old.html").write_text(page("<h2>Pro</h2>", "$20 a month"))
    site.put("/new", page("<h2>Pro</h2>", "$25 a month"))
    found = json.loads(
        lookout(None, "diff", "old.html", site.url("/new"), "--json", cwd=tmp_path).stdout
    )
    assert found["verdict"] == "changed"
    assert found["changes"] == [
        {"section": "Acme > Pro", "before": "$20 a month", "after": "$25 a month", "kind": "price"}
    ]


def test_diff_names_a_missing_file_and_a_bad_pattern(tmp_path):
    (tmp_path / "a.txt").write_text("Some words")
    missing = lookout_here(None, "diff", "a.txt", "b.txt", cwd=tmp_path)
    pattern = lookout_here(None, "diff", "a.txt", "a.txt", "--ignore", "(", cwd=tmp_path)
    assert (missing.returncode, "there is no file b.txt" in missing.stderr) == (2, True)
    assert (pattern.returncode, "regular expression" in pattern.stderr) == (2, True)
