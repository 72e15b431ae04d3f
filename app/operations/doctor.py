"""Looks over a workspace. A check is one function in `CHECKS` that yields findings."""

import os
import re
import shlex
import shutil
import subprocess
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal, cast

from dotenv.parser import parse_stream
from pydantic import BaseModel

from ...agents.definition import Agent
from ...agents.holding import refusals
from ...agents.model.choice import chosen_model
from ...agents.outboxes import outbox_of, owners_with
from ...agents.queues import joined_note, served_queue, start_command
from ...agents.workspace import DATA_FOLDER, Workspace
from ...core.disk import full_disk
from ...core.errors import DefinitionError, LookoutError
from ...core.secrets import SecretName
from .checking_targets import check_targets
from .unreadable import noted_in


@dataclass(frozen=True)
class Finding:
    status: Literal["ok", "warning", "problem"]
    message: str
    fix: str = ""  # empty where the message already holds it


class Examined:
    """The workspace under examination, with each definition read once."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace

    @cached_property
    def definitions(self) -> dict[str, Agent | DefinitionError]:
        loaded: dict[str, Agent | DefinitionError] = {}
        for name in self.workspace.agent_names():
            try:
                loaded[name] = self.workspace.agent(name)
            except DefinitionError as error:
                loaded[name] = error
        return loaded

    def has_model(self, agent: Agent) -> bool:
        try:
            return chosen_model(agent.model, self.workspace.settings().model) is not None
        except DefinitionError:  # `check_settings` tells of it
            return False

    @property
    def agents(self) -> list[Agent]:
        return [agent for agent in self.definitions.values() if isinstance(agent, Agent)]


def check_settings(examined: Examined) -> Iterator[Finding]:
    workspace = examined.workspace
    yield Finding("ok", f"{workspace.root}, timezone {workspace.timezone()}")


def check_definitions(examined: Examined) -> Iterator[Finding]:
    for name, agent in examined.definitions.items():
        if isinstance(agent, DefinitionError):
            yield Finding("problem", str(agent))
        elif not (scopes := len(agent.sources())) and not examined.has_model(agent):
            fix = f"list pages under `access` in {examined.workspace.agent_file(name)}"
            yield Finding("warning", f"{name} has nothing to watch", fix)
        else:
            when = "paused" if agent.paused else agent.schedule or "runs only on `lookout run`"
            yield Finding("ok", f"{name}: {scopes} scope{'s' * (scopes != 1)}, {when}")
    if not examined.definitions:
        yield Finding("warning", "there are no agents", "make one with `lookout new NAME`")


def check_strays(examined: Examined) -> Iterator[Finding]:
    workspace = examined.workspace
    for path in sorted(workspace.agents_dir.glob("[!.]*")):
        if path.name not in examined.definitions and (path.is_dir() or path.match("*.y*ml")):
            fix = f"put its definition in {workspace.agent_file(path.stem)}"
            yield Finding("warning", f"{path} is not read as an agent", fix)
    for name in workspace.agents_with_data():
        if name not in examined.definitions:
            word = shlex.quote(name)
            yield Finding(
                "warning",
                f"{name} has a history but no definition",
                f"if it was renamed, run `lookout rename {word} NEW-NAME`; "
                f"if it is gone, `lookout remove {word}`",
            )


def check_stores(examined: Examined) -> Iterator[Finding]:
    problems: list[str] = []
    for owner in owners_with(examined.workspace, "store.duckdb"):
        with noted_in(problems), outbox_of(examined.workspace, owner).reading():
            pass
    return (Finding("problem", problem) for problem in problems)


def check_queues(examined: Examined) -> Iterator[Finding]:
    served = served_queue(examined.workspace)
    is_worker = joined_note(examined.workspace).exists()
    for agent in examined.agents:
        if agent.queue != served:
            message = f"{agent.name} is on the queue `{agent.queue}`, and does not run here"
            fix = f"change its `queue`, unless `lookout worker --queue {agent.queue}` serves it"
            yield Finding("ok", message) if is_worker else Finding("warning", message, fix)
    yield from (Finding("problem", why) for why in refusals(examined.workspace).values())


def check_secrets(examined: Examined) -> Iterator[Finding]:
    env_file, secrets = examined.workspace.env_file, examined.workspace.secrets()
    if env_file.is_file():
        # Only line numbers are told: the text is secret.
        try:
            with env_file.open(encoding="utf-8-sig") as file:
                faulty = [entry.original for entry in parse_stream(file) if entry.error]
        except UnicodeDecodeError:
            yield Finding("problem", f"{env_file} is not UTF-8 text", "save it as UTF-8")
            return
        for text, start in faulty[:1]:
            line = start + text.removesuffix(text.lstrip()).count("\n")  # past blank lines
            fix = "write NAME=value, and close any quote"
            yield Finding("problem", f"{env_file}:{line}: this line cannot be read", fix)
    for agent in examined.agents:
        for name in sorted({*_secret_names(agent.access), *agent.secrets}):
            if secrets.find(name):
                yield Finding("ok", f"{agent.name} needs {name}, which is set")
            elif re.fullmatch(r"[A-Z][A-Z0-9]{0,15}(_[A-Z0-9]{1,16})*|[a-zA-Z_]{1,20}", name):
                fix = f"add `{name}=...` to {env_file}"
                yield Finding("problem", f"{agent.name} needs {name}, which is not set", fix)
            else:
                yield Finding(
                    "problem",
                    f"{agent.name} has an `env:` that is not set, and may be the secret itself",
                    f"put `NAME=secret` in {env_file}, and `{{env: NAME}}` in the definition",
                )


def check_permissions(examined: Examined) -> Iterator[Finding]:
    workspace = examined.workspace
    for path, mode in ((workspace.data_dir, "700"), (workspace.env_file, "600")):
        if not path.exists():
            continue
        word = shlex.quote(str(path))
        if not os.access(path, os.R_OK | os.W_OK if path.is_dir() else os.R_OK):
            yield Finding("problem", f"you have no access to {path}", f"chown -R $USER {word}")
        elif path.stat().st_mode & 0o077:
            yield Finding("warning", f"{path} is open to other users", f"chmod {mode} {word}")
        else:
            yield Finding("ok", f"{path.name} is private")


def check_disk(examined: Examined) -> Iterator[Finding]:
    if full := full_disk(examined.workspace.data_dir):
        yield Finding("problem", full)


def check_git(examined: Examined) -> Iterator[Finding]:
    root = examined.workspace.root
    for name in (examined.workspace.env_file.name, DATA_FOLDER):
        if (root / name).exists() and _git_would_commit(root, name):
            fix = f"add it to .gitignore; if it is tracked, run `git rm -r --cached {name}`"
            yield Finding("problem", f"git does not ignore {name}, which holds secrets", fix)


def check_slack(examined: Examined) -> Iterator[Finding]:
    from .slack_check import examine_slack

    return examine_slack(examined)


def check_notion(examined: Examined) -> Iterator[Finding]:
    if agents := [a for a in examined.agents if a.access.notion and a.access.notion.is_on]:
        from .notion_check import examine_notion

        yield from examine_notion(examined.workspace, agents)


def check_mcp(examined: Examined) -> Iterator[Finding]:
    from .mcp_check import examine_servers

    return examine_servers(examined)


def check_model(examined: Examined) -> Iterator[Finding]:
    from .model_check import examine_models

    return examine_models(examined.workspace, examined.agents)


def check_sending(examined: Examined) -> Iterator[Finding]:
    from .sending_check import examine_sending

    yield from examine_sending(examined.workspace, examined.agents)


def check_service(examined: Examined) -> Iterator[Finding]:
    from ..service.client import service_info

    if service := service_info(examined.workspace):
        yield Finding("ok", f"up, with the Prefect UI at {service.ui_url}")
    elif any(agent.schedule and not agent.paused for agent in examined.agents):
        fix = f"start it with `{start_command(examined.workspace)}`"
        yield Finding("warning", "down, so no schedule fires", fix)
    else:
        yield Finding("ok", "down, and no agent is scheduled")


def check_trust(examined: Examined) -> Iterator[Finding]:
    from .trust_check import examine_trust

    return examine_trust(examined)


def check_upstream(examined: Examined) -> Iterator[Finding]:
    from .upstream_check import examine_upstream

    return examine_upstream(examined)


def check_shell(examined: Examined) -> Iterator[Finding]:
    from .sandbox_check import examine_sandbox

    return examine_sandbox(examined)


def check_browser(examined: Examined) -> Iterator[Finding]:
    from .browser_check import examine_browser

    return examine_browser(examined)


def check_skills(examined: Examined) -> Iterator[Finding]:
    from .skills_check import examine_skills

    return examine_skills(examined)


CHECKS: dict[str, Callable[[Examined], Iterator[Finding]]] = {
    "settings": check_settings,
    "definitions": check_definitions,
    "targets": check_targets,
    "trust": check_trust,
    "skills": check_skills,
    "skill sync": check_upstream,
    "strays": check_strays,
    "stores": check_stores,
    "queues": check_queues,
    "secrets": check_secrets,
    "permissions": check_permissions,
    "disk": check_disk,
    "git": check_git,
    "model": check_model,
    "browser": check_browser,
    "slack": check_slack,
    "notion": check_notion,
    "shell": check_shell,
    "mcp": check_mcp,
    "sending": check_sending,
    "service": check_service,
}


def examine(workspace: Workspace) -> list[tuple[str, Finding]]:
    """Each finding with the name of its check. A check that fails stops no other."""
    examined = Examined(workspace)
    first_found_by: dict[Finding, str] = {}  # a bad lookout.yaml is told once, not for each agent
    for name, check in CHECKS.items():
        try:
            for finding in check(examined):
                first_found_by.setdefault(finding, name)
        except (LookoutError, OSError) as error:
            first_found_by.setdefault(Finding("problem", str(error)), name)
    return [(name, finding) for finding, name in first_found_by.items()]


def _secret_names(value: object) -> Iterator[str]:
    if isinstance(value, SecretName):
        yield value.env
    elif isinstance(value, BaseModel | dict):
        yield from _secret_names(list(dict(cast(dict[str, object], value)).values()))
    elif isinstance(value, list | tuple):
        for item in cast(list[object], value):
            yield from _secret_names(item)


def _git_would_commit(root: Path, name: str) -> bool:
    if not shutil.which("git"):
        return False
    command = ["git", "check-ignore", "--quiet", name]
    # 0 is ignored, 1 is not, and 128 is outside any repository.
    return subprocess.run(command, cwd=root, capture_output=True, check=False).returncode == 1
