import json
import random
from dataclasses import replace
from datetime import timedelta

import pytest

from lookout.agents.access import Access
from lookout.core import limits
from lookout.core.errors import UsageError
from support import mcp_server
from support.briefed import Briefed, about_price
from support.channels import Desk
from support.model import FakeModel, Refusal, call
from support.notion import FakeNotion, block, rich
from support.slack import FakeSlack
from support.watching import page
from support.workspaces import write_agent

MOVED = "Our office is in Porto."


@pytest.fixture
def acme(site, watcher):
    return Briefed(site, watcher)


@pytest.fixture
def model(workspace):
    with FakeModel() as model:
        model.connect(workspace)
        yield model


def redefine(acme, brief="Watch Acme's prices.", **options):
    pages = [{"url": acme.site.url("/pricing"), "label": "Pricing", **options}]
    write_agent(acme.workspace, "acme", {"brief": brief, "access": {"pages": pages}})


def verdicts(found):
    return [run.verdict for run in found.runs]


def files(workspace):
    return {path: path.read_bytes() for path in workspace.root.rglob("*") if path.is_file()}


def test_a_pattern_on_trial_drops_the_noise_keeps_the_news_and_changes_nothing(acme, replay):
    acme.start()
    acme.run(price=20, team=MOVED)
    acme.run(price=25, team="Our office is in Faro.")
    acme.run(price=30, team="Our office is in Faro.")
    before, requests = files(acme.workspace), len(acme.site.requests)
    found = replay(ignore=["Our office is in .*"])
    assert verdicts(found) == ["same", "dropped", "different", "same"]
    assert [one.after for one in found.runs[2].dropped] == ["Our office is in Faro."]
    assert [one.kind for one in found.runs[2].would.reported] == ["price"]
    assert (vars(found.was), vars(found.would)) == (
        {"reports": 4, "changes": 4},
        {"reports": 3, "changes": 2},
    )
    assert (files(acme.workspace), len(acme.site.requests)) == (before, requests)


def test_a_looser_rule_shows_what_was_missed(acme, replay):
    acme.start(options={"match": "costs"})
    acme.run(price=20, team=MOVED)
    redefine(acme)
    [_, run] = replay().runs
    assert (run.verdict, [one.after for one in run.added]) == ("new", [MOVED])


def test_unchanged_rules_give_the_same_reports_from_any_start(acme, replay):
    """Flapping, outages, quiet spells and a token that churns, in a random order."""
    chance, price, starts = random.Random(1), 20, []
    acme.start()
    for step in range(30):
        action = chance.choice(["flip"] * 6 + ["quiet"] * 3 + ["down"]) if step > 5 else "flip"
        price = 45 - price if action == "flip" else price
        if action == "down":
            acme.site.put("/pricing", "Gone", status=404)
            acme.watcher.run(later=timedelta(hours=13))
        else:
            acme.run(price=price, more=[f"Served by node {chance.randbytes(10).hex()}"])
        starts.append(acme.watcher.now)
    whole = replay()
    assert "flapping" in {one.event for run in whole.runs for one in run.would.reported}
    for found in (whole, replay(starts[-4])):
        assert set(verdicts(found)) <= {"same"}
        assert found.was == found.would


def test_text_that_churned_stays_noise_though_its_captures_are_gone(acme, replay):
    acme.start()
    for step in range(12):
        acme.run(price=20 if step < 10 else 25, more=[f"Build a{step % 10}b2c3d4e5 is live"])
    found = replay()
    assert set(verdicts(found)) == {"same"}
    assert "no longer stored" in found.sources[0].note


def test_a_selector_that_finds_nothing_shows_as_unreadable_and_not_as_peace(acme, replay):
    acme.start()
    acme.run()
    agent = acme.workspace.agent("acme")
    pages = [{"url": acme.site.url("/pricing"), "select": "#gone"}]
    found = replay(agent=replace(agent, access=Access.model_validate({"pages": pages})))
    [notice] = found.runs[0].added
    assert notice.event == "unreadable"
    assert "#gone" in notice.after


def test_a_damaged_snapshot_is_named_and_its_change_shows_at_the_next(acme, replay):
    acme.start()
    before = set(acme.store.folder.rglob("*.gz"))
    acme.run(price=25)
    [middle] = set(acme.store.folder.rglob("*.gz")) - before
    acme.run(price=30)
    middle.write_bytes(b"torn")
    found = replay()
    assert "1 snapshot damaged" in found.sources[0].note
    [change] = found.runs[-1].added
    assert ("$20" in change.before, "$30" in change.after) == (True, True)


def test_context_waits_for_news_and_one_source_can_be_chosen(acme, replay, site):
    pages = [
        {"url": site.url("/pricing"), "label": "Pricing"},
        {"url": site.url("/pricing"), "key": "b", "label": "Team", "match": "office"},
    ]
    pages[0]["match"], pages[1]["trigger"] = "costs", False
    acme.start(access={"pages": pages})
    acme.run(price=20, team=MOVED)
    acme.run(price=25, team=MOVED)
    found = replay()
    assert verdicts(found) == ["same", "same"]
    assert len(found.runs[1].would.reported) == 2
    assert [one.label for one in replay(source="pricing").runs[1].was.reported] == ["Pricing"]
    assert verdicts(replay(source="team")) == ["same", "same"]
    with pytest.raises(UsageError, match=r"choose from:\s+Pricing .*\s+Team"):
        replay(source="jobs")


def test_sources_that_came_or_went_are_named(acme, replay):
    acme.start()
    redefine(acme, key="other", label="Other")
    notes = {one.label: one.note for one in replay().sources if not one.is_replayed}
    assert "no run has read it" in notes["Other"]
    assert "no longer on the agent's list" in notes["Pricing"]


