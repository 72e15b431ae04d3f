import asyncio

import pytest

from lookout.app.console.pages import brains as page
from lookout.app.operations.brains import Brains
from lookout.app.operations.index_counts import index_counts
from lookout.connectors.embedders.state import Standing
from lookout.memory import brains as stored
from support.workspaces import write_agent

MARKUP = '<img src=x onerror="alert(1)"></textarea><script>alert(1)</script>'


@pytest.fixture
def brains(workspace):
    write_agent(workspace, "acme", "brief: Watch Acme.\n")
    return Brains(workspace, "acme")


def saved(brains, title, content, by="agent", sources=()):
    with brains.store.writing() as transaction:
        return stored.save(transaction, title, content, sources, by=by).memory


def titles(answer):
    return answer.tree.xpath("//main//a[@class='title']/text()")


def typed(answer, name="content"):
    return answer.tree.xpath("//textarea[@name=$name]", name=name)[0].text.removeprefix("\n")


def test_a_memory_is_written_edited_and_taken_back(console, brains):
    assert "Nothing remembered yet" in console.get("/brains/acme").words
    form = console.get("/brains/acme/new")
    shown = console.submit(form, "Save", title="Price", content="Pro is $10.", sources="a\r\n\r\nb")
    shown = console.submit(shown, "Save", content="Pro is $12.")
    assert shown.tree.xpath("//del/text()") and "Revision 2" in shown.words

    console.submit(shown, "Go back to this")

    [memory] = brains.newest(5)
    assert (memory.content, memory.sources, memory.revision) == ("Pro is $10.", ["a", "b"], 3)
    assert console.get("/brains").tree.xpath("//tbody//td[2]/text()") == ["1"]


def test_a_form_with_an_error_keeps_what_was_typed(console, brains):
    memory = saved(brains, "Price", "Pro is $10.")
    for path in ("/brains/acme/new", f"/brains/acme/{memory.id}"):
        answer = console.submit(console.get(path), "Save", title="t" * 1001, content="\nMine")
        assert (answer.status_code, typed(answer)) == (422, "\nMine")
        assert "at most 1,000" in answer.tree.get_element_by_id("title-note").text_content()
    assert brains.newest(5) == [memory]


def test_an_edit_of_a_memory_that_moved_on_is_a_conflict_however_often_it_is_sent(console, brains):
    memory = saved(brains, "Price", "Pro is $10.")
    form = console.get(f"/brains/acme/{memory.id}")
    brains.edit(memory.id, 1, content="Pro is $12.")

    conflict = console.submit(form, "Save", content="Pro is free.")

    assert (conflict.status_code, typed(conflict)) == (409, "Pro is free.")
    assert "What changed meanwhile" in conflict.words
    assert console.submit(conflict, "Save").status_code == 409
    reloaded = console.get(conflict.tree.xpath("//a[. = 'Reload']/@href")[0])
    assert typed(reloaded) == "Pro is $12."


@pytest.mark.parametrize("removal", ["delete", "purge"])
def test_what_was_typed_outlives_a_removal_meanwhile(console, brains, removal):
    memory = saved(brains, "Price", "Pro is $10.")
    form = console.get(f"/brains/acme/{memory.id}")
    getattr(brains, removal)([memory.id])

    conflict = console.submit(form, "Save", content="Mine")

    assert (conflict.status_code, typed(conflict), brains.newest(5)) == (409, "Mine", [])


def test_a_field_that_was_not_touched_is_stored_as_it_was(console, brains):
    memory = saved(brains, "Two\nlines", "One\r\ntwo", sources=["a\nb"])

    console.submit(console.get(f"/brains/acme/{memory.id}"), "Save", content="Three")

    [edited] = brains.newest(5)
    assert (edited.title, edited.sources, edited.owner) == ("Two\nlines", ["a\nb"], "operator")


