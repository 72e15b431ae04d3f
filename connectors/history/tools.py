"""The tool of the `history` row."""

import asyncio
import re
from collections.abc import Sequence

from ...core import limits
from ...core.errors import ToolError
from ...memory import horizons
from ..answers import reading_tools
from ..isolation import Isolation, TooSlowError
from ..slack.row import SlackRow
from ..tool import Bench, Tool
from .sandbox import Table, run_query
from .tables import Grant, copy_tables

_DESCRIPTION = """Run one DuckDB SELECT over this agent's own past. Times are UTC. The tables:
runs(started, id, trigger, finished, status, error);
checks(checked, run, source, outcome, error, changes), one row for each source in each run;
changes(seen, run, source, link, event, kind, section, before, after){signals}.

Args:
    sql: The statement.
"""
_SIGNALS = ";\nsignals(posted, channel, author, thread, permalink, text), the kept Slack messages"
_LABEL = "Result of the model's own SQL query"
_NO_EVIDENCE = (
    "[This cannot be cited, as the query makes values of its own. For an evidence id, select only "
    "columns and plain aggregates of them, with no constants or arithmetic]"
)
_NOTE = re.compile(r"^\[Only \d+ rows fit.*", re.MULTILINE)


def history_tools(slack: SlackRow | None, unscoped: Sequence[str], bench: Bench) -> list[Tool]:
    grant = Grant([source.id for source in bench.sources], unscoped, slack)

    def copy(sql: str) -> tuple[list[Table], str]:
        with bench.store.reading() as transaction:
            pruned = horizons.note(transaction, "quiet_runs", "reports")
            return copy_tables(transaction, grant, sql), pruned

    async def history_query(sql: str) -> str:
        if len(sql) > limits.HISTORY_SQL_CHARACTERS:
            raise ToolError(f"a query holds at most {limits.HISTORY_SQL_CHARACTERS} characters")
        tables, pruned = await asyncio.to_thread(copy, sql)
        try:
            async with asyncio.timeout(limits.HISTORY_SECONDS):
                result = await bench.context.shared.use(Isolation).call(run_query, sql, tables)
        except (TimeoutError, TooSlowError):
            raise ToolError("the query takes too long; ask for less") from None
        # No link in it counts as seen: a query can spell out any text.
        text = _as_text(result.columns, result.rows)
        rows = _NOTE.sub("", text.partition("\n")[2])  # the column names are the query's own
        cited = bench.ledger.cite(_LABEL, "", rows, is_evidence=result.is_from_tables)
        cut = [f"[{one.name} holds only its newest rows]" for one in tables if not one.is_whole]
        cut += [f"[{pruned}]"] if pruned else []
        return "\n".join([f"[{cited}]" if result.is_from_tables else _NO_EVIDENCE, text, *cut])

    history_query.__doc__ = _DESCRIPTION.format(signals=_SIGNALS if grant.captures else "")
    return reading_tools("history", history_query)


def _as_text(columns: Sequence[str], rows: Sequence[Sequence[str | None]]) -> str:
    lines: list[str] = []
    room = limits.ANSWER_CHARACTERS
    for position, row in enumerate([columns, *rows]):
        line = " | ".join(map(_cell, row))
        if position > limits.HISTORY_ROWS or len(line) > room:
            shown = max(position - 1, 0)
            lines.append(f"[Only {shown} rows fit; use OFFSET, fewer columns or an aggregate]")
            break
        lines.append(line)
        room -= len(line) + 1
    return "\n".join(lines if rows else [*lines, "[No rows]"])


def _cell(value: str | None) -> str:
    if value is None:
        return "NULL"
    most = limits.ANSWER_ITEM_CHARACTERS
    return " ".join(value[:most].split()) + ("…" if len(value) > most else "")
