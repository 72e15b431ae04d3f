"""Each parser as a function of one text, with samples to start from and the code that it runs."""

import asyncio
import json
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache, partial
from io import BytesIO
from pathlib import Path
from zipfile import ZipFile

from lookout.agents.definition import AgentDefinition
from lookout.agents.loading import load_text
from lookout.agents.loading.editing import Draft
from lookout.agents.markdown import to_markdown
from lookout.agents.settings import Settings
from lookout.agents.skills.allowed import read_entry
from lookout.agents.skills.front_matter import with_wording
from lookout.agents.skills.parsing import parse_skill
from lookout.app.importing.agent_file import page_entry
from lookout.app.importing.changedetection import read_changedetection
from lookout.app.importing.pages import SecretNames, page_of
from lookout.app.importing.url_list import read_url_list
from lookout.app.importing.urlwatch import read_urlwatch
from lookout.app.importing.watch import CannotCarry
from lookout.app.operations.moments import parse_moment
from lookout.app.operations.schedule_words import describe
from lookout.connectors.delivery.html import to_html
from lookout.connectors.delivery.slack_blocks import to_parts
from lookout.connectors.delivery.text import to_text
from lookout.connectors.notion.ids import find_id, title_in
from lookout.connectors.notion.pages import page_blocks
from lookout.connectors.notion.values import Ignoring
from lookout.connectors.slack.rendering import render
from lookout.connectors.web import compare, keys
from lookout.connectors.web.addresses import canonical_url, complete_url, linkable_url
from lookout.core import limits
from lookout.memory.document import Document, Line, Piece
from lookout.memory.search.terms import query_terms

ROOT = Path(__file__).parents[2]
sys.path.insert(0, str(ROOT / "tests"))
from support import documents, pages  # noqa: E402

NOW = datetime(2027, 3, 27, 12, tzinfo=UTC)
SCRATCH = Path("input")  # the fuzzer works in a temporary folder


@dataclass(frozen=True)
class Target:
    read: Callable[[str], object]
    samples: list[str]
    code: str  # globs; the texts in these files, tests among them, are mixed into the samples
    longest: int = 200_000  # what a limit lets through to the parser


def source(content_type, code, *samples):
    """Compared with a sample both ways, and with itself as history, so that all stages run."""

    def read(text):
        known, body = samples[0].encode(), text.encode()
        edited = body.replace(b"e", b"o").replace(b"1", b"2")
        compare([known, body, edited], url=pages.URL, content_type=content_type)

    return Target(read, list(samples), code)


def selecting(select):
    for body, content_type in ((JSON, "application/json"), (CSV, "text/csv"), (RSS, "text/xml")):
        captures = [body.encode(), body.replace("1", "2").encode()]
        compare(captures, url=pages.URL, content_type=content_type, select=select)
        compare(captures, url=pages.URL, content_type=content_type, exclude=[select])


def office(content, part):
    """Damage to the zip itself stops at its checksum, so the XML inside is what varies."""

    def read(text):
        compare([content, documents.with_part(content, part, lambda _: text.encode())], url="")

    with ZipFile(BytesIO(content)) as archive:
        return Target(read, [archive.read(part).decode()], "connectors/documents/*.py")


def pdf_bytes(text):
    compare([text.encode("latin-1", "replace")], url=pages.URL, content_type="application/pdf")


def pdf_text(text):
    lines = text.encode("ascii", "replace").decode().split("\n")
    compare([documents.pdf(lines[::2], lines[1::2], footer="Page {page}")], url=pages.URL)


def edit_definition(text):
    SCRATCH.write_bytes(text.encode())
    draft = Draft(SCRATCH, AgentDefinition)
    draft.put(("brief",), text[-60:])
    draft.add_item(("access", "pages"), {"url": "https://new.example/", "label": "New: one"})
    draft.remove_key(("schedule",))
    draft.save()


def read_skill(text):
    text = text.replace("\r", "\n")
    try:
        written = parse_skill(text, "pricing")
    except ValueError:  # its way to refuse
        return
    for entry in written.allowed_tools or ():
        read_entry(entry).admits("git status")
    with_wording(text, "Other words: these.", "Another body.")


def importing(reader, write=lambda text: SCRATCH.write_bytes(text.encode())):
    def read(text):
        write(text)
        names = SecretNames(())
        for watch in reader(SCRATCH):
            with suppress(CannotCarry):
                page_entry(page_of(watch, names), watch.notes)

    return read


def write_backup(text):
    with ZipFile(SCRATCH, "w") as archive:
        archive.writestr("one/watch.json", text)


def slack_text(text):
    async def name_of(_):
        return "Ada"

    block = {"type": "section", "text": {"type": "mrkdwn", "text": text[::2]}}
    attachment = {"title": text[:40], "title_link": text[-40:], "text": text}
    message = {"text": text, "bot_id": "B1", "blocks": [block], "attachments": [attachment]}
    asyncio.run(render(message, name_of))


