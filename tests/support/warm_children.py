"""Real parsing children that outlive their `Isolation`, as one service's outlive its runs."""

from contextlib import contextmanager
from unittest.mock import patch

from lookout.connectors.isolation import Isolation
from lookout.core import limits


class SpareChildren:
    def __init__(self):
        self._children = []
        self._usual_memory = limits.CHILD_MEMORY_BYTES  # a child's cap is set when it starts

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for child in self._children:
            child.close()

    @contextmanager
    def handed_on(self):
        take_child, aclose = Isolation._take_child, Isolation.aclose

        def take_spare_child(isolation):
            if self._fit(isolation) and self._children and not isolation._idle:
                isolation._keep(self._children.pop())
            return take_child(isolation)

        async def leave_children(isolation):
            while self._fit(isolation) and isolation._idle:
                child, retirement = isolation._idle.popitem()
                retirement.cancel()
                self._children.append(child)
            await aclose(isolation)

        with patch.multiple(Isolation, _take_child=take_spare_child, aclose=leave_children):
            yield

    def _fit(self, isolation):
        return isolation._memory_bytes == self._usual_memory
