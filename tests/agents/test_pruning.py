import gzip
import json
from datetime import UTC, datetime, timedelta

import pytest

from lookout.agents.dreams.locks import dream_lock
from lookout.agents.history import store_of
from lookout.agents.pruning import BusyError, prune_agent
from lookout.agents.retention import in_force
from lookout.agents.rollups import roll_up
from lookout.agents.routing import Owner
from lookout.app.operations.export_rows import Rows
from lookout.app.operations.proof import snapshot_at
from lookout.app.operations.replay import replay
from lookout.core import limits
from lookout.core.errors import DefinitionError, LookoutError, StoreError
from lookout.flows.tidying import Tidier
from lookout.memory import brains
from lookout.memory.database import Database
from lookout.memory.rewriting import compact
from support.benches import Toolbox
from support.console import Console
from support.disks import small_disk
from support.watching import page
from support.workspaces import lookout_here, write_agent

DAY = timedelta(days=1)
SHORTEST = dict.fromkeys(("quiet_runs", "noise", "steps", "snapshots", "reports"), "1d")


@pytest.fixture(autouse=True)
def few_runs_stay(monkeypatch):
    monkeypatch.setattr(limits, "RETAINED_RUNS", 1)


class Shop:
    """An agent that watches one price, and whose history ends before today."""

    def __init__(self, watcher, site):
        self.watcher, self.site, self.workspace = watcher, site, watcher.workspace
        self.store = store_of(self.workspace, "acme")
        watcher.now = datetime.now(UTC) - 800 * DAY
        self.define(retention=SHORTEST)

    def define(self, **more):
        access = {"pages": [{"url": self.site.url("/"), "label": "Pricing"}]}
        write_agent(self.workspace, "acme", {"brief": "Prices.", "access": access} | more)

    def see(self, *prices):
        results = []
        for price in prices:
            self.site.put("/", page(f"Team costs ${price} a month"))
            results.append(self.watcher.run(later=DAY))
        return results

    def prune(self, **options):
        self.watcher.now = max(self.watcher.now, datetime.now(UTC) - 20 * DAY)
        return prune_agent(self.workspace, "acme", self.watcher.now, **options)

    def column(self, query):
        with self.store.reading() as transaction:
            return transaction.column(query)

    def files(self):
        return {path: path.read_bytes() for path in self.store.folder.rglob("*.gz")}

    def said(self, result):
        return snapshot_at(self.workspace, "acme", "Pricing", result.record.started).snapshot.body


@pytest.fixture
def shop(watcher, site):
    return Shop(watcher, site)


def test_a_page_fetched_unchanged_after_pruning_is_unchanged(shop):
    shop.see(*range(10, 18), 17, 17)
    removed = shop.prune().removed
    assert min(removed["snapshots"], removed["quiet_runs"], removed["reports"]) > 0

    quiet, changed = shop.see(17, 18)

    assert (quiet.status, quiet.sources[0].outcome, quiet.report) == (
        "no_change",
        "unchanged",
        None,
    )
    assert "17" in changed.report.markdown and "18" in changed.report.markdown
    assert "rise" not in changed.report.markdown  # a count across the gap would be wrong
    assert shop.column("SELECT max(id) FROM evidence") == [9]  # no id is given twice


def test_defaults_keep_reports_and_trends_and_a_dry_run_touches_nothing(shop):
    shop.define()
    shop.see(*range(10, 17), 16, 16)
    before = shop.store.path.read_bytes(), shop.files()

    foreseen = shop.prune(dry_run=True)
    assert (shop.store.path.read_bytes(), shop.files()) == before
    assert shop.prune().removed == foreseen.removed
    assert foreseen.removed == {"quiet_runs": 1, "noise": 0, "steps": 0, "snapshots": 2}

    assert len(shop.files()) == 5
    assert shop.column("SELECT count(*) FROM reports") == [7]
    assert "seventh rise" in shop.see(17)[0].report.markdown


