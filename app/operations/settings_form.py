"""An agent's settings as a person sees and types them: all text, and no secret."""

import re
from dataclasses import dataclass
from typing import Self
from urllib.parse import urlsplit

from ...agents.definition import AgentDefinition
from ...agents.model.choice import ModelChoice, ModelKey
from ...connectors.targets import Target
from ...core.secrets import SecretName

HIDDEN = "•••"  # stands for what is not shown. Left as it is, the file's own value stays
_PLAIN_PATH = re.compile(r"(/(api|openai|v\d\w{0,5}))*/?")


@dataclass(frozen=True)
class ModelForm:
    use: str = ""  # "own", "off", or empty to inherit
    name: str = ""
    base_url: str = ""
    key: str = ""  # the name of a variable
    monthly_tokens: str = ""

    @classmethod
    def of(cls, model: ModelKey | None) -> Self:
        if not isinstance(model, ModelChoice):
            return cls(model or "") if model in (None, "off") else cls("own", model)
        key = model.key.env if model.key else ""
        cap = str(model.monthly_tokens or "")
        return cls("own", model.name.strip(), _without_keys(model.base_url or ""), key, cap)


@dataclass(frozen=True)
class TargetForm:
    position: int | None = None  # in the file; None for a new one
    kind: str = "slack"
    address: str = ""
    only: tuple[str, ...] = ()
    schedule: str = ""
    is_removed: bool = False

    @classmethod
    def of(cls, position: int, target: Target) -> Self:
        first, *_ = destinations = target.destinations()
        if isinstance(first.address, SecretName):
            address = f"${first.address.env}"
        elif first.kind.endswith("webhook"):  # any part of its URL may be the secret
            address = f"{HIDDEN} {first.key[:6]}"
        else:
            address = ", ".join(str(one.address) for one in destinations)
        return cls(position, first.kind, address, target.only, target.schedule or "")

    @property
    def is_blank(self) -> bool:
        return self.position is None and not (self.address or self.only or self.schedule)


@dataclass(frozen=True)
class SettingsForm:
    brief: str
    schedule: str
    timezone: str
    model: ModelForm
    when: str
    always: tuple[str, ...]
    targets: tuple[TargetForm, ...]
    groups: tuple[str, ...]
    approvals: dict[str, bool]
    dream_schedule: str
    quiet_days: bool
    dream_model: ModelForm
    dream_prompt: str

    @classmethod
    def of(cls, agent: AgentDefinition) -> Self:
        """As a browser would send it back untouched."""
        return cls(
            brief=_as_sent(agent.brief),
            schedule=agent.schedule or "",
            timezone=agent.timezone or "",
            model=ModelForm.of(agent.model),
            when=agent.report.when,
            always=agent.report.always,
            targets=tuple(TargetForm.of(*one) for one in enumerate(agent.report.deliver)),
            groups=agent.groups,
            approvals=agent.approvals.model_dump(),
            dream_schedule=agent.dreams.schedule or "",
            quiet_days=agent.dreams.quiet_days,
            dream_model=ModelForm.of(agent.dreams.model),
            dream_prompt=_as_sent(agent.dreams.prompt),
        )


def _as_sent(text: str) -> str:
    return re.sub(r"\r\n?", "\n", text).strip()


def _without_keys(url: str) -> str:
    """Some gateways take their key in the path or the query."""
    parts = urlsplit(url)
    if _PLAIN_PATH.fullmatch(parts.path) and not (parts.query or parts.fragment or parts.username):
        return url
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}/{HIDDEN}"
