/* Finding an op's record, and asking it. */
#include "ir/rewrite.h"

const dx_op_record *dx_find_record(const dx_dialect *dialect, const char *type)
{
    for (const dx_op_family *family = dialect->families; family && family->name; family++)
        for (const dx_op_record *record = family->records; record->type; record++)
            if (record->type[0] == type[0] && strcmp(record->type, type) == 0)
                return record;
    return dialect->find_unlisted ? dialect->find_unlisted(type) : NULL;
}

bool dx_lists(const char *list, const char *word)
{
    while (list && *list) {
        dx_span listed = {list, strcspn(list, " ")};
        if (dx_span_is(listed, word))
            return true;
        list += listed.size + (list[listed.size] != '\0');
    }
    return false;
}

void dx_set_dialect(dx_graph *graph, const dx_dialect *dialect)
{
    graph->dialect = dialect;
    graph->is_dialect_known = true;
    graph->has_new_overwrites |= graph->op_count != 0;
}

/* A group of ops may come from any dialect, so it does not tell the graph's. */
static void look_up(dx_graph *graph, dx_op_def *def)
{
    for (const dx_dialect *const *dialect = graph->dialects; *dialect && !def->dialect; dialect++) {
        const dx_op_record *record = dx_find_record(*dialect, def->type);
        if (record) {
            def->record = *record;
            def->dialect = *dialect;
        }
    }
    if (def->dialect && !graph->is_dialect_known && !(def->record.traits & DX_BODY))
        dx_set_dialect(graph, def->dialect);
}

dx_op_def *dx_op_def_of(dx_graph *graph, const char *type, size_t length)
{
    dx_name *name = dx_names_intern(&graph->op_defs, &graph->arena, type, length);
    if (name && !name->meaning) {
        dx_op_def def = {.type = name->text, .id = graph->op_defs.all.count - 1};
        look_up(graph, &def);
        name->meaning = dx_arena_copy(&graph->arena, &def, sizeof def);
    }
    return name ? name->meaning : NULL;
}

dx_traits dx_traits_of(const dx_op *op)
{
    if (op->def->record.traits)
        return op->def->record.traits;
    bool is_call = op->has_blocks && dx_op_get_block(op, DX_FUNCTION_BODY);
    return is_call ? DX_PURE | DX_BODY | DX_COMPLETE : op->block->graph->dialect->unstated_traits;
}

bool dx_is_of_known_version(const dx_op *op)
{
    const dx_dialect *dialect = op->def->dialect;
    return !dialect || !dialect->knows_version || dialect->knows_version(op);
}

static void note_traits(void *found, dx_op *op)
{
    dx_traits traits = dx_traits_of(op);
    *(dx_traits *)found |= (traits & DX_CHANGES_ANY) | (traits & DX_PURE ? 0 : DX_EFFECTS);
}

dx_traits dx_effects_of(const dx_op *op)
{
    dx_traits found = 0;
    note_traits(&found, (dx_op *)op);
    DX_EACH_REGION (region, op)
        dx_visit_ops(region->block, note_traits, &found);
    return found;
}

/* Only the library's own rules infer a block, and callers go on to read its shapes. */
const dx_block *dx_body_of(const dx_op *op)
{
    if (!op || !op->has_blocks || op->def->host_rule || !(dx_traits_of(op) & DX_BODY))
        return NULL;
    const dx_block *body =
        dx_op_get_block(op, op->def->record.infer ? DX_FIRST_REGION : DX_FUNCTION_BODY);
    return body && body->outputs.count >= op->result_count ? body : NULL;
}
