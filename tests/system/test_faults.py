"""A short run of benchmarks/faults.py, and proof that each of its claims can fail."""

import shutil
from dataclasses import replace

import pytest

from lookout.agents.history import store_of
from lookout.agents.workspace import Workspace
from lookout.flows.server.home import Home
from support.faults.claims import CLAIMS, Aftermath, breaches
from support.faults.storm import fault_run

ONE_REPORT, NONE_MISSED, DELIVERED, OPENS, NONE_STUCK = CLAIMS


@pytest.fixture(scope="module")
def battered(tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("battered"))
    workspace.settings_file.write_text("timezone: UTC\n")
    return workspace, fault_run(workspace, kills=5, seed=1, agents=2)


def broken(aftermath):
    return {claim for claim, found in breaches(aftermath).items() if found}


def test_kills_amid_failing_servers_lose_and_double_nothing(battered):
    _, outcome = battered
    assert breaches(outcome.aftermath) == {claim: [] for claim in CLAIMS}
    assert outcome.aftermath.lasting
    assert {victim for victim, work in outcome.kills if work} == {"worker", "server"}


def test_a_lost_doubled_or_missed_change_breaks_its_claim(battered):
    after = battered[1].aftermath
    word, (first, *rest) = after.lasting[0], after.changes
    unsent = [(mail, text) for mail, text in after.mails if word not in text]
    tamperings = [
        ({"changes": [replace(first, report=None), *rest]}, {ONE_REPORT}),
        ({"changes": [first, first, *rest]}, {ONE_REPORT}),
        ({"mails": [*after.mails, ("another", f"We released {word}")]}, {ONE_REPORT}),
        ({"lasting": [*after.lasting, "babababababa"]}, {NONE_MISSED}),
        ({"mails": unsent}, {NONE_MISSED, DELIVERED}),
        ({"reports": {**after.reports, "never queued": []}}, {DELIVERED}),
    ]
    for changed, claims in tamperings:
        assert broken(replace(after, **changed)) == claims, changed.keys()


def test_a_damaged_database_or_an_unfinished_run_breaks_its_claim(battered, tmp_path):
    def after(harm):
        copy = Workspace(shutil.copytree(battered[0].root, tmp_path / harm.__name__, symlinks=True))
        harm(copy)
        return broken(Aftermath([], battered[1].aftermath.mails, []).read_stores(copy))

    def cut_store(copy):
        store_of(copy, "agent-0").path.write_bytes(b"")

    def cut_prefect(copy):
        file = Home.inside(copy.data_dir).database
        file.write_bytes(file.read_bytes()[:50_000])

    def leave_running(copy):
        with store_of(copy, "agent-0").writing() as transaction:
            transaction.execute("UPDATE runs SET status = 'running'")

    assert OPENS in after(cut_store)
    assert after(cut_prefect) == {OPENS}
    assert after(leave_running) == {NONE_STUCK}
