"""What is left of two long lists once all that they share is taken out."""

import json
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from itertools import compress, count
from operator import ne
from typing import Any, TypeVar

Item = TypeVar("Item", bound=Hashable)

_canonical = json.JSONEncoder(sort_keys=True, check_circular=False).encode


def unshared(old: Iterable[Item], new: Iterable[Item]) -> tuple[list[Item], list[Item]]:
    """The items that only one side holds, or holds more often."""
    left = dict(Counter(old))
    come: list[Item] = []
    for item in new:
        if (held := left.pop(item, 0)) > 1:
            left[item] = held - 1
        elif not held:
            come.append(item)
    return [item for item, held in left.items() for _ in range(held)], come


def unshared_items(old: Sequence[Any], new: Sequence[Any]) -> tuple[list[Any], list[Any]]:
    """The same for JSON values, which cannot all be hashed."""
    gone, come = unshared(map(_hashable, old), map(_hashable, new))
    return list(map(_restored, gone)), list(map(_restored, come))


def differing_middles(old: list[Any], new: list[Any]) -> tuple[list[Any], list[Any]]:
    """Both lists without the start and the end that they have in common."""
    size = min(len(old), len(new))
    head = next(compress(count(), map(ne, old, new)), size)
    tail = next(compress(count(), map(ne, reversed(old), reversed(new))), size)
    tail = min(tail, size - head)
    return old[head : len(old) - tail], new[head : len(new) - tail]


def _hashable(value: Any) -> Hashable:
    return value if type(value) in (str, int, float) else _canonical(value).encode()


def _restored(value: Hashable) -> Any:
    return json.loads(value) if isinstance(value, bytes) else value
