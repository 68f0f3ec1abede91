/* A toy dialect, made with the public API alone. */
#include "support/testing.h"

#include <stdio.h>
#include <string.h>

static dx_graph *graph;
static dx_analysis *analysis;

static dx_value *add_op(const char *type, dx_value *x, dx_value *y)
{
    dx_value *operands[] = {x, y};
    size_t count = y ? 2 : x ? 1 : 0;
    return dx_op_result(dx_block_add_op(dx_graph_block(graph), type, NULL, operands, count, 1), 0);
}

static void set_vector(dx_rule *rule, const dx_expr *elements, size_t count)
{
    dx_expr length = dx_expr_integer(ctx, (int64_t)count);
    dx_rule_set_result(rule, 0,
                       dx_shape_new_tensor(dx_rule_analysis(rule), DX_INT64, 1, &length, elements));
}

static void infer_literal(dx_rule *rule, void *unused)
{
    (void)unused;
    size_t count;
    const int64_t *values = dx_op_get_ints(dx_rule_op(rule), "values", &count);
    dx_expr elements[2];
    for (size_t i = 0; i < count; i++)
        elements[i] = dx_expr_integer(ctx, values[i]);
    set_vector(rule, elements, count);
}

static void infer_dims(dx_rule *rule, void *unused)
{
    (void)unused;
    const dx_shape *x = dx_rule_operand(rule, 0);
    set_vector(rule, (dx_expr[]){dx_shape_dim(x, 0), dx_shape_dim(x, 1)}, 2);
}

static void infer_pick(dx_rule *rule, void *unused)
{
    (void)unused;
    int64_t index = 0;
    dx_expr_as_int64(ctx, dx_shape_element(dx_rule_operand(rule, 1), 0), &index);
    set_vector(rule, &(dx_expr){dx_shape_element(dx_rule_operand(rule, 0), (size_t)index)}, 1);
}

static void infer_arithmetic(dx_rule *rule, void *is_product)
{
    dx_expr x = dx_shape_element(dx_rule_operand(rule, 0), 0),
            y = dx_shape_element(dx_rule_operand(rule, 1), 0);
    set_vector(rule, &(dx_expr){is_product ? dx_expr_mul(ctx, x, y) : dx_expr_add(ctx, x, y)}, 1);
}

static void infer_zeros(dx_rule *rule, void *unused)
{
    (void)unused;
    dx_expr length = dx_shape_element(dx_rule_operand(rule, 0), 0);
    dx_rule_set_result(rule, 0,
                       dx_shape_new_tensor(dx_rule_analysis(rule), DX_FLOAT32, 1, &length, NULL));
}

static dx_value *make_literal(dx_op *anchor, dx_dtype dtype, int rank, const int64_t *dims,
                              const void *data, void *unused)
{
    (void)unused;
    if (dtype != DX_INT64 || rank != 1)
        return NULL;
    int64_t values[2];
    memcpy(values, data, (size_t)dims[0] * sizeof *values);
    dx_op *op = dx_op_insert_before(anchor, "toy.literal", NULL, NULL, 0, 1);
    dx_op_set_ints(op, "values", values, (size_t)dims[0]);
    return dx_op_result(op, 0);
}

enum {
    MAX_LISTING = 256
};

/* The toy's file format is the list of its ops, and goes to a buffer. */
static dx_status write_listing(dx_graph *written, const char *path, void *listing)
{
    const dx_block *top = dx_graph_block(written);
    int length = snprintf(listing, MAX_LISTING, "%s:", path);
    for (size_t i = 0; i < dx_block_op_count(top); i++)
        length += snprintf((char *)listing + length, (size_t)(MAX_LISTING - length), " %s",
                           dx_op_type(dx_block_op(top, i)) + strlen("toy."));
    return DX_OK;
}

static char listing[MAX_LISTING];

static const char *ops(void)
{
    ck_assert_int_eq(dx_write_file(graph, "ops"), DX_OK);
    return listing + strlen("ops: ");
}

static void succeeds(dx_status status)
{
    ck_assert_msg(status == DX_OK, "%s", dx_context_message(ctx));
}

static void define_pure(const char *type, dx_rule_fn *infer, void *user)
{
    succeeds(dx_analysis_register_rule(analysis, type, infer, user));
    succeeds(dx_analysis_register_traits(analysis, type, "pure"));
}

/* Returns the input, float32[n, 8]. */
static dx_value *start_toy(void)
{
    graph = keep_graph(dx_graph_new(ctx));
    analysis = dx_graph_analysis(graph);
    succeeds(dx_graph_set_dialect(graph, &(dx_dialect_options){.size = sizeof(dx_dialect_options),
                                                               .user = listing,
                                                               .constant = make_literal,
                                                               .write_file = write_listing,
                                                               .shape = "toy.dims",
                                                               .gather = "toy.pick",
                                                               .mul = "toy.times"}));
    define_pure("toy.literal", infer_literal, NULL);
    define_pure("toy.dims", infer_dims, NULL);
    define_pure("toy.pick", infer_pick, NULL);
    define_pure("toy.plus", infer_arithmetic, NULL);
    define_pure("toy.times", infer_arithmetic, listing);
    define_pure("toy.zeros", infer_zeros, NULL);
    return dx_block_add_input(dx_graph_block(graph), "x", DX_FLOAT32, 2,
                              (dx_expr[]){parse("n"), parse("8")});
}

