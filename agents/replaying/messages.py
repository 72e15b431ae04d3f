"""Takes the messages that a channel captured through today's `match` and `trigger`."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace
from typing import cast

from ...connectors.source import Context, Message, Reading, Source
from ...core.errors import UnreadableError
from ...memory.evidence import Action, Evidence
from ..definition import Agent
from ..observing import first_state
from .record import Trail
from .snapshots import Retold
from .standing_in import observe_again


async def retell_messages(
    agent: Agent, source: Source, trail: Trail, told: Sequence[Evidence], context: Context
) -> Retold:
    """What has no text, as a notice or a purged message, stays as it was."""
    with_text = [one for one in told if _has_words(one)]
    candidates = [*with_text, *_never_told(source, trail)]

    async def all_at_once() -> Reading:
        # A message's place in the list serves as its fingerprint, to find its run again.
        messages = [
            Message(
                *(one.section, one.before, one.after),
                *(cast(Action, one.event), one.permalink, str(place), False),
            )
            for place, one in enumerate(candidates)
        ]
        return Reading("changed", changes=messages)

    seen = await observe_again(
        agent, source, first_state(source), all_at_once, context, "", context.now
    )
    if seen.check.error:
        raise UnreadableError(f"{source.label} cannot be replayed: {seen.check.error}")
    kept = [one for one in told if not _has_words(one)]
    for one in seen.evidence:
        first = candidates[int(one.fingerprint)]
        kept.append(replace(one, run=first.run, seen=first.seen, fingerprint=first.fingerprint))
    return Retold(kept)


def _has_words(one: Evidence) -> bool:
    return one.is_message and bool(one.before or one.after)


def _never_told(source: Source, trail: Trail) -> list[Evidence]:
    """Each goes to the first check after it was posted. What preceded the first is history."""
    checks = [check for check in trail.checks if check.outcome != "unreadable"]
    found: list[Evidence] = []
    for signal in trail.untold:
        place = bisect_left(checks, signal.posted, key=lambda check: check.checked)
        if 0 < place < len(checks):
            found.append(
                Evidence(
                    run=checks[place].run,
                    seen=checks[place].checked,
                    source=source.id,
                    label=source.label,
                    link=source.link,
                    event="replied" if signal.thread else "posted",
                    section=signal.author,
                    after=signal.text,
                    permalink=signal.permalink,
                )
            )
    return found
