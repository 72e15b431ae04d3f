"""A page as a model reads it: its text and its links. The parsers load only in the child."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING
from urllib.parse import urljoin

from ...core import limits
from ...memory.snapshot import Snapshot
from .addresses import linkable_url
from .examining import Extraction

if TYPE_CHECKING:
    from .markup import Element

WHOLE_PAGE = Extraction(select=None, exclude=(), ignore=(), strict=False)
_LABEL_CHARACTERS = 100
_SURROUNDINGS = ("nav", "header", "footer", "aside")


@dataclass(frozen=True)
class Browsed:
    title: str
    text: str
    links: dict[str, str]  # each URL with its label, those of the content first

    @property
    def listed_links(self) -> str:
        return "\n".join(f"- {label} {url}" for url, label in self.links.items())


def browse(snapshot: Snapshot, extraction: Extraction) -> Browsed:
    from ..formats.rules import rules_of
    from .reading import read_capture

    url, content_type = snapshot.final_url, snapshot.content_type
    capture = read_capture(snapshot.body, url, content_type, rules_of(**extraction))
    page = capture.page()
    links: dict[str, str] = {}
    # Other formats spell their links out in their text.
    for link, label in _links(snapshot, extraction) if capture.format in ("html", "text") else ():
        links[link] = links.get(link) or label
        if len(links) >= limits.PAGE_LINKS:
            break
    return Browsed(page.title, page.text, links)


def _links(snapshot: Snapshot, extraction: Extraction) -> Iterator[tuple[str, str]]:
    from .markup import SELECTED, apply_selectors, parse, to_html, to_text

    text = to_text(snapshot.body, snapshot.content_type)
    markup, _ = to_html(text, snapshot.content_type, snapshot.final_url)
    select, exclude = extraction["select"], extraction["exclude"]
    root = apply_selectors(markup, select, exclude) if select or exclude else parse(markup)
    declared = root.find(".//base[@href]")
    base = declared is not None and _web_address(snapshot.final_url, declared)
    parts = root.findall(f".//*[@{SELECTED}]") if select else [root]
    anchors = dict.fromkeys(anchor for part in parts for anchor in part.iter("a"))
    around = {anchor for part in root.iter(*_SURROUNDINGS) for anchor in part.iter("a")}
    for anchor in sorted(anchors, key=around.__contains__):
        if url := _web_address(base or snapshot.final_url, anchor):
            yield url, " ".join("".join(anchor.itertext()).split())[:_LABEL_CHARACTERS]


def _web_address(base: str, element: "Element") -> str | None:
    reference = element.get("href", "").strip()
    if reference and not reference.startswith("#") and len(reference) <= limits.URL_CHARACTERS:
        with suppress(ValueError):
            url = urljoin(base, reference)
            if url.lower().startswith(("http://", "https://")):
                return linkable_url(url)
    return None
