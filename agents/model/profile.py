"""Profile documents: Markdown beside agent.yaml that guides the model, and grants nothing."""

from collections.abc import Iterable
from pathlib import Path

from ...core import limits
from ...core.decoding import decode_saved
from ...core.errors import DefinitionError

PURPOSES = {
    "SOUL.md": "Who you are",
    "RULES.md": "Rules to keep",
    "ORIENTATION.md": "The team and its situation",
    "PREFERENCES.md": "How the team likes its reports",
    "TOOLS.md": "How to use your tools",
}
STANDING_NOTES = "DreamMemory.md"  # for dreams alone


def read_profile(folder: Path, names: Iterable[str] = PURPOSES) -> dict[str, str]:
    """The text of each document that has any, by its name."""
    texts = {name: _read(path) for name, path in profile_files(folder, names).items()}
    return {name: text for name, text in texts.items() if text}


def profile_files(folder: Path, names: Iterable[str]) -> dict[str, Path]:
    """Those that exist, in any letter case or with Notepad's added .txt."""
    found = {path.name.casefold().removesuffix(".txt"): path for path in sorted(folder.iterdir())}
    return {name: path for name in names if (path := found.get(name.casefold()))}


def _read(path: Path) -> str:
    try:
        with path.open("rb") as file:
            content = file.read(limits.PROFILE_BYTES + 1)
    except OSError as error:
        raise DefinitionError(f"{path.name} cannot be read ({error.strerror})") from None
    if len(content) > limits.PROFILE_BYTES:  # cutting it would drop a rule without a word
        raise DefinitionError(
            f"{path.name} is larger than {limits.PROFILE_BYTES // 1024} KB; "
            "shorten it, and move reference material to knowledge/"
        )
    text = decode_saved(content)
    return "\n".join(text.splitlines()).strip()
