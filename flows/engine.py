"""Prefect's flow engine, for a flow that shares its process with others."""

import asyncio
import logging
from collections.abc import Generator
from contextlib import contextmanager
from typing import Any

from prefect import Flow
from prefect.client.orchestration import PrefectClient
from prefect.client.schemas.objects import FlowRun, State
from prefect.flow_engine import AsyncFlowRunEngine
from prefect.states import Cancelled, Crashed

logger = logging.getLogger(__name__)


class _StoppableEngine(AsyncFlowRunEngine[..., Any]):
    claimed: FlowRun
    stop: asyncio.Future[str]
    outcome: State[Any] | None = None  # the first final state proposed; a crash may follow it

    async def create_flow_run(self, client: PrefectClient) -> FlowRun:
        """Handed a run at the outset, the engine spends a request on storing a retry policy."""
        return self.claimed

    @property
    def heartbeat_seconds(self) -> None:
        """Heartbeats serve automations, which are off, and cost a thread and four requests."""

    @contextmanager
    def setup_flow_run_suspension_request(self) -> Generator[Any]:
        # Lookout's flows never suspend, and watching for it costs each run a thread and a socket.
        yield self._get_flow_run_suspension_request()

    async def set_state(self, state: State[Any], force: bool = False) -> State[Any]:
        if state.is_final():
            self.outcome = self.outcome or state
        return await super().set_state(state, force)

    async def call_flow_fn(self) -> Any:
        # Cancelling the engine's own task would count as a crash, so the body gets one to itself.
        body = asyncio.create_task(self._body())
        try:
            await asyncio.wait([body, self.stop], return_when=asyncio.FIRST_COMPLETED)
        finally:
            body.cancel()
            await asyncio.wait([body])
        stopped = body.cancelled() and self.stop.done()
        await self.handle_success(
            Cancelled(message=self.stop.result()) if stopped else body.result()
        )

    async def _body(self) -> Any:
        try:
            return await self.flow.fn(**self.parameters or {})
        except (SystemExit, KeyboardInterrupt) as error:
            # Left to leave a task, these two would end the event loop and every other run.
            raise RuntimeError(f"the flow raised {error!r}") from error


async def execute(
    flow: Flow[..., Any], flow_run: FlowRun, stop: asyncio.Future[str]
) -> tuple[State[Any], bool]:
    """Run a claimed flow run to its end, or until `stop` is given a reason.

    Gives its final state, and whether Prefect's server already has that state.
    """
    engine = _StoppableEngine(
        flow=flow, flow_run=flow_run if flow.retries else None, parameters=flow_run.parameters
    )
    engine.claimed, engine.stop = flow_run, stop
    try:
        async with engine.start():
            while engine.is_running():
                async with engine.run_context():
                    await engine.call_flow_fn()
    except asyncio.CancelledError:
        raise
    except BaseException as error:  # Prefect's own signals are not Exceptions
        logger.exception("Run %s crashed", flow_run.id)
        engine.outcome = engine.outcome or Crashed(message=f"The run crashed: {error!r}")
    # A run that ended while the server was away did not crash, whatever the engine made of that.
    is_miscalled = engine.state.is_crashed() and engine.outcome and not engine.outcome.is_crashed()
    if engine.state.is_final() and not is_miscalled:
        return engine.state, True
    # The server refuses every state but Cancelled once Cancel was pressed, however late or early.
    return engine.outcome or Cancelled(message="Cancelled before it began."), False
