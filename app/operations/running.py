"""Run an agent, or put a question to it: on the service if it is up, or else on a temporary one."""

from collections.abc import Callable, Generator
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

from pydantic import TypeAdapter

from ...agents.approvals.prompts import Answer, Prompt
from ...agents.history import load_result, store_of
from ...agents.model.choice import chosen_model
from ...agents.results import Report, RunResult
from ...agents.routing import Owner, targets_of
from ...agents.workspace import Workspace
from ...core import limits
from ...core.errors import ServiceError, StoreError, UsageError
from ...memory import outbox
from ...memory.runs import RunRecord
from ..service.client import ServiceInfo, post, stream
from ..service.locks import service_or_turn

# Each has an `event`: `queued` (for the server), `starting` (a temporary one), `created` (the run),
# `waiting` (for the agent's previous run), `source` (a `SourceResult`'s fields), `step` (the
# model's, as `text`), `too_late` (a reply to a prompt), `answer` (to a question) or `delivering`.
OnEvent = Callable[[dict[str, Any]], None]
OnPrompt = Callable[[Prompt], Answer | None]  # None: the person will answer no more


def run_now(
    workspace: Workspace, name: str, *, force: bool, on_event: OnEvent, on_prompt: OnPrompt | None
) -> RunResult:
    targets_of(workspace, Owner("agent", name))  # refuses a wrong definition before a server starts
    with any_service(workspace, on_event) as service:
        return run_on(service, workspace, name, force=force, on_event=on_event, on_prompt=on_prompt)


def run_on(
    service: ServiceInfo,
    workspace: Workspace,
    name: str,
    *,
    force: bool,
    on_event: OnEvent,
    on_prompt: OnPrompt | None = None,
) -> RunResult:
    ended = follow(service, "/api/runs", {"agent": name, "force": force}, on_event, on_prompt)
    return _result(workspace, name, *ended)


def ask_now(
    workspace: Workspace, name: str, question: str, *, on_event: OnEvent, on_prompt: OnPrompt | None
) -> RunResult:
    targets_of(workspace, Owner("agent", name))
    if not chosen_model(workspace.agent(name).model, workspace.settings().model):
        raise UsageError(f"`{name}` has no model to ask; set `model` in lookout.yaml")
    if not question.strip():
        raise UsageError("the question is empty; put it in quotes after the agent's name")
    if len(question) > limits.QUESTION_CHARACTERS:
        raise UsageError(f"a question holds at most {limits.QUESTION_CHARACTERS:,} characters")
    request = {"agent": name, "question": question.encode(errors="replace").decode()}
    answers: list[Report] = []

    def keep_answer(event: dict[str, Any]) -> None:
        if event["event"] == "answer":
            answers.append(TypeAdapter(Report).validate_python(event["report"]))
        on_event(event)

    with any_service(workspace, on_event) as service:
        ended = follow(service, "/api/questions", request, keep_answer, on_prompt)
        return replace(_result(workspace, name, *ended), report=next(iter(answers), None))


def follow(
    service: ServiceInfo,
    path: str,
    request: dict[str, Any],
    on_event: OnEvent,
    on_prompt: OnPrompt | None,
) -> tuple[str, str | None]:
    """Gives the run's id, and the message of its final state."""
    for event in stream(service, path, request | {"attended": on_prompt is not None}):
        if event["event"] == "ended":
            return event["run"], event["message"]
        if event["event"] == "prompt" and on_prompt:
            reply = {"id": event["id"], "answer": on_prompt(Prompt(**event["prompt"]))}
            if not post(service, "/api/answers", reply)["in_time"]:
                on_event({"event": "too_late"})
        else:
            on_event(event)
    raise ServiceError("the service stopped during the run; what it had read is kept for the next")


@contextmanager
def any_service(workspace: Workspace, on_event: OnEvent) -> Generator[ServiceInfo]:
    with service_or_turn(workspace, lambda: on_event({"event": "queued"})) as service:
        if service:
            yield service
            return
        from ..service.lifecycle import temporary_service

        on_event({"event": "starting"})
        with temporary_service(workspace) as temporary:
            yield temporary


def _with_deliveries(workspace: Workspace, result: RunResult) -> RunResult:
    if not result.report:
        return result
    with store_of(workspace, result.agent).reading() as transaction:
        return replace(result, deliveries=outbox.of_report(transaction, result.report.id))


def _result(workspace: Workspace, name: str, run_id: str, message: str | None) -> RunResult:
    try:
        result = load_result(workspace, name, run_id)
    except StoreError as error:
        result, message = None, str(error)
    if result and result.record.finished:
        return _with_deliveries(workspace, result)
    now = datetime.now(UTC)  # it ended without a record of its own
    failed = RunRecord(run_id, "manual", now, finished=now, status="failed", error=message)
    return RunResult(name, failed, [], None)
