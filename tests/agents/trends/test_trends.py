from dataclasses import replace
from datetime import UTC, datetime, timedelta
from itertools import pairwise
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lookout.agents.history import store_of
from lookout.agents.kinds import kind_of
from lookout.agents.markdown import to_markdown
from lookout.agents.model.showing import show
from lookout.agents.reports.account import Account, Told
from lookout.agents.reports.digest import Digest
from lookout.agents.reports.netting import net_changes
from lookout.agents.reports.rollup import Part, write_rollup
from lookout.agents.trends import findings_without_model
from lookout.agents.trends.remarks import remarks, stored_remarks
from lookout.agents.trends.timelines import timelines
from lookout.connectors.comparison.result import Change
from lookout.core import limits
from lookout.memory import evidence as stored
from lookout.memory.evidence import Evidence
from lookout.memory.runs import Check
from support.priced import price_page, watch_price

START = datetime(2027, 3, 3, 9, tzinfo=UTC)
ZONE = ZoneInfo("UTC")
THIRD = "third rise since 3 March"


def runs(*each):
    """A day for each run; a change is (before, after), and then perhaps its section and event."""
    found = []
    for day, changes in enumerate(each):
        for before, after, *rest in changes:
            details = {"section": "Pricing", "event": "change"}
            details |= zip(("section", "event"), rest, strict=False)
            where = {"source": "s", "label": "Acme", "link": "", "run": str(day)}
            kind = kind_of(Change("", before, after))
            one = Evidence(seen=START + timedelta(day), kind=kind, **where, **details)
            found.append(replace(one, id=len(found) + 1, before=before, after=after))
    return found


def edits(*texts):
    return runs(*([pair] for pair in pairwise(texts)))


def last_remark(evidence):
    return remarks(evidence, evidence, ZONE).get(evidence[-1].id)


@pytest.mark.parametrize(
    "texts",
    [
        ("$20", "$22.50", "$25", "$29"),
        ("$20", "$999", "$1,000", "$1,299.99"),
        ("899,90 €", "999 €", "1.099 €", "1.299,50 €"),
        ("950 kr", "1 050 kr", "1\u202f200 kr", "12 000 kr"),
        ("CHF 990", "CHF 1'090", "CHF 1’190.50", "CHF 2000"),
        ("₹99,999", "₹1,00,000", "₹1,50,000", "₹2,00,000"),
        ("$0.002", "$0.01", "$1.125", "$1.5"),
        ("月額980円", "月額１２００円", "月額1,480円", "月額1,980円"),
        ("$1 per 1K tokens", "$2 per 1,000 tokens", "$3 / 1K tokens", "$4 per 1K tokens"),
        ("0.5 seconds", "1 second", "1.5 seconds", "2.25 seconds"),
        ("500 MB", "1 GB", "500GB", "1 TB"),
        ("900 requests", "5k requests", "10,000 requests", "1.5M requests"),
        ("Margin -5%", "Margin -2%", "Margin 1.125%", "Margin 3%"),
        ("$20", "USD 22", "25 USD", "US$29"),
        ("Pro costs $20 a month", "Pro is $22/mo", "Get Pro for $25 monthly", "Pro: only $29/mo"),
        ("$20 from 1 May", "$22 from 2 June", "$25 from 2027-07-01", "$29 from Aug 3, 2027"),
        ("5 seats | $20", "5 seats | $22", "$25 | 5 seats | 3 apps", "$29 | 5 seats | 3 apps"),
    ],
)
def test_a_figure_is_followed_through_formats_and_wordings(texts):
    assert last_remark(edits(*texts)) == THIRD


