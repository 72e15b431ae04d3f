import asyncio
from contextlib import AsyncExitStack

from prefect.server.database import configurations
from sqlalchemy import text
from sqlalchemy.ext.asyncio import create_async_engine

from lookout.flows.server.database import close_spare_connections


def test_the_connections_of_a_burst_close_once_none_is_in_use(tmp_path, monkeypatch):
    engine = create_async_engine(f"sqlite+aiosqlite:///{tmp_path / 'any.db'}", pool_size=10)
    monkeypatch.setattr(configurations, "ENGINES", {"only": engine})

    async def after_a_burst():
        async with engine.connect():
            async with AsyncExitStack() as burst:
                for _ in range(8):
                    await burst.enter_async_context(engine.connect())
            await close_spare_connections()
            assert engine.pool.checkedin() == 8
        used = engine.pool
        await close_spare_connections()
        assert used.checkedin() == engine.pool.checkedin() == 0
        async with engine.connect() as connection:
            assert await connection.scalar(text("SELECT 1")) == 1
        await close_spare_connections()
        assert engine.pool.checkedin() == 1
        await engine.dispose()

    asyncio.run(after_a_burst())
