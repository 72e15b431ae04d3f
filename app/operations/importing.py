"""`import`: another tool's watches become agents. Nothing is run, and nothing overwritten."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from hashlib import sha256
from itertools import count
from pathlib import Path
from typing import NamedTuple

from ...agents.definition import AgentDefinition
from ...agents.loading import load_text
from ...agents.workspace import Workspace
from ...connectors.web.addresses import canonical_url
from ...connectors.web.page import Page
from ...core import limits
from ...core.errors import DefinitionError, UsageError
from ...core.secrets import SecretName
from ..importing.agent_file import agent_text, page_entry
from ..importing.changedetection import read_changedetection
from ..importing.pages import SecretNames, host_of, label_of, page_of
from ..importing.rules import schedule_for
from ..importing.url_list import read_url_list
from ..importing.urlwatch import read_urlwatch
from ..importing.watch import CannotCarry, Watch
from .creating import DEFAULT_BRIEF, DEFAULT_SCHEDULE

_FORMATS = {
    "urlwatch": ("urlwatch", read_urlwatch),
    "changedetection": ("changedetection.io", read_changedetection),
    "urls": ("a list of URLs", read_url_list),
}
_ENTRIES_BYTES = limits.DEFINITION_BYTES // 2  # leaves room for the brief, and for edits
_LONE_PAGES = "other-pages"


@dataclass(frozen=True)
class Remark:
    watch: str
    reason: str


@dataclass(frozen=True)
class ImportedAgent:
    name: str
    file: Path
    pages: int
    schedule: str
    paused: bool
    text: str


@dataclass
class Imported:
    agents: list[ImportedAgent] = field(default_factory=list[ImportedAgent])
    left_out: list[Remark] = field(default_factory=list[Remark])
    changed: list[Remark] = field(default_factory=list[Remark])
    already_watched: list[Remark] = field(default_factory=list[Remark])


class _Group(NamedTuple):
    """What the pages of one agent must have in common."""

    stem: str
    brief: str
    schedule: str
    paused: bool


def import_watches(workspace: Workspace, kind: str, path: Path, dry_run: bool = False) -> Imported:
    origin, read = _FORMATS[kind]
    if not (watches := read(path)):
        raise UsageError(f"{path} holds no watches; check that it is from {origin}")
    result = Imported()
    groups = _grouped(_new_pages(watches, _watched(workspace), result), result)
    if groups:
        shared = dict.fromkeys(note for watch in watches for note in watch.shared_notes)
        result.changed += [Remark("every watch", note) for note in shared]
    # A removed agent's history, or a folder's other files, must not pass to a stranger.
    folders = [folder.name for folder in workspace.agents_dir.glob("*")]
    taken = {name.casefold() for name in (*folders, *workspace.agents_with_data())}
    for group, entries in groups.items():
        names = _free_names(group.stem + ("-paused" if group.paused else ""), taken)
        for batch, name in zip(_batches(entries), names, strict=False):
            text = agent_text(name, origin, group.brief, group.schedule, group.paused, batch)
            load_text(text, AgentDefinition)  # whatever is wrong shows before anything is written
            file = workspace.agent_file(name)
            result.agents.append(
                ImportedAgent(name, file, len(batch), group.schedule, group.paused, text)
            )
    if not dry_run:
        for agent in result.agents:
            agent.file.parent.mkdir(parents=True)
            draft = agent.file.with_name(".importing")  # a running service sees no half file
            draft.write_text(agent.text, encoding="utf-8")
            draft.rename(agent.file)
    return result


def _watched(workspace: Workspace) -> list[tuple[str, Page]]:
    try:
        rows = {name: workspace.agent(name).access.pages for name in workspace.agent_names()}
    except DefinitionError as error:
        raise UsageError(f"{error}\nMend that first, so that no page is added twice.") from None
    return [(name, page) for name, row in rows.items() if row for page in row.root]


def _new_pages(
    watches: list[Watch], watched: list[tuple[str, Page]], result: Imported
) -> list[tuple[Watch, Page]]:
    values = [v for _, page in watched for v in (*page.headers.values(), *page.cookies.values())]
    secrets = SecretNames(value.env for value in values if isinstance(value, SecretName))
    distinct: dict[tuple[str, str], tuple[Watch, Page]] = {}
    for watch in watches:
        try:
            page = page_of(watch, secrets)
        except CannotCarry as cause:
            result.left_out.append(_remark(watch, str(cause)))
            continue
        # Two logins to one page are two watches, though their rules are the same.
        options = f"{_rules(page)} {page.headers} {page.cookies}"
        first, _ = distinct.setdefault((canonical_url(page.url), options), (watch, page))
        if first is not watch:
            first.paused = first.paused and watch.paused
            if first.seconds and watch.seconds:
                first.seconds = min(first.seconds, watch.seconds)
            result.already_watched.append(_remark(watch, f"the same as {first.place}"))

    by_key = {(canonical_url(page.url), page.key): name for name, page in watched}
    by_rules = {(canonical_url(page.url), _rules(page)): name for name, page in watched}
    uses = Counter(url for url, _ in distinct)
    seen: Counter[tuple[str, str]] = Counter()
    new: list[tuple[Watch, Page]] = []
    for (url, _), (watch, page) in distinct.items():
        rules = _rules(page)
        seen[url, rules] += 1
        key = f"part-{rules}-{seen[url, rules]}" if uses[url] > 1 else None
        if agent := by_rules.get((url, rules)):
            result.already_watched.append(_remark(watch, f"in {agent}"))
        elif agent := by_key.get((url, key)):
            result.already_watched.append(_remark(watch, f"in {agent}, with other rules"))
        else:
            new.append((watch, page.model_copy(update={"key": key})))
    return new


def _rules(page: Page) -> str:
    drawn = page.render and (page.click, page.wait_for, page.url.partition("#")[2])
    return sha256(ascii((page.select, page.exclude, page.ignore, drawn)).encode()).hexdigest()[:8]


def _grouped(pages: list[tuple[Watch, Page]], result: Imported) -> dict[_Group, list[str]]:
    hosts = [host_of(watch).removeprefix("www.") for watch, _ in pages]
    pages_on = Counter(hosts)
    groups: dict[_Group, list[str]] = defaultdict(list)
    for (watch, page), host in zip(pages, hosts, strict=True):
        schedule, exact = schedule_for(watch.seconds) if watch.seconds else (DEFAULT_SCHEDULE, True)
        if not exact:
            watch.notes.append(f"cron cannot say its interval, so it runs on `{schedule}`")
        if len(watch.brief) > limits.IMPORT_BRIEF_CHARACTERS:
            watch.notes.append("the end of its brief, which was too long")
        brief = " ".join(watch.brief[: limits.IMPORT_BRIEF_CHARACTERS].split())
        if not any(map(str.isalnum, brief)):
            brief = DEFAULT_BRIEF
        notes = list(dict.fromkeys(watch.notes))
        entry = page_entry(page, notes)
        if len(entry.encode()) > _ENTRIES_BYTES:
            result.left_out.append(_remark(watch, "its rules are too long for an agent's file"))
            continue
        result.changed += [_remark(watch, note) for note in notes]
        stem = _stem("".join(watch.tags[:1])) or (pages_on[host] > 1 and _stem(host)) or _LONE_PAGES
        groups[_Group(stem, brief, schedule, watch.paused)].append(entry)
    return groups


def _stem(text: str) -> str:
    return "-".join(re.findall(r"[^\W_]+", text.casefold()))[:40].rstrip("-")


def _batches(entries: list[str]) -> Iterator[list[str]]:
    batch: list[str] = []
    for entry in entries:
        too_long = len("".join([*batch, entry]).encode()) > _ENTRIES_BYTES
        if too_long or len(batch) == limits.SCOPES_PER_AGENT:
            yield batch
            batch = []
        batch.append(entry)
    yield batch


def _free_names(stem: str, taken: set[str]) -> Iterator[str]:
    for number in count(1):
        name = stem if number == 1 else f"{stem}-{number}"
        if name not in taken:
            taken.add(name)
            yield name


def _remark(watch: Watch, reason: str) -> Remark:
    """Names the host alone, as the rest of a URL may be secret."""
    return Remark(", ".join(filter(None, (watch.place, label_of(watch), host_of(watch)))), reason)
