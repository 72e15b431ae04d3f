"""A long run of one character costs no more than its length. In quadratic time these would hang."""

import pytest

from lookout.agents.definition import AgentDefinition
from lookout.agents.loading import load_text
from lookout.agents.markdown import escape
from lookout.app.importing.pages import label_of
from lookout.app.importing.url_list import read_url_list
from lookout.app.importing.watch import Watch
from lookout.connectors.documents.editing import references
from lookout.core.errors import DefinitionError
from support.pages import PROSE, changes, page

RUN = 500_000


def test_hashes_in_a_report_are_escaped_only_at_the_end_of_a_line():
    assert escape("#" * RUN + "a ##") == "#" * RUN + r"a \#\#"


def test_dashes_in_a_broken_definition():
    with pytest.raises(DefinitionError, match="add the colon"):
        load_text("brief: a\n" + "-" * 120_000, AgentDefinition)


def test_commas_in_a_list_of_urls(tmp_path):
    path = tmp_path / "urls.txt"
    path.write_text(f"https://a.example/{',' * RUN}a\nhttps://a.example/,;'https://b.example/")
    assert [bool(watch.refusal) for watch in read_url_list(path)] == [False, True]


def test_slashes_in_an_imported_name():
    watch = Watch("line 1", "https://a.example/")
    watch.name = "Prices" + "/" * RUN
    assert label_of(watch).startswith("Prices/")


def test_slashes_in_a_link():
    before, after = (page(f'{PROSE}<a href="/a{"/" * RUN}{end}">Terms</a>') for end in ("b", "b/"))
    assert changes(before, after) == []


def test_apostrophes_in_a_formula():
    found = references._TOKEN.finditer("'" * RUN + "+'It''s'!A1")
    assert [one["sheet"] for one in found if one["area"]] == ["'It''s'!"]
