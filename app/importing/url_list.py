"""A plain list: a URL on each line, and after it perhaps tags, as changedetection.io exports."""

import re
from pathlib import Path

from .watch import Watch, check_count, read_list, split_tags

_BULLET = re.compile(r"^(?:[-*•]|\d+[.)])\s+")
_SCHEME = re.compile(r"https?://", re.IGNORECASE)
_NEXT_URL = re.compile(r"(?<!\W)(?>\W*?[,;])\W*+https?://", re.IGNORECASE)


def read_url_list(path: Path) -> list[Watch]:
    watches: list[Watch] = []
    for number, written in enumerate(read_list(path).splitlines(), 1):
        line = _BULLET.sub("", written.strip().strip("\ufeff\u200b\x1a"))
        if not line.strip(",; ") or line.startswith("#"):
            continue
        url, *rest = line.split(maxsplit=1)
        tags = "".join(rest).partition("#")[0]
        watch = Watch(f"line {number}", url.rstrip(",;").strip("\"'<>“”‘’"))
        if _SCHEME.search(tags) or _NEXT_URL.search(url):
            watch.refusal = "write one URL on each line, at its start"
        elif not tags.startswith("["):  # a backup's own list gives tags by id
            watch.tags = split_tags(tags)
        watches.append(watch)
        check_count(len(watches))
    return watches
