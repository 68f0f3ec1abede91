/* Fourier transforms and their windows. A complex number is a last axis of 2. */
#include "dialects/onnx/ops/rules.h"

/* The spectrum of a real signal is symmetric, so this many bins tell all of it. */
static dx_expr one_side_of(dx_env *env, dx_expr length)
{
    return dx_add(env, dx_floor_div(env, length, DX_SMALL(2)), DX_ONE);
}

static dx_expr transformed_size(dx_rule *r, dx_expr size, bool gives_reals)
{
    dx_env *env = r->env;
    dx_expr length = gives_reals ? dx_mul(env, DX_SMALL(2), dx_sub(env, size, DX_ONE)) : size;
    if (dx_has_operand(r, 1)) {
        length = dx_operand_integer(r, 1);
        dx_require_positive(r, length, "has a length of $1");
    }
    dx_require_size(r, length);
    return dx_attr_flag(r, "onesided") && !gives_reals ? one_side_of(env, length) : length;
}

static void infer_dft(dx_rule *r)
{
    enum {
        AXIS = 2
    };
    dx_dims dims = dx_operand_of_min_rank(r, 0, 2);
    bool gives_reals = dx_attr_flag(r, "onesided") && dx_attr_flag(r, "inverse");
    dx_expr given = dx_has_operand(r, AXIS)
                        ? dx_operand_integer(r, AXIS)
                        : dx_int(r->env, dx_attr_int(r, "axis", r->op->version < 20 ? 1 : -2));
    dx_expr parts = dims.at[dims.rank - 1];
    dx_expect(r, dx_le(r->env, parts, DX_SMALL(2)));
    if (dx_attr_flag(r, "onesided"))
        dx_expect(r, dx_eq(r->env, parts, DX_SMALL(gives_reals ? 2 : 1)));
    dx_cover_only(r, dx_is_small(given) && dims.rank > 2);
    for (int i = 1; i <= AXIS; i++)
        dx_expect_dims(r, i, DX_SCALAR);
    if (dx_is_small(given)) {
        int axis = dx_axis(r, dx_small_value(given), dims.rank);
        if (axis == dims.rank - 1)
            dx_reject(r, "its last axis is for real and imaginary parts");
        dims.at[axis] = transformed_size(r, dims.at[axis], gives_reals);
    } else if (dx_has_operand(r, 1) || dx_attr_flag(r, "onesided")) {
        dims = dx_filled(dims.rank, DX_NO_EXPR);
    }
    dims.at[dims.rank - 1] = gives_reals ? DX_ONE : DX_SMALL(2);
    dx_set_result(r, 0, dims);
}

static void infer_stft(dx_rule *r)
{
    enum {
        STEP = 1,
        WINDOW,
        FRAME_LENGTH
    };
    /* onnxruntime also takes a real signal without its last axis. */
    dx_dims signal = dx_operand_of_rank(r, 0, dx_operand(r, 0)->rank == 2 ? 2 : 3);
    dx_expr frame = dx_has_operand(r, FRAME_LENGTH) ? dx_operand_integer(r, FRAME_LENGTH)
                    : dx_has_operand(r, WINDOW)     ? DX_NO_EXPR
                                                    : signal.at[1];
    frame = dx_require_operand(r, WINDOW, DX_DIMS(frame)).at[0];
    dx_expr parts = signal.rank == 3 ? signal.at[2] : DX_ONE;
    dx_expect(r, dx_le(r->env, parts, DX_SMALL(dx_attr_int(r, "onesided", 1) ? 1 : 2)));
    dx_expect(r, dx_le(r->env, DX_ONE, frame));
    dx_expect_one_or(r, STEP, DX_ONE);
    dx_expect_dims(r, FRAME_LENGTH, DX_SCALAR);
    dx_cover_only(r, signal.rank == 3);
    dx_window window = {frame, dx_operand_integer(r, STEP), DX_ONE, DX_ZERO, DX_ZERO, false, false};
    dx_expr frames = dx_window_positions(r, signal.at[1], window);
    dx_expr bins = dx_attr_int(r, "onesided", 1) ? one_side_of(r->env, frame) : frame;
    dx_set_result(r, 0, DX_DIMS(signal.at[0], frames, bins, DX_SMALL(2)));
}

static dx_expr size_operand(dx_rule *r, int index)
{
    dx_expr size = dx_operand_integer(r, index);
    dx_expect_dims(r, index, DX_SCALAR);
    dx_require_size(r, size);
    return size;
}

static void infer_window(dx_rule *r)
{
    dx_set_dtype(r, 0, dx_attr_dtype(r, "output_datatype", DX_FLOAT32));
    dx_expr size = size_operand(r, 0);
    dx_expect(r, dx_le(r->env, DX_ONE, size));
    dx_set_result(r, 0, DX_DIMS(size));
}

static void infer_mel_weight_matrix(dx_rule *r)
{
    dx_set_dtype(r, 0, dx_attr_dtype(r, "output_datatype", DX_FLOAT32));
    dx_expr bands = size_operand(r, 0);
    dx_set_result(r, 0, DX_DIMS(one_side_of(r->env, size_operand(r, 1)), bands));
}

const dx_op_record dx_onnx_signal[] = {
    {"BlackmanWindow", infer_window, DX_PURE | DX_COMPLETE_UNLESS_EMPTY},
    {"DFT", infer_dft, DX_PURE | DX_COMPLETE_UNLESS_EMPTY},
    {"HammingWindow", infer_window, DX_PURE | DX_COMPLETE_UNLESS_EMPTY},
    {"HannWindow", infer_window, DX_PURE | DX_COMPLETE_UNLESS_EMPTY},
    {"MelWeightMatrix", infer_mel_weight_matrix, DX_PURE},
    {"STFT", infer_stft, DX_PURE | DX_COMPLETE_UNLESS_EMPTY},
    {0},
};
