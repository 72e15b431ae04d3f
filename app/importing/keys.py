"""Recognises a key in a URL. In doubt it is one: a page left out is listed, and a leak is not."""

import re
from urllib.parse import unquote

from ...connectors.web.keys import SECRET_NAME, UUID

_NAME = re.compile(r"[?&;#]([\w.\[\]-]{1,100})=[^&;#]")
_NAMED_SEGMENT = re.compile(
    r"/(?:(?:api|access|auth)[_-]?)?(?:key|token|secret)[/=:](?=[\w-]{0,200}\d)[\w-]{6}",
    re.IGNORECASE,
)
_LOGIN = re.compile(r"//[^/\s]{1,200}@")
_WORD = re.compile(r"[A-Za-z0-9]{16,}")
_JOINED_WORDS = re.compile(r"[\w-]{20,}", re.ASCII)
_DIGIT_THEN_LETTER = re.compile(r"\d[A-Za-z]")
_TURN = re.compile(r"\d[A-Za-z]|[a-z][A-Z]")


def holds_a_key(text: str) -> bool:
    """`text` is what follows the host, or a name that may repeat it."""
    text = unquote(unquote(text))  # one URL may hold another
    return (
        any(map(SECRET_NAME.search, _NAME.findall(text)))
        or any(pattern.search(text) for pattern in (_NAMED_SEGMENT, _LOGIN, UUID))
        or any(map(_is_random, _WORD.findall(text)))
        or any(map(_is_base64, _JOINED_WORDS.findall(text)))
    )


def _is_random(word: str) -> bool:
    """Unlike `annualreport2026` or `InternationalBusiness`."""
    has_all_kinds = all(re.search(kind, word) for kind in ("[a-z]", "[A-Z]", "[0-9]"))
    return (
        (has_all_kinds and len(word) >= 20)
        or len(_DIGIT_THEN_LETTER.findall(word)) >= 2
        or len(_TURN.findall(word)) >= len(word) / 4
    )


def _is_base64(words: str) -> bool:
    """It may hold `-` and `_`, as a title does, but changes case far more often."""
    return words != words.lower() and len(_TURN.findall(words)) >= len(words) / 5
