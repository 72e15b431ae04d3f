"""A change that is worked out but not made. It is stored as JSON while it waits for approval."""

from dataclasses import dataclass
from typing import Any, Literal

from .folder import State

Action = Literal["edit", "create", "create folder", "move", "delete"]


@dataclass(frozen=True)
class Plan:
    action: Action
    path: str
    found: State  # what was on disk, however many edits have built on one another since
    run: str
    location: str  # where knowledge/ led
    text: str | None = None  # the whole document, after an edit or when created
    destination: str | None = None
    edits: list[dict[str, Any]] | None = None  # in place of text: all that `doc_edit` was given
    dated: str = ""  # what those edits give as their time, in ISO 8601

    @property
    def summary(self) -> str:
        return f"{self.action} {self.path}" + (f" to {self.destination}" * bool(self.destination))

    def is_granted_at(self, level: str) -> bool:
        return level == "create" or (level == "update" and self.action == "edit")
