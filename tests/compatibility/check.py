"""Checks that what each release offered still works. Usage: check.py BUILD [TEST]...

Needs a C compiler, onnx, sympy and OpenCL, and exits with 77 (skipped) if it lacks the last three.
"""

import importlib.util
import json
import re
import subprocess
import sys
import unittest
from pathlib import Path

import observe
from observe import HERE, output_of

ROOT = HERE.parents[1]
BUILD = Path(sys.argv[1]).resolve()
NAME = r"\b(?:dx|DX)_\w+"


def assertions_for(header):
    """C that compiles only if today's header still declares all that the released one did."""
    text = header.read_text()
    yield f"#include <dimex/{header.name}>"
    for prototype in re.findall(r"^DX_API (.*?);", text, re.M | re.S):
        name = re.findall(r"(\w+)\(", prototype)[0]
        yield f'_Static_assert(sizeof &{name}, ""); {prototype};'
    for typedef in re.findall(r"^typedef [^{;]*;", text, re.M):
        name = re.findall(r"(\w+)[(;]", typedef)[0]
        yield f'_Static_assert(sizeof({name} *), ""); {typedef}'
    for body in re.findall(r"enum[ \w]*\{(.*?)\}", text, re.S):
        yield "enum {" + re.sub(NAME, r"OLD_\g<0>", body) + "};"
        for name in re.findall(NAME, body):
            yield f'_Static_assert((int){name} == (int)OLD_{name}, "{name} has changed");'
    for body, name in re.findall(r"struct[ \w]*\{(.*?)\} (\w+);", text, re.S):
        yield from layout_assertions(name, body)


def layout_assertions(name, body):
    plain = re.sub(r"\(\*(\w+)\)\s*\([^;]*\)", r" \1", body)  # Parameters are no members.
    old, members = f"struct old_{name}", re.findall(r"(\w+)(?:\[\w+\])?[,;]", plain)
    yield f"{old} {{{body}}};"
    # A struct that starts with its own size may grow at the end.
    relation = ">=" if members[0] == "size" else "=="
    yield f'_Static_assert(sizeof({name}) {relation} sizeof({old}), "{name} has another size");'
    for member in members:
        types = (f"__typeof__((({struct} *)0)->{member})" for struct in (name, old))
        yield (
            f"_Static_assert(offsetof({name}, {member}) == offsetof({old}, {member}) && "
            f'__builtin_types_compatible_p({", ".join(types)}), "{name}.{member} has changed");'
        )


class Release(unittest.TestCase):
    """Each test goes through the rows that record.py has stored for every release."""

    maxDiff = None
    releases = sorted(HERE.glob("releases/[0-9]*"))

    def recorded(self, name):
        self.assertTrue(self.releases)
        return [
            (release, key, value)
            for release in self.releases
            for key, value in json.loads((release / f"{name}.json").read_text()).items()
        ]

    def assert_kept(self, old, new):
        self.assertEqual([item for item in old if item not in new], [], "these are gone")

    def test_declarations(self):
        for header in HERE.glob("releases/*/include/dimex/*.h"):
            with self.subTest(header.name):
                command = "cc", "-std=c11", "-Werror", f"-I{ROOT}/include", "-fsyntax-only", "-xc"
                output_of(*command, "-", input="\n".join(assertions_for(header)))

    def test_exports(self):
        exported = output_of("nm", "-D", "--defined-only", BUILD / "src" / "libdimex.so").split()
        for release in self.releases:
            text = "".join(header.read_text() for header in release.glob("include/dimex/*.h"))
            names = re.findall(r"^DX_API [^(]*?(\w+)\(", text, re.M)
            self.assertEqual(len(names), text.count("\nDX_API "))
            self.assert_kept(names, exported)
            soname = f"libdimex.so.{release.name.split('.')[0]}"
            self.assertIn(f"[{soname}]", output_of("readelf", "-d", BUILD / "src" / "libdimex.so"))

    def test_hosts(self):
        for release, name, printed in self.recorded("hosts"):
            for include in release / "include", ROOT / "include":
                with self.subTest(name, headers=include):
                    found = observe.host_program(BUILD, include, release / name, release / "files")
                    self.assertEqual(found, printed)

    def test_flags(self):
        for _, command, flags in self.recorded("flags"):
            for flag in flags:
                with self.subTest(command=command, flag=flag):
                    # Each misuse of a flag, also the loss or gain of a value, hides the help.
                    given = [flag[:-1], "--bogus"] if flag.endswith("=") else [flag]
                    self.assertIn("usage:", output_of(BUILD / "dimex", command, *given, "--help"))

    def check_commands(self, on_device):
        for release, line, old in self.recorded("commands"):
            if ("--backend opencl" in line) == on_device:
                with self.subTest(line):
                    new = observe.command(BUILD, release / "files", line)
                    self.assertEqual((new["status"], new["files"]), (old["status"], old["files"]))
                    self.assert_kept(old["keys"], new["keys"])

    def test_commands(self):
        self.check_commands(on_device=False)

    def test_commands_on_a_device(self):
        model = self.releases[0] / "files" / "paddle.pir"
        probe = [BUILD / "dimex", "run", model, "--backend", "opencl"]
        message = subprocess.run(probe, capture_output=True, text=True, check=False).stderr
        if "OpenCL" in message:
            self.skipTest(message)
        self.check_commands(on_device=True)

    def test_stored_files(self):
        for release, name, old in self.recorded("stored"):
            with self.subTest(name):
                new = observe.stored_file(BUILD, release / "files" / name, old["sizes"])
                self.assert_kept(old["shapes"].items(), new["shapes"].items())
                lost = [word for word, n in old["words"].items() if new["words"].get(word, 0) < n]
                self.assertEqual(lost, [], "the printed program has lost these words")

    def test_python(self):
        if not all(map(importlib.util.find_spec, ["onnx", "sympy"])):
            self.skipTest("onnx or sympy is not installed")
        for release in self.releases:
            results = json.loads((release / "results.json").read_text())
            new = observe.python_api(ROOT, BUILD, release / "files", results)
            self.assert_kept(results.items(), new["results"].items())
        for _, name, old in self.recorded("names"):
            with self.subTest(name):
                self.assertIn(name, new["names"])
                self.assert_takes_old_calls(old, new["names"][name])

    def assert_takes_old_calls(self, old, new):
        """New parameters have defaults, and stand behind the old positional ones."""
        self.assert_kept(old, new)
        positional = [p for p in old if p.startswith("POSITIONAL")]
        self.assertEqual(new[: len(positional)], positional)
        self.assertEqual([p for p in new if p not in old and not re.search("=|^VAR_", p)], [])


if __name__ == "__main__":
    result = unittest.main(argv=[sys.argv[0], *sys.argv[2:]], exit=False).result
    sys.exit(1 if not result.wasSuccessful() else 77 if result.skipped else 0)
