"""Arguments for the optimizers, and for gradients that no case of check_ops.py reaches."""

from paddle.nn.functional import interpolate

from tools.paddle.operands import F32, IMAGE, Case, call, f, given, op, w

P, ONE, COUNT = w(3, 4), w(1), given([0])
PAIR, ONES = [P, w(5)], [ONE, ONE]
DECAYS = 0.9, 0.999, 1e-8

OPTIMIZERS: list[Case] = [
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

CASES: list[Case] = [
    *op("matmul", f(2, 3, 4), f(2, 4, 5), False, False),
    *op("matmul", f(3, 4), f(5, 4), False, True),
    *op("matmul", f(2, 3, 4), f(4), False, False),
    *op("index_put", f(3, 4), [given([0, 2])], f(2, 4), False),
    *op("lu_solve", f(3, 2), f(3, 3), given([1, 2, 3], "int32"), "N"),
    *op("max_with_index min_with_index", f(3, 4), 1, False, False),
    *op("view_shape", w(3, 4), [2, 6]),
    *op("view_dtype", w(3, 4), F32),
    *op("as_strided", w(3, 4), [2, 2], [4, 1], 0),
    *call("antialias", lambda x: interpolate(x, [4, 5], mode="bilinear", antialias=True), IMAGE),
]
