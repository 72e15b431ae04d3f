"""Compares stored snapshots with the function that each kind of source uses in a run."""

from collections.abc import Sequence
from typing import cast

from ...connectors.comparison.result import Comparison
from ...connectors.isolation import Isolation, TooSlowError
from ...connectors.mcp import comparing as mcp
from ...connectors.mcp.row import McpCall
from ...connectors.notion.row import NotionPage
from ...connectors.web.examining import Baseline, Extraction, examine
from ...connectors.web.page import Page
from ...memory.snapshot import Snapshot
from .notion import examine_notion

Kept = Page | NotionPage | McpCall  # the scopes whose sources keep snapshots


async def compare_stored(
    scope: Kept, new: Snapshot, earlier: Sequence[Snapshot], isolation: Isolation
) -> Baseline | Comparison:
    try:
        if isinstance(scope, Page):
            options = {name: getattr(scope, name) for name in Extraction.__annotations__}
            extraction = cast(Extraction, options)
            return await isolation.call(examine, new, earlier, extraction, new_rules=False)
        if isinstance(scope, NotionPage):
            return await isolation.call(
                examine_notion, new, earlier[-1:], scope.ignore, scope.strict
            )
        if not earlier:
            return Baseline(await isolation.call(mcp.excerpt, new.body))
        bodies = [one.body for one in (*earlier, new)]
        return await isolation.call(mcp.compare_answers, bodies, scope.ignore, scope.strict)
    except TooSlowError as error:
        hint = "; in `ignore`, avoid a repeat inside a repeat, such as (a+)+" * bool(scope.ignore)
        raise TooSlowError(f"{error}{hint}") from None
