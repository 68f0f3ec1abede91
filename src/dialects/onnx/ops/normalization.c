/* Normalizations, softmax among them. */
#include "dialects/onnx/ops/rules.h"

enum {
    STANDARD_LAYER_NORM = 17 /* Before this opset it is onnxruntime's own op, typed by its scale. */
};

/* The operands after the first are a scale and a bias. Returns the first normalized axis. */
static int require_affine(dx_rule *r, dx_dims x)
{
    int axis = dx_axis(r, dx_attr_int(r, "axis", -1), x.rank);
    for (int i = axis; i < x.rank; i++)
        dx_require_positive(r, x.at[i], "normalizes an axis of $1");
    for (int i = 1; i < dx_operand_count(r); i++)
        dx_require_broadcasts_to(r, dx_dims_of(dx_operand(r, i)), x);
    return axis;
}

static void infer_layer_normalization(dx_rule *r)
{
    dx_dtype stash = dx_attr_dtype(r, "stash_type", DX_FLOAT32);
    if (r->op->version < STANDARD_LAYER_NORM)
        dx_set_dtype(r, 0, dx_operand(r, 1)->dtype);
    dx_set_dtype(r, 1, stash);
    dx_set_dtype(r, 2, stash);
    dx_dims x = dx_operand_dims(r, 0);
    int axis = require_affine(r, x);
    dx_copy_dims(r, 0, dx_operand(r, 0));
    for (int i = 1; i < dx_result_count(r); i++)
        dx_set_result(r, i, dx_reduce_dims(x, ~0U << axis, true));
}

static void infer_rms_normalization(dx_rule *r)
{
    dx_set_dtype(r, 0, dx_operand(r, 1)->dtype);
    require_affine(r, dx_operand_dims(r, 0));
    dx_copy_dims(r, 0, dx_operand(r, 0));
}

/* It runs as a function, which can give an empty tensor the channels of a scale that does not fit.
 */
static void infer_group_normalization(dx_rule *r)
{
    dx_env *env = r->env;
    dx_dims x = dx_operand_of_min_rank(r, 0, 2);
    dx_expr groups = dx_int(env, dx_attr_required(r, "num_groups")), empty = dx_is_empty(r, x);
    dx_cover_only(r, r->op->version >= 21);
    for (int i = 1; i <= 2; i++) {
        dx_expect_dims(r, i, DX_DIMS(x.at[1]));
        if (empty != DX_FALSE && dx_dim(dx_dims_of(dx_operand(r, i)), 0) != x.at[1])
            dx_give_up(r);
    }
    if (empty == DX_FALSE)
        dx_split_evenly(r, x.at[1], groups);
    dx_set_result(r, 0, x);
}

/* Operands `first` to `last` hold a value per channel. */
static void per_channel(dx_rule *r, int first, int last)
{
    dx_dims x = dx_dims_of(dx_tensor_operand(r, 0));
    dx_expr channels = x.rank == 1 ? DX_ONE : dx_dim(x, 1);
    dx_copy_dims(r, 0, dx_operand(r, 0));
    dx_cover_vectors(r, first);
    for (int i = first; i <= last; i++)
        if (dx_operand(r, i)->rank == 1)
            channels = dx_require_equal(r, channels, dx_operand(r, i)->dims[0]);
}

static void infer_batch_normalization(dx_rule *r)
{
    per_channel(r, 1, 4);
    dx_cover_only(r, dx_attr_int(r, "spatial", 1) == 1);
    for (int i = 1; i < dx_result_count(r); i++) {
        dx_set_dtype(r, i, dx_operand(r, 3)->dtype);
        dx_copy_dims(r, i, dx_operand(r, 3));
    }
}

static void infer_instance_normalization(dx_rule *r)
{
    per_channel(r, 1, 2);
    dx_cover_only(r, dx_operand(r, 0)->rank >= 3);
}

static void along_axis(dx_rule *r, int64_t fallback)
{
    const dx_shape *x = dx_tensor_operand(r, 0);
    dx_copy_dims(r, 0, x);
    int64_t axis = dx_attr_int(r, "axis", fallback);
    if (x->rank >= 0 && (axis < -x->rank || axis >= x->rank))
        dx_require_unless_empty(
            r, dx_dims_of(x), DX_FALSE,
            DX_BECAUSE("takes axis $1 of $2", dx_int(r->env, axis), DX_SMALL(x->rank)));
}

