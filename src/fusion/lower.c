/* From a finished space to strides, and to as few axes as they allow. */
#include "fusion/group.h"

typedef struct lowering {
    const dx_space *space;
    dx_group *group;
    dx_layout loops;                /* The group's axes, before any are merged. */
    int lowered[DX_MAX_PRIMITIVES]; /* Each member's primitive, plus 1. */
} lowering;

dx_expr dx_bytes_of(dx_analysis *analysis, const dx_value *value)
{
    const dx_shape *shape = dx_current_shape(analysis, value);
    uint8_t width = dx_dtype_info_of(shape->dtype)->bytes;
    dx_expr bytes = dx_is_ranked(shape) && width ? DX_SMALL(width) : DX_NO_EXPR;
    for (int i = 0; i < shape->rank; i++)
        bytes = dx_mul(dx_env_of(analysis), bytes, shape->dims[i]);
    return bytes;
}

static dx_buffer buffer_of(dx_analysis *analysis, const dx_value *value)
{
    const dx_shape *shape = dx_current_shape(analysis, value);
    return (dx_buffer){value, shape->dtype, shape->rank, shape->dims, dx_bytes_of(analysis, value)};
}

static void order_loops(lowering *l)
{
    dx_layout whole = dx_expand_layout(l->space, l->space->whole),
              columns = dx_expand_layout(l->space, l->space->columns);
    uint32_t reduced = dx_loop_set(l->space, columns);
    for (int i = 0; i < whole.count + columns.count; i++)
        if (i >= whole.count || !(reduced >> whole.loop[i] & 1))
            l->loops.loop[l->loops.count++] =
                i < whole.count ? whole.loop[i] : columns.loop[i - whole.count];
    l->group->rank = l->loops.count;
    l->group->reduced_rank = columns.count;
    for (int axis = 0; axis < l->loops.count; axis++)
        l->group->extents[axis] = l->space->loops[l->loops.loop[axis]].extent;
}

static dx_access access_of(const lowering *l, const dx_member *member, dx_buffer buffer)
{
    dx_env *env = l->space->env;
    dx_access access = {.dtype = buffer.dtype, .offset = DX_ZERO};
    for (int axis = 0; axis < DX_MAX_LOOPS; axis++)
        access.strides[axis] = DX_ZERO;
    dx_layout layout = dx_expand_layout(l->space, member->layout);
    dx_expr dense = DX_ONE;
    for (int dim = buffer.rank - 1, i = layout.count - 1; dim >= 0; dim--) {
        dx_expr stride = dense;
        if (member->window) {
            access.offset =
                dx_add(env, access.offset, dx_mul(env, dense, member->window->start[dim]));
            stride = dx_mul(env, stride, member->window->step[dim]);
        }
        if (layout.stretched >> dim & 1)
            stride = dx_mul(env, stride, dx_as_integer(env, dx_ne(env, buffer.dims[dim], DX_ONE)));
        for (; i >= 0 && layout.dim[i] == dim; i--) {
            const uint8_t *axis = memchr(l->loops.loop, layout.loop[i], l->loops.count);
            access.strides[axis - l->loops.loop] = stride;
            stride = dx_mul(env, stride, l->space->loops[layout.loop[i]].extent);
        }
        dense = dx_mul(env, dense, buffer.dims[dim]);
    }
    return access;
}

static void add_load(lowering *l, const dx_member *member, int primitive)
{
    dx_group *group = l->group;
    int buffer = 0;
    while (buffer < group->input_count && group->inputs[buffer].value != member->primitive.value)
        buffer++;
    if (buffer == group->input_count)
        group->inputs[group->input_count++] = buffer_of(group->analysis, member->primitive.value);
    dx_access *load = &group->loads[group->load_count++];
    *load = access_of(l, member, group->inputs[buffer]);
    load->primitive = primitive;
    load->buffer = buffer;
}

