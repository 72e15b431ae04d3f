"""The doctor's look at the browser, for agents with pages that need one."""

import asyncio
from collections.abc import Iterator
from contextlib import aclosing

from ...connectors.web.page import Page
from ...connectors.web.rendering.chromium import find_chromium, is_sandboxed
from .doctor import Examined, Finding


def examine_browser(examined: Examined) -> Iterator[Finding]:
    scopes = (source.scope for agent in examined.agents for source in agent.sources())
    if not any(isinstance(scope, Page) and scope.render for scope in scopes):
        return
    setting = examined.workspace.settings().browser
    program, sandbox = find_chromium(setting, examined.workspace.root), is_sandboxed(setting)
    version = asyncio.run(_version(program, sandbox))
    yield Finding("ok", f"Chromium {version} starts from {program}")
    if not sandbox:
        fix = (
            "run Lookout as a user other than root" if setting.sandbox else "drop `sandbox: false`"
        )
        yield Finding("warning", "pages' scripts run outside Chromium's sandbox", fix)


async def _version(program: str, sandbox: bool) -> str:
    from ...connectors.web.rendering.browser import SharedBrowser

    async with (
        aclosing(SharedBrowser()) as shared,
        shared.turn(program, sandbox=sandbox) as browser,
    ):
        return browser.version
