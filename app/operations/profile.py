"""Reading and saving an agent's profile documents, one at a time."""

from dataclasses import dataclass
from pathlib import Path

from ...agents.loading.editing import encoded_for, fingerprint_of, replace_text
from ...agents.model.profile import PURPOSES, STANDING_NOTES, profile_files, read_profile
from ...agents.workspace import Workspace
from ...core import limits
from ...core.errors import ConflictError, DefinitionError, UsageError

DOCUMENTS = (*PURPOSES, STANDING_NOTES)


@dataclass(frozen=True)
class Document:
    path: Path
    fingerprint: str
    text: str = ""
    problem: str = ""  # why its text cannot be shown


def documents_of(workspace: Workspace, name: str) -> dict[str, Document]:
    """All of them, written or not. The agent's definition need not load."""
    if not workspace.has_agent(name):
        raise workspace.unknown_agent(name)
    folder = workspace.agent_dir(name)
    found = profile_files(folder, DOCUMENTS)
    return {one: _document(found.get(one, folder / one), one) for one in DOCUMENTS}


def save_document(workspace: Workspace, name: str, which: str, text: str, expected: str) -> bool:
    """Gives whether anything differed. Raises `ConflictError` unless the file is as `expected`."""
    document = documents_of(workspace, name)[which]
    if document.fingerprint != expected:
        raise ConflictError(f"{which} was changed meanwhile, so nothing was saved")
    if document.problem:
        raise DefinitionError(document.problem)
    lines = text.strip().splitlines()
    if "\n".join(lines) == document.text:
        return False
    path = document.path
    end = "\r\n" if path.exists() and b"\r" in path.read_bytes() else "\n"
    text = "".join(line + end for line in lines)
    if (size := len(encoded_for(path, text))) > limits.PROFILE_BYTES:
        raise UsageError(
            f"this is {size:,} bytes, and a document holds {limits.PROFILE_BYTES:,}; "
            "shorten it, and move reference material to knowledge/"
        )
    replace_text(path, text, expected)
    return True


def _document(path: Path, which: str) -> Document:
    fingerprint = fingerprint_of(path)  # first, so that the text is no older than it
    try:
        return Document(path, fingerprint, read_profile(path.parent, [which]).get(which, ""))
    except DefinitionError as error:
        return Document(path, fingerprint, problem=str(error))
