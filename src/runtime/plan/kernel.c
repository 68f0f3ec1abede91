/* The formulas that pick a group's variant and shape its launch. */
#include "runtime/plan/kernel.h"

enum {
    USUAL_BLOCK = 256,
    BLOCKS_PER_PROCESSOR = 4, /* This many usual blocks stay resident even at 64 registers. */
    FLAT_PACKS = 2, /* This and the next keep enough loads in flight to hide their latency. */
    STREAMED_PACKS = 4,
    SHORT_ITEMS = 8, /* Per thread. Few, so that even a short row has enough threads to coalesce. */
    SHORT_TEAM = 512,
    LONG_ITEMS = 32,
    LONG_TEAM = 512, /* A larger block would have too few registers for its loads. */
    SQUARE_BLOCK = 128,
    LEAST_SQUARE = 16,   /* On a shorter axis, most of a square would be empty. */
    SERIAL_COLUMNS = 64, /* One thread sums this many sooner than a team could. */
    TILES_PER_SPLIT = 2, /* Less work does not pay for another launch. */
    WAVES = 4,           /* Of blocks, where one wave cannot fill the device evenly. */
    PROCESSOR_REGISTERS = 65536,
    PROCESSOR_THREADS = 1024, /* Every GPU has room for these. */
    SPARE_REGISTERS = 32,     /* For a thread's addresses and arithmetic. */
    PARTIAL_BYTES = 8,
    SUMMARY_BYTES = 12
};

typedef struct planner {
    dx_kernel *kernel;
    dx_env *env;
    dx_limits limits;
    int usual_block;
    dx_expr is_left; /* The condition that no earlier tiling is picked. */
} planner;

const char *dx_tiling_name(dx_tiling tiling)
{
    static const char *const names[] = {"flat",    "held8",      "held32", "streamed",
                                        "columns", "transposed", "ragged"};
    return names[tiling];
}

void dx_put_variant(dx_text *out, int variant)
{
    dx_text_format(out, "%s/%s%s", dx_tiling_name((dx_tiling)(variant / DX_FORMS)),
                   variant & DX_VECTOR ? "vector" : "scalar", variant & DX_WIDE ? "/wide" : "");
}

static int smaller(int a, int b)
{
    return a < b ? a : b;
}

static int larger(int a, int b)
{
    return a > b ? a : b;
}

static void count_passes(dx_kernel *kernel)
{
    const dx_group *group = kernel->group;
    for (int i = 0; i < group->primitive_count; i++) {
        const dx_primitive *p = &group->primitives[i];
        int passes = 0;
        for (int j = 0; j < p->operand_count; j++)
            if (passes < kernel->passes_before[p->operands[j]])
                passes = kernel->passes_before[p->operands[j]];
        passes += p->kind == DX_P_REDUCE;
        kernel->reduction_count += p->kind == DX_P_REDUCE;
        kernel->passes_before[i] = (uint8_t)passes;
        kernel->pass_count = passes > kernel->pass_count ? passes : kernel->pass_count;
    }
    for (int i = 0; i < group->output_count; i++) {
        bool varies = dx_varies(group, group->stores[i].primitive);
        kernel->stores_elements |= varies;
        kernel->stores_rows |= !varies;
    }
}

/* A load by gathered indices comes a wave after those, unless they are known for the whole row. */
static void count_waves(dx_kernel *kernel)
{
    const dx_group *group = kernel->group;
    for (int i = 0; i < group->primitive_count; i++) {
        const dx_primitive *p = &group->primitives[i];
        int wave = 0;
        for (int j = 0; j < p->operand_count; j++)
            wave = larger(wave, kernel->waves[p->operands[j]]);
        for (uint32_t left = dx_indices_behind(group, i); left; left &= left - 1) {
            const dx_group_index *index = &group->indices[__builtin_ctz(left)];
            if (index->kind == DX_GATHERED && dx_varies(group, index->primitive))
                wave = larger(wave, kernel->waves[index->primitive] + (p->kind == DX_P_INPUT));
        }
        kernel->waves[i] = (uint8_t)wave;
        kernel->wave_count = larger(kernel->wave_count, wave + 1);
    }
}

