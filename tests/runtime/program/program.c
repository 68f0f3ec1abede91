#include "support/programs.h"
#include "support/trees.h"

enum {
    MAX_REGISTERS = 1 << 14
};

static int64_t registers[MAX_REGISTERS];

static const struct {
    const char *guard, *result;
    int64_t a, b, value;
    const char *refusal;
} rows[] = {
    {"True", "(a + 3) // 4 * b", 9, 2, 6, NULL},
    {"True", "a // b", -7, 2, -4, NULL},
    {"True", "a // b", 7, -3, -3, NULL},
    {"True", "broadcast(a, b)", 0, 1, 0, NULL},
    {"True", "broadcast(a, b)", 2, 3, 0, "overflows, or divides"},
    {"True", "a // b", 1, 0, 0, "divides by zero"},
    {"True", "a // b if b != 0 else -1", 1, 0, -1, NULL},
    {"True", "a*b", INT64_C(1) << 32, INT64_C(1) << 31, 0, "overflows"},
    {"True", "a*b if a < 100 else 0", INT64_C(1) << 32, INT64_C(1) << 31, 0, NULL},
    {"True", "min(a, 2**70)", 1, 0, 0, "overflows"},
    {"b == 0 or a // b == 1", "a", 5, 0, 5, NULL},
    {"a // b == 1", "a", 5, 0, 0, "does not hold"},
    {"a <= 512", "a", 513, 0, 0, "a <= 512 does not hold"},
};

START_TEST(runs)
{
    dx_expr parameters[] = {parse("a"), parse("b")}, guard = parse(rows[_i].guard),
            result = parse(rows[_i].result);
    dx_program *program = dx_program_compile(ctx, parameters, 2, &guard, 1, &result, 1);
    int64_t value;
    const char *refusal =
        dx_program_run(program, (int64_t[]){rows[_i].a, rows[_i].b}, registers, &value);
    if (rows[_i].refusal)
        assert_contains(refusal ? refusal : "", rows[_i].refusal);
    else
        ck_assert_msg(!refusal && value == rows[_i].value, "%s", rows[_i].result);
    dx_program_free(program);
}
END_TEST

START_TEST(shares_what_results_have_in_common)
{
    dx_expr h = parse("h"), results[] = {parse("(h + 3) // 4"), parse("2*((h + 3) // 4)"),
                                         parse("2*((h + 3) // 4) + 3")};
    dx_program *program = dx_program_compile(ctx, &h, 1, NULL, 0, results, 3);
    ck_assert_uint_eq(dx_program_register_count(program), 8);
    ck_assert_ptr_null(dx_program_to_c(program, "f(); evil"));
    assert_contains(keep_text(dx_program_to_c(program, "shapes")),
                    "const char *shapes(const int64_t *arguments, int64_t *results)");
    dx_program_free(program);
    ck_assert_ptr_null(dx_program_compile(ctx, NULL, 0, NULL, 0, results, 1));
    assert_contains(dx_context_message(ctx), "no parameter binds 'h'");
}
END_TEST

static const struct {
    int64_t arguments[6];
    const char *refusal;
} requests[] = {
    {{2, 3, 2, 6, 4, 7}, NULL},
    {{2, 3, 1, 6, 4, 7}, "argument 2 must equal 2"},
    {{2, 3, 2, 6, 5, 7}, "argument 4 must equal 4"},
    {{2, 3, 2, 5, 4, 7}, "2*s == t does not hold"},
    {{1, 3, 2, 6, 4, 7}, "b == 2 does not hold"},
    {{2, 0, 2, 0, 4, 7}, "s >= 1 does not hold"},
    {{2, 3, 2, 6, 4, -1}, "argument 5 must be at least 0"},
};

START_TEST(binds_and_checks_a_graphs_inputs)
{
    dx_graph *graph = build_program("assume b == 2; x = float32[b, s]; m = float32[b, t, 4]; "
                                    "MatMul(Concat(x, x, axis=1), m); y = NonZero(x)");
    dx_analysis *analysis = dx_graph_analysis(graph);
    ck_assert_int_eq(dx_analysis_infer_all(analysis), DX_OK);
    dx_expr results[] = {
        parse("t + s"),
        dx_shape_dim(dx_analysis_get(analysis, dx_graph_find_value(graph, "y")), 1)};
    dx_program *program = dx_program_for_graph(analysis, results, 2);
    ck_assert_uint_eq(dx_program_parameter_count(program), 6);
    ck_assert_uint_eq(dx_program_parameter(program, 5), results[1]);
    int64_t values[2];
    const char *refusal = dx_program_run(program, requests[_i].arguments, registers, values);
    if (requests[_i].refusal)
        assert_contains(refusal ? refusal : "", requests[_i].refusal);
    else
        ck_assert(!refusal && values[0] == 9 && values[1] == 7);
    dx_program_free(program);
}
END_TEST

START_TEST(agrees_with_exact_arithmetic)
{
    static forest f;
    int agreed = 0, count = rounds(1500);
    mpz_t exact;
    mpz_init(exact);
    for (int round = 0; round < count; round++) {
        seed_random((uint64_t)round);
        f.count = 0;
        const tree *t = random_integer_tree(&f, 3);
        dx_expr symbols[TREE_SYMBOLS], e = build_tree(ctx, t);
        tree_symbols(ctx, symbols);
        dx_program *program = dx_program_compile(ctx, symbols, TREE_SYMBOLS, NULL, 0, &e, 1);
        point p = random_point(round % 2);
        int64_t value;
        const char *refusal = dx_program_run(program, p.at, registers, &value);
        if (evaluate_tree(t, &p, exact) && (!refusal || round % 2 == 0)) {
            ck_assert_msg(!refusal && mpz_cmp_si(exact, value) == 0, "%s", show(e));
            agreed++;
        }
        dx_program_free(program);
    }
    mpz_clear(exact);
    ck_assert_int_gt(agreed, count / 2);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, runs, 0, COUNT(rows));
    tcase_add_test(tests, shares_what_results_have_in_common);
    tcase_add_loop_test(tests, binds_and_checks_a_graphs_inputs, 0, COUNT(requests));
    tcase_add_test(tests, agrees_with_exact_arithmetic);
}
