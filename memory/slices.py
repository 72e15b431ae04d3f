"""A stretch of what stands behind one report or one run, which may be very long."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from ..core import limits
from .database import Transaction
from .evidence import Evidence
from .feedback import Feedback
from .horizons import UNBROKEN
from .runs import NoiseRecord

Row = TypeVar("Row")


@dataclass(frozen=True)
class Slice(Generic[Row]):
    rows: Sequence[Row]
    page: int  # from 1
    total: int

    @property
    def has_more(self) -> bool:
        return self.page * limits.EVIDENCE_PAGE < self.total


def evidence_of_report(transaction: Transaction, report: str, page: int) -> Slice[Evidence]:
    order = "NOT triggers, kind = 'other', id"
    return _slice(transaction, Evidence, "evidence WHERE report = ?", report, order, page)


def evidence_of_run(transaction: Transaction, run: str, page: int) -> Slice[Evidence]:
    return _slice(transaction, Evidence, "evidence WHERE run = ?", run, "id", page)


def unimportant_in(transaction: Transaction, run: str, page: int) -> Slice[Evidence]:
    judged = "evidence WHERE id IN (SELECT evidence FROM unimportant WHERE run = ?)"
    return _slice(transaction, Evidence, judged, run, "id", page)


def noise_of(transaction: Transaction, run: str, page: int) -> Slice[NoiseRecord]:
    return _slice(transaction, NoiseRecord, "noise WHERE run = ?", run, "rowid", page)


def feedback_on(transaction: Transaction, report: str) -> Slice[Feedback]:
    return _slice(transaction, Feedback, "feedback WHERE report = ?", report, "id DESC", 1)


def evidence_numbered(transaction: Transaction, number: int) -> Evidence | None:
    return next(iter(transaction.records(Evidence, "FROM evidence WHERE id = ?", number)), None)


def edits_up_to(transaction: Transaction, changes: Sequence[Evidence]) -> list[Evidence]:
    """The latest of the same sources. Those under other headings may have renamed one."""
    among = "IN (SELECT unnest(from_json(?, '[\"VARCHAR\"]')))"
    return transaction.records(
        Evidence,
        f"FROM evidence WHERE id <= ? AND source {among} AND {UNBROKEN}"
        " AND greatest(length(before), length(after)) <= ?"
        f" ORDER BY section {among} DESC, id DESC LIMIT {limits.CHART_CHANGES}",
        *(max(one.id for one in changes), json.dumps([one.source for one in changes])),
        *(limits.TREND_LINE_CHARACTERS, json.dumps([one.section for one in changes])),
    )


def _slice(
    transaction: Transaction, kind: type[Row], rows: str, key: str, order: str, page: int
) -> Slice[Row]:
    """A page past the end gives the last one."""
    size, total = limits.EVIDENCE_PAGE, transaction.value(f"SELECT count(*) FROM {rows}", key)
    if not total:
        return Slice((), 1, 0)
    page = max(1, min(page, -(-total // size)))
    query = f"FROM {rows} ORDER BY {order} LIMIT {size} OFFSET {(page - 1) * size}"
    return Slice(transaction.records(kind, query, key), page, total)
