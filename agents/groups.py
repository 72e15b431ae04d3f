"""`deliver` in a definition, and the groups of lookout.yaml."""

from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field

from ..connectors.targets import Target
from ..core import limits
from ..core.definition import Definition
from .loading.problems import InnerValueError
from .names import NAME_RULE, is_valid_name
from .queues import DEFAULT_QUEUE, checked_queue
from .schedule import Cron


class TimedTarget(Target):
    model_config = ConfigDict(defer_build=False)  # built once, for agents and groups

    schedule: Cron | None = None


Targets = Annotated[tuple[TimedTarget, ...], Field(max_length=limits.TARGETS)]
Queue = Annotated[str, AfterValidator(checked_queue)]


class Group(Definition):
    deliver: Targets = ()
    skills: tuple[str, ...] = ()
    queue: Queue = DEFAULT_QUEUE  # where its roll-ups are written


def _well_named(groups: dict[str, Group]) -> dict[str, Group]:
    folded: set[str] = set()
    for name in groups:
        if not is_valid_name(name):
            raise InnerValueError(f"this cannot name a group; {NAME_RULE}", name)
        if name.casefold() in folded:
            raise InnerValueError("two groups differ only in letter case; rename one", name)
        folded.add(name.casefold())
    return groups


def _may_be_bare(written: object) -> object:
    return {} if written is None else written


Groups = Annotated[
    dict[str, Annotated[Group, BeforeValidator(_may_be_bare)]], AfterValidator(_well_named)
]
