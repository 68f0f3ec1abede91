"""Run each `console` example of the manual, and check its links and paths.

Usage: docs_test.py DIMEX
"""

import re
import shlex
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def examples(page):
    for block in re.findall(r"^```console\n(.*?)^```", page.read_text(), re.M | re.S):
        for example in re.split(r"^\$ dimex ", block, flags=re.M)[1:]:
            yield example.split("\n", 1)


def output_of(dimex, arguments):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "examples").symlink_to(ROOT / "examples")
        command = [dimex, *shlex.split(arguments)]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
        return done.stdout + done.stderr


def named_files(text):
    """Glob patterns for the paths, headers, modules, programs and C files that a text names."""
    folders = r"\.ci|bench|docs|examples|fuzz|include|packaging|python|src|tests|tools"
    for path in re.findall(rf"(?<![\w/.-])(?:{folders})/[\w./*-]*", text):
        yield re.sub(r"/[A-Z]+/.*|[./]+$", "", path)  # Capitals stand for any name.
    yield from (f"include/{header}" for header in re.findall(r"<(dimex/\w+\.h)>", text))
    for module in re.findall(r"python3? -m ((?:tools|bench)[\w.]+)", text):
        path = module.replace(".", "/")
        yield path if (ROOT / path).is_dir() else f"{path}.py"
    yield from (f"{path}.c" for path in re.findall(r"build/((?:bench|tools)/\w+)", text))
    yield from (
        f"src/**/{path}"
        for path in re.findall(r"`((?!\.)[\w/]+\.[ch])`", text)
        if not re.match(rf"({folders})/", path)
    )


def exists(pattern):
    """A C file that is named without its folder may also be a public header."""
    return any(ROOT.glob(pattern)) or any(ROOT.glob(pattern.replace("src/**", "include/**")))


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


class Manual(unittest.TestCase):
    maxDiff = None

    def test_examples_print_what_is_shown(self):
        found = [example for page in PAGES for example in examples(page)]
        self.assertGreater(len(found), 10)
        for arguments, shown in found:
            with self.subTest(arguments):
                self.assertEqual(output_of(Path(sys.argv[1]).resolve(), arguments), shown)

    def test_links_lead_somewhere(self):
        for page in PAGES:
            for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)", page.read_text()):
                with self.subTest(page=page.name, link=f"{path}#{anchor}"):
                    target = page.parent / path if path else page
                    self.assertTrue(target.exists())
                    self.assertTrue(not anchor or anchor in anchors(target))

    def test_named_files_exist(self):
        named = {(page.name, name) for page in PAGES for name in named_files(page.read_text())}
        self.assertGreater(len(named), 20)
        self.assertEqual([(page, name) for page, name in sorted(named) if not exists(name)], [])


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
