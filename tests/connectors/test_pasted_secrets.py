import pytest

from support.channels import Desk, places_holding
from support.notion import FakeNotion, block
from support.slack import FakeSlack
from support.workspaces import write_agent

VALUE = "opal&heron-5521-fjord"


@pytest.fixture(autouse=True)
def secrets(monkeypatch):
    monkeypatch.setenv("CRM_KEY", VALUE)
    monkeypatch.setenv("REGION", "west")
    for name in ("SLACK_BOT_TOKEN", "NOTION_TOKEN"):
        monkeypatch.delenv(name, raising=False)


def test_a_secret_pasted_in_slack_reaches_no_store_or_report(watcher, workspace):
    with FakeSlack() as slack:
        desk = Desk(slack, watcher)
        access = {"slack": {"level": "capture", "channels": ["#sales"]}}
        listed = ["CRM_KEY", "REGION"]
        write_agent(workspace, "acme", {"brief": "Deals.", "access": access, "secrets": listed})
        desk.run()
        desk.say(f"In the west use {VALUE.replace('&', '&amp;')} or {slack.token}")
        desk.run()
    assert desk.kept() == ["In the west use [secret CRM_KEY] or [secret SLACK_BOT_TOKEN]"]
    assert places_holding("heron-5521", workspace) == []


def test_a_secret_pasted_in_notion_is_masked_and_listing_it_is_no_change(watcher, workspace):
    with FakeNotion() as notion:
        notion.connect(workspace)
        page = notion.add_page("Keys", block("paragraph", f"The old key is {VALUE} for now."))
        definition = {"brief": "Keys.", "access": {"notion": {"pages": [page["id"]]}}}
        write_agent(workspace, "early", definition)
        watcher.run("early")
        write_agent(workspace, "early", definition | {"secrets": ["CRM_KEY"]})
        assert watcher.run("early").status == "no_change"
        before = places_holding("heron-5521", workspace)

        write_agent(workspace, "acme", definition | {"secrets": ["CRM_KEY"]})
        watcher.run()
        page["children"].append(block("paragraph", f"Sign in with {VALUE} from today."))
        assert "secret CRM" in watcher.run().report.markdown
    assert sorted(places_holding("heron-5521", workspace)) == sorted(before)
