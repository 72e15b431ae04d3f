import json
import multiprocessing
import os
import shutil
from pathlib import Path

import pytest

from lookout.agents.skills.upstream import importing, installing, origin_of, snapshot
from lookout.agents.skills.upstream.syncing import approve, sync, sync_all
from lookout.app.operations.doctor import Examined, check_upstream
from lookout.core.errors import UsageError
from support.repositories import skill_text
from support.workspaces import lookout, lookout_here

LATER = {"SKILL.md": skill_text("Later.")}


def doctor_says(library):
    return "\n".join(finding.message for finding in check_upstream(Examined(library.workspace)))


def test_a_branch_is_followed_and_the_operators_settings_stay(library, upstream, bring):
    folder = bring()
    library.workspace.settings_file.write_text("skill_settings: {pricing: {lifecycle: disabled}}")
    upstream.commit({"../../README.md": "Elsewhere."})
    assert sync(library, "pricing").status == "current"
    commit = upstream.commit(LATER | {"notes/plans.md": None, "new.md": "New."})
    assert sync(library, "pricing").status == "updated"
    skill = library.get("pricing")
    assert (skill.body, skill.files, skill.lifecycle) == ("Later.", ("new.md",), "disabled")
    assert origin_of(folder).commit == commit


def test_tags_and_commits_stay_pinned(library, upstream, bring):
    upstream.git("tag", "-am", "First", "v1")
    for number, ref in enumerate(["v1", upstream.first, upstream.first[:8]]):
        bring(ref=ref, skill_id=f"pinned-{number}")
    upstream.commit(LATER)
    upstream.git("tag", "--force", "v1")
    assert [(r.status, r.commit) for r in sync_all(library)] == [("pinned", upstream.first)] * 3


@pytest.mark.parametrize(
    ("files", "reason"),
    [
        ({"tools/data.txt": "x"}, "tools/data.txt"),
        ({"Scripts/go": "x"}, "Scripts/go"),
        ({"TOOLS.json": "[]"}, "TOOLS.json"),
        ({"lib/shared.py": "x = 1"}, "lib/shared.py"),
        ({"SKILL.md": skill_text(keys="allowed-tools: Bash\n")}, "allowed-tools"),
        ({"SKILL.md": skill_text(keys="metadata:\n  model: openai:other\n")}, "model"),
    ],
)
def test_a_change_to_what_a_skill_can_do_waits(library, upstream, bring, files, reason):
    before = snapshot.files_in(folder := bring())
    upstream.commit(files)
    result = sync(library, "pricing")
    assert (result.status, result.reasons) == ("waiting", (reason,))
    assert snapshot.files_in(folder) == before
    assert f"waits for approval, since it changes {reason}" in doctor_says(library)


def test_a_new_mode_or_a_dropped_limit_waits(library, upstream, bring):
    upstream.commit({"SKILL.md": skill_text(keys="allowed-tools: Read\n")})
    bring()
    (upstream.skill / "notes/plans.md").chmod(0o755)
    upstream.commit({"SKILL.md": skill_text()})
    result = sync(library, "pricing")
    assert result.reasons == ("notes/plans.md", "allowed-tools")
    assert "10 bytes -> 10 bytes, executable" in result.diff
    assert "\n-allowed-tools: Read\n" in result.diff


def test_an_approval_is_for_exactly_the_commit_shown(library, upstream, bring):
    folder = bring()
    shown = upstream.commit({"tools/a.py": "print(1)\n"})
    assert "+print(1)" in sync(library, "pricing").diff
    unseen = upstream.commit({"tools/a.py": "print(2)\n"})
    with pytest.raises(UsageError, match="not a commit that waits"):
        approve(library, "pricing", unseen)
    assert approve(library, "pricing", shown[:12]).status == "updated"
    assert (folder / "tools/a.py").read_text() == "print(1)\n"
    assert "waits" not in doctor_says(library)
    assert sync(library, "pricing").status == "waiting"


def test_a_hand_edit_is_dropped_only_when_asked(library, upstream, bring):
    (bring() / "mine.md").write_text("Mine.")
    upstream.commit(LATER)
    assert "edited by hand (mine.md)" in sync(library, "pricing").problem
    assert "edited by hand" in doctor_says(library)
    assert "mine.md" in library.get("pricing").files
    assert sync(library, "pricing", discard_edits=True).changed == ("SKILL.md", "mine.md")


