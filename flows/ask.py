"""The ask flow: one question to an agent, under its own access."""

from pathlib import Path
from typing import Any

from prefect import flow, get_run_logger
from prefect.client.schemas.objects import State
from prefect.states import Completed, Failed
from pydantic_core import to_jsonable_python

from ..agents.routing import Owner
from ..core.errors import LookoutError
from .hosting import hosted
from .run import prepare_run


@flow(name="ask", flow_run_name="{agent}", persist_result=False, result_storage=Path("unused"))
async def ask_agent(agent: str, question: str) -> State[Any]:
    """Put a question to an agent. The answer is delivered nowhere, and settles no change."""
    try:
        async with hosted(Owner("agent", agent)) as host, prepare_run(host, agent) as run:
            answer = await run.answer(question)
        # No store keeps an answer, so it travels to whoever asked.
        host.progress({"event": "answer", "report": to_jsonable_python(answer)})
        return Completed(message=answer.title)
    except (LookoutError, OSError) as error:
        get_run_logger().error("%s", error)
        return Failed(message=str(error))
