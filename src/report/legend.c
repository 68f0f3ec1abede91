#include "report/legend.h"

#include "dimexpr/store.h"

#include <stdio.h>

#define HASH_NONFATAL_OOM 1
#define uthash_nonfatal_oom(entry) dx_fail_memory(dx_analysis_context(legend->analysis))
#include <uthash.h>

enum {
    MAX_SPELLED_OUT = 12 /* Nodes. Written out, a deep model's sizes would fill pages. */
};

typedef struct dx_spelling {
    dx_expr e;
    const char *text, *alias;
    bool listed;
    UT_hash_handle hh;
} spelling;

dx_legend dx_legend_for(dx_analysis *analysis, bool uses_units)
{
    return (dx_legend){.analysis = analysis,
                       .uses_units = uses_units,
                       .arena = {.ctx = dx_analysis_context(analysis)}};
}

void dx_legend_free(dx_legend *legend)
{
    HASH_CLEAR(hh, legend->spellings);
    free(legend->entries.items);
    dx_arena_free(&legend->arena);
}

static spelling *spelling_of(dx_legend *legend, dx_expr e)
{
    spelling *found;
    HASH_FIND(hh, legend->spellings, &e, sizeof e, found);
    if (found)
        return found;
    found = dx_arena_zeroed(&legend->arena, sizeof *found);
    if (found) {
        found->e = e;
        HASH_ADD(hh, legend->spellings, e, sizeof e, found);
    }
    return found;
}

static void list_symbol(void *user, dx_expr symbol)
{
    dx_legend *legend = user;
    dx_context *ctx = dx_analysis_context(legend->analysis);
    spelling *s = spelling_of(legend, symbol);
    if (s && !s->listed)
        s->listed = dx_vec_push(ctx, legend->entries,
                                (dx_legend_entry){dx_expr_symbol_name(ctx, symbol), symbol, false});
}

static const char *alias_of(void *user, dx_expr atom)
{
    dx_legend *legend = user;
    dx_env *env = dx_env_of(legend->analysis);
    spelling *s = dx_size(env, atom) > MAX_SPELLED_OUT ? spelling_of(legend, atom) : NULL;
    if (!s || s->alias)
        return s ? s->alias : NULL;
    char name[16];
    do
        (void)snprintf(name, sizeof name, "d%u", legend->aliases++);
    while (dx_find_symbol(env, name));
    s->alias = dx_arena_string(&legend->arena, name, strlen(name));
    if (s->alias)
        (void)dx_vec_push(dx_analysis_context(legend->analysis), legend->entries,
                          (dx_legend_entry){s->alias, atom, true});
    return s->alias;
}

dx_expr dx_legend_in_units(const dx_legend *legend, dx_expr e)
{
    const dx_graph *graph = dx_graph_of(legend->analysis);
    for (uint32_t i = 0; e && legend->uses_units && i < graph->units.count; i++) {
        const dx_unit *unit = &graph->units.items[i];
        if (dx_expr_get_kind(graph->ctx, unit->dim) == DX_EXPR_SYMBOL)
            e = dx_expr_substitute(graph->ctx, e, &unit->dim, &unit->formula, 1);
    }
    return e;
}

const char *dx_legend_spell(dx_legend *legend, dx_expr e)
{
    spelling *s = spelling_of(legend, e);
    if (s && !s->text) {
        dx_env *env = dx_env_of(legend->analysis);
        dx_text text = {.ctx = dx_analysis_context(legend->analysis)};
        e = dx_legend_in_units(legend, e);
        dx_visit_symbols(env, e, list_symbol, legend);
        dx_print_with_aliases(env, &text, e, alias_of, legend);
        s->text = dx_arena_string(&legend->arena, dx_text_view(&text), text.bytes.count);
        dx_text_free(&text);
    }
    return s && s->text ? s->text : "";
}

void dx_legend_print(void *legend, dx_text *out, dx_expr e)
{
    dx_text_put(out, dx_legend_spell(legend, e));
}

typedef struct definition {
    dx_legend *legend;
    dx_expr defined;
} definition;

static const char *alias_within(void *user, dx_expr atom)
{
    const definition *d = user;
    return atom == d->defined ? NULL : alias_of(d->legend, atom);
}

void dx_legend_define(dx_legend *legend, dx_text *out, dx_legend_entry alias)
{
    dx_print_with_aliases(dx_env_of(legend->analysis), out, alias.e, alias_within,
                          &(definition){legend, alias.e});
}
