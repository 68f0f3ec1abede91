#include "base/text.h"
#include "support/programs.h"

#define SOFTMAX_OF(x) "e = Exp(Sub(" x ", ReduceMax(" x ", [-1]))); Div(e, ReduceSum(e, [-1]))"

/* Each group as its op count and its space, with the reduced axes after a bar. */
static const struct {
    const char *program, *groups, *refusal;
} rows[] = {
    {"Relu(Add(float32[b, s, 8], float32[b, s, 8]))", "2 [8*b*s]", NULL},
    {"Gelu(Add(float32[b, s, 8], float32[8]))", "2 [b*s, 8]", NULL},
    {"Add(Neg(float32[r, 1]), Abs(float32[c]))", "3 [r, c]", NULL},
    {"Softmax(Mul(float32[b, h, s, t], 0.125))", "2 [b*h*s | t]", NULL},
    {"x = float32[r, c]; " SOFTMAX_OF("x"), "5 [r | c]", NULL},
    {"LayerNormalization(Add(float32[b, s, 8], float32[b, s, 8]), float32[8])", "2 [b*s | 8]",
     NULL},
    {"Sqrt(ReduceSum(Mul(float32[r, c], float32[r, c]), [0], keepdims=0))", "3 [c | r]", NULL},
    {"Transpose(Reshape(Add(float32[b, s, 32], float32[32]), [0, 0, 4, 8]), perm=[0, 2, 1, 3])",
     "3 [b, 4, s, 8]", NULL},
    {"Relu(Flatten(Add(float32[b, c, n], float32[c, 1])))", "3 [b, c, n]", NULL},
    {"Neg(Slice(float32[n, 8], [0], [8], [1], [2]))", "2 [4*n]", NULL},
    {"Flatten(Unsqueeze(float32[a, b], [0]))", "", NULL},
    {"x = Relu(float32[a, b]); Abs(Reshape(Neg(x), Shape(x)))", "4 [a*b]", NULL},
    {"f = Relu(float32[n]); Add(Neg(f), MatMul(f, float32[n, n]))", "1 [n]; 2 [n]", NULL},
    {"f = Relu(float32[n]); g = Neg(f); MatMul(g, f)", "2 [n]", NULL},

    {"p = Relu(float32[n, n]); Add(p, Transpose(p))", "3 [n, n]", NULL},
    {"p = Relu(float32[n]); Neg(Slice(p, [1], [9]))", "3 [min(n, 9) - 1]", NULL},
    {"x = Transpose(float32[s, h, 8], perm=[1, 0, 2]); l, r = Split(x, [4, 4], axis=2);"
     "y = Add(Mul(x, float32[s, 8]), Mul(Concat(Neg(r), l, axis=2), float32[s, 8]));"
     "Concat(float32[h, past, 8], y, axis=1)",
     "8 [h, past + s, 8]", NULL},
    {"LayerNormalization(Gather(float32[99, 8], int64[b, s]), float32[8])", "2 [b*s | 8]", NULL},
    {"Relu(Pad(Tile(float32[a, 4], [1, 2]), [1, 0, 0, 0]))", "3 [a + 1, 2, 4]", NULL},
    {"l, r = Split(float32[n, 8], [4, 4], axis=1); MatMul(l, Transpose(r))", "1 [n, 4]; 2 [4, n]",
     NULL},

    {"MatMul(Neg(float32[n, n]), Add(float32[n, n], float32[n]))", "2 [n, n]", NULL},
    {"MatMul(Softmax(float32[n, n]), Softmax(float32[n, n]))", "2 [n | n]", NULL},
    {"l, r = Split(float32[4, 8], [4, 4], axis=1); MatMul(l, r)", "1 [4, 4]", NULL},
    {"MatMul(Softmax(float32[n, n]), Neg(float32[n, n]))", "1 [n | n]; 1 [n**2]", NULL},
    {"MatMul(Neg(float32[m, n]), Neg(float32[n, n]))", "1 [m*n]; 1 [n**2]", NULL},
    {"Neg(MatMul(Neg(float32[n, n]), float32[n, n]))", "1 [n**2]; 1 [n**2]", NULL},

    {"pd_op.relu(pd_op.concat(builtin.combine(pd_op.exp(float32[a, 4]), float32[b, 4]), [0]))",
     "4 [a + b, 4]", NULL},
    {"l, r = builtin.split(pd_op.split_with_num(float32[a, 8], [1], num=2)); pd_op.add(l, r)",
     "3 [a, 4]", NULL},
    {"x = float32[a]; l = builtin.combine(x, x); pd_op.exp_(x); pd_op.concat(l, [0])", "", NULL},
    {"pd_op.relu(pd_op.embedding(int64[b, s], float32[99, 8], padding_idx=0))", "2 [b*s, 8]", NULL},
    {"pd_op.gelu(pd_op.add(float32[b, s, 8], float32[8]), approximate=1)", "2 [b*s, 8]", NULL},
    {"pd_op.softmax(pd_op.scale(float32[b, s, t], [0.125], bias=0.0))", "2 [b*s | t]", NULL},
    {"pd_op.layer_norm(pd_op.relu(float32[b, s, 8]), float32[8], begin_norm_axis=2)", "2 [b*s | 8]",
     NULL},
    {"c = float32[4]; pd_op.relu(pd_op.batch_norm_(float32[n, 4, w], c, c, c, c, is_test=1))",
     "2 [n, 4, w]", NULL},
    {"c = float32[4]; pd_op.relu(pd_op.batch_norm_(float32[n, 4, w], c, c, c, c))", "1 [4*n*w]",
     NULL},
    {"pd_op.sum(pd_op.pow(float32[r, c], y=2.5), [0])", "2 [c | r]", NULL},
    {"pd_op.pool2d(float32[n, 4, h, w], [1, 1], pooling_type='avg', adaptive=1)", "1 [4*n | h*w]",
     NULL},
    {"pd_op.pool2d(float32[n, 4, h, w], [1, 1], pooling_type='max', adaptive=1)", "", NULL},
    {"pd_op.exp(pd_op.relu_(float32[n]))", "1 [n]", NULL},

    {"p = Relu(float32[a]); Add(p, float32[b])", "1 [a]; 1 [broadcast(a, b)]",
     "has a size of a that is not proved to be the group's"},
    {"assume a == b; p = Relu(float32[a]); Add(p, float32[b])", "2 [a]", NULL},
    {"p = Softmax(float32[n, n]); Add(p, Transpose(p))", "1 [n | n]; 2 [n, n]",
     "is read in several different orders"},
    {"p = Softmax(float32[n, 4]); Neg(Slice(p, [1], [9]))", "1 [n | 4]; 2 [4*min(n, 9) - 4]",
     "is a reduction, and is read through a slice"},
    {"p = Relu(float32[n]); MatMul(Concat(p, p, axis=0), Tile(p, [2]))", "1 [n]; 2 [2, n]",
     "is needed elsewhere too, but is read through"},
    {"p = Pad(float32[n], [1, 1], mode='wrap'); Neg(p)", "1 [n + 2]",
     "is opaque with these attributes"},
    {"p = Pad(float32[n], int64[k]); Neg(p)", NULL, "only a run can tell"},
    {"p = Tile(float32[n], Gather(int64[k], [0])); Neg(p)", NULL, "only a run can tell"},
    {"p = Range(0, ReduceMax(int64[k], keepdims=0), 1); Neg(p)", NULL, "only a run can tell"},
    {"p = Concat(Shape(NonZero(bool[n])), [1], axis=0); Neg(p)", NULL, "computes sizes"},
    {"p = ReduceSum(float32[r, k], [1]); Mul(p, float32[r, c])", "1 [r | k]; 1 [r, c]",
     "has an axis of k where the group loops over c"},
    {"p = Softmax(float32[r, c], axis=0); Softmax(p, axis=1)", "1 [c | r]; 1 [r | c]",
     "reduces other axes than the group does"},
    {"p = Relu(float32[c]); y = Add(p, float32[r, c]); MatMul(y, p)", "1 [c]; 1 [r, c]",
     "is needed elsewhere too"},
    {"p = Add(float32[2, 3], float32[3]); Transpose(Reshape(p, [3, 2]))", "1 [2, 3]; 1 [2, 3]",
     NULL},
    {"p = MatMul(float32[r, 4], float32[4, 4]); Relu(p)", "1 [4*r]", "is opaque"},
    {"p = Div(int64[n], int64[n]); Neg(p)", "1 [n]", "has a kernel for floats only"},
    {"p = Relu(int16[n]); Cast(p, to=1)", "", "has a dtype that kernels do not handle"},
};

