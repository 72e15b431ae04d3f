"""Keys that someone wrote into a definition, and how an address is told without them.

A key is known by what stands before it. A long id alone is none: most name a public page, and a
report's link to it must work.
"""

import hashlib
import re
from urllib.parse import unquote, unquote_plus

HIDDEN = "•••"
PARAMETER = re.compile(r"[?&;#]([^=&;#?\s]+)=([^&;#\s]+)")
UUID = re.compile(r"[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}", re.I)

_NAMES_A_KEY = re.compile(
    r"(token|secret|passw(or)?d|pwd|signature|credentials?|jwt|authorization"
    r"|(api|access|auth|private|secret|subscription)[-_]?key)\W*$",
    re.I,
)
# These also fit `session=2027-spring` and `country_code=DE`, so the value decides.
SECRET_NAME = re.compile(
    r"token|secret|passw|credential|signature|session|jwt|(?:api|access|auth|private|app)key"
    r"|(?:^|[_.-])(?:key|auth|authorization|sig|sid|pwd|pw|pass|appid|hmac)(?:$|[_.-])|sessid",
    re.IGNORECASE,
)
_CODE_NAME = re.compile(r"(?:code|cookie|key)$", re.I)
_RANDOM = re.compile(r"(?<![a-z\d])(?=[a-z]*\d)(?=\d*[a-z])[a-z\d]{8}|[a-z\d]{20}", re.I)
_IN_PATH = re.compile(r"/(?:private|secret|token|(?:api)?key|auth)[/_-]([\w-]{16,})(?![\w-])", re.I)
_WORD = re.compile(r"[A-Za-z]{1,15}")


def is_key(name: str, value: str) -> bool:
    may_be = SECRET_NAME.search(name) or _CODE_NAME.search(name)
    return bool(_NAMES_A_KEY.search(name) or (may_be and _RANDOM.search(value)))


def stand_in(key: str, digits: int = 4) -> str:
    """Four digits tell two keys apart, and are too few to confirm a guess at one."""
    return HIDDEN + hashlib.sha256(key.encode(errors="replace")).hexdigest()[:digits]


def masked(address: str, digits: int = 4) -> str:
    for start, end in reversed(_places(address)):
        address = address[:start] + stand_in(address[start:end], digits) + address[end:]
    return address


def keyless(url: str) -> str:
    """As much of the URL as can be a link for anyone."""
    if in_path := _keys_in_path(url):
        return url[: in_path[0].start() + 1]
    for one in reversed(_key_parameters(url)):
        before, after = url[: one.start()], url[one.end() :]
        url = before + (one[0][0] + after[1:] if after.startswith(("&", ";")) else after)
    return url


def spellings_of_keys(url: str) -> list[str]:
    """To blank where a server repeats them. A plain word may be the page's own, and is left."""
    keys = [url[start:end] for start, end in _places(url)]
    spelt = (one for key in keys for one in (key, unquote(key), unquote_plus(key)))
    return [one for one in dict.fromkeys(spelt) if not _WORD.fullmatch(one)]


def _places(address: str) -> list[tuple[int, int]]:
    in_path = [one.span(1) for one in _keys_in_path(address)]
    return sorted([*in_path, *(one.span(2) for one in _key_parameters(address))])


def _keys_in_path(address: str) -> list[re.Match[str]]:
    path = re.split(r"[?#;&]", address, maxsplit=1)[0]
    host = path.find("//") + 2 if "//" in path else 0
    return [one for one in _IN_PATH.finditer(path, host) if _RANDOM.search(one[1])]


def _key_parameters(address: str) -> list[re.Match[str]]:
    return [one for one in PARAMETER.finditer(address) if is_key(unquote(one[1]), one[2])]