def test_snapshots_are_compressed_and_stored_once(shop):
    body = page(*(f"Clause {n} covers order {n * 7}." for n in range(300)))
    for text in (body, body, body.replace("order 7.", "nothing."), body):
        shop.site.put("/", text)
        shop.watcher.run()

    stored = shop.files().values()
    assert (len(stored), shop.column("SELECT count(*) FROM snapshots")) == (2, [3])
    assert body.encode() in map(gzip.decompress, stored)
    assert max(map(len, stored)) < len(body) / 3
    assert b"covers order 2093" not in shop.store.path.read_bytes()


def test_the_files_stop_growing(shop):
    shop.see(10)
    sizes = []
    for month in range(4):
        shop.watcher.now += 31 * DAY
        for result in shop.see(*range(20 + 2 * month, 22 + 2 * month)):
            with shop.store.writing() as transaction:
                transaction.execute(
                    "INSERT INTO noise SELECT ?, 's', '', uuid(), uuid(), '' FROM range(8000)",
                    result.run,
                )
        full = shop.store.path.stat().st_size
        prune_agent(shop.workspace, "acme", shop.watcher.now + 2 * DAY)
        sizes.append((shop.store.path.stat().st_size, len(shop.files())))
        assert sizes[-1][0] < full
    assert sizes[3][0] <= sizes[1][0] + 256 * 1024  # one of DuckDB's blocks; a month adds four
    assert sizes[3][1] == 1 + limits.SNAPSHOTS_COMPARED


def test_what_a_memory_cites_stays_with_both_of_its_snapshots(shop):
    results = shop.see(*range(10, 22))
    day = f"{results[5].record.started:%Y-%m-%d}"
    with shop.store.writing() as transaction:
        brains.save(transaction, "A", "It rose to 12.", ["evidence e3"], by="dream")
        cited = [f"{shop.site.url('/')} (changed {day})", "a note (seen 2027-13-45)"]
        brains.save(transaction, "B", "It rose to 15.", cited, by="agent")

    shop.prune()

    assert shop.column("SELECT id FROM evidence") == [1, 3, 6, 12]
    for place in (0, 1, 2, 4, 5):
        assert f"${10 + place}".encode() in shop.said(results[place])
    with pytest.raises(LookoutError, match="no longer kept"):
        shop.said(results[6])


@pytest.mark.parametrize("owner", [Owner("agent", "acme"), Owner("group", "market")])
def test_changes_wait_for_their_roll_up(shop, owner):
    deliver = [{"slack": "#prices", "schedule": "0 9 1 1 *"}]
    if owner.kind == "group":
        shop.workspace.settings_file.write_text(
            json.dumps({"groups": {"market": {"deliver": deliver}}})
        )
        shop.define(retention=SHORTEST, groups=["market"])
    else:
        shop.define(retention=SHORTEST, report={"deliver": deliver})
    shop.see(10, 11, 12)
    roll_up(shop.workspace, owner, "0 9 1 1 *", shop.watcher.now)
    shop.see(13, 14, 15)

    shop.prune()

    assert shop.column("SELECT id FROM evidence") == [1, 4, 5, 6]
    [(_, content)] = roll_up(shop.workspace, owner, "0 9 1 1 *", shop.watcher.now)
    assert "12" in str(content.document) and "15" in str(content.document)


def test_every_reader_says_what_is_gone(shop, tmp_path):
    results = shop.see(*range(10, 18))
    shop.prune()
    [recent] = shop.see(18)
    gone, first = results[2], results[0]

    for arguments in (
        ["snapshot", "acme", "Pricing", "--at", gone.record.started.isoformat()],
        ["runs", "show", "acme", gone.run],
        ["runs", "show", "acme", first.run],
        ["report", "acme", gone.report.id],
        ["report", "acme", "--list"],
        ["export", "acme", "--to", tmp_path / "out"],
    ):
        done = lookout_here(shop.workspace, *arguments)
        assert "Retention has pruned" in done.stdout + done.stderr, arguments
    assert "pruned" not in lookout_here(shop.workspace, "runs", "show", "acme").stdout
    found = shop.watcher.complete(
        replay(shop.workspace, "acme", since=first.record.started, shared=shop.watcher.shared)
    )
    assert [(run.run, run.verdict) for run in found.runs] == [(recent.run, "same")]
    assert "Retention has pruned" in found.pruned
    with Console(shop.workspace) as console:
        for path, status in (
            (f"/reports/acme/{gone.report.id}", 404),
            (f"/runs/acme/{gone.run}", 404),
            (f"/runs/acme/{first.run}", 200),
        ):
            answer = console.get(path)
            assert (answer.status_code, "Retention has pruned" in answer.text) == (status, True)
    answer = Toolbox(shop.watcher, history="read").call(
        "history_query", "SELECT count(*) FROM runs"
    )
    assert "Retention has pruned" in answer


