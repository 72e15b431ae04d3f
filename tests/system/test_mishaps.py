"""One real service on a small disk meets a change of the clocks, hung runs and a full disk."""

import json
import os
import time
from datetime import UTC, datetime

import httpx
import pytest

from lookout.agents.history import store_of
from lookout.agents.workspace import Workspace
from lookout.app.service.client import service_info
from support.clocks import HOURLY, NIGHTLY, ZONE, nights
from support.console import Visitor
from support.disks import small_disk
from support.faults.storm import unfinished_runs
from support.mail import MailServer
from support.priced import HeldPage, price_page, watch_price
from support.service import Service, wait_for
from support.site import Site
from support.workspaces import lookout_here, write_agent


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("mishaps"))
    workspace.settings_file.write_text(f"timezone: {ZONE}\n")
    with small_disk(workspace.data_dir, 128) as disk, Site() as site, MailServer() as mail:
        mail.connect(workspace)
        with Service(workspace) as service:
            yield service, site, mail, disk


def test_prefect_schedules_each_slot_once_as_the_clocks_change(world):
    service = world[0]
    for name, cron in {"nightly": NIGHTLY, "hourly": HOURLY}.items():
        report = {"deliver": [{"folder": "out", "schedule": cron}]}
        write_agent(service.workspace, name, {"brief": "Look.", "schedule": cron, "report": report})

    def deployed():
        names = {"name": {"like_": "ly"}}
        return len(found := service.post("/deployments/filter", deployments=names)) == 4 and found

    for deployment in wait_for(deployed):
        cron, path = deployment["schedules"][0]["schedule"]["cron"], deployment["id"]
        for start, end, times in nights(datetime.now(UTC).year + 2):
            # The scheduler comes by again and again, also within the repeated hour.
            for since in (start, *times[HOURLY][24:27]):
                window = {"start_time": since.isoformat(), "end_time": end.isoformat()}
                service.post(f"/deployments/{path}/schedule", **window, min_runs=100)
            between = {"after_": start.isoformat(), "before_": end.isoformat()}
            runs = service.post(
                "/flow_runs/filter",
                flow_runs={"deployment_id": {"any_": [path]}, "expected_start_time": between},
            )
            slots = sorted(datetime.fromisoformat(run["expected_start_time"]) for run in runs)
            assert slots == times[cron], deployment["name"]


def test_a_hung_run_ends_at_its_deadline_even_in_a_thread(world):
    service, site, *_ = world
    workspace, settings = service.workspace, service.workspace.settings_file.read_text()
    for name in ("waiting", "stuck", "bystander"):
        watch_price(workspace, site, name)
    assert lookout_here(workspace, "run", "stuck").returncode == 0
    # Reading a pipe that nobody writes to hangs as a dead network drive does.
    [snapshot] = store_of(workspace, "stuck").folder.rglob("*.gz")
    kept = snapshot.read_bytes()
    snapshot.unlink()
    os.mkfifo(snapshot)
    site.put("/stuck", price_page(25))
    held = HeldPage(site, "waiting")
    workspace.settings_file.write_text(settings + "max_run_seconds: 5\n")
    first_worker = service_info(workspace).worker_pid

    stuck, waiting = service.press_run("stuck"), service.press_run("waiting")
    assert "deadline of 5 s" in service.ended(waiting)["message"]
    held.release()
    workspace.settings_file.write_text(settings)
    assert "deadline of 5 s" in lookout_here(workspace, "status").stdout
    assert service_info(workspace).worker_pid == first_worker
    assert lookout_here(workspace, "run", "bystander").returncode == 0
    assert any(stuck in line for line in unfinished_runs(service))

    ending = service.ended(stuck)
    assert ending["type"] == "FAILED" and "hung in a thread" in ending["message"]
    snapshot.unlink()
    snapshot.write_bytes(kept)
    wait_for(lambda: (info := service_info(workspace)) and info.worker_pid != first_worker)
    assert "$25" in lookout_here(workspace, "run", "stuck").stdout
    assert "hung in a thread" in service.output


def test_the_service_outlasts_a_full_disk_and_loses_nothing(world):
    service, site, mail, disk = world
    workspace, report = service.workspace, {"deliver": [{"email": ["team@example.com"]}]}
    watch_price(workspace, site, "acme", schedule="* * * * * */5", report=report)
    wait_for(lambda: mail.messages)

    disk.fill()
    site.put("/acme", price_page(25))
    refused = lookout_here(workspace, "run", "acme")
    assert refused.returncode == 1
    assert "disk" in refused.stdout + refused.stderr
    status = json.loads(lookout_here(workspace, "status", "--json").stdout)
    assert any("disk" in trouble["message"] for trouble in status["troubles"])
    assert "is full" in Visitor(service.info.console_url, service.home.password()).get("/").words
    health = httpx.get(f"{service.info.console_url}/health", trust_env=False)
    assert health.json() == {"status": "down", "detail": "the disk is full"}
    wait_for(lambda: "is full" in service.output)
    # Until scheduled runs have met it too, in Prefect's database and in the agent's store.
    full_since = time.monotonic()
    wait_for(lambda: time.monotonic() - full_since > 12)
    assert len(mail.messages) == 1

    disk.make_room()
    wait_for(lambda: len(mail.messages) > 1)
    watch_price(workspace, site, "acme", report=report)
    site.put("/acme", price_page(25))
    wait_for(lambda: not unfinished_runs(service))
    assert ["$25" in message["Subject"] for message in mail.messages] == [False, True]
