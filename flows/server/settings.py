"""Every Prefect setting that Lookout uses. Only the way to a joined server comes from the user."""

import json
import os
import sys
from collections.abc import Generator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path

from ...core import limits
from .home import Home
from .joining import api_url
from .ports import LOOPBACK
from .postgres import database_url

_NO_CALLS_HOME = {
    "SERVER_ANALYTICS_ENABLED": "false",
    "SERVER_UI_SHOW_PROMOTIONAL_CONTENT": "false",
    "CLOUD_ENABLE_ORCHESTRATION_TELEMETRY": "false",
    "TELEMETRY_ENABLE_RESOURCE_METRICS": "false",
}

_LESS_BOOKKEEPING = {
    "CLIENT_SERVER_VERSION_CHECK_ENABLED": "false",  # both sides are one installation
    "CLIENT_CSRF_SUPPORT_ENABLED": "false",  # the password is a header, never a cookie
    "SERVER_EPHEMERAL_ENABLED": "false",
    "SERVER_DATABASE_MIGRATE_ON_START": "false",  # see database.py
    "SERVER_DATABASE_TIMEOUT": "60",
    "SERVER_REGISTER_BLOCKS_ON_START": "false",
    "SERVER_MEMOIZE_BLOCK_AUTO_REGISTRATION": "false",
    "SERVER_SERVICES_TRIGGERS_ENABLED": "false",
    "SERVER_SERVICES_LATE_RUNS_ENABLED": "false",
    "SERVER_SERVICES_CLEANUP_RECONCILER_ENABLED": "false",
    "SERVER_SERVICES_TASK_RUN_RECORDER_BATCH_SIZE": "100",
    "SERVER_SERVICES_TASK_RUN_RECORDER_FLUSH_INTERVAL": "2",
    "SERVER_SERVICES_EVENT_PERSISTER_BATCH_SIZE": "200",
    "SERVER_SERVICES_CANCELLATION_CLEANUP_LOOP_SECONDS": "300",
    "SERVER_SERVICES_PAUSE_EXPIRATIONS_LOOP_SECONDS": "300",
    "SERVER_SERVICES_REPOSSESSOR_LOOP_SECONDS": "300",
    "SERVER_SERVICES_FOREMAN_LOOP_SECONDS": "60",
    "SERVER_SERVICES_SCHEDULER_RECENT_DEPLOYMENTS_LOOP_SECONDS": "30",
    "SERVER_SERVICES_SCHEDULER_MIN_SCHEDULED_TIME": "PT10M",
}

# Prefect's own vacuum does the deleting: at each start, and then every hour.
_RETENTION = {
    "SERVER_SERVICES_DB_VACUUM_ENABLED": "events,flow_runs",
    "SERVER_SERVICES_DB_VACUUM_RETENTION_PERIOD": f"P{limits.PREFECT_RUN_DAYS}D",
    "SERVER_EVENTS_RETENTION_PERIOD": f"P{limits.PREFECT_EVENT_DAYS}D",
}

_FOR_ONE_RUN = {
    "SERVER_UI_ENABLED": "false",
    "SERVER_SERVICES_SCHEDULER_ENABLED": "false",
    "SERVER_SERVICES_FOREMAN_ENABLED": "false",
    "SERVER_SERVICES_CANCELLATION_CLEANUP_ENABLED": "false",
    "SERVER_SERVICES_PAUSE_EXPIRATIONS_ENABLED": "false",
    "SERVER_SERVICES_REPOSSESSOR_ENABLED": "false",
}

_TO_JOIN = (
    *("API_KEY", "API_AUTH_STRING", "CLIENT_CUSTOM_HEADERS"),
    *("API_SSL_CERT_FILE", "API_TLS_INSECURE_SKIP_VERIFY"),
)

# Replaces Prefect's own logging.yml, which prints to the terminal.
_LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "handlers": {"api": {"class": "prefect.logging.handlers.APILogHandler"}},
    "loggers": {
        "prefect.flow_runs": {"level": "INFO", "handlers": ["api"]},
        "prefect.task_runs": {"level": "WARNING", "handlers": ["api"]},
    },
}


def own_settings(home: Home, port: int, *, temporary: bool) -> AbstractContextManager[None]:
    return _applied(home, _variables(home, port, temporary))


def _variables(home: Home, port: int, temporary: bool) -> dict[str, str]:
    origin = f"http://{LOOPBACK}:{port}"
    password = home.password()
    settings = {
        "API_URL": f"{origin}/api",
        "API_AUTH_STRING": password,
        "SERVER_API_AUTH_STRING": password,
        "SERVER_API_CORS_ALLOWED_ORIGINS": origin,
        "SERVER_UI_API_URL": "/api",  # whatever name or tunnel the page itself came through
        "SERVER_UI_STATIC_DIRECTORY": str(home.folder / "ui"),
        **_NO_CALLS_HOME,
        **_LESS_BOOKKEEPING,
        **_RETENTION,
        **(_FOR_ONE_RUN if temporary else {}),
    }
    if url := database_url():
        settings["SERVER_DATABASE_CONNECTION_URL"] = url
    return _environment(home, settings)


def joined_settings(home: Home) -> AbstractContextManager[None]:
    settings = {
        **{name: value for name in _TO_JOIN if (value := os.environ.get(f"PREFECT_{name}"))},
        **_NO_CALLS_HOME,
        "API_URL": api_url(),
        "SERVER_EPHEMERAL_ENABLED": "false",
        "CLIENT_SERVER_VERSION_CHECK_ENABLED": "false",  # see joining.py
    }
    return _applied(home, _environment(home, settings))


def _environment(home: Home, settings: dict[str, str]) -> dict[str, str]:
    # A proxy must not be handed the password.
    no_proxy = os.environ.get("no_proxy") or os.environ.get("NO_PROXY")
    return {
        **{f"PREFECT_{name}": value for name, value in settings.items()},
        "PREFECT_HOME": str(home.folder),
        "DO_NOT_TRACK": "1",
        "no_proxy": no_proxy if no_proxy == "*" else ",".join(filter(None, [no_proxy, LOOPBACK])),
    }


@contextmanager
def _applied(home: Home, variables: dict[str, str]) -> Generator[None]:
    """Give this process and its children Lookout's settings. Prefect reads them on import."""
    if "prefect" in sys.modules:
        raise RuntimeError("Prefect was imported before Lookout could give it its settings")
    for name in [name for name in os.environ if name.upper().startswith("PREFECT_")]:
        del os.environ[name]
    os.environ.update(variables)
    (home.folder / "logging.yml").write_text(json.dumps(_LOGGING))
    # Prefect also obeys .env, prefect.toml and pyproject.toml in the current folder.
    before = Path.cwd()
    os.chdir(home.folder)
    try:
        yield
    finally:
        with suppress(OSError):  # as when `runuser` was typed in root's home
            os.chdir(before)
