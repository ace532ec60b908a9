"""What happens when the server starts and stops."""

import os
import sys
import threading
import webbrowser
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from annotation.core.errors import GoldlabelError
from annotation.workflows.sign_in import first_admin_link
from pages.server.downloads import start_sweeping
from pages.server.site import Site, site


@asynccontextmanager
async def lifespan(_app: object) -> AsyncIterator[None]:
    try:
        served = site()
        print(_greeting(served), flush=True)
    except GoldlabelError as error:
        print(f"Error: {error}", file=sys.stderr, flush=True)
        # Raising here would bury the message under the server's traceback.
        os._exit(2)
    if served.options.open_browser:
        threading.Timer(0.5, webbrowser.open, [served.url]).start()
    start_sweeping()
    yield
    served.workspace.close()


def _greeting(served: Site) -> str:
    lines = [f"goldlabel is serving {served.options.path} at {served.url}"]
    if served.is_open_demo:
        lines.append("This is the demo: it opens signed in, and its labels are synthetic.")
    elif link := first_admin_link(served.workspace):
        lines.append(f"Sign in as the admin: {served.url}{link}")
    else:
        lines.append("For a new sign-in link, run: goldlabel user link NAME")
    return "\n".join([*lines, "Stop it with Ctrl+C."])
