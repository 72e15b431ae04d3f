"""Fills a PDF's form fields, with only such values as a viewer would let a person enter."""

from pypdf import PageObject, PdfWriter
from pypdf.generic import (
    ArrayObject,
    BooleanObject,
    DictionaryObject,
    NameObject,
    NumberObject,
    TextStringObject,
)

from ....core.errors import ToolError
from .edits import FillField
from .pdf_objects import dictionaries, dictionary, entry, inherited, listed, name_at
from .preview import hunk

_READ_ONLY, _PUSH_BUTTON, _TAKES_ANY_TEXT = 1, 1 << 16, 1 << 18
_OFF = "/Off"


def fill_field(writer: PdfWriter, edit: FillField) -> list[str]:
    form = dictionary(writer.root_object, "/AcroForm")
    if "/XFA" in form:
        raise ToolError("it is an XFA form, whose fields only Adobe's programs can fill")
    widgets = [
        one
        for page in writer.pages
        for one in dictionaries(page, "/Annots")
        if name_at(one, "/Subtype") == "/Widget" and _full_name(one) == edit.field
    ]
    if not widgets:
        raise ToolError(f"there is no field {edit.field}; doc_read lists those that there are")
    field = widgets[0] if "/T" in widgets[0] else dictionary(widgets[0], "/Parent")
    kind, before = name_at(field, "/FT"), str(inherited(field, "/V") or "")
    if _number(field, "/Ff") & (_READ_ONLY | _PUSH_BUTTON) or kind == "/Sig":
        raise ToolError(f"the field {edit.field} is not one that can be filled")
    if kind == "/Btn":
        before, after = (before or _OFF).lstrip("/"), _press(field, widgets, edit.value)[1:]
    else:
        after = _checked_text(field, edit.value)
        _type(writer, form, field, widgets, after)
    if after == before:
        raise ToolError("the field already holds this; nothing needs to change")
    is_calculating = bool(listed(form, "/CO"))
    remarks = ["the form's calculated fields are not worked out again"] * is_calculating
    return hunk(f"field {edit.field}", before, after, *remarks)


def _full_name(widget: DictionaryObject) -> str:
    chain = [widget]
    while (above := dictionary(chain[-1], "/Parent")) and all(above is not one for one in chain):
        chain.append(above)
    return ".".join(str(entry(one, "/T")) for one in reversed(chain) if "/T" in one)


def _number(field: DictionaryObject, key: str) -> int:
    found = inherited(field, key)
    return int(found) if isinstance(found, NumberObject) else 0


def _press(field: DictionaryObject, widgets: list[DictionaryObject], value: str | bool) -> str:
    looks = [[str(name) for name in dictionary(dictionary(one, "/AP"), "/N")] for one in widgets]
    states = sorted({state for own in looks for state in own} - {_OFF})
    if value is True and len(states) == 1:
        state = states[0]
    else:
        state = _OFF if value is False else f"/{str(value).removeprefix('/')}"
    if state not in (*states, _OFF):
        raise ToolError(f"the field takes false or one of: {', '.join(one[1:] for one in states)}")
    field[NameObject("/V")] = NameObject(state)
    for widget, own in zip(widgets, looks, strict=True):
        widget[NameObject("/AS")] = NameObject(state if state in own else _OFF)
    return state


def _checked_text(field: DictionaryObject, value: str | bool) -> str:
    if isinstance(value, bool):
        raise ToolError("the field takes text")
    options = [
        str(one[0] if isinstance(one, ArrayObject) else one) for one in listed(field, "/Opt")
    ]
    if options and value and value not in options and not _number(field, "/Ff") & _TAKES_ANY_TEXT:
        raise ToolError(f"the field takes one of: {', '.join(options)}")
    if 0 < (most := _number(field, "/MaxLen")) < len(value):
        raise ToolError(f"the field takes at most {most} characters")
    return value


def _type(
    writer: PdfWriter,
    form: DictionaryObject,
    field: DictionaryObject,
    widgets: list[DictionaryObject],
    text: str,
) -> None:
    field[NameObject("/V")] = TextStringObject(text)
    for stale in ("/RV", "/I"):  # the old value with its styles, or its place in the list
        field.pop(stale, None)
    # pypdf also fills every field whose last name alone is this one, so it is shown only these.
    own = PageObject(writer)
    own[NameObject("/Annots")] = ArrayObject(widgets)
    writer.update_page_form_field_values(own, {_full_name(field): text}, auto_regenerate=None)
    if not text.isascii():  # the form's font may lack a letter, so the viewer draws it again
        form[NameObject("/NeedAppearances")] = BooleanObject(True)
