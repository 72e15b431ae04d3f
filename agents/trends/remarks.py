"""What a report says beside a change: "third rise since 3 March"."""

from collections import defaultdict
from collections.abc import Sequence
from zoneinfo import ZoneInfo

from ...memory.database import Database
from ...memory.evidence import Evidence
from ...memory.past_changes import past_changes
from .candidate import day
from .figures import read
from .timelines import Step, Timeline, timelines

_ORDINALS = "second third fourth fifth sixth seventh eighth ninth tenth".split()  # noqa: SIM905
_FIRST_LOOK = 200  # stored changes; following them is most of the cost of a run with news


def stored_remarks(store: Database, changes: Sequence[Evidence], zone: ZoneInfo) -> dict[int, str]:
    if not any(one.is_change for one in changes):
        return {}
    with store.reading() as transaction:
        recent = past_changes(transaction, changes, latest=_FIRST_LOOK)
    followed = timelines(recent)
    if len(recent) < _FIRST_LOOK or _holds_every_streak(followed, recent[0].id, changes):
        return _remarks_on(followed, changes, zone)
    with store.reading() as transaction:
        past = past_changes(transaction, changes)
    return remarks(past, changes, zone)


def _holds_every_streak(
    followed: Sequence[Timeline], first: int, changes: Sequence[Evidence]
) -> bool:
    """A streak that goes back to the start of its timeline may go on before it."""
    wanted = {one.id for one in changes if one.event == "change"}
    return all(id >= first for id in wanted) and not any(
        step.evidence.id in wanted and step.direction and step.streak == end
        for timeline in followed
        for end, step in enumerate(timeline.steps, 1)
    )


def remarks(
    past: Sequence[Evidence], changes: Sequence[Evidence], zone: ZoneInfo
) -> dict[int, str]:
    """By evidence id. `past` holds `changes` too, each of which may be the net of several."""
    return _remarks_on(timelines(past), changes, zone)


def _remarks_on(
    followed: Sequence[Timeline], changes: Sequence[Evidence], zone: ZoneInfo
) -> dict[int, str]:
    wanted = {one.id: one for one in changes if one.event == "change"}
    found: dict[int, list[tuple[str, str]]] = defaultdict(list)
    for timeline in followed:
        for end, step in enumerate(timeline.steps, 1):
            if step.evidence.id in wanted and step.direction and step.streak > 1:
                streak = timeline.steps[end - step.streak : end]
                if told := _of_change(wanted[step.evidence.id], streak, zone):
                    found[step.evidence.id].append((step.new.text, told))
    return {id: _joined(wanted[id], told) for id, told in found.items()}


def ordinal_remark(streak: Sequence[Step], since: str) -> str:
    count = len(streak)
    ending = "th" if count % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}.get(count % 10)
    nth = _ORDINALS[count - 2] if count - 2 < len(_ORDINALS) else f"{count}{ending or 'th'}"
    return f"{nth} {_noun(streak)} since {since}"


def _of_change(change: Evidence, streak: Sequence[Step], zone: ZoneInfo) -> str:
    since = day(streak[0].evidence.seen, zone, seen_from=change.seen)
    if change.before in ("", streak[-1].evidence.before):
        return ordinal_remark(streak, since)
    # A net change is no single rise, and one that began before a fall may be no rise at all.
    if any(change.before == step.evidence.before for step in streak):
        return f"{len(streak)} {_noun(streak)}s since {since}"
    return ""


def _noun(streak: Sequence[Step]) -> str:
    return "rise" if streak[-1].direction == 1 else "fall"


def _joined(change: Evidence, told: Sequence[tuple[str, str]]) -> str:
    """Where several figures changed, each remark names its own."""
    old, new = (read(text).figures for text in (change.before, change.after))
    kept = sum(one.text == other.text for one, other in zip(old, new, strict=False))
    if len(told) == 1 and len(new) - kept <= 1:
        return told[0][1]
    return "; ".join(f"{figure}: {remark}" for figure, remark in told)
