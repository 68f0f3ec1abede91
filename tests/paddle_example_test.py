"""Runs examples/paddle_ops.c, whose output the manual shows."""

import subprocess
import sys
from pathlib import Path

printed = subprocess.check_output([sys.argv[1]], text=True)
manual = (Path(__file__).resolve().parent.parent / "docs" / "paddle.md").read_text()
if not printed.strip() or f"\n    {printed}" not in manual:
    sys.exit(f"docs/paddle.md does not show: {printed}")
