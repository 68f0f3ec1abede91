"""Prints the package's public names and signatures, and the result of each expression given."""

import inspect
import json
import sys
from pathlib import Path

import dimex
import onnx


def parameters(function):
    return [
        f"{p.kind.name} {p.name}" + ("" if p.default is p.empty else f"={p.default!r}")
        for p in inspect.signature(function).parameters.values()
    ]


def public_names():
    for name in dimex.__all__:
        item = getattr(dimex, name)
        is_exception = isinstance(item, type) and issubclass(item, Exception)
        yield name, [] if is_exception else parameters(item)
        if isinstance(item, type) and not is_exception:
            for member in {*dir(item), *getattr(item, "__dataclass_fields__", ())}:
                value = getattr(item, member, None)
                if not member.startswith("_") or inspect.isfunction(value):
                    is_called_by_name = callable(value) and not member.startswith("_")
                    yield f"{name}.{member}", parameters(value) if is_called_by_name else []


def result_of(expression, names):
    try:
        return repr(eval(expression, names))
    except dimex.Error as error:
        return f"raises {type(error).__name__}"


names = {"dimex": dimex, "onnx": onnx, "Path": Path, "m": dimex.infer("encoder.onnx")}
names |= {"a": dimex.expr("a"), "b": dimex.expr("b")}
results = {expression: result_of(expression, names) for expression in sys.argv[1:]}
print(json.dumps({"names": dict(sorted(public_names())), "results": results}))
