"""A random graph as a model, with the oddities that files have: names that are used again, stale
annotations, constants in all their forms, local functions, and outputs that no op computes."""

from collections.abc import Iterator

import onnx
from onnx import helper, numpy_helper

from .graph import Graph, Value, declare

FUNCTION_DOMAIN = "local"
LAST_OPSET_OF_IR_3 = 9  # The first that had IR version 4 too.


def _subgraphs(graph: onnx.GraphProto) -> Iterator[onnx.GraphProto]:
    return (a.g for node in graph.node for a in node.attribute if a.HasField("g"))


def _mentions(graph: onnx.GraphProto) -> set[str]:
    names = {x.name for x in (*graph.input, *graph.output, *graph.initializer)}
    names |= {name for node in graph.node for name in (*node.input, *node.output)}
    return names.union(*map(_mentions, _subgraphs(graph)))


def _rename(graph: onnx.GraphProto, old: str, new: str) -> None:
    for x in (*graph.input, *graph.output):
        x.name = new if x.name == old else x.name
    for names in (each for node in graph.node for each in (node.input, node.output)):
        if old in names:
            names[:] = [new if name == old else name for name in names]
    for inner in _subgraphs(graph):
        _rename(inner, old, new)


def _reuse_names(g: Graph, graph: onnx.GraphProto, outer: list[str]) -> None:
    """A subgraph's inputs may hide any outer value. Its other values may share their names with
    those of other subgraphs."""
    visible = [*outer, *(x.name for x in (*graph.input, *graph.initializer))]
    for node in graph.node:
        for inner in (a.g for a in node.attribute if a.HasField("g")):
            for x in inner.input:
                new = g.random.choice(visible)
                if g.chance(0.5) and new not in _mentions(inner):
                    _rename(inner, x.name, new)
            for name in [name for each in inner.node for name in each.output]:
                new = f"shared{g.random.randrange(4)}"
                if g.chance(0.5) and new not in outer and new not in _mentions(inner):
                    _rename(inner, name, new)
            _reuse_names(g, inner, [*visible, *(n for each in graph.node for n in each.output)])
        visible += node.output


def _choose_outputs(g: Graph) -> list[Value]:
    inputs = [x for x, _ in g.inputs]
    outputs = [x for x in dict.fromkeys(g.tensors + g.exposed) if x not in inputs and g.chance(0.8)]
    outputs += [x for x in g.results if x not in outputs and g.chance(0.05)]
    if g.chance(0.15) or not outputs:
        outputs.append(g.random.choice([*inputs, *outputs, g.constant([1, 2])]))
    return outputs


def _annotation(g: Graph, x: Value, is_stale: bool) -> onnx.ValueInfoProto:
    """A stale one has the sizes of one run, as after an export with static shapes."""
    shapes = {x.arrays[run].shape for run in g.live}
    if len({len(shape) for shape in shapes}) > 1:
        return declare(x, None)
    return declare(x, g.shape(x) if is_stale else [None] * len(g.shape(x)))


def _store_constants(g: Graph, model: onnx.ModelProto, used: set[str]) -> None:
    graph = model.graph
    is_old = g.opset <= LAST_OPSET_OF_IR_3 and not model.functions and g.chance(0.5)
    model.ir_version = 3 if is_old else model.ir_version
    for k in (k for k in g.constants if k.name in used):
        tensor = numpy_helper.from_array(k.sample, k.name)
        if g.opset >= 9 and g.chance(0.2):
            graph.node.insert(0, helper.make_node("Constant", [], [k.name], value=tensor))
            continue
        graph.initializer.append(tensor)
        if is_old or g.chance(0.03):
            graph.input.append(declare(k, k.sample.shape))


def _move_to_function(model: onnx.ModelProto, node: onnx.NodeProto) -> None:
    if any(a.HasField("g") for a in node.attribute):
        return
    inputs, name = list(dict.fromkeys(filter(None, node.input))), f"Call{len(model.functions)}"
    model.functions.append(
        helper.make_function(FUNCTION_DOMAIN, name, inputs, node.output, [node], model.opset_import)
    )
    node.CopyFrom(helper.make_node(name, inputs, list(node.output), domain=FUNCTION_DOMAIN))


def packaged(g: Graph) -> onnx.ModelProto:
    outputs = _choose_outputs(g)
    model = g.model()
    graph = model.graph
    del graph.output[:], graph.initializer[:]
    graph.output.extend(_annotation(g, x, is_stale=False) for x in outputs)
    if g.chance(0.1):
        annotated = [x for x in g.results if x not in outputs and g.chance(0.2)]
        graph.value_info.extend(_annotation(g, x, is_stale=True) for x in annotated)
    if graph.node and g.chance(0.1):
        for node in g.random.sample(list(graph.node), min(3, len(graph.node))):
            _move_to_function(model, node)
        model.opset_import.append(helper.make_opsetid(FUNCTION_DOMAIN, 1))
    _store_constants(g, model, _mentions(graph))
    if g.chance(0.5):
        _reuse_names(g, graph, [])
    return model
