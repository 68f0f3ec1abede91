/* Fourier transforms, and cutting signals into frames. */
#include "dialects/pir/ops/rules.h"

static dx_expr *last_transformed(dx_rule *r, dx_dims *dims)
{
    return &dims->at[dx_axis(r, dx_constant(r, dx_dim(dx_attr_list(r, "axes"), -1)), dims->rank)];
}

static dx_expr bin_count(dx_rule *r, dx_expr size)
{
    return dx_attr_flag(r, "onesided")
               ? dx_add(r->env, dx_floor_div(r->env, size, DX_SMALL(2)), DX_ONE)
               : size;
}

static void infer_real_to_complex(dx_rule *r)
{
    dx_set_dtype(r, 0, dx_pir_complex_dtype(dx_operand(r, 0)->dtype));
    dx_dims dims = dx_operand_dims(r, 0);
    dx_expr *size = last_transformed(r, &dims);
    *size = bin_count(r, *size);
    dx_set_result(r, 0, dims);
}

static void infer_complex_to_real(dx_rule *r)
{
    dx_env *env = r->env;
    dx_set_dtype(r, 0, dx_pir_real_dtype(dx_operand(r, 0)->dtype));
    dx_dims dims = dx_operand_dims(r, 0);
    dx_expr *size = last_transformed(r, &dims);
    int64_t given = dx_attr_int(r, "last_dim_size", 0);
    *size = given > 0 ? dx_int(env, given) : dx_mul(env, DX_SMALL(2), dx_sub(env, *size, DX_ONE));
    dx_set_result(r, 0, dims);
}

static void infer_complex_to_real_grad(dx_rule *r)
{
    dx_set_dtype(r, 0, dx_pir_complex_dtype(dx_operand(r, 0)->dtype));
    dx_dims dims = dx_operand_dims(r, 0);
    dx_expr *size = last_transformed(r, &dims);
    *size = dx_add(r->env, dx_floor_div(r->env, *size, DX_SMALL(2)), DX_ONE);
    dx_set_result(r, 0, dims);
}

static dx_window frames_of(dx_rule *r, dx_expr length)
{
    return (dx_window){.kernel = length,
                       .stride = dx_int(r->env, dx_attr_required(r, "hop_length")),
                       .dilation = DX_ONE,
                       .pad_before = DX_ZERO,
                       .pad_after = DX_ZERO};
}

/* On axis 0 the frames come before their samples, and on the last axis after them. */
static void infer_frame(dx_rule *r)
{
    dx_dims x = dx_operand_of_min_rank(r, 0, 1), dims = {0};
    bool leads = dx_attr_int(r, "axis", -1) == 0;
    dx_expr length = dx_int(r->env, dx_attr_required(r, "frame_length"));
    dx_expr count = dx_window_positions(r, dx_dim(x, leads ? 0 : -1), frames_of(r, length));
    dx_push_range(&dims, x, 0, leads ? 0 : x.rank - 1);
    dx_push(&dims, leads ? count : length);
    dx_push(&dims, leads ? length : count);
    dx_push_range(&dims, x, 1, leads ? x.rank : 0);
    dx_set_result(r, 0, dims);
}

static void infer_overlap_add(dx_rule *r)
{
    dx_dims x = dx_operand_of_min_rank(r, 0, 2), dims = {0};
    bool leads = dx_attr_int(r, "axis", -1) == 0;
    dx_window frames = frames_of(r, dx_dim(x, leads ? 1 : -2));
    dx_push_range(&dims, x, 0, leads ? 0 : x.rank - 2);
    dx_push(&dims, dx_window_span(r, dx_dim(x, leads ? 0 : -1), frames, DX_ZERO));
    dx_push_range(&dims, x, 2, leads ? x.rank : 0);
    dx_set_result(r, 0, dims);
}

static void infer_stft(dx_rule *r)
{
    dx_set_dtype(r, 0, dx_pir_complex_dtype(dx_operand(r, 0)->dtype));
    dx_dims x = dx_operand_of_rank(r, 0, 2);
    dx_expr length = dx_int(r->env, dx_attr_required(r, "n_fft"));
    dx_expr count = dx_window_positions(r, x.at[1], frames_of(r, length));
    dx_set_result(r, 0, DX_DIMS(x.at[0], bin_count(r, length), count));
}

const dx_op_record dx_pir_signal[] = {
    PD_OP("fft_c2c", dx_pir_like_input, DX_PURE),
    PD_OP("fft_c2r", infer_complex_to_real, DX_PURE),
    PD_OP("fft_r2c", infer_real_to_complex, DX_PURE),
    PD_OP("frame", infer_frame, DX_PURE),
    PD_OP("overlap_add", infer_overlap_add, DX_PURE),
    PD_OP("stft", infer_stft, DX_PURE),

    PD_OP("fft_c2r_grad", infer_complex_to_real_grad, PD_GRADIENT),
    {0},
};
