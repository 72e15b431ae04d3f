"""One real service, shared by every test here."""

import json
import shutil
import stat
import subprocess
import sys
from base64 import b64encode
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path

import httpx
import pytest

from lookout.agents.history import load_result
from lookout.agents.workspace import Workspace
from lookout.core import limits
from support.console import Visitor
from support.delivering import deliver_to
from support.priced import HeldPage, price_page, watch_price
from support.service import Service, wait_for
from support.site import Site
from support.workspaces import lookout, write_agent


@pytest.fixture(scope="module")
def bystander():
    """Named by the user's own Prefect settings and proxy. It must never hear from us."""
    with Site() as site:
        yield site


@pytest.fixture(scope="module")
def user_home(tmp_path_factory):
    home = tmp_path_factory.mktemp("user")
    (home / ".prefect").mkdir()
    profile = 'active = "mine"\n[profiles.mine]\nPREFECT_SERVER_API_DEFAULT_LIMIT = 7\n'
    (home / ".prefect/profiles.toml").write_text(profile)
    return home


@pytest.fixture(scope="module")
def service(tmp_path_factory, bystander, user_home):
    workspace = Workspace(tmp_path_factory.mktemp("workspace"))
    workspace.settings_file.write_text("timezone: UTC\n")
    workspace.env_file.write_text("PREFECT_SERVER_API_MAX_PARAMETER_SIZE=7\n")
    (workspace.root / "prefect.toml").write_text("[server.api]\nkeepalive_timeout = 7\n")
    env = {
        "HOME": str(user_home),
        "PREFECT_API_URL": bystander.url("/api"),
        "PREFECT_PROFILE": "mine",
        "prefect_server_api_port": "7",
        "https_proxy": bystander.url(),
        "http_proxy": bystander.url(),
        "no_proxy": "",
        "NO_PROXY": "",
    }
    with Site() as clock_site:
        watch_price(workspace, clock_site, "minutely", schedule="* * * * *")
        with Service(workspace, env) as service:
            yield service


@pytest.fixture
def workspace(service):
    return service.workspace


def run(workspace, name, *options):
    done = lookout(workspace, "run", name, "--json", *options)
    assert (done.returncode, done.stderr) == (0, "")
    return json.loads(done.stdout)


def cron_of(deployment):
    return deployment and [each["schedule"]["cron"] for each in deployment["schedules"]]


def test_news_gets_artifacts_and_a_quiet_run_only_a_log(service, workspace, site):
    watch_price(workspace, site, "prices")
    assert run(workspace, "prices")["sources"][0]["outcome"] == "baseline"
    quiet = run(workspace, "prices")
    site.put("/prices", price_page(25))
    news = run(workspace, "prices")

    assert (news["status"], service.run(news["run"])["name"]) == ("success", "prices")
    artifacts = service.artifacts(news["run"])
    assert artifacts["markdown"] == news["report"]["markdown"]
    assert "$25" in artifacts["markdown"]
    assert json.loads(artifacts["table"])[0]["Outcome"] == "changed"

    assert (quiet["status"], quiet["report"]) == ("no_change", None)
    wait_for(lambda: ": unchanged" in service.log(quiet["run"]))
    assert service.artifacts(quiet["run"]) == {}
    tasks = {"flow_runs": {"id": {"any_": [news["run"], quiet["run"]]}}}
    recorded = wait_for(lambda: service.post("/task_runs/filter", **tasks))
    assert {task["flow_run_id"] for task in recorded} == {news["run"]}

    assert run(workspace, "prices", "--force")["report"]


def test_an_unreadable_source_shows_with_its_reason(service, workspace, site):
    watch_price(workspace, site, "gone")
    run(workspace, "gone")
    site.put("/gone", "Not here", status=404)
    result = run(workspace, "gone")
    assert (result["status"], result["report"]) == ("partial", None)
    assert "404" in json.loads(service.artifacts(result["run"])["table"])[0]["Error"]


def test_a_damaged_store_fails_the_run_with_its_cause(service, workspace, site):
    watch_price(workspace, site, "damaged")
    run(workspace, "damaged")
    for file in workspace.agent_data_dir("damaged").glob("*.duckdb"):
        file.write_bytes(b"not a database" * 1000)
    done = lookout(workspace, "run", "damaged", "--json")
    result = json.loads(done.stdout)
    assert (done.returncode, result["status"]) == (1, "failed")
    state = service.ended(result["run"])
    assert state["type"] == "FAILED"
    assert "damaged" in state["message"]


