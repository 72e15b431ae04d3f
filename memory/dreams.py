"""The archive of dreams: each cycle, what it decided, its diary entry and its continuity note."""

import json
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Literal

from pydantic import TypeAdapter

from .database import Migration, Transaction
from .sameness import digest

MIGRATION = Migration(
    "dreams",
    """
    CREATE TABLE dreams (
        id VARCHAR NOT NULL, started TIMESTAMP NOT NULL, status VARCHAR NOT NULL,
        has_note BOOLEAN NOT NULL, flags INTEGER NOT NULL, record JSON NOT NULL);
    CREATE TABLE dream_read (evidence VARCHAR NOT NULL);
    CREATE TABLE dream_memories (
        memory VARCHAR NOT NULL, subject VARCHAR NOT NULL, evidence JSON NOT NULL,
        sources JSON NOT NULL, newest TIMESTAMP NOT NULL, origin JSON NOT NULL);
    """,
)

Status = Literal["running", "completed", "partial", "failed", "interrupted"]
Outcome = Literal["new", "update", "nothing", "flag"]
Kind = Literal["all", "flagged", "diary"]  # with a flag still open; with a diary entry
KILLED = "it was stopped before it finished"


@dataclass(frozen=True)
class Origin:
    """What a text owes to Slack's channels, so that a purge can find it."""

    quotes: tuple[str, ...] = ()  # channels whose words it may hold
    rests_on: tuple[str, ...] = ()  # the channels that it cites, if it cites nothing else

    def without(self, channels: Collection[str]) -> "Origin | None":
        """None if the text cannot outlive these channels."""
        left = tuple(one for one in self.rests_on if one not in channels)
        if any(one in channels for one in self.quotes) or (self.rests_on and not left):
            return None
        return replace(self, rests_on=left)

    @property
    def channels(self) -> set[str]:
        return {*self.quotes, *self.rests_on}


@dataclass(frozen=True)
class Remark:
    """A paragraph of a diary entry or of a note."""

    text: str
    origin: Origin = Origin()


@dataclass(frozen=True)
class Phase:
    name: str
    status: Literal["completed", "skipped", "failed"]
    read: int = 0  # pieces of evidence
    left_out: int = 0  # for lack of room in the prompt
    error: str | None = None


@dataclass(frozen=True)
class Decision:
    """What became of one candidate."""

    phase: str
    title: str
    content: str
    evidence: tuple[str, ...]
    outcome: Outcome
    reason: str
    memory: str | None = None
    origin: Origin = Origin()
    dismissed: bool = False  # the operator has reviewed this flag

    @property
    def key(self) -> str:
        """Names it within its dream. Its place would not do, since a purge takes others out."""
        return digest(f"{self.phase}\0{self.title}\0{self.content}")


@dataclass(frozen=True)
class DreamRecord:
    id: str
    trigger: Literal["schedule", "manual", "preview"]
    started: datetime
    finished: datetime | None = None
    status: Status = "running"
    error: str | None = None
    new_evidence: int = 0
    phases: tuple[Phase, ...] = ()
    decisions: tuple[Decision, ...] = ()
    diary: tuple[Remark, ...] = ()
    note: tuple[Remark, ...] | None = None  # None: the one before still holds

    def count(self, outcome: Outcome) -> int:
        return sum(one.outcome == outcome for one in self.decisions)

    @property
    def open_flags(self) -> list[Decision]:
        return [one for one in self.decisions if one.outcome == "flag" and not one.dismissed]

    @property
    def summary(self) -> str:
        """Counts and Lookout's own words alone, so it may go to a log."""
        if not self.decisions:
            quiet = "Nothing to remember." if self.new_evidence else "Nothing new."
            return self.error or quiet
        counts = (
            f"{self.count('new')} new, {self.count('update')} updated, "
            f"{self.count('flag')} flagged, {self.count('nothing')} not saved"
        )
        return f"{counts}; {self.error}" if self.error else f"{counts}."


