#include "fusion/space.h"

#include "dimexpr/polynomial.h"

enum {
    FAILED = -1,
    MAX_COPIES = 4,     /* Of an op that is computed again for each order in which it is read. */
    MAX_ARGUMENTS = 384 /* For accesses and indices. Sizes and the launch's shape take the rest. */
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
    if (layout->count < DX_MAX_LAYOUT) {
        layout->loop[layout->count] = (uint8_t)loop;
        layout->dim[layout->count++] = (uint8_t)dim;
    }
}

static void push_parts(const dx_space *space, dx_layout *layout, int loop, int dim)
{
    if (loop >= DX_FIRST_DERIVED || !space->loops[loop].inner) {
        push(layout, loop, dim);
        return;
    }
    push_parts(space, layout, space->loops[loop].outer, dim);
    push_parts(space, layout, space->loops[loop].inner, dim);
}

dx_layout dx_expand_layout(const dx_space *space, dx_layout layout)
{
    dx_layout expanded = layout;
    expanded.count = 0;
    for (int i = 0; i < layout.count; i++)
        push_parts(space, &expanded, layout.loop[i], layout.dim[i]);
    return expanded;
}

uint64_t dx_loop_set(const dx_space *space, dx_layout layout)
{
    uint64_t set = 0;
    layout = dx_expand_layout(space, layout);
    for (int i = 0; i < layout.count; i++)
        set |= UINT64_C(1) << layout.loop[i];
    return set;
}

