"""Recipes for control flow, sequences, text, classical models and onnxruntime's own ops."""

from typing import Any

from onnx import helper

from .case import MICROSOFT, ML, Case, recipe, subgraph
from .compute import factors

node = helper.make_node


def _binary(c: Case, a: str, b: str, result: str) -> Any:
    """An op that needs something of its operands' sizes."""
    op_type = c.pick("Add", "Add", "MatMul", "Concat")
    return node(op_type, [a, b], [result], **dict[str, Any](axis=0) if op_type == "Concat" else {})


@recipe("If")
def if_(c: Case) -> None:
    size = c.size(3)
    a, b = (c.tensor([size, size]).name for _ in range(2))
    then, otherwise = (subgraph([_binary(c, a, b, y)], {}, [y]) for y in ("p", "q"))
    flag = c.other("Cast", c.numbers(c.pick(c.number(0, 1), [c.number(0, 1)])), to=9)[0]
    c.op(flag, then_branch=then, else_branch=otherwise)


@recipe("Loop")
def loop(c: Case) -> None:
    size = c.size(3)
    start, outer = c.tensor([size, size]), c.tensor([size, size]).name
    stacked = c.pick(node("Identity", ["v"], ["s"]), node("Gather", [outer, "i"], ["s"]), None)
    nodes = [node("Identity", ["go"], ["on"]), _binary(c, "v", outer, "w"), stacked]
    inputs = {"i": "int64", "go": "bool", "v": "float32"}
    body = subgraph([n for n in nodes if n], inputs, ["on", "w"] + ["s"] * bool(stacked))
    trips = c.numbers(c.number(0, 4))
    c.op(trips, c.maybe(c.fixed(True, "bool")), start, body=body, results=1 + bool(stacked))


def _sequence(c: Case) -> str:
    shape = c.shape(c.rank(1, 3))
    if c.chance(0.4):
        return c.other("SplitToSequence", c.tensor(shape), axis=c.axis(len(shape)))[0]
    return c.other("SequenceConstruct", *(c.tensor(shape) for _ in range(c.rank(1, 3))))[0]


@recipe("SequenceConstruct SequenceEmpty SequenceLength", can_fail=False)
def whole_sequences(c: Case) -> None:
    parts = [c.tensor(c.shape(c.rank())) for _ in range(c.rank(1, 3))]
    if c.op_type == "SequenceEmpty":
        sequence = c.other("SequenceInsert", c.op()[0], parts[0])[0]
    else:
        sequence = c.other("SequenceConstruct", *parts)[0]
    c.other("SequenceLength", sequence)


@recipe("SequenceAt SequenceErase SequenceInsert")
def at_a_position(c: Case) -> None:
    position = c.numbers(c.number(-3, 3))
    given = position if c.op_type == "SequenceAt" else c.maybe(position)
    c.op(_sequence(c), tensor=c.tensor(c.shape(c.rank())), position=given)


@recipe("SplitToSequence")
def split_to_sequence(c: Case) -> None:
    shape, sizes = c.shape(c.rank(1, 3)), c.shape(c.rank(1, 3), 3)
    axis = c.axis(len(shape))
    shape[axis] = sum(sizes)
    split = c.pick(None, c.numbers(sizes), c.numbers(sizes[0]))
    sequence = c.op(c.tensor(shape), split=split, axis=axis, keepdims=c.pick(0, 1, 1))[0]
    c.other("SequenceLength", sequence)


@recipe("ConcatFromSequence")
def concat_from_sequence(c: Case) -> None:
    c.op(_sequence(c), axis=c.rank(-1, 1), new_axis=c.pick(0, 1))


@recipe("TfIdfVectorizer")
def tf_idf(c: Case) -> None:
    c.op(
        c.indices(c.shape(c.rank(1, 2))),
        mode="TF",
        min_gram_length=1,
        max_gram_length=2,
        max_skip_count=c.rank(0, 2),
        ngram_counts=[0, 2],
        ngram_indexes=[0, 1, 2],
        pool_int64s=[0, 1, 0, 0],
    )


@recipe("Tokenizer", MICROSOFT)
def tokenizer(c: Case) -> None:
    words = c.tensor(c.shape(c.rank(1, 2)), "object", c.pick("a b", ""))
    c.op(words, mark=c.pick(0, 1), mincharnum=1, pad_value="#", separators=[" "])


def _samples(c: Case, features: int) -> Any:
    return c.tensor(c.pick(*[[c.size(), features]] * 3, [features]))


@recipe("Scaler Imputer Normalizer", ML)
def per_feature(c: Case) -> None:
    features = c.rank(1, 4)
    values = [1.0] * c.pick(1, features, features)
    x = _samples(c, features)
    c.op(x, scale=values, offset=values, imputed_value_floats=values, norm="L1")


