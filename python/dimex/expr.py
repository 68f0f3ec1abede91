"""Dimension expressions."""

from __future__ import annotations

import ast
import functools
import operator
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from ._native import Context, Error, declare, library

declare(expr_print="ppe", env_new="pp", env_free="vp", env_assume="ipe", env_simplify="epe")

_OPERATORS: dict[type[ast.AST], Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: operator.pow,
    ast.USub: operator.neg,
    ast.LtE: operator.le,
    ast.GtE: operator.ge,
}


def _binary(template: str) -> Callable[[Expr, Expr | int], Expr]:
    def apply(self: Expr, other: Expr | int) -> Expr:
        if not isinstance(other, Expr) and not hasattr(other, "__index__"):
            return NotImplemented  # type: ignore[no-any-return]
        return expr(template.format(f"({self})", f"({other})"))

    return apply


@dataclass(frozen=True, eq=False)
class Expr:
    """An integer expression or a condition, in canonical form. Make one with `expr`.

    `==` compares forms and gives a bool, so that shapes compare as tuples; `equals` gives the
    condition. Combine conditions with `&`, `|` and `~`.
    """

    text: str

    __add__ = __radd__ = _binary("{} + {}")
    __mul__ = __rmul__ = _binary("{} * {}")
    __sub__, __rsub__ = _binary("{} - {}"), _binary("{1} - {0}")
    __floordiv__, __rfloordiv__ = _binary("{} // {}"), _binary("{1} // {0}")
    __mod__, __rmod__ = _binary("{} % {}"), _binary("{1} % {0}")
    __pow__ = _binary("{} ** {}")
    __lt__, __le__ = _binary("{} < {}"), _binary("{} <= {}")
    __gt__, __ge__ = _binary("{} > {}"), _binary("{} >= {}")
    __and__, __or__ = _binary("{} and {}"), _binary("{} or {}")
    equals = _binary("{} == {}")
    min, max, broadcast = (
        _binary("min({}, {})"),
        _binary("max({}, {})"),
        _binary("broadcast({}, {})"),
    )

    def __neg__(self) -> Expr:
        return expr(f"-({self})")

    def __invert__(self) -> Expr:
        return expr(f"not ({self})")

    def __str__(self) -> str:
        return self.text

    __repr__ = __str__

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Expr | int) and self.text == str(other)

    def __hash__(self) -> int:
        return hash(self.text if self.symbols else self.evaluate())

    def __bool__(self) -> bool:
        return bool(self.evaluate())

    def __int__(self) -> int:
        return int(self.evaluate())

    @property
    def symbols(self) -> frozenset[str]:
        names = {node.id for node in ast.walk(ast.parse(self.text)) if isinstance(node, ast.Name)}
        return frozenset(names - {"min", "max", "broadcast"})

    def evaluate(self, sizes: Mapping[str, int] | None = None, /, **more: int) -> int:
        """The value at these sizes; a bool for a condition."""
        given = {name: operator.index(size) for name, size in {**(sizes or {}), **more}.items()}
        if missing := self.symbols - given.keys():
            raise Error(f"{self} needs a size for {', '.join(sorted(missing))}")
        # The text is dimex's own output, in which every name is a symbol or one of these.
        functions = {"__builtins__": {}, "min": min, "max": max, "broadcast": _broadcast}
        return eval(_compiled(self.text), functions, given)  # type: ignore[no-any-return]

    def simplify(self, *facts: Expr | str) -> Expr:
        """The simplest form where the facts hold. A condition that they decide is True or False."""
        context = Context()
        env = context.got(library.dx_env_new(context.pointer))
        try:
            for fact in facts:
                context.did(library.dx_env_assume(env, context.parse(fact)))
            simplified = library.dx_env_simplify(env, context.parse(self))
            return Expr(context.text(library.dx_expr_print(context.pointer, simplified)))
        finally:
            library.dx_env_free(env)

    def to_sympy(self) -> Any:
        """The same in SymPy, over integer symbols."""
        import sympy

        return _to_sympy(sympy, ast.parse(self.text, mode="eval").body)


def expr(source: Expr | str | int) -> Expr:
    """Parses and simplifies text such as "(h + 1) // 2". A name is an integer of any sign."""
    context = Context()
    return Expr(context.text(library.dx_expr_print(context.pointer, context.parse(source))))


@functools.lru_cache(maxsize=4096)
def _compiled(text: str) -> Any:
    return compile(text, "<dimex>", "eval")


def _broadcast(*sizes: int) -> int:
    others = set(sizes) - {1} or {1}
    if len(others) > 1:
        raise Error(f"the sizes {sizes} do not broadcast")
    return others.pop()


def _to_sympy(sympy: Any, node: ast.expr) -> Any:
    def convert(*nodes: ast.expr) -> list[Any]:
        return [_to_sympy(sympy, part) for part in nodes]

    def broadcast(*sizes: Any) -> Any:
        return sympy.Piecewise(
            *((size, sympy.Ne(size, 1)) for size in sizes[:-1]), (sizes[-1], True)
        )

    operators = {
        **_OPERATORS,
        ast.Eq: sympy.Eq,
        ast.NotEq: sympy.Ne,
        ast.And: sympy.And,
        ast.Or: sympy.Or,
    }
    match node:
        case ast.Constant(value):
            return sympy.sympify(value)
        case ast.Name(name):
            return sympy.Symbol(name, integer=True)
        case ast.BinOp(left, op, right):
            return operators[type(op)](*convert(left, right))
        case ast.UnaryOp(sign, operand):
            return operators[type(sign)](*convert(operand))
        case ast.Compare(left, [relation], [right]):
            return operators[type(relation)](*convert(left, right))
        case ast.BoolOp(junction, parts):
            return operators[type(junction)](*convert(*parts))
        case ast.IfExp(test, body, orelse):
            condition, then, otherwise = convert(test, body, orelse)
            return sympy.Piecewise((then, condition), (otherwise, True))
        case ast.Call(ast.Name(name), arguments):
            return {"min": sympy.Min, "max": sympy.Max}.get(name, broadcast)(*convert(*arguments))
    raise Error(f"not a dimension expression: {ast.unparse(node)}")
