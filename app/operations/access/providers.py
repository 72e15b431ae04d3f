"""Whether a workspace is connected to a provider. No secret leaves this module."""

import asyncio
from contextlib import aclosing
from datetime import UTC, datetime

from ....agents.workspace import Workspace
from ....connectors.notion.errors import TOKEN as NOTION_TOKEN
from ....connectors.shared import Shared
from ....connectors.slack.errors import TOKEN as SLACK_TOKEN
from ....connectors.source import Context
from ....core import limits
from ....core.errors import UnreadableError
from .targets import Target

TOKENS = {"slack": SLACK_TOKEN, "notion": NOTION_TOKEN}


def is_connected(workspace: Workspace, target: Target) -> bool:
    if target.server:
        return target.server in workspace.settings().mcp
    return workspace.secrets().find(TOKENS[target.row]) is not None


async def try_connection(workspace: Workspace, target: Target) -> str:
    """Says what answered, or raises `LookoutError`."""
    try:
        async with Shared() as shared, asyncio.timeout(limits.CONNECTION_TEST_SECONDS):
            return await _ask(target, workspace.context(shared, datetime.now(UTC)))
    except TimeoutError:
        raise UnreadableError(f"{target.title} is too slow to answer; try again later") from None


async def _ask(target: Target, context: Context) -> str:
    if target.server:
        from ....connectors.mcp.sessions import Session

        async with aclosing(Session(target.server, context)) as session:
            return f"`{target.server}` answers, and offers {len(await session.offers())} tools."
    if target.row == "notion":
        from ....connectors.notion.api import connect

        await connect(context).me()
        return "Notion accepts the token."
    from ....connectors.slack.api import SlackApi
    from ....connectors.slack.checking import missing_scopes

    identity = await SlackApi(context, patient=False).identity()
    if missing := missing_scopes(identity):
        raise UnreadableError(
            f"the Slack app lacks {', '.join(missing)}; add that as in step 2, and reinstall it"
        )
    return f"The token works in {identity.team}."
