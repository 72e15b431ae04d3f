import pytest

from support.browser import Chromium
from support.console import Console


@pytest.fixture
def console(workspace):
    with Console(workspace) as console:
        yield console


@pytest.fixture(scope="module")
def chromium():
    with Chromium() as chromium:
        yield chromium


@pytest.fixture
def page(chromium, console):
    """Signed in, and `page.goto("/reports")` takes a path.

    Playwright's event loop runs in this thread meanwhile. So name this fixture last, and hand
    whatever calls `asyncio.run` during the test to `support.browser.aside`.
    """
    with chromium.signed_in(console) as page:
        yield page
