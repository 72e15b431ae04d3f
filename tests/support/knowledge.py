"""A knowledge base with its tools, called as a model would call them but with no gate between."""

import asyncio
import uuid
from datetime import UTC, datetime

from lookout.connectors.knowledge.row import KnowledgeRow
from lookout.connectors.shared import Shared
from lookout.connectors.tool import Bench
from lookout.memory import proposals
from lookout.memory.store import AgentStore

NOW = datetime(2027, 3, 1, 9, 0, tzinfo=UTC)


class Library:
    def __init__(self, workspace, agent="acme"):
        self.workspace, self.agent = workspace, agent
        self.top = workspace.root / "knowledge"
        self.top.mkdir(exist_ok=True)
        self._runner, self._shared = asyncio.Runner(), Shared()
        self.new_run()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._runner.run(self._shared.__aexit__())
        self._runner.close()

    def new_run(self, level="create"):
        store = AgentStore(self.workspace.agent_data_dir(self.agent))
        with store.writing():
            context = self.workspace.context(self._shared, NOW)
        self.bench = Bench(self.workspace.root, self.agent, str(uuid.uuid4()), context, store, [])
        self.row = KnowledgeRow(level)
        self.tools = {tool.name: tool for tool in self.row.tools(self.bench)}
        return self.bench.run

    def save(self, path, content):
        """As a person would."""
        file = self.top / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content.encode() if isinstance(content, str) else content)
        return file

    def call(self, tool, *arguments, **named):
        return self.use(tool if tool in self.tools else f"knowledge_{tool}", *arguments, **named)

    def use(self, name, *arguments, **named):
        return self._runner.run(self.tools[name].function(*arguments, **named))

    def apply(self, write):
        return self._runner.run(self.row.apply(write.plan, self.bench))

    def do(self, tool, *arguments, **named):
        return self.apply(self.call(tool, *arguments, **named))

    def propose(self, tool, *arguments, **named):
        return self.hold(tool, self.call(tool, *arguments, **named))

    def hold(self, tool, write):
        proposal = proposals.Proposal(
            *(uuid.uuid4().hex, self.bench.run, NOW, "knowledge", [tool], True),
            *(write.subject, write.summary, write.preview, write.plan),
        )
        with self.bench.store.writing() as transaction:
            proposals.add(transaction, proposal)
        return write

    def contents(self):
        return {
            str(path.relative_to(self.top)): path.read_bytes() if path.is_file() else None
            for path in self.top.rglob("*")
            if path.suffix != ".part"
        }
