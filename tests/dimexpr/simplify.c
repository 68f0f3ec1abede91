#include "support/testing.h"

/* Without facts, names are integers of any sign. */
static const struct {
    const char *facts, *text, *simplified;
} rows[] = {
    {"", "5 - 5", "0"},
    {"", "-(-1)", "1"},
    {"", "5*(5 - 5)", "0"},
    {"", "max(4, 6) + min(2, 3)", "8"},
    {"", "5*(1 // 5)", "0"},
    {"", "0 + 5 // 5", "1"},
    {"", "-7 // 2", "-4"},
    {"", "-7 % 3", "2"},
    {"", "(6 - 5)*a", "a"},
    {"", "a // (6 - 5)", "a"},
    {"", "(a + b)*(a - b)", "a**2 - b**2"},
    {"", "9223372036854775807 + 1", "9223372036854775808"},
    {"", "2**64*a // 2**62", "4*a"},
    {"", "(2**100 + 1) % 2**50", "1"},

    {"", "(2*a) // a", "2"},
    {"", "(b*s*768) // (b*12)", "64*s"},
    {"", "(b*s + b*p) // (s + p)", "b"},
    {"", "(c*d*8*7*7) // ((a//7)*(b//7)*8*7*7*1*2)", "c*d // (2*(a // 7)*(b // 7))"},
    {"", "((p // a)*16) // 49", "(16*(p // a)) // 49"},
    {"", "(4*h + 6) // 2", "2*h + 3"},
    {"", "(6*h + 3) // 4", "2*h - h // 2"},
    {"", "((h + 1)//2 + 1) // 2", "(h + 3) // 4"},
    {"", "(((((h+1)//2 + 1)//2 + 1)//2 + 1)//2 + 1)//2", "(h + 31) // 32"},
    {"", "-((-h) // 4)", "(h + 3) // 4"},
    {"", "h - h // 2", "(h + 1) // 2"},
    {"", "h // 2 + (h + 1) // 2", "h"},
    {"", "h // 4 - (h // 4 + 1) // 2", "h // 8"},
    {"", "(h + 1) // 6 + (h + 4) // 6", "(h + 1) // 3"},
    {"", "h - 8*(h // 8)", "h % 8"},
    {"", "h + (4 - h % 4) % 4", "4*((h + 3) // 4)"},
    {"", "(h % 8) % 8", "h % 8"},
    {"", "(h % 8) // 8", "0"},
    {"", "max(max(a, 9) // 4, 3)", "max(a // 4, 3)"},
    {"", "min(min(a, 9) // 4, 3)", "min(a // 4, 2)"},
    {"a <= 11", "min(a, 8) // 4", "a // 4"},
    {"a <= 12", "min(a, 8) // 4", "min(a, 8) // 4"},
    {"a >= 1", "(max(a, 2) + 1) // 2", "(a + 1) // 2"},

    {"", "max(b, a) - max(a, b)", "0"},
    {"", "min(a, b) + max(a, b)", "a + b"},
    {"", "min(a, a + 1, min(a + 2, b))", "min(a, b)"},
    {"", "min(2*s - 2, 1022)", "2*min(s, 512) - 2"},
    {"", "max(5*m + 2*n, 4*m + 3*n) - max(m, n)", "4*m + 2*n"},
    {"", "a if a >= b else b", "max(a, b)"},
    {"", "n if n != 0 else 0", "n"},
    {"", "a if n == 0 else (b if n == 0 else c)", "a if n == 0 else c"},

    {"", "broadcast(1, n, n)", "n"},
    {"", "broadcast(0, 1)", "0"},
    {"", "broadcast(n, 7)", "7"},
    {"", "broadcast(broadcast(b, a), c)", "broadcast(a, b, c)"},
    {"", "broadcast(a, a, b, b)", "broadcast(a, b)"},
    {"", "broadcast(a*b, a)", "a*b"},
    {"", "broadcast(b, a*b)", "a*b"},
    {"", "broadcast(a*c, b*c)", "broadcast(a*c, b*c)"},
    {"a >= 0 and b >= 0", "broadcast(a + b, a)", "broadcast(a, a + b)"},
    {"a >= 1 and b >= 0", "broadcast(a + b, a)", "a + b"},
    {"a >= 2", "broadcast(a, b)", "a"},

    {"", "(h + 1) // 2 >= 3", "h >= 5"},
    {"", "min(s, 512) == s", "s <= 512"},
    {"", "not (a < 3 or a > 3)", "a == 3"},
    {"", "2*a == 2*b + 1", "False"},
    {"", "a >= 3 and a >= 5", "a >= 5"},
    {"", "h // 4 == (h + 3) // 4", "h % 4 == 0"},
    {"h >= 2 and w >= 2", "h*w == 4*(h // 2)*(w // 2)", "h % 2 == 0 and w % 2 == 0"},
    {"a >= 0 and b >= 0", "broadcast(a, b) >= 1", "a >= 1 and b >= 1"},

    {"s <= 128", "min(s, 512)", "s"},
    {"s >= 1 and p >= 0", "min(p + s, s)", "s"},
    {"h % 16 == 0", "16*(h // 16)", "h"},
    {"h % 16 == 0", "2*(h // 2) + h % 4", "h"},
    {"h % 16 == 0", "(h + 3) // 4", "h // 4"},
    {"h % 4 == 3", "(h + 1) % 2", "0"},
    {"(h + 3) // 4 == 8*((h + 31) // 32)", "(h + 3) // 32", "(h + 31) // 32"},
    {"(h + 3) // 4 == 8*((h + 31) // 32)", "(h + 7) // 8", "4*((h + 31) // 32)"},
    {"", "max((n // 2 - 5 if n >= 10 else 7), 0)", "n // 2 - 5 if n >= 10 else 7"},
    {"t == p + s", "t - p", "s"},
    {"a == 4 and b == 2", "(a - b)*2 // a", "1"},
    {"broadcast(a, b) == a", "broadcast(b, a) + 1", "a + 1"},
};

