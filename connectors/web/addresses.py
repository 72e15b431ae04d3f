"""URLs as people type them, their canonical form, and which network addresses are public."""

import re
import string
from functools import lru_cache
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from urllib.parse import quote, urlsplit, urlunsplit

from ...core import limits

Address = IPv4Address | IPv6Address

_DEFAULT_PORTS = {"http": 80, "https": 443}
# `localhost:8000` has no scheme; `mailto:ann` has one.
_SCHEME = re.compile(r"([a-z][a-z0-9+-]*):(?!\d+(?:[/?#]|$))", re.IGNORECASE)
_CREDENTIALS = re.compile(r"(?:[^/?#]*//)?[^/?#]*@")
_HOST_NAME = re.compile(r"(?:[a-z0-9_-]{1,63}\.)*[a-z0-9_-]{1,63}\.?")
_UNRESERVED = frozenset(string.ascii_letters + string.digits + "-._~")
_NAT64 = ip_network("64:ff9b::/96")
_PROTOCOL_ASSIGNMENTS = ip_network("192.0.0.0/24")  # global to Python before 3.11.10


def is_public(address: Address) -> bool:
    if isinstance(address, IPv4Address):
        return address.is_global and not (address.is_multicast or address in _PROTOCOL_ASSIGNMENTS)
    if address in _NAT64:
        return is_public(IPv4Address(address.packed[-4:]))
    if wrapped := address.ipv4_mapped or address.sixtofour:
        return is_public(wrapped)
    special = address.is_multicast or address.is_reserved or address.is_site_local
    return address.is_global and not special


def literal_address(host: str) -> Address | None:
    try:
        return ip_address(host)
    except ValueError:
        return None


def complete_url(typed: str) -> str:
    """Adds a missing scheme. Raises a `ValueError` that never repeats the URL: it may be secret."""
    url = typed.strip()
    if len(url) > limits.URL_CHARACTERS:
        raise ValueError(f"the URL is longer than {limits.URL_CHARACTERS} characters")
    if not url.isprintable() or re.search(r"\shttps?://", url):
        raise ValueError("write one URL for each page, on one line")
    scheme = _SCHEME.match(url)
    if _CREDENTIALS.match(url):
        raise ValueError(
            "the URL holds a user name or password, which reports would show; remove it and "
            "write `headers: {Authorization: {env: NAME}}`"
        )
    if scheme is None:
        url = _with_scheme(url.removeprefix("//"))
    elif scheme[1].lower() not in _DEFAULT_PORTS or not url.startswith("//", scheme.end()):
        raise ValueError("a page's URL must start with http:// or https://")
    canonical_url(url)
    return url


@lru_cache(maxsize=4096)  # a check asks several times for each page
def canonical_url(url: str) -> str:
    """One spelling for all that ask a server for the same thing. It has no fragment."""
    host, port = host_and_port(url)
    parts = urlsplit(url)
    authority = f"[{host}]" if ":" in host else host
    if port not in (None, _DEFAULT_PORTS[parts.scheme]):
        authority += f":{port}"
    path = _without_dot_segments(_escaped(parts.path))
    return urlunsplit((parts.scheme, authority, path, _escaped(parts.query), ""))


def linkable_url(url: str) -> str:
    fragment = _escaped(urlsplit(url).fragment)
    return canonical_url(url) + (f"#{fragment}" if fragment else "")


def _with_scheme(url: str) -> str:
    """HTTPS, except where no public certificate can exist."""
    host, port = host_and_port(f"//{url}")
    if address := literal_address(host):
        local = not is_public(address)
    elif "." in host or host == "localhost" or port:
        local = "." not in host or host.endswith(".localhost")
    else:
        raise ValueError(f"`{host}` is not a web address; write it like https://example.com/page")
    return f"http://{url}" if local and port not in (443, 8443) else f"https://{url}"


def host_and_port(url: str) -> tuple[str, int | None]:
    try:
        parts = urlsplit(url)
        host, port = parts.hostname or "", parts.port
        if not host.isascii():
            import idna

            host = idna.encode(host, uts46=True).decode()
    except ValueError:
        raise ValueError(
            "the URL's host or port is not valid; write it like https://example.com:8443/page"
        ) from None
    if address := literal_address(host):
        return str(address), port
    if not _HOST_NAME.fullmatch(host):
        raise ValueError("the URL has no valid host name; write it like https://example.com/page")
    return host, port


def _escaped(part: str) -> str:
    def respell(escape: re.Match[str]) -> str:
        character = chr(int(escape[1], 16))
        return character if character in _UNRESERVED else escape[0].upper()

    part = re.sub(r"%(?![0-9A-Fa-f]{2})", "%25", part)
    return re.sub(r"%([0-9A-Fa-f]{2})", respell, quote(part, safe="%/:@!$&'()*+,;=?[]"))


def _without_dot_segments(path: str) -> str:
    kept: list[str] = []
    for segment in path.split("/")[1:]:
        if segment == "..":
            del kept[-1:]
        elif segment != ".":
            kept.append(segment)
    if path.endswith(("/.", "/..")):
        kept.append("")
    return "/" + "/".join(kept)
