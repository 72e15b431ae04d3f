"""Decides whether a difference is noise, and says why. In doubt, it is not."""

import re
from collections.abc import Sequence
from functools import cached_property

from ...core.limits import WEIGHED_CHANGES
from . import volatile
from .blocks import Aside, Block
from .dates import MOMENT, TIME_OF_DAY, is_respelled
from .days import may_be_a_day, quiet_days
from .fingerprints import fingerprint, is_numbered_copy, is_shuffled_list, shape
from .history import History, template
from .signals import DEADLINE, LEGAL, PRICE, STATUS, is_notice

# Parts of a page that may carry a notice of trouble, a price, or another figure that matters.
_NOTICES = {Aside.CONTROL, Aside.HEADER, Aside.BANNER, Aside.SIDEBAR, Aside.DIALOG, Aside.OUTSIDE}
_FIGURES = {Aside.WIDGET, Aside.HEADER, Aside.SIDEBAR, Aside.OUTSIDE}
_PRICES = {*_FIGURES, Aside.MENU, Aside.FOOTER, Aside.DIALOG, Aside.CONTROL}

_ROUND = re.compile(r"\d(?:[,. ]?\d)?(?:[,. ]?0)+[km]?|\d+[km]", re.IGNORECASE)
_ALLOWANCE = re.compile(r"\b(?:up to|max\w*|limit\w*|includ\w+|quota)\b", re.IGNORECASE)
_ISSUED = re.compile(
    r"sha-?\d|md5|\b(?:checksum|digest|commit|fingerprint|key|code|firmware|version|latest|newest)\b",
    re.IGNORECASE,
)
_DIGIT = re.compile(r"\d")
_FEW = 12  # differences; with more, the page was edited, and did not just rotate a slot