@pytest.mark.parametrize(
    "texts",
    [
        ("$20", "$25", "$18", "$29"),
        ("$20", "$25", "€29"),
        ("$20 a month", "$25 a month", "$240 billed annually"),
        ("$20 a month", "$25 a month", "$240"),
        ("$30 a month", "$25 a month", "$20 a month, billed annually"),
        ("$20 a month", "$25 a month", "Save $60 a month"),
        ("$20 per user", "$25 per user", "$99 for 10 users"),
        ("$20 for 5 users", "$25 for 5 users", "$99 for 10 users"),
        ("$0.02 per 1K tokens", "$0.03 per 1K tokens", "$5 per 1M tokens"),
        ("$2 | per 1K calls", "$3 | per 1K calls", "$5 | per 1M calls"),
        ("Pro | $20 | per seat", "Pro | $25 | per seat", "Pro | $99 | per team"),
        ("50 calls per 1 hour", "60 calls per 1 hour", "90 calls per 24 hours"),
        ("Requires Python 3.10", "Requires Python 3.11", "Requires Python 3.12"),
        ("3.7 or later", "3.8 or later", "3.9 or later"),
        ("$20 a month", "$25 a month", "$250 a year"),
        ("Pro: $20", "Pro: $25", "Team: $29"),
        ("pro: $20", "pro: $25", "team: $29"),
        ("4 seats", "5 seats", "10 projects"),
        ("Version 4.1", "Version 4.2", "Version 4.3"),
        ("1.2.3", "1.2.4", "1.2.5"),
        ("Ends 3 May", "Ends 4 May", "Ends 5 May"),
        ("$20", "$25", "$25.00"),
        ("$20", "$25", "", "$29"),
    ],
)
def test_no_trend_is_claimed_where_there_is_none(texts):
    assert last_remark(edits(*texts)) is None


def test_each_figure_of_a_row_has_its_own_trend():
    rows = [
        f"Pro | ${price} | {seats} seats" for price, seats in ((20, 9), (22, 9), (25, 8), (29, 5))
    ]
    assert last_remark(edits(*rows)) == f"$29: {THIRD}; 5: second fall since 4 March"


def test_figures_that_trade_places_keep_their_own_trends():
    texts = ("$20 a month or $200 a year", "$25 a month or $190 a year", "$180 yearly, $29 monthly")
    assert [[s.new.text for s in one.steps] for one in timelines(edits(*texts))] == [
        ["$25", "$29"],
        ["$190", "$180"],
    ]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (("Pro: $20", "Pro: $25"), ("Team: $25", "Team: $29")),
        (("$20", "$25", "Pro"), ("$25", "$29", "Team")),
        (("10 GB: $20", "10 GB: $25"), ("50 GB: $25", "50 GB: $29")),
    ],
)
def test_a_plan_does_not_inherit_the_trend_of_one_that_reached_its_price(first, second):
    assert last_remark(runs([first], [second])) is None


def test_two_unnamed_plans_that_move_up_together_stay_apart():
    both = runs([("$20", "$25"), ("$25", "$30")], [("$25", "$30"), ("$30", "$35")])
    assert [[s.old.text for s in one.steps] for one in timelines(both)] == [
        ["$20", "$25"],
        ["$25", "$30"],
    ]


def test_a_trend_follows_a_renamed_heading_but_not_a_replaced_plan():
    rise, rename = ("$20", "$25", "Pricing > Pro"), ("Pro", "Growth")
    again = ("$25", "$29", "Pricing > Growth")
    assert last_remark(runs([rise], [rename], [again])) == "second rise since 3 March"
    assert last_remark(runs([rise], [rename, again])) is None


def test_flips_are_never_counted():
    up, down = ("$20", "$25", "Pricing"), ("$25", "$20", "Pricing")
    flips = [[up], [down], [up], [(*down, "flapping")], [(*up, "held")], [(*up, "steady")]]
    evidence = runs(*flips, [("$25", "$29")], [("$29", "$30")])
    assert remarks(evidence, evidence, ZONE) == {8: "second rise since 9 March"}


def test_a_net_change_keeps_a_trend_only_where_it_stays_true():
    evidence = edits("$40", "$20", "$22", "$25", "$29")

    def rolled_up(last):
        return remarks(evidence, net_changes(evidence[-last:]).evidence, ZONE).get(4)

    assert rolled_up(1) == "third rise since 4 March"
    assert rolled_up(2) == rolled_up(3) == "3 rises since 4 March"
    assert rolled_up(4) is None


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.tuples(st.integers(1, 2500), st.integers(1, 2500)), min_size=2, max_size=8))
def test_a_streak_is_the_count_of_moves_one_way(prices):
    moves = [
        [(f"{plan}: ${a:,}", f"{plan}: ${b:,}") for plan, a, b in zip("XY", *pair, strict=True)]
        for pair in pairwise(prices)
    ]
    for timeline in timelines(runs(*moves)):
        plan = "XY".index(timeline.steps[0].evidence.after[0])
        ways = [b[plan] > a[plan] for a, b in pairwise(prices) if a[plan] != b[plan]]
        same = "".join("y" if way == ways[-1] else "n" for way in ways).split("n")[-1]
        assert (len(timeline.steps), timeline.steps[-1].streak) == (len(ways), len(same))


