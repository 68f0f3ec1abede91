#include "support/groups.h"

static dx_graph *graph;
static dx_analysis *analysis;
static const dx_op *group[8];

/* The producer gives p; every op after it is the group. Returns how many those are. */
static size_t build(const char *program)
{
    graph = build_program(program);
    analysis = dx_graph_analysis(graph);
    const dx_block *top = dx_graph_block(graph);
    size_t count = 0, first = 0;
    while (dx_block_op(top, first++) != dx_value_op(dx_graph_find_value(graph, "p")))
        continue;
    for (; first < dx_block_op_count(top); first++)
        group[count++] = dx_block_op(top, first);
    return count;
}

static dx_value *v(const char *name)
{
    return dx_graph_find_value(graph, name);
}

static const struct {
    const char *program;
    dx_op_kind kind;
} kinds[] = {
    {"p = Add(float32[a, b], float32[a, b])", DX_OP_ELEMENTWISE},
    {"p = Mul(float32[a], 2.0)", DX_OP_ELEMENTWISE},
    {"p = Add(float32[a], float32[b])", DX_OP_BROADCAST},
    {"p = Expand(float32[1], [4])", DX_OP_BROADCAST},
    {"p = Transpose(float32[a, b])", DX_OP_INJECTIVE},
    {"p = Flatten(float32[a, b, c])", DX_OP_INJECTIVE},
    {"p = Gather(float32[a], int64[b])", DX_OP_INJECTIVE},
    {"p = ReduceSum(float32[a])", DX_OP_REDUCTION},
    {"p = Softmax(float32[a])", DX_OP_REDUCTION},
    {"p = MatMul(float32[a], float32[a])", DX_OP_OPAQUE},
    {"p = Relu(float32[...])", DX_OP_OPAQUE},
};

START_TEST(tells_kinds)
{
    build(kinds[_i].program);
    ck_assert_int_eq(dx_fusion_op_kind(analysis, dx_value_op(v("p"))), kinds[_i].kind);
}
END_TEST

static const struct {
    dx_relation relation;
    const char *program, *refusal;
} checks[] = {
    {DX_FUSE_ALWAYS, "p = Relu(float32[a]); Neg(p)", NULL},
    {DX_FUSE_NEVER, "p = Relu(float32[a]); Neg(p)", "never fuses"},
    {DX_FUSE_SAME_SHAPE, "p = Relu(float32[a, b]); Neg(p)", NULL},
    {DX_FUSE_SAME_SHAPE, "p = Relu(float32[a, b]); Transpose(p)",
     "a size of a that is not proved to be the group's b"},
    {DX_FUSE_SAME_SHAPE, "p = Relu(float32[a]); Unsqueeze(p, [0])", "rank"},
    {DX_FUSE_SAME_SIZE, "p = Relu(float32[a, b]); Transpose(p)", NULL},
    {DX_FUSE_SAME_SIZE, "p = Relu(float32[a]); Add(p, float32[b])",
     "has a elements, which is not proved"},
    {DX_FUSE_HORIZONTAL_SAME_SIZE,
     "p = Transpose(float32[a, b]); Mul(p, Add(float32[b, a], float32[a]))", NULL},
    {DX_FUSE_HORIZONTAL_SAME_SIZE, "p = Transpose(float32[a, b]); Add(p, float32[a])",
     "the group's own kind"},
    {DX_FUSE_HORIZONTAL_OR_INLINE, "p = Relu(float32[a, b]); Transpose(p)", NULL},
    {DX_FUSE_HORIZONTAL_OR_INLINE, "p = Softmax(float32[a, 4]); Slice(p, [1], [5])",
     "through a slice"},
    {DX_FUSE_INLINE, "p = Transpose(float32[a, b]); ReduceSum(p, [1])", NULL},
    {DX_FUSE_INLINE, "p = Relu(float32[a]); Add(p, float32[b])", "a size of a"},
    {DX_FUSE_INLINE, "p = Relu(float32[a]); Neg(float32[a])", "not read as data"},
    {DX_FUSE_INTO_REDUCE, "p = Relu(float32[a, b]); ReduceSum(p, [1])", NULL},
    {DX_FUSE_INTO_REDUCE, "p = Relu(float32[a, 1]); Add(ReduceSum(float32[a, b], [1]), p)", NULL},
    {DX_FUSE_INTO_REDUCE, "p = Relu(float32[b]); ReduceSum(Add(float32[a, b], p), [1])",
     "has b elements"},
    {DX_FUSE_REDUCE_REDUCE, "x = float32[a, b]; p = ReduceMax(x, [1]); Add(ReduceSum(x, [1]), p)",
     NULL},
    {DX_FUSE_REDUCE_REDUCE,
     "p = ReduceMax(float32[a, c], [1]); Add(ReduceSum(float32[a, b], [1]), p)", "a size of c"},
    {DX_FUSE_REDUCE_REDUCE,
     "x = float32[a, a]; p = ReduceMax(x, [0], keepdims=0); Add(ReduceSum(x, [1], keepdims=0), p)",
     "other axes"},
    {DX_FUSE_REDUCE_BROADCAST, "x = float32[a, b]; p = ReduceMax(x, [1]); Sub(x, p)", NULL},
    {DX_FUSE_REDUCE_BROADCAST, "p = ReduceMax(float32[a, c], [1]); Sub(float32[a, b], p)",
     "an axis of c"},
};

