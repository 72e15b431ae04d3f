import re
from datetime import UTC, datetime, timedelta

import pytest

from lookout.app.operations.ignoring import save_rule, target_of
from lookout.memory.evidence import Evidence
from support.watching import page
from support.workspaces import write_agent

MARKUP = "&lt;img src=x&gt;"


def texts(answer, path):
    return [node.text_content() for node in answer.tree.xpath(path)]


def show(site, city, price):
    offer = f"<h2>Pro</h2><p>Pro costs ${price} a month.</p>"
    site.put("/", page(f"Meet our {MARKUP} team in {city} next week.", offer))


@pytest.fixture
def proposal(console, workspace, site, watcher):
    """The page for the last of three changes of city, beside one of which the price rose."""
    watcher.now = datetime.now(UTC) - timedelta(days=1)
    pages = f"    # Their plans\n    - {site.url()}  # keep this\n    - {site.url('/other')}\n"
    write_agent(workspace, "acme", f"brief: Prices.\naccess:\n  pages:\n{pages}")
    site.put("/other", page("Nothing happens here."))
    for city, price in (("Paris", 20), ("Oslo", 20), ("Rome", 25), ("Bern", 25)):
        show(site, city, price)
        result = watcher.run()
    report = console.get(f"/reports/acme/{result.report.id}")
    return console.get(report.tree.xpath("//a[. = 'Ignore changes like this']/@href")[0])


def test_a_rule_is_replayed_then_saved_and_silences_only_its_like(
    console, workspace, site, watcher, proposal
):
    written = workspace.agent_file("acme").read_text()
    assert "Save rule" not in proposal.words
    trial = console.submit(proposal, "Replay this rule")
    assert texts(trial, "//*[@id='hidden']//ins") == ["Bern", "Rome", "Oslo"]
    assert texts(trial, "//*[@class='figure']") == ["3", "1", "4 → 2"]
    assert not trial.tree.xpath("//main//img | //*[contains(@class, 'notice')]")
    assert workspace.agent_file("acme").read_text() == written

    assert "The rule is saved" in console.submit(trial, "Save rule").words
    saved = workspace.agent_file("acme").read_text()
    assert "# Their plans" in saved and "# keep this" in saved
    assert [len(one.scope.ignore) for one in workspace.agent("acme").sources()] == [1, 0]
    assert "ignored already" in console.get(str(proposal.url)).words
    show(site, "Lima", 25)
    assert watcher.run().report is None
    show(site, "Riga", 30)
    assert "$25 → $30" in watcher.run().report.title


def test_an_edited_rule_is_never_saved_unseen_or_over_a_changed_file(console, workspace, proposal):
    file = workspace.agent_file("acme")
    written = file.read_text()
    trial = console.submit(proposal, "Replay this rule")

    wrong = console.submit(trial, "Save rule", pattern="Meet (our")
    assert wrong.status_code == 422 and "is not a regular expression" in wrong.words
    assert wrong.tree.xpath("//input[@name='pattern']/@value") == ["Meet (our"]

    broad = console.submit(trial, "Save rule", pattern=r"\d+|next week")
    assert texts(broad, "//*[@id='hidden']//ins") == ["$25"]
    assert texts(broad, "//*[@id='altered']//ins") == ["Bern", "Rome", "Oslo"]
    assert "does not hide the change above" in broad.words
    assert "hidden 1 change to a price" in broad.words
    assert file.read_text() == written

    file.write_text(written + "paused: true\n")
    conflict = console.submit(broad, "Save rule")
    assert conflict.status_code == 409 and "paused: true" in file.read_text()
    assert conflict.tree.xpath("//input[@name='pattern']/@value") == [r"\d+|next week"]

    file.write_text("brief: Prices.\n")
    assert "no longer watches this source" in console.submit(trial, "Save rule").words
    file.write_text("brief: [hunter2\n")
    broken = console.get(str(proposal.url))
    assert "has an error" in broken.words and "hunter2" not in broken.text


def test_a_browser_replays_at_once_and_drops_the_replay_on_an_edit(
    workspace, proposal, chromium, console
):
    with chromium.signed_in(console) as tab:
        tab.goto(str(proposal.url))
        save = tab.get_by_role("button", name="Save rule")
        save.wait_for()
        tab.get_by_label("Rule", exact=True).fill("Meet our .*")
        assert save.count() == 0
        tab.get_by_role("button", name="Replay this rule").click()
        save.click()
        tab.get_by_text("The rule is saved").wait_for()
    assert workspace.agent("acme").sources()[0].scope.ignore == ("Meet our .*",)


NOTION = "0123456789abcdef0123456789abcdef"
ROWS = [
    "pages: [https://a.example/, https://b.example/]",
    "pages: https://b.example/",
    "Pages:\n    - URL: b.example  # theirs\n      Ignore: old\n      cookies: {id: {env: ID}}",
    f"notion: {{pages: [{NOTION}]}}",
    "mcp:\n    github:\n      watch:\n        - issues  # theirs\n        - releases",
    "mcp: {GitHub: {watch: [{tool: issues, arguments: {count: 5, open: true, tag: '7'}}]}}",
]


@pytest.mark.parametrize("row", ROWS)
def test_a_rule_is_added_to_its_source_however_that_is_written(workspace, row):
    write_agent(workspace, "acme", f"brief: News.\naccess:\n  {row}\n")
    *others, source = workspace.agent("acme").sources()
    where = {"run": "r", "seen": datetime.now(UTC), "label": "", "link": ""}
    change = Evidence(source=source.id, event="change", after="x", **where)
    target, pattern = target_of(workspace, "acme", change), r"^It's #\d+: \"a\" \[b\]$"
    save_rule(workspace, target, pattern, target.fingerprint)

    scopes = [one.scope for one in workspace.agent("acme").sources()]
    ruled = source.scope.model_copy(update={"ignore": (*source.scope.ignore, pattern)})
    assert [vars(one) for one in scopes] == [*(vars(one.scope) for one in others), vars(ruled)]
    comments = re.findall("# theirs", workspace.agent_file("acme").read_text())
    assert len(comments) == row.count("# theirs")
