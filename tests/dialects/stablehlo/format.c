#include "base/text.h"
#include "support/mlir_texts.h"
#include "support/pir_texts.h"
#include "support/protos.h"

/* clang-format off */
#define MAIN(body) "'func.func'() <{sym_name = 'main'}> ({^bb0(%arg3: $?xf32>): " body "}) => ()"
#define RETURN(values) " 'func.return'(" values ") => ()"
#define FUNCTION(name, body) \
    " 'func.func'() <{sym_name = '" name "', sym_visibility = 'private'}> ({" body "}) => ()"
#define CALL(name) "%0 = 'func.call'(%arg3) <{callee = @" name "}> => $?xf32>" RETURN("%0")
#define DOUBLING "^bb0(%arg3: $?xf32>): %0 = '.concatenate'(%arg3, %arg3) <{dimension = 0}> => $?xf32>" RETURN("%0")
#define WITH(attributes) MAIN("%0 = '.abs'(%arg3) {" attributes "} => $?xf32>" RETURN("%0"))

static const struct {
    const char *text, *outputs;
} good[] = {
    {MAIN(RETURN("%arg3")), "float32[arg3_dim0]"},
    {"'builtin.module'() ({^bb0: " MAIN(CALL("f")) FUNCTION("f", DOUBLING) "}) {a.b = true} => ()", "float32[2*arg3_dim0]"},
    {FUNCTION("a b", DOUBLING) MAIN(CALL("'a b'")), "float32[2*arg3_dim0]"},
    {"'func.func'() ({" DOUBLING "}) {sym_name = 'only'} => ()", "float32[2*arg3_dim0]"},
    {MAIN("%0 = '.composite'(%arg3) <{decomposition = @f}> => $?xf32>" RETURN("%0")) FUNCTION("f", DOUBLING), "float32[2*arg3_dim0]"},
    {MAIN("%a, %b:2 = '.optimization_barrier'(%arg3, %arg3, %arg3) => ($?xf32>, $?xf32>, $3xf32>)" RETURN("%b#1, %a#0")),
     "float32[3]; float32[3]"},
    /* A byte order mark, CRLF, comments with brackets and quotes, locations and resources. */
    {"\xef\xbb\xbf// it's (open\r\n#loc1 = loc('a}.py':1:2)\r\n!t = i32\r\n'builtin.module'() ({ // }\r\n"
     "'func.func'() <{sym_name = 'main'}> ({\r\n^bb0(%arg3: $?xf32> loc(#loc1)):\r\n  // '\r\n"
     "%0 = '.abs'(%arg3)\r\n  => $?xf32> loc(fused[#loc1, 'x)'])\r\n" RETURN("%0") " loc(unknown)}) => () loc(#loc1)\r\n"
     "}) => ()\r\n#loc2 = loc(unknown)\r\n{-# dialect_resources: {} #-}", "float32[arg3_dim0]"},
    {WITH("a = [[1], 'x'], b = affine_map<(d0) -> (d0)>, c = {d = {e}}, f = #x<y>, g = 'a\\\\\\22\\n', h = 0x7FC00000 : f32,"
          "i = dense_resource<w> : $2xi32>, j = @a::@b, k = array<i64>, l = #a.b<>, m = #a.b<@c, [d]>, n = dense<(1, 2)> : $complex<f32>>"),
     "float32[arg3_dim0]"},
    {MAIN("%0 = '.constant'() <{value = dense<[true, false]> : $2xi1>}> => $2xi1> "
          "%1 = '.constant'() <{value = dense<-2.5> : $f64>}> => $f64> %2 = '.convert'(%1) => $i32> "
          "%3 = '.constant'() <{value = dense<0x40400000> : $f32>}> => $f32> %4 = '.convert'(%3) => $i32> "
          "%5 = '.constant'() <{value = dense<[1, 2]> : $3xi32>}> => $3xi32>" RETURN("%0, %2, %4, %5")),
     "bool[2] = [True, False]; int32[] = -2; int32[] = 3; int32[3]"},
    /* Neither a declaration nor a recursive call has a body to infer. */
    {MAIN(CALL("f")) FUNCTION("f", ""), "float32[n1_0]"},
    {MAIN(CALL("main")), "float32[n1_0]"},
};