def notion_text(text):
    rich = [{"type": "text", "plain_text": text, "href": text, "text": {"content": text}}]
    children = [
        {"id": kind, "type": kind, kind: {"rich_text": rich, "caption": rich, "url": text}}
        for kind in ("heading_1", "paragraph", "to_do", "code", "toggle", "bookmark")
    ]
    properties = {"Name": {"type": "title", "title": rich}, text: {"type": "url", "url": text}}
    page_blocks({"object": "page", "properties": properties, "children": children}, Ignoring())
    find_id(text)
    with suppress(ValueError):  # its way to refuse
        title_in(text)


def report_markup(text):
    styles = ("plain", "strong", "quiet", "code", "removed", "added", "link")
    pieces = tuple(Piece(text, style, text if style == "link" else "") for style in styles)
    document = Document(text, (Line("heading", pieces[:1]), Line("item", pieces)))
    for write in (to_markdown, to_html, to_text):
        write(document)
    for part in to_parts(document, "agent", "in the thread"):
        part.bodies("delivery")


def read_url(text):
    try:
        url = complete_url(text)
    except ValueError:  # its way to refuse
        return
    for read in (canonical_url, linkable_url, keys.masked, keys.keyless, keys.spellings_of_keys):
        read(url)


HTML = pages.page(
    pages.PROSE
    + pages.table(("Plan", "Price"), ("Team", "$10"), ("Pro", "$21"))
    + '<h2 id="a">News</h2><ol start="1"><li>Updated 1 March 2027, 10:15</li></ol><pre>a\n b</pre>'
    + '<table><tr><td colspan="2" rowspan="2">1<td>e<tr><td>2</table><dl><dt>Seats<dd>1</dl>'
    + '<p style="display: none" class="note">See <a href="/e?id=1&utm_source=e">the terms</a>'
    + '<img src="e1.png" alt="Chart"><del>$12</del> 3 hours ago</p><select><option>1</select>',
    top=f"<nav>{pages.links('Home', 'Prices')}</nav>",
    bottom="<footer>© 2021 Acme</footer>",
)
MARKDOWN = "# Prices\n\nTeam is **$10**, see [terms](/e1).\n\n- one\n  - two\n\n> e\n\n| a | b |\n"
MARKDOWN += "|---|---|\n| e | 1 |\n\n```\ncode\n```\n"
JSON = json.dumps(
    {
        "updated": "2027-03-01T10:15:00Z",
        "plans": [{"id": n, "name": f"Team {n}", "price": 1.5, "tags": ["e"]} for n in (1, 3, 4)],
    }
)
CSV = 'id,name,price,day\n1,Team,"1,000",2027-03-01\n3,Pro,21,2027-03-02\n4,Free,0,2027-03-04\n'
XML = '<?xml version="1.0"?><plans xmlns:e="urn:e"><plan id="1"><e:name>Team</e:name>1</plan>'
XML += '<plan id="3"><![CDATA[Pro]]> &amp; e</plan></plans>'
RSS = '<rss version="2.0"><channel><title>News</title><item><guid>7</guid><title>Release 1</title>'
RSS += "<link>https://a.example/1</link><pubDate>Mon, 01 Mar 2027 10:15:00 GMT</pubDate>"
RSS += "<description>&lt;p&gt;Seven new things&lt;/p&gt;</description></item></channel></rss>"
ATOM = '<feed xmlns="http://www.w3.org/2005/Atom"><entry><id>7</id><title type="html">One</title>'
ATOM += (
    '<link href="/1"/><updated>2027-03-01T10:15:00Z</updated><content>1</content></entry></feed>'
)
JSON_FEED = '{"version": "https://jsonfeed.org/version/1.1", "items": [{"id": "7", "url": "/1", '
JSON_FEED += '"content_html": "<p>One</p>", "date_published": "2027-03-01T10:15:00Z"}]}'
AGENT = """\
brief: |
  Watch prices.
schedule: "0 9 * * 1"  # weekly
groups: [market]
access:
  web: on
  pages:
    - https://a.example/
    - {url: "https://b.example/", select: main, ignore: ["Offer .*"], headers: {A: {env: KEY}}}
  slack: {level: read, channels: ["#sales"]}
  notion: {pages: ["https://www.notion.so/Plan-0123456789abcdef0123456789abcdef"]}
report:
  deliver:
    - {email: [team@example.com], schedule: "0 8 * * 1-5", only: [price]}
"""
SETTINGS = """\
timezone: Europe/Berlin
model: {name: mine, base_url: "http://127.0.0.1:11434/v1"}
email: {host: smtp.example.com, port: 587, tls: starttls, from: lookout@example.com}
groups:
  market: {deliver: [{slack: "#product", schedule: "0 9 * * 1"}]}
"""
SKILL = """\
---
name: pricing
description: >
  Reads "prices": all of them.
allowed-tools: [Read, "Bash(git status:*)", mcp__crm__find]
metadata: {model: 'small'}  # cheap
---
# Pricing

Compare the plans.
"""
URLWATCH = """\
name: Prices
url: https://a.example/?key=1
headers: {Accept: text/html}
filter:
- xpath: //div[@id="a"]/p[1]
- css: {selector: main, exclude: .ad}
- grepi: Ad \\d+
- re.sub: {pattern: 'x+', repl: ''}
---
url: https://b.example/
filter: [{jq: '.plans[].name'}, html2text]
"""
WATCH = json.dumps(
    {
        "url": "https://a.example/",
        "title": "Prices",
        "include_filters": ["//div[@id='a']", "json:$.plans[*]"],
        "subtractive_selectors": [".ad"],
        "ignore_text": ["Ad", "/\\d+ ago/i"],
        "time_between_check": {"hours": 1, "minutes": 30},
        "time_between_check_use_default": False,
        "headers": {"Cookie": "a=1"},
        "browser_steps": [{"operation": "Click element", "selector": "#go"}],
    }
)


