"""The `knowledge` row as a definition gives it. Light to import."""

from typing import TYPE_CHECKING, Any

from ..levels import LevelRow

if TYPE_CHECKING:
    from ..tool import Bench, Tool


class KnowledgeRow(LevelRow):
    levels = ("read", "update", "create")
    choices = (
        "the level of `knowledge` is `off`, `read`, `update` (also edit documents) "
        "or `create` (also add, move and delete them)"
    )

    def tools(self, bench: "Bench") -> "list[Tool]":
        if self.level == "off":
            return []
        from .tools import build_tools

        return build_tools(bench, self.level)

    async def apply(self, plan: dict[str, Any], bench: "Bench") -> str:
        import asyncio

        from .applying import apply_plan
        from .doc_edit import result_of
        from .journal import Journal
        from .plan import Plan

        journal = Journal(bench.root, bench.store.folder)
        planned, now = Plan(**plan), bench.context.now
        edited = await result_of(bench, journal.folder, planned)
        return await asyncio.to_thread(apply_plan, planned, self.level, journal, now, edited)
