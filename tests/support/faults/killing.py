"""Kills the worker or the server of a real `lookout up`, mostly in the middle of its work.

The seed fixes whom each kill hits, what it waits for and how long after. Where in the code that
lands is up to the machine.
"""

import json
import os
import random
import signal
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from lookout.app.service.client import service_info, stream
from lookout.core.errors import LookoutError
from support.service import wait_for

# What a kill waits for: its share of the kills, and the most seconds that it then lets pass.
_AIMS = {
    "run": (30, 0.8),
    "delivery": (15, 0.1),
    "mail": (20, 0.02),  # the mail server has it, and the worker has not yet noted that
    "transaction": (20, 0.03),
    "nothing": (15, 3),
}
_AIM_SECONDS = 15
_RESTART_SECONDS = 180


@dataclass(frozen=True)
class Kill:
    victim: str
    aim: str
    delay: float


def plan(count, seed):
    """Ends on the server, since a new worker would tidy up the runs that its death left stuck."""
    chance = random.Random(seed)
    victims = ["worker", "server"] * count
    victims = [*chance.sample(victims[: count - 1], count - 1), "server"]
    aims = chance.choices(list(_AIMS), [share for share, _ in _AIMS.values()], k=count - 1)
    return [
        Kill(victim, aim, chance.uniform(0, _AIMS[aim][1]))
        for victim, aim in zip(victims, [*aims, "run"], strict=True)
    ]


class Killer:
    def __init__(self, service, mail):
        self._service = service
        self._mail = mail
        self._workspace = service.workspace
        self._dead = set()

    def kill(self, kill):
        """Gives what was under way at that moment."""
        if kill.aim != "nothing":  # those may also hit a process that is still starting
            self.wait_until_up()
            self._wait_for_work(kill.aim)
        wait_for(lambda: self._pid(kill.victim), _RESTART_SECONDS)
        time.sleep(kill.delay)
        pid, work = self._pid(kill.victim), self._under_way()
        assert pid, f"the {kill.victim} went by itself:\n{self._service.output}"
        os.kill(pid, signal.SIGKILL)
        self._dead.add(pid)
        return work

    def wait_until_up(self):
        def is_up():
            assert self._service.process.poll() is None, self._service.output
            return self._pid("worker") and self._pid("server") and service_info(self._workspace)

        return wait_for(is_up, _RESTART_SECONDS)

    def _wait_for_work(self, aim):
        deadline, nudge = time.monotonic() + _AIM_SECONDS, 0
        self._mail.offered.clear()
        has_come = self._mail.offered.is_set if aim == "mail" else lambda: aim in self._under_way()
        while not has_come() and (now := time.monotonic()) < deadline:
            if now > nudge:  # sooner than the next slot
                threading.Thread(target=self._run_by_hand, daemon=True).start()
                nudge = now + 2
            time.sleep(0.004)

    def _run_by_hand(self):
        with suppress(LookoutError, ValueError):  # its answer may be cut off anywhere
            if info := service_info(self._workspace):
                agent = random.choice(self._workspace.agent_names())
                list(stream(info, "/api/runs", {"agent": agent}))

    def _pid(self, child):
        with suppress(OSError, ValueError):
            published = json.loads((self._workspace.data_dir / "service.json").read_bytes())
            pid = published[f"{child}_pid"]
            return None if pid in self._dead else pid

    def _under_way(self):
        """Told by the files that the worker has open, since trying its locks would disturb it."""
        work = set()
        with suppress(OSError):
            for descriptor in Path(f"/proc/{self._pid('worker')}/fd").iterdir():
                with suppress(OSError):
                    file = descriptor.readlink()
                    if file.suffix == ".duckdb":
                        work.add("transaction")
                    elif file.suffix == ".lock":
                        work.add({"locks": "run", "sending": "delivery"}.get(file.parent.name))
        return work - {None}
