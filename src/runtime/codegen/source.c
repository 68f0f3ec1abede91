/* A whole kernel: which rows a thread has, and the passes over them. */
#include "runtime/codegen/emitter.h"
#include "runtime/codegen/language.h"

static bool can_split(const dx_emitter *e)
{
    return e->tiling == DX_STREAMED || e->tiling == DX_COLUMNS;
}

static dx_ref stage_of(dx_emitter *e)
{
    return dx_cast(&e->code, DX_T_U32, DX_NODE(&e->code, DX_N_STAGE, DX_T_I32, DX_NO_REF));
}

dx_ref dx_is_stage(dx_emitter *e, int stage)
{
    return dx_equals(&e->code, stage_of(e), dx_u32(&e->code, stage));
}

dx_ref dx_is_split(dx_emitter *e)
{
    return dx_below(&e->code, dx_u32(&e->code, 1), e->splits);
}

dx_ref dx_runs_pass(dx_emitter *e, int pass)
{
    dx_ref is_single = dx_equals(&e->code, e->splits, dx_u32(&e->code, 1));
    return dx_either(&e->code, is_single, dx_is_stage(e, pass));
}

dx_ref dx_workspace_after(dx_emitter *e, int reductions, dx_scalar type)
{
    dx_code *c = &e->code;
    dx_ref start = dx_times(c, dx_times(c, e->splits, e->rows), dx_u32(c, reductions));
    return DX_NODE(c, DX_N_VIEW, type, DX_NODE(c, DX_N_WORKSPACE, DX_T_I64, DX_NO_REF), start);
}

/* Only the last block can be short. It takes a pack at a time, or else an element. */
static void emit_flat(dx_emitter *e)
{
    dx_code *c = &e->code;
    dx_ref count = dx_times(c, e->team, dx_u32(c, e->packs * e->width));
    dx_ref first = dx_times(c, e->block, dx_times(c, count, dx_u32(c, e->pieces)));
    dx_ref end = dx_times_plus(c, count, dx_u32(c, e->pieces), first);
    e->member = e->thread;
    e->is_whole = true;
    dx_open_if(c, dx_compute(c, DX_F_LESS_EQUAL, end, e->columns));
    e->base = e->pieces > 1 ? DX_NODE(c, DX_N_LOOP, c->index_type, first, end, count) : first;
    dx_emit_tile(e, 0);
    dx_close(c, e->pieces > 1);
    dx_statement(c, DX_N_ELSE);
    e->is_vector &= e->tiling == DX_FLAT && e->group->rank > 1;
    e->packs = 1;
    e->width = e->is_vector ? e->width : 1;
    dx_ref width = dx_u32(c, e->width), start = dx_times_plus(c, e->thread, width, first);
    e->member = dx_u32(c, 0);
    e->base = DX_NODE(c, DX_N_LOOP, c->index_type, start, e->columns, dx_times(c, e->team, width));
    dx_emit_tile(e, 0);
    dx_close(c, 2);
}

/* Blocks count along the last axis first, in squares on that and on the cross axis. */
static void emit_transposed(dx_emitter *e)
{
    dx_code *c = &e->code;
    dx_ref left = e->block;
    for (int axis = e->group->rank - 1; axis >= 0; axis--) {
        bool is_tiled = axis == e->kernel->cross_axis || axis == e->group->rank - 1;
        int side = is_tiled ? dx_square_side(e->kernel) : 1;
        dx_ref end = dx_plus(c, dx_size_as_index(e, e->group->extents[axis]), dx_u32(c, side - 1));
        dx_ref count = dx_compute(c, DX_F_DIV, end, dx_u32(c, side));
        dx_ref outer = axis ? dx_compute(c, DX_F_DIV, left, count) : dx_u32(c, 0);
        e->origin.coordinates[axis] =
            dx_times(c, dx_minus(c, left, dx_times(c, outer, count)), dx_u32(c, side));
        left = outer;
    }
    dx_emit_tile(e, 0);
}

