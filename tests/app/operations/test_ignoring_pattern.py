import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lookout.app.operations.ignoring_pattern import propose_pattern, without_matches

# Before, after, what else the rule must hide, and what it must leave.
CASES = [
    ("12 left at $20", "9 left at $20", "1,204 left at $20", "9 left at $25"),
    ("Meet us in Paris.", "Meet us in Oslo.", "Meet us in Köln.", "Meet us in Oslo. Prices rise."),
    ("Ends 5 May: $20", "Ends 6 May: $20", "Ends 1 June: $20", "Ends 6 May: $9"),
    ("As of 2027-03-01", "As of 2027-03-02", "As of 2028-11-30", "As of today"),
    ("Build 3fa9c21", "Build 77b0e1d", "Build 0a1b2c3", "Build failed"),
    ("stock: 5", "stock: 6", "stock: 70", "restock: 6"),
    ("", "Webinar on March 3rd", "Webinar on April 21st", "Price rise on March 3rd"),
    ("残り5個です", "残り4個です", "残り12個です", "価格は4円です"),
    ("All systems go", "Major outage now", "All systems go", "Minor outage now"),
    ("Hits (a+b) [x]: 1", "Hits (a+b) [x]: 2", "Hits (a+b) [x]: 3", "Hits aab x: 3"),
]  # fmt: skip


@pytest.mark.parametrize(("before", "after", "alike", "other"), CASES)
def test_a_proposal_hides_its_like_and_nothing_else(before, after, alike, other):
    pattern = propose_pattern(before, after)
    assert without_matches(pattern, [before, after, alike, other]) == ["", "", "", other]


def test_of_a_row_only_the_cell_that_changed_is_hidden():
    row = "Plan: Pro | Price: $20 | Seats left: {}"
    pattern = propose_pattern(row.format(5), row.format(4))
    assert without_matches(pattern, [row.format(3)]) == ["Plan: Pro | Price: $20"]


def test_a_link_is_matched_by_its_path():
    link = "Download (https://acme.example/files/tool-{}.zip)"
    pattern = propose_pattern(link.format("1.2"), link.format("1.3"))
    assert re.search(pattern, "/files/tool-2.0.zip")
    assert not re.search(pattern, "/files/terms-2.0.zip")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("$20", "$25"),
        ("Pro | 5", "Pro | 4"),
        ("", "id: 3 | stock: 1"),
        ("", "42"),
        ("a", "b" * 9000),
    ],
    ids=["a price", "a bare cell", "a new row", "a bare number", "a long text"],
)
def test_nothing_is_proposed_where_a_rule_would_hide_other_things(before, after):
    assert propose_pattern(before, after) == ""


PIECES = st.sampled_from([*"ab 19.,$(\\[*-é個", " May ", "3fa9c21", "10:30", " word "])
LINES = st.lists(PIECES, max_size=12).map(lambda pieces: " ".join("".join(pieces).split()))


@settings(derandomize=True, max_examples=200, deadline=None)
@given(LINES, LINES)
def test_a_proposal_hides_both_sides_and_no_line_that_says_more(before, after):
    if pattern := propose_pattern(before, after):
        longer = f"{after or before} and now it costs more!"
        assert without_matches(pattern, [before, after, longer]) == ["", "", longer]
