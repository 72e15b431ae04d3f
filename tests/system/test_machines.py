"""Prefect's stock server on PostgreSQL, and workers in separate folders.

To try another release of the server, name its `prefect` command in TEST_PREFECT_SERVER.
"""

import asyncio
import json
import os
import shutil
import subprocess
from base64 import b64encode
from contextlib import closing, contextmanager, suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

import httpx
import pytest
from prefect.client.orchestration import PrefectClient

from lookout.agents.holding import NotHeldError
from lookout.agents.routing import Owner
from lookout.agents.workspace import Workspace
from lookout.app.service.client import service_info
from lookout.flows.courier import Courier
from lookout.flows.holders import Holders
from support.delivering import deliver_to
from support.postgres import PASSWORD, free_port, postgres
from support.priced import price_page, watch_price
from support.service import Service, wait_for
from support.workspaces import COMMAND, lookout, lookout_here

PREFECT = COMMAND.with_name("prefect")
LOGIN = "admin:open-sesame"


@contextmanager
def running(folder, env, *command):
    with (folder / "terminal.txt").open("w") as output:
        process = subprocess.Popen(
            command, cwd=folder, env={**os.environ, **env}, stdout=output, stderr=output
        )
    try:
        yield process
    finally:
        process.terminate()
        with suppress(subprocess.TimeoutExpired):
            process.wait(30)
        process.kill()


class StockServer(Service):
    def __init__(self, port):
        url = f"http://127.0.0.1:{port}/api"
        self.env = {"PREFECT_API_URL": url, "PREFECT_API_AUTH_STRING": LOGIN, "DO_NOT_TRACK": "1"}
        headers = {"Authorization": "Basic " + b64encode(LOGIN.encode()).decode()}
        self.prefect = httpx.Client(base_url=url, headers=headers, timeout=60, trust_env=False)

    def signed_in(self):
        with suppress(httpx.TransportError):
            token = self.prefect.get("/csrf-token", params={"client": "test"}).json()["token"]
            self.prefect.headers.update(
                {"Prefect-Csrf-Client": "test", "Prefect-Csrf-Token": token}
            )
            return True

    def queue_of(self, agent):
        return (self.deployment(agent) or {}).get("work_queue_name")

    def outcome(self, agent):
        state = self.ended(self.press_run(agent))
        return state["type"], state["message"]


@pytest.fixture(scope="module")
def databases():
    with postgres("stock", "own") as urls:
        yield urls


@pytest.fixture(scope="module")
def server(databases, tmp_path_factory):
    folder, port = tmp_path_factory.mktemp("server"), free_port()
    env = {
        "PREFECT_HOME": str(folder),
        "PREFECT_SERVER_DATABASE_CONNECTION_URL": f"postgresql+asyncpg://{databases['stock']}",
        "PREFECT_SERVER_API_AUTH_STRING": LOGIN,
        "PREFECT_SERVER_CSRF_PROTECTION_ENABLED": "true",
        "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
        "DO_NOT_TRACK": "1",
    }
    command = os.environ.get("TEST_PREFECT_SERVER", PREFECT)
    with running(
        folder, env, command, "server", "start", "--no-ui", "--port", str(port)
    ) as process:
        stock = StockServer(port)
        wait_for(lambda: process.poll() is not None or stock.signed_in(), 180)
        assert process.poll() is None, (folder / "terminal.txt").read_text()
        with closing(stock.prefect):
            yield stock


def machine(folder):
    folder.mkdir()
    (folder / "lookout.yaml").write_text("timezone: UTC\n")
    return Workspace(folder)


def worker_command(queue, *options):
    return "worker", "--queue", queue, "--console-port", "0", *options


def worker(server, workspace, queue, *options):
    return running(workspace.root, server.env, COMMAND, *worker_command(queue, *options))


def ready(workspace, process):
    wait_for(lambda: process.poll() is not None or service_info(workspace))
    assert process.poll() is None, (workspace.root / "terminal.txt").read_text()
    return service_info(workspace)


def data(workspace, *arguments):
    done = lookout_here(workspace, *arguments, "--json")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def refusal(workspace, *arguments, env=None):
    done = lookout(workspace, *arguments, env={**os.environ, **(env or {})})
    assert done.returncode == 2, done.stdout + done.stderr
    return " ".join(done.stderr.split())


