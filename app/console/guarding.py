"""What holds for every request to the console's port, before any route sees it."""

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ...core import limits
from .address import Address

READING = ("GET", "HEAD")

_HEADERS = {
    "content-security-policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "img-src 'self'; connect-src 'self'; form-action 'self'; frame-ancestors 'none'; "
    "base-uri 'none'",
    "cross-origin-opener-policy": "same-origin",
    "cross-origin-resource-policy": "same-origin",
    "referrer-policy": "same-origin",  # with none at all, browsers send no Origin either
    "x-content-type-options": "nosniff",
}


class Guard:
    def __init__(self, app: ASGIApp, address: Address) -> None:
        self._app = app
        self._address = address

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_hardened(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(_HEADERS)
                is_static = scope["path"].startswith("/static/")
                headers["cache-control"] = "no-cache" if is_static else "no-store"
            await send(message)

        if scope["type"] == "http":
            answer = self._refusal(scope["method"], Headers(scope=scope)) or self._app
            await answer(scope, receive, send_hardened)

    def _refusal(self, method: str, headers: Headers) -> Response | None:
        if not (origins := self._address.origins_at(headers.get("host", ""))):
            return refusal(400, "Lookout does not answer to this name; see --console-url")
        # Another port of this machine is the same site to a cookie, so only the origin will do.
        if method not in READING and headers.get("origin") not in (None, *origins):
            return refusal(403, "this request came from another site")
        if "transfer-encoding" in headers:
            return refusal(411, "a request must state its length")
        if int(headers.get("content-length", 0)) > limits.REQUEST_BYTES:
            return refusal(413, f"a request may hold at most {limits.REQUEST_BYTES} bytes")
        return None


def refusal(status: int, detail: str) -> Response:
    return JSONResponse({"detail": detail}, status)
