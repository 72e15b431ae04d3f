"""Turns a page's bytes into an element tree, or says why it cannot."""

import html
import re
from collections.abc import Sequence
from contextlib import suppress

from bs4 import BeautifulSoup, Tag, UnicodeDammit
from lxml import etree
from soupsieve import SelectorSyntaxError

from ...core.errors import UnreadableError
from ...core.limits import PAGE_BLOCKS, PAGE_DEPTH
from ..formats.detection import is_markdown, media_type, parsed_type

Element = etree._Element  # pyright: ignore[reportPrivateUsage]

SELECTED = "data-lookout-selected"
TOO_DEEP = f"the page nests elements more than {PAGE_DEPTH:,} deep"
TOO_LONG = f"the page has more than {PAGE_BLOCKS:,} blocks of text; watch a smaller page"

_READABLE = "text, a feed, or a PDF, Word, Excel or PowerPoint file"
_BINARY_START = (b"PK\x03\x04", b"\x89PNG", b"GIF8", b"\xff\xd8\xff", b"\x1f\x8b")
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1a]")
_HTML_START = re.compile(r"\s*<(!doctype html|html)", re.IGNORECASE)
# Browsers read on past these end tags, and libxml2 does not.
_EARLY_END = re.compile(r"</(?:html|body|HTML|BODY|Html|Body)\s*>")


def to_text(body: bytes, content_type: str) -> str:
    header = parsed_type(content_type)
    media, charset = header.get_content_type(), header.get_content_charset()
    if media.startswith(("image/", "audio/", "video/", "font/")) and not media.endswith("xml"):
        raise UnreadableError(f"the page is {media}, not {_READABLE}")
    text = "" if body.startswith(_BINARY_START) else _decode(body, charset)
    if (body and not text) or len(_CONTROL.findall(text, 0, 2000)) > min(len(text), 2000) / 20:
        raise UnreadableError(f"the page is binary data, not {_READABLE}")
    return text.removeprefix("\ufeff")


def to_html(text: str, content_type: str, url: str) -> tuple[str, bool]:
    """The page as HTML, and whether it was written as HTML."""
    media = media_type(content_type)
    if "html" in media or media.endswith("xml") or _HTML_START.match(text):
        return text, True
    if text.count("\n") > 2 * PAGE_BLOCKS:
        raise UnreadableError(TOO_LONG)
    if is_markdown(content_type, url):
        return _render_markdown(text), False
    return f"<pre>{html.escape(text, quote=False)}</pre>", False


def _decode(body: bytes, charset: str | None) -> str:
    declared = [charset] if charset else []
    return (
        UnicodeDammit(body, declared, is_html=True, user_encodings=["utf-8"]).unicode_markup or ""
    )


def _render_markdown(text: str) -> str:
    from markdown_it import MarkdownIt

    # Past its nesting limit the renderer drops text, so such a page is read line by line.
    if re.search(r"^(?:[ \t]*+(?:>|[-*+] |\d+[.)] )){20}|^[ \t]{60}[-*+\d]", text, re.MULTILINE):
        return f"<pre>{html.escape(text, quote=False)}</pre>"
    return MarkdownIt("commonmark", {"maxNesting": 100}).enable("table").render(text)


def parse(markup: str) -> Element:
    parser = etree.HTMLParser(
        encoding="utf-8", huge_tree=True, remove_comments=True, remove_pis=True, collect_ids=False
    )
    data = _EARLY_END.sub("", markup).encode("utf-8", "replace")
    root: Element | None = etree.fromstring(data, parser) if data.strip() else None
    # At one of its own limits libxml2 stops, and hands back the part it had read.
    for error in parser.error_log.filter_from_fatals():
        depth = "depth" in error.message
        raise UnreadableError(TOO_DEEP if depth else f"the page cannot be parsed: {error.message}")
    if root is None:
        raise UnreadableError("the page is empty")
    if "data-cfemail" in markup:
        _reveal_addresses(root)
    return root


def _reveal_addresses(root: Element) -> None:
    """Does what a proxy's script does for mail addresses, which would all read the same."""
    for element in root.iterfind(".//*[@data-cfemail]"):
        with suppress(ValueError):
            key, *masked = bytes.fromhex(element.get("data-cfemail", ""))
            element.text = bytes(byte ^ key for byte in masked).decode()


def drop_unread(root: Element) -> None:
    """Removes what no reader sees and many a server writes anew for each visit."""
    for element in root.iter("script", "style", "link", "meta", "input"):
        if element.tag == "input":
            element.attrib.pop("value", "")
        elif element.get("http-equiv") is None:
            had_text = bool(element.text)
            element.clear(keep_tail=True)
            element.text = "…" if had_text else None


def apply_selectors(markup: str, select: str | None, exclude: Sequence[str]) -> Element:
    """The tree without what `exclude` matches, and with SELECTED on what `select` matches."""
    soup = BeautifulSoup(_EARLY_END.sub("", markup), "lxml", huge_tree=True)
    try:
        selected: list[Tag] = list(soup.select(select)) if select else []
        excluded = [tag for selector in exclude for tag in soup.select(selector)]
    except (SelectorSyntaxError, NotImplementedError) as error:
        cause = str(error).splitlines()[0]
        raise UnreadableError(f"`select` or `exclude` is not a CSS selector: {cause}") from None
    if select and not selected:
        raise UnreadableError(f"`select: {select}` matches nothing; the page may have a new layout")
    for tag in selected:
        tag[SELECTED] = ""
    for tag in excluded:
        tag.clear()
        # An icon speaks through its attributes. A cell must still hold its place.
        tag.attrs = {name: value for name, value in tag.attrs.items() if name.endswith("span")}
    return parse(soup.decode())
