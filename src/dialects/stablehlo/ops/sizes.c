/* The ops of MLIR's `shape`, `tensor` and `arith` dialects with which exporters compute sizes. A
 * witness is the condition that it stands for. */
#include "dialects/stablehlo/ops/rules.h"

static void set_vector(dx_rule *r, dx_dims elements)
{
    dx_dtype dtype =
        r->op->result_count && r->op->results->type ? r->op->results->type->dtype : DX_INT64;
    dx_set_dtype(r, 0, dtype);
    dx_dims typed = dx_hlo_typed_dims(r, 0);
    dx_hlo_result(r, 0, typed.rank == 1 ? DX_DIMS(DX_SMALL(elements.rank)) : typed);
    dx_expr *own =
        dx_trackable_count(dx_result(r, 0)) == elements.rank ? dx_new_elements(r, 0) : NULL;
    for (int i = 0; own && i < elements.rank; i++)
        own[i] = dx_convert(r, elements.at[i], DX_INT64, dtype);
}

static void set_condition(dx_rule *r, dx_expr condition)
{
    dx_set_dtype(r, 0, DX_BOOL);
    dx_infer_fill(r, DX_SCALAR, condition);
}

static dx_expr item_at(dx_rule *r, dx_dims list, dx_expr index)
{
    return dx_is_small(index) ? list.at[dx_axis(r, dx_small_value(index), list.rank)] : DX_NO_EXPR;
}

static void infer_shape_of(dx_rule *r)
{
    set_vector(r, dx_operand_dims(r, 0));
}

static void infer_dim(dx_rule *r)
{
    set_vector(r, DX_DIMS(item_at(r, dx_operand_dims(r, 0), dx_operand_integer(r, 1))));
}

static void infer_extent(dx_rule *r)
{
    set_vector(r, DX_DIMS(item_at(r, dx_operand_list(r, 0), dx_operand_integer(r, 1))));
}

static void infer_rank(dx_rule *r)
{
    set_vector(
        r, DX_DIMS(DX_SMALL((r->variant ? dx_operand_list(r, 0) : dx_operand_dims(r, 0)).rank)));
}

static void infer_element_count(dx_rule *r)
{
    dx_dims sizes = dx_operand_list(r, 0);
    set_vector(r, DX_DIMS(dx_product(r, sizes, 0, sizes.rank)));
}

static void infer_const_shape(dx_rule *r)
{
    set_vector(r, dx_hlo_axes(r, "shape"));
}

/* Of scalars or of vectors. */
static void infer_joined(dx_rule *r)
{
    dx_dims all = {0};
    int count = 0;
    for (int i = 0; i < dx_operand_count(r) && dx_dtype_is_integer(dx_operand(r, i)->dtype); i++) {
        dx_dims part = dx_operand_list(r, i);
        dx_push_range(&all, part, 0, part.rank);
        count += part.rank;
    }
    if (count == all.rank && (!dx_operand_count(r) || dx_dtype_is_integer(dx_operand(r, 0)->dtype)))
        set_vector(r, all);
    else
        dx_hlo_as_typed(r);
}

static void infer_broadcast(dx_rule *r)
{
    dx_dims whole = DX_SCALAR;
    for (int i = 0; i < dx_operand_count(r); i++)
        whole = dx_broadcast_dims(r, whole, dx_operand_list(r, i));
    set_vector(r, whole);
}

static void infer_broadcastable(dx_rule *r)
{
    dx_expr is_possible = DX_TRUE;
    for (int i = 1; i < dx_operand_count(r) && i < DX_MAX_LIST; i++) {
        for (int j = 0; j < i; j++) {
            dx_dims a = dx_operand_list(r, i), b = dx_operand_list(r, j);
            for (int back = 1; back <= a.rank && back <= b.rank; back++)
                is_possible = dx_and(r->env, is_possible,
                                     dx_broadcastable(r->env, dx_dim(a, -back), dx_dim(b, -back)));
        }
    }
    set_condition(r, dx_operand_count(r) > DX_MAX_LIST ? DX_NO_EXPR : is_possible);
}

