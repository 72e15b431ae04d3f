"""What single watches keep on the way, and that whatever they lose is listed."""

import json
import zipfile

import pytest

from lookout.app.importing.keys import holds_a_key
from lookout.app.importing.rules import xpath_as_css
from lookout.app.operations.importing import import_watches

URL = "https://acme.example/app"


@pytest.fixture
def carry(workspace, tmp_path):
    """Gives the pages that were written, and the reasons that were listed."""

    def carry(kind, content):
        file = tmp_path / "watches"
        if isinstance(content, str):
            file.write_text(content)
        else:
            with zipfile.ZipFile(file, "w") as archive:
                for name, held in content.items():
                    archive.writestr(name, held if isinstance(held, str) else json.dumps(held))
        result = import_watches(workspace, kind, file)
        assert "hunter2" not in repr(result)
        pages = [p for one in result.agents for p in workspace.agent(one.name).access.pages.root]
        return pages, " ".join(remark.reason for remark in (*result.changed, *result.left_out))

    return carry


def stepping(*steps):
    keys = ("operation", "selector", "optional_value")
    return {"url": URL, "browser_steps": [dict(zip(keys, step, strict=False)) for step in steps]}


def test_browser_steps_become_clicks_and_a_wait(carry):
    watch = stepping(
        ("Goto site",),
        ("Click element if exists", "#cookies"),
        ("Wait for text", None, "Plans"),
        ("Click element", "//button[@id='more']"),
        ("Click element containing text", None, "Annual"),
        ("Wait for seconds", None, "3"),
        ("Wait for text", None, "per year"),
        ("Remove elements", ".chat"),
    )
    [page], listed = carry("changedetection", {"a/watch.json": watch})
    assert (page.render, page.click) == ("browser", ("button#more", "text=Annual"))
    assert (page.wait_for, page.exclude) == ("text=per year", (".chat",))
    assert "Click element if exists" in listed


def test_a_watch_that_logs_in_is_left_out(carry):
    watch = stepping(("Enter text in field", "#password", "hunter2"))
    pages, listed = carry("changedetection", {"a/watch.json": watch})
    assert pages == []
    assert "only clicks and waits" in listed


def test_watches_that_differ_in_a_click_or_a_route_stay_apart(carry):
    watches = [stepping(("Click element", name)) for name in ("#month", "#year")]
    watches += [{"url": f"{URL}#/{n}", "fetch_backend": "html_webdriver"} for n in "ab"]
    files = {f"{n}/watch.json": watch for n, watch in enumerate(watches)}
    pages, _ = carry("changedetection", files)
    assert [page.url.removeprefix(URL) for page in pages] == ["", "", "#/a", "#/b"]
    assert carry("changedetection", files)[0] == []


def test_data_needs_no_browser_though_the_other_tool_used_one(carry):
    files = {
        "changedetection.json": {"settings": {"application": {"fetch_backend": "html_webdriver"}}},
        "a/watch.json": {"url": f"{URL}.pdf"},
        "b/watch.json": {"url": URL, "include_filters": ["json:$.plans[*].price", "jq:.stock"]},
    }
    pages, _ = carry("changedetection", files)
    assert [(page.render, page.select) for page in pages] == [
        (None, None),
        (None, "$.plans[*].price, .stock"),
    ]


@pytest.mark.parametrize(
    ("path", "is_listed"), [("/shop/kettle", True), ("/api/v1/kettle", False), ("/a.json", False)]
)
def test_a_json_path_on_what_may_be_a_page_is_listed(carry, path, is_listed):
    watch = {"url": f"https://acme.example{path}", "include_filters": ["json:$..price"]}
    _, listed = carry("changedetection", {"a/watch.json": watch})
    assert ("inside an HTML page" in listed) is is_listed


