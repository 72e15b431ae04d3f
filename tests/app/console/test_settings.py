from datetime import UTC, datetime

import pytest

from lookout.app.operations.schedule_words import describe, in_words
from support.workspaces import write_agent

HERE = "/agents/acme/settings"
FULL = """\
# Our rival
brief: >
  Tell me when <b>Acme</b>
  changes its prices.
schedule: @hourly   # often
groups: [Market]
model: {name: big, base_url: "https://gateway.example/SECRET1/v1", max_requests: 5}
access:
  pages: [{url: "https://acme.example/", label: Pricing}]
report:
  deliver:
    # for sales
    - {slack: Sales, only: [pricing, Price]}  # loud
    - webhook: https://SECRET2.example/hook?key=SECRET3  # theirs
    - email: Ann <ann@example.com>; bo@example.com
      schedule: "30 7 * * 2"  # before the meeting
approvals: {keep_going: yes}
"""


@pytest.fixture
def path(workspace):
    mail = "email: {host: 127.0.0.1, from: lookout@example.com}"
    workspace.settings_file.write_text(f"timezone: UTC\n{mail}\ngroups: {{market: , legal: }}\n")
    return write_agent(workspace, "acme", FULL)


def save(console, page=None, **typed):
    typed = {name.replace("__", "-"): value for name, value in typed.items()}
    return console.submit(page or console.get(HERE), "Save", **typed)


def value(page, name):
    return page.tree.xpath("//*[@name = $name]", name=name)[0].value.strip()


def test_an_untouched_form_changes_no_byte_and_shows_no_secret(console, path):
    page = console.get(HERE)
    assert "secret" not in page.text.lower()
    assert "<b>" not in page.text
    assert "At 07:30, every Tuesday" in page.words
    assert "Nothing had changed." in save(console, page).words
    assert path.read_text() == FULL


def test_only_what_was_changed_is_written(console, path):
    answer = save(
        console,
        schedule="custom",
        schedule__cron="5  8 * * 1",
        timezone="europe/oslo",
        groups=["market", "legal"],
        model__monthly_tokens="1,000,000",
        target__0__remove="on",
        target__1__only="outage",
        target__3__kind="slack_webhook",
        target__3__address="$SALES_HOOK",
        keep_going=None,
        dream_schedule="0 4 * * *",
    )
    assert "Saved." in answer.words
    wanted = FULL
    for old, new in {
        "@hourly": '"5 8 * * 1"',
        "[Market]": "[Market, legal]",
        "max_requests: 5": "max_requests: 5, monthly_tokens: 1000000",
        "- {slack: Sales, only: [pricing, Price]}  # loud": "# loud",
        "# theirs\n": "# theirs\n      only: [outage]\n",
        "meeting\n": "meeting\n    - {slack_webhook: {env: SALES_HOOK}}\n",
        "yes}\n": 'false}\ntimezone: Europe/Oslo\ndreams:\n  schedule: "0 4 * * *"\n',
    }.items():
        wanted = wanted.replace(old, new)
    assert path.read_text() == wanted


def test_settings_go_back_to_their_defaults(console, workspace, path):
    removed = {f"target__{number}__remove": "on" for number in range(3)}
    save(console, schedule="", groups=None, model__use="", **removed)
    agent = workspace.agent("acme")
    assert (agent.schedule, agent.groups, agent.model, agent.report.deliver) == (None, (), None, ())


def test_every_error_is_told_at_once_and_what_was_typed_stays(console, path):
    answer = save(
        console,
        brief="New\nwords",
        schedule="custom",
        schedule__cron="0 25 * * *",
        model__base_url="https://elsewhere.example/•••",
        target__3__kind="email",
        target__3__address="nobody",
    )
    assert answer.status_code == 422
    for said in ("hour (field 2) is wrong", "type the whole address", "not a mail address"):
        assert said in answer.words
    assert (value(answer, "brief"), value(answer, "target-3-address")) == ("New\nwords", "nobody")
    assert path.read_text() == FULL


