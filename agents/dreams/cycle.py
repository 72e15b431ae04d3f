"""One dream of one agent: gather, think, and commit everything or nothing."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from typing import TYPE_CHECKING, Literal
from zoneinfo import ZoneInfo

from ...core.errors import LookoutError
from ...memory import dreams
from ...memory.database import Transaction
from ...memory.dreams import Decision, DreamRecord, Status
from ..history import store_of
from ..model.choice import ModelChoice, chosen_model
from ..model.meter import Meter
from ..model.profile import STANDING_NOTES, read_profile
from ..model.work import spending_of
from ..turns import finish_in_thread, holding
from ..workspace import Workspace
from . import diary, prompts
from .candidates import ANALYSIS
from .deciding import decide, permits_of
from .locks import dream_lock
from .material import Material, gather
from .thinking import DIARY, Thinking, explained

if TYPE_CHECKING:
    from .asking import Asker

_LOOKS = [look.phase for look in prompts.LOOKS]


class _UnsavedError(Exception):
    """Takes back the transaction that it leaves."""


class Cycle:
    """The run lock is held only to begin and to commit, so runs never wait for its model."""

    def __init__(
        self,
        workspace: Workspace,
        name: str,
        dream_id: str,
        trigger: Literal["schedule", "manual", "preview"],
        clock: Callable[[], datetime],
        on_step: Callable[[str], object] = lambda _: None,
    ) -> None:
        self._workspace = workspace
        self._name = name
        self._clock = clock
        self._on_step = on_step
        self._store = store_of(workspace, name)
        self._record = DreamRecord(dream_id, trigger, clock())
        self._is_preview = trigger == "preview"
        self._thinking: Thinking | None = None

    async def dream(self) -> DreamRecord:
        """Whatever goes wrong is in the record. Raises only if it is cancelled."""
        async with holding(dream_lock(self._workspace, self._name)):
            try:
                async with holding(self._workspace.run_lock(self._name)):
                    material = await finish_in_thread(self._begin)
                thinking = await self._think(material)
                async with holding(self._workspace.run_lock(self._name)):
                    await finish_in_thread(lambda: self._commit(thinking))
            except asyncio.CancelledError:
                await self._end_early("interrupted", "it was cancelled")
                raise
            except Exception as error:
                await self._end_early("failed", explained(error))
        return self._record

    def _begin(self) -> Material:
        self._agent = agent = self._workspace.agent(self._name)
        self._record = replace(self._record, started=self._clock())
        if not self._is_preview:
            with self._store.writing() as transaction:
                dreams.begin(transaction, self._record)
        own = agent.dreams.model or agent.model
        self._choice = chosen_model(own, self._workspace.settings().model)
        with self._store.reading() as transaction:
            return gather(transaction, agent, self._record.started)

    async def _think(self, material: Material) -> Thinking:
        zone = ZoneInfo(self._agent.timezone)
        self._thinking = thinking = Thinking(material, self._record.started, zone, self._on_step)
        self._record = replace(self._record, new_evidence=len(material.unread))
        await asyncio.to_thread(thinking.analyse)
        if not (self._choice and (material.news or self._agent.dreams.quiet_days)):
            thinking.skip(*_LOOKS, DIARY)
            return thinking
        asker = await asyncio.to_thread(self._asker, self._choice)
        if material.news:
            await thinking.look_back(asker)
        else:
            thinking.skip(*_LOOKS)
        await thinking.write_diary(asker)
        return thinking

    def _asker(self, choice: ModelChoice) -> "Asker":
        from .asking import Asker

        workspace, agent = self._workspace, self._agent
        notes = read_profile(workspace.agent_dir(agent.name), [STANDING_NOTES])
        instructions = prompts.standing(agent.brief, agent.dreams.prompt, "".join(notes.values()))
        spending = spending_of(workspace, replace(agent, model=agent.dreams.model or agent.model))
        meter = Meter(choice, spending, self._record.started)
        return Asker(choice, workspace.secrets(), meter, instructions)

    def _commit(self, thinking: Thinking) -> None:
        agent = self._workspace.agent(self._name)
        if agent.access != self._agent.access:
            raise LookoutError("its access list was edited meanwhile, so nothing was saved")
        permits = permits_of(self._workspace, agent, self._clock())
        # A store that does not exist reads as an empty one in memory, which a preview may write to.
        is_absent = self._is_preview and not self._store.path.exists()
        opened = self._store.reading() if is_absent else self._store.writing()
        record = self._record
        with suppress(_UnsavedError), opened as transaction:
            if not self._is_preview and (stopped := self._if_stopped(transaction)):
                self._record = stopped
                return
            decisions = decide(transaction, thinking, permits)
            record = self._ended(thinking, decisions)
            if record.status == "failed":
                raise LookoutError(record.error)
            if self._is_preview:
                raise _UnsavedError
            if not any(one.error for one in record.phases if one.name != DIARY):
                dreams.mark_read(transaction, thinking.material.unread)
            dreams.put(transaction, record)
        self._record = record

    def _if_stopped(self, transaction: Transaction) -> DreamRecord | None:
        """A purge stops a dream under way, which holds the messages that it deleted."""
        found = dreams.starting_with(transaction, self._record.id)
        if not found:
            raise LookoutError("its store was replaced meanwhile, so nothing was saved")
        return None if found[0].status == "running" else found[0]

    def _ended(self, thinking: Thinking, decisions: tuple[Decision, ...]) -> DreamRecord:
        failed = [one for one in thinking.phases if one.error]
        errors = {one.error: [of.name for of in failed if of.error == one.error] for one in failed}
        has_result = (
            decisions
            or thinking.diary
            or any(one.status == "completed" and one.name != ANALYSIS for one in thinking.phases)
        )
        return replace(
            self._record,
            finished=self._clock(),
            status="completed" if not failed else "partial" if has_result else "failed",
            error="; ".join(f"{', '.join(names)}: {why}" for why, names in errors.items()) or None,
            phases=tuple(thinking.phases),
            decisions=decisions,
            diary=diary.entry(thinking, decisions),
            note=diary.note(thinking, decisions),
        )

    async def _end_early(self, status: Status, reason: str) -> None:
        if self._record.finished:  # cancelled while its commit went through
            return
        phases = tuple(self._thinking.phases) if self._thinking else ()
        self._record = replace(
            self._record, finished=self._clock(), status=status, error=reason, phases=phases
        )

        def store() -> None:
            if self._store.path.exists():  # the agent may have been renamed or removed
                with self._store.writing() as transaction:
                    if not self._if_stopped(transaction):
                        dreams.put(transaction, self._record)

        if not self._is_preview:
            with suppress(LookoutError, OSError):  # the next dream marks it instead
                await finish_in_thread(store)
