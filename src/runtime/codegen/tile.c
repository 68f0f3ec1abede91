/* The source for one thread's tile.
 *
 * An index that is out of bounds is clamped, and what it loads is dropped. So no load waits for a
 * branch, and all loads of a tile are in flight together. */
#include "runtime/codegen/emitter.h"

#include <stdio.h>

typedef struct tile {
    dx_emitter *e;
    int pass;
    bool is_whole;

    /* A long row leaves no registers for all of a norm's weights, or for the first pass's column
     * indices. So the last pass loads pack by pack, and writes its scalar indices differently,
     * which keeps the compiler from holding on to the earlier ones. */
    bool saves_registers;
    bool needs[DX_MAX_PRIMITIVES];
} tile;

bool dx_is_reduced_in(const dx_kernel *kernel, int primitive, int pass)
{
    return kernel->group->primitives[primitive].kind == DX_P_REDUCE &&
           kernel->passes_before[primitive] == pass + 1;
}

int dx_load_of(const dx_group *group, int primitive)
{
    int load = 0;
    while (group->loads[load].primitive != primitive)
        load++;
    return load;
}

static bool is_folded_in(const dx_emitter *e, int primitive, int pass)
{
    return dx_is_reduced_in(e->kernel, primitive, pass) && !dx_summary_in(e, primitive).kind;
}

static bool is_summarised_in(const dx_emitter *e, int primitive, int pass)
{
    dx_summary summary = dx_summary_in(e, primitive);
    return summary.kind && summary.pass == pass;
}

bool dx_reads_row(const dx_emitter *e, int pass)
{
    bool reads = pass == e->kernel->pass_count && e->kernel->stores_elements;
    for (int i = 0; i < e->group->primitive_count; i++)
        reads |= is_folded_in(e, i, pass) || is_summarised_in(e, i, pass);
    return reads;
}

static bool is_stored(const tile *t, int store)
{
    const dx_group *group = t->e->group;
    return t->pass == t->e->kernel->pass_count && dx_varies(group, group->stores[store].primitive);
}

static void find_needs(tile *t)
{
    const dx_group *group = t->e->group;
    for (int i = 0; i < group->output_count; i++)
        t->needs[group->stores[i].primitive] |= is_stored(t, i);
    for (int i = group->primitive_count; i-- > 0;) {
        const dx_primitive *p = &group->primitives[i];
        t->needs[i] &= dx_varies(group, i) && !t->e->is_held[i];
        for (int j = 0; j < p->operand_count; j++)
            t->needs[p->operands[j]] |= t->needs[i] || is_folded_in(t->e, i, t->pass);
        if (is_summarised_in(t->e, i, t->pass))
            t->needs[dx_summary_in(t->e, i).element] = true;
    }
}

static void open_lanes(const tile *t)
{
    dx_emitter *e = t->e;
    bool packs_columns = e->is_vector && e->tiling != DX_COLUMNS;
    const char *lane = e->tiling == DX_COLUMNS ? "l" : "0";
    dx_code(e, "EACH(l, $d) {\nconst u32 i = p * $d + l;\n", e->width, e->width);
    dx_code(e, "const idx r = row[$s], wanted = base + ($s * team + member) * $d;\n", lane,
            e->tiling == DX_COLUMNS || e->is_vector ? "p" : "i", packs_columns ? e->width : 1);
    dx_code(e,
            t->is_whole ? "const bool is_inside = true;\n"
                        : "const bool is_inside = has_row[$s] && wanted < columns;\n",
            lane);
    if (t->is_whole || (t->saves_registers && !e->is_vector))
        dx_code(e, "const idx c = (is_inside ? wanted : 0)");
    else
        dx_code(e, "const idx c = LEAST(wanted, columns - $d)", packs_columns ? e->width : 1);
    dx_code(e, packs_columns ? " + l;\n" : ";\n");
}

void dx_open_items(dx_emitter *e)
{
    dx_code(e, "EACH(p, $d) {\n", e->packs);
    open_lanes(&(tile){.e = e});
}

