/* A host whose IR is an array of nodes, each an op with one result, or an argument. */
#include "support/programs.h"

#include <string.h>

typedef struct node {
    const char *type; /* NULL for an argument. */
    struct node *operands[3], *holder;
    struct block {
        struct node *argument, *op; /* The op's result is its output. */
    } regions[2], *callee;
    char result; /* Its address is the value's handle. */
} node;

static node *node_of(const void *value)
{
    return (node *)((const char *)value - offsetof(node, result));
}

static size_t list(const void *owner, dx_host_list kind, const void **items, size_t capacity,
                   void *user)
{
    const node *op = owner;
    const struct block *block = owner;
    size_t count = 0;
    ck_assert_uint_ge(capacity, 3);
    ++*(int *)user;
    switch (kind) {
    case DX_HOST_DEFINER:
        return (items[0] = node_of(owner)->type ? node_of(owner) : NULL) != NULL;
    case DX_HOST_HOLDER:
        return (items[0] = node_of(owner)->type ? NULL : node_of(owner)->holder) != NULL;
    case DX_HOST_PARENT:
        return (items[0] = op->holder) != NULL;
    case DX_HOST_OPERANDS:
        for (; count < 3 && op->operands[count]; count++)
            items[count] = &op->operands[count]->result;
        return count;
    case DX_HOST_RESULTS:
        return (items[0] = &op->result) != NULL;
    case DX_HOST_REGIONS:
        for (; count < 2 && op->regions[count].op; count++)
            items[count] = &op->regions[count];
        return count;
    case DX_HOST_CALLEE:
        return (items[0] = op->callee) != NULL;
    case DX_HOST_ARGUMENTS:
        return (items[0] = block->argument ? &block->argument->result : NULL) != NULL;
    case DX_HOST_OPS:
        return (items[0] = block->op) != NULL;
    default:
        return (items[0] = &block->op->result) != NULL;
    }
}

static const char *op_type(const void *op, void *user)
{
    (void)user;
    return ((const node *)op)->type;
}

static dx_status describe(const void *op, dx_op *mirrored, void *user)
{
    if (strcmp(op_type(op, user), "broken") == 0)
        return dx_mlir_set_type(dx_op_result(mirrored, 0), "tensor<");
    return dx_mlir_set_attribute(mirrored, "axis", "0 : i64");
}

static dx_value *add_leaf(const void *value, dx_block *block, void *user)
{
    (void)value;
    (void)user;
    dx_value *added = dx_block_add_input(block, "x", DX_DTYPE_UNKNOWN, DX_UNKNOWN_RANK, NULL);
    return dx_mlir_set_type(added, "tensor<?xf32>") == DX_OK ? added : NULL;
}

static const char *region_name(const void *op, size_t index, void *user)
{
    (void)op;
    (void)user;
    return index ? "else_branch" : "then_branch";
}

static int list_calls;
static dx_graph *graph;
static dx_mirror *mirror;

static void make_mirror(void)
{
    graph = keep_graph(dx_graph_new(ctx));
    mirror = dx_mirror_new(graph, &(dx_host_ir){sizeof(dx_host_ir), &list_calls, list, op_type,
                                                describe, add_leaf, region_name});
    list_calls = 0;
}

static const char *shape_of(const node *n)
{
    dx_value *value = dx_mirror_value(mirror, &n->result);
    return value ? show_value(graph, value) : dx_context_message(ctx);
}

START_TEST(a_query_touches_only_its_cone)
{
    enum {
        LENGTH = 20000, /* Too long for recursion. */
        NEAR = 10
    };
    static node x, chains[2][LENGTH];
    for (int i = 0; i < 2 * LENGTH; i++)
        chains[i % 2][i / 2] = (node){"Relu", {i < 2 ? &x : &chains[i % 2][i / 2 - 1]}};
    make_mirror();
    ck_assert_str_eq(shape_of(&chains[0][NEAR - 1]), "float32[x_dim0]");
    ck_assert_uint_eq(dx_mirror_pull_count(mirror), NEAR);
    ck_assert_uint_eq(dx_analysis_rule_runs(dx_graph_analysis(graph)), NEAR);
    ck_assert_int_le(list_calls, 10L * NEAR);
    ck_assert_str_eq(shape_of(&chains[0][LENGTH - 1]), "float32[x_dim0]");
    ck_assert_uint_eq(dx_mirror_pull_count(mirror), LENGTH);
    ck_assert_uint_eq(dx_analysis_rule_runs(dx_graph_analysis(graph)), LENGTH);
    dx_mirror_free(mirror);
}
END_TEST

START_TEST(an_edit_outdates_only_what_depends_on_it)
{
    node x = {0}, a = {"Relu", {&x}}, b = {"Concat", {&a, &a}}, c = {"Neg", {&b}},
         d = {"Abs", {&a}};
    make_mirror();
    ck_assert_str_eq(shape_of(&c), "float32[2*x_dim0]");
    ck_assert_str_eq(shape_of(&d), "float32[x_dim0]");
    b.operands[2] = &x;
    ck_assert_int_eq(dx_mirror_forget(mirror, &b), DX_OK);
    ck_assert_str_eq(shape_of(&c), "float32[3*x_dim0]");
    ck_assert_str_eq(shape_of(&d), "float32[x_dim0]");
    ck_assert_uint_eq(dx_mirror_pull_count(mirror), 4 + 2);
    dx_mirror_free(mirror);
}
END_TEST