static void infer_softmax(dx_rule *r)
{
    along_axis(r, r->op->version < 13 ? 1 : -1);
}

static void infer_lp_normalization(dx_rule *r)
{
    along_axis(r, -1);
}

static void infer_mean_variance_normalization(dx_rule *r)
{
    dx_onnx_like_input(r);
    dx_dims axes = dx_has_attr(r, "axes") ? dx_attr_list(r, "axes")
                                          : DX_DIMS(DX_ZERO, DX_SMALL(2), DX_SMALL(3));
    int rank = dx_operand(r, 0)->rank;
    for (int i = 0; i < axes.rank; i++)
        dx_cover_only(r, dx_at_least(r->env, axes.at[i], -rank) &&
                             dx_at_most(r->env, axes.at[i], rank - 1));
}

static void infer_lrn(dx_rule *r)
{
    dx_onnx_like_input(r);
    dx_cover_only(r, dx_operand(r, 0)->rank == 4 && dx_attr_int(r, "size", 0) % 2 == 1);
}

const char *dx_over_spatial_axes(dx_rule *r, const char *text, uint32_t *axes)
{
    (void)r;
    *axes = ~3U;
    return text;
}

static const char *batch_norm_formula(dx_rule *r, const char *text, uint32_t *axes)
{
    (void)axes;
    return dx_attr_flag(r, "training_mode") || dx_result_count(r) > 1 ? NULL : text;
}

const char *dx_from_axis_on(dx_rule *r, const char *text, uint32_t *axes)
{
    *axes = ~0U << dx_axis(r, dx_attr_int(r, "axis", -1), dx_operand(r, 0)->rank);
    return text;
}

static const char *softmax_formula(dx_rule *r, const char *text, uint32_t *axes)
{
    bool flattens = r->op->version < 13;
    int axis = dx_axis(r, dx_attr_int(r, "axis", flattens ? 1 : -1), dx_operand(r, 0)->rank);
    *axes = (flattens ? ~0U : 1U) << axis;
    return text;
}

const dx_op_record dx_onnx_normalization[] = {
    {"BatchNormalization", infer_batch_normalization, DX_PURE | DX_COMPLETE,
     .formula =
         "(x - channels(u)) * (channels(y) / sqrt(channels(v) + epsilon?0.00001)) + channels(z)",
     .choose_formula = batch_norm_formula,
     .attributes = "epsilon is_test momentum spatial training_mode"},
    {"GroupNormalization", infer_group_normalization, DX_PURE | DX_COMPLETE_UNLESS_EMPTY},
    {"Hardmax", infer_softmax, DX_PURE | DX_COMPLETE},
    {"InstanceNormalization", infer_instance_normalization, DX_PURE | DX_COMPLETE,
     .formula = DX_STANDARDIZED("x") " * channels(y) + channels(z)",
     .choose_formula = dx_over_spatial_axes, .attributes = "epsilon"},
    {"LayerNormalization", infer_layer_normalization, DX_PURE | DX_COMPLETE,
     .formula = DX_STANDARDIZED("x") " * y + z?0", .choose_formula = dx_from_axis_on,
     .attributes = "axis epsilon stash_type"},
    {"LogSoftmax", infer_softmax, DX_PURE | DX_COMPLETE, .formula = DX_LOG_SOFTMAX,
     .choose_formula = softmax_formula, .attributes = "axis"},
    {"LpNormalization", infer_lp_normalization, DX_PURE | DX_COMPLETE},
    {"LRN", infer_lrn, DX_PURE | DX_COMPLETE},
    {"MeanVarianceNormalization", infer_mean_variance_normalization,
     DX_PURE | DX_COMPLETE_UNLESS_EMPTY},
    {"RMSNormalization", infer_rms_normalization, DX_PURE | DX_COMPLETE,
     .formula = DX_RMS_NORMALIZED("x") " * y", .choose_formula = dx_from_axis_on,
     .attributes = "axis epsilon stash_type"},
    {"Softmax", infer_softmax, DX_PURE | DX_COMPLETE, .formula = DX_SOFTMAX,
     .choose_formula = softmax_formula, .attributes = "axis"},
    {0},
};
