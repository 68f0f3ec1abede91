/* The JSON report. Its keys are described in docs/json.md. */
#include "analysis/contract.h"
#include "report/views.h"

#include <jansson.h>

typedef struct writer {
    dx_report *report;
    dx_context *ctx;
    dx_text scratch;
    json_t *values;
} writer;

/* These two take over `item`. Jansson fails them on a NULL, so one check serves a whole tree. */
static void set(writer *w, json_t *object, const char *key, json_t *item)
{
    if (json_object_set_new(object, key, item) != 0)
        dx_fail_memory(w->ctx);
}

static void append(writer *w, json_t *array, json_t *item)
{
    if (json_array_append_new(array, item) != 0)
        dx_fail_memory(w->ctx);
}

/* JSON cannot hold bytes that are not UTF-8, so they are written as \xNN. */
static const char *valid_text(writer *w, const char *text)
{
    dx_text_clear(&w->scratch);
    while (*text) {
        size_t length = dx_utf8_length(text);
        if (length)
            dx_text_append(&w->scratch, text, length);
        else
            dx_text_format(&w->scratch, "\\x%02x", (unsigned char)*text);
        text += length ? length : 1;
    }
    return dx_text_view(&w->scratch);
}

static const char *value_key(writer *w, const dx_value *value)
{
    if (*value->name)
        return valid_text(w, value->name);
    dx_text_clear(&w->scratch);
    dx_put_value_label(&w->scratch, value);
    return dx_text_view(&w->scratch);
}

static json_t *expression(writer *w, dx_expr e)
{
    int64_t value;
    if (dx_int_value(w->report->analysis->env, e, &value))
        return json_integer(value);
    return e ? json_string_nocheck(dx_legend_spell(&w->report->legend, e)) : json_null();
}

static json_t *expressions(writer *w, const dx_expr *list, int count)
{
    json_t *array = json_array();
    for (int i = 0; i < count; i++)
        append(w, array, expression(w, list[i]));
    return array;
}

static json_t *describe_shape(writer *w, const dx_shape *shape)
{
    json_t *object = json_object();
    const char *dtype = shape->kind == DX_SHAPE_TENSOR ? dx_dtype_name(shape->dtype) : NULL;
    set(w, object, "dtype", dtype ? json_string_nocheck(dtype) : json_null());
    set(w, object, "shape",
        dx_is_ranked(shape) ? expressions(w, shape->dims, shape->rank) : json_null());
    if (shape->elements && dx_dtype_is_integer(shape->dtype))
        set(w, object, "data", expressions(w, shape->elements, shape->element_count));
    if (shape->kind == DX_SHAPE_SEQUENCE) {
        set(w, object, "length", expression(w, shape->dims[0]));
        set(w, object, "item", describe_shape(w, shape->items[0]));
    }
    if (shape->presence != DX_PRESENT)
        set(w, object, "optional", json_true());
    return object;
}

static void add_value(writer *w, const dx_value *value)
{
    if (json_object_get(w->values, value_key(w, value)))
        return;
    json_t *shape = describe_shape(w, dx_shown_shape(w->report, value));
    set(w, w->values, value_key(w, value), shape);
}

static json_t *add_values(writer *w, dx_value *const *values, uint32_t count)
{
    json_t *names = json_array();
    for (uint32_t i = 0; i < count; i++) {
        add_value(w, values[i]);
        append(w, names, json_string_nocheck(value_key(w, values[i])));
    }
    return names;
}

static json_t *describe_guards(writer *w, const dx_guard *guards, uint32_t count)
{
    static const char *const kinds[] = {[DX_GUARD_REQUIRED] = "required",
                                        [DX_GUARD_ASSUMED] = "assumed",
                                        [DX_GUARD_DEFAULT] = "default",
                                        [DX_GUARD_STATED] = "stated"};
    json_t *array = json_array();
    for (uint32_t i = 0; i < count; i++) {
        const dx_guard *guard = &guards[i];
        json_t *object = json_object();
        set(w, object, "holds", expression(w, guard->condition));
        set(w, object, "kind", json_string_nocheck(kinds[guard->kind]));
        if (guard->op) {
            dx_text_clear(&w->scratch);
            dx_put_op_label(&w->scratch, guard->op);
            set(w, object, "op",
                json_string_nocheck(*guard->op->name ? valid_text(w, guard->op->name)
                                                     : dx_text_view(&w->scratch)));
            dx_text_clear(&w->scratch);
            dx_print_reason(&w->scratch, guard->reason, dx_legend_print, &w->report->legend);
            set(w, object, "why", json_string_nocheck(dx_text_view(&w->scratch)));
        }
        append(w, array, object);
    }
    return array;
}

static json_t *describe_symbol(writer *w, dx_legend_entry entry)
{
    dx_analysis *analysis = w->report->analysis;
    json_t *object = json_object();
    if (entry.is_alias) {
        dx_text_clear(&w->scratch);
        dx_legend_define(&w->report->legend, &w->scratch, entry);
        set(w, object, "equals", json_string_nocheck(dx_text_view(&w->scratch)));
        return object;
    }
    const dx_origin *origin = dx_origin_of(analysis, entry.e);
    if (origin) {
        add_value(w, origin->value);
        set(w, object, "value", json_string_nocheck(value_key(w, origin->value)));
        if (origin->position < 0)
            set(w, object, "length", json_true());
        else
            set(w, object, origin->is_element ? "element" : "axis", json_integer(origin->position));
    }
    dx_range range = {INT64_MIN, INT64_MAX, 1, 0};
    dx_analysis_range(analysis, entry.e, &range);
    if (range.min != INT64_MIN)
        set(w, object, "min", json_integer(range.min));
    if (range.max != INT64_MAX)
        set(w, object, "max", json_integer(range.max));
    return object;
}

static int append_bytes(const char *bytes, size_t size, void *out)
{
    dx_text_append(out, bytes, size);
    return 0;
}

void dx_write_json(dx_report *report)
{
    dx_analysis *analysis = report->analysis;
    const dx_block *top = analysis->graph->top;
    writer w = {report, analysis->ctx, {.ctx = analysis->ctx}, json_object()};
    json_t *root = json_object(), *symbols = json_object(), *warnings = json_array();

    set(&w, root, "inputs", add_values(&w, top->inputs.items, top->inputs.count));
    for (uint32_t i = 0; i < report->values.count; i++)
        add_value(&w, report->values.items[i]);
    if (report->whole_graph)
        set(&w, root, "outputs", add_values(&w, top->outputs.items, top->outputs.count));
    dx_guard_list contract = dx_contract(analysis, DX_GUARD_REQUIRED);
    set(&w, root, "contract", describe_guards(&w, contract.items, contract.count));
    free(contract.items);
    set(&w, root, "guards", describe_guards(&w, analysis->guards.items, analysis->guards.count));
    for (uint32_t i = 0; i < report->legend.entries.count; i++) {
        dx_legend_entry entry = report->legend.entries.items[i];
        set(&w, symbols, entry.name, describe_symbol(&w, entry));
    }
    for (uint32_t i = 0; i < analysis->warnings.count; i++)
        append(&w, warnings, json_string_nocheck(valid_text(&w, analysis->warnings.items[i])));
    set(&w, root, "symbols", symbols);
    set(&w, root, "values", w.values);
    set(&w, root, "warnings", warnings);

    if (json_dump_callback(root, append_bytes, &report->out, 0) != 0)
        dx_fail_memory(w.ctx);
    dx_text_put(&report->out, "\n");
    json_decref(root);
    dx_text_free(&w.scratch);
}
