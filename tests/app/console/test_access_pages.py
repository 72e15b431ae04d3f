import json
import re
import sys
from pathlib import Path

import pytest

from lookout.agents.access import Access
from lookout.app.operations.access.targets import CAPABILITIES, NOTION, PAGES, SLACK
from support import mcp_server
from support.notion import FakeNotion
from support.pages import page as web_page
from support.slack import FakeSlack
from support.workspaces import lookout_here, write_agent

PATH = "/agents/acme/access"
ROADMAP = "https://www.notion.so/Roadmap-0123456789abcdef0123456789abcdef"
DEFINITION = """\
# Who we watch
brief: Prices.
access:
  web: on  # searches too
  pages:
    # The one that matters
    - url: https://acme.example/pricing?api_key=hunter2hunter2&plan=team
      select: main  # not the menu
      headers: {Authorization: Bearer typed-into-yaml}
    - https://acme.example/blog  # noisy
  slack:
    level: capture
    match: [refund]
    channels:
      - "#sales"  # ours
"""


@pytest.fixture
def file(workspace):
    return write_agent(workspace, "acme", DEFINITION)


def press(console, page, label, **typed):
    """The first button that is announced so."""
    [button, *_] = page.tree.xpath(
        "//button[starts-with(@aria-label, $label) or normalize-space() = $label]", label=label
    )
    return console.submit(page, button.text_content().strip(), do=button.get("value"), **typed)


def rows_of(page):
    return page.tree.xpath("//@data-row")


def test_every_row_of_a_definition_has_a_place_in_the_list():
    shown = {target.row for target in (PAGES, SLACK, NOTION, *CAPABILITIES)}
    assert shown | {"mcp"} == set(Access.model_fields)


@pytest.mark.parametrize("rank", [0, -1])
def test_each_level_shows_the_tools_that_the_command_lists(console, workspace, rank):
    levels = {one.row: one.levels[rank].value for one in (SLACK, NOTION, *CAPABILITIES)}
    write_agent(workspace, "acme", {"brief": "x", "access": levels | {"pages": ["a.example"]}})
    listed = json.loads(lookout_here(workspace, "tools", "acme", "--json").stdout)
    shown = set()
    for row in console.get(PATH).tree.xpath("//li[@data-row]"):
        [at] = row.xpath(".//input[@checked]/@data-rank") or ["1"]
        for name in row.xpath(
            "(.//div[@data-at = $at] | .//details)/ul[@class = 'tools']/li/code[1]/text()", at=at
        ):
            shown.add((row.get("data-row"), name))
    assert shown == {(tool["row"], tool["name"]) for tool in listed}


def test_saving_what_was_not_changed_changes_no_byte_and_shows_no_secret(console, file):
    page = console.get(PATH)
    assert "3 of 10 scopes" in page.words
    assert "plan=team" in page.words and "headers, select" in page.words
    assert "hunter2" not in page.text and "typed-into-yaml" not in page.text
    assert "Saved." in console.submit(page, "Save").words
    assert file.read_text() == DEFINITION


def test_edits_wait_for_save_and_keep_comments_and_options(console, file, workspace):
    page = press(console, console.get(PATH), "Remove https://acme.example/blog")
    page = press(console, page, "Add channel", **{"add.slack": "Support", "level.web": "off"})
    assert file.read_text() == DEFINITION
    console.submit(page, "Save", **{"add.pages": "acme.example/jobs", "level.shell": "sandbox"})
    access = workspace.agent("acme").access
    assert [one.address for one in access.sources()][1:] == [
        "https://acme.example/jobs",
        "#sales",
        "#support",
    ]
    assert (access.web, access.level("shell"), access.slack.match) == (
        "off",
        "sandbox",
        ("refund",),
    )
    kept = [line for line in DEFINITION.splitlines() if not ("web:" in line or "blog" in line)]
    assert set(kept) <= set(file.read_text().splitlines())
    assert "# searches too" in file.read_text()


def test_comments_outlive_what_they_stood_beside(console, file):
    page = press(console, console.get(PATH), "Remove https://acme.example/pricing")
    console.submit(page, "Save", **{"level.slack": "off"})
    text = file.read_text()
    assert "slack" not in text and "typed-into-yaml" not in text
    for comment in ("# The one that matters", "# not the menu", "# noisy", "# ours"):
        assert comment in text