def test_deleting_several_gives_a_result_for_each_and_can_be_undone(console, brains):
    kept, changed, gone = (saved(brains, title, f"{title} fact") for title in ("A", "B", "C"))
    boxes = console.get("/brains/acme").tree.xpath("//input[@name='chosen']/@value")
    brains.edit(changed.id, 1, content="Newer")
    brains.delete([gone.id])

    results = console.post("/brains/acme/delete", chosen=[*boxes, "nonsense"])

    assert "Deleted 1 of 4 memories" in results.words
    for cause in ("was deleted by", "is at revision 2", "no memory 'nonsense'"):
        assert cause in results.words
    assert titles(console.get("/brains/acme", show="deleted")) == ["A", "C"]
    assert "Restored 1 memory" in console.submit(results, "Undo").words
    assert {one.id for one in brains.newest(5)} == {kept.id, changed.id}
    assert "Tick one or more" in console.post("/brains/acme/delete").words


def test_a_restore_that_would_make_a_twin_says_so(console, brains):
    memory = saved(brains, "Price", "Pro is $10.")
    brains.delete([memory.id])
    brains.add("Price", "Pro is $10.")

    answer = console.submit(console.get(f"/brains/acme/{memory.id}"), "Restore")

    assert "tells of this already" in answer.words and len(brains.newest(5)) == 1


def test_lists_and_searches_come_a_page_at_a_time(console, brains, monkeypatch):
    monkeypatch.setattr(page, "ROWS_A_PAGE", 2)
    for number in range(3):
        saved(brains, f"Plan {number}", f"Prices rose by {number}.")
    saved(brains, "Office", "It moved.", by="dream")

    for query, count in (({}, 4), ({"q": "price rose", "wait": 1}, 3)):
        first = console.get("/brains/acme", **query)
        second = console.get(first.tree.xpath("//a[@rel='next']/@href")[0] + "&wait=1")
        assert len({*titles(first), *titles(second)}) == count
        assert not second.tree.xpath("//a[@rel='next']")
    assert titles(console.get("/brains/acme", show="dream")) == ["Office"]
    assert "No memory fits" in console.get("/brains/acme", q="heron", wait=1).words
    assert console.get("/brains/acme", q="x" * 2001).status_code == 422


def test_while_the_index_is_cold_a_search_goes_by_exact_words(console, brains, monkeypatch):
    saved(brains, "Price", "Pro is 10% off.")
    saved(brains, "Office", "Pro users may visit.")
    monkeypatch.setattr(page, "best_memories", lambda *_: asyncio.Event().wait())

    answer = console.get("/brains/acme", q="PRO 10%")

    assert titles(answer) == ["Price"]
    assert answer.tree.xpath("//@data-await")[0].endswith("wait=1")


def test_outside_text_stays_text(console, brains):
    memory = saved(brains, MARKUP, MARKUP, sources=["javascript:alert(1)", MARKUP])
    brains.edit(memory.id, 1, content=f"Now {MARKUP}")

    for answer in (
        console.get("/brains/acme"),
        console.get("/brains/acme", q=MARKUP),
        console.get(f"/brains/acme/{memory.id}"),
        console.post("/brains/acme/delete", chosen=[f"{memory.id}:2", MARKUP]),
    ):
        assert MARKUP in answer.words
        assert not answer.tree.xpath("//main//*[self::img or self::script]")
        assert not answer.tree.xpath("//a[starts-with(@href, 'javascript')]")


def test_an_unknown_agent_or_memory_is_named_and_nothing_is_made(console, brains, workspace):
    for answer in (console.get("/brains/acne"), console.post("/brains/acne/new", content="x")):
        assert answer.is_client_error and "no agent acne" in answer.words
    assert "no memory" in console.get("/brains/acme/m0").words
    assert workspace.agents_with_data() == []


def test_reindexing_with_embeddings_off_says_how_to_turn_them_on(console, brains):
    assert "Words only" in console.get("/brains").words
    assert "embeddings: local" in console.post("/brains").words


def test_index_counts_follow_a_pass_and_leave_out_removed_agents(workspace):
    workspace.settings_file.write_text("embeddings: local\n")
    standings = {
        "acme/brains": Standing(5, 9, 1, "it was down"),
        "globex/brains": Standing(2, 3, 0, "it refused"),
        "removed/brains": Standing(100),
        "knowledge": Standing(7),
    }

    counts = index_counts(workspace, ["acme", "globex"], standings, ("acme/brains", 4, 9), None)

    assert counts.kinds == {"brains": Standing(11, 8, 1), "knowledge": Standing(7)}
    assert counts.errors == ["it refused"]
