"""What holds for any text in a definition file."""

import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lookout.agents.definition import AgentDefinition
from lookout.agents.loading import load, load_text
from lookout.core.errors import DefinitionError

SEEDED = settings(derandomize=True, deadline=None, max_examples=100)
LINES = [
    *("brief: Café prices", "brief: |", "  Two: lines", "schedule: */5 * * * *", "paused: yes"),
    *("access:", "  web: on", "\tweb: off", "  pages:", "    - https://a.example/", "# 価格", ""),
    *("groups: [a,", "  b]", "groups: &a [x]", "skills: *a", "<<: *a", "---", 'brief: "a', '  b"'),
]
ANY_LINE = st.text(st.characters(codec="utf-8", exclude_characters="\r\n"), max_size=12)
TEXTS = st.lists(st.sampled_from(LINES) | ANY_LINE, max_size=5).map(
    lambda lines: "\n".join(["brief: Watch", *lines])
)


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("any") / "agent.yaml"


def outcome(path, raw):
    path.write_bytes(raw)
    try:
        return load(path, AgentDefinition)
    except DefinitionError as error:
        return str(error)


@SEEDED
@given(TEXTS.map(str.encode) | st.binary(max_size=40))
def test_any_file_loads_or_is_refused_at_one_of_its_lines(path, raw):
    found = outcome(path, raw)
    if isinstance(found, str):
        place = re.match(rf"{re.escape(str(path))}:(\d+): \S", found)
        assert place
        assert 1 <= int(place[1]) <= len(raw.splitlines()) + 1
    else:
        assert found.brief


@SEEDED
@given(
    TEXTS,
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32"]),
)
def test_line_ends_and_encoding_change_neither_a_result_nor_an_error(path, text, end, encoding):
    assert outcome(path, text.replace("\n", end).encode(encoding)) == outcome(path, text.encode())


@SEEDED
@given(st.text(st.characters(categories=("L", "N", "P", "S")), min_size=1))
def test_a_brief_written_by_a_json_library_loads_as_it_was(brief):
    assert load_text(json.dumps({"brief": brief}), AgentDefinition).brief == brief
