"""The route that a monitor asks."""

from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from annotation.core.errors import StorageError
from annotation.workflows import serving
from annotation.workflows.logs import log
from pages.server.site import site

HEALTH_PATH = "/health"


def health(_request: Request) -> Response:
    served = site()
    try:
        serving.check_readable(served.workspace.path, served.uid)
    except StorageError as error:
        log.error("%s", error)
        # Anybody may ask, so the answer names no file.
        cause = str(error).replace(str(served.workspace.path), "The workspace").split(". ")[0].rstrip(".")
        return JSONResponse({"status": "unavailable", "cause": f"{cause}."}, 503)
    return JSONResponse({"status": "ok"})
