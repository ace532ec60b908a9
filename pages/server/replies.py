"""Errors as responses: the one place where routes turn them into messages."""

from html import escape

from starlette.responses import HTMLResponse, JSONResponse, Response

from annotation.core.errors import Forbidden, GoldlabelError, NotFound, SignedOut, StorageError


class SomebodyElse(GoldlabelError):
    """The page was opened by one person, and the cookie is now another's."""


_STATUS = {SignedOut: 401, Forbidden: 403, NotFound: 404, SomebodyElse: 409, StorageError: 503}

_PAGE = """<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<title>goldlabel</title>
<style>
  :root {{ color-scheme: light dark; font: 17px/1.5 system-ui, sans-serif }}
  main {{ max-width: 30rem; margin: 22vh auto; padding: 0 1.5rem }}
  h1 {{ font-size: 1.6rem }}
  span {{ color: light-dark(#8a6500, #e0b040) }}
</style>
<main><h1><span>gold</span>label</h1><p>{message}</p></main></html>
"""


def notice(message: str, status: int = 200) -> Response:
    return HTMLResponse(_PAGE.format(message=escape(message)), status)


def refusal(error: GoldlabelError, path: str) -> Response:
    status = _STATUS.get(type(error), 400)
    message = str(error).encode(errors="replace").decode()
    return JSONResponse({"error": message}, status) if path.startswith("/api/") else notice(message, status)
