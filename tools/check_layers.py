"""Fail if a folder of src/ includes a header from a layer above it."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

LAYERS = ["base", "dimexpr", "ir", "analysis", "infer", "formats", "passes", "runtime", "report"]
ALLOWED = {layer: LAYERS[: index + 1] for index, layer in enumerate(LAYERS)} | {"cli": ["cli"]}


def violations(source: Path) -> Iterator[str]:
    for path in sorted(source.rglob("*.[ch]")):
        layer = path.relative_to(source).parts[0]
        for number, line in enumerate(path.read_text().splitlines(), 1):
            used = re.match(r'#include "([^/"]+)', line)
            if used and used[1] not in ALLOWED.get(layer, []):
                yield f"{path}:{number}: {layer} may not use {used[1]}"


if __name__ == "__main__":
    sys.exit("\n".join(violations(Path("src"))) or None)
