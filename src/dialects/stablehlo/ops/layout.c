/* Ops that make tensors, and that repeat or rearrange their elements. */
#include "dialects/stablehlo/ops/rules.h"

void dx_hlo_constant(dx_rule *r)
{
    const dx_attribute *value = dx_find_attribute(r->op, "value");
    dx_dtype dtype = dx_hlo_take_dtype(r, 0);
    if (value && value->kind == DX_ATTRIBUTE_TENSOR) {
        dx_shape shape = dx_shape_of_tensor(r->analysis, value->tensor);
        dx_hlo_pass_on(r, 0, &shape);
        return;
    }
    dx_hlo_as_typed(r);
    bool is_integer =
        value && value->kind == DX_ATTRIBUTE_INTS && value->count == 1 && !dx_dtype_is_float(dtype);
    if (is_integer && !dx_result(r, 0)->rank)
        dx_infer_fill(r, DX_SCALAR, dx_convert(r, dx_int(r->env, value->ints[0]), DX_INT64, dtype));
}

static void set_iota(dx_rule *r, dx_dims dims)
{
    int axis = dx_axis(r, dx_attr_required(r, "iota_dimension"), dims.rank);
    dx_require_sizes(r, dims);
    dx_hlo_result(r, 0, dims);
    if (r->motion)
        *r->motion = (dx_motion){.start = {DX_ZERO}, .step = {DX_ONE}};
    dx_move_along(r, axis);
    const dx_shape *result = dx_result(r, 0);
    dx_expr *elements = dx_dtype_is_integer(result->dtype) ? dx_new_elements(r, 0) : NULL;
    for (int i = 0; elements && i < result->element_count; i++) {
        int index = i / dx_static_product(result, axis + 1, result->rank) %
                    dx_small_value(result->dims[axis]);
        elements[i] = dx_convert(r, DX_SMALL(index), DX_INT64, result->dtype);
    }
}

static void infer_iota(dx_rule *r)
{
    set_iota(r, dx_hlo_typed_dims(r, 0));
}

static void infer_dynamic_iota(dx_rule *r)
{
    set_iota(r, dx_hlo_sizes_in(r, 0, dx_hlo_typed_dims(r, 0).rank));
}

static void broadcast_in_dims(dx_rule *r, dx_dims target)
{
    const dx_shape *x = dx_tensor_operand(r, 0);
    dx_dims own = dx_operand_dims(r, 0),
            axes = dx_hlo_list(r, "broadcast_dimensions", own.rank, DX_NO_EXPR);
    dx_require_sizes(r, target);
    dx_hlo_result(r, 0, target);
    target = dx_dims_of(dx_result(r, 0));
    dx_view dense = x->elements ? dx_dense_view(x) : (dx_view){0}, view = {0};
    for (int i = 0; i < own.rank && !r->stopped; i++) {
        int axis = dx_listed_axis(r, axes, i, target.rank);
        dx_require_broadcasts_to(r, DX_DIMS(own.at[i]), DX_DIMS(target.at[axis]));
        view.strides[axis] = own.at[i] == DX_ONE ? 0 : dense.strides[i];
        if (r->motion && own.rank == target.rank) {
            r->motion->is_set = true;
            r->motion->from[axis] = (uint8_t)i;
        }
    }
    if (dx_result(r, 0)->dtype != x->dtype ||
        __builtin_popcount(dx_axis_mask(r, axes, target.rank)) != own.rank)
        return;
    dx_copy_view(r, 0, x, view);
    dx_keep_extrema(r, 0, x);
}

static void infer_broadcast_in_dim(dx_rule *r)
{
    broadcast_in_dims(r, dx_hlo_typed_dims(r, 0));
}

static void infer_dynamic_broadcast(dx_rule *r)
{
    broadcast_in_dims(r, dx_hlo_sizes_in(r, 1, dx_hlo_typed_dims(r, 0).rank));
}

/* Axes that stay in order only need new ones between them. */
static const char *broadcast_formula(dx_rule *r, const char *formula, uint32_t *axes)
{
    dx_dims listed = dx_hlo_axes(r, "broadcast_dimensions");
    int rank = dx_hlo_typed_dims(r, 0).rank;
    bool is_trailing = true;
    for (int i = 0; i < listed.rank; i++) {
        is_trailing &= listed.at[i] == DX_SMALL(rank - listed.rank + i);
        if (i && dx_constant(r, listed.at[i]) < dx_constant(r, listed.at[i - 1]))
            return NULL;
    }
    *axes = is_trailing ? 0 : ~dx_axis_mask(r, listed, rank);
    return is_trailing ? formula : "spread(x)";
}

