"""`allowed-tools`: which of the tools that an agent's rows have built a skill may call."""

import re
import shlex
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Any, NamedTuple

from ...connectors.shell.words import starts_with
from ...connectors.tool import Tool
from ...core.errors import ToolError


class Alias(NamedTuple):
    tools: tuple[str, ...]  # the first is the one that it cannot do without
    row: str  # as it is written to grant that one


_READS = ("knowledge_read", "knowledge_search", "knowledge_list", "knowledge_grep", "doc_read")
# An edit follows a read.
_EDIT = Alias(("knowledge_edit", "knowledge_read", "doc_edit", "doc_read"), "knowledge: update")
_LIST = Alias(("knowledge_list",), "knowledge: read")
_COMMANDS = ("shell_run", "host_run")
ALIASES = {
    "read": Alias(_READS, "knowledge: read"),
    "grep": Alias(("knowledge_grep", "knowledge_search"), "knowledge: read"),
    "glob": _LIST,
    "ls": _LIST,
    "edit": _EDIT,
    "multiedit": _EDIT,
    "write": Alias(("knowledge_create", *_EDIT.tools), "knowledge: create"),
    "webfetch": Alias(("web_fetch", "page_read"), "web: on"),
    "websearch": Alias(("web_search",), "web: on"),
    "bash": Alias(("shell_run", "host_*"), "shell: sandbox"),
}
_SCOPED = re.compile(r"([^()]+)\((.*)\)", re.DOTALL)


@dataclass(frozen=True)
class Entry:
    written: str
    name: str  # an alias, a row, or a tool; empty if the entry cannot be honoured
    words: tuple[str, ...] = ()  # of a command
    is_prefix: bool = False

    def names(self, tool: Tool) -> bool:
        if self.words:
            return tool.row == "shell" and tool.name in _COMMANDS
        patterns = ALIASES[self.name].tools if self.name in ALIASES else (self.name,)
        if tool.row == "mcp":  # `mcp__github` is the whole server
            patterns = (*patterns, f"{self.name}__*")
        name = tool.name.lower()
        return self.name == tool.row or any(fnmatchcase(name, one) for one in patterns)

    def admits(self, command: str) -> bool:
        if not self.words:
            return True
        return starts_with(command, self.words) and (
            self.is_prefix or _words(command) == self.words
        )


def read_entry(written: str) -> Entry:
    """A scope that cannot be kept to allows nothing, rather than the whole tool."""
    scoped = _SCOPED.fullmatch(written.strip())
    name, scope = (part.strip() for part in (scoped.groups() if scoped else (written, "*")))
    name = name.lower()
    if scope in ("*", "**"):
        return Entry(written, name)
    stem = re.sub(r"[:\s]\*\Z", "", scope)
    if name != "bash" or "*" in stem or not (words := _words(stem)):
        return Entry(written, "")
    return Entry(written, name, words, is_prefix=stem != scope)


class Allowance:
    """Entries add up. It only ever chooses among tools that exist."""

    def __init__(self, written: Iterable[str]) -> None:
        self._entries = [read_entry(one) for one in dict.fromkeys(written)]

    def offers(self, tool: Tool) -> bool:
        return any(entry.names(tool) for entry in self._entries)

    def check(self, tool: Tool, arguments: Mapping[str, Any]) -> None:
        naming = [entry for entry in self._entries if entry.names(tool)]
        if not any(entry.admits(str(arguments.get("command", ""))) for entry in naming):
            listed = ", ".join(entry.written for entry in naming)
            raise ToolError(
                f"`allowed-tools` lets this run only one simple command that fits {listed}, "
                "with no `;`, `|`, `&`, redirection or substitution"
            )


def _words(command: str) -> tuple[str, ...]:
    try:
        return tuple(shlex.split(command))
    except ValueError:
        return ()