def test_bad_calls_name_their_cause(acme, replay, monkeypatch):
    acme.start()
    acme.run()
    with pytest.raises(UsageError, match="not a regular expression"):
        replay(ignore=["("])
    with pytest.raises(UsageError, match="has no model"):
        replay(model=True)
    monkeypatch.setattr(limits, "REPLAY_SNAPSHOTS", 1)
    with pytest.raises(UsageError, match="later --since"):
        replay()


def test_the_model_gets_todays_brief_and_no_tool_that_writes_or_sends(acme, replay, model):
    rows = {"web": "on", "knowledge": "create", "brains": "write", "history": "read"}
    acme.start(access=rows)
    assert acme.run().report is None  # the model found it unimportant
    assert verdicts(replay()) == ["same", "same"]
    agent = replace(acme.workspace.agent("acme"), brief="Every cent matters.")
    before = files(acme.workspace)
    model.requests.clear()
    model.script(
        [call("knowledge_create", path="a.md", text="a"), call("knowledge_search", query="Pro")],
        about_price(title="Acme raised Pro"),
    )
    found = replay(model=True, agent=agent)
    assert (found.runs[1].verdict, found.runs[1].would.document.title) == ("new", "Acme raised Pro")
    assert "Every cent matters." in model.requests[0].text
    offered = " ".join(model.requests[0].tools)
    assert "knowledge_search" in offered
    assert not any(word in offered for word in ("create", "edit", "save", "web", "page", "history"))
    assert found.tokens > 0
    after = files(acme.workspace)
    assert {path.name for path in after if after[path] != before.get(path)} == {"spending.duckdb"}


def test_a_model_that_fails_or_would_cost_too_much_is_told_of(acme, replay, model, monkeypatch):
    acme.start()
    acme.run(price=25)
    acme.run(price=30)
    model.script(Refusal(401))
    failed = replay(model=True).runs[1]
    assert ("refused the key" in failed.model_error, failed.would.written_by) == (True, "digest")
    model.requests.clear()
    monkeypatch.setattr(limits, "REPLAY_MODEL_RUNS", 1)
    with pytest.raises(UsageError, match="use --since 2027-03-01T12:00"):
        replay(model=True)
    assert model.requests == []


def test_captured_messages_go_through_todays_match_and_read_ones_cannot(watcher, replay):
    with FakeSlack() as slack:
        desk = Desk(slack, watcher)
        desk.define(channels=[{"channel": "#sales", "match": "won"}])
        desk.run()
        watcher.now += timedelta(minutes=5)
        desk.say("We won Initech")
        watcher.now += timedelta(minutes=5)
        desk.say("We lost Globex")
        desk.run()
    assert set(verdicts(replay())) == {"same"}
    desk.define(channels=[{"channel": "#sales", "match": "lost"}])
    run = replay().runs[-1]
    assert [one.after for one in (*run.dropped, *run.added)] == ["We won Initech", "We lost Globex"]
    desk.define("read")
    found = replay()
    assert set(verdicts(found)) == {"same"}
    assert (found.sources[0].is_replayed, "`read`" in found.sources[0].note) == (False, True)
    assert "Initech" not in json.dumps(found.as_json())


def test_a_late_start_compares_with_what_came_before(acme, replay, monkeypatch):
    monkeypatch.setattr(limits, "REPLAY_LEAD_IN_SNAPSHOTS", 1)
    acme.start()
    acme.run(price=25)
    acme.run(price=30)
    [run] = replay(acme.watcher.now).runs
    assert (run.verdict, "$25" in run.would.reported[0].before) == ("same", True)


def test_a_run_that_died_leaves_its_changes_to_the_next(acme, replay, site):
    async def die():
        async with acme.watcher.start() as run:
            await run.read_sources()
            raise OSError("the disk is full")

    acme.start()
    site.put("/pricing", page("The Pro plan is gone."))
    with pytest.raises(OSError, match="full"):
        acme.watcher.complete(die())
    last = acme.watcher.run()
    found = replay()
    assert (verdicts(found), found.runs[1].run) == (["same", "same"], last.run)


def test_a_watched_call_is_replayed(workspace, watcher, replay, tmp_path):
    workspace.env_file.write_text("TOKEN=tracker-token-0123456789\n")
    row = {"tracker": {"watch": ["issues"]}}
    write_agent(workspace, "acme", {"brief": "b", "access": {"mcp": row}})
    with mcp_server.serving(tmp_path, "tracker-token-0123456789") as url:
        servers = {"tracker": {"url": url, "bearer": {"env": "TOKEN"}}}
        workspace.settings_file.write_text(json.dumps({"timezone": "UTC", "mcp": servers}))
        for state in ("open", "shut"):
            (tmp_path / "answer.json").write_text(json.dumps([{"id": 1, "state": state}]))
            watcher.run()
    assert verdicts(replay()) == ["same", "same"]
    assert verdicts(replay(ignore=["open|shut"])) == ["same", "dropped"]


def test_a_notion_page_is_replayed(workspace, watcher, replay, monkeypatch):
    monkeypatch.setattr(limits, "NOTION_REQUESTS_PER_SECOND", 1000)
    with FakeNotion() as notion:
        notion.connect(workspace)
        price = block("paragraph", "Pro costs $20")
        row = {"pages": [notion.add_page("Plans", price)["id"]]}
        write_agent(workspace, "acme", {"brief": "b", "access": {"notion": row}})
        watcher.run()
        price["paragraph"]["rich_text"] = rich("Pro costs $25")
        watcher.run()
    assert verdicts(replay()) == ["same", "same"]
    assert verdicts(replay(ignore=["Pro costs .*"])) == ["same", "dropped"]
