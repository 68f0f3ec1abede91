#include "fusion/space.h"

#include "dimexpr/polynomial.h"

enum {
    FAILED = -1
};

/* One decomposition on its way into a space. */
typedef struct intake {
    dx_space *space;
    const dx_decomposition *decomposition;
    int latest[DX_MAX_DECOMPOSITION]; /* The member that each primitive last became, plus 1. */
} intake;

static int refuse(dx_space *space, dx_reason reason)
{
    space->problem = reason;
    return FAILED;
}

/* A layout has each loop at most once, and there are never more than fit. */
static void push(dx_layout *layout, int loop, int dim)
{
    if (layout->count < DX_MAX_LOOPS) {
        layout->loop[layout->count] = (uint8_t)loop;
        layout->dim[layout->count++] = (uint8_t)dim;
    }
}

static void push_parts(const dx_space *space, dx_layout *layout, int loop, int dim)
{
    if (!space->loops[loop].inner) {
        push(layout, loop, dim);
        return;
    }
    push_parts(space, layout, space->loops[loop].outer, dim);
    push_parts(space, layout, space->loops[loop].inner, dim);
}

dx_layout dx_expand_layout(const dx_space *space, dx_layout layout)
{
    dx_layout expanded = {.stretched = layout.stretched};
    for (int i = 0; i < layout.count; i++)
        push_parts(space, &expanded, layout.loop[i], layout.dim[i]);
    return expanded;
}

uint32_t dx_loop_set(const dx_space *space, dx_layout layout)
{
    uint32_t set = 0;
    layout = dx_expand_layout(space, layout);
    for (int i = 0; i < layout.count; i++)
        set |= 1U << layout.loop[i];
    return set;
}

static bool are_same(const dx_space *space, dx_layout a, dx_layout b)
{
    a = dx_expand_layout(space, a);
    b = dx_expand_layout(space, b);
    return a.count == b.count && a.stretched == b.stretched &&
           memcmp(a.loop, b.loop, a.count) == 0 && memcmp(a.dim, b.dim, a.count) == 0;
}

static bool are_equal(dx_env *env, dx_expr a, dx_expr b)
{
    return a == b || dx_eq(env, a, b) == DX_TRUE;
}

static int new_loop(dx_space *space, dx_expr extent)
{
    space->loops[space->loop_count] = (dx_loop){.extent = extent};
    return space->loop_count++;
}

/* Gives a loop of its own to each of these dims that is not 1. */
static bool add_loops(dx_space *space, const dx_primitive *tensor, uint32_t dims, dx_layout *layout)
{
    for (int dim = 0; dim < tensor->rank; dim++) {
        if (!(dims >> dim & 1) || tensor->dims[dim] == DX_ONE)
            continue;
        if (space->leaf_count++ == DX_MAX_LOOPS)
            return refuse(space, DX_BECAUSE("would need too many loops")) != FAILED;
        push(layout, new_loop(space, tensor->dims[dim]), dim);
    }
    return true;
}

/* a / b, if that is a size whatever the symbols are. */
static dx_expr cofactor(dx_env *env, dx_expr a, dx_expr b)
{
    dx_expr quotient = a == b         ? DX_ONE
                       : b == DX_ZERO ? DX_NO_EXPR
                                      : dx_simplify(env, dx_divide_exactly(env, a, b));
    return quotient && dx_at_least(env, quotient, 0) ? quotient : DX_NO_EXPR;
}

/* Deals loops out to some of a tensor's dims, in order, splitting a loop that straddles two. */
static bool deal(dx_space *space, dx_layout loops, const dx_primitive *tensor, uint32_t dims,
                 dx_layout *dealt)
{
    loops = dx_expand_layout(space, loops);
    int next = 0;
    for (int dim = 0; dim < tensor->rank; dim++) {
        for (dx_expr wanted = dims >> dim & 1 ? tensor->dims[dim] : DX_ONE; wanted != DX_ONE;) {
            dx_loop *loop = next < loops.count ? &space->loops[loops.loop[next]] : NULL;
            dx_expr extent = loop ? loop->extent : DX_ONE,
                    rest = loop ? cofactor(space->env, wanted, extent) : DX_NO_EXPR;
            if (rest) {
                push(dealt, loops.loop[next++], dim);
                wanted = rest;
            } else if (loop && space->leaf_count < DX_MAX_LOOPS &&
                       (rest = cofactor(space->env, extent, wanted))) {
                space->leaf_count++;
                loop->outer = (uint8_t)new_loop(space, wanted);
                loop->inner = loops.loop[next] = (uint8_t)new_loop(space, rest);
                push(dealt, loop->outer, dim);
                wanted = DX_ONE;
            } else {
                return refuse(space, DX_BECAUSE("has an axis of $1 where the group loops over $2",
                                                wanted, extent)) != FAILED;
            }
        }
    }
    return next == loops.count ||
           refuse(space, DX_BECAUSE("has no axis for the group's loop over $1",
                                    .a = space->loops[loops.loop[next]].extent)) != FAILED;
}

