"""Arguments for the optimizers, and for gradients that no case of check_ops.py reaches."""

from typing import Any

from paddle import _C_ops

from tools.paddle.operands import Case, any_op, f, given, i, op, w

P, ONE, COUNT = w(3, 4), w(1), given([0])
PAIR, ONES = [P, w(5)], [ONE, ONE]
DECAYS = 0.9, 0.999, 1e-8


def with_sparse_gradient(case: Case, position: int) -> Case:
    """The gradient, which is at this position, becomes that of an embedding."""

    def build(ids: Any, rows: Any, *arguments: Any) -> object:
        gradient = _C_ops.embedding_grad(ids, arguments[0], rows, -1, True)
        return case.build(*arguments[:position], gradient, *arguments[position + 1 :])

    return Case(build, (i(5), f(5, 4), *case.arguments), case.label)


SPARSE_GRADIENTS = {"adagrad_": 1, "adam_": 1, "lamb_": 1, "momentum_": 1, "rmsprop_": 2, "sgd_": 2}

DENSE: list[Case] = [
    *any_op("decayed_adagrad", P, P, P, ONE),
    *any_op("dgc_momentum", P, P, P, ONE, None, ONE, given([2], "float32"), mu=0.9),
    *any_op("dpsgd", P, P, ONE),
    *any_op("ftrl", P, P, P, P, ONE),
    *op("adadelta_", P, P, P, P, ONE, None, 0.95, 1e-6, False),
    *op("adagrad_", P, P, P, ONE, None, 1e-6, False),
    *op(
        "adam_", P, P, ONE, P, P, P, ONE, ONE, None, None, *DECAYS, False, 1000, False, False, True
    ),
    *op("adamax_", P, P, ONE, P, P, ONE, None, *DECAYS, False),
    *op(
        "adamw_",
        *(P, P, ONE, P, P, P, ONE, ONE, None, None, *DECAYS),
        *(1.0, 0.01, True, False, 1000, False, False, True),
    ),
    *op("asgd_", P, P, ONE, P, P, ONE, None, False),
    *op("average_accumulates_", P, P, P, P, COUNT, COUNT, COUNT, 0.1, 10, 2),
    *op("check_finite_and_unscale_", PAIR, ONE),
    *op("dgc_clip_by_norm", P, ONE, 1.0, 0.0),
    *op("lamb_", P, P, ONE, P, P, ONE, ONE, None, None, 0.01, *DECAYS, False, False),
    *op("lars_momentum_", [P], [P], [P], [ONE], None, 0.9, 0.001, [0.0005], 0.0, False, 1.0),
    *op(
        "merged_adam_",
        *(PAIR, PAIR, ONES, PAIR, PAIR, PAIR, ONES, ONES, None, *DECAYS, False, False, True),
    ),
    *op("momentum_", P, P, P, ONE, None, 0.9, False, "l2_decay", 0.1, False, 1.0),
    *op("nadam_", P, P, ONE, P, P, P, P, P, None, *DECAYS, 0.004, False),
    *op("radam_", P, P, ONE, P, P, P, P, P, None, *DECAYS, False),
    *op("rmsprop_", P, P, P, P, ONE, P, None, 1e-10, 0.9, 0.1, True, False),
    *op("rprop_", P, P, P, P, None, w(2), w(2), False),
    *op("sgd_", P, ONE, P, None, False),
    *op(
        "update_loss_scaling_",
        PAIR,
        given([False], "bool"),
        ONE,
        *[given([0], "int32")] * 2,
        2,
        2,
        2.0,
        0.5,
        False,
    ),
]

OPTIMIZERS = DENSE + [
    with_sparse_gradient(case, SPARSE_GRADIENTS[case.label])
    for case in DENSE
    if case.label in SPARSE_GRADIENTS
]

CASES: list[Case] = [
    *op("matmul", f(2, 3, 4), f(2, 4, 5), False, False),
    *op("matmul", f(3, 4), f(5, 4), False, True),
    *op("matmul", f(2, 3, 4), f(4), False, False),
    *op("index_put", f(3, 4), [given([0, 2])], f(2, 4), False),
    *op("lu_solve", f(3, 2), f(3, 3), given([1, 2, 3], "int32"), "N"),
]
