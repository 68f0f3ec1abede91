/* Writing graphs that the builder has made or changed. */
#include "ir/ir.h"
#include "support/programs.h"
#include "support/protos.h"

static dx_span written(dx_graph *graph)
{
    ck_assert_msg(dx_onnx_write_file(graph, "m.onnx", NULL, NULL) == DX_OK, "%s",
                  dx_context_message(ctx));
    return get_file("m.onnx");
}

/* A program, its output's shape when read back, and fields that the file has. */
static const char *const programs[][3] = {
    {"Reshape(Relu(float32[n, 6]), [-1, 2])", "float32[3*n, 2]", "ir_version:12"},
    {"opset 11; Unsqueeze(float32[n], axes=[0])", "float32[1, n]",
     "attribute{key:'axes' ints:0 attribute_type:7}"},
    {"opset 11; Relu(float32[n])", "float32[n]", "opset{key:'' version:11}"},
    {"x = float32[n]; Concat(x, x, axis=-1)", "float32[2*n]",
     "attribute{key:'axis' i:-1 attribute_type:2}"},
    {"Elu(float32[n], alpha=0.5)", "float32[n]", "attribute{key:'alpha' f:0.5 attribute_type:1}"},
    {"Constant(value_floats=[0.5, 2.0])", "float32[2]", "floats:0.5 floats:2.0 attribute_type:6"},
    {"Einsum(float32[a, b], equation='ij->ji')", "float32[b, a]", "s:'ij->ji' attribute_type:3"},
    {"Constant(value=tensor(int32([7])))", "int32[1] = [7]", "raw:'\\07\\00\\00\\00'"},
    {"com.microsoft.BiasGelu(float32[n, 4], float32[4])", "float32[n, 4]",
     "opset{key:'com.microsoft' version:1}"},
    {"x = float32[n]; Clip(x, _, 1.0)", "float32[n]", "1:'x' 1:''"},
    {"x = float32[n]; If(bool[], then_branch={return x}, else_branch={return Neg(x)})",
     "float32[n]", "4:'Identity'"},
    {"value_0 = float32[n]; value_1 = Neg(Transpose(float32[a, b])); return value_1",
     "float32[b, a]", "input{value_0 = float32[n]}"},
    {"x = float32[n, 2]; x = Transpose(x); x = Neg(x)", "float32[2, n]",
     "input{x = float32[n, 2]}"},
};

START_TEST(program)
{
    dx_span model = written(build_program(programs[_i][0]));
    assert_has(model, programs[_i][2]);
    dx_graph *graph = read_model(model);
    ck_assert_str_eq(show_value(graph, dx_block_output(dx_graph_block(graph), 0)), programs[_i][1]);
}
END_TEST

static const char *const refusals[][2] = {
    {"opset 11; x = Relu(float32[n]); opset 13; Relu(x)", "another version of its opset"},
    {"MatMul(float32[m, 3], float32[4, n])", "can never run"},
};

START_TEST(refusal)
{
    ck_assert_int_ne(dx_onnx_write_file(build_program(refusals[_i][0]), "m.onnx", NULL, NULL),
                     DX_OK);
    assert_contains(dx_context_message(ctx), refusals[_i][1]);
    ck_assert_str_eq(list_folder("."), "");
}
END_TEST

START_TEST(constant_without_contents)
{
    dx_graph *graph = keep_graph(dx_graph_new(ctx));
    dx_block_add_constant(dx_graph_block(graph), "w", DX_FLOAT32, 1, &(int64_t){1000}, NULL);
    ck_assert_int_eq(dx_onnx_write_file(graph, "m.onnx", NULL, NULL), DX_ERROR_ARGUMENT);
    assert_contains(dx_context_message(ctx), "constant 'w'");
}
END_TEST

