"""One supervised process, as its supervisor sees it. tether.py is the other end."""

import json
import os
import signal
import subprocess
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...core import limits
from ...core.errors import ServiceError, UsageError
from ...flows.server.process import last_error, spawn
from .notices import Notice

_SENT_FROM_OUTSIDE = (signal.SIGKILL, signal.SIGTERM, signal.SIGINT, signal.SIGHUP)
_MOMENT_SECONDS = 0.2


@dataclass(frozen=True)
class Program:
    """It must stop on SIGTERM, and when its standard input closes."""

    name: str
    command: Sequence[str]
    log: Path
    sockets: Sequence[int] = ()
    # A program with orders holds a `Tether`: it reads them there, and tells how it is.
    orders: Mapping[str, Any] | None = None
    # Any other is asked, again and again: this returns once it answers, or raises a ServiceError.
    wait_until_ready: Callable[[], None] = lambda: None
    stop_seconds: float = limits.SERVER_STOP_SECONDS
    hang_seconds: float = limits.WORKER_HANG_SECONDS


class Child:
    def __init__(self, program: Program, on_notice: Callable[[Notice], None]) -> None:
        self.program = program
        self._on_notice = on_notice
        self._started = time.monotonic()
        self._heard: float | None = None
        self._has_started = False
        self._was_hung = False
        self._last_word: str | None = None
        is_tethered = program.orders is not None
        self.process = spawn(program.command, program.log, program.sockets, speaks=is_tethered)
        watch = self._listen if is_tethered else self._ask
        self._watcher = threading.Thread(target=watch, daemon=True)
        self._watcher.start()

    @property
    def is_ready(self) -> bool:
        is_stalled = self._silence() > limits.WORKER_STALL_SECONDS
        return self._has_started and not is_stalled and self.process.poll() is None

    @property
    def hangs(self) -> bool:
        if self._heard is None and not self._has_started:
            return time.monotonic() - self._started > limits.SERVER_START_SECONDS
        return self._silence() > self.program.hang_seconds

    @property
    def was_steady(self) -> bool:
        worked_until = self._heard or time.monotonic()
        return self._has_started and worked_until - self._started > limits.STEADY_SECONDS

    @property
    def failed_by_itself(self) -> bool:
        return self._was_hung or -self.process.returncode not in _SENT_FROM_OUTSIDE

    def refusal(self) -> str | None:
        """Why it ended, if starting it again would not help."""
        if self.process.returncode != UsageError.exit_code:
            return None
        self._watcher.join(5 * _MOMENT_SECONDS)  # its last word may be on its way
        return self._last_word

    def ending(self) -> str:
        """How it ended, to follow its name."""
        code = self.process.returncode
        if self._was_hung:
            return "hung and was killed"
        if code < 0:
            return f"was ended by signal {-code} ({signal.strsignal(-code)})"
        cause = self._last_word or (last_error(self.program.log) if code else None)
        return f"stopped ({cause or f'exit status {code}'})"

    def kill_as_hung(self) -> None:
        self._was_hung = True
        if self._heard is not None and self.program.orders is not None:
            self.process.send_signal(signal.SIGUSR1)  # it logs where each thread stands
            time.sleep(_MOMENT_SECONDS)
        self.kill()

    def stop(self) -> None:
        self.process.terminate()
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(self.program.stop_seconds)
        self.kill()

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()
        if self.process.stdin:
            with suppress(OSError):
                self.process.stdin.close()

    def _silence(self) -> float:
        return 0 if self._heard is None else time.monotonic() - self._heard

    def _ask(self) -> None:
        while self.process.returncode is None:
            try:
                self.program.wait_until_ready()
                self._heard, self._has_started = time.monotonic(), True
                time.sleep(limits.SERVER_PULSE_SECONDS)
            except ServiceError:
                time.sleep(_MOMENT_SECONDS)

    def _listen(self) -> None:
        assert self.process.stdin and self.process.stdout
        with suppress(OSError, ValueError):  # it was killed before it read them
            os.write(self.process.stdin.fileno(), json.dumps(self.program.orders).encode() + b"\n")
        with self.process.stdout as lines:
            for line in lines:
                with suppress(ValueError):  # cut off by its death
                    self._hear(json.loads(line))

    def _hear(self, message: dict[str, Any]) -> None:
        self._heard = time.monotonic()
        if "ready" in message:
            self._has_started = True
        elif "notice" in message:
            self._on_notice(Notice(**message["notice"]))
        elif "failure" in message:
            self._last_word = message["failure"]
