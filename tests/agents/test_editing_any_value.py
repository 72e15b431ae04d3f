import json
import re
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lookout.agents.definition import AgentDefinition
from lookout.agents.loading import load, load_text
from lookout.agents.loading.editing import Draft, fingerprint_of
from lookout.core.errors import ConflictError, DefinitionError

DELIVER = ("report", "deliver")
BLOCK = """\
# note1
brief: | # note2
  Prices
  and limits
    # part of the text
# note3
report: # note4
  deliver:
  # note5
  - slack: "#a" # note6
    # note7
    only: # note8
      - price # note9
  - # note10
    folder: out
  - {email: a@example.com} # note11
dreams:
  prompt: Look # note12
      # note13
"""
FLOW = """\
{brief: Prices, # note1
 report: {deliver: [ # note2
   {slack: "#a", # note3
    only: [price]}, # note4
   {folder: out} # note5
 ]}} # note6"""
LONE = "brief: Note: a # note1\nreport:\n\tdeliver: # note2\n\t\tslack: a # note3\ndreams: # note4"

TEXTS = st.text(st.sampled_from("ab #:-'\"\\\n\t\xa0\x85é😀|{,"), max_size=12) | st.text(max_size=5)
TARGETS = st.builds(
    lambda place, rest: place | rest,
    st.sampled_from([{"slack": "#b"}, {"email": ["b@example.com"]}, {"webhook": {"env": "HOOK"}}]),
    st.sampled_from([{}, {"only": ["limit", "price"]}, {"schedule": "0 8 * * *"}]),
)
STEPS = st.one_of(
    st.tuples(st.just(("brief",)), TEXTS.filter(str.strip)),
    st.tuples(st.just(("dreams", "prompt")), TEXTS),
    st.tuples(st.just(("dreams", "quiet_days")), st.booleans()),
    st.tuples(st.just(("model",)), st.sampled_from(["off", {"name": "openai:x", "max_tokens": 9}])),
    st.tuples(st.just(DELIVER), st.lists(TARGETS, max_size=4)),
    st.tuples(st.integers(0, 3), st.none() | TARGETS),  # one item: removed, changed or added
)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    st.sampled_from([BLOCK, BLOCK.replace("\n", "\r\n"), FLOW, LONE]),
    st.lists(STEPS, min_size=1, max_size=4),
)
def test_any_edits_say_what_was_asked_and_keep_every_comment(tmp_path_factory, text, steps):
    path = tmp_path_factory.mktemp("edits") / "agent.yaml"
    path.write_bytes(text.encode())
    draft = Draft(path, AgentDefinition)
    wanted = {"dreams": {}} | draft.written()
    for place, value in steps:
        listed = wanted["report"]["deliver"]
        if isinstance(place, tuple):
            draft.put(place, value)
            (wanted[place[0]] if place[1:] else wanted)[place[-1]] = json.loads(json.dumps(value))
        elif place < len(listed) and value:
            draft.put((*DELIVER, place), value)
            listed[place] = value
        elif place < len(listed):
            draft.remove_key((*DELIVER, place))
            del listed[place]
        elif value:
            draft.add_item(DELIVER, value)
            listed.append(value)
    draft.save()
    assert load(path, AgentDefinition) == AgentDefinition.model_validate(wanted)
    saved = path.read_bytes().decode()
    assert sorted(re.findall(r"# note\d+", saved)) == sorted(re.findall(r"# note\d+", text))
    assert load_text(re.sub(r"# note\d+", "", saved), AgentDefinition) == draft.loaded()


def test_a_change_that_would_not_load_says_why_and_is_not_made(tmp_path):
    (path := tmp_path / "agent.yaml").write_text(BLOCK)
    draft = Draft(path, AgentDefinition)
    with pytest.raises(DefinitionError, match="not a mail address"):
        draft.add_item(DELIVER, {"email": "nobody"})
    assert not draft.is_changed


def test_spaces_on_a_blank_line_above_a_text_are_named():
    with pytest.raises(DefinitionError, match="blank line above this text holds spaces"):
        load_text("brief: |\n  \n    Prices\n", AgentDefinition)


def test_of_saves_at_once_one_wins_and_the_others_are_conflicts(tmp_path):
    (path := tmp_path / "agent.yaml").write_text(BLOCK)
    seen, together = fingerprint_of(path), Barrier(6)

    def save(brief):
        draft = Draft(path, AgentDefinition, seen)
        draft.put(("brief",), brief)
        together.wait(30)
        try:
            draft.save()
        except ConflictError:
            return None
        return brief

    with ThreadPoolExecutor(6) as pool:
        won = list(filter(None, pool.map(save, "abcdef")))
    assert won == [load(path, AgentDefinition).brief]
    with pytest.raises(ConflictError):
        Draft(path, AgentDefinition, seen)
