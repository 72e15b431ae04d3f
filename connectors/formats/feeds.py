"""Reads RSS, Atom and JSON Feed as entries."""

import io
import re
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from html import escape
from typing import Any, Self, cast

from ...core import limits
from ...core.errors import UnreadableError
from ..comparison.blocks import Block
from ..comparison.result import Comparison
from .entries import FIELDS, Entry, View, compare_entries
from .rules import Rules, one_line
from .values import fields_of, items_of

_ENTRY_TAG = re.compile(r"<(?:\w+:)?(?:item|entry)[\s>]")
_CLOSED = re.compile(r"</(?:rss|(?:\w+:)?feed|rdf:RDF)\s*>|<(?:rss|feed)\b[^<>]*/>", re.IGNORECASE)
_REFERENCES = re.compile(r"(?:&#(?:[0-9]++|[xX][0-9a-fA-F]++);)++")
_IN_ENTRY = re.compile(
    r"(?:(?:rss|channel|feed)[ >]+)*(?:(?:item|entry)\b[ >]*)?(\w*)", re.IGNORECASE
)
_ELEMENTS = {"": ", ".join(FIELDS), **dict.fromkeys(("description", "summary", "content"), "text")}


@dataclass(frozen=True)
class Feed:
    title: str
    entries: Sequence[Entry]
    view: View

    def blocks(self) -> Iterator[Block]:
        for entry in self.entries:
            yield Block(self.view.name(entry), kind="heading")
            yield from self.view.details(entry)

    def compare(self, earlier: Sequence[Self]) -> Comparison:
        return compare_entries([feed.entries for feed in (*earlier, self)], self.view)


def read_feed(text: str, url: str, rules: Rules) -> Feed:
    import feedparser  # pyright: ignore[reportMissingTypeStubs]

    # The parser forgives a feed that stops halfway, whose last entry would then seem edited.
    if not _CLOSED.search(text):
        raise UnreadableError("the feed is cut short: its closing tag is missing")
    _check_count(len(_ENTRY_TAG.findall(text)))
    try:
        parsed = cast(Any, feedparser).parse(
            io.BytesIO(_legible(text)),  # it would take a string for an address to open
            response_headers={"content-type": "application/xml; charset=utf-8"},
            sanitize_html=False,
            resolve_relative_uris=False,
        )
    except (LookupError, ValueError, TypeError, AttributeError):  # it forgives most, but not all
        raise UnreadableError("the feed is damaged: its tags do not nest as XML's must") from None
    entries = [_entry(one) for one in parsed.entries]
    return Feed(one_line(parsed.feed.get("title") or ""), entries, _view(url, rules))


def _legible(text: str) -> bytes:
    """The parser fails on a reference to no character, or to an emoji written in two halves."""

    def mended(run: re.Match[str]) -> str:
        halves = "".join(map(_character, run[0].replace("&#", "").lower().split(";")[:-1]))
        whole = halves.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        return "".join(f"&#{ord(character)};" for character in whole)

    return _REFERENCES.sub(mended, text.lstrip()).encode(errors="replace")


def _character(number: str) -> str:
    try:
        return chr(int(number[1:], 16) if number.startswith("x") else int(number))
    except (ValueError, OverflowError):
        return "\ufffd"


def is_json_feed(value: Any) -> bool:
    return "//jsonfeed.org/version/" in str(fields_of(value).get("version"))


def read_json_feed(value: Any, url: str, rules: Rules) -> Feed:
    items = items_of(value.get("items"))
    _check_count(len(items))
    entries = [_json_entry(fields_of(item)) for item in items]
    return Feed(one_line(str(value.get("title", ""))), entries, _view(url, rules))


def _as_fields(selector: str) -> str:
    """CSS into a feed, such as `item > title`, means the field that the element holds."""
    found = [_IN_ENTRY.fullmatch(part.strip()) for part in selector.split(",")]
    names = [_ELEMENTS.get(one[1].lower(), one[1]) for one in found if one]
    return ", ".join(names) if all(found) else selector


def _view(url: str, rules: Rules) -> View:
    rules = replace(rules, select=rules.select and _as_fields(rules.select))
    return View(url, rules.selected(FIELDS, "field of a feed") - rules.excluded(FIELDS), rules)


def _check_count(entries: int) -> None:
    if entries > limits.FEED_ENTRIES:
        raise UnreadableError(f"the feed has more than {limits.FEED_ENTRIES:,} entries")


def _entry(parsed: Any) -> Entry:
    dated: time.struct_time | None = parsed.get("published_parsed") or parsed.get("updated_parsed")
    texts = [
        _html(one) for one in (parsed.get("summary_detail"), *parsed.get("content", ())) if one
    ]
    return Entry(
        id=parsed.get("id") or "",
        title=_html(parsed.get("title_detail") or {}),
        html="".join(f"<div>{text}</div>" for text in dict.fromkeys(texts)),
        link=parsed.get("link") or "",
        files=tuple(one["href"] for one in parsed.get("enclosures", ()) if one.get("href")),
        date=time.strftime("%Y-%m-%d %H:%M:%S", dated) if dated else "",
    )


def _html(detail: Any) -> str:
    value: str = detail.get("value", "")
    return value if "html" in detail.get("type", "") else _escaped(value)


def _json_entry(item: dict[str, Any]) -> Entry:
    def text(*names: str) -> str:
        return str(next((item[name] for name in names if item.get(name)), ""))

    date = ""
    with suppress(ValueError, OverflowError):
        moment = datetime.fromisoformat(text("date_published", "date_modified"))
        date = f"{moment.astimezone(UTC):%Y-%m-%d %H:%M:%S}"
    return Entry(
        id=text("id"),
        title=_escaped(text("title")),
        html=text("content_html") or _escaped(text("content_text", "summary")),
        link=text("url", "external_url"),
        files=tuple(
            str(fields_of(one).get("url", "")) for one in items_of(item.get("attachments"))
        ),
        date=date,
    )


def _escaped(text: str) -> str:
    return escape(text, quote=False).replace("\n\n", "<p>")
