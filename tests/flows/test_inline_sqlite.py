import asyncio
import sqlite3
import threading
from functools import partial

from lookout.flows.server.inline_sqlite import InlineConnection


def connect(path):
    options = {"isolation_level": None, "check_same_thread": False, "timeout": 5}
    return InlineConnection(partial(sqlite3.connect, path, **options), 64)


def test_only_calls_that_hold_the_write_lock_skip_the_thread(tmp_path):
    async def is_inline(connection):
        [(thread,)] = await (await connection.execute("SELECT thread()")).fetchall()
        return thread == str(threading.get_ident())

    async def scenario():
        async with connect(tmp_path / "db") as connection:
            await connection.create_function("thread", 0, lambda: str(threading.get_ident()))
            outside = await is_inline(connection)
            await connection.execute("BEGIN IMMEDIATE")
            return outside, await is_inline(connection)

    assert asyncio.run(scenario()) == (False, True)


def test_a_cancelled_wait_for_the_lock_does_not_keep_its_holder_from_committing(tmp_path):
    async def scenario():
        async with connect(tmp_path / "db") as holder, connect(tmp_path / "db") as waiter:
            await holder.execute("BEGIN IMMEDIATE")
            await holder.execute("CREATE TABLE kept (one)")
            waiting = asyncio.ensure_future(waiter.execute("BEGIN IMMEDIATE"))
            assert not (await asyncio.wait([waiting], timeout=0.05))[0]
            waiting.cancel()
            rollback = asyncio.create_task(waiter.rollback())
            assert not (await asyncio.wait([rollback], timeout=0.05))[0]
            await holder.commit()
            await rollback
            return waiter.in_transaction, await waiter.execute_fetchall("SELECT * FROM kept")

    assert asyncio.run(scenario()) == (False, [])
