"""What a model may ask of each kind of document. It reads the docstrings. Light to import.

Word is addressed by exact quotes, Excel in A1 form, and pages and slides by their place from 1.
"""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter

AUTHOR = "Lookout"  # of comments, notes and tracked changes

Value = str | bool | int | float | None
Number = Annotated[int, Field(ge=1)]
Words = Annotated[str, Field(min_length=1)]
Rows = Annotated[list[Annotated[list[Value], Field(min_length=1)]], Field(min_length=1)]


class _Edit(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class _Quoting(_Edit):
    quote: Words = Field(description="Exact text within one paragraph or table cell.")
    occurrence: Number | None = Field(default=None, description="Which, if it occurs again.")


class TrackChange(_Quoting):
    """Word: replace the quote, as a tracked change. Empty text deletes it."""

    op: Literal["track_change"]
    text: str


class AddParagraph(_Quoting):
    """Word: add tracked paragraphs, one a line, after the one that holds the quote."""

    op: Literal["add_paragraph"]
    text: Words


class Comment(_Quoting):
    """Word: comment on the quote."""

    op: Literal["comment"]
    text: Words


class SetCells(_Edit):
    """Excel: write rows of values from a cell such as B2. null empties a cell."""

    op: Literal["set_cells"]
    sheet: str
    start: str
    rows: Rows


class AddRows(_Edit):
    """Excel: add rows from column A. They take the look of the row above, and null its formula."""

    op: Literal["add_rows"]
    sheet: str
    rows: Rows
    before: Number | None = Field(default=None, description="A row; left out, after the last.")
    extend_ranges: bool | None = Field(
        default=None, description="Whether totals and charts that border them take them in."
    )


class DeleteRows(_Edit):
    """Excel: delete rows, and move up those below."""

    op: Literal["delete_rows"]
    sheet: str
    first: Number
    count: Number = 1


class AddSheet(_Edit):
    """Excel: add a sheet after the last."""

    op: Literal["add_sheet"]
    sheet: str
    rows: Rows | None = None


class Annotate(_Edit):
    """PDF: put a note in a page's margin, beside the quote if one is given."""

    op: Literal["annotate"]
    page: Number
    text: Words
    quote: Words | None = None


class Highlight(_Edit):
    """PDF: highlight the quote, with a note if text is given."""

    op: Literal["highlight"]
    page: Number
    quote: Words
    text: str = ""


class FillField(_Edit):
    """PDF: fill a form field. A check box takes true or false."""

    op: Literal["fill_field"]
    field: str
    value: str | bool


class RotatePage(_Edit):
    """PDF: turn a page clockwise."""

    op: Literal["rotate_page"]
    page: Number
    degrees: int = Field(multiple_of=90, ge=-270, le=270)


class MovePage(_Edit):
    """PDF: give a page another place."""

    op: Literal["move_page"]
    page: Number
    to: Number


class DeletePage(_Edit):
    """PDF: delete a page."""

    op: Literal["delete_page"]
    page: Number


class ReplaceOnSlide(_Quoting):
    """PowerPoint: replace the quote on a slide."""

    op: Literal["replace_on_slide"]
    slide: Number
    text: str


class SetNotes(_Edit):
    """PowerPoint: replace all of a slide's notes."""

    op: Literal["set_notes"]
    slide: Number
    text: str


class MoveSlide(_Edit):
    """PowerPoint: give a slide another place."""

    op: Literal["move_slide"]
    slide: Number
    to: Number


WordEdit = TrackChange | AddParagraph | Comment
ExcelEdit = SetCells | AddRows | DeleteRows | AddSheet
PdfEdit = Annotate | Highlight | FillField | RotatePage | MovePage | DeletePage
SlidesEdit = ReplaceOnSlide | SetNotes | MoveSlide
Edit = Annotated[WordEdit | ExcelEdit | PdfEdit | SlidesEdit, Field(discriminator="op")]
EDIT: TypeAdapter[Edit] = TypeAdapter(Edit)
