"""Expressions in dimex's syntax, as questions to Z3. Nothing here goes through dimex."""

import ast
import functools
from collections.abc import Iterable
from typing import NamedTuple

import z3

WORK_LIMIT = 100_000
"""In Z3's own steps, so that a run gives the same answers on any machine."""

_PRELUDE = """
(define-fun floordiv ((a Int) (b Int)) Int (ite (> b 0) (div a b) (div (- a) (- b))))
(define-fun min ((a Int) (b Int)) Int (ite (<= a b) a b))
(define-fun max ((a Int) (b Int)) Int (ite (<= a b) b a))
(define-fun broadcast ((a Int) (b Int)) Int (ite (= a 1) b a))
"""
_ARITHMETIC = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*"}
_COMPARISONS = {
    ast.Eq: "=",
    ast.NotEq: "distinct",
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Gt: ">",
    ast.GtE: ">=",
}


class Term(NamedTuple):
    """A value, and the condition under which it is defined."""

    value: str
    defined: str = "true"
    is_condition: bool = False

    @property
    def number(self) -> str:
        return f"(ite {self.value} 1 0)" if self.is_condition else self.value

    @property
    def truth(self) -> str:
        return self.value if self.is_condition else f"(distinct {self.value} 0)"

    @property
    def holds(self) -> str:
        return _all(self.defined, self.truth)


def _all(*conditions: str) -> str:
    left = [condition for condition in conditions if condition != "true"]
    return f"(and {' '.join(left)})" if left else "true"


def _binary(operator: ast.operator, a: Term, b: Term) -> Term:
    x, y, defined = a.number, b.number, _all(a.defined, b.defined)
    if isinstance(operator, ast.Pow):
        return Term(f"(* 1 {' '.join([x] * int(y))})", defined)
    if not isinstance(operator, ast.FloorDiv | ast.Mod):
        return Term(f"({_ARITHMETIC[type(operator)]} {x} {y})", defined)
    quotient = f"(div {x} {y})" if y.isdigit() else f"(floordiv {x} {y})"
    value = quotient if isinstance(operator, ast.FloorDiv) else f"(- {x} (* {y} {quotient}))"
    return Term(value, _all(defined, f"(distinct {y} 0)"))


def _call(name: str, a: Term, b: Term) -> Term:
    x, y, needs = a.number, b.number, "true"
    if name == "broadcast":
        needs = f"(and (>= {x} 0) (>= {y} 0) (or (= {x} {y}) (= {x} 1) (= {y} 1)))"
    return Term(f"({name} {x} {y})", _all(a.defined, b.defined, needs))


def _connective(is_and: bool, parts: list[Term]) -> Term:
    """One operand that decides is enough, even if another is undefined."""
    decides = (_all(p.defined, f"(not {p.truth})" if is_and else p.truth) for p in parts)
    defined = f"(or {_all(*(p.defined for p in parts))} {' '.join(decides)})"
    return Term(f"({'and' if is_and else 'or'} {' '.join(p.truth for p in parts)})", defined, True)


def _translate(node: ast.expr) -> Term:
    match node:
        case ast.Constant(bool(truth)):
            return Term(str(truth).lower(), is_condition=True)
        case ast.Constant(int(number)):
            return Term(str(number))
        case ast.Name(name):
            return Term(f"s_{name}")
        case ast.UnaryOp(ast.USub(), operand):
            return _binary(ast.Sub(), Term("0"), _translate(operand))
        case ast.UnaryOp(ast.Not(), operand):
            inner = _translate(operand)
            return Term(f"(not {inner.truth})", inner.defined, True)
        case ast.BinOp(left, operator, right):
            return _binary(operator, _translate(left), _translate(right))
        case ast.Call(ast.Name(name), arguments):
            return functools.reduce(functools.partial(_call, name), map(_translate, arguments))
        case ast.Compare(left, [comparison], [right]):
            a, b = _translate(left), _translate(right)
            value = f"({_COMPARISONS[type(comparison)]} {a.number} {b.number})"
            return Term(value, _all(a.defined, b.defined), True)
        case ast.BoolOp(connective, values):
            return _connective(isinstance(connective, ast.And), list(map(_translate, values)))
        case ast.IfExp(test, body, orelse):
            c, a, b = _translate(test), _translate(body), _translate(orelse)
            defined = _all(c.defined, f"(ite {c.truth} {a.defined} {b.defined})")
            return Term(f"(ite {c.truth} {a.number} {b.number})", defined)
    raise ValueError(f"not in dimex's syntax: {ast.unparse(node)}")


def term(text: str) -> Term:
    return _translate(ast.parse(text, mode="eval").body)


@functools.cache
def _session() -> z3.Context:
    context = z3.Context()
    z3.Z3_eval_smtlib2_string(context.ref(), f"(set-option :rlimit {WORK_LIMIT}){_PRELUDE}")
    return context


class Oracle:
    """What follows from some facts about some symbols."""

    def __init__(self, symbols: Iterable[str], facts: Iterable[str]) -> None:
        self._given = "".join(f"(declare-const s_{name} Int)" for name in symbols)
        self._given += "".join(f"(assert {term(fact).holds})" for fact in facts)

    def follows(self, claim: str, where_defined: str = "0") -> bool | None:
        """None if Z3 gives up."""
        failure = _all(term(where_defined).defined, f"(not {term(claim).holds})")
        question = f"(push){self._given}(assert {failure})(check-sat)(pop)"
        answer = z3.Z3_eval_smtlib2_string(_session().ref(), question).strip()
        return {"unsat": True, "sat": False, "unknown": None}[answer]
