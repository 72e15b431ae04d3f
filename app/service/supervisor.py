"""Keeps programs running. It knows nothing of what they do, and imports nothing heavy."""

import threading
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from queue import SimpleQueue
from typing import Self

from ...core import limits
from ...core.errors import ServiceError, UsageError
from ...flows.server.home import trim_log
from .children import Child, Program
from .notices import OWN_NAME, Notice
from .strays import Strays

_LOOK_SECONDS = 0.2


@dataclass(frozen=True)
class Standing:
    pids: tuple[int | None, ...]  # in the order of the programs; None between two lives
    unready: tuple[str, ...]  # their names


@dataclass
class _Post:
    program: Program
    child: Child | None = None
    failures: int = 0
    start_at: float = 0


class Supervisor:
    """Starts the programs together, and stops them last to first. Works in a thread of its own."""

    def __init__(
        self,
        programs: Sequence[Program],
        on_change: Callable[[Standing], None] = lambda _: None,
        strays: Strays | None = None,
    ) -> None:
        self._posts = [_Post(program) for program in programs]
        self._on_change = on_change
        self._strays = strays
        self._standing: Standing | None = None
        self._was_ready = False
        self._events: SimpleQueue[Notice | Exception | None] = SimpleQueue()  # None: first ready
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._supervise, name="supervisor", daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stopping.set()
        try:
            self._thread.join()
            for child in reversed(self._children()):
                child.stop()
        finally:  # a second Ctrl-C does not wait
            for child in self._children():
                child.kill()
            if self._strays:
                self._strays.end(kept=())

    def notices(self) -> Iterator[Notice]:
        """The first call ends when all are ready, and the second never. Raises on giving up."""
        while event := self._events.get():
            if isinstance(event, Exception):
                raise event
            yield event

    def drop_notices(self) -> None:
        """Those so far, for a caller that has shown the same runs itself."""
        while not self._events.empty():
            if isinstance(event := self._events.get(), Exception):
                raise event

    def _children(self) -> list[Child]:
        return [post.child for post in self._posts if post.child]

    def _pids(self) -> list[int]:
        return [child.process.pid for child in self._children()]

    def _supervise(self) -> None:
        try:
            while not self._stopping.is_set():
                began = time.monotonic()
                for post in self._posts:
                    self._attend(post)
                    trim_log(post.program.log)
                self._publish()
                if self._strays:
                    self._strays.bury(self._pids())
                self._stopping.wait(_LOOK_SECONDS)
                if time.monotonic() - began > limits.WORKER_STALL_SECONDS:
                    # We were stopped ourselves, as by Ctrl-Z: hear the children before judging.
                    self._stopping.wait(2 * limits.PULSE_SECONDS)
        except Exception as error:
            self._events.put(error)

    def _attend(self, post: _Post) -> None:
        if child := post.child:
            if child.hangs:
                child.kill_as_hung()
            if child.process.poll() is not None:
                self._mourn(post, child)
        if not post.child and time.monotonic() >= post.start_at and not self._stopping.is_set():
            post.child = Child(post.program, self._events.put)

    def _mourn(self, post: _Post, child: Child) -> None:
        child.kill()
        post.child = None
        self._publish()
        if self._strays and post.program.orders is not None:  # only such a one starts others
            self._strays.end(self._pids())
        if refusal := child.refusal():
            raise UsageError(refusal)
        if child.was_steady:
            post.failures = 0
        post.failures += child.failed_by_itself
        what = f"{post.program.name} {child.ending()}"
        if post.failures >= limits.FAILURES_IN_A_ROW:
            raise ServiceError(
                f"{what}. It has failed {post.failures} times in a row, so Lookout has stopped; "
                f"see {post.program.log}"
            )
        pause = 2 ** (post.failures - 2) if child.failed_by_itself and post.failures > 1 else 0
        post.start_at = time.monotonic() + pause
        when = f" in {pause} s" if pause else ""
        where = f"; see {post.program.log}" if child.failed_by_itself else ""
        self._events.put(Notice(OWN_NAME, f"{what}. Starting it again{when}{where}", True))

    def _publish(self) -> None:
        standing = Standing(
            tuple(post.child.process.pid if post.child else None for post in self._posts),
            tuple(p.program.name for p in self._posts if not (p.child and p.child.is_ready)),
        )
        if standing == self._standing:
            return
        self._standing = standing
        self._on_change(standing)
        if not standing.unready:
            again = Notice(OWN_NAME, "Ready for runs again", False)
            self._events.put(again if self._was_ready else None)
            self._was_ready = True
