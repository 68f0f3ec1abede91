/* Holding the symbolic shapes against the rules' answers for static sizes. */
#include "query/trial.h"

#include <dimex/fold.h>

typedef struct comparison {
    dx_trial trial;
    DX_VEC(const dx_shape *) symbolic; /* Of each result of each op. */
    size_t compared;
} comparison;

static bool agree(comparison *c, const dx_expr *symbolic, const dx_expr *concrete, int count)
{
    dx_env *env = c->trial.env;
    for (int i = 0; i < count; i++) {
        dx_expr expected = dx_as_integer(env, symbolic[i]),
                actual = dx_as_integer(env, concrete[i]);
        int64_t x, y;
        if (expected)
            dx_apply_pins(&c->trial, &expected, 1);
        if (!dx_int_value(env, expected, &x) || !dx_int_value(env, actual, &y))
            continue;
        c->compared++;
        if (x != y)
            return false;
    }
    return true;
}

static dx_status compare(comparison *c, const dx_value *value, const dx_shape *symbolic)
{
    dx_analysis *analysis = c->trial.analysis;
    const dx_shape *concrete = dx_analysis_get(analysis, value);
    if (!concrete || !symbolic || symbolic->rank < 0 || concrete->rank < 0)
        return dx_memory_status(dx_analysis_context(analysis));
    bool have_elements = dx_shape_element_count(symbolic) &&
                         symbolic->element_count == dx_shape_element_count(concrete);
    if (symbolic->rank == concrete->rank &&
        agree(c, symbolic->dims, concrete->dims, symbolic->rank) &&
        (!have_elements ||
         agree(c, symbolic->elements, concrete->elements, symbolic->element_count)))
        return DX_OK;
    dx_text text = {.ctx = dx_analysis_context(analysis)};
    dx_put_value_label(&text, value);
    dx_text_put(&text, " is ");
    dx_print_shape_with(&text, symbolic, dx_print_presented,
                        dx_root_env(dx_analysis_context(analysis)));
    dx_text_put(&text, ", but with these sizes its rule gives other dims or elements: ");
    dx_print_shape(analysis, &text, concrete);
    dx_status status =
        dx_fail(dx_analysis_context(analysis), DX_ERROR_CONTRADICTION, "%s", dx_text_view(&text));
    dx_text_free(&text);
    return status;
}

static dx_status compare_all(comparison *c)
{
    dx_analysis *analysis = c->trial.analysis;
    const dx_block *top = dx_graph_of(analysis)->top;
    for (uint32_t i = 0; i < top->ops.count; i++)
        for (uint32_t j = 0; j < top->ops.items[i]->result_count; j++)
            (void)dx_vec_push(dx_analysis_context(analysis), c->symbolic,
                              dx_analysis_get(analysis, &top->ops.items[i]->results[j]));
    dx_status status = dx_infer_pinned(&c->trial);
    for (uint32_t i = 0, next = 0; i < top->ops.count; i++)
        for (uint32_t j = 0; j < top->ops.items[i]->result_count && status == DX_OK; j++)
            status = compare(c, &top->ops.items[i]->results[j], c->symbolic.items[next++]);
    return status;
}

dx_status dx_check_inference(dx_analysis *analysis, const dx_sizes *sizes, size_t count,
                             size_t *compared)
{
    if (!analysis)
        return DX_ERROR_ARGUMENT;
    uint32_t stated = dx_stated_fact_count(analysis);
    comparison c = {0};
    dx_status status = dx_start_trial_at(analysis, sizes, count, &c.trial);
    if (status == DX_OK)
        status = dx_try_pins(&c.trial).rejected
                     ? dx_fail(dx_analysis_context(analysis), DX_ERROR_CONTRADICTION,
                               "the graph does not run at these sizes")
                     : compare_all(&c);
    *compared = c.compared;
    free(c.symbolic.items);
    dx_end_trial(&c.trial);
    dx_retract_facts(analysis, stated);
    return status;
}
