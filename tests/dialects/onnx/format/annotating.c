/* What is written into a model that was read from a file. */
#include "support/programs.h"
#include "support/protos.h"

#define X "input{x = float32[n, 3]} "
#define JOIN(call) "node{" call " attribute{key:'axis' i:0}} "
#define BRANCH(name, fields) "attribute{key:'" name "_branch' g{" fields "}} "
#define ASSUMES(text) "metadata{key:'dimex.assumes' value:'" text "'}"
#define INDEX(name, dims, value)                                                                   \
    "initializer{name:'" name "' " dims " dtype:7 int64_data:" value "} "
#define LONG "a_name_that_is_as_long_as_some_exporters_like_to_make_them"

/* A graph, fields that the written model has, and fields that it lacks. */
static const char *const rows[][3] = {
    {X JOIN("t = Concat(x, x)") "node{y = Shape(t)} output{key:'y'}",
     "output{y = int64[2]} value_info{t = float32[2*n, 3]}"},
    {X "node{t = Relu(x)} node{y = Neg(t)} output{y = float32[1, old]} value_info{t = int8[7]} "
       "value_info{gone = int8[7]}",
     "output{y = float32[n, 3]} value_info{t = float32[n, 3]}", "gone = int8[7]"},
    {X "node{y = Neg(t)} node{t = Relu(x)}", "node{t = Relu(x)} node{y = Neg(t)}"},
    {X "node{y, , z = LayerNormalization(x, x)}", "node{y, , z = LayerNormalization(x, x)}"},
    {X "node{y = Magic(x) domain:'my'} output{y = float32[n, other]}", "output{y = float32[n, _]}"},
    /* Nothing is built on a declared shape. */
    {X "node{t = Magic(x) domain:'my'} value_info{t = float32[1, 3]} node{y = Relu(t)}",
     "value_info{t = float32[1, 3]}", "y = float32[1, 3]"},
    {X "node{y = Magic(x) domain:'my'}", "node{y = Magic(x) domain:'my'}", "key:'y'"},

    /* Names */
    {"input{x = float32[batch size, min]} node{y = Transpose(x)}",
     "input{x = float32[batch size, min]} value_info{y = float32[min, batch size]}"},
    {"input{x = float32[?, ?, -1]} node{y = Relu(x)}",
     "input{x = float32[x_dim0, x_dim1, x_dim2]} value_info{y = float32[x_dim0, x_dim1, x_dim2]}"},
    {"input{p = float32[a]} input{q = float32[b]} input{r = float32[a + b]}" JOIN(
         "y = Concat(p, q)"),
     "input{r = float32[a + b]} value_info{y = float32[expr_0]}"},
    {"input{key:'s' type{sequence{element{tensor{1:1 shape{dim{dim_param:'2*n'}}}}}}}" X JOIN(
         "y = Concat(x, x)"),
     "value_info{y = float32[expr_0, 3]}"},
    {"input{p = float32[" LONG "1]} input{q = float32[" LONG
     "2]} input{r = float32[expr_0]}" JOIN("y = Concat(p, q)") JOIN("z = Concat(q, p)"),
     "value_info{y = float32[expr_1]} value_info{z = float32[expr_1]}"},
    {"input{x = float32[unknown_0]} node{z = Neg(b)} node{a = NonZero(z)} node{b = NonZero(x)}",
     "value_info{b = int64[1, unknown_1]} value_info{z = int64[1, unknown_1]} "
     "value_info{a = int64[2, unknown_2]}"},
    {"input{p = float32[a, 3]} input{q = float32[b, 3]} node{y = Concat(p, q) attribute{key:'axis' "
     "i:1}}",
     "input{p = float32[a, 3]} input{q = float32[b, 3]}"},

    /* Empty inputs */
    {X INDEX("from", "dims:1", "0") INDEX("to", "dims:1", "1") "node{head = Slice(x, from, to)}",
     "dim_param:'min(n, 1)'", "head = float32[1, 3]"},
    {"input{x = float32[a, b, c]} node{t = Neg(x)} node{s = Shape(x)}" INDEX("i", "", "0")
         INDEX("axes", "dims:1", "0") "node{g = Gather(s, i)} node{first = Unsqueeze(g, axes)}"
                                      "input{rest = int64[1]}" JOIN(
                                          "to = Concat(first, rest)") "node{y = Reshape(t, to)}",
     "value_info{t = float32[unknown_0, unknown_1, unknown_2]}"},

    /* Subgraphs */
    {X "input{c = bool[]} node{y = If(c)" BRANCH("then", "node{r = Neg(x)} output{r = float32[1]}")
         BRANCH("else", "node{t = Transpose(x)} node{r = Transpose(t)} output{key:'r'}") "}",
     "output{r = float32[n, 3]} value_info{t = float32[3, n]}", "r = float32[1]"},
    {X "initializer{name:'c' dtype:9 int32_data:1} node{y = If(c)" BRANCH(
         "then", "node{r = Neg(x)} output{key:'r'}")
         BRANCH("else", "node{dead = Abs(x)} output{dead = float32[7, n]}") "}",
     "output{dead = float32[_, _]}"},
    {X "node{y = Search(x) domain:'my' attribute{key:'decoder' g{input{p = float32[b, 12]} "
       "node{q = Relu(p)} output{q = float32[b, 12]}}}}",
     "input{p = float32[b, 12]} output{q = float32[b, 12]}"},

    {X "input{trips = int64[]} node{y = Loop(trips, , x) attribute{key:'body' g{"
       "input{i = int64[]} input{c = bool[1]} input{v = float32[n, 3]} node{d = Identity(c)}" JOIN(
           "w = Concat(v, x)") "node{same = Neg(x)} output{key:'d'} output{key:'w'}}}}",
     "input{i = int64[]} input{c = bool[1]} input{v = float32[_, 3]} output{d = bool[1]} "
     "output{w = float32[_, 3]} value_info{same = float32[n, 3]}"},
    {X "input{trips = int64[]} node{y = Loop(trips) attribute{key:'body' g{input{i = int64[]} "
       "input{c = bool[]} node{d = Identity(c)} node{z = NonZero(x)} output{key:'d'} "
       "output{z = int64[9, 5]}}}}",
     "output{z = int64[9, 5]}"},

    /* A branch that never runs would be invalid for the shape of r. */
    {X "node{s = Shape(x)} node{r = Reshape(x, s)} node{later = Neg(r)}" INDEX(
         "axes", "dims:1", "1") "input{c = bool[]} node{y = If(c)" BRANCH("then",
                                                                          "node{a = Squeeze(r, "
                                                                          "axes)} output{key:'a'}")
         BRANCH("else", "node{b = Identity(r)} output{key:'b'}") "}",
     "value_info{r = float32[...]} value_info{later = float32[n, 3]}", "s = int64[2]"},

    /* The search ops find their subgraph's inputs by name, and a loop by position. */
    {X "node{y = Search(x) domain:'my' attribute{key:'decoder' g{input{x = float32[b]} "
       "node{y = Relu(x)} output{y = float32[b]}}}}",
     "node{y = Relu(x)} input{x = float32[b]} output{y = float32[b]}"},
    {X "input{trips = int64[]} node{y = Loop(trips, , x) attribute{key:'body' g{input{i = int64[]} "
       "input{c = bool[]} input{x = float32[n, 3]} node{w = Neg(x)} output{key:'c'} "
       "output{key:'w'}}}}",
     "node{w = Neg(x_0)}"},

    /* Containers */
    {X "node{s = SequenceConstruct(x, x)}", "value_info{key:'s' type{sequence{element{tensor{1:1 "
                                            "shape{dim{dim_param:'n'} dim{dim_value:3}}}}}}}"},
    {X "node{o = Optional(x)} node{p = Identity(o)} node{y = OptionalGetElement(p)}",
     "input{x = float32[n, 3]} value_info{y = float32[n, 3]}"},

    /* What dimex does not model */
    {X "node{y = Relu(x) 6:'doc' 900:1.5 attribute{key:'list' 10{dims:1} 77:7}}",
     "node{y = Relu(x) 6:'doc' 900:1.5 attribute{key:'list' 10{dims:1} 77:7}}"},
    {X "2:'name' 900{1:1}", "2:'name' 900{1:1}"},
    {"initializer{dims:1 dtype:1 name:'w' 12:'doc' raw:'abcd' 900:1}",
     "initializer{dims:1 dtype:1 name:'w' 12:'doc' raw:'abcd' 900:1}"},
    {"sparse_initializer{1{name:'w' dims:1 dtype:7} 2{dims:1} 3:4}",
     "sparse_initializer{1{name:'w' dims:1 dtype:7} 2{dims:1} 3:4}"},
    {X "node{y = Relu(x)} value_info{key:'y' 3:'doc' type{6:'IMAGE' tensor{1:1 9:9 shape{"
       "dim{dim_value:5 3:'BATCH'} dim{}}}}}",
     "value_info{key:'y' type{tensor{1:1 shape{dim{dim_param:'n' 3:'BATCH'} dim{dim_value:3}} 9:9} "
     "6:'IMAGE'} 3:'doc'}"},
    {X "node{y = Magic(x) domain:'my'} output{key:'y' type{sequence{element{map{1:7}}}}}",
     "output{key:'y' type{sequence{element{map{1:7}}}}}"},
    {"input{key:'x' type{tensor{1:99 shape{dim{dim_value:2}}}}}", "1:99"},
    {"input{w = float32[1]}" X "initializer{name:'w' dims:1 dtype:1}", "input{w = float32[1]}" X},
    {"input{w = float32[k]} initializer{name:'w' dims:1 dtype:1}",
     "initializer{name:'w' dims:1 dtype:1} input{w = float32[k]}"},

    /* Assumptions */
    {"input{x = float32[2]}", ASSUMES("")},
    {"input{x = float32[a, b]}", ASSUMES("")},
    {"input{w = int64[1]} initializer{name:'w' dims:1 dtype:7}",
     ASSUMES("inputs of fixed shape that have an initializer are not fed")},
};

