#include "ir/ir.h"
#include "support/programs.h"

#include <stdio.h>

/* x has n rows, and `rows` is that number. */
#define X "x = float32[n, 4]; rows = Gather(Shape(x), 0); "
#define BODY "body={i = int64[]; go = bool[]; "
#define ROW(index) "Slice(x, Unsqueeze(" index ", [0]), Unsqueeze(Add(" index ", 1), [0]))"
#define SOMETIMES "Cast(ReduceSum(x, keepdims=0), to=9)"
#define ZEROS(size) "ConstantOfShape(Unsqueeze(" size ", [0]))"

static const program_row rows[] = {
    /* If */
    {X "If(true, then_branch={return x}, else_branch={return Transpose(x)})", "float32[n, 4]", ""},
    {X "If(Less(rows, 3), then_branch={return Concat(x, x, axis=0)}, else_branch={return x})",
     "float32[n if n >= 3 else 2*n, 4]", ""},
    {X "If(Less(rows, 3), then_branch={return 7}, else_branch={return 9})",
     "int64[] = 9 if n >= 3 else 7", ""},
    {X "If(" SOMETIMES ", then_branch={return x}, else_branch={return Gather(x, 0)})",
     "float32[...]", ""},
    {X "If(bool[c], then_branch={return x}, else_branch={return x})", "float32[n, 4]", "c == 1"},

    /* A boolean input is a symbol, and what both branches need is needed in any case. */
    {X "on = bool[1]; If(on, then_branch={return Concat(x, x, axis=0)}, else_branch={return x})",
     "float32[2*n if on == 1 else n, 4]", ""},
    {X "If(" SOMETIMES ", then_branch={return Gather([1.0, 2.0, 3.0], rows)}, else_branch={return "
       "Gather([1.0, 2.0], rows)})",
     "float32[]", "n <= 2"},

    /* A branch's facts stay inside it, and one that cannot run is ruled out. */
    {X "y = If(Less(rows, 3), then_branch={return Reshape(x, [8])}, else_branch={return [1.0]});"
       "Identity(x)",
     "float32[n, 4]", "n == 2 or n >= 3"},
    {X "y = If(" SOMETIMES ", then_branch={return Reshape(x, [8])}, else_branch={return [1.0]});"
       "Identity(x)",
     "float32[n, 4]", ""},
    {X "If(Less(rows, 3), then_branch={return MatMul(x, [1.0])}, else_branch={return x})",
     "float32[n, 4]", "n >= 3"},
    {X "If(" SOMETIMES
       ", then_branch={return MatMul(x, [1.0])}, else_branch={return MatMul(x, [1.0])})",
     "fails: neither of its branches can run", ""},
    {X "If(true, then_branch={return x, x}, else_branch={return x})",
     "fails: needs a then_branch with 0 inputs and 1 outputs", ""},

    /* Sizes that cannot be told keep their bounds, and equal ones share a symbol. */
    {X "y = If(" SOMETIMES ", then_branch={return Concat(x, x, axis=0)}, else_branch={return x});"
       "Min(Gather(Shape(y), 0), Mul(rows, 2))",
     "int64[] = $0", ""},
    {X "y = If(" SOMETIMES ", then_branch={return Concat(x, x, axis=0)}, else_branch={return x});"
       "size = Gather(Shape(y), 0); Concat(Unsqueeze(Max(size, rows), [0]), Shape(y), axis=0)",
     "int64[3] = [$0, $0, 4]", ""},
    {X "a, b = If(" SOMETIMES ", then_branch={y = NonZero(x); return y, Neg(y)},"
       "else_branch={y = NonZero(Transpose(x)); return y, y})",
     "int64[2, $0]; int64[2, $0]", ""},
    {X "y = If(true, then_branch={return NonZero(x)}, else_branch={return x});"
       "Min(Gather(Shape(y), 1), Mul(rows, 4))",
     "int64[] = $0", ""},

    /* Loop: the number of trips */
    {X "Loop(rows, true, " BODY "return go, x})", "float32[n, n, 4]", ""},
    {X "Loop(rows, _, " BODY "return false, x})", "float32[1, n, 4]", ""},
    {X "Loop(_, true, " BODY "return Less(Add(i, 1), rows), i})", "int64[n]", ""},
    {X "Loop(5, true, " BODY "return Less(Add(i, 1), rows), i})", "int64[min(n, 5)]", ""},
    {X "Loop(_, true, " BODY "return Not(Equal(Add(i, 1), rows)), i})", "int64[n]", ""},
    {X "Loop(9, true, " BODY "return And(Less(i, 3), Less(i, rows)), i})", "int64[min(n, 3) + 1]",
     ""},
    {X "j, all = Loop(9223372036854775807, true, 0, " BODY
       "j = int64[]; k = Add(j, 3); return Less(k, rows), k, j})",
     "int64[] = 3*((n + 2) // 3); int64[(n + 2) // 3]", ""},
    {X "Loop(rows, true, " BODY "return " SOMETIMES ", x})", "float32[$0, n, 4]", ""},
    {X "Loop([3], [true], body={i = int64[1]; go = bool[1]; return go, i})", "int64[3, 1]", ""},

    /* Loop: carried shapes */
    {X "Loop(rows, true, float32[m, 4], " BODY "v = float32[...]; return go, Neg(v)})",
     "float32[m, 4]", ""},
    {X "Loop(rows, true, float32[m, 4], " BODY
       "v = float32[...]; return go, Concat(v, x, axis=0)})",
     "float32[n**2 + m, 4]", ""},
    {X "Loop(Sub(rows, 3), true, x, " BODY "v = float32[...]; return go, Concat(v, x, axis=1)})",
     "float32[n, 4*max(n, 3) - 8]", ""},
    {X "j, y = Loop(_, true, 0, float32[m, 4], " BODY "j = int64[]; v = float32[...];"
       "return Less(Add(j, 1), rows), Add(j, 1), Concat(v, " ROW("j") ", axis=0)})",
     "int64[] = n; float32[m + n, 4]", ""},
    {X "Loop(rows, true, float32[1, 4], " BODY "v = float32[...]; return go, Add(v, x)})",
     "float32[n, 4]", ""},
    {X "Loop(Sub(rows, 1), true, [1.0, 2.0], " BODY
       "v = float32[...]; return go, " ZEROS("Mul(i, i)") "})",
     "float32[2 if n == 1 else n**2 - 4*n + 4]", ""},
    {X "Loop(rows, true, x, " BODY "v = float32[...]; return go, Concat(v, v, axis=0)})",
     "float32[$0, 4]", ""},
    {X "Loop(3, true, x, " BODY "v = float32[...]; return go, Concat(v, v, axis=0)})",
     "float32[8*n, 4]", ""},
    {X "Loop(rows, true, x, " BODY "v = float32[...]; return go, Unsqueeze(v, [0])})",
     "float32[...]", ""},
    {X "a, b = Loop(rows, true, x, float32[m, 4], " BODY
       "a = float32[...]; b = float32[...]; return go, b, a})",
     "float32[$0, 4]; float32[$1, 4]", ""},
    {X "y = Loop(rows, true, x, " BODY "v = float32[...]; return go, Concat(v, v, axis=0)});"
       "Min(Gather(Shape(y), 0), rows)",
     "int64[] = n", ""},

    /* One symbol stands for an unknown number of trips. */
    {X "a, b = Loop(_, true, x, float32[m, 4], " BODY "a = float32[...]; b = float32[...];"
       "return " SOMETIMES ", Pad(a, [0, 0, 1, 0]), Pad(b, [2, 0, 0, 0])})",
     "float32[$0, 4]; float32[m + 2*$0 - 2*n, 4]", ""},

    /* Loop: requirements hold only if it runs, and on its first and last trips. */
    {X "t = float32[8]; Loop(rows, true, " BODY "return go, Gather(t, i)})", "float32[n]",
     "n <= 8"},
    {X "w = float32[k]; Loop(Sub(rows, 1), true, x, " BODY
       "v = float32[...]; y = MatMul(x, w); return go, v})",
     "float32[n, 4]", "k == 4 or n == 1"},
    {X "Loop(Sub(rows, 2), true, x, " BODY "v = float32[...]; return go, MatMul(v, [1.0])})",
     "float32[n, 4]", "n <= 2"},
    {X "Loop(rows, true, x, " BODY "v = float32[...]; return go, MatMul(v, [1.0])})",
     "fails: needs 4 to equal 1", ""},

    /* With no trips, a stacked output has only what the body declares. */
    {X "Loop(Sub(rows, 1), true, " BODY "return go, Neg(x)})", "float32[...]", ""},
    {X "a, b = Loop(Sub(rows, 1), true, x, " BODY "v = float32[?, 4]; return go, v, v})",
     "float32[n, 4]; float32[n - 1, n if n >= 2 else 0, 4]", ""},
    {X "a, b = Loop(0, true, x, " BODY "v = float32[2, 4]; return go, Transpose(v), v})",
     "float32[n, 4]; float32[0, 2, 4]", ""},
    {X "Loop(rows, true, x, " BODY "return go, x})", "fails: needs a body with 3 inputs", ""},

    /* Scan */
    {"a, b = Scan(float32[d], float32[t, d], num_scan_inputs=1,"
     "body={s = float32[...]; e = float32[...]; y = Add(s, e); return y, y})",
     "float32[d]; float32[t, d]", ""},
    {"Scan(float32[2, t], float32[u, 3], num_scan_inputs=2, scan_input_axes=[-1, 0],"
     "scan_output_axes=[1], body={a = float32[...]; b = float32[...]; return Concat(a, b, "
     "axis=0)})",
     "float32[5, t]", "t == u"},
    {"opset 8; a, b = Scan(_, float32[n, d], float32[m, t, d], num_scan_inputs=1,"
     "body={s = float32[...]; e = float32[...]; y = Add(s, e); return y, y})",
     "float32[n, d]; float32[n, t, d]", "m == n"},
    {"assume t >= 0; Scan(float32[t], num_scan_inputs=1, body={e = float32[]; return e})",
     "float32[t]", "t >= 1"},
    {"Scan(float32[], num_scan_inputs=1, body={e = float32[]; return e})", "fails: out of range",
     ""},
    {"Scan(float32[t], num_scan_inputs=2, body={e = float32[]; return e})",
     "fails: num_scan_inputs does not fit", ""},
};

