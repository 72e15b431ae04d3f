"""Decides which format a body is in. Servers mislabel files, so the bytes have the first word."""

import re
from email.message import Message
from posixpath import splitext
from typing import Literal
from urllib.parse import unquote

from ..documents.kinds import COMPOUND, NAMES, ZIP, Kind, kind_by_name, kind_of

Format = Literal["html", "text", "feed", "json", "xml", "csv"] | Kind

DESCRIPTIONS: dict[Format, str] = {
    "html": "a web page",
    "text": "plain text",
    "feed": "a feed",
    "json": "JSON",
    "xml": "XML",
    "csv": "CSV",
    **{kind: f"{'an' if kind == 'excel' else 'a'} {name} file" for kind, name in NAMES.items()},
}

_HEAD = 8000  # characters
_DOCUMENT_TYPES: dict[str, Kind] = {
    "pdf": "pdf",
    "word": "word",
    "spreadsheetml": "excel",
    "excel": "excel",
    "presentationml": "slides",
    "powerpoint": "slides",
}
_OLD_SUFFIXES: dict[str, Kind] = {".doc": "word", ".xls": "excel", ".ppt": "slides"}
_CSV_TYPE = re.compile(r".*[/-](?:csv|tsv|separated-values|ms-excel)")
_PROLOG = r"\s*+(?:<\?.*?\?>\s*+|<!--.*?-->\s*+|<!DOCTYPE (?:[^\[>]++|\[[^\]]*+\])*+>\s*+)*+"
_XML_ROOT = re.compile(_PROLOG + r"<([\w:.-]+)", re.DOTALL | re.IGNORECASE)
_HTML_ROOTS = ("html", "head", "body", "div", "p", "br", "h1", "meta", "script", "svg")
_FEED_START = re.compile(
    _PROLOG + r"<(?:rss[\s>]|(?:\w+:)?feed[\s>]|rdf:RDF\s[^>]*purl\.org/rss/)",
    re.DOTALL | re.IGNORECASE,
)
_JSON_START = re.compile(r'\s*+(?:\{\s*+["}]|\[\s*+(?:[\[\]{"\d-]|true|false|null))')
_MARKUP = re.compile(r"<(?:[a-z][a-z\d]*[\s/>]|[!?/])", re.IGNORECASE)
_PAGE_START = re.compile(r"\s*<(?:!doctype html|html|head|body)", re.IGNORECASE)


def document_kind(body: bytes, content_type: str, url: str) -> Kind | None:
    """A damaged or encrypted Office file is known by its label, so that its fault can be named."""
    if (kind := kind_of(body)) or not body.startswith((ZIP, COMPOUND)):
        return kind
    suffix, media = suffix_of(url), media_type(content_type)
    for word, kind in _DOCUMENT_TYPES.items():
        if word in media:
            return kind
    return kind_by_name(f"file{suffix}") or _OLD_SUFFIXES.get(suffix)


def declared_format(content_type: str, url: str) -> Literal["json", "csv"] | None:
    media, suffix = media_type(content_type), suffix_of(url)
    if suffix in (".csv", ".tsv") or _CSV_TYPE.fullmatch(media):
        return "csv"
    is_json = suffix in (".json", ".jsonl", ".ndjson", ".geojson") or "json" in media
    return "json" if is_json else None


def text_format(text: str, content_type: str, url: str) -> Format:
    """What text looks like. If it only looks like JSON, and proves not to be, it is plain text."""
    from .delimited import looks_like_csv

    head, media = text[:_HEAD], media_type(content_type)
    declared = declared_format(content_type, url)
    if _FEED_START.match(head):
        return "feed"
    if _JSON_START.match(head):
        return "json"
    starts_as_markup = bool(_MARKUP.match(head.lstrip()))
    if _PAGE_START.match(head) or (starts_as_markup and (declared or "text/plain" not in media)):
        return "html"
    if declared == "csv":
        return "csv"
    if "html" in media and _MARKUP.search(head):
        return "html"
    return "csv" if not is_markdown(content_type, url) and looks_like_csv(text) else "text"


def xml_root(text: str, content_type: str) -> str | None:
    """The name of the outermost element, if the text is XML that is no page."""
    head, media = text[:_HEAD], media_type(content_type)
    is_declared = head.lstrip().startswith("<?xml") or (
        media.endswith("xml") and "html" not in media
    )
    root = _XML_ROOT.match(head) if is_declared else None
    return root[1] if root and root[1].lower() not in _HTML_ROOTS else None


def is_markdown(content_type: str, url: str) -> bool:
    return "markdown" in media_type(content_type) or suffix_of(url) in (".md", ".markdown")


def media_type(content_type: str) -> str:
    return parsed_type(content_type).get_content_type()


def parsed_type(content_type: str) -> Message:
    header = Message()
    header["content-type"] = content_type or "text/html"
    return header


def suffix_of(url: str) -> str:
    return splitext(unquote(re.split("[?#]", url, maxsplit=1)[0]))[1].lower()
