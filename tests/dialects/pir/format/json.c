#include "base/text.h"
#include "support/pir_texts.h"
#include "support/protos.h"

#include <jansson.h>

/* clang-format off */
#define REGION(n, args, ops) \
    "{'#':'region_" n "','blocks':[{'#':'block_" n "','args':[" args "],'ops':[" ops "]}]}"
#define SAVED(header, region) "{'base_code':{'magic':'pir'," header "},'program':{'regions':[" region "]}}"
#define PROGRAM(ops) SAVED("'trainable':false,'version':3", REGION("0", "", ops))
#define TENSOR(dims) "{'#':'0.t_dtensor','D':[{'#':'0.t_f32'}," dims ",'NCHW',[],0]}"
#define VALUE(id, type) "{'%':" id ",'TT':" type "}"
#define OP(name, operands, attributes, results) \
    "{'#':'" name "','I':[" operands "],'A':[" attributes "],'O':[" results "]"
#define ATTRIBUTE(name, kind, data) "{'N':'" name "','AT':{'#':'" kind "','D':" data "}}"
#define WITH(attributes) PROGRAM(OP("1.op", "", attributes, "") "}")
#define TYPED(type) PROGRAM(OP("1.op", "", "", VALUE("1", type)) "}")
#define GAIN "{'#':'p','A':[0,1,0,'gain'],'DA':[],'QA':[],'O':" VALUE("1", TENSOR("[4,8]"))

/* Each is written back as it stands, also by way of its text, of which a part is given. */
static const struct {
    const char *json, *part;
} rows[] = {
    {WITH(ATTRIBUTE("a", "0.a_i64", "-9223372036854775808") "," ATTRIBUTE("b", "0.a_str", "'\\u00e9\\t\xc3\xa9'")),
     "{a:(Int64)-9223372036854775808,b:"},
    {WITH(ATTRIBUTE("a", "0.a_i32", "-1") "," ATTRIBUTE("b", "0.a_i64", "5") "," ATTRIBUTE("c", "0.a_bool", "true")),
     "{a:(Int32)-1,b:(Int64)5,c:true}"},
    {WITH(ATTRIBUTE("a", "0.a_f32", "9.999999747378752e-06") "," ATTRIBUTE("b", "0.a_f64", "2.0")),
     "{a:(Float)1e-05,b:(Double)2}"},
    {WITH("{'N':'a','AT':{'#':'0.a_f32','VD':'-INF'}},{'N':'b','AT':{'#':'0.a_f64','VD':'NaN'}}"),
     "{a:(Float)-inf,b:(Double)nan}"},
    {WITH(ATTRIBUTE("a", "1.a_intarray", "[-1,4]") "," ATTRIBUTE("b", "0.a_array", "[]") ","
          ATTRIBUTE("c", "0.a_array", "[{'#':'0.a_str','D':'x'}]")),
     "{a:(pd_op.IntArray)[-1,4],b:[],c:['x']}"},
    {WITH(ATTRIBUTE("a", "1.a_dtype", "'Undefined(ALL_DTYPE)'") "," ATTRIBUTE("b", "1.a_place", "[2,1,'']")),
     "{a:(pd_op.DataType)Undefined,b:(pd_op.Place)Place(gpu:1)}"},
    {WITH(ATTRIBUTE("a", "1.a_scalar", "['float32',0.5]") "," ATTRIBUTE("b", "1.a_scalar", "['int64',3]")),
     "{a:(pd_op.Scalar.Float)0.5,b:(pd_op.Scalar.Int64)3}"},
    {WITH(ATTRIBUTE("a", "4.a_mesh", "[[2],['x']]") "," ATTRIBUTE("b", "0.a_c64", "[1.0,2.0]") ","
          ATTRIBUTE("c", "1.a_place", "[9,0,'npu']") ","
          ATTRIBUTE("d", "0.a_array", "[{'#':'0.a_i32','D':1},{'#':'0.a_i64','D':1}]")),
     "{a:(json)'{"},
    {TYPED("{'#':'0.t_vec','D':[" TENSOR("[-1]") "," TENSOR("[]") "]}"),
     "-> vec[builtin.tensor<-1xf32>,builtin.tensor<f32>]"},
    {TYPED("{'#':'NULL'}"), "-> <<NULL TYPE>>"},
    {TYPED("{'#':'2.t_stack'}"), "-> json<"},
    {PROGRAM(GAIN "}," OP("1.softmax", "{'%':1},{'%':0}", "", "") "}"),
     "{is_distributed:[false],is_parameter:[true],need_clip:[false],parameter_name:'gain'}"},
    {PROGRAM(GAIN "}," OP("1.while", "{'%':1},{'%':1}", "", VALUE("2", TENSOR("[4,8]"))) ",'regions':["
             REGION("1", "{'#':-1,'TT':" TENSOR("[-1,8]") "}", OP("2.yield", "{'%':1},{'%':-1}", "", "") "}") "]}"),
     "(%1) = 'pd_op.while' (cond=%0, inputs=%0) -> builtin.tensor<4x8xf32> {;    ^%arg_0;"},
};

