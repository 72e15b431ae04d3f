"""The `notion` row of an access list. Light: the SDK loads only when a page is read."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from pydantic import ConfigDict, field_validator, model_validator

from ...core.definition import Definition
from ...memory.snapshot import Snapshot
from ..scope import Patterns, Scope
from ..source import Context, Known, Reading, Source
from ..tool import Bench, Tool
from .ids import link_to, parse_id, title_in

_LEVELS = {"read": ("read", "on", "yes", "true"), "off": ("off", "no", "false")}
_WRITING = ("write", "update", "create", "edit", "insert", "append", "comment", "post", "full")
_NEVER_WRITES = (
    "Notion is read only, so its level is `read` or `off`; "
    "to send reports somewhere, use `report.deliver`"
)


class NotionPage(Scope):
    """A page or a database. Only Notion can tell which."""

    model_config = ConfigDict(hide_input_in_errors=True)

    url: str
    ignore: Patterns = ()
    strict: bool = False

    @property
    def notion_id(self) -> str:
        return parse_id(self.url)

    @model_validator(mode="before")
    @classmethod
    def _from_bare_link(cls, written: Any) -> Any:
        return {"url": written} if isinstance(written, str) else written

    @field_validator("url")
    @classmethod
    def _holds_an_id(cls, url: str) -> str:
        parse_id(url)
        return url.strip()


@dataclass(frozen=True, eq=False)
class NotionSource:
    scope: NotionPage

    @property
    def id(self) -> str:
        return f"notion:{self.scope.notion_id}"

    @property
    def address(self) -> str:
        return self.scope.url

    @property
    def label(self) -> str:
        # Ids that were made together begin alike, so the end tells them apart.
        page = self.scope
        return page.label or title_in(page.url) or f"Notion {page.notion_id[-8:]}"

    @property
    def link(self) -> str:
        return link_to(self.scope.notion_id)

    @property
    def strict(self) -> bool:
        return self.scope.strict

    async def read(self, known: Known, context: Context) -> Reading:
        from .watching import watch

        return await watch(self.scope, known, context)

    async def compare(
        self, new: Snapshot, earlier: Sequence[Snapshot], context: Context
    ) -> Reading:
        from .watching import compare_stored

        return await compare_stored(self.scope, new, earlier, context)


class NotionRow(Definition):
    model_config = ConfigDict(hide_input_in_errors=True)

    level: str = "read"
    pages: tuple[NotionPage, ...] = ()
    # Known only so that they are refused with directions:
    post: object = None
    write: object = None

    @property
    def is_on(self) -> bool:
        return self.level != "off"

    def sources(self) -> list[Source]:
        return [NotionSource(page) for page in self.pages if self.is_on]

    def tools(self, bench: Bench) -> list[Tool]:
        from .tools import notion_tools

        return notion_tools(self.pages, bench) if self.is_on else []

    @field_validator("post", "write")
    @classmethod
    def _never_writes(cls, _: object) -> None:
        raise ValueError(_NEVER_WRITES)

    @model_validator(mode="before")
    @classmethod
    def _from_bare_level(cls, written: Any) -> Any:
        if isinstance(written, list):
            raise ValueError("put the list under `pages`: `notion: {pages: [LINK]}`")
        return {"level": str(written)} if isinstance(written, str | bool) else written

    @field_validator("level")
    @classmethod
    def _only_reads(cls, written: str) -> str:
        level = written.strip().casefold()
        for name, spellings in _LEVELS.items():
            if level in spellings:
                return name
        if "/" not in level.replace("read/", "") and any(word in level for word in _WRITING):
            raise ValueError(_NEVER_WRITES)
        raise ValueError("write `notion: read`, `notion: off` or `notion: {pages: [LINK]}`")

    @field_validator("pages")
    @classmethod
    def _lists_each_page_once(cls, pages: tuple[NotionPage, ...]) -> tuple[NotionPage, ...]:
        if not pages:
            raise ValueError("`pages` lists no Notion page; add a link, or remove the key")
        positions: dict[str, int] = {}
        for position, page in enumerate(pages, 1):
            if (first := positions.setdefault(page.notion_id, position)) < position:
                raise ValueError(
                    f"entries {first} and {position} are the same Notion page; remove one"
                )
        return pages
