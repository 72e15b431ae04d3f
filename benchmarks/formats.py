"""Measures the CPU time to compare JSON, CSV and feeds, each at two sizes.

    python benchmarks/formats.py

Each source is compared after a few edits, and after an edit or a new stamp in every item. Exits 1
when 10 MB of JSON or 100,000 rows take 3 s or more, or when a change is missed or made up.
"""

import json
import random
import sys
import time

from lookout.connectors.web import compare

MOST_SECONDS = 3.0
EDITS = 20


def products(count, *, every=0, stamp="2027-01-01T09:00:00Z"):
    """Every so many have a new price. The order differs with the arguments."""
    items = [
        {
            "sku": f"P{n:07}",
            "name": f"Product {n}",
            "price": n % 900 + 0.5 + bool(every and n % every == 0),
            "maker": f"Maker {n % 97}",
            "about": f"A sturdy thing of kind {n % 13}, made to last and easy to clean by hand.",
            "updated_at": stamp,
        }
        for n in range(count)
    ]
    random.Random(f"{every}{stamp}").shuffle(items)
    return items


def as_json(items):
    return json.dumps({"products": items})


def as_csv(items):
    return "\n".join(";".join(map(str, row)) for row in (items[0], *(i.values() for i in items)))


def as_feed(items):
    entry = "<item><guid>{sku}</guid><title>{name}</title><description>{about} It costs ${price}."
    body = "".join(f"{entry.format(**item)}</description></item>" for item in items)
    return f'<rss version="2.0"><channel>{body}</channel></rss>'


def main() -> int:
    passed = True
    for name, write, full in (
        ("JSON", as_json, 52_000),
        ("CSV", as_csv, 100_000),
        ("feed", as_feed, 2000),
    ):
        compare([write(products(9)).encode()] * 2, url="https://example.com")
        for count in (full // 4, full):
            before = write(products(count)).encode()
            for case, options, expected in (
                (f"{EDITS} edits", {"every": count // EDITS}, EDITS),
                ("all edited", {"every": 1}, count),
                ("all stamped", {"stamp": "2027-01-02T10:00:00Z"}, 0),
            ):
                after = write(products(count, **options)).encode()
                start = time.process_time()
                found = compare([before, after], url="https://example.com")
                seconds = time.process_time() - start
                size = f"{count:,} items, {len(after) / 2**20:.1f} MB"
                print(f"{name}, {size}, {case}: {seconds:.2f} s, {len(found.changes):,} changes")
                passed &= not found.error and len(found.changes) == expected
                passed &= name == "feed" or seconds < MOST_SECONDS
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
