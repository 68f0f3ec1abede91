/* Where a dim came from, for people. */
#include "report/views.h"

enum {
    MAX_FACTS = 8 /* The latest ones. */
};

typedef struct explainer {
    dx_report report;
    dx_table table;
    dx_chain chain;
    DX_VEC(dx_expr) symbols; /* Those that the steps mention. */
    bool mentioned;
} explainer;

static void note_mention(void *user, dx_expr symbol)
{
    explainer *x = user;
    for (uint32_t i = 0; i < x->symbols.count; i++)
        x->mentioned |= x->symbols.items[i] == symbol;
}

static void note_symbol(void *user, dx_expr symbol)
{
    explainer *x = user;
    x->mentioned = false;
    note_mention(x, symbol);
    if (!x->mentioned)
        (void)dx_vec_push(dx_analysis_context(x->report.analysis), x->symbols, symbol);
}

static void put_expression(explainer *x, dx_text *out, dx_expr e)
{
    dx_env *env = dx_env_of(x->report.analysis);
    e = dx_present(env, e);
    dx_visit_symbols(env, e, note_symbol, x);
    dx_legend_print(&x->report.legend, out, e);
}

static void put_place(dx_text *out, dx_place place)
{
    dx_put_value_label(out, place.value);
    if (place.index != DX_THE_RANK)
        dx_text_format(out, place.is_element ? "[%d]" : ":%d", place.index);
}

static void put_float(explainer *x, dx_text *out, dx_real real)
{
    if (real.kind == DX_REAL_CONSTANT) {
        dx_text_format(out, "%g", real.constant);
        return;
    }
    dx_text_put(out, "float(");
    put_expression(x, out, real.numerator);
    dx_text_put(out, real.denominator == DX_ONE ? "" : ") / float(");
    if (real.denominator != DX_ONE)
        put_expression(x, out, real.denominator);
    dx_text_put(out, ")");
}

static void put_entry(explainer *x, dx_text *out, dx_place place)
{
    const dx_analysis *analysis = x->report.analysis;
    dx_expr e = dx_first_at(analysis, place);
    if (!e)
        dx_text_put(out, place.index == DX_THE_RANK ? "of unknown rank" : "unknown");
    else if (place.is_element && dx_dtype_is_float(dx_stored_shape(analysis, place.value)->dtype))
        put_float(x, out, dx_real_at(analysis, e));
    else
        put_expression(x, out, e);
}

static const dx_tensor *lost_data(const dx_analysis *analysis, const dx_op *op)
{
    for (uint32_t i = 0; i < op->operand_count; i++)
        if (op->operands[i] && dx_stored_shape(analysis, op->operands[i])->lost)
            return dx_stored_shape(analysis, op->operands[i])->lost;
    return NULL;
}

void dx_put_remedy(dx_analysis *analysis, dx_text *out, dx_place place)
{
    const dx_op *op = place.value->op;
    const dx_tensor *lost = op ? lost_data(analysis, op) : NULL;
    if (!op) {
        dx_text_put(out, "the model declares no shape; --input would give it one");
    } else if (!dx_has_rule(op)) {
        dx_text_put(out, "the op has no rule; --rule '");
        dx_text_put_escaped(out, op->def->type);
        dx_text_put(out, ": [..] -> [..]' would give it one");
    } else if (lost) {
        dx_text_put(out, "it needs the external data in '");
        dx_text_put_escaped(out, lost->external->location);
        dx_text_format(out, "': %s", lost->external->problem);
    } else if (op->has_blocks && !(dx_traits_of(op) & DX_BODY)) {
        dx_text_put(out, dx_traits_of(op) & DX_BRANCHES
                             ? "it depends on which branch runs, or on what that finds"
                             : "it depends on the loop's trips in a way that has no closed form");
        dx_text_put(out, "; --assume or --input may settle it");
    } else if (place.index == DX_THE_RANK) {
        dx_text_put(out, "the rank depends on the operands' sizes or contents; --assume or --input "
                         "may settle it");
    } else {
        dx_text_put(out, "it depends on tensor contents or on rounding, so only a run can tell it");
    }
}

static void add_step(explainer *x, dx_step step)
{
    const dx_value *value = step.place.value;
    put_place(dx_table_subject(&x->table, "from"), step.place);
    dx_text *out = dx_table_remark(&x->table);
    put_entry(x, out, step.place);
    dx_text_put(out, value->op ? ", by " : value->constant ? ", a constant" : ", an input");
    if (value->op)
        dx_put_op_label_and_type(out, value->op);
    if (dx_is_live_branch(x->report.analysis, value->block)) {
        dx_text_put(out, ", ");
        dx_put_branch_condition(&x->report, out, value->block);
    }
    if (step.carried)
        dx_text_format(out, "; unchanged by the next %u op%s", (unsigned)step.carried,
                       step.carried == 1 ? "" : "s");
    if (step.is_loss) {
        put_place(dx_table_subject(&x->table, "lost at"), step.place);
        dx_put_remedy(x->report.analysis, dx_table_remark(&x->table), step.place);
    }
}

