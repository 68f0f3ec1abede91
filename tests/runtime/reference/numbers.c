/* The evaluator, on values worked out by hand. */
#include "support/groups.h"

#include <math.h>

static const struct {
    const char *program; /* Its one input holds 0, 1, 2, ... */
    double expected[6];
} rows[] = {
    {"Neg(Transpose(float32[2, 3]))", {0, -3, -1, -4, -2, -5}},
    {"Neg(Slice(float32[2, 6], [-1], [-9], [1], [-2]))", {-5, -3, -1, -11, -9, -7}},
    {"ReduceSum(Reshape(float32[12], [2, 6]), [0])", {6, 8, 10, 12, 14, 16}},
    {"x = float32[2, 3]; Sub(x, ReduceMax(x, [1]))", {-2, -1, 0, -2, -1, 0}},
    {"Round(Div(float32[6], 2.0))", {0, 0, 1, 2, 2, 2}},
    {"Cast(Cast(Mul(float32[6], 100.5), to=3), to=1)", {0, 100, -55, 45, -110, -10}},
    {"Cast(Cast(Add(float32[6], 2048.0), to=10), to=1)", {2048, 2048, 2050, 2052, 2052, 2052}},
    {"Cast(Cast(Add(float32[6], 256.0), to=16), to=1)", {256, 256, 258, 260, 260, 260}},
    {"Div(Cast(float32[6], to=11), Cast(3.0, to=11))", {0, 1. / 3, 2. / 3, 1, 4. / 3, 5. / 3}},
};

START_TEST(evaluates_a_group)
{
    dx_fusion *fusion = dx_fusion_plan(dx_graph_analysis(build_program(rows[_i].program)));
    float input[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11};
    dx_number *output;
    ck_assert_uint_eq(dx_fusion_group_count(fusion), 1);
    ck_assert_int_eq(dx_evaluate_group(dx_fusion_group(fusion, 0), (dx_binding){0},
                                       (void *[]){input}, &output, &(bool){0}),
                     DX_OK);
    for (int i = 0; i < 6; i++)
        ck_assert_double_eq(output[i].real, rows[_i].expected[i]);
    free(output);
    dx_fusion_free(fusion);
}
END_TEST

START_TEST(every_half_survives_a_round_trip)
{
    int wrong = 0;
    for (unsigned bits = 0; bits <= UINT16_MAX; bits++) {
        uint16_t half = (uint16_t)bits, back = 0;
        dx_number number = dx_read_number(&half, DX_FLOAT16, 0);
        dx_write_number(&back, DX_FLOAT16, 0, number);
        wrong += (bits & 0x7fff) > 0x7c00 ? !isnan(number.real) : back != half;
    }
    ck_assert_int_eq(wrong, 0);
    ck_assert_double_eq(dx_read_number((uint16_t[]){0xc248}, DX_FLOAT16, 0).real, -3.140625);
    ck_assert_double_eq(dx_read_number((uint16_t[]){1}, DX_FLOAT16, 0).real, 0x1p-24);
}
END_TEST

START_TEST(slack_widens_only_where_rounding_could_matter)
{
    dx_number near_one = {.real = 1, .tolerance = 1e-6}, half = {.real = 0.5, .tolerance = 1e-6};
    ck_assert_double_eq(dx_apply_function(DX_F_FLOOR, DX_FLOAT32, &half).tolerance, 0);
    ck_assert_double_eq(dx_apply_function(DX_F_FLOOR, DX_FLOAT32, &near_one).tolerance, 1);
    ck_assert_double_eq(
        dx_apply_function(DX_F_LESS, DX_FLOAT32, (dx_number[]){half, near_one}).tolerance, 0);
    ck_assert_double_infinite(
        dx_apply_function(DX_F_LESS, DX_FLOAT32, (dx_number[]){half, half}).tolerance);
    ck_assert_double_eq_tol(
        dx_apply_function(DX_F_ADD, DX_FLOAT32, (dx_number[]){half, half}).tolerance, 2e-6, 2e-7);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, evaluates_a_group, 0, COUNT(rows));
    tcase_add_test(tests, every_half_survives_a_round_trip);
    tcase_add_test(tests, slack_widens_only_where_rounding_could_matter);
}
