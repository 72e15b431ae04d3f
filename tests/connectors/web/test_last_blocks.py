from lookout.connectors.comparison.result import Comparison
from lookout.connectors.web import packing, reading
from lookout.connectors.web.examining import examine, examine_and_pack, glance
from lookout.connectors.web.last_blocks import LastBlocks
from lookout.memory.snapshot import Snapshot

OPTIONS = {"select": None, "exclude": (), "ignore": (), "strict": False}
PROSE = "".join(f"<p>Part {n} of the guide explains one more setting.</p>" for n in range(20))


def page(text, content_type="text/html", url="https://example.com/"):
    return Snapshot(f"<h1>Guide</h1>{PROSE}<p>{text}</p>".encode(), content_type, url)


def blocks_of(snapshot):
    return examine_and_pack(snapshot, (), OPTIONS, (), new_rules=False)[1]


def test_a_glance_finds_what_the_snapshots_would():
    old, new = (page(f'Get <a href="/app-{n}.zip">the app</a>.') for n in (1, 2))
    found, packed = glance(new, blocks_of(old), OPTIONS)
    assert found.verdict == "changed"
    assert found == examine(new, [old], OPTIONS, new_rules=False)
    assert packed == blocks_of(new)


def test_a_glance_leaves_to_the_snapshots_what_only_history_can_tell():
    *earlier, new = (page(f"Served for a{n}b{n}c{n}d{n}e{n}") for n in range(4))
    last = blocks_of(earlier[-1])
    found, packed = glance(new, last, OPTIONS)
    assert found is None
    found, _ = examine_and_pack(new, earlier, OPTIONS, [packed, last], new_rules=False)
    assert [one.reason for one in found.noise] == ["token that changes at every capture"]


def test_blocks_packed_before_an_upgrade_are_not_believed(monkeypatch):
    last = blocks_of(page("Same"))
    monkeypatch.setattr(packing, "_RULES", b"1;")
    assert glance(page("Same"), last, OPTIONS)[0] is None


def test_blocks_serve_only_bytes_of_the_same_type_from_the_same_address():
    cache, old = LastBlocks(), page("Old")
    for new, wanted in (
        (page("New"), b"blocks"),
        (page("New", content_type="text/plain"), None),
        (page("New", url="https://example.com/moved"), None),
    ):
        cache.keep("page", old, b"blocks")
        assert cache.take("page", old.sha256, new) == wanted


def test_the_cache_stays_within_its_limit():
    cache, old = LastBlocks(most_bytes=800), page("Old")
    for key in range(50):
        cache.keep(key, old, bytes(100))
    cache.keep("too large", old, bytes(101))
    assert cache.take("too large", old.sha256, old) is None
    assert sum(len(cache.take(key, old.sha256, old) or b"") for key in range(50)) == 800


def test_new_scripts_and_form_tokens_spare_the_walk_but_new_words_do_not(monkeypatch):
    def visit(token, price):
        return page(f'<script>go("{token}")</script>Pro: ${price}<input value="{token}"> a month')

    last = blocks_of(visit("one", 20))
    assert glance(visit("two", 25), last, OPTIONS)[0].verdict == "changed"
    monkeypatch.delattr(reading, "walk")
    assert glance(visit("two", 20), last, OPTIONS) == (Comparison("unchanged"), last)


def test_a_selector_sees_what_the_tree_leaves_out():
    options = {**OPTIONS, "select": "h1, input[value=on] + span"}
    old, new = (page(f"<input value={state}><span>Sold out</span>") for state in ("off", "on"))
    _, last = examine_and_pack(old, (), options, (), new_rules=False)
    found, _ = examine_and_pack(new, [old], options, [None, last], new_rules=False)
    assert [change.after for change in found.changes] == ["Sold out"]