def test_an_agent_overrides_its_workspace_part_by_part(shop):
    shop.workspace.settings_file.write_text("retention: {noise: 2 Weeks, snapshots: forever}")
    shop.define(retention={"snapshots": "6mo"})
    periods = in_force(shop.workspace.agent("acme").retention, shop.workspace.settings().retention)
    assert list(periods.values()) == ["90d", "2 weeks", "1y", "6mo", "forever"]

    shop.define(retention="forever")
    shop.see(10, 10, 10)
    assert shop.prune().removed == {}


@pytest.mark.parametrize(
    "written",
    ["30d", "off", "{reports: 30}", "{reports: 6m}", "{reports: 0d}", "{report: 1y}", "["],
)
def test_a_wrong_retention_is_refused_with_its_line(workspace, written):
    workspace.settings_file.write_text(f"retention: {written}")
    with pytest.raises(DefinitionError, match=r"lookout\.yaml:1"):
        workspace.settings()


def test_nothing_goes_under_a_wrong_definition_or_a_run_or_a_dream(shop):
    shop.see(10, 10, 10)
    for lock in (shop.workspace.run_lock("acme"), dream_lock(shop.workspace, "acme")):
        with lock, pytest.raises(BusyError):
            shop.prune()
    shop.workspace.settings_file.write_text("retenton: forever")
    assert lookout_here(shop.workspace, "prune").returncode == 2
    shop.workspace.settings_file.unlink()
    assert lookout_here(shop.workspace, "prune").returncode == 2
    shop.workspace.settings_file.write_text("")
    shop.define(retention="for ever and ever")
    assert lookout_here(shop.workspace, "prune").returncode == 2
    assert shop.column("SELECT count(*) FROM runs") == [3]

    shop.define()
    [done] = json.loads(lookout_here(shop.workspace, "prune", "--json").stdout)
    assert done["removed"]["quiet_runs"] == 1


def test_the_service_prunes_once_a_day_and_never_just_after_an_edit(shop, monkeypatch):
    shop.see(10, 10, 10)
    now = datetime.now(UTC)
    assert Tidier(shop.workspace).prune_due(now) == []
    assert Tidier(shop.workspace).prune_due(now + DAY) == ["acme"]
    assert shop.column("SELECT count(*) FROM runs") == [2]

    with monkeypatch.context() as patch:
        patch.delattr(Database, "reading")  # so opening a store would raise
        assert Tidier(shop.workspace).prune_due(now + 1.9 * DAY) == []
    assert Tidier(shop.workspace).prune_due(now + 2.1 * DAY) == ["acme"]
    shop.workspace.settings_file.unlink()
    assert Tidier(shop.workspace).prune_due(now + 4 * DAY) == []


def test_a_disk_too_small_for_a_second_store_is_not_left_full(shop):
    with small_disk(shop.workspace.data_dir, 48) as disk:
        shop.see(*range(10, 18))
        disk.fill(leaving=1_500_000)
        assert shop.prune().removed["snapshots"] == 8 - len(shop.files()) > 0
        disk.fill(leaving=300_000)
        with pytest.raises(StoreError, match="No space left"):
            compact(shop.store)  # as a purge does, whatever the room
        assert not list(shop.store.folder.glob("store.new*"))
        disk.make_room()
        assert shop.see(17)[0].status == "no_change"


def test_an_export_calls_no_snapshot_damaged_that_was_pruned_meanwhile(shop, tmp_path):
    shop.see(*range(10, 18))
    rows = Rows(shop.store, None, shop.watcher.now - 99 * DAY, datetime.now(UTC))
    manifest = rows.snapshots(tmp_path)
    next(manifest)
    shop.prune()
    assert [row["error"] for row in manifest] == [None] * limits.SNAPSHOTS_COMPARED
    assert rows.damaged == []