static void infer_same_shapes(dx_rule *r)
{
    dx_dims first = dx_operand_list(r, 0);
    dx_expr are_same = DX_TRUE;
    for (int i = 1; i < dx_operand_count(r); i++) {
        dx_dims other = dx_operand_list(r, i);
        are_same = dx_and(r->env, are_same, dx_bool(other.rank == first.rank));
        for (int axis = 0; axis < first.rank && other.rank == first.rank; axis++)
            are_same = dx_and(r->env, are_same, dx_eq(r->env, first.at[axis], other.at[axis]));
    }
    set_condition(r, are_same);
}

static void infer_all_hold(dx_rule *r)
{
    dx_expr all = dx_bool(dx_attr_int(r, "passing", 1));
    for (int i = 0; i < dx_operand_count(r); i++)
        all = dx_and(r->env, all,
                     dx_operand(r, i)->dtype == DX_BOOL ? dx_operand_scalar(r, i) : DX_NO_EXPR);
    set_condition(r, all);
}

static void infer_cast(dx_rule *r)
{
    dx_hlo_pass_on(r, 0, dx_tensor_operand(r, 0));
}

static void infer_extract(dx_rule *r)
{
    const dx_shape *x = dx_tensor_operand(r, 0);
    int at = x->elements && x->rank == dx_operand_count(r) - 1 ? 0 : -1;
    for (int i = 0; at >= 0 && i < x->rank; i++) {
        dx_expr index = dx_operand_integer(r, i + 1);
        int place = dx_at_least(r->env, index, 0) ? dx_static_index(index, x->dims[i]) : -1;
        at = place < 0 ? -1 : at * dx_small_value(x->dims[i]) + place;
    }
    dx_infer_fill(r, DX_SCALAR, at < 0 ? DX_NO_EXPR : x->elements[at]);
    dx_hlo_finish(r, 0);
}

/* The operands from `variant` on are the sizes that its type leaves dynamic. */
static void infer_sized(dx_rule *r)
{
    dx_dims dims = dx_hlo_typed_dims(r, 0);
    for (int i = 0, next = r->variant; i < dims.rank; i++)
        dims.at[i] = dims.at[i] ? dims.at[i] : dx_operand_integer(r, next++);
    dx_require_sizes(r, dims);
    dx_hlo_result(r, 0, dims);
}

static void infer_ceil_division(dx_rule *r)
{
    dx_expr a = dx_operand_integer(r, 0), b = dx_operand_integer(r, 1);
    if (dx_operand_dims(r, 0).rank || !dx_at_least(r->env, b, 1))
        dx_hlo_result(r, 0, dx_hlo_common_dims(r, 0, 2));
    else
        set_vector(r, DX_DIMS(dx_ceil_div(r->env, a, b)));
}

/* The unsigned predicates, which come later, are left unknown. */
static void infer_integer_comparison(dx_rule *r)
{
    static const char *const directions[] = {"EQ", "NE", "LT", "LE", "GT", "GE"};
    uint64_t predicate = (uint64_t)dx_attr_required(r, "predicate");
    bool is_signed_bool = predicate > 1 && dx_operand(r, 0)->dtype == DX_BOOL; /* True is -1. */
    dx_hlo_compare(r, predicate < DX_COUNT(directions) && !is_signed_bool ? directions[predicate]
                                                                          : "");
}

/* A bool would extend to -1. */
static void infer_signed_conversion(dx_rule *r)
{
    bool has_bool = dx_operand(r, 0)->dtype == DX_BOOL || dx_hlo_take_dtype(r, 0) == DX_BOOL;
    (has_bool ? dx_hlo_like_operands : dx_hlo_convert)(r);
}

#define ON_HOST (DX_PURE | DX_ON_HOST)

