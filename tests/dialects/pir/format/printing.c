#include "base/text.h"
#include "support/pir_texts.h"

/* clang-format off */
#define PROGRAM(lines) "{;    " lines ";};"
#define ATTRIBUTES(list) PROGRAM("() = 'a.b' () {" list "} : () -> ")
#define TYPE(type) PROGRAM("(%0) = 'a.b' () {} : () -> " type)
#define B "builtin.tensor<b>"

/* Each prints as it stands. */
static const char *const texts[] = {
    forward_program,
    backward_program,
    "{;};",
    ATTRIBUTES("a:(Int32)1,b:(Int64)-9223372036854775808,c:(Index)2,d:[true,false],e:[]"),
    ATTRIBUTES("a:(Float)1e-05,b:(Double)0.30000000000000004,c:[(Float)-inf,(Float)nan]"),
    ATTRIBUTES("a:1,b:[1.0,2.5],c:1e+20"),
    ATTRIBUTES("a:(pd_op.DataType)Undefined,b:(pd_op.DataLayout)NCHW,c:(pd_op.Place)Place(gpu:0)"),
    ATTRIBUTES("a:'q\\'\\x5c\\x0a\\x1b\\xff',b:['',','],'c d':(TensorName)'w'"),
    ATTRIBUTES("a:(pd_dist.Mesh){shape:[2,2],names:['x,}']},b:[[1],[2]],c:[(Int32)1,'x'],d:<#AttrNull>"),
    TYPE("builtin.tensor<-1x0x3xbf16>"),
    TYPE("vec[builtin.tensor<f32>,vec[],<<NULL TYPE>>]"),
    TYPE("pd_op.tensor_array<i64>"),
    TYPE("pd_op.selectedrows<3x4xf32>"),
    TYPE("builtin.tensor<2xindex>"),
    TYPE("cf.stack"),
    TYPE("optional sequence<(2*n + 1)xuint16>"),
    PROGRAM("^kw:%kwarg_unused : " B ", %'kwarg_a b' : builtin.tensor<*x?>"),
    PROGRAM("(%0) = 'cinn_op.group' [id:5] () -> " B " {;"
            "        (%1) = 'a.b' [id:6] () {} : () -> " B ";"
            "        () = 'cf.yield' (%1) {} : (" B ") -> ;"
            "    };"
            "    () = 'cinn_op.fusion' [id:8] () ->  {;"
            "        () = 'cf.yield' () {} : () -> ;"
            "    }"),
    PROGRAM("^kw:%kwarg_c;"
            "    (%0) = 'pd_op.while' (cond=%kwarg_c, inputs=%kwarg_c) {;"
            "    ^%arg_0;"
            "        () = 'cf.yield' (%kwarg_c, %arg_0) {} : (" B ", " B ") -> ;"
            "    };"
            "    (%1) = 'pd_op.if' (%0) {} -> " B " {;"
            "        () = 'cf.yield' (%0) {} : (" B ") -> ;"
            "    } else {;"
            "        () = 'cf.yield' (<<NULL VALUE>>) {} : (<<NULL TYPE>>) -> ;"
            "    }"),
    PROGRAM("^opset:'' 17;    (<<NULL VALUE>>, %h) = 'GRU' () {} : () -> ?, ?"),
    /* In ONNX a use may come first. */
    PROGRAM("^opset:'' 17;"
            "    (%b) = 'Neg' [name:'/m/Neg'] [opset:13] (%a) {} : (?) -> ?;"
            "    (%a) = 'Constant' () {value:(Tensor)builtin.tensor<2xf32> = [0.1,-2]} : () -> ?"),
};

static const char *const onnx_programs[] = {
    "opset 13; x = float32[batch, 2*n]; m = float32[n]; a, b = Split(x, axis=1);"
    "Reshape(a, Concat(Shape(b), [1], axis=0))",
    "opset 11; Unsqueeze(Resize(float32[1, 3, h, w], _, [1.0, 1.0, 2.0, 2.0], mode='nearest'), axes=[0])",
    "opset 17; x = float32[n]; If(Greater(Size(x), 3), then_branch={return Concat(x, x, axis=0)},"
    "else_branch={return x})",
    "opset 17; Loop(Size(float32[n]), true, body={i = int64[]; c = bool[]; return c, i})",
    "ConstantOfShape(Shape(float32[n]), value=tensor(int32([7])))",
};
/* clang-format on */

START_TEST(prints_what_it_read)
{
    dx_graph *graph = try_reading_pir(texts[_i], 0);
    ck_assert_msg(graph, "%s", dx_context_message(ctx));
    ck_assert_str_eq(print_pir(graph), unabridged(texts[_i]));
}
END_TEST

START_TEST(onnx_reads_back_with_the_same_shapes)
{
    dx_graph *graph = build_program(onnx_programs[_i]);
    const char *text = print_pir(graph), *shapes = show_outputs(graph);
    switch_context();
    dx_graph *again = keep_graph(dx_pir_read_bytes(ctx, text, strlen(text), 0));
    ck_assert_str_eq(print_pir(again), text);
    ck_assert_str_eq(show_outputs(again), shapes);
}
END_TEST

START_TEST(prints_shapes_and_data)
{
    dx_graph *graph = build_pir("^%x : tensor<(n)x4xf32>; (%0) = pd_op.shape64 (%x);"
                                "(%1, %2) = reshape2 (%x) {shape:[-1]}");
    ck_assert(!dx_analysis_has(dx_graph_analysis(graph), dx_graph_find_value(graph, "%0")));
    const char *text = keep_text(dx_pir_print(graph, dx_print_shapes, NULL));
    assert_contains(text, " -> ? // int64[2] = [n, 4]\n");
    assert_contains(text, " -> ?, ? // float32[4*n], float32[0, n, 4]\n");
    ck_assert_str_eq(print_pir(keep_graph(dx_pir_read_bytes(ctx, text, strlen(text), 0))),
                     print_pir(graph));
}
END_TEST

START_TEST(fails_to_print_shapes_that_cannot_be)
{
    dx_graph *graph = build_program("Add(float32[2], float32[3])");
    ck_assert_ptr_null(dx_pir_print(graph, dx_print_shapes, NULL));
    ck_assert_int_eq(dx_context_status(ctx), DX_ERROR_CONTRADICTION);
    assert_contains(print_pir(graph), "\"Add\"");
}
END_TEST

static void count_ops(dx_printer *printer, const dx_op *op, void *count)
{
    ++*(int *)count;
    dx_printer_put(printer, dx_op_type(op));
    dx_printer_put(printer, "\n");
}

START_TEST(calls_a_hook_for_each_op)
{
    int count = 0;
    dx_graph *graph = build_pir("() = cinn_op.group () {; () = a.b (); }");
    const char *text = keep_text(dx_pir_print(graph, count_ops, &count));
    ck_assert_int_eq(count, 2);
    assert_contains(text, "->  // a.b\\x0a\n");
    assert_contains(text, "} // cinn_op.group\\x0a\n");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, prints_what_it_read, 0, DX_COUNT(texts));
    tcase_add_loop_test(tests, onnx_reads_back_with_the_same_shapes, 0, DX_COUNT(onnx_programs));
    tcase_add_test(tests, prints_shapes_and_data);
    tcase_add_test(tests, fails_to_print_shapes_that_cannot_be);
    tcase_add_test(tests, calls_a_hook_for_each_op);
}
