"""The text, notes and order of slides."""

from copy import deepcopy

from lxml import etree
from pptx.oxml.slide import CT_NotesMaster, CT_NotesSlide
from pptx.oxml.theme import CT_OfficeStyleSheet

from ....core.errors import ToolError
from .edits import MoveSlide, ReplaceOnSlide, SetNotes, SlidesEdit
from .elements import Element, add, element, find, find_all, is_inside, needed, parse, remove, tag
from .package import Package
from .preview import hunk
from .quotes import locate, narrowed

_PIECES = (tag("a:r"), tag("a:br"), tag("a:fld"))
_PLACEHOLDERS = {"sldImg": ("Slide", "2"), "body": ("Notes", "3")}  # as in the usual notes master


class SlidesEditor:
    def __init__(self, content: bytes) -> None:
        self._package = Package(content)
        self._deck = self._package.xml(self._package.main)
        if find(self._deck, "p:modifyVerifier") is not None:
            raise ToolError("it needs a password to be changed; only a person can lift that")

    def apply(self, edit: SlidesEdit) -> list[str]:
        part = self._package.linked_by(self._package.main, self._entry(edit.slide))
        match edit:
            case ReplaceOnSlide():
                return _replace(self._package.xml(part), edit)
            case SetNotes():
                return self._set_notes(part, edit)
            case MoveSlide():
                self._move(edit)
                texts = map(_text_of, self._package.xml(part).iter(tag("a:p")))
                title = next((text for text in texts if text), "")
                named = f"slide {edit.slide} “{title}”"
                return hunk(f"move {named}", f"place {edit.slide}", f"place {edit.to}")

    def save(self) -> bytes:
        return self._package.save()

    def _entry(self, number: int) -> Element:
        entries = find_all(self._deck, "p:sldIdLst/p:sldId")
        if number > len(entries):
            raise ToolError(f"there is no slide {number}; the last is {len(entries)}")
        return entries[number - 1]

    def _move(self, edit: MoveSlide) -> None:
        if edit.slide == edit.to:
            raise ToolError("the slide is there already")
        pairs = [(self._entry(edit.slide), self._entry(edit.to))]
        # Sections list the slides again, and PowerPoint wants both lists in one order.
        if listed := {one.get("id"): one for one in self._deck.iter(tag("p14:sldId"))}:
            pairs.append((listed[pairs[0][0].get("id")], listed[pairs[0][1].get("id")]))
        for moved, displaced in pairs:
            (displaced.addnext if edit.to > edit.slide else displaced.addprevious)(moved)

    def _set_notes(self, slide: str, edit: SetNotes) -> list[str]:
        notes = self._package.xml(self._notes_of(slide))
        holder = find(notes, ".//p:sp/p:nvSpPr/p:nvPr/p:ph[@type='body']")
        shape = (
            _add_placeholder(notes, "body")
            if holder is None
            else next(holder.iterancestors(tag("p:sp")))
        )
        if (body := find(shape, "p:txBody")) is None:
            add(body := add(shape, "p:txBody"), "a:bodyPr")
        old = find_all(body, "a:p")
        if (before := "\n".join(map(_text_of, old))) == edit.text:
            raise ToolError("the notes already read so; nothing needs to change")
        for paragraph in old:
            remove(paragraph)
        for line in edit.text.split("\n"):
            add(add(add(body, "a:p"), "a:r"), "a:t").text = line
        return hunk(f"notes of slide {edit.slide}", before, edit.text)

    def _notes_of(self, slide: str) -> str:
        package = self._package
        if found := package.related(slide, "notesSlide"):
            return found[0]
        notes = self._add("notesSlide", "presentationml.notesSlide", CT_NotesSlide.new())
        _add_placeholder(package.xml(notes), "sldImg")
        package.link(notes, "notesMaster", self._notes_master())
        package.link(notes, "slide", slide)
        package.link(slide, "notesSlide", notes)
        return notes

    def _notes_master(self) -> str:
        package = self._package
        if found := package.related(package.main, "notesMaster"):
            return found[0]
        master = self._add(
            "notesMaster", "presentationml.notesMaster", CT_NotesMaster.new_default()
        )
        theme = self._add("theme", "theme", CT_OfficeStyleSheet.new_default())
        package.link(master, "theme", theme)
        needed(self._deck, "p:sldMasterIdLst").addnext(listed := element("p:notesMasterIdLst"))
        add(listed, "p:notesMasterId", r_id=package.link(package.main, "notesMaster", master))
        return master

    def _add(self, kind: str, content_type: str, template: Element) -> str:
        pattern = f"{kind}{'s' * (kind != 'theme')}/{kind}{{}}.xml"
        root = parse(etree.tostring(template))
        return self._package.add_part(self._package.main, pattern, content_type, root)


def _add_placeholder(notes: Element, kind: str) -> Element:
    ids = (int(one.get("id", "0")) for one in notes.iter(tag("p:cNvPr")))
    number = max(ids, default=0) + 1
    name, index = _PLACEHOLDERS[kind]
    tree = needed(notes, "p:cSld/p:spTree")
    tree.insert(len(tree) - len(find_all(tree, "p:extLst")), shape := element("p:sp"))
    described = add(shape, "p:nvSpPr")
    add(described, "p:cNvPr", id=str(number), name=name)
    add(described, "p:cNvSpPr")
    add(add(described, "p:nvPr"), "p:ph", type=kind, idx=index)
    add(shape, "p:spPr")
    return shape


def _text_of(paragraph: Element) -> str:
    return "".join(map(_text_of_piece, paragraph.iterchildren(*_PIECES)))


def _text_of_piece(piece: Element) -> str:
    return "\n" if piece.tag == tag("a:br") else piece.findtext(tag("a:t"), "")


def _replace(slide: Element, edit: ReplaceOnSlide) -> list[str]:
    paragraphs = [one for one in slide.iter(tag("a:p")) if not is_inside(one, "mc:Fallback")]
    place = locate([_text_of(one) for one in paragraphs], edit.quote, edit.occurrence)
    paragraph = paragraphs[place.paragraph]
    if is_inside(paragraph, "mc:Choice"):
        raise ToolError("that shape is stored twice, for old viewers; only a person can change it")
    before = _text_of(paragraph)
    start, end, text = narrowed(before, place, edit.text)
    if start == end:  # added words take the look of the quoted character beside them
        if start > place.start:
            start, text = start - 1, before[start - 1] + text
        else:
            end, text = end + 1, text + before[end]
    position = 0
    for piece in list(paragraph.iterchildren(*_PIECES)):
        old = _text_of_piece(piece)
        if position < end and position + len(old) > start:
            if piece.tag == tag("a:fld"):
                raise ToolError("that text is a field, which PowerPoint fills in itself")
            _rewrite(piece, old[: max(start - position, 0)] + text + old[end - position :])
            text = ""
        position += len(old)
    return hunk(f"slide {edit.slide}", before, _text_of(paragraph))


def _rewrite(piece: Element, text: str) -> None:
    for number, line in enumerate(text.split("\n")):
        if number:
            piece.addprevious(element("a:br"))
        if line:
            piece.addprevious(run := element("a:r"))
            run.extend(map(deepcopy, find_all(piece, "a:rPr")))
            add(run, "a:t").text = line
    remove(piece)