START_TEST(simplifies)
{
    dx_env *env = dx_env_new(ctx);
    if (*rows[_i].facts)
        ck_assert_int_eq(dx_env_assume(env, parse(rows[_i].facts)), DX_OK);
    ck_assert_str_eq(show(dx_env_simplify(env, parse(rows[_i].text))), rows[_i].simplified);
    dx_env_free(env);
}
END_TEST

START_TEST(printed_order_ignores_history)
{
    const char *text = "z*y + max(x, w) + y // 3";
    dx_context *other = dx_context_new();
    dx_expr_parse(other, "w + x + y // 3 + z");
    ck_assert_str_eq(keep_text(dx_expr_print(other, dx_expr_parse(other, text))),
                     show(parse(text)));
    dx_context_free(other);
}
END_TEST

START_TEST(a_wide_product_stays_factored)
{
    const char *text = "(a+b+c+d+1)*(e+f+g+h+1)*(i+j+k+l+1)*(m+n+o+p+1)*(q+r+s+t+1)*(u+v+w+x+1)";
    dx_expr product = parse(text), symbols[24];
    int64_t ones[24], value;
    ck_assert_uint_eq(dx_expr_symbols(ctx, product, symbols, 24), 24);
    for (int i = 0; i < 24; i++)
        ones[i] = 1;
    ck_assert_int_eq(dx_expr_evaluate(ctx, product, symbols, ones, 24, &value), DX_OK);
    ck_assert_int_eq(value, 15625);
    ck_assert_uint_lt(dx_expr_operand_count(ctx, product), 1000);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, simplifies, 0, COUNT(rows));
    tcase_add_test(tests, printed_order_ignores_history);
    tcase_add_test(tests, a_wide_product_stays_factored);
}
