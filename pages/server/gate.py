"""Stands before everything that the server answers, Streamlit's own routes included."""

from urllib.parse import urlencode

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from annotation.core.errors import Forbidden, GoldlabelError, SignedOut
from annotation.core.people import Role
from annotation.workflows import projects
from annotation.workflows.access import Visitor
from annotation.workflows.sign_in import LINK_PATH, signed_in
from pages.server.replies import refusal
from pages.server.site import site

HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; img-src 'self' data: blob:; style-src 'self' 'unsafe-inline'; "
        "font-src 'self' data:; script-src 'self' blob:; frame-ancestors 'none'; base-uri 'self'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
}
# Signing in and out, and code, which holds no data.
_PUBLIC = (LINK_PATH, "/signout", "/demo/", "/static/", "/web/", "/_stcore/health")
# Downloads, uploads and server figures. Streamlit itself would serve them to anybody.
_FOR_ADMINS = ("/media/", "/_stcore/metrics", "/_stcore/upload_file/")
_POLICY_VIOLATION = 1008


class Gate:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self._app(scope, receive, send)
            return

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(HEADERS)
                headers.setdefault("Cache-Control", "no-store")
            await send(message)

        connection = HTTPConnection(scope)
        try:
            await _admit(connection)
            await self._app(scope, receive, send_with_headers)
        except GoldlabelError as error:
            if scope["type"] == "websocket":
                await send({"type": "websocket.close", "code": _POLICY_VIOLATION})
            else:
                await _refuse(error, connection)(scope, receive, send_with_headers)


async def _admit(connection: HTTPConnection) -> None:
    served, path = site(), connection.scope["path"]
    host, origin = connection.headers.get("host", ""), connection.headers.get("origin")
    if not served.answers_to(host):
        raise Forbidden(
            "This server does not answer to that address. An admin can name it with --public-url."
        )
    if origin is not None and not served.is_own_origin(origin, host):
        raise Forbidden("Requests from other sites are refused.")
    if not path.startswith(_PUBLIC):
        await run_in_threadpool(_require_sign_in, served.visitor(connection.cookies), path)


def _require_sign_in(visitor: Visitor, path: str) -> None:
    person = signed_in(visitor)
    if not path.startswith(_FOR_ADMINS) or person.role is Role.ADMIN:
        return
    if not any(seat.role is Role.ADMIN for seat in projects.seats(visitor)):
        raise Forbidden("Only admins may open this.")


def _refuse(error: GoldlabelError, connection: HTTPConnection) -> Response:
    path = connection.scope["path"]
    is_page = connection.scope["method"] == "GET" and not path.startswith(("/api/", "/_stcore/", *_PUBLIC))
    if isinstance(error, SignedOut) and is_page and site().is_open_demo:
        query = connection.scope["query_string"].decode("latin-1")
        return RedirectResponse(
            f"/demo/{Role.ADMIN}?{urlencode({'page': path.lstrip('/'), 'query': query})}", 303
        )
    return refusal(error, path)