class Judge:
    def __init__(
        self, before: Sequence[Block], after: Sequence[Block], history: History, differences: int
    ) -> None:
        self.before, self.after, self.history = before, after, history
        self.is_small_step = differences <= _FEW
        self.is_lone_difference = differences <= 1
        self.changes = 0

    def by_place(self, old: Block | None, new: Block | None) -> str | None:
        """Why a block is noise wherever in it the difference lies."""
        blocks = [block for block in (old, new) if block]
        aside = blocks[-1].aside
        if aside and all(block.aside for block in blocks):
            return None if _stands_out(aside, blocks) else aside.value
        if len(blocks) == 1 and self._is_copy(blocks[0]):
            return "repeated text"
        if all(may_be_a_day(b) and id(b) in self._quiet_days for b in blocks):
            return "day without incidents"
        return None

    def by_wording(self, before: str, after: str, block: Block) -> str | None:
        """Why one edit is noise. After very many changes the rest are no longer weighed."""
        reason = self._weigh(before, after, block) if self.changes < WEIGHED_CHANGES else None
        self.changes += reason is None
        return reason

    def _weigh(self, before: str, after: str, block: Block) -> str | None:
        if max(len(before), len(after)) > volatile.LONGEST:
            return "formatting" if fingerprint(before) == fingerprint(after) else None
        if all(not text or volatile.is_filler(text) for text in (before, after)):
            return "placeholder or control" if block.kind != "heading" else None
        if before and after and fingerprint(before) == fingerprint(after) and not block.cells:
            return "formatting"
        if is_numbered_copy(before, after) or is_numbered_copy(after, before):
            return "formatting"
        if is_shuffled_list(before, after) and not block.cells:
            return "reordered"
        if not volatile.may_move(before, after):
            return self._by_rotation(before, after, block)
        reasons = volatile.volatile_reasons(before, after)
        if volatile.COUNTER in reasons and not self._is_counter(before, after, block):
            return None
        if volatile.DATE_STAMP in reasons:
            return self._by_stamp(before, after, block)
        if reasons:
            return reasons[0]
        if volatile.has_aged(before, after):
            return volatile.CLOCK
        if before and after and template(before) == template(after):
            return self._by_churn(before, after, block)
        return self._by_rotation(before, after, block)

    def _by_stamp(self, before: str, after: str, block: Block) -> str | None:
        if DEADLINE.search(after):
            return None
        # A contract that is dated anew was revised, even if the text we can see was not.
        is_revision = LEGAL.search(block.section) and not block.aside
        # Any other stamp is noise when it comes alone, so earlier captures need not be read.
        needs_history = is_revision or not self.is_lone_difference
        if TIME_OF_DAY.search(after) or (needs_history and self.history.has_moved(before)):
            return volatile.CLOCK
        return None if is_revision and not is_respelled(before, after) else volatile.DATE_STAMP

    def _by_churn(self, before: str, after: str, block: Block) -> str | None:
        if is_respelled(before, after):
            return "date format"
        context = f"{' '.join(block.path[-1:])} {after}"
        if block.cells or block.link or any(s.search(context) for s in (DEADLINE, STATUS, _ISSUED)):
            return None
        if volatile.is_timestamp(after):
            return volatile.DATE_STAMP
        if (
            any(TIME_OF_DAY.fullmatch(moment) for moment in MOMENT.findall(after))
            and after[0].isalpha()
        ):
            return None  # a labelled time of day, which is not a stamp, is a timetable
        if self.history.always_moves(before):
            return f"{'date' if MOMENT.search(after) else 'token'} that changes at every capture"
        return None

    def _by_rotation(self, before: str, after: str, block: Block) -> str | None:
        """Testimonials and slogans that take turns in a corner of a larger page."""
        if not self.is_small_step or not before or not after or block.kind != "text" or block.link:
            return None
        if any(_DIGIT.search(text) or STATUS.search(text) for text in (before, after)):
            return None
        if not block.quoted and min(before.count(" "), after.count(" ")) < 4:
            return None
        if len(after) > self._content_size / 5:
            return None
        # A few words swapped within one sentence are a state that flips, not a slot that rotates.
        words = set(before.lower().split()), set(after.lower().split())
        if len(words[0] & words[1]) >= min(map(len, words)) / 2:
            return None
        if self.history.rotates(before, after) or (
            _is_quotation(block) and self.history.is_fleeting(before, _is_quotation)
        ):
            return volatile.ROTATION
        return None

    def _is_counter(self, before: str, after: str, block: Block) -> bool:
        """Not if it is what a plan allows, or what its section is about."""
        if _ALLOWANCE.search(after) or (block.path in self._priced and not block.aside):
            return False
        counts = [found for text in (before, after) for found in volatile.COUNT.finditer(text)]
        figures = [found["figure"] or found["value"] or "" for found in counts]
        if all(_ROUND.fullmatch(figure) for figure in figures) or PRICE.search(after):
            return False
        nouns = {(found["noun"] or found["label"] or "\0").lower().rstrip("s") for found in counts}
        subject = block.section.lower()
        return not any(re.search(rf"\b{re.escape(n)}s?\b", subject) for n in nouns - {"comment"})

    def _is_copy(self, block: Block) -> bool:
        """Pages often hold the same text once for each screen size."""
        is_phrase = block.text.count(" ") >= 3 and not block.cells and not STATUS.search(block.text)
        path = block.path[:-1] if block.path[-1:] == (block.text,) else block.path
        return is_phrase and (block.text, path) in self._on_both_sides

    @cached_property
    def _on_both_sides(self) -> set[tuple[str, tuple[str, ...]]]:
        old, new = (
            {(b.text, b.path) for b in side if not b.aside} for side in (self.before, self.after)
        )
        repeats = {(b.text, b.path) for b in (*self.before, *self.after) if b.repeated}
        return (old & new) - repeats

    @cached_property
    def _quiet_days(self) -> set[int]:
        return {id(block) for side in (self.before, self.after) for block in quiet_days(side)}

    @cached_property
    def _priced(self) -> set[tuple[str, ...]]:
        return {b.path for b in self.after if len(b.text) < 60 and PRICE.search(b.text)}

    @cached_property
    def _content_size(self) -> int:
        return sum(len(block.text) for block in self.after if not block.aside)


def _stands_out(aside: Aside, blocks: Sequence[Block]) -> bool:
    """Whether a difference outside the content is still one that people watch for."""
    plain = [block for block in blocks if not block.link]
    notices = blocks if aside is Aside.BANNER else plain
    if aside in _NOTICES and any(is_notice(b.text) for b in notices):
        return True
    if len(blocks) < 2 or blocks[0].text == blocks[1].text:
        return False
    if aside is Aside.MENU and all(len(b.text) < 60 and STATUS.search(b.text) for b in blocks):
        return True
    if shape(blocks[0].text) != shape(blocks[1].text):
        return False
    if aside in _PRICES and PRICE.search(blocks[1].text):
        return True
    return aside in _FIGURES and bool(plain) and not blocks[1].text.isdecimal()


def _is_quotation(block: Block) -> bool:
    return block.quoted or block.text[0] in '"“„«「'
