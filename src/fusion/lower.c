/* From a finished space to strides, and to as few axes as they allow. */
#include "fusion/group.h"

typedef struct lowering {
    const dx_space *space;
    dx_group *group;
    dx_layout loops;                /* The group's axes, before any are merged. */
    int lowered[DX_MAX_PRIMITIVES]; /* Each member's primitive, plus 1. */
    int indices[DX_MAX_INDICES];    /* Each derived loop's index, plus 1. */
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

dx_buffer dx_buffer_like(dx_analysis *analysis, const dx_value *value, const dx_primitive *p)
{
    bool is_temporary = value->id >= dx_graph_of(analysis)->value_count;
    dx_dtype dtype = is_temporary ? p->dtype : dx_current_shape(analysis, value)->dtype;
    dx_buffer buffer = {value, dtype, p->rank, p->dims, DX_SMALL(dx_dtype_info_of(dtype)->bytes)};
    for (int i = 0; i < p->rank; i++)
        buffer.bytes = dx_mul(dx_env_of(analysis), buffer.bytes, p->dims[i]);
    return buffer;
}

static void order_loops(lowering *l)
{
    dx_layout whole = dx_expand_layout(l->space, l->space->whole),
              columns = dx_expand_layout(l->space, l->space->columns);
    uint64_t reduced = dx_loop_set(l->space, columns);
    for (int i = 0; i < whole.count + columns.count; i++)
        if (i >= whole.count || !(reduced >> whole.loop[i] & 1))
            l->loops.loop[l->loops.count++] =
                i < whole.count ? whole.loop[i] : columns.loop[i - whole.count];
    l->group->rank = l->loops.count;
    l->group->reduced_rank = columns.count;
    for (int axis = 0; axis < l->loops.count; axis++)
        l->group->extents[axis] = l->space->loops[l->loops.loop[axis]].extent;
}

static dx_access empty_form(void)
{
    dx_access form = {.offset = DX_ZERO};
    for (int axis = 0; axis < DX_MAX_LOOPS; axis++)
        form.strides[axis] = DX_ZERO;
    for (int i = 0; i < DX_MAX_INDICES; i++)
        form.steps[i] = DX_ZERO;
    return form;
}

static int lower_member(lowering *l, int index);
static int index_of(lowering *l, int loop);
static dx_expr add_loops(lowering *l, dx_access *form, dx_layout loops, dx_expr weight);

/* Adds the loop's coordinate, times the weight. */
static void add_loop(lowering *l, dx_access *form, int loop, dx_expr weight)
{
    dx_env *env = l->space->env;
    if (loop < DX_FIRST_DERIVED) {
        const uint8_t *axis = memchr(l->loops.loop, loop, l->loops.count);
        dx_expr *stride = &form->strides[axis - l->loops.loop];
        *stride = dx_add(env, *stride, weight);
        return;
    }
    const dx_derived_loop *d = &l->space->derived[loop - DX_FIRST_DERIVED];
    if (d->kind == DX_LOOP_REMAINDER) {
        add_loops(l, form, d->source, weight);
        add_loop(l, form, d->member, dx_neg(env, dx_mul(env, weight, d->step)));
    } else if (d->kind == DX_LOOP_SHIFTED || d->kind == DX_LOOP_BOUNDED) {
        form->offset = dx_add(env, form->offset, dx_mul(env, weight, d->start));
        add_loops(l, form, d->source, dx_mul(env, weight, d->step));
    } else {
        dx_expr *step = &form->steps[index_of(l, loop)];
        *step = dx_add(env, *step, weight);
    }
}

/* The same for loops that are taken as one. Returns the weight times their extents. */
static dx_expr add_loops(lowering *l, dx_access *form, dx_layout loops, dx_expr weight)
{
    loops = dx_expand_layout(l->space, loops);
    for (int i = loops.count; i-- > 0;) {
        add_loop(l, form, loops.loop[i], weight);
        weight = dx_mul(l->space->env, weight, dx_loop_extent(l->space, loops.loop[i]));
    }
    return weight;
}

static uint32_t guard_of(lowering *l, uint32_t loops)
{
    uint32_t guard = 0;
    for (; loops; loops &= loops - 1)
        guard |= 1U << index_of(l, DX_FIRST_DERIVED + __builtin_ctz(loops));
    return guard;
}

static int index_of(lowering *l, int loop)
{
    dx_env *env = l->space->env;
    const dx_derived_loop *d = &l->space->derived[loop - DX_FIRST_DERIVED];
    int *known = &l->indices[loop - DX_FIRST_DERIVED];
    if (*known)
        return *known - 1;
    dx_group_index index = {DX_AFFINE, empty_form(), d->extent, d->extent, .wraps = d->wraps};
    dx_expr count = add_loops(l, &index.at, d->source, DX_ONE);
    if (d->kind == DX_LOOP_GATHERED) {
        index.kind = DX_GATHERED;
        index.primitive = lower_member(l, d->member);
    } else if (d->kind == DX_LOOP_QUOTIENT) {
        index.kind = DX_DIVIDED;
        index.extent = dx_max(env, d->step, DX_ONE);
        index.reach = count;
    } else { /* A position or a place, whose step is 1. */
        index.at.offset = dx_add(env, index.at.offset, d->start);
        dx_expr distance = dx_max(env, d->start, dx_neg(env, d->start));
        index.reach = dx_max(env, dx_max(env, count, d->extent), distance);
    }
    l->group->indices[l->group->index_count] = index;
    *known = ++l->group->index_count;
    return *known - 1;
}

/* In a dense tensor of the member's dims. */
static dx_access access_of(lowering *l, const dx_member *member)
{
    dx_env *env = l->space->env;
    const dx_expr *dims = member->primitive.dims;
    dx_access access = empty_form();
    dx_layout layout = dx_expand_layout(l->space, member->layout);
    dx_expr dense = DX_ONE;
    for (int dim = member->primitive.rank - 1, i = layout.count - 1; dim >= 0; dim--) {
        dx_expr stride = dense;
        if (layout.stretched >> dim & 1)
            stride = dx_mul(env, stride, dx_as_integer(env, dx_ne(env, dims[dim], DX_ONE)));
        for (; i >= 0 && layout.dim[i] == dim; i--) {
            add_loop(l, &access, layout.loop[i], stride);
            stride = dx_mul(env, stride, dx_loop_extent(l->space, layout.loop[i]));
        }
        dense = dx_mul(env, dense, dims[dim]);
    }
    access.guard = guard_of(l, layout.guard);
    return access;
}

static void add_load(lowering *l, dx_access load, int primitive)
{
    dx_group *group = l->group;
    const dx_primitive *p = &group->primitives[primitive];
    while (load.buffer < group->input_count && group->inputs[load.buffer].value != p->value)
        load.buffer++;
    if (load.buffer == group->input_count)
        group->inputs[group->input_count++] = dx_buffer_like(group->analysis, p->value, p);
    load.primitive = primitive;
    load.dtype = p->dtype;
    group->loads[group->load_count++] = load;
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
    if (p.operand_count && changes_nothing(&p, &group->primitives[p.operands[0]])) {
        l->lowered[index] = p.operands[0] + 1;
        return p.operands[0];
    }
    /* These lower any gathered indices, which must come first. */
    dx_access load = p.kind == DX_P_INPUT ? access_of(l, member) : empty_form();
    if (dx_has_index(&p))
        p.index = index_of(l, p.index);
    if (p.kind == DX_P_GATHER)
        p.guard = guard_of(l, member->layout.guard);
    group->checks_indices |= p.kind == DX_P_GATHER;

    int own = group->primitive_count++;
    group->primitives[own] = p;
    group->varies_in_row[own] =
        dx_loops_behind(l->space, member->layout) & dx_loop_set(l->space, l->space->columns);
    if (p.kind == DX_P_INPUT)
        add_load(l, load, own);
    l->lowered[index] = own + 1;
    return own;
}

/* Whether every form treats this axis and the next as one. */
static bool can_merge(const dx_group *group, int axis)
{
    dx_env *env = dx_env_of(group->analysis);
    for (int i = 0; i < dx_form_count(group); i++) {
        const dx_expr *strides = dx_form_at(group, i)->strides;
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
        for (int i = 0; i < dx_form_count(group); i++)
            remove_at(dx_form_at(group, i)->strides, axis);
        group->reduced_rank -= axis >= group->rank - group->reduced_rank;
        group->rank--;
    }
}

dx_group *dx_new_group(dx_analysis *analysis, dx_arena *arena, int ops)
{
    dx_group *group = dx_arena_zeroed(arena, sizeof *group);
    const dx_op **room = dx_arena_alloc(arena, (size_t)ops * sizeof(dx_op *));
    if (!group || !room)
        return NULL;
    *group = (dx_group){.analysis = analysis, .ops = room, .bytes_saved = DX_ZERO};
    return group;
}

bool dx_make_room(dx_group *group, dx_arena *arena, int primitives, int stores, int indices)
{
    size_t loads = (size_t)(primitives < DX_MAX_LOADS ? primitives : DX_MAX_LOADS),
           accesses = loads + (size_t)stores;
    group->primitives = dx_arena_alloc(arena, (size_t)primitives * sizeof *group->primitives);
    group->varies_in_row = dx_arena_alloc(arena, (size_t)primitives * sizeof(bool));
    group->loads = dx_arena_alloc(arena, accesses * sizeof *group->loads);
    group->inputs = dx_arena_alloc(arena, accesses * sizeof *group->inputs);
    group->indices = dx_arena_alloc(arena, ((size_t)indices + 1) * sizeof *group->indices);
    if (!group->primitives || !group->varies_in_row || !group->loads || !group->inputs ||
        !group->indices)
        return false;
    group->stores = group->loads + loads;
    group->outputs = group->inputs + loads;
    return true;
}

bool dx_lower_space(const dx_space *space, dx_arena *arena, dx_group *group)
{
    if (!dx_make_room(group, arena, space->member_count, space->store_count, space->derived_count))
        return false;
    lowering l = {.space = space, .group = group};
    order_loops(&l);
    for (; group->output_count < space->store_count; group->output_count++) {
        int i = group->output_count;
        const dx_value *value = space->stores[i].value;
        const dx_member *member = &space->members[space->stores[i].member];
        group->outputs[i] = dx_buffer_like(group->analysis, value, &member->primitive);
        group->stores[i] = access_of(&l, member);
        group->stores[i].dtype = group->outputs[i].dtype;
        group->stores[i].primitive = lower_member(&l, space->stores[i].member);
        group->stores[i].buffer = i;
    }
    merge_axes(group);
    return true;
}

bool dx_strides_between(const dx_space *space, int dense, int view, dx_strided *strided)
{
    dx_group_index indices[DX_MAX_INDICES];
    dx_group group = {.indices = indices};
    lowering l = {.space = space, .group = &group};
    order_loops(&l);
    dx_access access = access_of(&l, &space->members[dense]);
    const dx_primitive *p = &space->members[view].primitive;
    dx_layout layout = dx_expand_layout(space, space->members[view].layout);
    bool fits = !dx_indices_in(&group, &access) && dx_is_plain(space, layout) &&
                !space->members[dense].layout.stretched;
    strided->rank = p->rank;
    strided->offset = access.offset;
    for (int dim = p->rank - 1, i = layout.count - 1; fits && dim >= 0; dim--) {
        strided->dims[dim] = p->dims[dim];
        strided->strides[dim] = DX_ONE;
        for (dx_expr next = DX_NO_EXPR; i >= 0 && layout.dim[i] == dim; i--) {
            const uint8_t *axis = memchr(l.loops.loop, layout.loop[i], l.loops.count);
            dx_expr stride = access.strides[axis - l.loops.loop];
            fits &= !next || stride == next;
            strided->strides[dim] = next ? strided->strides[dim] : stride;
            next = dx_mul(space->env, stride, dx_loop_extent(space, layout.loop[i]));
        }
    }
    return fits;
}
