#include "support/testing.h"

#define YES DX_TRUTH_TRUE
#define NO DX_TRUTH_FALSE
#define MAYBE DX_TRUTH_UNKNOWN

static const struct {
    const char *facts[2], *claim;
    dx_truth truth;
} claims[] = {
    {{"past >= 0"}, "past + seq >= seq", YES},
    {{NULL}, "past + seq >= seq", MAYBE},
    {{"h >= 0"}, "h // 2 <= h", YES},
    {{NULL}, "h // 2 <= h", MAYBE},
    {{NULL}, "min(s, 512) <= s", YES},
    {{NULL}, "min(s, 512) > s", NO},
    {{NULL}, "4*((h + 3) // 4) >= h", YES},
    {{NULL}, "a*a >= 0", YES},
    {{"n >= 1"}, "a % n < n", YES},
    {{"a >= 1 and b >= 1"}, "a*b >= a", YES},
    {{"a >= 0"}, "5 + a > 1", YES},
    {{"a >= 0"}, "5*a > 1", MAYBE},
    {{"a >= 1"}, "5*a > 1", YES},
    {{"a > 1"}, "a > 1", YES},
    {{"a == 5 or a == 1"}, "a == 1 or 5 == a", YES},
    {{"a == 5 or a == 1", "a > 1"}, "a == 5", YES},
    {{"a*b == c*d"}, "c*d == a*b", YES},
    {{"a*b == c*d", "a + b == a + 1"}, "a*1 == c*d", YES},
    {{"a*b == c*d", "a + b == a + 1"}, "a + b == a + 1", YES},
    {{"a*b == a*c"}, "b == c", MAYBE},
    {{"b >= 4", "a*b <= 259"}, "a <= 64", YES},
    {{"b >= 4", "a*b <= 259"}, "a <= 63", MAYBE},
    {{"a >= 1"}, "max(a - 8, 0) >= (a + 4) // 16", YES},
    {{"a >= 1"}, "max(a - 12, 0) >= (a + 4) // 16", MAYBE},
    {{"b >= 0", "a*b <= 259"}, "a <= 259", MAYBE},
    {{"a*b == a*c", "a >= 1"}, "b == c", YES},
    {{"h >= 2"}, "4*(h // 2) > h", YES},
    {{"h >= 2"}, "3*(h // 2) > h", MAYBE},
    {{"n >= 1", "h // 4 == 2*n"}, "h >= 8", YES},
    {{"n >= 1", "h // 4 == 2*n"}, "h >= 9", MAYBE},
    {{"h >= 2 and w >= 2", "h*w == 6*(h // 2)*(w // 2)"}, "h % 2 == 0", MAYBE},
    {{"h >= 1 and w >= 2", "h*w == 4*((h + 1) // 2)*(w // 2)"}, "h % 2 == 0", MAYBE},
    {{"b >= 1 and a % b == 0", "a // b == 4"}, "a == 4*b", YES},
    {{"b >= 1", "a // b == 4"}, "a == 4*b", MAYBE},
    {{NULL}, "(n // 2 - 5 if n >= 9 else 7) >= 0", MAYBE},
    {{"a <= b", "b <= c"}, "a <= c", YES},
    {{"a <= b", "b <= a"}, "a == b", YES},
    {{"h % 16 == 0"}, "h % 4 == 0", YES},
    {{"h % 16 == 0"}, "h == 24", NO},
    {{"h % 4 == 0"}, "h % 16 == 0", MAYBE},
    {{"h % 4 == 0", "h % 6 == 0"}, "h % 12 == 0", YES},
    {{"total >= past + seq", "past >= 0"}, "min(total, seq) == seq", YES},
};

static const struct {
    const char *facts, *text;
    dx_range range;
} ranges[] = {
    {"True", "a", {INT64_MIN, INT64_MAX, 1, 0}},
    {"1 <= a <= 8", "4*a + 1", {5, 33, 4, 1}},
    {"a >= 1", "min(a, 512)", {1, 512, 1, 0}},
    {"True", "a % 7", {0, 6, 1, 0}},
    {"h % 16 == 0 and 1 <= h <= 100", "h", {16, 96, 16, 0}},
    {"0 <= a <= 10", "a - a // 2", {0, 5, 1, 0}},
};

START_TEST(proves)
{
    dx_env *env = dx_env_new(ctx);
    for (int i = 0; i < 2 && claims[_i].facts[i]; i++)
        ck_assert_int_eq(dx_env_assume(env, parse(claims[_i].facts[i])), DX_OK);
    ck_assert_msg(dx_env_prove(env, parse(claims[_i].claim)) == claims[_i].truth, "%s",
                  claims[_i].claim);
    dx_env_free(env);
}
END_TEST

START_TEST(bounds)
{
    dx_env *env = dx_env_new(ctx);
    dx_range range;
    ck_assert_int_eq(dx_env_assume(env, parse(ranges[_i].facts)), DX_OK);
    ck_assert_int_eq(dx_env_range(env, parse(ranges[_i].text), &range), DX_OK);
    ck_assert_mem_eq(&range, &ranges[_i].range, sizeof range);
    dx_env_free(env);
}
END_TEST

START_TEST(a_contradiction_changes_nothing)
{
    dx_env *env = dx_env_new(ctx);
    ck_assert_int_eq(dx_env_assume(env, parse("a >= 5")), DX_OK);
    ck_assert_int_eq(dx_env_assume(env, parse("b == 2 and a + b <= 6")), DX_ERROR_CONTRADICTION);
    ck_assert_int_eq(dx_env_prove(env, parse("b == 2")), MAYBE);
    ck_assert_int_eq(dx_env_prove(env, DX_NO_EXPR), DX_TRUTH_ERROR);
    dx_env_free(env);
}
END_TEST

START_TEST(a_rollback_forgets_facts_and_what_they_gave)
{
    dx_env *env = dx_env_new(ctx);
    dx_expr e = parse("min(s, 512) + h % 2");
    dx_env_checkpoint(env);
    dx_env_assume(env, parse("s <= 100"));
    dx_env_checkpoint(env);
    dx_env_assume(env, parse("h % 4 == 0"));
    ck_assert_str_eq(show(dx_env_simplify(env, e)), "s");
    dx_env_rollback(env);
    ck_assert_str_eq(show(dx_env_simplify(env, e)), "s + h % 2");
    dx_env_rollback(env);
    ck_assert_uint_eq(dx_env_simplify(env, e), e);
    ck_assert_int_eq(dx_env_rollback(env), DX_ERROR_ARGUMENT);
    dx_env_free(env);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, proves, 0, COUNT(claims));
    tcase_add_loop_test(tests, bounds, 0, COUNT(ranges));
    tcase_add_test(tests, a_contradiction_changes_nothing);
    tcase_add_test(tests, a_rollback_forgets_facts_and_what_they_gave);
}
