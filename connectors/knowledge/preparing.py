"""Works out each kind of change, and makes none."""

import stat
from dataclasses import asdict, dataclass
from pathlib import PurePosixPath
from typing import Any
from unicodedata import normalize

from ...core import limits
from ...core.errors import ToolError
from ..documents.kinds import kind_by_name
from ..tool import Write
from .diffs import NO_NEWLINE, diff_of
from .embeds import check_embeds, check_type
from .folder import FOLDER, TOO_LARGE, State, digest
from .paths import folders_above
from .plan import Action, Plan
from .seen import Seen
from .text import Saved, with_newlines, writable
from .view import Document, View


@dataclass(frozen=True)
class Preparer:
    view: View
    seen: Seen
    level: str
    run: str

    def edit(self, written: str, old: str | None, new: str, everywhere: bool) -> Write:
        document = self.view.document(self.view.folder.path(written))
        path, whole = document.path, old is None
        self._check_changeable(document)
        if (waiting := self.view.waiting.get(path)) and waiting.text is None:
            raise in_the_way(waiting)
        self.seen.check(document, whole=whole)
        text = writable(new)
        if old is not None:
            text = _replaced(document, with_newlines(old), text, everywhere)
        elif document.text.endswith("\n") and text and not text.endswith("\n"):
            text += "\n"
        if text == document.text:
            raise ToolError(f"{path} already reads so; nothing needs to change")
        write = self._writing(document.saved, document.on_disk, text)
        self.seen.note_written(path, document.text, text, whole=whole)
        return write

    def create(self, written: str, text: str | None) -> Write:
        path = self._free(written)
        if text is None:
            if PurePosixPath(path).suffix[1:].isalpha() and not written.endswith("/"):
                raise ToolError("give the document's text, or end the path with / for a folder")
            return _write(self._plan("create folder", path, None), new_text=path)
        check_type(path)
        text = writable(text)
        write = self._writing(Saved(path), None, text)
        self.seen.note_written(path, "", text, whole=True)
        return write

    def move(self, written: str, destination: str) -> Write:
        path, found, _ = self._removable(written)
        if destination.endswith("/") or self.view.folder.is_folder(
            self.view.folder.path(destination)
        ):
            destination = f"{destination.rstrip('/') or '.'}/{PurePosixPath(path).name}"
        target = self._free(destination, moving=path)
        if path in folders_above(target):
            raise ToolError(f"{path} cannot be moved into itself")
        # Under another suffix, harmless text could become a page or a program.
        suffix = PurePosixPath(path).suffix.lower()
        if found != FOLDER and PurePosixPath(target).suffix.lower() != suffix:
            raise ToolError(f"a move keeps a document's type; end the new name with {suffix}")
        return _write(self._plan("move", path, found, destination=target), new_text=target)

    def delete(self, written: str) -> Write:
        path, found, text = self._removable(written)
        diff = "\n".join(diff_of(path, text, "")) if text else ""
        return _write(self._plan("delete", path, found), diff)

    def _writing(self, saved: Saved, found: State, text: str) -> Write:
        plan = self._plan("edit" if found else "create", saved.path, found, text=text)
        if not plan.is_granted_at(self.level):
            raise ToolError(f"{saved.path} is only proposed, and you may not create documents")
        saved.encode(text)  # what cannot be saved is refused now, and not after its approval
        check_embeds(saved.path, saved.text, text)
        diff = list(diff_of(saved.path, saved.text, text))
        added = [line[1:].removesuffix(NO_NEWLINE) for line in diff[2:] if line.startswith("+")]
        return _write(plan, "\n".join(diff), "\n".join(added if found else [saved.path, *added]))

    def _free(self, written: str, moving: str | None = None) -> str:
        path = self.view.folder.path(written)
        if any(len(name.encode()) > limits.KNOWLEDGE_NAME_BYTES for name in path.split("/")):
            raise ToolError(f"a name has at most {limits.KNOWLEDGE_NAME_BYTES} bytes")
        if self.view.folder.state(path) is not None:
            raise ToolError(f"{path or 'knowledge/'} exists; edit it, or choose another name")
        for plan in self.view.waiting.values():
            taken = plan.destination or (plan.path if plan.text is not None else None)
            if taken and plan.path != moving and taken in (path, *folders_above(path)):
                raise in_the_way(plan)
        return path

    def _removable(self, written: str) -> tuple[str, State, str]:
        path = self.view.folder.path(written)
        if (waiting := self.view.waiting.get(path)) and waiting.action not in ("move", "delete"):
            raise in_the_way(waiting)
        if self.view.folder.is_folder(path):
            if not path or not self.view.folder.is_empty(path):
                raise ToolError("only an empty folder can go; move or delete each document first")
            return path, FOLDER, ""
        if kind_by_name(path):
            if (file := self.view.folder.read(path)) is None:
                raise self.view.missing(path)
            check_not_read_only(path, file.mode)
            self.seen.check_unchanged(path, file.content)
            return path, digest(file.content), ""
        document = self.view.document(path)
        self._check_changeable(document)
        self.seen.check(document, whole=False)
        return path, document.on_disk, document.text

    def _check_changeable(self, document: Document) -> None:
        check_type(document.path)
        check_not_read_only(document.path, document.mode)

    def _plan(self, action: Action, path: str, found: State, **rest: Any) -> Plan:
        return Plan(action, path, found, self.run, self.view.folder.location, **rest)


def check_not_read_only(path: str, mode: int | None) -> None:
    if mode is not None and not mode & stat.S_IWUSR:
        raise ToolError(f"{path} is marked read-only; only a person can change that")


def _write(plan: Plan, diff: str = "", new_text: str = "") -> Write:
    return Write(plan.path, plan.summary, diff or plan.summary, new_text, asdict(plan))


def in_the_way(plan: Plan) -> ToolError:
    fix = "knowledge_edit builds on it" if plan.text is not None else "a person must decide first"
    return ToolError(f"a proposal to {plan.summary} is waiting for approval; {fix}")


def _replaced(document: Document, old: str, new: str, everywhere: bool) -> str:
    text = document.text
    if not old:
        raise ToolError("old_text is empty; give the text to replace, or leave it out")
    if (first := text.find(old)) < 0:
        if normalize("NFKC", old) in normalize("NFKC", text):
            raise ToolError(
                f"{document.path} has this text with no-break spaces or accents coded another "
                "way; give a shorter old_text that avoids them"
            )
        raise ToolError(
            f"old_text is not in {document.path}; copy it exactly, without the line numbers"
        )
    if not everywhere and text.find(old, first + 1) >= 0:
        raise ToolError(
            f"old_text is in {document.path} more than once; "
            "add the words around the one you mean, or set replace_all"
        )
    if len(text) + text.count(old) * (len(new) - len(old)) > limits.KNOWLEDGE_DOCUMENT_BYTES:
        raise ToolError(f"with this change, {document.path} {TOO_LARGE}")
    return text.replace(old, new)
