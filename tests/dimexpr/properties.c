#include "support/laws.h"
#include "support/testing.h"

static verdict (*const laws[])(dx_context *, forest *) = {
    construction_keeps_values, parsing_undoes_printing, facts_are_used_soundly};

START_TEST(law_holds)
{
    static forest f;
    f.large_constants = _i % 2;
    int count = rounds(4000), broken = 0;
    int64_t evidence = 0;
    for (int round = 0; round < count && broken < 5; round++) {
        seed_random((uint64_t)round);
        dx_context *own = dx_context_new();
        verdict result = laws[_i / 2](own, &f);
        broken += result.broken;
        evidence += result.evidence;
        dx_context_free(own);
    }
    ck_assert_int_eq(broken, 0);
    ck_assert_int_ge(evidence, count);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, law_holds, 0, 2 * COUNT(laws));
}
