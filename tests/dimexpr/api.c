#include "support/testing.h"

#include <stdlib.h>

static const struct {
    const char *text, *problem;
} malformed[] = {
    {"", "expected a number, a name or '(' at column 1"},
    {"a +", "at column 4"},
    {"a b", "expected an operator at column 3"},
    {"(a + 1", "expected ')'"},
    {"a / 2", "division is written '//'"},
    {"a = 2", "equality is written '=='"},
    {"1.5*a", "expected a whole number"},
    {"floor(a)", "the only functions are"},
    {"a if b > 0", "expected 'else'"},
    {"a and b", "need conditions"},
    {"a**b", "an exponent must be"},
    {"2**1024*2**1024", "more than 1024 bits"},
    {"a + \x1b[0m", "\\x1b"},
};

START_TEST(says_what_is_malformed)
{
    ck_assert_uint_eq(dx_expr_parse(ctx, malformed[_i].text), DX_NO_EXPR);
    assert_contains(dx_context_message(ctx), malformed[_i].problem);
}
END_TEST

START_TEST(reads_text_as_editors_save_it)
{
    ck_assert_uint_eq(parse("\xef\xbb\xbf a + 1\r\n"), parse("a + 1"));
}
END_TEST

START_TEST(refuses_deep_nesting)
{
    enum {
        DEPTH = 1000000
    };
    char *text = calloc(DEPTH + 1, 1);
    keep_text(text);
    memset(text, '(', DEPTH);
    ck_assert_uint_eq(dx_expr_parse(ctx, text), DX_NO_EXPR);
    assert_contains(dx_context_message(ctx), "nests too deeply");

    dx_expr e = parse("a"), b = parse("b");
    for (int i = 0; i < DEPTH && e; i++)
        e = dx_expr_floor_div(ctx, dx_expr_add(ctx, e, dx_expr_integer(ctx, 1)), b);
    ck_assert_uint_eq(e, DX_NO_EXPR);
    ck_assert_int_eq(dx_context_status(ctx), DX_ERROR_LIMIT);
}
END_TEST

START_TEST(a_symbol_keeps_its_range)
{
    dx_expr n = dx_expr_symbol(ctx, "n", 1, 8);
    ck_assert_uint_eq(dx_expr_symbol(ctx, "n", 1, 8), n);
    ck_assert_uint_eq(parse("min(n, 8)"), n);
    ck_assert_uint_eq(dx_expr_symbol(ctx, "n", 0, 8), DX_NO_EXPR);
    ck_assert_uint_eq(dx_expr_symbol(ctx, "min", 0, 8), DX_NO_EXPR);
    ck_assert_uint_eq(dx_expr_symbol(ctx, "batch size", 0, 8), DX_NO_EXPR);
}
END_TEST

START_TEST(a_failure_passes_through)
{
    dx_expr failed = dx_expr_parse(ctx, "a +");
    ck_assert_ptr_null(
        dx_expr_print(ctx, dx_expr_mul(ctx, dx_expr_add(ctx, failed, parse("b")), parse("2"))));
    ck_assert_int_eq(dx_context_status(ctx), DX_ERROR_SYNTAX);
    ck_assert_uint_eq(dx_expr_not(ctx, 1U << 20), DX_NO_EXPR);
    assert_contains(dx_context_message(ctx), "not an expression of this context");
}
END_TEST

START_TEST(comes_apart)
{
    dx_expr sum = parse("3*(h // 2) + 7");
    ck_assert_int_eq(dx_expr_get_kind(ctx, sum), DX_EXPR_SUM);
    ck_assert_uint_eq(dx_expr_operand_count(ctx, sum), 2);
    ck_assert_str_eq(show(dx_expr_coefficient(ctx, sum, 0)), "3");
    ck_assert_str_eq(show(dx_expr_coefficient(ctx, sum, 1)), "7");
    ck_assert_str_eq(show(dx_expr_operand(ctx, sum, 1)), "1");
    dx_expr quotient = dx_expr_operand(ctx, sum, 0);
    ck_assert_int_eq(dx_expr_get_kind(ctx, quotient), DX_EXPR_FLOOR_DIV);
    ck_assert_str_eq(dx_expr_symbol_name(ctx, dx_expr_operand(ctx, quotient, 0)), "h");
    ck_assert_uint_eq(dx_expr_operand(ctx, quotient, 2), DX_NO_EXPR);
}
END_TEST

START_TEST(substitutes_all_at_once)
{
    dx_expr e = parse("min(max((a - b)*2 // a, a), b)");
    dx_expr forward[] = {parse("a"), parse("b")}, backward[] = {parse("b"), parse("a")};
    dx_expr swapped = dx_expr_substitute(ctx, e, forward, backward, 2);
    ck_assert_uint_eq(swapped, parse("min(max((b - a)*2 // b, b), a)"));
    ck_assert_uint_eq(dx_expr_substitute(ctx, swapped, forward, backward, 2), e);
}
END_TEST

static const struct {
    const char *text;
    dx_status status;
    int64_t value;
} at_zero[] = {
    {"7 // n if n != 0 else -1", DX_OK, -1}, {"n == 0 or 8 // n == 2", DX_OK, 1},
    {"7 // n", DX_ERROR_UNDEFINED, 0},       {"n + other", DX_ERROR_ARGUMENT, 0},
    {"n + 2**63", DX_ERROR_LIMIT, 0},        {"n - 2**63", DX_OK, INT64_MIN},
};

START_TEST(evaluates)
{
    dx_expr n = parse("n");
    int64_t zero = 0, value = 0;
    ck_assert_int_eq(dx_expr_evaluate(ctx, parse(at_zero[_i].text), &n, &zero, 1, &value),
                     at_zero[_i].status);
    ck_assert_int_eq(value, at_zero[_i].value);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, says_what_is_malformed, 0, COUNT(malformed));
    tcase_add_test(tests, reads_text_as_editors_save_it);
    tcase_add_test(tests, refuses_deep_nesting);
    tcase_add_test(tests, a_symbol_keeps_its_range);
    tcase_add_test(tests, a_failure_passes_through);
    tcase_add_test(tests, comes_apart);
    tcase_add_test(tests, substitutes_all_at_once);
    tcase_add_loop_test(tests, evaluates, 0, COUNT(at_zero));
}