const dx_op_record dx_hlo_sizes[] = {
    {"shape.add", dx_hlo_binary, ON_HOST, DX_ADD},
    {"shape.assuming_all", infer_all_hold, ON_HOST},
    {"shape.broadcast", infer_broadcast, ON_HOST},
    {"shape.concat", infer_joined, ON_HOST},
    {"shape.const_shape", infer_const_shape, ON_HOST},
    {"shape.const_size", dx_hlo_constant, ON_HOST},
    {"shape.const_witness", infer_all_hold, ON_HOST},
    {"shape.cstr_broadcastable", infer_broadcastable, ON_HOST},
    {"shape.cstr_eq", infer_same_shapes, ON_HOST},
    {"shape.cstr_require", infer_all_hold, ON_HOST},
    {"shape.dim", infer_dim, ON_HOST | DX_SHAPE_OF(0)},
    {"shape.div", dx_hlo_binary, ON_HOST, DX_FLOOR_DIV},
    {"shape.from_extent_tensor", infer_joined, ON_HOST},
    {"shape.from_extents", infer_joined, ON_HOST},
    {"shape.get_extent", infer_extent, ON_HOST},
    {"shape.index_to_size", infer_cast, ON_HOST},
    {"shape.is_broadcastable", infer_broadcastable, ON_HOST},
    {"shape.max", dx_hlo_binary, ON_HOST, DX_MAX},
    {"shape.min", dx_hlo_binary, ON_HOST, DX_MIN},
    {"shape.mul", dx_hlo_binary, ON_HOST, DX_MUL},
    {"shape.num_elements", infer_element_count, ON_HOST},
    {"shape.rank", infer_rank, ON_HOST, true},
    {"shape.shape_eq", infer_same_shapes, ON_HOST},
    {"shape.shape_of", infer_shape_of, ON_HOST | DX_SHAPE_OF(0)},
    {"shape.size_to_index", infer_cast, ON_HOST},
    {"shape.to_extent_tensor", infer_joined, ON_HOST},

    {"tensor.cast", infer_cast, DX_PURE | DX_VIEW_OF(0), .formula = "reshape(x)"},
    {"tensor.dim", infer_dim, ON_HOST | DX_SHAPE_OF(0)},
    {"tensor.empty", infer_sized, DX_PURE},
    {"tensor.extract", infer_extract, DX_PURE},
    {"tensor.from_elements", infer_joined, DX_PURE},
    {"tensor.rank", infer_rank, ON_HOST | DX_SHAPE_OF(0)},
    {"tensor.reshape", dx_hlo_dynamic_reshape, DX_PURE | DX_VIEW_OF(0) | DX_RESIZES,
     .formula = "reshape(x)"},
    {"tensor.splat", infer_sized, DX_PURE, 1},

    {"arith.addf", dx_hlo_binary, DX_PURE, DX_ADD, .formula = "x + y", .attributes = "fastmath"},
    {"arith.addi", dx_hlo_binary, DX_PURE, DX_ADD},
    {"arith.andi", dx_hlo_binary, DX_PURE, DX_AND},
    {"arith.ceildivsi", infer_ceil_division, DX_PURE},
    {"arith.cmpi", infer_integer_comparison, DX_PURE},
    {"arith.constant", dx_hlo_constant, ON_HOST},
    {"arith.divf", dx_hlo_binary, DX_PURE, DX_DIV, .formula = "x / y", .attributes = "fastmath"},
    {"arith.divsi", dx_hlo_binary, DX_PURE, DX_DIV},
    {"arith.divui", dx_hlo_binary, DX_PURE},
    {"arith.extf", dx_hlo_convert, DX_PURE},
    {"arith.extsi", infer_signed_conversion, DX_PURE},
    {"arith.extui", dx_hlo_like_operands, DX_PURE},
    {"arith.floordivsi", dx_hlo_binary, DX_PURE, DX_FLOOR_DIV},
    {"arith.fptosi", infer_signed_conversion, DX_PURE},
    {"arith.index_cast", infer_signed_conversion, DX_PURE},
    {"arith.maxsi", dx_hlo_binary, DX_PURE, DX_MAX},
    {"arith.minsi", dx_hlo_binary, DX_PURE, DX_MIN},
    {"arith.mulf", dx_hlo_binary, DX_PURE, DX_MUL, .formula = "x * y", .attributes = "fastmath"},
    {"arith.muli", dx_hlo_binary, DX_PURE, DX_MUL},
    {"arith.ori", dx_hlo_binary, DX_PURE, DX_OR},
    {"arith.remsi", dx_hlo_binary, DX_PURE, DX_FMOD},
    {"arith.select", dx_hlo_select, DX_PURE},
    {"arith.sitofp", infer_signed_conversion, DX_PURE},
    {"arith.subf", dx_hlo_binary, DX_PURE, DX_SUB, .formula = "x - y", .attributes = "fastmath"},
    {"arith.subi", dx_hlo_binary, DX_PURE, DX_SUB},
    {"arith.truncf", dx_hlo_convert, DX_PURE},
    {"arith.trunci", infer_signed_conversion, DX_PURE},
    {"arith.xori", dx_hlo_binary, DX_PURE, DX_XOR},
    {0},
};
