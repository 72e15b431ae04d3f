"""Hides the parts of an address that may be a key. With no link to keep working, it errs wide."""

import re
from urllib.parse import unquote

from ....connectors.web.keys import HIDDEN, PARAMETER, UUID, masked, spellings_of_keys

_NAME_OF_KEY = re.compile(r"key|token|secret|sig|pass|pwd|auth(?!or\b)|code|session|cred|jwt", re.I)
_RANDOM = re.compile(r"(?<![A-Za-z\d])(?=[A-Za-z]*\d)(?=\d*[A-Za-z])[A-Za-z\d]{20,}")
_TYPED_SECRET = re.compile(
    r"(?<![^/?#\s])[^/?#\s:]*+:[^/?#\s]*@|\b(?:xox[a-z]-|xapp-|ntn_|secret_)[\w-]{8,}"
)
_SHORTEST_KEY = 6  # anything shorter could be an ordinary word of a page


def keys_in(address: str) -> list[str]:
    named = [value for name, value in PARAMETER.findall(address) if _NAME_OF_KEY.search(name)]
    return [*named, *spellings_of_keys(address), *_RANDOM.findall(address), *UUID.findall(address)]


def without_keys(address: str) -> str:
    address = PARAMETER.sub(
        lambda one: one[0].removesuffix(one[2]) + HIDDEN if _NAME_OF_KEY.search(one[1]) else one[0],
        masked(address, digits=0),
    )
    return UUID.sub(HIDDEN, _RANDOM.sub(HIDDEN, address))


def without(text: str, secrets: list[str]) -> str:
    """For text that may repeat them, such as a page or an error."""
    for secret in sorted({*secrets, *map(unquote, secrets)}, key=len, reverse=True):
        if len(secret) >= _SHORTEST_KEY:
            text = text.replace(secret, HIDDEN)
    return text


def safe_to_echo(typed: str) -> str:
    """What was typed, less a token or a password that was pasted in the wrong place."""
    return _TYPED_SECRET.sub("", typed) if "@" in typed or len(typed.split()) == 1 else typed