static const struct {
    const char *text, *message;
} bad[] = {
    {"module {\n}", "line 1, column 1: this op is in MLIR's custom form; convert it with: python -m dimex.mlir"},
    {MAIN("\n%0 = stablehlo.abs %arg3"), "line 2, column 6: this op is in MLIR's custom form"},
    {"ML\xefR", "bytecode; convert it with"},
    {"", "no function 'main', and 0 public ones"},
    {MAIN(RETURN("%1")), "%1 is not defined here"},
    {MAIN(RETURN("%arg3#1")), "%arg3 is not defined here"},
    {MAIN("%arg3 = '.abs'(%arg3) => $?xf32>"), "%arg3 is defined twice"},
    {MAIN("%0:0 = '.abs'(%arg3) => ()"), "expected from 1 to"},
    {MAIN("%0:99999 = '.abs'(%arg3) => ()"), "expected a number up to"},
    {MAIN("%0 = '.abs'(%arg3) => ()"), "expected 1 result types"},
    {MAIN("%0 = '.abs'(%arg3) => $??xf32>"), "expected a size"},
    {MAIN("%0 = '.abs'(%arg3) => $?x>"), "expected a type"},
    {MAIN("'cf.br'() [^bb1] => ()"), "branches between blocks"},
    {MAIN(RETURN("") " ^bb1:"), "several blocks"},
    {MAIN(CALL("g")), "no function @g"},
    {MAIN(CALL("f")) FUNCTION("f", RETURN("")), "does not fit the function @f"},
    {MAIN("") MAIN(""), "a name of its own"},
    {WITH("a = dense<1> : $?xi32>"), "static sizes"},
    {WITH("a = , b"), "expected an attribute"},
    {WITH("= 1"), "expected an attribute's name"},
    {WITH("a = 'b\n'"), "a string is not closed"},
    {"'func.func'() ({", "expected '}'"},
};
/* clang-format on */

START_TEST(reads)
{
    dx_graph *graph = try_reading_mlir(good[_i].text);
    ck_assert_msg(graph, "%s", dx_context_message(ctx));
    ck_assert_str_eq(show_outputs(graph), good[_i].outputs);
    put_file("model", dx_span_of(spelled_out(good[_i].text)));
    ck_assert_str_eq(dx_source_format(keep_graph(dx_read_file(ctx, "model"))), "mlir");
}
END_TEST

START_TEST(refuses)
{
    ck_assert_ptr_null(try_reading_mlir(bad[_i].text));
    assert_contains(dx_context_message(ctx), bad[_i].message);
}
END_TEST

START_TEST(values_keep_their_printed_names)
{
    dx_graph *graph =
        build_mlir("%arg3: $?xf32>", "%12:2 = '.sort'(%arg3, %arg3) => ($?xf32>, $?xf32>)");
    ck_assert_ptr_nonnull(dx_graph_find_value(graph, "%arg3"));
    ck_assert_ptr_eq(dx_graph_find_value(graph, "%12#1"),
                     dx_block_output(dx_graph_block(graph), 1));
}
END_TEST

static const char *nested(const char *before, const char *open, const char *close,
                          const char *after)
{
    dx_text text = {.ctx = ctx};
    dx_text_put(&text, before);
    for (int i = 0; i < 2000; i++)
        dx_text_put(&text, i < 1000 ? open : close);
    dx_text_put(&text, after);
    return keep_text(dx_text_finish(&text));
}

START_TEST(nesting_is_limited)
{
    const char *start = "'func.func'() <{sym_name = 'main'}> ({", *end = "}) => ()";
    ck_assert_ptr_null(try_reading_mlir(nested(start, "'a.b'() ({", "}) => ()", end)));
    assert_contains(dx_context_message(ctx), "nest more than 32 deep");
    ck_assert_ptr_null(try_reading_mlir(nested("'a.b'() => ", "tuple<", ">", "")));
    assert_contains(dx_context_message(ctx), "nested more than 32 deep");
    ck_assert_ptr_null(try_reading_mlir(nested("'a.b'() ", "{a = ", "}", " => ()")));
    assert_contains(dx_context_message(ctx), "nested more than 32 deep");
}
END_TEST

START_TEST(calls_cannot_unfold_without_end)
{
    dx_text text = {.ctx = ctx};
    for (int i = 0; i < 30; i++)
        dx_text_format(&text,
                       "'func.func'() <{sym_name = '%s%.0d'}> ({ // %40000s\n 'func.call'() "
                       "<{callee = @f%d}> => ()"
                       " 'func.call'() <{callee = @f%d}> => ()}) => ()",
                       i ? "f" : "main", i, "", i + 1, i + 1);
    dx_text_put(&text, FUNCTION("f30", ""));
    ck_assert_ptr_null(try_reading_mlir(keep_text(dx_text_finish(&text))));
    assert_contains(dx_context_message(ctx), "unfold to more than 128 MiB");
}
END_TEST

START_TEST(is_written_only_as_text)
{
    dx_graph *graph = try_reading_mlir(good[1].text);
    ck_assert_int_ne(dx_write_file(graph, "model.mlir"), DX_OK);
    ck_assert_int_ne(dx_onnx_write_file(graph, "model.onnx", NULL, NULL), DX_OK);
    ck_assert_int_ne(dx_pir_write_json(graph, "model.json"), DX_OK);
    ck_assert_str_eq(list_folder("."), "");
    assert_contains(show_outputs(try_reading_pir(print_pir(graph), 0)), "float32[2*");
}
END_TEST

void add_tests(TCase *tests)
{
    use_scratch_folders(tests);
    tcase_add_loop_test(tests, reads, 0, COUNT(good));
    tcase_add_loop_test(tests, refuses, 0, COUNT(bad));
    tcase_add_test(tests, values_keep_their_printed_names);
    tcase_add_test(tests, nesting_is_limited);
    tcase_add_test(tests, calls_cannot_unfold_without_end);
    tcase_add_test(tests, is_written_only_as_text);
}
