/* Making and replacing PIR ops. */
#include "passes/edit.h"

static void collect(void *editor, dx_op *op)
{
    dx_editor *e = editor;
    (void)dx_vec_push(e->ctx, e->ops, op);
}

dx_editor dx_begin_edit(dx_analysis *analysis)
{
    if (!analysis)
        return (dx_editor){.status = DX_ERROR_ARGUMENT};
    dx_editor e = {.analysis = analysis,
                   .ctx = dx_analysis_context(analysis),
                   .premises = dx_set_premises(analysis, DX_REWRITING)};
    e.status = dx_analysis_infer_all(analysis);
    if (e.status == DX_OK)
        dx_visit_ops(dx_graph_of(analysis)->top, collect, &e);
    return e;
}

static void check(dx_editor *e, bool succeeded)
{
    if (!succeeded && e->status == DX_OK)
        e->status = e->ctx->status;
}

dx_status dx_end_edit(dx_editor *e)
{
    if (!e->analysis)
        return e->status;
    bool is_onnx = dx_graph_of(e->analysis)->opsets.count;
    for (uint32_t i = 0; i < e->made.count && e->status == DX_OK && !is_onnx; i++) {
        dx_value *value = e->made.items[i];
        value->type = value->type ? value->type : dx_pir_inferred_type(value);
        check(e, value->type);
    }
    free(e->ops.items);
    free(e->made.items);
    dx_set_premises(e->analysis, e->premises);
    return e->status == DX_OK ? dx_memory_status(e->ctx) : e->status;
}

bool dx_is_in_group(const dx_op *op)
{
    do
        op = op->block->parent;
    while (op && !dx_op_is(op, "cinn_op.group"));
    return op != NULL;
}

dx_value *dx_emit(dx_editor *e, const char *type, dx_value *const *operands, size_t count)
{
    if (e->status != DX_OK || e->ctx->out_of_memory)
        return NULL;
    dx_value *result = dx_op_result(dx_op_insert_before(e->op, type, NULL, operands, count, 1), 0);
    check(e, result && dx_vec_push(e->ctx, e->made, result));
    return result;
}

static dx_value *emit_constant(dx_editor *e, const char *type)
{
    dx_value *constant = dx_emit(e, type, NULL, 0);
    dx_set_integers(constant, "stop_gradient", DX_PIR_BOOL, &(int64_t){true}, 1);
    return constant;
}

dx_value *dx_emit_integers(dx_editor *e, const int64_t *integers, size_t count)
{
    return dx_describe_list(emit_constant(e, "pd_op.full_int_array"), integers, count);
}

dx_value *dx_emit_integer(dx_editor *e, int64_t integer)
{
    return dx_describe_full(emit_constant(e, "pd_op.full"), DX_INT64, NULL, 0, integer);
}

static void inherit_annotations(const dx_op *old, dx_op *heir)
{
    static const struct {
        const char *name;
        bool is_by_result;
    } annotations[] = {{"stop_gradient", true},
                       {"persistable", true},
                       {"struct_name", false},
                       {"op_role", false},
                       {"op_dist_attr", false}};
    for (size_t i = 0; i < DX_COUNT(annotations); i++) {
        const dx_attribute *from = dx_find_attribute(old, annotations[i].name);
        dx_attribute *to = from ? dx_new_attribute(heir, from->name, from->kind) : NULL;
        if (!to)
            continue;
        dx_attribute *next = to->next;
        *to = *from;
        to->next = next;
        to->count = annotations[i].is_by_result && to->count ? 1 : to->count;
    }
}

static void erase_if_unused(dx_value *value)
{
    dx_op *op = dx_value_op(value);
    if (dx_is_pir_constant(op) && !op->erased && op->result_count == 1 && !dx_is_used(value))
        (void)dx_op_erase(op);
}

void dx_supersede(dx_editor *e, dx_value *result)
{
    dx_op *old = e->op;
    if (!result)
        return;
    result->name = old->results[0].name;
    result->type = old->results[0].type;
    result->op->name = old->name;
    inherit_annotations(old, result->op);
    dx_redirect_uses(&old->results[0], result, false);
    check(e, dx_op_erase(old) == DX_OK);
    for (uint32_t i = 0; i < old->operand_count; i++)
        erase_if_unused(old->operands[i]);
}
