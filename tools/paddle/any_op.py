"""Build an operator that Paddle's Python cannot, as a pass would: by a rewrite pattern.

That needs neither a wrapper nor a kernel, and Paddle still works out the declared types."""

import functools
from collections.abc import Iterable, Mapping
from typing import Any

import paddle
from paddle import _C_ops
from paddle.base.libpaddle import pir

from tools.paddle.catalog import Attribute, operators

# For each type of attribute: what makes one in a pattern, and a value for one that has no default.
_MAKERS: dict[str, tuple[str, object]] = {
    "bool": ("BoolAttr", False),
    "int": ("Int32Attr", 0),
    "int64_t": ("Int64Attr", 0),
    "float": ("Float32Attr", 0.0),
    "double": ("DoubleAttr", 0.0),
    "std::string": ("StrAttr", ""),
    "std::vector<int>": ("VectorInt32Attr", []),
    "std::vector<int64_t>": ("VectorInt64Attr", []),
    "std::vector<float>": ("VectorFloat32Attr", []),
    "std::vector<std::string>": ("VectorInt32Attr", []),
    "phi::DataType": ("DataTypeAttr", "float32"),
    "phi::Place": ("PlaceAttr", "cpu"),
    "Place": ("PlaceAttr", "cpu"),
}

_CPP_TYPES = {bool: "bool", int: "int", float: "float", str: "std::string"}


def _cpp_type(value: object) -> str:
    if isinstance(value, list):
        return f"std::vector<{_cpp_type(value[0] if value else 0)}>"
    return _CPP_TYPES[type(value)]


def _are_strings(value: object) -> bool:
    """A pattern cannot make such an attribute, so it is set afterwards."""
    return isinstance(value, list) and any(isinstance(item, str) for item in value)


def _attributes(pattern: Any, op_type: str, given: Mapping[str, object]) -> dict[str, Any]:
    """The package has no header for oneDNN's operators, so their values tell their types."""
    if op_type in operators():
        declared = operators()[op_type].attributes
    else:
        declared = {name: Attribute(_cpp_type(value), None) for name, value in given.items()}
    if unknown := given.keys() - declared.keys():
        raise KeyError(f"{op_type} has no attribute {unknown}")
    made = {}
    for name, attribute in declared.items():
        maker, blank = _MAKERS[attribute.cpp_type]
        value = given.get(name, blank if attribute.default is None else attribute.default)
        if name not in given and value == []:
            maker = "VectorInt32Attr"  # The others make an IntArray, which few ops take.
        made[name] = getattr(pattern, maker)([] if _are_strings(value) else value)
    return made


@functools.cache
def _load_onednn() -> None:
    """Paddle loads the dialect when it first runs a program."""
    program = paddle.static.Program()
    with paddle.static.program_guard(program):
        paddle.static.Executor().run(program, fetch_list=[paddle.zeros([1])])


def apply_onednn_passes(program: Any, names: Iterable[str] = ()) -> None:
    """After those passes, each op that has a form for oneDNN takes it."""
    _load_onednn()
    manager = pir.PassManager()
    for name in [*names, "onednn_placement_pass"]:
        manager.add_pass(name, {})
    manager.run(program)


def append_op(op_type: str, attributes: Mapping[str, object], *operands: Any) -> Any:
    """Returns its results. An operand is a value, a list of values or None."""
    groups = [o if isinstance(o, list) else [o] for o in operands if o is not None]
    values = [value for group in groups for value in group]
    # With one more operand, the placeholder looks like none of the op's own lists.
    _C_ops.builtin_combine([*values, paddle.zeros([])])

    context = pir.DrrPatternContext()
    source = context.SourcePattern()
    names = [f"operand{index}" for index in range(len(values) + 1)]
    source.Op("builtin.combine")([source.Tensor(name) for name in names], [source.Tensor("out")])
    pattern = source.ResultPattern()
    tensors = map(pattern.Tensor, names)

    def tensor_of(index: int, operand: Any) -> Any:
        if not isinstance(operand, list):
            return pattern.InputNoneTensor() if operand is None else next(tensors)
        combined = pattern.Tensor(f"list{index}")
        pattern.Op("builtin.combine")([next(tensors) for _ in operand], [combined])
        return combined

    inputs = [tensor_of(index, operand) for index, operand in enumerate(operands)]
    pattern.Op(op_type, _attributes(pattern, op_type, attributes))(inputs, [pattern.Tensor("out")])
    manager = pir.PassManager()
    if op_type.startswith("onednn_op."):
        _load_onednn()
    manager.register_pass("append_op", context)
    program = paddle.static.default_main_program()
    manager.run(program)

    op = [op for op in program.global_block().ops if op.name() == op_type][-1]
    for name, value in attributes.items():
        if _are_strings(value):
            op.set_str_array_attr(name, value)
    return [_C_ops.builtin_split(r) if r.is_combine() else r for r in op.results()]
