import sqlite3
from contextlib import closing

import duckdb
import pytest

from lookout.core.errors import StoreError
from lookout.memory.database import Database
from lookout.memory.insights import InsightStore
from lookout.memory.ledger import KNOWN_MIGRATIONS
from lookout.memory.rewriting import rewriting
from lookout.memory.spending import Spending
from lookout.memory.store import AgentStore

KINDS = [AgentStore, InsightStore, Spending]  # a group's store is an AgentStore


def contents(folder):
    return {
        f.name: f.read_bytes() for f in folder.iterdir() if f.suffix not in (".lock", ".db-shm")
    }


def test_every_kind_of_store_is_tried_here_and_known_to_restore(tmp_path):
    kinds = {one for one in Database.__subclasses__() if one.__module__.startswith("lookout.")}
    assert kinds == set(KINDS)
    assert {kind(tmp_path).path.name for kind in KINDS} == set(KNOWN_MIGRATIONS)


@pytest.mark.parametrize("was_killed", [False, True])
@pytest.mark.parametrize("kind", KINDS)
def test_a_store_of_a_newer_release_is_refused_untouched(tmp_path, kind, was_killed):
    store = kind(tmp_path)
    with store.writing():
        pass
    with duckdb.connect(store.path) as newer:
        if was_killed:
            newer.execute("PRAGMA disable_checkpoint_on_shutdown")
        newer.execute("INSERT INTO migrations VALUES ('from the future', now())")
    before = contents(tmp_path)
    assert (f"{store.path.name}.wal" in before) == was_killed
    for use in (store.reading, store.writing, lambda: rewriting(store)):
        with pytest.raises(StoreError, match="newer Lookout"), use():
            pass
        assert contents(tmp_path) == before


@pytest.mark.parametrize("was_killed", [False, True])
def test_the_database_of_a_newer_prefect_is_refused_untouched(tmp_path, was_killed):
    from lookout.flows.server.database import migrate

    with closing(sqlite3.connect(tmp_path / "prefect.db")) as newer:
        newer.executescript(
            "PRAGMA journal_mode = WAL; CREATE TABLE alembic_version (version_num);"
            "INSERT INTO alembic_version VALUES ('f00d00000000')"
        )
        with_log = contents(tmp_path)
    before = with_log if was_killed else contents(tmp_path)
    (home := tmp_path / "home").mkdir()
    for name, content in before.items():
        (home / name).write_bytes(content)
    with pytest.raises(StoreError, match="newer Prefect"):
        migrate(home / "prefect.db")
    assert {name: (home / name).read_bytes() for name in before} == before