START_TEST(regions_come_with_what_they_capture)
{
    node x = {0}, flag = {"IsNaN", {&x}}, outer = {"Concat", {&x, &x}}, choice;
    node then = {"Relu", {&outer}, &choice}, otherwise = {"Neg", {&outer}, &choice};
    choice = (node){"If", {&flag}, .regions = {{.op = &then}, {.op = &otherwise}}};
    make_mirror();
    ck_assert_ptr_nonnull(dx_mirror_value(mirror, &then.result));
    ck_assert_uint_eq(dx_mirror_pull_count(mirror), 5);
    ck_assert_ptr_eq(dx_mirror_op(mirror, &choice),
                     dx_value_op(dx_mirror_value(mirror, &choice.result)));
    ck_assert_int_eq(dx_mirror_forget(mirror, &outer), DX_OK);
    ck_assert_uint_eq(dx_block_op_count(dx_graph_block(graph)), 1);
    dx_mirror_free(mirror);
}
END_TEST

START_TEST(each_call_has_a_copy_of_its_function)
{
    node x = {0}, argument = {0}, doubling = {"Concat", {&argument, &argument}};
    struct block function = {&argument, &doubling};
    node once = {"my.call", {&x}, .callee = &function},
         twice = {"my.call", {&once}, .callee = &function};
    make_mirror();
    ck_assert_str_eq(shape_of(&twice), "float32[4*x_dim0]");
    doubling.operands[2] = &argument;
    ck_assert_int_eq(dx_mirror_forget(mirror, &doubling), DX_OK);
    ck_assert_str_eq(shape_of(&twice), "float32[9*x_dim0]");
    dx_mirror_free(mirror);
}
END_TEST

START_TEST(a_faulty_host_gets_an_error_and_may_go_on)
{
    node x = {0}, a = {"Relu"}, b = {"Relu", {&a}}, broken = {"broken", {&x}},
         recursive = {"my.call"};
    a.operands[0] = &b;
    recursive.callee = &(struct block){.op = &recursive};
    make_mirror();
    assert_contains(shape_of(&b), "uses a value before its definition");
    assert_contains(shape_of(&broken), "could not be described");
    assert_contains(shape_of(&recursive), "nest more than 32 deep");
    ck_assert_uint_eq(dx_block_op_count(dx_graph_block(graph)), 0);
    a.operands[0] = &x;
    ck_assert_str_eq(shape_of(&b), "float32[x_dim0]");
    ck_assert_ptr_null(dx_mirror_new(graph, &(dx_host_ir){sizeof(dx_host_ir)}));
    dx_mirror_free(mirror);
}
END_TEST

START_TEST(graphs_of_one_context_name_their_inputs_alike_and_keep_their_facts_apart)
{
    node x = {0}, y = {0};
    make_mirror();
    ck_assert_str_eq(shape_of(&x), "float32[x_dim0]");
    ck_assert_str_eq(shape_of(&y), "float32[x_dim0_2]");
    dx_analysis *first = dx_graph_analysis(graph);
    dx_mirror_free(mirror);
    make_mirror();
    ck_assert_str_eq(shape_of(&x), "float32[x_dim0]");
    ck_assert_int_eq(dx_analysis_assume(first, parse("x_dim0 == 3")), DX_OK);
    ck_assert_int_eq(dx_analysis_prove(first, parse("x_dim0 == 3")), DX_TRUTH_TRUE);
    ck_assert_int_eq(dx_analysis_prove(dx_graph_analysis(graph), parse("x_dim0 == 3")),
                     DX_TRUTH_UNKNOWN);
    dx_mirror_free(mirror);
}
END_TEST

START_TEST(a_failed_lookup_is_no_omitted_operand)
{
    graph = build_program("x = float32[n]; Relu(x)");
    dx_block *top = dx_graph_block(graph);
    dx_value *x = dx_graph_find_value(graph, "x"), *omitted = dx_graph_refuse_null_operands(graph);
    ck_assert_ptr_null(dx_block_add_op(top, "Clip", NULL,
                                       (dx_value *[]){x, dx_graph_find_value(graph, "low")}, 2, 1));
    assert_contains(dx_context_message(ctx), "failed lookup");
    dx_op *clip = dx_block_add_op(top, "Clip", NULL, (dx_value *[]){x, omitted}, 2, 1);
    ck_assert_ptr_null(dx_op_operand(clip, 1));
    ck_assert_int_eq(dx_op_set_operand(clip, 1, NULL), DX_ERROR_ARGUMENT);
    ck_assert_int_eq(dx_op_set_operand(clip, 1, omitted), DX_OK);
    ck_assert_str_eq(show_value(graph, dx_op_result(clip, 0)), "float32[n]");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_query_touches_only_its_cone);
    tcase_add_test(tests, an_edit_outdates_only_what_depends_on_it);
    tcase_add_test(tests, regions_come_with_what_they_capture);
    tcase_add_test(tests, each_call_has_a_copy_of_its_function);
    tcase_add_test(tests, a_faulty_host_gets_an_error_and_may_go_on);
    tcase_add_test(tests, graphs_of_one_context_name_their_inputs_alike_and_keep_their_facts_apart);
    tcase_add_test(tests, a_failed_lookup_is_no_omitted_operand);
}
