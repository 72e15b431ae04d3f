"""The "Tools and access" list as a part of a form.

The form carries the staged edits, and the server keeps none. A button that is not Save names what
it does in `do`, and is answered with the same page.
"""

import asyncio
from dataclasses import dataclass, field, replace

from ...agents.definition import Agent
from ...connectors.web.source import PageSource
from ...core import limits
from ...core.errors import UsageError
from ..operations.access.concealing import safe_to_echo
from ..operations.access.listing import Listing, ShownTool, listing
from ..operations.access.previewing import Preview, preview
from ..operations.access.providers import is_connected
from ..operations.access.staging import Staged, check_room, handle_of, source_at, sources_in
from ..operations.access.targets import OFF, PAGES, Target, narrowest, target_of
from ..operations.granting import tools_of_servers
from .visit import Visit


@dataclass
class AccessForm:
    visit: Visit
    agent: Agent
    staged: Staged
    typed: dict[str, str] = field(default_factory=dict[str, str])  # to add, by a target's key
    problems: dict[str, str] = field(default_factory=dict[str, str])  # likewise
    question: tuple[Target, str] | None = None  # about removing this last scope
    preview: Preview | None = None
    server_tools: dict[str, tuple[list[ShownTool], list[str]]] = field(
        default_factory=dict[str, tuple[list[ShownTool], list[str]]]
    )

    @classmethod
    def posted(cls, visit: Visit, agent: Agent) -> "AccessForm":
        """The edits are laid over the file as it is now, which may not be as the form saw it."""
        form = cls(visit, agent, Staged(agent.access))
        staged = form.staged
        staged.removed = {*visit.fields("removed")} & {*map(handle_of, agent.sources())}
        for name in visit.form:
            kind, _, key = name.partition(".")
            if kind == "level" and visit.field(name) != visit.field(f"was.{key}"):
                staged.set_level(target_of(key), visit.field(name))
            elif kind == "add" and visit.field(name).strip():
                form.typed[key] = visit.field(name)
        check_room(len(added := visit.fields("added")))
        for entry in added:
            key, _, address = entry.partition(" ")
            target = target_of(key)
            if target is PAGES or (target.scoping and staged.level(target) != OFF):
                staged.put_back(target, source_at(target, address))
        return form

    @property
    def is_saving(self) -> bool:
        return self.visit.field("do") in ("", "save")

    @property
    def differs(self) -> bool:
        return bool(self.staged.touched() or self.typed)

    def shown(self) -> Listing:
        return listing(self.visit.workspace, self.agent, self.staged)

    def echoed(self, key: str) -> str:
        return safe_to_echo(self.typed.get(key, ""))

    def add_typed(self, only: str = "") -> None:
        """Saving does this too, so that an address which was typed and not added is not lost."""
        for key, address in list(self.typed.items()):
            target = target_of(key)
            if only not in ("", key):
                continue
            try:
                if target is PAGES or self.staged.level(target) != OFF:
                    self.staged.add(target, address)
                del self.typed[key]
            except UsageError as error:
                self.problems[key] = str(error)

    async def act(self) -> None:
        verb, key, handle = [*self.visit.field("do").split(" ", 2), "", ""][:3]
        if verb == "preview":
            await self._preview(handle)
        elif verb == "add":
            await asyncio.to_thread(self.add_typed, key)
        elif key:
            await asyncio.to_thread(self._change, verb, target_of(key), handle)

    def _change(self, verb: str, target: Target, handle: str) -> None:
        listed = [*map(handle_of, sources_in(self.staged.access(), target))]
        if verb == "connect" and is_connected(self.visit.workspace, _connection(target)):
            self.staged.set_level(target, narrowest(target))
        elif verb == "drop":
            self.staged.set_level(_connection(target), OFF)
        elif verb == "remove" and target.kind == "connection" and listed == [handle]:
            self.question = target, handle
        elif verb in ("remove", "unscope"):
            self.staged.remove(target, handle)
        elif verb == "tools" and target.server:
            alone = replace(self.agent, access=self.staged.with_only_server(target))
            tools, warnings = tools_of_servers(self.visit.workspace, alone)
            self.server_tools[target.key] = [*map(ShownTool.of, tools)], warnings

    async def _preview(self, handle: str) -> None:
        listed = {handle_of(one): one for one in sources_in(self.staged.access(), PAGES)}
        source = listed.get(handle)
        if source is None and PAGES.key not in self.typed:
            self.problems[PAGES.key] = "type the address of a page to preview it"
        elif source is None:
            try:
                source = source_at(PAGES, self.typed[PAGES.key])
            except UsageError as error:
                self.problems[PAGES.key] = str(error)
        if isinstance(source, PageSource):
            shared = self.visit.runtime.host.shared
            self.preview = await preview(self.visit.workspace, self.agent, source.page, shared)

    @property
    def most_scopes(self) -> int:
        return limits.SCOPES_PER_AGENT


def _connection(target: Target) -> Target:
    if target.kind != "connection":
        raise UsageError(f"{target.title} is not a connection")
    return target
