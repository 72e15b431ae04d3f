"""Any document of the knowledge base as lines, for search and grep."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ...core import limits
from ...core.errors import ToolError
from ..documents.extract import NO_TEXT, Extract, header_of
from ..documents.kinds import kind_by_name
from .extracts import Extracts
from .view import TOO_MUCH_TEXT, Document, View


@dataclass(frozen=True)
class Text:
    path: str
    label: str
    text: str
    proposed: bool = False
    # Plain text has neither of these: its lines go by their numbers, and its headings by `#`.
    places: Sequence[str] = ()  # of each line
    openings: Mapping[int, str] = field(default_factory=dict[int, str])  # headings, by line

    def where(self, number: int) -> str:
        return f"{self.path}, {self.places[number - 1]}" if self.places else f"{self.path}:{number}"

    def span(self, first: int, last: int) -> str:
        if not self.places:
            return f"lines {first}-{last}"
        start, end = self.places[first - 1], self.places[last - 1]
        return start if start == end else f"{start} to {end.rpartition(' ')[2]}"


def text_of(document: Document) -> Text:
    return Text(document.path, document.label, document.text, document.proposed)


def read_text(view: View, extracts: Extracts, path: str) -> Text | None:
    if not (kind := kind_by_name(path)):
        document = view.find(path)
        return text_of(document) if document else None
    if path.rpartition("/")[2].startswith("~$"):  # Office's lock on a file that is open
        return None
    file = view.folder.read(path)
    return _flattened(path, extracts.of(path, file.content, kind)) if file else None


def texts(view: View, workspace: Path, folder: str, glob: str) -> Iterator[Text]:
    """Notes in `view` what it had to leave out."""
    room = limits.KNOWLEDGE_SCANNED_BYTES
    with Extracts(workspace) as extracts:
        for entry in view.walk(folder, glob):
            try:
                text = None if entry.is_folder else read_text(view, extracts, entry.path)
            except ToolError as error:
                view.skipped.append(refusal_of(entry.path, error))
                continue
            if text and text.text:
                if (room := room - len(text.text)) < 0:
                    raise ToolError(TOO_MUCH_TEXT)
                yield text


def refusal_of(path: str, error: ToolError) -> str:
    """Empty for a file that nobody expects to be searched, such as a picture."""
    return str(error) if kind_by_name(path) else ""


def _flattened(path: str, found: Extract) -> Text:
    lines: list[str] = []
    places: list[str] = []
    openings: dict[int, str] = {}
    margins: set[str] = set()
    heading = ""
    for number, part in enumerate(found.parts, 1):
        heading = heading if found.kind == "pdf" else part.name
        if found.kind == "excel" and (header := header_of(part)):
            heading = header.text
        openings[len(lines) + 1] = heading
        for line in part.lines:
            if line.role == "margin":
                if line.text in margins:
                    continue
                margins.add(line.text)
            lines.append(line.text.rstrip())
            places.append(found.address(number, line))
            if line.level:
                openings[len(lines)] = heading = line.text
    if found.kind == "pdf" and not lines:
        raise ToolError(f"{path}: {NO_TEXT}")
    return Text(path, f"knowledge/{path}", "\n".join(lines), places=places, openings=openings)
