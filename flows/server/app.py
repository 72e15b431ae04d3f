"""Prefect's application, closed to other sites and kept from calling out."""

from datetime import timedelta
from functools import partial

from prefect.server.api import background_workers, collections
from prefect.server.api.server import create_app
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from .ports import OWN_HOSTS

# The UI may load nothing from elsewhere, whatever a report or Prefect's own pages name.
_POLICY = (
    b"default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:; "
    b"form-action 'self'; frame-ancestors 'none'"
)


def _with_content_policy(app: ASGIApp) -> ASGIApp:
    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_policy(message: Message) -> None:
            if message["type"] == "http.response.start":
                policy = (b"content-security-policy", _POLICY)
                message["headers"] = [*message.get("headers", ()), policy]
            await send(message)

        await app(scope, receive, send_with_policy)

    return guarded


def locked_down_app() -> ASGIApp:
    # These catalogues are fetched from GitHub. With no address, Prefect uses its bundled copy.
    collections.KNOWN_VIEWS.update(dict.fromkeys(collections.KNOWN_VIEWS, ""))
    # Prefect would look for due chores four times a second, and has no setting for that.
    unhurried = partial(background_workers.Worker, scheduling_resolution=timedelta(seconds=2))  # pyright: ignore[reportPrivateImportUsage]
    background_workers.Worker = unhurried  # pyright: ignore[reportPrivateImportUsage]
    return TrustedHostMiddleware(_with_content_policy(create_app()), allowed_hosts=OWN_HOSTS)
