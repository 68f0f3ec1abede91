/* A graph as text. */
#include "dialects/pir/format/print.h"
#include "analysis/analysis.h"
#include "base/output.h"
#include "ir/rewrite.h"

enum {
    INDENT = 4
};

static void put_values(dx_printer *p, dx_value *const *values, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        dx_text_put(&p->out, i ? ", " : "");
        dx_pir_put_value(p, values[i]);
    }
}

static void put_operand_types(dx_printer *p, dx_value *const *values, uint32_t count)
{
    dx_text_put(&p->out, " : (");
    for (uint32_t i = 0; i < count; i++) {
        dx_text_put(&p->out, i ? ", " : "");
        if (!values[i])
            dx_text_put(&p->out, "<<NULL TYPE>>");
        else if (values[i]->constant)
            dx_pir_put_tensor_type(&p->out, values[i]->constant);
        else
            dx_pir_put_type(&p->out, values[i]->type);
    }
    dx_text_put(&p->out, ")");
}

static void start_line(dx_printer *p, int depth, const char *text)
{
    dx_text_format(&p->out, "%*s%s", INDENT * depth, "", text);
}

static bool needs_type(const dx_printer *p, const dx_value *value)
{
    return value->type && (dx_pir_is_onnx(p) || !p->values[value->id].is_listed);
}

static void put_results(dx_printer *p, const dx_op *op)
{
    bool some_are_named = false;
    for (uint32_t i = 0; i < op->result_count; i++)
        some_are_named |= dx_pir_has_name(&op->results[i]);
    dx_text_put(&p->out, "(");
    for (uint32_t i = 0; i < op->result_count; i++) {
        const dx_value *result = &op->results[i];
        bool is_omitted =
            some_are_named && !*result->name && dx_pir_is_onnx(p) && !p->values[result->id].is_used;
        dx_text_put(&p->out, i ? ", " : "");
        dx_pir_put_value(p, is_omitted ? NULL : result);
    }
    dx_text_put(&p->out, ") = ");
}

static void put_tags(dx_printer *p, const dx_op *op)
{
    const dx_pir_source *source = dx_pir_source_of(p->graph);
    if (source && op->id < source->ids.count && source->ids.items[op->id]) {
        dx_text_put(&p->out, " [id:");
        dx_text_put_escaped(&p->out, source->ids.items[op->id]);
        dx_text_put(&p->out, "]");
    }
    if (*op->name) {
        dx_text_put(&p->out, " [name:");
        dx_pir_put_string(&p->out, op->name);
        dx_text_put(&p->out, "]");
    }
    if (op->version != dx_version_for(p->graph, op->def->type))
        dx_text_format(&p->out, " [opset:%d]", op->version);
}

static void put_attributes(dx_printer *p, const dx_op *op, bool even_if_none)
{
    dx_attribute_list list = {0};
    dx_pir_list_attributes(op, false, &list);
    for (uint32_t i = 0; i < list.count; i++) {
        dx_text_put(&p->out, i ? "," : " {");
        dx_pir_put_attribute(&p->out, p->graph, list.items[i]);
    }
    dx_text_put(&p->out, list.count ? "}" : even_if_none ? " {}" : "");
    free(list.items);
}

static void put_head(dx_printer *p, const dx_op *op, bool own_form)
{
    bool is_loop = own_form && dx_op_is(op, "pd_op.while") && op->operand_count;
    put_results(p, op);
    dx_pir_put_string(&p->out, op->def->type);
    put_tags(p, op);
    dx_text_put(&p->out, is_loop ? " (cond=" : " (");
    put_values(p, op->operands, is_loop);
    dx_text_put(&p->out, is_loop ? ", inputs=" : "");
    put_values(p, op->operands + is_loop, op->operand_count - is_loop);
    dx_text_put(&p->out, ")");
    put_attributes(p, op, !own_form || dx_op_is(op, "pd_op.if"));
    if (!own_form)
        put_operand_types(p, op->operands, op->operand_count);
    bool shows_types = !is_loop;
    for (uint32_t i = 0; i < op->result_count; i++)
        shows_types |= needs_type(p, &op->results[i]);
    dx_text_put(&p->out, shows_types ? " -> " : "");
    for (uint32_t i = 0; shows_types && i < op->result_count; i++) {
        dx_text_put(&p->out, i ? ", " : "");
        dx_pir_put_type(&p->out, op->results[i].type);
    }
}

