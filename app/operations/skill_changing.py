"""`skills new`, `edit`, `assign`, `unassign` and `delete`."""

import os
import re
import shlex
import shutil
import subprocess
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

from ...agents.loading.editing import fingerprint_of, replace_text
from ...agents.skills.assignments import Assignments, Holders, Roster, settings_with
from ...agents.skills.definition import Lifecycle
from ...agents.skills.front_matter import (
    read_keys,
    read_value,
    split_front_matter,
    with_key,
    with_wording,
)
from ...agents.skills.library import Library
from ...agents.skills.parsing import decode, opening_words, parse_skill
from ...agents.skills.skill import SKILL_FILE, Skill, read_skill_text, skill_file
from ...agents.skills.upstream.installing import changing
from ...agents.skills.upstream.notes import drop_note
from ...agents.workspace import Workspace
from ...core import limits
from ...core.errors import ConflictError, DefinitionError, LookoutError, UsageError
from ...core.files import write_atomically
from .skill_listing import source_of

_SUFFIXES = (".md", ".markdown", ".txt")
_BLANK_DESCRIPTION = "Say what this skill does, and when an agent should use it."
_BLANK_BODY = "Write the steps here, as you would for a new colleague."


def new_skill(
    workspace: Workspace,
    skill_id: str | None,
    file: Path | None = None,
    description: str = "",
    *,
    text: str | None = None,
) -> Skill:
    """From a file, from text, or blank. With no id, the file's `name` or its own name gives one."""
    library = Library(workspace)
    library.settings()  # a wrong lookout.yaml is told before anything is made
    if not (skill_id or file):
        raise UsageError("give the new skill an id, or a file with --from")
    try:
        text = _text_of(file) if file else text
        is_blank = text is None
        front, body = split_front_matter(_BLANK_BODY if text is None else text)
        front = front or ""
        keys = {key.lower(): read_value(text) for key, text in read_keys(front)}
        if not skill_id and file:
            called = file.absolute().parent.name if file.stem.lower() == "skill" else file.stem
            skill_id = re.sub(r"[\W_]+", "-", str(keys.get("name") or called).lower()).strip("-")
        folder = library.new_folder(skill_id or "")
        if description or not keys.get("description"):
            opening = opening_words(body)[: limits.SKILL_DESCRIPTION_CHARACTERS]
            wording = description or (_BLANK_DESCRIPTION if is_blank else opening)
            front = with_key(front, "description", " ".join(wording.split()))
        text = _joined(with_key(front, "name", folder.name), body)
        _check_text(text, folder.name)
    except ValueError as error:
        raise DefinitionError(f"{file or SKILL_FILE}: {error}") from None
    with changing(library):
        library.new_folder(folder.name)
        library.folder.mkdir(exist_ok=True)
        with TemporaryDirectory(prefix=".", dir=library.folder) as hidden:
            write_atomically(Path(hidden, "new", SKILL_FILE), text.encode())
            Path(hidden, "new").rename(folder)
    return library.get(folder.name)


def edit_skill(
    workspace: Workspace,
    skill_id: str,
    *,
    file: Path | None = None,
    lifecycle: Lifecycle | None = None,
    always_on: bool | None = None,
    seen: str | None = None,
) -> None:
    """A file with no front matter replaces only the instructions. `seen` is of lookout.yaml."""
    library = Library(workspace)
    with changing(library):
        folder = library.folder_of(skill_id)
        settings = settings_with(library, folder.name, lifecycle, always_on)
        if file:
            path = _editable(folder)
            try:
                text = _text_of(file)
                if split_front_matter(text)[0] is None and text.strip():
                    front, _ = split_front_matter(read_skill_text(path))
                    text = text if front is None else _joined(front, text)
                _check_text(text, folder.name)
            except ValueError as error:
                raise DefinitionError(f"{file}: {error}") from None
            _replace(path, text)
        settings.save(seen)


def open_text(workspace: Workspace, skill_id: str) -> tuple[str, str]:
    """The text of a skill that may be edited, and the fingerprint that `rewrite_skill` takes."""
    path = _editable(Library(workspace).folder_of(skill_id))
    seen = fingerprint_of(path)  # first, so that a write between the two is a conflict
    try:
        return read_skill_text(path), seen
    except ValueError as error:
        raise DefinitionError(f"{path}: {error}") from None


def rewrite_skill(
    workspace: Workspace, skill_id: str, seen: str, change: Callable[[str], str]
) -> bool:
    """Whether it changed. Raises `ConflictError` if the file is no longer the one `seen`."""
    library = Library(workspace)
    with changing(library):
        before, now = open_text(workspace, skill_id)
        if seen != now:
            raise ConflictError(f"{SKILL_FILE} changed since you opened it, so nothing was saved")
        folder = library.folder_of(skill_id)
        try:
            if (after := change(before)) != before:
                _check_text(after, folder.name)
                _replace(skill_file(folder), after, seen)
        except ValueError as error:
            raise DefinitionError(f"{SKILL_FILE}: {error}") from None
    return after != before


