from datetime import UTC, datetime, timedelta

import pytest

from lookout.agents.history import store_of
from lookout.app.operations.dreams import recent_feedback
from lookout.core import limits
from lookout.memory import evidence
from lookout.memory.document import Document, Line, Piece
from lookout.memory.evidence import Evidence
from lookout.memory.reports import ReportRecord
from lookout.memory.runs import NoiseRecord, RunRecord
from support.console import PREFECT_URL
from support.watching import page
from support.workspaces import write_agent

MARKUP = "<img src=x onerror=alert(1)>"
START = datetime(2026, 3, 1, tzinfo=UTC)
AGENT = "brief: Prices.\naccess:\n  pages:\n    - https://acme.example/\n"


def store_reports(workspace, name, *texts, minute=0):
    records = [
        ReportRecord(
            f"{name}{n:03}",
            "run",
            START + timedelta(hours=n, minutes=minute),
            "digest",
            Document(f"{name} {n}", (Line("item", tuple(map(Piece, text.split("~")))),)),
        )
        for n, text in enumerate(texts)
    ]
    with store_of(workspace, name).writing() as transaction:
        transaction.insert("reports", records)


def store_evidence(workspace, *found, definition=AGENT):
    write_agent(workspace, "acme", definition)
    store_reports(workspace, "acme", MARKUP)
    usual = {"run": "run", "seen": START, "source": "s", "label": "Acme", "link": ""}
    usual |= {"event": "change", "report": "acme000"}
    with store_of(workspace, "acme").writing() as transaction:
        transaction.insert("runs", [RunRecord("run", "manual", START, START, "failed", MARKUP)])
        evidence.add(transaction, [Evidence(**usual | one) for one in found])


def texts(answer, path):
    return [node.text_content() for node in answer.tree.xpath(path)]


def every_title(console, **query):
    answer, found = console.get("/reports", **query), []
    while True:
        found += texts(answer, "//a[@class='title']")
        if not (older := answer.tree.xpath("//a[@rel='next']/@href")):
            return found
        answer = console.get(older[0])


def test_an_empty_inbox_leads_to_the_first_agent(console):
    assert console.get("/reports").tree.xpath("//main//a/@href") == ["/new"]


@pytest.mark.parametrize("held", [2, 1000])
def test_the_inbox_pages_through_all_agents_whatever_it_holds_in_memory(
    console, workspace, monkeypatch, held
):
    monkeypatch.setattr(limits, "INBOX_PAGE", 3)
    monkeypatch.setattr(limits, "INBOX_HELD", held)
    store_reports(workspace, "a", 'Größe "up" to ~$25~/mo', "plain", "up", "x", "GRÖSSE up")
    store_reports(workspace, "b", "x", "größe up", "x")  # at the same moments
    assert every_title(console) == ["a 4", "a 3", "b 2", "a 2", "b 1", "a 1", "b 0", "a 0"]
    assert every_title(console, agent="b") == ["b 2", "b 1", "b 0"]
    assert every_title(console, q="UP Größe") == ["b 1", "a 0"]
    assert every_title(console, q='"to $25/mo"') == ["a 0"]
    assert every_title(console, q="plain") == ["a 1"]  # also a word of every stored document
    assert every_title(console, q="%") == []


def test_search_marks_what_it_found_however_far_in(console, workspace):
    store_reports(workspace, "acme", "Filler words. " * 100 + f"A refund {MARKUP}")
    answer = console.get("/reports", q="acme refund")
    assert "refund" in texts(answer, "//mark")
    assert MARKUP in answer.words and not answer.tree.xpath("//main//img")


def test_the_inbox_follows_the_store(console, workspace):
    store_reports(workspace, "acme", "confidential")
    assert every_title(console, q="confidential") == ["acme 0"]
    with store_of(workspace, "acme").writing() as transaction:
        transaction.execute("DELETE FROM reports")
    assert every_title(console, q="confidential") == []


def test_a_damaged_store_is_named_and_hides_no_other(console, workspace):
    store_reports(workspace, "good", "x")
    store_reports(workspace, "bad", "x")
    store_of(workspace, "bad").path.write_bytes(b"rubbish" * 1000)
    answer = console.get("/reports")
    assert "the history of bad cannot be read" in answer.words
    assert texts(answer, "//a[@class='title']") == ["good 0"]