/* Returns the thread's row, or pack of rows, within the block. */
static dx_ref form_teams(dx_emitter *e, dx_ref block_rows)
{
    dx_code *c = &e->code;
    bool is_columns = e->tiling == DX_COLUMNS;
    e->from = is_columns ? block_rows : dx_u32(c, 1);
    e->to = dx_times(c, e->from, e->team);
    dx_ref mask = dx_minus(c, is_columns ? e->from : e->to, dx_u32(c, 1));
    dx_ref low = dx_compute(c, DX_N_BIT_AND, e->thread, mask);
    dx_ref high =
        dx_compute(c, DX_N_SHIFT_RIGHT, e->thread, dx_compute(c, DX_N_POPCOUNT, mask, DX_NO_REF));
    e->member = is_columns ? high : low;
    return is_columns ? low : high;
}

static void find_rows(dx_emitter *e)
{
    dx_code *c = &e->code;
    const dx_geometry *g = e->geometry;
    int lanes = dx_rows_per_thread(e);
    dx_ref block_rows = dx_size_as(e, DX_T_U32, g->block_rows), row_block = e->block;
    dx_ref local = form_teams(e, block_rows), step = dx_u32(c, e->is_vector ? lanes : 1);
    if (can_split(e)) {
        dx_ref row_blocks = dx_size_as_index(e, g->row_blocks);
        e->splits = dx_size_as_index(e, g->settings[DX_SPLITS]);
        e->split = dx_compute(c, DX_F_DIV, e->block, row_blocks);
        row_block = dx_minus(c, e->block, dx_times(c, e->split, row_blocks));
    }
    dx_ref first = dx_times(c, row_block, dx_times(c, block_rows, dx_u32(c, lanes)));
    e->row = dx_registers(c, c->index_type, 0, lanes);
    e->has_row = dx_registers(c, DX_T_BOOL, 0, lanes);
    dx_ref lane = dx_open_unrolled(c, lanes);
    local = e->is_vector ? dx_times(c, local, step) : dx_times_plus(c, lane, block_rows, local);
    dx_ref wanted = dx_plus(c, first, local);
    dx_ref row = dx_compute(c, DX_F_MIN, wanted, dx_minus(c, e->rows, step));
    dx_store_at(c, e->row, lane, e->is_vector ? dx_plus(c, row, lane) : row);
    dx_store_at(c, e->has_row, lane, dx_below(c, wanted, e->rows));
    dx_close(c, 1);
}

/* Opens a loop over the thread's rows. */
static dx_item open_rows(dx_emitter *e)
{
    dx_code *c = &e->code;
    dx_ref lane = dx_open_unrolled(c, dx_rows_per_thread(e)), row = dx_load_at(c, e->row, lane);
    return (dx_item){.row_index = lane,
                     .place = {row, dx_literal(c, c->index_type, 0)},
                     .is_inside = dx_load_at(c, e->has_row, lane)};
}

static dx_ref row_value(dx_emitter *e, int primitive, const dx_item *row)
{
    const dx_primitive *p = &e->group->primitives[primitive];
    if (p->kind != DX_P_INPUT)
        return p->kind == DX_P_REDUCE ? dx_emit_identity(e, primitive)
                                      : dx_emit_primitive(e, primitive, row);
    const dx_access *load = &e->group->loads[dx_load_of(e->group, primitive)];
    return dx_from_stored(&e->code, dx_load_element(e, load, row), p->dtype);
}

/* Computes the values that are constant along a row and known by this pass, and starts its
 * reductions. */
static void emit_row_values(dx_emitter *e, int pass)
{
    for (int i = 0; i < e->group->primitive_count; i++) {
        const dx_primitive *p = &e->group->primitives[i];
        if (dx_varies(e->group, i) ||
            e->kernel->passes_before[i] != pass + (p->kind == DX_P_REDUCE))
            continue;
        e->values[i] = dx_registers(&e->code, dx_working_type(p->dtype), 0, dx_rows_per_thread(e));
        dx_item row = open_rows(e);
        dx_store_at(&e->code, e->values[i], row.row_index, row_value(e, i, &row));
        dx_close(&e->code, 1);
    }
}

