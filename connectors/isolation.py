"""Runs parsers and users' patterns in warm child processes, since a thread cannot be killed."""

import asyncio
import os
import pickle
import signal
import socket
import subprocess
import sys
from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar

from ..core import limits
from ..core.errors import UnreadableError
from . import isolated_child
from .isolated_child import ANSWER, CALL, Ending

Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")

# A child needs these to start. It gets no other variable, and so no secret.
_PASSED_VARIABLES = ("PYTHON", "LANG", "LC_", "LD_LIBRARY_PATH", "DYLD_", "HOME")


class TooSlowError(UnreadableError):
    """A call ran past its deadline."""


class Isolation:
    """Children start on need, and end when long idle. A call's time starts when it gets one."""

    def __init__(
        self,
        cpu_seconds: float = limits.CHILD_CPU_SECONDS,
        memory_bytes: int = limits.CHILD_MEMORY_BYTES,
        idle_seconds: float = limits.CHILD_IDLE_SECONDS,
    ) -> None:
        self._idle_seconds = idle_seconds
        self._cpu_seconds = cpu_seconds
        self._memory_bytes = memory_bytes
        self._turns = asyncio.Semaphore(limits.CHILDREN)
        self._idle: dict[_Child, asyncio.TimerHandle] = {}  # each with its retirement
        self._busy: set[_Child] = set()

    async def call(
        self,
        function: Callable[Parameters, Result],
        /,
        *args: Parameters.args,
        **kwargs: Parameters.kwargs,
    ) -> Result:
        """Gives what a module-level function returns, or raises its `LookoutError`.

        Running out of time or memory, like any other fault, is an `UnreadableError`.
        """
        async with self._turns:
            call = pickle.dumps((function, args, kwargs), pickle.HIGHEST_PROTOCOL)
            allowance = len(call) / limits.MEGABYTE * limits.CHILD_CPU_SECONDS_PER_MEGABYTE
            child, worn = self._take_child(), True
            try:
                ending, value, worn = await child.ask(call, self._cpu_seconds + allowance)
            finally:
                self._busy.discard(child)
                if worn:
                    child.close()
                else:
                    self._keep(child)
        if ending == "out of memory":
            megabytes = self._memory_bytes // limits.MEGABYTE
            raise UnreadableError(f"reading the content needs more than {megabytes} MB of memory")
        if ending == "raised":
            raise value
        return value

    async def aclose(self) -> None:
        for child in self._busy:
            child.process.kill()  # its caller wakes, and closes it
        for child in list(self._idle):
            self._retire(child)

    def _keep(self, child: "_Child") -> None:
        loop = asyncio.get_running_loop()
        self._idle[child] = loop.call_later(self._idle_seconds, self._retire, child)

    def _retire(self, child: "_Child") -> None:
        self._idle.pop(child).cancel()
        child.close()

    def _take_child(self) -> "_Child":
        for dead in [child for child in self._idle if child.process.poll() is not None]:
            self._retire(dead)
        if self._idle:
            child, retirement = self._idle.popitem()  # the last used, so that a spare one can end
            retirement.cancel()
        else:
            child = _Child(self._memory_bytes)
        self._busy.add(child)
        return child


class _Child:
    def __init__(self, memory_bytes: int) -> None:
        self._channel, channel = socket.socketpair()
        self._lifeline, lifeline = socket.socketpair()
        self._channel.setblocking(False)
        with channel, lifeline:
            program = (
                "import sys; sys.path[:] = sys.argv[1:]; "
                f"from {isolated_child.__name__} import serve; "
                f"serve({channel.fileno()}, {lifeline.fileno()}, {memory_bytes})"
            )
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-c", program, *sys.path],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                pass_fds=(channel.fileno(), lifeline.fileno()),
                env={k: v for k, v in os.environ.items() if k.startswith(_PASSED_VARIABLES)},
                start_new_session=True,  # Ctrl-C is for the parent to handle
            )

    async def ask(self, call: bytes, cpu_seconds: float) -> tuple[Ending, Any, bool]:
        """The deadline is in CPU time, so that a busy machine makes no page unreadable."""
        too_slow = TooSlowError(f"reading the content takes more than {cpu_seconds:.0f} seconds")
        loop = asyncio.get_running_loop()
        try:
            async with asyncio.timeout(cpu_seconds * limits.CHILD_WAIT_FACTOR):
                await loop.sock_sendall(self._channel, CALL.pack(len(call), cpu_seconds))
                await loop.sock_sendall(self._channel, call)
                (length,) = ANSWER.unpack(await self._receive(ANSWER.size))
                return pickle.loads(await self._receive(length))
        except TimeoutError:
            raise too_slow from None
        except (EOFError, ConnectionError):
            self.close()
            if self.process.returncode == -signal.SIGPROF:
                raise too_slow from None
            raise UnreadableError(
                f"the process that read the content died (exit status {self.process.returncode})"
            ) from None

    def close(self) -> None:
        self.process.kill()
        self.process.wait()
        self._channel.close()
        self._lifeline.close()

    async def _receive(self, length: int) -> bytearray:
        loop = asyncio.get_running_loop()
        data = bytearray()
        while len(data) < length:
            piece = await loop.sock_recv(self._channel, min(length - len(data), limits.MEGABYTE))
            if not piece:
                raise EOFError
            data += piece
        return data
