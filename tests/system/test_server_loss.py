"""The worker against a real server of its own, whose answers get lost and which is killed."""

import asyncio
import os
import sqlite3
import subprocess
from contextlib import closing
from datetime import UTC, datetime, timedelta
from uuid import uuid4

import httpx
import psutil
import pytest
from prefect.client.orchestration import PrefectClient
from prefect.settings import PREFECT_CLIENT_MAX_RETRIES, temporary_settings

from lookout.agents.workspace import Workspace
from lookout.core import limits
from lookout.flows.pool import POOL, Pool
from lookout.flows.server.home import Home
from lookout.flows.server.ports import listen, port_of
from lookout.flows.server.process import server_command, wait_for_server
from lookout.flows.server.settings import _variables
from lookout.flows.worker import Worker
from support.priced import HeldPage, watch_price
from support.service import Service, seed_prefect, wait_for

pytestmark = pytest.mark.anyio


class Server:
    def __init__(self, workspace):
        seed_prefect(workspace)
        self.home = Home.inside(workspace.data_dir)
        self.listener = listen(0, "--port")
        self.url = f"http://127.0.0.1:{port_of(self.listener)}/api"

    def start(self):
        port = port_of(self.listener)
        self.process = subprocess.Popen(
            server_command(self.home, self.listener),
            env=os.environ | _variables(self.home, port, temporary=True),
            cwd=self.home.folder,
            stdin=subprocess.PIPE,
            pass_fds=[self.listener.fileno()],
        )
        wait_for_server(port)

    def kill(self):
        self.process.kill()
        self.process.communicate()

    def client(self, **httpx_settings):
        password = self.home.password()
        return PrefectClient(self.url, auth_string=password, httpx_settings=httpx_settings)

    def sql(self, statement, *values):
        with closing(sqlite3.connect(self.home.database, timeout=60)) as database, database:
            return [row[0] for row in database.execute(statement, values)]

    def state(self, table, row_id):
        return self.sql(f"SELECT state_type FROM {table} WHERE id = ?", row_id)[0]

    def age(self, run_id, **by):
        self.sql("UPDATE flow_run SET end_time = ? WHERE id = ?", ago(**by), run_id)


class Lossy(httpx.AsyncHTTPTransport):
    """The server acts on each change of state, but the answers to some never arrive."""

    def __init__(self, *lost):
        super().__init__()
        self._lost, self._sent = lost, 0

    async def handle_async_request(self, request):
        response = await super().handle_async_request(request)
        if request.url.path.endswith("/set_state"):
            self._sent += 1
            if self._sent in self._lost:
                await response.aclose()
                raise httpx.ReadError("the server was killed")
        return response


def ago(**span):
    return f"{datetime.now(UTC) - timedelta(**span):%Y-%m-%d %H:%M:%S.%f}"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    server = Server(Workspace(tmp_path_factory.mktemp("workspace")))
    with server.listener:
        server.start()
        yield server
        server.kill()


async def post(client, path, body):
    return (await client.request("POST", path, json=body)).json()


async def add_runs(client, state, count=1):
    await Pool(client).create()
    flow_id = str(await client.create_flow_from_name("stranger"))
    run = {"flow_id": flow_id, "work_pool_name": POOL, "state": {"type": state}}
    return [(await post(client, "/flow_runs/", run))["id"] for _ in range(count)]


@pytest.mark.parametrize("retries", [1, 0], ids=["asked again at once", "given up on"])
async def test_a_run_whose_claim_got_no_answer_is_taken_once(server, retries):
    endings = []
    with temporary_settings({PREFECT_CLIENT_MAX_RETRIES: retries}):
        async with server.client(transport=Lossy(1)) as client, asyncio.timeout(60):
            [run_id] = await add_runs(client, "SCHEDULED")
            worker = Worker(Pool(client), {}, None, lambda run, _: endings.append(str(run.id)))
            while server.state("flow_run", run_id) != "FAILED":  # as any flow that is not ours
                await worker.poll()
            await worker.poll()
            await worker.close()
    assert endings == [run_id]


async def test_one_worker_cannot_take_the_claim_of_another(server):
    async with server.client() as client:
        [run_id] = await add_runs(client, "SCHEDULED")
        run = await client.read_flow_run(run_id)
        first, second = Pool(client), Pool(client)
        assert await first.claim(run)
        assert not await second.claim(run) and not await second.claimed(run.id)


async def test_more_orphans_than_a_page_holds_are_all_ended(server, monkeypatch):
    monkeypatch.setattr("lookout.flows.pool.PAGE", 3)
    async with server.client() as client:
        orphans = await add_runs(client, "PENDING", 7)
        await Pool(client).crash_orphans()
    assert {server.state("flow_run", run_id) for run_id in orphans} == {"CRASHED"}


async def test_a_task_whose_ending_was_lost_ends_with_its_run(server):
    async with server.client() as client:
        tasks = {}
        for state in ("COMPLETED", "CRASHED", "RUNNING"):
            [run_id] = await add_runs(client, state)
            task = {"flow_run_id": run_id, "task_key": "report", "dynamic_key": "0"}
            created = await post(client, "/task_runs/", task | {"state": {"type": "RUNNING"}})
            tasks[state] = created["id"]
            server.age(run_id, minutes=1)
        await Pool(client).end_stray_tasks()
    assert [server.state("task_run", task_id) for task_id in tasks.values()] == list(tasks)


async def test_old_history_is_removed_and_the_rest_stays(server):
    async with server.client() as client:
        old, recent = await add_runs(client, "COMPLETED", 2)
        for run_id in (old, recent):
            line = {"name": "run", "level": 20, "message": "Read", "timestamp": ago(days=0)}
            await post(client, "/logs/", [line | {"flow_run_id": run_id}])
            await post(client, "/artifacts/", {"key": uuid4().hex, "flow_run_id": run_id})
    events = "SELECT id FROM events WHERE resource_id = 'prefect.flow-run.' || ?"
    wait_for(lambda: server.sql(events, old) and server.sql(events, recent))
    server.kill()
    server.age(old, days=limits.PREFECT_RUN_DAYS + 1)
    server.age(recent, days=limits.PREFECT_RUN_DAYS - 1)
    long_ago = ago(days=limits.PREFECT_EVENT_DAYS + 1)
    server.sql(f"UPDATE events SET occurred = ? WHERE id IN ({events})", long_ago, old)
    server.start()

    def traces(run_id):
        columns = {"flow_run": "id", "log": "flow_run_id", "artifact": "flow_run_id"}
        queries = [f"SELECT 1 FROM {table} WHERE {key} = ?" for table, key in columns.items()]
        return [server.sql(query, run_id) for query in [*queries, events]]

    wait_for(lambda: not any(traces(old)))
    assert all(traces(recent))


def test_a_run_that_ends_while_the_server_is_dead_is_completed_once(workspace, site):
    watch_price(workspace, site, "held")
    held = HeldPage(site, "held")
    with Service(workspace) as service:
        run_id = service.press_run("held")
        held.wait_for_reader()
        children = psutil.Process(service.process.pid).children()
        [server] = [one for one in children if "lookout.flows.server.main" in one.cmdline()]
        server.kill()
        held.release()
        wait_for(lambda: "Ready for runs again" in service.output)
        assert service.ended(run_id)["type"] == "COMPLETED"
        assert held.requests == 1 and len(service.runs("held")) == 1