def test_deployments_follow_the_agent_files(service, workspace, site):
    watch_price(workspace, site, "edited", schedule="0 9 1 1 *", timezone="Asia/Tokyo")
    (schedule,) = wait_for(lambda: service.deployment("edited"))["schedules"]
    assert schedule["schedule"]["timezone"] == "Asia/Tokyo"

    watch_price(workspace, site, "edited", schedule="0 8 1 * *")
    wait_for(lambda: cron_of(service.deployment("edited")) == ["0 8 1 * *"])
    coming = wait_for(lambda: service.runs("edited", "SCHEDULED"))
    assert all("-01T08:00" in each["expected_start_time"] for each in coming)

    watch_price(workspace, site, "edited", schedule="0 8 1 * *", paused=True)
    wait_for(lambda: service.deployment("edited")["paused"])
    assert service.runs("edited", "SCHEDULED") == []

    assert lookout(workspace, "rename", "edited", "renamed").returncode == 0
    wait_for(lambda: service.deployment("renamed") and not service.deployment("edited"))

    shutil.rmtree(workspace.agent_dir("renamed"))
    wait_for(lambda: not service.deployment("renamed"))


def test_a_broken_file_is_a_failed_run_and_stops_no_other_agent(service, workspace, site):
    watch_price(workspace, site, "broken", schedule="0 8 1 * *")
    wait_for(lambda: service.deployment("broken"))
    write_agent(workspace, "broken", "brief: Hello\nshedule: daily\n")
    write_agent(workspace, "50% off", "brief: Hello\n")
    watch_price(workspace, site, "sound")

    (failed,) = wait_for(lambda: service.runs("broken", "FAILED"))
    assert "did you mean `schedule`" in failed["state"]["message"]
    wait_for(lambda: "shedule" in service.log(failed["id"]))
    assert cron_of(service.deployment("broken")) == ["0 8 1 * *"]
    assert service.runs("50- off", "FAILED")
    again, sound = service.press_run("broken"), service.press_run("sound")
    assert "shedule" in service.ended(again)["message"]
    assert service.ended(sound)["type"] == "COMPLETED"
    assert "shedule" in service.output


def test_a_long_queue_starves_nobody_and_cancel_frees_the_agent(service, workspace, site):
    watch_price(workspace, site, "busy")
    page = HeldPage(site, "busy")
    deployment = wait_for(lambda: service.deployment("busy"))["id"]
    create = f"/deployments/{deployment}/create_flow_run"
    with workspace.run_lock("busy"):  # a held page would reach its deadline on a slow machine
        queue = [service.post(create)["id"] for _ in range(205)]
        watch_price(workspace, site, "patient")
        assert service.ended(service.press_run("patient"))["type"] == "COMPLETED"
    page.wait_for_reader()
    (running,) = service.runs("busy", "PENDING", "RUNNING")
    assert running["id"] == queue[0]

    shutil.rmtree(workspace.agent_dir("busy"))  # takes its queue along
    wait_for(lambda: not service.deployment("busy"))
    service.press_cancel(running["id"])
    assert service.ended(running["id"])["type"] == "CANCELLED"
    assert load_result(workspace, "busy", running["id"]).status == "failed"
    with workspace.run_lock("busy").acquire(blocking=False):
        page.release()


def test_the_worker_runs_no_code_that_a_deployment_names(service, tmp_path):
    trace = tmp_path / "imported"
    (tmp_path / "other.py").write_text(f"open({str(trace)!r}, 'w')\n")
    deployment = service.post(
        "/deployments/",
        name="other",
        flow_id=service.post("/flows/", name="other")["id"],
        entrypoint=f"{tmp_path}/other.py:other",
        work_pool_name="lookout",
    )
    state = service.ended(service.post(f"/deployments/{deployment['id']}/create_flow_run")["id"])
    assert "own flows only" in state["message"]
    assert not trace.exists()


def test_a_stock_engine_runs_the_same_deployment(service, workspace, site, tmp_path):
    watch_price(workspace, site, "stock")
    run_id = service.press_run("stock", state={"type": "PENDING"})
    env = {
        "LOOKOUT_WORKSPACE": str(workspace.root),
        "PREFECT_HOME": str(tmp_path),
        "PREFECT_API_URL": f"{service.info.ui_url}/api",
        "PREFECT_API_AUTH_STRING": service.home.password(),
        "PREFECT__FLOW_RUN_ID": run_id,
        "DO_NOT_TRACK": "1",
    }
    subprocess.run([sys.executable, "-m", "prefect.engine"], env=env, cwd=tmp_path, check=True)
    assert service.ended(run_id)["type"] == "COMPLETED"
    assert load_result(workspace, "stock", run_id).report


def test_a_burst_of_runs_all_complete(service, workspace, site):
    names = [f"burst-{number}" for number in range(limits.RUNS_AT_ONCE + 8)]
    for name in names:
        watch_price(workspace, site, name)
    for name in names:
        wait_for(partial(service.deployment, name))
    due = {"scheduled_time": (datetime.now(UTC) + timedelta(seconds=1)).isoformat()}
    state = {"type": "SCHEDULED", "state_details": due}
    run_ids = [service.press_run(name, state=state) for name in names]
    assert {service.ended(run_id)["type"] for run_id in run_ids} == {"COMPLETED"}
    assert sorted(request.path for request in site.requests) == sorted(f"/{n}" for n in names)
    assert "locked" not in service.home.server_log.read_text()


