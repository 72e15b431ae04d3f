"""Edits to an access list that are not yet saved.

They are kept as a difference from the file, so all that they do not name stays as it is there.
"""

import hashlib
from dataclasses import dataclass, field
from typing import Any

from pydantic import BaseModel, ValidationError

from ....agents.access import Access
from ....connectors.mcp.row import McpRow, McpSource
from ....connectors.source import Source
from ....core import limits
from ....core.errors import UsageError
from .targets import AS_LISTED, OFF, Target, narrowest, target_of


def handle_of(source: Source) -> str:
    """Names a scope without its address, which may hold a key."""
    return hashlib.sha256(source.id.encode(errors="replace")).hexdigest()[:20]


def level_in(access: Access, target: Target) -> str:
    if not target.server:
        return access.level(target.row)
    grant = access.mcp and access.mcp.grants.get(target.server)
    return (grant.level or AS_LISTED) if grant else OFF


def sources_in(access: Access, target: Target) -> list[Source]:
    row = access.row(target.row)
    found = row.sources() if row else []
    return [one for one in found if not isinstance(one, McpSource) or one.server == target.server]


def row_in(access: Access, target: Target) -> Any:
    """A connection that is off counts as absent, so its old scopes never come back."""
    if target.kind == "connection" and level_in(access, target) == OFF:
        return None
    row = getattr(access, target.row)
    return row.root[target.server] if target.server else row


def source_at(target: Target, address: str) -> Source:
    """Raises `UsageError` for what a definition would refuse."""
    alone = Staged(Access(), {target.key: narrowest(target)}, added=[(target.key, address)])
    return sources_in(alone.access(), target)[0]


@dataclass
class Staged:
    saved: Access
    levels: dict[str, str] = field(default_factory=dict[str, str])  # by a target's key
    removed: set[str] = field(default_factory=set[str])  # handles of saved scopes
    added: list[tuple[str, str]] = field(default_factory=list[tuple[str, str]])  # key, address

    def level(self, target: Target) -> str:
        return self.levels.get(target.key) or level_in(self.saved, target)

    def kept(self, target: Target) -> list[Source]:
        return [one for one in sources_in(self.saved, target) if handle_of(one) not in self.removed]

    def new(self, target: Target) -> list[str]:
        return [address for key, address in self.added if key == target.key]

    def touched(self) -> list[Target]:
        keys = [*self.levels, *(key for key, _ in self.added)]
        for source in self.saved.sources():
            if handle_of(source) in self.removed:
                keys.append(_key_holding(self.saved, source))
        return [target_of(key) for key in dict.fromkeys(keys)]

    def set_level(self, target: Target, level: str) -> None:
        saved = level_in(self.saved, target)
        offered = {OFF, saved, *(one.value for one in target.levels if one.value != AS_LISTED)}
        if target.kind == "pages" or level not in offered:
            raise UsageError(f"{target.title} has no such level")
        self.levels.pop(target.key, None)
        if level != saved:
            self.levels[target.key] = level
        if level == OFF:
            self.removed |= set(map(handle_of, sources_in(self.saved, target)))
            self.added = [one for one in self.added if one[0] != target.key]

    def add(self, target: Target, address: str) -> None:
        if not target.scoping or (target.kind != "pages" and self.level(target) == OFF):
            raise UsageError(f"{target.title} is not on the list; add the connection first")
        source, now = source_at(target, address), self.access()
        if any(one.id == source.id for one in now.sources()):
            raise UsageError(f"this {target.scoping.noun} is on the list already")
        check_room(len(now.sources()) + 1)
        self.put_back(target, source)

    def put_back(self, target: Target, source: Source) -> None:
        """One that the file holds keeps its options."""
        if any(one.id == source.id for one in self.saved.sources()):
            self.removed.discard(handle_of(source))
        elif all(source_at(target, one).id != source.id for one in self.new(target)):
            address = source.scope.tool if isinstance(source, McpSource) else source.address
            self.added.append((target.key, address))

    def remove(self, target: Target, handle: str) -> None:
        if handle in map(handle_of, sources_in(self.saved, target)):
            self.removed.add(handle)
        self.added = [
            (key, address)
            for key, address in self.added
            if key != target.key or handle_of(source_at(target, address)) != handle
        ]
        if self.level(target) == AS_LISTED and not self._written(target):
            self.set_level(target, narrowest(target))  # a grant of nothing cannot be written

    def access(self) -> Access:
        """What saving would give. Each row is checked alone, so it may be over the scope limit."""
        access = self.saved
        for target in self.touched():
            written = self._written(target)
            if target.server:
                grants = (access.mcp.root if access.mcp else {}) | {target.server: written}
                written = {name: grant for name, grant in grants.items() if grant} or None
            try:
                checked = Access.model_validate({target.row: written})
            except ValidationError as error:
                raise UsageError(error.errors()[0]["msg"].removeprefix("Value error, ")) from None
            access = access.model_copy(update={target.row: getattr(checked, target.row)})
        return access

    def with_only_server(self, target: Target) -> Access:
        """So that listing one server's tools starts no other."""
        grant = row_in(access := self.access(), target)
        return access.model_copy(update={"mcp": grant and McpRow({target.server: grant})})

    def _written(self, target: Target) -> Any:
        level = self.level(target)
        scopes = [*(one.scope for one in self.kept(target)), *self.new(target)]
        if target.kind == "pages":
            return scopes or None
        if target.kind == "capability" and target.row != "shell":
            return level
        if target.kind == "connection" and level == OFF:
            return None
        written = _fields_of(row_in(self.saved, target))
        if level != AS_LISTED:
            written["level"] = level
        if level == "host" and not written.get("network"):
            written.pop("network", None)  # the real machine always has its own
        if target.scoping:
            written.pop(target.scoping.key, None)
            written |= {target.scoping.key: scopes} if scopes else {}
        return written


def check_room(scopes: int) -> None:
    if scopes > limits.SCOPES_PER_AGENT:
        raise UsageError(
            f"an agent holds at most {limits.SCOPES_PER_AGENT} scopes; "
            "remove one, or make a second agent for the rest"
        )


def _fields_of(row: BaseModel | None) -> dict[str, Any]:
    return {name: getattr(row, name) for name in row.model_fields_set} if row else {}


def _key_holding(access: Access, source: Source) -> str:
    if isinstance(source, McpSource):
        return f"mcp:{source.server}"
    return next(
        key
        for key in ("pages", "slack", "notion")
        if any(one.id == source.id for one in sources_in(access, target_of(key)))
    )
