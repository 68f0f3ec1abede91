"""Random facts, and claims that are often true and then only just."""

from random import Random
from typing import NamedTuple

from tools.reports import FUNCTIONS

SYMBOLS = ["a", "b", "c"]
SAMPLES = [-7, -2, -1, 0, 0, 1, 1, 2, 3, 4, 5, 6, 7, 8, 11, 12, 15, 16, 17, 24, 31, 32, 48, 101]
POINTS = [Random(seed).choices(SAMPLES, k=len(SYMBOLS)) for seed in range(200)]
FORMS = [
    *["{x} + {y}", "{x} - {y}", "{x} + {n}", "{x} - {n}", "{n}*{x}", "{x} // {n}"] * 2,
    *["({x} + {n}) // {m}", "{x} % {n}", "min({x}, {y})", "max({x}, {y})", "min({x}, {n})"] * 2,
    *["{x}*{y}", "{x} // {y}", "{x} % {y}", "{x} // -{n}", "-{x}", "broadcast({x}, {y})"],
    *["max({x} - {n}, 0)", "{x} if {y} >= {n} else {y}", "{x} if {x} == {y} else {n}"],
]
FACTS = ["{s} <= {n}*{m}", "{s} >= {n}", "{s} % {n} == 0", "{x} <= {y}", "{s} == {x}"]
FACTS += ["{x} >= {n}", "{s} == {y} or {s} == 1", "{x} != {y}"]


class Problem(NamedTuple):
    facts: list[str]
    expression: str
    claim: str


def _fill(random: Random, form: str, depth: int) -> str:
    x, y = (_expression(random, random.randint(0, depth)) for _ in "xy")
    n, m = random.choices([1, 2, 2, 3, 4, 4, 6, 8, 16], k=2)
    return form.format(x=x, y=y, n=n, m=m, s=random.choice(SYMBOLS))


def _expression(random: Random, depth: int) -> str:
    if depth == 0:
        return random.choice(SYMBOLS + SYMBOLS[:1] * 2)
    return f"({_fill(random, random.choice(FORMS), depth - 1)})"


def _samples(facts: list[str], expression: str) -> list[int]:
    source = f"lambda a, b, c: ({expression}) if {' and '.join(facts)} else None"
    value_at, values = eval(source, FUNCTIONS), []
    for point in POINTS:
        try:
            values.append(value_at(*point))
        except ArithmeticError:
            continue
    return [value for value in values if value is not None]


def problem(random: Random) -> Problem:
    """A bound on a difference is the tightest that some samples meet, or one beside it."""
    while True:
        facts = [f"{name} >= {random.choice([0, 1, 1, 1, -3])}" for name in SYMBOLS]
        facts += [
            f"({_fill(random, form, 1)})" for form in random.sample(FACTS, random.randrange(3))
        ]
        difference = f"{_expression(random, 3)} - {_expression(random, random.randrange(3))}"
        values = _samples(facts, difference)
        # A far bound is most likely where the samples end, and not the values.
        if len(values) < 5 or abs(min(values)) > 20:
            continue
        relation = "==" if len(set(values)) == 1 else random.choice([">=", ">=", ">=", "<"])
        bound = min(values) + random.choice([0, 0, 0, 0, -1, 1])
        return Problem(facts, difference, f"{difference} {relation} {bound}")
