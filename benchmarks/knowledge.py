"""Times search and grep over made-up documents: python benchmarks/knowledge.py [COUNT]"""

import asyncio
import itertools
import random
import statistics
import string
import sys
import tempfile
import textwrap
import time
from datetime import UTC, datetime
from pathlib import Path

from lookout.agents.workspace import Workspace
from lookout.connectors.knowledge.row import KnowledgeRow
from lookout.connectors.shared import Shared
from lookout.connectors.tool import Bench
from lookout.memory.store import AgentStore

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.documents import excel, pdf, slides, word

FORMATS = [
    (".docx", lambda texts: word(*texts)),
    (".xlsx", lambda texts: excel(Parts=list(enumerate(texts)))),
    (".pdf", lambda texts: pdf(textwrap.wrap(" ".join(texts), 100))),
    (".pptx", lambda texts: slides(*(("Part", text) for text in texts))),
]


def fill(folder, count):
    """Gives the vocabulary, commonest word first. A tenth of the files are PDF or Office."""
    chance = random.Random(1)
    letters = string.ascii_lowercase
    words = ["".join(chance.choices(letters, k=chance.randint(3, 9))) for _ in range(20_000)]
    weights = list(itertools.accumulate(1 / rank for rank in range(1, len(words) + 1)))
    for number in range(count):
        file = folder / f"{number % 50}/{number}.md"
        file.parent.mkdir(parents=True, exist_ok=True)
        texts = (" ".join(chance.choices(words, cum_weights=weights, k=70)) for _ in range(8))
        if number % 10 == 9:
            suffix, make = FORMATS[number // 10 % len(FORMATS)]
            file.with_suffix(suffix).write_bytes(make(list(texts)))
        else:
            file.write_text("".join(f"## Part {n}\n\n{text}\n\n" for n, text in enumerate(texts)))
    time.sleep(2)  # a file that has only just changed is read again at each search
    return words


async def measure(workspace, words):
    store = AgentStore(workspace.agent_data_dir("a"))
    with store.writing():
        pass
    async with Shared() as shared:
        context = workspace.context(shared, datetime.now(UTC))
        bench = Bench(workspace.root, "a", "run", context, store, [])
        tools = {tool.name: tool.function for tool in KnowledgeRow("read").tools(bench)}
        for label, tool, argument in [
            ("search, rare words", "search", " ".join(words[9000:9003])),
            ("search, common words", "search", " ".join(words[:4])),
            ("grep, no match", "grep", r"\$\d+ a seat"),
            ("read", "read", "0/0.md"),
        ]:
            started = time.perf_counter()
            await tools[f"knowledge_{tool}"](argument)
            first = time.perf_counter() - started
            times = []
            for _ in range(5):
                wall, cpu = time.perf_counter(), time.process_time()
                await tools[f"knowledge_{tool}"](argument)
                times.append((time.perf_counter() - wall, time.process_time() - cpu))
            wall, cpu = (statistics.median(column) * 1000 for column in zip(*times, strict=True))
            print(f"{label}: {wall:.0f} ms, with {cpu:.0f} ms of CPU here; at first {first:.1f} s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as root:
        vocabulary = fill(Path(root, "knowledge"), int(sys.argv[1]) if sys.argv[1:] else 5000)
        asyncio.run(measure(Workspace(Path(root)), vocabulary))
