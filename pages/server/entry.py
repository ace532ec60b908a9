"""The routes that sign people in and out."""

from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from annotation.core.errors import NotFound
from annotation.core.people import Role
from annotation.workflows import demo, sign_in
from pages.server.replies import notice
from pages.server.site import site


def open_link(request: Request) -> Response:
    return _signed_in(request, sign_in.sign_in(site().workspace, request.path_params["token"]), "/")


def try_role(request: Request) -> Response:
    if not site().is_open_demo or request.path_params["role"] not in list(Role):
        raise NotFound("There is no such page.")
    page, query = request.query_params.get("page", ""), request.query_params.get("query", "")
    # Letters and hyphens only, so that this never leads off the site.
    target = f"/{page if page.replace('-', '').isalpha() else ''}{'?' if query else ''}{query}"
    return _signed_in(request, demo.sign_in_as(site().workspace, Role(request.path_params["role"])), target)


def sign_out(request: Request) -> Response:
    sign_in.sign_out(site().visitor(request.cookies))
    response = notice("You are signed out. Open your sign-in link to come back.")
    response.delete_cookie(site().cookie)
    return response


def _signed_in(request: Request, token: str, target: str) -> Response:
    served = site()
    if served.cookie in request.cookies:
        # Tabs that the previous person left open must not go on with their rights.
        sign_in.sign_out_unless_same_person(served.visitor(request.cookies), token)
    response = RedirectResponse(target, 303)
    secure = served.url.startswith("https://") and request.url.hostname not in ("localhost", "127.0.0.1")
    lifetime = sign_in.SIGN_IN_DAYS * sign_in.DAY
    response.set_cookie(served.cookie, token, max_age=lifetime, httponly=True, samesite="lax", secure=secure)
    return response
