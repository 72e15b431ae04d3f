"""The real console on loopback, without Prefect: `with Console(workspace) as console:`.

Pages that start a flow need `support.service.Service`.
"""

import asyncio
import threading
from concurrent.futures import Future
from types import SimpleNamespace

import httpx
import lxml.html
import uvicorn

from lookout.app.console.address import Address
from lookout.app.console.app import create_console
from lookout.app.console.guarding import Guard
from lookout.app.console.links import sign_in_link
from lookout.app.console.visit import Setup
from lookout.app.operations.board import Board
from lookout.connectors.shared import Shared
from lookout.flows.hosting import Host
from lookout.flows.indexing import Indexer
from lookout.flows.server.ports import listen, port_of

PASSWORD = "the password of the tests"
PREFECT_URL = "http://127.0.0.1:4200"


class Visitor:
    """A signed-in browser with no scripts. Each answer has a `tree` and its visible `words`."""

    def __init__(self, url, password):
        self.url = url
        self.link = sign_in_link(url, password)
        self.client = self.stranger(follow_redirects=True)
        self.token = self.get(self.link).tree.xpath("//input[@name='form_token']/@value")[0]

    def stranger(self, **options):
        options = {"trust_env": False, "verify": False, "timeout": 60, **options}
        return httpx.Client(base_url=self.url, headers={"Origin": self.url}, **options)

    def get(self, path, **query):
        return _read(self.client.get(path, params=query or None))

    def post(self, path, /, **fields):
        return _read(self.client.post(path, data={"form_token": self.token, **fields}))

    def submit(self, page, button, /, **typed):
        """Presses the first button of that text, with its form as loaded but for `typed`."""
        pressed = page.tree.xpath("//form//button[normalize-space() = $text]", text=button)[0]
        form = next(pressed.iterancestors("form"))
        fields = {}
        for name, value in form.form_values():
            is_area = form.xpath(".//textarea[@name = $name]", name=name)
            fields.setdefault(name, []).append(value.removeprefix("\n") if is_area else value)
        if name := pressed.get("name"):
            fields[name] = pressed.get("value", "")
        fields = {name: value for name, value in (fields | typed).items() if value is not None}
        return self.post(pressed.get("formaction") or form.action or str(page.url), **fields)


def _read(response):
    response.tree = lxml.html.fromstring(response.text or "<p></p>")
    main = next(response.tree.iter("main"), response.tree)
    response.words = " ".join(main.text_content().split())
    return response


class Console(Visitor):
    def __init__(self, workspace, public_url=None):
        self.workspace = workspace
        self._public_url = public_url

    def __enter__(self):
        listener, self._server = listen(0, "the port"), Future()
        address = Address(port_of(listener), self._public_url)
        self._thread = threading.Thread(target=asyncio.run, args=[self._serve(listener, address)])
        self._thread.start()
        self._server.result(timeout=60)
        super().__init__(Address(address.port).url, PASSWORD)
        return self

    def __exit__(self, *_):
        self.client.close()
        self._server.result().should_exit = True
        self._thread.join()

    async def _serve(self, listener, address):
        async with Shared() as shared:
            runtime = SimpleNamespace(
                indexer=Indexer(self.workspace, shared), host=Host(self.workspace, shared)
            )
            setup = Setup(runtime, address, PREFECT_URL, PASSWORD, Board(self.workspace))
            app = Guard(create_console(setup), address)
            server = _PromptServer(uvicorn.Config(app, log_config=None, lifespan="off"))
            self._server.set_result(server)
            await server.serve([listener])


class _PromptServer(uvicorn.Server):
    """Uvicorn's own takes a fifth of a second to stop."""

    async def main_loop(self):
        while not self.should_exit:  # noqa: ASYNC110
            await asyncio.sleep(0.01)

    async def shutdown(self, sockets=None):
        for server in self.servers:
            server.close()
        for connection in list(self.server_state.connections):
            connection.shutdown()
