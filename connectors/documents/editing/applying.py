"""Makes a list of edits, all or none. It parses outside files, so it runs in a child process."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Protocol, get_args

from ....core.errors import ToolError
from ..kinds import Kind
from ..opening import check
from .edits import EDIT, ExcelEdit, PdfEdit, SlidesEdit, WordEdit

_EDITS: dict[Kind, Any] = {
    "word": WordEdit,
    "excel": ExcelEdit,
    "pdf": PdfEdit,
    "slides": SlidesEdit,
}


class Editor(Protocol):
    @property
    def apply(self) -> Callable[[Any], list[str]]: ...

    def save(self) -> bytes: ...


@dataclass(frozen=True)
class Edited:
    content: bytes
    preview: list[str]


def apply_edits(
    content: bytes, kind: Kind, edits: Sequence[dict[str, Any]], now: datetime, earlier: int = 0
) -> Edited:
    """Each sees the document as those before left it. An error does not count the `earlier`."""
    check(content, kind)
    editor = _editor(content, kind, now)
    preview: list[str] = []
    for number, edit in enumerate(map(EDIT.validate_python, edits), 1 - earlier):
        try:
            if not isinstance(edit, get_args(_EDITS[kind])):
                raise ToolError(f"this kind of document takes {_operations(kind)}")
            preview += editor.apply(edit)
        except ToolError as error:
            raise ToolError(f"edit {number} ({edit.op}): {error}") from None
    return Edited(editor.save(), preview)


def _operations(kind: Kind) -> str:
    fields = (edit.model_fields["op"] for edit in get_args(_EDITS[kind]))
    return ", ".join(get_args(field.annotation)[0] for field in fields)


def _editor(content: bytes, kind: Kind, now: datetime) -> Editor:
    match kind:
        case "word":
            from .word import WordEditor

            return WordEditor(content, now)
        case "excel":
            from .excel import ExcelEditor

            return ExcelEditor(content)
        case "slides":
            from .slides import SlidesEditor

            return SlidesEditor(content)
        case "pdf":
            from .pdf import PdfEditor

            return PdfEditor(content, now)