@dataclass(frozen=True)
class Basis:
    """What a memory that dreams made rests on. It outlives a memory that is deleted."""

    memory: str
    subject: str
    evidence: Sequence[str]
    sources: Sequence[str]
    newest: datetime
    origin: Origin


RECORD = TypeAdapter(DreamRecord)
_BASIS = TypeAdapter(Basis)


def begin(transaction: Transaction, dream: DreamRecord) -> None:
    """Call under the agent's dream lock: any other that still reads as running has died."""
    interrupt(transaction, KILLED)
    put(transaction, dream)


def interrupt(transaction: Transaction, reason: str) -> None:
    for dream in _select(transaction, "WHERE status = 'running'"):
        put(transaction, replace(dream, status="interrupted", error=reason))


def put(transaction: Transaction, dream: DreamRecord) -> None:
    transaction.execute("DELETE FROM dreams WHERE id = ?", dream.id)
    transaction.execute(
        "INSERT INTO dreams VALUES (?, ?, ?, ?, ?, ?)",
        *(dream.id, dream.started, dream.status, dream.note is not None, len(dream.open_flags)),
        _stored(dream),
    )


def latest(
    transaction: Transaction, count: int, *, kind: Kind = "all", skip: int = 0
) -> list[DreamRecord]:
    condition = f"WHERE {_KINDS[kind]} {_NEWEST_FIRST} LIMIT {count:d} OFFSET {skip:d}"
    return _select(transaction, condition)


def open_flags(transaction: Transaction) -> int:
    return transaction.value("SELECT coalesce(sum(flags), 0) FROM dreams")


def dismiss(transaction: Transaction, dream: DreamRecord, keys: Collection[str]) -> None:
    """In place, so that dreams of one moment keep their order."""
    flags = [one for one in dream.open_flags if one.key in keys]
    decisions = (replace(one, dismissed=True) if one in flags else one for one in dream.decisions)
    dream = replace(dream, decisions=tuple(decisions))
    transaction.execute(
        "UPDATE dreams SET flags = ?, record = ? WHERE id = ?",
        *(len(dream.open_flags), _stored(dream), dream.id),
    )


def every(transaction: Transaction) -> list[DreamRecord]:
    return _select(transaction, "")


def starting_with(transaction: Transaction, prefix: str) -> list[DreamRecord]:
    return _select(transaction, "WHERE starts_with(id, ?) LIMIT 2", prefix)


def note(transaction: Transaction, captured: Collection[str]) -> list[Remark]:
    """The continuity note, less what it owes to channels that are not among these."""
    found = _select(transaction, f"WHERE has_note {_NEWEST_FIRST} LIMIT 1")
    return [
        one for dream in found for one in dream.note or () if one.origin.channels <= set(captured)
    ]


def already_read(transaction: Transaction) -> set[str]:
    return set(transaction.column("FROM dream_read"))


def mark_read(transaction: Transaction, evidence: Collection[str]) -> None:
    transaction.execute(
        "INSERT INTO dream_read SELECT unnest(from_json(?, '[\"VARCHAR\"]'))",
        json.dumps(list(evidence)),
    )


def bases(transaction: Transaction) -> list[Basis]:
    return [_BASIS.validate_python(row) for row in transaction.rows("FROM dream_memories")]


def replace_bases(transaction: Transaction, kept: Sequence[Basis]) -> None:
    transaction.execute("DELETE FROM dream_memories")
    transaction.insert("dream_memories", kept)


_NEWEST_FIRST = "ORDER BY started DESC, rowid DESC"
_KINDS: dict[Kind, str] = {
    "all": "true",
    "flagged": "flags > 0",
    "diary": "json_array_length(record, 'diary') > 0",
}


def _stored(dream: DreamRecord) -> str:
    return json.dumps(RECORD.dump_python(dream, mode="json"))


def _select(transaction: Transaction, condition: str, *parameters: object) -> list[DreamRecord]:
    stored = transaction.column(f"SELECT record FROM dreams {condition}", *parameters)
    return [RECORD.validate_python(one) for one in stored]
