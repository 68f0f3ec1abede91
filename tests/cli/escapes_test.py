"""No command prints a control character from a model. Usage: escapes_test.py DIMEX"""

import json
import shlex
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

CONTROLS = "\x1b\x85\x9b\u061c\u200e\u200f\u2028\u202a\u202e\u2066\u2069"
COMMANDS = [
    "infer --all",
    "infer --json",
    "infer -o out.onnx",
    "infer -o out.json",
    "infer --assume 'm == 3'",
    "check --bind m=3",
    "check --bind m=3 --json",
    "check --bind m=4 --all",
    "check --range m=2:4:8",
    "check --range m=2:4:8 --json",
    f"explain z{CONTROLS}",
    f"explain w{CONTROLS}",
    "fuse --why --all",
    "memory --all",
    "launch",
    "launch --emit-c",
    "opt --shapes",
    "opt --pass fold --bind m=4 --pass group",
    "report",
    "report --dot",
    "report --dot --group 0",
]


def field(number, *parts):
    """A protobuf field that holds a small integer, or these strings and messages."""
    if isinstance(parts[0], int):
        return bytes([number << 3, parts[0]])
    body = b"".join(part.encode() if isinstance(part, str) else part for part in parts)
    return bytes([number << 3 | 2, len(body) & 0x7F | 0x80, len(body) >> 7]) + body


def node(op, operands, result):
    names = [field(1, name + CONTROLS) for name in operands] + [field(2, result + CONTROLS)]
    return field(1, *names, field(3, f"op_{result}{CONTROLS}"), field(4, op))


def value(number, name, *dims):
    shape = [field(1, field(1 if isinstance(dim, int) else 2, dim)) for dim in dims]
    tensor = field(1, field(1, 1), field(2, *shape) if dims else b"")
    return field(number, field(1, name + CONTROLS), field(2, tensor))


def model(*extra):
    nodes = node("Add", "ab", "y"), node("Relu", "y", "z"), node("Odd" + CONTROLS, "z", "w")
    inputs = value(11, "a", "n" + CONTROLS, "m"), value(11, "b", 4)
    graph = field(7, *nodes, *extra, *inputs, value(12, "w"), value(13, "z", "k" + CONTROLS, 5))
    return field(1, 8) + graph + field(8, field(2, 17))


def run(command, contents):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "model").write_bytes(contents)
        name, *options = shlex.split(command)
        arguments = [Path(sys.argv[1]).resolve(), name, "model", *options]
        done = subprocess.run(arguments, cwd=folder, capture_output=True, check=False)
    return (done.stdout + done.stderr).decode()


class Escapes(unittest.TestCase):
    def test_no_command_prints_a_control(self):
        for command in COMMANDS:
            with self.subTest(command):
                printed = run(command, model())
                self.assertNotIn("not a valid", printed)
                self.assertEqual(
                    [line for line in printed.split("\n") if {*line} & {*CONTROLS}], []
                )

    def test_errors_quote_names_escaped(self):
        for broken in (
            model(node("Relu", "q", "r")),
            model(node("Relu", "a", "y")),
            f'{{\n(%0) = "pd_op.relu" (%"{CONTROLS}")\n}}\n'.encode(),
        ):
            printed = run("infer", broken)
            self.assertIn(r"\xe2\x80\xae", printed)
            self.assertFalse({*printed} & {*CONTROLS})

    def test_json_keeps_the_names(self):
        self.assertIn("z" + CONTROLS, json.loads(run("infer --json", model()))["values"])


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
