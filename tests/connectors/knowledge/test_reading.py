import os

import pytest

from lookout.core import limits
from lookout.core.errors import ToolError

READING = dict.fromkeys(("search", "read", "list", "grep", "doc_read"), "low")


@pytest.mark.parametrize(
    ("level", "risks"),
    [
        ("off", {}),
        ("read", READING),
        ("Update", READING | {"edit": "medium", "doc_edit": "medium"}),
        (
            "create",
            READING
            | {"edit": "medium", "doc_edit": "medium", "create": "medium", "manage": "high"},
        ),
    ],
)
def test_each_level_builds_its_own_tools(library, level, risks):
    library.new_run(level)
    assert {name.removeprefix("knowledge_"): t.risk for name, t in library.tools.items()} == risks


def test_a_range_is_numbered_and_cited_without_its_numbers(library):
    library.save("a.md", "one\r\ntwo\r\nthree\r\nfour\r\n")
    assert library.call("read", "knowledge/a.md", 2, 3).split("\n") == [
        "[t1] knowledge/a.md, lines 2-3 of 4",
        "2\ttwo",
        "3\tthree",
        "(To read on, call again with start_line=4.)",
    ]
    assert library.bench.ledger.exhibits["t1"].text == "two\nthree"


def test_links_to_documents_are_offered_and_web_links_grant_nothing(library):
    for path in ("b c.md", "x/d (old).md", "y/Wiki Page.md"):
        library.save(path, "")
    links = "[1](../b%20c.md#top) [2](<d (old).md>) [[wiki page|w]] [3](gone.md)"
    library.save("x/a.md", f"{links} [4](../../lookout.yaml) https://acme.example/")
    answer = library.call("read", "x/a.md")
    assert answer.endswith("(Links to follow: b c.md, x/d (old).md, y/Wiki Page.md)")
    assert not library.bench.ledger.links
    assert "empty" in library.call("read", "b c.md")


def test_what_is_not_a_document_is_refused_by_name_and_left_out_of_searches(library):
    library.save("logo.png", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR word")
    library.save("huge.md", b"word " * (limits.KNOWLEDGE_DOCUMENT_BYTES // 4))
    library.save("pricing.md", "")
    os.mkfifo(library.top / "pipe.md")
    causes = {
        "logo.png": "not a text file",
        "huge.md": "over 2 MB",
        "pipe.md": "not an ordinary file",
        "": "is a folder",
        "Pricng.md": "did you mean pricing.md",
    }
    for path, cause in causes.items():
        with pytest.raises(ToolError, match=cause):
            library.call("read", path)
    assert library.call("search", "word").endswith("unreadable: 2.)")


def test_a_missing_knowledge_folder_reads_as_empty_and_is_made_by_a_write(library):
    library.top.rmdir()
    assert "empty" in library.call("list")
    library.do("create", "a.md", "text")
    assert library.contents() == {"a.md": b"text"}


@pytest.mark.parametrize(
    ("folder", "glob", "listed"),
    [
        ("", "", ["a.md", "x/"]),
        ("x/", "", ["x/B.MD", "x/y/"]),
        ("", "*.md", ["a.md", "x/B.MD"]),
        ("", "x/**/*.txt", ["x/y/c.txt"]),
        ("x", "*/*", ["x/y/c.txt"]),
    ],
)
def test_folders_and_globs_are_listed(library, folder, glob, listed):
    for path in ("a.md", "x/B.MD", "x/y/c.txt"):
        library.save(path, "")
    assert library.call("list", folder, glob).split("\n")[1:] == listed


def test_search_prefers_rare_words_and_matches_endings_and_headings(library):
    for number in range(5):
        library.save(f"{number}.md", "The team meets. The team plans the week.\n")
    library.save("acme.md", "# Acme\n\nA rival.\n\n## Pricing\n\nThe team plan is $20.\n")
    library.save("jp.md", "新しい料金プランについて\n")
    best = library.call("search", "the team's prices", limit=1)
    assert best.startswith("[t1] knowledge/acme.md, lines 5-7, under Pricing\n## Pricing\n\nThe")
    assert "jp.md" in library.call("search", "料金")
    assert library.call("search", "eek").startswith("No passage")


def test_grep_gives_lines_a_page_at_a_time(library):
    library.save("a.md", "".join(f"Item {n}\n" for n in range(1, 251)))
    assert library.call("grep", r"^item 7$") == "[t1]\na.md:7: Item 7"
    assert library.call("grep", "item", match_case=True) == "No line matches."
    assert library.call("grep", "item").endswith("skip=200.)")
    assert library.call("grep", "item", skip=249).endswith("]\na.md:250: Item 250")


@pytest.mark.parametrize(("pattern", "cause"), [("(", "not a regular"), ("(a+)+$", "too much")])
def test_a_bad_or_endless_pattern_costs_only_that_call(library, pattern, cause):
    library.save("a.md", "a" * 60 + "!")
    with pytest.raises(ToolError, match=cause):
        library.call("grep", pattern)
    assert "a.md:1" in library.call("grep", "!")
