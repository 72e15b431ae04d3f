import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lookout.core.errors import ConflictError, OwnershipError, UsageError
from lookout.memory import brains, brains_purging
from lookout.memory.brains_corpus import BrainsCorpus
from lookout.memory.purging import purge
from lookout.memory.sameness import fingerprint
from lookout.memory.store import AgentStore
from support.watching import START


@pytest.fixture
def store(tmp_path):
    return AgentStore(tmp_path / "acme")


@pytest.fixture
def transaction(store):
    with store.reading() as transaction:  # a store with no file is an empty one in memory
        yield transaction


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Pro costs $1,000.", "  pro COSTS $ 1000"),
        ("Single sign-on isn't free!", "single sign on isn\u2019t free"),
        ("Größe: 5 GB", "GRÖSSE \u2013 5GB"),
        ("价格上涨了。", "价格 上涨了"),
    ],
)
def test_case_spacing_and_punctuation_make_no_other_fact(one, other):
    assert fingerprint(one) == fingerprint(other)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("It costs 1.5", "It costs 15"),
        ("It costs 1,5", "It costs 15"),
        ("It costs .5", "It costs 5"),
        ("It moved by -5", "It moved by 5"),
        ("Balance -$5", "Balance $5"),
        ("Seats 1 2", "Seats 12"),
        ("Version 1.2.3", "Version 1.23"),
        ("Up 10²", "Up 102"),
        ("It costs $5", "It costs €5"),
        ("Up 5%", "Up 5"),
        ("Limit < 5", "Limit > 5"),
        ("x != 5", "x = 5"),
        ("Uses C#", "Uses C"),
        ("It is not able", "It is notable"),
        ("It can export", "It can't export"),
        ("काम", "कम"),
        ("???", "!!!"),
    ],
)
def test_a_number_a_sign_or_a_negation_makes_another_fact(one, other):
    assert fingerprint(one) != fingerprint(other)


@settings(derandomize=True, max_examples=60)
@given(
    st.lists(st.text("abcdéf", min_size=1), min_size=1), st.sampled_from(["  ", ", ", "\n", "; "])
)
def test_any_words_are_the_same_fact_however_they_are_set_apart(words, between):
    assert fingerprint(" ".join(words)) == fingerprint(between.join(words).upper() + ".")


def test_one_content_about_two_subjects_is_two_memories(transaction):
    titles = ("Acme", "Globex", "ACME!")
    outcomes = [brains.save(transaction, one, "Costs $5", by="agent").outcome for one in titles]
    assert outcomes == ["new", "new", "known"]


@pytest.mark.parametrize(
    ("owner", "allowed"),
    [("operator", "operator"), ("agent", "operator agent"), ("dream", "operator agent dream")],
)
def test_who_may_change_and_remove_a_memory(transaction, owner, allowed):
    for by in ("operator", "agent", "dream"):
        memory = brains.save(transaction, "Pro", f"Tried by {by}", by=owner).memory
        if by in allowed:
            assert brains.update(transaction, memory.id, 1, by=by, content="New").owner == by
            assert brains.remove(transaction, memory.id, 2, by=by).deleted
            continue
        with pytest.raises(OwnershipError):
            brains.update(transaction, memory.id, 1, by=by, content="New")
        with pytest.raises(OwnershipError):
            brains.remove(transaction, memory.id, by=by)
        assert brains.history(transaction, memory.id) == [memory]


def test_the_operator_who_adds_what_an_agent_knew_owns_it(transaction):
    first = brains.save(transaction, "Pro", "Costs $5", by="agent").memory
    outcome, memory = brains.save(transaction, "Pro", "costs $5.", ["a call"], by="operator")
    assert (outcome, memory.id, memory.owner) == ("known", first.id, "operator")
    assert memory.sources == ["a call"]


def test_what_the_operator_deleted_or_purged_is_not_saved_again(transaction):
    def dream(content, subject):
        return brains.save(transaction, "Pro", content, by="dream", subject=subject)

    memory = dream("Costs $5", "pro").memory
    brains.update(transaction, memory.id, 1, by="dream", content="Costs $6")
    brains.remove(transaction, memory.id, by="operator")
    again = [("costs $6!", None), ("Costs $5", None), ("Costs $7", "pro")]
    assert brains.by_subject(transaction, "pro") is None
    assert [dream(*one).outcome for one in again] == ["unwanted"] * 3
    brains_purging.purge(transaction, [memory.id])
    assert [dream(*one).outcome for one in again] == ["unwanted"] * 3
    assert brains.save(transaction, "Pro", "Costs $6", by="operator").outcome == "new"


