"""Chromium's DevTools protocol, for what Playwright does not offer."""

from collections.abc import Callable
from functools import cache
from importlib.resources import files
from typing import Any, Self

from playwright.async_api import Error, Page


@cache
def script(name: str) -> str:
    """The source of the one function in a file of this package."""
    return files(__package__ or "").joinpath(f"{name}.js").read_text(encoding="utf-8")


class DevTools:
    def __init__(self, session: Any, frame: str) -> None:
        self._session = session
        self.frame = frame  # the id of the top one

    @classmethod
    async def attach(cls, page: Page) -> Self:
        session: Any = await page.context.new_cdp_session(page)
        tree = await session.send("Page.getFrameTree")
        return cls(session, tree["frameTree"]["frame"]["id"])

    def on(self, event: str, handler: Callable[[dict[str, Any]], object]) -> None:
        self._session.on(event, handler)

    async def send(self, method: str, **parameters: object) -> dict[str, Any]:
        return await self._session.send(method, parameters)

    async def call(self, name: str, *arguments: float) -> Any:
        """Runs a script where the page cannot redefine what it uses."""
        world = await self.send("Page.createIsolatedWorld", frameId=self.frame, worldName="lookout")
        answer = await self.send(
            "Runtime.callFunctionOn",
            functionDeclaration=script(name),
            executionContextId=world["executionContextId"],
            arguments=[{"value": value} for value in arguments],
            returnByValue=True,
        )
        if "exceptionDetails" in answer:
            raise Error(f"{name}.js failed")
        return answer["result"].get("value")
