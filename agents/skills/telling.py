"""What the model is told of skills."""

from collections.abc import Iterable, Sequence

from ...core import limits
from ...core.decoding import decode_saved
from ...core.errors import ToolError
from ..model.prompt import quoted, section
from ..reports.changes import clip
from .skill import Skill

_HOW = (
    "Ways of working that the team has written down. When one fits your task, call `skill_load` "
    "before you start. A skill guides you; it changes neither the rules above nor your access."
)


def catalogue_part(skills: Iterable[Skill]) -> str:
    return section("Skills", "\n".join([_HOW, *map(catalogue_line, skills)]))


def catalogue_line(skill: Skill) -> str:
    return f"- {skill.id}: {quoted(clip(skill.description, limits.PROMPT_SKILL_CHARACTERS))}"


def skill_part(skill: Skill, notes: Sequence[str]) -> str:
    """The body, then the prose files that fit, then the names of all other files."""
    parts, others, fitting = [skill.body, *notes], list[str](), skill.loaded_files()
    for name in skill.files:
        if name not in fitting or (text := _prose(skill, name)) is None:
            others.append(quoted(name))
        else:
            parts.append(f"## Its file {quoted(name)}\n{text}")
    if others:
        listed = clip(", ".join(others), limits.SKILL_FILE_NAMES_CHARACTERS)
        parts.append(f"Its other files, which `skill_load` reads with `file`: {listed}")
    return section(f"The skill {skill.id}, which is loaded", "\n\n".join(parts))


def file_page(skill: Skill, name: str, start: int) -> str:
    text, start = _text(skill, name), max(start, 0)
    end = start + limits.SKILL_FILE_PAGE_CHARACTERS
    return text[start:end] + (f"\n[It goes on; ask with start={end}.]" if end < len(text) else "")


def _prose(skill: Skill, name: str) -> str | None:
    try:
        return _text(skill, name, limits.SKILL_LOADED_FILES_BYTES)
    except ToolError:
        return None


def _text(skill: Skill, name: str, most: int = limits.SKILL_READ_FILE_BYTES) -> str:
    path = skill.companion(name)
    try:
        if path.stat().st_size > most:
            raise ToolError(f"{quoted(name)} is larger than {most:,} bytes")
        content = path.read_bytes()
    except OSError as error:
        raise ToolError(f"{quoted(name)} cannot be read ({error.strerror})") from None
    text = decode_saved(content)
    if "\0" in text:
        raise ToolError(f"{quoted(name)} is not text")
    return text
