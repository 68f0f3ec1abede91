/* PIR all the way: group, explicit broadcast, and from the printed text cluster, lower and run. */
#include "support/groups.h"
#include "support/pir_texts.h"

enum {
    MAX_FLOATS = 256,
    MAX_BUFFERS = 4
};

/* clang-format off */
#define FULL(name, dims, value) \
    "(" name ") = pd_op.full () {dtype:float32,shape:" dims ",value:" value "};"
#define RELU_OF(op) "(%c) = pd_op." op " (%a, %b); (%y) = pd_op.relu (%c); () = cf.yield (%y)"

/* Each row of a*b, less its maximum. Which operand has the rows is known only at run time. */
static const char centred[] =
    "^%a : tensor<(n)x(k)xf32>, %b : tensor<(m)x1xf32>;"
    "(%c) = pd_op.multiply (%a, %b); (%top) = pd_op.max (%c) {axis:[1],keepdim:true};"
    "(%y) = pd_op.subtract (%c, %top); () = cf.yield (%y)";

/* An input holds 1, 2, 3, ... The expected elements repeat. */
static const struct {
    const char *program, *inserted;
    int64_t dims[4]; /* Of the inputs. */
    size_t count, period;
    float expected[6];
} rows[] = {
    {centred, "shape_broadcast", {2, 3, 2, 1}, 6, 6, {-2, -1, 0, -4, -2, 0}},
    {centred, "shape_broadcast", {1, 2, 3, 1}, 6, 6, {-1, 0, -2, 0, -3, 0}},
    {centred, "shape_broadcast", {3, 2, 1, 1}, 6, 2, {-1, 0}},
    {FULL("%a", "[4,3,16]", "1.5") FULL("%b", "[16]", "2") RELU_OF("add"), "cinn_op.broadcast", {0}, 192, 1, {3.5F}},
    {FULL("%a", "[10,1]", "1.5") FULL("%b", "[1,10]", "2") RELU_OF("add"), "cinn_op.broadcast", {0}, 100, 1, {3.5F}},
    {FULL("%a", "[10,1]", "1.5") FULL("%b", "[1,10]", "2") RELU_OF("subtract"), "cinn_op.broadcast", {0}, 100, 1, {0}},
};
/* clang-format on */

static dx_graph *prepared(const char *program, const char *inserted)
{
    dx_graph *graph = build_pir(program);
    assert_succeeds(dx_pass_group(dx_graph_analysis(graph)));
    assert_succeeds(dx_pass_explicit_broadcast(dx_graph_analysis(graph)));
    assert_contains(print_pir(graph), inserted);
    return try_reading_pir(print_pir(graph), 0);
}

/* Made when it is first asked for. The host supplies the small constants. */
static void *buffer_of(dx_launcher *launcher, dx_device *device, void **buffers,
                       const dx_value *value)
{
    if (buffers[value->id])
        return buffers[value->id];
    const dx_shape *shape = dx_analysis_get(launcher->analysis, value);
    bool is_constant = value->op && dx_is_known_on_host(launcher->analysis, value->op);
    float contents[MAX_FLOATS];
    for (int i = 0; i < MAX_FLOATS; i++)
        contents[i] = is_constant && i < shape->element_count
                          ? (float)dx_real_at(launcher->analysis, shape->elements[i]).constant
                          : (float)i + 1;
    buffers[value->id] = dx_device_allocate(device, sizeof contents);
    assert_succeeds(dx_device_copy(device, buffers[value->id], contents, sizeof contents));
    assert_succeeds(dx_device_wait(device));
    return buffers[value->id];
}

static void run_groups(dx_device *device, planned plan, void **buffers)
{
    for (size_t i = 0; i < dx_fusion_group_count(plan.fusion); i++) {
        const dx_group *group = dx_fusion_group(plan.fusion, i);
        void *own[MAX_BUFFERS];
        size_t inputs = dx_group_input_count(group), all = inputs + dx_group_output_count(group);
        ck_assert_uint_le(all, MAX_BUFFERS);
        for (size_t j = 0; j < all; j++)
            own[j] = buffer_of(plan.launcher, device, buffers,
                               j < inputs ? dx_group_input(group, j)
                                          : dx_group_output(group, j - inputs));
        ck_assert_int_eq(dx_launcher_workspace_bytes(plan.launcher, i), 0);
        assert_succeeds(dx_launcher_launch(plan.launcher, i, own, NULL, NULL));
    }
}

static void check_row(dx_device *device, int index)
{
    dx_graph *graph = prepared(rows[index].program, rows[index].inserted);
    planned plan = {.fusion = dx_fusion_plan(dx_graph_analysis(graph))};
    plan.launcher = dx_launcher_new(plan.fusion, device);
    assert_succeeds(dx_launcher_bind(plan.launcher, rows[index].dims));
    void **buffers = calloc(graph->value_count, sizeof(void *));
    run_groups(device, plan, buffers);

    float found[MAX_FLOATS];
    const dx_value *result = dx_behind_borders(dx_block_output(dx_graph_block(graph), 0));
    assert_succeeds(dx_device_copy(device, found, buffers[result->id], sizeof found));
    assert_succeeds(dx_device_wait(device));
    for (size_t i = 0; i < rows[index].count; i++)
        ck_assert_float_eq(found[i], rows[index].expected[i % rows[index].period]);
    ck_assert_float_eq(found[rows[index].count], (float)rows[index].count + 1);
    for (uint32_t i = 0; i < graph->value_count; i++)
        dx_device_release(device, buffers[i]);
    free(buffers);
    free_planned(plan);
}

/* On one device, so that the rows share their kernels. */
START_TEST(runs_a_program)
{
    dx_device *device = open_device(false);
    for (int i = 0; i < (int)COUNT(rows); i++)
        check_row(device, i);
    dx_device_close(device);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, runs_a_program);
}
