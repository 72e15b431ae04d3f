"""The rows of an export: what the store holds, less what today's access list withholds."""

from collections import Counter
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from ...agents.definition import Agent
from ...agents.markdown import to_markdown
from ...connectors.slack.granted import captured_channels
from ...connectors.slack.source import ID_PREFIX
from ...core import limits
from ...core.errors import StoreError
from ...memory import signals, sources
from ...memory.archive import Archive, Version
from ...memory.document import Document, without_quotes
from ...memory.paging import Table, pages
from ...memory.snapshot import Snapshot
from ...memory.store import AgentStore
from .export_formats import Columns, Row


def _columns(names: str, **types: str) -> Columns:
    return {name: types.get(name, "VARCHAR") for name in names.split()}


_TIME = "TIMESTAMPTZ"
REPORTS = _columns("created id run written_by title markdown", created=_TIME)
CHANGES = _columns(
    "seen source link event kind section before after permalink run report id",
    seen=_TIME,
    id="BIGINT",
)
SIGNALS = _columns(
    "posted channel channel_id private author text thread permalink",
    posted=_TIME,
    private="BOOLEAN",
)
MANIFEST = _columns(
    "taken source link url sha256 bytes content_type file run error", taken=_TIME, bytes="BIGINT"
)

# A server chooses the content type, so it must not be able to choose `.exe`.
_SUFFIXES = {
    "wordprocessingml": ".docx",
    "spreadsheetml": ".xlsx",
    "presentationml": ".pptx",
    **{kind: f".{kind}" for kind in ("html", "json", "pdf", "csv", "xml")},
    "text/": ".txt",
}


class Rows:
    """With no agent, as when its definition is broken, no message is quoted."""

    def __init__(
        self, store: AgentStore, agent: Agent | None, since: datetime, until: datetime
    ) -> None:
        self.withheld = Counter[str]()  # by part
        self.damaged: list[str] = []
        self._store, self._since, self._until = store, since, until
        row = agent.access.slack if agent else None
        with store.reading() as transaction:
            self._states = sources.load(transaction)
            self._channels = set(captured_channels(transaction, row))
            kept_under = signals.channels(transaction)
        self._captures = row is not None and row.level == "capture"
        self._quotable = {one["source"] for one in kept_under if one["channel"] in self._channels}
        self._quotable |= {one.id for one in row.channel_sources()} if row else set()

    def reports(self) -> Iterator[Row]:
        barred = [id for id in self._states if self._is_barred(id)] if self._captures else [None]
        for row in self._all("reports", limits.EXPORT_REPORTS_AT_ONCE):
            document = whole = Document.from_json(row["document"])
            for source in barred:
                document = without_quotes(document, source)
            self.withheld["reports"] += document != whole
            yield row | {"title": document.title, "markdown": to_markdown(document)}

    def changes(self) -> Iterator[Row]:
        for row in self._all("evidence"):
            if row["permalink"] and self._is_barred(row["source"]):
                self.withheld["changes"] += bool(row["before"] or row["after"])
                row.update(section="", before="", after="")
            yield row | {"source": row["label"]}

    def signals(self) -> Iterator[Row]:
        for row in self._all("signals"):
            if row["channel"] in self._channels:
                yield row | {"channel": row["channel_name"], "channel_id": row["channel"]}
            else:
                self.withheld["signals"] += 1

    def snapshots(self, folder: Path) -> Iterator[Row]:
        """The manifest's rows. Each file is written, under `folder`, as its row is taken."""
        archive = Archive(self._store)
        (folder / "snapshots").mkdir()
        for row in self._all("snapshots"):
            state = self._states.get(row["source"])
            described = row | {
                "source": state.label if state else "",
                "link": state.link if state else "",
                "url": _without_query(row["final_url"]),
            }
            try:
                snapshot = archive.load(Version(**row))
            except StoreError as error:
                if not self._is_kept(row["sha256"]):  # a prune or a run took it meanwhile
                    continue
                self.damaged.append(str(error))
                yield described | {"file": None, "bytes": None, "error": "damaged or missing"}
                continue
            name = f"snapshots/{row['sha256']}{_suffix(snapshot)}"
            (folder / name).write_bytes(snapshot.body)
            yield described | {"file": name, "bytes": len(snapshot.body), "error": None}

    def _is_kept(self, sha256: str) -> bool:
        with self._store.reading() as transaction:
            return bool(
                transaction.value("SELECT count(*) FROM snapshots WHERE sha256 = ?", sha256)
            )

    def _is_barred(self, source: str) -> bool:
        return source.startswith(ID_PREFIX) and not (self._captures and source in self._quotable)

    def _all(self, table: Table, size: int | None = None) -> Iterator[dict[str, Any]]:
        size = size or limits.EXPORT_ROWS_AT_ONCE
        for page in pages(self._store, table, self._since, self._until, size):
            yield from page


def _without_query(url: str) -> str:
    """A redirect may have ended at a signed address, which is as good as a key."""
    parts = urlsplit(url)
    return parts._replace(netloc=parts.netloc.rpartition("@")[2], query="", fragment="").geturl()


def _suffix(snapshot: Snapshot) -> str:
    told = snapshot.content_type.partition(";")[0].lower()
    return next((suffix for word, suffix in _SUFFIXES.items() if word in told), ".bin")
