"""Every agent's reports in one list, newest first, with search."""

import heapq
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

from ...agents.history import store_of
from ...agents.workspace import Workspace
from ...core import limits
from ...core.errors import StoreError, UsageError
from ...memory.report_listing import Listed, Place, listed

_QUOTES = str.maketrans("“”„", '"""')


@dataclass(frozen=True)
class Entry:
    agent: str
    report: Listed


@dataclass(frozen=True)
class Inbox:
    entries: Sequence[Entry]
    has_more: bool
    unreadable: Sequence[str]  # the agents whose older reports could not be read


def terms_of(query: str) -> list[str]:
    """Words, and phrases in quotes."""
    if len(query) > (most := limits.INBOX_SEARCH_CHARACTERS):
        raise UsageError(f"a search holds at most {most} characters; use fewer words")
    parts = enumerate(query.lower().translate(_QUOTES).split('"'))
    terms = (
        term for n, part in parts for term in ([" ".join(part.split())] if n % 2 else part.split())
    )
    return list(dict.fromkeys(filter(None, terms)))


def inbox(
    workspace: Workspace,
    held: Mapping[str, Sequence[Listed]],
    terms: Sequence[str] = (),
    before: Place | None = None,
) -> Inbox:
    """One page. A term may also be found in the agent's name.

    `held` is each agent's latest `INBOX_HELD` reports. A store is opened only if the page reaches
    back past them.
    """
    wanted = limits.INBOX_PAGE + 1
    left = {agent: [term for term in terms if term not in agent.lower()] for agent in held}
    found = _newest([_among(agent, held[agent], left[agent], before) for agent in held], wanted)
    unreadable: list[str] = []
    ends = [(one[-1].place, agent) for agent, one in held.items() if len(one) >= limits.INBOX_HELD]
    for end, agent in sorted(ends, reverse=True):
        if len(found) == wanted and found[-1].report.place >= end:
            break
        try:
            with store_of(workspace, agent).reading() as transaction:
                older = listed(transaction, wanted, left[agent], min(end, before or end))
        except StoreError:
            unreadable.append(agent)
        else:
            found = _newest([found, [Entry(agent, one) for one in older]], wanted)
    return Inbox(found[: wanted - 1], len(found) == wanted, unreadable)


def _among(
    agent: str, reports: Sequence[Listed], terms: Sequence[str], before: Place | None
) -> Iterator[Entry]:
    for report in reports:
        if (not before or report.place < before) and report.holds(terms):
            yield Entry(agent, report)


def _newest(lists: Sequence[Iterable[Entry]], count: int) -> list[Entry]:
    return list(islice(heapq.merge(*lists, key=lambda one: one.report.place, reverse=True), count))
