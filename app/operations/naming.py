"""Finds the source that a person means."""

from collections.abc import Sequence
from typing import TypeVar

from ...connectors.source import Source
from ...core.errors import UsageError
from ...memory.sources import SourceState

Named = TypeVar("Named", Source, SourceState)


def find_source(sources: Sequence[Named], agent: str, wanted: str) -> Named:
    """By id, else by label or address, else by a part of either."""

    def fold(text: str) -> str:
        return text.casefold().rstrip("/")

    def names(source: Named) -> list[str]:
        return [fold(source.label), fold(source.address), fold(source.link)]

    found = (
        [one for one in sources if one.id == wanted]
        or [one for one in sources if fold(wanted) in names(one)]
        or [one for one in sources if any(fold(wanted) in known for known in names(one))]
    )
    if len(found) == 1:
        return found[0]
    choices = "".join(f"\n  {one.label}  ({one.id})" for one in found or sources) or " none"
    how_many = "more than one" if found else "no"
    raise UsageError(f"`{wanted}` names {how_many} source of `{agent}`; choose from:{choices}")