def reworded(text: str, skill_id: str, description: str, body: str) -> str:
    """Only what differs from how `text` reads is replaced. Raises `ValueError` with the cause."""
    written = parse_skill(text, skill_id)
    description, body = " ".join(description.split()), body.strip("\n").rstrip()
    new_description = None if description == written.description else description
    new_body = None if body == written.body else body
    if new_description is None and new_body is None:
        return text
    return with_wording(text, new_description, new_body)


def edit_in_editor(workspace: Workspace, skill_id: str) -> bool:
    """Whether it changed. A copy is edited, so no run ever sees half-written text."""
    library = Library(workspace)
    path = _editable(library.folder_of(skill_id))
    if not (editor := os.environ.get("VISUAL") or os.environ.get("EDITOR", "")).strip():
        raise UsageError(f"set EDITOR, or give the text with --from, or open {path} yourself")
    before = path.read_bytes()
    copy = Path(mkdtemp(prefix="editing-", dir=workspace.data_dir), SKILL_FILE)
    copy.write_bytes(before)
    try:
        if code := subprocess.run([*shlex.split(editor), copy], check=False).returncode:
            raise ValueError(f"the editor ended with code {code}")
        if (after := copy.read_bytes()) != before:
            _check_text(decode(after), path.parent.name)
            with changing(library):
                if path.read_bytes() != before:
                    raise ValueError("someone else changed it meanwhile")
                write_atomically(path, after, path.stat().st_mode & 0o777)
    except (ValueError, OSError, LookoutError) as error:
        has_work = copy.exists() and copy.read_bytes() != before
        if not has_work:
            _discard(copy)
        kept = f". Your text is kept in {copy}" * has_work
        raise LookoutError(f"{path} was not changed: {error}{kept}") from None
    _discard(copy)
    return after != before


def assign_skill(
    workspace: Workspace, skill_id: str, to: Holders, roster: Roster | None = None
) -> None:
    library = Library(workspace)
    _check_named(to)
    with changing(library):
        skill_id = library.get(skill_id).id
        Assignments(library, roster).assign(skill_id, to)


def unassign_skill(
    workspace: Workspace, skill_id: str, away_from: Holders, roster: Roster | None = None
) -> None:
    """The skill need not exist any more."""
    library = Library(workspace)
    _check_named(away_from)
    with changing(library):
        assignments = Assignments(library, roster)
        if not assignments.holders(skill_id):
            library.folder_of(skill_id)  # a slip in the id is told
        assignments.unassign(skill_id, away_from)


def delete_skill(
    workspace: Workspace, skill_id: str, roster: Roster | None = None
) -> tuple[Path, Holders, list[str]]:
    """Where its folder is kept, who lost it, and agents whose definition could not be read."""
    library = Library(workspace)
    with changing(library):
        folder = library.folder_of(skill_id)
        if source_of(folder) == "builtin":
            raise _built_in(folder, "deleted")
        assignments = Assignments(library, roster)
        lost = assignments.holders(folder.name)
        removed = workspace.data_dir / "removed"
        removed.mkdir(exist_ok=True)
        # Assignments go first: if this is cut short, running it again finishes it.
        assignments.forget(folder.name)
        prefix = f"skill-{folder.name[:40]}-{datetime.now(UTC):%Y%m%d-%H%M%S}-"
        kept = Path(shutil.move(folder, mkdtemp(prefix=prefix, dir=removed)))
        drop_note(library, folder.name)
    return kept, lost, assignments.unreadable


def _editable(folder: Path) -> Path:
    source = source_of(folder)
    if source == "builtin":
        raise _built_in(folder, "edited")
    if source == "imported":
        raise UsageError(
            f"the text of `{folder.name}` comes from a repository; change it there, "
            f"or make it your own with `lookout skills detach {folder.name}`"
        )
    return skill_file(folder)


def _built_in(folder: Path, done: str) -> UsageError:
    return UsageError(
        f"`{folder.name}` is built in, so it cannot be {done}; switch it off with "
        f"`lookout skills edit {folder.name} --lifecycle disabled`, or copy it with "
        f"`lookout skills new NEW-ID --from {shlex.quote(str(folder / SKILL_FILE))}`"
    )


def _text_of(file: Path) -> str:
    if file.suffix.lower() not in _SUFFIXES:
        raise UsageError(f"{file}: a skill is made from a .md, .markdown or .txt file")
    if not file.is_file():
        raise UsageError(f"there is no file {file}")
    return read_skill_text(file)


def _joined(front_matter: str, body: str) -> str:
    instructions = body.strip("\n")
    return f"---\n{front_matter}---\n{instructions}\n"


def _check_text(text: str, skill_id: str) -> None:
    parse_skill(decode(text.encode()), skill_id)


def _replace(path: Path, text: str, seen: str | None = None) -> None:
    with path.open("rb") as old:
        has_returns = b"\r" in old.readline(limits.SKILL_BYTES)
    replace_text(path, text.replace("\n", "\r\n") if has_returns else text, seen)


def _check_named(holders: Holders) -> None:
    if not holders:
        raise UsageError("name an agent, or use --group GROUP or --all")


def _discard(copy: Path) -> None:
    shutil.rmtree(copy.parent, ignore_errors=True)