@recipe("Binarizer LabelEncoder OneHotEncoder", ML, can_fail=False)
def encoders(c: Case) -> None:
    x = c.tensor(c.shape(c.rank(0, 3)), "float32" if "Binarizer" in c.op_type else "int64")
    c.op(x, keys_int64s=[1, 2], values_floats=[1.0, 2.0], cats_int64s=[1, 2])


@recipe("ArrayFeatureExtractor", ML)
def array_feature_extractor(c: Case) -> None:
    indices = c.pick(c.numbers([c.number(0, 3), c.number(0, 1)]), c.indices(c.shape(c.rank(0, 2))))
    c.op(c.tensor(c.shape(c.rank(1, 3))), indices)


@recipe("ZipMap", ML)
def zip_map(c: Case) -> None:
    classes = c.rank(1, 4)
    c.op(_samples(c, classes), classlabels_int64s=list(range(classes)))


@recipe("LinearClassifier LinearRegressor", ML)
def linear(c: Case) -> None:
    features, planes = c.ints(2, 1, 3)
    c.op(
        _samples(c, features),
        coefficients=[1.0] * features * planes,
        intercepts=[0.0] * planes,
        classlabels_ints=list(range(max(planes, 2))),
        targets=planes,
        results=1 + ("Classifier" in c.op_type),
    )


@recipe("TreeEnsembleClassifier TreeEnsembleRegressor", ML)
def trees(c: Case) -> None:
    features, classes = c.rank(1, 4), c.rank(2, 3)
    leaves = {"treeids": [0, 0], "nodeids": [1, 2], "ids": [0, classes - 1], "weights": [1.0, 2.0]}
    named: dict[str, Any] = {
        f"{kind}_{key}": value for kind in ("class", "target") for key, value in leaves.items()
    }
    c.op(
        _samples(c, features),
        nodes_treeids=[0, 0, 0],
        nodes_nodeids=[0, 1, 2],
        nodes_featureids=[c.rank(0, features - 1), c.pick(0, 0, 5), 0],
        nodes_modes=["BRANCH_LEQ", "LEAF", "LEAF"],
        nodes_values=[0.5, 0.0, 0.0],
        nodes_truenodeids=[1, 0, 0],
        nodes_falsenodeids=[2, 0, 0],
        classlabels_int64s=list(range(classes)),
        n_targets=classes,
        results=1 + ("Classifier" in c.op_type),
        **named,
    )


@recipe("Gelu QuickGelu", MICROSOFT, can_fail=False)
def activation(c: Case) -> None:
    c.op(c.tensor(c.shape(c.rank())))


@recipe("BiasGelu FastGelu", MICROSOFT)
def biased(c: Case) -> None:
    shape, dtype = c.shape(c.rank(1, 3)), c.pick("float32", "float32", "float16")
    bias = c.tensor(c.pick(shape[-1:], shape[-1:], shape[-2:]), dtype)
    c.op(c.tensor(shape, dtype), bias if "Bias" in c.op_type else c.maybe(bias))


@recipe("SkipLayerNormalization SkipSimplifiedLayerNormalization", MICROSOFT)
def skip_layer_normalization(c: Case) -> None:
    shape = c.shape(c.rank(2, 3))
    skip = c.tensor(c.pick(shape, shape, shape[-2:], [1, *shape[-2:]]))
    beta, bias = (c.maybe(c.tensor(shape[-1:])) for _ in range(2))
    c.op(c.tensor(shape), skip, c.tensor(shape[-1:]), beta=beta, bias=bias)


@recipe("EmbedLayerNormalization", MICROSOFT)
def embed(c: Case) -> None:
    ids, width, has_segments = c.shape(2), c.depth(), c.chance(0.5)
    c.op(
        c.indices(ids, "int32"),
        segment_ids=c.indices(ids, "int32") if has_segments else None,
        word_embedding=c.tensor([c.size(), width]),
        position_embedding=c.tensor([c.size(9), width]),
        segment_embedding=c.tensor([c.size(), width]) if has_segments else None,
        gamma=c.tensor([width]),
        beta=c.tensor([width]),
        mask=c.maybe(c.tensor(ids, "int32")),
        position_ids=c.maybe(c.indices([c.pick(1, ids[0]), ids[1]], "int32")),
        results=c.rank(2, 3),
    )


