"""samples/changedetection.zip was made by changedetection.io; its tokens are blanked.

samples/urls.yaml is a file that `urlwatch --list` accepts.
"""

import json
import re
import struct
import zipfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lookout.agents.definition import AgentDefinition
from lookout.agents.loading import load_text
from lookout.app.cli import main
from lookout.app.importing.agent_file import agent_text, page_entry
from lookout.app.importing.pages import SecretNames, page_of
from lookout.app.importing.rules import schedule_for
from lookout.app.importing.watch import Watch
from lookout.app.operations.importing import import_watches
from lookout.core import limits
from lookout.core.errors import UsageError

SAMPLES = Path(__file__).parent / "samples"
URL = "https://acme.example/"


@pytest.fixture
def bring(workspace, tmp_path):
    def bring(kind, text):
        (tmp_path / "list").write_text(text)
        return import_watches(workspace, kind, tmp_path / "list")

    return bring


def backup(folder, files):
    with zipfile.ZipFile(folder / "backup.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content if isinstance(content, str) else json.dumps(content))
    return folder / "backup.zip"


def pages(workspace):
    agents = map(workspace.agent, workspace.agent_names())
    return {page.label or page.url: page for agent in agents for page in agent.access.pages.root}


def kept(page, line):
    for pattern in page.ignore:
        line = re.sub(pattern, "", line)
    return line


def test_a_real_backup_keeps_its_rules_pauses_and_intervals(workspace):
    result = import_watches(workspace, "changedetection", SAMPLES / "changedetection.zip")
    assert {a.name: (a.schedule, a.paused) for a in result.agents} == {
        "rivals": ("*/30 * * * *", False),
        "rivals-paused": ("0 */3 * * *", True),
        "127-0-0-1": ("0 */3 * * *", False),
    }
    pricing = pages(workspace)["Pricing"]
    assert (pricing.select, pricing.exclude) == ("#plans, .faq", (".quote", "nav"))
    assert kept(pricing, "Hurry, OFFER ends in 3 days") == kept(pricing, "Our Visitors: 12!") == ""
    assert kept(pricing, "Visitors: welcome") == "Visitors: welcome"
    found = pages(workspace).values()
    assert [page.render for page in found].count("browser") == 1
    assert [(page.select or "")[:2] for page in found].count("$.") == 1
    assert result.left_out == []
    assert ["User-Agent" in remark.reason for remark in result.changed] == [True]


def test_urlwatch_jobs_keep_their_filters_and_the_rest_is_listed(workspace):
    result = import_watches(workspace, "urlwatch", SAMPLES / "urls.yaml")
    found = pages(workspace)
    assert {label: page.select for label, page in found.items()} == {
        "Pricing": "#plans",
        "Questions": "div#faq > ul:nth-of-type(2)",
        "Jobs": "#jobs",
        "Dashboard": None,
        "Stock": ".stock",
    }
    assert (found["Dashboard"].render, found["Dashboard"].wait_for) == ("browser", ".chart")
    assert kept(found["Pricing"], "The Offer ends soon") == ""
    assert kept(found["Pricing"], "The offer ends; 3 seats left") == "The offer ends; "
    assert workspace.agent("hiring-paused").paused
    assert [remark.watch.split(", ")[1] for remark in result.left_out] == ["Disk"]
    assert "`sort`" in workspace.agent_file("acme-example").read_text()


def test_a_second_import_adds_nothing_even_after_an_edit(workspace):
    import_watches(workspace, "urlwatch", SAMPLES / "urls.yaml")
    file = workspace.agent_file("acme-example")
    file.write_text(edited := file.read_text().replace("#plans", "main"))
    again = import_watches(workspace, "urlwatch", SAMPLES / "urls.yaml")
    assert (again.agents, len(again.already_watched), file.read_text()) == ([], 5, edited)


def test_a_list_fills_agents_of_ten_beside_those_that_exist(workspace, bring):
    bring("urls", f"{URL}a\n{URL}b")
    before = workspace.agent_file("acme-example").read_text()
    lines = ["\ufeff# mine", "", *(f"- acme.example/{n}" for n in range(12)), f"{URL}0#top", "URL"]
    result = bring("urls", "\r\n".join([*lines, f"{URL}c Rivals, EU", f"{URL}d,{URL}e"]))
    sizes = {agent.name: agent.pages for agent in result.agents}
    assert sizes == {"acme-example-2": 10, "acme-example-3": 2, "rivals": 1}
    assert (len(result.already_watched), len(result.left_out)) == (1, 2)
    assert workspace.agent_file("acme-example").read_text() == before


def test_an_older_backup_is_read_with_its_global_settings(workspace, tmp_path):
    older = {
        "settings": {
            "requests": {"time_between_check": {"days": 1}},
            "application": {"global_ignore_text": ["$5 (net)"], "tags": {"t": {"title": "Shops"}}},
        },
        "watching": {"a": {"url": URL, "tags": ["t"], "llm_intent": "Prices: only cuts"}},
    }
    import_watches(workspace, "changedetection", backup(tmp_path, {"url-watches.json": older}))
    agent = workspace.agent("shops")
    assert (agent.schedule, agent.brief) == ("0 9 * * *", "Prices: only cuts")
    assert kept(pages(workspace)[URL], "now $5 (net) each") == ""


def test_a_damaged_watch_or_rule_costs_only_itself(workspace, tmp_path):
    files = {
        "a/watch.json": "{",
        "b/watch.json": {"url": URL, "ignore_text": ["/(/", "ad"]},
        "c/watch.json": {"url": f"{URL}c", "include_filters": ["//a[contains(., 'x')]"]},
    }
    result = import_watches(workspace, "changedetection", backup(tmp_path, files))
    assert [remark.watch[:7] for remark in result.left_out] == ["watch a", "watch c"]
    assert len(pages(workspace)[URL].ignore) == len(result.changed) == 1


def test_secrets_are_neither_printed_nor_written(workspace, tmp_path, capfd):
    watches = [
        {"url": URL, "headers": {"X-Key": "hunter2", "Bad: hunter2": "", "User-Agent": "Mine"}},
        {"url": "https://ann:hunter2@acme.example/b", "title": "ann:hunter2@acme.example/b"},
        {"url": f"{URL}c?api_key=hunter2", "title": f"{URL}c?api_key=hunter2"},
        {"url": f"{URL}d#token=hunter2", "notification_urls": ["tgram://hunter2/1"]},
        {"url": f"{URL}hunter2AbCdEfGhIjKlMnOp/feed"},
        {"url": "ftp://ann:hunter2@acme.example"},
    ]
    file = backup(tmp_path, {f"{n}/watch.json": watch for n, watch in enumerate(watches)})
    command = ["-w", str(workspace.root), "import", "changedetection", str(file)]
    assert main([*command, "--dry-run", "--json"]) == 0
    planned = capfd.readouterr().out
    assert (len(json.loads(planned)["left_out"]), workspace.agent_names()) == (3, [])
    assert main(command) == 0
    written = workspace.agent_file("acme-example").read_text()
    assert "hunter2" not in (planned + "".join(capfd.readouterr()) + written).lower()
    assert "X-Key: {env: PAGE_ACME_EXAMPLE_X_KEY}" in written
    assert "User-Agent: Mine" in written


@pytest.mark.parametrize(
    ("offset", "value", "cause"),
    [(8, 1, "encrypted"), (10, 12, "Deflate"), (26, 30_000, "inflate to over"), (24, 9, "damaged")],
)
def test_an_unsafe_archive_is_refused_with_its_cause(workspace, tmp_path, offset, value, cause):
    file = backup(tmp_path, {"a/watch.json": " " * 5000})
    raw = bytearray(file.read_bytes())
    struct.pack_into("<H", raw, raw.index(b"PK\x01\x02") + offset, value)
    file.write_bytes(raw)
    with pytest.raises(UsageError, match=cause):
        import_watches(workspace, "changedetection", file)


ALIASES = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))


