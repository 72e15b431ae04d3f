import pytest

from lookout.app.operations.proof import snapshot_at
from support import documents
from support.formats import compared, rss, told
from support.workspaces import write_agent

SAMPLES = {
    "feed": lambda price: rss(1).replace("Fixes.", f"Pro is {price}."),
    "json": lambda price: f'{{"plan": "Pro", "price": {price}}}',
    "csv": lambda price: f"Plan,Price\nFree,0\nPro,{price}\nTeam,90\n",
    "pdf": lambda price: documents.pdf(["# Plans", f"Pro is {price}."]),
    "word": lambda price: documents.word("# Plans", f"Pro is {price}."),
    "excel": lambda price: documents.excel(Plans=[["Plan", "Price"], ["Pro", price]]),
    "slides": lambda price: documents.slides(("Plans", f"Pro is {price}.")),
}


@pytest.mark.parametrize("kind", SAMPLES)
def test_a_format_is_known_whatever_the_server_calls_it(kind):
    sides = [SAMPLES[kind](price) for price in (20, 25)]
    for label in ("application/octet-stream", "text/plain", "text/html", ""):
        [(_, before, after)] = told(*sides, content_type=label)
        assert "20" in before and after == before.replace("20", "25") and len(after) < 25


def test_a_page_about_a_file_is_still_a_page():
    sides = [f"<!doctype html><h1>Data</h1><p>{n} rows</p>" for n in (5, 6)]
    assert told(*sides, url="https://acme.example/blob/a.csv") == [("Data", "5 rows", "6 rows")]


def test_text_that_opens_with_a_bracket_is_text():
    assert told("[1] up", "[1] down", content_type="text/plain") == [("", "[1] up", "[1] down")]


def test_an_undeclared_table_may_shrink_to_one_row():
    found = told(SAMPLES["csv"](20), "Plan,Price\nPro,20\n", content_type="text/plain")
    assert [before for _, before, _ in found] == ["Plan: Free | Price: 0", "Plan: Team | Price: 90"]


def test_a_document_that_is_cut_short_is_named_by_its_address():
    found = compared(SAMPLES["word"](20)[:60], url="https://acme.example/Terms.DOCX?v=2")
    assert "Word file cannot be read" in found.error


def test_options_name_a_documents_headings():
    sides = [documents.word("# Fees", f"It is ${n}.", "# Staff", f"We are {n}.") for n in (5, 6)]
    for options in ({"select": "fees"}, {"exclude": ["Staff"]}, {"ignore": [r"are \d"]}):
        assert told(*sides, **options) == [("Fees", "It is $5.", "It is $6.")]


def test_a_run_watches_each_format_and_keeps_its_proof(site, workspace, watcher):
    kinds = ["feed", "json", "csv", "pdf"]
    pages = [site.url(f"/{kind}") for kind in kinds]
    write_agent(workspace, "acme", {"brief": "Watch prices.", "access": {"pages": pages}})
    for price, outcome in ((20, "baseline"), (25, "changed")):
        for kind in kinds:
            site.put(f"/{kind}", SAMPLES[kind](price))
        assert [source.outcome for source in watcher.run().sources] == [outcome] * 4
    assert "Plan: Pro | Price: 25" in snapshot_at(workspace, "acme", "/csv", watcher.now).text
