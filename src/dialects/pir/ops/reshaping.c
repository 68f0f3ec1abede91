/* Reshape, squeeze, unsqueeze and flatten, with their legacy forms and their gradients.
 *
 * A legacy form has a second result, XShape: an empty tensor that records its operand's dims. */
#include "dialects/pir/ops/rules.h"

/* Before anything can make the rule give up. */
static void set_xshape(dx_rule *r)
{
    const dx_shape *x = dx_tensor_operand(r, 0);
    dx_dims dims = DX_DIMS(DX_ZERO);
    dx_push_range(&dims, dx_dims_of(x), 0, x->rank);
    if (x->rank >= 0)
        dx_set_result(r, 1, dims);
}

/* A legacy op may have a tensor, a list of tensors and an attribute for the same argument. The
 * attribute comes last, and of the other two, the `preferred` kind first. */
static dx_dims argument(dx_rule *r, const char *name, dx_shape_kind preferred)
{
    int chosen = DX_NO_OPERAND;
    for (int i = 1; i < dx_operand_count(r); i++) {
        const dx_shape *given = dx_operand(r, i);
        bool is_omitted = given->kind == DX_SHAPE_ABSENT ||
                          (given->kind == DX_SHAPE_SEQUENCE && given->dims[0] == DX_ZERO);
        if (!is_omitted && (chosen < 0 || given->kind == preferred))
            chosen = i;
    }
    return dx_pir_list(r, name, chosen);
}

static dx_dims axes_argument(dx_rule *r)
{
    return argument(r, dx_has_attr(r, "axes") ? "axes" : "axis", DX_SHAPE_TENSOR);
}

/* A 0 copies a dim only from a tensor that is not empty. */
static void infer_reshape(dx_rule *r)
{
    dx_env *env = r->env;
    set_xshape(r);
    const dx_shape *x = dx_operand(r, 0);
    dx_dims source = dx_dims_of(x), target = argument(r, "shape", DX_SHAPE_SEQUENCE);
    dx_expr has_elements = x->rank < 0 ? DX_NO_EXPR : dx_not(env, dx_is_empty(r, source));
    for (int i = 0; has_elements != DX_TRUE && i < target.rank; i++) {
        dx_expr copies = dx_and(env, dx_is_zero(env, target.at[i]), has_elements),
                own = dx_dim(source, i);
        if (copies != DX_FALSE && own != target.at[i] && (i < x->rank || x->rank < 0))
            target.at[i] = dx_select(env, copies, own, target.at[i]);
    }
    dx_infer_reshape(r, x, target, has_elements == DX_TRUE);
}

/* A listed axis goes only if its size is 1. With no list, all such axes go. */
static void infer_squeeze(dx_rule *r)
{
    set_xshape(r);
    dx_dims x = dx_operand_dims(r, 0), axes = axes_argument(r), dims = {0};
    uint32_t listed = axes.rank ? dx_axis_mask(r, axes, x.rank ? x.rank : 1) : ~0U;
    for (int i = 0; i < x.rank; i++) {
        dx_expr goes = listed >> i & 1 ? dx_eq(r->env, x.at[i], DX_ONE) : DX_FALSE;
        if (goes == DX_FALSE)
            dx_push(&dims, x.at[i]);
        else if (goes != DX_TRUE)
            dx_give_up(r); /* The rank differs from run to run. */
    }
    dx_set_result(r, 0, dims);
    dx_keep_elements(r, 0, dx_operand(r, 0));
}

/* Each axis counts in the shape that the earlier ones have made. */
static void infer_unsqueeze(dx_rule *r)
{
    set_xshape(r);
    dx_dims dims = dx_operand_dims(r, 0), axes = axes_argument(r);
    if (!dx_are_constants(axes)) {
        dx_infer_unsqueeze(r, dx_operand(r, 0), axes);
        return;
    }
    for (int i = 0; i < axes.rank; i++) {
        int axis = dx_axis(r, dx_small_value(axes.at[i]), dims.rank + 1);
        dx_dims before = dims;
        dims.rank = axis;
        dx_push(&dims, DX_ONE);
        dx_push_range(&dims, before, axis, before.rank);
    }
    dx_set_result(r, 0, dims);
    dx_keep_elements(r, 0, dx_operand(r, 0));
}

static void infer_flatten(dx_rule *r)
{
    set_xshape(r);
    dx_dims x = dx_operand_dims(r, 0), dims = {0};
    int first = dx_pir_axis_at(r, dx_attr_int(r, "start_axis", 1), x.rank),
        last = dx_pir_axis_at(r, dx_attr_int(r, "stop_axis", 1), x.rank);
    if (first > last)
        dx_reject(r, "it starts at axis %d and stops at axis %d", first, last);
    dx_push_range(&dims, x, 0, first);
    dx_push(&dims, dx_product(r, x, first, last + 1));
    dx_push_range(&dims, x, last + 1, x.rank);
    dx_set_result(r, 0, dims);
    dx_keep_elements(r, 0, dx_operand(r, 0));
}

static bool is_xshape_result(const dx_value *value)
{
    return value->op && value != value->op->results && dx_traits_of(value->op) & DX_ANY_RESHAPE;
}

