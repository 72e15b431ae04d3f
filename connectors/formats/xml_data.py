"""Reads XML that is neither a feed nor a page, such as a sitemap, as the values that JSON has."""

import re
from collections import defaultdict
from typing import Any

from lxml import etree

from ...core import limits
from ...core.errors import UnreadableError
from ..web.markup import Element


def load_xml(text: str, root_name: str) -> dict[str, Any] | None:
    """None if it is whole but not well formed, which the reader of pages forgives."""
    parser = etree.XMLParser(
        encoding="utf-8", resolve_entities=False, remove_comments=True, remove_pis=True
    )
    try:
        root = etree.fromstring(text.lstrip().encode(errors="replace"), parser)
    except etree.XMLSyntaxError:
        if re.search(rf"</{re.escape(root_name)}\s*>", text):
            return None
        raise UnreadableError("the XML is cut short: its closing tag is missing") from None
    return {_local(root.tag): _value(root, depth=1)}


def _value(element: Element, depth: int) -> Any:
    if depth > limits.JSON_DEPTH:
        raise UnreadableError(f"the XML nests more than {limits.JSON_DEPTH} deep")
    fields: defaultdict[str, list[Any]] = defaultdict(list)
    for name, value in element.items():
        fields[_local(name)].append(value)
    text = ""
    if any(part and part.strip() for part in (element.text, *(one.tail for one in element))):
        text = etree.tostring(element, method="text", encoding="unicode", with_tail=False).strip()
    if not text:  # in prose, the children are part of the text
        for child in element.iterchildren(etree.Element):
            fields[_local(child.tag)].append(_value(child, depth + 1))
    elif fields:
        fields["text"].append(text)
    return {name: held if len(held) > 1 else held[0] for name, held in fields.items()} or text


def _local(name: object) -> str:
    return str(name).rpartition("}")[2]
