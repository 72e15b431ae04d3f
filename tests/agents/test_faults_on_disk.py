"""A full disk and damaged files, in one process, as the worker meets them."""

import json
import random

import duckdb
import pytest

from lookout.agents.history import store_of
from lookout.agents.markdown import to_markdown
from lookout.agents.rollups import roll_up
from lookout.agents.routing import Owner
from lookout.core.errors import StoreError
from support.console import Console
from support.disks import small_disk
from support.watching import page
from support.workspaces import lookout_here, write_agent


def watch(workspace, site, *names, **more):
    for name in names:
        access = {"pages": [site.url()]}
        write_agent(workspace, name, {"brief": "Prices.", "access": access, **more})


def charge(site, price):
    site.put("/", page(f"Pro: ${price} a month"))


def told(workspace, name="acme"):
    with store_of(workspace, name).reading() as transaction:
        return transaction.column(
            "SELECT after FROM evidence JOIN reports ON report = reports.id"
            " WHERE event = 'change' ORDER BY evidence.id"
        )


@pytest.mark.parametrize("step", ["begin", "commit", "settle"])
def test_a_full_disk_fails_the_run_and_loses_nothing(workspace, site, watcher, step):
    async def run_until_full(disk, room):
        def reach(name):
            if name == step:
                disk.fill(leaving=room)

        reach("begin")
        async with watcher.start() as run:
            reach("commit")
            await run.read_sources()
            report = await run.write_report()
            reach("settle")
            await run.settle(report)

    with small_disk(workspace.data_dir, 32) as disk:
        watch(workspace, site, "acme", "other")
        charge(site, 10)
        watcher.run()
        prices, errors = [], []
        # With a little room, the log is written and the checkpoint after it is what fails.
        for price, room in enumerate([0, 4096, 8192, 300_000], 11):
            charge(site, price)
            prices.append(f"Pro: ${price} a month")
            try:
                watcher.complete(run_until_full(disk, room))
            except (StoreError, OSError) as error:
                errors.append(str(error))
            disk.make_room()
            assert watcher.run("other").status in ("success", "no_change")
            watcher.run()
            assert told(workspace) == prices
    assert errors
    assert all("No space left" in error for error in errors)


def problems(workspace):
    agents = json.loads(lookout_here(workspace, "status", "--json").stdout)["agents"]
    found = {agent["name"]: agent["problem"] for agent in agents}
    assert found.pop("other") is None
    return found


DAMAGE = {
    "emptied": lambda data: b"",
    "cut short": lambda data: data[: len(data) // 3],
    "not a store": lambda data: b"Dear diary\n" * 5000,
    "overwritten inside": lambda data: data[:12288] + random.Random(0).randbytes(len(data) - 12288),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_store_stops_its_own_agent_and_is_left_as_it_is(workspace, site, watcher, damage):
    watch(workspace, site, "acme", "other")
    charge(site, 10)
    watcher.run(), watcher.run("other")
    file = store_of(workspace, "acme").path
    whole = file.read_bytes()
    file.write_bytes(damaged := DAMAGE[damage](whole))
    charge(site, 11)

    with pytest.raises(StoreError, match=r"acme/store\.duckdb"):
        watcher.run()

    assert file.read_bytes() == damaged
    assert "$11" in watcher.run("other").report.title
    assert "store.duckdb" in problems(workspace)["acme"]
    file.write_bytes(whole)
    assert "$11" in watcher.run().report.title


def leave_log(store):
    """As a kill between a commit and its checkpoint does. Gives the write-ahead log's path."""
    log = store.path.with_suffix(".duckdb.wal")
    with duckdb.connect(store.path) as connection:
        for _ in range(5):
            connection.execute("INSERT INTO noise VALUES ('r', 's', '', 'before', 'after', 'why')")
        left = {file: file.read_bytes() for file in (store.path, log)}
    for file, data in left.items():
        file.write_bytes(data)
    return log


def test_a_torn_log_is_passed_over_and_a_damaged_one_is_named(workspace, site, watcher):
    watch(workspace, site, "acme", "other")
    charge(site, 10)
    watcher.run(), watcher.run("other")
    log = leave_log(store_of(workspace, "acme"))
    log.write_bytes(log.read_bytes()[:-30])
    charge(site, 11)
    assert "$11" in watcher.run().report.title

    leave_log(store_of(workspace, "acme"))
    log.write_bytes(log.read_bytes().replace(b"before", b"BEFORE", 1))
    charge(site, 12)
    with pytest.raises(StoreError, match=r"store\.duckdb\.wal"):
        watcher.run()
    assert "$12" in watcher.run("other").report.title
    assert "store.duckdb.wal" in problems(workspace)["acme"]

    log.unlink()
    watcher.run()
    assert told(workspace) == ["Pro: $11 a month", "Pro: $12 a month"]


@pytest.mark.parametrize("damaged", [b"", bytes(4096), random.Random(0).randbytes(4096)], ids=len)
def test_a_damaged_definition_is_named_and_keeps_its_history(workspace, site, watcher, damaged):
    watch(workspace, site, "acme", "other")
    charge(site, 10)
    watcher.run()
    workspace.agent_file("acme").write_bytes(damaged)
    charge(site, 11)
    assert watcher.run("other").status == "success"
    assert "agent.yaml" in problems(workspace)["acme"]
    watch(workspace, site, "acme")
    assert "$11" in watcher.run().report.title


def test_a_group_and_the_console_go_on_without_a_damaged_member(workspace, site, watcher):
    def rolled_up():
        [(_, content)] = roll_up(workspace, Owner("group", "market"), "0 9 * * *", watcher.now)
        return to_markdown(content.document)

    with workspace.settings_file.open("a") as file:
        file.write('groups: {market: {deliver: [{folder: out, schedule: "0 9 * * *"}]}}\n')
    watch(workspace, site, "acme", "other", groups=["market"])
    for name, price in [("acme", 10), ("other", 10), ("acme", 77), ("other", 88)]:
        charge(site, price)
        watcher.run(name)
    file = store_of(workspace, "acme").path
    whole = file.read_bytes()
    file.write_bytes(DAMAGE["overwritten inside"](whole))

    without = rolled_up()
    assert "$88" in without and "store.duckdb is damaged" in without
    with Console(workspace) as console:
        for path in ("/", "/reports", "/approvals", "/agents/acme", "/agents/other"):
            assert console.get(path).status_code == 200, path
        assert "store.duckdb is damaged" in console.get("/").words

    file.write_bytes(whole)
    assert "$77" in rolled_up()


def test_a_list_over_all_agents_goes_on_past_a_damaged_store(workspace, site, watcher):
    watch(workspace, site, "acme", "other", report={"deliver": [{"folder": "out"}]})
    for price in (10, 11):
        charge(site, price)
        watcher.run("other")
    watcher.run()
    store_of(workspace, "acme").path.write_bytes(b"x" * 20_000)
    for command in ("runs", "deliveries", "deliveries retry", "dreams", "dreams --flags"):
        done = lookout_here(workspace, *command.split(), "--json")
        listed = {row["agent"] for row in json.loads(done.stdout)}
        assert listed == (set() if "dreams" in command else {"other"})
        assert (done.returncode, "acme/store.duckdb" in done.stderr) == (1, True)
    assert "problem  stores" in lookout_here(workspace, "doctor").stdout