@pytest.mark.parametrize(
    ("written", "typed", "wanted"),
    [
        ('{slack: ["#a"]}', {"add.slack": "#b"}, {"slack": ["#a", "#b"]}),
        (
            '{slack: ["#a"]}',
            {"level.slack": "capture"},
            {"slack": {"level": "capture", "channels": ["#a"]}},
        ),
        ("{slack: yes}", {"add.slack": "#b"}, {"slack": {"channels": ["#b"], "level": "read"}}),
        (
            "{notion: read}",
            {"add.notion": ROADMAP},
            {"notion": {"level": "read", "pages": [ROADMAP]}},
        ),
        ("{pages: a.example}", {"add.pages": "b.example"}, {"pages": ["a.example", "b.example"]}),
        ("{slack: read}", {"level.slack": "off"}, {}),
        ("{shell: {level: sandbox, network: off}}", {"level.shell": "host"}, {"shell": "host"}),
        (
            "{shell: {level: sandbox, network: on}}",
            {"level.shell": "off"},
            {"shell": {"level": "off", "network": True}},
        ),
        (
            "{mcp: {Git: [a], old: off}}",
            {"level.mcp:git": "read"},
            {"mcp": {"git": {"level": "read", "tools": ["a"]}, "old": "off"}},
        ),
        (
            "{mcp: {git: read}}",
            {"add.mcp:git": "issues"},
            {"mcp": {"git": {"level": "read", "watch": ["issues"]}}},
        ),
        ("{mcp: {git: write}, web: on}", {"level.mcp:git": "off"}, {"web": "on"}),
    ],
)
def test_any_spelling_of_a_row_can_be_edited(console, workspace, written, typed, wanted):
    write_agent(workspace, "acme", f"brief: x\naccess: {written}\n")
    assert "Saved." in console.submit(console.get(PATH), "Save", **typed).words
    assert workspace.agent("acme").access.model_dump() == Access(**wanted).model_dump()


def test_a_connection_starts_narrow_and_with_none_of_its_old_scopes(console, workspace):
    old = {"slack": {"level": "off", "channels": ["#private"]}}
    write_agent(workspace, "acme", {"brief": "x", "access": old})
    page = console.get(PATH)
    assert "slack" not in rows_of(page)
    assert page.tree.xpath("//a[@href = '/connect/slack']")
    workspace.env_file.write_text("SLACK_BOT_TOKEN=xoxb-1-secret\n")
    page = press(console, console.get(PATH), "Slack")
    assert "reach every channel" in page.words and "xoxb" not in page.text
    console.submit(page, "Save", **{"add.slack": "#sales"})
    slack = workspace.agent("acme").access.slack
    assert (slack.level, [one.channel for one in slack.channels]) == ("read", ["#sales"])


@pytest.mark.parametrize(
    ("box", "typed", "said", "kept"),
    [
        ("pages", "file:///notes", "must start with http", "file:///notes"),
        ("pages", "ACME.example/blog", "on the list already", "ACME.example/blog"),
        ("pages", "https://ann:hunter3@a.example/", "password", "https://a.example/"),
        ("slack", "xoxb-1111-2222-abcdef", "this is a token", ""),
    ],
)
def test_a_wrong_scope_stops_the_whole_save(console, file, box, typed, said, kept):
    page = console.submit(console.get(PATH), "Save", **{f"add.{box}": typed, "level.web": "off"})
    assert (page.status_code, file.read_text()) == (400, DEFINITION)
    assert said in page.words.lower()
    fields = page.tree.forms[-1].fields
    assert (fields[f"add.{box}"], fields["level.web"]) == (kept, "off")


def test_there_is_no_eleventh_scope(console, workspace):
    pages = [f"a.example/{number}" for number in range(10)]
    write_agent(workspace, "acme", {"brief": "x", "access": {"pages": pages}})
    page = press(console, console.get(PATH), "Add page", **{"add.pages": "b.example"})
    assert "at most 10 scopes" in page.words
    console.submit(press(console, page, "Remove https://a.example/3"), "Save")
    assert workspace.agent("acme").sources()[-1].address == "https://b.example"


def test_a_file_that_changed_is_a_conflict_and_both_edits_can_be_kept(console, file, workspace):
    page = console.get(PATH)
    file.write_text(theirs := DEFINITION.replace("web: on", "web: off"))
    page = press(console, page, "Add page", **{"add.pages": "b.example"})
    page = console.submit(page, "Save")
    assert (page.status_code, file.read_text()) == (409, theirs)
    console.submit(page, "Save")
    access = workspace.agent("acme").access
    assert (access.web, access.pages.root[-1].url) == ("off", "https://b.example")


def test_edits_outlast_a_file_that_is_broken_for_a_while(console, file):
    page = console.get(PATH)
    file.write_text("brief: [")
    page = console.submit(page, "Save", **{"add.pages": "b.example"})
    assert (page.status_code, file.read_text()) == (409, "brief: [")
    file.write_text(DEFINITION)
    console.submit(console.submit(page, "Try again"), "Save")
    assert "https://b.example" in file.read_text()


