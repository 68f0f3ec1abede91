/* Convolutions, and reductions over axes or windows. */
#include "dialects/stablehlo/ops/rules.h"
#include "infer/products.h"

typedef struct windows {
    dx_dims sizes, strides, base_dilations, dilations;
    dx_dims pads; /* Two for each axis. */
} windows;

static dx_expr dilated(dx_env *env, dx_expr size, dx_expr dilation)
{
    return dilation == DX_ONE
               ? size
               : dx_max(env, dx_add(env, dx_mul(env, dx_sub(env, size, DX_ONE), dilation), DX_ONE),
                        DX_ZERO);
}

/* A window that does not fit gives an empty result, not an error. */
static dx_expr positions(dx_rule *r, const windows *w, int i, dx_expr size)
{
    dx_env *env = r->env;
    dx_require_positive(r, w->strides.at[i], "has a stride of $1");
    dx_expr padded = dx_add(env, dilated(env, size, w->base_dilations.at[i]),
                            dx_add(env, dx_dim(w->pads, 2 * i), dx_dim(w->pads, 2 * i + 1))),
            reach = dilated(env, w->sizes.at[i], w->dilations.at[i]),
            count = dx_add(env, dx_floor_div(env, dx_sub(env, padded, reach), w->strides.at[i]),
                           DX_ONE);
    count = dx_max(env, count, DX_ZERO);
    return dx_at_least(env, reach, 1) ? count
                                      : dx_select(env, dx_is_zero(env, padded), DX_ZERO, count);
}

static dx_dims window_dims(dx_rule *r, dx_dims dims, const windows *w)
{
    for (int i = 0; i < dims.rank; i++)
        dims.at[i] = positions(r, w, i, dims.at[i]);
    return dims;
}

static windows windows_by_attributes(dx_rule *r, int rank)
{
    return (windows){.sizes = dx_hlo_list(r, "window_dimensions", rank, DX_ONE),
                     .strides = dx_hlo_list(r, "window_strides", rank, DX_ONE),
                     .base_dilations = dx_hlo_list(r, "base_dilations", rank, DX_ONE),
                     .dilations = dx_hlo_list(r, "window_dilations", rank, DX_ONE),
                     .pads = dx_hlo_list(r, "padding", 2 * rank, DX_ZERO)};
}

static void set_all_results(dx_rule *r, dx_dims dims)
{
    for (int i = 0; i < dx_result_count(r); i++)
        dx_hlo_result(r, i, dims);
}

static void infer_reduce_window(dx_rule *r)
{
    dx_dims dims = dx_hlo_common_dims(r, 0, dx_result_count(r));
    windows w = windows_by_attributes(r, dims.rank);
    set_all_results(r, window_dims(r, dims, &w));
}

/* The lists follow the inputs and their initial values. */
void dx_hlo_dynamic_reduce_window(dx_rule *r)
{
    dx_dims dims = dx_hlo_common_dims(r, 0, dx_result_count(r));
    int first = 2 * dx_result_count(r), rank = dims.rank;
    windows w = {dx_hlo_sizes_in(r, first, rank), dx_hlo_sizes_in(r, first + 1, rank),
                 dx_hlo_sizes_in(r, first + 2, rank), dx_hlo_sizes_in(r, first + 3, rank),
                 dx_hlo_sizes_in(r, first + 4, 2 * rank)};
    set_all_results(r, window_dims(r, dims, &w));
}

static void infer_select_and_scatter(dx_rule *r)
{
    dx_dims dims = dx_operand_dims(r, 0);
    windows w = windows_by_attributes(r, dims.rank);
    dx_require_operand(r, 1, window_dims(r, dims, &w));
    dx_hlo_result(r, 0, dims);
}

/* The axes of a convolution's input, kernel or result. */
typedef struct layout {
    int outer, features; /* Of a kernel: its output features, and its input features. */
    int spatial[DX_MAX_RANK];
} layout;