/* Also checks that doing it again changes nothing. */
static dx_span annotated(dx_graph *graph)
{
    ck_assert_msg(dx_onnx_write_file(graph, "m.onnx", NULL, NULL) == DX_OK, "%s",
                  dx_context_message(ctx));
    dx_span once = get_file("m.onnx");
    dx_context *other = dx_context_new();
    dx_graph *again = dx_onnx_read_file(other, "m.onnx");
    ck_assert_int_eq(dx_onnx_write_file(again, "m.onnx", NULL, NULL), DX_OK);
    dx_graph_free(again);
    dx_context_free(other);
    ck_assert(is_same(get_file("m.onnx"), once));
    return once;
}

START_TEST(row)
{
    dx_span model = annotated(read_model(encode_model(rows[_i][0], "")));
    assert_has(model, rows[_i][1]);
    if (rows[_i][2])
        assert_lacks(model, rows[_i][2]);
}
END_TEST

START_TEST(rest_of_the_model_is_kept)
{
    static const char rest[] = "metadata{key:'author' value:'me'} 900:'future' function{key:'F' "
                               "function_domain:'my' function_input:'a' function_output:'b' "
                               "default{key:'k' i:1} function_node{b = Relu(a)}}";
    dx_span model = annotated(read_model(encode_model(X "node{y = F(x) domain:'my'}", rest)));
    assert_has(model, rest);
    assert_has(model, "node{y = F(x) domain:'my'}");
    assert_has(model, "value_info{y = float32[n, 3]}");
}
END_TEST

