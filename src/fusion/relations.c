/* Fusion questions about ops that a host has chosen itself. */
#include "fusion/group.h"

#include "ir/rewrite.h"

enum {
    MAX_BLOCK_THREADS = 1024,
    WARP = 32
};

/* A host's group, laid out in one space as far as that goes. */
typedef struct survey {
    dx_analysis *analysis;
    const dx_op *const *group;
    size_t count;
    dx_decomposition decomposition;
    dx_space space;
    dx_space_room room;
} survey;

static bool infer(dx_analysis *analysis, const dx_op *op)
{
    return op && op->result_count && dx_analysis_infer(analysis, op->results) == DX_OK;
}

static bool read(dx_analysis *analysis, const dx_op *op, dx_decomposition *decomposition)
{
    if (!infer(analysis, op))
        return false;
    dx_decompose(analysis, op, decomposition);
    return !decomposition->problem;
}

static const dx_primitive *first_reduction(const dx_decomposition *decomposition)
{
    for (int i = 0; i < decomposition->count; i++)
        if (decomposition->at[i].kind == DX_P_REDUCE)
            return &decomposition->at[i];
    return NULL;
}

dx_op_kind dx_fusion_op_kind(dx_analysis *analysis, const dx_op *op)
{
    dx_decomposition decomposition;
    if (!read(analysis, op, &decomposition))
        return DX_OP_OPAQUE;
    if (first_reduction(&decomposition))
        return DX_OP_REDUCTION;
    if (decomposition.at[decomposition.count - 2].kind > DX_P_MAP ||
        dx_has_primitive(&decomposition, DX_P_GATHER))
        return DX_OP_INJECTIVE;
    bool has_input = false;
    for (int i = 0; i < decomposition.count; i++) {
        has_input |= decomposition.at[i].kind == DX_P_INPUT;
        if (decomposition.at[i].kind == DX_P_INPUT &&
            dx_analysis_shapes_equal(analysis, decomposition.at[i].value, op->results) !=
                DX_TRUTH_TRUE)
            return DX_OP_BROADCAST;
    }
    return has_input || !decomposition.at[decomposition.count - 1].rank ? DX_OP_ELEMENTWISE
                                                                        : DX_OP_BROADCAST;
}

bool dx_fusion_computes_shape(dx_analysis *analysis, const dx_op *op)
{
    return infer(analysis, op) && dx_is_known_on_host(analysis, op) &&
           dx_current_shape(analysis, op->results)->elements &&
           !dx_dtype_is_float(dx_current_shape(analysis, op->results)->dtype);
}

dx_relation dx_fusion_relation(dx_op_kind producer, dx_op_kind user, dx_op_kind group)
{
    bool are_fusible = (unsigned)producer < DX_OP_OPAQUE && (unsigned)user < DX_OP_OPAQUE &&
                       (unsigned)group < DX_OP_OPAQUE;
    return are_fusible ? DX_FUSE_INLINE : DX_FUSE_NEVER;
}

static bool is_shared(const survey *s, const dx_value *value)
{
    dx_users users = dx_users_of(value);
    for (uint32_t i = 0; i < users.count; i++) {
        bool is_outside = !dx_has_run(s->analysis, users.items[i])
                              ? !(dx_traits_of(users.items[i]) & DX_ON_HOST)
                              : !dx_is_known_on_host(s->analysis, users.items[i]);
        for (size_t j = 0; j < s->count; j++)
            is_outside &= users.items[i] != s->group[j];
        if (is_outside)
            return true;
    }
    return dx_is_graph_output(value);
}

static bool loads(const survey *s, const dx_value *value)
{
    for (const dx_member *m = s->room.members; m < s->room.members + s->space.member_count; m++)
        if (m->primitive.kind == DX_P_INPUT && m->primitive.value == value)
            return true;
    return false;
}

/* Each of its results that the space loads, as the planner would. */
static bool absorb(survey *s, const dx_op *op)
{
    bool is_loaded = false;
    for (uint32_t i = op->result_count; i-- > 0;) {
        const dx_value *value = &op->results[i];
        if (!loads(s, value) && (i || is_loaded))
            continue;
        is_loaded = true;
        dx_decompose_result(s->analysis, value, &s->decomposition);
        if (!dx_admit(&s->space, &s->decomposition, value, is_shared(s, value)))
            return false;
    }
    return true;
}

/* NULL unless the last op has a space. An op that does not fit it is left out. */
static survey *survey_of(dx_analysis *analysis, const dx_op *const *group, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!infer(analysis, group[i]))
            return NULL;
    survey *s = count ? dx_alloc_zeroed(dx_analysis_context(analysis), 1, sizeof *s) : NULL;
    if (!s)
        return NULL;
    s->space = dx_space_in(&s->room, dx_env_of(analysis));
    s->analysis = analysis;
    s->group = group;
    s->count = count;
    bool has_space = read(analysis, group[count - 1], &s->decomposition) &&
                     dx_start_space(&s->space, &s->decomposition, group[count - 1]->results);
    for (size_t i = count - 1; has_space && i-- > 0;)
        absorb(s, group[i]);
    if (has_space)
        return s;
    free(s);
    return NULL;
}

