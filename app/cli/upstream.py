"""`skills import`, `skills sync` and `skills detach`."""

import sys
import termios
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from ...agents.skills.library import Library
from ...agents.skills.parsing import decode
from ...agents.skills.skill import SKILL_FILE
from ...core.errors import UsageError
from .current import current_workspace
from .prompting import change_as_text, is_attended, visible
from .terminal import Json, console, error_console, print_error, print_json, say

if TYPE_CHECKING:
    from ...agents.skills.upstream.importing import Preview
    from ...agents.skills.upstream.syncing import Synced

_NOT_RUN = "Installing runs nothing. Its code can run later, under an agent's `shell` row."


def import_skill(
    url: str,
    /,
    *,
    path: str = "",
    ref: str | None = None,
    skill_id: Annotated[str | None, Parameter(name="--id")] = None,
    commit: str | None = None,
    yes: bool = False,
    json: Json = False,
) -> None:
    """Preview a skill from a git repository, and install exactly that.

    Args:
        url: The repository: https, ssh or a folder.
        path: The skill's folder in it, or just its SKILL.md. Default: the top.
        ref: A branch to follow, or a tag or commit to stay at. Default: the default branch.
        skill_id: Its id here. Default: its folder's name.
        commit: Install this commit, which an earlier preview showed, without asking.
        yes: Install without asking.
    """
    from ...agents.skills.assignments import Assignments
    from ...agents.skills.upstream import importing

    library = Library(current_workspace())
    seen = importing.preview(library, url, path=path, ref=ref, commit=commit, skill_id=skill_id)
    holders = Assignments(library).holders(seen.id)
    if not json:
        _show_preview(seen)
        if holders:
            warning = f"`{seen.id}` is assigned to {holders} already, so it will be in use"
            say(f"warning: {visible(warning)}", "yellow")
    can_ask = not json and is_attended()
    is_agreed = yes or bool(commit) or (can_ask and _agrees(f"Install it as `{seen.id}`?"))
    if is_agreed:
        importing.install(library, seen)
    if json:
        print_json(_preview_as_json(seen) | {"installed": is_agreed, "assigned": vars(holders)})
    elif is_agreed:
        following = "It is in use now." if holders else "Next: lookout skills assign --help"
        say(f"Installed `{seen.id}`. {following}", "green")
    elif can_ask:
        say("Nothing was installed.")
    if not (is_agreed or can_ask):
        raise UsageError(
            "nothing was installed, as there was nobody to ask; "
            f"to install this, run it again with `--commit {seen.snapshot.origin.commit}`"
        )


def sync(
    skill_id: Annotated[str | None, Parameter(name="ID")] = None,
    /,
    *,
    approve: str | None = None,
    discard_edits: bool = False,
    json: Json = False,
) -> int:
    """Update imported skills. A change to code, `allowed-tools` or `model` waits for approval.

    Args:
        skill_id: A skill. Default: all imported ones.
        approve: Install this commit, which waits for approval.
        discard_edits: Replace hand edits with the repository's text.
    """
    from ...agents.skills.upstream import syncing

    library = Library(current_workspace())
    if skill_id is None:
        if approve is not None or discard_edits:
            raise UsageError("--approve and --discard-edits are for one skill; name it")
        results = syncing.sync_all(library)
    elif approve is not None:
        results = [syncing.approve(library, skill_id, approve, discard_edits=discard_edits)]
    else:
        results = [syncing.sync(library, skill_id, discard_edits=discard_edits)]
    if json:
        print_json([asdict(result) for result in results])
    elif results:
        results = [_settled(library, result, discard_edits) for result in results]
    else:
        say("No skill is imported. Next: lookout skills import URL --path FOLDER")
    return int(any(result.status == "failed" for result in results))


def detach(skill_id: Annotated[str, Parameter(name="ID", help="An imported skill.")], /) -> None:
    """Make an imported skill your own: it can be edited, and is synced no more."""
    from ...agents.skills.upstream import importing

    say(f"Detached `{importing.detach(Library(current_workspace()), skill_id)}`.")


def _settled(library: Library, result: "Synced", discard_edits: bool) -> "Synced":
    """Shows a result, and at a terminal asks about one that waits."""
    from ...agents.skills.upstream import syncing

    _show_result(result)
    if result.status != "waiting" or not result.commit:
        return result
    if is_attended() and _agrees(f"Install this update of `{result.id}`?"):
        result = syncing.approve(library, result.id, result.commit, discard_edits=discard_edits)
        _show_result(result)
    else:
        options = f"--approve {result.commit}{' --discard-edits' * discard_edits}"
        say(f"Next: lookout skills sync {result.id} {options}", "dim")
    return result


def _show_result(result: "Synced") -> None:
    name, at = result.id, (result.commit or "")[:12]
    match result.status:
        case "failed":
            print_error(f"{name} stays as it was: {visible(result.problem or '')}")
        case "waiting":
            console.print(change_as_text(result.diff), soft_wrap=True)
            reasons = ", ".join(result.reasons)
            say(f"{name}: {at} waits for approval, since it changes {reasons}", "yellow")
        case "updated":
            say(f"{name}: updated to {at} ({', '.join(result.changed)})", "green")
        case "current" | "pinned":
            say(f"{name}: {result.status} at {at}")


def _show_preview(seen: "Preview") -> None:
    from ...agents.skills.upstream.reviewing import is_code

    origin, files, allowed = seen.snapshot.origin, seen.snapshot.files, seen.written.allowed_tools
    # The text comes first, and marked, so that it can neither hide the facts nor pass for them.
    for line in decode(files[SKILL_FILE].content).rstrip("\n").split("\n"):
        say(f"│ {visible(line)}")
    say("\nFiles", "bold")
    for name, file in files.items():
        say(f"  {len(file.content):>10,}  {'code' if is_code(name, file) else '':4}  {name}")
    for left_out in seen.snapshot.left_out:
        say(f"  left out: {left_out}", "yellow")
    tools = "all that the agent has" if allowed is None else ", ".join(allowed) or "none"
    say(visible(f"From    {origin.url} {origin.path}"))
    say(f"Commit  {origin.commit} ({visible(origin.tracking)})", "bold")
    say(f"Tools   {visible(tools)}")
    say(f"Model   {visible(seen.written.model or 'that of the agent')}")
    for warning in seen.written.warnings:
        say(f"warning: {visible(warning)}", "yellow")
    if any(is_code(name, file) for name, file in files.items()):
        say(_NOT_RUN, "dim")


def _preview_as_json(seen: "Preview") -> dict[str, object]:
    origin = seen.snapshot.origin
    return {
        "id": seen.id,
        **asdict(seen.written),
        **origin.model_dump(),
        "pinned": origin.is_pinned,
        "files": list(origin.files),
        "left_out": seen.snapshot.left_out,
    }


def _agrees(question: str) -> bool:
    termios.tcflush(0, termios.TCIFLUSH)  # what was typed before this was shown answers nothing
    error_console.print(f"{question} [y/N] ", end="", soft_wrap=True)
    return sys.stdin.buffer.readline().strip().lower() in (b"y", b"yes")