@cache
def targets():
    web = "connectors/web/[amorstw]*.py connectors/comparison/*.py tests/connectors/web/test_co*.py"
    data = "connectors/formats/*.py tests/connectors/formats/*.py"
    yaml = "agents/loading/*.py tests/agents/loading/*.py"
    imports = "app/importing/*.py tests/app/importing/*.py"
    rows = [["Plan", "Price"], ["Team", 10], ["Pro", "=B2*2"]]
    word = documents.word("# Prices", "Team is $10.", [["Plan", "Price"], ["Team", "10"]])
    deck = documents.slides(("Prices", "Team is $10."))
    printed = "# Prices\nTeam costs $10 a month, and is re-\nnewed each year.\n1. Seats\nPage 1"
    return {
        "html": source("text/html", web, HTML),
        "markdown": source("text/markdown", web, MARKDOWN),
        "text": source("text/plain", web, MARKDOWN, CSV),
        "json": source("application/json", data, JSON),
        "csv": source("text/csv", data, CSV),
        "xml": source("application/xml", data, XML),
        "feeds": source("", data, RSS, ATOM, JSON_FEED),
        "paths": Target(
            selecting,
            ["$.plans[?(@.id == 1)].name, ..tags[0:2]", "plans[*]['price']", "name, price"],
            "connectors/formats/paths.py tests/connectors/formats/test_json.py",
            limits.PAGE_OPTION_CHARACTERS,
        ),
        "word": office(word, "word/document.xml"),
        "excel": office(documents.excel(Prices=rows), "xl/worksheets/sheet1.xml"),
        "slides": office(deck, "ppt/slides/slide1.xml"),
        "pdf": Target(pdf_bytes, [documents.pdf(printed.split("\n")).decode("latin-1")], data),
        "pdf-text": Target(pdf_text, [printed], "connectors/documents/*.py", 20_000),
        "agent": Target(partial(load_text, model=AgentDefinition), [AGENT], yaml, 128_000),
        "settings": Target(partial(load_text, model=Settings), [SETTINGS], yaml, 128_000),
        "editor": Target(edit_definition, [AGENT], yaml),
        "skill": Target(read_skill, [SKILL], "agents/skills/*.py tests/agents/skills/test_read*"),
        "schedule": Target(
            lambda text: describe(text, "Europe/Berlin", NOW),
            ["*/5 9-17 1,15 jan-mar mon-fri", "30 2 * * 0", "@daily"],
            "agents/schedule.py tests/agents/test_schedule.py",
        ),
        "urlwatch": Target(importing(read_urlwatch), [URLWATCH], imports),
        "changedetection": Target(importing(read_changedetection, write_backup), [WATCH], imports),
        "url-list": Target(importing(read_url_list), ["- https://a.example/ a, b # c\n"], imports),
        "slack": Target(
            slack_text,
            ["<@U1> see <https://a.example|this> in <#C1|sales> &amp; <!subteam^S1>"],
            "connectors/slack/*.py",
        ),
        "notion": Target(
            notion_text,
            ["https://www.notion.so/a/Plan-0123456789abcdef0123456789abcdef?p=1&v=2#3"],
            "connectors/notion/*.py",
        ),
        "report": Target(
            report_markup,
            ["https://a.example/(1) *Team* is `$10` <b> & @here", MARKDOWN],
            "connectors/delivery/*.py agents/markdown.py",
        ),
        "terms": Target(query_terms, ["Acme's v1.2 costs $1,000 価格 café"], "memory/search/*.py"),
        "url": Target(
            read_url,
            ["https://bücher.example:8080/a/../b%20c?api_key=a1B2c3D4e5F6g7H8&q=1#top", "[::1]/a"],
            "connectors/web/keys.py connectors/web/addresses.py tests/connectors/web/test_page.py",
            limits.URL_CHARACTERS,
        ),
        "dates": Target(
            lambda text: parse_moment(text, "Europe/Berlin", NOW).astimezone(UTC),
            ["2027-03-01 14:30:05+01:00", "1 March 2027 2pm", "3/4/27", "0001-01-01", "9999-12-31"],
            "app/operations/moments.py",
            1000,
        ),
    }
