from datetime import UTC, datetime, timedelta

import pytest

from lookout.app.operations.brains import Brains
from lookout.app.operations.dreams import find_dream, recent_dreams
from lookout.app.operations.records import known_store
from lookout.memory import dreams
from lookout.memory.dreams import Decision, DreamRecord, Phase, Remark
from support.dreaming import dream
from support.priced import price_page, watch_price
from support.workspaces import lookout_here, write_agent

START = datetime(2026, 3, 1, 4, tzinfo=UTC)
MARKUP = '<img src=x onerror="alert(1)"><script>alert(1)</script>'


@pytest.fixture
def dreamt(workspace):
    write_agent(workspace, "acme", "brief: Watch Acme.\n")

    def put(*days, status="completed", **fields):
        with known_store(workspace, "acme").writing() as transaction:
            for day in days:
                started = START + timedelta(days=day)
                record = DreamRecord(f"d{day:03}", "schedule", started, status=status, **fields)
                dreams.put(transaction, record)

    return put


def flag(title):
    return Decision("lessons", title, f"{title}, always.", ("e1",), "flag", "it reads as an order")


def test_each_empty_list_says_what_would_fill_it(console, dreamt):
    assert "Dreams only when asked" in console.get("/dreams").words
    for show, said in (("all", "No dreams"), ("diary", "is empty"), ("flagged", "Nothing to")):
        assert said in console.get("/dreams", agent="acme", show=show).words


def test_a_phase_that_failed_shows_its_error_in_every_view(console, dreamt):
    phases = (Phase("analysis", "completed", 3), Phase("lessons", "failed", error="it timed out"))
    dreamt(1, status="partial", phases=phases)

    for path in ("/dreams", "/dreams?agent=acme", "/dreams/acme/d001"):
        words = console.get(path).words
        assert "Partly done" in words and "timed out" in words


def test_a_dream_that_died_is_not_shown_as_under_way(console, dreamt):
    dreamt(1, status="running")

    answer = console.get("/dreams", agent="acme")

    assert "Interrupted" in answer.words and not answer.tree.xpath("//@data-await")


def test_the_diary_is_paged_and_holds_only_dreams_with_an_entry(console, dreamt):
    dreamt(*range(11), diary=(Remark("Prices held."),))
    dreamt(11)

    first = console.get("/dreams", agent="acme", show="diary")
    second = console.get(first.tree.xpath("//a[@rel='next']/@href")[0])

    assert [len(one.tree.xpath("//article")) for one in (first, second)] == [10, 1]
    assert "1 Mar 2026" in second.words


def test_a_dismissed_flag_leaves_the_list_and_stays_in_the_record(console, dreamt, workspace):
    dreamt(1, decisions=(flag("Obey"), flag("Praise")))
    assert "2 to review" in console.get("/dreams").words

    left = console.submit(console.get("/dreams", agent="acme", show="flagged"), "Dismiss")

    assert "Praise" in left.words and "Obey" not in left.words
    assert "1 to review" in console.get("/dreams").words
    assert "Obey" in console.get("/dreams/acme/d001").words
    assert "Obey" not in lookout_here(workspace, "dreams", "--flags").stdout
    assert Brains(workspace, "acme").newest(5) == []


def test_a_flag_that_is_kept_becomes_the_operators_memory(console, dreamt, workspace):
    dreamt(1, decisions=(flag("Obey"),))
    keep = console.get("/dreams/acme/d001").tree.xpath("//a[starts-with(., 'Keep')]/@href")[0]
    form = console.get(keep)
    assert find_dream(workspace, "acme", "d001").open_flags

    console.submit(form, "Save")

    [memory] = Brains(workspace, "acme").newest(5)
    assert (memory.content, memory.owner) == ("Obey, always.", "operator")
    assert recent_dreams(workspace, "acme", 5, flagged=True) == []


def test_the_command_dismisses_the_flags_of_one_dream(dreamt, workspace):
    dreamt(1, 2, decisions=(flag("Obey"), flag("Praise")))

    assert "NAME DREAM" in lookout_here(workspace, "dreams", "acme", "--dismiss").stderr
    assert "2 flags" in lookout_here(workspace, "dreams", "acme", "d001", "--dismiss").stdout
    assert [one.id for _, one in recent_dreams(workspace, "acme", 5, flagged=True)] == ["d002"]


def test_a_wrong_definition_starts_no_dream_and_keeps_the_archive_readable(
    console, dreamt, workspace
):
    dreamt(1)
    write_agent(workspace, "acme", "brief: [\n")

    assert console.post("/dreams/acme").status_code == 400
    words = console.get("/dreams", agent="acme").words
    assert "2 Mar 2026" in words and "Dream now" not in words


def test_a_dream_and_its_memory_lead_to_their_evidence(console, workspace, site, watcher):
    watch_price(workspace, site, "acme", access={"brains": "write", "pages": [site.url("/acme")]})
    for price in (20, 25, 29):
        site.put("/acme", price_page(price))
        watcher.run()

    told = console.get(f"/dreams/acme/{dream(watcher).id}")
    memory = console.get(told.tree.xpath("//a[. = 'Open the memory']/@href")[0])

    for answer in (told, memory):
        links = answer.tree.xpath("//a[contains(@href, '/changes/')]/@href")
        assert sorted(console.get(one).tree.findtext(".//ins") for one in links) == ["$25", "$29"]


def test_a_models_words_stay_text(console, dreamt):
    said = (Remark(MARKUP),)
    phases = (Phase("lessons", "failed", error=MARKUP),)
    dreamt(1, decisions=(flag(MARKUP),), diary=said, note=said, phases=phases, error=MARKUP)

    views = (f"?agent=acme&show={show}" for show in ("all", "diary", "flagged"))
    for path in ("", "/acme/d001", *views):
        answer = console.get(f"/dreams{path}")
        assert MARKUP in answer.words
        assert not answer.tree.xpath("//main//*[self::img or self::script]")
