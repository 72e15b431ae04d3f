"""The `mcp` row of an access list. Light: the SDK loads only when a server is reached."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Literal, Self, cast

from pydantic import BeforeValidator, ConfigDict, Field, RootModel, model_validator

from ...core import limits
from ...core.definition import Definition
from ...memory.snapshot import Snapshot
from ..filling import PLACEHOLDER
from ..levels import spoken_level
from ..scope import Patterns, Scope
from ..source import Context, Known, Reading, Source
from ..tool import Bench, Opened, Tool
from ..web.keys import is_key, masked, stand_in
from .servers import by_server_name

ToolName = Annotated[str, Field(min_length=1, max_length=limits.MCP_TOOL_NAME_CHARACTERS)]


class McpCall(Scope):
    """A read-only call that is made on every run."""

    tool: ToolName
    arguments: dict[str, Any] = Field(default_factory=dict[str, Any])
    ignore: Patterns = ()
    strict: bool = False

    @property
    def key(self) -> str:
        if not self.arguments:
            return self.tool
        exact = json.dumps(self.arguments, sort_keys=True)
        return f"{self.tool}:{hashlib.sha256(exact.encode()).hexdigest()[:12]}"

    @model_validator(mode="before")
    @classmethod
    def _from_bare_name(cls, written: Any) -> Any:
        return {"tool": written.strip()} if isinstance(written, str) else written

    @model_validator(mode="after")
    def _names_no_secret(self) -> Self:
        if PLACEHOLDER.search(json.dumps(self.arguments)):
            raise ValueError(
                "`{{NAME}}` is not filled in a watched call; "
                "give the secret to the server, under its `env` or `headers` in lookout.yaml"
            )
        return self


@dataclass(frozen=True, eq=False)
class McpSource:
    server: str
    scope: McpCall

    @property
    def id(self) -> str:
        return f"mcp:{self.server}:{self.scope.key}"

    @property
    def address(self) -> str:
        given = ", ".join(
            f"{name}: {stand_in(str(value)) if is_key(name, str(value)) else masked(str(value))}"
            for name, value in self.scope.arguments.items()
        )
        return f"{self.server} {self.scope.tool}" + (f" ({given})" if given else "")

    @property
    def label(self) -> str:
        return self.scope.label or " ".join(self.address.split())[: limits.MCP_LABEL_CHARACTERS]

    @property
    def link(self) -> str:
        return ""  # a server's address is no page, and may be a secret

    @property
    def strict(self) -> bool:
        return self.scope.strict

    async def read(self, known: Known, context: Context) -> Reading:
        from .watching import watch

        return await watch(self.server, self.scope, known, context)

    async def compare(
        self, new: Snapshot, earlier: Sequence[Snapshot], context: Context
    ) -> Reading:
        from .watching import compare

        return await compare(self.scope, new, earlier, context)


class Grant(Definition):
    """What an agent may do with one server."""

    level: Literal["off", "read", "write"] | None = None  # None: only what `tools` names
    tools: tuple[ToolName, ...] | None = None
    watch: tuple[McpCall, ...] = ()

    @property
    def has_tools(self) -> bool:
        return bool(self.level or self.tools)

    @property
    def may_write(self) -> bool:
        return self.level == "write" or (self.level is None and bool(self.tools))

    def allows(self, tool: str, *, is_read_only: bool) -> bool:
        is_named = self.tools is None or tool in self.tools
        return self.has_tools and is_named and (is_read_only or self.may_write)

    @model_validator(mode="before")
    @classmethod
    def _from_bare_level_or_list(cls, written: Any) -> Any:
        if isinstance(written, str):
            level = spoken_level(written)
            if level in ("off", "read", "write"):
                return {"level": level}
        if not written or isinstance(written, str | bool):
            raise ValueError("write `read`, `write`, `off` or a list of tools, as in `[search]`")
        return written if isinstance(cast(object, written), dict | cls) else {"tools": written}

    @model_validator(mode="after")
    def _lists_each_call_once(self) -> Self:
        if self.tools == ():
            raise ValueError("`tools` lists no tool; name one, or remove the key")
        positions: dict[str, int] = {}
        for position, call in enumerate(self.watch, 1):
            if (first := positions.setdefault(call.key, position)) < position:
                raise ValueError(f"entries {first} and {position} of `watch` are the same call")
        return self


class McpRow(RootModel[Annotated[dict[str, Grant], BeforeValidator(by_server_name)]]):
    model_config = ConfigDict(frozen=True)

    @property
    def grants(self) -> dict[str, Grant]:
        return {name: grant for name, grant in self.root.items() if grant.level != "off"}

    @property
    def level(self) -> str:
        if not self.grants:
            return "off"
        return "write" if any(grant.may_write for grant in self.grants.values()) else "read"

    def sources(self) -> list[Source]:
        return [McpSource(name, call) for name, one in self.grants.items() for call in one.watch]

    def tools(self, bench: Bench) -> list[Tool]:
        """None until the row has been opened on this bench."""
        from .tools import Toolset

        return list(bench.held.use(Toolset).tools)

    async def open(self, bench: Bench) -> Opened:
        from .tools import Toolset

        return await bench.held.use(Toolset).open(self.grants, bench)
