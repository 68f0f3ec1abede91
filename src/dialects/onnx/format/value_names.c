/* The names under which values and ops are written. Each keeps its own where it can. */
#include "dialects/onnx/format/writer.h"
#include "dialects/onnx/reshape_fusion.h"
#include "ir/rewrite.h"

static dx_name *intern(dx_writer *w, dx_names *names, const char *text)
{
    return dx_names_intern(names, &w->arena, text, strlen(text));
}

static const char *new_name(dx_writer *w, dx_names *names, const char *hint)
{
    for (;;) {
        uint32_t known = names->all.count;
        dx_text_format(&w->scratch, "%s_%u", hint, w->generated_names++);
        const dx_name *name = intern(w, names, dx_take_scratch(w));
        if (!name || !dx_writing(w) || names->all.count > known)
            return name ? name->text : "";
    }
}

const char *dx_new_value_name(dx_writer *w, const char *hint)
{
    return new_name(w, &w->value_names, hint);
}

/* A name is taken by what has it in this block or in one around it. */
static const char *claim(dx_writer *w, dx_names *names, const dx_block *block, const char *wanted)
{
    dx_name *name = intern(w, names, wanted);
    if (!name || (name->meaning && dx_block_encloses(name->meaning, block)))
        return new_name(w, names, wanted);
    name->meaning = (void *)block;
    return name->text;
}

static void survey_values(dx_writer *w, dx_value *const *values, uint32_t count, bool are_used)
{
    for (uint32_t i = 0; i < count; i++) {
        if (!values[i])
            continue;
        w->values[values[i]->id].is_used |= are_used;
        intern(w, &w->value_names, values[i]->name);
    }
}

/* Notes every name, so that no new one equals it, and which values are used. */
static void survey(dx_writer *w, const dx_block *block)
{
    survey_values(w, block->inputs.items, block->inputs.count, true);
    survey_values(w, block->constants.items, block->constants.count, true);
    survey_values(w, block->outputs.items, block->outputs.count, true);
    for (uint32_t i = 0; i < block->constants.count; i++) {
        const dx_tensor *tensor = block->constants.items[i]->constant;
        w->has_new_constants |= tensor && !tensor->source.data;
    }
    for (uint32_t i = 0; i < block->ops.count; i++) {
        const dx_op *op = block->ops.items[i];
        intern(w, &w->op_names, op->name);
        if (dx_reshape_fusion_risk(w->analysis, op) == DX_RISK_FROM_NAMES)
            w->values[op->operands[0]->id].is_disguised = true;
        survey_values(w, op->operands, op->operand_count, true);
        for (uint32_t j = 0; j < op->result_count; j++)
            survey_values(w, &(dx_value *){&op->results[j]}, 1, !op->source.data);
        for (const dx_attribute *a = op->attributes; op->has_blocks && a; a = a->next)
            if (dx_is_subgraph(op, a))
                survey(w, a->block);
    }
}

static void name_value(dx_writer *w, const dx_value *value)
{
    dx_written_value *written = &w->values[value->id];
    if (written->name)
        return;
    if (*value->name)
        written->name = claim(w, &w->value_names, value->block, value->name);
    else
        written->name = written->is_used ? dx_new_value_name(w, "value") : "";
}

static void name_op(dx_writer *w, const dx_op *op)
{
    const char **name = &w->ops[op->id].name;
    if (*op->name) {
        /* Unlike a value's, it need only differ from those of its own block. */
        dx_name *own = intern(w, &w->op_names, op->name);
        *name = own && own->meaning != op->block ? op->name : new_name(w, &w->op_names, op->name);
        if (own)
            own->meaning = op->block;
    } else {
        *name = op->source.data ? "" : new_name(w, &w->op_names, op->def->type);
    }
    for (uint32_t i = 0; i < op->result_count; i++)
        name_value(w, &op->results[i]);
}

/* Other ops, such as those that search, may find a subgraph's inputs and outputs by name. */
static bool binds_by_position(const dx_op *op)
{
    const char *type = op->def->type;
    return strcmp(type, "If") == 0 || strcmp(type, "Loop") == 0 || strcmp(type, "Scan") == 0;
}

typedef struct name_search {
    const dx_writer *w;
    const dx_value *value;
    bool hides_an_operand;
} name_search;

static void look_for_namesake(void *user, dx_op *op)
{
    name_search *s = user;
    for (uint32_t i = 0; i < op->operand_count; i++) {
        const char *name = op->operands[i] ? s->w->values[op->operands[i]->id].name : NULL;
        s->hides_an_operand |=
            name && op->operands[i] != s->value && strcmp(name, s->value->name) == 0;
    }
}

/* It may hide an outer value that its block does not use. */
static void keep_name(dx_writer *w, const dx_block *block, const dx_value *value)
{
    const dx_name *name = *value->name ? intern(w, &w->value_names, value->name) : NULL;
    if (value->block != block || !name || !name->meaning || name->meaning == block ||
        !dx_block_encloses(name->meaning, block))
        return;
    name_search search = {w, value, false};
    dx_visit_ops(block, look_for_namesake, &search);
    if (!search.hides_an_operand)
        w->values[value->id].name = name->text;
}

static void keep_interface(dx_writer *w, const dx_block *block)
{
    for (uint32_t i = 0; i < block->inputs.count; i++)
        keep_name(w, block, block->inputs.items[i]);
    for (uint32_t i = 0; i < block->outputs.count; i++)
        keep_name(w, block, block->outputs.items[i]);
}

/* Inputs and outputs go first, as callers know them by name. */
static void name_block(dx_writer *w, const dx_block *block)
{
    if (block->parent && !binds_by_position(block->parent))
        keep_interface(w, block);
    for (uint32_t i = 0; i < block->inputs.count; i++)
        name_value(w, block->inputs.items[i]);
    for (uint32_t i = 0; i < block->outputs.count; i++) {
        const dx_value *output = block->outputs.items[i];
        w->values[output->id].is_output |= output->block == block;
        name_value(w, output);
    }
    for (uint32_t i = 0; i < block->constants.count; i++)
        name_value(w, block->constants.items[i]);
    for (uint32_t i = 0; i < block->ops.count; i++)
        name_op(w, block->ops.items[i]);
    for (uint32_t i = 0; i < block->ops.count; i++) {
        const dx_op *op = block->ops.items[i];
        for (const dx_attribute *a = op->attributes; op->has_blocks && a; a = a->next)
            if (dx_is_subgraph(op, a))
                name_block(w, a->block);
    }
}

void dx_name_values(dx_writer *w)
{
    w->values = dx_arena_zeroed(&w->arena, w->graph->value_count * sizeof *w->values);
    w->ops = dx_arena_zeroed(&w->arena, w->graph->op_count * sizeof *w->ops);
    if (!w->values || !w->ops)
        return;
    survey(w, w->graph->top);
    name_block(w, w->graph->top);
}
