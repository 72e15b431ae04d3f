"""Every tool call of a run passes here: the guard, the decision, then a prompt or a proposal."""

import asyncio
import secrets
import time
from collections.abc import Iterator, Mapping
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Any, cast

from pydantic_core import to_jsonable_python

from ...connectors.tool import Bench, Tool, Write
from ...core import limits
from ...core.errors import DefinitionError, ToolError
from ...memory import proposals
from ...memory.proposals import Proposal
from ..definition import Agent
from ..guard import Guard
from ..turns import finish_in_thread
from ..workspace import Workspace
from .applying import apply_plan
from .arguments import as_write
from .policy import Decision, decide
from .prompts import EVERY_ANSWER, NO_GRANT, YES_OR_NO, Answer, Prompt, Prompter
from .trust import Entry, Trust


class Gate:
    def __init__(
        self, workspace: Workspace, agent: Agent, bench: Bench, prompter: Prompter | None
    ) -> None:
        self.guard = Guard(bench.ledger)  # the checker of findings shares its index
        self._agent = agent
        self._bench = bench
        self._prompter = prompter  # None: the run is unattended, or has become so
        self._trust = Trust(workspace.root)
        self._allowed: set[str] = set()  # for this run
        self._turn = asyncio.Lock()  # one prompt at a time, and each write sees the one before
        self._opened = time.monotonic()

    def why_no_model(self) -> str | None:
        try:
            self._trust.rules()
        except DefinitionError as error:
            return str(error)
        for switch in ("keep_going", "reads_without_asking"):
            if not (self._prompter or getattr(self._agent.approvals, switch)):
                return f"`{switch}` is off, and nobody is at a terminal to answer"
        return None

    async def may_go_on(self, summary: str) -> bool:
        if self._agent.approvals.keep_going:
            return True
        return await self._ask(Prompt(self._agent.name, None, summary, "", YES_OR_NO)) == "allow"

    def waiting(self) -> list[Proposal]:
        with self._bench.store.reading() as transaction:
            return proposals.waiting(transaction)

    async def call(self, tool: Tool, arguments: Mapping[str, Any]) -> str:
        plain = to_jsonable_python(arguments)
        await self._check(*_texts(plain), "\n".join(_texts(plain, keys=False)))
        decision = await self._decide(tool)
        if _is_write(tool) or decision == "ask":
            async with self._turn:
                write = await asyncio.to_thread(as_write, tool, plain)
                return await self._call_in_turn(tool, arguments, write)
        return await _run(tool, arguments)

    async def _call_in_turn(self, tool: Tool, arguments: Mapping[str, Any], write: Write) -> str:
        if tool.prepares:
            prepared = await tool.function(**arguments)
            if isinstance(prepared, str):  # there was nothing to change
                return prepared
            write = prepared
            # The added lines too, or a message could be put together over several edits.
            added = (line for line in write.preview.split("\n") if line.startswith("+"))
            await self._check(write.new_text, write.summary, "\n".join(added))
        earlier = await asyncio.to_thread(self._waiting_on, tool, write)
        note = self._why_review(tool, earlier)
        if await self._decide(tool, needs_review=bool(note)) == "ask":
            answers = NO_GRANT if note else EVERY_ANSWER
            prompt = Prompt(
                self._agent.name, tool.name, write.summary, write.preview, answers, note
            )
            if not (answer := await self._ask(prompt)):
                return await self._propose(tool, write, earlier)
            await self._decide(tool)  # a deny rule may have been written during the wait
            await self._heed(tool, answer)
            if not (tool.prepares or write == await asyncio.to_thread(as_write, tool, write.plan)):
                raise ToolError("its files changed while the person was asked; call it again")
        if not tool.prepares:
            await self._retire(earlier)  # first, or a call that is cut short could be made again
            return await _run(tool, arguments)
        outcome = await apply_plan(self._agent, tool.row, write.plan, self._bench)
        await self._retire(earlier)
        return outcome

    async def _check(self, *texts: str) -> None:
        if self._bench.ledger.withheld:
            await asyncio.to_thread(lambda: [self.guard.check(text) for text in set(texts)])

    async def _decide(self, tool: Tool, *, needs_review: bool = False) -> Decision:
        try:
            rule = await asyncio.to_thread(self._trust.rule_for, self._agent.name, tool, self._now)
        except DefinitionError:
            raise ToolError("trust.json is broken, so no tool runs until it is mended") from None
        rule = rule or ("allow" if tool.grant_name in self._allowed else None)
        decision = decide(tool.risk, rule, self._agent.approvals, needs_review=needs_review)
        if decision == "deny":
            raise ToolError(f"a rule in trust.json denies `{tool.name}`; do not call it again")
        return decision

    def _why_review(self, tool: Tool, earlier: Proposal | None) -> str:
        if tool.risk == "high":
            return "This is high risk, so it asks every time."
        if _is_write(tool) and self._bench.ledger.withheld:
            return "This run has read Slack messages that may not be kept, so every write asks."
        return f"This includes proposal {earlier.id}, which was waiting." if earlier else ""

    async def _ask(self, prompt: Prompt) -> Answer | None:
        if not self._prompter:
            return None
        answer = await self._prompter.ask(prompt)
        if answer not in prompt.answers:
            self._prompter = None
            return None
        return answer

    async def _heed(self, tool: Tool, answer: Answer) -> None:
        lasting = {
            "allow_briefly": Entry("allow", self._now + timedelta(minutes=limits.GRANT_MINUTES)),
            "allow_always": Entry("allow"),
            "deny_always": Entry("deny"),
        }
        if entry := lasting.get(answer):
            name = tool.full_name if entry.rule == "deny" else tool.grant_name
            await finish_in_thread(lambda: self._trust.remember(self._agent.name, name, entry))
        if answer == "allow_run":
            self._allowed.add(tool.grant_name)
        if answer in ("deny", "deny_always"):
            raise ToolError("the person denied this, so it was not done; do not try another way")

    async def _propose(self, tool: Tool, write: Write, earlier: Proposal | None) -> str:
        if not _is_write(tool):
            raise ToolError(f"`{tool.name}` must ask first, and nobody is there to answer")
        others = [name for name in earlier.tools if name != tool.name] if earlier else []
        proposal = Proposal(
            *(secrets.token_hex(4), self._bench.run, self._now, tool.row, [*others, tool.name]),
            *(tool.prepares, write.subject, write.summary, write.preview, write.plan),
            grant_name="" if self._why_review(tool, None) else tool.grant_name,
        )
        if earlier and replace(proposal, **_identity(earlier)) == earlier:
            proposal = earlier  # its id may already be in a report
        else:
            await finish_in_thread(lambda: self._store(proposal))
        return (
            f"Not done yet: proposal {proposal.id} ({write.summary}) waits for a person's "
            "approval. Go on with the task, and do not say that the change was made."
        )

    def _store(self, proposal: Proposal) -> None:
        most = limits.PROPOSALS_WAITING
        with self._bench.store.writing() as transaction:
            proposals.add(transaction, proposal)
            if proposals.count_waiting(transaction) > most:
                raise ToolError(f"{most} proposals wait already; a person must decide some first")

    def _waiting_on(self, tool: Tool, write: Write) -> Proposal | None:
        with self._bench.store.reading() as transaction:
            return proposals.waiting_on(transaction, tool.row, write.subject)

    async def _retire(self, earlier: Proposal | None) -> None:
        def write(proposal: Proposal) -> None:
            with self._bench.store.writing() as transaction:
                proposals.replace_open(transaction, proposal.row, proposal.subject)

        if earlier:
            await finish_in_thread(lambda: write(earlier))

    @property
    def _now(self) -> datetime:
        """The run's own clock, moved on by the time that has passed."""
        return self._bench.context.now + timedelta(seconds=time.monotonic() - self._opened)


def _is_write(tool: Tool) -> bool:
    return tool.risk != "low" or tool.prepares or tool.writes


async def _run(tool: Tool, arguments: Mapping[str, Any]) -> str:
    answer = await tool.function(**arguments)
    if isinstance(answer, Write):
        raise TypeError(f"`{tool.name}` returned a Write, but is not marked as preparing one")
    return answer


def _identity(proposal: Proposal) -> dict[str, Any]:
    return {"id": proposal.id, "run": proposal.run, "created": proposal.created}


def _texts(value: object, *, keys: bool = True) -> Iterator[str]:
    if isinstance(value, dict):
        mapping = cast(dict[str, object], value)
        yield from mapping if keys else ()
        value = list(mapping.values())
    if isinstance(value, list):
        for item in cast(list[object], value):
            yield from _texts(item, keys=keys)
    else:
        yield str(value)
