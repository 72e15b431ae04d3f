import csv
import hashlib
import json
from datetime import UTC, datetime, timedelta

import duckdb
import pytest

from lookout.app.cli import main
from lookout.app.operations.export import export
from lookout.app.operations.replay_start import parse_start
from lookout.core import limits
from lookout.core.errors import UsageError
from lookout.memory import evidence
from lookout.memory.evidence import Evidence
from lookout.memory.store import AgentStore
from support.briefed import Briefed
from support.channels import Desk
from support.slack import FakeSlack
from support.watching import START
from support.workspaces import write_agent

TEXTS = ["=1+1", " @SUM(A1)", "-5", 'a;=b,"c"\nd', "<b>|![x](https://e.example)", "né\u2028日本"]


def everything(folder):
    return b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file()).decode()


def lines(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


@pytest.fixture
def filled(workspace, monkeypatch):
    """Changes that span several pages, all but the last from one moment."""
    monkeypatch.setattr(limits, "EXPORT_ROWS_AT_ONCE", 2)
    write_agent(workspace, "acme", {"brief": "b"})
    common = {"run": "r", "source": "page:x", "label": "X", "link": "", "event": "change"}
    found = [
        Evidence(seen=START + timedelta(days=text == TEXTS[-1]), after=text, **common)
        for text in TEXTS
    ]
    with AgentStore(workspace.agent_data_dir("acme")).writing() as transaction:
        evidence.add(transaction, found)
    return workspace


def test_json_lines_and_parquet_hold_every_text_exactly(filled, tmp_path):
    export(filled, "acme", tmp_path / "a", format="jsonl")
    assert [row["after"] for row in lines(tmp_path / "a/changes.jsonl")] == TEXTS
    done = export(filled, "acme", tmp_path / "it's [b]*" / "id=1", format="parquet")
    folder = done.folder.rename(tmp_path / "b")
    rows = duckdb.sql(f"SELECT after, epoch(seen), id FROM '{folder}/changes.parquet'").fetchall()
    assert [row[0] for row in rows] == TEXTS
    assert rows[0][1:] == (START.timestamp(), 1)
    assert duckdb.sql(f"SELECT count(text) FROM '{folder}/signals.parquet'").fetchall() == [(0,)]


def test_outside_text_is_no_formula_in_csv_and_no_markup_in_markdown(filled, tmp_path):
    export(filled, "acme", tmp_path / "a", format="csv")
    with (tmp_path / "a/changes.csv").open(encoding="utf-8-sig", newline="") as file:
        cells = [row["after"] for row in csv.DictReader(file)]
    assert cells == [*(f"'{text}" for text in TEXTS[:3]), *TEXTS[3:]]
    export(filled, "acme", tmp_path / "b")
    table = (tmp_path / "b/changes.md").read_text()
    assert len(table.splitlines()) == 2 + len(TEXTS)
    assert r"\<b>\|!\[x\]" in table


def test_a_period_and_parts_narrow_it(filled, tmp_path):
    noon = START + timedelta(hours=3)
    late = export(filled, "acme", tmp_path / "a", parts=["changes"], since=noon)
    early = export(filled, "acme", tmp_path / "b", parts=["changes"], until=noon)
    assert [one.rows for one in (*late.files, *early.files)] == [1, 5]
    assert [path.name for path in late.folder.iterdir()] == ["changes.md"]


def test_nothing_is_overwritten_and_a_failure_leaves_nothing(filled, tmp_path, monkeypatch):
    (folder := tmp_path / "out").mkdir()
    with monkeypatch.context() as broken:
        broken.setattr("lookout.app.operations.export_rows.Rows.signals", lambda _: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            export(filled, "acme", folder)
    assert list(folder.iterdir()) == []
    export(filled, "acme", folder)
    for taken in (folder, folder / "changes.md"):
        with pytest.raises(UsageError, match="exists already"):
            export(filled, "acme", taken)


def test_the_commands_work_on_real_runs(site, watcher, tmp_path, capfd, monkeypatch):
    acme, secret = Briefed(site, watcher), "tok-9f8e7d6c5b4a3210"
    monkeypatch.setenv("ACME_TOKEN", secret)
    acme.start(options={"headers": {"X-Key": {"env": "ACME_TOKEN"}}})
    result = acme.run(more=[f"Your key is {secret}"])

    def lookout(*arguments):
        code = main(["-w", str(acme.workspace.root), *map(str, arguments)])
        return code, "".join(capfd.readouterr())

    assert lookout("export", "acme", "--to", tmp_path / "a", "--format", "JSONL")[0] == 0
    assert lines(tmp_path / "a/reports.jsonl")[-1]["markdown"] == result.report.markdown
    manifest = lines(tmp_path / "a/manifest.jsonl")
    hashes = [hashlib.sha256((tmp_path / "a" / row["file"]).read_bytes()) for row in manifest]
    assert [one.hexdigest() for one in hashes] == [row["sha256"] for row in manifest]
    assert [row["taken"][:16] for row in manifest] == ["2027-03-01T10:00", "2027-03-01T11:00"]
    assert secret not in everything(tmp_path / "a")

    code, said = lookout("replay", "acme", "--since", "2020-01-01", "--ignore", "Your key.*")
    assert (code, "No longer reported" in said) == (0, True)
    assert "Was: 2 reports with 2 changes. Would be: 2 reports with 1 change." in said

    next(acme.store.folder.rglob("*.gz")).write_bytes(b"torn")
    code, said = lookout("export", "acme", "--to", tmp_path / "b")
    assert (code, "cannot be read" in said) == (1, True)
    assert "damaged or missing" in (tmp_path / "b/manifest.md").read_text()
    assert result.report.id in (tmp_path / "b/reports.md").read_text()
    assert lookout("export", "acme", "--format", "xls")[0] == 2


def test_slack_text_leaves_only_while_its_channel_is_at_capture(watcher, tmp_path):
    with FakeSlack() as slack:
        desk = Desk(slack, watcher)
        desk.run()
        watcher.now += timedelta(minutes=5)
        desk.say("We won Initech")
        desk.run()
    folder = export(desk.workspace, "acme", tmp_path / "all", format="jsonl").folder
    for part in ("reports", "changes", "signals"):
        assert "Initech" in (folder / f"{part}.jsonl").read_text()
    for name, redefine in {
        "read": lambda: desk.define("read"),
        "unlisted": lambda: desk.define(channels=["#other"]),
        "broken": lambda: write_agent(desk.workspace, "acme", "brief: ["),
    }.items():
        redefine()
        done = export(desk.workspace, "acme", tmp_path / name)
        assert "Initech" not in everything(done.folder)
        assert [one.withheld for one in done.files] == [1, 1, 1, 0]


NOW = datetime(2027, 3, 10, 15, 0, tzinfo=UTC)  # a Wednesday


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("2027-03-01", "2027-03-01T00:00+01:00"),
        ("1 March", "2027-03-01T00:00+01:00"),
        ("2027-02", "2027-02-01T00:00+01:00"),
        ("2027-03-01 14:30", "2027-03-01T14:30+01:00"),
        ("14:30", "2027-03-10T14:30+01:00"),
        ("Yesterday", "2027-03-09T00:00+01:00"),
        ("monday", "2027-03-08T00:00+01:00"),
        ("7d", "2027-03-03T15:00Z"),
        ("2 weeks ago", "2027-02-24T15:00Z"),
    ],
)
def test_a_start_is_read_as_people_type_it(typed, meant):
    assert parse_start(typed, "Europe/Berlin", NOW) == datetime.fromisoformat(meant)


@pytest.mark.parametrize(
    ("typed", "cause"),
    [("2030-01-01", "future"), ("7", "write 7d"), ("1/2/2027", "two days"), ("soon", "not a date")],
)
def test_a_start_that_is_unclear_is_refused(typed, cause):
    with pytest.raises(UsageError, match=cause):
        parse_start(typed, "UTC", NOW)
