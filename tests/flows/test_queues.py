import asyncio
import shutil
from types import SimpleNamespace

import pytest

from lookout.agents.holding import MARK, Mark, NotHeldError, folder_id, refusals
from lookout.agents.routing import Owner
from lookout.agents.workspace import Workspace
from lookout.core.errors import DefinitionError, UsageError
from lookout.flows.holders import Holder, Holders, may_take
from lookout.flows.plans import plans
from lookout.flows.server.joining import api_url, ui_url
from lookout.flows.server.postgres import database_url
from support.workspaces import lookout_here, write_agent

THERE = Holder("acme", "there", "host:/there", "west", "history")
HERE = Holder("acme", "here", "host:/here", "east", "history")
PREDECESSOR = Holder("acme", "there", "host:/there", "east", "history")
CASES = {
    "a new agent": (None, None, True),
    "a new server": (Mark("history", "here"), None, True),
    "an old copy and a new server": (Mark("history", "here", "left"), None, False),
    "data left behind": (None, THERE, False),
    "wiped data": (None, HERE, False),
    "an old copy": (Mark("history", "here"), THERE, False),
    "another history": (Mark("other", "here"), HERE, False),
    "a copy on another queue": (Mark("history", "there"), THERE, False),
    "a copy that took over the queue": (Mark("history", "there"), PREDECESSOR, True),
    "the holder's backup": (Mark("history", "there", "restored"), THERE, True),
    "a former holder's backup": (Mark("history", "former", "restored"), THERE, False),
    "any backup, on the holder": (Mark("other", "former", "restored"), HERE, True),
    "a person's choice": (Mark("other", "here", "chosen"), THERE, True),
}


@pytest.mark.parametrize(("mark", "holder", "allowed"), CASES.values(), ids=CASES)
def test_who_may_go_on_with_a_history(mark, holder, allowed):
    assert may_take(mark, holder, "here", "east") is allowed


def test_a_renamed_folder_is_the_same_and_a_copy_is_not(workspace, tmp_path_factory):
    original, place = folder_id(workspace), tmp_path_factory.mktemp("place")
    assert folder_id(Workspace(shutil.copytree(workspace.root, place / "copy"))) != original
    assert folder_id(Workspace(workspace.root.rename(place / "renamed"))) == original


class Variables(dict):
    """Prefect's, without the ten seconds that its server takes to start."""

    async def read_variable_by_name(self, name):
        return SimpleNamespace(value=self[name]) if name in self else None

    async def create_variable(self, variable):
        self[variable.name] = variable.value

    async def delete_variable_by_name(self, name):
        del self[name]

    update_variable = create_variable


@pytest.fixture
def require():
    variables = Variables()

    def require(workspace):
        holders = Holders(variables, workspace, "default", is_shared=False)
        asyncio.run(holders.require(Owner("agent", "acme")))

    return require


def removed_and_made_again(workspace):
    assert lookout_here(workspace, "remove", "acme").returncode == 0
    write_agent(workspace, "acme", {"brief": "b"})


def deleted_by_hand_and_made_again(workspace):
    shutil.rmtree(workspace.agent_dir("acme"))
    shutil.rmtree(workspace.agent_data_dir("acme"))
    assert lookout_here(workspace, "new", "acme").returncode == 0


def without_its_mark(workspace):
    (workspace.agent_data_dir("acme") / MARK).unlink()


def with_data_from_elsewhere(workspace):
    Mark("another", "elsewhere").write(workspace.agent_data_dir("acme"))


@pytest.mark.parametrize(
    "change",
    [
        removed_and_made_again,
        deleted_by_hand_and_made_again,
        without_its_mark,
        with_data_from_elsewhere,
    ],
)
def test_a_copied_folder_with_its_own_database_goes_on(
    workspace, tmp_path_factory, require, change
):
    write_agent(workspace, "acme", {"brief": "b"})
    require(workspace)
    copy = Workspace(shutil.copytree(workspace.root, tmp_path_factory.mktemp("place") / "copy"))
    change(copy)
    require(copy)
    assert copy.agents_with_data() == ["acme"]


