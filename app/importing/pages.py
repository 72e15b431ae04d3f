"""From a watch to a page that is valid and holds no secret."""

import re
from collections.abc import Iterable
from contextlib import suppress
from urllib.parse import urlsplit

from pydantic import ValidationError

from ...connectors.comparison.targets import names_a_file
from ...connectors.web.addresses import complete_url, host_and_port
from ...connectors.web.page import Page
from ...core import limits
from .keys import holds_a_key
from .rules import feed_fields
from .watch import CannotCarry, Watch

_PLAIN_HEADERS = {"accept", "accept-language", "user-agent"}
_USER_INFO = re.compile(r"^(https?://)([^/?#]*)@", re.IGNORECASE)
_DATA_FILE = re.compile(r"\.(?:json|rss|atom|xml|txt)$", re.IGNORECASE)
_SERVES_JSON = re.compile(r"\b(?:(?:geo)?json|api|graphql)\b", re.IGNORECASE)
_SERVES_FEED = re.compile(r"rss|atom|feed|\.xml\b", re.IGNORECASE)
_ADDRESS = re.compile(r"://|(?<!\S)\S(?:(?>\S*?[@?/])\S*[=@]|(?>\S*?:)\S+@)")


class SecretNames:
    """One variable for each different value that a host is sent."""

    def __init__(self, taken: Iterable[str]) -> None:
        self._taken = set(taken)
        self._given: dict[tuple[str, str, str], str] = {}

    def name(self, host: str, field: str, value: str) -> str:
        if (host, field, value) not in self._given:
            stem = re.sub(r"[^A-Z0-9]+", "_", f"PAGE_{host}_{field}".upper())
            name = f"{stem}_{len(self._taken) + 1}" if stem in self._taken else stem
            while name in self._taken:
                name += "_2"
            self._taken.add(name)
            self._given[host, field, value] = name
        return self._given[host, field, value]


def label_of(watch: Watch) -> str:
    """A name is often just the URL again, with whatever that holds."""
    name = " ".join(watch.name.split())
    if (
        _ADDRESS.search(name)
        or name == watch.url
        or holds_a_key(name[: 2 * limits.IMPORT_LABEL_CHARACTERS])
    ):
        return ""
    return "".join(filter(str.isprintable, name[: limits.IMPORT_LABEL_CHARACTERS]))


def host_of(watch: Watch) -> str:
    with suppress(ValueError):
        return host_and_port(complete_url(_USER_INFO.sub(r"\1", watch.url.strip())))[0]
    return ""


def page_of(watch: Watch, names: SecretNames) -> Page:
    """Adds to the watch's notes whatever it has to drop."""
    if watch.refusal:
        raise CannotCarry(watch.refusal)
    url = _address(watch)
    if _SERVES_FEED.search(url) and (fields := feed_fields(watch.select)) is not None:
        watch.select, watch.browser = fields, False
        if not fields:
            watch.notes.append("a feed is compared by the title, text and link of each entry")
    if watch.select and not _accepts(select=watch.select):
        raise CannotCarry("its selector is not valid, or is too long")
    written: dict[str, object] = {"url": url, "label": label_of(watch)}
    if watch.select:
        written["select"] = watch.select
    if watch.browser:
        written |= _browser_options(watch)
    if extra := len(watch.tags[1:]):
        watch.notes.append(f"{extra} more of its tags: it is grouped by the first alone")
    for key, rules in (("exclude", watch.exclude), ("ignore", watch.ignore)):
        written[key] = kept = [
            rule for rule in rules[: limits.PAGE_OPTION_ENTRIES] if _accepts(**{key: rule})
        ]
        if lost := len(rules) - len(kept):
            watch.notes.append(f"{lost} of its `{key}` rules: not valid, or past the limit")
    host = host_of(watch)
    headers = {name.title(): value for name, value in watch.headers.items()}
    if user := _USER_INFO.match(watch.url.strip()):
        headers["Authorization"] = user[2]
        watch.notes.append("its URL held a login; Authorization is `Basic ` and base64 of that")
    for key, values in (("headers", headers), ("cookies", watch.cookies)):
        carried: dict[str, object] = {}
        for name, value in values.items():
            plain = key == "headers" and name.lower() in _PLAIN_HEADERS
            if not _accepts(**{key: {name: value if plain else "secret"}}):
                watch.notes.append(f"one of its {key} is not valid, or is Lookout's own to set")
            elif plain:
                carried[name] = value
            else:
                carried[name] = {"env": (variable := names.name(host, name, value))}
                watch.notes.append(f"the value of {name} is not copied; set {variable} in .env")
        written[key] = carried
    try:
        return Page.model_validate(written)
    except ValidationError:
        raise CannotCarry("its headers or cookies are past Lookout's limits") from None


def _address(watch: Watch) -> str:
    """To a script the fragment may name the page, so a browser keeps it."""
    try:
        url = complete_url(_USER_INFO.sub(r"\1", watch.url.strip()))
    except ValueError:
        raise CannotCarry("its address is not an http:// or https:// URL") from None
    path = urlsplit(url).path
    is_data = watch.selects_data or names_a_file(path) or _DATA_FILE.search(path)
    if watch.selects_data and not _SERVES_JSON.search(url):
        watch.notes.append(
            "its JSON path needs a JSON document; JSON inside an HTML page is not read, "
            "and `lookout check` tells which this is"
        )
    if is_data and not watch.click:
        watch.browser = False  # the other tool may use its browser for everything
    if not watch.browser:
        url = url.partition("#")[0]
    if holds_a_key(url.partition(urlsplit(url).netloc)[2]):
        raise CannotCarry(
            "its URL seems to hold a key, which agent files and reports would show; "
            "if it is no secret, add the page by hand"
        )
    return url


def _browser_options(watch: Watch) -> dict[str, object]:
    options: dict[str, object] = {"render": "browser", "click": watch.click}
    if not _accepts(**options):
        raise CannotCarry("it clicks too often, or on something that is not CSS or `text=`")
    if watch.wait_for and _accepts(render="browser", wait_for=watch.wait_for):
        options["wait_for"] = watch.wait_for
    elif watch.wait_for:
        watch.notes.append("what it waited for, which is not CSS or `text=`")
    return options


def _accepts(**options: object) -> bool:
    try:
        Page.model_validate({"url": "https://example.com", **options})
    except ValidationError:
        return False
    return True
