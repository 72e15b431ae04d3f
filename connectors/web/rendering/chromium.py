"""Finds Chromium, and says how to start it."""

import os
import shutil
from importlib.util import find_spec
from pathlib import Path

from ....core import limits
from ....core.errors import UnreadableError
from ...connections import BrowserConnection

_NAMES = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome")
_INHERITED = ("PATH", "HOME", "TMPDIR", "LANG", "LD_LIBRARY_PATH", "XDG_RUNTIME_DIR")

FLAGS = (
    "--disable-gpu",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    # A proxy carries only TCP, so these close the ways around it: QUIC, WebRTC and DNS.
    "--disable-quic",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    f"--js-flags=--max-old-space-size={limits.BROWSER_HEAP_MEGABYTES}",
)


def find_chromium(setting: BrowserConnection, root: Path) -> str:
    """Raises `UnreadableError` if Chromium, or the library that drives it, is missing."""
    if find_spec("playwright") is None:
        raise UnreadableError(
            "`render: browser` needs Playwright; run `pip install 'lookout-agents[browser]'`"
        )
    if setting.path:
        written = os.path.expanduser(setting.path)  # noqa: PTH111 (Path raises for an unknown user)
        if found := shutil.which(str(root.absolute() / written)) or shutil.which(written):
            return found
        raise UnreadableError(
            f"`browser: {setting.path}` in lookout.yaml is not a program; give Chromium's full path"
        )
    if found := next(filter(None, map(shutil.which, _NAMES)), None):
        return found
    raise UnreadableError(
        "`render: browser` needs Chromium, and none is on PATH; install it, or write "
        "`browser: /path/to/chromium` in lookout.yaml"
    )


def is_sandboxed(setting: BrowserConnection) -> bool:
    """Chromium refuses to start its sandbox as root."""
    return setting.sandbox and os.geteuid() != 0


def environment() -> dict[str, str | float | bool]:
    """Without the secrets of this process."""
    return {name: os.environ[name] for name in _INHERITED if name in os.environ}
