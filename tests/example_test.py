"""Runs examples/run_model.c, and computes its model a second time."""

import os
import subprocess
import sys

COLUMNS = [((1, 0, 1), 0.5), ((0, 1, 1), -4), ((-1, -1, 0), 6), ((2, 0, -2), 1)]


def sums(batch):
    rows = [[(3 * i + k) % 7 for k in range(3)] for i in range(batch)]
    dots = [[sum(map(int.__mul__, row, w)) + b for w, b in COLUMNS] for row in rows]
    return " ".join(f"{sum(max(dot, 0) for dot in row):g}" for row in dots)


# PoCL's compiler keeps memory to the end.
environment = os.environ | {"POCL_WORK_GROUP_SPECIALIZATION": "0", "ASAN_OPTIONS": "detect_leaks=0"}
printed = subprocess.check_output([sys.argv[1]], text=True, env=environment)
print(printed)
if printed.startswith("no device"):
    sys.exit(77)
assert printed.splitlines() == [
    f"batch 2: {sums(2)}",
    f"batch 8: {sums(8)}",
    "batch 0: batch >= 1 does not hold",
    "kernels compiled: 1",
]
