"""Check the simplifier and the prover against Z3, on random claims and on a folder of models."""

import argparse
import itertools
import sys
from collections import Counter
from pathlib import Path
from random import Random

from tools.proofs import claims
from tools.proofs.prover import Library, Prover
from tools.proofs.smt import Oracle
from tools.reports import Report

PAIRS_PER_MODEL = 100
BOUNDS = [("min", ">="), ("max", "<=")]


class Tally(Counter[str]):
    def confirm(self, oracle: Oracle, said: str, where_defined: str, place: object) -> bool | None:
        """Records Z3's verdict on something that dimex has said."""
        verdict = oracle.follows(said, where_defined)
        self[{True: "confirmed", False: "refuted", None: "undecided by Z3"}[verdict]] += 1
        if verdict is False:
            print(f"REFUTED: {said}, given {place}")
        return verdict

    def ask(self, prover: Prover, oracle: Oracle, claim: str, place: object) -> bool:
        """Returns whether the claim is true and dimex does not prove it."""
        answer = prover.prove(claim)
        if answer is None:
            is_true = oracle.follows(claim, claim)
        else:
            verdict = self.confirm(oracle, claim if answer else f"not ({claim})", claim, place)
            is_true = answer and verdict
        self.update({"claims": 1, "true": bool(is_true), "proved": bool(is_true and answer)})
        return bool(is_true and not answer)

    def describe(self, title: str) -> str:
        return (
            f"{title}: {self['claims']} claims, of which Z3 finds {self['true']} true, and dimex"
            f" proves {self['proved'] / max(self['true'], 1):.1%} of those. Of dimex's answers:"
            f" {self['confirmed']} confirmed, {self['undecided by Z3']} undecided by Z3,"
            f" {self['refuted']} refuted."
        )


def check_random(library: Library, options: argparse.Namespace) -> Tally:
    tally, random = Tally(), Random(options.seed)
    for _ in range(options.count):
        facts, e, claim = claims.problem(random)
        oracle = Oracle(claims.SYMBOLS, facts)
        with library.prover() as prover:
            if not prover.assume(facts):
                tally.confirm(oracle, "False", "0", facts)
                continue
            if tally.ask(prover, oracle, claim, facts) and options.missed:
                print(f"missed: {claim}, given {facts}")
            tally.confirm(oracle, f"{e} == ({prover.simplify(e)}) and {prover.range(e)}", e, facts)
    return tally


def check_model(library: Library, options: argparse.Namespace, model: Path, tally: Tally) -> None:
    """The contract and the ranges must follow from the guards. The claims compare the dims."""
    report = Report.infer(options.build / "dimex", model)
    given = [guard["holds"] for guard in report.guards]
    derived = [guard["holds"] for guard in report.contract]
    for name, symbol in report.symbols.items():
        bounds = [f"{name} {op} {symbol[key]}" for key, op in BOUNDS if key in symbol]
        if "equals" in symbol:
            given.insert(0, f"{name} == ({symbol['equals']})")
        else:
            # A fresh symbol's range comes from its op's rule, and not from the guards.
            is_input = symbol["value"] in report.inputs and "axis" in symbol
            (derived if is_input else given).extend(bounds)
    oracle = Oracle(report.symbols, given)
    for fact in derived:
        tally.confirm(oracle, fact, "0", model)

    dims = sorted({str(dim) for value in report.values.values() for dim in value["shape"] or []})
    pairs = list(itertools.permutations((dim for dim in dims if not dim.isdigit()), 2))
    with library.prover() as prover:
        if not prover.assume(given):
            tally.confirm(oracle, "False", "0", model)
        for a, b in Random(options.seed).sample(pairs, min(len(pairs), PAIRS_PER_MODEL)):
            if tally.ask(prover, oracle, f"({a}) <= ({b})", model) and options.missed:
                print(f"missed: {a} <= {b}, in {model.name}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("--count", type=int, default=1000, help="of random claims")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--models", type=Path, help="a folder of .onnx files")
    parser.add_argument("--missed", action="store_true", help="list true claims that are unproved")
    options = parser.parse_args()
    library = Library(options.build)

    tallies = {"random": check_random(library, options)} if options.count else {}
    if options.models:
        tallies["models"] = Tally()
        for model in sorted(options.models.rglob("*.onnx")):
            check_model(library, options, model, tallies["models"])
    for title, tally in tallies.items():
        print(tally.describe(title))
    sys.exit(any(tally["refuted"] for tally in tallies.values()))


if __name__ == "__main__":
    main()
