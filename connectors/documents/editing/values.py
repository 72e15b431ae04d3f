"""What a cell holds. Text is stored as text whatever it starts with, so it is never a formula."""

import re
from contextlib import suppress
from copy import deepcopy
from datetime import datetime, timedelta
from functools import cached_property

from openpyxl.styles.numbers import BUILTIN_FORMATS, is_date_format
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH, from_excel

from ....core import limits
from ....core.errors import ToolError
from .edits import Value
from .elements import ON, Element, add, find, find_all, parent_of, tag
from .workbook import Workbook

_DATE = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d)?)?", re.A)
_NUMBER = re.compile(r"-?(?:0|[1-9]\d{0,14})(?:\.\d+)?", re.A)
_ESCAPE = re.compile(r"_(?=x[0-9A-Fa-f]{4}_)")  # Excel would read _x003D_ as =
_EXACT_DIGITS = 15
_FIRST_TRUE_DAY = 60  # Excel's calendar starts in 1900, and gives that year a 29 February


class Values:
    def __init__(self, book: Workbook) -> None:
        self._book = book
        self._styles = book.listed("styles", "x:cellXfs/x:xf")
        self._quoted: dict[int, int] = {}
        from_1904 = any(one.get("date1904") in ON for one in find_all(book.root, "x:workbookPr"))
        self._epoch = MAC_EPOCH if from_1904 else WINDOWS_EPOCH

    def shown(self, cell: Element) -> str:
        """For the preview. Text is in quotes, so that "25" can be told from 25."""
        kind, stored = cell.get("t", "n"), cell.findtext(tag("x:v"), "")
        if (formula := find(cell, "x:f")) is not None:
            return f"={formula.text or '…'}"
        if kind == "inlineStr" or (kind == "s" and stored):
            holder = self._strings[int(stored)] if kind == "s" else cell
            pieces = (one for one in holder.iter(tag("x:t")) if parent_of(one).tag != tag("x:rPh"))
            return f'"{"".join(piece.text or "" for piece in pieces)}"'
        if kind == "b":
            return "TRUE" if stored == "1" else "FALSE"
        if kind == "n" and stored and is_date_format(self._format(cell)):
            with suppress(OverflowError, ValueError):
                return str(from_excel(float(stored), self._epoch)).removesuffix(" 00:00:00")
        if kind == "n" and stored and "%" in self._format(cell):
            return f"{stored} ({float(stored) * 100:g}%)"
        return stored

    def write(self, cell: Element, value: Value, *, like: Element | None = None) -> None:
        """`like` is the cell whose kind of value is expected, if not this one."""
        value = self._as_expected(value, cell if like is None else like)
        del cell[:]
        for name in ("t", "vm", "cm"):
            cell.attrib.pop(name, "")
        if isinstance(value, str):
            self._write_text(cell, value)
        elif isinstance(value, bool):
            cell.set("t", "b")
            add(cell, "x:v").text = str(int(value))
        elif isinstance(value, int) and len(str(abs(value))) > _EXACT_DIGITS:
            raise ToolError(f"Excel would round {value}; give it as text")
        elif value is not None:
            add(cell, "x:v").text = repr(value)

    def _as_expected(self, value: Value, like: Element) -> Value:
        """As text, "25" would drop out of every sum, and a date out of every comparison."""
        if not isinstance(value, str):
            return value
        if is_date_format(self._format(like)):
            with suppress(ValueError):
                if _DATE.fullmatch(value):
                    days = (datetime.fromisoformat(value) - self._epoch) / timedelta(days=1)
                    return days if days > _FIRST_TRUE_DAY else value
        elif like.get("t", "n") == "n" and like.findtext(tag("x:v")) and _NUMBER.fullmatch(value):
            return float(value) if "." in value else int(value)
        return value or None

    def _write_text(self, cell: Element, text: str) -> None:
        if len(text) > limits.EDIT_CELL_CHARACTERS:
            raise ToolError(f"a cell holds at most {limits.EDIT_CELL_CHARACTERS:,} characters")
        cell.set("t", "inlineStr")
        add(add(cell, "x:is"), "x:t", xml_space="preserve").text = _ESCAPE.sub("_x005F_", text)
        if text.lstrip().startswith(("=", "+", "-", "@")) and self._styles:
            cell.set("s", str(self._with_quote(int(cell.get("s", "0")))))

    def _with_quote(self, style: int) -> int:
        """Excel's leading apostrophe, which keeps it text when a person edits the cell."""
        if self._styles[style].get("quotePrefix") in ON:
            return style
        if style not in self._quoted:
            self._quoted[style] = len(self._styles)
            self._styles[-1].addnext(quoted := deepcopy(self._styles[style]))
            self._styles.append(quoted)
            quoted.set("quotePrefix", "1")
            parent_of(quoted).set("count", str(len(self._styles)))
        return self._quoted[style]

    def _format(self, cell: Element) -> str:
        style = int(cell.get("s", "0"))
        known = style < len(self._styles)
        return self._formats.get(int(self._styles[style].get("numFmtId", "0")), "") if known else ""

    @cached_property
    def _formats(self) -> dict[int, str]:
        own = self._book.listed("styles", "x:numFmts/x:numFmt")
        return BUILTIN_FORMATS | {
            int(one.get("numFmtId", "0")): one.get("formatCode", "") for one in own
        }

    @cached_property
    def _strings(self) -> list[Element]:
        return self._book.listed("sharedStrings", "x:si")