static void infer_broadcast(dx_rule *r)
{
    dx_dims dims = dx_hlo_axes(r, "broadcast_sizes"), own = dx_operand_dims(r, 0);
    dx_push_range(&dims, own, 0, own.rank);
    dx_infer_broadcast_to(r, dx_operand(r, 0), dims);
    dx_hlo_finish(r, 0);
}

/* No size stands for the rest, as -1 does elsewhere. */
static void reshape_to(dx_rule *r, dx_dims target)
{
    dx_dims own = dx_operand_dims(r, 0);
    dx_require_sizes(r, target);
    dx_hlo_result(r, 0, target);
    target = dx_dims_of(dx_result(r, 0));
    bool is_known = true;
    for (int i = 0; i < target.rank; i++)
        is_known &= target.at[i] != DX_NO_EXPR;
    dx_expr before = dx_product(r, own, 0, own.rank), after = dx_product(r, target, 0, target.rank);
    dx_require(r, dx_eq(r->env, before, after),
               DX_BECAUSE("reshapes $1 elements into $2", before, after));
    if (is_known && dx_result(r, 0)->dtype == dx_operand(r, 0)->dtype)
        dx_keep_elements(r, 0, dx_operand(r, 0));
}

static void infer_reshape(dx_rule *r)
{
    reshape_to(r, dx_hlo_typed_dims(r, 0));
}

void dx_hlo_dynamic_reshape(dx_rule *r)
{
    bool has_length = !dx_has_open_length(r, 1);
    reshape_to(r, has_length ? dx_operand_list(r, 1) : dx_hlo_typed_dims(r, 0));
}

static void infer_transpose(dx_rule *r)
{
    dx_infer_transpose(r, dx_tensor_operand(r, 0),
                       dx_hlo_list(r, "permutation", dx_operand_dims(r, 0).rank, DX_NO_EXPR));
    dx_hlo_finish(r, 0);
}

static int reversed_index(const void *axes, int axis, int index, int size)
{
    return *(const uint32_t *)axes >> axis & 1 ? size - 1 - index : index;
}

static void infer_reverse(dx_rule *r)
{
    dx_dims dims = dx_operand_dims(r, 0);
    uint32_t axes = dx_axis_mask(r, dx_hlo_axes(r, "dimensions"), dims.rank);
    dx_set_result(r, 0, dims);
    dx_map_elements(r, dx_operand(r, 0), reversed_index, &axes, DX_NO_EXPR);
    dx_hlo_finish(r, 0);
}

static void infer_concatenate(dx_rule *r)
{
    const dx_shape *const *parts = dx_tensor_operands(r);
    dx_dims dims = dx_operand_dims(r, 0);
    int axis = dx_axis(r, dx_attr_required(r, "dimension"), dims.rank);
    for (int i = 1; i < dx_operand_count(r) && !r->stopped; i++) { /* Of empty parts too. */
        dims.at[axis] = DX_NO_EXPR;
        dx_require_operand(r, i, dims);
    }
    parts = parts ? dx_tensor_operands(r) : NULL;
    if (parts)
        dx_infer_concat(r, parts, dx_operand_count(r), axis);
    dx_hlo_finish(r, 0);
}

static void pad_by(dx_rule *r, dx_dims low, dx_dims high, dx_dims interior)
{
    dx_env *env = r->env;
    dx_dims dims = dx_operand_dims(r, 0);
    bool has_gaps = false;
    for (int i = 0; i < dims.rank; i++) {
        dx_expr gaps = dx_max(env, dx_sub(env, dims.at[i], DX_ONE), DX_ZERO);
        dx_require(r, dx_is_nonnegative(env, interior.at[i]),
                   DX_BECAUSE("pads with $1 between elements", .a = interior.at[i]));
        dims.at[i] = dx_add(env, dx_add(env, dims.at[i], dx_mul(env, gaps, interior.at[i])),
                            dx_add(env, low.at[i], high.at[i]));
        has_gaps |= interior.at[i] != DX_ZERO;
    }
    dx_require_sizes(r, dims);
    dx_hlo_result(r, 0, dims);
    if (!has_gaps)
        dx_pad_by(r, low, DX_PAD_CONSTANT, 1, 0);
}

