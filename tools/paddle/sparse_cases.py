"""Cases for sparse tensors. Each makes its operands sparse, and its result dense again."""

import re
from dataclasses import replace
from typing import Any

import paddle
from paddle import _C_ops

from tools.paddle.operands import F32, I64, Case, X, declared, f, given, w


def _convert(form: str, x: Any) -> Any:
    if form == "csr" and paddle.in_dynamic_mode():
        return _C_ops.sparse_to_sparse_csr(x)
    return x if form == "dense" else _C_ops.sparse_to_sparse_coo(x, x.ndim - (form == "sites"))


def _as_csr(text: str) -> str:
    return re.sub(r"\w+_sp\b", lambda name: name[0].replace("coo", "csr"), text)


def _case(name: str, forms: list[str], arguments: tuple[object, ...]) -> Case:
    def build(*given: object) -> Any:
        converted = [_convert(form, x) for form, x in zip(forms, given, strict=False)]
        results = getattr(_C_ops, f"sparse_{name}")(*converted, *given[len(forms) :])
        first = paddle.utils.flatten(results)[0]
        return (
            first if name in ("addmm", "indices", "mv", "values") else _C_ops.sparse_to_dense(first)
        )

    # Paddle crashes when it builds a program in CSR form, so dimex gets the one for COO, renamed.
    case = Case(build, arguments, f"sparse_{name}")
    return replace(case, runs="eagerly", edit=_as_csr) if "csr" in forms else case


def sparse(names: str, forms: str, *arguments: object) -> list[Case]:
    """`forms` has a word for each of the first arguments, or several such lists between commas."""
    return [
        _case(name, some.split(), arguments) for name in names.split() for some in forms.split(",")
    ]


MATRIX, SITES, PER_CHANNEL = f(3, 4), f(2, 5, 6, 7, 3), w(3)
ONES = [1, 1, 1]

FAMILY = [
    sparse(
        "abs asin asinh atan atanh expm1 isnan log1p relu relu6 sin sinh sqrt square tan tanh",
        "coo, csr",
        X,
    ),
    sparse("divide_scalar leaky_relu pow", "coo, csr", X, 2.0),
    sparse("scale", "coo, csr", X, 2.0, 0.0, True),
    sparse("softmax", "coo, csr", X, -1),
    sparse("cast", "coo, csr", X, I64, paddle.float64),
    sparse("full_like", "coo, csr", X, 2.0, F32),
    sparse("mask_as", "dense coo, dense csr", X, X),
    sparse("add divide multiply subtract", "coo coo, csr csr", X, X),
    declared(sparse("add", "coo dense", X, X)),
    declared(sparse("addmm", "dense coo", f(3, 5), MATRIX, f(4, 5), 1.0, 1.0)),
    declared(sparse("mv", "coo", MATRIX, f(4))),
    sparse("coalesce indices", "coo", X),
    sparse("values", "coo, csr", X),
    sparse("sparse_coo_tensor", "", f(2), given([[0, 1], [2, 0]]), [3, 4]),
    sparse("reshape", "coo, csr", X, [0, -1, 2]),
    sparse("slice", "coo, csr", X, [1, -1], [1, -3], [9, -1]),
    sparse("transpose", "coo, csr", X, [0, 2, 1]),
    *(
        sparse("sum", "coo, csr", x, axes, F32, keeps)
        for x in (X, MATRIX)
        for axes in ([], [-1])
        for keeps in (True, False)
        if keeps or not axes or x is MATRIX  # Otherwise it gives a CSR tensor that is not valid.
    ),
    sparse("sum", "coo", X, [1], F32, False),
    *(
        sparse("conv3d", "sites", SITES, w(3, 2, 3, 3, 4), [1, 0, 2], ONES, [2, 1, 3], 1, subm, "")
        for subm in (True, False)
    ),
    sparse("maxpool", "sites", SITES, [2, 3, 2], [0, 1, 0], ONES, [2, 1, 3]),
    sparse(
        "batch_norm_", "sites", SITES, *[PER_CHANNEL] * 4, False, 0.9, 1e-5, "NHWC", False, False
    ),
]

CASES = [case for cases in FAMILY for case in cases]