static bool are_same(const dx_space *space, dx_layout a, dx_layout b)
{
    a = dx_expand_layout(space, a);
    b = dx_expand_layout(space, b);
    return a.count == b.count && a.stretched == b.stretched && a.guard == b.guard &&
           a.is_index == b.is_index && memcmp(a.loop, b.loop, a.count) == 0 &&
           memcmp(a.dim, b.dim, a.count) == 0;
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

dx_expr dx_cofactor(dx_env *env, dx_expr a, dx_expr b)
{
    dx_expr quotient = a == b         ? DX_ONE
                       : b == DX_ZERO ? DX_NO_EXPR
                                      : dx_simplify(env, dx_divide_exactly(env, a, b));
    return quotient && dx_at_least(env, quotient, 0) ? quotient : DX_NO_EXPR;
}

/* Cuts a loop in two, of these extents. The inner part takes its place. Returns the outer. */
static int split(dx_space *space, uint8_t *loop, dx_expr outer, dx_expr inner)
{
    if (*loop < DX_FIRST_DERIVED) {
        if (space->leaf_count++ == DX_MAX_LOOPS)
            return refuse(space, DX_BECAUSE("would need too many loops"));
        dx_loop *whole = &space->loops[*loop];
        whole->outer = (uint8_t)new_loop(space, outer);
        whole->inner = *loop = (uint8_t)new_loop(space, inner);
        return whole->outer;
    }
    dx_derived_loop part = {DX_LOOP_QUOTIENT, outer, .step = inner, .source = {1, {*loop}}};
    int quotient = part.member = dx_derive_loop(space, part);
    part.kind = DX_LOOP_REMAINDER;
    part.extent = inner;
    int remainder = quotient == FAILED ? FAILED : dx_derive_loop(space, part);
    *loop = (uint8_t)remainder;
    return remainder == FAILED ? FAILED : quotient;
}

/* Deals loops out to some of a tensor's dims, in order, splitting a loop that straddles two. */
static bool deal(dx_space *space, dx_layout loops, const dx_primitive *tensor, uint32_t dims,
                 dx_layout *dealt)
{
    loops = dx_expand_layout(space, loops);
    int next = 0;
    for (int dim = 0; dim < tensor->rank; dim++) {
        for (dx_expr wanted = dims >> dim & 1 ? tensor->dims[dim] : DX_ONE; wanted != DX_ONE;) {
            bool has_loop = next < loops.count;
            dx_expr extent = has_loop ? dx_loop_extent(space, loops.loop[next]) : DX_ONE,
                    rest = has_loop ? dx_cofactor(space->env, wanted, extent) : DX_NO_EXPR;
            if (rest) {
                push(dealt, loops.loop[next++], dim);
                wanted = rest;
            } else if (has_loop && (rest = dx_cofactor(space->env, extent, wanted))) {
                int outer = split(space, &loops.loop[next], wanted, rest);
                if (outer == FAILED)
                    return false;
                push(dealt, outer, dim);
                wanted = DX_ONE;
            } else {
                return refuse(space, DX_BECAUSE("has an axis of $1 where the group loops over $2",
                                                wanted, extent)) != FAILED;
            }
        }
    }
    return next == loops.count ||
           refuse(space, DX_BECAUSE("has no axis for the group's loop over $1",
                                    .a = dx_loop_extent(space, loops.loop[next]))) != FAILED;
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

static uint64_t all_loops(const dx_space *space)
{
    return dx_loop_set(space, space->whole) | dx_loop_set(space, space->columns);
}

static bool reduction_layout(dx_space *space, const dx_primitive *reduce, dx_layout rows,
                             const dx_primitive *operand, dx_layout *own)
{
    uint64_t row_set = dx_loop_set(space, rows);
    dx_layout columns = {0}, whole = dx_expand_layout(space, space->whole);
    if (rows.is_index || !dx_is_plain(space, rows))
        return refuse(space,
                      DX_BECAUSE("is a reduction, and is read through a slice or by index")) !=
               FAILED;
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

/* The loops of the dims from `first` up to `end`, with those dims moved by `shift`. */
static dx_layout part_of(dx_layout layout, int first, int end, int shift)
{
    dx_layout part = {0};
    for (int i = 0; i < layout.count; i++)
        if (layout.dim[i] >= first && layout.dim[i] < end)
            push(&part, layout.loop[i], layout.dim[i] + shift);
    return part;
}

/* Puts one derived loop on the operand's `axis`, for `count` dims of the layout. Returns it. */
static int replace_axis(dx_space *space, dx_layout *layout, int axis, int count,
                        dx_derived_loop derived)
{
    int loop = dx_derive_loop(space, derived);
    dx_layout own = part_of(*layout, 0, axis, 0);
    if (loop != FAILED && derived.extent != DX_ONE)
        push(&own, loop, axis);
    *layout = merged(own, part_of(*layout, axis + count, DX_MAX_RANK, 1 - count));
    return loop;
}

static bool slice_layout(dx_space *space, const dx_primitive *slice, const dx_primitive *operand,
                         dx_layout *layout)
{
    for (int axis = 0; axis < operand->rank; axis++) {
        dx_derived_loop window = {DX_LOOP_SHIFTED, operand->dims[axis], slice->motion->start[axis],
                                  slice->motion->step[axis], part_of(*layout, axis, axis + 1, 0)};
        bool is_whole = window.start == DX_ZERO && window.step == DX_ONE &&
                        are_equal(space->env, window.extent, slice->dims[axis]);
        if (!is_whole && replace_axis(space, layout, axis, 1, window) == FAILED)
            return false;
    }
    return true;
}

/* Of what is placed, or gathered from. A gather's indices are a member by now. */
static bool guarded_layout(dx_space *space, dx_primitive *p, const dx_primitive *operand,
                           dx_layout *layout)
{
    dx_derived_loop derived = {DX_LOOP_GATHERED, operand->dims[p->axis]};
    if (p->kind == DX_P_GATHER) {
        derived.member = p->operands[0];
        derived.source = space->members[derived.member].layout;
        derived.wraps = p->wraps;
    } else {
        derived.kind = DX_LOOP_BOUNDED;
        derived.start = dx_neg(space->env, p->size);
        derived.step = DX_ONE;
        derived.source = part_of(*layout, p->axis, p->axis + 1, 0);
    }
    p->index = replace_axis(space, layout, p->axis, p->rank - operand->rank + 1, derived);
    layout->guard = p->index == FAILED ? 0 : 1U << (p->index - DX_FIRST_DERIVED);
    return p->index != FAILED;
}

/* Turns the primitive's layout into that of its operand number `which`, less what it inherits. */
static bool operand_layout(dx_space *space, dx_primitive *p, int which, const dx_primitive *operand,
                           dx_layout *layout)
{
    if (p->kind == DX_P_REDUCE && reduces_nothing(p, operand)) {
        p->kind = DX_P_MAP;
        p->function = DX_F_COPY;
    }
    dx_layout given = *layout, none = {0};
    if (p->kind == DX_P_SLICE)
        return slice_layout(space, p, operand, layout);
    if ((p->kind == DX_P_PLACE && !which) || (p->kind == DX_P_GATHER && which))
        return guarded_layout(space, p, operand, layout);
    *layout = none;
    switch (p->kind) {
    case DX_P_RESHAPE:
        return deal(space, given, operand, UINT32_MAX, layout);
    case DX_P_REDUCE:
        return reduction_layout(space, p, given, operand, layout);
    case DX_P_GATHER:
        *layout = part_of(given, p->axis, p->axis + operand->rank, -p->axis);
        layout->is_index = true;
        return true;
    case DX_P_TRANSPOSE:
        for (int i = 0; i < given.count; i++)
            given.dim[i] = p->motion->from[given.dim[i]];
        *layout = merged(given, none);
        return true;
    default:
        *layout = broadcast_layout(space->env, p, given, operand);
        return true;
    }
}

static bool is_load_of(const dx_member *member, const dx_value *value)
{
    return member->primitive.kind == DX_P_INPUT && member->primitive.value == value;
}

static int add_member(dx_space *space, dx_member member)
{
    for (int i = 0; i < space->member_count && member.primitive.kind == DX_P_INPUT; i++)
        if (is_load_of(&space->members[i], member.primitive.value) &&
            are_same(space, space->members[i].layout, member.layout))
            return i;
    if (space->member_count == DX_MAX_PRIMITIVES)
        return refuse(space, DX_BECAUSE("would make the group too large"));
    space->members[space->member_count] = member;
    return space->member_count++;
}

static int take(intake *in, int index, dx_layout layout)
{
    dx_space *space = in->space;
    dx_primitive p = in->decomposition->at[index];
    if (p.kind == DX_P_NUMBER || p.kind == DX_P_SIZE)
        layout = (dx_layout){0};
    if (in->latest[index] && are_same(space, space->members[in->latest[index] - 1].layout, layout))
        return in->latest[index] - 1;
    if (layout.stretched && p.kind != DX_P_INPUT)
        return refuse(space, DX_BECAUSE("has a size of $1 that is not proved to be the group's",
                                        .a = p.dims[__builtin_ctz(layout.stretched)]));
    if (p.kind == DX_P_POSITION) {
        p.index = dx_derive_loop(space, (dx_derived_loop){DX_LOOP_SHIFTED, p.dims[0], DX_ZERO,
                                                          DX_ONE, part_of(layout, 0, 1, 0)});
        if (p.index == FAILED)
            return FAILED;
    }
    for (int i = 0; i < p.operand_count; i++) {
        dx_layout own = layout;
        if (!operand_layout(space, &p, i, &in->decomposition->at[p.operands[i]], &own))
            return FAILED;
        own.guard |= layout.guard;
        own.is_index |= layout.is_index;
        p.operands[i] = take(in, p.operands[i], own);
        if (p.operands[i] == FAILED)
            return FAILED;
    }
    int member = add_member(space, (dx_member){p, layout});
    in->latest[index] = member + 1;
    return member;
}

/* A transposed kernel is passed an access's strides as well as its weights. */
bool dx_arguments_fit(int accesses, int indices, int rank)
{
    int each = 2 + (2 * rank < DX_MAX_LOOPS ? 2 * rank : DX_MAX_LOOPS);
    return indices <= DX_MAX_INDICES && (accesses + indices) * each <= MAX_ARGUMENTS;
}

/* Whether the group computes each of its elements just once. */
static bool can_store(const dx_space *space, dx_layout layout)
{
    uint64_t all = all_loops(space), set = dx_loop_set(space, layout);
    return !layout.guard && (set == all || set == (all & ~dx_loop_set(space, space->columns)));
}

static bool is_within_limits(dx_space *space, const dx_value *absorbed)
{
    int loads = 0;
    for (const dx_member *m = space->members; m < space->members + space->member_count; m++)
        loads += m->primitive.kind == DX_P_INPUT && m->primitive.value != absorbed;
    if (loads > DX_MAX_LOADS ||
        !dx_arguments_fit(loads + space->store_count, space->derived_count, space->leaf_count))
        return refuse(space, DX_BECAUSE("would give the group too many inputs")) != FAILED;
    for (int i = 0; i < space->store_count; i++) {
        dx_layout layout = space->members[space->stores[i].member].layout;
        if (!can_store(space, layout))
            return refuse(space, dx_is_plain(space, layout)
                                     ? DX_BECAUSE("is needed elsewhere too, but the group would "
                                                  "compute it many times over")
                                     : DX_BECAUSE("is needed elsewhere too, but is read through a "
                                                  "slice or by index")) != FAILED;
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
    *space = (dx_space){.env = space->env, .members = space->members, .derived = space->derived};
    return add_loops(space, &decomposition->at[decomposition->count - 1], UINT32_MAX,
                     &space->whole) &&
           take_decomposition(space, decomposition, space->whole, value, &member) &&
           is_within_limits(space, NULL);
}

/* Returns how many there are. One that could be stored comes first. */
static int find_loads(dx_space *space, const dx_decomposition *decomposition, const dx_value *value,
                      int *loads)
{
    int count = 0, most = dx_has_primitive(decomposition, DX_P_REDUCE) ? 1 : MAX_COPIES;
    for (int i = 0; i < space->member_count; i++) {
        if (!is_load_of(&space->members[i], value))
            continue;
        if (count == most)
            return refuse(space, DX_BECAUSE("is read in several different orders"));
        loads[count] = loads[0];
        loads[can_store(space, space->members[i].layout) ? 0 : count] = i;
        count++;
    }
    return count ? count : refuse(space, DX_BECAUSE("is not read as data"));
}

bool dx_absorb(dx_space *space, const dx_decomposition *decomposition, const dx_value *value,
               bool store)
{
    dx_space before = *space;
    int loads[MAX_COPIES] = {0}, members[MAX_COPIES];
    int count = find_loads(space, decomposition, value, loads);
    bool fits = count != FAILED;
    for (int i = 0; fits && i < count; i++)
        fits = take_decomposition(space, decomposition, space->members[loads[i]].layout,
                                  store && !i ? value : NULL, &members[i]);
    if (!fits || !is_within_limits(space, value)) {
        before.problem = space->problem;
        *space = before;
        return false;
    }
    for (int i = 0; i < count; i++) {
        dx_primitive *p = &space->members[loads[i]].primitive;
        *p = (dx_primitive){.kind = DX_P_MAP,
                            .function = DX_F_COPY,
                            .dtype = space->members[members[i]].primitive.dtype,
                            .operands = {members[i]},
                            .operand_count = 1,
                            .rank = p->rank,
                            .dims = p->dims,
                            .value = value};
    }
    return true;
}
