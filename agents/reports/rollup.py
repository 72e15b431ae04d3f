"""A roll-up: what a stretch of time came to, for one agent or several."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from zoneinfo import ZoneInfo

from ...core import limits
from ...memory.document import Document, Line, Piece
from ...memory.evidence import Evidence
from ...memory.sources import SourceState
from ..trends.remarks import remarks
from .changes import clip
from .digest import Digest
from .netting import net_changes
from .titles import NOTHING_CHANGED


@dataclass(frozen=True)
class Part:
    agent: str
    brief: str
    evidence: Sequence[Evidence]
    states: Sequence[SourceState]
    past: Sequence[Evidence] = ()  # what its trends are worked out from
    problem: str | None = None  # why its store could not be read


def write_rollup(parts: Sequence[Part], since: datetime | None, zone: ZoneInfo) -> Document:
    documents = {part.agent: _write_part(part, zone) for part in parts}
    with_news = [name for name, one in documents.items() if one.title != NOTHING_CHANGED]
    period = ""
    if since:
        local = since.astimezone(zone)
        period = f" since {local:%a} {local.day} {local:%b %H:%M}"
    if len(with_news) > 1:
        gist = f"news from {', '.join(with_news)}"
    else:
        gist = documents[with_news[0]].title if with_news else NOTHING_CHANGED
    title = f"Roll-up{period}: {gist}" if with_news else f"{NOTHING_CHANGED}{period}"
    order = [*with_news, *(name for name in documents if name not in with_news)]
    lines = [
        line
        for name in order
        for line in (_under(name, documents[name]) if len(parts) > 1 else documents[name].lines)
    ]
    return Document(clip(title, limits.TITLE_CHARACTERS), tuple(lines))


def _write_part(part: Part, zone: ZoneInfo) -> Document:
    if part.problem:
        told = Piece(f"{part.problem}. Its changes will follow once that is mended.")
        lines = (Line("heading", (Piece("Left out"),)), Line("paragraph", (told,)))
        return Document(f"the store of {part.agent} cannot be read", lines)
    net = net_changes(part.evidence)
    trends = remarks(part.past, net.evidence, zone)
    digest = Digest(part.brief, zone, part.states, f"lookout report {part.agent} --list", trends)
    document = digest.write(net.evidence if any(one.triggers for one in net.evidence) else [])
    if not net.undone:
        return document
    were = "change was" if net.undone == 1 else "changes were"
    note = Line("paragraph", (Piece(f"{net.undone:,} {were} made and undone.", "quiet"),))
    return replace(document, lines=(*document.lines, note))


def _under(agent: str, document: Document) -> Iterator[Line]:
    """Headings have one level, so each carries its agent's name."""
    if document.lines[0].role != "heading":
        yield Line("heading", (Piece(f"{agent}: nothing changed"),))
    for line in document.lines:
        is_heading = line.role == "heading"
        yield replace(line, pieces=(Piece(f"{agent}: "), *line.pieces)) if is_heading else line
