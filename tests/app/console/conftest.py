import pytest

from support.console import Console


@pytest.fixture
def console(workspace):
    with Console(workspace) as console:
        yield console