def test_a_target_that_would_stop_every_run_is_refused(console, workspace):
    path = write_agent(workspace, "acme", "brief: Prices.\n")
    answer = save(console, target__0__kind="email", target__0__address="a@example.com")
    assert "No mail server is set" in answer.tree.get_element_by_id("target-0-note").text_content()
    assert path.read_text() == "brief: Prices.\n"


@pytest.mark.parametrize("meanwhile", ["brief: Theirs.\n", "brief: [\n"])
def test_a_file_that_changed_is_never_overwritten(console, path, meanwhile):
    page = console.get(HERE)
    path.write_text(meanwhile)
    for _ in range(2):
        page = save(console, page, brief="Mine.")
        assert (page.status_code, value(page, "brief")) == (409, "Mine.")
    assert path.read_text() == meanwhile


def test_a_broken_agent_says_why_and_can_be_renamed_and_removed(console, workspace):
    write_agent(workspace, "acme", "brief: a\nshedule: daily\n")
    page = console.get(HERE)
    assert "did you mean schedule?" in page.words
    assert console.submit(page, "Rename", new_name="no/good").status_code == 422
    page = console.submit(page, "Rename", new_name="rival")
    assert workspace.agent_names() == ["rival"]
    assert "kept in .lookout/removed/rival-" in console.submit(page, "Remove this agent").words
    assert workspace.agent_names() == []


def test_a_profile_document_is_saved_under_the_name_and_line_ends_that_it_has(console, path):
    rules = path.with_name("rules.md")
    rules.write_bytes(b"\r\nCaf\xe9 </textarea>\r\n\r\n")
    page = console.get("/agents/acme/profile", document="RULES.md")
    assert "Nothing had changed." in console.submit(page, "Save").words
    assert console.submit(page, "Save", text="é" * 17_000).status_code == 422
    console.submit(page, "Save", text="One\r\nTwo")
    assert rules.read_bytes() == b"One\r\nTwo\r\n"
    assert console.get("/agents/acme/profile", document="agent.yaml").status_code == 404


def test_a_profile_document_written_meanwhile_is_a_conflict(console, path):
    page = console.get("/agents/acme/profile")
    path.with_name("SOUL.md").write_text("Theirs")
    for _ in range(2):
        page = console.submit(page, "Save", text="Mine")
        assert (page.status_code, value(page, "text")) == (409, "Mine")
    assert "-Theirs+Mine" in page.words
    assert path.with_name("SOUL.md").read_text() == "Theirs"


def test_a_schedule_is_told_as_it_is_typed(path, page):
    from playwright.sync_api import expect

    page.goto(HERE)
    preview = page.locator(".preview").first
    page.select_option("#schedule", "custom")
    page.fill("#schedule-cron", "15 6 * * 5")
    page.fill("#timezone", "Asia/Tokyo")
    expect(preview).to_contain_text("At 06:15, every Friday")
    expect(preview).to_contain_text("06:15 (Asia/Tokyo)")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("Saved.", exact=True)).to_be_visible()
    assert path.read_text() == FULL.replace("@hourly", '"15 6 * * 5"') + "timezone: Asia/Tokyo\n"


@pytest.mark.parametrize(
    ("cron", "words"),
    [
        ("0 9 * * *", "Every day at 09:00"),
        ("0 9 * * 7", "At 09:00, every Sunday"),
        ("*/45 * * * *", "At 0 and 45 minutes past the hour"),
        ("0 9 1 * 1", "At 09:00, on day 1 of the month; and also at 09:00, every Monday"),
    ],
)
def test_words_say_what_cron_does(cron, words):
    assert in_words(cron) == words


def test_next_times_are_in_the_timezone_given():
    told = describe("daily", "asia/tokyo", datetime(2030, 1, 1, 20, tzinfo=UTC), 1)
    assert [time.isoformat() for time in told.times] == ["2030-01-03T00:00:00+09:00"]
