from datetime import UTC, datetime

import pytest

from lookout.agents.goals import read_goals
from lookout.agents.history import store_of
from lookout.agents.insights.describing import described
from lookout.app.operations.insights import edit_insight, list_insights
from lookout.memory import insights, signals
from lookout.memory.insights import Insight, InsightStore
from lookout.memory.signal import Captured, Signal

NOW = datetime(2027, 3, 1, 9, tzinfo=UTC)
GOALS = """\
# For this year.
goals:
  - Open an office in Lisbon  # perhaps
  - id: sso
    title: Ship single sign-on  # the big one
    description: |
      Deals wait on it.
    due: 2027-06-30
"""


@pytest.fixture
def goals(workspace):
    path = workspace.root / "goals.yaml"
    path.write_text(GOALS)
    return path


@pytest.fixture
def theme(workspace, goals):
    where = ("C1", "support", False, "Ann", NOW, None)
    said = [
        Signal("slack:#support", f"k{n}", *where, f"https://acme.example/{n}", text)
        for n, text in enumerate(f"csv export times out {end}" for end in ("now", "<b>", "often"))
    ]
    with store_of(workspace, "voice").writing() as transaction:
        signals.apply(transaction, Captured(said))
    with InsightStore(workspace.data_dir).writing() as transaction:
        blank = Insight("iabcdef", "", "", 0, "", goals=["sso", "gone"])
        insights.put(transaction, described(blank, said, NOW))
    return "/insights/iabcdef"


def test_only_what_was_changed_stops_following_the_messages(workspace, console, theme):
    page = console.get(theme)
    assert "csv export times out <b>" in page.words
    console.submit(page, "Save")
    assert list_insights(workspace)[0].edited == []
    console.submit(page, "Save", title="Exports fail")
    assert list_insights(workspace)[0].edited == ["title"]
    assert "Exports fail" in console.get("/insights", goal="sso").words
    assert "Exports fail" not in console.get("/insights", goal="other").words


def test_an_edit_elsewhere_is_a_conflict(workspace, console, theme):
    page = console.get(theme)
    edit_insight(workspace, "iabcdef", title="Theirs")
    for _ in range(2):
        page = console.submit(page, "Save", title="Mine")
        assert (page.status_code, page.tree.get_element_by_id("title").value) == (409, "Mine")
    assert list_insights(workspace)[0].title == "Theirs"


def test_an_insight_is_added_dismissed_and_brought_back(workspace, console, goals):
    wrong = console.submit(console.get("/insights/new"), "Add", title="Slow", links="no link")
    assert (wrong.status_code, "is no link" in wrong.words) == (422, True)
    added = console.submit(wrong, "Add", links="https://acme.example/notes\n\n", goals="sso")
    assert "No insights yet" in console.submit(added, "Dismiss").words
    assert "Slow" in console.get("/insights", dismissed=True).words
    console.submit(console.get(added.url.path), "Bring back")
    assert [(one.title, one.goals, one.count) for one in list_insights(workspace)] == [
        ("Slow", ["sso"], 1)
    ]


def test_a_refresh_says_that_it_needs_embeddings(console):
    assert (
        "need embeddings" in console.submit(console.get("/insights"), "Look for themes now").words
    )


def test_goals_keep_their_comments_and_their_ids(workspace, console, goals):
    console.submit(console.get("/goals/edit", key="sso"), "Save")
    assert goals.read_text() == GOALS
    console.submit(console.get("/goals/edit", key="sso"), "Save", owner="Ann: sales", due="")
    lisbon = console.get("/goals/edit", key="open-an-office-in-lisbon")
    console.submit(lisbon, "Save", title="Open an office in Porto")
    console.submit(console.get("/goals/edit"), "Save", title="no", description="One\nTwo # three")
    assert [(one.key, one.title, one.owner, one.due) for one in read_goals(workspace.root)] == [
        ("open-an-office-in-lisbon", "Open an office in Porto", "", ""),
        ("sso", "Ship single sign-on", "Ann: sales", ""),
        ("no", "no", "", ""),
    ]
    for comment in ("# For this year.", "# perhaps", "# the big one"):
        assert comment in goals.read_text()


def test_the_first_goal_makes_the_file_and_the_last_can_go(workspace, console):
    assert "Grow" in console.submit(console.get("/goals/edit"), "Save", title="Grow").words
    assert "already" in console.submit(console.get("/goals/edit"), "Save", title="grow!").words
    assert "No goals yet" in console.submit(console.get("/goals/edit", key="grow"), "Remove").words


def test_a_changed_file_of_goals_is_never_overwritten(console, goals):
    page = console.get("/goals/edit", key="sso")
    goals.write_text("goals: [")
    page = console.submit(page, "Save", owner="Ann")
    assert (page.status_code, page.tree.get_element_by_id("owner").value) == (409, "Ann")
    assert goals.read_text() == "goals: ["
    assert "goals.yaml" in console.get("/goals").words
    assert console.get("/insights").status_code == 200