/* Every other sweep runs backwards, and so starts with what is still in the cache. */
static void emit_sweep(dx_emitter *e, int pass)
{
    dx_code *c = &e->code;
    if (!dx_reads_row(e, pass))
        return;
    if (!can_split(e)) {
        dx_emit_tile(e, pass);
        return;
    }
    dx_ref tiles = dx_times(c, dx_size_as_index(e, e->geometry->tiles), dx_u32(c, e->pieces));
    dx_open_if(c, dx_runs_pass(e, pass));
    dx_ref tile = DX_NODE(c, DX_N_LOOP, c->index_type, e->split, tiles, e->splits);
    if (e->sweeps++ % 2)
        tile = dx_minus(c, dx_minus(c, tiles, dx_u32(c, 1)), tile);
    int columns = e->packs * e->width / dx_rows_per_thread(e);
    e->base = dx_times(c, tile, dx_times(c, e->team, dx_u32(c, columns)));
    dx_emit_tile(e, pass);
    dx_close(c, 2);
}

/* The stage that sweeps leaves each block's part in the workspace, and later stages fold those. */
static void fold_splits(dx_emitter *e, int reduction, int number, int pass)
{
    dx_code *c = &e->code;
    dx_ref own = e->values[reduction];
    dx_scalar type = dx_node_at(c, own).type;
    dx_open_if(c, dx_below(c, dx_u32(c, pass), stage_of(e)));
    dx_ref parts = dx_workspace_after(e, number, type);
    /* A team of columns is small, so each of its threads has many parts. */
    int loop = e->tiling == DX_COLUMNS ? DX_N_PARTLY_UNROLLED : DX_N_LOOP;
    dx_ref split = DX_NODE(c, loop, c->index_type, e->member, e->splits, e->team);
    dx_item row = open_rows(e);
    dx_ref part = dx_load_at(c, parts, dx_times_plus(c, split, e->rows, row.place.row));
    dx_store_at(c, own, row.row_index,
                dx_fold_pair(e, reduction, dx_value_of(e, reduction, &row), part));
    dx_close(c, 3);

    dx_fold_team(e, reduction, number);

    dx_ref leads = dx_equals(c, e->member, dx_u32(c, 0)), is_split = dx_is_split(e);
    dx_open_if(c, dx_both(c, dx_both(c, is_split, dx_is_stage(e, pass)), leads));
    parts = dx_workspace_after(e, number, type);
    row = open_rows(e);
    dx_open_if(c, row.is_inside);
    dx_ref slot = dx_times_plus(c, e->split, e->rows, row.place.row);
    dx_store_at(c, parts, slot, dx_value_of(e, reduction, &row));
    dx_close(c, 3);
}

static void finish_reduction(dx_emitter *e, int reduction, int number, int pass)
{
    dx_summary summary = dx_summary_in(e, reduction);
    if (summary.kind)
        dx_emit_summary_result(e, summary);
    if (can_split(e))
        fold_splits(e, reduction, number, pass);
    else
        dx_fold_team(e, reduction, number);
}

static void emit_row_stores(dx_emitter *e)
{
    dx_code *c = &e->code;
    const dx_group *group = e->group;
    dx_ref leads = dx_equals(c, e->member, dx_u32(c, 0));
    if (can_split(e)) {
        leads = dx_both(c, leads, dx_runs_pass(e, e->kernel->pass_count));
        leads = dx_both(c, leads, dx_equals(c, e->split, dx_u32(c, 0)));
    }
    dx_item row = open_rows(e);
    dx_open_if(c, dx_both(c, leads, row.is_inside));
    for (const dx_access *store = group->stores; store < group->stores + group->output_count;
         store++) {
        if (dx_varies(group, store->primitive))
            continue;
        dx_ref address = dx_address_of(e, store, &row.place);
        dx_store_at(c, e->buffers[group->input_count + store->buffer], address,
                    dx_to_stored(c, dx_value_of(e, store->primitive, &row), store->dtype));
    }
    dx_close(c, 2);
}

