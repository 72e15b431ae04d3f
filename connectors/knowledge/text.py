"""A model sees plain text with \\n. A file keeps its encoding, byte-order mark and line ends."""

import re
from collections import Counter, defaultdict, deque
from dataclasses import dataclass

from ...core import limits
from ...core.errors import ToolError
from .folder import TOO_LARGE

_LINE = re.compile(r"([^\r\n]*+)(\r\n?|\n|\Z)")
_BINARY = re.compile(r"[\x00-\x06\x0e-\x19]")
_UNWRITABLE = re.compile(r"[\x00-\x08\x0e-\x1f\ud800-\udfff]")
_SAMPLE = 1024  # characters in which a binary file gives itself away


def with_newlines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def lines_of(text: str) -> list[str]:
    return text.removesuffix("\n").split("\n") if text else []


def writable(written: str) -> str:
    if len(written) > limits.KNOWLEDGE_DOCUMENT_BYTES:
        raise ToolError(f"the text {TOO_LARGE}")
    if _UNWRITABLE.search(written):
        raise ToolError("the text holds control codes; write plain text")
    return with_newlines(written).removeprefix("\ufeff")


@dataclass(frozen=True)
class Saved:
    """A document as it is on disk. The defaults describe a new one."""

    path: str
    content: bytes = b""
    raw: str = ""
    encoding: str = "utf-8"
    mark: bytes = b""

    @classmethod
    def decode(cls, path: str, content: bytes) -> "Saved":
        from bs4.dammit import UnicodeDammit  # it loads the HTML parsers

        found = UnicodeDammit(content, user_encodings=["utf-8", "windows-1252", "latin-1"])
        raw = found.unicode_markup or ""
        if "\0" in raw or _BINARY.search(raw, 0, _SAMPLE) or raw.startswith("%PDF-"):
            raise ToolError(f"{path} is not a text file; a person can save it as Markdown or text")
        mark = content[: len(content) - len(found.markup)]
        return cls(path, content, raw, found.original_encoding or "utf-8", mark)

    @property
    def text(self) -> str:
        return with_newlines(self.raw)

    def encode(self, text: str) -> bytes:
        """The bytes of this file, were it to hold `text`."""
        try:
            content = self.mark + self._with_line_ends(text).encode(self.encoding)
            faithful = self.mark + self.raw.encode(self.encoding) == self.content
        except UnicodeEncodeError as error:
            raise ToolError(
                f"{self.path} is saved as {self.encoding}, which has no "
                f"U+{ord(error.object[error.start]):04X}; do without that character"
            ) from None
        if not faithful:
            raise ToolError(f"{self.path} has a damaged encoding; a person must save it as UTF-8")
        if len(content) > limits.KNOWLEDGE_DOCUMENT_BYTES:
            raise ToolError(f"with this change, {self.path} {TOO_LARGE}")
        return content

    def _with_line_ends(self, text: str) -> str:
        """A line that was there keeps its own end, and a new one gets the commonest."""
        if "\r" not in self.raw:
            return text
        ends: defaultdict[str, deque[str]] = defaultdict(deque)
        for line, end in _LINE.findall(self.raw):
            if end:
                ends[line].append(end)
        [(usual, _)] = Counter(end for each in ends.values() for end in each).most_common(1)
        *lines, last = text.split("\n")
        ended = (line + (ends[line].popleft() if ends[line] else usual) for line in lines)
        return "".join(ended) + last
