/* What each value is called in the text. */
#include "dialects/pir/format/print.h"
#include "ir/rewrite.h"

bool dx_pir_has_own_form(const dx_op *op)
{
    unsigned regions = 0;
    for (const dx_attribute *a = op->attributes; op->has_blocks && a; a = a->next)
        regions += a->kind == DX_ATTRIBUTE_BLOCK;
    if (dx_op_is(op, "pd_op.if"))
        return regions == 2;
    return regions == 1 && (dx_op_is(op, "pd_op.while") || dx_op_is(op, "cinn_op.group") ||
                            dx_op_is(op, "cinn_op.fusion"));
}

static void survey_uses(dx_printer *p, dx_value *const *values, uint32_t count, bool are_listed)
{
    for (uint32_t i = 0; i < count; i++) {
        if (values[i]) {
            p->values[values[i]->id].is_used = true;
            p->values[values[i]->id].is_listed |= are_listed;
        }
    }
}

static void survey(void *printer, dx_op *op)
{
    dx_printer *p = printer;
    survey_uses(p, op->operands, op->operand_count, !dx_pir_has_own_form(op));
    if (dx_declares_input(op))
        p->values[op->results[0].id].is_spoken = p->values[op->results[0].id].is_listed = true;
    const char *name = op->block->parent ? NULL : dx_pir_output_name(op);
    const dx_value *output = name ? dx_op_operand(op, 0) : NULL;
    if (output) {
        p->values[output->id].is_fetched = true;
        p->values[output->id].is_spoken |= output->op && strcmp(output->name, name) == 0;
    }
}

void dx_pir_survey(dx_printer *p)
{
    const dx_graph *graph = p->graph;
    dx_visit_ops(graph->top, survey, p);
    for (const dx_block *block = graph->top; block; block = block->next)
        if (!block->parent || !block->parent->erased)
            survey_uses(p, block->outputs.items, block->outputs.count, true);
}

bool dx_pir_has_name(const dx_value *value)
{
    return *value->name && *value->name != '%';
}

bool dx_pir_is_onnx(const dx_printer *p)
{
    return p->graph->opsets.count != 0;
}

bool dx_pir_is_keyword(const dx_printer *p, const dx_value *value)
{
    return !value->op && !value->constant && dx_pir_has_name(value) &&
           !p->values[value->id].is_spoken &&
           (!value->block->parent || !dx_pir_is_onnx(p) ||
            strstr(value->name, "kwarg_") == value->name);
}

static const char *new_label(dx_printer *p, const dx_value *value)
{
    dx_text *label = &p->scratch;
    dx_text_clear(label);
    bool is_spoken = p->values[value->id].is_spoken;
    if (dx_pir_has_name(value) && !is_spoken) {
        dx_text_format(label, "%s%s", dx_pir_is_keyword(p, value) ? "kwarg_" : "", value->name);
        dx_name *name =
            dx_names_intern(&p->labels, &p->arena, dx_text_view(label), label->bytes.count);
        dx_text_clear(label);
        if (name && !name->meaning) {
            name->meaning = p;
            dx_pir_put_name(label, name->text);
        }
    }
    if (!label->bytes.count && (value->op || value->constant || is_spoken))
        dx_text_format(label, "%u", p->results++);
    else if (!label->bytes.count)
        dx_text_format(label, "arg_%u", p->arguments++);
    return dx_arena_string(&p->arena, dx_text_view(label), label->bytes.count);
}

void dx_pir_put_value(dx_printer *p, const dx_value *value)
{
    if (dx_pir_is_null(value)) {
        dx_text_put(&p->out, "<<NULL VALUE>>");
        return;
    }
    const char **label = &p->values[value->id].label;
    *label = *label ? *label : new_label(p, value);
    dx_text_format(&p->out, "%%%s", *label ? *label : "");
}
