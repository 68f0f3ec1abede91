"""The operators that the installed Paddle's headers declare, and those that dimex knows."""

import ast
import functools
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

import paddle

HEADERS = Path(paddle.__file__).parent / "include/paddle/fluid/pir/dialect/operator/ir"

_PARAMETER = re.compile(r"(?:const )?([\w:<>]+)&? (\w+)(?:=(\{.*?\}|\".*?\"|[^,]*))?(?:,|$)")


@dataclass(frozen=True)
class Attribute:
    cpp_type: str
    default: object
    """None if there is none, or if it is no literal."""


@dataclass(frozen=True)
class Operator:
    name: str
    operands: list[str]
    attributes: dict[str, Attribute]
    has_symbolic_rule: bool


def _literal(text: str) -> object:
    text = re.sub(r"(?<=[\d.])f\b", "", text).replace("{", "[").replace("}", "]")
    try:
        return ast.literal_eval(text.title() if text in ("true", "false") else text)
    except (SyntaxError, ValueError):
        return None


def _attributes(declaration: str) -> dict[str, Attribute]:
    builder = re.search(r"void Build\(.*?&argument, (.*)\);", declaration)
    return {
        name: Attribute(cpp_type, _literal(default))
        for cpp_type, name, default in _PARAMETER.findall(builder[1] if builder else "")
        if not cpp_type.startswith("pir::")
    }


@functools.cache
def operators() -> dict[str, Operator]:
    """Those of `pd_op`, by their full names, in the order of the headers."""
    found = {}
    for header in ("pd_op.h", "manual_op.h", "manual_pylayer_op.h", "control_flow_op.h"):
        for declaration in (HEADERS / header).read_text().split("\nclass ")[1:]:
            if name := re.search(r'name\(\) \{ return "(pd_op\.\w+)"', declaration):
                has_rule = "InferSymbolicShape(" in declaration
                operands = re.findall(r"Value (\w+)\(\) \{ return operand_source", declaration)
                found[name[1]] = Operator(name[1], operands, _attributes(declaration), has_rule)
    return found


def rules(tool: Path) -> dict[str, str]:
    """The family of each operator of Paddle's that dimex has a rule for."""
    listing = subprocess.check_output([tool, "ops"], text=True)
    return dict(re.findall(r"^((?:pd|onednn)_op\.\w+?) *paddle (.*)$", listing, re.MULTILINE))
