"""Proposes an `ignore` pattern for changes like a given one.

The pattern spans a whole line or cell and keeps every word that stayed. So a line that changes in
any other way no longer matches, and is reported.
"""

import re
from collections.abc import Sequence
from urllib.parse import urlsplit

from ...connectors.comparison.words import UNSPACED, align
from ...connectors.web.ignoring import kept_text
from ...core import limits

_NAMES = (
    r"(?:Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?"
    r"|Sep(?:t|tember)?|Oct(?:ober)?|Nov(?:ember)?|Dec(?:ember)?"
    r"|(?:Mon|Tues?|Wed(?:nes)?|Thu(?:rs)?|Fri|Sat(?:ur)?|Sun)(?:day)?)\b"
)
_DAY = r"\d{1,4}(?:st|nd|rd|th)?\b"
_MOMENT = (
    rf"(?:{_NAMES},? )?(?:{_DAY} {_NAMES}(?:,? \d{{4}})?|{_NAMES}\.? {_DAY}(?:, \d{{4}})?)"
    r"(?:(?:,| at)? \d\d?(?::\d\d)+)?"
    r"|\d+(?:[-/]\d+){2}(?:[T ]\d\d?(?::\d\d)+)?|\d\d?(?::\d\d)+"
)
_ID = r"\b(?=[\da-f-]*\d)(?=[\da-f-]*[a-f])[\da-f][\da-f-]{6,}\b"
_NUMBER = r"\d+(?:[.,]\d+)*"
_TOKEN = re.compile(
    rf"(?P<moment>{_MOMENT})|(?P<id>{_ID})|(?P<number>{_NUMBER})|[^\W\d{UNSPACED}]+|.", re.DOTALL
)
_MOMENT_PART = re.compile(rf"(?P<name>{_NAMES})|(?P<digits>\d+)(?P<nth>st|nd|rd|th)?|.")
_WORD = re.compile(rf"[^\W\d_{UNSPACED}]+|[{UNSPACED}]")
_LINKED = re.compile(r"(.*) \((https?://\S+)\)")
_CELLS = " | "


def propose_pattern(before: str, after: str) -> str:
    """Empty if nothing in the text tells this change from others, as with a bare number."""
    if max(len(before), len(after)) > limits.PAGE_OPTION_CHARACTERS:
        return ""
    pattern = _for_link(before, after) or _for_cells(before, after)
    return pattern if len(pattern) <= limits.PAGE_OPTION_CHARACTERS else ""


def without_matches(pattern: str, texts: Sequence[str]) -> list[str]:
    """Each text as a report would show it under the pattern. Run it in a child process."""
    patterns = [re.compile(pattern)]
    return [
        _CELLS.join(filter(None, (kept_text(cell, patterns) for cell in text.split(_CELLS))))
        for text in texts
    ]


def _for_link(before: str, after: str) -> str:
    """The end of the target, since the page may write it relative to itself."""
    old, new = _LINKED.fullmatch(before), _LINKED.fullmatch(after)
    if not (old and new) or old[1] != new[1]:
        return ""
    try:
        targets = [urlsplit(one[2])._replace(scheme="", netloc="").geturl() for one in (old, new)]
    except ValueError:
        return ""
    ends = [target.lstrip("/") for target in targets]
    shape = _for_edit(*ends) if all(ends) and ends[0] != ends[1] else ""
    return shape and f"(?:^|/){shape}$"


def _for_cells(before: str, after: str) -> str:
    old, new = before.split(_CELLS), after.split(_CELLS)
    if len(old) != len(new):
        return ""  # a whole row: what matched its cells would match those of other rows
    shapes = [
        _for_edit(one, other) if one and other else _for_line(one or other)
        for one, other in zip(old, new, strict=True)
        if one != other
    ]
    return "|".join(f"^{shape}$" for shape in shapes) if all(shapes) else ""


def _for_line(text: str) -> str:
    """One that came or went."""
    return _loosened(text) if _fixed_words(text) else ""


def _for_edit(before: str, after: str) -> str:
    stretches = list(align(_tokens(before), _tokens(after)))
    stayed = sum(_fixed_words(old) for old, new in stretches if old == new)
    reworded = [pair for pair in stretches if _loosened(pair[0]) != _loosened(pair[1])]
    changed = sum(max(map(_fixed_words, pair)) for pair in reworded)
    if stayed >= max(changed, 1):
        shape = "".join(_for_stretch(old, new) for old, new in stretches)
        if re.fullmatch(shape, before) and re.fullmatch(shape, after):
            return shape
    if _fixed_words(before) and _fixed_words(after):
        return f"(?:{_literal(before)}|{_literal(after)})"
    return ""


def _for_stretch(old: str, new: str) -> str:
    if old == new:
        return _literal(old)
    if (loose := _loosened(old)) == _loosened(new):
        return loose
    if old.isalpha() and new.isalpha():
        return r"[^\W\d]+"
    if not (old and new):
        return f"(?:{_loosened(old or new)})?"
    return f"(?:{_loosened(old)}|{_loosened(new)})"


def _loosened(text: str) -> str:
    """The same words, with any number, date or id in the place of each of its own."""
    return "".join(map(_any_like, _TOKEN.finditer(text)))


def _any_like(token: re.Match[str]) -> str:
    if token["moment"]:
        return "".join(map(_any_like_part, _MOMENT_PART.finditer(token[0])))
    if token["id"]:
        return r"[\da-f-]{7,}"
    return r"\d[\d.,]*" if token["number"] else _literal(token[0])


def _any_like_part(part: re.Match[str]) -> str:
    if part["digits"]:
        return r"\d+" + "[a-z]{2}" * bool(part["nth"])
    return "[A-Z][a-z]+" if part["name"] else _literal(part[0])


def _tokens(text: str) -> list[str]:
    return [token[0] for token in _TOKEN.finditer(text)]


def _fixed_words(text: str) -> int:
    return sum(bool(_WORD.match(one[0])) for one in _TOKEN.finditer(text) if not one.lastgroup)


def _literal(text: str) -> str:
    """As `re.escape`, but it leaves spaces and hyphens legible."""
    return re.sub(r"[\\.^$*+?{}\[\]|()]", r"\\\g<0>", text)
