"""`retention` in lookout.yaml and agent.yaml: how long each part of a history is kept."""

import re
from typing import Annotated, Any

from pydantic import BeforeValidator

from ..core import limits
from ..core.definition import Definition

FOREVER = "forever"
_PERIOD = re.compile(r"([0-9]{1,6}) ?(d|days?|w|weeks?|mo|months?|y|years?)")
_DAYS = {"d": 1, "w": 7, "m": 31, "y": 366}  # a month or a year is never cut short


def days_in(period: str) -> int | None:
    """None for `forever`."""
    if period == FOREVER:
        return None
    if not (found := _PERIOD.fullmatch(period)):
        raise ValueError("write a period such as 30d, 12w, 6mo or 2y, or `forever`")
    days = int(found[1]) * _DAYS[found[2][0]]
    if not 1 <= days <= limits.RETENTION_DAYS:
        raise ValueError("a period is from 1d to 100y; to keep everything, write `forever`")
    return days


def _period(written: Any) -> str:
    period = str(written).strip().lower()
    days_in(period)
    return period


Period = Annotated[str, BeforeValidator(_period)]


class Periods(Definition):
    """None: an agent takes the workspace's, and the workspace takes the default."""

    quiet_runs: Period | None = None
    noise: Period | None = None
    steps: Period | None = None
    snapshots: Period | None = None
    reports: Period | None = None


def _periods(written: Any) -> Any:
    if isinstance(written, dict | Periods):
        return written  # pyright: ignore[reportUnknownVariableType]
    if str(written).strip().lower() != FOREVER:
        # One period for all would take reports along, which few who write it mean.
        raise ValueError(
            "`retention` is `forever`, or a period for each part that you name, such as "
            f"{{snapshots: 90d}}; the parts are {', '.join(Periods.model_fields)}"
        )
    return dict.fromkeys(Periods.model_fields, FOREVER)


Retention = Annotated[Periods, BeforeValidator(_periods)]
DEFAULTS = Periods(quiet_runs="90d", noise="90d", steps="1y", snapshots="1y", reports=FOREVER)


def in_force(own: Periods, workspace: Periods) -> dict[str, str]:
    return {
        part: getattr(own, part) or getattr(workspace, part) or default
        for part, default in DEFAULTS
    }
