"""Run each `console` example of the manual, and follow its links. Usage: docs_test.py DIMEX"""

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
            for target in re.findall(r"\]\((?!https:)([^)#]+)", page.read_text()):
                with self.subTest(page=page.name, target=target):
                    self.assertTrue((page.parent / target).exists())


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
