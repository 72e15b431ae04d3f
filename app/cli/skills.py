"""`skills`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from cyclopts import App, Parameter

from ...agents.skills.assignments import Assignments, Holders
from ...agents.skills.definition import Lifecycle
from ...agents.skills.library import Library
from ...agents.skills.skill import SKILL_FILE
from ..operations import skill_changing
from ..operations.skill_listing import Filters, Listed, list_skills, matching, show_skill
from . import upstream
from .current import current_workspace
from .tables import coloured, new_table
from .terminal import Json, console, print_json, safe, say

SkillId = Annotated[str, Parameter(help="A skill's id, as `list` gives it.")]
FromFile = Annotated[Path | None, Parameter(name="--from", help="A .md, .markdown or .txt file.")]
Agents = Annotated[tuple[str, ...], Parameter(name="--agent", help="An agent. May be repeated.")]
Groups = Annotated[tuple[str, ...], Parameter(name="--group", help="A group. May be repeated.")]
Everyone = Annotated[bool, Parameter(name="--all", help="All agents, present and future.")]
Only = Annotated[Filters | None, Parameter(name="*")]
_BRIEF_CHARACTERS = 60

skills = App(name="skills")
skills.command(upstream.import_skill, name="import")
skills.command(upstream.sync)
skills.command(upstream.detach)


@skills.command(name="list")
@skills.default
def list_all(*, only: Only = None, json: Json = False) -> None:
    """List skills, with who has them and about how many tokens they cost."""
    _print(list_skills(current_workspace(), only), json)


@skills.command
def search(*words: str, only: Only = None, json: Json = False) -> None:
    """List the skills that hold all these words, the best first."""
    _print(matching(list_skills(current_workspace(), only), " ".join(words)), json)


@skills.command
def show(skill: SkillId, /, *, json: Json = False) -> None:
    """Show a skill, with its instructions."""
    listed, found = show_skill(current_workspace(), skill)
    if json:
        more = {"folder": found.folder, "files": found.files, "body": found.body}
        return print_json(listed.as_json() | more)
    say(found.id, "bold")
    say(f"{found.description}\n")
    tools = found.allowed_tools
    facts = {
        "Lifecycle": found.lifecycle,
        "Folder": f"{found.folder} ({listed.source})",
        "Assigned to": str(listed.assigned) or "nobody",
        "Runs": found.mode + ", always on" * found.always_on,
        "Model": found.model,
        "Allowed tools": None if tools is None else ", ".join(tools) or "none",
        "Tokens": f"about {found.prompt_tokens:,} in the prompt, {found.loaded_tokens:,} to load",
        "Files": ", ".join(found.files),
    }
    table = new_table("", "")
    for label, fact in facts.items():
        if fact:
            table.add_row(safe(label, "dim"), safe(fact))
    console.print(table)
    _warn(found.warnings)
    return say(f"\n{found.body}")


@skills.command
def new(
    skill: str | None = None, /, *, file: FromFile = None, description: str = "", json: Json = False
) -> None:
    """Make a skill, blank or from a file.

    Args:
        skill: Its id. Default: from the file.
        description: What it does and when to use it. The model chooses a skill by this.
    """
    workspace = current_workspace()
    made = skill_changing.new_skill(workspace, skill, file, description)
    if json:
        return print_json(show_skill(workspace, made.id)[0].as_json())
    say(f"Made {made.folder / SKILL_FILE}")
    _warn(made.warnings)
    return say(f"Give it to an agent with `lookout skills assign {made.id} AGENT`.", "dim")


@skills.command
def edit(
    skill: SkillId,
    /,
    *,
    file: FromFile = None,
    lifecycle: Lifecycle | None = None,
    always_on: Annotated[bool | None, Parameter(negative="--on-demand")] = None,
) -> None:
    """Change a skill. With no option, its text opens in $EDITOR.

    Args:
        lifecycle: Only `disabled` keeps it from agents.
        always_on: Whether its instructions are there from the start of a run.
    """
    workspace = current_workspace()
    if file or lifecycle or always_on is not None:
        skill_changing.edit_skill(
            workspace, skill, file=file, lifecycle=lifecycle, always_on=always_on
        )
        if not file:
            return say("Saved in lookout.yaml.")
    elif not skill_changing.edit_in_editor(workspace, skill):
        return say("Nothing changed.")
    say("Saved.")
    return _warn(show_skill(workspace, skill)[1].warnings)


@skills.command
def assign(
    skill: SkillId,
    /,
    *agents: str,
    named: Agents = (),
    groups: Groups = (),
    everyone: Everyone = False,
    json: Json = False,
) -> None:
    """Give a skill to agents, to a group, or to all."""
    to = Holders(everyone, groups, agents + named)
    skill_changing.assign_skill(current_workspace(), skill, to)
    _tell(skill, json)


@skills.command
def unassign(
    skill: SkillId,
    /,
    *agents: str,
    named: Agents = (),
    groups: Groups = (),
    everyone: Everyone = False,
    json: Json = False,
) -> None:
    """Take back an assignment, where it was made."""
    away_from = Holders(everyone, groups, agents + named)
    skill_changing.unassign_skill(current_workspace(), skill, away_from)
    _tell(skill, json)


@skills.command
def delete(skill: SkillId, /, *, json: Json = False) -> None:
    """Put a skill aside, and remove its assignments."""
    kept, lost, unread = skill_changing.delete_skill(current_workspace(), skill)
    if json:
        return print_json(
            {"id": kept.name, "kept": kept, "unassigned": vars(lost), "unread": unread}
        )
    say(f"Deleted {kept.name}{f', and took it from {lost}' if lost else ''}.")
    say(f"Its folder is kept in {kept}", "dim")
    return _warn([f"{name} may still list it: its definition cannot be read" for name in unread])


def _print(listed: Sequence[Listed], json: bool) -> None:
    if json:
        return print_json([one.as_json() for one in listed])
    if not listed:
        return say("No skill matches.")
    table = new_table("Skill", "Lifecycle", "Tokens", "Assigned to", "Description")
    table.columns[0].no_wrap = True
    for one in listed:
        skill = one.skill
        words = skill.description if skill else ""
        table.add_row(
            safe(one.id),
            coloured(one.lifecycle if skill else "broken"),
            f"{skill.prompt_tokens:,}/{skill.loaded_tokens:,}" if skill else "",
            safe(str(one.assigned)),
            safe(words[:_BRIEF_CHARACTERS] + "…" * (len(words) > _BRIEF_CHARACTERS)),
        )
    console.print(table)
    say("Tokens, about: in every prompt / when loaded.", "dim")
    for one in listed:
        _warn([f"{one.id}: {text}" for text in (one.skill.warnings if one.skill else [one.error])])
    return None


def _tell(skill: str, json: bool) -> None:
    holders = Assignments(Library(current_workspace())).holders(skill)
    if json:
        return print_json({"id": skill, "assigned": vars(holders)})
    return say(f"{skill} is assigned to {str(holders) or 'nobody'}.")


def _warn(warnings: Sequence[str]) -> None:
    for warning in warnings:
        say(warning, "yellow")
