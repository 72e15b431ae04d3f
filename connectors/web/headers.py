"""A page's own headers and cookies: what is valid, and how far each may travel."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from urllib.parse import quote

from ...core import limits
from ...core.errors import UnreadableError
from ...core.secrets import SecretName, Secrets
from .keys import is_key

_TOKEN = re.compile(r"[!#$%&'*+.^_`|~0-9A-Za-z-]+")
_COOKIE_NAME = re.compile(r"[^\s;=]+")
_SET_BY_LOOKOUT = frozenset(
    {"accept-encoding", "connection", "content-length", "range", "transfer-encoding", "upgrade"}
    | {"if-modified-since", "if-none-match"}
)
# Any other header may be a credential, even when it is written in plain.
_HARMLESS = frozenset({"accept", "accept-language", "user-agent"})
# Anything shorter could be an ordinary word of the page.
_RECOGNISABLE_SECRET = 8
_RECOGNISABLE_PART = re.compile(r"[^\s;=]{16,}")


def check_header_name(name: str) -> None:
    if not _TOKEN.fullmatch(name):
        raise ValueError("a header's name is letters, digits and dashes only, like X-Api-Key")
    if name.lower() in _SET_BY_LOOKOUT:
        raise ValueError(f"Lookout sets the header {name} itself; remove it")


def check_cookie_name(name: str) -> None:
    if not (_COOKIE_NAME.fullmatch(name) and name.isprintable()):
        raise ValueError("a cookie's name cannot hold a space, `;` or `=`; write `name: value`")


def check_value(value: str, subject: str, *, is_cookie: bool = False) -> None:
    if len(value) > limits.PAGE_OPTION_CHARACTERS:
        raise ValueError(f"{subject} is longer than {limits.PAGE_OPTION_CHARACTERS} characters")
    if not value.strip().isprintable():
        raise ValueError(f"{subject} holds a line break or control character; put it on one line")
    if is_cookie and ";" in value:
        raise ValueError(f"{subject} holds a `;`; give each cookie its own name and value")


@dataclass(frozen=True)
class PageHeaders:
    """Names are in lower case."""

    anywhere: Mapping[str, str] = field(default_factory=dict[str, str])
    own_origin: Mapping[str, str] = field(default_factory=dict[str, str], repr=False)
    secret_values: tuple[str, ...] = field(default=(), repr=False)

    def conceal(self, data: bytes) -> bytes:
        """Blanks out secrets that a server has echoed, so that no store or report gets them."""
        for value in self.secret_values:
            if len(value) >= _RECOGNISABLE_SECRET:
                for part in (value, quote(value, safe=""), *_RECOGNISABLE_PART.findall(value)):
                    data = data.replace(part.encode(), b"[secret]")
        return data

    def conceal_text(self, text: str) -> str:
        return self.conceal(text.encode()).decode()


def reveal_headers(
    headers: Mapping[str, str | SecretName],
    cookies: Mapping[str, str | SecretName],
    locale: str | None,
    secrets: Secrets,
) -> PageHeaders:
    anywhere: dict[str, str] = {}
    own_origin: dict[str, str] = {}
    secret_values: list[str] = []

    def reveal(name: str, written: str | SecretName, *, is_cookie: bool = False) -> str:
        value = secrets.reveal(written).strip()
        if isinstance(written, SecretName):
            secret_values.append(value)
            try:
                check_value(value, f"the secret {written.env}", is_cookie=is_cookie)
            except ValueError as error:
                raise UnreadableError(str(error)) from None
        elif is_key(name, value):
            secret_values.append(value.rpartition(" ")[2])  # less a scheme, such as Bearer
        return value

    if locale:
        language = locale.split("-")[0]
        anywhere["accept-language"] = locale if language == locale else f"{locale},{language};q=0.9"
    for name, written in headers.items():
        travels = isinstance(written, str) and name.lower() in _HARMLESS
        (anywhere if travels else own_origin)[name.lower()] = reveal(name, written)
    if cookies:
        pairs = [f"{name}={reveal(name, one, is_cookie=True)}" for name, one in cookies.items()]
        own_origin["cookie"] = "; ".join(filter(None, [own_origin.get("cookie"), *pairs]))
    return PageHeaders(anywhere, own_origin, tuple(secret_values))
