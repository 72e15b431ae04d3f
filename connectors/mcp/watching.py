"""One read of a watched call."""

import asyncio
import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any, cast

from ...core import limits
from ...core.errors import UnreadableError
from ...memory.snapshot import Snapshot
from ..answers import shortened
from ..isolation import Isolation
from ..source import Context, Known, Reading
from .comparing import CONTENT_TYPE, compare_answers, excerpt
from .offers import Offer, no_such_tool
from .row import McpCall
from .sessions import Sessions


async def watch(server: str, call: McpCall, known: Known, context: Context) -> Reading:
    async with context.shared.use(Sessions).join(server, context) as session:
        offer = watchable(server, call.tool, await session.offers())
        answer = await session.call(offer, _typed(call.arguments, offer.schema, offer.schema))
    if answer.is_error:
        said = shortened(" ".join(answer.text.split()), limits.MCP_ERROR_CHARACTERS)
        raise UnreadableError(f"`{call.tool}` failed on the MCP server `{server}`: {said}")
    snapshot = await asyncio.to_thread(_snapshot_of, answer.value)
    if snapshot.sha256 == known.latest_sha256:
        return Reading("unchanged")
    earlier = await asyncio.to_thread(known.load_snapshots)
    return await compare(call, snapshot, earlier, context)


async def compare(
    call: McpCall, snapshot: Snapshot, earlier: Sequence[Snapshot], context: Context
) -> Reading:
    isolation = context.shared.use(Isolation)
    if not earlier:
        begins = await isolation.call(excerpt, snapshot.body)
        return Reading("baseline", snapshot=snapshot, excerpt=begins)
    bodies = [one.body for one in (*earlier, snapshot)]
    found = await isolation.call(compare_answers, bodies, call.ignore, call.strict)
    outcome = "changed" if found.changes else "unchanged"
    return Reading(outcome, snapshot=snapshot, changes=found.changes, noise=found.noise)


def watchable(server: str, tool: str, offers: Mapping[str, Offer]) -> Offer:
    if tool not in offers:
        raise UnreadableError(no_such_tool(server, tool, offers))
    if not offers[tool].is_read_only:
        raise UnreadableError(
            f"the MCP server `{server}` does not mark `{tool}` as read-only, so it is not called "
            "on a schedule; watch a tool that is"
        )
    return offers[tool]


def _snapshot_of(value: Any) -> Snapshot:
    body = json.dumps(value, sort_keys=True, indent=1, ensure_ascii=False).encode()
    return Snapshot(body, CONTENT_TYPE, "")


def _typed(written: Any, schema: Any, root: dict[str, Any]) -> Any:
    """A definition's values are text until something says what they are. Here the schema does."""
    options = _options(schema, root)
    kinds = {str(kind) for one in options for kind in _listed(one.get("type", []))}
    if isinstance(written, dict):
        fields = {k: v for one in options for k, v in one.get("properties", {}).items()}
        pairs = cast(dict[str, Any], written).items()
        return {name: _typed(value, fields.get(name), root) for name, value in pairs}
    if isinstance(written, list) or (written is not None and kinds - {"null"} == {"array"}):
        entry = next((one["items"] for one in options if "items" in one), None)
        return [_typed(value, entry, root) for value in _listed(written)]
    if not isinstance(written, str) or "string" in kinds:
        return written
    word = written.strip().lower()
    if "boolean" in kinds:
        word = {"yes": "true", "on": "true", "no": "false", "off": "false"}.get(word, word)
    with suppress(ValueError):
        if isinstance(value := json.loads(word, parse_constant=str), int | float):
            return value
    return written


def _options(schema: Any, root: dict[str, Any], depth: int = 0) -> list[dict[str, Any]]:
    """A schema, with those that it refers to or offers a choice of."""
    if not isinstance(schema, dict) or depth > 3:
        return []
    own = cast(dict[str, Any], schema)
    others = [one for key in ("anyOf", "oneOf", "allOf") for one in own.get(key, ())]
    if "$ref" in own:
        defined: dict[str, Any] = root.get("$defs") or root.get("definitions") or {}
        others.append(defined.get(own["$ref"].rpartition("/")[2]))
    return [own, *(found for one in others for found in _options(one, root, depth + 1))]


def _listed(value: Any) -> list[Any]:
    return cast(list[Any], value) if isinstance(value, list) else [value]