/* Reads one "[b, 0, 1, f]" of "[b, 0, 1, f]x[0, 1, i, o]->[b, 0, 1, f]". */
static layout read_layout(dx_rule *r, const char **text, int rank)
{
    layout found = {0};
    uint32_t seen = 0;
    const char *at = strchr(*text, '[');
    for (int axis = 0; at && axis < rank; axis++, at = strpbrk(at, ",]")) {
        at += 1 + strspn(at + 1, " ");
        long role = *at == 'b' || *at == 'o'   ? 0
                    : *at == 'f' || *at == 'i' ? 1
                                               : 2 + strtol(at, NULL, 10);
        if (role < 0 || role >= rank)
            break;
        *(role == 0 ? &found.outer : role == 1 ? &found.features : &found.spatial[role - 2]) = axis;
        seen |= 1U << role;
    }
    if (!at || *at != ']' || seen != (1U << rank) - 1)
        dx_give_up(r);
    *text = at ? at : "";
    return found;
}

static void convolve(dx_rule *r, bool has_padding_operand)
{
    dx_env *env = r->env;
    dx_dims x = dx_operand_of_min_rank(r, 0, 2), kernel = dx_operand_of_rank(r, 1, x.rank),
            dims = x;
    const char *text = dx_attr_string(r, "dimension_numbers", "");
    layout in = read_layout(r, &text, x.rank), weights = read_layout(r, &text, x.rank),
           out = read_layout(r, &text, x.rank);
    int count = x.rank - 2;
    windows w = {.strides = dx_hlo_list(r, "window_strides", count, DX_ONE),
                 .base_dilations = dx_hlo_list(r, "lhs_dilation", count, DX_ONE),
                 .dilations = dx_hlo_list(r, "rhs_dilation", count, DX_ONE),
                 .pads = has_padding_operand ? dx_hlo_sizes_in(r, 2, 2 * count)
                                             : dx_hlo_list(r, "padding", 2 * count, DX_ZERO)};
    dx_expr groups = dx_int(env, dx_attr_int(r, "feature_group_count", 1));
    dx_require_equal(r, x.at[in.features], dx_mul(env, kernel.at[weights.features], groups));
    dx_split_evenly(r, kernel.at[weights.outer], groups);
    dims.at[out.outer] =
        dx_split_evenly(r, x.at[in.outer], dx_int(env, dx_attr_int(r, "batch_group_count", 1)));
    dims.at[out.features] = kernel.at[weights.outer];
    for (int i = 0; i < count; i++) {
        w.sizes.at[i] = kernel.at[weights.spatial[i]];
        dims.at[out.spatial[i]] = positions(r, &w, i, x.at[in.spatial[i]]);
    }
    dx_hlo_result(r, 0, dims);
}

static void infer_convolution(dx_rule *r)
{
    convolve(r, r->variant);
}

static dx_expr count_convolution(dx_rule *r)
{
    dx_dims kernel = dx_operand_of_min_rank(r, 1, 2);
    const char *text = dx_attr_string(r, "dimension_numbers", "");
    read_layout(r, &text, kernel.rank);
    kernel.at[read_layout(r, &text, kernel.rank).outer] = DX_ONE;
    return dx_mul(r->env, dx_result_size(r, 0), dx_product(r, kernel, 0, kernel.rank));
}

static const struct {
    const char *type, *formula;
    dx_operator op;
} folds[] = {
    {"stablehlo.add", "reshape(sum(x)) + y", DX_ADD},
    {"stablehlo.multiply", "reshape(prod(x)) * y", DX_MUL},
    {"stablehlo.maximum", "max(reshape(amax(x)), y)", DX_MAX},
    {"stablehlo.minimum", "min(reshape(amin(x)), y)", DX_MIN},
};

