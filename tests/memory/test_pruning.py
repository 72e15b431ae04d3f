"""Random histories under random terms: what must survive does, and nothing is left dangling."""

import random
from datetime import UTC, datetime, timedelta
from typing import get_args

import pytest

from lookout.core import limits
from lookout.memory import brains, horizons, outbox, proposals
from lookout.memory.archive import Archive, Version, version_at
from lookout.memory.document import Document
from lookout.memory.evidence import Evidence
from lookout.memory.expiry import Owed, Terms
from lookout.memory.horizons import Part
from lookout.memory.pruning import prune
from lookout.memory.reports import ReportRecord
from lookout.memory.runs import Check, NoiseRecord, RunRecord
from lookout.memory.snapshot import Snapshot
from lookout.memory.steps import Step
from lookout.memory.store import AgentStore

DAY, DAYS = timedelta(days=1), 120
NOW = datetime(2027, 6, 1, 12, tzinfo=UTC)
SOURCES = ("a", "b")
TABLES = ("runs", "checks", "snapshots", "evidence", "noise", "steps", "reports", "outbox")
DANGLING = """
    SELECT run FROM (
        SELECT run FROM checks UNION SELECT run FROM snapshots UNION SELECT run FROM evidence
        UNION SELECT run FROM noise UNION SELECT run FROM steps UNION SELECT run FROM reports
        UNION SELECT run FROM proposals) WHERE run NOT IN (SELECT id FROM runs)
    UNION SELECT report FROM (
        SELECT report FROM evidence UNION SELECT report FROM runs
        UNION SELECT report FROM outbox WHERE status <> 'sent'
    ) WHERE report NOT IN (SELECT id FROM reports)
"""


class History:
    """Notes what must survive as it makes it, by no rule that the product shares."""

    def __init__(self, store, chance):
        self.rows = {table: [] for table in (*TABLES, "proposals")}
        self.needed, self.citations, self._chance = [], [], chance
        self._archive = Archive(store)
        for day in range(DAYS):
            self._run(f"run{day}", NOW - (DAYS - day) * DAY, is_first=not day)
        self.owed = Owed(len(self.rows["evidence"]) - chance.randrange(12))
        self.needed += [one for one in self.rows["evidence"] if one.id > self.owed.after]
        with store.writing() as transaction:
            for table, rows in self.rows.items():
                transaction.insert(table, rows)
            for number, citation in enumerate(self.citations):
                brains.save(transaction, "Title", f"Fact {number}", [citation], by="dream")

    def _run(self, run, when, is_first):
        rows, happens = self.rows, lambda odds: self._chance.random() < odds
        changed = [source for source in SOURCES if is_first or happens(0.25)]
        report = f"report-{run}" if changed and happens(0.9) else None
        is_unsent = report and happens(0.06)
        rows["runs"].append(RunRecord(run, "schedule", when, when, "success", None, report))
        for source in SOURCES:
            outcome = "baseline" if is_first else "changed" if source in changed else "unchanged"
            rows["checks"].append(Check(run, when, *[source] * 4, outcome, None, None, 0, 0))
        for source in changed:
            snapshot = Snapshot(b"%d" % self._chance.randrange(40), "text/plain", "")  # some recur
            self._archive.keep(snapshot)
            rows["snapshots"].append(Version(source, run, when, snapshot.sha256, "", "", True))
            found = Evidence(
                id=len(rows["evidence"]) + 1,
                run=run,
                seen=when,
                report=report,
                **dict.fromkeys(("source", "label", "link"), source),
                event="baseline" if is_first else "change",
                settled=bool(report) or happens(0.5),
            )
            rows["evidence"].append(found)
            if is_cited := happens(0.08):
                forms = [f"evidence e{found.id}", f"{source} (changed {when:%Y-%m-%d})"]
                self.citations.append(self._chance.choice(forms))
            if is_cited or is_unsent or not found.settled:
                self.needed.append(found)
        if report:
            rows["reports"].append(ReportRecord(report, run, when, "digest", Document("News", ())))
            rows["outbox"].append(
                outbox.Delivery(
                    **dict.fromkeys(("id", "report", "target"), report),
                    created=when,
                    due=when,
                    position=len(rows["outbox"]),
                    purpose="report",
                    destination="mail",
                    status=self._chance.choice(["pending", "failed"]) if is_unsent else "sent",
                )
            )
        if happens(0.3):
            rows["noise"].append(NoiseRecord(run, "a", "", "1 hour ago", "just now", "time"))
        if happens(0.3):
            rows["steps"].append(Step(run, 1, "tool", 0, 0, Document("web_fetch", ())))
        if happens(0.03):
            rows["proposals"].append(
                proposals.Proposal(run, run, when, "knowledge", [], True, run, "", "", {})
            )


def contents(store):
    with store.reading() as transaction:
        tables = (*TABLES, "proposals", "memories")
        return {table: transaction.rows(f"FROM {table}") for table in tables}


@pytest.mark.parametrize("seed", range(4))
def test_what_must_survive_does(tmp_path, seed):
    chance, store = random.Random(seed), AgentStore(tmp_path)
    history = History(store, chance)
    before, made = contents(store), history.rows
    parts = [part for part in get_args(Part) if seed % 2 or chance.random() < 0.7]
    days = {part: chance.choice([1, 10, 45, 80]) for part in parts}

    for now in (NOW - 30 * DAY, NOW):
        terms = Terms(now, {part: now - n * DAY for part, n in days.items()}, history.owed)
        assert prune(store, terms, dry_run=True) == prune(store, terms)
    assert not any(prune(store, terms).counts.values())

    after = contents(store)
    assert after != before
    assert (after["memories"], after["proposals"]) == (before["memories"], before["proposals"])
    ids = {table: {row["id"] for row in after[table]} for table in ("evidence", "reports", "runs")}
    assert {one.id for one in (*history.needed, made["evidence"][-1])} <= ids["evidence"]
    assert {one.report for one in history.needed} - {None} <= ids["reports"]
    assert all(row in after["outbox"] for row in before["outbox"] if row["status"] != "sent")
    assert all(
        row in after["evidence"] for row in before["evidence"] if row["report"] in ids["reports"]
    )
    started = {one.id: one.started for one in made["runs"]}
    for part, table in zip(
        get_args(Part), ("checks", "noise", "steps", "snapshots", "reports"), strict=True
    ):
        cutoff = terms.before(part)
        assert all(row in after[table] for row in before[table] if started[row["run"]] >= cutoff)

    kept = [Version(**row) for row in after["snapshots"]]
    assert kept == [one for one in made["snapshots"] if one in kept]  # in their order
    assert {Archive(store).load(one).sha256 for one in kept} == dict(Archive(store).files()).keys()
    with store.reading() as transaction:
        assert transaction.column(DANGLING) == []
        for source in SOURCES:
            versions = [one for one in made["snapshots"] if one.source == source]
            wanted = [versions[0], *versions[-limits.SNAPSHOTS_COMPARED :]]
            for found in (one for one in history.needed if one.source == source):
                wanted += [one for one in versions if one.taken <= found.seen][-2:]
            assert set(wanted) <= set(kept)
            for true in versions:  # a question about the past gets the truth, or is told of a gap
                moment = true.taken + DAY / 2
                shown = version_at(transaction, source, moment)
                assert horizons.has_gap(transaction, source, shown.taken, moment) == (shown != true)
