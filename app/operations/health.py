"""An agent's health in a word, and what is behind that word."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal, NamedTuple

from ...memory.outbox import Delivery
from .standing import Standing

Tone = Literal["bad", "warn", "info", "good", ""]


class Health(NamedTuple):
    word: str
    tone: Tone

    @property
    def is_troubled(self) -> bool:
        return self.tone in ("bad", "warn")


@dataclass(frozen=True)
class Stuck:
    """The unsent deliveries to one target that all wait, or have all failed."""

    target: str
    count: int
    is_waiting: bool
    is_dropped: bool
    error: str | None  # None: not tried yet
    next_attempt: datetime


def stuck_among(rows: Sequence[Delivery]) -> list[Stuck]:
    alike: dict[tuple[str, bool], list[Delivery]] = defaultdict(list)
    for row in rows:
        alike[row.target, row.is_waiting].append(row)
    found: list[Stuck] = []
    for (target, is_waiting), same in alike.items():
        telling = same[0] if is_waiting else same[-1]  # the others wait behind the first
        found.append(
            Stuck(target, len(same), is_waiting, telling.is_dropped, telling.error, telling.due)
        )
    return found


def failing_among(rows: Sequence[Delivery]) -> list[Stuck]:
    """Less those that are only on their way."""
    return [one for one in stuck_among(rows) if one.error]


def health_of(standing: Standing) -> Health:
    """The worst that is true of it."""
    ended, stuck = standing.last_ended, failing_among(standing.undelivered)
    is_running = standing.last_run is not ended
    candidates: list[tuple[object, Health]] = [
        (standing.state == "broken", Health("Cannot run", "bad")),
        (standing.state == "deleted", Health("Deleted", "warn")),
        (standing.other_queue, Health("Other queue", "")),
        (ended and ended.status == "failed", Health("Run failed", "bad")),
        (any(not one.is_waiting for one in stuck), Health("Not delivered", "bad")),
        (standing.failing, Health("Source failing", "warn")),
        (stuck, Health("Delivery late", "warn")),
        (ended and ended.error, Health("Partial run", "warn")),
        (standing.stored.proposals, Health("Needs approval", "warn")),
        (is_running, Health("Running", "info")),
        (standing.state == "paused", Health("Paused", "")),
        (ended is None, Health("Not run yet", "")),
    ]
    return next((health for holds, health in candidates if holds), Health("Healthy", "good"))


KINDS: dict[str, Callable[[Standing], object]] = {
    "attention": lambda one: health_of(one).is_troubled,
    "sources": lambda one: one.failing,
    "deliveries": lambda one: failing_among(one.undelivered),
}


def worst_first(standings: Iterable[Standing], words: str = "", kind: str = "") -> list[Standing]:
    """Those whose name or brief holds all of `words`, and that have one of the `KINDS`."""
    wanted = words.casefold().split()
    has_kind = KINDS.get(kind, bool)

    def is_found(one: Standing) -> bool:
        text = f"{one.name} {one.agent.brief if one.agent else ''}".casefold()
        return all(word in text for word in wanted) and bool(has_kind(one))

    def order(one: Standing) -> tuple[int, str]:
        return {"bad": 0, "warn": 1}.get(health_of(one).tone, 2), one.name.casefold()

    return sorted(filter(is_found, standings), key=order)