def test_prefect_needs_the_password_and_serves_its_own_origin_only(service):
    with httpx.Client(base_url=service.info.ui_url, trust_env=False) as stranger:
        guess = {"Authorization": "Basic " + b64encode(b"guess").decode()}
        assert stranger.post("/api/flows/filter").status_code == 401
        assert stranger.post("/api/flows/filter", headers=guess).status_code == 401
        assert stranger.get("/", headers={"Host": "other.example"}).status_code == 400
        page = stranger.get("/", headers={"Origin": "http://other.example"})
    assert "access-control-allow-origin" not in page.headers
    assert "default-src 'self'" in page.headers["content-security-policy"]
    assert stat.S_IMODE(service.home.password_file.stat().st_mode) == 0o600
    assert service.info.ui_url in service.output
    assert str(service.home.password_file) in service.output
    assert service.home.password() not in service.output


def test_the_local_api_needs_its_token_and_refuses_bad_requests(service):
    url = f"http://127.0.0.1:{service.info.console_port}/api/runs"
    signed = {"Authorization": f"Bearer {service.info.token}"}
    with httpx.Client(trust_env=False) as client:
        assert client.post(url, json={"agent": "minutely"}).status_code == 401
        unknown = client.post(url, json={"agent": "minutly"}, headers=signed)
        huge = client.post(url, json={"agent": "a" * limits.REQUEST_BYTES}, headers=signed)
    assert (unknown.status_code, huge.status_code) == (400, 413)
    assert "did you mean `minutely`" in unknown.json()["detail"]


def test_a_second_up_is_refused(service, workspace):
    done = lookout(workspace, "up", "--port", "0", "--console-port", "0")
    assert done.returncode == 1
    assert f"already up for this workspace at {service.info.ui_url}" in done.stderr


def test_a_cron_schedule_fires_and_its_report_appears(service, workspace):
    first, *_ = wait_for(lambda: service.runs("minutely", "COMPLETED"))
    result = load_result(workspace, "minutely", first["id"])
    assert (first["name"], result.record.trigger) == ("minutely", "schedule")
    assert service.artifacts(first["id"])["markdown"] == result.report.markdown


def test_the_users_own_prefect_is_neither_obeyed_nor_touched(service, bystander, user_home):
    settings = service.prefect.get("/admin/settings").json()
    assert 7 not in settings["server"]["api"].values()
    assert settings["server"]["analytics_enabled"] is False
    assert Path(settings["home"]) == service.home.folder
    assert [file.name for file in (user_home / ".prefect").iterdir()] == ["profiles.toml"]
    assert bystander.requests == []
    assert "Traceback" not in service.output


@pytest.fixture
def visitor(service):
    visitor = Visitor(f"http://127.0.0.1:{service.info.console_port}", service.home.password())
    yield visitor
    visitor.client.close()


def test_the_console_runs_an_agent_once_and_follows_it(service, workspace, site, visitor):
    watch_price(workspace, site, "pressed")
    held = HeldPage(site, "pressed")
    before = visitor.get("/agents/pressed")
    running, again = (visitor.submit(before, "Run now") for _ in range(2))
    held.wait_for_reader()
    assert running.url == again.url
    assert "Read 0 of 1 source" in visitor.get("/agents/pressed/progress").words

    held.release()
    wait_for(lambda: visitor.get("/agents/pressed/progress").status_code == 204)

    ended = visitor.get(str(running.url))
    assert "The run finished." in ended.words and "Read the report" in ended.words
    assert [one["id"] for one in service.runs("pressed")] == [running.url.params["run"]]


def test_the_console_retries_a_delivery_and_sends_it_elsewhere(workspace, site, visitor):
    for blocked in ("first", "second"):
        (workspace.root / blocked).write_text("a file, where the folder should be")
    deliver_to(workspace, site, {"folder": "first"}, name="unsent")
    lookout(workspace, "run", "unsent")
    deliver_to(workspace, site, {"folder": "second"}, name="unsent")

    visitor.submit(visitor.get("/agents/unsent"), "Send there")
    stuck = wait_for(lambda: "Retry now" in (page := visitor.get("/agents/unsent")).words and page)
    assert "1 delivery to folder second" in stuck.words
    (workspace.root / "second").unlink()
    visitor.submit(stuck, "Retry now")

    wait_for(lambda: "Not delivered" not in visitor.get("/agents/unsent").words)
    assert len(list((workspace.root / "second").rglob("*.md"))) == 1
