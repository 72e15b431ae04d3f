"""The `lookout` command. A command's module is imported only when that command runs."""

import atexit
import gc
import os
import sys
from io import TextIOWrapper
from pathlib import Path
from typing import Annotated, cast

from cyclopts import App, CycloptsError, Parameter

from ...core.errors import LookoutError, UsageError
from .current import named_workspace

# The command, its `module:function` in this package, and its line in --help.
COMMANDS = [
    ("demo", "demo:demo", "Watch a sample site change. Needs no key and no internet."),
    ("init", "defining:init", "Make a workspace."),
    ("new", "defining:new", "Make an agent."),
    ("import", "importing:import_", "Make agents from urlwatch, changedetection.io or URLs."),
    ("check", "trying:check", "Try an agent, and store nothing."),
    ("tools", "tools:tools", "Show the tools that an agent's model is handed."),
    ("status", "status:status", "Show how the service and each agent stand."),
    ("runs", "records:runs", "List past runs, or show one with its noise."),
    ("report", "records:report", "Show an agent's report."),
    ("snapshot", "records:snapshot", "Show what a source said at a given time."),
    ("replay", "replay:replay", "Show what today's rules would have reported in the past."),
    ("export", "export:export", "Write reports, changes, signals and snapshots to files."),
    ("signals", "signals:signals", "List, search or purge captured Slack messages."),
    ("brains", "brains:brains", "Search, edit, import or purge an agent's memories."),
    ("insights", "insights:insights", "List, edit or refresh the themes in captured messages."),
    ("knowledge", "knowledge:knowledge", "List or undo what agents changed in knowledge/."),
    ("skills", "skills:skills", "List, write, assign or import skills."),
    ("embeddings", "embeddings:embeddings", "Show, test or rebuild the index of meaning."),
    ("diff", "trying:diff", "Compare two files or URLs."),
    ("up", "service:up", "Run agents on their schedules, with the console and Prefect's UI."),
    ("worker", "service:worker", "Run one queue's agents for a shared Prefect server."),
    ("console", "console:console", "Print a link that signs in to the console."),
    ("run", "running:run", "Run an agent now."),
    ("ask", "running:ask", "Put one question to an agent."),
    ("dream", "dreams:dream", "Let an agent look back, and remember facts and trends."),
    ("dreams", "dreams:dreams", "List past dreams, or show one with its diary."),
    ("feedback", "dreams:feedback", "Tell an agent what you think of a report."),
    ("approvals", "approvals:approvals", "List, show, approve or deny the writes that wait."),
    ("deliveries", "deliveries:deliveries", "List, retry or test deliveries."),
    ("prune", "pruning:prune", "Remove the history that has expired."),
    ("backup", "backup:backup", "Write the workspace, or one agent, to a file."),
    ("restore", "backup:restore", "Restore the workspace, or one agent, from a backup."),
    ("hold", "holding:hold", "Go on with an agent here, when its data elsewhere is lost."),
    ("rename", "defining:rename", "Rename an agent, with its history."),
    ("remove", "defining:remove", "Put an agent and its history aside."),
    ("doctor", "doctor:doctor", "Check the workspace, and say how to mend what is wrong."),
]

_OBJECTS_BETWEEN_COLLECTIONS = 50_000  # importing makes many objects and no garbage


def build_app() -> App:
    app = App(
        name="lookout",
        help="Scheduled agents that watch your sources and report only what meaningfully changed.",
        help_format="plaintext",
        version=_version,
        default_parameter=Parameter(negative=()),
        result_action="return_value",
    )
    for position, (name, target, summary) in enumerate(COMMANDS):
        app.command(f"{__name__}.{target}", name=name, help=summary, sort_key=position)
    app.register_install_completion_command()  # pyright: ignore[reportUnknownMemberType]

    def choose_workspace(
        *tokens: Annotated[str, Parameter(show=False, allow_leading_hyphen=True)],
        workspace: Annotated[
            Path | None,
            Parameter(
                alias="-w",
                help="The workspace. Default: LOOKOUT_WORKSPACE, "
                "else the nearest folder upward with a lookout.yaml.",
            ),
        ] = None,
    ) -> object:
        named_workspace.set(workspace)
        return app(tokens, exit_on_error=False)

    app.meta.default(choose_workspace)
    return app


def main(arguments: list[str] | None = None) -> int:
    """A command returns nothing, or its exit code."""
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)  # spares a last collection on the way out
    # Pages hold characters that the locale's encoding may lack.
    cast(TextIOWrapper, sys.stdout).reconfigure(errors="replace")
    try:
        code = build_app().meta(arguments, exit_on_error=False)
        sys.stdout.flush()
    except CycloptsError:  # already printed
        return UsageError.exit_code
    except BrokenPipeError:  # as in `lookout runs | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return LookoutError.exit_code
    except (LookoutError, OSError) as error:
        from .terminal import print_error

        print_error(str(error))
        return error.exit_code if isinstance(error, LookoutError) else LookoutError.exit_code
    return code if isinstance(code, int) else 0


def _version() -> str:
    from importlib.metadata import version

    return version("lookout-agents")
