#include "support/pir_texts.h"

/* clang-format off */
#define X(dims) "^%x : tensor<" dims "f32>;"
#define G(dims) "^%g : tensor<" dims "f16>;"
#define TENSOR(value) "(%t) = pd_op.full_int_array () {dtype:int64,value:" value "};"
#define LIST(value) \
    "(%i) = pd_op.full_int_array () {dtype:int64,value:" value "}; (%l) = builtin.combine (%i);"
#define Y "; () = cf.yield (%y)"
#define BOTH "; () = cf.yield (%y, %dx)"

static const struct {
    const char *program, *ops, *results, *part;
} rows[] = {
    {X("3x4x") G("2x6x") "(%y, %s) = reshape2 (%x) {shape:[2,6]}; (%dx) = reshape2_grad (%s, %g)" BOTH,
     "%0 = full_int_array(); y = reshape(x, %0); dx = reshape_grad(x, g)",
     "float32[2, 6]; float16[3, 4]", "value:[(Int64)2,(Int64)6]"},
    {X("(n)x1x") G("(n)x") "(%y, %s) = squeeze2 (%x) {axes:[1]}; (%dx) = squeeze2_grad (%s, %g) {axes:[1]}" BOTH,
     "%0 = full_int_array(); y = squeeze(x, %0); %1 = full_int_array(); dx = squeeze_grad(x, g, %1)",
     "float32[n]; float16[n, 1]", "value:[(Int64)1]"},
    {X("(n)x") G("1x(n)x") TENSOR("[0]") "(%y, %s) = unsqueeze2 (%x, %t); (%dx) = unsqueeze2_grad (%s, %g, %t)" BOTH,
     "t = full_int_array(); y = unsqueeze(x, t); dx = unsqueeze_grad(x, g, t)",
     "float32[1, n]; float16[n]", ""},
    {X("2x3x4x") G("2x12x") "(%y, %s) = flatten_contiguous_range (%x) {start_axis:1,stop_axis:2};"
     "(%dx) = flatten_contiguous_range_grad (%s, %g)" BOTH,
     "y = flatten(x); dx = flatten_grad(x, g)", "float32[2, 12]; float16[2, 3, 4]",
     "{start_axis:(Int32)1,stop_axis:(Int32)2}"},

    /* Today's names, from when they had an XShape. In place, x keeps its shape for the gradient. */
    {X("3x4x") G("12x") TENSOR("[12]") "(%y, %s) = pd_op.reshape_ (%x, %t) {stop_gradient:[false,true]};"
     "(%dx) = pd_op.reshape_grad (%s, %g)" BOTH,
     "t = full_int_array(); y = reshape_(x, t); dx = reshape_grad(x, g)",
     "float32[12]; float16[3, 4]", "{stop_gradient:[false]}"},
    {X("3x1x") G("3x") TENSOR("[1]") "(%y, %s) = pd_op.squeeze_ (%x, %t); (%dx) = pd_op.squeeze_grad (%s, %g, %t)" BOTH,
     "t = full_int_array(); y = squeeze_(x, t); dx = squeeze_grad(x, g, t)", "float32[3]; float16[3, 1]", ""},

    {X("1x8x") TENSOR("[0]") "(%q) = pd_op.squeeze (%x, %t); (%y, %s) = pd_op.unsqueeze (%q, %t)" Y,
     "t = full_int_array(); q = squeeze(x, t); y = unsqueeze(q, t)", "float32[1, 8]", ""},

    /* A reshape takes the list, else the tensor, else the attribute. Axes prefer the tensor. */
    {X("3x4x") TENSOR("[4,3]") LIST("[12]") "(%y, %s) = reshape2 (%x, %t, %l) {shape:[2,6]}" Y,
     "i = full_int_array(); l = combine(i); y = reshape(x, l)", "float32[12]", ""},
    {X("3x4x") TENSOR("[4,3]") "(%l) = builtin.combine (); (%y) = reshape2 (%x, %t, %l) {shape:[2,6]}" Y,
     "t = full_int_array(); l = combine(); y = reshape(x, t)", "float32[4, 3]", ""},
    {X("3x4x") TENSOR("[0]") LIST("[1]") "(%y, %s) = unsqueeze2 (%x, %t, %l) {axes:[2]}" Y,
     "t = full_int_array(); i = full_int_array(); l = combine(i); y = unsqueeze(x, t)", "float32[1, 3, 4]", ""},
    {X("3x4x") LIST("[1]") "(%y, %s) = unsqueeze2 (%x, <<NULL VALUE>>, %l) {axes:[2]}" Y,
     "i = full_int_array(); l = combine(i); y = unsqueeze(x, l)", "float32[3, 1, 4]", ""},

    /* An XShape that is fed becomes x. */
    {G("2x6x") "(%s) = pd_op.data () {name:'s',shape:[0,3,4]} : () -> tensor<0x3x4xf32>;"
     "(%y) = reshape2_grad (%s, %g)" Y,
     "s = data(); y = reshape_grad(s, g)", "float16[3, 4]", "shape:[3,4]} : () -> builtin.tensor<3x4xf32>"},
    {G("3x") "^kw:%kwarg_s : tensor<0x3x1xf32>; (%y) = squeeze2_grad (%kwarg_s, %g) {axes:[1]}" Y,
     "%0 = full_int_array(); y = squeeze_grad(s, g, %0)", "float16[3, 1]", "(builtin.tensor<3x1xf32>,"},
    {G("3x") "^kw:%kwarg_s : tensor<0x3x1xf32>;" LIST("[1]") "(%y) = squeeze2_grad (%kwarg_s, %g, <<NULL VALUE>>, %l) {axes:[0]}" Y,
     "i = full_int_array(); l = combine(i); y = squeeze_grad(s, g, l)", "float16[3, 1]", ""},
    {G("3x") "^kw:%kwarg_s : tensor<0x3x1xf32>;" TENSOR("[1]") LIST("[0]") "(%y) = squeeze2_grad (%kwarg_s, %g, %t, %l)" Y,
     "t = full_int_array(); i = full_int_array(); l = combine(i); y = squeeze_grad(s, g, t)", "float16[3, 1]", ""},
    {X("3x4x") G("3x4x") "(%y) = reshape2_grad_grad (%x, %g)" Y, "y = reshape_double_grad(x, g)", "float16[3, 4]", ""},

    /* Something else reads it. */
    {X("3x4x") "(%z, %s) = reshape2 (%x) {shape:[12]}; (%y) = pd_op.shape64 (%s)" Y,
     "z, s = reshape2(x); y = shape64(s)", "int64[3] = [0, 3, 4]", ""},
};
/* clang-format on */

