"""The demo: a sample site is edited, and a real agent runs after each edit."""

from collections.abc import Generator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from ...agents.results import RunResult
from ...agents.workspace import Workspace
from ...core.errors import LookoutError
from ...core.files import write_atomically
from ...memory.dreams import DreamRecord
from ...memory.runs import Status
from ..demo.pages import PATHS
from ..demo.site import SampleSite
from ..service.client import ServiceInfo
from ..service.lifecycle import temporary_service
from ..service.locks import sole_service
from ..service.supervised import Service, supervised_service
from .dreams import recent_dreams
from .running import follow, run_on

AGENT = "acme"
SECOND_AGENT = "acme-releases"


@dataclass(frozen=True)
class Scene:
    title: str
    story: str
    expected: Status
    edits: dict[str, Any] = field(default_factory=dict[str, Any])


SCENES = [
    Scene("The first run", "Lookout reads each page and keeps it as the baseline.", "success"),
    Scene(
        "A noisy edit",
        "Acme reorders its menu and rewords its cookie banner; a clock and a token move on.\n"
        "Every page's bytes differ, and none of it is worth your time.",
        "no_change",
        {
            "menu": ("Status", "Pricing", "Changelog"),
            "banner": "This site uses cookies. See our privacy notice.",
            "served_at": "10:02:51",
            "token": "b83d5e1f40c7",
        },
    ),
    Scene(
        "A price change",
        "Amid the same kind of noise, the Pro plan gets dearer.",
        "success",
        {"pro_price": 25, "served_at": "11:00:32", "token": "1a97c4d2e6f8"},
    ),
    Scene(
        "A page is down",
        "The status page answers 503. That is no change: the run records it and keeps the\n"
        "baseline. If it lasts, you are told once, and again when the page is back.",
        "partial",
        {"status_is_down": True},
    ),
    Scene(
        "A trend",
        "The status page is back, and Pro goes up again. Lookout has not forgotten the\n"
        "last time. Here both rises happen today; they could as well be months apart.",
        "success",
        {"pro_price": 29, "status_is_down": False},
    ),
]

# For the console, which then has a second agent, more news and a source that fails.
_SECOND_DEFINITION = """\
brief: Tell me what Acme ships.
schedule: "0 9 * * 1-5"
access:
  pages:
    - {{url: "{site_url}/changelog", label: Changelog}}
"""
_SECOND_BASELINE = Scene("A second agent", "It watches the changelog alone.", "success")
_RELEASE = Scene(
    "A release",
    "Acme ships version 4.3.",
    "success",
    {
        "new_release": "<h2>Version 4.3</h2><p>Single sign-on now comes with the Pro plan.</p>"
        "<p>Audit logs can be streamed to your own storage.</p>",
        "served_at": "14:20:05",
    },
)
_OUTAGE = Scene("An outage", "The status page is down again.", "partial", {"status_is_down": True})


@dataclass(frozen=True)
class Demo:
    site: SampleSite
    workspace: Workspace
    info: ServiceInfo
    service: Service | None = None  # with the console and the UI

    def play(self, scene: Scene, agent: str = AGENT) -> RunResult:
        self.site.edition = replace(self.site.edition, **scene.edits)
        result = run_on(self.info, self.workspace, agent, force=False, on_event=lambda _: None)
        if result.status != scene.expected:
            errors = [result.error, *(source.error for source in result.sources)]
            cause = next((f": {error}" for error in errors if error), "")
            raise LookoutError(f"this run should be {scene.expected}, not {result.status}{cause}")
        return result

    def fill_console(self) -> None:
        definition = _SECOND_DEFINITION.format(site_url=self.site.url)
        write_atomically(self.workspace.agent_file(SECOND_AGENT), definition.encode())
        self.play(_SECOND_BASELINE, SECOND_AGENT)
        self.play(_RELEASE, SECOND_AGENT)
        self.play(_OUTAGE)

    def dream(self) -> DreamRecord:
        _, message = follow(self.info, "/api/dreams", {"agent": AGENT}, lambda _: None, None)
        for _, record in recent_dreams(self.workspace, AGENT, 1):
            if record.status == "completed":
                return record
        raise LookoutError(f"the dream did not complete: {message}")


def definition(site_url: str) -> str:
    pages = "".join(
        f'    - {{url: "{site_url}{path}", label: {title}}}\n' for path, title in PATHS.items()
    )
    brief = "Tell me when Acme changes its prices or limits."
    return f"brief: {brief}\naccess:\n  brains: write\n  pages:\n{pages}"


@contextmanager
def open_demo(site: SampleSite, *, with_ui: bool) -> Generator[Demo]:
    """In a workspace that is deleted afterwards."""
    with TemporaryDirectory(prefix="lookout-demo-", ignore_cleanup_errors=True) as folder:
        workspace = Workspace(Path(folder))
        workspace.settings_file.write_text("timezone: UTC\nembeddings: off\n")
        workspace.agent_dir(AGENT).mkdir(parents=True)
        workspace.agent_file(AGENT).write_text(definition(site.url))
        with sole_service(workspace, on_wait=lambda: None):
            if with_ui:
                with supervised_service(workspace) as service:
                    yield Demo(site, workspace, service.info, service)
            else:
                with temporary_service(workspace) as info:
                    yield Demo(site, workspace, info)
