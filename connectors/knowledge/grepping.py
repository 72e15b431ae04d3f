"""Feeds documents to a model's pattern, a batch at a time."""

import asyncio
import time
from collections.abc import Iterator

from ...core import limits
from ...core.errors import ToolError, UnreadableError
from ..isolation import Isolation
from .matching import matching_lines
from .texts import Text

_BATCH_CHARACTERS = 250_000  # a child's time grows with what it is given, so keep that small


async def grep(
    isolation: Isolation, documents: Iterator[Text], pattern: str, match_case: bool, most: int
) -> list[str]:
    if not 0 < len(pattern) <= limits.KNOWLEDGE_QUERY_CHARACTERS:
        raise ToolError(f"a pattern has from 1 to {limits.KNOWLEDGE_QUERY_CHARACTERS} characters")
    lines: list[str] = []
    seconds: float = limits.KNOWLEDGE_GREP_SECONDS  # the first parse of a file is not counted
    try:
        while len(lines) < most and (batch := await asyncio.to_thread(_batch, documents)):
            texts = [document.text for document in batch]
            room, started = most - len(lines), time.monotonic()
            async with asyncio.timeout(seconds):
                found = await isolation.call(matching_lines, pattern, match_case, texts, room)
            seconds -= time.monotonic() - started
            lines += [f"{batch[which].where(number)}: {line}" for which, number, line in found]
    except (TimeoutError, UnreadableError):
        raise ToolError(
            "the pattern takes too much time or memory; simplify it, or name a smaller folder"
        ) from None
    return lines


def _batch(documents: Iterator[Text]) -> list[Text]:
    batch: list[Text] = []
    size = 0
    while size < _BATCH_CHARACTERS and (document := next(documents, None)):
        batch.append(document)
        size += len(document.text)
    return batch
