"""A real `lookout up` on free ports: `with Service(workspace) as service:`."""

import os
import shutil
import subprocess
import sys
import time
from base64 import b64encode
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

import httpx
from filelock import FileLock

from lookout.app.service.client import service_info
from lookout.flows.server.home import Home
from support.workspaces import COMMAND

_MIGRATE = """
import gc, pathlib, sys
gc.disable()
from lookout.flows.server.home import Home
from lookout.flows.server.settings import own_settings
home = Home(pathlib.Path(sys.argv[1]))
with own_settings(home, 0, temporary=True):
    from lookout.flows.server.database import migrate
    migrate(home.database)
gc.freeze()  # spares a last collection on the way out
"""


def wait_for(condition, seconds=90):
    """Gives the first true value of `condition()`. Asks ever less often, since asking Prefect
    takes the processor from the work that is waited for."""
    deadline, pause = time.monotonic() + seconds, 0.02
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(pause)
        pause = min(pause * 1.3, 0.3)
    return value


@cache
def _own_folder():
    return TemporaryDirectory(prefix="prefect-template-")


def _template():
    """Built once for all the workers of a test run, or for one benchmark."""
    folder = Path(os.environ.get("TEST_RUN_FOLDER") or _own_folder().name, "prefect-template")
    with FileLock(folder.with_suffix(".lock")):
        if not folder.exists():
            draft = mkdtemp(dir=folder.parent)
            subprocess.run([sys.executable, "-P", "-c", _MIGRATE, draft], check=True)
            Path(draft).rename(folder)
    return folder


def seed_prefect(workspace):
    """Saves a workspace the seconds that Prefect takes to build its database."""
    home = Home.inside(workspace.data_dir)
    if not home.database.exists():
        for file in _template().glob("prefect.db*"):
            shutil.copy(file, home.folder)


class Service:
    def __init__(self, workspace, env=None):
        self.workspace = workspace
        self.home = Home.inside(workspace.data_dir)
        self._env = {**os.environ, **(env or {})}
        self._output = workspace.data_dir / "terminal.txt"

    def launch(self):
        seed_prefect(self.workspace)
        with self._output.open("w") as output:
            self.process = subprocess.Popen(
                [COMMAND, "up", "--port", "0", "--console-port", "0"],
                cwd=self.workspace.root,
                env=self._env,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
        return self

    def __enter__(self):
        if not hasattr(self, "process"):
            self.launch()
        try:
            self.info = wait_for(self._ready)
        except BaseException:
            self.process.kill()
            raise
        password = self.home.password().encode()
        self.prefect = httpx.Client(
            base_url=f"{self.info.ui_url}/api",
            headers={"Authorization": "Basic " + b64encode(password).decode()},
            timeout=60,
            trust_env=False,
        )
        return self

    def __exit__(self, *_):
        self.prefect.close()
        self.process.terminate()
        try:
            self.process.wait(timeout=60)
        finally:
            self.process.kill()

    def _ready(self):
        assert self.process.poll() is None, self.output
        return service_info(self.workspace)

    @property
    def output(self):
        """All that a person would have seen in the terminal."""
        return self._output.read_text()

    def post(self, path, **body):
        return self.prefect.post(path, json=body).raise_for_status().json()

    def deployment(self, agent):
        response = self.prefect.get(f"/deployments/name/run/{agent}")
        return None if response.status_code == 404 else response.raise_for_status().json()

    def press_run(self, agent, **body):
        """As the UI's Run button does. Gives the run's id."""
        deployment = wait_for(lambda: self.deployment(agent))
        return self.post(f"/deployments/{deployment['id']}/create_flow_run", **body)["id"]

    def press_cancel(self, run_id):
        self.post(f"/flow_runs/{run_id}/set_state", state={"type": "CANCELLING"})

    def run(self, run_id):
        return self.prefect.get(f"/flow_runs/{run_id}").raise_for_status().json()

    def runs(self, agent, *states):
        """An agent's flow runs, in the order of their slots; in any state unless some are given."""
        wanted = {"state": {"type": {"any_": states}}} if states else {}
        deployments = {"name": {"any_": [agent]}}
        order = "EXPECTED_START_TIME_ASC"
        return self.post("/flow_runs/filter", deployments=deployments, flow_runs=wanted, sort=order)

    def ended(self, run_id):
        """Waits for a run's final state, and gives it."""
        final = ("COMPLETED", "FAILED", "CANCELLED", "CRASHED")
        return wait_for(lambda: (state := self.run(run_id)["state"])["type"] in final and state)

    def artifacts(self, run_id):
        found = self.post("/artifacts/filter", artifacts={"flow_run_id": {"any_": [run_id]}})
        return {artifact["type"]: artifact["data"] for artifact in found}

    def log(self, run_id):
        lines = self.post("/logs/filter", logs={"flow_run_id": {"any_": [run_id]}})
        return "\n".join(line["message"] for line in lines)
