"""What holds for every comparison, in every format."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.pages import PROSE, changes, page, table

SEEDED = settings(derandomize=True, deadline=None, max_examples=30)
WORDS = st.text("bdgkloru", min_size=3, max_size=7)
LINES = st.lists(
    st.lists(WORDS, min_size=1, max_size=8).map(" ".join), min_size=2, max_size=8, unique=True
)


def each(template, lines):
    return "".join(template.format(line, n=n) for n, line in enumerate(lines))


FORMATS = {
    "paragraphs": ("text/html", lambda lines: page(PROSE + each("<p>{}</p>", lines))),
    "headings": ("text/html", lambda lines: page(PROSE + each("<h2>{}</h2><p>Part {n}", lines))),
    "table": ("text/html", lambda lines: page(PROSE + table(("No", "Text"), *enumerate(lines)))),
    "markdown": ("text/markdown", lambda lines: "# Acme\n\n" + each("- {}\n", lines)),
    "text": ("text/plain", lambda lines: each("{}\n\n", lines)),
    "csv": ("text/csv", lambda lines: "id,text\n" + each("{n},{}\n", lines)),
    "json": (
        "application/json",
        lambda lines: json.dumps([{"id": n, "text": line} for n, line in enumerate(lines)]),
    ),
    "xml": ("text/xml", lambda lines: "<all>" + each('<one id="{n}">{}</one>', lines) + "</all>"),
}


def told(format, *versions):
    content_type, write = FORMATS[format]
    return changes(*map(write, versions), content_type=content_type)


@st.composite
def edits(draw):
    """Lines, and the same with one word replaced by `zebra`, or with `zebra` put in."""
    lines = draw(LINES)
    number = draw(st.integers(0, len(lines) - 1))
    words = lines[number].split()
    at = draw(st.integers(0, len(words)))
    words[at : at + draw(st.integers(0, 1))] = ["zebra"]
    return lines, [*lines[:number], " ".join(words), *lines[number + 1 :]]


@pytest.mark.parametrize("format", FORMATS)
@SEEDED
@given(edits())
def test_any_edit_of_a_word_is_reported_and_mirrored_when_read_backwards(format, edit):
    before, after = edit
    forwards, backwards = told(format, before, after), told(format, after, before)
    assert any("zebra" in new and "zebra" not in old for _, old, new in forwards)
    assert sorted((old, new) for _, old, new in forwards) == sorted(
        (new, old) for _, old, new in backwards
    )


NOISE = st.fixed_dictionaries(
    {
        "token": st.uuids().map(lambda token: token.hex),
        "minutes": st.integers(2, 59),
        "gap": st.sampled_from([" ", "  ", "\n\t", "&nbsp;", "<!-- cached --> "]),
        "tag": st.sampled_from(["span", "b", "em"]),
        "encoding": st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    }
)


def dressed(lines, token, minutes, gap, tag, encoding):
    body = "".join(
        f'<p class="css-{token[:6]}"><{tag}>{line.replace(" ", gap)}</{tag}></p>' for line in lines
    )
    body += f'<p>Read the <a href="/terms?utm_campaign={token}">café terms</a> first.</p>'
    body += f'<p>Updated {minutes} minutes ago</p><input type="hidden" value="{token}">'
    return page(PROSE + body, bottom=f'<script>nonce = "{token}"</script>').encode(encoding)


@SEEDED
@given(edits(), NOISE, NOISE)
def test_noise_is_never_reported_and_never_hides_an_edit(edit, noise, other_noise):
    before, after = edit
    assert changes(dressed(before, **noise), dressed(before, **other_noise)) == []
    found = changes(dressed(before, **noise), dressed(after, **other_noise))
    assert found == changes(dressed(before, **noise), dressed(after, **noise))
    assert any("zebra" in new for _, _, new in found)


@pytest.mark.parametrize("format", FORMATS)
@settings(SEEDED, max_examples=10)
@given(LINES, LINES)
def test_no_history_makes_a_change_of_the_same_content(format, earlier, lines):
    assert told(format, lines, earlier, lines, lines) == []
