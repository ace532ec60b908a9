"""How the command tells the server, a process of its own making, what to serve."""

import os
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from annotation.core.errors import BadInput
from annotation.workflows.workspace import PATH_VARIABLE, default_path


@dataclass(frozen=True)
class ServerOptions:
    """`open_demo` signs visitors in without a link; only a demo workspace on this machine obeys it."""

    path: Path
    public_url: str = ""
    open_demo: bool = False
    open_browser: bool = False

    def __post_init__(self) -> None:
        if self.public_url and not _is_origin(self.public_url):
            raise BadInput(
                f"{self.public_url!r} cannot be the public URL. Give a scheme, a host and perhaps a port, "
                "such as https://labels.example.org."
            )

    @property
    def prefix(self) -> str:
        """The public URL's path, such as `/labels`. Empty at the root."""
        return urlsplit(self.public_url).path

    @classmethod
    def from_environment(cls) -> "ServerOptions":
        return cls(
            path=default_path().resolve(),
            public_url=os.environ.get("GOLDLABEL_PUBLIC_URL", "").rstrip("/"),
            open_demo=bool(os.environ.get("GOLDLABEL_OPEN_DEMO")),
            open_browser=bool(os.environ.get("GOLDLABEL_OPEN_BROWSER")),
        )

    def environment(self) -> dict[str, str]:
        return {
            PATH_VARIABLE: str(self.path.resolve()),
            "GOLDLABEL_PUBLIC_URL": self.public_url,
            "GOLDLABEL_OPEN_DEMO": "1" if self.open_demo else "",
            "GOLDLABEL_OPEN_BROWSER": "1" if self.open_browser else "",
        }


def _is_origin(url: str) -> bool:
    try:
        parts = urlsplit(url)
        _ = parts.port
    except ValueError:
        return False
    bare = not (parts.path.strip("/") or parts.query or parts.fragment or parts.username)
    return parts.scheme in ("http", "https") and bool(parts.hostname) and bare