static void infer_pad(dx_rule *r)
{
    int rank = dx_operand_dims(r, 0).rank;
    pad_by(r, dx_hlo_list(r, "edge_padding_low", rank, DX_NO_EXPR),
           dx_hlo_list(r, "edge_padding_high", rank, DX_NO_EXPR),
           dx_hlo_list(r, "interior_padding", rank, DX_NO_EXPR));
}

static void infer_dynamic_pad(dx_rule *r)
{
    int rank = dx_operand_dims(r, 0).rank;
    pad_by(r, dx_hlo_sizes_in(r, 2, rank), dx_hlo_sizes_in(r, 3, rank),
           dx_hlo_sizes_in(r, 4, rank));
}

static void infer_dimension_size(dx_rule *r)
{
    dx_dims dims = dx_operand_dims(r, 0);
    dx_expr size = dims.at[dx_axis(r, dx_attr_required(r, "dimension"), dims.rank)];
    dx_set_dtype(r, 0, DX_INT32);
    dx_infer_fill(r, DX_SCALAR, dx_convert(r, size, DX_INT64, DX_INT32));
}

static void infer_set_dimension_size(dx_rule *r)
{
    dx_dims dims = dx_operand_dims(r, 0);
    dims.at[dx_axis(r, dx_attr_required(r, "dimension"), dims.rank)] = dx_operand_integer(r, 1);
    dx_require_sizes(r, dims);
    dx_hlo_take_dtype(r, 0);
    dx_set_result(r, 0, dims); /* A static size in its type is only a bound. */
}

static void infer_random(dx_rule *r)
{
    dx_dims dims = dx_hlo_sizes_in(r, 2, dx_hlo_typed_dims(r, 0).rank);
    dx_require_sizes(r, dims);
    dx_hlo_result(r, 0, dims);
}

#define BROADCAST                                                                                  \
    .formula = "x", .choose_formula = broadcast_formula,                                           \
    .attributes = "broadcast_dimensions known_expanding_dimensions known_nonexpanding_dimensions"

const dx_op_record dx_hlo_layout[] = {
    {"stablehlo.broadcast", infer_broadcast, DX_PURE | DX_VIEW_OF(0) | DX_RESIZES, .formula = "x",
     .attributes = "broadcast_sizes"},
    {"stablehlo.broadcast_in_dim", infer_broadcast_in_dim, DX_PURE | DX_VIEW_OF(0) | DX_MOVES_AXES,
     BROADCAST},
    {"stablehlo.concatenate", infer_concatenate, DX_PURE, .pattern = DX_CONCAT,
     .attributes = "dimension"},
    {"stablehlo.constant", dx_hlo_constant, DX_PURE | DX_ON_HOST, .pattern = DX_WEIGHT},
    {"stablehlo.dynamic_broadcast_in_dim", infer_dynamic_broadcast,
     DX_PURE | DX_VIEW_OF(0) | DX_MOVES_AXES, BROADCAST},
    {"stablehlo.dynamic_iota", infer_dynamic_iota, DX_PURE, .pattern = DX_RANGE,
     .attributes = "iota_dimension"},
    {"stablehlo.dynamic_pad", infer_dynamic_pad, DX_PURE, .pattern = DX_PAD},
    {"stablehlo.dynamic_reshape", dx_hlo_dynamic_reshape, DX_PURE | DX_VIEW_OF(0) | DX_RESIZES,
     .formula = "reshape(x)"},
    {"stablehlo.get_dimension_size", infer_dimension_size, DX_PURE | DX_SHAPE_OF(0) | DX_ON_HOST},
    {"stablehlo.iota", infer_iota, DX_PURE, .pattern = DX_RANGE, .attributes = "iota_dimension"},
    {"stablehlo.pad", infer_pad, DX_PURE, .pattern = DX_PAD,
     .attributes = "edge_padding_high edge_padding_low interior_padding"},
    {"stablehlo.reshape", infer_reshape, DX_PURE | DX_VIEW_OF(0) | DX_RESIZES,
     .formula = "reshape(x)"},
    {"stablehlo.reverse", infer_reverse, DX_PURE},
    {"stablehlo.rng", infer_random, DX_EFFECTS},
    {"stablehlo.rng_bit_generator", dx_hlo_as_typed, DX_PURE},
    {"stablehlo.set_dimension_size", infer_set_dimension_size, DX_PURE | DX_VIEW_OF(0)},
    {"stablehlo.transpose", infer_transpose, DX_PURE | DX_MOVES_AXES, .formula = "transpose(x)",
     .attributes = "permutation"},
    {"chlo.constant", dx_hlo_constant, DX_PURE | DX_ON_HOST},
    {0},
};
