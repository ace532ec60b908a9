"""The `goldlabel` command."""

import sys
from pathlib import Path


def main() -> None:
    # Installed, the three source folders lie beside this file and are on no path of their own.
    sys.path.insert(0, str(Path(__file__).resolve().parent))
    from annotation.cli.main import run

    run()


if __name__ == "__main__":
    main()
