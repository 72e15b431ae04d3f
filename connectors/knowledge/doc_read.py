"""What `doc_read` says: an outline first, then the parts that are asked for."""

import re
from collections.abc import Iterator

from ...core import limits
from ...core.errors import ToolError
from ..documents.extract import UNITS, Extract, Line, Part
from ..documents.kinds import NAMES
from .doc_read_sheets import cell_lines, extent, schema_lines, sheet_line

_SPAN = re.compile(r"(\d{1,9})(?: ?(?:[-–:]|to) ?(\d{1,9})?)?")
_UNIT = re.compile(r"^(?:page|slide|section)s? ?", re.IGNORECASE)
_OPENING = 80  # characters that stand for a part with no heading
_NOTED = {"comment": "comment", "tracked": "tracked change", "field": "form field", "note": "note"}


def document_text(found: Extract, part: str, cells: str, search: str) -> tuple[str, str]:
    """What was asked for, in a few words, and all of its text."""
    if max(len(part), len(cells), len(search)) > limits.KNOWLEDGE_QUERY_CHARACTERS:
        raise ToolError(f"an argument has at most {limits.KNOWLEDGE_QUERY_CHARACTERS} characters")
    if cells and (found.kind != "excel" or search):
        raise ToolError("`cells` is for a sheet of an Excel file, and does not go with `search`")
    if "!" in cells:
        part, _, cells = cells.rpartition("!")
    if cells and not part and len(found.parts) > 1:
        raise ToolError(f"name the sheet in `part`; {_choices(found)}")
    numbers = _chosen(found, part.strip()) if part.strip() else range(1, len(found.parts) + 1)
    if search.strip():
        return "search", "\n".join(_matches(found, numbers, search)) or "No text holds these words."
    if not part.strip() and not cells:
        return "outline", "\n".join(_outline(found))
    first, last = found.address(numbers[0]), numbers[-1]
    if found.kind == "excel":
        sheet = found.parts[last - 1]
        return first, "\n".join(cell_lines(sheet, cells) if cells else schema_lines(sheet))
    lines = (line for number in numbers for line in _part_lines(found, number))
    return first + f" and on to {last}" * (len(numbers) > 1), "\n".join(lines)


def _outline(found: Extract) -> Iterator[str]:
    unit = UNITS[found.kind]
    title = f', titled "{" ".join(found.title.split())}"' if found.title else ""
    yield f"{NAMES[found.kind]} file{title}, with {_counted(len(found.parts), unit)}."
    yield f"Give `part` to read a {unit}, or `search` to find words."
    for number, part in enumerate(found.parts, 1):
        about = extent(part) if found.kind == "excel" else _about(part)
        name = part.name or _opening(part)
        indent = "  " * (min(part.level, 9) - 1)
        yield f"{indent}{number}. {name} ({about}{', hidden' * part.hidden})"


def _opening(part: Part) -> str:
    text = next((line.text for line in part.lines if line.role == "text"), "")
    return text[:_OPENING] + "…" * (len(text) > _OPENING) or "No text; it may hold a picture"


def _about(part: Part) -> str:
    words = sum(line.text.count(" ") + 1 for line in part.lines)
    counts = {noun: sum(one.role == role for one in part.lines) for role, noun in _NOTED.items()}
    counts = {"word": words, "table": sum(line.row == 1 for line in part.lines), **counts}
    return ", ".join(_counted(count, noun) for noun, count in counts.items() if count) or "empty"


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def _chosen(found: Extract, written: str) -> list[int]:
    """By name or by number. Sheets are often called 2027, so for them the name comes first."""
    wanted = written.strip("'\"").casefold()
    names = {number: one.name.casefold() for number, one in enumerate(found.parts, 1)}
    named = [number for number, name in names.items() if name == wanted]
    spans = [_SPAN.fullmatch(one.strip()) for one in _UNIT.sub("", written).split(",")]
    if all(spans) and not (named and found.kind == "excel"):
        numbers = [number for span in spans if span for number in _numbers(found, span)]
    else:
        numbers = named or [number for number, name in names.items() if wanted in name]
        if not numbers:
            raise ToolError(f"no {UNITS[found.kind]} is called {written}; {_choices(found)}")
        if len(numbers) > 1:
            fitting = ", ".join(map(str, numbers[: limits.KNOWLEDGE_LISTED]))
            raise ToolError(f"{written} fits more than one; give one of these numbers: {fitting}")
    if found.kind == "excel" and len(numbers) > 1:
        raise ToolError("read one sheet at a time")
    return _with_subsections(found, numbers)


def _numbers(found: Extract, span: re.Match[str]) -> range:
    first, total = int(span[1]), len(found.parts)
    last = first if span[0] == span[1] else min(int(span[2] or total), total)
    if not 1 <= first <= last <= total:
        raise ToolError(f"there is no {UNITS[found.kind]} {span[0]}; {_choices(found)}")
    return range(first, last + 1)


def _with_subsections(found: Extract, numbers: list[int]) -> list[int]:
    asked, chosen = set(numbers), list[int]()
    within: int | None = None  # the level of the section that is being taken
    for number, part in enumerate(found.parts, 1):
        if within is None or part.level <= within:
            within = part.level if number in asked and part.name else None
        if within is not None or number in asked:
            chosen.append(number)
    return chosen


def _choices(found: Extract) -> str:
    if found.kind == "excel":
        names = (part.name for part in found.parts[: limits.KNOWLEDGE_LISTED])
        return f"the sheets are {', '.join(names)}"
    return f"the file has {_counted(len(found.parts), UNITS[found.kind])}, which its outline lists"


def _part_lines(found: Extract, number: int) -> Iterator[str]:
    part = found.parts[number - 1]
    yield f"--- {found.address(number)}{' (hidden)' * part.hidden} ---"
    yield from map(_shown, part.lines)
    if not part.lines:
        yield "(No text. It may be a scan or a picture.)"


def _shown(line: Line) -> str:
    if line.level:
        return f"{'#' * min(line.level, 9)} {line.text}"
    return f"| {line.text} |" if line.cells else line.text.rstrip()


def _matches(found: Extract, numbers: list[int] | range, search: str) -> Iterator[str]:
    words, width = search.casefold().split(), limits.KNOWLEDGE_MATCH_CHARACTERS
    for number in numbers:
        for line in found.parts[number - 1].lines:
            text = " ".join([line.text, *(formula for _, formula in line.formulas)]).casefold()
            if not all(word in text for word in words):
                continue
            if found.kind == "excel":
                yield f"{found.address(number)}: {sheet_line(line)}"
            else:
                start = max(0, min(text.find(words[0]) - width // 3, len(text) - width))
                cut = "…" * (start > 0) + line.text[start : start + width]
                yield f"{found.address(number)}: {cut}{'…' * (start + width < len(line.text))}"