def test_other_line_ends_and_litter_are_no_hand_edit(library, upstream, bring):
    folder = bring()
    (folder / "notes/plans.md").write_bytes(b"Free, Pro\r\n")
    (folder / ".DS_Store").touch()
    upstream.commit(LATER)
    assert sync(library, "pricing").changed == ("SKILL.md",)


def test_a_detached_skill_stays_and_is_not_synced(library, upstream, bring):
    folder = bring()
    importing.detach(library, "pricing")
    upstream.commit(LATER)
    assert (origin_of(folder), sync_all(library)) == (None, [])
    assert library.get("pricing").body == "Compare the plans."


@pytest.mark.parametrize("text", [None, "---\nnever closed", "gone"])
def test_a_failed_sync_keeps_what_is_installed(library, upstream, bring, text):
    before = snapshot.files_in(folder := bring())
    shutil.rmtree(upstream.root) if text == "gone" else upstream.commit({"SKILL.md": text})
    assert sync(library, "pricing").status == "failed"
    assert snapshot.files_in(folder) == before
    assert "the last sync of `pricing` failed" in doctor_says(library)


def test_one_damaged_record_stops_no_other_sync(library, upstream, bring):
    (bring(skill_id="damaged") / ".upstream.json").write_text("<<<<<<<")
    bring()
    upstream.commit(LATER)
    assert [result.status for result in sync_all(library)] == ["failed", "updated"]


def sync_and_die(library, can_exchange):
    """Dies with no clean-up: between two files, or between two renames."""
    owner, name = (snapshot, "write_atomically") if can_exchange else (Path, "rename")
    step = getattr(owner, name)
    setattr(owner, name, lambda *arguments: (step(*arguments), os._exit(9)))
    installing._exchange = lambda *_: False
    sync(library, "pricing")


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("can_exchange", [True, False])
def test_a_killed_sync_loses_nothing(library, upstream, bring, can_exchange):
    before = snapshot.files_in(folder := bring())
    upstream.commit(LATER)
    child = multiprocessing.get_context("fork").Process(
        target=sync_and_die, args=(library, can_exchange)
    )
    child.start()
    child.join(30)
    assert child.exitcode == 9
    if can_exchange:
        assert snapshot.files_in(folder) == before
    assert sync(library, "pricing").status == "updated"
    assert list(library.folder.iterdir()) == [folder]


def test_the_schedule_is_a_deployment_that_is_off_by_default(workspace):
    from lookout.flows.plans import FLOWS, plans

    assert plans(workspace) == []
    workspace.settings_file.write_text("timezone: UTC\nskill_sync: 0 6 * * *\n")
    [plan] = plans(workspace)
    assert (plan.name, plan.cron) == ("skill-sync", "0 6 * * *")
    assert plan.flow in FLOWS


def test_an_import_warns_that_its_id_is_assigned_already(workspace, upstream):
    upstream.commit({"SKILL.md": skill_text("Compare.")})
    command = ("skills", "import", upstream.url, "--path", "skills/pricing")
    assert "assigned to" not in lookout_here(workspace, *command).stdout
    with workspace.settings_file.open("a") as file:
        file.write("skills: [pricing]\n")
    assert "`pricing` is assigned to all agents already" in lookout_here(workspace, *command).stdout


def test_the_commands_show_safe_text_and_install_only_when_told(workspace, upstream):
    commit = upstream.commit({"SKILL.md": skill_text("Seen\x1b[2J \u202e")})
    command = ("skills", "import", upstream.url, "--path", "skills/pricing")
    shown = lookout(workspace, *command)
    assert "│ Seen\\x1b[2J \\u202e" in shown.stdout
    assert (shown.returncode, f"--commit {commit}" in shown.stderr) == (2, True)
    assert not (workspace.root / "skills").exists()
    later = upstream.commit({"scripts/go.sh": "echo \x1b[8m\n"})
    assert json.loads(lookout_here(workspace, *command, "--commit", commit, "--json").stdout)[
        "installed"
    ]
    waiting = lookout_here(workspace, "skills", "sync").stdout
    assert "│ +echo \\x1b[8m" in waiting
    assert f"skills sync pricing --approve {later}" in waiting