def test_wiped_data_is_refused_in_sight_until_it_is_back(workspace, require):
    write_agent(workspace, "acme", {"brief": "b"})
    write_agent(workspace, "far", {"brief": "b", "queue": "west"})
    require(workspace)
    data = workspace.agent_data_dir("acme")
    aside = data.rename(workspace.root / "aside")
    with pytest.raises(NotHeldError, match="in this folder is gone"):
        require(workspace)
    for command in ("status", "doctor"):
        words = lookout_here(workspace, command).stdout
        assert "is gone" in words and "west" in words
    aside.rename(data)
    require(workspace)
    assert not refusals(workspace)


def test_each_queue_has_its_own_deployments(workspace):
    workspace.settings_file.write_text(
        "skill_sync: '0 3 * * *'\n"
        "groups: {market: {queue: west, deliver: [{folder: out, schedule: '0 9 * * 1'}]}}"
    )
    write_agent(workspace, "home", {"brief": "b"})
    away = {"brief": "b", "queue": "west", "groups": ["market"]}
    write_agent(workspace, "away", away | {"dreams": {"schedule": "0 4 * * *"}})
    assert [plan.name for plan in plans(workspace)] == ["home", "skill-sync"]
    assert [(plan.flow.name, plan.name, plan.problem) for plan in plans(workspace, "west")] == [
        ("run", "away", None),
        ("dream", "away", None),
        ("skill-sync", "skill-sync on west", None),
        ("roll-up", "group market at 0 9 * * 1", None),
    ]
    write_agent(workspace, "home", {"brief": "b", "groups": ["market"]})
    assert "`home` is on the queue `default`" in plans(workspace, "west")[-1].problem


@pytest.mark.parametrize("name", ["", "West", "a/b", "-a", "a" * 65])
def test_a_wrong_queue_name_is_refused(workspace, name):
    write_agent(workspace, "acme", {"brief": "b", "queue": name})
    with pytest.raises(DefinitionError, match=r"agent.yaml:3: .*cannot name a queue"):
        workspace.agent("acme")


def test_hold_starts_afresh_only_when_told_and_deletes_nothing(workspace):
    write_agent(workspace, "acme", {"brief": "b"})
    assert "--afresh" in lookout_here(workspace, "hold", "acme").stderr
    store = workspace.agent_data_dir("acme") / "store.duckdb"
    store.parent.mkdir(parents=True)
    store.write_text("old")
    assert lookout_here(workspace, "hold", "acme", "--afresh").returncode == 0
    assert not store.exists()
    [kept] = workspace.data_dir.glob("removed/acme-*/data/store.duckdb")
    assert kept.read_text() == "old"


def test_a_database_url_is_put_as_prefect_takes_it(monkeypatch):
    monkeypatch.setenv("LOOKOUT_DATABASE_URL", "postgres://me:a@b%2F@db:5433/p?sslmode=require")
    assert database_url() == "postgresql+asyncpg://me:a%40b%2F@db:5433/p?ssl=require"


@pytest.mark.parametrize(
    ("read", "variable", "written"),
    [
        (database_url, "LOOKOUT_DATABASE_URL", "mysql://me:hunter2@db/p"),
        (database_url, "LOOKOUT_DATABASE_URL", "postgresql://me:hunter2/x@db/p"),
        (database_url, "LOOKOUT_DATABASE_URL", "postgresql://me:12/hunter2@db/p"),
        (api_url, "PREFECT_API_URL", "https://me:hunter2@prefect.example/api"),
        (api_url, "PREFECT_API_URL", ""),
    ],
)
def test_a_wrong_url_is_refused_and_not_repeated(monkeypatch, read, variable, written):
    monkeypatch.setenv(variable, written)
    with pytest.raises(UsageError, match=variable) as refusal:
        read()
    assert "hunter2" not in str(refusal.value)


def test_the_ui_is_found_from_the_api():
    assert ui_url("https://prefect.example/api") == "https://prefect.example"
    cloud = ui_url("https://api.prefect.cloud/api/accounts/A/workspaces/W")
    assert cloud == "https://app.prefect.cloud/account/A/workspace/W"