@pytest.mark.parametrize(
    ("path", "fields"),
    [
        ("//item/title/text()", "title"),
        ("//entry/summary | //entry/link", "text, link"),
        ("//item", None),
    ],
)
def test_a_selector_into_a_feed_becomes_its_fields(carry, path, fields):
    job = f"url: https://acme.example/feed.xml\nfilter: [{{xpath: '{path}'}}]"
    [page], _ = carry("urlwatch", job)
    assert page.select == fields


def test_tags_by_pattern_and_header_files_are_carried_and_extra_tags_listed(carry, workspace):
    files = {
        "t/tag.json": {"title": "Läden"},
        "u/tag.json": {"title": "B", "url_match_pattern": "*ACME*", "include_filters": ["main"]},
        "a/watch.json": {"url": URL, "tags": ["t"]},
        "a/headers.txt": "# mine: all\r\nX-Key: hunter2\r\n",
    }
    [page], listed = carry("changedetection", files)
    assert (workspace.agent_names(), page.select) == (["läden"], "main")
    assert list(page.headers) == ["X-Key"]
    assert "1 more of its tags" in listed


def test_a_browser_job_keeps_its_wait_and_user_agent(carry):
    job = f"navigate: {URL}\nwait_for: .price\nuseragent: Mine\nwait_until: load"
    [page], listed = carry("urlwatch", job)
    assert (page.wait_for, page.headers, listed) == (".price", {"User-Agent": "Mine"}, "")


@pytest.mark.parametrize(
    ("filters", "selected", "lost"),
    [
        ("[pdf2text, strip]", [None], ""),
        ("[{jq: '.plans[]'}, {jq: {query: .price}}, format-json]", [".plans[] | .price"], "JSON"),
        ("[html2text, {grep: Price}]", [None], "`grep`"),
        ("[{pdf2text: {password: hunter2}}]", [], "password"),
        ("[{jq: 'map(.a) | add'}]", [], "more than follow a path"),
        ("[{css: script}, {jq: .a}]", [], "inside a page"),
        ("[ocr]", [], "images"),
    ],
)
def test_a_filter_is_carried_or_listed(carry, filters, selected, lost):
    pages, listed = carry("urlwatch", f"url: {URL}\nfilter: {filters}")
    assert [page.select for page in pages] == selected
    assert lost in listed if lost else not listed


@pytest.mark.parametrize(
    ("xpath", "css"),
    [
        ("//div[contains(@class, 'price')]/text()", 'div[class*="price"]'),
        ("//*[starts-with(@id,'p')]//li[last()]", '[id^="p"] li:last-of-type'),
        ("//h1 | //a[@download]", "h1, a[download]"),
    ],
)
def test_an_xpath_becomes_its_twin(xpath, css):
    assert xpath_as_css(xpath) == css


@pytest.mark.parametrize(
    "rest",
    [
        "/feed/0f3a9c1b7d4e8f60a1b2c3d4e5f60718.xml",
        "/ping/3f2a9c1b-7d4e-4f60-a1b2-c3d4e5f60718",
        "/a?k=9x8w7v6u5t4s3r2q",
        "/bot1:AbC-dEf_gH1-jKl_mN2-pQr/x",
        "/api/key/abc123/prices",
        "/go?to=https%3A%2F%2Fa.example%2F%3Ftoken%3Dabc",
        "/app#access_token=abc",
    ],
)
def test_a_key_is_recognised(rest):
    assert holds_a_key(rest)


@pytest.mark.parametrize(
    "rest",
    [
        "/news/2026/05/01/Annual-Report-2026-Is-Out",
        "/dp/B08N5WRWNW?keywords=usb&author=ann",
        "/wiki/InternationalBusinessMachines",
        "/annualreport2026.pdf",
        "/docs/token/overview",
        "/tv/55-4k-120hz-3d-2x-hdmi-5ghz",
    ],
)
def test_an_ordinary_address_holds_no_key(rest):
    assert not holds_a_key(rest)


def test_a_name_that_repeats_a_key_is_not_shown(carry):
    address = "acme.example/hunter2AbCdEfGhIjKlMnOp"
    assert carry("urlwatch", f"name: Feed at {address}\nurl: https://{address}")[0] == []
