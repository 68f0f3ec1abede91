"""Colour on a terminal. Usage: terminal_test.py DIMEX"""

import contextlib
import os
import pty
import re
import subprocess
import sys
import unittest
from pathlib import Path

COMMAND = [sys.argv[1], "infer", Path(__file__).parents[2] / "examples" / "encoder.onnx"]


def on_terminal(**variables):
    screen, terminal = pty.openpty()
    subprocess.run(COMMAND, stdout=terminal, env={"TERM": "xterm", **variables}, check=True)
    os.close(terminal)
    shown = b""
    with contextlib.suppress(OSError):
        while part := os.read(screen, 4096):
            shown += part
    os.close(screen)
    return shown.replace(b"\r", b"")


class Terminal(unittest.TestCase):
    def test_colour_adds_only_escapes(self):
        shown = on_terminal()
        self.assertIn(b"\x1b[1;35mrequires", shown)
        self.assertEqual(re.sub(rb"\x1b\[[\d;]*m", b"", shown), subprocess.check_output(COMMAND))

    def test_colour_can_be_refused(self):
        self.assertNotIn(b"\x1b", on_terminal(NO_COLOR="1") + on_terminal(TERM="dumb"))


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
