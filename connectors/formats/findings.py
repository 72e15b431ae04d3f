"""Gathers differences between values that a format has already paired.

Whether a pair's difference is noise is for the shared comparison to say.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from ...core import limits
from ..comparison.blocks import Block
from ..comparison.judging import compare_blocks
from ..comparison.result import Change, Comparison, Noise
from ..comparison.targets import Target

Section = tuple[str, ...]

_ADDRESS = re.compile(r"((?:[^:]+: )?)(https?://\S+\?\S+)")


@dataclass
class Findings:
    strict: bool
    _changes: list[Change] = field(default_factory=list[Change])
    _noise: list[Noise] = field(default_factory=list[Noise])
    _reasons: dict[tuple[str, ...], str | None] = field(
        default_factory=dict[tuple[str, ...], str | None]
    )

    @property
    def comparison(self) -> Comparison:
        verdict = "changed" if self._changes else "unchanged"
        return Comparison(verdict, tuple(self._changes), tuple(self._noise))

    def tell(self, section: Section, before: str, after: str, noise: str | None = None) -> None:
        """A change, unless there is a reason to call it noise."""
        if before == after:
            return
        if self.strict or not noise:
            self._changes.append(Change(" > ".join(section), before, after))
        elif len(self._noise) < limits.DATA_NOISE:
            self._noise.append(Noise(Change(" > ".join(section), before, after), noise))

    def judge(self, versions: Sequence[Sequence[Block]]) -> None:
        """Compares the last two versions of some blocks. Earlier ones show what churns."""
        found = self._compared(versions)
        self._changes += found.changes
        self._noise += found.noise[: limits.DATA_NOISE - len(self._noise)]

    def why_noise(self, texts: Sequence[str], section: Section = ()) -> str | None:
        """Why the last step of one value is noise. After very many changes, none is weighed."""
        key = tuple(texts)
        if key not in self._reasons and len(self._changes) < limits.WEIGHED_CHANGES:
            self._reasons[key] = _why_same_address(*texts[-2:]) or self._weigh(texts, section)
        return self._reasons.get(key)

    def _weigh(self, texts: Sequence[str], section: Section) -> str | None:
        found = self._compared([[Block(text, section)] if text else [] for text in texts])
        return None if found.changes or not found.noise else found.noise[0].reason

    def _compared(self, versions: Sequence[Sequence[Block]]) -> Comparison:
        *earlier, old, new = versions
        return compare_blocks(old, new, history=lambda: earlier, strict=self.strict)


def _why_same_address(before: str, after: str) -> str | None:
    """A value that is an address may be signed anew for every request."""
    old, new = _ADDRESS.fullmatch(before), _ADDRESS.fullmatch(after)
    return Target(old[2]).why_same_as(Target(new[2])) if old and new and old[1] == new[1] else None
