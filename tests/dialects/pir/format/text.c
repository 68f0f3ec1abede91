#include "dialects/pir/format/pir.h"
#include "support/pir_texts.h"

static const char *two_programs(void)
{
    dx_text log = {.ctx = ctx};
    dx_text_format(&log,
                   "flags = {; 'a': 1;};ForwardProgram is :;%sBackwardProgram is:;%sdone (%%s)",
                   forward_program, backward_program);
    return keep_text(dx_text_finish(&log));
}

START_TEST(reads_inputs_and_outputs)
{
    dx_graph *forward = try_reading_pir(forward_program, 0);
    ck_assert_str_eq(
        outline(forward),
        "_jst.0.x.0 = data(); middle_0 = full(); middle_1 = scale(_jst.0.x.0, middle_0)"
        "; %3 = full_int_array(); output_0 = reshape(middle_1, %3); "
        "shadow_output(middle_0); shadow_output(middle_1); shadow_output(output_0)");
    ck_assert_uint_eq(dx_block_input_count(dx_graph_block(forward)), 1);
    ck_assert_ptr_null(dx_value_op(dx_block_input(dx_graph_block(forward), 0)));
    ck_assert_str_eq(show_outputs(forward), "float32[1]; float32[3, 4]; float32[2, 6]");

    dx_graph *backward = try_reading_pir(backward_program, 0);
    ck_assert_uint_eq(dx_block_input_count(dx_graph_block(backward)), 3);
    ck_assert_str_eq(show_value(backward, dx_graph_find_value(backward, "output_grad_0")),
                     "float32[2, 6]");
    ck_assert_str_eq(show_outputs(backward), "float32[3, 4]");
}
END_TEST

START_TEST(gives_each_dynamic_dim_a_symbol)
{
    dx_graph *graph = build_pir("(%0) = 'pd_op.feed' () {name:'x'} : () -> tensor<-1x-1x4xf16>;"
                                "(%1) = 'pd_op.fetch' (%0) {name:'y'}");
    ck_assert_str_eq(show_outputs(graph), "float16[x_dim0, x_dim1, 4]");
}
END_TEST

START_TEST(picks_a_program)
{
    const char *forward = unabridged(forward_program), *backward = unabridged(backward_program);
    ck_assert_str_eq(print_pir(try_reading_pir(two_programs(), 0)), forward);
    ck_assert_str_eq(print_pir(try_reading_pir(two_programs(), 1)), backward);
    ck_assert_str_eq(print_pir(try_reading_pir(two_programs(), -1)), backward);
    ck_assert_ptr_null(try_reading_pir(two_programs(), 2));
    assert_contains(dx_context_message(ctx), "only 2 programs");
}
END_TEST

static const char *const decorations[][2] = {
    {"", "\r;"},
    {"I1225 14:31:57.431025 17243 run_program.cc:88] ", ";"},
    {"2025-01-01T00:00:00Z [rank0]: ", "  \r;step {3} of 8 (50%);"},
    {"> ", ";;"},
};

START_TEST(reads_from_a_log)
{
    dx_text log = {.ctx = ctx};
    dx_text_put(&log, "\xef\xbb\xbf");
    for (const char *line = backward_program; *line; line = strchr(line, ';') + 1)
        dx_text_format(&log, "%s%.*s%s", decorations[_i][0], (int)strcspn(line, ";"), line,
                       decorations[_i][1]);
    ck_assert_str_eq(print_pir(try_reading_pir(keep_text(dx_text_finish(&log)), 0)),
                     unabridged(backward_program));
}
END_TEST