static dx_expr needs_wide_indices(const planner *p)
{
    const dx_group *group = p->kernel->group;
    dx_expr most = dx_int(p->env, p->limits.max_narrow);
    dx_expr fits = dx_and(p->env, dx_le(p->env, p->kernel->rows, most),
                          dx_le(p->env, p->kernel->columns, most));
    for (int i = 0; i < dx_buffer_count(group); i++) {
        const dx_buffer *buffer = dx_buffer_at(group, i);
        dx_expr width = DX_SMALL(dx_dtype_info_of(buffer->dtype)->bytes);
        fits = dx_and(p->env, fits, dx_le(p->env, buffer->bytes, dx_mul(p->env, most, width)));
    }
    for (int i = 0; i < group->index_count; i++)
        fits = dx_and(p->env, fits, dx_le(p->env, group->indices[i].reach, most));
    return dx_not(p->env, fits);
}

static int accumulator_bytes(const dx_group *group)
{
    int bytes = 0;
    for (int i = 0; i < group->primitive_count && bytes < 8; i++)
        if (group->primitives[i].kind == DX_P_REDUCE)
            bytes = dx_dtype_info_of(group->primitives[i].dtype)->bytes;
    return bytes;
}

/* The fewest threads, a power of two up to `most`, that cover `count` items at `each` per thread.
 */
static dx_expr threads_for(dx_env *env, dx_expr count, int each, int most)
{
    dx_expr threads = DX_SMALL(most);
    for (int fewer = most / 2; fewer; fewer /= 2)
        threads =
            dx_select(env, dx_le(env, count, DX_SMALL(fewer * each)), DX_SMALL(fewer), threads);
    return threads;
}

/* A tiling is picked at the sizes that suit it and no earlier one. NULL if there are none. */
static dx_geometry *consider(planner *p, dx_tiling tiling, dx_expr suits, int packs, int max_block)
{
    dx_geometry *g = &p->kernel->geometries[tiling];
    if (dx_and(p->env, p->is_left, suits) == DX_FALSE)
        return NULL;
    int lanes = tiling == DX_COLUMNS ? p->kernel->width : 1;
    p->is_left = dx_and(p->env, p->is_left, dx_not(p->env, suits));
    *g = (dx_geometry){.is_picked = suits,
                       .settings = {[DX_VARIANT] = DX_SMALL(DX_FORMS * tiling),
                                    [DX_BLOCK] = DX_SMALL(p->usual_block),
                                    [DX_SHARED] = DX_SMALL(max_block * lanes *
                                                           accumulator_bytes(p->kernel->group)),
                                    [DX_WORKSPACE] = DX_ZERO,
                                    [DX_SPLITS] = DX_ONE},
                       .team = DX_SMALL(p->usual_block),
                       .block_rows = DX_ONE,
                       .row_blocks = DX_ONE,
                       .tiles = DX_ONE,
                       .packs = packs,
                       .max_block = max_block};
    g->is_vector = dx_plan_packs(p->kernel, tiling);
    return g;
}

static void consider_flat(planner *p, dx_tiling tiling, dx_expr suits)
{
    dx_geometry *g = consider(p, tiling, suits, FLAT_PACKS, p->usual_block);
    if (g)
        g->settings[DX_BLOCKS] = dx_ceil_div(
            p->env, p->kernel->columns, DX_SMALL(p->usual_block * g->packs * p->kernel->width));
}

static void consider_transposed(planner *p, dx_expr suits)
{
    const dx_kernel *kernel = p->kernel;
    const dx_group *group = kernel->group;
    int side = dx_square_side(kernel), block = smaller(SQUARE_BLOCK, p->usual_block);
    dx_geometry *g = consider(p, DX_TRANSPOSED, suits, side * side / kernel->width / block, block);
    if (!g)
        return;
    g->team = g->settings[DX_BLOCK] = DX_SMALL(block);
    g->settings[DX_SHARED] = DX_SMALL(dx_staged_bytes(kernel));
    g->settings[DX_BLOCKS] = DX_ONE;
    for (int axis = 0; axis < group->rank; axis++) {
        bool is_tiled = axis == kernel->cross_axis || axis == group->rank - 1;
        dx_expr count = dx_ceil_div(p->env, group->extents[axis], DX_SMALL(is_tiled ? side : 1));
        g->settings[DX_BLOCKS] = dx_mul(p->env, g->settings[DX_BLOCKS], count);
    }
}

