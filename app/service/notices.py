"""What the service tells whoever started it."""

from dataclasses import dataclass

OWN_NAME = "(lookout)"  # in place of an agent's, for news of the service itself


@dataclass(frozen=True)
class Notice:
    agent: str
    message: str
    is_trouble: bool