/* clang-format off */
static const struct {
    const char *program, *ops;
} forms[] = {
    {"^kw:;    %kwarg_a {stop_gradient:true};    %kwarg_b {};(%0) = 'pd_op.add' (%kwarg_a, %kwarg_b) {}",
     "%0 = add(a, b)"},
    {"^%c; (%0) = 'pd_op.if' (%c) {stop_gradient:[false]} -> tensor<b> {; () = 'cf.yield' (%c) {} : (tensor<b>) -> ;"
     "} else {; () = 'cf.yield' (<<NULL VALUE>>) {} : (<<NULL TYPE>>) -> ; }",
     "%0 = if(c) { yield(c) } { yield() }"},
    {"^%c; (%0) = 'pd_op.while' (cond=%c, inputs=%c) { ; ^%arg_0 {}; () = 'cf.yield' (%c, %arg_0) {}; }",
     "%0 = while(c, c) { yield(c, %arg_0) }"},
    {"(%0) = cinn_op.group [id:7] () -> pd_op.tensor<4xf32> {; (%1) = 'a.b' (); () = 'cf.yield' (%1); }",
     "%0 = group() { %1 = b(); yield(%1) }"},
    {"() = 'cinn_op.fusion' [id:7] () ->  {; } { () }\t(op_7)", "fusion() { yield() }"},
    {"() = 'a.regions' () {} : () -> ; {; }; {; }; () = 'a.b' ()", "regions() { yield() } { yield() }; b()"},
    {"(%0) = 'a.b' (<<NULL VALUE>>) {} : (<<NULL TYPE>>) -> tensor<2xf32> { (shape[2], data[NULL]) }", "%0 = b(_)"},
};

static const struct {
    const char *text, *message;
} errors[] = {
    {"(%0) = 'a.b' ()", "no PIR program found"},
    {"{;(%0) = 'a.b' (%1);}", "line 2, column 15: %1 is not defined here"},
    {"{;(%0) = 'a.b' (%0);}", "line 2, column 15: %0 is not defined here"},
    {"{;(%0) = 'a.b' ();(%0) = 'a.b' ();}", "line 3, column 2: %0 is defined twice"},
    {"{;() = 'a.g' () {;(%0) = 'a.b' ();};() = 'a.b' (%0);}", "line 5, column 13: %0 is not defined"},
    {"{;(%0) = 'a.g' () {;() = cf.yield (%0);};}", "line 3, column 16: %0 is not defined"},
    {"{;(%0) = 'a.b' ()", "expected an op, or the '}' for line 1"},
    {"{;(%0) = 'a.b' () {x:1;}", "line 2, column 21: expected ',' or '}'"},
    {"{;(%0) = 'a.b' () {} : ();}", "line 2, column 24: expected '->'"},
    {"{;(%0) = 'a.b' () {} : () -> tensor<3x;}", "expected '>'"},
    {"{;(%0, %1) = 'a.b' () -> tensor<f32>;}", "expected ','"},
    {"{;(%0) = 'a.b' () : (tensor<f32>) -> ?;}", "expected 0 operand types"},
    {"{;(%0) = 'a.b' () -> tensor<99999999999999999999xf32>;}", "at most 64 bits"},
    {"{;(%0) = 'a.b' () -> tensor<(n +)xf32>;}", "line 2, column"},
    {"{;(%0, %1;}", "line 2, column 8: expected ',' or ')'"},
    {"{;(%0) = 'pd_op.data' () -> tensor<f32>;}", "line 2, column 1: an input needs a name"},
    {"{;^const:%k : tensor<2xi64> = [1];}", "expected 2 elements"},
};
/* clang-format on */

START_TEST(reads_each_form)
{
    ck_assert_str_eq(outline(build_pir(forms[_i].program)), forms[_i].ops);
}
END_TEST

START_TEST(says_what_is_wrong)
{
    ck_assert_ptr_null(try_reading_pir(errors[_i].text, 0));
    ck_assert_int_eq(dx_context_status(ctx), DX_ERROR_FORMAT);
    assert_contains(dx_context_message(ctx), errors[_i].message);
}
END_TEST