static dx_layout broadcast_layout(dx_env *env, const dx_primitive *map, dx_layout layout,
                                  const dx_primitive *operand)
{
    dx_layout own = {0};
    for (int i = 0; i < layout.count; i++) {
        int dim = layout.dim[i] - (map->rank - operand->rank);
        if (dim < 0 || operand->dims[dim] == DX_ONE)
            continue;
        push(&own, layout.loop[i], dim);
        if (!are_equal(env, operand->dims[dim], map->dims[layout.dim[i]]))
            own.stretched |= (uint16_t)(1U << dim);
    }
    return own;
}

/* Puts the loops of `a` and `b` in the order of their dims. */
static dx_layout merged(dx_layout a, dx_layout b)
{
    dx_layout all = {0};
    for (int dim = 0; dim < DX_MAX_RANK; dim++)
        for (int i = 0; i < a.count + b.count; i++)
            if ((i < a.count ? a.dim[i] : b.dim[i - a.count]) == dim)
                push(&all, i < a.count ? a.loop[i] : b.loop[i - a.count], dim);
    return all;
}

static uint32_t all_loops(const dx_space *space)
{
    return dx_loop_set(space, space->whole) | dx_loop_set(space, space->columns);
}

static bool reduction_layout(dx_space *space, const dx_primitive *reduce, dx_layout rows,
                             const dx_primitive *operand, dx_layout *own)
{
    uint32_t row_set = dx_loop_set(space, rows);
    dx_layout columns = {0}, whole = dx_expand_layout(space, space->whole);
    if (space->reduction_count++ == DX_MAX_REDUCTIONS)
        return refuse(space, DX_BECAUSE("would be one reduction too many")) != FAILED;
    for (int i = 0; i < whole.count && space->reduction_count == 1; i++)
        if (!(row_set >> whole.loop[i] & 1))
            push(&space->columns, whole.loop[i], 0);

    if (!space->columns.count) {
        if (!add_loops(space, operand, reduce->reduced, &columns))
            return false;
        space->columns = columns;
    } else if (row_set != (all_loops(space) & ~dx_loop_set(space, space->columns))) {
        return refuse(space, DX_BECAUSE("reduces other axes than the group does")) != FAILED;
    } else if (!deal(space, space->columns, operand, reduce->reduced, &columns)) {
        return false;
    }
    *own = merged(rows, columns);
    return true;
}

static bool reduces_nothing(const dx_primitive *reduce, const dx_primitive *operand)
{
    for (int dim = 0; dim < operand->rank; dim++)
        if (reduce->reduced >> dim & 1 && operand->dims[dim] != DX_ONE)
            return false;
    return true;
}

static bool operand_layout(dx_space *space, dx_primitive *p, dx_layout layout,
                           const dx_primitive *operand, dx_layout *own)
{
    if (p->kind == DX_P_REDUCE && reduces_nothing(p, operand)) {
        p->kind = DX_P_MAP;
        p->function = DX_F_COPY;
    }
    *own = (dx_layout){0};
    switch (p->kind) {
    case DX_P_MAP:
        *own = broadcast_layout(space->env, p, layout, operand);
        return true;
    case DX_P_RESHAPE:
        return deal(space, layout, operand, UINT32_MAX, own);
    case DX_P_REDUCE:
        return reduction_layout(space, p, layout, operand, own);
    default:
        for (int i = 0; i < layout.count && p->kind == DX_P_TRANSPOSE; i++)
            layout.dim[i] = p->motion->from[layout.dim[i]];
        *own = merged(layout, *own);
        return true;
    }
}

static int add_member(dx_space *space, dx_member member)
{
    for (int i = 0;
         i < space->member_count && member.primitive.kind == DX_P_INPUT && !member.window; i++) {
        const dx_member *other = &space->members[i];
        if (other->primitive.kind == DX_P_INPUT &&
            other->primitive.value == member.primitive.value && !other->window &&
            are_same(space, other->layout, member.layout))
            return i;
    }
    if (space->member_count == DX_MAX_PRIMITIVES)
        return refuse(space, DX_BECAUSE("would make the group too large"));
    space->members[space->member_count] = member;
    return space->member_count++;
}

