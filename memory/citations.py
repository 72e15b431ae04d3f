"""Finds the evidence and the snapshots that an agent's memories rest on."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta

from .database import Transaction

# As dreams write them, and as connectors/brains/references.py does.
_BY_ID = re.compile(r"(?:evidence )?\[?e([0-9]{1,18})\]?", re.IGNORECASE)
_BY_DAY = re.compile(r"(.+) \((?:changed|seen|read) ([0-9]{4}-[0-9]{2}-[0-9]{2})\)")
# Of every revision, since any may be brought back; and of each flag that waits for review.
_CITED = """
    SELECT unnest(sources ->> '$[*]') FROM memories
    UNION SELECT unnest(evidence ->> '$[*]') FROM dream_memories
    UNION SELECT unnest(record ->> '$.decisions[*].evidence[*]') FROM dreams WHERE flags > 0
"""
_DAYS = """(SELECT unnest(from_json(?, '[{"link": "VARCHAR", "day": "DATE"}]'), max_depth := 2))"""


@dataclass(frozen=True)
class Span:
    """A stretch of one source's history."""

    source: str
    start: datetime
    end: datetime


@dataclass(frozen=True)
class Cited:
    evidence: set[int]
    days: list[Span]


def cited(transaction: Transaction) -> Cited:
    ids: set[int] = set()
    days: list[dict[str, str]] = []
    for (citation,) in transaction.tuples(_CITED):
        if by_id := _BY_ID.fullmatch(citation.strip()):
            ids.add(int(by_id[1]))
        elif by_day := _BY_DAY.fullmatch(citation):
            with suppress(ValueError):  # a person may have typed it
                if date.fromisoformat(by_day[2]) < date.max:
                    days.append({"link": by_day[1], "day": by_day[2]})
    changes = transaction.tuples(
        f"SELECT id FROM evidence JOIN {_DAYS} cited"
        " ON seen::DATE = day AND cited.link IN (evidence.link, permalink)",
        json.dumps(days),
    )
    read = transaction.tuples(
        f"SELECT id, day::TIMESTAMP FROM sources JOIN {_DAYS} cited"
        " ON rtrim(cited.link, '/') IN (rtrim(sources.link, '/'), label)",
        json.dumps(days),
    )
    starts = ((source, day.replace(tzinfo=UTC)) for source, day in read)
    spans = [Span(source, start, start + timedelta(days=1)) for source, start in starts]
    return Cited(ids | {id for (id,) in changes}, spans)
