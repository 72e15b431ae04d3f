"""Hands the searching and indexing of Brains to the service if it is up, else does it here."""

from collections.abc import Callable, Generator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from ...agents.workspace import Workspace
from ...core.errors import LookoutError
from ..service.client import post, service_info, stream
from .terminal import error_console

if TYPE_CHECKING:
    from asyncio import Runner

    from ...connectors.shared import Shared

Search = Callable[[str], list[dict[str, Any]]]


@contextmanager
def searching(workspace: Workspace, name: str, limit: int) -> Generator[Search]:
    if not workspace.knows(name):
        raise workspace.unknown_agent(name)
    if service := service_info(workspace):
        request = {"agent": name, "limit": limit}
        yield lambda query: post(service, "/api/brains/search", request | {"query": query})["found"]
        return
    from ..operations.recalling import search_brains

    with _in_process() as (runner, shared):
        yield lambda query: runner.run(search_brains(workspace, shared, name, query, limit))


def index_with_progress(workspace: Workspace, name: str) -> str | None:
    """Gives why it could not finish, if so."""
    from rich.progress import MofNCompleteColumn, Progress

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    is_hidden = not error_console.is_terminal
    with Progress(*columns, console=error_console, transient=True, disable=is_hidden) as bar:
        task = bar.add_task("Indexing", total=None)
        try:
            return _index(
                workspace, name, lambda done, total: bar.update(task, completed=done, total=total)
            )
        except LookoutError as error:
            return str(error)
        except KeyboardInterrupt:
            return "it was interrupted"


def _index(workspace: Workspace, name: str, on_progress: Callable[[int, int], None]) -> str | None:
    if service := service_info(workspace):
        for event in stream(service, "/api/brains/index", {"agent": name}):
            if "error" in event:
                return event["error"]
            on_progress(event["done"], event["total"])
        return "the service stopped"
    from ..operations.recalling import index_brains

    with _in_process() as (runner, shared):
        return runner.run(index_brains(workspace, shared, name, on_progress))


@contextmanager
def _in_process() -> "Generator[tuple[Runner, Shared]]":
    from asyncio import Runner

    from ...connectors.shared import Shared

    with Runner() as runner:
        shared = Shared()
        try:
            yield runner, shared
        finally:
            runner.run(shared.__aexit__())
