"""Every page, on a workspace full of secrets and markup. test_door.py has sign-in and tokens."""

import json
import logging
import re
from datetime import UTC, datetime, timedelta
from html import escape

import pytest

from lookout.agents.history import store_of
from lookout.agents.insights.describing import described
from lookout.app.console.app import PAGES
from lookout.app.operations.dreams import give_feedback
from lookout.memory import brains, insights, signals
from lookout.memory.insights import Insight, InsightStore
from lookout.memory.signal import Captured, Signal
from support.console import PASSWORD
from support.delivering import run_and_send
from support.dreaming import dream, dreams_of
from support.model import FakeModel, Refusal, call, complete, finding
from support.proposing import propose
from support.watching import page
from support.workspaces import write_agent

MARKUP = "\"'></textarea></title><planted planted=1>"
SECRET = re.compile(r"s3cret\w+", re.I)  # each says where it was put


@pytest.fixture
def model():
    with FakeModel() as model:
        yield model


@pytest.fixture
def seeded(workspace, site, watcher, model, console, caplog):
    """Gives a value for each parameter of a route."""
    caplog.set_level(logging.INFO, "lookout")
    watcher.now = datetime.now(UTC) - timedelta(days=1)
    _define(workspace, site, model)
    for price in (20, 25):
        echo = "Signed in with s3cretInQuery, s3cretInHeader, s3cretInCookie and s3cretInEnv."
        text = f"<p>Pro {escape(MARKUP)} costs ${price}. {echo} <a href='#more'>More</a></p>"
        site.put("/p", page(f"<h2>{escape(MARKUP)}</h2>", text, heading=escape(MARKUP)))
        model.script(Refusal(400, MARKUP))  # so the digest writes this one
        run_and_send(watcher, "plain")
        model.script(
            call("page_read", page=site.url("/p?plan=pro")),
            lambda asked: complete(finding(MARKUP, *re.findall(r"^e\d+", asked.text, re.M))),
        )
        run_and_send(watcher, "acme")
    asked = json.dumps(model.requests)
    with store_of(workspace, "acme").writing() as transaction:
        memory = brains.save(transaction, MARKUP, MARKUP, [MARKUP], by="agent").memory
        said = [
            Signal("slack:#a", f"k{n}", "C1", MARKUP, False, MARKUP, watcher.now, None, "", MARKUP)
            for n in range(3)
        ]
        signals.apply(transaction, Captured(said))
        change = transaction.tuples("SELECT id, run, report FROM evidence WHERE event = 'change'")[
            0
        ]
    with InsightStore(workspace.data_dir).writing() as transaction:
        insights.put(transaction, described(Insight("iabcdef", "", "", 0, ""), said, watcher.now))
    give_feedback(workspace, "acme", change[2], None, MARKUP)
    dreams_of(model, diary=MARKUP)
    propose(workspace, "create", "made.md", text=MARKUP)
    console.submit(console.get("/approvals"), "Allow")
    return asked, {
        **dict(zip(("number", "run", "report"), change, strict=True)),
        "name": "acme",
        "provider": "slack",
        "skill_id": "own",
        "insight_id": "iabcdef",
        "memory_id": memory.id,
        "dream_id": dream(watcher).id,
        "proposal_id": propose(workspace, "create", "a.md", text=MARKUP).id,
    }


def _define(workspace, site, model):
    pages = [
        {
            "url": site.url("/p?token=s3cretInQuery&plan=pro"),
            "headers": {"X-Api-Key": "s3cretInHeader", "Authorization": {"env": "ACME"}},
            "cookies": {"session": "s3cretInCookie"},
        },
        {"url": site.url("/gone?api_key=s3cretOfFailing"), "label": MARKUP},
        site.url("/private-s3cretInThePath0123/feed"),
    ]
    hooks = [{"webhook": site.url("/s3cretOfHook")}, {"slack_webhook": {"env": "HOOK"}}]
    access = {"pages": pages, "knowledge": "create"}
    agent = {"brief": MARKUP, "access": access, "report": {"deliver": [*hooks, {"folder": "out"}]}}
    write_agent(workspace, "acme", agent | {"skills": ["own"]})
    write_agent(workspace, "plain", agent)
    mcp = {"hub": {"watch": [{"tool": "list", "arguments": {"token": "s3cretInArgument"}}]}}
    own_model = {"name": "m", "base_url": site.url("/v1?key=s3cretOfOwnModel")}
    write_agent(workspace, "unrun", {"brief": "x", "model": own_model, "access": {"mcp": mcp}})
    login = site.url().replace("//", "//ann:s3cretAsPassword@")
    write_agent(workspace, "login", {"brief": "x", "access": {"pages": [login]}})
    write_agent(workspace, "torn", 'brief: x\nreport: {deliver: [{webhook: "s3cretInBadYaml}\n')
    model.connect(workspace)
    settings = workspace.root / "lookout.yaml"
    hub = {"url": site.url("/mcp?key=s3cretOfServer"), "headers": {"X-Key": "s3cretServerHeader"}}
    files = {
        "lookout.yaml": f"{settings.read_text()}\nmcp: {json.dumps({'hub': hub})}\n",
        ".env": f"ACME=s3cretInEnv\nHOOK={site.url('/s3cretEnvHook')}\nNOTION_TOKEN=s3cretNotion\n",
        "goals.yaml": json.dumps({"goals": [{"title": MARKUP, "description": MARKUP}]}),
        "agents/acme/SOUL.md": MARKUP,
        "skills/own/SKILL.md": f"---\nname: own\ndescription: {json.dumps(MARKUP)}\n---\n{MARKUP}",
    }
    for name, text in files.items():
        (workspace.root / name).parent.mkdir(parents=True, exist_ok=True)
        (workspace.root / name).write_text(text)


def test_no_secret_leaves_and_no_text_becomes_markup(workspace, site, seeded, console, caplog):
    asked, values = seeded
    routes = [one.path for router in PAGES for one in router.routes if "GET" in one.methods]
    first_write = values | {"number": 1}
    paths = [one.format(**first_write if "/writes/" in one else values) for one in routes]
    answers = {path: console.get(path) for path in paths}
    assert [path for path, answer in answers.items() if answer.is_error] == []
    for name in ("plain", "unrun", "login", "torn"):
        for route in (one for one in routes if one.startswith("/agents/{name}")):
            answers[route.format(name=name)] = console.get(route.format(name=name))
    for path in answers["/reports"].tree.xpath("//a[@class='title']/@href"):
        answers[path] = console.get(path)

    delivered = [path for path in (workspace.root / "out").rglob("*") if path.is_file()]
    sent = {path: answer.text for path, answer in answers.items()}
    sent |= {path.name: path.read_text() for path in delivered}
    sent |= {"the model": asked, "the log": caplog.text}
    assert {
        where: {*SECRET.findall(text)} for where, text in sent.items() if SECRET.search(text)
    } == {}
    assert not any(PASSWORD in text for text in sent.values())
    for path, answer in answers.items():
        assert answer.status_code < 500, path
        assert not answer.tree.xpath("//planted | //*[@planted]"), path

    # What was planted did travel.
    assert delivered and "Signed in with" in asked
    assert any("token=s3cretInQuery" in one.path for one in site.requests)
    assert sum(MARKUP in answer.words for answer in answers.values()) > len(routes) / 2
