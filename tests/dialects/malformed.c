/* Every rule, on operands and attributes that make no sense. It may refuse them; it may not crash,
 * which the sanitizers see best. */
#include "ir/ir.h"
#include "support/testing.h"

#define ANY_OF(array) (array)[random_between(0, COUNT(array) - 1)]

enum {
    MAX_COUNT = 40, /* Of a list: more than any rule has room for. */
    MAX_OPERANDS = 10,
    BATCH = 64 /* Op types for each test, whose process is dear under the sanitizers. */
};

static const char *const numbers[] = {"allowzero",
                                      "axis",
                                      "batch_axis",
                                      "batch_dims",
                                      "bits",
                                      "blocksize",
                                      "ceil_mode",
                                      "dilation",
                                      "dtype",
                                      "end",
                                      "exclusive",
                                      "fmod",
                                      "group",
                                      "group_size",
                                      "hidden_size",
                                      "inverse",
                                      "k",
                                      "keepdims",
                                      "kv_num_heads",
                                      "layout",
                                      "maxsplit",
                                      "n_targets",
                                      "noop_with_empty_axes",
                                      "num_groups",
                                      "num_heads",
                                      "num_outputs",
                                      "num_scan_inputs",
                                      "offset_group",
                                      "onesided",
                                      "output_dtype",
                                      "q_num_heads",
                                      "radix",
                                      "reverse",
                                      "start",
                                      "to",
                                      "transA",
                                      "transB",
                                      "v_num_heads",
                                      "value_int",
                                      "axis1",
                                      "axis2",
                                      "begin_norm_axis",
                                      "adaptive",
                                      "bias",
                                      "bins",
                                      "class_num",
                                      "col",
                                      "cols",
                                      "dim1",
                                      "dim2",
                                      "downscale_factor",
                                      "flatten",
                                      "frame_length",
                                      "global_pooling",
                                      "groups",
                                      "hop_length",
                                      "in_num_col_dims",
                                      "index",
                                      "input_dim_idx",
                                      "is_test",
                                      "keepdim",
                                      "last_dim_size",
                                      "n",
                                      "n_fft",
                                      "num",
                                      "offset",
                                      "out_h",
                                      "out_w",
                                      "out_d",
                                      "output_dim_idx",
                                      "output_size",
                                      "pooled_height",
                                      "pooled_width",
                                      "quant_axis",
                                      "repeats",
                                      "row",
                                      "rows",
                                      "start_axis",
                                      "stop_axis",
                                      "transpose_x",
                                      "transpose_y",
                                      "upscale_factor",
                                      "x_num_col_dims",
                                      "y",
                                      "y_num_col_dims",
                                      "capacity",
                                      "concat_axis",
                                      "cvm_offset",
                                      "flatten_axis",
                                      "length",
                                      "max_displacement",
                                      "max_level",
                                      "min_level",
                                      "nranks",
                                      "num_samples",
                                      "num_thresholds",
                                      "pad_size",
                                      "sample_size",
                                      "slide_steps",
                                      "start_index",
                                      "stride",
                                      "stride1",
                                      "stride2",
                                      "subm",
                                      "use_pad",
                                      "world_size"};

static const char *const lists[] = {"axes",
                                    "classlabels_ints",
                                    "dilations",
                                    "ends",
                                    "inputdimensions",
                                    "kernel_shape",
                                    "ngram_indexes",
                                    "output_padding",
                                    "output_shape",
                                    "pads",
                                    "perm",
                                    "pooled_shape",
                                    "shape",
                                    "split",
                                    "starts",
                                    "strides",
                                    "value_ints",
                                    "broadcast_axes",
                                    "decrease_axis",
                                    "dim",
                                    "kernel_size",
                                    "kernel_sizes",
                                    "offsets",
                                    "out_shape",
                                    "output_dim_exprs",
                                    "output_sizes",
                                    "paddings",
                                    "repeat_times",
                                    "scale",
                                    "sections",
                                    "target_shape",
                                    "values",
                                    "dims",
                                    "fused_reshape2_shape",
                                    "fused_reshape_out",
                                    "fused_reshape_x",
                                    "fused_squeeze2_axes",
                                    "fused_transpose_out",
                                    "fused_transpose_x",
                                    "fused_unsqueeze2_axes",
                                    "kernels",
                                    "neg_samples_num_list",
                                    "split_channels",
                                    "tokens_per_expert",
                                    "trans_axis"};