START_TEST(checks_a_relation)
{
    size_t count = build(checks[_i].program);
    const char *refusal =
        dx_fusion_check(analysis, checks[_i].relation, dx_value_op(v("p")), group, count);
    if (checks[_i].refusal)
        assert_contains(refusal ? refusal : "", checks[_i].refusal);
    else
        ck_assert_msg(!refusal, "%s", refusal);
}
END_TEST

START_TEST(picks_a_relation_by_kinds)
{
    ck_assert_int_eq(dx_fusion_relation(DX_OP_INJECTIVE, DX_OP_REDUCTION, DX_OP_REDUCTION),
                     DX_FUSE_INLINE);
    ck_assert_int_eq(dx_fusion_relation(DX_OP_OPAQUE, DX_OP_ELEMENTWISE, DX_OP_ELEMENTWISE),
                     DX_FUSE_NEVER);
}
END_TEST

/* As a host would ask, of the ops that the planner had put into the group by then. */
static const char *ask(const dx_op *producer, const dx_group *consumers, const dx_op *user)
{
    int first = 0;
    while (consumers->ops[first]->id <= producer->id)
        first++;
    dx_op_kind highest = DX_OP_ELEMENTWISE;
    for (int i = first; i < consumers->op_count; i++)
        if (highest < dx_fusion_op_kind(analysis, consumers->ops[i]))
            highest = dx_fusion_op_kind(analysis, consumers->ops[i]);
    dx_relation relation = dx_fusion_relation(dx_fusion_op_kind(analysis, producer),
                                              dx_fusion_op_kind(analysis, user), highest);
    return dx_fusion_check(analysis, relation, producer, consumers->ops + first,
                           (size_t)(consumers->op_count - first));
}

static bool has_op(const dx_group *g, const dx_op *op)
{
    for (int i = 0; i < g->op_count; i++)
        if (g->ops[i] == op)
            return true;
    return false;
}

/* A host asks about whole ops, and the planner places a split's results one by one. */
static bool has_split(const dx_group *g)
{
    for (int i = 0; i < g->op_count; i++)
        if (g->ops[i]->result_count > 1)
            return true;
    return false;
}

