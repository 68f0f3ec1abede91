#include "ir/rewrite.h"
#include "support/pir_texts.h"

/* clang-format off */
/* An input x, and a buffer a that the program owns. */
#define A "^%x : tensor<(n)x4xf32>, %c : tensor<b>; (%a) = pd_op.exp (%x);"
#define FLAT(result, operand) "(" result ") = pd_op.flatten (" operand ") {start_axis:0,stop_axis:1};"
#define RELU(operand) "(%y) = pd_op.relu (" operand ");"
#define LOOP "(%r) = pd_op.while (cond=%c, inputs=%a) {; ^%i; (%on) = pd_op.any (%i); () = cf.yield (%on, %i); };"
#define Y "() = cf.yield (%y)"

static const struct {
    const char *program, *in_place;
} rows[] = {
    {A RELU("%a") Y, "y"},
    {A "(%b) = pd_op.tanh (%a);" RELU("%b") Y, "b y"},
    {A FLAT("%v", "%a") RELU("%v") Y, "v y"},

    /* Inputs and parameters, and their views. */
    {A RELU("%x") Y, ""},
    {A FLAT("%v", "%x") RELU("%v") Y, ""},
    {A "(%v) = pd_op.transpose (%x) {perm:[1,0]};" RELU("%v") Y, ""},
    {A "(%l) = builtin.combine (%x); (%v) = builtin.split (%l);" RELU("%v") Y, ""},
    {"(%x) = pd_op.data () {name:'x'} : () -> tensor<2x4xf32>;" FLAT("%v", "%x") RELU("%v") Y, ""},
    {"(%w) = builtin.parameter () : () -> tensor<2x4xf32>;" FLAT("%v", "%w") RELU("%v") Y, ""},
    {A "(%b) = pd_op.exp (%x) {persistable:[true]};" RELU("%b") Y, ""},
    {A "^%k : tensor<4xf32>; (%b, %mean) = pd_op.batch_norm_ (%a, %k, %k, %k, %k);" RELU("%b") "(%z) = pd_op.relu (%mean);" Y, "b y"},

    /* Later readers. */
    {A RELU("%a") "() = cf.yield (%y, %a)", ""},
    {A RELU("%a") "(%z) = pd_op.tanh (%a); () = cf.yield (%y, %z)", "z"},
    {A FLAT("%v", "%a") RELU("%a") "() = cf.yield (%y, %v)", ""},
    {A FLAT("%v", "%a") RELU("%v") "() = cf.yield (%y, %a)", ""},
    {A "() = builtin.shadow_output (%a) {output_name:'early'};" RELU("%a") Y, ""},
    {A "(%u) = my.unknown (%a);" RELU("%a") Y, ""},
    {A RELU("%a") "(%s) = pd_op.shape64 (%a); () = cf.yield (%y, %s)", "y"},

    /* Sizes and dtypes. */
    {A "^%k : tensor<4xf32>; (%y) = pd_op.add (%a, %k);" Y, "y"},
    {A "^%k : tensor<(m)x4xf32>; (%y) = pd_op.add (%a, %k);" Y, ""},
    {A "^%k : tensor<2x1x1xf32>; (%y) = pd_op.add (%a, %k);" Y, ""},
    {"^%i : tensor<4xi32>; (%a) = pd_op.abs (%i); (%y) = pd_op.sqrt (%a);" Y, ""},
    {"^%x : tensor<4x4xf32>; (%a) = pd_op.exp (%x); (%t) = pd_op.transpose (%a) {perm:[1,0]};"
     "(%y) = pd_op.add (%a, %t);" Y, ""},

    /* Regions. A loop would read `a` again on its next trip. */
    {A "(%r) = pd_op.while (cond=%c, inputs=%x) {; ^%i; (%b) = pd_op.tanh (%a); (%d) = pd_op.tanh (%i);"
     "(%y) = pd_op.add (%b, %d); () = cf.yield (%c, %y); }", "y"},
    {A "(%r) = pd_op.if (%c) {; () = cf.yield (%x); } else {; () = cf.yield (%a); };" RELU("%r") Y, ""},
    {A RELU("%a") "(%r) = pd_op.if (%c) {; () = cf.yield (%y); } else {; () = cf.yield (%a); }", ""},

    /* Nothing orders a write to `a` after the ops that read it under the name r. */
    {A "(%r) = pd_op.if (%c) {; () = cf.yield (%a); } else {; (%b) = pd_op.sin (%a); () = cf.yield (%b); };"
     "(%z) = pd_op.tanh (%r);" RELU("%a") "() = cf.yield (%y, %z)", ""},
    {A "(%r, %t) = pd_op.if (%c) {; (%b) = pd_op.sin (%x); () = cf.yield (%b, %b); } else {; (%d) = pd_op.cos (%x);"
     "(%e) = pd_op.exp (%x); () = cf.yield (%d, %e); };" RELU("%r") Y, ""},
    {A "(%r) = pd_op.if (%c) {; (%b) = pd_op.sin (%x); () = cf.yield (%b); } else {; (%d) = pd_op.cos (%x);"
     "() = cf.yield (%d); };" RELU("%r") Y, "y"},

    /* If y came to wait for the loop, the loop would free `a`. After y, ops may wait again. */
    {A LOOP RELU("%a") "() = cf.yield (%y, %r)", ""},
    {A "(%b) = pd_op.sin (%x); (%k) = pd_op.cos (%x);" LOOP "(%u) = pd_op.add (%k, %r); (%v) = pd_op.tanh (%k);"
     "(%y) = pd_op.maximum (%v, %a); (%z) = pd_op.tanh (%b); () = cf.yield (%u, %y, %z)", "z"},
};
/* clang-format on */

