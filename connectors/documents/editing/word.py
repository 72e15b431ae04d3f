"""Comments and tracked changes. No text changes in a way that Word cannot show and reject."""

from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import count, takewhile

from ....core.errors import ToolError
from .edits import AUTHOR, AddParagraph, Comment, TrackChange, WordEdit
from .elements import ON, Element, add, element, find, find_all, is_inside, parent_of, tag
from .package import Package
from .preview import hunk
from .quotes import Place, locate, narrowed
from .word_runs import isolate, new_run, runs_of, text_of, without_revisions

_BESIDE_THE_BODY = ("footnotes", "endnotes", "header", "footer")


class WordEditor:
    def __init__(self, content: bytes, now: datetime) -> None:
        self._package = package = Package(content)
        self._date = now.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
        others = (part for kind in _BESIDE_THE_BODY for part in package.related(package.main, kind))
        self._stories = [package.xml(part) for part in dict.fromkeys([package.main, *others])]
        comments = map(package.xml, package.related(package.main, "comments"))
        ids = (
            one.get(tag("w:id"), "") for top in (*self._stories, *comments) for one in top.iter()
        )
        self._ids = count(max(map(int, filter(str.isdecimal, ids)), default=0) + 1)
        self._texts: dict[Element, str] = {}

    def apply(self, edit: WordEdit) -> list[str]:
        self._check_protection(edit)
        paragraphs = list(self._paragraphs())
        place = locate([self._text(one) for one in paragraphs], edit.quote, edit.occurrence)
        paragraph = paragraphs[place.paragraph]
        if is_inside(paragraph, "w:txbxContent"):
            raise ToolError("the quote is in a text box, which only a person can change")
        before = self._texts.pop(paragraph)
        match edit:
            case TrackChange():
                self._track(paragraph, *narrowed(before, place, edit.text))
                return hunk(
                    f"tracked change{self._row_label(paragraph)}", before, self._text(paragraph)
                )
            case AddParagraph():
                for line in edit.text.split("\n"):
                    paragraph = self._add_after(paragraph, line)
                return hunk(f"tracked paragraph after “{before}”", "", edit.text)
            case Comment():
                self._comment(paragraph, place, edit.text)
                return hunk(f"comment on “{before[place.start : place.end]}”", "", edit.text)

    def save(self) -> bytes:
        return self._package.save()

    def _paragraphs(self) -> Iterator[Element]:
        for story in self._stories:
            yield from (one for one in story.iter(tag("w:p")) if not is_inside(one, "mc:Fallback"))

    def _text(self, paragraph: Element) -> str:
        if paragraph not in self._texts:
            self._texts[paragraph] = text_of(*runs_of(paragraph))
        return self._texts[paragraph]

    def _row_label(self, paragraph: Element) -> str:
        """The row's first text, without which a cell tells a person little."""
        for row in paragraph.iterancestors(tag("w:tr")):
            inside: list[Element] = list(row.iter(tag("w:p")))
            for one in inside[: inside.index(paragraph)]:
                if label := self._text(one):
                    return f" in the row “{label}”"
        return ""

    def _check_protection(self, edit: WordEdit) -> None:
        allowing = ("none", "trackedChanges", "comments" if isinstance(edit, Comment) else "none")
        for part in self._package.related(self._package.main, "settings"):
            for rule in find_all(self._package.xml(part), "w:documentProtection"):
                enforced = rule.get(tag("w:enforcement")) in ON
                if enforced and rule.get(tag("w:edit"), "none") not in allowing:
                    raise ToolError("it is protected against this; only a person can lift that")

    def _mark(self, name: str) -> Element:
        return element(name, w_id=str(next(self._ids)), w_author=AUTHOR, w_date=self._date)

    def _track(self, paragraph: Element, start: int, end: int, text: str) -> None:
        old = isolate(paragraph, start, end)
        at_the_start = not old and not start
        beside = old or isolate(paragraph, max(start - 1, 0), max(start, 1))
        for run in beside:
            _check_is_typed(run)
        last = beside[-1]
        for run in old:
            run.addprevious(last := self._mark("w:del"))
            last.append(run)
            for piece in find_all(run, "w:t"):
                piece.tag = tag("w:delText")
        if text:
            insertion = self._mark("w:ins")
            insertion.append(new_run(text, like=beside[0]))
            if at_the_start:
                (parent_of(last) if _is_inserted(last) else last).addprevious(insertion)
            else:
                self._end_insertion_at(last).addnext(insertion)

    def _end_insertion_at(self, last: Element) -> Element:
        """Insertions do not nest, so an earlier one is split around the new one."""
        if not _is_inserted(last):
            return last
        earlier = parent_of(last)
        if following := list(last.itersiblings()):
            rest = earlier.makeelement(str(earlier.tag), dict(earlier.attrib))
            rest.set(tag("w:id"), str(next(self._ids)))
            rest.extend(following)
            earlier.addnext(rest)
        return earlier

    def _add_after(self, paragraph: Element, text: str) -> Element:
        new, old = element("w:p"), find(paragraph, "w:pPr")
        if old is None:
            paragraph.insert(0, old := element("w:pPr"))
        if find(old, "w:sectPr") is not None:
            raise ToolError("that paragraph ends a section; quote the one before or after it")
        is_heading = self._follows_with_another_style(old)
        new.append(element("w:pPr") if is_heading else without_revisions(old))
        # Rejecting joins a paragraph to the next. The last in a cell or document has no next, so
        # there the break before the new text is the one that counts as inserted.
        is_last = next(paragraph.itersiblings(tag("w:p"), tag("w:tbl"), tag("w:sdt")), None) is None
        marked = old if is_last and find(old, "w:rPr/w:ins") is None else new[0]
        if (look := find(marked, "w:rPr")) is None:
            marked.insert(
                len(marked) - len(find_all(marked, "w:pPrChange")), look := element("w:rPr")
            )
        look.insert(0, self._mark("w:ins"))
        like = max(runs_of(paragraph), key=lambda run: len(text_of(run)), default=None)
        new.append(insertion := self._mark("w:ins"))
        insertion.append(new_run(text, like=None if is_heading else like))
        paragraph.addnext(new)
        return new

    def _follows_with_another_style(self, properties: Element) -> bool:
        names = {style.get(tag("w:val")) for style in find_all(properties, "w:pStyle")}
        return any(
            parent_of(following).get(tag("w:styleId")) in names
            and following.get(tag("w:val")) not in names
            for part in self._package.related(self._package.main, "styles")
            for following in find_all(self._package.xml(part), "w:style/w:next")
        )

    def _comment(self, paragraph: Element, place: Place, text: str) -> None:
        if is_inside(paragraph, "w:hdr", "w:ftr"):
            raise ToolError("Word takes no comment in a header or footer; quote the body")
        comment = self._mark("w:comment")
        for line in text.split("\n"):
            add(comment, "w:p").append(new_run(line))
        self._comments().append(comment)
        number = comment.get(tag("w:id"), "")
        runs = isolate(paragraph, place.start, place.end)
        first, last = (parent_of(one) if _is_inserted(one) else one for one in (runs[0], runs[-1]))
        first.addprevious(element("w:commentRangeStart", w_id=number))
        last.addnext(reference := element("w:r"))
        add(reference, "w:commentReference", w_id=number)
        last.addnext(element("w:commentRangeEnd", w_id=number))

    def _comments(self) -> Element:
        package = self._package
        if not package.related(package.main, "comments"):
            root = element("w:comments")
            part = package.add_part(
                package.main, "comments{}.xml", "wordprocessingml.comments", root
            )
            package.link(package.main, "comments", part)
        return package.xml(package.related(package.main, "comments")[0])


def _is_inserted(one: Element) -> bool:
    return parent_of(one).tag in (tag("w:ins"), tag("w:moveTo"))


def _check_is_typed(run: Element) -> None:
    """Word would write over a change to text that it fills in itself."""
    marks = run.getroottree().iter(tag("w:r"), tag("w:fldChar"))
    signs = [one.get(tag("w:fldCharType")) for one in takewhile(lambda one: one is not run, marks)]
    is_bound = any(
        find(control, "w:sdtPr/w:dataBinding") is not None
        for control in run.iterancestors(tag("w:sdt"))
    )
    if is_bound or is_inside(run, "w:fldSimple") or signs.count("begin") > signs.count("end"):
        raise ToolError("that text is a field, which Word fills in itself; comment on it instead")
