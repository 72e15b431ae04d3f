"""`init` and `new`: first drafts of the files that people go on to edit. Nothing is overwritten."""

from collections.abc import Sequence
from contextlib import suppress
from io import StringIO
from pathlib import Path
from textwrap import indent
from typing import Any

from ruamel.yaml import YAML

from ...agents.definition import Agent, AgentDefinition
from ...agents.holding import free_name
from ...agents.loading import load_text
from ...agents.names import check_new_name
from ...agents.schedule import machine_timezone
from ...agents.workspace import DATA_FOLDER, Workspace
from ...core import limits
from ...core.errors import DefinitionError

DEFAULT_BRIEF = "Tell me what meaningfully changes on these pages."
DEFAULT_SCHEDULE = "0 * * * *"
_NO_PAGES = "  # pages:"
_NO_SCHEDULE = f'# schedule: "{DEFAULT_SCHEDULE}"'

_SETTINGS = """\
# This folder is a Lookout workspace. Every key here is optional.
# Agents live in agents/NAME/agent.yaml; `lookout new NAME` makes one.
# Secrets go in .env as NAME=value, and a definition names one as {{env: NAME}}.

# Schedules follow this timezone, unless an agent has its own. Without it: the machine's.
{timezone}
"""

_AGENT = """\
# What you want to hear about. Changes that it names come first in a report.
{brief}

# Cron: minute, hour, day, month, weekday. Without it, the agent runs only on `lookout run`.
{schedule}
# timezone: Europe/Berlin  # without it: the workspace's
# paused: true             # stops the schedule, and keeps the history

# All that this agent may reach: at most {scopes} scopes.
# With a model, each row hands it tools; `lookout tools {name}` lists them. No row: off.
access:
  web: on            # on | off; the pages below are watched either way
  knowledge: create  # off | read | update | create; each write waits for your approval
  insights: read     # off | read
  goals: read
  history: read
  brains: write      # off | read | write; memories that it keeps for later runs
{pages}
  #   - url: https://example.com/pricing
  #     label: Pricing
  #     select: main                 # watch only this part
  #     exclude: [".testimonials"]   # and not these
  #     ignore: ['Offer ends .*']    # text that never counts as a change
  #     headers: {{Authorization: {{env: EXAMPLE_TOKEN}}}}

report:
  when: changed  # changed | always

# Each night it looks back over what it saw, and remembers facts and trends.
dreams:
  schedule: "0 4 * * *"
"""


def init_workspace(workspace: Workspace) -> list[Path]:
    """Gives the files that it wrote or added to."""
    workspace.agents_dir.mkdir(parents=True, exist_ok=True)
    written: list[Path] = []
    if not workspace.settings_file.exists():
        timezone = "# timezone: Europe/Berlin"
        with suppress(DefinitionError):
            timezone = f"timezone: {machine_timezone()}"
        _create(workspace.settings_file, _SETTINGS.format(timezone=timezone))
        written.append(workspace.settings_file)
    gitignore = workspace.root / ".gitignore"
    if _add_lines(gitignore, [workspace.env_file.name.encode(), f"{DATA_FOLDER}/".encode()]):
        written.append(gitignore)
    return written


def new_agent(
    workspace: Workspace,
    name: str,
    brief: str = DEFAULT_BRIEF,
    urls: Sequence[str] = (),
    schedule: str = DEFAULT_SCHEDULE,
) -> Agent:
    return create_agent(workspace, name, first_draft(name, brief, urls, schedule))


def first_draft(name: str, brief: str, urls: Sequence[str], schedule: str | None) -> str:
    text = _AGENT.format(
        brief=_as_yaml({"brief": brief}),
        schedule=_as_yaml({"schedule": schedule}) if schedule is not None else _NO_SCHEDULE,
        pages=_NO_PAGES,
        name=name,
        scopes=limits.SCOPES_PER_AGENT,
    )
    return with_pages(text, urls)


def with_pages(draft: str, urls: Sequence[str]) -> str:
    """For a first draft that has none. They go right above its example of a page."""
    before, _, after = draft.rpartition(_NO_PAGES)
    return f"{before}  pages:\n{indent(_as_yaml(list(urls)), '    ')}{after}" if urls else draft


def create_agent(workspace: Workspace, name: str, text: str) -> Agent:
    # Whatever is wrong shows before anything is written.
    check_new_name(name, taken=workspace.agent_names())
    load_text(text, AgentDefinition)
    workspace.timezone()
    if not workspace.agent_data_dir(name).exists():  # a namesake may have been deleted by hand
        free_name(workspace, name)
    workspace.agent_dir(name).mkdir(parents=True, exist_ok=True)
    _create(workspace.agent_file(name), text)
    return workspace.agent(name)


def _as_yaml(data: object) -> str:
    yaml: Any = YAML(pure=True)
    yaml.width = limits.DEFINITION_BYTES
    stream = StringIO()
    yaml.dump(data, stream)
    return stream.getvalue().removesuffix("\n")


def _create(path: Path, text: str) -> None:
    with path.open("x", encoding="utf-8") as file:
        file.write(text)


def _add_lines(path: Path, wanted: list[bytes]) -> bool:
    existing = path.read_bytes() if path.exists() else b""
    present = {line.strip().strip(b"/") for line in existing.splitlines()}
    missing = [line for line in wanted if line.strip(b"/") not in present]
    if missing:
        with path.open("ab") as file:
            if existing and not existing.endswith(b"\n"):
                file.write(b"\n")
            file.writelines(line + b"\n" for line in missing)
    return bool(missing)
