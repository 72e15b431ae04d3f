import hashlib
import json
import shutil
import sqlite3
import threading
from contextlib import closing
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace
from zipfile import ZIP_DEFLATED, ZipFile

import duckdb
import pytest

from lookout.agents.approvals.trust import Entry, Trust
from lookout.agents.history import store_of
from lookout.agents.routing import Owner
from lookout.agents.workspace import Workspace
from lookout.app.operations.backup.making import back_up
from lookout.app.operations.backup.manifest import NAME
from lookout.app.operations.backup.restoring import restore
from lookout.app.service.locks import sole_service
from lookout.connectors.knowledge.folder import digest
from lookout.connectors.knowledge.journal import Change, Journal, Step
from lookout.core import limits
from lookout.memory.archive import Archive, Version
from support.channels import Desk
from support.delivering import deliver_to, roll_up_and_send, rows, said, send_due
from support.priced import price_page, watch_price
from support.slack import FakeSlack
from support.slack_posting import enable_posting
from support.watching import Watcher
from support.workspaces import lookout_here, write_agent

STORE = ".lookout/agents/acme/store.duckdb"


@pytest.fixture
def file(tmp_path):
    return tmp_path / "backup.zip"


@pytest.fixture
def elsewhere(tmp_path):
    return Workspace(tmp_path / "elsewhere")


@pytest.fixture
def watched(workspace, site, watcher):
    watch_price(workspace, site, "acme", groups=["market"])
    workspace.settings_file.write_text(
        "timezone: UTC\ngroups: {market: {deliver: [{folder: out, schedule: '0 9 * * *'}]}}\n"
    )
    watcher.run()
    return workspace


def test_a_closing_slash_names_a_folder_even_if_it_is_new(workspace, tmp_path):
    assert lookout_here(workspace, "backup", f"{tmp_path}/backups/").returncode == 0
    assert len(list((tmp_path / "backups").glob("lookout-backup-*.zip"))) == 1


def test_a_restored_workspace_goes_on_and_secrets_stay_out(watched, site, file, elsewhere):
    watched.env_file.write_text("KEY=opal-heron\n")
    (watched.root / "knowledge/empty").mkdir(parents=True)
    (watched.root / "knowledge/link.md").symlink_to(watched.env_file)
    (watched.agent_dir("acme") / "SOUL.md").symlink_to(watched.env_file)
    made = lookout_here(watched, "backup", file)
    assert "Secrets were left out" in made.stdout
    assert "knowledge/link.md (a link)" in made.stdout
    assert file.stat().st_mode & 0o777 == 0o600
    with ZipFile(file) as archive:
        assert not any(b"opal-heron" in archive.read(name) for name in archive.namelist())
    assert lookout_here(watched, "backup", file).returncode == 2

    done = json.loads(lookout_here(elsewhere, "restore", file, "--json").stdout)
    assert (done["agents"], done["put_aside"]) == (["acme"], None)
    assert (elsewhere.root / "knowledge/empty").is_dir()
    with Watcher(elsewhere) as watcher:
        assert watcher.run().status == "no_change"
        site.put("/acme", price_page(25))
        assert "$25" in watcher.run().report.title


def test_secrets_come_along_when_asked_for(workspace, file, elsewhere):
    workspace.env_file.write_text("KEY=opal-heron\n")
    assert "holds your secrets" in lookout_here(workspace, "backup", file, "--secrets").stdout
    restore(elsewhere, file)
    assert elsewhere.env_file.read_text() == "KEY=opal-heron\n"
    assert elsewhere.env_file.stat().st_mode & 0o777 == 0o600