def test_wrong_addresses_are_explained(console, workspace):
    store_evidence(workspace)
    statuses = {
        "/reports?before=soon": 400,
        "/reports?agent=nobody": 400,
        f"/reports?q={'x' * 300}": 422,
        "/reports/acme/none": 404,
        "/reports/acme/acme000?page=0": 400,
        f"/reports/acme/acme000?page={10**30}": 200,
        "/reports/acme/changes/7": 404,
        f"/reports/acme/changes/{10**30}": 400,
        "/runs/acme/none": 404,
        "/runs/nobody/run": 400,
    }
    assert {path: console.get(path).status_code for path in statuses} == statuses


def test_a_report_shows_words_history_noise_and_its_run(console, workspace, site, watcher):
    write_agent(workspace, "acme", f"brief: Prices.\naccess:\n  pages:\n    - {site.url()}\n")
    results = []
    for n, price in enumerate((20, 25, 30), 2):
        site.put("/", page(f"Pro costs ${price} a month.", f"Updated {n} minutes ago"))
        results.append(watcher.run())
    first, last = (console.get(f"/reports/acme/{one.report.id}") for one in results[1:])

    assert texts(last, "//*[@id='evidence']//*[self::del or self::ins]") == ["$25", "$30"]
    assert texts(last, "//figure//dd") == ["$30", "$25", "$20"]
    heights = [float(y[:-1]) for y in last.tree.xpath("//figure//circle/@cy")]
    assert heights[1] < heights[0]
    assert not first.tree.xpath("//figure")  # what came later is not its history

    prefect = f"{PREFECT_URL}/runs/flow-run/{results[-1].run}"
    run = console.get(last.tree.xpath("//a[. = '1 change']/@href")[0])
    assert prefect in last.tree.xpath("//a/@href") and prefect in run.tree.xpath("//a/@href")
    assert texts(run, "//*[@id='noise']//dd") == ["Updated 3 minutes ago", "Updated 4 minutes ago"]


def test_outside_text_stays_text(console, workspace):
    marked = dict.fromkeys(("label", "section", "after"), MARKUP)
    store_evidence(workspace, marked | {"link": "javascript:alert(1)"})
    with store_of(workspace, "acme").writing() as transaction:
        transaction.insert("noise", [NoiseRecord("run", "s", MARKUP, MARKUP, "", MARKUP)])
    console.post("/reports/acme/acme000/feedback", text=MARKUP)
    for path in ("/reports/acme/acme000", "/runs/acme/run", "/reports/acme/changes/1"):
        answer = console.get(path)
        assert MARKUP in answer.words and not answer.tree.xpath("//main//img")
        assert "javascript:" not in answer.text


def test_long_lists_are_paged_and_long_texts_open_whole(console, workspace):
    start, end = "Same start. " * 500, " Same end." * 500
    long = {"before": f"{start}30 days{end}", "after": f"{start}14 days{end}"}
    store_evidence(workspace, long, *({"after": f"line {n}"} for n in range(limits.EVIDENCE_PAGE)))
    first = console.get("/reports/acme/acme000")
    assert texts(first, "//*[@id='change-1']//*[self::del or self::ins]") == ["30", "14"]
    assert start not in first.words
    whole = console.get(first.tree.xpath("//a[. = 'Show all of it']/@href")[0])
    assert texts(whole, "//dd") == [long["before"], long["after"]]
    second = console.get(first.tree.xpath("//a[@rel='next']/@href")[0])
    assert texts(second, "//ins") == [f"line {limits.EVIDENCE_PAGE - 1}"]


@pytest.mark.parametrize("level", ["capture", "read"])
def test_a_message_is_quoted_only_while_its_agent_captures(console, workspace, level):
    store_evidence(
        workspace,
        {"event": "posted", "section": "Ada", "after": "We lost the deal"},
        definition=f"brief: Deals.\naccess:\n  slack: {{level: {level}, channels: [deals]}}\n",
    )
    pages = ("/reports/acme/acme000", "/runs/acme/run", "/reports/acme/changes/1")
    for answer in map(console.get, pages):
        assert answer.status_code == 200
        assert ("lost the deal" in answer.text) == ("Ada" in answer.text) == (level == "capture")


def test_feedback_is_stored_and_a_refused_one_keeps_its_text(console, workspace):
    store_evidence(workspace)
    form = console.get("/reports/acme/acme000")
    assert console.submit(form, "Send feedback").status_code == 422
    essay = "x" * (limits.FEEDBACK_CHARACTERS + 1)
    refused = console.submit(form, "Send feedback", rating="useful", text=essay)
    assert refused.status_code == 422 and essay in refused.words
    saved = console.submit(refused, "Send feedback", text="More like this")
    assert "More like this" in saved.words
    [given] = recent_feedback(workspace, "acme", 5)
    assert (given.report, given.rating, given.text) == ("acme000", "useful", "More like this")
