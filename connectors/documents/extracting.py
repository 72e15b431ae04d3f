"""Gets the text out of a document. Call it in the capped child: the file comes from outside."""

import signal

from ...core import limits
from ...core.errors import UnreadableError
from .extract import Extract
from .kinds import Kind
from .opening import check, refusal


def extract(content: bytes, kind: Kind) -> Extract:
    """Raises `UnreadableError` with the cause."""
    if kind == "pdf":
        from .pdf import read
    elif kind == "word":
        from .word import read
    elif kind == "excel":
        from .excel import read
    else:
        from .slides import read

    _allow_time_for(check(content, kind))
    try:
        found = read(content)
    except (UnreadableError, MemoryError):
        raise
    except Exception as error:  # each library fails on a damaged file in ways of its own
        cause = f"it is damaged ({type(error).__name__}); save it again from its own program"
        raise refusal(kind, cause) from error
    size = sum(len(line.text) for part in found.parts for line in part.lines)
    if size > limits.DOCUMENT_CHARACTERS:
        raise refusal(kind, f"it has over {limits.DOCUMENT_CHARACTERS:,} characters; split it")
    return found


def _allow_time_for(inflated_bytes: int) -> None:
    """The child's deadline goes by the bytes that it was sent, but the work by what they hold."""
    left, _ = signal.getitimer(signal.ITIMER_PROF)
    if left:
        more = inflated_bytes / limits.MEGABYTE * limits.DOCUMENT_SECONDS_PER_MEGABYTE
        signal.setitimer(signal.ITIMER_PROF, left + min(more, limits.DOCUMENT_ADDED_SECONDS))
