"""A Word paragraph as runs of text, which Word splits wherever it likes."""

import re
from copy import deepcopy

from .elements import Element, add, element, find, is_inside, remove, tag

_SIGNS = {tag("w:tab"): "\t", tag("w:br"): "\n", tag("w:cr"): "\n", tag("w:noBreakHyphen"): "-"}
_LOOK = tag("w:rPr")


def runs_of(paragraph: Element) -> list[Element]:
    """As it would read with all tracked changes accepted. A text box has its own paragraphs."""
    return [
        run
        for run in paragraph.iter(tag("w:r"))
        if next(run.iterancestors(tag("w:p"))) is paragraph
        and not is_inside(run, "w:del", "w:moveFrom")
    ]


def text_of(*runs: Element) -> str:
    return "".join(_text_of_piece(piece) for run in runs for piece in run)


def isolate(paragraph: Element, start: int, end: int) -> list[Element]:
    """Splits runs so that some hold just this text, and gives those."""
    found: list[Element] = []
    position = 0
    for run in runs_of(paragraph):
        length = len(text_of(run))
        if length and position < end and position + length > start:
            for single in _one_piece_each(run):
                reach = position + len(text_of(single))
                if max(position, start) < min(reach, end):
                    if end < reach:
                        _split(single, end - position)
                    found.append(_split(single, start - position) if start > position else single)
                position = reach
        else:
            position += length
    return found


def new_run(text: str, like: Element | None = None) -> Element:
    run = element("w:r")
    if like is not None and (look := find(like, "w:rPr")) is not None:
        run.append(without_revisions(look))
    for piece in filter(None, re.split(r"([\t\n])", text)):
        if piece in "\t\n":
            add(run, "w:tab" if piece == "\t" else "w:br")
        else:
            add(run, "w:t", xml_space="preserve").text = piece
    return run


def without_revisions(properties: Element) -> Element:
    """A copy for new text, which takes over no one's tracked change and ends no section."""
    copy = deepcopy(properties)
    names = ("ins", "del", "moveFrom", "moveTo", "rPrChange", "pPrChange", "sectPr")
    for mark in list(copy.iter(*(tag(f"w:{name}") for name in names))):
        remove(mark)
    return copy


def _text_of_piece(piece: Element) -> str:
    if piece.tag == tag("w:t"):
        return piece.text or ""
    return "" if piece.get(tag("w:type")) in ("page", "column") else _SIGNS.get(str(piece.tag), "")


def _one_piece_each(run: Element) -> list[Element]:
    """So that a picture or a footnote's mark never goes with the text beside it."""
    singles = [run]
    for piece in [piece for piece in run if piece.tag != _LOOK][1:]:
        single = run.makeelement(tag("w:r"))
        single.extend([*map(deepcopy, run.findall(_LOOK)), piece])
        singles[-1].addnext(single)
        singles.append(single)
    return singles


def _split(single: Element, at: int) -> Element:
    """Gives the second half."""
    text = text_of(single)
    single.addnext(second := deepcopy(single))
    for run, half in ((single, text[:at]), (second, text[at:])):
        run[-1].text = half
        run[-1].set(tag("xml:space"), "preserve")
    return second