static void note_in_place(void *names, dx_op *op)
{
    dx_text *out = names;
    if (op->def->type[strlen(op->def->type) - 1] == '_')
        dx_text_format(out, "%s%s", out->bytes.count ? " " : "", op->results[0].name);
}

static const char *made_in_place(dx_graph *graph)
{
    dx_text names = {.ctx = ctx};
    dx_visit_ops(dx_graph_block(graph), note_in_place, &names);
    return keep_text(dx_text_finish(&names));
}

static dx_status without_hints(dx_analysis *analysis)
{
    return dx_pass_inplace(analysis, NULL, 0, NULL);
}

START_TEST(rewrites)
{
    dx_graph *graph = build_pir(rows[_i].program);
    apply_pass(graph, without_hints);
    ck_assert_str_eq(made_in_place(graph), rows[_i].in_place);
}
END_TEST

#define SAVED(name) "^kw:%kwarg_" name " : tensor<3x4xf32>, %kwarg_g : tensor<3x4xf32>;"

static const struct {
    const char *no_need_buffer, *backward, *in_place;
} training_rows[] = {
    {NULL, NULL, ""},
    {"middle_1", NULL, "output_0"},
    {"middle_0", NULL, ""},
    {NULL, backward_program, "output_0"},
    {NULL, "{;" SAVED("middle_1") "(%0) = pd_op.multiply (%kwarg_middle_1, %kwarg_g);}", ""},
    {NULL, "{;" SAVED("middle_1") "(%0) = pd_op.reshape_grad (%kwarg_g, %kwarg_middle_1);}", ""},
    {NULL, "{;" SAVED("other") "}", ""},
};

START_TEST(minds_the_backward_program)
{
    const char *name = training_rows[_i].no_need_buffer, *text = training_rows[_i].backward;
    dx_graph *graph = try_reading_pir(forward_program, 0);
    dx_graph *backward = text ? try_reading_pir(text, 0) : NULL;
    ck_assert(!text || backward);
    assert_succeeds(dx_pass_inplace(dx_graph_analysis(graph), &name, name != NULL, backward));
    ck_assert_str_eq(made_in_place(graph), training_rows[_i].in_place);
    ck_assert_int_eq(strstr(print_pir(graph), "\"pd_op.reshape_\" [id:37] (%2, %3)") != NULL,
                     *training_rows[_i].in_place != '\0');
    ck_assert_str_eq(show_outputs(graph), "float32[1]; float32[3, 4]; float32[2, 6]");
}
END_TEST

START_TEST(keeps_the_users_outputs)
{
    dx_graph *graph =
        build_pir(A RELU("%a") "() = builtin.shadow_output (%a) {output_name:'output_0'}");
    dx_graph *backward = build_pir(SAVED("output_0") "(%0) = pd_op.shape64 (%kwarg_output_0)");
    assert_succeeds(dx_pass_inplace(dx_graph_analysis(graph), NULL, 0, backward));
    ck_assert_str_eq(made_in_place(graph), "");

    const char *name = "middle_9";
    ck_assert_int_eq(dx_pass_inplace(dx_graph_analysis(graph), &name, 1, NULL), DX_ERROR_ARGUMENT);
    assert_contains(dx_context_message(ctx), "no output 'middle_9'");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, rewrites, 0, sizeof rows / sizeof *rows);
    tcase_add_loop_test(tests, minds_the_backward_program, 0,
                        sizeof training_rows / sizeof *training_rows);
    tcase_add_test(tests, keeps_the_users_outputs);
}