static void consider_elementwise(planner *p)
{
    dx_env *env = p->env;
    dx_kernel *kernel = p->kernel;
    const dx_group *group = kernel->group;
    dx_expr turns = DX_FALSE, least = DX_SMALL(LEAST_SQUARE);
    if (kernel->staged)
        turns = dx_and(env, dx_le(env, least, group->extents[kernel->cross_axis]),
                       dx_le(env, least, group->extents[group->rank - 1]));
    dx_expr packs = group->rank > 1 ? dx_plan_packs(kernel, DX_FLAT) : DX_TRUE;
    consider_flat(p, DX_FLAT, dx_and(env, dx_not(env, turns), packs));
    if (group->rank > 1)
        kernel->geometries[DX_FLAT].is_vector = DX_TRUE;
    consider_transposed(p, turns);
    consider_flat(p, DX_RAGGED, DX_TRUE);
}

static void consider_held(planner *p, dx_tiling tiling, int items, int largest_team)
{
    dx_env *env = p->env;
    dx_expr columns = p->kernel->columns, usual = DX_SMALL(p->usual_block);
    largest_team = smaller(largest_team, p->limits.max_block);
    dx_expr fits = dx_and(env, dx_le(env, DX_ONE, columns),
                          dx_le(env, columns, DX_SMALL(items * largest_team)));
    dx_expr team = threads_for(env, columns, items, largest_team);
    if (tiling == DX_HELD_LONG)
        team = dx_max(env, team, DX_SMALL(DX_WARP));
    int64_t most = dx_interval_of(env, dx_max(env, team, usual)).hi;
    dx_geometry *g = consider(p, tiling, fits, items / p->kernel->width,
                              most < largest_team ? (int)most : largest_team);
    if (!g)
        return;
    g->team = team;
    g->settings[DX_BLOCK] = dx_max(env, g->team, usual);
    g->block_rows = dx_max(env, dx_floor_div(env, usual, g->team), DX_ONE);
    g->settings[DX_BLOCKS] = dx_ceil_div(env, p->kernel->rows, g->block_rows);
}

/* How many blocks a row can have. Unless one wave fills 7/8 of the device, it takes several. */
static dx_expr room_for_splits(const planner *p, dx_expr row_blocks)
{
    dx_env *env = p->env;
    int slots = BLOCKS_PER_PROCESSOR * p->limits.processors;
    row_blocks = dx_max(env, row_blocks, DX_ONE);
    dx_expr in_one = dx_max(env, dx_floor_div(env, DX_SMALL(slots), row_blocks), DX_ONE);
    dx_expr is_full = dx_le(env, DX_SMALL(slots - slots / 8), dx_mul(env, in_one, row_blocks));
    return dx_select(env, is_full, in_one, dx_floor_div(env, DX_SMALL(WAVES * slots), row_blocks));
}

/* Splits the rows until the device is full. */
static void split_rows(planner *p, dx_geometry *g, int summaries)
{
    dx_env *env = p->env;
    const dx_kernel *kernel = p->kernel;
    dx_expr room = room_for_splits(p, g->row_blocks);
    dx_expr splits = dx_max(
        env, dx_min(env, room, dx_floor_div(env, g->tiles, DX_SMALL(TILES_PER_SPLIT))), DX_ONE);
    int kept = PARTIAL_BYTES * kernel->reduction_count + SUMMARY_BYTES * summaries * p->usual_block;
    dx_expr partials = dx_mul(env, kernel->rows, DX_SMALL(kept));
    dx_expr has_work = kernel->stores_rows ? DX_TRUE : dx_le(env, DX_ONE, kernel->columns);
    g->settings[DX_SPLITS] = splits;
    g->settings[DX_BLOCKS] = dx_select(env, has_work, dx_mul(env, g->row_blocks, splits), DX_ZERO);
    g->settings[DX_WORKSPACE] =
        dx_select(env, dx_le(env, splits, DX_ONE), DX_ZERO, dx_mul(env, partials, splits));
}

