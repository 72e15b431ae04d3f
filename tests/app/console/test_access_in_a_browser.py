import pytest
from playwright.sync_api import expect

from support.pages import page as web_page
from support.workspaces import write_agent

PATH = "/agents/acme/access"
DEFINITION = """\
brief: Prices.
access:
  web: on  # searches too
  pages: [https://acme.example/pricing]
  slack: {level: capture, channels: ["#sales"]}
"""


@pytest.fixture
def file(workspace):
    workspace.env_file.write_text("SLACK_BOT_TOKEN=xoxb-1\n")
    return write_agent(workspace, "acme", DEFINITION)


def choose(page, row, level):
    page.get_by_role("group", name=row).get_by_label(level).click()


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def test_edits_are_staged_dropped_after_a_warning_and_saved(file, workspace, page):
    page.goto(PATH)
    expect(button(page, "Save")).to_be_hidden()
    page.get_by_text("Knowledge base").first.click()
    choose(page, "Knowledge base", "Read")
    tools = page.locator("[data-row=knowledge] code:visible")
    at_read = tools.count()
    choose(page, "Knowledge base", "Create")
    assert 0 < at_read < tools.count()
    expect(button(page, "Save")).to_be_visible()
    choose(page, "Knowledge base", "Off")
    expect(button(page, "Save")).to_be_hidden()

    page.get_by_label("Add a page").fill("acme.example/jobs")
    page.keyboard.press("Enter")
    expect(page.get_by_text("3 of 10 scopes")).to_be_visible()
    expect(page.get_by_label("Add a page")).to_be_focused()
    warnings = []
    page.once("dialog", lambda dialog: (warnings.append(dialog.type), dialog.dismiss()))
    page.get_by_role("link", name="Overview").click(no_wait_after=True)
    expect(page.get_by_text("3 of 10 scopes")).to_be_visible()
    page.once("dialog", lambda dialog: (warnings.append(dialog.type), dialog.accept()))
    page.get_by_role("link", name="Discard").click()
    expect(page.get_by_text("2 of 10 scopes")).to_be_visible()
    assert (warnings, file.read_text()) == (["beforeunload"] * 2, DEFINITION)

    choose(page, "Web search", "Off")
    choose(page, "Slack", "None")
    expect(page.locator("[data-row=slack]")).to_have_count(0)
    expect(page.get_by_text("1 of 10 scopes")).to_be_visible()
    button(page, "Save").click()
    expect(page.get_by_text("Saved.")).to_be_visible()
    expect(button(page, "Save")).to_be_hidden()
    expect(page.get_by_role("group", name="Web search").get_by_label("Off")).to_be_checked()
    access = workspace.agent("acme").access
    assert (access.web, access.slack, len(access.sources())) == ("off", None, 1)
    assert "# searches too" in file.read_text()


def test_removing_the_last_scope_of_a_connection_asks(file, workspace, page):
    page.goto(PATH)
    button(page, "Remove #sales").click()
    expect(page.get_by_role("alertdialog")).to_contain_text("Drop Slack, or leave it unscoped?")
    page.keyboard.press("Escape")
    expect(page.get_by_role("alertdialog")).to_have_count(0)
    expect(button(page, "Save")).to_be_hidden()

    button(page, "Remove #sales").click()
    button(page, "Drop the row").click()
    expect(page.locator("[data-row=slack]")).to_have_count(0)
    page.get_by_text("Add connection").click()
    button(page, "Slack").click()
    expect(page.get_by_role("group", name="Slack").get_by_label("Read")).to_be_checked()
    expect(page.get_by_text("1 of 10 scopes")).to_be_visible()

    page.get_by_label("Add a channel").fill("#support")
    button(page, "Add channel").click()
    button(page, "Remove #support").click()
    button(page, "Leave it unscoped").click()
    button(page, "Save").click()
    expect(page.get_by_text("Saved.")).to_be_visible()
    assert workspace.agent("acme").access.unscoped() == ["slack"]


def test_a_new_agent_gets_the_page_that_was_previewed(workspace, site, page):
    site.put("/pricing", web_page("<p>Team costs $12 a month.</p>"))
    page.goto("/new")
    page.get_by_label("Name", exact=True).fill("acme")
    page.get_by_label("Brief").fill("Prices.")
    page.get_by_label("Schedule").select_option(label="Every Monday")
    expect(page.get_by_text("At 09:00, every Monday")).to_be_visible()
    page.get_by_label("Add a page").fill(site.url("/pricing"))
    button(page, "Preview").click()
    expect(page.get_by_role("region", name="Preview")).to_contain_text("Team costs $12 a month.")
    button(page, "Create agent").click()
    expect(button(page, "Run now").first).to_be_visible()
    agent = workspace.agent("acme")
    assert (agent.schedule, agent.sources()[0].address) == ("0 9 * * 1", site.url("/pricing"))


def test_arrow_keys_pass_over_none_without_dropping_the_row(file, page):
    page.goto(PATH)
    page.get_by_role("group", name="Slack").get_by_label("Capture").focus()
    page.keyboard.press("ArrowRight")  # wraps round to None
    expect(page.locator("#access:not([data-waiting])")).to_be_visible()
    page.keyboard.press("ArrowRight")
    expect(page.get_by_role("group", name="Slack").get_by_label("Read")).to_be_checked()
    expect(button(page, "Remove #sales")).to_be_visible()

    page.keyboard.press("ArrowLeft")
    page.keyboard.press("Tab")
    expect(page.locator("[data-row=slack]")).to_have_count(0)
    expect(page.get_by_text("Add connection")).to_be_focused()
