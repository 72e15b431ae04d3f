"""Start a run or a dream, or put a question; follow it, and answer its prompts."""

import asyncio
import json
from collections.abc import AsyncIterator
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Request
from fastapi.responses import StreamingResponse
from prefect.client.schemas.objects import FlowRun
from pydantic import BaseModel

from ....agents.approvals.prompts import Answer
from ....agents.routing import Owner
from ....flows.ask import ask_agent
from ....flows.dream import dream_agent
from ....flows.insights import refresh_insights
from ....flows.runtime import Runtime
from ...operations.launching import create_run
from ..prompting import Follower, OpenPrompts
from . import TheRuntime

router = APIRouter()


async def _open_prompts(request: Request) -> OpenPrompts:
    return request.app.state.open_prompts


ThePrompts = Annotated[OpenPrompts, Depends(_open_prompts)]


class Following(BaseModel):
    agent: str
    attended: bool = False  # the caller will answer `prompt` events


class RunRequest(Following):
    force: bool = False


class AskRequest(Following):
    question: str


class DreamRequest(Following):
    preview: bool = False


class Reply(BaseModel):
    id: str
    answer: Answer | None  # None: go on unattended


@router.post("/runs")
async def start_run(
    request: RunRequest, runtime: TheRuntime, prompts: ThePrompts
) -> StreamingResponse:
    flow_run = await create_run(runtime, request.agent, force=request.force)
    return _follow(flow_run, request, runtime, prompts)


@router.post("/questions")
async def ask(request: AskRequest, runtime: TheRuntime, prompts: ThePrompts) -> StreamingResponse:
    parameters = {"agent": request.agent, "question": request.question}
    flow_run = await runtime.pool.create_run(ask_agent, request.agent, parameters)
    return _follow(flow_run, request, runtime, prompts)


@router.post("/dreams")
async def dream(
    request: DreamRequest, runtime: TheRuntime, prompts: ThePrompts
) -> StreamingResponse:
    parameters = {"agent": request.agent, "preview": request.preview}
    flow_run = await runtime.pool.create_run(dream_agent, request.agent, parameters)
    return _follow(flow_run, request, runtime, prompts)


@router.post("/insights")
async def refresh(runtime: TheRuntime, prompts: ThePrompts) -> StreamingResponse:
    flow_run = await runtime.pool.create_run(refresh_insights, "insights", {})
    return _follow(flow_run, Following(agent=""), runtime, prompts)


@router.post("/answers")
async def answer(reply: Reply, prompts: ThePrompts) -> dict[str, bool]:
    if awaited := prompts.pop(reply.id, None):
        awaited.set_result(reply.answer)
    return {"in_time": awaited is not None}


def _follow(
    flow_run: FlowRun, request: Following, runtime: Runtime, prompts: OpenPrompts
) -> StreamingResponse:
    """Answers with one JSON event a line. If the caller leaves, the run goes on unattended."""
    events: asyncio.Queue[dict[str, Any] | None] = asyncio.Queue()
    events.put_nowait({"event": "created", "run": str(flow_run.id)})
    follower = Follower(prompts, events.put_nowait)
    ended = runtime.worker.submit(
        flow_run, events.put_nowait, follower if request.attended else None
    )
    ended.add_done_callback(lambda _: events.put_nowait(None))

    async def lines() -> AsyncIterator[str]:
        is_delivering = False
        try:
            while event := await events.get():
                is_delivering |= event["event"] == "delivering"
                yield json.dumps(event) + "\n"
        finally:
            follower.leave()
        if is_delivering:
            await runtime.courier.wait_for(Owner("agent", request.agent))
        last = {"event": "ended", "run": str(flow_run.id), "message": ended.result().message}
        yield json.dumps(last) + "\n"

    return StreamingResponse(lines(), media_type="application/x-ndjson")
