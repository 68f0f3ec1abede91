#include "support/programs.h"

static const struct {
    const char *signature;
    program_row row;
} rows[] = {
    {"my.Op: [b,s,h], [h,k] -> [b,s,k]",
     {"my.Op(float16[n, 7, w], float32[8, m])", "float16[n, 7, m]", "w == 8"}},
    {"my.Op: [b,s,h], [h,k] -> [b,s,k]",
     {"my.Op(float32[n, 7, 4], float32[8, m])", "fails: needs 8 to equal 4", ""}},
    {"my.Op: [a,b] -> [b,a]", {"my.Op(float32[b, a])", "float32[a, b]", ""}},
    {"my.Op: [a,b] -> [b,a]", {"my.Op(float32[n])", "fails: needs rank 2", ""}},
    {"my.Op: [a,b] -> [b,a,3]", {"my.Op(float32[...])", "float32[$0, $1, 3]", ""}},
    {"my.Op: [..., h], [h, k] -> [..., k]",
     {"my.Op(float32[a, b, 4], float32[4, 9])", "float32[a, b, 9]", ""}},
    {"my.Op: [..., h] -> [..., 2]", {"my.Op(float32[...])", "float32[...]", ""}},
    {"my.Op: [n, ...], [n, ...] -> [...]",
     {"my.Op(float32[a, b], float32[a, 3])", "float32[3]", "b == 3"}},
    {"my.Op: [2*n], _, [n] -> int64[min(n, 4)], bool[]",
     {"y, z = my.Op(float32[a], 1, float32[b])", "int64[min(b, 4)]; bool[]", "a == 2*b"}},
    {"my.Op: [n] -> [n // stride]", {"my.Op(float32[a], stride=4)", "float32[a // 4]", ""}},
    {"my.Op: [n] -> [found, 4], int64[found]",
     {"y, z = my.Op(float32[a])", "float32[$0, 4]; int64[$0]", ""}},
    {"my.Op: [n] -> [n - 3]", {"my.Op(float32[a])", "float32[a - 3]", "a >= 3"}},
    {" my.Op : -> int8[2]\r\n", {"my.Op()", "int8[2]", ""}},
    {"Relu: [n] -> [n, n]", {"Relu(float32[a])", "float32[a, a]", ""}},
};

START_TEST(infers)
{
    dx_graph *graph = build_program(rows[_i].row.program);
    ck_assert_int_eq(dx_analysis_register_signature(dx_graph_analysis(graph), rows[_i].signature),
                     DX_OK);
    check_graph(graph, rows[_i].row);
}
END_TEST

static const char *const malformed[][2] = {
    {"[a] -> [a]", "an op type and ':'"},           {"Op: [a] [a]", "',' or '->' at column 9"},
    {"Op: [a] -> ", "'[', a dtype or '_'"},         {"Op: [a -> [a]", "expected a number"},
    {"Op: [a] -> [a / 2]", "division is written"},  {"Op: [a] -> [a] x", "',' or the end"},
    {"Op: [a] -> float[a]", "'[', a dtype or '_'"},
};

START_TEST(says_what_is_malformed)
{
    ck_assert_int_eq(
        dx_analysis_register_signature(dx_graph_analysis(build_program("1")), malformed[_i][0]),
        DX_ERROR_SYNTAX);
    assert_contains(dx_context_message(ctx), malformed[_i][1]);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, infers, 0, COUNT(rows));
    tcase_add_loop_test(tests, says_what_is_malformed, 0, COUNT(malformed));
}
