"""Office's XML by prefixed names, as in `w:p`."""

from functools import cache
from typing import TypeAlias

from lxml import etree

Element: TypeAlias = etree._Element  # pyright: ignore[reportPrivateUsage]  (it has no other name)

_OPEN = "http://schemas.openxmlformats.org"
NAMESPACES = {
    "a": f"{_OPEN}/drawingml/2006/main",
    "c": f"{_OPEN}/drawingml/2006/chart",
    "links": f"{_OPEN}/package/2006/relationships",
    "mc": f"{_OPEN}/markup-compatibility/2006",
    "p": f"{_OPEN}/presentationml/2006/main",
    "p14": "http://schemas.microsoft.com/office/powerpoint/2010/main",
    "r": f"{_OPEN}/officeDocument/2006/relationships",
    "types": f"{_OPEN}/package/2006/content-types",
    "w": f"{_OPEN}/wordprocessingml/2006/main",
    "x": f"{_OPEN}/spreadsheetml/2006/main",
    "xdr": f"{_OPEN}/drawingml/2006/spreadsheetDrawing",
    "xm": "http://schemas.microsoft.com/office/excel/2006/main",
    "xml": "http://www.w3.org/XML/1998/namespace",
}
_UNPREFIXED = ("links", "types", "x")
ON = ("1", "true", "on")


@cache
def tag(name: str) -> str:
    prefix, _, local = name.rpartition(":")
    return f"{{{NAMESPACES[prefix]}}}{local}" if prefix else local


def parse(content: bytes) -> Element:
    return etree.fromstring(content, etree.XMLParser(resolve_entities=False))


def element(name: str, /, **attributes: str) -> Element:
    """An attribute's prefix is written with an underscore, as in `w_id`."""
    prefix = name.partition(":")[0]
    spaces = {None if prefix in _UNPREFIXED else prefix: NAMESPACES[prefix]}
    named = {tag(key.replace("_", ":")): value for key, value in attributes.items()}
    return etree.Element(tag(name), named, spaces)


def add(parent: Element, name: str, /, **attributes: str) -> Element:
    parent.append(child := element(name, **attributes))
    return child


def find(parent: Element, path: str) -> Element | None:
    return parent.find(path, NAMESPACES)


def find_all(parent: Element, path: str) -> list[Element]:
    return parent.findall(path, NAMESPACES)


def needed(parent: Element, path: str) -> Element:
    if (found := find(parent, path)) is None:
        raise ValueError(f"{path} is missing")
    return found


def parent_of(child: Element) -> Element:
    parent = child.getparent()
    assert parent is not None
    return parent


def remove(child: Element) -> None:
    parent_of(child).remove(child)


def is_inside(child: Element, *names: str) -> bool:
    return next(child.iterancestors(*map(tag, names)), None) is not None
