"""Runs the judge on its corpus, and fails if a total is worse than judge-limits.txt allows."""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
SHARED = ROOT.parent / "shared"
LIMITS = ROOT / ".ci" / "judge-limits.txt"
LOWER_IS_BETTER = {"refused", "wrong"}
SKIPPED = 77


def totals_of(part: str, shared: Path) -> dict[str, float]:
    """The judge's own exit status says nothing here: it is 1 for any known wrong answer."""
    with tempfile.TemporaryDirectory() as folder:
        scores = Path(folder, "scores.json")
        judge = [shared / "tools" / "judge.py", "--tool", ROOT / "build" / "dimex", "-q"]
        command = [sys.executable, *map(str, [*judge, "--json", scores, shared / "corpus" / part])]
        printed = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False).stdout
        print(f"-- {part}", *printed.splitlines()[-12:], sep="\n", flush=True)
        total = json.loads(scores.read_text())["total"]
    if not total["models"]:
        sys.exit(f"{part} has no models")
    return {name: round(number, 1) for name, number in total.items()}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shared", type=Path, default=SHARED, help="holds corpus/ and tools/")
    parser.add_argument("--record", action="store_true", help="make today's totals the limits")
    options = parser.parse_args()
    if not (options.shared / "corpus").is_dir():
        print(f"there is no corpus in {options.shared}")
        return SKIPPED

    lines = LIMITS.read_text().splitlines()
    head, *rows = (line for line in lines if not line.startswith("#"))
    names = head.split()[1:]
    recorded, faults = lines[: -len(rows)], []
    for part, *limits in map(str.split, rows):
        totals = totals_of(part, options.shared)
        recorded.append(f"{part:16}" + "".join(f"{totals[n]:{len(n) + 2}}" for n in names))
        for name, limit in zip(names, map(float, limits), strict=True):
            if totals[name] > limit if name in LOWER_IS_BETTER else totals[name] < limit:
                faults.append(f"{part}: {name} is {totals[name]}, and the limit is {limit:g}")
    print(*faults or ["no total is worse than its limit"], sep="\n")
    if options.record:
        LIMITS.write_text("\n".join(recorded) + "\n")
    return 1 if faults and not options.record else 0


if __name__ == "__main__":
    sys.exit(main())