def test_two_workers_run_their_own_agents_and_one_is_moved(server, site, tmp_path):
    east, west = machine(tmp_path / "east"), machine(tmp_path / "west")
    for workspace in (east, west):
        watch_price(workspace, site, "acme", queue="east")
        watch_price(workspace, site, "globex", queue="west")
    with worker(server, east, "east") as on_east:
        with worker(server, west, "west") as on_west:
            port = ready(east, on_east).console_port
            ready(west, on_west)
            runs = [server.press_run("acme"), server.press_run("globex")]
            assert [server.ended(run)["type"] for run in runs] == ["COMPLETED"] * 2
            assert (east.agents_with_data(), west.agents_with_data()) == (["acme"], ["globex"])
            assert httpx.get(f"http://127.0.0.1:{port}/health", trust_env=False).is_success
            assert data(east, "status")["service"] == "up"
            assert data(east, "run", "acme")["status"] == "no_change"
            assert "lookout worker --queue east" in refusal(west, "run", "acme")

            # `queue` changes, and the data stays behind.
            for workspace in (east, west):
                watch_price(workspace, site, "acme", queue="west")
            wait_for(lambda: server.queue_of("acme") == "west")
            ending, message = server.outcome("acme")
            assert ending == "FAILED"
            assert str(east.root) in message and "lookout backup --agent acme" in message
            assert "lookout restore" in refusal(west, "run", "acme")
            told = [one["message"] for one in data(west, "status")["troubles"]]
            assert f"acme: {message}" in told
            assert west.agents_with_data() == ["globex"]

        assert "lookout worker --queue west" in refusal(west, "run", "acme")
        assert "lookout worker --queue west" in refusal(west, "up", "--console-port", "0")
        data(east, "backup", tmp_path / "acme.zip", "--agent", "acme")
        data(west, "restore", tmp_path / "acme.zip")
        site.put("/acme", price_page(25))
        # Each was under way as west's worker starts, and only west's own is an orphan.
        watch_price(east, site, "initech", queue="east")
        state = {"type": "RUNNING"}
        elsewhere, orphan = (server.press_run(name, state=state) for name in ("initech", "globex"))
        with worker(server, west, "west") as on_west:
            ready(west, on_west)
            assert server.run(orphan)["state_type"] == "CRASHED"
            assert server.run(elsewhere)["state_type"] == "RUNNING"
            moved = data(west, "run", "acme")
            assert "$20" in moved["report"]["title"] and "$25" in moved["report"]["title"]
            assert len(data(west, "runs", "acme")) == 3
            assert data(west, "status")["troubles"] == []

            # The old copy stays still, even where the old definition comes back.
            watch_price(east, site, "acme", queue="east")
            assert str(west.root) in refusal(east, "run", "acme")
            watch_price(east, site, "later", queue="east")
            wait_for(lambda: server.deployment("later"))
            assert (server.queue_of("acme"), server.queue_of("globex")) == ("west", "west")

            (west.agent_data_dir("globex") / "store.duckdb").unlink()
            assert "lookout hold globex --afresh" in server.outcome("globex")[1]
            assert lookout_here(west, "hold", "globex", "--afresh").returncode == 0
            assert data(west, "run", "globex")["sources"][0]["outcome"] == "baseline"

        # A copy of a folder is a second folder, until it takes the first one's place.
        assert data(east, "run", "initech")["status"] == "success"
        copy = Workspace(Path(shutil.copytree(east.root, tmp_path / "copy")))
        (copy.data_dir / "service.json").unlink()
        assert "--take-over" in refusal(copy, *worker_command("east"), env=server.env)
        with worker(server, copy, "east", "--take-over") as on_copy:
            ready(copy, on_copy)
            assert on_east.wait(60) == 2
            assert data(copy, "run", "initech")["status"] == "no_change"


def test_a_stock_process_worker_runs_only_what_its_folder_holds(server, site, tmp_path):
    home = machine(tmp_path / "home")
    for name in ("kept", "wiped"):
        watch_price(home, site, name, queue="stock", report={"deliver": [{"folder": "out"}]})
    with worker(server, home, "stock") as process:
        ready(home, process)
        data(home, "run", "kept")
        data(home, "run", "wiped")
    shutil.rmtree(home.agent_data_dir("wiped"))
    site.put("/kept", price_page(30))
    runs = [server.press_run("kept"), server.press_run("wiped")]
    env = {**server.env, "LOOKOUT_WORKSPACE": str(home.root), "PREFECT_HOME": str(tmp_path / "p")}
    options = ("--type", "process", "--pool", "lookout", "--work-queue", "stock")
    with running(tmp_path, env, PREFECT, "worker", "start", *options):
        kept, wiped = map(server.ended, runs)
    assert kept["type"] == "COMPLETED" and "$30" in kept["message"]
    assert any("$30" in file.read_text() for file in (home.root / "out").rglob("*.md"))
    assert wiped["type"] == "FAILED" and "lookout hold wiped --afresh" in wiped["message"]
    assert home.agents_with_data() == ["kept"]


