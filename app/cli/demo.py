"""`lookout demo`."""

from contextlib import ExitStack, suppress
from textwrap import indent

from rich.padding import Padding
from rich.text import Text

from ..console.links import sign_in_link
from ..console.opening import open_in_browser
from ..demo.site import SampleSite
from ..operations.demo import AGENT, SCENES, Demo, definition, open_demo
from ..service.lifecycle import interrupt_on_signals
from ..service.supervised import Service
from .service import stay_up
from .showing import show_result
from .terminal import console, error_console, safe, say


def demo(*, keep: bool = False) -> None:
    """Watch a sample site change, through real runs. Needs no key and no internet.

    Parameters
    ----------
    keep
        Afterwards, open the console on the results, until Ctrl-C.
    """
    interrupt_on_signals()
    with SampleSite() as site, ExitStack() as stack:
        say("Acme Cloud is a sample site, served from this machine. This agent watches it:")
        say(f"\n    # agents/{AGENT}/agent.yaml", "dim")
        say(indent(definition(site.url), "    ").rstrip(), "cyan")
        with error_console.status("Starting Prefect in a temporary workspace"):
            running = stack.enter_context(open_demo(site, with_ui=keep))
        _play(running)
        if running.service:
            _keep(running, running.service)
        else:
            _heading("Next")
            say("  lookout demo --keep   the same, and then browse the results in the console")
            say("  lookout init          make a workspace of your own")


def _play(running: Demo) -> None:
    for number, scene in enumerate(SCENES, 1):
        _heading(f"{number}. {scene.title}")
        say(scene.story + "\n")
        show_result(running.play(scene), with_hint=False)
    _heading(f"{len(SCENES) + 1}. A dream")
    say("Between runs, an agent looks back over its evidence and keeps what lasts.")
    say("No model is set, so this is worked out in code.\n")
    for decision in running.dream().decisions:
        say(f"{decision.outcome.capitalize()} memory: {decision.title}", "bold")
        console.print(Padding.indent(safe(decision.content), 2))


def _keep(running: Demo, service: Service) -> None:
    _heading("See it all in the console")
    with error_console.status("Running a second agent"):
        running.fill_console()
    say("Since then, a second agent has reported a release, and the status page is down again.\n")
    say(f"  Workspace   {running.workspace.root} (deleted when you stop)")
    service.supervisor.drop_notices()
    if console.file.isatty():
        link = sign_in_link(service.info.console_url, service.home.password())
        open_in_browser(link, running.workspace.data_dir)
    with suppress(KeyboardInterrupt):
        stay_up(service)


def _heading(title: str) -> None:
    say()
    console.rule(Text(title, "bold"), align="left", style="dim")