static bool is_packed(const dx_emitter *e, int access)
{
    return e->is_vector && e->kernel->packed >> access & 1;
}

static void declare(const tile *t)
{
    dx_emitter *e = t->e;
    for (int i = 0; i < e->group->primitive_count; i++)
        if (t->needs[i])
            dx_code(e, "$s v$d[$d];\n", dx_working_type(e->group->primitives[i].dtype), i,
                    e->packs * e->width);
    for (int i = 0; i < dx_access_count(e->group); i++)
        if (i < e->group->load_count ? t->needs[e->group->loads[i].primitive]
                                     : is_stored(t, i - e->group->load_count))
            dx_code(e, "pack$d moved$d[$d];\n", dx_buffer_of_access(e->group, i), i, e->packs);
}

static void load(const tile *t)
{
    dx_emitter *e = t->e;
    open_lanes(t);
    for (int i = 0; i < e->group->load_count; i++) {
        if (!t->needs[e->group->loads[i].primitive])
            continue;
        if (is_packed(e, i))
            dx_code(e, "if (l == 0) moved$d[p] = *(GLOBAL const pack$d *)&$a;\n", i,
                    dx_buffer_of_access(e->group, i), i);
        else
            dx_code(e, "moved$d[p].at[l] = $a;\n", i, i);
    }
    dx_code(e, "}\n");
}

static void compute(const tile *t)
{
    dx_emitter *e = t->e;
    const dx_group *group = e->group;
    open_lanes(t);
    for (int i = 0; i < group->primitive_count; i++) {
        const dx_primitive *p = &group->primitives[i];
        char loaded[32] = "";
        if (p->kind == DX_P_INPUT)
            (void)snprintf(loaded, sizeof loaded, "moved%d[p].at[l]", dx_load_of(group, i));
        if (t->needs[i])
            dx_emit_primitive(e, i, loaded);
        if (is_folded_in(e, i, t->pass))
            dx_code(e, "$v = is_inside ? fold$d($v, $v) : $v;\n", i, i, i, p->operands[0], i);
    }
    for (int i = 0; i < group->output_count; i++) {
        if (!is_stored(t, i))
            continue;
        dx_code(e, "moved$d[p].at[l] = ", group->load_count + i);
        dx_emit_stored_value(e, &group->stores[i]);
        dx_code(e, ";\n");
    }
    dx_code(e, "}\n");
}

static void store(const tile *t)
{
    dx_emitter *e = t->e;
    open_lanes(t);
    for (int i = e->group->load_count; i < dx_access_count(e->group); i++) {
        if (!is_stored(t, i - e->group->load_count))
            continue;
        if (is_packed(e, i))
            dx_code(e, "if (l == 0 && is_inside) *(GLOBAL pack$d *)&$a = moved$d[p];\n",
                    dx_buffer_of_access(e->group, i), i, i);
        else
            dx_code(e, "if (is_inside) $a = moved$d[p].at[l];\n", i, i);
    }
    dx_code(e, "}\n");
}

void dx_emit_tile(dx_emitter *e, int pass, bool is_whole)
{
    bool is_last = pass == e->kernel->pass_count;
    tile t = {.e = e,
              .pass = pass,
              .is_whole = is_whole,
              .saves_registers = is_last && e->tiling == DX_HELD_LONG};
    find_needs(&t);
    declare(&t);
    dx_code(e, "EACH(p, $d) {\n", e->packs);
    load(&t);
    if (!t.saves_registers)
        dx_code(e, "}\nEACH(p, $d) {\n", e->packs);
    compute(&t);
    if (is_last)
        store(&t);
    dx_code(e, "}\n");
    for (int i = 0; i < e->group->primitive_count; i++) {
        if (is_summarised_in(e, i, pass))
            dx_emit_summary_of_tile(e, dx_summary_in(e, i));
        e->is_held[i] |= t.needs[i] && (e->tiling == DX_HELD_SHORT || e->tiling == DX_HELD_LONG);
    }
}
