"""A real `lookout up`, whose children are killed."""

import json
import os
import signal
import subprocess
import sys
from contextlib import suppress

import httpx
import psutil
import pytest

from lookout.app.service.client import service_info
from support.priced import HeldPage, watch_price
from support.service import Service, wait_for
from support.workspaces import COMMAND, lookout

# Starts a process with no lifeline from the worker, as a command of the shell tool is.
STRAY = """
import subprocess, sys
if any(word.endswith("worker_main") for word in sys.orig_argv):
    subprocess.Popen(["sleep", "300"], start_new_session=True, stdout=subprocess.DEVNULL)
"""


def pid_of(workspace, child):
    with suppress(FileNotFoundError):
        return json.loads((workspace.data_dir / "service.json").read_bytes())[f"{child}_pid"]


def kill(workspace, child):
    pid = wait_for(lambda: pid_of(workspace, child))
    os.kill(pid, signal.SIGKILL)
    wait_for(lambda: pid_of(workspace, child) not in (pid, None))


def health(service):
    return httpx.get(f"{service.info.console_url}/health", trust_env=False, timeout=30)


def are_gone(processes):
    def is_gone(process):
        with suppress(psutil.NoSuchProcess):
            return process.status() == psutil.STATUS_ZOMBIE
        return True

    return all(map(is_gone, processes))


def test_children_come_back_behind_the_same_ports_and_leave_nothing(workspace, site, tmp_path):
    watch_price(workspace, site, "held")
    site.put("/ping")
    with workspace.settings_file.open("a") as settings:
        settings.write("\nheartbeat: {env: PULSE_URL}\n")
    (hooks := tmp_path / "hooks").mkdir()
    (hooks / "sitecustomize.py").write_text(STRAY)
    path = os.pathsep.join(filter(None, [str(hooks), os.environ.get("PYTHONPATH")]))
    service = Service(workspace, {"PYTHONPATH": path, "PULSE_URL": site.url("/ping")}).launch()
    try:
        kill(workspace, "server")  # both are still starting
        kill(workspace, "worker")
    except BaseException:
        service.process.kill()
        raise
    with service:
        up = psutil.Process(service.process.pid)
        wait_for(lambda: health(service).status_code == 200)
        wait_for(lambda: any(request.path == "/ping" for request in site.requests))
        if sys.platform == "linux":
            assert not [
                m.path for m in up.memory_maps() if "duckdb" in m.path or "pydantic" in m.path
            ]

        page = HeldPage(site, "held")
        command = [COMMAND, "-w", workspace.root, "run", "held"]
        follower = subprocess.Popen(command, stderr=subprocess.PIPE, text=True)
        page.wait_for_reader()
        grandchildren = psutil.Process(service.info.worker_pid).children(recursive=True)
        assert "sleep" in [process.name() for process in grandchildren]
        kill(workspace, "worker")
        assert (health(service).status_code, service_info(workspace)) == (503, None)
        assert "error: the service stopped" in follower.communicate(timeout=30)[1]
        assert follower.returncode == 1
        assert are_gone(grandchildren)
        page.release()

        worker = wait_for(lambda: service_info(workspace)).worker_pid
        kill(workspace, "server")
        assert service_info(workspace) is None
        assert lookout(workspace, "run", "held").returncode == 0
        assert service_info(workspace).worker_pid == worker
        assert len(service.runs("held", "CRASHED")) == 1
        assert service.output.count("was ended by signal 9") == 4

        everything = up.children(recursive=True)
        up.kill()
        wait_for(lambda: are_gone(everything), 30)


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_an_up_that_is_stopped_while_its_children_import_exits_0(workspace, stop):
    service = Service(workspace).launch()
    try:
        worker = psutil.Process(wait_for(lambda: pid_of(workspace, "worker")))
        wait_for(lambda: worker.memory_info().rss > 60e6)
        children = psutil.Process(service.process.pid).children(recursive=True)
        service.process.send_signal(stop)
        assert service.process.wait(timeout=30) == 0
    finally:
        service.process.kill()
    assert are_gone(children)
    assert "Traceback" not in service.output
