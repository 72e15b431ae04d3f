"""PostgreSQL in place of SQLite, for Prefect's own data. No message repeats the URL."""

import os
from urllib.parse import parse_qsl, quote, unquote, urlencode, urlsplit

from ...core.errors import UsageError

VARIABLE = "LOOKOUT_DATABASE_URL"


def database_url() -> str | None:
    """In the form that Prefect takes. None for SQLite."""
    if not (written := os.environ.get(VARIABLE, "").strip()):
        return None
    try:
        parts = urlsplit(written)
        is_valid = (
            parts.scheme in ("postgres", "postgresql", "postgresql+asyncpg")
            and parts.port != 0
            and parts.path.strip("/")
            and "@" not in parts.path + parts.query + parts.fragment
        )
    except ValueError:
        parts, is_valid = None, False
    if not (parts and is_valid):
        raise UsageError(
            f"{VARIABLE} must be postgresql://USER:PASSWORD@HOST:PORT/DATABASE, "
            "with any / ? # or [ in the password percent-encoded"
        )
    # Quoted afresh: with a bare @, a part of the password would be taken for the host, and logged.
    login, at, host = parts.netloc.rpartition("@")
    login = ":".join(quote(unquote(part), safe="") for part in login.split(":", 1))
    options = [("ssl" if key == "sslmode" else key, value) for key, value in parse_qsl(parts.query)]
    return f"postgresql+asyncpg://{login}{at}{host}{parts.path}?{urlencode(options)}".rstrip("?")
