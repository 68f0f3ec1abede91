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
    return re.findall(r"^```console\n(.*?)^```", page.read_text(), re.M | re.S)


def transcript(dimex, example):
    """An example's commands share a folder."""
    text = ""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "examples").symlink_to(ROOT / "examples")
        for arguments in re.findall(r"^\$ dimex (.*)", example, re.M):
            command = [dimex, *shlex.split(arguments)]
            done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
            text += f"$ dimex {arguments}\n{done.stdout}{done.stderr}"
    return text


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
        for shown in found:
            with self.subTest(shown.partition("\n")[0]):
                self.assertEqual(transcript(Path(sys.argv[1]).resolve(), shown), shown)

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
