"""Serves a seeded choice of real pages on loopback, from a process of its own.

    with serve(FOLDER, pages=100, differing="token") as site:
        site.urls, site.fetches()

FOLDER is the one that changes.py reads. Every answer is a whole page on a connection of its own:
there is no ETag, no 304 and no keep-alive, as between checks an hour apart.
"""

import gzip
import json
import random
import re
import secrets
import subprocess
import sys
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

# What differs from one fetch to the next: nothing, a token in the markup, or a visible clock.
DIFFERING = ("nothing", "token", "clock")

_BODY = re.compile(rb"<body\b[^>]*>", re.IGNORECASE)


@dataclass(frozen=True)
class Site:
    address: str
    urls: list[str]

    def fetches(self) -> Counter[str]:
        """How often each URL was fetched."""
        with build_opener(ProxyHandler({})).open(f"{self.address}/fetches") as answer:
            return Counter({self.address + path: n for path, n in json.load(answer).items()})


@contextmanager
def serve(folder: Path, *, pages: int, differing: str = "nothing", seed: int = 1) -> Iterator[Site]:
    """With more `pages` than the folder holds, some are served at several URLs."""
    if differing not in DIFFERING:
        raise ValueError(f"`differing` is one of {', '.join(DIFFERING)}")
    command = [sys.executable, __file__, str(folder), str(pages), differing, str(seed)]
    # It ends when its standard input closes, so it cannot outlive a benchmark that is killed.
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        address = f"http://127.0.0.1:{int(server.stdout.readline())}"
        yield Site(address, [f"{address}/page/{number}" for number in range(pages)])


def choose_pages(folder: Path, count: int, seed: int) -> list[bytes]:
    """Readable HTML pages. Seeds 1 and 2, 3 and 4 and so on start from opposite ends."""
    lines = (folder / "pairs.jsonl").read_text(encoding="utf-8").splitlines()
    pairs = [json.loads(line) for line in lines if line.strip()]
    names = sorted({pair["captures"][-1] for pair in pairs if pair["label"] != "unreadable"})
    random.Random((seed + 1) // 2).shuffle(names)
    bodies = (gzip.decompress((folder / name).read_bytes()) for name in names)
    return [body for body in bodies if _BODY.search(body)][:: 1 if seed % 2 else -1][:count]


def vary(body: bytes, differing: str, fetch: int) -> bytes:
    if differing == "nothing":
        return body
    if differing == "token":
        extra = f'<input type="hidden" name="csrf" value="{secrets.token_hex(16)}">'
    else:
        moment = datetime(2026, 3, 2, 9, tzinfo=UTC) + timedelta(seconds=61 * fetch)
        extra = f"<p>Page generated at {moment:%Y-%m-%d %H:%M:%S} UTC</p>"
    return _BODY.sub(lambda tag: tag[0] + extra.encode(), body, count=1)


def _run(folder: Path, pages: int, differing: str, seed: int) -> None:
    bodies = choose_pages(folder, pages, seed)
    fetches, counting = Counter[str](), threading.Lock()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            if page := re.fullmatch(r"/page/(\d+)", self.path):
                with counting:
                    fetches[self.path] += 1
                body = vary(bodies[int(page[1]) % len(bodies)], differing, fetches[self.path])
                self.answer(body, "text/html; charset=utf-8")
            elif self.path == "/fetches":
                self.answer(json.dumps(dict(fetches)).encode(), "application/json")
            else:
                self.send_error(404)

        def answer(self, body: bytes, content_type: str) -> None:
            self.send_response(200)
            self.send_header("Content-Type", content_type)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_: object) -> None:
            pass

    class Server(ThreadingHTTPServer):
        request_queue_size = 512

    server = Server(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    print(server.server_port, flush=True)
    sys.stdin.read()


if __name__ == "__main__":
    _run(Path(sys.argv[1]), int(sys.argv[2]), sys.argv[3], int(sys.argv[4]))
