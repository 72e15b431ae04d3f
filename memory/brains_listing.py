"""An agent's Brains a page at a time, for someone who browses them."""

import json
from collections.abc import Sequence
from typing import Literal, NamedTuple, get_args

from .brains import IN_LIST, Memory, select
from .database import Transaction

Shelf = Literal["all", "operator", "agent", "dream", "deleted"]

_SHELF = "CASE WHEN deleted THEN 'deleted' ELSE owner END"


class Listing(NamedTuple):
    memories: list[Memory]
    counts: dict[str, int]  # by shelf, whatever the words; `all` leaves out the deleted


def listing(
    transaction: Transaction, shelf: Shelf, count: int, skip: int, words: Sequence[str]
) -> Listing:
    """The last changed first, of those that hold every one of the words."""
    counts: dict[str, int] = dict.fromkeys(get_args(Shelf), 0)
    query = f"SELECT {_SHELF} AS shelf, count(*) AS held FROM memories WHERE latest GROUP BY ALL"
    counts |= {row["shelf"]: row["held"] for row in transaction.rows(query)}
    counts["all"] = sum(counts.values()) - counts["deleted"]
    memories = select(
        transaction,
        f"latest AND ? IN ({_SHELF}, CASE WHEN deleted THEN '' ELSE 'all' END)"
        + " AND contains(lower(title || ' ' || content), lower(?))" * len(words),
        *(shelf, *words),
        order=f"updated DESC, position DESC LIMIT {count:d} OFFSET {skip:d}",
    )
    return Listing(memories, counts)


def latest_of(transaction: Transaction, ids: Sequence[str]) -> dict[str, Memory]:
    return {one.id: one for one in select(transaction, f"latest AND id {IN_LIST}", json.dumps(ids))}
