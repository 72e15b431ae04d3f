"""Real proposals: the gate of an unattended run, over the real knowledge tools."""

import asyncio
import uuid
from dataclasses import replace
from datetime import UTC, datetime

from lookout.agents.approvals.gate import Gate
from lookout.agents.history import store_of
from lookout.connectors.shared import Shared
from lookout.connectors.tool import Bench
from support.workspaces import write_agent


def propose(workspace, tool, path, agent="acme", **arguments):
    """Gives the proposal that the call left waiting, if any."""
    if not workspace.agent_file(agent).exists():
        write_agent(workspace, agent, {"brief": "Watch.", "access": {"knowledge": "create"}})
    reading = {} if tool == "create" else {"knowledge_read": {"path": path}}
    writing = {f"knowledge_{tool}": {"path": path, **arguments}}
    return propose_calls(workspace, agent, reading | writing)


def propose_calls(workspace, agent, calls):
    async def call():
        async with Shared() as shared:
            defined, store = workspace.agent(agent), store_of(workspace, agent)
            context = workspace.context(shared, datetime.now(UTC))
            bench = Bench(workspace.root, agent, str(uuid.uuid4()), context, store, [])
            bench = replace(bench, held=shared)
            gate = Gate(workspace, defined, bench, None)
            tools = {one.name: one for one in defined.access.tools(bench)}
            for name, arguments in calls.items():
                await gate.call(tools[name], arguments)
            return next((one for one in gate.waiting() if one.run == bench.run), None)

    return asyncio.run(call())


def propose_a_price(workspace, new="$25"):
    """Gives the document, which still says $20."""
    document = workspace.root / "knowledge" / "plans.md"
    document.parent.mkdir(exist_ok=True)
    document.write_text("# Plans\n\nPro costs $20.\n")
    propose(workspace, "edit", "plans.md", old_text="$20", new_text=new)
    return document
