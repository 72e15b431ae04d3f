"""A source's options, in the form in which every format applies them."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from ...core.errors import UnreadableError
from .paths import names_in

_CHOICES_SHOWN = 20


@dataclass(frozen=True)
class Rules:
    select: str | None = None
    exclude: Sequence[str] = ()
    ignore: Sequence[re.Pattern[str]] = ()
    strict: bool = False

    def kept(self, text: str) -> str:
        """The text on one line, without what `ignore` matches."""
        for pattern in self.ignore:
            text = pattern.sub("", text)
        return one_line(text)

    def selected(self, choices: Collection[str], what: str) -> set[str]:
        """Those that `select` names, in any letter case. Every name must be found."""
        wanted = {name.casefold(): name for name in names_in(self.select)} if self.select else {}
        present = {choice.casefold() for choice in choices}
        if missing := [name for folded, name in wanted.items() if folded not in present]:
            listed = ", ".join(f"`{choice:.60}`" for choice in list(choices)[:_CHOICES_SHOWN])
            raise UnreadableError(
                f"`select: {self.select}` matches nothing: there is no {what} `{missing[0]}`"
                + (f"; choose from {listed}" if listed else "")
            )
        return {choice for choice in choices if not wanted or choice.casefold() in wanted}

    def excluded(self, choices: Collection[str]) -> set[str]:
        unwanted = {name.casefold() for one in self.exclude for name in names_in(one)}
        return {choice for choice in choices if choice.casefold() in unwanted}


def rules_of(
    select: str | None, exclude: Sequence[str], ignore: Sequence[str], strict: bool
) -> Rules:
    exclude, ignore = ([one] if isinstance(one, str) else one for one in (exclude, ignore))
    try:
        return Rules(select, exclude, [re.compile(pattern) for pattern in ignore], strict)
    except re.error as error:
        cause = f"`ignore: {error.pattern!s}` is not a regular expression: {error}"
        raise UnreadableError(cause) from None


def one_line(text: str) -> str:
    text = " ".join(text.split())
    # JSON can spell half of a character, which no store or terminal takes.
    return text if text.isascii() else text.encode(errors="replace").decode()
