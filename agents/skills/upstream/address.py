"""What a person may name as a repository, a ref and a path. No error repeats a URL as typed."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote, urlsplit

from ....core import limits
from ....core.errors import UsageError

_FORMS = "give https://HOST/PATH, ssh://HOST/PATH, USER@HOST:PATH or a folder on this machine"
_HOST = r"(?:\w[\w.-]*|\[[0-9a-fA-F:]+\])"
_SSH_SHORTHAND = re.compile(rf"(?:\w[\w.-]*@)?{_HOST}:[\w/~.][^@\s]*")
_THIS_MACHINE = ("localhost", "127.0.0.1", "::1")


@dataclass(frozen=True)
class Address:
    url: str  # fit to store and to show
    protocol: str
    credentials: tuple[str, str] | None = field(default=None, repr=False)


def read_address(typed: str) -> Address:
    typed = typed.strip()
    if not _is_plain(typed) or typed.startswith("-"):
        raise UsageError(f"that is not a repository's URL; {_FORMS}")
    if "://" in typed:
        return _read_url(typed)
    if (folder := Path(typed)).is_dir():
        return Address(str(folder.resolve()), "file")
    if _SSH_SHORTHAND.fullmatch(typed):
        return Address(typed, "ssh")
    raise UsageError(f"the repository is neither a URL nor a folder that exists; {_FORMS}")


def without_credentials(typed: str) -> str:
    """Fit to show. Empty if it cannot be read and has room for a password or a key."""
    if not re.search(r"[@?#]|:.*:", typed):
        return typed
    try:
        return read_address(typed).url
    except UsageError:
        return ""


def _read_url(typed: str) -> Address:
    try:
        parts = urlsplit(typed)
    except ValueError:
        raise UsageError(f"the repository's URL cannot be read; {_FORMS}") from None
    scheme, host = parts.scheme, parts.netloc.rpartition("@")[2]
    if scheme not in ("https", "http", "ssh", "file"):
        raise UsageError(f"Lookout does not fetch by that protocol; {_FORMS}")
    if "?" in typed or "#" in typed:
        raise UsageError("a repository's URL has no `?` or `#`; use --ref and --path for those")
    if scheme == "file" and not parts.netloc:
        return Address(f"file://{parts.path}", scheme)
    # A password with a bare slash in it would read as a host and a path, and so be shown.
    if not re.fullmatch(rf"{_HOST}(:\d+)?", host) or "@" in parts.path:
        raise UsageError("the URL's host is unclear; write `/` as %2F and `@` as %40 in a password")
    if scheme == "http" and parts.hostname not in _THIS_MACHINE:
        raise UsageError("anyone on the way could change a skill sent by http; use https")
    user = unquote(parts.username or "")
    if scheme == "ssh":
        if not re.fullmatch(r"(\w[\w.-]*)?", user):
            raise UsageError(f"the URL's user name cannot be used with ssh; {_FORMS}")
        return Address(f"ssh://{user}{'@' * bool(user)}{host}{parts.path}", scheme)
    password = unquote(parts.password or "")
    if not (user + password).isprintable():
        raise UsageError("the URL's credentials hold a control character; copy them again")
    credentials = (user, password) if user or password else None
    return Address(f"{scheme}://{host}{parts.path}", scheme, credentials)


def check_ref(ref: str) -> str:
    if not _is_plain(ref) or re.search(r"^[-+]|[ ~^:?*\[\\]|\.\.|@\{", ref):
        raise UsageError(f"{ref[:80]!r} is not a ref; name a branch, a tag or a commit")
    return ref


def is_commit(text: str) -> bool:
    return re.fullmatch(r"[0-9a-fA-F]{40}", text) is not None


def is_short_commit(text: str) -> bool:
    return re.fullmatch(r"[0-9a-fA-F]{7,40}", text) is not None


def read_path(typed: str) -> str:
    """A place in a repository, with single slashes. The top is empty."""
    parts = [part for part in re.split(r"[/\\]", typed.strip()) if part not in ("", ".")]
    if ".." in parts or not _is_plain(typed or "."):
        raise UsageError("--path is a place inside the repository, as in `skills/pricing`")
    return "/".join(parts)


def _is_plain(text: str) -> bool:
    return 0 < len(text) <= limits.UPSTREAM_PATH_CHARACTERS and text.isprintable()
