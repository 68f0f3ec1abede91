"""Fail if the source crosses one of the lines that docs/architecture.md draws."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

LAYERS = [
    *("base", "dimexpr", "ir", "analysis", "infer", "query", "passes", "fusion", "sharding"),
    *("dialects", "runtime", "report"),
]
ALLOWED = {layer: LAYERS[: index + 1] for index, layer in enumerate(LAYERS)} | {"cli": ["cli"]}

# What only one folder may mention.
PRIVATE = {
    r'#include "analysis/state\.h"': ("analysis", "the analysis's state"),
    r"graph(_of\(\w+\))?->revision": ("ir", "the graph's revision"),
    r'#include "dialects/': ("dialects", "a dialect's headers"),
    r'(str(n?cmp|str|r?chr)|dx_span_is|dx_lists)\([^;]*(def->type|dx_op_type\()[^;]*"': (
        "dialects",
        "an op's name",
    ),
}
STRING = re.compile(r'"((?:[^"\\\n]|\\.)*)"')
COMMENT = re.compile(r"/\*.*?\*/", re.DOTALL)
RECORD = re.compile(r'\{"([\w.]+)",\s+(?:\w*infer\w*|dx_\w+|NULL)\b')
PREFIX = re.compile(r"\b(pd_op|cinn_op|builtin|com\.microsoft|ai\.onnx)\.")


def op_names(source: Path) -> set[str]:
    """Those with a dialect's prefix are recognised by it, so ONNX's own are what matters here."""
    tables = (source / "dialects").glob("*/ops/*.c")
    return {name for path in tables for name in RECORD.findall(path.read_text())}


def problems(layer: str, line: str, names: set[str]) -> Iterator[str]:
    used = re.match(r'#include "([^/"]+)', line)
    if used and used[1] not in ALLOWED.get(layer, []):
        yield f"{layer} may not use {used[1]}"
    for pattern, (owner, what) in PRIVATE.items():
        if layer != owner and re.search(pattern, line):
            yield f"only {owner} may use {what}"
    for text in STRING.findall(line) if layer != "dialects" else []:
        if text in names or PREFIX.search(text):
            yield f'only dialects may spell "{text}"'


def violations(source: Path) -> Iterator[str]:
    names = op_names(source)
    if "Reshape" not in names:
        yield f"{source}: found no records"
    for path in sorted(source.rglob("*.[ch]")):
        code = COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), path.read_text())
        for number, line in enumerate(code.splitlines(), 1):
            for problem in problems(path.relative_to(source).parts[0], line, names):
                yield f"{path}:{number}: {problem}"


if __name__ == "__main__":
    sys.exit("\n".join(violations(Path(sys.argv[1] if sys.argv[1:] else "src"))) or None)
