"""A figure's history as the coordinates of a small step chart."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from ...agents.trends.timelines import Timeline

_LATEST = 60  # steps that are drawn
# In percent of the drawing. When the first value began is unknown, so it gets a short lead-in.
_LEFT, _RIGHT, _TOP, _BOTTOM = 10, 96, 12, 88


@dataclass(frozen=True)
class Point:
    x: float
    y: float
    text: str
    since: datetime | None


@dataclass(frozen=True)
class Chart:
    points: Sequence[Point]  # oldest first

    @property
    def path(self) -> str:
        first, *rest = self.points
        return f"M0 {first.y}" + "".join(f"H{one.x}V{one.y}" for one in rest) + "H100"

    @property
    def highest(self) -> Point:
        return min(self.points, key=lambda one: one.y)

    @property
    def lowest(self) -> Point:
        return max(self.points, key=lambda one: one.y)


def chart_of(timeline: Timeline) -> Chart:
    steps = timeline.steps[-_LATEST:]
    amounts = [steps[0].old.amount(steps[0].new), *(step.new.amount(step.old) for step in steps)]
    low, spread = min(amounts), max(amounts) - min(amounts)
    heights = [
        round(_BOTTOM - (_BOTTOM - _TOP) * (float((one - low) / spread) if spread else 0.5), 1)
        for one in amounts
    ]
    start, span = steps[0].evidence.seen, steps[-1].evidence.seen - steps[0].evidence.seen
    points = [Point(0, heights[0], steps[0].old.text, None)]
    for step, height in zip(steps, heights[1:], strict=True):
        share = (step.evidence.seen - start) / span if span else 1
        x = round(_LEFT + (_RIGHT - _LEFT) * share, 1)
        points.append(Point(x, height, step.new.text, step.evidence.seen))
    return Chart(points)
