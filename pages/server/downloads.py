"""The route that streams a finished export from the disk, and the removal of old ones."""

import threading
import time

from starlette.requests import Request
from starlette.responses import FileResponse, Response

from annotation.workflows.exports import downloads
from pages.server.site import site

_SWEEP_SECONDS = 300


def download(request: Request) -> Response:
    visitor, project = site().visitor(request.cookies), request.query_params.get("project", "")
    path = downloads.finished_file(visitor, project, request.path_params["token"])
    # Streamlit would otherwise compress it, on the server's time and while people label.
    headers = {"Content-Encoding": "identity"}
    return FileResponse(path, headers=headers, media_type="application/octet-stream", filename=path.name)


def start_sweeping() -> None:
    def sweep() -> None:
        while True:
            downloads.remove_stale(site().workspace)
            time.sleep(_SWEEP_SECONDS)

    threading.Thread(target=sweep, daemon=True).start()
