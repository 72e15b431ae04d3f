"""Reports as plain text, newest first, for listing and searching."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from .database import Transaction

Place = tuple[datetime, str]  # a report's time and id, by which reports are ordered

_TEXT = """array_to_string(list_transform(
    from_json(document -> 'lines', '[{"pieces": [{"text": "VARCHAR"}]}]'),
    lambda line: array_to_string(list_transform(line.pieces, lambda piece: piece.text), '')
), ' · ')"""
_WORDS = """lower(concat(
    document ->> 'title', array_to_string(document ->> '$.lines[*].pieces[*].text', '')))"""
# What stands between lines, and what DuckDB and Python put in lower case differently.
_UNLIKE = re.compile("[·ς\u0307]")


@dataclass(frozen=True, slots=True)
class Listed:
    id: str
    created: datetime
    written_by: Literal["digest", "model"]
    title: str
    text: str

    @property
    def place(self) -> Place:
        return self.created, self.id

    def holds(self, terms: Sequence[str]) -> bool:
        if not terms:
            return True
        folded = f"{self.title}\n{self.text}".lower()
        return all(term in folded for term in terms)


def listed(
    transaction: Transaction, count: int, terms: Sequence[str] = (), before: Place | None = None
) -> list[Listed]:
    """Those that hold every one of `terms`, which are in lower case."""
    # DuckDB narrows the choice cheaply, and `holds` has the last word.
    parts = sorted({part.strip() for term in terms for part in _UNLIKE.split(term)})
    likely = ["true", *["contains(words, ?)"] * len(parts)]
    likely += ["(created < ? OR created = ? AND id < ?)"] * bool(before)
    found: list[Listed] = []
    ids = transaction.column(
        f"SELECT id FROM (SELECT id, created, {_WORDS} AS words FROM reports)"
        f" WHERE {' AND '.join(likely)} ORDER BY created DESC, id DESC"
        + f" LIMIT {count}"
        * (not terms),
        *parts,
        *((before[0], *before) if before else ()),
    )
    start, size = 0, count
    while start < len(ids) and len(found) < count:
        batch = _with_ids(transaction, ids[start : start + size])
        found += [one for one in batch if one.holds(terms)]
        start, size = start + size, 4 * size
    return found[:count]


def _with_ids(transaction: Transaction, ids: Sequence[str]) -> list[Listed]:
    return transaction.records(
        Listed,
        f"SELECT id, created, written_by, document ->> 'title' AS title,"
        f" coalesce({_TEXT}, '') AS text FROM reports"
        " WHERE id IN (SELECT unnest(from_json(?, '[\"VARCHAR\"]')))"
        " ORDER BY created DESC, id DESC",
        json.dumps(ids),
    )
