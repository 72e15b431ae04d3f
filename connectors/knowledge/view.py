"""The knowledge base as one agent sees it: the disk, with its own waiting proposals laid over."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from difflib import get_close_matches
from posixpath import dirname

from ...core import limits
from ...core.errors import ToolError
from ..documents.kinds import NAMES, kind_by_name
from .folder import Entry, Folder, State, digest
from .paths import fits_glob, folders_above
from .plan import Plan
from .text import Saved

TOO_MUCH_TEXT = (
    f"there is over {limits.KNOWLEDGE_SCANNED_BYTES // limits.MEGABYTE} MB of text; "
    "name a smaller folder"
)


@dataclass(frozen=True)
class Document:
    path: str
    text: str
    saved: Saved  # empty, if it is only proposed
    mode: int | None  # None, if it is only proposed
    proposed: bool

    @property
    def on_disk(self) -> State:
        return None if self.mode is None else digest(self.saved.content)

    @property
    def label(self) -> str:
        return f"knowledge/{self.path}" + " (as proposed, waiting for approval)" * self.proposed


class View:
    """A proposal counts only while it could still be applied."""

    def __init__(self, folder: Folder, plans: Iterable[Plan]) -> None:
        self.folder = folder
        self.waiting = {plan.path: plan for plan in plans if self._holds(plan)}
        self.skipped: list[str] = []  # why each file was left out of a search or a grep

    def find(self, path: str) -> Document | None:
        if kind := kind_by_name(path):
            raise ToolError(
                f"{path} is not a text file but one for {NAMES[kind]}; "
                "doc_read reads it, and doc_edit changes it"
            )
        file = self.folder.read(path)
        plan = self.waiting.get(path)
        proposed = plan.text if plan else None
        if file is None:
            return None if proposed is None else Document(path, proposed, Saved(path), None, True)
        saved = Saved.decode(path, file.content)
        text = saved.text if proposed is None else proposed
        return Document(path, text, saved, file.mode, proposed is not None)

    def document(self, path: str) -> Document:
        if found := self.find(path):
            return found
        raise self.missing(path)

    def missing(self, path: str) -> ToolError:
        beside = {entry.path.casefold(): entry.path for entry in self.entries(dirname(path))}
        close = get_close_matches(path.casefold(), beside, n=1, cutoff=0.8)
        fix = f"did you mean {beside[close[0]]}?" if close else "knowledge_list shows what there is"
        return ToolError(f"there is no document {path}; {fix}")

    def existing_folder(self, written: str) -> str:
        path = self.folder.path(written)
        if not self.folder.is_folder(path) and Entry(path, True) not in self._proposed():
            raise ToolError(f"there is no folder {path}; knowledge_list shows what there is")
        return path

    def entries(self, folder: str) -> list[Entry]:
        proposed = (entry for entry in self._proposed() if dirname(entry.path) == folder)
        return sorted({*self.folder.entries(folder), *proposed})

    def walk(self, folder: str, glob: str = "") -> list[Entry]:
        """All that lies below a folder. A glob is taken from that folder down."""
        prefix, glob = f"{folder}/" if folder else "", self.folder.path(glob)
        return sorted(
            entry
            for entry in {*self.folder.walk(folder), *self._proposed()}
            if entry.path.startswith(prefix)
            and (not glob or fits_glob(entry.path.removeprefix(prefix), glob))
        )

    def documents(self, folder: str) -> Iterator[Document]:
        """Only those of plain text."""
        room = limits.KNOWLEDGE_SCANNED_BYTES
        for entry in self.walk(folder):
            try:
                document = None if entry.is_folder else self.find(entry.path)
            except ToolError:
                continue
            if document:
                if (room := room - len(document.saved.content)) < 0:
                    raise ToolError(TOO_MUCH_TEXT)
                yield document

    def _proposed(self) -> set[Entry]:
        new = [plan for plan in self.waiting.values() if plan.found is None]
        return {Entry(plan.path, plan.text is None) for plan in new} | {
            Entry(above, True) for plan in new for above in folders_above(plan.path)
        }

    def _holds(self, plan: Plan) -> bool:
        try:
            state = self.folder.state(plan.path)
        except ToolError:
            return False
        return state == plan.found and plan.location == self.folder.location
