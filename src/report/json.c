/* The JSON report. Its keys are described in docs/json.md. */
#include "query/branches.h"
#include "query/spelling.h"
#include "report/views.h"

/* Jansson fails these two on a NULL, so one check serves a whole tree. */
void dx_json_set(dx_report *report, json_t *object, const char *key, json_t *item)
{
    if (json_object_set_new(object, key, item) != 0)
        dx_fail_memory(report->ctx);
}

void dx_json_append(dx_report *report, json_t *array, json_t *item)
{
    if (json_array_append_new(array, item) != 0)
        dx_fail_memory(report->ctx);
}

/* JSON cannot hold bytes that are not UTF-8, so they are written as \xNN. */
static const char *valid_text(dx_report *report, const char *text)
{
    dx_text_clear(&report->scratch);
    while (*text) {
        size_t length = dx_utf8_length(text);
        if (length)
            dx_text_append(&report->scratch, text, length);
        else
            dx_text_format(&report->scratch, "\\x%02x", (unsigned char)*text);
        text += length ? length : 1;
    }
    return dx_text_view(&report->scratch);
}

const char *dx_json_key(dx_report *report, const dx_value *value)
{
    if (*value->name)
        return valid_text(report, value->name);
    dx_text_clear(&report->scratch);
    dx_put_value_label(&report->scratch, value);
    return dx_text_view(&report->scratch);
}

json_t *dx_json_expression(dx_report *report, dx_expr e)
{
    int64_t value;
    if (dx_int_value(dx_env_of(report->analysis), e, &value))
        return json_integer(value);
    return e ? json_string_nocheck(dx_legend_spell(&report->legend, e)) : json_null();
}

json_t *dx_json_expressions(dx_report *report, const dx_expr *list, int count)
{
    json_t *array = json_array();
    for (int i = 0; i < count; i++)
        dx_json_append(report, array, dx_json_expression(report, list[i]));
    return array;
}

static json_t *describe_shape(dx_report *report, const dx_shape *shape)
{
    json_t *object = json_object();
    const char *dtype = shape->kind == DX_SHAPE_TENSOR ? dx_dtype_name(shape->dtype) : NULL;
    dx_json_set(report, object, "dtype", dtype ? json_string_nocheck(dtype) : json_null());
    dx_json_set(report, object, "shape",
                dx_is_ranked(shape) ? dx_json_expressions(report, shape->dims, shape->rank)
                                    : json_null());
    if (shape->elements && dx_dtype_is_integer(shape->dtype))
        dx_json_set(report, object, "data",
                    dx_json_expressions(report, shape->elements, shape->element_count));
    if (shape->kind == DX_SHAPE_SEQUENCE) {
        dx_json_set(report, object, "length", dx_json_expression(report, shape->dims[0]));
        dx_json_set(report, object, "item", describe_shape(report, shape->items[0]));
    }
    if (shape->presence != DX_PRESENT)
        dx_json_set(report, object, "optional", json_true());
    return object;
}

static void add_value(dx_report *report, json_t *values, const dx_value *value)
{
    if (json_object_get(values, dx_json_key(report, value)))
        return;
    json_t *shape = describe_shape(report, dx_shown_shape(report, value));
    dx_json_set(report, values, dx_json_key(report, value), shape);
}

static json_t *add_values(dx_report *report, json_t *values, dx_value *const *list, uint32_t count)
{
    json_t *names = json_array();
    for (uint32_t i = 0; i < count; i++) {
        add_value(report, values, list[i]);
        dx_json_append(report, names, json_string_nocheck(dx_json_key(report, list[i])));
    }
    return names;
}

json_t *dx_json_text(dx_report *report, const char *text)
{
    return json_string_nocheck(valid_text(report, text));
}

json_t *dx_json_op(dx_report *report, const dx_op *op)
{
    dx_text_clear(&report->scratch);
    dx_put_op_label(&report->scratch, op);
    return json_string_nocheck(*op->name ? valid_text(report, op->name)
                                         : dx_text_view(&report->scratch));
}

json_t *dx_json_guard(dx_report *report, const dx_guard *guard)
{
    static const char *const kinds[] = {[DX_GUARD_REQUIRED] = "required",
                                        [DX_GUARD_ASSUMED] = "assumed",
                                        [DX_GUARD_DEFAULT] = "default",
                                        [DX_GUARD_STATED] = "stated"};
    json_t *object = json_object();
    dx_json_set(report, object, "holds", dx_json_expression(report, guard->condition));
    dx_json_set(report, object, "kind", json_string_nocheck(kinds[guard->kind]));
    if (!guard->op)
        return object;
    dx_json_set(report, object, "op", dx_json_op(report, guard->op));
    dx_text *text = &report->scratch;
    dx_text_clear(text);
    dx_print_reason(text, guard->reason, dx_legend_print, &report->legend);
    dx_json_set(report, object, "why", json_string_nocheck(dx_text_view(text)));
    return object;
}

json_t *dx_json_guards(dx_report *report, const dx_guard *guards, uint32_t count)
{
    json_t *array = json_array();
    for (uint32_t i = 0; i < count; i++)
        dx_json_append(report, array, dx_json_guard(report, &guards[i]));
    return array;
}

