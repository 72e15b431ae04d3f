"""The stored changes that a figure's timeline is built from: any age, but a bounded number."""

import json
from collections.abc import Sequence

from ..core import limits
from .database import Transaction
from .evidence import Evidence
from .horizons import UNBROKEN

_AMONG = "IN (SELECT unnest(from_json(?, '[\"VARCHAR\"]')))"


def past_changes(
    transaction: Transaction, behind: Sequence[Evidence] | None = None, *, latest: int = 0
) -> list[Evidence]:
    """Oldest first. With `behind`, only of its sources up to then, and of its sections first.

    Each section gives its latest by turns, so that a busy one crowds no quiet one out. An edit
    with no figure is here since it may have renamed a heading. With `latest`, simply the last
    so many, which have no gap between them.
    """
    sources = sorted({one.source for one in behind or () if one.is_change})
    sections = sorted({one.section for one in behind or () if one.is_change})
    most = limits.TREND_CHANGES_IN_DREAM if behind is None else limits.TREND_CHANGES_IN_REPORT
    turns = f"""section {_AMONG} DESC,
        row_number() OVER (PARTITION BY source, section ORDER BY id DESC),"""
    return transaction.records(
        Evidence,
        f"""
        FROM evidence WHERE id IN (
            SELECT id FROM evidence
            WHERE event IN ('change', 'flapping', 'held') AND (? OR source {_AMONG} AND id <= ?)
                AND {UNBROKEN} AND greatest(length(before), length(after)) <= ?
                AND (before <> '' AND after <> '' OR regexp_matches(before || after, '\\pN'))
            ORDER BY {"" if latest else turns} id DESC
            LIMIT ?)
        ORDER BY id
        """,
        *(behind is None, json.dumps(sources), max((one.id for one in behind or ()), default=0)),
        limits.TREND_LINE_CHARACTERS,
        *([latest] if latest else [json.dumps(sections), most]),
    )
