"""An agent's Settings tab, with rename and remove."""

from contextlib import suppress
from dataclasses import fields
from functools import partial

from fastapi import APIRouter, Response

from ....agents.approvals.policy import Switches
from ....agents.definition import AgentDefinition
from ....agents.loading import load
from ....agents.loading.editing import fingerprint_of
from ....agents.model.choice import chosen_model
from ....agents.schedule import zone_names
from ....agents.settings import Settings
from ....core import limits
from ....core.errors import ConflictError, LookoutError, UsageError
from ...operations.moving import Waiting, remove_agent, rename_agent
from ...operations.schedule_words import Described, describe
from ...operations.settings_form import ModelForm, SettingsForm, TargetForm
from ...operations.settings_saving import SettingsError, save_settings
from ..visit import TheVisit, Visit
from .overview import path_of

router = APIRouter(prefix="/agents/{name}")

_BRIEFLY = Waiting(seconds=1)  # a page says that the agent is running, rather than hang


@router.get("/settings")
def show(visit: TheVisit, name: str) -> Response:
    if not visit.workspace.has_agent(name):
        raise visit.workspace.unknown_agent(name)
    return _page(visit, name)


@router.post("/settings")
def save(visit: TheVisit, name: str) -> Response:
    typed = _posted(visit)
    try:
        is_changed = save_settings(visit.workspace, name, typed, visit.field("fingerprint"))
    except ConflictError:
        return _page(visit, name, 409, typed)
    except SettingsError as error:
        return _page(visit, name, 422, typed, error.problems)
    except (LookoutError, OSError) as error:
        return _page(visit, name, 422, typed, {"": str(error)})
    return visit.go(f"{path_of(name)}/settings", "Saved." if is_changed else "Nothing had changed.")


@router.get("/settings/schedule")
def preview(visit: TheVisit, cron: str = "", timezone: str = "") -> Response:
    """A part of the page, asked for as a schedule is typed."""
    return visit.page("settings/preview.html", told=_told(visit, timezone, cron))


@router.post("/rename")
def rename(visit: TheVisit, name: str) -> Response:
    new = visit.field("new_name").strip()
    try:
        rename_agent(visit.workspace, name, new, _BRIEFLY)
    except LookoutError as error:
        return _page(visit, name, 422, problems={"new_name": str(error)})
    return visit.go(f"{path_of(new)}/settings", f"Renamed to {new}, with its history.")


@router.post("/remove")
def remove(visit: TheVisit, name: str) -> Response:
    try:
        removal = remove_agent(visit.workspace, name, _BRIEFLY)
    except LookoutError as error:
        return visit.go(f"{path_of(name)}/settings", str(error), "bad")
    kept = removal.folder.relative_to(visit.workspace.root)
    return visit.go("/", f"Removed {name}. Its files and history are kept in `{kept}`.")


def _page(
    visit: Visit,
    name: str,
    status: int = 200,
    typed: SettingsForm | None = None,
    problems: dict[str, str] | None = None,
) -> Response:
    """What was `typed` keeps its fingerprint, so that saving again overwrites nothing."""
    path = visit.workspace.agent_file(name)
    fingerprint = visit.field("fingerprint") if typed else fingerprint_of(path)
    settings, agent, broken = Settings(), None, ""
    with suppress(LookoutError):  # the home page tells of it
        settings = visit.workspace.settings()
    try:
        agent = visit.workspace.agent(name)
        typed = typed or SettingsForm.of(load(path, AgentDefinition))
    except LookoutError as error:
        broken = str(error)
    inherited = chosen_model(None, settings.model)
    return visit.page(
        "settings/settings.html",
        status=status,
        name=name,
        typed=typed,
        fingerprint=fingerprint,
        is_conflict=status == 409,
        problems=problems or {},
        broken=broken,
        labels=[source.label for source in agent.sources()] if agent else [],
        is_paused=bool(agent and agent.paused),
        groups=list(settings.groups),
        inherited_model=inherited.name if inherited else "none",
        zones=sorted(one for one in zone_names() if "/" in one and not one.startswith("Etc/")),
        told=partial(_told, visit, typed.timezone if typed else ""),
        blank_target=TargetForm(),
        limits=limits,
    )


def _told(visit: Visit, timezone: str, cron: str) -> Described | str:
    """Or what is wrong."""
    try:
        return describe(cron, timezone.strip() or visit.zone.key, visit.now)
    except UsageError as error:
        return str(error)


def _posted(visit: Visit) -> SettingsForm:
    def text(field: str) -> str:
        return visit.field(field).strip()

    def schedule(field: str) -> str:
        return text(f"{field}-cron") if text(field) == "custom" else text(field)

    def model(field: str) -> ModelForm:
        return ModelForm(*(text(f"{field}-{part.name}") for part in fields(ModelForm)))

    def target(field: str) -> TargetForm:
        position = text(f"{field}-position")[:9]
        return TargetForm(
            position=int(position) if position.isdecimal() else None,
            kind=text(f"{field}-kind"),
            address=text(f"{field}-address"),
            only=tuple(visit.fields(f"{field}-only")),
            schedule=schedule(f"{field}-schedule"),
            is_removed=bool(text(f"{field}-remove")),
        )

    rows = (f"target-{number}" for number in range(limits.TARGETS))
    targets = (target(row) for row in rows if text(f"{row}-kind"))
    return SettingsForm(
        brief=text("brief"),
        schedule=schedule("schedule"),
        timezone=text("timezone"),
        model=model("model"),
        when=text("when"),
        always=tuple(visit.fields("always")),
        targets=tuple(one for one in targets if not one.is_blank),
        groups=tuple(visit.fields("groups")),
        approvals={switch: bool(text(switch)) for switch in Switches.model_fields},
        dream_schedule=schedule("dream_schedule"),
        quiet_days=bool(text("quiet_days")),
        dream_model=model("dream_model"),
        dream_prompt=text("dream_prompt"),
    )
