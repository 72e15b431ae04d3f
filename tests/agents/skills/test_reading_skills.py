import os
import sysconfig
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lookout.agents.skills.library import Library
from lookout.agents.skills.parsing import parse_skill
from lookout.agents.skills.skill import read_skill
from lookout.core import limits
from lookout.core.errors import DefinitionError, ToolError

CLEAN = "---\nname: triage\ndescription: Sort tickets.\n---\n# Triage\n\nOldest first.\n"


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "triage").mkdir()
    return tmp_path / "triage"


def read(folder, content):
    (folder / "SKILL.md").write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_skill(folder)


def having(keys):
    return CLEAN.replace("---\n#", f"{keys}\n---\n#")


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.replace("\n", "\r"),
        CLEAN.encode("utf-16"),
        "\n<!-- generated -->\n" + CLEAN.replace("---\n", "--- \n"),
        CLEAN.replace("name:", "  Name :").replace("description: ", "  DESCRIPTION:\t"),
    ],
)
def test_a_file_loads_the_same_however_it_was_saved(folder, saved):
    assert read(folder, saved) == read(folder, CLEAN)


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        (">-\n  Sort\n  tickets.", "Sort tickets."),
        ("|\n  Use when: a ticket\n\n  # waits", "Use when: a ticket # waits"),
        ("Use when: tickets wait", "Use when: tickets wait"),
        ("Sort.\n  Use when: they wait", "Sort. Use when: they wait"),
        ("\n  Note: they wait", "Note: they wait"),
        ("Sum up #sales # a remark", "Sum up #sales"),
        ('"Quoted": and more', '"Quoted": and more'),
        ("[beta] Sort tickets", "[beta] Sort tickets"),
        ("`gh` tickets, *fast*", "`gh` tickets, *fast*"),
        ("'It's here'", "It's here"),
        ('"Say \\"hi\\""', 'Say "hi"'),
    ],
)
def test_a_description_is_read_as_it_was_meant(folder, written, meant):
    skill = read(folder, CLEAN.replace("Sort tickets.", written))
    assert (skill.description, skill.warnings) == (meant, ())


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        (CLEAN.replace("name: triage\n", ""), "no `name`"),
        (CLEAN.replace("name: triage", "name: Sorter"), "unlike its folder"),
        (CLEAN.replace("Sort tickets.", "word " * 300), "over 1,024"),
        (having("version: 2\nhooks:\n  a: [{b: c}]"), "`version`, `hooks`"),
        (CLEAN.replace("description: Sort tickets.\n", ""), "no `description`"),
        (having("model: sonnet"), "provider:name"),
        (having("description: Other"), "set twice"),
    ],
)
def test_an_odd_file_loads_with_a_warning(folder, text, warning):
    skill = read(folder, text)
    assert [warning in one for one in skill.warnings] == [True]
    assert skill.id == "triage"
    assert 0 < len(skill.description) <= 1024


@pytest.mark.parametrize(
    "written",
    [
        "allowed-tools: Bash(npm run:*) Read",
        "allowed-tools: Bash(npm run:*), Read # two",
        "allowed-tools: Bash(npm run:*),Read,",
        "allowed-tools: [Bash(npm run:*), Read]",
        'allowed-tools: "Bash(npm run:*)", "Read"',
        "allowed-tools:\n  - Bash(npm run:*)\n  - Read",
        "allowed_tools:\n- 'Bash(npm run:*)'\n\n# why\n- Read",
        "allowedTools: >\n  Bash (npm run:*)\n  Read",
        "metadata:\n  allowed-tools: Bash(npm run:*) Read",
    ],
)
def test_allowed_tools_gives_the_same_entries_each_way(folder, written):
    assert read(folder, having(written)).allowed_tools == ("Bash(npm run:*)", "Read")


def test_an_empty_allowed_tools_allows_nothing_and_an_absent_one_sets_no_limit(folder):
    assert read(folder, having("allowed-tools:")).allowed_tools == ()
    assert read(folder, CLEAN).allowed_tools is None


@pytest.mark.parametrize(
    "keys",
    [
        "always_on: yes\nmode: Fork\nmodel: openai:small",
        "context: fork\nmetadata: {always-on: 'true', model: 'openai:small'}",
    ],
)
def test_a_skill_says_how_it_runs(folder, keys):
    skill = read(folder, having(keys))
    assert (skill.always_on, skill.mode, skill.model) == (True, "fork", "openai:small")
    assert skill.prompt_tokens > skill.loaded_tokens > 0


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "is empty"),
        ("---\nname: x\nText", "never closed"),
        (CLEAN.replace("Sort", "Café").encode("cp1252"), "UTF-8"),
        (CLEAN + "x" * limits.SKILL_BYTES, "larger than"),
        (having("x: " + "y" * limits.SKILL_FRONT_MATTER_CHARACTERS), "front matter has over"),
        (having("  allowed-tools: Read"), "out of line"),
    ],
    ids=range(6),
)
def test_a_file_that_cannot_load_names_the_cause(folder, content, cause):
    with pytest.raises(DefinitionError, match=cause):
        read(folder, content)


def test_no_companion_leaves_the_folder(folder, tmp_path):
    (tmp_path / "private.md").write_text("private")
    (folder / "notes").mkdir()
    (folder / "notes/a.md").write_text("a")
    (folder / ".env").write_text("A=b")
    (folder / "out.md").symlink_to(tmp_path / "private.md")
    (folder / "up").symlink_to(tmp_path)
    os.mkfifo(folder / "pipe")
    skill = read(folder, CLEAN)
    assert skill.files == ("notes/a.md",)
    assert skill.warnings == ("links are not followed: 'out.md', 'up'",)
    assert skill.companion("./notes/a.md").read_text() == "a"
    (folder / "notes/a.md").unlink()
    (folder / "notes/a.md").symlink_to(tmp_path / "private.md")
    for name in ("../private.md", str(tmp_path / "private.md"), "up/private.md", "notes/a.md"):
        with pytest.raises(ToolError):
            skill.companion(name)


def test_a_linked_skill_file_is_not_followed(folder, tmp_path):
    (tmp_path / "other.md").write_text(CLEAN)
    (folder / "SKILL.md").symlink_to(tmp_path / "other.md")
    with pytest.raises(DefinitionError, match="is a link"):
        read_skill(folder)


def test_every_skill_shipped_in_an_installed_package_loads():
    walked = os.walk(sysconfig.get_path("purelib"))
    skills = [read_skill(Path(folder)) for folder, _, files in walked if "SKILL.md" in files]
    assert skills
    for skill in skills:
        assert skill.body
        assert not any("has no" in warning for warning in skill.warnings), skill.folder


def test_the_built_in_skills_load_cleanly_and_stay_short(workspace):
    skills = Library(workspace).all()
    assert [skill.id for skill in skills] == [
        "changelog-triage",
        "channel-digest",
        "excel-workbooks",
        "keep-document-current",
        "pdf-documents",
        "powerpoint-decks",
        "pricing-changes",
        "status-incidents",
        "terms-review",
        "word-documents",
    ]
    assert all(one.builtin and not one.warnings and one.loaded_tokens < 500 for one in skills)


PIECES = ["description:", "metadata:", "allowed-tools:", "\n", "\n  ", *" -[]{}\"'|>&*#:(),a!?%\t"]


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_any_front_matter_loads_or_is_refused_with_a_cause(noise):
    with suppress(ValueError):
        assert parse_skill(f"---\nname: a\nmetadata:{noise}\n---\nText", "a").description
