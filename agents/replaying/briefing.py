"""Has the model work today's brief on a past run's evidence, with tools that only read."""

from collections.abc import Sequence
from dataclasses import replace

from ...connectors.brains.row import BrainsRow
from ...connectors.filling import Filler
from ...connectors.knowledge.row import KnowledgeRow
from ...connectors.source import Context
from ...connectors.tool import Bench
from ...core.errors import ModelError
from ...memory.evidence import Evidence
from ..access import Access
from ..approvals.gate import Gate
from ..definition import Agent
from ..history import store_of
from ..model.choice import ModelChoice
from ..model.transcript import Transcript
from ..model.work import Work
from ..reports.account import Account
from ..workspace import Workspace


def read_only(access: Access) -> Access:
    """Other rows would reach outside, or show the model what happened after the run."""
    return Access(
        knowledge=KnowledgeRow("read") if access.row("knowledge") else None,
        brains=BrainsRow("read") if access.row("brains") else None,
        goals=access.goals,
    )


class Briefing:
    def __init__(
        self, workspace: Workspace, agent: Agent, choice: ModelChoice, context: Context
    ) -> None:
        self.tokens = 0
        self._workspace, self._agent = workspace, agent
        self._choice, self._context = choice, context

    async def account_for(self, pending: Sequence[Evidence]) -> Account:
        """Raises `ModelError`."""
        workspace, name = self._workspace, self._agent.name
        agent = replace(self._agent, access=read_only(self._agent.access))
        bench = Bench(
            *(workspace.root, name, "replay", self._context, store_of(workspace, name)),
            self._agent.sources(),
            filler=Filler(agent.secrets, self._context.secrets),
        )
        gate, transcript = Gate(workspace, agent, bench, None), Transcript("replay", lambda _: None)
        if reason := gate.why_no_model():
            raise ModelError(reason)
        work = Work(
            *(workspace, agent, self._choice, bench, gate, transcript),
            is_attended=False,
            pending=pending,
        )
        try:
            return await work.do()
        finally:
            self.tokens += sum(one.input_tokens + one.output_tokens for one in transcript.steps)