def test_a_known_holder_asks_nothing_and_a_removed_name_is_free(server, site, tmp_path):
    north, south = machine(tmp_path / "north"), machine(tmp_path / "south")
    watch_price(north, site, "Zoë", queue="north")
    watch_price(south, site, "Zoë", queue="south")
    owner, requests = Owner("agent", "Zoë"), []

    async def count(request):
        requests.append(request)

    async def scenario():
        url, hooks = server.env["PREFECT_API_URL"], {"event_hooks": {"request": [count]}}
        async with PrefectClient(url, auth_string=LOGIN, httpx_settings=hooks) as client:
            await Holders(client, north, "north").require(owner)
            restarted, other = Holders(client, north, "north"), Holders(client, south, "south")
            await restarted.reconcile([owner])
            assert requests
            requests.clear()
            await restarted.require(owner, asking=False)
            assert not requests
            with pytest.raises(NotHeldError, match="on the queue `north`"):
                await other.require(owner)
            assert lookout_here(north, "remove", "Zoë").returncode == 0
            await restarted.reconcile([])
            await other.require(owner)

    asyncio.run(scenario())
    assert south.agents_with_data() == ["Zoë"]


def test_only_the_holder_sends_an_outbox(server, site, watcher, tmp_path_factory):
    old, new = watcher.workspace, machine(tmp_path_factory.mktemp("move") / "new")
    owner, file = Owner("agent", "mailer"), new.root / "mailer.zip"
    deliver_to(old, site, {"folder": "out"}, name="mailer", queue="old")
    watcher.now = datetime.now(UTC) - timedelta(days=1)
    watcher.run("mailer")

    async def sends(workspace, queue):
        started = []
        async with PrefectClient(server.env["PREFECT_API_URL"], auth_string=LOGIN) as client:
            await (holders := Holders(client, workspace, queue)).reconcile([owner])
            courier = Courier(workspace, None, None, holders)
            courier.start = lambda owner, _: started.append(owner)
            await courier.start_due()
        return started == [owner]

    assert not asyncio.run(sends(old, "another"))
    assert asyncio.run(sends(old, "old"))
    data(old, "backup", file, "--agent", "mailer")
    data(new, "restore", file)
    deliver_to(new, site, {"folder": "out"}, name="mailer", queue="new")
    assert asyncio.run(sends(new, "new"))
    assert not asyncio.run(sends(old, "old"))


def test_a_wrong_password_is_named_and_not_shown(server, workspace):
    env = {**server.env, "PREFECT_API_AUTH_STRING": "admin:mistyped"}
    said = refusal(workspace, *worker_command("any"), env=env)
    assert "check PREFECT_API_AUTH_STRING" in said and "mistyped" not in said


def test_up_keeps_prefects_data_in_postgres_and_serves_one_queue(databases, workspace, site):
    watch_price(workspace, site, "here")
    watch_price(workspace, site, "there", queue="west")
    env = {"LOOKOUT_DATABASE_URL": f"postgresql://{databases['own']}?sslmode=disable"}
    with running(workspace.root, env, COMMAND, "up", "--port", "0", "--console-port", "0") as up:
        url = f"{ready(workspace, up).ui_url}/api"
        run_id = data(workspace, "run", "here")["run"]
        assert "lookout worker --queue west" in refusal(workspace, "run", "there")
        login = b64encode((workspace.data_dir / "prefect/password").read_bytes().strip()).decode()
        headers = {"Authorization": f"Basic {login}"}
        with httpx.Client(base_url=url, headers=headers, trust_env=False) as api:
            assert api.get(f"/flow_runs/{run_id}").json()["state_type"] == "COMPLETED"
            assert [one["name"] for one in api.post("/deployments/filter").json()] == ["here"]
    assert not (workspace.data_dir / "prefect/prefect.db").exists()
    secret = PASSWORD.partition("@")[0].encode()
    assert not [
        one for one in workspace.root.rglob("*") if one.is_file() and secret in one.read_bytes()
    ]
