"""Saves an agent's settings. Only what a person changed is written, and all of it or none."""

import re
from collections.abc import Generator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from ...agents.definition import Agent, AgentDefinition
from ...agents.loading.editing import Draft, Keys
from ...agents.routing import agent_faults
from ...agents.schedule import check_cron, check_timezone
from ...agents.workspace import Workspace
from ...core.errors import UsageError
from .settings_form import HIDDEN, ModelForm, SettingsForm, TargetForm

_DELIVER = ("report", "deliver")


class SettingsError(UsageError):
    def __init__(self, problems: dict[str, str]) -> None:
        """By the form's field. A target's is `target-N`, by its place in the form."""
        super().__init__("\n".join(problems.values()))
        self.problems = problems


def save_settings(workspace: Workspace, name: str, typed: SettingsForm, expected: str) -> bool:
    """Gives whether anything differed. Raises `ConflictError` unless the file is as `expected`."""
    draft = Draft(workspace.agent_file(name), AgentDefinition, expected)
    agent = workspace.agent(name)
    saving = _Saving(draft)
    saving.apply(typed, SettingsForm.of(draft.loaded()))
    if not saving.problems:
        saving.check_against(workspace, agent)
    if saving.problems:
        raise SettingsError(saving.problems)
    is_changed = draft.is_changed
    draft.save()
    return is_changed


class _Saving:
    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self._target_fields: list[str] = []  # of each target that the file will have
        self.problems: dict[str, str] = {}

    def apply(self, typed: SettingsForm, shown: SettingsForm) -> None:
        places: dict[str, Keys] = {
            "brief": ("brief",),
            "schedule": ("schedule",),
            "timezone": ("timezone",),
            "when": ("report", "when"),
            "always": ("report", "always"),
            "groups": ("groups",),
            "dream_schedule": ("dreams", "schedule"),
            "quiet_days": ("dreams", "quiet_days"),
            "dream_prompt": ("dreams", "prompt"),
        }
        for field, keys in places.items():
            with self._blaming(field):
                self._set(keys, getattr(typed, field), getattr(shown, field))
        with self._blaming("approvals"):
            for switch, was in shown.approvals.items():
                self._set(("approvals", switch), typed.approvals[switch], was)
        for field, keys in (("model", ("model",)), ("dream_model", ("dreams", "model"))):
            with self._blaming(field):
                old = self._draft.written(keys)
                self._set(keys, _model(getattr(typed, field), getattr(shown, field), old), old)
        self._set_targets(typed.targets, shown.targets)

    def check_against(self, workspace: Workspace, before: Agent) -> None:
        """A file can load and still stop every run, as by mailing with no mail server."""
        settings, now = workspace.settings(), self._draft.loaded()
        known = {message for _, message in agent_faults(before, settings)}
        after = replace(before, groups=now.groups, report=now.report)
        for place, message in agent_faults(after, settings):
            if message not in known:
                field = "groups" if place[0] == "groups" else self._target_fields[int(place[2])]
                self.problems[field] = message

    def _set(self, keys: Keys, new: Any, old: Any) -> None:
        if isinstance(new, tuple):
            new, old = _ticked(new, old), list(old)  # pyright: ignore[reportUnknownArgumentType]
        if new == old:
            return
        if new and keys[-1] in ("schedule", "timezone"):  # saved as they are understood
            new = (check_cron if keys[-1] == "schedule" else check_timezone)(new)
        if new or new is False or keys == ("brief",):
            self._draft.put(keys, new)
        else:
            self._draft.remove_key(keys)

    def _set_targets(self, typed: Sequence[TargetForm], shown: Sequence[TargetForm]) -> None:
        fields = {f"target-{number}": one for number, one in enumerate(typed)}
        kept = {one.position: field for field, one in fields.items() if not one.is_removed}
        for position in reversed(range(len(shown))):  # so that those before keep their places
            keys = (*_DELIVER, position)
            with self._blaming(field := kept.get(position, "")):
                if field:
                    old = self._draft.written(keys)
                    self._set(keys, _target(fields[field], shown[position], old), old)
                    self._target_fields.insert(0, field)
                else:
                    self._draft.remove_key(keys)
        for field, one in fields.items():
            if one.position is None and not one.is_removed:
                with self._blaming(field):
                    self._draft.add_item(_DELIVER, _target(one, TargetForm(kind=""), {}))
                    self._target_fields.append(field)

    @contextmanager
    def _blaming(self, field: str) -> Generator[None]:
        try:
            yield
        except (UsageError, ValueError) as error:
            self.problems[field] = str(error)


def _ticked(typed: Sequence[str], shown: Sequence[str]) -> list[str]:
    """Boxes have no order and no letter case, so those of the file stay."""
    now, before = {one.casefold() for one in typed}, {one.casefold() for one in shown}
    kept = [one for one in shown if one.casefold() in now]
    return kept + [one for one in dict.fromkeys(typed) if one.casefold() not in before]


def _model(typed: ModelForm, shown: ModelForm, old: Any) -> Any:
    if typed == shown or (typed.use == shown.use != "own"):
        return old
    if typed.use != "own":
        return typed.use
    if not typed.name:
        raise UsageError("name the model, as in `ollama:qwen3`")
    new: dict[str, Any] = {"name": typed.name}
    if shown.use == "own" and not isinstance(old, str):
        new = old | new
    if typed.base_url != shown.base_url:
        new["base_url"] = _typed_whole(typed.base_url)
    if typed.key != shown.key:
        new["key"] = typed.key and {"env": typed.key.removeprefix("$")}
    if typed.monthly_tokens != shown.monthly_tokens:
        digits = re.sub(r"[, _](?=\d{3}\b)", "", typed.monthly_tokens)
        new["monthly_tokens"] = int(digits) if digits.isdecimal() else digits
    new = {key: value for key, value in new.items() if value != ""}
    return typed.name if len(new) == 1 else new


def _target(typed: TargetForm, shown: TargetForm, old: dict[str, Any]) -> dict[str, Any]:
    new = dict(old)
    if (typed.kind, typed.address) != (shown.kind, shown.address):
        if typed.kind != shown.kind:
            new.pop(shown.kind, None)
        new[typed.kind] = _address(typed)
    if (only := _ticked(typed.only, shown.only)) != list(shown.only):
        new["only"] = only or None
    if typed.schedule != shown.schedule:
        new["schedule"] = check_cron(typed.schedule) if typed.schedule else None
    return {key: value for key, value in new.items() if value is not None}


def _address(target: TargetForm) -> object:
    address = _typed_whole(target.address)
    if not address:
        raise UsageError("say where the reports go, or remove this destination")
    if target.kind == "email":
        return [address] if "<" in address else re.findall(r"[^,;\s]+", address)
    if target.kind.endswith("webhook") and re.fullmatch(r"\$\w+|[A-Z_][A-Z\d_]*", address):
        return {"env": address.removeprefix("$")}
    return address


def _typed_whole(address: str) -> str:
    if HIDDEN[0] in address:
        raise UsageError("the saved address is hidden; to change it, type the whole address")
    return address