@recipe("Attention", MICROSOFT)
def attention(c: Case) -> None:
    (batch, length, width, past), (heads, depth) = c.shape(4, 3), c.ints(2, 1, 3)
    has_past, merged = c.chance(0.3), 3 * heads * depth
    total = length + past * has_past
    mask = c.pick([batch], [2 * batch], [batch, total], [batch, total], [batch, length, total])
    c.op(
        c.tensor([batch, length, width]),
        c.tensor([width, merged]),
        c.tensor([merged]),
        mask_index=c.maybe(c.tensor(mask, "int32")),
        past=c.tensor([2, batch, heads, past, depth]) if has_past else None,
        attention_bias=c.tensor([c.pick(1, batch), heads, length, total])
        if c.chance(0.3)
        else None,
        num_heads=heads,
        qkv_hidden_sizes=c.maybe([heads * depth] * 3),
        unidirectional=c.pick(0, 1),
        results=1 + has_past,
    )


@recipe("FusedMatMul", MICROSOFT)
def fused_matmul(c: Case) -> None:
    shapes, flags = factors(c), c.ints(2, 0, 1)
    a, b = (x[:-2] + x[:-3:-1] if flag else x for x, flag in zip(shapes, flags, strict=True))
    c.op(c.tensor(a), c.tensor(b), transA=flags[0], transB=flags[1])


@recipe("MatMulNBits", MICROSOFT)
def matmul_nbits(c: Case) -> None:
    blocks, columns = c.rank(1, 2), c.rank(0, 3)
    c.op(
        c.tensor([*c.shape(c.rank(0, 2)), 16 * blocks]),
        c.tensor([columns, blocks, 8], "uint8"),
        c.tensor(c.pick([columns * blocks], [columns, blocks])),
        zero_points=c.maybe(c.tensor([columns, 1], "uint8")),
        bias=c.maybe(c.tensor([columns])),
        K=16 * blocks,
        N=columns,
        bits=4,
        block_size=16,
    )


@recipe("DynamicQuantizeMatMul MatMulIntegerToFloat", MICROSOFT)
def matmul_to_float(c: Case) -> None:
    (a, b), is_dynamic = factors(c), "Dynamic" in c.op_type
    each = c.pick([], [1], b[-1:])
    c.op(
        c.tensor(a, "float32" if is_dynamic else "uint8"),
        c.tensor(b, "uint8"),
        a_scale=c.tensor(c.pick([], [1])),
        b_scale=c.tensor(each),
        a_zero_point=c.maybe(c.tensor([], "uint8")),
        b_zero_point=c.maybe(c.tensor(each, "uint8")),
        bias=c.maybe(c.tensor(b[-1:])),
    )


@recipe("MultiHeadAttention", MICROSOFT)
def multi_head_attention(c: Case) -> None:
    (batch, queries, keys, past), (heads, depth) = c.shape(4, 3), c.ints(2, 1, 3)
    has_past = c.chance(0.4)
    width, total = heads * depth, keys + past * has_past
    mask = c.pick([batch], [batch, total], [batch, queries, total])
    scores = [c.pick(1, batch), c.pick(1, heads), queries, total]
    cache = [batch, heads, past, depth]
    c.op(
        *(c.tensor([batch, length, width]) for length in (queries, keys, keys)),
        bias=c.maybe(c.tensor([3 * width])),
        key_padding_mask=c.maybe(c.tensor(mask, "int32")),
        attention_bias=c.maybe(c.tensor(scores)),
        past_key=c.tensor(cache) if has_past else None,
        past_value=c.tensor(cache) if has_past else None,
        num_heads=heads,
        unidirectional=c.pick(0, 1),
        results=3 if has_past else 1,
    )


@recipe("Scan")
def scan(c: Case) -> None:
    size, steps = c.size(3), c.size()
    nodes = [_binary(c, "v", "item", "w"), node("Identity", [c.pick("v", "item")], ["s"])]
    body = subgraph(nodes, {"v": "float32", "item": "float32"}, ["w", "s"])
    operands = c.tensor([size, size]), c.tensor([steps, size, size])
    c.op(*operands, body=body, num_scan_inputs=1, results=2)


@recipe("StringConcat")
def string_concat(c: Case) -> None:
    shape = c.shape(c.rank(0, 3))
    c.op(*(c.tensor(c.narrowed(shape), "object", "a") for _ in range(2)))


@recipe("StringSplit RegexFullMatch", can_fail=False)
def on_each_string(c: Case) -> None:
    words = c.tensor(c.shape(c.rank(0, 3)), "object", "a b")
    c.op(words, pattern="a.*", results=1 + ("Split" in c.op_type))


@recipe("CategoryMapper", ML, can_fail=False)
def category_mapper(c: Case) -> None:
    names = {"cats_strings": ["a"], "default_string": "b"}
    c.op(
        c.indices(c.shape(c.rank(0, 3))), cats_int64s=[1], default_int64=0, **dict[str, Any](names)
    )


@recipe("FeatureVectorizer", ML)
def feature_vectorizer(c: Case) -> None:
    rows, widths = c.size(), c.ints(c.rank(1, 3), 1, 3)
    c.op(*(c.tensor([rows, width]) for width in widths), inputdimensions=widths)
