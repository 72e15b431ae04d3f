"""The fault run: baselines in calm weather, kills in rough, then calm until all has settled."""

import time
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from lookout.agents.history import store_of
from lookout.memory import due, runs
from support.faults.claims import Aftermath, as_mail
from support.faults.killing import Killer, plan
from support.faults.world import ChangingSite, FailingMailServer
from support.service import Service, wait_for
from support.workspaces import write_agent

_UNFINISHED = {"state": {"type": {"any_": ["PENDING", "RUNNING", "CANCELLING"]}}}
_SETTLE_SECONDS = 90
_RETRY_SECONDS = 700  # a mail that was unlucky seven times waits 640 s


@dataclass(frozen=True)
class Outcome:
    aftermath: Aftermath
    kills: list  # each victim, with what was under way
    page_answers: Counter
    mail_answers: Counter
    flow_runs: dict  # how many ended in each state


def fault_run(workspace, kills, seed, *, agents=3, tell=lambda line: None):
    paths = {f"agent-{n}": [f"/{n}/{page}" for page in "abc"] for n in range(agents)}
    every_path = [path for own in paths.values() for path in own]
    with ChangingSite(every_path, seed) as site, FailingMailServer(seed) as mail:

        def define(**more):
            for name, own in paths.items():
                access = {"pages": [site.url(path) for path in own]}
                report = {"deliver": [{"email": [f"{name}@example.com"]}]}
                common = {"brief": "Tell me of releases.", "schedule": "* * * * * */5"}
                write_agent(workspace, name, {**common, "access": access, "report": report, **more})

        mail.connect(workspace)
        define()
        with Service(workspace, {"LOOKOUT_EMBEDDINGS": "off"}) as service:
            wait_for(lambda: len(mail.messages) == agents)
            site.is_rough = mail.is_rough = True
            done = _kill(Killer(service, mail), plan(kills, seed), tell)
            site.is_rough = mail.is_rough = False
            tell("Waiting for the last runs and mails")
            _settle(service, lambda: define(paused=True))
            unfinished = unfinished_runs(service)
            states = {
                state: service.post(
                    "/flow_runs/count", flow_runs={"state": {"type": {"any_": [state]}}}
                )
                for state in ("COMPLETED", "CRASHED", "FAILED", "CANCELLED")
            }
    lasting = [word for words in site.lasting.values() for word in words]
    aftermath = Aftermath(lasting, [as_mail(one) for one in mail.messages], unfinished)
    return Outcome(aftermath.read_stores(workspace), done, site.answers, mail.answers, states)


def unfinished_runs(service):
    return [
        f"{kind} run {run['id']} ({run['name']}) is {run['state_name']}"
        for kind in ("flow", "task")
        for run in service.post(f"/{kind}_runs/filter", **{f"{kind}_runs": _UNFINISHED})
    ]


def _kill(killer, planned, tell):
    done, began = [], time.monotonic()
    for number, kill in enumerate(planned, 1):
        done.append((kill.victim, work := killer.kill(kill)))
        during = ", ".join(sorted(work)) or "nothing"
        tell(f"{time.monotonic() - began:5.0f} s  {number}/{len(planned)}  {kill.victim}: {during}")
    killer.wait_until_up()
    return done


def _settle(service, pause_agents):
    """Nothing is restarted or retried by hand. What never comes is for the claims to tell."""
    calm = datetime.now(UTC)
    stores = [store_of(service.workspace, name) for name in service.workspace.agent_names()]

    def has_looked(store):
        with store.reading() as transaction:
            latest = runs.last_looks(transaction, 3)
        return any(run.started > calm and run.status in ("success", "no_change") for run in latest)

    def is_quiet():
        soon = {"before_": (datetime.now(UTC) + timedelta(seconds=10)).isoformat()}
        due_runs = {"state": {"type": {"any_": ["SCHEDULED"]}}, "expected_start_time": soon}
        return not service.post("/flow_runs/count", flow_runs=due_runs) and not unfinished_runs(
            service
        )

    with suppress(AssertionError):
        wait_for(lambda: all(map(has_looked, stores)), _SETTLE_SECONDS)
    pause_agents()
    with suppress(AssertionError):
        wait_for(lambda: not any(map(due.has_unsent, stores)), _RETRY_SECONDS)
    with suppress(AssertionError):
        wait_for(is_quiet, _SETTLE_SECONDS)