START_TEST(reads_attributes)
{
    const dx_op *op = dx_block_op(
        dx_graph_block(build_pir("() = a.b () {i:(Int32)-3,b:true,a:(pd_op.IntArray)[1,-1],"
                                 "d:(pd_op.DataType)int64,e:float16,f:(Float)0.1,m:[1,2.5],"
                                 "s:'x,\\'}',p:Place(gpu:1)}")),
        0);
    ck_assert_int_eq(*dx_op_get_ints(op, "i", NULL), -3);
    ck_assert_int_eq(*dx_op_get_ints(op, "b", NULL), 1);
    ck_assert_int_eq(dx_op_get_ints(op, "a", NULL)[1], -1);
    ck_assert_int_eq(*dx_op_get_ints(op, "d", NULL), DX_INT64);
    ck_assert_int_eq(*dx_op_get_ints(op, "e", NULL), DX_FLOAT16);
    ck_assert(*dx_op_get_floats(op, "f", NULL) == 0.1F);
    ck_assert(dx_op_get_floats(op, "m", NULL)[0] == 1 && dx_op_get_floats(op, "m", NULL)[1] == 2.5);
    ck_assert_str_eq(dx_op_get_string(op, "s"), "x,\"}");
    ck_assert_str_eq(dx_op_get_string(op, "p"), "gpu:1");
}
END_TEST

START_TEST(takes_an_untagged_integer_as_a_float)
{
    dx_graph *graph = build_pir("(%0) = Constant () {value_floats:[2]}; (%1) = Cast (%0) {to:7};"
                                "() = cf.yield (%1)");
    ck_assert_str_eq(show_outputs(graph), "int64[1] = [2]");
}
END_TEST

START_TEST(believes_the_items_of_a_vec)
{
    dx_graph *graph = build_pir("(%0) = a.b () -> vec[tensor<2xf32>,tensor<3x4xi64>];"
                                "(%1, %2) = builtin.split (%0); () = cf.yield (%1, %2)");
    ck_assert_str_eq(show_outputs(graph), "float32[2]; int64[3, 4]");
}
END_TEST

START_TEST(limits_nesting)
{
    dx_text text = {.ctx = ctx};
    dx_text_put(&text, "{;");
    for (int i = 0; i <= DX_MAX_NESTING; i++)
        dx_text_put(&text, "() = cinn_op.group () {;");
    ck_assert_ptr_null(try_reading_pir(keep_text(dx_text_finish(&text)), 0));
    ck_assert_int_eq(dx_context_status(ctx), DX_ERROR_LIMIT);
    assert_contains(dx_context_message(ctx), "line 34: ");
}
END_TEST

/* Whatever can still be read prints as something that can. */
START_TEST(survives_damage)
{
    static const char signs[] = "%(){}[]<>,:\"^\\x-0 \n";
    seed_random(1);
    for (int round = 0; round < rounds(2000); round++) {
        char *text = strdup(unabridged(round % 2 ? forward_program : backward_program));
        int64_t size = (int64_t)strlen(text);
        for (int i = 0; i < 2; i++)
            text[random_between(0, size - 1)] = signs[random_between(0, sizeof signs - 1)];
        dx_graph *graph = dx_pir_read_bytes(ctx, text, (size_t)size, 0);
        if (graph) {
            const char *printed = print_pir(keep_graph(graph));
            dx_graph *again = dx_pir_read_bytes(ctx, printed, strlen(printed), 0);
            ck_assert_msg(again, "%s\n%s", dx_context_message(ctx), printed);
            ck_assert_str_eq(print_pir(keep_graph(again)), printed);
        } else {
            ck_assert_int_eq(dx_context_status(ctx), DX_ERROR_FORMAT);
        }
        free(text);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, reads_inputs_and_outputs);
    tcase_add_test(tests, gives_each_dynamic_dim_a_symbol);
    tcase_add_test(tests, picks_a_program);
    tcase_add_loop_test(tests, reads_from_a_log, 0, DX_COUNT(decorations));
    tcase_add_loop_test(tests, reads_each_form, 0, DX_COUNT(forms));
    tcase_add_loop_test(tests, says_what_is_wrong, 0, DX_COUNT(errors));
    tcase_add_test(tests, reads_attributes);
    tcase_add_test(tests, takes_an_untagged_integer_as_a_float);
    tcase_add_test(tests, believes_the_items_of_a_vec);
    tcase_add_test(tests, limits_nesting);
    tcase_add_test(tests, survives_damage);
}