enum {
    MAX_PROGRAM = 8192
};

/* Loops within loops, with this statement at the bottom. Each makes n trips and carries v. */
static dx_graph *nested_loops(int depth, const char *innermost)
{
    char text[MAX_PROGRAM];
    int length = snprintf(text, sizeof text, X "v = Identity(x); ");
    for (int i = 0; i < depth; i++)
        length += snprintf(text + length, sizeof text - (size_t)length,
                           "v = Loop(rows, true, v, " BODY "v = float32[...]; ");
    length += snprintf(text + length, sizeof text - (size_t)length, "%s", innermost);
    for (int i = 0; i < depth; i++)
        length += snprintf(text + length, sizeof text - (size_t)length, "; return go, v})");
    return build_program(text);
}

static const char *show_output(dx_graph *graph)
{
    return show_value(graph, dx_block_output(dx_graph_block(graph), 0));
}

START_TEST(nested_growth_multiplies)
{
    ck_assert_str_eq(show_output(nested_loops(3, "v = Pad(v, [0, 0, 0, 1])")),
                     "float32[n, n**3 + 4]");
}
END_TEST

START_TEST(deep_nesting_takes_bounded_time)
{
    dx_graph *graph = nested_loops(30, "v = Concat(v, v, axis=1)");
    assert_contains(show_output(graph), "float32[");
    ck_assert_uint_lt(dx_analysis_rule_runs(dx_graph_analysis(graph)), 1 << 20);
}
END_TEST