START_TEST(rewrites)
{
    dx_graph *graph = build_pir(rows[_i].program);
    apply_pass(graph, dx_pass_remove_xshape);
    ck_assert_str_eq(outline(graph), rows[_i].ops);
    ck_assert_str_eq(show_outputs(graph), rows[_i].results);
    assert_contains(print_pir(graph), rows[_i].part);
}
END_TEST

START_TEST(saves_x_for_the_backward_program)
{
    dx_graph *graph = build_pir(X("3x4x") "(%y, %s) = reshape2 (%x) {shape:[12]};"
                                          "() = builtin.shadow_output (%s) {output_name:'kept'}");
    ck_assert_str_eq(show_outputs(graph), "float32[0, 3, 4]");
    assert_succeeds(dx_pass_remove_xshape(dx_graph_analysis(graph)));
    ck_assert_str_eq(outline(graph), "%0 = full_int_array(); y = reshape(x, %0); shadow_output(x)");
    ck_assert_str_eq(show_outputs(graph), "float32[3, 4]");
}
END_TEST

START_TEST(upgrades_what_the_builder_made)
{
    dx_graph *graph = build_program("y, s = squeeze2(float32[1, n], axes=[0]); "
                                    "squeeze2_grad(s, y, axes=[0])");
    apply_pass(graph, dx_pass_remove_xshape);
    ck_assert_str_eq(show_op_types(graph), "pd_op.full_int_array pd_op.squeeze "
                                           "pd_op.full_int_array pd_op.squeeze_grad");
    ck_assert_str_eq(show_outputs(graph), "float32[1, n]");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, rewrites, 0, sizeof rows / sizeof *rows);
    tcase_add_test(tests, saves_x_for_the_backward_program);
    tcase_add_test(tests, upgrades_what_the_builder_made);
}
