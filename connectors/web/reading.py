"""Reads one capture of a page, in whichever format, as blocks under headings."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, Protocol

from ...core.errors import UnreadableError
from ..comparison.blocks import Block
from ..comparison.result import Comparison
from ..formats.delimited import read_csv
from ..formats.detection import Format, declared_format, document_kind, text_format, xml_root
from ..formats.feeds import is_json_feed, read_feed, read_json_feed
from ..formats.json_data import load_json, read_json
from ..formats.rules import Rules, rules_of
from ..formats.sections import apply_rules
from ..formats.xml_data import load_xml
from .markup import Element, apply_selectors, drop_unread, parse, to_html, to_text
from .outline import outline
from .walk import walk
from .walls import Wall, find_wall

_EXCERPT_LENGTH = 200

OnTree = Callable[[Element], None]


@dataclass(frozen=True)
class PageText:
    title: str
    blocks: Sequence[Block]
    strict: bool = False
    doubt: Wall | None = None  # what it may be instead, though only its past can tell

    @property
    def content(self) -> list[Block]:
        return [block for block in self.blocks if self.strict or not block.aside]

    @property
    def text(self) -> str:
        """The content as plain text, with a blank line and a `#` before each heading."""
        lines = (
            f"\n{'#' * (len(block.path) + 1)} {block.text}"
            if block.kind == "heading"
            else block.text
            for block in self.content
        )
        return "\n".join(lines).strip()

    @property
    def excerpt(self) -> str:
        """How the content begins, from its first heading if that comes early."""
        blocks = [block for block in self.blocks if not block.aside and not block.hidden]
        early = blocks[: len(blocks) // 2]
        start = next((i for i, block in enumerate(early) if block.kind == "heading"), 0)
        text = " · ".join(block.text for block in blocks[start : start + _EXCERPT_LENGTH])
        if len(text) <= _EXCERPT_LENGTH:
            return text
        return text[:_EXCERPT_LENGTH].rsplit(" ", 1)[0].rstrip(" ·") + "…"


class Data(Protocol):
    """A feed, JSON, XML or CSV. Its parts have ids, which pair them better than wording can."""

    @property
    def title(self) -> str: ...

    def blocks(self) -> Iterator[Block]: ...

    def compare(self, earlier: Sequence[Any]) -> Comparison:
        """Given at least one earlier version in the same format, oldest first."""
        ...


@dataclass(frozen=True)
class Capture:
    format: Format
    content: PageText | Data

    def page(self, most_blocks: int | None = None) -> PageText:
        if isinstance(self.content, PageText):
            return self.content
        return PageText(self.content.title, list(islice(self.content.blocks(), most_blocks)))

    @property
    def excerpt(self) -> str:
        return self.page(_EXCERPT_LENGTH).excerpt or "(empty)"


def read_page(
    body: bytes,
    *,
    url: str,
    content_type: str = "text/html",
    select: str | None = None,
    exclude: Sequence[str] = (),
    ignore: Sequence[str] = (),
    strict: bool = False,
) -> PageText:
    """Raises `UnreadableError` for a wall, an error page, an empty shell or a damaged file."""
    return read_capture(body, url, content_type, rules_of(select, exclude, ignore, strict)).page()


def read_capture(
    body: bytes, url: str, content_type: str, rules: Rules, on_tree: OnTree | None = None
) -> Capture:
    """`on_tree` is shown the element tree, if the blocks will depend on nothing else in `body`."""
    if kind := document_kind(body, content_type, url):
        from ..documents.reading import read_document

        title, blocks = read_document(body, kind)
        kept = apply_rules(blocks, rules)
        return Capture(kind, PageText(title[:_EXCERPT_LENGTH], kept, rules.strict))
    text = to_text(body, content_type)
    format = text_format(text, content_type, url)
    if format == "feed":
        return Capture(format, read_feed(text, url, rules))
    if format == "json":
        declared = declared_format(content_type, url)
        try:
            value = load_json(text)
        except UnreadableError:
            if declared == "json" or text.lstrip().startswith("{"):
                raise
            format = declared or "text"  # it only began with a bracket, as a log may
        else:
            if is_json_feed(value):
                return Capture("feed", read_json_feed(value, url, rules))
            return Capture(format, read_json(value, rules, size=len(body)))
    if format == "csv":
        return Capture(format, read_csv(text, rules))
    root = xml_root(text, content_type)
    tree = load_xml(text, root) if root else None
    if tree and not (rules.select or rules.exclude):  # which are CSS, and so need the markup
        return Capture("xml", read_json(tree, rules, size=len(body)))
    markup, is_html = to_html(text, content_type, url)
    return Capture(format, _read_markup(markup, url, rules, on_tree, is_html=is_html))


def _read_markup(
    markup: str, url: str, rules: Rules, on_tree: OnTree | None, *, is_html: bool
) -> PageText:
    select, exclude, patterns = rules.select, rules.exclude, rules.ignore
    root = parse(markup)
    drop_unread(root)
    if on_tree and is_html and not (select or exclude):
        on_tree(root)
    title = " ".join((root.findtext("head/title") or "").split())
    blocks = outline(walk(root, url=url), selected_only=False)
    # Judged on the whole page, so that a wall is named as one and not as a missing selector.
    wall = find_wall(root, blocks, title=title, url=url, is_html=is_html)
    if wall and wall.certain:
        raise UnreadableError(wall.reason)
    if select or exclude:
        root = apply_selectors(markup, select, exclude)
    if select or exclude or patterns:
        blocks = outline(walk(root, patterns, url=url), selected_only=bool(select))
    if select and not blocks and not patterns:
        raise UnreadableError(f"`select: {select}` matches no text; a script may fill it in")
    title = title or next((block.text for block in blocks if block.kind == "heading"), "")
    if all(block.aside for block in blocks):
        for block in blocks:
            block.aside = None
    doubt = None if select else wall
    return PageText(title[:_EXCERPT_LENGTH], blocks, rules.strict, doubt)