static dx_value *dim_of(dx_value *x, int64_t axis)
{
    dx_value *index = add_op("toy.literal", NULL, NULL);
    dx_op_set_ints(dx_value_op(index), "values", &axis, 1);
    return add_op("toy.pick", add_op("toy.dims", x, NULL), index);
}

static const char *length_of(const dx_value *vector)
{
    return show(dx_shape_dim(dx_analysis_get(analysis, vector), 0));
}

START_TEST(folding_writes_its_constants)
{
    dx_value *width = dim_of(start_toy(), 1);
    dx_value *y = add_op("toy.zeros", add_op("toy.plus", width, width), NULL);
    dx_block_add_output(dx_graph_block(graph), y);
    succeeds(dx_pass_fold(analysis));
    ck_assert_str_eq(ops(), "literal zeros");
    ck_assert_str_eq(length_of(y), "16");
}
END_TEST

START_TEST(folding_writes_its_shape_ops)
{
    dx_value *rows = dim_of(start_toy(), 0), *sum = rows;
    for (int i = 0; i < 4; i++)
        sum = add_op("toy.plus", sum, rows);
    dx_value *y = add_op("toy.zeros", sum, NULL);
    dx_block_add_output(dx_graph_block(graph), y);
    succeeds(dx_pass_fold(analysis));
    ck_assert_str_eq(ops(), "literal dims pick literal times zeros");
    ck_assert_str_eq(length_of(y), "5*n");
}
END_TEST

/* The op is unused, and its operand is the length of the output. */
static const struct {
    const char *rule, *ops;
    bool knows_length;
} unused_rows[] = {
    {NULL, "literal dims pick op zeros", false},
    {"toy.op: _ -> []", "literal dims pick op zeros", false},
    {"toy.op: _ -> []; writes(0)", "literal dims pick op zeros", false},
    {"toy.op: _ -> []; consumes(0)", "literal dims pick op zeros", true},
    {"toy.op: _ -> []; effects", "literal op zeros", true},
    {"toy.op: _ -> []; pure", "literal zeros", true},
};

START_TEST(an_op_may_do_what_it_does_not_rule_out)
{
    dx_value *width = dim_of(start_toy(), 1);
    add_op("toy.op", width, NULL);
    dx_value *y = add_op("toy.zeros", width, NULL);
    dx_block_add_output(dx_graph_block(graph), y);
    if (unused_rows[_i].rule)
        succeeds(dx_analysis_register_signature(analysis, unused_rows[_i].rule));
    succeeds(dx_pass_fold(analysis));
    ck_assert_str_eq(ops(), unused_rows[_i].ops);
    ck_assert_int_eq(strcmp(length_of(y), "8") == 0, unused_rows[_i].knows_length);
}
END_TEST

START_TEST(its_ops_fuse_by_their_formulas)
{
    dx_value *x = start_toy();
    dx_value *y = add_op("toy.normalize", add_op("toy.gate", x, x), NULL);
    dx_block_add_output(dx_graph_block(graph), y);
    succeeds(dx_analysis_register_signature(analysis, "toy.gate: [a, b], [a, b] -> [a, b]"));
    succeeds(dx_analysis_register_formula(analysis, "toy.gate", "x * tanh(slope?0.5 * y)"));
    succeeds(dx_analysis_register_signature(
        analysis, "toy.normalize: [...] -> [...]; = x / sqrt(sum(x*x) + 1e-6)"));
    dx_fusion *fusion = dx_fusion_plan(analysis);
    ck_assert_uint_eq(dx_fusion_group_count(fusion), 1);
    const dx_group *group = dx_fusion_group(fusion, 0);
    ck_assert_uint_eq(dx_group_op_count(group), 2);
    ck_assert_int_eq(dx_group_reduced_rank(group), 1);
    ck_assert_str_eq(show(dx_group_extent(group, 1)), "8");
    dx_fusion_free(fusion);
}
END_TEST

START_TEST(needs_options_of_the_right_size_and_a_writer_to_write)
{
    start_toy();
    ck_assert_int_eq(dx_graph_set_dialect(graph, &(dx_dialect_options){0}), DX_ERROR_ARGUMENT);
    succeeds(
        dx_graph_set_dialect(graph, &(dx_dialect_options){.size = sizeof(dx_dialect_options)}));
    ck_assert_int_eq(dx_write_file(graph, "never"), DX_ERROR_ARGUMENT);
    assert_contains(dx_context_message(ctx), "no file format");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, folding_writes_its_constants);
    tcase_add_test(tests, folding_writes_its_shape_ops);
    tcase_add_loop_test(tests, an_op_may_do_what_it_does_not_rule_out, 0, COUNT(unused_rows));
    tcase_add_test(tests, its_ops_fuse_by_their_formulas);
    tcase_add_test(tests, needs_options_of_the_right_size_and_a_writer_to_write);
}