START_TEST(the_analysis_keeps_its_default)
{
    dx_graph *graph = read_model(encode_model(X "node{y = Relu(x)}", ""));
    assert_has(annotated(graph), ASSUMES(""));
    ck_assert_int_eq(dx_analysis_prove(dx_graph_analysis(graph), parse("n >= 1")), DX_TRUTH_TRUE);
}
END_TEST

/* `annotated` writes it again without the fact. */
START_TEST(what_a_pass_assumed_outlasts_annotating)
{
    dx_graph *graph = read_model(encode_model(
        X INDEX("from", "dims:1", "0")
            INDEX("to", "dims:1",
                  "9") "node{head = Slice(x, from, to)} node{y = Neg(head)} output{key:'y'}",
        ""));
    ck_assert_int_eq(dx_analysis_assume(dx_graph_analysis(graph), parse("n <= 9")), DX_OK);
    ck_assert_int_eq(dx_pass_fold(dx_graph_analysis(graph)), DX_OK);
    dx_span model = annotated(graph);
    assert_has(model, "node{y = Neg(x)}");
    assert_has(model, ASSUMES("n <= 9"));
}
END_TEST

static const char *const foreign_programs[][2] = {
    {"Neg(Relu(float32[n]))", "'cinn_op.group' as ONNX, which has no regions"},
    {"pd_op.shape64(float32[n])", "'pd_op.shape64' as ONNX: it is Paddle's"},
    {"pd_op.without_a_record(float32[n])", "it is Paddle's"},
};