/* Older programs pass an XShape under today's names too. If it comes from another program, it gives
 * itself away by being empty where the gradient is not. */
static bool has_xshape_operand(dx_rule *r)
{
    const dx_shape *x = dx_operand(r, 0), *gradient = dx_operand(r, 1);
    return dx_is_ranked(x) && x->rank > 0 && x->dims[0] == DX_ZERO &&
           (is_xshape_result(r->op->operands[0]) ||
            (gradient->rank >= 0 && dx_is_empty(r, dx_dims_of(gradient)) == DX_FALSE));
}

static void infer_gradient(dx_rule *r)
{
    const dx_shape *gradient = dx_tensor_operand(r, 1);
    dx_set_dtype(r, 0, gradient->dtype);
    int skipped = dx_traits_of(r->op) & PD_LEGACY || has_xshape_operand(r);
    dx_dims x = dx_operand_of_min_rank(r, 0, skipped), dims = {0};
    dx_push_range(&dims, x, skipped, x.rank);
    dx_infer_reshape(r, gradient, dims, false);
}

/* The gradient of the gradient has the dims of the first operand, and the dtype of the second. */
static void infer_double_gradient(dx_rule *r)
{
    dx_set_dtype(r, 0, dx_tensor_operand(r, 1)->dtype);
    dx_copy_dims(r, 0, dx_tensor_operand(r, 0));
}

#define VIEW (DX_PURE | DX_VIEW_OF(0))
#define GRADIENT (DX_PURE | DX_GRADIENT | DX_SHAPE_OF(0) | DX_VIEW_OF(1))

/* Legacy names come with the dialect in front, or as the old framework wrote them. */
/* clang-format off */
#define LEGACY(name, infer, traits) {name, infer, (traits) | PD_LEGACY}, PD_OPS(name, infer, (traits) | PD_LEGACY)
/* clang-format on */

const dx_op_record dx_pir_reshaping[] = {
    {"cinn_op.reshape", infer_reshape, VIEW | DX_RESHAPE | DX_RESIZES, .formula = "reshape(x)",
     .attributes = "shape"},
    PD_OPS("flatten", infer_flatten, VIEW | DX_FLATTEN | DX_RESIZES | DX_HAS_IN_PLACE_FORM,
           .formula = "reshape(x)", .attributes = "start_axis stop_axis"),
    PD_OPS("reshape", infer_reshape, VIEW | DX_RESHAPE | DX_RESIZES | DX_HAS_IN_PLACE_FORM,
           .formula = "reshape(x)", .attributes = "shape"),
    PD_OPS("squeeze", infer_squeeze, VIEW | DX_SQUEEZE | DX_RESIZES | DX_HAS_IN_PLACE_FORM,
           .formula = "reshape(x)", .attributes = "axes axis"),
    PD_OPS("unsqueeze", infer_unsqueeze, VIEW | DX_UNSQUEEZE | DX_HAS_IN_PLACE_FORM,
           .formula = "reshape(x)", .attributes = "axes axis"),
    PD_OPS("flatten_grad", infer_gradient, GRADIENT | DX_FLATTEN),
    PD_OPS("reshape_grad", infer_gradient, GRADIENT | DX_RESHAPE),
    PD_OPS("squeeze_grad", infer_gradient, GRADIENT | DX_SQUEEZE),
    PD_OPS("unsqueeze_grad", infer_gradient, GRADIENT | DX_UNSQUEEZE),
    PD_OPS("reshape_double_grad", infer_double_gradient, DX_PURE | DX_VIEW_OF(1)),

    LEGACY("flatten_contiguous_range", infer_flatten, VIEW | DX_FLATTEN),
    LEGACY("reshape2", infer_reshape, VIEW | DX_RESHAPE),
    LEGACY("squeeze2", infer_squeeze, VIEW | DX_SQUEEZE),
    LEGACY("unsqueeze2", infer_unsqueeze, VIEW | DX_UNSQUEEZE),
    LEGACY("reshape_with_xshape", infer_reshape, VIEW | DX_RESHAPE),
    LEGACY("squeeze_with_xshape", infer_squeeze, VIEW | DX_SQUEEZE),
    LEGACY("unsqueeze_with_xshape", infer_unsqueeze, VIEW | DX_UNSQUEEZE),
    LEGACY("flatten_with_xshape", infer_flatten, VIEW | DX_FLATTEN),
    LEGACY("flatten_contiguous_range_grad", infer_gradient, GRADIENT | DX_FLATTEN),
    LEGACY("reshape2_grad", infer_gradient, GRADIENT | DX_RESHAPE),
    LEGACY("squeeze2_grad", infer_gradient, GRADIENT | DX_SQUEEZE),
    LEGACY("unsqueeze2_grad", infer_gradient, GRADIENT | DX_UNSQUEEZE),
    LEGACY("reshape2_grad_grad", infer_double_gradient, DX_PURE | DX_VIEW_OF(1)),

    PD_OP("squeeze_double_grad", infer_squeeze, PD_GRADIENT),
    PD_OP("unsqueeze_double_grad", infer_unsqueeze, PD_GRADIENT),
    {0},
};