/* These have more than their text shows. */
static const char *const detailed[] = {
    TYPED("{'#':'0.t_dtensor','D':[{'#':'0.t_f32'},[2],'NHWC',[[0,2]],8]}"),
    TYPED("{'#':'1.t_dense_tensor_array','D':[{'#':'0.t_f32'},[-1,4],'NCHW']}"),
    SAVED("'trainable':true,'version':1", REGION("0", "", GAIN ",'OA':[1,0,1]},"
          OP("3.mine", "", "", "") ",'OA':[" ATTRIBUTE("stop_gradient", "0.a_array", "[]") "]}")),
};

static const struct {
    const char *json, *message;
} errors[] = {
    {"{'base_code':;  nonsense}", "line 2, column 3: invalid token near 'nonsense'"},
    {"{'base_code':;  {'magic':'pi", "line 2, column 12: the JSON ends too early"},
    {"{'a':[1}}", "line 1, column 8: this is not JSON"},
    {"{'a':1} {}", "line 1, column 8: there is more after the end"},
    {"{'a':1} 2 ", "line 1, column 8: there is more after the end"},
    {"{'a':1,'b'}", "line 1, column 1: this has a ',' or a ':' out of place"},
    {"{'a':'b' 'c':2}", "out of place"},
    {"{'a':['b':2]}", "line 1, column 6: this has a ',' or a ':' out of place"},
    {"{'a':[1.5 :2]}", "out of place"},
    {"{'a':9223372036854775808}", "line 1, column 6: too big integer"},
    {"{'a':-}", "line 1, column 6: invalid token"},
    {"{'a':'\xff'}", "line 1, column 6: unable to decode byte 0xff"},
    {TYPED("{'#':'9.t_mine','D':[1 2]}"), "not a valid PIR program: ']' expected"},
    {"{'weights':[]}", "no \"base_code\""},
    {SAVED("'trainable':false", ""), "it has no version"},
    {SAVED("'version':1", ""), "exactly one region"},
    {SAVED("'version':1", "{'blocks':[{}]}"), "a list of ops"},
    {PROGRAM(GAIN "}," OP("1.relu", "{'%':7}", "", "") "}"), "op 1 (pd_op.relu): an operand is not defined"},
    {PROGRAM(GAIN "}," GAIN "}"), "op 1 (builtin.parameter): two values have one id"},
    {PROGRAM("{'#':'1.relu'}"), "op 0 (pd_op.relu): an op needs"},
    {PROGRAM(OP("1.relu", "", "{'N':'a'}", "") "}"), "an attribute needs a name and a kind"},
    {TYPED("7"), "a value needs an id and a type"},
};

static const struct {
    const char *text, *message;
} refusals[] = {
    {"() = cinn_op.group () {; }", "cinn_op.group: Paddle loads no op of this dialect"},
    {"() = Relu ()", "Relu: Paddle loads no op of this dialect"},
    {"() = pd_op.scale () {bias:0}", "attribute 'bias' is of no kind that Paddle saves"},
    {"(%0) = pd_op.mystery ()", "the type of value '%0' is not one of Paddle's"},
    {"^%x : tensor<f32>; () = cf.yield (%x)", "each output needs a pd_op.fetch"},
};
/* clang-format on */

static json_t *written(dx_graph *graph)
{
    ck_assert_msg(graph, "%s", dx_context_message(ctx));
    assert_succeeds(dx_pir_write_json(graph, "out.json"));
    return json_load_file("out.json", 0, NULL);
}

