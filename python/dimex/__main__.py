"""The dimex command."""

import os
import sys

from ._native import FOLDER


def main() -> None:
    os.execv(FOLDER / "dimex-command", ["dimex", *sys.argv[1:]])


if __name__ == "__main__":
    main()