static const char *show_groups(const dx_fusion *fusion)
{
    dx_text text = {.ctx = ctx};
    for (size_t i = 0; i < dx_fusion_group_count(fusion); i++) {
        const dx_group *group = dx_fusion_group(fusion, i);
        int rank = dx_group_rank(group), row_rank = rank - dx_group_reduced_rank(group);
        dx_text_format(&text, "%s%zu [", i ? "; " : "", dx_group_op_count(group));
        for (int axis = 0; axis < rank; axis++)
            dx_text_format(&text, "%s%s",
                           axis == row_rank ? " | "
                           : axis           ? ", "
                                            : "",
                           show(dx_group_extent(group, axis)));
        dx_text_put(&text, "]");
    }
    return keep_text(dx_text_finish(&text));
}

START_TEST(groups)
{
    dx_graph *graph = build_program(rows[_i].program);
    dx_fusion *fusion = dx_fusion_plan(dx_graph_analysis(graph));
    ck_assert_msg(!rows[_i].groups || strcmp(show_groups(fusion), rows[_i].groups) == 0,
                  "%s gives %s", rows[_i].program, show_groups(fusion));
    const char *refusal = dx_fusion_refusal(fusion, dx_value_op(dx_graph_find_value(graph, "p")));
    if (rows[_i].refusal)
        assert_contains(refusal ? refusal : "", rows[_i].refusal);
    dx_fusion_free(fusion);
}
END_TEST

