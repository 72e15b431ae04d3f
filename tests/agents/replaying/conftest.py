import asyncio

import pytest

from lookout.app.operations.replay import replay as replay_operation
from lookout.connectors.isolation import Isolation
from support.watching import START


@pytest.fixture(scope="module")
def isolation():
    yield (isolation := Isolation())
    asyncio.run(isolation.aclose())


@pytest.fixture
def watcher(watcher, isolation):
    watcher.shared._resources[Isolation] = isolation
    yield watcher
    del watcher.shared._resources[Isolation]


@pytest.fixture
def replay(watcher):
    def replay(since=START, **options):
        options = {"since": since, "shared": watcher.shared, **options}
        return watcher.complete(replay_operation(watcher.workspace, "acme", **options))

    return replay