/* Takes over `actual`. */
static void assert_same_json(json_t *actual, json_t *expected)
{
    ck_assert_msg(json_equal(actual, expected), "%s", keep_text(json_dumps(actual, JSON_COMPACT)));
    json_decref(actual);
}

static void check_written_back(const char *json)
{
    json_t *expected = json_loads(unabridged(json), 0, NULL);
    assert_same_json(written(try_reading_pir(json, 0)), expected);
    json_decref(expected);
}

START_TEST(writes_what_it_read)
{
    check_written_back(rows[_i].json);
    const char *text = print_pir(try_reading_pir(rows[_i].json, 0));
    assert_contains(text, unabridged(rows[_i].part));

    json_t *by_text = written(keep_graph(dx_pir_read_bytes(ctx, text, strlen(text), 0)));
    ck_assert_int_eq(
        json_integer_value(json_object_get(json_object_get(by_text, "base_code"), "version")), 3);
    json_decref(by_text);
    ck_assert_str_eq(print_pir(keep_graph(dx_read_file(ctx, "out.json"))), text);
}
END_TEST

START_TEST(keeps_details)
{
    check_written_back(detailed[_i]);
}
END_TEST

START_TEST(writes_keyword_arguments)
{
    json_decref(written(try_reading_pir(backward_program, 0)));
    dx_graph *graph = keep_graph(dx_read_file(ctx, "out.json"));
    ck_assert_str_eq(outline(graph),
                     "%0 = reshape_grad(middle_1, output_grad_0); "
                     "input_grad_0 = scale(%0, middle_0); shadow_output(input_grad_0)");
}
END_TEST

START_TEST(writes_inferred_types_and_new_input_shapes)
{
    dx_graph *graph = build_pir("(%0) = pd_op.data () {name:'x',shape:(pd_op.IntArray)[-1]} -> "
                                "tensor<-1xf32>; (%1) = pd_op.relu (%0)");
    dx_expr dims[] = {parse("n"), parse("7")};
    assert_succeeds(dx_value_set_type(dx_graph_find_value(graph, "x"), DX_FLOAT32, 2, dims));
    json_decref(written(graph));
    const char *text = print_pir(keep_graph(dx_read_file(ctx, "out.json")));
    assert_contains(text, "shape:(pd_op.IntArray)[-1,7]");
    assert_contains(text, "(builtin.tensor<-1x7xf32>) -> builtin.tensor<-1x7xf32>");
}
END_TEST

START_TEST(takes_a_byte_order_mark)
{
    put_file("model", dx_span_of(unabridged("\xef\xbb\xbf\r;" PROGRAM(GAIN "}"))));
    ck_assert_str_eq(outline(keep_graph(dx_read_file(ctx, "model"))), "%0 = parameter()");
}
END_TEST

START_TEST(says_what_is_wrong)
{
    ck_assert_ptr_null(try_reading_pir(errors[_i].json, 0));
    ck_assert_int_eq(dx_context_status(ctx), DX_ERROR_FORMAT);
    assert_contains(dx_context_message(ctx), errors[_i].message);
}
END_TEST

START_TEST(refuses_what_paddle_cannot_load)
{
    ck_assert_int_eq(dx_pir_write_json(build_pir(refusals[_i].text), "out.json"), DX_ERROR_FORMAT);
    assert_contains(dx_context_message(ctx), refusals[_i].message);
    ck_assert_str_eq(list_folder("."), "");
}
END_TEST

void add_tests(TCase *tests)
{
    use_scratch_folders(tests);
    tcase_add_loop_test(tests, writes_what_it_read, 0, DX_COUNT(rows));
    tcase_add_loop_test(tests, keeps_details, 0, DX_COUNT(detailed));
    tcase_add_test(tests, writes_keyword_arguments);
    tcase_add_test(tests, writes_inferred_types_and_new_input_shapes);
    tcase_add_test(tests, takes_a_byte_order_mark);
    tcase_add_loop_test(tests, says_what_is_wrong, 0, DX_COUNT(errors));
    tcase_add_loop_test(tests, refuses_what_paddle_cannot_load, 0, DX_COUNT(refusals));
}
