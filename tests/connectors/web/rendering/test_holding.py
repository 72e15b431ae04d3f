import pytest

from lookout.connectors.comparison.result import Change
from lookout.connectors.source import PutOffError
from lookout.connectors.web.rendering.holding import is_only_loss
from lookout.connectors.web.source import PageSource
from support.workspaces import write_agent

PLANS = ("Pro is $20 a month, and Team is $50 a month, with support by mail and phone.", "")


@pytest.mark.parametrize(
    ("edits", "expected"),
    [
        ([PLANS], True),
        ([PLANS, ("", "Fehler beim Laden")], True),
        ([PLANS, ("Last updated 2 May 2027", "Last updated 3 May 2027")], True),
        ([("24 products", "0 products")], True),
        ([("In stock", "Failed to load")], True),
        ([PLANS, ("Basic is $5", "Basic is $6")], False),
        ([("In stock", "Sold out")], False),
        ([("", "We are hiring")], False),
    ],
)
def test_only_what_a_missing_part_explains_is_a_loss(edits, expected):
    assert is_only_loss([Change("", *edit) for edit in edits]) is expected


def test_a_read_that_is_put_off_keeps_its_cursor_and_is_no_recovery(
    workspace, watcher, monkeypatch
):
    counts = []

    async def put_off(_self, known, _context):
        counts.append(known.cursor.get("count", 0))
        raise PutOffError("half drawn", {"count": counts[-1] + 1})

    monkeypatch.setattr(PageSource, "read", put_off)
    write_agent(workspace, "acme", "brief: Prices\naccess:\n  pages: [acme.example]")
    outcomes = [watcher.run().sources[0].outcome for _ in range(2)]
    assert (outcomes, counts) == (["unreadable"] * 2, [0, 1])