def test_backups_amid_writers_are_each_consistent(watched, site, watcher, tmp_path):
    (prefect := watched.data_dir / "prefect").mkdir()
    (watched.root / "knowledge").mkdir()
    journal = Journal(watched.root, watched.agent_data_dir("acme"))
    stop, rounds = threading.Event(), []

    def write():
        with closing(sqlite3.connect(prefect / "prefect.db")) as database:
            database.executescript("PRAGMA journal_mode = WAL; CREATE TABLE pairs (n)")
            state = None
            while not stop.is_set():
                price = 21 + len(rounds)
                with database:
                    database.executemany("INSERT INTO pairs VALUES (?)", [(price,), (-price,)])
                site.put("/acme", price_page(price))
                watcher.run()
                with journal.locked():
                    step = Step("price.md", state, state := journal.keep(b"$%d" % price))
                    with journal.noting(Change("run", "2027-03-01T09:00Z", "A price", [step])):
                        journal.take(step)
                rounds.append(price)

    writer, files = threading.Thread(target=write), []
    writer.start()
    try:
        while writer.is_alive() and len(files) < 4:
            if len(rounds) > len(files):
                files.append(tmp_path / f"{len(files)}.zip")
                back_up(watched, files[-1])
            stop.wait(0.01)
        assert writer.is_alive()
    finally:
        stop.set()
        writer.join()
    for file in files:
        restore(copy := Workspace(file.with_suffix("")), file)
        with (store := store_of(copy, "acme")).reading() as transaction:
            versions = transaction.records(Version, "FROM snapshots")
            assert transaction.value("SELECT sha256 FROM sources") == versions[-1].sha256
        assert all(Archive(store).load(version).body for version in versions)
        *_, last = Journal(copy.root, store.folder).changes().values()
        assert last.steps[0].after == digest((copy.root / "knowledge/price.md").read_bytes())
        with closing(sqlite3.connect(copy.data_dir / "prefect/prefect.db")) as database:
            assert database.execute("SELECT sum(n) FROM pairs").fetchone() == (0,)


def test_what_a_killed_writer_left_in_the_log_is_kept(watched, file, elsewhere):
    with duckdb.connect(watched.root / STORE) as killed:
        killed.execute("PRAGMA disable_checkpoint_on_shutdown; UPDATE sources SET label = 'Late'")
    assert f"{STORE}.wal" in back_up(watched, file).files
    restore(elsewhere, file)
    with store_of(elsewhere, "acme").reading() as transaction:
        assert transaction.value("SELECT label FROM sources") == "Late"


def test_nothing_is_overwritten_unasked_or_under_the_service(watched, file):
    back_up(watched, file)
    write_agent(watched, "later", {"brief": "Made after the backup."})
    refused = lookout_here(watched, "restore", file)
    assert (refused.returncode, "--replace" in refused.stderr) == (2, True)
    with sole_service(watched, lambda: None):
        assert "already up" in lookout_here(watched, "restore", file, "--replace").stderr
    assert watched.has_agent("later")
    aside = restore(watched, file, replace=True).put_aside
    assert watched.agent_names() == ["acme"]
    assert (aside / "agents/later/agent.yaml").exists()


def test_a_damaged_store_is_mended_and_its_group_misses_nothing(watched, site, watcher, file):
    def roll_up_at(price):
        site.put("/acme", price_page(price))
        watcher.run()
        roll_up_and_send(watcher, Owner("group", "market"), "0 9 * * *")
        return max((watched.root / "out").iterdir()).read_text()

    back_up(watched, file)
    for price in (25, 30):
        roll_up_at(price)
    (watched.root / STORE).write_bytes(b"garbage" * 5000)
    damaged = lookout_here(watched, "backup", file.with_name("late.zip"))
    assert (damaged.returncode, STORE in damaged.stderr) == (1, True)
    definition = watched.agent_file("acme")
    definition.write_text(definition.read_text() + "\n# edited since")
    assert lookout_here(watched, "restore", file, "--agent", "acme", "--replace").returncode == 0
    assert "edited since" in definition.read_text()
    assert "45" in roll_up_at(45).partition("Pro")[2]


def test_an_agent_moves_with_its_rules_and_no_message_looks_edited(watcher, file, elsewhere):
    home = watcher.workspace
    with FakeSlack() as slack:
        desk = Desk(slack, watcher)
        desk.say("Globex signed today")
        desk.run()
        write_agent(home, "other", {"brief": "Stays."})
        for name in ("acme", "other"):
            Trust(home.root).remember(name, "knowledge_edit", Entry("deny"))
        assert not any("other" in path for path in back_up(home, file, agent="acme").files)
        elsewhere.root.mkdir()
        slack.connect(elsewhere)
        (elsewhere.data_dir / "hash.key").write_bytes(b"k" * 32)
        restore(elsewhere, file)
        with Watcher(elsewhere) as there:
            there.now = watcher.now
            assert there.run().status == "no_change"
    assert Trust(elsewhere.root).rules() == {"acme": {"knowledge_edit": Entry("deny")}}


def test_a_report_posted_after_the_backup_is_not_posted_again(watcher, site, file):
    with FakeSlack() as slack:
        enable_posting(slack).connect(workspace := watcher.workspace)
        slack.add_channel("news")
        deliver_to(workspace, site, {"slack": "#news"})
        watcher.now = datetime.now(UTC) - timedelta(hours=1)
        watcher.run()
        back_up(workspace, file)
        send_due(watcher)
        restore(workspace, file, replace=True)
        assert [row["status"] for row in rows(workspace)] == ["pending"]
        send_due(watcher)
        assert [row["status"] for row in rows(workspace)] == ["sent"]
        assert len(said(slack, "#news")) == 1


