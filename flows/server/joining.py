"""A Prefect server that is not Lookout's own, or Prefect Cloud. Light to import."""

import os
import re
import time
from collections.abc import Callable
from urllib.parse import urlsplit

from ...core.errors import UsageError

_RETRY_SECONDS = 2
_CLOUD = re.compile(r"api\.(prefect\.cloud)/api/accounts/([^/]+)/workspaces/")


def api_url() -> str:
    url = os.environ.get("PREFECT_API_URL", "").strip().rstrip("/")
    try:
        parts = urlsplit(url)
        is_address = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_address = False
    if not is_address or re.search(r"[@?#\s]", url):  # not repeated, as it may hold a password
        raise UsageError(
            "set PREFECT_API_URL in the environment to the API of the server to join, such as "
            "https://prefect.example.com/api. A password goes in PREFECT_API_AUTH_STRING, "
            "and Prefect Cloud's key in PREFECT_API_KEY"
        )
    return url


def ui_url(api: str) -> str:
    return _CLOUD.sub(r"app.\1/account/\2/workspace/", api).removesuffix("/api")


def wait_to_join(on_wait: Callable[[str], None]) -> None:
    """Outwaits a server that is away. Raises if it answers, and will not have this worker."""
    import httpx
    from prefect import __version__, get_client
    from prefect.client.base import ServerType

    url, told = api_url(), None
    while True:
        try:
            with get_client(sync_client=True) as client:
                client.read_work_pools(limit=1)
                is_cloud = client.server_type == ServerType.CLOUD
                theirs = __version__ if is_cloud else client.api_version()
            break
        except httpx.HTTPStatusError as error:
            if (status := error.response.status_code) in (401, 403):
                raise UsageError(
                    f"{url} refused this worker ({status}); check PREFECT_API_AUTH_STRING, "
                    "or PREFECT_API_KEY for Prefect Cloud"
                ) from None
            if status < 500 and status not in (408, 429):
                raise _no_api(url) from None
            cause = f"it answered {status}"
        except httpx.LocalProtocolError:  # whose text holds the header
            raise UsageError("PREFECT_API_KEY holds a character that no key has") from None
        except httpx.TransportError as error:
            cause = str(error) or type(error).__name__
        except ValueError:  # a page, where JSON was due
            raise _no_api(url) from None
        if cause != told:
            on_wait(f"Waiting for Prefect at {url}: {(told := cause)}")
        time.sleep(_RETRY_SECONDS)
    if theirs.partition(".")[0] != (major := __version__.partition(".")[0]):
        raise UsageError(f"{url} runs Prefect {theirs}, and Lookout needs Prefect {major}")


def _no_api(url: str) -> UsageError:
    return UsageError(f"{url} is not Prefect's API; a server's PREFECT_API_URL ends in /api")
