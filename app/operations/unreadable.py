"""In a list over all agents, a store that cannot be read hides no other."""

from collections.abc import Generator
from contextlib import contextmanager

from ...core.errors import StoreError


@contextmanager
def noted_in(problems: list[str] | None) -> Generator[None]:
    """With no list to note it in, the error is raised."""
    try:
        yield
    except StoreError as error:
        if problems is None:
            raise
        problems.append(str(error))