def test_a_deletion_and_an_edit_can_both_be_undone(transaction):
    memory = brains.save(transaction, "Pro", "Costs $5", by="agent").memory
    brains.update(transaction, memory.id, 1, by="agent", content="Costs $6")
    brains.remove(transaction, memory.id, by="agent")
    back = brains.restore(transaction, memory.id, None, START)
    assert (back.content, back.owner, back.deleted) == ("Costs $6", "agent", False)
    back = brains.restore(transaction, memory.id, 1, START)
    assert (back.content, back.owner, back.revision) == ("Costs $5", "operator", 5)
    with pytest.raises(UsageError, match="revisions 1 to 5"):
        brains.restore(transaction, memory.id, 9, START)


def test_of_racing_edits_one_wins_and_the_rest_can_try_again(store):
    with store.writing() as transaction:
        memory = brains.save(transaction, "Pro", "start", by="agent").memory
    together, conflicts = threading.Barrier(4), []

    def append(word):
        seen = memory
        together.wait()
        while True:
            with store.writing() as transaction:
                try:
                    content = f"{seen.content} {word}"
                    return brains.update(
                        transaction, seen.id, seen.revision, by="agent", content=content
                    )
                except ConflictError:
                    conflicts.append(word)
                    seen = brains.history(transaction, seen.id)[-1]

    with ThreadPoolExecutor(4) as pool:
        last = max(pool.map(append, "abcd"), key=lambda one: one.revision)
    assert len(set(conflicts)) == 3
    assert (last.revision, sorted(last.content.split())) == (5, [*"abcd", "start"])


def test_the_corpus_changes_with_its_memories_and_not_with_other_writes(store):
    corpus = BrainsCorpus(store)
    with store.writing() as transaction:
        first, second = (brains.save(transaction, "", one, by="agent").memory for one in "ab")
    stamp = corpus.stamp()
    with store.writing() as transaction:
        transaction.execute("INSERT INTO unimportant VALUES ('run', 1, false)")
    assert corpus.stamp() == stamp
    with store.writing() as transaction:
        brains.update(transaction, first.id, 1, by="agent", content="c")
    assert corpus.stamp() != stamp
    assert [(one.key, one.text) for one in corpus.passages()] == [(first.id, "c"), (second.id, "b")]


def test_a_channels_purge_takes_what_an_agent_saved_from_it(transaction):
    link, said = "https://team.slack.com/archives/C1/p1", "we may lose the Initech deal in May"
    transaction.execute(
        "INSERT INTO signals VALUES ('s', 'k', 'C1', 'sales', false, 'Ana', ?, NULL, ?, ?)",
        *(START, link, said),
    )
    brains.save(transaction, "Risk", "Initech is wavering", [link], by="agent")
    brains.save(transaction, "Both", f"Pro rose, and {said}.", [link, "a page"], by="agent")
    brains.save(transaction, "Mine", said, [link], by="operator")
    purge(transaction, ["C1"], ["s"])
    left = [one.content for one in brains.select(transaction, "true")]
    assert left == ["Pro rose, and [purged].", said]


def test_restoring_makes_no_duplicate(transaction):
    old = brains.save(transaction, "Pro", "Pro costs $25.", by="agent").memory
    brains.remove(transaction, old.id, by="operator")
    new = brains.save(transaction, "Pro", "pro costs $25", by="operator").memory
    for revision in (None, 1):
        with pytest.raises(ConflictError, match=new.id):
            brains.restore(transaction, old.id, revision, START)
    brains.remove(transaction, new.id, by="operator")
    assert not brains.restore(transaction, old.id, None, START).deleted


def test_a_corpus_reads_again_only_what_changed_and_agrees_with_a_new_one(store):
    corpus = BrainsCorpus(store)
    with store.writing() as transaction:
        _, edited, gone = (brains.save(transaction, "", one, by="agent").memory for one in "abc")
    before = corpus.passages()
    with store.writing() as transaction:
        brains.update(transaction, edited.id, 1, by="agent", content="B")
        brains.remove(transaction, gone.id, by="agent")
        added = brains.save(transaction, "", "d", by="agent").memory

    after = corpus.passages()

    assert after == BrainsCorpus(store).passages()
    assert [one.text for one in after] == ["a", "B", "d"]
    assert after[0] is before[0] and after[-1].created == added.created