def repacked(change):
    def spoil(file):
        with ZipFile(file) as archive:
            members = {name: archive.read(name) for name in archive.namelist()}
        manifest = json.loads(members.pop(NAME))
        change(manifest, members)
        with ZipFile(file, "w", ZIP_DEFLATED) as archive:
            for name, content in {NAME: json.dumps(manifest), **members}.items():
                archive.writestr(name, content)

    return spoil


def adding(path, content=b"x"):
    def change(manifest, members):
        sha256 = hashlib.sha256(content).hexdigest()
        members[path] = content
        manifest["files"][path] = {"size": len(content), "sha256": sha256, "mode": 0o644}

    return repacked(change)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda file: file.write_bytes(file.read_bytes()[:-40]), "cut short"),
        (lambda file: file.write_text("a letter"), "not a Lookout backup"),
        (lambda file: ZipFile(file, "w").close(), "not a Lookout backup"),
        (adding("agents/../../escaped"), "outside"),
        (adding("/agents/escaped"), "outside"),
        (adding(".git/config"), "outside"),
        (adding("knowledge/zeros", bytes(2_000_000)), "inflates"),
        (repacked(lambda m, _: m.update(agents=["a/../../b"])), "outside"),
        (repacked(lambda _, files: files.update({"lookout.yaml": b"timezone: CET\n"})), "SHA-256"),
        (repacked(lambda _, files: files.pop("lookout.yaml")), "not as its manifest"),
        (repacked(lambda m, _: m.update(files=7)), "damaged manifest"),
        (repacked(lambda m, _: m.update(format=2, release="9.0", files=7)), "newer Lookout (9.0)"),
        (repacked(lambda m, _: m.update(migrations={STORE: ["future"]})), "newer Lookout"),
        (repacked(lambda m, _: m.update(prefect_revision="f00d00000000")), "newer Prefect"),
    ],
)
def test_a_bad_archive_is_refused_before_anything_is_written(
    workspace, file, elsewhere, monkeypatch, spoil, cause
):
    monkeypatch.setattr(limits, "BACKUP_BYTES", 1_000_000)
    back_up(workspace, file)
    spoil(file)
    refused = lookout_here(elsewhere, "restore", file)
    assert refused.returncode == 1
    assert cause in refused.stderr
    assert not elsewhere.root.exists()


def test_a_backup_larger_than_the_free_space_is_refused(workspace, file, elsewhere, monkeypatch):
    back_up(workspace, file)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=3))
    assert "3 free" in lookout_here(elsewhere, "restore", file).stderr
    assert not elsewhere.settings_file.exists()


@pytest.mark.parametrize("stop", [KeyboardInterrupt, OSError])
def test_a_restore_cut_short_leaves_no_mix_in_use(watched, watcher, file, monkeypatch, stop):
    back_up(watched, file)
    move = shutil.move

    def move_until_settings(source, target):
        if source.parts[-2:] == ("restoring", "lookout.yaml"):
            raise stop
        move(source, target)

    with monkeypatch.context() as patch, pytest.raises(stop):
        patch.setattr(shutil, "move", move_until_settings)
        restore(watched, file, replace=True)
    if stop is KeyboardInterrupt:  # which, like a kill, undoes nothing
        for command in (["status"], ["prune"], ["restore", file, "--agent", "acme", "--replace"]):
            refused = lookout_here(None, *command, cwd=watched.root)
            assert f"restore {file} --replace" in refused.stderr
        assert lookout_here(None, "restore", file, "--replace", cwd=watched.root).returncode == 0
    assert lookout_here(watched, "runs").returncode == 0
    assert watcher.run().status == "no_change"


def test_damage_deep_in_a_store_that_still_opens_is_named(watched, file):
    store = store_of(watched, "acme")
    with store.writing() as transaction:
        transaction.execute(
            "INSERT INTO noise SELECT '', '', '', md5(range::VARCHAR), '', '' FROM range(50000)"
        )
    with store.reading() as transaction:
        block = transaction.value("SELECT max(block_id) FROM pragma_storage_info('noise')")
    with store.path.open("r+b") as damaged:
        damaged.seek(3 * 4096 + block * 262_144 + 100)  # past the headers, and the earlier blocks
        damaged.write(b"rot")
    with store.reading():
        pass
    made = lookout_here(watched, "backup", file)
    assert (made.returncode, STORE in made.stderr) == (1, True)
