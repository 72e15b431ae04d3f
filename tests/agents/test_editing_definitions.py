import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lookout.agents.definition import AgentDefinition
from lookout.agents.loading import load
from lookout.agents.loading.editing import Draft
from lookout.agents.settings import Settings
from lookout.core.errors import DefinitionError

OWN, GROUP = ("skills",), ("groups", "m", "skills")


def edited(path, text, change, keys, entry, model=Settings):
    if text is not None:
        path.write_bytes(text.encode())
    draft = Draft(path, model)
    getattr(draft, change)(keys, entry)
    draft.save()
    return path.read_bytes().decode()


@pytest.mark.parametrize(
    ("keys", "before", "after"),
    [
        (OWN, "", "skills: [x]\n"),
        (OWN, "# mine\n", "# mine\nskills: [x]\n"),
        (OWN, "timezone:   UTC # z", "timezone:   UTC # z\nskills: [x]"),
        (OWN, "\ufefftimezone: UTC\r\n", "\ufefftimezone: UTC\r\nskills: [x]\r\n"),
        (OWN, "Skills: [ a ]  # why\n", "Skills: [ a, x ]  # why\n"),
        (OWN, "skills:\n- a # one\n\n# end\n", "skills:\n- a # one\n- x\n\n# end\n"),
        (OWN, "skills:\n\t- a\n", "skills:\n\t- a\n\t- x\n"),
        (OWN, "skills: [\n  a, # one\n]\n", "skills: [\n  a, # one\n  x,\n]\n"),
        (OWN, "skills: [\n  a # one\n]\n", "skills: [\n  a, # one\n  x\n]\n"),
        (OWN, '{"timezone": "UTC"}', '{"timezone": "UTC", skills: [x]}'),
        (OWN, "groups:\n  m:\n\n# end\n", "groups:\n  m:\nskills: [x]\n\n# end\n"),
        (GROUP, "groups:\n  M: # us\n  n:\n", "groups:\n  M: # us\n    skills: [x]\n  n:\n"),
        (GROUP, "groups: {m: {}}\n", "groups: {m: {skills: [x]}}\n"),
        (GROUP, "groups:\n  m: {deliver: []}\n", "groups:\n  m: {deliver: [], skills: [x]}\n"),
    ],
)
def test_adding_touches_nothing_else_and_removing_restores_the_file(tmp_path, keys, before, after):
    path = tmp_path / "lookout.yaml"
    assert edited(path, before, "add_entry", keys, "x") == after
    assert edited(path, None, "remove_entry", keys, "x") == before


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("skills: a # one\n", "skills: [a, x] # one\n"),
        ("skills:  # none\ntimezone: UTC\n", "skills: [x]  # none\ntimezone: UTC\n"),
        ("skills: ~\n", "skills: [x]\n"),
        ("skills: [X]\n", "skills: [X]\n"),
    ],
)
def test_a_lone_or_missing_value_becomes_a_list(tmp_path, before, after):
    assert edited(tmp_path / "lookout.yaml", before, "add_entry", OWN, "x") == after


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("skills: [x, a, X]\n", "skills: [a]\n"),
        ("skills:\n  - x # why\n  - a\n", "skills:\n  # why\n  - a\n"),
        ("skills: # ours\n  # first\n  - x\n", "# ours\n# first\n"),
        ("skills: x # why\n", "# why\n"),
    ],
)
def test_removing_keeps_comments(tmp_path, before, after):
    assert edited(tmp_path / "lookout.yaml", before, "remove_entry", OWN, "x") == after


@pytest.mark.parametrize(
    "text", ["schedule: */5 * * * *\nbrief: Note: a\n", "brief: |\n  a\n  b\n"]
)
def test_slips_and_block_text_stay_as_typed(tmp_path, text):
    after = edited(tmp_path / "agent.yaml", text, "add_entry", OWN, "x", AgentDefinition)
    assert after == f"{text}skills: [x]\n"


def test_a_list_shared_by_an_anchor_is_left_for_a_person(tmp_path):
    path, text = tmp_path / "lookout.yaml", "groups:\n  m: &g {skills: [a]}\n  n: *g\n"
    with pytest.raises(DefinitionError, match="by hand"):
        edited(path, text, "add_entry", GROUP, "x")
    assert path.read_text() == text


def test_a_link_and_a_mode_are_kept(tmp_path):
    real, link = tmp_path / "real.yaml", tmp_path / "lookout.yaml"
    real.touch(0o600)
    link.symlink_to(real)
    edited(link, None, "add_entry", OWN, "x")
    assert (real.read_text(), real.stat().st_mode & 0o777) == ("skills: [x]\n", 0o600)


STEPS = st.tuples(
    st.booleans(), st.sampled_from([OWN, GROUP]), st.sampled_from(["a", "null", "1.0"])
)


@settings(derandomize=True, max_examples=40, deadline=None)
@given(
    st.sampled_from(
        ["groups:\r\n  m:  # kept\r\n", "{groups: {m: }}  # kept", "groups:\n m: {} # kept"]
    ),
    st.lists(STEPS, max_size=5),
)
def test_any_edits_leave_what_was_asked_for(tmp_path_factory, text, steps):
    path = tmp_path_factory.mktemp("edits") / "lookout.yaml"
    path.write_bytes(text.encode())
    wanted = {OWN: set(), GROUP: set()}
    for adds, keys, entry in steps:
        edited(path, None, "add_entry" if adds else "remove_entry", keys, entry)
        (wanted[keys].add if adds else wanted[keys].discard)(entry)
    loaded = load(path, Settings)
    assert {OWN: set(loaded.skills), GROUP: set(loaded.groups["m"].skills)} == wanted
    assert "# kept" in path.read_text()