typedef struct question {
    dx_analysis *analysis;
    const dx_op *producer, *const *group;
    size_t count;
} question;

static const char *because(const question *q, dx_reason reason)
{
    return dx_keep_reason(q->analysis, dx_arena_of(q->analysis), reason);
}

static dx_expr element_count(const question *q, const dx_value *value)
{
    const dx_shape *shape = dx_current_shape(q->analysis, value);
    dx_expr count = dx_is_ranked(shape) ? DX_ONE : DX_NO_EXPR;
    for (int i = 0; i < shape->rank; i++)
        count = dx_mul(dx_env_of(q->analysis), count, shape->dims[i]);
    return count;
}

static const char *check_size(const question *q, const dx_value *other)
{
    if (dx_analysis_same_element_count(q->analysis, q->producer->results, other) == DX_TRUTH_TRUE)
        return NULL;
    return because(q, DX_BECAUSE("has $1 elements, which is not proved to be the group's $2",
                                 element_count(q, q->producer->results), element_count(q, other)));
}

static const char *check_shape(const question *q, const dx_value *own, const dx_value *other)
{
    dx_dims a = dx_dims_of(dx_current_shape(q->analysis, own)),
            b = dx_dims_of(dx_current_shape(q->analysis, other));
    for (int i = 0; i < a.rank && a.rank == b.rank; i++)
        if (dx_analysis_dims_equal(q->analysis, own, i, other, i) != DX_TRUTH_TRUE)
            return because(q, DX_BECAUSE("has a size of $1 that is not proved to be the group's $2",
                                         a.at[i], b.at[i]));
    return dx_analysis_shapes_equal(q->analysis, own, other) == DX_TRUTH_TRUE
               ? NULL
               : "is not proved to have the group's rank";
}

static bool uses(const dx_op *user, const dx_op *producer)
{
    for (uint32_t i = 0; i < user->operand_count; i++)
        if (user->operands[i] && user->operands[i]->op == producer)
            return true;
    return false;
}

static const char *check_horizontal(const question *q)
{
    bool *depends = dx_alloc_zeroed(dx_analysis_context(q->analysis), q->count, sizeof(bool));
    dx_op_kind highest = DX_OP_ELEMENTWISE;
    int highest_dependent = -1;
    for (size_t i = 0; depends && i < q->count; i++) {
        int kind = (int)dx_fusion_op_kind(q->analysis, q->group[i]);
        depends[i] = uses(q->group[i], q->producer);
        for (size_t j = 0; j < i; j++)
            depends[i] |= depends[j] && uses(q->group[i], q->group[j]);
        highest = kind > (int)highest ? (dx_op_kind)kind : highest;
        highest_dependent = depends[i] && kind > highest_dependent ? kind : highest_dependent;
    }
    bool is_horizontal = depends && highest_dependent != (int)highest;
    free(depends);
    return is_horizontal ? check_size(q, q->group[q->count - 1]->results)
                         : "feeds an op of the group's own kind";
}

static const char *check_inline(const question *q)
{
    survey *s = survey_of(q->analysis, q->group, q->count);
    const char *problem = !s                       ? "feeds a group that has no iteration space"
                          : absorb(s, q->producer) ? NULL
                                                   : because(q, s->space.problem);
    free(s);
    return problem;
}

static const dx_op *last_reduction(const question *q)
{
    for (size_t i = q->count; i-- > 0;)
        if (dx_fusion_op_kind(q->analysis, q->group[i]) == DX_OP_REDUCTION)
            return q->group[i];
    return NULL;
}

static uint32_t reduced_axes(dx_analysis *analysis, const dx_op *op)
{
    dx_decomposition decomposition;
    return read(analysis, op, &decomposition) && first_reduction(&decomposition)
               ? first_reduction(&decomposition)->reduced
               : 0;
}

static const char *check_reduction(const question *q, dx_relation relation)
{
    const dx_op *reduction = last_reduction(q);
    if (!reduction)
        return "feeds a group that has no reduction";
    if (relation == DX_FUSE_INTO_REDUCE)
        return check_size(q, q->group[q->count - 1]->results)
                   ? check_size(q, reduction->operands[0])
                   : NULL;
    uint32_t axes = reduced_axes(q->analysis, q->producer);
    if (!axes || axes != reduced_axes(q->analysis, reduction))
        return "reduces other axes than the group does";
    return check_shape(q, q->producer->operands[0], reduction->operands[0]);
}