START_TEST(answers_as_the_planner_does)
{
    int admitted = 0, refused = 0;
    seed_random((uint64_t)_i);
    for (int left = 60; left > 0; left--) {
        switch_context();
        analysis = dx_graph_analysis(random_graph().graph);
        dx_fusion *fusion = dx_plan_block(analysis, DX_PLAN_APART);
        for (uint32_t i = 0; i < fusion->groups.count; i++) {
            const dx_group *g = fusion->groups.items[i];
            for (int j = 0; j + 1 < g->op_count && !has_split(g); j++, admitted++)
                ck_assert_pstr_eq(ask(g->ops[j], g, g->ops[j + 1]), NULL);
            for (uint32_t j = 0; j < fusion->refusals.count && !has_split(g); j++) {
                dx_refusal r = fusion->refusals.items[j];
                if (!has_op(g, r.user) || r.producer->result_count > 1 ||
                    dx_fusion_op_kind(analysis, r.producer) == DX_OP_OPAQUE)
                    continue;
                ck_assert_pstr_eq(ask(r.producer, g, r.user), r.reason);
                refused++;
            }
        }
        dx_fusion_free(fusion);
    }
    ck_assert(admitted > 100 && refused > 5);
}
END_TEST

START_TEST(relates_dims_by_loops_and_not_by_sizes)
{
    size_t count = build("x = float32[n, n, 4]; p = Relu(x); t = Transpose(p, perm=[1, 0, 2]); y = "
                         "Softmax(t, axis=1)");
    ck_assert(dx_fusion_dims_related(analysis, group, count, v("p"), 0, v("y"), 1));
    ck_assert(dx_fusion_dims_related(analysis, group, count, v("t"), -1, v("y"), 2));
    ck_assert(!dx_fusion_dims_related(analysis, group, count, v("p"), 0, v("y"), 0));
    ck_assert_uint_eq(dx_fusion_splittable_axes(analysis, group, count), 5);
    ck_assert_str_eq(show(dx_fusion_shared_bytes(analysis, group[1])),
                     "4*((min(n, 1024) + 31) // 32) if n >= 33 else 0");
    ck_assert_str_eq(show(dx_fusion_shared_bytes(analysis, group[0])), "0");
}
END_TEST

START_TEST(tells_broadcast_axes_and_shape_computations)
{
    build("x = float32[a, 1, c]; p = Add(x, float32[b, c]); s = Mul(Shape(p), [2]); d = "
          "Neg(int64[n])");
    ck_assert_uint_eq(dx_fusion_broadcast_axes(analysis, dx_value_op(v("p")), 0), 2);
    ck_assert_uint_eq(dx_fusion_broadcast_axes(analysis, dx_value_op(v("p")), 1), 1);
    ck_assert(dx_fusion_computes_shape(analysis, dx_value_op(v("s"))));
    ck_assert(!dx_fusion_computes_shape(analysis, dx_value_op(v("d"))));
}
END_TEST

START_TEST(tells_the_same_of_paddles_ops)
{
    build("p = pd_op.expand(float32[1, c], [5, 4, -1]); s = pd_op.scale(pd_op.shape64(p), [2.0]);"
          "b = cinn_op.broadcast(float32[3], broadcast_axes=[0], out_shape=[3, 3])");
    ck_assert_uint_eq(dx_fusion_broadcast_axes(analysis, dx_value_op(v("p")), 0), 3);
    ck_assert_uint_eq(dx_fusion_broadcast_axes(analysis, dx_value_op(v("b")), 0), 2);
    ck_assert(dx_fusion_computes_shape(analysis, dx_value_op(v("s"))));
    ck_assert(!dx_fusion_computes_shape(analysis, dx_value_op(v("p"))));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, tells_kinds, 0, COUNT(kinds));
    tcase_add_loop_test(tests, checks_a_relation, 0, COUNT(checks));
    tcase_add_loop_test(tests, answers_as_the_planner_does, 0, rounds(10));
    tcase_add_test(tests, picks_a_relation_by_kinds);
    tcase_add_test(tests, relates_dims_by_loops_and_not_by_sizes);
    tcase_add_test(tests, tells_broadcast_axes_and_shape_computations);
    tcase_add_test(tests, tells_the_same_of_paddles_ops);
}
