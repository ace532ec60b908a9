"""What the log says about a request."""

import logging
import re
import time

from starlette.requests import HTTPConnection

from annotation.core.errors import GoldlabelError, shorten
from annotation.workflows.logs import log
from annotation.workflows.sign_in import LINK_PATH
from pages.server.replies import Misdirected

SLOW_SECONDS = 1.0
_LONGEST_PATH = 200
# Tokens of downloads, and ids of Streamlit's sessions and files.
_SECRET = re.compile(r"[\w-]{32,}")
# Streamlit's script looks for its server under each page's address, and goes on asking once signed out.
_PROBES = ("/_stcore/health", "/_stcore/host-config")
# An upload takes the sender's time, and a busy server would name each of a page's hundred modules.
_NEVER_SLOW = ("/_stcore/upload_file/", "/static/", "/web/")


class RequestLog:
    def __init__(self, connection: HTTPConnection) -> None:
        self.cause: Exception | None = None
        self._connection, self._path = connection, connection.scope["path"]
        self._prefix = connection.scope["root_path"]
        self._method = connection.scope.get("method", "SOCKET")
        self._began = time.monotonic()

    def answered(self, status: int) -> None:
        """Timed until the answer begins, so that a long download is not taken for a slow server."""
        seconds = time.monotonic() - self._began
        slow = seconds >= SLOW_SECONDS and not self._path.removeprefix(self._prefix).startswith(_NEVER_SLOW)
        level = max(self._level(status), logging.WARNING if slow else logging.DEBUG)
        if not log.isEnabledFor(level):
            return
        path = shorten(_SECRET.sub("…", self._path), _LONGEST_PATH)
        line = f"{self._method} {path} {status} in {seconds * 1000:.0f} ms from {client(self._connection)}"
        line += " (slow)" if slow else ""
        if isinstance(self.cause, GoldlabelError):
            log.log(level, "%s: %s", line, shorten(str(self.cause), 500))
        else:
            log.log(level, "%s", line, exc_info=self.cause)

    def _level(self, status: int) -> int:
        if status >= 500:
            return logging.ERROR
        if isinstance(self.cause, Misdirected) or (status >= 400 and LINK_PATH in self._path):
            return logging.WARNING
        return logging.INFO if status >= 400 and not self._path.endswith(_PROBES) else logging.DEBUG


def client(connection: HTTPConnection) -> str:
    """Behind a proxy on this machine, the address in its X-Forwarded-For."""
    return shorten(connection.client.host) if connection.client else "nowhere"