START_TEST(counts_what_it_saves_and_stores_what_others_need)
{
    dx_graph *graph = build_program(
        "sum = Add(float32[r, 8], float32[r, 8]); y = Softmax(sum); MatMul(y, Transpose(sum))");
    dx_fusion *fusion = dx_fusion_plan(dx_graph_analysis(graph));
    const dx_group *group = dx_fusion_group(fusion, 0);
    ck_assert_uint_eq(dx_group_input_count(group), 2);
    ck_assert_uint_eq(dx_group_output_count(group), 2);
    ck_assert_ptr_eq(dx_group_output(group, 1), dx_graph_find_value(graph, "sum"));
    ck_assert_str_eq(show(dx_group_bytes_saved(group)), "32*r");
    const char *text = squeeze_spaces(keep_text(dx_report_fusion(fusion, DX_REPORT_WHY)));
    assert_contains(text, "0 [r] reducing [8] Add Softmax -> y, saves 32*r\n");
    assert_contains(text, "it feeds an op that is in no group");
    assert_contains(keep_text(dx_report_fusion(fusion, DX_REPORT_JSON)),
                    "\"outputs\": [\"y\", \"sum\"], \"space\": [\"r\", 8], \"reduced\": 1");
    dx_fusion_free(fusion);
}
END_TEST

START_TEST(only_onnx_itself_has_legacy_opsets)
{
    dx_graph *graph = keep_graph(dx_graph_new(ctx));
    dx_graph_set_opset(graph, "", 6);
    dx_graph_set_opset(graph, "com.microsoft", 1);
    dx_block *top = dx_graph_block(graph);
    dx_value *x = dx_block_add_input(top, "x", DX_FLOAT32, 1, (dx_expr[]){parse("n")});
    dx_op *add = dx_block_add_op(top, "Add", NULL, (dx_value *[]){x, x}, 2, 1);
    dx_op *gelu = dx_block_add_op(top, "com.microsoft.Gelu", NULL, &x, 1, 1);
    ck_assert_int_eq(dx_fusion_op_kind(dx_graph_analysis(graph), add), DX_OP_OPAQUE);
    ck_assert_int_eq(dx_fusion_op_kind(dx_graph_analysis(graph), gelu), DX_OP_ELEMENTWISE);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, groups, 0, COUNT(rows));
    tcase_add_test(tests, counts_what_it_saves_and_stores_what_others_need);
    tcase_add_test(tests, only_onnx_itself_has_legacy_opsets);
}
