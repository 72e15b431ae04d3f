"""Runs in the child process, so it imports no definition."""

import json
from collections.abc import Sequence

from ...connectors.comparison.result import Comparison
from ...connectors.notion.snapshots import compare_pages, compare_rows, excerpt
from ...connectors.web.examining import Baseline
from ...memory.snapshot import Snapshot


def examine_notion(
    new: Snapshot, earlier: Sequence[Snapshot], ignore: Sequence[str], strict: bool
) -> Baseline | Comparison:
    if not earlier:
        return Baseline(excerpt(new.body, ignore))
    if json.loads(new.body)["object"] == "page":
        return compare_pages(earlier[-1].body, new.body, ignore, strict)
    return compare_rows(earlier[-1].body, new.body, ignore)
