"""Typed ways into pypdf's objects."""

from collections.abc import Iterator
from typing import cast

from pypdf.generic import ArrayObject, DictionaryObject, IndirectObject, PdfObject


def entry(holder: DictionaryObject, key: str) -> PdfObject | None:
    found = cast(dict[str, PdfObject], holder).get(key)
    return None if found is None else found.get_object()


def dictionary(holder: DictionaryObject, key: str) -> DictionaryObject:
    found = entry(holder, key)
    return found if isinstance(found, DictionaryObject) else DictionaryObject()


def listed(holder: DictionaryObject, key: str) -> list[PdfObject | None]:
    found = entry(holder, key)
    items = cast(list[PdfObject], found) if isinstance(found, ArrayObject) else []
    return [item.get_object() for item in items]


def dictionaries(holder: DictionaryObject, key: str) -> list[DictionaryObject]:
    return [one for one in listed(holder, key) if isinstance(one, DictionaryObject)]


def inherited(holder: DictionaryObject, key: str) -> PdfObject | None:
    return cast(PdfObject | None, holder.get_inherited(key))


def name_at(holder: DictionaryObject, key: str) -> str:
    return str(inherited(holder, key))


def reached_from(start: PdfObject | None, passed: set[int]) -> Iterator[int]:
    """The number of each object that can be reached, but for those `passed`, which it adds to."""
    ahead = [start]
    while ahead:
        one = ahead.pop()
        if isinstance(one, IndirectObject):
            if one.idnum not in passed:
                passed.add(one.idnum)
                yield one.idnum
                ahead.append(one.get_object())
        elif isinstance(one, DictionaryObject):
            ahead += cast(dict[str, PdfObject], one).values()
        elif isinstance(one, ArrayObject):
            ahead += cast(list[PdfObject], one)
