"""The supervisor, over small programs. tests/system/ has the real ones."""

import os
import signal
import sys
import threading

import pytest

from lookout.app.service.children import Program
from lookout.app.service.supervisor import Supervisor
from lookout.core import limits
from lookout.core.errors import ServiceError
from support.service import wait_for

TETHERED = "from lookout.app.service.tether import Tether; import time; tether = Tether()\n"


def program(tmp_path, code, **options):
    return Program("It", [sys.executable, "-c", code], tmp_path / "it.log", **options)


def test_a_child_that_keeps_failing_gets_a_pause_and_then_a_last_word(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "FAILURES_IN_A_ROW", 3)
    failing = program(tmp_path, "raise ValueError('no good')", orders={})
    told = []
    with (
        Supervisor([failing]) as supervisor,
        pytest.raises(ServiceError, match=r"ValueError: no good.*3 times in a row.*it\.log"),
    ):
        for notice in supervisor.notices():
            told.append(notice.message)
    assert ["again in 1 s" in message for message in told] == [False, True]


def test_kills_from_outside_never_count_as_failures(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "FAILURES_IN_A_ROW", 1)
    pids = []
    waiting = program(tmp_path, "input()")
    with Supervisor([waiting], lambda standing: pids.extend(filter(None, standing.pids))):
        for life in range(3):
            wait_for(lambda life=life: len(set(pids)) > life, 20)
            os.kill(pids[-1], signal.SIGKILL)


def test_a_silent_child_is_killed_and_its_stack_is_logged(tmp_path):
    code = TETHERED + "def stuck(): time.sleep(99)\ntether.tell(); stuck()"
    with Supervisor([program(tmp_path, code, orders={}, hang_seconds=0.3)]) as supervisor:
        assert "It hung and was killed. Starting it again" in next(supervisor.notices()).message
    assert "in stuck" in (tmp_path / "it.log").read_text()


def test_a_child_that_stops_answering_is_killed(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "SERVER_PULSE_SECONDS", 0.01)
    answers = threading.Semaphore(3)
    asked = program(tmp_path, "input()", wait_until_ready=answers.acquire, hang_seconds=0.5)
    with Supervisor([asked]) as supervisor:
        assert list(supervisor.notices()) == []
        assert "It hung and was killed. Starting it again" in next(supervisor.notices()).message
    answers.release(9)


def test_whatever_a_child_prints_its_log_stays_bounded(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "LOG_FILE_BYTES", 1000)
    log, previous = tmp_path / "it.log", tmp_path / "it.log.1"
    with Supervisor([program(tmp_path, "print('x' * 5000, flush=True); input()")]):
        wait_for(lambda: previous.exists() and log.stat().st_size < 1000, 20)
    assert previous.stat().st_size == 1000
