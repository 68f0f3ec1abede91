/* How a kernel finds its elements, and which of them it can move as vectors. */
#include "runtime/plan/kernel.h"

int dx_buffer_count(const dx_group *group)
{
    return group->input_count + group->output_count;
}

const dx_buffer *dx_buffer_at(const dx_group *group, int index)
{
    return index < group->input_count ? &group->inputs[index]
                                      : &group->outputs[index - group->input_count];
}

int dx_buffer_of_access(const dx_group *group, int index)
{
    return dx_access_at(group, index)->buffer +
           (index < group->load_count ? 0 : group->input_count);
}

bool dx_varies(const dx_group *group, int primitive)
{
    return !group->reduced_rank || group->varies_in_row[primitive];
}

dx_expr dx_extent_product(const dx_group *group, int from, int to)
{
    dx_expr product = DX_ONE;
    for (int axis = from; axis < to; axis++)
        product = dx_mul(dx_env_of(group->analysis), product, group->extents[axis]);
    return product;
}

dx_address_term dx_address_term_of(const dx_kernel *kernel, const dx_access *access, int axis)
{
    const dx_group *group = kernel->group;
    dx_env *env = dx_env_of(group->analysis);
    int end = axis < kernel->row_rank ? kernel->row_rank : group->rank;
    dx_address_term term = {access->strides[axis], DX_ONE, DX_ZERO};
    if (axis + 1 < end)
        term.weight = dx_sub(env, term.weight,
                             dx_mul(env, access->strides[axis + 1], group->extents[axis + 1]));
    if (term.weight != DX_ZERO)
        term.divisor = dx_max(env, dx_extent_product(group, axis + 1, end), DX_ONE);
    if (!dx_is_small(term.divisor))
        term.reciprocal = dx_floor_div(env, dx_int(env, (INT64_C(1) << 62) - 1), term.divisor);
    return term;
}

/* A stride that is 1 unless its axis is broadcast counts too. */
static bool is_at_most_one(dx_env *env, dx_expr stride)
{
    dx_interval range = dx_interval_of(env, stride);
    return stride != DX_ZERO && range.lo >= -1 && range.hi <= 1;
}

static int axes_used(const dx_group *group, const dx_access *access)
{
    int count = 0;
    for (int axis = 0; axis < group->rank; axis++)
        count += access->strides[axis] != DX_ZERO;
    return count;
}

/* The accesses that use the most axes move the most memory, so they decide. */
bool dx_runs_along_rows(const dx_kernel *kernel)
{
    const dx_group *group = kernel->group;
    dx_env *env = dx_env_of(group->analysis);
    int most = 0, votes = 0;
    for (int i = 0; i < dx_access_count(group) && kernel->row_rank; i++) {
        const dx_access *access = dx_access_at(group, i);
        int used = axes_used(group, access);
        if (used < most || !dx_varies(group, access->primitive))
            continue;
        votes = (used > most ? 0 : votes) +
                is_at_most_one(env, access->strides[kernel->row_rank - 1]) -
                is_at_most_one(env, access->strides[group->rank - 1]);
        most = used;
    }
    return votes > 0;
}

static bool is_dense(const dx_kernel *kernel, const dx_access *access)
{
    for (int axis = 0; axis + 1 < kernel->group->rank; axis++)
        if (dx_address_term_of(kernel, access, axis).weight != DX_ZERO)
            return false;
    return true;
}

static dx_expr is_whole_packs(const dx_kernel *kernel, dx_expr count)
{
    dx_env *env = dx_env_of(kernel->group->analysis);
    return dx_is_zero(env, dx_mod(env, count, DX_SMALL(kernel->width)));
}

/* The condition under which each pack of an access along `lane_axis` is one aligned vector. A flat
 * kernel's dense accesses meet it at any size, so one that only might meet it stays scalar. */
static dx_expr packing_condition(const dx_kernel *kernel, const dx_access *access, int lane_axis)
{
    const dx_group *group = kernel->group;
    dx_env *env = dx_env_of(group->analysis);
    dx_expr holds = is_whole_packs(kernel, access->offset);
    if (!group->reduced_rank && is_dense(kernel, access))
        return holds;
    for (int axis = 0; axis < group->rank; axis++) {
        dx_expr count = axis == lane_axis ? group->extents[axis] : access->strides[axis];
        holds = dx_and(env, holds, is_whole_packs(kernel, count));
    }
    return group->reduced_rank || holds == DX_TRUE ? holds : DX_FALSE;
}

static bool runs_along(const dx_group *group, const dx_access *access, int axis)
{
    return axis >= 0 && access->strides[axis] == DX_ONE && dx_varies(group, access->primitive);
}

void dx_plan_packs(dx_kernel *kernel, bool along_rows)
{
    const dx_group *group = kernel->group;
    int lane_axis = (along_rows ? kernel->row_rank : group->rank) - 1;
    kernel->width = 4;
    for (int i = 0; i < dx_access_count(group); i++)
        if (runs_along(group, dx_access_at(group, i), lane_axis) &&
            dx_access_at(group, i)->dtype == DX_FLOAT16)
            kernel->width = 8;

    dx_expr all = DX_TRUE;
    for (int i = 0; i < dx_access_count(group); i++) {
        const dx_access *access = dx_access_at(group, i);
        dx_expr holds = runs_along(group, access, lane_axis)
                            ? packing_condition(kernel, access, lane_axis)
                            : DX_FALSE;
        if (holds == DX_FALSE)
            continue;
        all = dx_and(dx_env_of(group->analysis), all, holds);
        kernel->packed |= 1U << i;
        kernel->aligned |= 1U << dx_buffer_of_access(group, i);
    }
    kernel->is_vector = kernel->packed ? all : DX_FALSE;
}
