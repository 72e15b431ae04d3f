"""The address rule of the browser's proxy. Here 127.0.0.2 passes for a public address."""

import asyncio
from contextlib import AsyncExitStack, closing
from ipaddress import ip_address

import pytest

from lookout.connectors.web.rendering import gate as gate_module
from lookout.connectors.web.rendering.gate import Gate
from lookout.core import limits

pytestmark = pytest.mark.anyio

PUBLIC, PRIVATE = "127.0.0.2", "127.0.0.1"


class Network:
    """Two servers on one port, each of which answers with its own address."""

    def __init__(self):
        self.names = {"acme.example": [PUBLIC], "wiki.example": [PRIVATE], "db.example": [PRIVATE]}
        self.port = 0

    async def resolve(self, name):
        return [ip_address(address) for address in self.names[name]]

    def gate(self, own, **options):
        return Gate((own, self.port), resolve=self.resolve, **options)

    async def reach(self, gate, host):
        reader, writer = await asyncio.open_connection("127.0.0.1", gate.port)
        with closing(writer):
            name = bytes([len(host)]) + host.encode()
            writer.write(b"\x05\x01\x00" + b"\x05\x01\x00\x03" + name + self.port.to_bytes(2))
            return (await reader.read())[12:].decode() or None


def greet(_, writer):
    writer.write(writer.get_extra_info("sockname")[0].encode())
    writer.close()


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture
async def network(monkeypatch):
    monkeypatch.setattr(gate_module, "is_public", lambda address: str(address) == PUBLIC)
    network = Network()
    async with AsyncExitStack() as servers:
        for address in (PRIVATE, PUBLIC):
            try:
                server = await asyncio.start_server(greet, address, network.port)
            except OSError:
                pytest.skip(f"{address} is not a loopback address here")
            await servers.enter_async_context(server)
            network.port = server.sockets[0].getsockname()[1]
        yield network


async def test_a_public_page_reaches_only_public_addresses(network):
    network.names["mixed.example"] = [PRIVATE, PUBLIC]
    async with network.gate("acme.example") as gate:
        assert await network.reach(gate, "acme.example") == PUBLIC
        gate.follow_redirect(("wiki.example", network.port))
        assert await network.reach(gate, "wiki.example") is None
        assert await network.reach(gate, PRIVATE) is None
        assert await network.reach(gate, "mixed.example") == PUBLIC
        assert "private address" in str(gate.failures["wiki.example", network.port])


async def test_a_name_that_changes_its_answer_gains_nothing(network):
    async with network.gate("acme.example") as gate:
        await network.reach(gate, "acme.example")
        network.names["acme.example"] = [PRIVATE]
        assert await network.reach(gate, "acme.example") == PUBLIC


async def test_a_private_page_reaches_itself_its_redirects_and_public_addresses(network):
    async with network.gate("wiki.example") as gate:
        assert await network.reach(gate, "db.example") is None
        gate.follow_redirect(("db.example", network.port))
        assert await network.reach(gate, "db.example") == PRIVATE
        assert await network.reach(gate, "acme.example") == PUBLIC
        assert await network.reach(gate, "wiki.example") == PRIVATE


async def test_a_gate_with_no_page_is_shut(network):
    async with Gate() as gate:
        assert await network.reach(gate, PUBLIC) is None


@pytest.mark.parametrize(
    ("limit", "value", "cause"),
    [("RENDER_BYTES", 12, "loads more than"), ("RENDER_CONNECTIONS", 1, "1 connections")],
)
async def test_traffic_past_a_limit_is_cut_off(network, monkeypatch, limit, value, cause):
    monkeypatch.setattr(limits, limit, value)
    told = []
    async with network.gate("acme.example", on_excess=told.append) as gate:
        assert [await network.reach(gate, PUBLIC) for _ in range(2)] == [PUBLIC, None]
    assert cause in told[0]
