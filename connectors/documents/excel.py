"""Reads a workbook's values, and the formulas behind them."""

import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import closing
from datetime import datetime, time
from functools import lru_cache
from io import BytesIO
from typing import Any

from openpyxl import load_workbook

from ...core import limits
from .extract import Extract, Line, Part, one_line
from .opening import refusal

_FORMULA = re.compile(rb"<(?:\w+:)?f[ >]")
_CURRENCY = re.compile(r"\[\$([^\]-]+)|(?<![\[_])([$€£¥₹₩])")
_LITERAL = re.compile(r'"[^"]*"|[\\_].')

Formulas = dict[tuple[str, int], dict[int, str]]  # by sheet and row, then by column from 0


def read(content: bytes) -> Extract:
    with warnings.catch_warnings(action="ignore"):  # of features that only saving would lose
        formulas = _formulas(content) if _has_formulas(content) else {}
        with closing(load_workbook(BytesIO(content), read_only=True, data_only=True)) as book:
            parts: list[Part] = []
            room = limits.DOCUMENT_CHARACTERS
            for sheet in book.worksheets:
                lines: list[Line] = []
                for number, cells in _rows(sheet):
                    if line := _line(number, cells, formulas.get((sheet.title, number), {})):
                        lines.append(line)
                        room -= len(line.text)
                    if room < 0:  # one shared string may fill any number of cells
                        break
                parts.append(Part(sheet.title, lines, hidden=sheet.sheet_state != "visible"))
            return Extract("excel", book.properties.title or "", parts)


def _has_formulas(content: bytes) -> bool:
    """openpyxl gives values or formulas, so a book that has both is read twice."""
    with zipfile.ZipFile(BytesIO(content)) as archive:
        sheets = (name for name in archive.namelist() if "worksheets/" in name)
        return any(_FORMULA.search(archive.read(name)) for name in sheets)


def _formulas(content: bytes) -> Formulas:
    found: Formulas = {}
    with closing(load_workbook(BytesIO(content), read_only=True)) as book:
        for sheet in book.worksheets:
            for number, cells in _rows(sheet):
                for column, cell in enumerate(cells):
                    if cell.data_type == "f":
                        formula = cell.value
                        text = formula if isinstance(formula, str) else getattr(formula, "text", "")
                        found.setdefault((sheet.title, number), {})[column] = one_line(text or "")
    return found


def _rows(sheet: Any) -> Iterator[tuple[int, tuple[Any, ...]]]:
    sheet.reset_dimensions()  # the stated size is often wrong, and would hide cells
    room = limits.DOCUMENT_CELLS
    for number, cells in enumerate(sheet.iter_rows(), 1):
        if (room := room - max(len(cells), 1)) < 0:
            raise refusal("excel", f"a sheet has over {limits.DOCUMENT_CELLS:,} cells; split it")
        yield number, cells


def _line(number: int, cells: tuple[Any, ...], formulas: dict[int, str]) -> Line | None:
    texts = ["" if cell.value is None else _shown(cell) for cell in cells]
    for column, formula in formulas.items():
        # A result is missing until a spreadsheet program has opened the file.
        if cells[column].value is None and cells[column].data_type == "n":
            texts[column] = formula
    while texts and not texts[-1] and len(texts) - 1 not in formulas:
        texts.pop()
    if not texts:
        return None
    text = " | ".join(filter(None, texts))
    return Line(text, cells=tuple(texts), row=number, formulas=tuple(formulas.items()))


def _shown(cell: Any) -> str:
    """With its unit, but unrounded: fewer decimals are no change, and hide none."""
    match value := cell.value:
        case str():
            return one_line(value)
        case bool():
            return str(value).upper()
        case int() | float():
            unit = _unit(cell.number_format or "")
            return f"{value * 100:.14g}%" if unit == "%" else f"{unit}{value:.15g}"
        case datetime() if value.time() == time():
            return value.date().isoformat()
        case _:
            return str(value)


@lru_cache(maxsize=256)
def _unit(number_format: str) -> str:
    if "%" in _LITERAL.sub("", number_format):
        return "%"
    found = _CURRENCY.search(number_format)
    return found[1] or found[2] if found else ""