static json_t *describe_symbol(dx_report *report, json_t *values, dx_legend_entry entry)
{
    dx_analysis *analysis = report->analysis;
    json_t *object = json_object();
    if (entry.is_alias) {
        dx_text_clear(&report->scratch);
        dx_legend_define(&report->legend, &report->scratch, entry);
        dx_json_set(report, object, "equals", json_string_nocheck(dx_text_view(&report->scratch)));
        return object;
    }
    const dx_origin *origin = dx_origin_of(analysis, entry.e);
    if (origin) {
        if (values)
            add_value(report, values, origin->value);
        dx_json_set(report, object, "value",
                    json_string_nocheck(dx_json_key(report, origin->value)));
        if (origin->position < 0)
            dx_json_set(report, object, "length", json_true());
        else
            dx_json_set(report, object, origin->is_element ? "element" : "axis",
                        json_integer(origin->position));
    }
    const char *label = dx_label_of(dx_graph_of(analysis), entry.e);
    if (label)
        dx_json_set(report, object, "spelling", dx_json_text(report, label));
    dx_range range = {INT64_MIN, INT64_MAX, 1, 0};
    dx_analysis_range(analysis, entry.e, &range);
    if (range.min != INT64_MIN)
        dx_json_set(report, object, "min", json_integer(range.min));
    if (range.max != INT64_MAX)
        dx_json_set(report, object, "max", json_integer(range.max));
    return object;
}

static json_t *describe_symbols(dx_report *report, json_t *values, uint32_t first)
{
    json_t *symbols = json_object();
    for (uint32_t i = first; i < report->legend.entries.count; i++) {
        dx_legend_entry entry = report->legend.entries.items[i];
        dx_json_set(report, symbols, entry.name, describe_symbol(report, values, entry));
    }
    return symbols;
}

json_t *dx_json_symbols(dx_report *report, json_t *values)
{
    return describe_symbols(report, values, 0);
}

static json_t *describe_branch(dx_report *report, dx_block_list branches, uint32_t index)
{
    const dx_block *block = branches.items[index];
    dx_expr condition = dx_block_condition(report->analysis, block);
    json_t *object = json_object(), *values = json_object();
    dx_json_set(report, object, "op", dx_json_op(report, block->parent));
    dx_json_set(report, object, "name", dx_json_text(report, dx_branch_name(block)));
    dx_json_set(
        report, object, "if",
        dx_json_expression(report, dx_is_closed(report->analysis, condition) ? condition : 0));
    for (uint32_t i = index; block->parent->block->parent && i-- > 0;)
        if (branches.items[i] == block->parent->block)
            dx_json_set(report, object, "within", json_integer(i));
    for (uint32_t i = 0; i < block->ops.count; i++)
        for (uint32_t j = 0; j < block->ops.items[i]->result_count; j++)
            if (!dx_is_omitted(block->ops.items[i], j))
                add_value(report, values, &block->ops.items[i]->results[j]);
    dx_json_set(report, object, "values", values);
    return object;
}

dx_block_list dx_shown_branches(dx_report *report)
{
    dx_block_list branches = {0};
    const dx_op *latest = NULL;
    for (uint32_t i = 0; i < report->values.count; i++) {
        const dx_op *op = report->values.items[i]->op;
        if (op && dx_outermost(op) != latest)
            dx_list_branches(report->analysis, latest = dx_outermost(op), &branches);
    }
    return branches;
}

/* After "symbols", which must not list what a run can read only inside a branch. */
static void set_branches(dx_report *report, json_t *root)
{
    dx_block_list branches = dx_shown_branches(report);
    uint32_t outer_symbols = report->legend.entries.count;
    json_t *array = json_array();
    for (uint32_t i = 0; i < branches.count; i++)
        dx_json_append(report, array, describe_branch(report, branches, i));
    free(branches.items);
    dx_json_set(report, root, "branches", array);
    dx_json_set(report, root, "branch_symbols", describe_symbols(report, NULL, outer_symbols));
}

void dx_json_set_named_dims(dx_report *report, json_t *root)
{
    json_t *object = json_object();
    dx_expr dim, formula;
    for (size_t i = 0; (dim = dx_analysis_named_dim(report->analysis, i, &formula)); i++)
        dx_json_set(report, object, dx_expr_symbol_name(report->ctx, dim),
                    dx_json_expression(report, formula));
    dx_json_set(report, root, "from_names", object);
}

static int append_bytes(const char *bytes, size_t size, void *out)
{
    dx_text_append(out, bytes, size);
    return 0;
}

json_t *dx_json_graph(dx_report *report)
{
    dx_analysis *analysis = report->analysis;
    const dx_block *top = dx_graph_of(analysis)->top;
    json_t *values = json_object();
    json_t *root = json_object(), *warnings = json_array();

    dx_json_set(report, root, "inputs",
                add_values(report, values, top->inputs.items, top->inputs.count));
    for (uint32_t i = 0; i < report->values.count; i++)
        add_value(report, values, report->values.items[i]);
    if (report->whole_graph)
        dx_json_set(report, root, "outputs",
                    add_values(report, values, top->outputs.items, top->outputs.count));
    dx_guard_list contract = dx_contract(analysis, DX_GUARD_REQUIRED);
    dx_json_set(report, root, "contract", dx_json_guards(report, contract.items, contract.count));
    free(contract.items);
    dx_json_set(report, root, "guards",
                dx_json_guards(report, dx_guards_of(analysis).items, dx_guards_of(analysis).count));

    for (uint32_t i = 0; i < dx_analysis_warning_count(analysis); i++)
        dx_json_append(report, warnings, dx_json_text(report, dx_analysis_warning(analysis, i)));
    dx_json_set_notes(report, root);
    dx_json_set_named_dims(report, root);
    dx_json_set(report, root, "symbols", dx_json_symbols(report, values));
    dx_json_set(report, root, "values", values);
    set_branches(report, root);
    dx_json_set(report, root, "warnings", warnings);
    return root;
}

void dx_write_json(dx_report *report, json_t *root)
{
    /* In ASCII, no name can send a control character to a terminal. */
    if (json_dump_callback(root, append_bytes, &report->out, JSON_ENSURE_ASCII) != 0)
        dx_fail_memory(report->ctx);
    dx_text_put(&report->out, "\n");
    json_decref(root);
}