def test_a_later_dream_finds_the_same_subject_and_reaches_past_thirty_days():
    evidence = edits("Pro: $20", "Pro: $22", "Pro is now $25")
    evidence[1] = replace(evidence[1], seen=START + timedelta(200))
    [early] = findings_without_model(evidence[:1], [], START, ZONE)
    [late] = findings_without_model(evidence, [], START + timedelta(201), ZONE)
    assert late.subject == early.subject
    assert "second rise since 3 March 2027" in late.content
    assert late.evidence_ids == [1, 2]
    assert findings_without_model(evidence, [], START + timedelta(300), ZONE) == []


def test_a_theme_needs_several_days_and_is_told_once():
    texts = ["Audit logs for admins", "Export audit logs", "Faster audit log search", "Dark mode"]
    spread = runs(*([("", text)] for text in texts))
    [theme] = findings_without_model(spread, [], START + timedelta(5), ZONE)
    assert (theme.title, theme.evidence_ids) == ("Recurring theme: Audit logs", [1, 2, 3])
    assert findings_without_model(runs([("", text) for text in texts]), [], START, ZONE) == []


def test_a_source_keeps_failing_only_over_several_days():
    def found(*hours):
        rest = ("s", "", "Acme", "", "unreadable", "it answered 503", None, 0, 0)
        checks = [Check("r", START + timedelta(hours=hour), *rest) for hour in hours]
        notice = runs([("", "it answered 503", "", "unreadable")])
        return findings_without_model(notice, checks, START + timedelta(3), ZONE)

    [failing] = found(0, 24, 48)
    assert (failing.title, failing.evidence_ids) == ("Acme keeps failing", [1])
    assert found(0, 1, 2) == []


def test_a_busy_section_crowds_no_trend_out(workspace, monkeypatch):
    monkeypatch.setattr(limits, "TREND_CHANGES_IN_REPORT", 10)
    monkeypatch.setattr("lookout.agents.trends.remarks._FIRST_LOOK", 5)
    busy = [[(f"{n} left", f"{n + 1} left", "Stock")] for n in range(30)]
    evidence = runs([("$20", "$22")], [("$22", "$25")], *busy, [("$25", "$29")])
    store = store_of(workspace, "acme")
    with store.writing() as transaction:
        stored.add(transaction, evidence)
    assert stored_remarks(store, evidence[-2:], ZONE)[33] == THIRD


def test_a_run_reports_the_trend_with_no_dream(workspace, site, watcher):
    watch_price(workspace, site, "acme")
    watcher.run()
    for price, days in ((22, 2), (25, 60), (29, 300)):
        site.put("/acme", price_page(price))
        report = watcher.run(later=timedelta(days)).report
    assert "(third rise since 3 March 2027)" in report.markdown


def test_a_roll_up_and_the_models_prompt_and_report_tell_the_trend():
    evidence = edits("$20", "$22", "$25", "$29")
    rollup = write_rollup([Part("acme", "", evidence[1:], (), evidence)], START, ZONE)
    assert "3 rises since 3 March" in to_markdown(rollup)
    trends = remarks(evidence, evidence[2:], ZONE)
    assert THIRD in show(evidence[2:], "", (), (), trends).parts()[0]
    finding = Told("Pro costs more", "", "high", "", evidence[2:], ())
    account = Account("Dearer", [finding], evidence[2:], (), 0, ())
    assert THIRD in to_markdown(account.write(Digest("", ZONE, (), None, trends)))


def test_a_first_look_at_recent_changes_tells_what_all_of_them_do(workspace, monkeypatch):
    monkeypatch.setattr("lookout.agents.trends.remarks._FIRST_LOOK", 4)
    evidence = edits(*(f"${n}" for n in (20, 21, 22, 23, 24, 25, 26, 19, 18, 22, 23, 24, 9)))
    store = store_of(workspace, "acme")
    with store.writing() as transaction:
        stored.add(transaction, evidence)
    for changes in (evidence, *([one] for one in evidence)):
        assert stored_remarks(store, changes, ZONE) == remarks(evidence, changes, ZONE)
