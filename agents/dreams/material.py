"""What a dream may read: original evidence that today's access list still grants."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import cached_property
from typing import Literal

from ...connectors.slack.granted import captured_channels
from ...connectors.slack.source import ID_PREFIX
from ...core import limits
from ...memory import dreams, feedback, signals
from ...memory.database import Transaction
from ...memory.dreams import Remark
from ...memory.evidence import Evidence
from ...memory.feedback import Feedback
from ...memory.horizons import UNBROKEN
from ...memory.past_changes import past_changes
from ...memory.runs import Check
from ...memory.signal import Signal
from ..definition import Agent


@dataclass(frozen=True)
class Item:
    """One piece of evidence that a candidate can cite."""

    id: str
    kind: Literal["change", "notice", "signal", "feedback"]
    at: datetime
    source: str
    label: str
    link: str
    heading: str
    before: str
    after: str
    channel: str = ""  # of a signal

    @property
    def text(self) -> str:
        return "\n".join((self.label, self.heading, self.before, self.after))


@dataclass(frozen=True)
class Material:
    items: dict[str, Item]
    unread: set[str]  # by any dream that completed
    note: Sequence[Remark]  # for the diary alone: no phase reads it
    # For the analysis that needs no model, with the item that each of its ids stands for.
    evidence: Sequence[Evidence]
    checks: Sequence[Check]
    names: dict[int, str]

    @property
    def news(self) -> list[Item]:
        """A baseline or an unreadable source leaves a model nothing to judge."""
        return [one for one in self.items.values() if self.is_new(one) and one.kind != "notice"]

    @cached_property
    def channels(self) -> set[str]:
        return {one.channel for one in self.items.values() if one.channel}

    def is_new(self, item: Item) -> bool:
        return item.id in self.unread

    def since(self, moment: datetime) -> list[Item]:
        """With all that is unread, however old: a failed cycle must not lose its day."""
        return [
            one
            for one in self.items.values()
            if one.kind != "notice" and (one.at >= moment or self.is_new(one))
        ]


def gather(transaction: Transaction, agent: Agent, now: datetime) -> Material:
    channels = captured_channels(transaction, agent.access.slack)
    kept = signals.latest(transaction, channels, limits.DREAM_SIGNALS)
    messages = {one.permalink: _of_signal(one) for one in kept}
    listed = [one.id for one in agent.sources()]
    stored = _stored(transaction, listed, with_messages=bool(messages))
    cited = list(_with_items(stored, messages))
    items = [*(item for _, item in cited), *messages.values()]
    items += _of_feedback(feedback.latest(transaction, limits.DREAM_FEEDBACK), stored)
    by_id = {one.id: one for one in sorted(items, key=lambda one: one.at)}
    checks = transaction.records(
        Check,
        "FROM (FROM checks WHERE source IN ? AND checked >= ? ORDER BY checked DESC LIMIT ?)"
        " ORDER BY checked",
        *(listed, now - timedelta(days=limits.TREND_RECENT_DAYS), limits.DREAM_CHECKS),
    )
    return Material(
        by_id,
        by_id.keys() - dreams.already_read(transaction),
        dreams.note(transaction, channels),
        [one for one, _ in cited],
        checks,
        {one.id: item.id for one, item in cited},
    )


def _stored(transaction: Transaction, listed: list[str], *, with_messages: bool) -> list[Evidence]:
    """Oldest first: the newest of all, and the older changes that timelines are built from."""
    newest = transaction.records(
        Evidence,
        f"FROM evidence WHERE (source IN ? AND permalink = '' AND {UNBROKEN})"
        " OR (? AND permalink <> '' AND after <> '') ORDER BY id DESC LIMIT ?",
        *(listed, with_messages, limits.DREAM_CHANGES),
    )
    past = past_changes(transaction) if len(newest) == limits.DREAM_CHANGES else []
    found = {one.id: one for one in (*newest, *(one for one in past if one.source in listed))}
    return sorted(found.values(), key=lambda one: one.id)


def _with_items(
    stored: Sequence[Evidence], messages: dict[str, Item]
) -> Iterator[tuple[Evidence, Item]]:
    """A message counts only while its signal is kept, and only as it reads now."""
    last = {one.permalink: one.id for one in stored}
    for one in stored:
        if one.is_message:
            if (item := messages.get(one.permalink)) and last[one.permalink] == one.id:
                yield replace(one, before="", after=item.after), item
        elif not (one.source.startswith(ID_PREFIX) and one.event == "baseline"):
            # What is released, or steady, tells again of a flip that was held.
            is_first_telling = one.is_change and one.event not in ("released", "steady")
            kind = "change" if is_first_telling else "notice"
            where = (one.source, one.label, one.link, one.section)
            yield one, Item(f"e{one.id}", kind, one.seen, *where, one.before, one.after)


def _of_signal(signal: Signal) -> Item:
    """Its id changes with its text, so an edited message is read again."""
    digest = hashlib.sha256(f"{signal.key}\n{signal.text}".encode()).digest()
    where = (signal.source, f"#{signal.channel_name}", signal.permalink, signal.author)
    name = f"s{int.from_bytes(digest[:5])}"
    return Item(name, "signal", signal.posted, *where, "", signal.text, signal.channel)


def _of_feedback(given: Sequence[Feedback], stored: Sequence[Evidence]) -> Iterator[Item]:
    """It names its report's changes by id: the report's own words are not the operator's."""
    told: dict[str | None, list[str]] = defaultdict(list)
    for one in stored:
        if one.is_change:
            told[one.report].append(f"e{one.id}")
    for one in given:
        about = ", ".join(told[one.report][: limits.FINDING_EVIDENCE_SHOWN])
        heading = f"{one.rating or 'remark'}, on a report" + (about and f" of {about}")
        where = ("feedback", "The operator", f"feedback on report {one.report}", heading)
        yield Item(f"f{one.id}", "feedback", one.given, *where, "", one.text)
