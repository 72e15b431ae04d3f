"""Puts an agent's listed secrets in for `{{NAME}}`, and takes their values out of what returns."""

import base64
import os
import re
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import Any, cast
from urllib.parse import quote

from ..core.errors import MissingSecretError, NotStartedError, ToolError
from ..core.secrets import Secrets

PLACEHOLDER = re.compile(r"\{\{ *([A-Za-z_]\w*) *\}\}", re.ASCII)
_SHORTEST_PIECE = 4  # anything shorter turns up in text by chance
_SHORTEST_LINE = 16
_SHORTEST_IN_PROSE = 8
_START = 24
_WRAPPING = r"(?:\s|\\[rn])*+"  # encoders break their lines, and JSON may then escape the breaks
_BYTE_ESCAPES = ("%{:02x}", "%25{:02x}", r"\\x{:02x}")
_OTHER_SPELLINGS = {
    " ": [r"\+"],
    "\n": [r"\\{1,2}n", r"\r\n"],
    "\r": [r"\\{1,2}r"],
    "\t": [r"\\{1,2}t"],
    "'": [r"'\\''", "'\"'\"'", "&apos;"],
    '"': ["&quot;"],
    "&": ["&amp;"],
    "<": ["&lt;"],
    ">": ["&gt;"],
}

_Span = tuple[int, int, str]  # start, end and the secret's name


class Filler:
    """Looks nothing up until it is used. Make one for each run, as with `Secrets`."""

    def __init__(self, names: Iterable[str] = (), secrets: Secrets | None = None) -> None:
        self.names = tuple(names)
        self._secrets = secrets or Secrets()

    def value(self, name: str) -> str:
        if name not in self.names:
            raise ToolError(f"{name} is not in this agent's `secrets` list")
        try:
            return self._secrets.require(name)
        except MissingSecretError as error:
            raise NotStartedError(str(error)) from None

    def fill(self, value: Any) -> Any:
        """In a text, or in each text of a JSON value. A name that is not listed stays as it is."""
        if isinstance(value, str):
            return PLACEHOLDER.sub(
                lambda found: self.value(found[1]) if found[1] in self.names else found[0], value
            )
        if isinstance(value, dict):
            return {key: self.fill(one) for key, one in cast(dict[str, Any], value).items()}
        if isinstance(value, list | tuple):
            return [self.fill(one) for one in cast(list[Any], value)]
        return value

    def mask(self, text: str, *, is_cut: bool = False) -> str:
        """Mask first and shorten after. `is_cut` is for text that came with its end missing."""
        spans = [span for secret in self._known for span in secret.spans(text, is_cut)]
        pieces: list[str] = []
        done = 0
        for start, end, name in sorted(spans, key=lambda span: (span[0], -span[1])):
            if end > done:
                pieces += [text[done:start], f"[secret {name}]"]
                done = end
        return "".join([*pieces, text[done:]])

    @cached_property
    def _known(self) -> "list[_Secret]":
        return [_Secret(name, value) for name in self.names if (value := self._secrets.find(name))]


def concealer(names: Iterable[str], secrets: Secrets) -> Callable[[str], str]:
    """For text that people write, where a short value could be an ordinary word."""
    telling = [name for name in names if len(secrets.find(name) or "") >= _SHORTEST_IN_PROSE]
    return Filler(telling, secrets).mask


class _Secret:
    def __init__(self, name: str, value: str) -> None:
        self._name = name
        value = value.strip() or value
        raw = os.fsencode(value)
        self._lines = [line for line in value.splitlines() if len(line) >= _SHORTEST_LINE]
        encoded = [raw.hex(), raw.hex().upper(), *_in_base64(raw)]
        encoded = encoded if len(raw) >= _SHORTEST_PIECE else []
        self._gaps = {value: "", **dict.fromkeys(encoded, _WRAPPING)}
        forms = [value, quote(raw), quote(raw, safe=""), repr(value)[1:-1], *encoded]
        self._forms = ["".join(form.split()) for form in forms]

    def spans(self, text: str, is_cut: bool) -> Iterator[_Span]:
        patterns = [re.escape(line) for line in self._lines if line in text]
        for form, gap in self._gaps.items():
            # The pattern of a whole private key takes a second to compile, so its start goes first.
            if re.search(gap.join(map(_any_spelling, form[:_START])), text):
                patterns.append(gap.join(map(_any_spelling, form)))
        for pattern in patterns:
            for found in re.finditer(pattern, text):
                yield found.start(), found.end(), self._name
        if is_cut:
            yield from self._beginnings_at_the_end(text)

    def _beginnings_at_the_end(self, text: str) -> Iterator[_Span]:
        window = range(max(0, len(text) - 2 * max(map(len, self._forms))), len(text))
        places = [place for place in window if not text[place].isspace()]
        end = "".join(text[place] for place in places).rstrip("\ufffd")  # half a character
        for form in self._forms:
            for length in range(len(form), _SHORTEST_PIECE - 1, -1):
                if end.endswith(form[:length]):
                    yield places[len(end) - length], len(text), self._name
                    break


def _any_spelling(character: str) -> str:
    """As it is, or as a URL, JSON, HTML, Python or a shell would escape it."""
    if character.isascii() and character.isalnum():
        return character
    units = character.encode("utf-16-be", "surrogatepass").hex(" ", 2).split()
    escapes = [
        *("".join(map(escape.format, os.fsencode(character))) for escape in _BYTE_ESCAPES),
        "".join(rf"\\{{1,2}}u{unit}" for unit in units),
        f"&#0*{ord(character)};|&#x0*{ord(character):x};",
        *_OTHER_SPELLINGS.get(character, ()),
    ]
    return rf"(?:(?i:{'|'.join(escapes)})|\\{{0,3}}{re.escape(character)})"


def _in_base64(raw: bytes) -> Iterator[str]:
    """Inside a longer text, such as `user:password`, a value has one of three alignments."""
    for encode in (base64.b64encode, base64.urlsafe_b64encode):
        yield encode(raw).decode().rstrip("=")
        for shift in range(3):
            whole = encode(bytes(shift) + raw).decode()
            yield whole[(shift * 4 + 2) // 3 : (shift + len(raw)) * 4 // 3]