@pytest.mark.parametrize(
    ("kind", "text", "cause"),
    [
        ("urlwatch", ALIASES, "aliases"),
        ("urlwatch", "a: &a [*a]", "aliases"),
        ("urlwatch", "[" * 500, "nested"),
        ("urlwatch", "url: a\nurl: hunter2", ":2: this is not valid YAML"),
        ("urlwatch", "url: !!python/name:os.getcwd", "not valid YAML"),
        ("urls", "a" * (limits.IMPORT_LIST_BYTES + 1), "larger than"),
        ("urls", "a\n" * (limits.IMPORT_WATCHES + 1), "in parts"),
        ("urls", "\n", "no watches"),
        ("changedetection", "PK\x03\x04", "cut short"),
    ],
    ids=lambda value: value[:12],
)
def test_a_bad_file_is_refused_with_its_cause(workspace, bring, kind, text, cause):
    with pytest.raises(UsageError, match=cause) as raised:
        bring(kind, text)
    assert "hunter2" not in str(raised.value)
    assert workspace.agent_names() == []


def test_an_interval_that_cron_lacks_becomes_the_next_shorter():
    assert schedule_for(5 * 3600) == ("0 */4 * * *", False)
    assert schedule_for(10) == ("* * * * *", False)


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.text("aN1 \n\t'\"#:{}-\\é\x85", max_size=12))
def test_any_name_reads_back_as_it_was_written(name):
    page = page_of(Watch("line 1", URL, name), SecretNames([]))
    text = agent_text("a", "a list", "Brief", "0 * * * *", False, [page_entry(page, [])])
    assert load_text(text, AgentDefinition).access.pages.root == (page,)
