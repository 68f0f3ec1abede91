/* A kernel's source: its signature, which rows a thread has, and the passes over them. */
#include "runtime/codegen/emitter.h"

static const dx_geometry *geometry_of(const dx_emitter *e)
{
    return &e->kernel->geometries[e->tiling];
}

static int rows_per_thread(const dx_emitter *e)
{
    return e->tiling == DX_COLUMNS ? e->width : 1;
}

static bool can_split(const dx_emitter *e)
{
    return e->tiling >= DX_STREAMED;
}

static void for_summaries(dx_emitter *e, void (*emit)(dx_emitter *e, dx_summary s))
{
    for (int i = 0; i < e->group->primitive_count; i++) {
        dx_summary summary = dx_summary_in(e, i);
        if (summary.kind)
            emit(e, summary);
    }
}

static void emit_signature(dx_emitter *e)
{
    const dx_group *group = e->group;
    dx_code(e, "typedef struct { i64 at[$d]; } arguments;\n", (int)e->kernel->arguments.count);
    for (int i = 0; i < dx_buffer_count(group); i++) {
        dx_dtype dtype = dx_buffer_at(group, i)->dtype;
        int bytes = e->width * dx_dtype_info_of(dtype)->bytes;
        dx_code(e, "typedef struct ALIGNED($d) { $s at[$d]; } pack$d;\n",
                bytes < DX_VECTOR_BYTES ? bytes : DX_VECTOR_BYTES, dx_stored_type(dtype), e->width,
                i);
    }
    for (int i = 0; i < group->primitive_count; i++)
        if (group->primitives[i].kind == DX_P_REDUCE)
            dx_emit_fold(e, i);
    for_summaries(e, dx_emit_summary_function);
    dx_code(e,
            "#define MAX_BLOCK $d\nKERNEL " DX_KERNEL_NAME
            "(const arguments sizes, const i64 first_block, const int stage, GLOBAL i64 *workspace",
            geometry_of(e)->max_block);
    for (int i = 0; i < dx_buffer_count(group); i++)
        dx_code(e, ",\n    GLOBAL $s$s *RESTRICT buffer$d", i < group->input_count ? "const " : "",
                dx_stored_type(dx_buffer_at(group, i)->dtype), i);
    dx_code(e, ")\n");
}

static void emit_flat(dx_emitter *e)
{
    int items = e->packs * e->width;
    dx_code(e,
            "const idx row[1] = {0}, member = THREAD, first = block * team * $d;\n"
            "if (first + team * $d <= columns) {\nconst idx base = first;\n",
            items, items);
    dx_emit_tile(e, 0, true);
    dx_code(e, "} else for (idx base = first; base + member < columns; base += team) {\n");
    e->packs = e->width = 1;
    e->is_vector = false;
    dx_emit_tile(e, 0, true);
    dx_code(e, "}\n");
}

/* A team's threads differ in the bits of their numbers from `from` up to `to`. */
static void emit_rows(dx_emitter *e)
{
    const dx_geometry *g = geometry_of(e);
    int lanes = rows_per_thread(e), step = e->is_vector ? lanes : 1;
    dx_code(e, "SHARED i64 exchange[$d];\nconst u32 block_rows = $e;\n",
            dx_small_value(g->settings[DX_SHARED]) / (int)sizeof(int64_t), g->block_rows);
    if (e->tiling == DX_COLUMNS)
        dx_code(
            e,
            "const u32 from = block_rows, to = block_rows * team;\n"
            "const u32 member = THREAD >> POPCOUNT(from - 1), local_row = THREAD & (from - 1);\n");
    else
        dx_code(e,
                "const u32 from = 1, to = team;\n"
                "const u32 member = THREAD & (to - 1), local_row = THREAD >> POPCOUNT(to - 1);\n");
    if (can_split(e))
        dx_code(e,
                "const idx splits = $e, tiles = $e, row_blocks = $e;\n"
                "const idx split = block / row_blocks, row_block = block - split * row_blocks;\n",
                g->settings[DX_SPLITS], g->tiles, g->row_blocks);
    else
        dx_code(e, "const idx row_block = block;\n");
    dx_code(e,
            "idx row[$d];\nbool has_row[$d];\nEACH(l, $d) {\n"
            "const idx wanted = row_block * block_rows * $d + $s * $d;\n"
            "has_row[l] = wanted < rows;\nrow[l] = LEAST(wanted, rows - $d)$s;\n}\n",
            lanes, lanes, lanes, lanes, e->is_vector ? "local_row" : "(l * block_rows + local_row)",
            step, step, e->is_vector ? " + l" : "");
}

