"""Real Chromium for tests: `pytestmark = needs_browser`, and `chromium.launch(**LAUNCH)`."""

from pathlib import Path

import pytest

from lookout.connectors.connections import BrowserConnection
from lookout.connectors.web.rendering.chromium import FLAGS, find_chromium, is_sandboxed
from lookout.core.errors import UnreadableError

try:
    CHROMIUM, _lack = find_chromium(BrowserConnection(), Path()), ""
except UnreadableError as error:
    CHROMIUM, _lack = None, str(error)

needs_browser = pytest.mark.skipif(CHROMIUM is None, reason=_lack)

# With these flags, 127.0.0.1 is the only host that the browser can find.
LAUNCH = {
    "executable_path": CHROMIUM,
    "args": FLAGS,
    "chromium_sandbox": is_sandboxed(BrowserConnection()),
}