static void add_chain(explainer *x, dx_place place)
{
    x->chain.count = x->chain.started = 0;
    dx_trace(x->report.analysis, place, &x->chain);
    if (x->chain.started == DX_MAX_STEPS)
        dx_text_put(dx_table_subject(&x->table, "from"), "(earlier steps are left out)");
    for (int i = 0; i < x->chain.count; i++)
        add_step(x, x->chain.steps[i]);
}

static void add_facts(explainer *x)
{
    const dx_analysis *analysis = x->report.analysis;
    const dx_guard *facts[MAX_FACTS];
    int count = 0;
    for (uint32_t i = dx_guards_of(analysis).count; i-- > 0 && count < MAX_FACTS;) {
        x->mentioned = false;
        dx_visit_symbols(dx_env_of(analysis), dx_guards_of(analysis).items[i].condition,
                         note_mention, x);
        if (x->mentioned && dx_guards_of(analysis).items[i].kind != DX_GUARD_DEFAULT)
            facts[count++] = &dx_guards_of(analysis).items[i];
    }
    while (count-- > 0)
        dx_add_guard_row(&x->report, &x->table, "given", facts[count]);
}

static void explain_value(explainer *x, const dx_value *value, int axis)
{
    const dx_shape *shape = dx_shown_shape(&x->report, value);
    dx_add_value_row(&x->report, &x->table, "value", value);
    dx_add_enclosing_rows(&x->report, &x->table, value->block);
    if (shape->rank < 0)
        add_chain(x, (dx_place){value, DX_THE_RANK, false});
    bool shows_elements = axis == DX_ALL_AXES && dx_shape_element_count(shape) &&
                          shape->element_count <= DX_MAX_SYMBOL_ELEMENTS;
    for (int i = 0; i < (shows_elements ? shape->element_count : shape->rank); i++) {
        if (axis != DX_ALL_AXES && axis != i && axis != i - shape->rank)
            continue;
        dx_place place = {value, i, shows_elements};
        put_place(dx_table_subject(&x->table, shows_elements ? "element" : "axis"), place);
        put_expression(x, dx_table_remark(&x->table),
                       (shows_elements ? shape->elements : shape->dims)[i]);
        add_chain(x, place);
    }
    add_facts(x);
}

static void explain_contradiction(explainer *x)
{
    dx_analysis *analysis = x->report.analysis;
    dx_guard unmet = dx_failure_of(analysis).unmet;
    dx_text_format(&x->report.out, "%s\n", dx_failure_of(analysis).message);
    const dx_expr sides[] = {unmet.reason.a, unmet.reason.b};
    for (size_t i = 0; i < DX_COUNT(sides) && unmet.op; i++) {
        dx_place place = dx_find_operand_place(analysis, unmet.op, sides[i]);
        if (!place.value)
            continue;
        put_place(dx_table_subject(&x->table, place.is_element ? "element" : "axis"), place);
        put_expression(x, dx_table_remark(&x->table), sides[i]);
        add_chain(x, place);
    }
}

static bool is_explicable(dx_analysis *analysis, const dx_value *value, int axis)
{
    if (dx_analysis_infer_all(analysis) != DX_OK)
        return analysis && dx_failure_of(analysis).status == DX_ERROR_CONTRADICTION;
    const dx_shape *shape = dx_analysis_get(analysis, value);
    if (shape && !value)
        return !dx_fail(dx_analysis_context(analysis), DX_ERROR_ARGUMENT,
                        "the value to explain is missing");
    if (shape && axis != DX_ALL_AXES && shape->rank >= 0 &&
        (axis >= shape->rank || axis < -shape->rank))
        return !dx_fail(dx_analysis_context(analysis), DX_ERROR_ARGUMENT,
                        "axis %d is out of range for rank %d", axis, shape->rank);
    return shape != NULL;
}

char *dx_report_explanation(dx_analysis *analysis, const dx_value *value, int axis)
{
    explainer *x = is_explicable(analysis, value, axis)
                       ? dx_alloc_zeroed(dx_analysis_context(analysis), 1, sizeof *x)
                       : NULL;
    if (!x)
        return NULL;
    x->report = dx_start_report(analysis, 0);
    x->table.cells.ctx = dx_analysis_context(analysis);
    if (dx_failure_of(analysis).status)
        explain_contradiction(x);
    else
        explain_value(x, value, axis);
    dx_add_legend_rows(&x->report, &x->table);
    dx_table_finish(&x->table, &x->report.out);
    char *text = dx_finish_report(&x->report);
    free(x->symbols.items);
    free(x);
    return text;
}
