"""`lookout up`."""

from datetime import datetime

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
    console_port: int = 4300,
    console_host: str = LOOPBACK,
    console_url: str | None = None,
) -> None:
    """Run agents on their schedules, until Ctrl-C.

    Parameters
    ----------
    port
        The port of Prefect's UI and API. 0 takes any free one.
    console_port
        The console's port. 0 takes any free one.
    console_host
        The address on which the console listens. Any but loopback needs --console-url.
    console_url
        The address that browsers use, such as that of a proxy with TLS.
    """
    if console_host not in OWN_HOSTS and not console_url:
        raise UsageError("--console-host needs --console-url, the address that browsers will use")
    public_url = checked_url(console_url) if console_url else None
    workspace = current_workspace()
    interrupt_on_signals()
    try:
        with sole_service(workspace, lambda: say("Waiting for a `lookout run` to finish...")):
            say(f"Starting Lookout for {workspace.root} ...", "dim")
            with supervised_service(
                workspace,
                port=port,
                console_port=console_port,
                console_host=console_host,
                public_url=public_url,
                strays=Strays(),
                on_early_notice=_show,
            ) as service:
                count = len(workspace.agent_names())
                say(f"Lookout is up, with {count} agent{'' if count == 1 else 's'}.", "bold green")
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