static void emit_reducing(dx_emitter *e)
{
    dx_code *c = &e->code;
    uint64_t words = (uint64_t)dx_small_value(e->geometry->settings[DX_SHARED]) / sizeof(int64_t);
    e->exchange = dx_append(c, (dx_code_node){DX_N_SHARED, DX_T_I64, .immediate = words});
    e->base = dx_literal(c, c->index_type, 0);
    find_rows(e);
    for (int i = 0; i < e->group->primitive_count; i++)
        if (dx_summary_in(e, i).kind)
            dx_emit_empty_summary(e, dx_summary_in(e, i));
    for (int pass = 0, number = 0; pass <= e->kernel->pass_count; pass++) {
        emit_row_values(e, pass);
        emit_sweep(e, pass);
        for (int i = 0; i < e->group->primitive_count; i++)
            if (dx_is_reduced_in(e->kernel, i, pass))
                finish_reduction(e, i, number++, pass);
    }
    if (e->kernel->stores_rows)
        emit_row_stores(e);
}

static void emit_kernel(dx_emitter *e)
{
    dx_code *c = &e->code;
    for (int i = 0; i < dx_buffer_count(e->group); i++)
        e->buffers[i] = dx_append(
            c, (dx_code_node){DX_N_BUFFER, dx_stored_type(dx_buffer_at(e->group, i)->dtype),
                              .immediate = (uint64_t)i});
    if (e->group->checks_indices)
        e->flag = dx_append(c, (dx_code_node){DX_N_BUFFER, DX_T_I32,
                                              .immediate = (uint64_t)dx_buffer_count(e->group)});
    e->thread = DX_NODE(c, DX_N_THREAD, DX_T_U32, DX_NO_REF);
    dx_ref first = dx_cast(c, c->index_type, DX_NODE(c, DX_N_FIRST_BLOCK, DX_T_I64, DX_NO_REF));
    e->block = dx_plus(c, first, DX_NODE(c, DX_N_BLOCK, DX_T_U32, DX_NO_REF));
    e->rows = dx_size_as_index(e, e->kernel->rows);
    e->columns = dx_size_as_index(e, e->kernel->columns);
    e->team = dx_size_as(e, DX_T_U32, e->geometry->team);
    if (e->group->reduced_rank)
        emit_reducing(e);
    else
        (e->tiling == DX_TRANSPOSED ? emit_transposed : emit_flat)(e);
}

char *dx_kernel_source(const dx_kernel *kernel, int variant, dx_backend backend)
{
    const dx_language *language =
        backend == DX_BACKEND_CUDA ? &dx_cuda_language : &dx_opencl_language;
    const dx_geometry *g = &kernel->geometries[variant / DX_FORMS];
    dx_emitter e = {.code = {.ctx = dx_analysis_context(kernel->group->analysis),
                             .index_type = variant & DX_WIDE ? DX_T_U64 : DX_T_U32,
                             .argument_count = (int)kernel->arguments.count,
                             .input_count = kernel->group->input_count,
                             .max_block = g->max_block,
                             .resident_blocks = dx_resident_blocks(kernel, variant)},
                    .kernel = kernel,
                    .group = kernel->group,
                    .geometry = g,
                    .tiling = (dx_tiling)(variant / DX_FORMS),
                    .packs = dx_packs_at_once(kernel, variant),
                    .pieces = g->packs / dx_packs_at_once(kernel, variant),
                    .width = kernel->width,
                    .is_vector = variant & DX_VECTOR,
                    .has_shuffles = language->spellings[DX_N_SHUFFLE].usual != NULL,
                    .needs_fences = language->needs_fences};
    emit_kernel(&e);
    if (e.lacks_argument)
        dx_fail(e.code.ctx, DX_ERROR_ARGUMENT, "a kernel needs a size that it is not passed");
    char *source = e.lacks_argument ? NULL : dx_render(&e.code, language, DX_KERNEL_NAME);
    free(e.code.nodes.items);
    return source;
}
