/* A stage's beginning and end, its state by value, and what it tells the user. */
#include "passes/dynamic/dynamic.h"

#include <stdarg.h>

dx_tracked *dx_track(dx_dynamic *d, const dx_value *value)
{
    dx_tracked **entry = value && dx_vec_extend(d->edit.ctx, d->values, (size_t)value->id + 1)
                             ? &d->values.items[value->id]
                             : NULL;
    d->nothing = (dx_tracked){.source = &dx_absent_shape, .is_constant = true};
    if (entry && !*entry)
        *entry = dx_arena_copy(&d->edit.arena, &d->nothing, sizeof d->nothing);
    return entry && *entry ? *entry : &d->nothing;
}

dx_dims dx_source_dims(dx_dynamic *d, const dx_value *value)
{
    return dx_dims_of(dx_track(d, value)->source);
}

static void take_source(dx_dynamic *d, const dx_value *value, bool is_constant)
{
    const dx_shape *shape = dx_analysis_get(d->edit.analysis, value);
    *dx_track(d, value) =
        (dx_tracked){.source = shape ? shape : &dx_absent_shape, .is_constant = is_constant};
}

typedef struct constancy {
    dx_dynamic *d;
    bool holds;
} constancy;

static void check_constant(void *user, const dx_value *value)
{
    constancy *c = user;
    c->holds &= dx_track(c->d, value)->is_constant;
}

void dx_begin_stage(dx_dynamic *d, dx_analysis *analysis)
{
    *d = (dx_dynamic){
        .edit = dx_begin_edit(analysis), .batch = d->batch, .notice = d->notice, .user = d->user};
    dx_editor *e = &d->edit;
    e->shares_constants = true;
    d->message.ctx = e->ctx;
    d->rules = e->build->axis_rules;
    d->env = dx_env_new(e->ctx);
    d->axes = dx_arena_alloc(&e->arena, e->graph->op_count * sizeof *d->axes);
    if (!dx_is_going(d))
        return;
    const dx_block *top = e->graph->top;
    for (uint32_t i = 0; i < top->constants.count; i++)
        take_source(d, top->constants.items[i], true);
    for (uint32_t i = 0; i < top->inputs.count; i++)
        take_source(d, top->inputs.items[i], false);
    d->order = dx_schedule(e->graph, false);
    for (uint32_t i = 0; i < d->order.count && dx_is_going(d); i++) {
        const dx_op *op = d->order.items[i];
        constancy c = {d, true};
        dx_visit_uses(op, check_constant, &c);
        for (uint32_t j = 0; j < op->result_count; j++)
            take_source(d, &op->results[j], c.holds);
        d->axes[op->id] = dx_label_axes(d, op);
    }
}

static void forget_declared_dims(dx_dynamic *d, const dx_op *op)
{
    static const dx_expr unknown[DX_MAX_RANK];
    for (uint32_t i = 0; i < op->result_count; i++) {
        dx_value *value = &op->results[i];
        const dx_type *type = value->type;
        if (type && !type->is_sequence && dx_track(d, value)->has_changed)
            dx_value_set_type(value, type->dtype, type->rank ? type->rank : DX_UNKNOWN_RANK,
                              unknown);
    }
}

dx_status dx_end_stage(dx_dynamic *d)
{
    dx_graph *graph = d->edit.graph;
    if (dx_is_going(d)) {
        dx_outdate_graph(graph);
        dx_erase_unused_ops(&d->edit, &(dx_walk){.graph = graph});
        for (uint32_t i = 0; i < graph->top->ops.count; i++)
            forget_declared_dims(d, graph->top->ops.items[i]);
    }
    free(d->order.items);
    free(d->values.items);
    dx_names_free(&d->memo);
    dx_text_free(&d->message);
    dx_env_free(d->env);
    return dx_end_edit(&d->edit);
}

void dx_hand_over(dx_dynamic *d, dx_value *value, dx_value *heir)
{
    if (!heir || heir == value)
        return;
    dx_tracked tracked = *dx_track(d, value);
    *dx_track(d, heir) = tracked;
    dx_track(d, value)->heir = heir;
    heir->name = value->name;
    heir->type = value->type;
    value->name = "";
    dx_redirect_uses(value, heir, false);
}

void **dx_memo(dx_dynamic *d, dx_memo_kind kind, const uint32_t *key, int count)
{
    uint32_t words[1 + DX_MAX_LIST + 4] = {kind};
    memcpy(words + 1, key, (size_t)count * sizeof *key);
    dx_name *entry = dx_names_intern(&d->memo, &d->edit.arena, (const char *)words,
                                     (size_t)(1 + count) * sizeof *words);
    d->lost = NULL;
    return entry ? &entry->meaning : &d->lost;
}

static void put_dims(dx_dynamic *d, dx_dims dims)
{
    dx_text_put(&d->message, "[");
    for (int i = 0; i < dims.rank; i++) {
        dx_text_put(&d->message, i ? ", " : "");
        dx_print(d->env, &d->message, dims.at[i]);
    }
    dx_text_put(&d->message, "]");
}

static const char *format(dx_dynamic *d, const char *text, va_list arguments)
{
    dx_text *out = &d->message;
    dx_text_clear(out);
    if (d->edit.op) {
        dx_put_op_label_and_type(out, d->edit.op);
        dx_text_put(out, " ");
    }
    /* NOLINTBEGIN(clang-analyzer-valist.Uninitialized) */
    for (; *text; text++) {
        if (*text != '$')
            dx_text_append(out, text, 1);
        else if (*++text == 'v')
            dx_put_value_label(out, va_arg(arguments, const dx_value *));
        else if (*text == 'e')
            dx_print(d->env, out, va_arg(arguments, dx_expr));
        else if (*text == 'd')
            put_dims(d, va_arg(arguments, dx_dims));
        else if (*text == 'i')
            dx_text_format(out, "%d", va_arg(arguments, int));
        else
            dx_text_put(out, va_arg(arguments, const char *));
    }
    /* NOLINTEND(clang-analyzer-valist.Uninitialized) */
    return dx_text_view(out);
}

void dx_notify(dx_dynamic *d, const char *text, ...)
{
    va_list arguments;
    va_start(arguments, text);
    if (d->notice && dx_is_going(d))
        d->notice(format(d, text, arguments), d->user);
    va_end(arguments);
}

void dx_refuse(dx_dynamic *d, const char *text, ...)
{
    va_list arguments;
    va_start(arguments, text);
    if (dx_is_going(d))
        d->edit.status = dx_fail(d->edit.ctx, DX_ERROR_REFUSED, "%s", format(d, text, arguments));
    va_end(arguments);
}
