"""From the text of a SKILL.md to what it says. What is odd but usable loads, with a warning."""

import json
import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from ...core import limits
from .front_matter import Value, read_keys, read_value, split_front_matter

_OWN_KEYS = {"alwayson", "model", "mode", "context", "allowedtools"}  # under `metadata` too
_KNOWN_KEYS = _OWN_KEYS | {"name", "description", "license", "compatibility", "metadata"}
_SWITCHES = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_TOOL = re.compile(r"""[^\s,;()\[\]"']++(?: *+\((?:[^()]++|\([^()]*+\))*+\)?)?""")
_PROSE = re.compile(r"^[ \t]*+[^\W_].*(?:\n[ \t]*+[^\W_].*)*", re.MULTILINE)


@dataclass(frozen=True)
class Written:
    name: str
    description: str
    body: str
    allowed_tools: tuple[str, ...] | None
    always_on: bool
    model: str | None
    mode: Literal["inline", "fork"]
    warnings: tuple[str, ...]


def decode(raw: bytes) -> str:
    """Text with plain line ends. Raises `ValueError` with the cause."""
    if len(raw) > limits.SKILL_BYTES:
        raise ValueError(
            f"is larger than {limits.SKILL_BYTES // 1024} KB; move detail into files beside it"
        )
    try:
        text = raw.decode(json.detect_encoding(raw)).encode().decode()
    except UnicodeError:
        raise ValueError("is not UTF-8 text; save it as UTF-8") from None
    if "\0" in text:
        raise ValueError("is not text; write the instructions in Markdown")
    return text.replace("\r\n", "\n").replace("\r", "\n")


# Kept by content and not by file time, so that no edit is ever missed.
@lru_cache(maxsize=512)
def parse_skill(text: str, skill_id: str) -> Written:
    """Raises `ValueError` with the cause."""
    front_matter, body = split_front_matter(text)
    body = body.strip("\n").rstrip()
    warnings: list[str] = []
    keys = _known_keys(front_matter or "", warnings)
    name = _line(keys.get("name", ""))
    if not name:
        warnings.append("it has no `name`, so its folder's is used")
    elif name != skill_id:
        warnings.append(f"its name, {name[:80]!r}, is unlike its folder's, which is its id")
    description = _description(_line(keys.get("description", "")), body, warnings)
    if not body:
        warnings.append("it has no instructions below its front matter")
    return Written(
        name[: limits.SKILL_NAME_CHARACTERS] or skill_id,
        description,
        body,
        _allowed_tools(keys.get("allowedtools"), warnings),
        _always_on(_line(keys.get("alwayson", "")), warnings),
        _model(_line(keys.get("model", "")), warnings),
        _mode(_line(keys.get("mode") or keys.get("context", "")), warnings),
        tuple(warnings),
    )


def opening_words(body: str) -> str:
    """The first paragraph of prose, else the first line."""
    found = _PROSE.search(body)
    return _line(found[0] if found else body.strip().partition("\n")[0].strip("#-* "))


def _known_keys(front_matter: str, warnings: list[str]) -> dict[str, Value]:
    keys: dict[str, Value] = {}
    unknown: list[str] = []
    for key, text in read_keys(front_matter):
        if _fold(key) not in _KNOWN_KEYS:
            unknown.append(f"`{key[:40]}`")
        elif _fold(key) == "metadata" and not any(own in _fold(text) for own in _OWN_KEYS):
            continue
        elif keys.setdefault(_fold(key), value := read_value(text)) != value:
            warnings.append(f"`{key}` is set twice, and the first counts")
    if unknown:
        warnings.append(f"unknown keys are ignored: {', '.join(unknown[: limits.PROBLEMS_SHOWN])}")
    if isinstance(metadata := keys.get("metadata"), dict):
        for key, value in metadata.items():
            if _fold(key) in _OWN_KEYS and value:
                keys.setdefault(_fold(key), value)
    # Dropping a limit that was indented by a slip would widen the skill.
    if "allowedtools" not in keys and re.search(
        r"""(?im)^[ \t{"']*+allowed[-_ ]?tools["']?[ \t]*:""", front_matter
    ):
        raise ValueError("`allowed-tools` is out of line; start it in the same column as `name`")
    return keys


def _description(written: str, body: str, warnings: list[str]) -> str:
    description = written or opening_words(body)
    if not description:
        raise ValueError("is empty; write a description and instructions")
    if not written:
        warnings.append("it has no `description`, so its opening words are used")
    most = limits.SKILL_DESCRIPTION_CHARACTERS
    if len(written) > most:
        warnings.append(f"its description has over {most:,} characters, and is cut there")
    return description if len(description) <= most else f"{description[: most - 1]}…"


def _allowed_tools(value: Value | None, warnings: list[str]) -> tuple[str, ...] | None:
    if value is None:
        return None
    listed = "" if isinstance(value, dict) else _line(value)
    found = (re.sub(r" ?\(", "(", entry, count=1) for entry in _TOOL.findall(listed))
    entries = tuple(dict.fromkeys(entry for entry in found if entry != "-"))
    if not entries and value != []:
        warnings.append("`allowed-tools` names no tool, so it allows none; list some or remove it")
    return entries


def _always_on(written: str, warnings: list[str]) -> bool:
    if written and written.lower() not in _SWITCHES:
        warnings.append("`always_on` is neither true nor false, so it is off")
    return _SWITCHES.get(written.lower(), False)


def _model(written: str, warnings: list[str]) -> str | None:
    if written.lower() in ("", "inherit"):
        return None
    if re.fullmatch(r"\w+:\S+", written) and len(written) <= limits.MODEL_NAME_CHARACTERS:
        return written
    warnings.append("its `model` is not written as `provider:name`, so the agent's is used")
    return None


def _mode(written: str, warnings: list[str]) -> Literal["inline", "fork"]:
    if written.lower() not in ("", "inline", "fork"):
        warnings.append("its `mode` is neither `inline` nor `fork`, so it runs inline")
    return "fork" if written.lower() == "fork" else "inline"


def _line(value: Value) -> str:
    if isinstance(value, dict):  # a text that starts on its own line and holds a colon
        value = " ".join(f"{key}: {text}" for key, text in value.items())
    return " ".join((value if isinstance(value, str) else ", ".join(value)).split())


def _fold(key: str) -> str:
    return re.sub(r"[-_ ]", "", key.lower())
