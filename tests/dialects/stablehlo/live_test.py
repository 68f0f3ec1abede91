import runpy
import subprocess
import sys
from pathlib import Path

import dimex
import pytest
from dimex.mlir import Analysis
from jax.interpreters import mlir
from jaxlib.mlir.dialects import stablehlo
from jaxlib.mlir.passmanager import PassManager

EXAMPLE = Path(__file__).parents[3] / "examples" / "drop_noops.py"
T = "tensor<?x4xf32>"

MODULE = f"""
func.func @main(%x: {T}, %y: {T}) -> ({T}, {T}, {T}) {{
  %0 = func.call @once(%x) : ({T}) -> {T}
  %1 = func.call @twice(%x) : ({T}) -> {T}
  %2 = func.call @twice(%y) : ({T}) -> {T}
  return %0, %1, %2 : {T}, {T}, {T}
}}
func.func private @once(%x: {T}) -> {T} {{
  %0 = stablehlo.abs %x : {T}
  %1 = stablehlo.negate %x : {T}
  %2 = stablehlo.concatenate %0, %1, dim = 0 : ({T}, {T}) -> {T}
  %3 = stablehlo.get_dimension_size %2, dim = 0 : ({T}) -> tensor<i32>
  %w = stablehlo.constant dense<1.0> : tensor<64x64xf32>
  %4 = stablehlo.while(%c = %2) : {T} cond {{
    %t = stablehlo.constant dense<false> : tensor<i1>
    stablehlo.return %t : tensor<i1>
  }} do {{
    %n = stablehlo.negate %c : {T}
    stablehlo.return %n : {T}
  }}
  return %4 : {T}
}}
func.func private @twice(%x: {T}) -> {T} {{
  %0 = stablehlo.concatenate %x, %x, %x, dim = 0 : ({T}, {T}, {T}) -> {T}
  return %0 : {T}
}}
"""

BROADCASTS = f"""
func.func @main(%x: {T}, %y: {T}) -> ({T}, {T}) {{
  %0 = stablehlo.concatenate %x, %y, dim = 0 : ({T}, {T}) -> {T}
  %1 = stablehlo.concatenate %y, %x, dim = 0 : ({T}, {T}) -> {T}
  %same = chlo.broadcast_add %0, %1 : ({T}, {T}) -> {T}
  %open = chlo.broadcast_add %x, %y : ({T}, {T}) -> {T}
  return %same, %open : {T}, {T}
}}
"""


@pytest.fixture
def parse():
    with mlir.make_ir_context():
        yield mlir.ir.Module.parse


def ops_of(module, function):
    return list(module.body.operations[function].regions[0].blocks[0].operations)


def test_a_query_pulls_in_only_its_cone(parse):
    module = parse(MODULE)
    analysis, once, n = Analysis(module), ops_of(module, 1), dimex.expr("arg0_dim0")
    assert analysis.shape(once[0].result) == (n, 4)
    assert analysis.ops_seen == 1
    assert analysis.elements(once[3].result) == (2 * n,)
    assert analysis.ops_seen == 4
    assert analysis.shape(once[4].result) == (64, 64)
    assert analysis.shape(ops_of(module, 0)[0].result) == (2 * n, 4)
    assert analysis.prove("arg0_dim0 >= 0") is True
    assert analysis.prove("arg0_dim0 >= 1") is None


def test_each_call_has_its_own_shapes(parse):
    module = parse(MODULE)
    analysis, main = Analysis(module), ops_of(module, 0)
    assert analysis.shape(main[1].result) == (dimex.expr("3*arg0_dim0"), 4)
    assert analysis.shape(main[2].result) == (dimex.expr("3*arg1_dim0"), 4)
    assert analysis.same_shape(main[1].result, main[2].result) is None
    assert analysis.shape(ops_of(module, 2)[0].result) == (dimex.expr("3*twice_arg0_dim0"), 4)


def test_an_edit_reaches_what_depends_on_it(parse):
    module = parse(MODULE)
    analysis, once = Analysis(module), ops_of(module, 1)
    assert analysis.same_shape(once[5].result, once[2].result)
    analysis.forget(once[2])
    once[2].result.replace_all_uses_with(once[0].result)
    once[2].erase()
    assert analysis.shape(once[5].result) == (dimex.expr("arg0_dim0"), 4)


def test_the_example_pass_drops_only_what_is_proved(parse):
    module = parse(BROADCASTS)
    stablehlo.register_stablehlo_passes()
    passes = "builtin.module(func.func(chlo-legalize-to-stablehlo),canonicalize)"
    PassManager.parse(passes).run(module.operation)
    assert str(module).count("dynamic_broadcast_in_dim") == 4
    assert runpy.run_path(str(EXAMPLE))["drop_noops"](module) == 2
    assert str(module).count("dynamic_broadcast_in_dim") == 2
    assert module.operation.verify()


@pytest.mark.parametrize("form", ["custom", "bytecode", "portable"])
def test_other_forms_are_converted_as_the_message_says(parse, tmp_path, form):
    module, path = parse(MODULE), tmp_path / "model.mlir"
    version = stablehlo.get_current_version()
    path.write_bytes(
        {
            "custom": lambda: MODULE.encode(),
            "bytecode": lambda: mlir.module_to_bytecode(module),
            "portable": lambda: stablehlo.serialize_portable_artifact(module, version),
        }[form]()
    )
    with pytest.raises(dimex.Error, match=r"python -m dimex\.mlir"):
        dimex.infer(path)
    path.write_bytes(subprocess.check_output([sys.executable, "-m", "dimex.mlir", path]))
    assert "2*arg" in str(dimex.infer(path))
