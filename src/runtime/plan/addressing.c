/* How a kernel finds its elements, and which of them it can move as vectors. */
#include "runtime/plan/kernel.h"

enum {
    BANK_BYTES = 4,
    SQUARE_PACKS = 8,         /* In a line of a square: 128 bytes, a whole line of the cache. */
    MAX_STAGED_BYTES = 32768, /* The shared memory that every OpenCL device has. */
    MAX_STAGED_RANK = 6       /* The strides are arguments too, which must stay within 4 KiB. */
};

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

int dx_load_of(const dx_group *group, int primitive)
{
    int load = 0;
    while (group->loads[load].primitive != primitive)
        load++;
    return load;
}

static uint32_t with_those_behind(const dx_group *group, uint32_t indices)
{
    for (int i = group->index_count; i-- > 0;)
        if (indices >> i & 1)
            indices |= dx_indices_in(group, &group->indices[i].at);
    return indices;
}

uint32_t dx_indices_behind(const dx_group *group, int primitive)
{
    const dx_primitive *p = &group->primitives[primitive];
    return with_those_behind(group,
                             p->kind == DX_P_INPUT
                                 ? dx_indices_in(group, &group->loads[dx_load_of(group, primitive)])
                             : dx_has_index(p) ? p->guard | 1U << p->index
                                               : 0);
}

dx_expr dx_extent_product(const dx_group *group, int from, int to)
{
    dx_expr product = DX_ONE;
    for (int axis = from; axis < to; axis++)
        product = dx_mul(dx_env_of(group->analysis), product, group->extents[axis]);
    return product;
}

/* The first axis past the rows or the columns, whichever this one is among. */
static int end_of(const dx_kernel *kernel, int axis)
{
    return axis < kernel->row_rank ? kernel->row_rank : kernel->group->rank;
}

dx_expr dx_weight_of(const dx_kernel *kernel, const dx_access *access, int axis)
{
    dx_env *env = dx_env_of(kernel->group->analysis);
    if (axis + 1 == end_of(kernel, axis))
        return access->strides[axis];
    return dx_sub(env, access->strides[axis],
                  dx_mul(env, access->strides[axis + 1], kernel->group->extents[axis + 1]));
}

dx_divisor dx_divisor_of(const dx_kernel *kernel, int axis)
{
    dx_env *env = dx_env_of(kernel->group->analysis);
    dx_divisor divisor = {
        dx_max(env, dx_extent_product(kernel->group, axis + 1, end_of(kernel, axis)), DX_ONE)};
    if (!dx_is_small(divisor.value))
        divisor.reciprocal = dx_floor_div(env, dx_int(env, (INT64_C(1) << 62) - 1), divisor.value);
    return divisor;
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
        if (dx_weight_of(kernel, access, axis) != DX_ZERO)
            return false;
    return true;
}

static dx_expr is_whole_packs(const dx_kernel *kernel, dx_expr count)
{
    dx_env *env = dx_env_of(kernel->group->analysis);
    return dx_is_zero(env, dx_mod(env, count, DX_SMALL(kernel->width)));
}

static bool runs_along(const dx_group *group, const dx_access *access, int axis)
{
    return axis >= 0 && access->strides[axis] == DX_ONE && dx_varies(group, access->primitive);
}

int dx_square_side(const dx_kernel *kernel)
{
    return SQUARE_PACKS * kernel->width;
}

/* One bank more than a line, so that the elements of a column lie in different banks. */
int dx_square_pitch(const dx_kernel *kernel, dx_dtype dtype)
{
    int bytes = dx_dtype_info_of(dtype)->bytes;
    return dx_square_side(kernel) + (bytes < BANK_BYTES ? BANK_BYTES / bytes : 1);
}

static int square_bytes(const dx_kernel *kernel, dx_dtype dtype)
{
    return dx_square_side(kernel) * dx_square_pitch(kernel, dtype) * dx_dtype_info_of(dtype)->bytes;
}

int dx_staged_bytes(const dx_kernel *kernel)
{
    int bytes = 0;
    for (int i = 0; i < kernel->group->load_count; i++)
        bytes += kernel->staged >> i & 1 ? square_bytes(kernel, kernel->group->loads[i].dtype) : 0;
    return bytes;
}

/* Whether a load runs along this axis, and jumps along the last. */
static bool crosses(const dx_group *group, const dx_access *load, int axis)
{
    dx_expr last = axis < 0 ? DX_ZERO : load->strides[group->rank - 1];
    return last != DX_ZERO && !dx_indices_in(group, load) && load->strides[axis] == DX_ONE &&
           !is_at_most_one(dx_env_of(group->analysis), last);
}

static int find_cross_axis(const dx_group *group)
{
    bool may_stage = !group->reduced_rank && group->rank <= MAX_STAGED_RANK;
    for (int i = 0; i < group->load_count && may_stage; i++)
        for (int axis = 0; axis < group->rank - 1; axis++)
            if (crosses(group, &group->loads[i], axis))
                return axis;
    return -1;
}