static const char *const choices[][2] = {
    {"auto_pad", "SAME_UPPER"},
    {"equation", "...i,ij->...j"},
    {"equation", "a...a,->z..."},
    {"equation", "->-,"},
    {"keep_aspect_ratio_policy", "not_larger"},
    {"mode", "reflect"},
    {"data_format", "NHWC"},
    {"padding_algorithm", "SAME"},
    {"output_dim_exprs", "[[Mul,S0,2],[Div,S0,[Negative,S1]],[Add"},
    {"output_dim_exprs", "[[Broadcast,S0,S1],(]"},
    {"symbol_bindings", "[[ShapeSymbolBinding,S0,0,1],[Data,S1,1,40],[[,"},
    {"reduction", "none"},
    {"stopwords", "a"}};

/* One op gets many odd things and the next few, so that it gets past a rule's first checks. */
static int64_t oddness;

static bool is_odd(void)
{
    return random_between(0, 99) < oddness;
}

static int64_t any_number(void)
{
    static const int64_t odd[] = {
        -1, -2, -17, 5, 16, 33, 257, (1 << 30) - 1, 1 - (1 << 30), INT32_MAX, INT64_MAX, INT64_MIN};
    return is_odd() ? ANY_OF(odd) : random_between(0, 2);
}

static int any_count(int usual)
{
    static const int odd[] = {
        0, 1, 2, 3, 4, 5, DX_MAX_RANK, DX_MAX_RANK + 1, 2 * DX_MAX_RANK, MAX_COUNT};
    return is_odd() ? ANY_OF(odd) : usual;
}

static dx_dtype any_dtype(void)
{
    static const dx_dtype odd[] = {DX_DTYPE_UNKNOWN, DX_BOOL,  DX_STRING, DX_FLOAT16,
                                   DX_FLOAT64,       DX_UINT8, DX_INT32,  DX_UINT64};
    return is_odd() ? ANY_OF(odd) : random_between(0, 2) ? DX_INT64 : DX_FLOAT32;
}

static dx_value *any_input(dx_block *block, int rank)
{
    static const char *const sizes[] = {"m", "n", "m", "n",   "1",
                                        "2", "3", "0", "m*n", "4611686018427387904"};
    dx_expr dims[MAX_COUNT];
    for (int i = 0; i < rank; i++)
        dims[i] = parse(ANY_OF(sizes));
    return dx_block_add_input(block, NULL, any_dtype(), is_odd() ? DX_UNKNOWN_RANK : rank, dims);
}

static dx_value *any_constant(dx_block *block, int rank, int64_t length)
{
    int64_t dims[MAX_COUNT], data[DX_MAX_ELEMENTS], count = length;
    for (int i = 0; i < rank; i++) {
        dims[i] = i == 0 ? length : count > MAX_COUNT ? 1 : random_between(!is_odd(), 2);
        count *= i ? dims[i] : 1;
    }
    for (int i = 0; i <= count; i++)
        data[i] = any_number();
    return dx_block_add_constant(block, NULL, any_dtype(), rank, dims, data);
}

static dx_value *any_list(dx_block *block, int rank)
{
    dx_value *items[MAX_COUNT];
    int count = any_count((int)random_between(1, 3));
    for (int i = 0; i < count; i++)
        items[i] =
            random_between(0, 1) ? any_input(block, any_count(rank)) : any_constant(block, 1, 1);
    return dx_op_result(dx_block_add_op(block, "builtin.combine", NULL, items, (size_t)count, 1),
                        0);
}

