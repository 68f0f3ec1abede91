/* The search of a box, against trying every point. */
#include "query/box.h"
#include "support/testing.h"

static const char *const conditions[] = {
    "(a*b + c) % 7 != 3 or a < 20",
    "a // 3 + b // 5 <= c + 30",
    "(a*a + a) % 2 == 0",
    "max(a, b) - min(b, c) != 41",
    "a*b*c != 30030",
    "(a + 3) // 4 == 8*((a + 31) // 32) or b >= 4",
};

static bool holds_at(dx_expr condition, const dx_expr *symbols, const int64_t *point)
{
    int64_t holds;
    ck_assert_int_eq(dx_expr_evaluate(ctx, condition, symbols, point, 3, &holds), DX_OK);
    return holds;
}

START_TEST(agrees_with_enumeration)
{
    seed_random((uint64_t)_i);
    dx_expr condition = parse(conditions[_i]), symbols[] = {parse("a"), parse("b"), parse("c")};
    for (int round = 0; round < rounds(12); round++) {
        dx_env *env = dx_env_new(ctx);
        dx_sizes box[3];
        for (int i = 0; i < 3; i++) {
            int64_t min = random_between(0, 30), max = min + random_between(0, 24);
            box[i] = (dx_sizes){symbols[i], min, min, max};
            dx_env_assume(env, dx_expr_less_equal(ctx, dx_expr_integer(ctx, min), symbols[i]));
            dx_env_assume(env, dx_expr_less_equal(ctx, symbols[i], dx_expr_integer(ctx, max)));
        }
        bool always = true;
        int64_t at[3];
        for (at[0] = box[0].min; at[0] <= box[0].max && always; at[0]++)
            for (at[1] = box[1].min; at[1] <= box[1].max; at[1]++)
                for (at[2] = box[2].min; at[2] <= box[2].max; at[2]++) {
                    int64_t holds = 0;
                    dx_expr_evaluate(ctx, condition, symbols, at, 3, &holds);
                    always &= holds != 0;
                }
        ck_assert_int_eq(dx_holds_throughout(ctx, env, condition, box, 3, at),
                         always ? DX_TRUTH_TRUE : DX_TRUTH_FALSE);
        ck_assert(always || !holds_at(condition, symbols, at));
        dx_env_free(env);
    }
}
END_TEST

START_TEST(gives_up_on_what_it_can_neither_prove_nor_refute)
{
    dx_sizes box[] = {{parse("a"), 1, 1, 1000000}, {parse("b"), 1, 1, 1000000}};
    int64_t at[2];
    dx_env *env = dx_env_new(ctx);
    ck_assert_int_eq(dx_holds_throughout(ctx, env, parse("(a*a + b*b) % 4 != 3"), box, 2, at),
                     DX_TRUTH_UNKNOWN);
    dx_env_free(env);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, agrees_with_enumeration, 0, COUNT(conditions));
    tcase_add_test(tests, gives_up_on_what_it_can_neither_prove_nor_refute);
}
