import os

import pytest
from pydantic import ValidationError

from lookout.connectors.connections import BrowserConnection, Connections
from lookout.connectors.web.page import Page
from lookout.connectors.web.rendering import chromium
from lookout.core.errors import UnreadableError


def test_the_setting_names_a_program_relative_to_the_workspace(tmp_path):
    (tmp_path / "my chrome").touch(0o755)
    setting = Connections(browser="my chrome").browser
    assert chromium.find_chromium(setting, tmp_path) == str(tmp_path / "my chrome")


def test_each_missing_part_is_named_with_its_fix(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(UnreadableError, match="none is on PATH; install it"):
        chromium.find_chromium(BrowserConnection(), tmp_path)
    with pytest.raises(UnreadableError, match=r"`browser: gone` in lookout\.yaml is not a program"):
        chromium.find_chromium(BrowserConnection(path="gone"), tmp_path)
    monkeypatch.setattr(chromium, "find_spec", lambda _: None)
    with pytest.raises(UnreadableError, match=r"lookout-agents\[browser\]"):
        chromium.find_chromium(BrowserConnection(), tmp_path)


@pytest.mark.parametrize(("user", "expected"), [(0, False), (1000, True)])
def test_the_sandbox_is_on_for_all_but_root(monkeypatch, user, expected):
    monkeypatch.setattr(os, "geteuid", lambda: user)
    assert chromium.is_sandboxed(BrowserConnection()) is expected


def test_the_browser_inherits_no_secret(monkeypatch):
    monkeypatch.setenv("ACME_TOKEN", "t")
    assert "PATH" in chromium.environment()
    assert "ACME_TOKEN" not in chromium.environment()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"click": "#annual"}, "add `render: browser`"),
        ({"render": "browser", "wait_for": None}, "unquoted #"),
        ({"render": "browser", "click": "//button"}, "looks like XPath"),
        ({"render": "browser", "click": "text="}, "give the words"),
        ({"render": "browser", "click": ["a"] * 11}, "at most 10"),
    ],
)
def test_a_wrong_step_is_refused_with_its_cause(options, cause):
    with pytest.raises(ValidationError, match=cause):
        Page(url="acme.example", **options)