/* The fold that the body is, or -1. */
static int fold_of(dx_rule *r)
{
    const dx_block *body = dx_op_get_block(r->op, DX_FIRST_REGION);
    const dx_op *op = dx_block_op_count(body) == 1 ? body->ops.items[0] : NULL;
    if (!op || op->def->host_rule || dx_operand_count(r) != 2 || body->inputs.count != 2 ||
        op->operand_count != 2 || dx_block_output(body, 0) != dx_op_result(op, 0) ||
        op->operands[0] == op->operands[1] || dx_operand(r, 0)->dtype == DX_BOOL ||
        dx_value_dtype(r->op->results) != dx_operand(r, 0)->dtype)
        return -1;
    for (int i = 0; i < 2; i++)
        if (!op->operands[i] || op->operands[i]->block != body)
            return -1;
    for (int i = 0; i < (int)DX_COUNT(folds); i++)
        if (strcmp(op->def->type, folds[i].type) == 0)
            return i;
    return -1;
}

/* The initial value may be taken any number of times, so it must make no difference to do so. */
static int neutral_fold_of(dx_rule *r)
{
    int fold = fold_of(r);
    if (fold < 0 || folds[fold].op == DX_MIN || folds[fold].op == DX_MAX)
        return fold;
    dx_expr bit = dx_as_bit(r, dx_operand_scalar(r, 1), dx_operand(r, 1)->dtype);
    return bit == (folds[fold].op == DX_ADD ? DX_ZERO : DX_ONE) ? fold : -1;
}

static void infer_reduce(dx_rule *r)
{
    dx_dims dims = dx_hlo_common_dims(r, 0, dx_result_count(r));
    uint32_t axes = dx_axis_mask(r, dx_hlo_axes(r, "dimensions"), dims.rank);
    int fold = neutral_fold_of(r);
    bool follows_elements = fold >= 0 && (folds[fold].op == DX_ADD || folds[fold].op == DX_MUL) &&
                            dx_dtype_is_integer(dx_operand(r, 0)->dtype) &&
                            dx_operand(r, 0)->element_count;
    if (r->motion)
        *r->motion = (dx_motion){.is_set = !r->stopped, .reduced = axes};
    if (follows_elements)
        dx_infer_reduce(r, dx_operand(r, 0), axes, false, folds[fold].op);
    set_all_results(r, dx_reduce_dims(dims, axes, false));
}

static const char *reduce_formula(dx_rule *r, const char *formula, uint32_t *axes)
{
    (void)formula;
    (void)axes;
    int fold = neutral_fold_of(r);
    return fold < 0 ? NULL : folds[fold].formula;
}

/* Its results are the outputs, stacked along one axis of the inputs, and then what is carried. */
static void infer_scan(dx_rule *r)
{
    dx_dims segments = dx_hlo_axes(r, "operandSegmentSizes"), x = dx_operand_dims(r, 0);
    int axis = dx_axis(r, dx_attr_required(r, "dimension"), x.rank),
        inputs = dx_axis(r, dx_constant(r, dx_dim(segments, 0)), dx_operand_count(r) + 1),
        outputs = dx_result_count(r) - (dx_operand_count(r) - inputs);
    for (int i = 0; i < dx_result_count(r); i++) {
        dx_dims dims =
            i < outputs ? dx_hlo_typed_dims(r, i) : dx_operand_dims(r, inputs + i - outputs);
        if (i < outputs)
            dims.at[dx_axis(r, axis, dims.rank)] = x.at[axis];
        dx_hlo_result(r, i, dims);
    }
}

const dx_op_record dx_hlo_windows[] = {
    {"stablehlo.convolution", infer_convolution, DX_PURE, .multiply_adds = count_convolution},
    {"stablehlo.dynamic_conv", infer_convolution, DX_PURE, true,
     .multiply_adds = count_convolution},
    {"stablehlo.reduce", infer_reduce, DX_PURE, .formula = "reshape(sum(x)) + y",
     .choose_formula = reduce_formula, .attributes = "dimensions"},
    {"stablehlo.reduce_window", infer_reduce_window, DX_PURE},
    {"stablehlo.select_and_scatter", infer_select_and_scatter, DX_PURE},
    {"chlo.scan", infer_scan, DX_PURE},
    {0},
};