static int take(intake *in, int index, dx_layout layout)
{
    dx_space *space = in->space;
    dx_primitive p = in->decomposition->at[index];
    if (in->latest[index] && are_same(space, space->members[in->latest[index] - 1].layout, layout))
        return in->latest[index] - 1;
    if (layout.stretched && p.kind != DX_P_INPUT)
        return refuse(space, DX_BECAUSE("has a size of $1 that is not proved to be the group's",
                                        .a = p.dims[__builtin_ctz(layout.stretched)]));
    for (int i = 0; i < p.operand_count; i++) {
        const dx_primitive *operand = &in->decomposition->at[p.operands[i]];
        dx_layout own;
        if (!operand_layout(space, &p, layout, operand, &own))
            return FAILED;
        p.operands[i] = p.kind == DX_P_SLICE
                            ? add_member(space, (dx_member){*operand, own, p.motion})
                            : take(in, p.operands[i], own);
        if (p.operands[i] == FAILED)
            return FAILED;
    }
    int member = add_member(space, (dx_member){p, layout, NULL});
    in->latest[index] = member + 1;
    return member;
}

static bool is_within_limits(dx_space *space, int absorbed)
{
    int loads = 0;
    for (int i = 0; i < space->member_count; i++)
        loads += space->members[i].primitive.kind == DX_P_INPUT && i != absorbed;
    if (loads > DX_MAX_LOADS)
        return refuse(space, DX_BECAUSE("would give the group too many inputs")) != FAILED;
    uint32_t all = all_loops(space), rows = all & ~dx_loop_set(space, space->columns);
    for (int i = 0; i < space->store_count; i++) {
        uint32_t set = dx_loop_set(space, space->members[space->stores[i].member].layout);
        if (set != all && set != rows)
            return refuse(space, DX_BECAUSE("is needed elsewhere too, but the group would compute "
                                            "it many times over")) != FAILED;
    }
    return true;
}

static bool take_decomposition(dx_space *space, const dx_decomposition *decomposition,
                               dx_layout layout, const dx_value *stored, int *member)
{
    *member = take(&(intake){.space = space, .decomposition = decomposition},
                   decomposition->count - 1, layout);
    if (*member == FAILED || !stored)
        return *member != FAILED;
    if (space->store_count == DX_MAX_STORES)
        return refuse(space, DX_BECAUSE("would give the group too many outputs")) != FAILED;
    space->stores[space->store_count++] = (dx_store_site){stored, *member};
    return true;
}

bool dx_start_space(dx_space *space, const dx_decomposition *decomposition, const dx_value *value)
{
    int member;
    *space = (dx_space){.env = space->env, .members = space->members};
    return add_loops(space, &decomposition->at[decomposition->count - 1], UINT32_MAX,
                     &space->whole) &&
           take_decomposition(space, decomposition, space->whole, value, &member) &&
           is_within_limits(space, FAILED);
}

static int only_load_of(dx_space *space, const dx_value *value)
{
    int found = FAILED;
    for (int i = 0; i < space->member_count; i++) {
        const dx_member *m = &space->members[i];
        if (m->primitive.kind != DX_P_INPUT || m->primitive.value != value)
            continue;
        if (found != FAILED || m->window)
            return refuse(space, m->window ? DX_BECAUSE("is read through a slice")
                                           : DX_BECAUSE("is read in two different orders"));
        found = i;
    }
    return found != FAILED ? found : refuse(space, DX_BECAUSE("is not read as data"));
}

bool dx_absorb(dx_space *space, const dx_decomposition *decomposition, const dx_value *value,
               bool store)
{
    dx_space before = *space;
    int load = only_load_of(space, value), member;
    if (load != FAILED &&
        take_decomposition(space, decomposition, space->members[load].layout, store ? value : NULL,
                           &member) &&
        is_within_limits(space, load)) {
        dx_primitive *p = &space->members[load].primitive;
        *p = (dx_primitive){.kind = DX_P_MAP,
                            .function = DX_F_COPY,
                            .dtype = space->members[member].primitive.dtype,
                            .operands = {member},
                            .operand_count = 1,
                            .rank = p->rank,
                            .dims = p->dims,
                            .value = value};
        return true;
    }
    before.problem = space->problem;
    *space = before;
    return false;
}
