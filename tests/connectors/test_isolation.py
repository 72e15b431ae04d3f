import asyncio
import os
import signal
import subprocess
import sys
import time
from contextlib import aclosing
from pathlib import Path

import pytest

from lookout.connectors.isolation import Isolation, TooSlowError
from lookout.core import limits
from lookout.core.errors import UnreadableError, UsageError
from support import child_jobs

pytestmark = pytest.mark.anyio


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture
async def isolation():
    isolation = Isolation(cpu_seconds=1, memory_bytes=200 * limits.MEGABYTE)
    yield isolation
    await isolation.aclose()


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rsplit(") ", 1)[1][0] != "Z"
    except OSError:
        return False


async def until(condition):
    deadline = time.monotonic() + 20
    while not (value := condition()):
        assert time.monotonic() < deadline
        await asyncio.sleep(0.01)
    return value


async def pid_in(file):
    return int(await until(lambda: file.exists() and file.read_text()))


async def test_arguments_and_results_cross_whole(isolation):
    large = os.urandom(3 * limits.MEGABYTE)
    assert await isolation.call(child_jobs.echo, large, function=2) == ((large,), {"function": 2})


async def test_an_idle_child_ends_but_never_during_a_call():
    async with aclosing(Isolation(idle_seconds=0.05)) as isolation:
        pid = await isolation.call(os.getpid)
        await isolation.call(time.sleep, 0.2)
        assert await isolation.call(os.getpid) == pid
        await until(lambda: not is_running(pid))
        assert await isolation.call(os.getpid) != pid


async def test_one_warm_child_serves_calls_in_a_row_and_two_serve_a_crowd(isolation, tmp_path):
    assert len({await isolation.call(os.getpid) for _ in range(5)}) == 1
    crowd = (isolation.call(child_jobs.meet_another, str(tmp_path)) for _ in range(30))
    pids = set(await asyncio.gather(*crowd))
    assert len(pids) == 2
    await isolation.aclose()
    assert not any(map(is_running, pids))


async def test_a_child_has_neither_the_parents_modules_nor_its_secrets(isolation, monkeypatch):
    monkeypatch.setenv("ACME_TOKEN", "hush")
    assert not {"prefect", "pytest", "asyncio"} & await isolation.call(child_jobs.loaded_modules)
    assert await isolation.call(child_jobs.variable, "ACME_TOKEN") is None


@pytest.mark.parametrize(
    ("call", "error", "cause"),
    [
        ([child_jobs.refuse], UsageError, "not like that"),
        ([child_jobs.divide_by_zero], UnreadableError, "ZeroDivisionError"),
        ([child_jobs.recurse], UnreadableError, "nested too deeply"),
        ([child_jobs.allocate, 300 * limits.MEGABYTE], UnreadableError, "more than 200 MB"),
        ([child_jobs.crash], UnreadableError, "died"),
        ([child_jobs.backtrack], TooSlowError, "takes more than"),
    ],
)
async def test_a_failed_call_names_its_cause_and_spares_the_next(isolation, call, error, cause):
    with pytest.raises(error, match=cause):
        await isolation.call(*call)
    assert await isolation.call(abs, -1) == 1


async def test_a_call_that_stalls_without_using_the_processor_is_stopped():
    with pytest.raises(TooSlowError):
        await Isolation(cpu_seconds=0.05).call(child_jobs.stall)


async def test_a_child_that_died_while_idle_is_replaced(isolation):
    pid = await isolation.call(os.getpid)
    os.kill(pid, signal.SIGKILL)
    await until(lambda: not is_running(pid))
    assert await isolation.call(os.getpid) != pid


async def test_cancelling_a_call_kills_its_child(isolation, tmp_path):
    call = asyncio.create_task(isolation.call(child_jobs.backtrack, str(tmp_path / "pid")))
    pid = await pid_in(tmp_path / "pid")
    call.cancel()
    await asyncio.wait([call])
    assert not is_running(pid)
    assert await isolation.call(abs, -2) == 2


PARENT = """
import asyncio, contextlib, sys
sys.path.insert(0, sys.argv[1])
from lookout.connectors.isolation import Isolation
from support.child_jobs import backtrack
with contextlib.suppress(KeyboardInterrupt):
    asyncio.run(Isolation(cpu_seconds=60).call(backtrack, sys.argv[2]))
"""


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGINT])
async def test_a_busy_child_dies_silently_with_its_parent(tmp_path, ending):
    tests = Path(child_jobs.__file__).parents[1]
    parent = await asyncio.create_subprocess_exec(
        *(sys.executable, "-c", PARENT, tests, tmp_path / "pid"),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    pid = await pid_in(tmp_path / "pid")
    os.killpg(parent.pid, ending)
    assert (await parent.communicate())[0] == b""
    await until(lambda: not is_running(pid))
