"""A Word, Excel or PowerPoint file as its parts.

Only a part whose XML has changed is written anew. Every other keeps its bytes, so nothing has to
be understood in order to survive: charts, macros, pivot tables, or what a later Office invents.
"""

import posixpath
from hashlib import sha256
from io import BytesIO
from itertools import count
from urllib.parse import unquote
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from ....core.errors import ToolError
from .elements import NAMESPACES, Element, add, element, etree, parse

_TYPES = "[Content_Types].xml"
_OFFICE_TYPE = "application/vnd.openxmlformats-officedocument.{}+xml"


class Package:
    def __init__(self, content: bytes) -> None:
        self._archive = ZipFile(BytesIO(content))
        self._members = {one.filename: one for one in self._archive.infolist()}
        self._trees: dict[str, Element] = {}
        self._as_read: dict[str, bytes] = {}  # a hash of each tree, to tell whether it changed
        if any(name.startswith("_xmlsignatures/") for name in self._members):
            raise ToolError("it is digitally signed, and any edit would break the signature")
        self.main = self.related("", "officeDocument")[0]
        if "purl.oclc.org" in str(self.xml(self.main).tag):
            raise ToolError("it is saved as Strict Open XML; a person can save it the usual way")

    @property
    def names(self) -> list[str]:
        return [*self._members]

    def xml(self, part: str) -> Element:
        """The same tree each time. Changes to it are saved."""
        if part not in self._trees:
            self._trees[part] = parse(self._archive.read(part))
            self._as_read[part] = sha256(_written(self._trees[part])).digest()
        return self._trees[part]

    def related(self, part: str, kind: str) -> list[str]:
        return [
            _target(part, link)
            for link in self._links(part)
            if link.get("Type", "").endswith(f"/{kind}") and link.get("TargetMode") != "External"
        ]

    def linked_by(self, part: str, holder: Element) -> str:
        wanted = holder.get(f"{{{NAMESPACES['r']}}}id")
        return next(_target(part, link) for link in self._links(part) if link.get("Id") == wanted)

    def add_part(self, beside: str, pattern: str, content_type: str, root: Element) -> str:
        """Named by a pattern such as `worksheets/sheet{}.xml`, with the first free number."""
        taken = {name.lower() for name in (*self._members, *self._trees)}
        names = (posixpath.join(posixpath.dirname(beside), pattern.format(n)) for n in count(1))
        part = next(name for name in names if name.lower() not in taken)
        self._trees[part] = root
        described = _OFFICE_TYPE.format(content_type)
        add(self.xml(_TYPES), "types:Override", PartName=f"/{part}", ContentType=described)
        return part

    def link(self, part: str, kind: str, target: str) -> str:
        taken = {link.get("Id") for link in self._links(part)}
        link_id = next(name for n in count(1) if (name := f"rId{n}") not in taken)
        add(
            self._trees.setdefault(_links_part(part), element("links:Relationships")),
            "links:Relationship",
            Id=link_id,
            Type=f"{NAMESPACES['r']}/{kind}",
            Target=posixpath.relpath(f"/{target}", f"/{posixpath.dirname(part)}"),
        )
        return link_id

    def drop(self, part: str, kind: str) -> None:
        for target in self.related(part, kind):
            self._members.pop(target, None)
            gone = [link for link in self._links(part) if _target(part, link) == target]
            for link in gone:
                self.xml(_links_part(part)).remove(link)
            for described in self.xml(_TYPES).findall(f"*[@PartName='/{target}']"):
                self.xml(_TYPES).remove(described)

    def save(self) -> bytes:
        """The same edits give the same bytes: no clock is read."""
        saved = BytesIO()
        with ZipFile(saved, "w") as archive:
            for name in dict.fromkeys([*self._members, *self._trees]):
                old = self._members.get(name)
                member = ZipInfo(name, old.date_time) if old else ZipInfo(name)
                method = old.compress_type if old else ZIP_DEFLATED
                archive.writestr(member, self._bytes(name), method)
        return saved.getvalue()

    def _bytes(self, name: str) -> bytes:
        if name in self._trees:
            written = _written(self._trees[name])
            if sha256(written).digest() != self._as_read.get(name):
                return written
        return self._archive.read(name)

    def _links(self, part: str) -> list[Element]:
        name = _links_part(part)
        return self.xml(name).findall("*") if name in self._members or name in self._trees else []


def _links_part(part: str) -> str:
    folder, name = posixpath.split(part)
    return posixpath.join(folder, "_rels", f"{name}.rels")


def _target(part: str, link: Element) -> str:
    written = unquote(link.get("Target", ""))
    return posixpath.normpath(posixpath.join("/", posixpath.dirname(part), written)).lstrip("/")


def _written(root: Element) -> bytes:
    return etree.tostring(root.getroottree(), encoding="UTF-8", standalone=True)
