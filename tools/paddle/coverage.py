"""Count the installed Paddle's operators that have a shape rule, in dimex and in Paddle itself."""

import argparse
import re
import textwrap
from pathlib import Path

from tools.paddle.catalog import Operator, operators, rules

# The header has the operators of fused_ops.yaml in one run, which these two begin and end.
FIRST_FUSED, LAST_FUSED = "pd_op.add_act_xpu", "pd_op.fused_weighted_swiglu_act_quant"


def groups() -> dict[str, list[Operator]]:
    """Each operator is in one group. An in-place form counts as an operator of its own."""
    names = list(operators())
    fused = set(names[names.index(FIRST_FUSED) : names.index(LAST_FUSED) + 1])
    found: dict[str, list[Operator]] = {
        title: [] for title in ("forward", "fused", "sparse", "gradient", "optimiser")
    }
    for op in operators().values():
        if op.operands[:1] in (["param"], ["params"]):
            title = "optimiser"
        elif re.search(r"_grad_?(_sr|_sp)?_?$", op.name):
            title = "gradient"
        elif re.search(r"_sp_?$", op.name):
            title = "sparse"
        else:
            title = "fused" if op.name in fused else "forward"
        found[title].append(op)
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tool", type=Path, default=Path("build/dimex"))
    known = rules(parser.parse_args().tool)
    kinds = groups()
    rows = kinds | {"all": list(operators().values())}

    print("| operators | in all | rule in dimex | rule in Paddle | of Paddle's, in dimex too |")
    print("|---|--:|--:|--:|--:|")
    for title, ops in rows.items():
        ours = {op.name for op in ops if op.name in known}
        theirs = {op.name for op in ops if op.has_symbolic_rule}
        print(f"| {title} | {len(ops)} | {len(ours)} | {len(theirs)} | {len(ours & theirs)} |")
    print(f"\n{sum(name.startswith('onednn_op.') for name in known)} rules for onednn_op")
    print("\nWithout a rule in dimex; * marks those that have one in Paddle:")
    for title, ops in kinds.items():
        left = [
            op.name.removeprefix("pd_op.") + "*" * op.has_symbolic_rule
            for op in ops
            if op.name not in known
        ]
        print(textwrap.fill(f"{title}: {' '.join(left) or 'none'}", 100, subsequent_indent="    "))


if __name__ == "__main__":
    main()
