"""Copies out of an agent's store what its rows grant today. The model's SQL never meets it."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

from ...core import limits
from ...memory.database import Transaction
from ..slack.granted import captured_channels
from ..slack.row import SlackRow
from ..slack.source import ID_PREFIX
from .sandbox import Table

_AMONG = "IN (SELECT unnest(from_json(?, '[\"VARCHAR\"]')))"


@dataclass(frozen=True)
class Grant:
    sources: Sequence[str]
    unscoped: Sequence[str]  # rows, whose names are also how the ids of their sources begin
    slack: SlackRow | None

    @property
    def captures(self) -> bool:
        return self.slack is not None and self.slack.level == "capture"


def copy_tables(transaction: Transaction, grant: Grant, sql: str) -> list[Table]:
    """Those that `sql` names, since a copy costs by its size; all, if it names none."""
    granted = f"(source {_AMONG} OR split_part(source, ':', 1) {_AMONG})"
    sources = (json.dumps(grant.sources), json.dumps(grant.unscoped))
    # Text that an earlier `capture` kept is out of sight at `read`.
    shown = "true" if grant.captures else f"NOT starts_with(source, '{ID_PREFIX}')"
    texts = ", ".join(
        f"if({shown}, {name}, '') AS {name}" for name in ("section", "before", "after")
    )
    queries: list[tuple[str, str, Sequence[str]]] = [
        ("runs", "SELECT started, id, trigger, finished, status, error FROM runs", ()),
        (
            "checks",
            "SELECT checked, run, label AS source, outcome, error, changes"
            f" FROM checks WHERE {granted}",
            sources,
        ),
        (
            "changes",
            f"SELECT seen, run, label AS source, link, event, kind, {texts} FROM evidence WHERE"
            f" {granted} AND event NOT IN ('baseline', 'unreadable', 'recovered', 'released')",
            sources,
        ),
    ]
    if grant.captures:
        signals = (
            "SELECT posted, channel_name AS channel, author, thread, permalink, text"
            f" FROM signals WHERE signals.channel {_AMONG}"
        )
        channels = json.dumps(captured_channels(transaction, grant.slack))
        queries.append(("signals", signals, (channels,)))
    named = [query for query in queries if query[0] in sql.lower()]
    return [_newest(transaction, *query) for query in named or queries]


def _newest(transaction: Transaction, name: str, sql: str, parameters: Sequence[str]) -> Table:
    """As many rows as fit, by the time in the first column."""
    described = transaction.rows(f"DESCRIBE {sql}", *parameters)
    columns = {one["column_name"]: one["column_type"] for one in described}
    parts = transaction.rows(
        f"SELECT size <= {limits.HISTORY_TABLE_BYTES} AS fits, size // {limits.MEGABYTE} AS part,"
        " '[' || string_agg(json, ',') FILTER (fits) || ']' AS rows FROM ("
        " SELECT to_json(one)::VARCHAR AS json, sum(strlen(json))"
        f" OVER (ORDER BY {next(iter(columns))} DESC ROWS UNBOUNDED PRECEDING) AS size"
        f" FROM ({sql}) one) GROUP BY fits, part ORDER BY part",
        *parameters,
    )
    fitting = [part["rows"] for part in parts if part["fits"]]
    return Table(name, columns, fitting, is_whole=len(fitting) == len(parts))