START_TEST(what_is_not_onnx_is_refused)
{
    dx_graph *graph = build_program(foreign_programs[_i][0]);
    ck_assert_int_eq(dx_pass_group(dx_graph_analysis(graph)), DX_OK);
    ck_assert_int_eq(dx_onnx_write_file(graph, "m.onnx", NULL, NULL), DX_ERROR_ARGUMENT);
    assert_contains(dx_context_message(ctx), foreign_programs[_i][1]);
    ck_assert_str_eq(list_folder("."), "");
}
END_TEST

START_TEST(stated_facts_and_inputs)
{
    dx_graph *graph = read_model(encode_model(X "node{y = Relu(x)}", ASSUMES("stale")));
    dx_expr dims[] = {parse("k"), parse("2*k")};
    dx_value_set_type(dx_graph_find_value(graph, "x"), DX_FLOAT32, 2, dims);
    ck_assert_int_eq(dx_analysis_assume(dx_graph_analysis(graph), parse("k <= 8")), DX_OK);
    char *assumptions;
    ck_assert_int_eq(dx_onnx_write_file(graph, "m.onnx", NULL, &assumptions), DX_OK);
    ck_assert_str_eq(keep_text(assumptions), "k <= 8");
    dx_span model = get_file("m.onnx");
    assert_has(model, "input{x = float32[k, 2*k]} value_info{y = float32[k, 2*k]}");
    assert_has(model, ASSUMES("k <= 8"));
    assert_lacks(model, ASSUMES("stale"));
}
END_TEST

START_TEST(a_default_stays_while_it_fits_its_input)
{
    dx_graph *graph = read_model(encode_model(
        "input{w = float32[3, k]} initializer{name:'w' dims:[3, 4] dtype:1} node{y = Relu(w)}",
        ""));
    dx_expr dims[] = {parse("3"), parse(_i ? "4" : "1")};
    dx_value_set_type(dx_graph_find_value(graph, "w"), DX_FLOAT32, 2, dims);
    ck_assert_int_eq(dx_onnx_write_file(graph, "m.onnx", NULL, NULL), DX_OK);
    ck_assert_int_eq(has_fields(get_file("m.onnx"), "initializer{name:'w' dims:[3, 4] dtype:1}"),
                     _i);
}
END_TEST

void add_tests(TCase *tests)
{
    use_scratch_folders(tests);
    tcase_add_loop_test(tests, row, 0, COUNT(rows));
    tcase_add_test(tests, rest_of_the_model_is_kept);
    tcase_add_test(tests, the_analysis_keeps_its_default);
    tcase_add_test(tests, what_a_pass_assumed_outlasts_annotating);
    tcase_add_loop_test(tests, what_is_not_onnx_is_refused, 0, COUNT(foreign_programs));
    tcase_add_test(tests, stated_facts_and_inputs);
    tcase_add_loop_test(tests, a_default_stays_while_it_fits_its_input, 0, 2);
}
