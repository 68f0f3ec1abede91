/* Output that a person would write. */
#include "report/views.h"
#include "support/programs.h"

/* Texts, and what is left of them. */
static const char *const runs[][2] = {
    {"p.0.k p.0.v p.1.k p.1.v p.2.k p.2.v", "p.{0..2}.{k,v}"},
    {"k.4 v.4 k.12 v.12 k.20 v.20", "{k,v}.{4..20..8}"},
    {"a1 mask a2 a7", "a{1,2,7} mask"},
    {"p.0.k p.0.v p.1.k p.1.v p.2.k", "p.{0..2}.k p.0.v p.1.v"},
    {"a0_0 a1_1 a2_2", "a0_0 a1_1 a2_2"},
    {"a0_0 a0_0 a1_1 a1_1", "a0_0 a0_0 a1_1 a1_1"},
    {"a08 a09 a10", "a{08,09,10}"},
    {"ids mask types", "ids mask types"},
    {"x0 x1", "x0 x1"},
};

START_TEST(like_names_collapse)
{
    dx_arena arena = {.ctx = ctx};
    dx_like_list list = {0};
    for (const char *at = runs[_i][0]; *at; at += strspn(at, " ")) {
        size_t length = strcspn(at, " ");
        ck_assert(dx_vec_push(ctx, list, (dx_like){dx_arena_string(&arena, at, length), ""}));
        at += length;
    }
    dx_collapse(&arena, list, false);
    dx_text text = {.ctx = ctx};
    for (uint32_t i = 0; i < list.count; i++)
        if (list.items[i].text)
            dx_text_format(&text, "%s%s", i ? " " : "", list.items[i].text);
    ck_assert_str_eq(keep_text(dx_text_finish(&text)), runs[_i][1]);
    free(list.items);
    dx_arena_free(&arena);
}
END_TEST

static const char *const conditions[][2] = {
    {"(h + 3) // 4 == 8*((h + 31) // 32)", "h % 32 in {0, 29, 30, 31}"},
    {"(h + 3) // 4 == 8*((h + 31) // 32) or h <= 4", "h % 32 in {0, 29, 30, 31} or h <= 4"},
    {"h // 2 == 2*(h // 4)", "h % 4 in {0, 1}"},
    {"h // 16 == 2*(h // 32)", "h % 32 in {0..15}"},
    {"h % 2 == 0 or h % 3 == 0", "h % 6 in {0, 2, 3, 4}"},
    {"h % 32 == 0", "h % 32 == 0"},
    {"h % 5 != 2", "h % 5 != 2"},
    {"h // 4 == 2*(h // 12)", NULL}, /* These do not repeat. */
    {"max(h, 9) % 4 == 1", NULL},
    {"(h + w) % 2 == 0", NULL},
};

START_TEST(a_periodic_condition_lists_its_remainders)
{
    dx_analysis *analysis = dx_graph_analysis(build_program("Relu(float32[h, w])"));
    ck_assert_int_eq(dx_analysis_infer_all(analysis), DX_OK);
    dx_report report = dx_start_report(analysis, 0);
    dx_expr condition = parse(conditions[_i][0]);
    dx_put_condition(&report, &report.out, condition);
    ck_assert_str_eq(keep_text(dx_finish_report(&report)),
                     conditions[_i][1] ? conditions[_i][1] : show(condition));
}
END_TEST

#define BRANCHES                                                                                   \
    "x = float32[n]; flag = bool[]; y = If(flag, then_branch={a = Concat(x, x, axis=0); "          \
    "b = Neg(a); return b}, else_branch={a = NonZero(x); c = Neg(x); return c})"
#define ALIKE "x0 = float32[a0]; x1 = float32[a1]; x2 = float32[a2]; "
#define CACHES "k0 = float32[n]; k1 = float32[n]; k2 = float32[n]; k3 = float32[n, 2]; Relu(k0)"
#define NARROWED "Range(int32(0), Cast(Size(float32[n]), to=6), int32(1))"

static const struct {
    const char *program;
    unsigned flags;
    const char *part;
} reports[] = {
    {CACHES, 0, "inputs k{0..2} float32[n]\n k3 float32[n, 2]\n"},
    {CACHES, DX_REPORT_ALL, "inputs k0 float32[n]\n k1 float32[n]\n"},
    {ALIKE "Gather(x0, 4); Gather(x1, 4); Gather(x2, 4)", 0, "requires a{0..2} >= 5 "},
    {ALIKE "Gather(x0, 4); Gather(x1, 5); Gather(x2, 6)", 0, "\n a2 >= 7 "},
    {NARROWED, 0, "n <= 2147483647, so that sizes fit in int32 or float32\n"},
    {NARROWED, DX_REPORT_ALL, "holds n in int32\n"},
    {BRANCHES, DX_REPORT_ALL, " then_branch of If->y if flag == 1\n a float32[2*n]\n"},
    {BRANCHES, DX_REPORT_JSON,
     "\"name\": \"then_branch\", \"if\": \"flag == 1\", \"values\": {\"a\": {\"dtype\": "
     "\"float32\", \"shape\": [\"2*n\"]}"},
    {BRANCHES, DX_REPORT_JSON, "_1\": {\"value\": \"a\", \"axis\": 1, \"min\": 0}}, \"warnings\""},
};

START_TEST(a_report_reads_well)
{
    dx_analysis *analysis = dx_graph_analysis(build_program(reports[_i].program));
    assert_contains(squeeze_spaces(keep_text(dx_report_graph(analysis, reports[_i].flags))),
                    reports[_i].part);
}
END_TEST

START_TEST(only_branches_that_may_run_are_looked_into)
{
    dx_graph *graph = build_program(BRANCHES);
    dx_analysis *analysis = dx_graph_analysis(graph);
    ck_assert_ptr_nonnull(dx_analysis_find_value(analysis, "a", 1));
    ck_assert_ptr_null(dx_analysis_find_value(analysis, "a", 2));
    assert_contains(squeeze_spaces(keep_text(
                        dx_report_explanation(analysis, dx_graph_find_value(graph, "y"), 0))),
                    "a:0 2*n, by Concat->a, if flag == 1");
    ck_assert_int_eq(dx_analysis_assume(analysis, dx_analysis_parse(analysis, "flag == false")),
                     DX_OK);
    ck_assert_ptr_null(dx_analysis_find_value(analysis, "b", 0));
    ck_assert_ptr_null(strstr(keep_text(dx_report_graph(analysis, DX_REPORT_ALL)), "then_branch"));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, like_names_collapse, 0, COUNT(runs));
    tcase_add_loop_test(tests, a_periodic_condition_lists_its_remainders, 0, COUNT(conditions));
    tcase_add_loop_test(tests, a_report_reads_well, 0, COUNT(reports));
    tcase_add_test(tests, only_branches_that_may_run_are_looked_into);
}
