"""Signing in, by a link or by the workspace's password, and out again."""

import asyncio
import hmac
import re
import secrets

from fastapi import APIRouter, HTTPException, Response

from ...core import limits
from . import links
from .guarding import READING
from .visit import TheVisit, Visit

router = APIRouter()

_OWN_PATH = re.compile(r"/(?![/\\])[!-~]*")


class NotSignedInError(Exception):
    pass


async def require_sign_in(visit: TheVisit) -> None:
    """Stands before every page, so that none can forget it."""
    if not (token := visit.form_token):
        raise NotSignedInError
    if visit.request.method not in READING and not _matches(visit.field("form_token"), token):
        raise HTTPException(403, "This form is from an earlier sign-in. Go back and reload it.")


@router.get("/sign-in")
def sign_in_page(visit: TheVisit, key: str = "", then: str = "/") -> Response:
    if visit.form_token or links.is_live(key, visit.setup.password):
        return _let_in(visit, then)
    problem = "That link has lapsed." if key else ""
    return visit.page("sign_in.html", status=401, then=then, problem=problem)


@router.post("/sign-in")
async def sign_in(visit: TheVisit) -> Response:
    async with visit.setup.guessing:
        if _matches(visit.field("password").strip(), visit.setup.password):
            return _let_in(visit, visit.field("then"))
        await asyncio.sleep(limits.WRONG_PASSWORD_SECONDS)
    problem = "That is not the password."
    return visit.page("sign_in.html", status=401, then=visit.field("then"), problem=problem)


@router.post("/sign-out")
async def sign_out(visit: TheVisit) -> Response:
    await require_sign_in(visit)
    visit.request.session.clear()
    return visit.go("/sign-in")


def _let_in(visit: Visit, then: str) -> Response:
    visit.request.session.setdefault("form_token", secrets.token_urlsafe(24))
    return visit.go(then if _OWN_PATH.fullmatch(then) else "/")


def _matches(given: str, expected: str) -> bool:
    return hmac.compare_digest(given.encode(errors="replace"), expected.encode())
