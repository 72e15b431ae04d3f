"""One request to the console: what a page may use, and how it answers."""

import asyncio
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property
from typing import TYPE_CHECKING, Annotated, Literal
from urllib.parse import quote
from zoneinfo import ZoneInfo

from fastapi import Depends, Request
from fastapi.responses import HTMLResponse, RedirectResponse
from starlette.datastructures import FormData

from ...agents.workspace import Workspace
from ...core import limits
from ...core.errors import LookoutError
from ..operations.board import Board
from ..operations.launching import Launches
from ..operations.skill_catalogue import Catalogue
from .address import Address
from .templating import templates

if TYPE_CHECKING:
    from ...flows.runtime import Runtime

Tone = Literal["good", "warn", "bad"]

_NOTICE_CHARACTERS = 300  # it travels in the cookie


@dataclass(frozen=True)
class Setup:
    runtime: "Runtime"
    address: Address
    prefect_url: str
    password: str = field(repr=False)
    board: Board
    catalogue: Catalogue = field(default_factory=Catalogue)
    launches: Launches = field(default_factory=Launches)
    guessing: asyncio.Lock = field(default_factory=asyncio.Lock)  # one password at a time


@dataclass(frozen=True)
class Visit:
    request: Request
    setup: Setup
    form: FormData  # empty unless something was posted
    now: datetime

    @property
    def runtime(self) -> "Runtime":
        return self.setup.runtime

    @property
    def workspace(self) -> Workspace:
        return self.runtime.host.workspace

    @property
    def board(self) -> Board:
        return self.setup.board

    @property
    def form_token(self) -> str:
        """Empty unless the visitor is signed in."""
        return self.request.session.get("form_token", "")

    @cached_property
    def zone(self) -> ZoneInfo:
        try:
            return ZoneInfo(self.workspace.timezone())
        except LookoutError:  # the home page tells of it
            return ZoneInfo("UTC")

    def field(self, name: str) -> str:
        return next(reversed(self.fields(name)), "")

    def fields(self, name: str) -> list[str]:
        """Browsers send every line end as CRLF."""
        return [str(value).replace("\r\n", "\n") for value in self.form.getlist(name)]

    def run_url(self, run: str) -> str:
        return f"{self.setup.prefect_url}/runs/flow-run/{quote(run, safe='')}"

    def page(self, template: str, /, *, status: int = 200, **values: object) -> HTMLResponse:
        return HTMLResponse(templates().get_template(template).render(values, visit=self), status)

    def go(self, path: str, said: str = "", tone: Tone = "good") -> RedirectResponse:
        """After a write. The next page shows what was `said`, once."""
        if self.form_token and self.request.method == "POST":
            self.board.note_write()
        if said:
            self.request.session["notice"] = [tone, said[:_NOTICE_CHARACTERS]]
        return RedirectResponse(path, 303)

    def take_notice(self) -> list[str] | None:
        return self.request.session.pop("notice", None)


async def visit_of(request: Request) -> Visit:
    form = await request.form(
        max_files=0, max_fields=limits.FORM_FIELDS, max_part_size=limits.REQUEST_BYTES
    )
    return Visit(request, request.app.state.setup, form, datetime.now(UTC))


TheVisit = Annotated[Visit, Depends(visit_of)]
