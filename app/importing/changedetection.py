"""A changedetection.io backup. A watch's rules are its own, its tags' and the global ones."""

import re
from contextlib import suppress
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path

from ...core.errors import UsageError
from .backup import read_backup
from .browser_steps import add_steps
from .rules import as_css, json_path, lines_containing, lines_matching
from .watch import (
    CannotCarry,
    Watch,
    as_items,
    as_table,
    as_text,
    as_text_table,
    as_texts,
    check_count,
    split_tags,
)

_Table = dict[str, object]
_DEFAULT_SECONDS = 3 * 3600
_UNITS = {"weeks": 604_800, "days": 86_400, "hours": 3600, "minutes": 60, "seconds": 1}
_REGEX = re.compile(r"/(.*)/([a-zA-Z]*)")
_JSON_PREFIXES = ("json:", "jq:", "jqraw:")
_NOTIFICATIONS = "notification addresses hold secrets and are not copied; set up `deliver`"
_WITHOUT_EQUIVALENT = (
    *("trigger_text", "text_should_not_be_present", "extract_text", "extract_lines_containing"),
    *("check_unique_lines", "sort_text_alphabetically", "remove_duplicate_lines", "proxy"),
    *("ignore_status_codes", "webdriver_js_execute_code", "link_to_open", "llm_change_summary"),
    *("notification_muted", "notification_title", "notification_body", "webdriver_delay"),
)


@dataclass(frozen=True)
class _Settings:
    application: _Table
    headers: dict[str, str]
    seconds: float
    tags: dict[str, _Table]

    @cached_property
    def url_patterns(self) -> dict[str, str]:
        written = {uuid: as_text(tag.get("url_match_pattern")) for uuid, tag in self.tags.items()}
        return {uuid: text.strip().lower() for uuid, text in written.items() if text.strip()}


def read_changedetection(path: Path) -> list[Watch]:
    files = read_backup(path)
    by_name = {file.name: content for file, content in files.items()}
    older = by_name.get("url-watches.json", {})
    main = by_name.get("changedetection.json", older)
    if not main and by_name.keys() & {"changedetection.json", "url-watches.json"}:
        raise UsageError(f"the settings in {path} are not valid JSON; make a new backup")

    def each(name: str, listed: object) -> dict[str, _Table]:
        own = {file.parent.name: content for file, content in files.items() if file.name == name}
        return {uuid: as_table(entry) for uuid, entry in as_table(listed).items()} | own

    stated = as_table(main.get("settings"))
    application, requests = as_table(stated.get("application")), as_table(stated.get("requests"))
    settings = _Settings(
        application,
        as_text_table(stated.get("headers")),
        _seconds(requests) or _DEFAULT_SECONDS,
        each("tag.json", application.get("tags")),
    )
    # An upgrade leaves the old list behind, with watches that have since been deleted.
    entries = each("watch.json", None if "watch.json" in by_name else older.get("watching"))
    check_count(len(entries))
    watches: list[Watch] = []
    shared_notes, header_files = _shared_losses(application, requests), each("headers.txt", None)
    for uuid, entry in entries.items():
        watches.append(watch := Watch(f"watch {uuid[:8]}", shared_notes=shared_notes))
        try:
            _fill(watch, entry, settings)
            watch.headers |= as_text_table(header_files.get(uuid))
        except CannotCarry as cause:
            watch.refusal = str(cause)
    return watches


def _fill(watch: Watch, entry: _Table, settings: _Settings) -> None:
    watch.url = as_text(entry.get("url"))
    watch.name = as_text(entry.get("title") or entry.get("page_title"))
    _check_is_a_page(watch, entry)
    tags = _tags_of(watch.url, as_texts(entry.get("tags")), settings)
    layers = [entry, *tags]

    def gathered(key: str) -> list[str]:
        own = [text for layer in layers for text in as_texts(layer.get(key))]
        return list(dict.fromkeys(own + as_texts(settings.application.get(f"global_{key}"))))

    titles = as_texts([tag.get("title") for tag in tags])
    watch.tags = titles or split_tags(as_text(entry.get("tag")))
    watch.brief = next(iter(gathered("llm_intent")), "")
    watch.paused = bool(entry.get("paused") or settings.application.get("all_paused"))
    own_interval = 0 if entry.get("time_between_check_use_default") else _seconds(entry)
    watch.seconds = own_interval or settings.seconds
    watch.headers = settings.headers | as_text_table(entry.get("headers"))
    _select(watch, gathered("include_filters") or gathered("css_filter"))
    for selector in gathered("subtractive_selectors"):
        try:
            watch.exclude.append(as_css(selector))
        except CannotCarry as cause:
            watch.notes.append(f"a part that it removed is now watched: {cause}")
    for text in gathered("ignore_text"):
        regex = _REGEX.fullmatch(text)
        watch.ignore.append(
            lines_matching(regex[1], regex[2] or "i") if regex else lines_containing(text)
        )
        if regex and "s" in regex[2]:
            watch.notes.append("a pattern that could span lines now sees one line at a time")

    backend = as_text(entry.get("fetch_backend"))
    if backend in ("", "system"):
        backend = as_text(settings.application.get("fetch_backend"))
    watch.browser = backend not in ("", "html_requests")
    add_steps(watch, entry.get("browser_steps"))
    watch.notes += _losses(layers)


