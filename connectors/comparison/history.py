"""What a source's earlier versions say about a difference."""

import re
from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import pairwise

from .blocks import Block
from .dates import MOMENT

Versions = Callable[[], Sequence[Sequence[Block]]]

# Letters and digits mixed as no word, figure or version number mixes them.
_RANDOM = re.compile(r"\b(?=(?:[\w-]{0,40}?[a-zA-Z]\d){2})[\w-]{8,}\b|\b[\da-f]{16,}\b")


def template(text: str) -> str:
    """The text without its dates, times and random-looking tokens."""
    return _RANDOM.sub("\1", MOMENT.sub("\0", text))


class History:
    """The versions up to and including `before`. They are loaded only if a question needs them."""

    def __init__(self, earlier: Versions, before: Sequence[Block]) -> None:
        self._earlier = earlier
        self._before = before

    @cached_property
    def versions(self) -> list[Sequence[Block]]:
        return [*self._earlier(), self._before]

    @cached_property
    def _texts(self) -> list[set[str]]:
        return [{block.text for block in blocks} for blocks in self.versions]

    @cached_property
    def _replaced(self) -> list[set[str]]:
        """For each step, the templates whose filling changed."""
        return [
            {template(text) for text in old - new if len(text) < 300}
            & {template(text) for text in new - old if len(text) < 300}
            for old, new in pairwise(self._texts)
        ]

    def has_moved(self, text: str) -> bool:
        """Whether this text's date or token changed at any earlier step."""
        form = template(text)
        return any(form in replaced for replaced in self._replaced)

    def always_moves(self, text: str) -> bool:
        """Whether this text's date or token changed at every earlier step, of at least two."""
        form = template(text)
        return len(self._replaced) >= 2 and all(form in replaced for replaced in self._replaced)

    def rotates(self, before: str, after: str) -> bool:
        """Whether two texts have been taking turns: neither stays, and the new one is not new."""
        texts = self._texts
        if len(texts) < 3 or not any(after in version for version in texts[:-1]):
            return False
        return not self._ever_stayed(before) and not self._ever_stayed(after)

    def is_fleeting(self, text: str, kind: Callable[[Block], bool]) -> bool:
        """Whether every earlier step replaced a text of this kind, as this step does."""
        steps = list(pairwise({b.text for b in blocks if kind(b)} for blocks in self.versions))
        replaced = all(old - new and new - old for old, new in steps)
        return len(steps) >= 2 and replaced and not self._ever_stayed(text)

    def _ever_stayed(self, text: str) -> bool:
        return any(text in old and text in new for old, new in pairwise(self._texts))