static void consider_streamed(planner *p)
{
    dx_geometry *g = consider(p, DX_STREAMED, DX_TRUE, STREAMED_PACKS, p->usual_block);
    if (!g)
        return;
    g->row_blocks = p->kernel->rows;
    g->tiles = dx_ceil_div(p->env, p->kernel->columns,
                           DX_SMALL(p->usual_block * g->packs * p->kernel->width));
    int summaries = 0;
    for (int i = 0; i < p->kernel->group->primitive_count; i++)
        summaries += dx_summary_of(p->kernel, i).kind != NULL;
    split_rows(p, g, summaries);
}

static void consider_columns(planner *p)
{
    dx_env *env = p->env;
    const dx_kernel *kernel = p->kernel;
    dx_geometry *g = consider(p, DX_COLUMNS, DX_TRUE, STREAMED_PACKS, p->usual_block);
    g->block_rows = dx_select(env, dx_le(env, kernel->columns, DX_SMALL(SERIAL_COLUMNS)),
                              threads_for(env, kernel->rows, kernel->width, p->usual_block),
                              threads_for(env, kernel->rows, kernel->width, DX_WARP));
    g->team = dx_floor_div(env, DX_SMALL(p->usual_block), g->block_rows);
    g->row_blocks =
        dx_ceil_div(env, dx_ceil_div(env, kernel->rows, DX_SMALL(kernel->width)), g->block_rows);
    g->tiles = dx_ceil_div(env, dx_ceil_div(env, kernel->columns, DX_SMALL(g->packs)), g->team);
    split_rows(p, g, 0);
}

static void choose_settings(dx_env *env, dx_kernel *kernel)
{
    for (int tiling = DX_TILING_COUNT; tiling-- > 0;) {
        const dx_geometry *g = &kernel->geometries[tiling];
        for (int i = 0; i < DX_SETTING_COUNT && g->is_picked; i++)
            kernel->settings[i] = kernel->settings[i] ? dx_select(env, g->is_picked, g->settings[i],
                                                                  kernel->settings[i])
                                                      : g->settings[i];
        if (g->is_picked)
            kernel->is_vector = kernel->is_vector
                                    ? dx_select(env, g->is_picked, g->is_vector, kernel->is_vector)
                                    : g->is_vector;
    }
    dx_expr form = dx_add(env, dx_select(env, kernel->is_wide, DX_SMALL(DX_WIDE), DX_ZERO),
                          dx_select(env, kernel->is_vector, DX_SMALL(DX_VECTOR), DX_ZERO));
    kernel->settings[DX_VARIANT] = dx_add(env, kernel->settings[DX_VARIANT], form);
}

static void pass_size(dx_kernel *kernel, dx_expr e)
{
    for (uint32_t i = 0; i < kernel->arguments.count; i++)
        if (kernel->arguments.items[i] == e)
            return;
    if (!dx_is_small(e) || !kernel->arguments.count)
        (void)dx_vec_push(dx_analysis_context(kernel->group->analysis), kernel->arguments, e);
}

static void pass_divisor(dx_kernel *kernel, int axis)
{
    dx_divisor divisor = dx_divisor_of(kernel, axis);
    pass_size(kernel, divisor.value);
    if (divisor.reciprocal)
        pass_size(kernel, divisor.reciprocal);
}

static void pass_access(dx_kernel *kernel, const dx_access *access)
{
    pass_size(kernel, access->offset);
    for (int i = 0; i < kernel->group->index_count; i++)
        pass_size(kernel, access->steps[i]);
    for (int axis = 0; axis < kernel->group->rank; axis++) {
        dx_expr weight = dx_weight_of(kernel, access, axis);
        pass_size(kernel, weight);
        if (weight != DX_ZERO)
            pass_divisor(kernel, axis);
        if (kernel->geometries[DX_TRANSPOSED].is_picked) {
            pass_size(kernel, access->strides[axis]);
            pass_size(kernel, kernel->group->extents[axis]);
        }
    }
}

