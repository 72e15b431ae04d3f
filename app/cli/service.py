"""`lookout up` and `lookout worker`."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from datetime import datetime
from functools import partial
from typing import Literal

from ...agents.queues import DEFAULT_QUEUE, checked_queue
from ...core.errors import UsageError
from ...flows.server.ports import LOOPBACK, OWN_HOSTS
from ..console.address import checked_url
from ..console.links import sign_in_link
from ..service.lifecycle import interrupt_on_signals
from ..service.locks import sole_service
from ..service.notices import Notice
from ..service.strays import Strays
from ..service.supervised import Service, supervised_service
from .current import current_workspace
from .terminal import console, say


def up(
    *,
    port: int = 4200,
    host: Literal["127.0.0.1", "0.0.0.0"] = LOOPBACK,
    console_port: int = 4300,
    console_host: str = LOOPBACK,
    console_url: str | None = None,
    take_over: bool = False,
) -> None:
    """Run agents on their schedules, until Ctrl-C.

    Parameters
    ----------
    port
        The port of Prefect's UI and API. 0 takes any free one.
    host
        The address on which Prefect listens. 0.0.0.0 is for a container's published port.
    console_port
        The console's port. 0 takes any free one.
    console_host
        The address on which the console listens. Any but loopback needs --console-url.
    console_url
        The address that browsers use, such as that of a proxy with TLS.
    take_over
        Replace the folder that used this PostgreSQL database before.
    """
    start = partial(supervised_service, host=host, port=port, take_over=take_over)
    _serve(start, console_port, console_host, console_url)


def worker(
    *,
    queue: str = DEFAULT_QUEUE,
    console_port: int = 4300,
    console_host: str = LOOPBACK,
    console_url: str | None = None,
    take_over: bool = False,
) -> None:
    """Run one queue's agents for the Prefect server at PREFECT_API_URL, until Ctrl-C.

    Its password is PREFECT_API_AUTH_STRING, or PREFECT_API_KEY for Prefect Cloud.

    Parameters
    ----------
    queue
        Agents and groups with this `queue` run here, and keep their data here.
    console_port
        The console's port. 0 takes any free one.
    console_host
        The address on which the console listens. Any but loopback needs --console-url.
    console_url
        The address that browsers use, such as that of a proxy with TLS.
    take_over
        Replace the folder that has served this queue so far. Its worker stops.
    """
    try:
        start = partial(supervised_service, joined_queue=checked_queue(queue), take_over=take_over)
    except ValueError as error:
        raise UsageError(f"--queue: {error}") from None
    _serve(start, console_port, console_host, console_url)


def _serve(
    start: Callable[..., AbstractContextManager[Service]],
    console_port: int,
    console_host: str,
    console_url: str | None,
) -> None:
    if console_host not in OWN_HOSTS and not console_url:
        raise UsageError("--console-host needs --console-url, the address that browsers will use")
    public_url = checked_url(console_url) if console_url else None
    workspace = current_workspace()
    interrupt_on_signals()
    try:
        with sole_service(workspace, lambda: say("Waiting for a `lookout run` to finish...")):
            say(f"Starting Lookout for {workspace.root} ...", "dim")
            with start(
                workspace,
                console_port=console_port,
                console_host=console_host,
                public_url=public_url,
                strays=Strays(),
                on_early_notice=_show,
            ) as service:
                count = len(workspace.agent_names())
                queue = service.info.joined_queue
                what = (
                    f"for the queue `{queue}`"
                    if queue
                    else f"with {count} agent{'s' * (count != 1)}"
                )
                say(f"Lookout is up, {what}.", "bold green")
                stay_up(service)
    except KeyboardInterrupt:
        pass
    say("Stopped.")


def stay_up(service: Service) -> None:
    """Say how to sign in, and then print news and trouble until interrupted."""
    say(f"  Console     {sign_in_link(service.info.console_url, service.home.password())}")
    say(f"  Prefect UI  {service.info.ui_url}")
    if console.file.isatty():  # anything else may be a log
        say(f"  Password    {service.home.password()}")
    else:
        say(f"  Password    in {service.home.password_file}")
    say("Edits to agents take effect as you save them. Ctrl-C stops.", "dim")
    for notice in service.supervisor.notices():
        _show(notice)


def _show(notice: Notice) -> None:
    when = f"{datetime.now().astimezone():%Y-%m-%d %H:%M:%S}"
    say(f"{when}  {notice.agent}  {notice.message}", "red" if notice.is_trouble else "")
