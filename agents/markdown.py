"""A report as Markdown, in which outside text stays text."""

import re
from urllib.parse import quote

from ..memory.document import Document, Line, Piece

# An underscore inside a word, and an ampersand that starts no entity, are harmless as they stand.
_MARKUP = re.compile(r"[\\`*\[\]<~|]|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w+;)|(?<!#)#++(?= *$)|!$")
_BLOCK_START = re.compile(r"^(\d{1,9}(?=[.)](?: |$))|(?=[#>+=-]))")
_CONTROLS = re.compile(r"[\s\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]+")
_STUCK_MARK = re.compile(r".*\w\0(?:\*\*|~~)\W|\W(?:\*\*|~~)\0\w.*")
_MARKERS = {"strong": "**", "added": "**", "removed": "~~", "quiet": "*"}
_PREFIXES = {"heading": "## ", "item": "- ", "paragraph": ""}


def escape(text: str) -> str:
    """One line that is safe inside a paragraph, a heading, a link's label or a table's cell."""
    return _MARKUP.sub(lambda marks: "\\" + "\\".join(marks[0]), _CONTROLS.sub(" ", text))


def link(label: str, url: str) -> str:
    return f"[{escape(label)}]({quote(url, safe=':/?#@!$&+,;=%~')})"


def to_markdown(document: Document) -> str:
    text = f"# {escape(document.title)}\n"
    previous = None
    for line in document.lines:
        gap = "" if line.role == previous == "item" else "\n"
        text += f"{gap}{_line(line)}\n"
        previous = line.role
    return text


def _line(line: Line) -> str:
    text = ""
    for written in map(_piece, line.pieces):
        # Markdown takes a mark between a letter and punctuation literally; a hair space parts them.
        is_stuck = _STUCK_MARK.fullmatch(f"{text[-3:]}\0{written[:3]}")
        text += f"\u200a{written}" if is_stuck else written
    text = text.strip()
    return _PREFIXES[line.role] + _BLOCK_START.sub(r"\1\\", text)


def _piece(piece: Piece) -> str:
    if piece.style == "link":
        return link(piece.text, piece.url)
    if piece.style == "code":
        return "`{}`".format(_CONTROLS.sub(" ", piece.text.replace("`", "'")))
    text = escape(piece.text)
    if (marker := _MARKERS.get(piece.style)) and (words := text.strip()):
        return text.replace(words, f"{marker}{words}{marker}", 1)  # spaces stay outside the marks
    return text
