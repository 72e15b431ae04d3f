"""The console as an application: its pages behind the sign-in, and how an error is shown."""

import errno
from datetime import UTC, datetime
from urllib.parse import urlencode

from fastapi import Depends, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.datastructures import FormData
from starlette.exceptions import HTTPException
from starlette.middleware.sessions import SessionMiddleware
from starlette.staticfiles import StaticFiles

from ...core import limits
from ...core.errors import LookoutError, UsageError
from . import signing_in
from .guarding import READING
from .pages import (
    access,
    approvals,
    brains,
    connect,
    deliveries,
    dreams,
    goals,
    home,
    ignoring,
    insights,
    memory,
    new_agent,
    overview,
    profile,
    reports,
    settings,
    skill_editor,
    skill_upstream,
    skills,
)
from .templating import FOLDER
from .visit import Setup, Visit

PAGES = [
    home.router,
    overview.router,
    new_agent.router,
    access.router,
    connect.router,
    settings.router,
    profile.router,
    deliveries.router,
    brains.router,
    memory.router,
    dreams.router,
    approvals.router,
    insights.router,
    goals.router,
    reports.router,
    ignoring.router,
    skill_editor.router,
    skill_upstream.router,
    skills.router,
]


def create_console(setup: Setup) -> FastAPI:
    console = FastAPI(openapi_url=None)
    expected = (signing_in.NotSignedInError, LookoutError, OSError, HTTPException)
    for kind in (*expected, RequestValidationError, Exception):  # the last is also logged
        console.add_exception_handler(kind, _explain)
    console.state.setup = setup
    console.add_middleware(
        SessionMiddleware,
        secret_key=setup.password,
        session_cookie=f"lookout-{setup.address.port}",  # a browser shares cookies between ports
        max_age=limits.SIGN_IN_SECONDS,
        https_only=setup.address.url.startswith("https:"),
    )
    console.mount("/static", StaticFiles(directory=FOLDER / "static"))
    console.include_router(signing_in.router)
    for router in PAGES:
        console.include_router(router, dependencies=[Depends(signing_in.require_sign_in)])
    return console


def _explain(request: Request, error: Exception) -> Response:
    visit = Visit(request, request.app.state.setup, FormData(), datetime.now(UTC))
    if not visit.form_token:
        then = request.url.path + f"?{request.url.query}" * bool(request.url.query)
        return visit.go(
            f"/sign-in?{urlencode({'then': then if request.method in READING else '/'})}"
        )
    match error:
        case HTTPException(status_code=404):
            status, problem = 404, "There is no such page."
        case OSError(errno=errno.ENAMETOOLONG):
            status, problem = 400, "That name is too long."
        case HTTPException():
            status, problem = error.status_code, error.detail
        case RequestValidationError():
            status, problem = 400, "This address holds a value that the page cannot read."
        case UsageError():
            status, problem = 400, str(error)
        case LookoutError() | OSError():
            status, problem = 503, str(error)
        case _:  # its text may hold anything, so only the log gets it
            status, problem = 500, "A fault in Lookout. See .lookout/prefect/worker.log."
    return visit.page("error.html", status=status, problem=problem)
