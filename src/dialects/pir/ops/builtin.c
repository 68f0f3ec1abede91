/* The ops that tie a program together: its inputs, its outputs and its lists of tensors. */
#include "dialects/pir/ops/rules.h"

static void infer_declared(dx_rule *r)
{
    if (dx_result_count(r))
        *dx_result(r, 0) = dx_shape_of_type(r->analysis, r->op->results[0].type);
}

static void infer_identity(dx_rule *r)
{
    dx_copy_result(r, 0, dx_pir_operand_now(r, 0));
}

/* The target takes the source's dims too, but a value has one shape for all its readers. */
static void infer_assign_out(dx_rule *r)
{
    const dx_shape *source = dx_pir_operand_now(r, 0), *target = dx_operand(r, 1);
    dx_copy_result(r, 0, source);
    bool stays = dx_is_ranked(source) && source->rank == target->rank;
    for (int i = 0; stays && dx_is_ranked(target) && i < source->rank; i++)
        stays = dx_simplify(r->env, dx_eq(r->env, source->dims[i], target->dims[i])) == DX_TRUE;
    if (!stays && dx_is_ranked(target))
        dx_note_new_shape(r, 1);
}

static void infer_nothing(dx_rule *r)
{
    (void)r;
}

static void infer_data(dx_rule *r)
{
    if (!dx_result_count(r) || r->op->results[0].type) {
        infer_declared(r);
        return;
    }
    dx_dims dims = dx_attr_list(r, "shape");
    for (int i = 0; i < dims.rank; i++)
        dims.at[i] = dx_at_least(r->env, dims.at[i], 0) ? dims.at[i] : DX_NO_EXPR;
    dx_set_dtype(r, 0, dx_attr_dtype(r, "dtype", DX_DTYPE_UNKNOWN));
    if (dx_has_attr(r, "shape"))
        dx_set_result(r, 0, dims);
}

static void infer_combine(dx_rule *r)
{
    const dx_shape **items = dx_rule_alloc(r, (size_t)dx_operand_count(r) * sizeof(dx_shape *));
    for (int i = 0; items && i < dx_operand_count(r); i++)
        items[i] = dx_operand(r, i);
    if (items)
        *dx_result(r, 0) = dx_listed_sequence(r, items, dx_operand_count(r));
}

static void infer_split(dx_rule *r)
{
    const dx_shape *list = dx_sequence_operand(r, 0);
    dx_expr count = DX_SMALL(dx_result_count(r));
    dx_require(r, dx_eq(r->env, list->dims[0], count),
               DX_BECAUSE("splits a list of $1 into $2 values", list->dims[0], count));
    for (int i = 0; i < dx_result_count(r); i++)
        dx_copy_result(r, i, list->items[i < list->element_count ? i + 1 : 0]);
}

static void infer_slice(dx_rule *r)
{
    dx_infer_item(r, dx_sequence_operand(r, 0), dx_int(r->env, dx_attr_required(r, "index")));
}

const dx_op_record dx_pir_builtin[] = {
    {"builtin.combine", infer_combine, DX_PURE | DX_VIEW_OF_ALL, .pattern = DX_PACK},
    {"builtin.constant", infer_declared, DX_EXTERNAL},
    {"builtin.parameter", infer_declared, DX_EXTERNAL | DX_ON_HOST, .pattern = DX_WEIGHT},
    {"builtin.set_parameter", infer_nothing, DX_EFFECTS | DX_KEEPS(0)},
    {"builtin.shadow_output", infer_nothing, DX_EFFECTS | DX_KEEPS(0)},
    {"builtin.slice", infer_slice, DX_PURE | DX_VIEW_OF_ALL},
    {"builtin.split", infer_split, DX_PURE | DX_VIEW_OF_ALL, .pattern = DX_UNPACK},
    {"cinn_op.yield_store", infer_identity, DX_PURE | DX_VIEW_OF_ALL, .formula = "reshape(x)"},
    PD_OP("assert", infer_nothing, DX_EFFECTS),
    PD_OP("assign_out_", infer_assign_out, DX_IN_PLACE_OF(1) | DX_ASSIGNS),
    PD_OP("data", infer_data, DX_EXTERNAL | DX_ON_HOST),
    PD_OP("feed", NULL, DX_EXTERNAL),
    PD_OP("depend", infer_identity, DX_EFFECTS | DX_VIEW_OF(0)),
    PD_OP("fetch", infer_identity, DX_EFFECTS | DX_KEEPS(0) | DX_VIEW_OF(0)),
    PD_OP("memcpy", infer_identity, DX_PURE | DX_VIEW_OF(0)),
    PD_OP("print", infer_identity, DX_EFFECTS | DX_VIEW_OF(0)),
    PD_OP("share_data_", infer_identity, DX_IN_PLACE | DX_VIEW_OF(0)),
    PD_OPS("assign", infer_identity, DX_PURE, .formula = "x"),
    {0},
};