def _tags_of(url: str, given: list[str], settings: _Settings) -> list[_Table]:
    """A tag may also claim every URL that fits its pattern."""
    uuids, url = list(given), url.lower()
    for uuid, pattern in settings.url_patterns.items():
        if fnmatchcase(url, pattern) if re.search(r"[*?\[]", pattern) else pattern in url:
            uuids.append(uuid)
    return [settings.tags[uuid] for uuid in dict.fromkeys(uuids) if uuid in settings.tags]


def _select(watch: Watch, filters: list[str]) -> None:
    paths = [one for one in filters if one.startswith(_JSON_PREFIXES)]
    if paths and paths != filters:
        raise CannotCarry("it mixes JSON paths with other filters, and `select` takes one kind")
    watch.selects_data = bool(paths)
    watch.select = ", ".join(map(json_path if paths else as_css, filters))


def _check_is_a_page(watch: Watch, entry: _Table) -> None:
    if not watch.url:
        raise CannotCarry("its settings are not valid JSON, or hold no URL")
    if watch.url.startswith("source:"):
        raise CannotCarry("it compares HTML source, and Lookout compares text")
    if "{{" in watch.url or "{%" in watch.url:
        raise CannotCarry("its URL is a template, which Lookout does not fill in")
    if as_text(entry.get("method")).upper() not in ("", "GET"):
        raise CannotCarry("it sends data, and Lookout reads pages with GET only")


def _losses(layers: list[_Table]) -> list[str]:
    entry = layers[0]
    lost = [key for key in _WITHOUT_EQUIVALENT if any(layer.get(key) for layer in layers)]
    kinds = ("filter_text_added", "filter_text_removed", "filter_text_replaced")
    lost += [key for key in kinds if entry.get(key) is False]
    if any(as_table(rule).get("operator") for rule in as_items(entry.get("conditions"))):
        lost.append("conditions")
    if entry.get("track_ldjson_price_data") == "accepted":
        lost.append("track_ldjson_price_data")
    if _has_time_window(entry):
        lost.append("time_schedule_limit")
    notes = [f"`{key}` has no equivalent" for key in lost]
    if as_text(entry.get("processor")) not in ("", "text_json_diff"):
        notes.append("it followed stock, a price or an image; now any change of its text counts")
    if any(layer.get("notification_urls") for layer in layers):
        notes.append(_NOTIFICATIONS)
    return notes


def _shared_losses(application: _Table, requests: _Table) -> tuple[str, ...]:
    losses = {
        "the default User-Agent is not copied; if a site refuses Lookout's, set it in `headers`": (
            any(as_table(requests.get("default_ua")).values())
        ),
        "the global `time_schedule_limit` has no equivalent": _has_time_window(requests),
        "the global `proxy` has no equivalent": requests.get("proxy"),
        _NOTIFICATIONS: application.get("notification_urls"),
    }
    return tuple(note for note, applies in losses.items() if applies)


def _seconds(holder: _Table) -> float:
    oldest_form = {"minutes": holder.get("minutes_between_check")}
    interval = as_table(holder.get("time_between_check")) or oldest_form
    total = 0.0
    for unit, seconds in _UNITS.items():
        with suppress(ValueError):  # a unit that is not set
            total += seconds * float(as_text(interval.get(unit)))
    return total if total > 0 else 0


def _has_time_window(holder: _Table) -> bool:
    return bool(as_table(holder.get("time_schedule_limit")).get("enabled"))
