"""A page's only way onto the network: a SOCKS5 proxy that applies the address rule.

It sits below the browser, so frames, workers, WebSockets and redirects need no case of their own.
"""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from ipaddress import ip_address
from typing import Self

from ....core import limits
from ....core.errors import UnreadableError
from ..addresses import Address, is_public, literal_address
from ..failures import PassingError, network_failure
from ..hosts import Resolver, resolve_name

Endpoint = tuple[str, int]
_Streams = tuple[asyncio.StreamReader, asyncio.StreamWriter]

TOO_MUCH = f"the page loads more than {limits.RENDER_BYTES // limits.MEGABYTE} MB"

# RFC 1928
_NO_AUTHENTICATION = b"\x05\x00"
_CONNECT_BY_NAME = b"\x05\x01\x00\x03"  # Chromium sends even an address as a name
_GRANTED = b"\x05\x00\x00\x01" + bytes(6)
_REFUSED = b"\x05\x02\x00\x01" + bytes(6)


class Gate:
    """With no `own` endpoint, it lets nothing through."""

    def __init__(
        self,
        own: Endpoint | None = None,
        *,
        holds_cookies: bool = False,
        on_excess: Callable[[str], None] = lambda _: None,
        resolve: Resolver = resolve_name,
    ) -> None:
        self.failures: dict[Endpoint, UnreadableError] = {}
        self._own = own
        self._holds_cookies = holds_cookies
        self._on_excess = on_excess
        self._resolve = resolve
        self._may_be_private = {own}
        self._pinned: dict[str, Address] = {}
        self._has_been_public = False
        self._connections = 0
        self._bytes = 0
        self._tunnels: set[asyncio.Task[None]] = set()

    async def __aenter__(self) -> Self:
        self._server = await asyncio.start_server(self._accept, "127.0.0.1", 0)
        self.port: int = self._server.sockets[0].getsockname()[1]
        return self

    async def __aexit__(self, *_: object) -> None:
        self._server.close()
        for tunnel in self._tunnels:
            tunnel.cancel()
        await asyncio.gather(*self._tunnels, return_exceptions=True)

    def follow_redirect(self, target: Endpoint) -> None:
        """The page itself has moved, which may lead to a private address until a hop is public."""
        if not self._has_been_public:
            self._may_be_private.add(target)

    def _accept(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        tunnel = asyncio.create_task(self._tunnel(reader, writer))
        self._tunnels.add(tunnel)
        tunnel.add_done_callback(self._tunnels.discard)
        tunnel.add_done_callback(lambda _: writer.close())

    async def _tunnel(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(OSError, EOFError, ValueError):
            endpoint = await _requested(reader, writer)
            try:
                far_reader, far_writer = await self._connect(endpoint)
            except UnreadableError as error:
                if self._own and self._connections <= limits.RENDER_CONNECTIONS:
                    self.failures[endpoint] = error
                writer.write(_REFUSED)
                return
            with closing(far_writer):
                self.failures.pop(endpoint, None)
                writer.write(_GRANTED)
                await asyncio.gather(self._copy(reader, far_writer), self._copy(far_reader, writer))

    async def _connect(self, endpoint: Endpoint) -> _Streams:
        host, port = endpoint
        if self._own is None:
            raise UnreadableError("no page asked for this connection")
        self._connections += 1
        if self._connections > limits.RENDER_CONNECTIONS:
            excess = f"the page opens more than {limits.RENDER_CONNECTIONS} connections"
            self._on_excess(excess)
            raise UnreadableError(excess)
        if self._holds_cookies and host == self._own[0] and endpoint != self._own:
            # A browser gives a host's cookies to all of its ports.
            raise UnreadableError(
                f"the page leads to port {port} of {host}, where its cookies may not follow"
            )
        try:
            return await self._dial(endpoint, await self._allowed_addresses(endpoint))
        except TimeoutError:
            raise PassingError(f"connecting to {host} timed out") from None
        except (OSError, UnicodeError) as error:
            raise network_failure(error, host) from None

    async def _allowed_addresses(self, endpoint: Endpoint) -> Sequence[Address]:
        host, port = endpoint
        known = self._pinned.get(host) or literal_address(host)
        addresses = [known] if known else await self._resolve(host)
        if endpoint not in self._may_be_private:
            addresses = list(filter(is_public, addresses))
        if not addresses:
            raise UnreadableError(
                f"the page leads to a private address ({host}:{port}), which is not allowed"
            )
        return addresses

    async def _dial(self, endpoint: Endpoint, addresses: Sequence[Address]) -> _Streams:
        """Dials the very addresses that were checked. A name keeps the first one that answers."""
        host, port = endpoint
        *others, last = addresses
        streams = None
        for address in others:
            with suppress(OSError):
                streams = await _open(address, port, limits.CONNECT_SECONDS / 2)
                break
        reader, writer = streams or await _open(last, port, limits.CONNECT_SECONDS)
        reached = ip_address(writer.get_extra_info("peername")[0])
        # Two lookups made at once may have had different answers.
        if is_public(self._pinned.setdefault(host, reached)) != is_public(reached):
            writer.close()
            raise UnreadableError(f"{host} moved between a public and a private address")
        self._has_been_public |= is_public(reached)
        return reader, writer

    async def _copy(self, source: asyncio.StreamReader, sink: asyncio.StreamWriter) -> None:
        with closing(sink), suppress(OSError):
            while piece := await source.read(64 * 1024):
                self._bytes += len(piece)
                if self._bytes > limits.RENDER_BYTES:
                    self._on_excess(TOO_MUCH)
                    return
                sink.write(piece)
                await sink.drain()


async def _requested(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> Endpoint:
    _, methods = await reader.readexactly(2)
    await reader.readexactly(methods)
    writer.write(_NO_AUTHENTICATION)
    if await reader.readexactly(len(_CONNECT_BY_NAME)) != _CONNECT_BY_NAME:
        raise ValueError("not a request to connect")
    (length,) = await reader.readexactly(1)
    host = (await reader.readexactly(length)).decode("ascii")
    return host, int.from_bytes(await reader.readexactly(2))


async def _open(address: Address, port: int, seconds: float) -> _Streams:
    async with asyncio.timeout(seconds):
        return await asyncio.open_connection(str(address), port)
