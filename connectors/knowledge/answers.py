"""What the reading tools say. Each answer is capped, and says how to get the rest."""

from collections.abc import Sequence

from ...core import limits
from ...core.errors import ToolError
from ..ledger import Ledger
from .links import linked_documents
from .sections import Section
from .seen import Seen
from .text import lines_of
from .view import View


def read_answer(
    view: View, seen: Seen, written: str, start: int, end: int | None
) -> tuple[str, str, str]:
    """The label and the text to cite, and what to show after the evidence id."""
    document = view.document(view.folder.path(written))
    lines, start = lines_of(document.text), max(start, 1)
    if start > max(len(lines), 1) or (end is not None and end < start):
        raise ToolError(f"{document.path} has lines 1 to {len(lines)}; choose a range among them")
    numbered = _fitting([f"{n}\t{line}" for n, line in enumerate(lines[start - 1 : end], start)])
    last = start + len(numbered) - 1
    most = limits.KNOWLEDGE_ANSWER_CHARACTERS
    text = "\n".join(lines[start - 1 : last])[:most]
    is_cut = bool(numbered) and len(numbered[0]) > most
    seen.note_read(document, range(start - 1, last - is_cut))
    extent = f"lines {start}-{last} of {len(lines)}" if lines else "empty"
    parts = [f"{document.label}, {extent}", *(line[:most] for line in numbered)]
    if is_cut:
        parts.append(f"(Line {start} is cut; knowledge_grep shows any part of it.)")
    if last < len(lines):
        parts.append(f"(To read on, call again with start_line={last + 1}.)")
    if (waiting := view.waiting.get(document.path)) and not document.proposed:
        parts.append(f"(A proposal to {waiting.summary} is waiting for approval.)")
    if links := linked_documents(view, document.path, text):
        parts.append(f"(Links to follow: {', '.join(links[: limits.KNOWLEDGE_LINKS])})")
    return document.label, text, "\n".join(parts)


def list_answer(view: View, written: str, glob: str, skip: int) -> str:
    folder = view.existing_folder(written)
    entries = view.walk(folder, glob) if glob else view.entries(folder)
    lines = [
        entry.path
        + "/" * entry.is_folder
        + (f" (waiting for approval: {plan.summary})" if plan else "")
        for entry in entries
        for plan in [view.waiting.get(entry.path)]
    ]
    return page_of(lines, skip) or ("Nothing fits this glob." if glob else "The folder is empty.")


def search_answer(ledger: Ledger, passages: Sequence[Section]) -> str:
    return "\n\n".join(
        f"[{ledger.cite(one.label, '', one.text)}] {one.label}, "
        f"{one.place}{f', under {one.heading}' * bool(one.heading)}\n"
        f"{one.text}"
        for one in passages
    )


def page_of(lines: Sequence[str], skip: int) -> str:
    skip = max(skip, 0)
    if lines and skip >= len(lines):
        raise ToolError(f"there are only {len(lines)}; skip fewer")
    shown = _fitting(lines[skip : skip + limits.KNOWLEDGE_LISTED])
    if (following := skip + len(shown)) < len(lines):
        shown.append(f"(There are more; narrow the call, or repeat it with skip={following}.)")
    return "\n".join(shown)


def skipped_note(view: View) -> str:
    if not view.skipped:
        return ""
    # A picture is plainly no text. A document that is missing from the results needs its cause.
    causes = [f"\n({cause})" for cause in view.skipped if cause][: limits.DOCUMENTS_EXPLAINED]
    count = f"\n(Left out as binary, too large or unreadable: {len(view.skipped)}.)"
    return count + "".join(causes)


def _fitting(lines: Sequence[str]) -> list[str]:
    """As many as fit in one answer, and never none."""
    size = 0
    for count, line in enumerate(lines):
        if (size := size + len(line) + 1) > limits.KNOWLEDGE_ANSWER_CHARACTERS:
            return list(lines[: max(count, 1)])
    return list(lines)