static void gather_arguments(dx_kernel *kernel)
{
    const dx_group *group = kernel->group;
    pass_size(kernel, kernel->columns);
    pass_size(kernel, kernel->rows);
    for (const dx_geometry *g = kernel->geometries; g < kernel->geometries + DX_TILING_COUNT; g++) {
        dx_expr used[] = {g->team, g->block_rows, g->row_blocks, g->tiles, g->settings[DX_SPLITS]};
        for (size_t i = 0; i < DX_COUNT(used) && g->is_picked; i++)
            pass_size(kernel, used[i]);
    }
    for (int i = 0; i < dx_access_count(group); i++)
        pass_access(kernel, dx_access_at(group, i));
    for (const dx_group_index *index = group->indices; index < group->indices + group->index_count;
         index++) {
        pass_size(kernel, index->extent);
        if (index->kind != DX_GATHERED)
            pass_access(kernel, &index->at);
    }
    for (int i = 0; i < group->primitive_count; i++)
        if (group->primitives[i].kind == DX_P_SIZE)
            pass_size(kernel, group->primitives[i].size);
}

void dx_plan_kernel(dx_kernel *kernel, const dx_group *group, dx_limits limits)
{
    planner p = {kernel, dx_env_of(group->analysis), limits, smaller(USUAL_BLOCK, limits.max_block),
                 DX_TRUE};
    *kernel = (dx_kernel){.group = group,
                          .row_rank = group->reduced_rank ? group->rank - group->reduced_rank : 0};
    kernel->rows = dx_extent_product(group, 0, kernel->row_rank);
    kernel->columns = dx_extent_product(group, kernel->row_rank, group->rank);
    kernel->is_wide = needs_wide_indices(&p);
    count_passes(kernel);
    count_waves(kernel);
    bool along_rows = dx_runs_along_rows(kernel);
    dx_plan_lanes(kernel, along_rows);
    if (!group->reduced_rank) {
        consider_elementwise(&p);
    } else if (along_rows) {
        consider_columns(&p);
    } else {
        consider_held(&p, DX_HELD_SHORT, SHORT_ITEMS, SHORT_TEAM);
        consider_held(&p, DX_HELD_LONG, LONG_ITEMS, LONG_TEAM);
        consider_streamed(&p);
    }
    choose_settings(p.env, kernel);
    gather_arguments(kernel);
}

bool dx_has_variant(const dx_kernel *kernel, int variant)
{
    const dx_geometry *g = &kernel->geometries[variant / DX_FORMS];
    return g->is_picked && kernel->is_wide != (variant & DX_WIDE ? DX_FALSE : DX_TRUE) &&
           (!(variant & DX_VECTOR) || g->is_vector != DX_FALSE);
}

int dx_packs_at_once(const dx_kernel *kernel, int variant)
{
    dx_tiling tiling = (dx_tiling)(variant / DX_FORMS);
    bool can_loop = tiling != DX_HELD_SHORT && tiling != DX_HELD_LONG && tiling != DX_TRANSPOSED;
    bool is_halved = can_loop && !(variant & DX_VECTOR) && kernel->width == 8;
    return kernel->geometries[tiling].packs / (is_halved ? 2 : 1);
}

int dx_resident_blocks(const dx_kernel *kernel, int variant)
{
    const dx_group *group = kernel->group;
    dx_tiling tiling = (dx_tiling)(variant / DX_FORMS);
    const dx_geometry *g = &kernel->geometries[tiling];
    int items = dx_packs_at_once(kernel, variant) * kernel->width;
    int registers = SPARE_REGISTERS * (variant & DX_WIDE ? 2 : 1);
    bool is_scattered = variant & DX_VECTOR ? tiling == DX_RAGGED
                                            : tiling == DX_HELD_SHORT ||
                                                  (tiling == DX_COLUMNS && kernel->width == 8);
    if (is_scattered || group->index_count)
        registers += SPARE_REGISTERS / 2; /* Each lane has an address of its own. */
    for (int i = 0; i < group->load_count; i++) {
        int bytes = dx_dtype_info_of(group->loads[i].dtype)->bytes;
        bool is_packed = variant & DX_VECTOR && g->packed >> i & 1;
        if (dx_varies(group, group->loads[i].primitive))
            registers += items * (is_packed || bytes > 4 ? bytes : 4) / 4;
    }
    if (tiling == DX_HELD_LONG || tiling == DX_TRANSPOSED)
        registers += items;
    int threads = smaller(PROCESSOR_REGISTERS / registers, PROCESSOR_THREADS);
    return threads > g->max_block ? threads / g->max_block : 1;
}
