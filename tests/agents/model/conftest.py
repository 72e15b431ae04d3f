import pytest

from support.briefed import Briefed
from support.model import FakeModel


@pytest.fixture
def model(workspace):
    with FakeModel() as model:
        model.connect(workspace)
        yield model


@pytest.fixture
def acme(site, watcher):
    return Briefed(site, watcher)
