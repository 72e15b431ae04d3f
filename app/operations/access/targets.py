"""What a row can point at, and what each of its levels means."""

from dataclasses import dataclass
from typing import Literal

from ....core.errors import UsageError

OFF = "off"
AS_LISTED = "listed"  # an MCP grant with no level: only the tools and calls that it names


@dataclass(frozen=True)
class Level:
    value: str
    name: str
    meaning: str


@dataclass(frozen=True)
class Scoping:
    key: str  # of the list, in the row
    noun: str
    example: str
    without: str  # what the row amounts to with no scope


@dataclass(frozen=True)
class Target:
    row: str
    title: str
    kind: Literal["pages", "connection", "capability"]
    about: str
    levels: tuple[Level, ...] = ()  # besides off, narrowest first
    scoping: Scoping | None = None
    server: str = ""

    @property
    def key(self) -> str:
        return f"{self.row}:{self.server}" if self.server else self.row


def _capability(row: str, title: str, about: str, *levels: tuple[str, str, str]) -> Target:
    return Target(row, title, "capability", about, tuple(Level(*level) for level in levels))


PAGES = Target(
    "pages",
    "Web pages",
    "pages",
    "Read on every run and compared with the last time. Feeds, data files and PDFs work too.",
    scoping=Scoping("", "page", "https://example.com/pricing", ""),
)

SLACK = Target(
    "slack",
    "Slack",
    "connection",
    "Watches channels. It never posts.",
    (
        Level("read", "Read", "Reads messages, and keeps none of their text."),
        Level("capture", "Capture", "Reads messages, and keeps them to quote and search."),
    ),
    Scoping(
        "channels",
        "channel",
        "#channel-name",
        "Unscoped, it watches nothing, and its tools reach every channel that the token can see.",
    ),
)

NOTION = Target(
    "notion",
    "Notion",
    "connection",
    "Watches pages and databases. It never writes.",
    (Level("read", "Read", "Reads pages and databases."),),
    Scoping(
        "pages",
        "Notion page",
        "Link to a page or database",
        "Unscoped, it watches nothing, and its tools reach every page that the token can see.",
    ),
)

CAPABILITIES = (
    _capability(
        "web",
        "Web search",
        "Public pages beyond those that it watches.",
        ("on", "On", "Searches the web and opens public pages. The provider sees its queries."),
    ),
    _capability(
        "knowledge",
        "Knowledge base",
        "Your team's documents.",
        ("read", "Read", "Searches and reads your team's documents."),
        ("update", "Update", "Reads and edits your team's documents."),
        ("create", "Create", "Reads, edits, adds, moves and deletes your team's documents."),
    ),
    _capability(
        "brains",
        "Brains",
        "Its memories of earlier runs.",
        ("read", "Read", "Recalls its memories of earlier runs."),
        ("write", "Write", "Recalls, saves and changes its own memories."),
    ),
    _capability(
        "history",
        "History",
        "Its own past changes and reports.",
        ("read", "Read", "Looks up its own past changes and reports."),
    ),
    _capability(
        "insights",
        "Insights",
        "Themes that recur in what was captured.",
        ("read", "Read", "Reads the themes that recur in what was captured."),
    ),
    _capability(
        "goals", "Goals", "What your team works toward.", ("read", "Read", "Reads your goals.")
    ),
    _capability(
        "skills",
        "Skill drafting",
        "New skills, for you to review.",
        ("author", "Author", "Drafts new skills for you to review."),
    ),
    _capability(
        "shell",
        "Shell",
        "Commands, and the scripts of its skills.",
        ("sandbox", "Sandbox", "Runs commands in a sandbox."),
        ("host", "This machine", "Also runs commands on the real machine, asking each time."),
    ),
)


def server_target(server: str) -> Target:
    return Target(
        "mcp",
        server,
        "connection",
        "An MCP server of this workspace.",
        (
            Level(AS_LISTED, "As listed", "Uses only the tools and calls that its file names."),
            Level("read", "Read", "Uses the tools that the server marks read-only."),
            Level("write", "Write", "Also uses tools that change things, and can send data out."),
        ),
        Scoping(
            "watch",
            "watched call",
            "Read-only tool to watch",
            "Unscoped, it watches nothing, and keeps the tools of its level.",
        ),
        server,
    )


def target_of(key: str) -> Target:
    row, _, server = key.partition(":")
    if row == "mcp" and server:
        return server_target(server)
    for target in (PAGES, SLACK, NOTION, *CAPABILITIES):
        if target.key == key:
            return target
    raise UsageError("the access list has no such row")


def narrowest(target: Target) -> str:
    return next((level.value for level in target.levels if level.value != AS_LISTED), OFF)