static bool changes_nothing(const dx_primitive *p, const dx_primitive *operand)
{
    bool is_copy = p->kind == DX_P_RESHAPE ||
                   (p->kind == DX_P_MAP && p->function == DX_F_COPY && p->dtype == operand->dtype);
    return is_copy && p->rank == operand->rank &&
           (!p->rank || memcmp(p->dims, operand->dims, (size_t)p->rank * sizeof *p->dims) == 0);
}

static int lower_member(lowering *l, int index)
{
    dx_group *group = l->group;
    const dx_member *member = &l->space->members[index];
    if (l->lowered[index])
        return l->lowered[index] - 1;
    dx_primitive p = member->primitive;
    for (int i = 0; i < p.operand_count; i++)
        p.operands[i] = lower_member(l, p.operands[i]);
    int own = p.operand_count && changes_nothing(&p, &group->primitives[p.operands[0]])
                  ? p.operands[0]
                  : group->primitive_count++;
    if (own == group->primitive_count - 1 && (!p.operand_count || own != p.operands[0])) {
        group->primitives[own] = p;
        group->varies_in_row[own] =
            dx_loop_set(l->space, member->layout) & dx_loop_set(l->space, l->space->columns);
    }
    if (p.kind == DX_P_INPUT)
        add_load(l, member, own);
    l->lowered[index] = own + 1;
    return own;
}

/* Whether every access treats this axis and the next as one. */
static bool can_merge(const dx_group *group, int axis)
{
    dx_env *env = dx_env_of(group->analysis);
    for (int i = 0; i < dx_access_count(group); i++) {
        const dx_expr *strides = dx_access_at(group, i)->strides;
        if (!strides[axis] ||
            strides[axis] != dx_mul(env, strides[axis + 1], group->extents[axis + 1]))
            return false;
    }
    return axis + 1 != group->rank - group->reduced_rank;
}

static void remove_at(dx_expr *list, int index)
{
    memmove(&list[index], &list[index + 1], (size_t)(DX_MAX_LOOPS - 1 - index) * sizeof *list);
}

static void merge_axes(dx_group *group)
{
    for (int axis = group->rank - 2; axis >= 0; axis--) {
        if (!can_merge(group, axis))
            continue;
        group->extents[axis + 1] =
            dx_mul(dx_env_of(group->analysis), group->extents[axis], group->extents[axis + 1]);
        remove_at(group->extents, axis);
        for (int i = 0; i < dx_access_count(group); i++)
            remove_at(dx_access_at(group, i)->strides, axis);
        group->reduced_rank -= axis >= group->rank - group->reduced_rank;
        group->rank--;
    }
}

bool dx_lower_space(const dx_space *space, dx_arena *arena, dx_group *group)
{
    size_t members = (size_t)space->member_count, stores = (size_t)space->store_count,
           loads = members < DX_MAX_LOADS ? members : DX_MAX_LOADS;
    group->primitives = dx_arena_alloc(arena, members * sizeof *group->primitives);
    group->varies_in_row = dx_arena_alloc(arena, members * sizeof(bool));
    group->loads = dx_arena_alloc(arena, (loads + stores) * sizeof *group->loads);
    group->inputs = dx_arena_alloc(arena, (loads + stores) * sizeof *group->inputs);
    if (!group->primitives || !group->varies_in_row || !group->loads || !group->inputs)
        return false;
    group->stores = group->loads + loads;
    group->outputs = group->inputs + loads;

    lowering l = {.space = space, .group = group};
    order_loops(&l);
    for (; group->output_count < space->store_count; group->output_count++) {
        int i = group->output_count;
        group->outputs[i] = buffer_of(group->analysis, space->stores[i].value);
        group->stores[i] =
            access_of(&l, &space->members[space->stores[i].member], group->outputs[i]);
        group->stores[i].primitive = lower_member(&l, space->stores[i].member);
        group->stores[i].buffer = i;
    }
    merge_axes(group);
    return true;
}