const char *dx_fusion_check(dx_analysis *analysis, dx_relation relation, const dx_op *producer,
                            const dx_op *const *group, size_t count)
{
    question q = {analysis, producer, group, count};
    bool is_inferred = infer(analysis, producer) && count && group;
    for (size_t i = 0; is_inferred && i < count; i++)
        is_inferred = infer(analysis, group[i]);
    if (!is_inferred)
        return "cannot be inferred, or its group cannot";
    switch (relation) {
    case DX_FUSE_ALWAYS:
        return NULL;
    case DX_FUSE_SAME_SHAPE:
        return check_shape(&q, producer->results, group[count - 1]->results);
    case DX_FUSE_SAME_SIZE:
        return check_size(&q, group[count - 1]->results);
    case DX_FUSE_HORIZONTAL_SAME_SIZE:
        return check_horizontal(&q);
    case DX_FUSE_HORIZONTAL_OR_INLINE:
    case DX_FUSE_REDUCE_BROADCAST:
        return check_horizontal(&q) ? check_inline(&q) : NULL;
    case DX_FUSE_INLINE:
        return check_inline(&q);
    case DX_FUSE_INTO_REDUCE:
    case DX_FUSE_REDUCE_REDUCE:
        return check_reduction(&q, relation);
    default:
        return "is of a kind that never fuses with this group's";
    }
}

/* The loops of one dim of a value, where the space loads or computes it in just one way. */
static uint64_t loops_of(const survey *s, const dx_value *value, int axis)
{
    const dx_member *found =
        value == s->space.stores[0].value ? &s->room.members[s->space.stores[0].member] : NULL;
    for (int i = 0; i < s->space.member_count; i++) {
        if (s->room.members[i].primitive.value != value)
            continue;
        if (found)
            return 0;
        found = &s->room.members[i];
    }
    axis += found && axis < 0 ? found->primitive.rank : 0;
    dx_layout own = {0};
    for (int i = 0; found && i < found->layout.count; i++)
        if (found->layout.dim[i] == axis && !(found->layout.stretched >> axis & 1))
            own.loop[own.count++] = found->layout.loop[i];
    return dx_loop_set(&s->space, own);
}

bool dx_fusion_dims_related(dx_analysis *analysis, const dx_op *const *group, size_t count,
                            const dx_value *x, int x_axis, const dx_value *y, int y_axis)
{
    survey *s = x && y ? survey_of(analysis, group, count) : NULL;
    bool related = s && loops_of(s, x, x_axis) && loops_of(s, x, x_axis) == loops_of(s, y, y_axis);
    free(s);
    return related;
}

uint32_t dx_fusion_splittable_axes(dx_analysis *analysis, const dx_op *const *group, size_t count)
{
    survey *s = survey_of(analysis, group, count);
    uint32_t axes = 0;
    for (int axis = 0; s && axis < s->room.members[s->space.stores[0].member].primitive.rank;
         axis++)
        if (!(loops_of(s, group[count - 1]->results, axis) &
              dx_loop_set(&s->space, s->space.columns)))
            axes |= 1U << axis;
    free(s);
    return axes;
}

uint32_t dx_fusion_broadcast_axes(dx_analysis *analysis, const dx_op *op, size_t operand)
{
    const dx_value *source = infer(analysis, op) ? dx_op_operand(op, operand) : NULL;
    if (!source)
        return 0;
    int rank = dx_current_shape(analysis, op->results)->rank,
        own_rank = dx_current_shape(analysis, source)->rank;
    size_t listed; /* Only cinn_op.broadcast says where the axes go. */
    const int64_t *targets = dx_op_get_ints(op, "broadcast_axes", &listed);
    uint32_t axes = rank > 0 ? (1U << rank) - 1 : 0;
    for (int own = 0; own < own_rank; own++) {
        int64_t axis = (size_t)own < listed ? targets[own] : rank - own_rank + own;
        if (axis >= 0 && axis < rank &&
            dx_analysis_dims_equal(analysis, source, own, op->results, (int)axis) == DX_TRUTH_TRUE)
            axes &= ~(1U << axis);
    }
    return axes;
}

/* Within a warp, threads exchange values directly; each warp then leaves one for the others. */
dx_expr dx_fusion_shared_bytes(dx_analysis *analysis, const dx_op *op)
{
    dx_decomposition decomposition;
    const dx_primitive *reduction =
        read(analysis, op, &decomposition) ? first_reduction(&decomposition) : NULL;
    if (!reduction)
        return infer(analysis, op) ? DX_ZERO : DX_NO_EXPR;
    dx_env *env = dx_env_of(analysis);
    dx_expr length = DX_ONE;
    for (int i = 0; i < reduction->rank; i++)
        length = reduction->reduced >> i & 1
                     ? dx_mul(env, length, decomposition.at[reduction->operands[0]].dims[i])
                     : length;
    dx_expr warps =
        dx_ceil_div(env, dx_min(env, length, DX_SMALL(MAX_BLOCK_THREADS)), DX_SMALL(WARP));
    dx_expr bytes = dx_mul(env, warps, DX_SMALL(dx_dtype_info_of(reduction->dtype)->bytes));
    return dx_present(env, dx_select(env, dx_le(env, length, DX_SMALL(WARP)), DX_ZERO, bytes));
}
