import pytest

from support.briefed import Briefed
from support.model import FakeModel


@pytest.fixture
def model():
    with FakeModel() as model:
        yield model


@pytest.fixture
def start(site, watcher):
    """Gives an agent with its baseline. Its runs have no model, and its dreams the one given."""

    def start(model=None, brains="write", **dreams):
        acme = Briefed(site, watcher)
        acme.start(access={"brains": brains}, dreams={"model": model and model.settings, **dreams})
        return acme

    return start