START_TEST(values_inside_hold_for_every_trip)
{
    dx_graph *graph = build_program(X "Loop(3, true, x, " BODY
                                      "v = float32[...]; return go, Concat(v, v, axis=0)})");
    ck_assert_str_eq(show_output(graph), "float32[8*n, 4]");
    const dx_block *body = dx_op_get_block(dx_block_output(graph->top, 0)->op, "body");
    dx_expr size =
        dx_shape_dim(dx_analysis_get(dx_graph_analysis(graph), body->inputs.items[2]), 0);
    ck_assert_int_eq(dx_expr_get_kind(ctx, size), DX_EXPR_SYMBOL);
    ck_assert_str_ne(show(size), "n");
}
END_TEST

/* A call as the reader leaves it: an op without a rule that holds its function's body. */
static const struct {
    const char *program, *output;
} calls[] = {
    {X "my.F(x, body={a = float32[...]; return Concat(a, a, axis=0)})", "float32[2*n, 4]"},
    {X "my.F(x, body={a = float32[...]; return Shape(a)})", "int64[2] = [n, 4]"},
    {X "y = my.F(x, body={a = float32[...]; return Reshape(a, [8])}); Identity(x)",
     "float32[2, 4]"},
    {X "my.F(x, body={a = float32[...]; return my.G(a, body={b = float32[...]; return "
       "Transpose(b)})})",
     "float32[4, n]"},
    {X "y = my.F(x, body={a = float32[...]; return NonZero(a)});"
       "Max(Gather(Shape(y), 1), Mul(rows, 4))",
     "int64[] = 4*n"},
};

static void make_calls(dx_block *block)
{
    for (uint32_t i = 0; i < block->ops.count; i++) {
        dx_attribute *body = (dx_attribute *)dx_find_attribute(block->ops.items[i], "body");
        if (body) {
            body->name = DX_FUNCTION_BODY;
            make_calls(body->block);
        }
    }
}

START_TEST(call)
{
    dx_graph *graph = build_program(calls[_i].program);
    make_calls(graph->top);
    ck_assert_int_eq(dx_analysis_infer_all(dx_graph_analysis(graph)), DX_OK);
    ck_assert_str_eq(show_output(graph), calls[_i].output);
}
END_TEST

void add_tests(TCase *tests)
{
    add_program_rows(tests, rows, COUNT(rows));
    tcase_add_test(tests, nested_growth_multiplies);
    tcase_add_test(tests, deep_nesting_takes_bounded_time);
    tcase_add_test(tests, values_inside_hold_for_every_trip);
    tcase_add_loop_test(tests, call, 0, COUNT(calls));
}
