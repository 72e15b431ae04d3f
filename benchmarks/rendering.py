"""Times pages that scripts draw, from the request to the comparison's verdict.

    python benchmarks/rendering.py

CPU counts this process, Playwright's driver, Chromium and the comparing children. Exits 1 when a
change is missed.
"""

import asyncio
import json
import sys
import time
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

import psutil

from lookout.connectors.shared import Shared
from lookout.connectors.source import Context, Known, Reading
from lookout.connectors.web.page import Page
from lookout.core.secrets import Secrets

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.site import Site

APP = """<!doctype html><title>Parts</title><main><h1>Parts</h1><ul id=list></ul></main><script>
fetch("/parts").then(r => r.json()).then(parts => {
  list.innerHTML = parts.map(part => `<li>${part}</li>`).join("");
});</script>"""


def cpu_seconds() -> float:
    total = 0.0
    for process in (psutil.Process(), *psutil.Process().children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            total += sum(process.cpu_times()[:4])  # its own, and that of children that have ended
    return total


def stock(site: Site, rows: int, first_price: int) -> None:
    parts = [f"Part {i} costs ${first_price if i == 0 else i % 90 + 5}." for i in range(rows)]
    site.put("/parts", json.dumps(parts))


async def timed(name: str, site: Site, known: Known, context: Context, pages: int = 1) -> Reading:
    source = Page(url=site.url(), render="browser").source()
    wall, cpu = time.perf_counter(), cpu_seconds()
    readings = await asyncio.gather(*(source.read(known, context) for _ in range(pages)))
    print(f"{name:32}{time.perf_counter() - wall:6.2f} s{cpu_seconds() - cpu:7.2f} s CPU")
    return readings[0]


async def main() -> int:
    missed = 0
    async with Shared() as shared:
        context = Context(Secrets(), shared, datetime.now(UTC))
        with Site() as site:
            site.put("/", APP)
            stock(site, 50, 20)
            await timed("first page, with the start", site, Known(), context)
            await timed("ten pages at once", site, Known(), context, pages=10)
            for rows in (50, 2000, 20_000):
                stock(site, rows, 20)
                first = await timed(f"{rows:,} rows, baseline", site, Known(), context)
                assert first.snapshot
                stock(site, rows, 25)
                known = Known(first.cursor, first.snapshot.sha256, [first.snapshot].copy)
                second = await timed(f"{rows:,} rows, one changed", site, known, context)
                missed += len(second.changes) != 1
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(asyncio.run(main()))
