"""Makes tests/fixtures/workspace-VERSION.zip by real runs on invented content.

    PYTHONPATH=tests .venv/bin/python -m support.stored_format

The fixture of a release is never made again once that release is out: later ones must open it.
"""

import json
import os
import tempfile
from contextlib import contextmanager
from datetime import timedelta
from importlib.metadata import version
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import patch
from zipfile import ZipFile

import duckdb

from lookout.agents.pruning import prune_agent
from lookout.agents.routing import Owner
from lookout.agents.workspace import Workspace
from lookout.app.operations.backup.making import back_up
from lookout.app.operations.insights import add_insight
from lookout.connectors.web import watching
from lookout.connectors.web.fetcher import Fetched
from lookout.memory.snapshot import Snapshot
from support.delivering import roll_up_and_send, send_due
from support.dreaming import cite, dream, dreams_of, fact
from support.model import FakeModel, call, complete, finding
from support.proposing import propose, propose_a_price
from support.slack import FakeSlack
from support.watching import START, Watcher, page
from support.workspaces import lookout_here, write_agent

FIXTURES = Path(__file__).parents[1] / "fixtures"
LAST_PRICE = 30
END = START + timedelta(days=45)
URL = "https://acme.example/pricing"
DAILY = "0 9 * * *"
ROLL_UP = {"folder": "roll-ups", "schedule": DAILY}
SETTINGS = f"timezone: UTC\ngroups: {json.dumps({'market': {'deliver': [ROLL_UP]}})}\n"
DEFINITION = {
    "brief": "Watch Acme's prices, and what sales hears of them.",
    "groups": ["market"],
    "access": {
        "pages": [{"url": URL, "label": "Pricing"}],
        "slack": {"level": "capture", "channels": ["#sales"]},
        "knowledge": "create",
        "brains": "write",
    },
    "report": {"deliver": [{"folder": "out"}, ROLL_UP]},
    "retention": {"snapshots": "1d"},
}


@contextmanager
def outside_world(watcher):
    """The page and the channel, the same at every call. A port would be part of a page's id."""
    world = SimpleNamespace(price=20, clock="09:00", office="Lisbon")

    async def fetch(*_):
        plans = ("<h2>Pro</h2>", f"The Pro plan costs ${world.price} a month.", "<h2>Team</h2>")
        body = page(*plans, f"Our office is in {world.office}.", f"Generated at {world.clock}:07")
        return Fetched(Snapshot(body.encode(), "text/html; charset=utf-8", URL), None)

    with FakeSlack() as slack, patch.object(watching, "fetch", fetch):
        slack.clock = lambda: watcher.now.timestamp()
        slack.connect(watcher.workspace)
        sales = slack.add_channel("sales")
        for said, at in (("Globex asked about Pro", START), ("Globex wants a discount", END)):
            slack.say(sales, said, at=(at - timedelta(hours=1)).timestamp())
        yield world


def empty_tables(root):
    """By kind of store, the tables that hold no row in any store of that kind."""
    tables, filled = set(), set()
    for file in root.rglob("*.duckdb"):
        with duckdb.connect(file, read_only=True) as connection:
            for (table,) in connection.execute("SHOW TABLES").fetchall():
                tables.add((file.name, table))
                if connection.execute(f"FROM {table} LIMIT 1").fetchall():
                    filled.add((file.name, table))
    return sorted(tables - filled)


def _command(workspace, *arguments):
    done = lookout_here(workspace, *arguments, "--json")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def _live(watcher, world, model):
    workspace = watcher.workspace
    for world.price in (20, 21, 22, 23, 24, 25, 26):
        watcher.run(later=timedelta(days=1))
        send_due(watcher)
    for owner in (Owner("agent", "acme"), Owner("group", "market")):
        roll_up_and_send(watcher, owner, DAILY)
    watcher.now, world.clock = END, "10:00"
    watcher.run()
    send_due(watcher)
    prune_agent(workspace, "acme", watcher.now)

    model.connect(workspace, monthly_tokens=1_000_000)
    model.script(
        call("slack_history", channel="#sales"),
        call("brain_save", title="Globex", content="Globex would like to pay less for Pro."),
        lambda request: complete(finding("Pro rose to $30", request.id_of("$30"))),
    )
    rules = {"acme": {"brain_save": "allow"}}
    (workspace.root / "trust.json").write_text(json.dumps(rules))
    world.price, world.office = LAST_PRICE, "Porto"
    report = watcher.run().report  # its delivery stays in the outbox
    _command(workspace, "feedback", "acme", "More on prices", "--useful")
    dreams_of(model, lambda request: [fact("Acme's office is in Porto.", cite(request, "Porto"))])
    dream(watcher)
    assert report.written_by == "model"

    mistake = _command(workspace, "brains", "add", "acme", "A mistake", "Acme sells boats.")
    _command(workspace, "brains", "purge", "acme", mistake["id"])
    add_insight(workspace, "Discounts", "Customers ask for them.")
    propose_a_price(workspace)
    [waiting] = _command(workspace, "approvals", "list")
    _command(workspace, "approvals", "approve", waiting["id"])
    propose(workspace, "create", "globex.md", text="# Globex\n")


def main():
    os.environ["LOOKOUT_EMBEDDINGS"] = "off"
    with tempfile.TemporaryDirectory() as folder:
        workspace, file = Workspace(Path(folder) / "workspace"), Path(folder) / "backup.zip"
        write_agent(workspace, "acme", DEFINITION)
        workspace.settings_file.write_text(SETTINGS)
        with Watcher(workspace) as watcher, outside_world(watcher) as world, FakeModel() as model:
            _live(watcher, world, model)
        workspace.settings_file.write_text(SETTINGS)  # without the servers
        assert not (empty := empty_tables(workspace.root)), f"give these tables rows: {empty}"
        back_up(workspace, file)
        with ZipFile(file) as archive:
            own = workspace.root.parent.name.encode()
            assert not [name for name in archive.namelist() if own in archive.read(name)]
        FIXTURES.mkdir(exist_ok=True)
        fixture = FIXTURES / f"workspace-{version('lookout-agents')}.zip"
        print(f"{fixture}: {fixture.write_bytes(file.read_bytes()):,} bytes")


if __name__ == "__main__":
    main()