static void open_row_lanes(dx_emitter *e)
{
    dx_code(e, "EACH(l, $d) {\nconst idx r = row[l];\n", rows_per_thread(e));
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
        dx_code(e, "$s v$d[$d];\n", dx_working_type(p->dtype), i, rows_per_thread(e));
        open_row_lanes(e);
        if (p->kind == DX_P_INPUT)
            dx_code(e, "const $s loaded = $a;\n", dx_stored_type(p->dtype),
                    dx_load_of(e->group, i));
        if (p->kind == DX_P_REDUCE) {
            dx_code(e, "$v = ", i);
            dx_emit_identity(e, i);
            dx_code(e, ";\n");
        } else {
            dx_emit_primitive(e, i, "loaded");
        }
        dx_code(e, "}\n");
    }
}

/* Every other sweep runs backwards, and so starts with what is still in the cache. */
static void emit_sweep(dx_emitter *e, int pass)
{
    if (!dx_reads_row(e, pass))
        return;
    if (!can_split(e)) {
        dx_emit_tile(e, pass, false);
        return;
    }
    dx_code(e,
            "if (splits == 1 || stage == $d) for (idx k = split; k < tiles; k += splits) {\n"
            "const idx base = $s * team * $d;\n",
            pass, e->sweeps++ % 2 ? "(tiles - 1 - k)" : "k",
            e->packs * e->width / rows_per_thread(e));
    dx_emit_tile(e, pass, false);
    dx_code(e, "}\n");
}

/* The stage that sweeps leaves each block's part in the workspace, and later stages fold those. */
static void finish_reduction(dx_emitter *e, int reduction, int number, int pass)
{
    const char *type = dx_working_type(e->group->primitives[reduction].dtype);
    dx_summary summary = dx_summary_in(e, reduction);
    if (summary.kind)
        dx_emit_summary_result(e, summary);
    dx_code(e, "{\n");
    if (can_split(e)) {
        dx_code(e,
                "GLOBAL $s *parts = (GLOBAL $s *)(workspace + (splits > 1 ? $d * splits * rows : "
                "0));\nif (stage > $d) UNROLL_SOME for (idx k = member; k < splits; k += team) ",
                type, type, number, pass);
        open_row_lanes(e);
        dx_code(e, "$v = fold$d($v, parts[k * rows + r]);\n}\n", reduction, reduction, reduction);
    }
    dx_code(e, "FOLD($s, fold$d, v$d, $d, from, to)\n", type, reduction, reduction,
            rows_per_thread(e));
    if (can_split(e)) {
        dx_code(e, "if (splits > 1 && stage == $d && member == 0) ", pass);
        open_row_lanes(e);
        dx_code(e, "if (has_row[l]) parts[split * rows + r] = $v;\n}\n", reduction);
    }
    dx_code(e, "}\n");
}

static void emit_row_stores(dx_emitter *e)
{
    if (can_split(e))
        dx_code(e, "if (splits == 1 || (stage == $d && split == 0)) ", e->kernel->pass_count);
    open_row_lanes(e);
    for (int i = 0; i < e->group->output_count; i++) {
        if (dx_varies(e->group, e->group->stores[i].primitive))
            continue;
        dx_code(e, "if (member == 0 && has_row[l]) $a = ", e->group->load_count + i);
        dx_emit_stored_value(e, &e->group->stores[i]);
        dx_code(e, ";\n");
    }
    dx_code(e, "}\n");
}

static void emit_reducing(dx_emitter *e)
{
    emit_rows(e);
    if (!can_split(e))
        dx_code(e, "const idx base = 0;\n");
    for_summaries(e, dx_emit_empty_summary);
    for (int pass = 0, number = 0; pass < e->kernel->pass_count; pass++) {
        emit_row_values(e, pass);
        emit_sweep(e, pass);
        for (int i = 0; i < e->group->primitive_count; i++)
            if (dx_is_reduced_in(e->kernel, i, pass))
                finish_reduction(e, i, number++, pass);
    }
    emit_row_values(e, e->kernel->pass_count);
    emit_sweep(e, e->kernel->pass_count);
    if (e->kernel->stores_rows)
        emit_row_stores(e);
}

char *dx_kernel_source(const dx_kernel *kernel, int variant, dx_backend backend)
{
    dx_emitter e = {.out = {.ctx = dx_analysis_context(kernel->group->analysis)},
                    .kernel = kernel,
                    .group = kernel->group,
                    .tiling = (dx_tiling)(variant / DX_FORMS),
                    .packs = kernel->geometries[variant / DX_FORMS].packs,
                    .width = kernel->width,
                    .is_vector = variant & DX_VECTOR};
    dx_put_prelude(&e.out, backend, variant & DX_WIDE);
    emit_signature(&e);
    dx_code(&e,
            "{\nconst idx rows = $e, columns = $e, block = (idx)first_block + BLOCK;\n"
            "const u32 team = $e;\n",
            kernel->rows, kernel->columns, geometry_of(&e)->team);
    (e.tiling == DX_FLAT ? emit_flat : emit_reducing)(&e);
    dx_code(&e, "}\n");
    return dx_text_finish(&e.out);
}
