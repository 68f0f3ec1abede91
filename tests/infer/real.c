/* Sizes that are computed in float32, against the processor's own arithmetic. */
#include "analysis/analysis.h"
#include "support/programs.h"

#include <math.h>
#include <stdio.h>

enum {
    MAX_TERM = 40,
    SIZES = 3000
};

static const struct {
    const char *op_type;
    float (*apply)(float);
} roundings[] = {{"Floor", floorf}, {"Ceil", ceilf}};

static dx_graph *size_program(const char *rounding, const char *op_type, float constant)
{
    char text[256];
    (void)snprintf(text, sizeof text, "Cast(%s(%s(Cast(Size(float32[n]), to=1), %.9e)), to=7)",
                   rounding, op_type, constant);
    dx_graph *graph = build_program(text);
    ck_assert_int_eq(dx_analysis_infer_all(dx_graph_analysis(graph)), DX_OK);
    return graph;
}

START_TEST(closed_forms_of_ratios_are_exact)
{
    int closed = 0, tried = rounds(150);
    seed_random(1);
    for (int i = 0; i < tried; i++) {
        float scale =
            (float)((double)random_between(1, MAX_TERM) / (double)random_between(1, MAX_TERM));
        dx_graph *graph = size_program(roundings[_i].op_type, "Mul", scale);
        dx_analysis *analysis = dx_graph_analysis(graph);
        dx_expr size = dx_shape_element(
            dx_analysis_get(analysis, dx_block_output(dx_graph_block(graph), 0)), 0);
        if (!dx_is_closed(analysis, size))
            continue;
        closed++;
        dx_expr symbol = parse("n");
        for (int64_t n = 1, claimed = 0; n <= SIZES; n++)
            if (dx_expr_evaluate(ctx, size, &symbol, &n, 1, &claimed) != DX_OK ||
                claimed != (int64_t)roundings[_i].apply((float)n * scale))
                ck_abort_msg("%s is wrong for %d * %.9g", show(size), (int)n, scale);
    }
    ck_assert_int_gt(closed, tried / 2);
}
END_TEST

START_TEST(no_assumption_leaves_only_tiny_sizes)
{
    static const char *const op_types[] = {"Add", "Sub", "Min", "Max", "Mul", "Div"};
    for (int i = 0; i < COUNT(op_types); i++) {
        dx_analysis *analysis =
            dx_graph_analysis(size_program(roundings[_i].op_type, op_types[i], 1.3F));
        dx_expr symbol = parse("n");
        int64_t n = SIZES, holds = 0;
        for (size_t j = 0; j < dx_analysis_guard_count(analysis); j++) {
            dx_expr guard = dx_guard_condition(dx_analysis_guard(analysis, j));
            ck_assert_int_eq(dx_expr_evaluate(ctx, guard, &symbol, &n, 1, &holds), DX_OK);
            ck_assert_msg(holds, "%s assumes %s", op_types[i], show(guard));
        }
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, closed_forms_of_ratios_are_exact, 0, COUNT(roundings));
    tcase_add_loop_test(tests, no_assumption_leaves_only_tiny_sizes, 0, COUNT(roundings));
}
