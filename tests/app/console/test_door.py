"""Signing in, and what guards every page."""

import re
import time

import pytest

from lookout.app.console.address import checked_url
from lookout.app.console.app import PAGES
from lookout.app.console.links import sign_in_link
from lookout.app.console.templating import FOLDER
from lookout.core import limits
from lookout.core.errors import UsageError
from support.console import PASSWORD, Console


def every_route(method):
    routes = [route for router in PAGES for route in router.routes if method in route.methods]
    return [re.sub(r"\{.*?\}", "x", route.path) for route in routes]


def test_no_page_answers_a_stranger(console):
    with console.stranger() as stranger:
        answers = [
            stranger.request(method, path)
            for method in ("GET", "POST")
            for path in [*every_route(method), "/no-such-page"]
        ]
    assert {(one.status_code, one.headers["location"][:9]) for one in answers} == {
        (303, "/sign-in?")
    }


def test_every_write_needs_the_forms_token_and_our_own_origin(console):
    for path in [*every_route("POST"), "/sign-out"]:
        assert console.post(path, form_token="").status_code == 403, path
        for origin in ("http://127.0.0.1:1", "https://other.example", "null"):
            data, headers = {"form_token": console.token}, {"Origin": origin}
            assert console.client.post(path, data=data, headers=headers).status_code == 403
    assert console.get("/").status_code == 200


def test_a_link_signs_in_for_an_hour_and_only_with_this_password(console, monkeypatch):
    with monkeypatch.context() as earlier:
        then = time.time() - limits.SIGN_IN_LINK_SECONDS - 2
        earlier.setattr("itsdangerous.TimestampSigner.get_timestamp", lambda _: int(then))
        lapsed = sign_in_link(console.url, PASSWORD)
    with console.stranger(follow_redirects=True) as stranger:
        for link in (lapsed, sign_in_link(console.url, "another"), "/sign-in?key=é"):
            assert "That link has lapsed" in stranger.get(link).text
        arrived = stranger.get(console.link)
    assert arrived.status_code == 200
    assert "key" not in str(arrived.url)
    assert PASSWORD not in console.link + arrived.text


@pytest.mark.parametrize(
    ("then", "lands"),
    [("/a?b=c", "/a?b=c"), ("//other.example", "/"), ("/\\other", "/"), ("https://other", "/")],
)
def test_the_password_signs_in_and_leads_back_only_to_our_own_pages(console, then, lands):
    with console.stranger() as stranger:
        answer = stranger.post("/sign-in", data={"password": PASSWORD, "then": then})
    assert answer.headers["location"] == lands
    assert "httponly" in answer.headers["set-cookie"].lower()


def test_a_wrong_password_and_signing_out_each_leave_one_outside(console, monkeypatch):
    monkeypatch.setattr(limits, "WRONG_PASSWORD_SECONDS", 0)
    assert console.post("/sign-out").url.path == "/sign-in"
    assert "That is not the password" in console.post("/sign-in", password="guess").words
    assert console.get("/").url.path == "/sign-in"


def test_it_answers_to_loopback_and_its_public_name_alone(workspace):
    with Console(workspace, "http://lookout.example") as console, console.stranger() as stranger:
        status = {
            host: stranger.get("/sign-in", headers={"Host": host}).status_code
            for host in ("localhost:9", "lookout.example", "other.example", "localhost.example")
        }
    assert list(status.values()) == [401, 401, 400, 400]


def test_a_public_address_is_an_origin():
    assert checked_url(" HTTPS://Lookout.example:443/ ") == "https://lookout.example"
    for wrong in ("lookout.example", "https://a.example/console", "https://u:p@a.example"):
        with pytest.raises(UsageError, match="--console-url"):
            checked_url(wrong)


def test_pages_load_only_our_own_files_and_are_not_cached(console):
    for answer in (console.get("/"), console.get("/no-such-page")):
        assert "default-src 'none'" in answer.headers["content-security-policy"]
        assert "unsafe" not in answer.headers["content-security-policy"]
        assert answer.headers["cache-control"] == "no-store"


def test_no_template_turns_text_into_markup_or_holds_a_script_or_a_style():
    templates = list((FOLDER / "templates").rglob("*.html"))
    forbidden = re.compile(
        r"\|\s*safe\b|autoescape|<style|\sstyle=|\son[a-z]+=\"|<script(?![^>]*src=)"
    )
    assert templates
    assert [path.name for path in templates if forbidden.search(path.read_text())] == []