def test_the_steps_for_slack_name_the_scopes_of_its_manifest(console):
    manifest = (Path(__file__).parents[3] / "deploy/slack-manifest.yaml").read_text()
    assert " ".join(re.findall(r"- (\w+:\w+)", manifest)) in console.get("/connect/slack").words


def test_a_preview_uses_the_options_of_a_page_and_repeats_none_of_them(console, workspace, site):
    site.put(
        "/p",
        web_page("<p>Team costs $12 &lt;b&gt;</p><p>You sent typed-into-yaml</p><p id=x>Ad</p>"),
    )
    options = {"exclude": "#x", "headers": {"Authorization": "Bearer typed-into-yaml"}}
    pages = [{"url": site.url("/p"), **options}]
    write_agent(workspace, "acme", {"brief": "x", "access": {"pages": pages}})
    page = press(console, console.get(PATH), "Preview http")
    assert "Team costs $12 <b> You sent [secret]" in page.words
    assert "[secret] Ad" not in page.words and "typed-into-yaml" not in page.text
    page = console.submit(page, "Preview", do="preview pages", **{"add.pages": site.url("/gone")})
    assert "cannot be read" in page.words and "404" in page.words
    assert not workspace.agents_with_data()


def test_a_server_is_started_only_when_asked_for_its_tools(console, workspace, tmp_path):
    server = {"command": sys.executable, "args": [mcp_server.__file__, str(tmp_path)]}
    workspace.settings_file.write_text(json.dumps({"timezone": "UTC", "mcp": {"tracker": server}}))
    page = press(console, console.get("/new"), "tracker")
    assert not (tmp_path / "pids.txt").exists()
    page = press(console, page, "Ask it")
    assert "mcp__tracker__issues" in page.words
    assert not page.tree.xpath("//li[@data-row = 'mcp:tracker']//*[contains(., 'high risk')]")
    tried = console.submit(console.get("/connect/mcp"), "Test connection")
    assert "tracker answers, and offers" in tried.words


def test_a_new_agent_keeps_what_was_typed_until_it_is_right(console, file, workspace):
    typed = {"name": "ACME", "brief": "Jobs: all\nof them", "schedule": "custom"}
    typed |= {"schedule-cron": "daily 9", "add.pages": "b.example", "level.knowledge": "off"}
    page = console.submit(console.get("/new"), "Create agent", **typed)
    assert page.status_code == 400
    assert "already an agent" in page.words and "is not cron" in page.words
    page = console.submit(page, "Create agent", name="jobs", schedule="")
    assert page.url.path == "/agents/jobs"
    agent = workspace.agent("jobs")
    assert (agent.brief, agent.schedule) == ("Jobs: all\nof them", None)
    assert [one.address for one in agent.sources()] == ["https://b.example"]
    assert (agent.access.level("knowledge"), agent.access.web) == ("off", "on")


def test_set_up_steps_test_a_token_and_never_show_or_take_one(console, workspace):
    assert "Not connected" in console.get("/connect/slack").words
    with FakeSlack() as slack:
        slack.connect(workspace)
        page = console.submit(console.get("/connect/slack"), "Test connection")
    assert "The token works" in page.words and slack.token not in page.text
    assert not page.tree.xpath("//input[not(@type = 'hidden')]")
    statuses = [console.get(f"/connect/{one}").status_code for one in ("notion", "mcp", "teams")]
    assert statuses == [200, 200, 404]


def test_the_test_of_notion_tells_a_right_token_from_a_wrong_one(console, workspace):
    with FakeNotion() as notion:
        workspace.settings_file.write_text(json.dumps({"notion": {"base_url": notion.base_url}}))
        for token, said in (("revoked", "does not accept"), (notion.token, "accepts the token")):
            workspace.env_file.write_text(f"NOTION_TOKEN={token}\n")
            assert said in console.submit(console.get("/connect/notion"), "Test connection").words


def test_a_slip_in_declaring_a_server_loses_neither_the_steps_nor_a_new_agent(console, workspace):
    form = console.get("/new")
    workspace.settings_file.write_text("mcp: [")
    steps = console.get("/connect/mcp").words
    assert "lookout.yaml:1" in steps and "Declare the server" in steps
    typed = {"name": "jobs", "brief": "Jobs.", "add.pages": "b.example"}
    page = console.submit(form, "Create agent", **typed)
    assert "lookout.yaml:1" in page.words
    workspace.settings_file.write_text("timezone: UTC\n")
    console.submit(console.submit(page, "Try again"), "Create agent")
    agent = workspace.agent("jobs")
    assert (agent.brief, agent.sources()[0].address) == ("Jobs.", "https://b.example")