/* As folding does: a computed shape gives way to a constant, and an op is added before its user. */
START_TEST(rewritten_graph)
{
    dx_graph *graph = read_model(encode(
        "ir_version:3 opset{version:14} graph{input{x = float32[2, 3]} node{s = Shape(x)} "
        "node{y = Reshape(x, s) 6:'doc' attribute{key:'allowzero' i:0} attribute{key:'odd' 10{}}} "
        "output{key:'y'} value_info{s = int64[2]}}"));
    dx_block *top = dx_graph_block(graph);
    dx_op *reshape = top->ops.items[0] = top->ops.items[--top->ops.count];
    dx_op *act = dx_block_add_op(top, "my.Act", "act", reshape->operands, 1, 1);
    dx_value_set_name(act->results, "x");
    dx_value_set_type(act->results, DX_FLOAT32, DX_UNKNOWN_RANK, NULL);
    reshape->operands[0] = act->results;
    reshape->operands[1] =
        dx_block_add_constant(top, "to", DX_INT64, 1, &(int64_t){1}, &(int64_t){6});
    dx_op_set_int(reshape, "allowzero", 1);

    dx_span model = written(graph);
    assert_has(model, "node{1:'x' 2:'x_0' node_name:'act' 4:'Act' domain:'my'} "
                      "node{y = Reshape(x_0, to) 6:'doc' attribute{key:'odd' 10{}} "
                      "attribute{key:'allowzero' i:1 attribute_type:2}}");
    assert_has(model, "output{y = float32[6]}");
    assert_has(model, "ir_version:4 opset{version:14}");
    assert_has(model, "opset{key:'my' version:1}");
    assert_lacks(model, "key:'s'");
}
END_TEST

/* Listed as an input of a later version, a weight could be fed, and no runtime would fold it. */
START_TEST(weights_stay_constant_when_the_version_rises)
{
    for (int adds = 0; adds < 2; adds++) {
        dx_graph *graph = read_model(
            encode("ir_version:3 opset{version:9} graph{input{x = int64[1]} input{w = int64[1]} "
                   "initializer{dims:1 dtype:7 name:'w' int64_data:3} node{y = Max(w, x)} "
                   "output{key:'y'}}"));
        dx_block *top = dx_graph_block(graph);
        if (adds)
            top->ops.items[0]->operands[1] =
                dx_block_add_constant(top, "k", DX_INT64, 1, &(int64_t){1}, &(int64_t){6});
        ck_assert_int_eq(has_fields(written(graph), "input{w = int64[1]}"), !adds);
    }
}
END_TEST

/* A branch's op and constant move out, to where their names are taken. */
START_TEST(inlined_branch)
{
    dx_graph *graph = read_model(encode_model(
        "input{x = float32[n]} input{c = bool[]} node{t = Relu(x) node_name:'op'} node{y = If(c) "
        "attribute{key:'then_branch' g{initializer{name:'c' dtype:1 12:'doc'} "
        "node{t = Add(x, c) node_name:'op' 900:1} output{key:'t'}}}}",
        ""));
    dx_block *top = dx_graph_block(graph),
             *branch = dx_op_get_block(dx_block_op(top, 1), "then_branch");
    dx_op *add = top->ops.items[1] = dx_block_op(branch, 0);
    add->block = add->results->block = add->operands[1]->block = top;
    ck_assert(dx_vec_push(ctx, top->constants, add->operands[1]));

    dx_span model = written(graph);
    assert_has(model, "node{1:'x' 1:'c_0' 2:'t_2' node_name:'op_1' 4:'Add' 900:1} "
                      "initializer{name:'c_0' dtype:1 12:'doc'}");
    assert_has(model, "value_info{t = float32[n]} value_info{t_2 = float32[n]}");
}
END_TEST

void add_tests(TCase *tests)
{
    use_scratch_folders(tests);
    tcase_add_loop_test(tests, program, 0, COUNT(programs));
    tcase_add_loop_test(tests, refusal, 0, COUNT(refusals));
    tcase_add_test(tests, constant_without_contents);
    tcase_add_test(tests, rewritten_graph);
    tcase_add_test(tests, weights_stay_constant_when_the_version_rises);
    tcase_add_test(tests, inlined_branch);
}