static dx_value *any_operand(dx_block *block, int rank)
{
    switch (random_between(is_odd() ? 0 : 1, 7)) {
    case 0:
        return NULL;
    case 1:
    case 2:
        return any_input(block, any_count(rank));
    case 3:
        return any_constant(block, any_count(rank), random_between(1, 3));
    case 4:
        return any_constant(block, 1, any_count(rank * (int)random_between(1, 2)));
    case 5:
        return any_constant(block, (int)random_between(0, 1), 1);
    case 6:
        return any_list(block, rank);
    default: {
        dx_value *x = any_input(block, any_count(rank));
        return dx_op_result(dx_block_add_op(block, "Shape", NULL, &x, 1, 1), 0);
    }
    }
}

static void set_any_list(dx_op *op, const char *name, int count)
{
    int64_t values[MAX_COUNT];
    for (int i = 0; i < count; i++)
        values[i] = any_number();
    dx_op_set_ints(op, name, values, (size_t)count);
}

static void set_any_attributes(dx_op *op, int rank)
{
    int64_t share = random_between(0, 9);
    for (int i = 0; i < COUNT(numbers); i++)
        if (random_between(0, 9) < share)
            set_any_list(op, numbers[i], 1);
    for (int i = 0; i < COUNT(lists); i++)
        if (random_between(0, 19) < share)
            set_any_list(op, lists[i], any_count((int)random_between(1, rank + 1)));
    for (int i = 0; i < COUNT(choices); i++)
        if (random_between(0, 19) < share)
            dx_op_set_string(op, choices[i][0], choices[i][1]);
    if (is_odd())
        dx_op_set_float(op, is_odd() ? ANY_OF(numbers) : "scales", (double)any_number());
    if (is_odd())
        dx_op_set_tensor(op, "value", any_dtype(), 0, NULL, &(int64_t){any_number()});
}

/* Returns the op's record. */
static dx_op_record infer_any(const char *op_type)
{
    static const int opsets[] = {1, 7, 10, 11, 13, 18, 23, 29};
    static const int64_t levels[] = {0, 5, 20, 50};
    oddness = ANY_OF(levels);
    dx_graph *graph = dx_graph_new(ctx);
    dx_block *block = dx_graph_block(graph);
    dx_graph_set_opset(graph, "", ANY_OF(opsets));
    int rank = (int)random_between(0, 5);
    size_t count =
        (size_t)(random_between(0, 2) ? random_between(1, 4) : random_between(0, MAX_OPERANDS));
    dx_value *operands[MAX_OPERANDS];
    for (size_t i = 0; i < count; i++)
        operands[i] = any_operand(block, rank);
    dx_op *op =
        dx_block_add_op(block, op_type, NULL, operands, count, (size_t)random_between(0, 4));
    ck_assert_msg(op, "%s", dx_context_message(ctx));
    set_any_attributes(op, rank);

    dx_status status = dx_analysis_infer_all(dx_graph_analysis(graph));
    ck_assert_msg(status == DX_OK || status == DX_ERROR_CONTRADICTION, "%s: %s", op_type,
                  dx_context_message(ctx));
    dx_op_record record = op->def->record;
    dx_graph_free(graph);
    return record;
}

/* An op that shares its rule with the one before gets fewer rounds. */
START_TEST(is_inferred_or_refused)
{
    dx_op_record last = {0};
    const char *type;
    for (size_t i = (size_t)_i * BATCH;
         i < ((size_t)_i + 1) * BATCH && (type = dx_known_op_type(i, NULL)); i++) {
        switch_context();
        seed_random(i + 1);
        dx_op_record record = infer_any(type);
        bool is_shared = record.infer == last.infer && record.variant == last.variant;
        for (int j = 1; j < rounds(is_shared ? 10 : 100); j++)
            (void)infer_any(type);
        last = record;
    }
}
END_TEST

void add_tests(TCase *tests)
{
    int batches = 0;
    while (dx_known_op_type((size_t)batches * BATCH, NULL))
        batches++;
    tcase_add_loop_test(tests, is_inferred_or_refused, 0, batches);
}