static void put_block(dx_printer *p, const dx_block *block);

static void put_region(dx_printer *p, const dx_attribute *region, uint32_t index)
{
    dx_text_put(&p->out, "{\n");
    dx_text_clear(&p->scratch);
    dx_text_format(&p->scratch, "(region %u)", (unsigned)index);
    if (strcmp(region->name, dx_text_view(&p->scratch)) != 0) {
        start_line(p, region->block->depth + 1, "^region:");
        dx_pir_put_string(&p->out, region->name);
        dx_text_put(&p->out, "\n");
    }
    put_block(p, region->block);
}

static void put_op(dx_printer *p, const dx_op *op)
{
    bool own_form = dx_pir_has_own_form(op);
    start_line(p, op->block->depth + 1, "");
    put_head(p, op, own_form);
    dx_attribute_list regions = {0};
    dx_pir_list_attributes(op, true, &regions);
    for (uint32_t i = 0; i < regions.count; i++) {
        dx_text_put(&p->out, !own_form ? "\n" : i ? " else " : " ");
        start_line(p, own_form ? 0 : op->block->depth + 1, "");
        put_region(p, regions.items[i], i);
    }
    free(regions.items);
    dx_text_clear(&p->comment);
    if (p->hook && !p->failed)
        p->hook(p, op, p->user);
    if (p->comment.bytes.count) {
        dx_text_put(&p->out, " // ");
        dx_text_put_escaped(&p->out, dx_text_view(&p->comment));
    }
    dx_text_put(&p->out, "\n");
}

static void put_arguments(dx_printer *p, const dx_block *block)
{
    const dx_value *previous = NULL;
    for (uint32_t i = 0; i < block->inputs.count; i++) {
        const dx_value *input = block->inputs.items[i];
        if (p->values[input->id].is_spoken)
            continue;
        bool continues = previous && dx_pir_is_keyword(p, previous) == dx_pir_is_keyword(p, input);
        dx_text_put(&p->out, continues ? ", " : previous ? "\n" : "");
        if (!continues)
            start_line(p, block->depth + dx_pir_is_keyword(p, input),
                       dx_pir_is_keyword(p, input) ? "^kw:" : "^");
        dx_pir_put_value(p, input);
        if (needs_type(p, input)) {
            dx_text_put(&p->out, " : ");
            dx_pir_put_type(&p->out, input->type);
        }
        previous = input;
    }
    dx_text_put(&p->out, previous ? "\n" : "");
}

static void put_yield(dx_printer *p, const dx_block *block)
{
    DX_VEC(dx_value *) outputs = {0};
    for (uint32_t i = 0; i < block->outputs.count; i++)
        if (block->parent || !p->values[block->outputs.items[i]->id].is_fetched)
            (void)dx_vec_push(p->out.ctx, outputs, block->outputs.items[i]);
    if (block->parent || outputs.count) {
        start_line(p, block->depth + 1, "() = \"cf.yield\" (");
        put_values(p, outputs.items, outputs.count);
        dx_text_put(&p->out, ") {}");
        put_operand_types(p, outputs.items, outputs.count);
        dx_text_put(&p->out, " -> \n");
    }
    free(outputs.items);
}