void dx_plan_lanes(dx_kernel *kernel, bool along_rows)
{
    const dx_group *group = kernel->group;
    int lane_axis = (along_rows ? kernel->row_rank : group->rank) - 1;
    kernel->cross_axis = find_cross_axis(group);
    kernel->width = 4;
    for (int i = 0; i < dx_access_count(group); i++) {
        const dx_access *access = dx_access_at(group, i);
        if ((runs_along(group, access, lane_axis) || crosses(group, access, kernel->cross_axis)) &&
            dx_dtype_info_of(access->dtype)->bytes == 2)
            kernel->width = 8;
    }
    for (int i = 0; i < group->load_count; i++)
        if (crosses(group, &group->loads[i], kernel->cross_axis) &&
            dx_staged_bytes(kernel) + square_bytes(kernel, group->loads[i].dtype) <=
                MAX_STAGED_BYTES)
            kernel->staged |= 1U << i;
}

static bool is_same_in_all_lanes(const dx_group *group, int index, int lane_axis)
{
    for (uint32_t left = with_those_behind(group, 1U << index); left; left &= left - 1)
        if (group->indices[__builtin_ctz(left)].at.strides[lane_axis] != DX_ZERO)
            return false;
    return true;
}

/* The condition under which a form counts up by 1 through each pack, from a multiple of the width.
 */
static dx_expr counts_through_packs(const dx_kernel *kernel, const dx_access *form, int lane_axis)
{
    const dx_group *group = kernel->group;
    dx_env *env = dx_env_of(group->analysis);
    dx_expr holds =
        form->strides[lane_axis] == DX_ONE ? is_whole_packs(kernel, form->offset) : DX_FALSE;
    for (int axis = 0; axis < group->rank; axis++)
        if (axis != lane_axis)
            holds = dx_and(env, holds, is_whole_packs(kernel, form->strides[axis]));
    for (int i = 0; i < group->index_count; i++)
        if (form->steps[i] != DX_ZERO)
            holds = dx_and(env, holds,
                           is_same_in_all_lanes(group, i, lane_axis)
                               ? is_whole_packs(kernel, form->steps[i])
                               : DX_FALSE);
    return holds;
}

/* The condition under which a guard holds for all of a pack, or for none of it. */
static dx_expr guards_whole_packs(const dx_kernel *kernel, uint32_t guard, int lane_axis)
{
    dx_env *env = dx_env_of(kernel->group->analysis);
    dx_expr holds = DX_TRUE;
    for (; guard; guard &= guard - 1) {
        const dx_group_index *index = &kernel->group->indices[__builtin_ctz(guard)];
        if (is_same_in_all_lanes(kernel->group, __builtin_ctz(guard), lane_axis))
            continue;
        if (index->kind != DX_AFFINE)
            return DX_FALSE;
        holds = dx_and(env, holds, is_whole_packs(kernel, index->extent));
        holds = dx_and(env, holds, counts_through_packs(kernel, &index->at, lane_axis));
    }
    return holds;
}

/* The condition under which each pack of an access along `lane_axis` is one aligned vector. Without
 * a reduction, dense accesses meet it at any size. */
static dx_expr packing_condition(const dx_kernel *kernel, dx_tiling tiling, const dx_access *access,
                                 int lane_axis)
{
    const dx_group *group = kernel->group;
    dx_env *env = dx_env_of(group->analysis);
    if (tiling == DX_RAGGED)
        return is_dense(kernel, access) && !dx_indices_in(group, access)
                   ? is_whole_packs(kernel, access->offset)
                   : DX_FALSE;
    dx_expr holds = dx_and(env, counts_through_packs(kernel, access, lane_axis),
                           guards_whole_packs(kernel, access->guard, lane_axis));
    return tiling == DX_FLAT && group->rank == 1
               ? holds
               : dx_and(env, holds, is_whole_packs(kernel, group->extents[lane_axis]));
}

dx_expr dx_plan_packs(dx_kernel *kernel, dx_tiling tiling)
{
    const dx_group *group = kernel->group;
    dx_env *env = dx_env_of(group->analysis);
    dx_geometry *g = &kernel->geometries[tiling];
    int lane_axis = (tiling == DX_COLUMNS ? kernel->row_rank : group->rank) - 1;
    dx_expr all = DX_TRUE;
    if (tiling == DX_TRANSPOSED)
        all = dx_and(env, is_whole_packs(kernel, group->extents[lane_axis]),
                     is_whole_packs(kernel, group->extents[kernel->cross_axis]));
    for (int i = 0; i < dx_access_count(group); i++) {
        const dx_access *access = dx_access_at(group, i);
        int axis =
            tiling == DX_TRANSPOSED && kernel->staged >> i & 1 ? kernel->cross_axis : lane_axis;
        dx_expr holds = runs_along(group, access, axis)
                            ? packing_condition(kernel, tiling, access, axis)
                            : DX_FALSE;
        if (holds == DX_FALSE)
            continue;
        all = dx_and(env, all, holds);
        g->packed |= 1U << i;
        g->aligned |= 1U << dx_buffer_of_access(group, i);
    }
    return g->packed ? all : DX_FALSE;
}
