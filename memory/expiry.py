"""Chooses what has expired in one store. It writes only temporary tables, so a dry run uses it too.

Each choice is a table `gone_NAME` of keys. They are made in order, since whatever stays holds on
to what it points at: evidence to its snapshots and its report, and all of them to their runs.
"""

import json
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from ..core import limits
from .archive import Version
from .citations import Span, cited
from .database import Transaction
from .horizons import Part
from .recorded import BEGINNING

_NUMBERS = """SELECT unnest(from_json(?, '["BIGINT"]'))"""
_PROPOSING = "SELECT run FROM proposals WHERE status IN ('waiting', 'applying')"
_END = datetime.max.replace(tzinfo=UTC, day=1)


@dataclass(frozen=True)
class Owed:
    """Roll-ups have yet to tell of the evidence past this id, and of all from this time on."""

    after: int = 2**62
    since: datetime = _END


@dataclass(frozen=True)
class Terms:
    now: datetime
    cutoffs: Mapping[Part, datetime]  # a part that is absent is kept for ever
    owed: Owed = Owed()

    def before(self, part: Part) -> datetime:
        return self.cutoffs.get(part, BEGINNING)


def choose(transaction: Transaction, terms: Terms) -> dict[Part, int]:
    """Gives how much of each part would go."""
    citations = cited(transaction)
    _make(
        transaction,
        "needed",
        f"""
        SELECT id, source, seen, report FROM evidence
        WHERE NOT settled OR id > ? OR seen >= ? OR id IN ({_NUMBERS})
            OR report IN (SELECT report FROM outbox WHERE status <> 'sent')
        """,
        *(terms.owed.after, terms.owed.since, json.dumps(list(citations.evidence))),
    )
    _choose_reports(transaction, terms.before("reports"))
    _choose_snapshots(transaction, terms.before("snapshots"), citations.days)
    _choose_details(transaction, terms)
    _choose_runs(transaction, terms)
    [counts] = transaction.rows(
        """
        SELECT (SELECT count(*) FROM gone_runs) AS quiet_runs,
            (SELECT count(*) FROM noise WHERE run IN (FROM gone_noise)) AS noise,
            (SELECT count(*) FROM steps WHERE run IN (FROM gone_steps)) AS steps,
            (SELECT count(*) FROM gone_snapshots) AS snapshots,
            (SELECT count(*) FROM gone_reports) + (SELECT count(*) FROM gone_evidence) AS reports
        """
    )
    return {part: counts[part] for part in terms.cutoffs}


def _choose_reports(transaction: Transaction, before: datetime) -> None:
    _make(
        transaction,
        "gone_reports",
        f"""
        SELECT id FROM reports
        WHERE created < ? AND created < (SELECT max(created) FROM reports)
            AND run NOT IN ({_PROPOSING})
            AND id NOT IN (
                SELECT report FROM needed WHERE report IS NOT NULL
                UNION SELECT report FROM outbox WHERE status <> 'sent'
                UNION SELECT report FROM feedback)
        """,
        before,
    )
    # The next id follows the highest. A message's last telling keeps it from being told twice.
    _make(
        transaction,
        "gone_evidence",
        """
        SELECT id FROM evidence
        WHERE seen < ? AND event <> 'baseline'
            AND (report IS NULL OR report IN (FROM gone_reports))
            AND id NOT IN (
                SELECT id FROM needed
                UNION SELECT max(id) FROM evidence GROUP BY permalink
                UNION SELECT evidence FROM unimportant WHERE NOT counted)
        """,
        before,
    )


def _choose_snapshots(transaction: Transaction, before: datetime, days: Sequence[Span]) -> None:
    by_source: dict[str, dict[int, Version]] = defaultdict(dict)
    for row in transaction.rows(
        "SELECT rowid, * FROM snapshots WHERE taken < ? ORDER BY 1", before
    ):
        place = row.pop("rowid")
        by_source[row["source"]][place] = Version(**row)
    spans = [
        *days,
        *transaction.records(
            Span, 'SELECT source, seen AS start, seen AS "end" FROM needed WHERE seen < ?', before
        ),
    ]
    baselines = set(transaction.tuples("SELECT source, run FROM checks WHERE outcome = 'baseline'"))
    gone: list[int] = []
    for source, versions in by_source.items():
        # The last few hold what the source said at the cutoff, and all that comparing reads.
        places = list(versions)
        kept = {places[0], *places[-limits.SNAPSHOTS_COMPARED :]}
        kept |= {place for place, one in versions.items() if (source, one.run) in baselines}
        kept |= _showing(versions, (span for span in spans if span.source == source))
        gone += versions.keys() - kept
    _make(transaction, "gone_snapshots", _NUMBERS, json.dumps(gone))


def _showing(versions: Mapping[int, Version], spans: Iterable[Span]) -> set[int]:
    """What the source said in each span, and just before it: both sides of a change."""
    sides = sorted((one.taken, place) for place, one in versions.items() if one.mattered)
    times = [taken for taken, _ in sides]
    return {
        place
        for span in spans
        for _, place in sides[
            max(0, bisect_right(times, span.start) - 2) : bisect_right(times, span.end)
        ]
    }


def _choose_details(transaction: Transaction, terms: Terms) -> None:
    old = f"SELECT id FROM runs WHERE started < ? AND id NOT IN ({_PROPOSING})"
    _make(transaction, "gone_noise", old, terms.before("noise"))
    # By one such run, a purge knows that this agent may have retold another's messages.
    _make(
        transaction,
        "gone_steps",
        f"""
        {old} AND id NOT IN (
            SELECT run FROM steps WHERE starts_with(document ->> 'title', 'insights_list')
            ORDER BY rowid DESC LIMIT 1)
        """,
        terms.before("steps"),
    )


def _choose_runs(transaction: Transaction, terms: Terms) -> None:
    """A run is quiet once nothing that stays points at it."""
    # Dreams count a source's recent failures, and need every check from the first of them on.
    failing = transaction.value(
        "SELECT min(checked) FROM checks WHERE outcome = 'unreadable' AND checked >= ?",
        terms.now - timedelta(days=limits.TREND_RECENT_DAYS),
    )
    _make(
        transaction,
        "gone_runs",
        f"""
        SELECT id FROM runs WHERE started < ? AND id NOT IN (
            (SELECT id FROM runs WHERE trigger <> 'ask'
                ORDER BY started DESC LIMIT {limits.RETAINED_RUNS})
            UNION {_PROPOSING}
            UNION SELECT run FROM reports WHERE id NOT IN (FROM gone_reports)
            UNION SELECT run FROM evidence WHERE id NOT IN (FROM gone_evidence)
            UNION SELECT run FROM unimportant WHERE evidence NOT IN (FROM gone_evidence)
            UNION SELECT run FROM snapshots WHERE rowid NOT IN (FROM gone_snapshots)
            UNION SELECT run FROM noise WHERE run NOT IN (FROM gone_noise)
            UNION SELECT run FROM steps WHERE run NOT IN (FROM gone_steps))
        """,
        min(terms.before("quiet_runs"), failing or _END),
    )


def _make(transaction: Transaction, table: str, query: str, *parameters: object) -> None:
    transaction.execute(f"CREATE OR REPLACE TEMP TABLE {table} AS {query}", *parameters)