/* From after its opening line up to its closing brace. */
static void put_block(dx_printer *p, const dx_block *block)
{
    put_arguments(p, block);
    for (uint32_t i = 0; i < block->constants.count; i++) {
        if (!block->constants.items[i]->constant)
            continue; /* An input overrides it. */
        start_line(p, block->depth + 1, "^const:");
        dx_pir_put_value(p, block->constants.items[i]);
        dx_text_put(&p->out, " : ");
        dx_pir_put_tensor(&p->out, p->graph, block->constants.items[i]->constant);
        dx_text_put(&p->out, "\n");
    }
    for (uint32_t i = 0; i < block->ops.count; i++)
        put_op(p, block->ops.items[i]);
    put_yield(p, block);
    start_line(p, block->depth, "}");
}

static void put_program(dx_printer *p)
{
    const dx_graph *graph = p->graph;
    dx_pir_survey(p);
    dx_text_put(&p->out, "{\n");
    const dx_pir_source *source = dx_pir_source_of(graph);
    if (source && source->version >= 0)
        dx_text_format(&p->out, "%*s^version:%lld\n", INDENT, "", (long long)source->version);
    for (uint32_t i = 0; i < graph->opsets.count; i++) {
        start_line(p, 1, "^opset:");
        dx_pir_put_string(&p->out, graph->opsets.items[i].domain);
        dx_text_format(&p->out, " %d\n", graph->opsets.items[i].version);
    }
    put_block(p, graph->top);
    dx_text_put(&p->out, "\n");
}

char *dx_pir_print(dx_graph *graph, dx_print_hook *hook, void *user)
{
    if (!graph)
        return NULL;
    dx_printer p = {.graph = graph, .hook = hook, .user = user};
    p.out.ctx = p.comment.ctx = p.scratch.ctx = p.arena.ctx = graph->ctx;
    p.values = dx_arena_zeroed(&p.arena, graph->value_count * sizeof *p.values);
    if (p.values)
        put_program(&p);
    dx_text_free(&p.comment);
    dx_text_free(&p.scratch);
    dx_names_free(&p.labels);
    dx_arena_free(&p.arena);
    if (!p.failed)
        return dx_text_finish(&p.out);
    dx_text_free(&p.out);
    return NULL;
}

void dx_printer_put(dx_printer *printer, const char *text)
{
    if (printer && text)
        dx_text_put(&printer->comment, text);
}

static void put_shape_or_data(dx_analysis *analysis, dx_text *out, const dx_shape *shape)
{
    dx_print_shape(analysis, out, shape);
    size_t count = dx_shape_element_count(shape);
    if (!count || count > DX_MAX_SYMBOL_ELEMENTS)
        return;
    dx_text_put(out, " = ");
    if (shape->rank)
        dx_print_list_with(out, shape->elements, (int)count, dx_print_presented,
                           dx_env_of(analysis));
    else
        dx_print_presented(dx_env_of(analysis), out, shape->elements[0]);
}

void dx_print_shapes(dx_printer *printer, const dx_op *op, void *unused)
{
    (void)unused;
    for (uint32_t i = 0; printer && op && i < op->result_count && !printer->failed; i++) {
        dx_analysis *analysis = dx_graph_analysis(printer->graph);
        const dx_shape *shape = dx_analysis_get(analysis, &op->results[i]);
        printer->failed = !shape;
        dx_text_put(&printer->comment, i ? ", " : "");
        if (shape)
            put_shape_or_data(analysis, &printer->comment, shape);
    }
}

dx_status dx_pir_write_text(dx_graph *graph, const char *path, dx_print_hook *hook, void *user)
{
    char *text = dx_graph_verify(graph) == DX_OK ? dx_pir_print(graph, hook, user) : NULL;
    if (!text)
        return graph ? graph->ctx->status : DX_ERROR_ARGUMENT;
    dx_output output = dx_output_open(graph->ctx, path ? path : "");
    dx_output_write(&output, text, strlen(text));
    free(text);
    return dx_output_commit(&output);
}
