"""One run of one agent. flows/run.py takes it through its steps."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from typing import Self
from zoneinfo import ZoneInfo

from ..connectors.filling import Filler
from ..connectors.shared import Shared
from ..connectors.tool import Bench
from ..core.errors import LookoutError, ModelError, StoreError, UsageError
from ..memory import due, evidence, runs, sources, steps
from ..memory.database import Transaction
from ..memory.evidence import Evidence
from ..memory.outbox import Entry
from ..memory.runs import Check, RunRecord, Status, Trigger
from ..memory.sources import SourceState
from ..memory.store import AgentStore
from .approvals.gate import Gate
from .approvals.prompts import Prompter
from .model.choice import ModelChoice, chosen_model
from .model.transcript import Transcript
from .model.work import Work
from .observing import Observation
from .outboxes import Dispatch, new_report_id, report_entries
from .reading import commit, observe_sources
from .reporting import NO_ANSWER, Draft
from .reports.digest import Digest
from .results import Report, RunResult, SourceResult
from .routing import agent_targets
from .trends.remarks import stored_remarks
from .turns import acquire, finish_in_thread
from .workspace import Workspace


def utc_now() -> datetime:
    return datetime.now(UTC)


class Run:
    """Holds the agent's lock from entry to exit, and records a run that ends early as failed."""

    def __init__(
        self,
        workspace: Workspace,
        agent_name: str,
        run_id: str,
        shared: Shared,
        *,
        force: bool = False,
        trigger: Trigger = "manual",
        clock: Callable[[], datetime] = utc_now,
        on_source: Callable[[SourceResult], object] = lambda _: None,
        on_step: Callable[[str], object] = lambda _: None,
        prompter: Prompter | None = None,
    ) -> None:
        self._workspace = workspace
        self._name = agent_name
        self._shared = shared
        self._force = force
        self._clock = clock
        self._on_source = on_source
        self._prompter = prompter
        self._transcript = Transcript(run_id, on_step)
        self._draft: Draft | None = None
        self._lock = workspace.run_lock(agent_name)
        self._store = AgentStore(workspace.agent_data_dir(agent_name))
        self._record = RunRecord(run_id, trigger, clock())
        self._observations: list[Observation] = []
        self._pending: list[Evidence] = []
        self._servers_down: dict[str, str] = {}
        self._quiet_end: RunRecord | None = None

    async def __aenter__(self) -> Self:
        await acquire(self._lock)
        try:
            # Read under the lock: the agent may have been renamed or removed during the wait.
            await asyncio.to_thread(self._read_definition)
            self._record = replace(self._record, started=self._clock())
            self._context = await asyncio.to_thread(
                self._workspace.context, self._shared, self._record.started, self._name
            )
            self._states = await finish_in_thread(self._begin)
        except BaseException:
            self._lock.release()
            raise
        return self

    async def __aexit__(self, _kind: object, error: BaseException | None, _trace: object) -> None:
        try:
            if error is not None:
                with suppress(StoreError, OSError):  # the next run marks it instead
                    await finish_in_thread(lambda: self._record_failure(error))
        finally:
            self._lock.release()

    async def read_sources(self) -> list[SourceResult]:
        context = self._context
        self._observations = await observe_sources(
            *(self.agent, self._store, self._states, context, self._record.id),
            on_check=lambda check: self._on_source(SourceResult.of(check)),
        )
        self._pending = await finish_in_thread(
            lambda: commit(
                self.agent,
                self._store,
                self._observations,
                context.now,
                reports_anyway=self._anyway,
                if_quiet=self._end_quietly,
            )
        )
        return self._source_results()

    @property
    def has_news(self) -> bool:
        return bool(self._pending) or self._anyway

    @property
    def _anyway(self) -> bool:
        has_only_a_brief = self._model is not None and not self.agent.sources()
        return self._force or self.agent.report.when == "always" or has_only_a_brief

    async def write_report(self) -> Report | None:
        """None if the model found nothing worth reporting."""
        report_id = new_report_id()
        zone = ZoneInfo(self.agent.timezone)
        trends = await asyncio.to_thread(stored_remarks, self._store, self._pending, zone)
        draft = Draft(self._name, replace(self._digest(report_id), trends=trends), self._pending)
        # Notices alone, of a baseline or an unreadable source, leave a model nothing to judge.
        has_changes = any(
            one.triggers and (one.is_change or one.is_message) for one in self._pending
        )
        if self._model and (has_changes or self._anyway):
            draft = await self._with_model(draft, replace(self._work(self._model), trends=trends))
        self._draft = draft = await asyncio.to_thread(draft.with_leftovers, self._store)
        if draft.is_silent(self._record.id) and self.agent.report.when != "always":
            return None
        return await self._report(report_id, draft)

    async def answer(self, question: str) -> Report:
        """Takes the place of all other steps. It settles no evidence, and is delivered nowhere."""
        self._record = replace(self._record, trigger="ask")
        await finish_in_thread(self._begin)
        if not self._model:
            raise UsageError(f"`{self._name}` has no model to ask; set `model` in lookout.yaml")
        work = replace(self._work(self._model), question=question)
        if reason := await asyncio.to_thread(work.gate.why_no_model):
            raise UsageError(reason)
        report_id = new_report_id()
        digest = replace(self._digest(report_id), states=())
        draft = Draft(self._name, digest, (), await work.do())
        draft = replace(draft, waiting=await asyncio.to_thread(work.gate.waiting))
        report = await self._report(report_id, draft)
        if draft.is_silent(self._record.id):  # "Nothing changed" would pass for an answer
            report = replace(report, document=NO_ANSWER)

        def store() -> None:
            status = "partial" if self._servers_down else "success"
            record = replace(self._record, finished=self._clock(), status=status)
            with self._store.writing() as transaction:
                self._finish(transaction, record)

        await finish_in_thread(store)
        return report

    async def settle(self, report: Report | None) -> RunResult:
        if self._quiet_end and not self._draft:
            return RunResult(self._name, self._quiet_end, self._source_results(), None)
        status, draft = self._status(report), self._draft
        record = replace(
            self._record, finished=self._clock(), status=status, report=report and report.id
        )

        def store() -> None:
            entries = self._entries(report, draft) if report and draft else []
            with self._store.writing() as transaction:
                if draft:
                    steps.set_aside(transaction, record.id, draft.unimportant)
                    evidence.settle(transaction, record.report)
                if report:
                    transaction.insert("reports", [report])
                    steps.mark_counted(transaction)
                    due.enqueue(self._store, transaction, entries)
                self._finish(transaction, record)

        await finish_in_thread(store)
        return RunResult(self._name, record, self._source_results(), report)

    @property
    def has_deliveries_due(self) -> bool:
        return due.is_due(self._store, self._clock())

    def _read_definition(self) -> None:
        self.agent = self._workspace.agent(self._name)
        settings = self._workspace.settings()
        self._targets = agent_targets(self._workspace, self.agent, settings)
        self._model = chosen_model(self.agent.model, settings.model)

    def _work(self, model: ModelChoice) -> Work:
        workspace, agent = self._workspace, self.agent
        where = (workspace.root, self._name, self._record.id)
        filler = Filler(agent.secrets, self._context.secrets)
        bench = Bench(*where, self._context, self._store, agent.sources(), filler=filler)
        return Work(
            *(workspace, agent, model, bench, Gate(workspace, agent, bench, self._prompter)),
            self._transcript,
            is_attended=self._prompter is not None,
            pending=self._pending,
            withheld=[message for seen in self._observations for message in seen.withheld],
            down=self._servers_down,
        )

    async def _with_model(self, draft: Draft, work: Work) -> Draft:
        if reason := await asyncio.to_thread(work.gate.why_no_model):
            return replace(draft, why_digest=reason)
        try:
            return replace(draft, account=await work.do())
        except ModelError as error:
            self._record = replace(self._record, error=str(error))
            return replace(draft, why_digest=str(error))
        finally:
            for check in self._server_checks():
                self._on_source(SourceResult.of(check))

    async def _report(self, report_id: str, draft: Draft) -> Report:
        document = await asyncio.to_thread(draft.whole)
        writer = "model" if draft.account else "digest"
        return Report(report_id, self._record.id, self._clock(), writer, document)

    def _digest(self, report_id: str) -> Digest:
        states = [seen.state for seen in self._observations]
        return Digest.of(self.agent, states, f"lookout report {self._name} {report_id} --full")

    def _entries(self, report: Report, draft: Draft) -> list[Entry]:
        return report_entries(
            *(Dispatch(report.id, "report", report.created), self._name, self._targets),
            *(report.document, draft.reported, draft.part),
        )

    def _begin(self) -> dict[str, SourceState]:
        with self._store.writing() as transaction:
            runs.begin(transaction, self._record)
            return sources.load(transaction)

    def _end_quietly(self, transaction: Transaction) -> None:
        """With nothing to settle, the run is spared a transaction."""
        self._quiet_end = replace(self._record, finished=self._clock(), status=self._status(None))
        self._finish(transaction, self._quiet_end)

    def _record_failure(self, error: BaseException) -> None:
        if isinstance(error, asyncio.CancelledError | KeyboardInterrupt):
            reason = str(error) or "it was cancelled"  # a deadline says why
        elif isinstance(error, LookoutError | OSError):
            reason = str(error)
        else:
            reason = (
                f"Lookout itself failed ({type(error).__name__}); see this run's log in Prefect"
            )
        failed = replace(self._record, finished=self._clock(), status="failed", error=reason)
        with self._store.writing() as transaction:
            self._finish(transaction, failed)

    def _finish(self, transaction: Transaction, record: RunRecord) -> None:
        transaction.insert("steps", self._transcript.steps)
        transaction.insert("checks", self._server_checks())
        runs.finish(transaction, record)

    def _source_results(self) -> list[SourceResult]:
        checks = [*(seen.check for seen in self._observations), *self._server_checks()]
        return [SourceResult.of(check) for check in checks]

    def _server_checks(self) -> list[Check]:
        when = (self._record.id, self._record.started)
        return [
            Check(*when, f"mcp:{name}", name, name, "", "unreadable", why, None, 0, 0)
            for name, why in self._servers_down.items()
        ]

    def _status(self, report: Report | None) -> Status:
        if self._record.error or any(source.error for source in self._source_results()):
            return "partial"
        has_findings = report and self._draft and self._draft.has_own_news(self._record.id)
        return "success" if self._pending or has_findings else "no_change"
