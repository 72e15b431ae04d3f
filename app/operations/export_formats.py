"""Writes rows to a file as they come. In every format, outside text stays text."""

import csv
import json
import re
from collections.abc import Callable, Iterable, Mapping
from datetime import datetime
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal

import duckdb

from ...agents.markdown import escape, link
from ...core.errors import LookoutError

Format = Literal["markdown", "jsonl", "csv", "parquet"]
Row = Mapping[str, Any]
Columns = Mapping[str, str]  # each one's type in Parquet

_FORMULA = re.compile(r"[\t\r\n]|\s*[=+\-@\uff1d\uff0b\uff0d\uff20]")
_LINKS = ("link", "permalink", "url")
_ROW_GROUP = 20_000


def write_jsonl(path: Path, columns: Columns, rows: Iterable[Row]) -> None:
    encode = json.JSONEncoder(ensure_ascii=False, default=datetime.isoformat).encode
    with path.open("w", encoding="utf-8", newline="\n") as file:
        for row in rows:
            line = encode({name: row[name] for name in columns})
            for separator in "\x85\u2028\u2029":  # some readers end a line at these
                line = line.replace(separator, f"\\u{ord(separator):04x}")
            file.write(f"{line}\n")


def write_csv(path: Path, columns: Columns, rows: Iterable[Row]) -> None:
    # Excel needs the byte-order mark. With all quoted, a semicolon in a text starts no cell.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file, quoting=csv.QUOTE_ALL)
        writer.writerow(columns)
        writer.writerows([_cell(_text(row[name])) for name in columns] for row in rows)


def write_markdown(path: Path, columns: Columns, rows: Iterable[Row]) -> None:
    """Reports one after another, and anything else as a table."""
    with path.open("w", encoding="utf-8", newline="\n") as file:
        if "markdown" in columns:
            file.writelines(map(_report, rows))
            return
        file.write(f"| {' | '.join(columns)} |\n|{'---|' * len(columns)}\n")
        for row in rows:
            file.write(f"| {' | '.join(_marked(name, _text(row[name])) for name in columns)} |\n")


def write_parquet(path: Path, columns: Columns, rows: Iterable[Row]) -> None:
    """DuckDB converts from a file, which spares both memory and a dependency."""
    lines = path.with_suffix(".rows")
    write_jsonl(lines, columns, rows)
    try:
        with duckdb.connect(config={"threads": 1, "autoinstall_known_extensions": False}) as engine:
            engine.execute(
                "COPY (FROM read_json($lines, format = 'newline_delimited', columns = $columns,"
                " hive_partitioning = false, maximum_object_size = $longest))"
                f" TO $path (FORMAT parquet, COMPRESSION zstd, ROW_GROUP_SIZE {_ROW_GROUP})",
                {
                    "lines": re.sub(r"[*?\[]", r"[\g<0>]", str(lines)),  # it takes a pattern
                    "columns": dict(columns),
                    "longest": _longest_line(lines),
                    "path": str(path),
                },
            )
    except duckdb.Error as error:
        raise LookoutError(f"{path.name} cannot be written: {error}") from error
    lines.unlink()


WRITERS: dict[Format, tuple[str, Callable[[Path, Columns, Iterable[Row]], None]]] = {
    "markdown": (".md", write_markdown),
    "jsonl": (".jsonl", write_jsonl),
    "csv": (".csv", write_csv),
    "parquet": (".parquet", write_parquet),
}


def _longest_line(path: Path) -> int:
    with path.open("rb") as file:
        return max(2**20, max(map(len, file), default=0) + 1)


def _text(value: object) -> str:
    if isinstance(value, datetime):
        return value.isoformat(timespec="seconds")
    if isinstance(value, bool):
        return str(value).lower()
    return "" if value is None else str(value)


def _cell(text: str) -> str:
    text = text.replace("\0", "")
    return f"'{text}" if _FORMULA.match(text) else text


@lru_cache(maxsize=64)  # most cells repeat the one above
def _marked(column: str, text: str) -> str:
    is_link = column in _LINKS and text.startswith(("https://", "http://"))
    return link(text, text) if is_link else escape(text)


def _report(row: Row) -> str:
    heading, _, body = row["markdown"].partition("\n")
    about = f"{_text(row['created'])}, report {row['id']}, by the {row['written_by']}"
    return f"{heading}\n\n*{escape(about)}*\n{body}\n"
