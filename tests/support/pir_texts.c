#include "ir/ir.h"

#include "support/pir_texts.h"

/* clang-format off */
#define F32(dims) "builtin.tensor<" dims "xf32>"
#define TRAINED "stop_gradient:[false]"

const char forward_program[] = "{;"
    "    (%0) = 'pd_op.data' [id:33] () {dtype:(pd_op.DataType)float32,name:'_jst.0.x.0',"
        "place:(pd_op.Place)Place(undefined:0),shape:(pd_op.IntArray)[3,4]," TRAINED "} : () -> " F32("3x4") ";"
    "    (%1) = 'pd_op.full' [id:34] () {dtype:(pd_op.DataType)float32,place:(pd_op.Place)Place(cpu),"
        "shape:(pd_op.IntArray)[1],stop_gradient:[true],value:(Double)1} : () -> " F32("1") ";"
    "    (%2) = 'pd_op.scale' [id:35] (%0, %1) {bias:(Float)1,bias_after_scale:true," TRAINED "}"
        " : (" F32("3x4") ", " F32("1") ") -> " F32("3x4") ";"
    "    (%3) = 'pd_op.full_int_array' [id:36] () {dtype:(pd_op.DataType)int64,place:(pd_op.Place)Place(cpu),"
        "stop_gradient:[true],value:[(Int64)2,(Int64)6]} : () -> builtin.tensor<2xi64>;"
    "    (%4) = 'pd_op.reshape' [id:37] (%2, %3) {" TRAINED "}"
        " : (" F32("3x4") ", builtin.tensor<2xi64>) -> " F32("2x6") ";"
    "    () = 'builtin.shadow_output' [id:38] (%1) {output_name:'middle_0'} : (" F32("1") ") -> ;"
    "    () = 'builtin.shadow_output' [id:39] (%2) {output_name:'middle_1'} : (" F32("3x4") ") -> ;"
    "    () = 'builtin.shadow_output' [id:40] (%4) {output_name:'output_0'} : (" F32("2x6") ") -> ;"
    "};";

const char backward_program[] = "{;"
    "    ^kw:%kwarg_output_grad_0, %kwarg_middle_0, %kwarg_middle_1;"
    "    (%0) = 'pd_op.reshape_grad' [id:41] (%kwarg_middle_1, %kwarg_output_grad_0) {" TRAINED "}"
        " : (" F32("3x4") ", " F32("2x6") ") -> " F32("3x4") ";"
    "    (%1) = 'pd_op.scale' [id:42] (%0, %kwarg_middle_0) {bias:(Float)0,bias_after_scale:true," TRAINED "}"
        " : (" F32("3x4") ", " F32("1") ") -> " F32("3x4") ";"
    "    () = 'builtin.shadow_output' [id:43] (%1) {output_name:'input_grad_0'} : (" F32("3x4") ") -> ;"
    "};";
/* clang-format on */

const char *unabridged(const char *text)
{
    char *full = strdup(text);
    for (char *at = full; at && *at; at++)
        *at = (char)(*at == '\'' ? '"' : *at == ';' ? '\n' : *at);
    return keep_text(full);
}

dx_graph *try_reading_pir(const char *text, int program)
{
    text = unabridged(text);
    dx_graph *graph = dx_pir_read_bytes(ctx, text, strlen(text), program);
    return graph ? keep_graph(graph) : NULL;
}

dx_graph *build_pir(const char *lines)
{
    dx_text text = {.ctx = ctx};
    dx_text_format(&text, "{;%s;}", lines);
    dx_graph *graph = try_reading_pir(keep_text(dx_text_finish(&text)), 0);
    ck_assert_msg(graph, "%s", dx_context_message(ctx));
    return graph;
}

const char *print_pir(dx_graph *graph)
{
    return keep_text(dx_pir_print(graph, NULL, NULL));
}

static void put_list(dx_text *out, dx_value *const *values, size_t count)
{
    dx_text_put(out, "(");
    for (size_t i = 0; i < count; i++)
        dx_text_format(out, "%s%s", i ? ", " : "", values[i] ? values[i]->name : "_");
    dx_text_put(out, ")");
}

static void put_outline(dx_text *out, const dx_block *block)
{
    for (uint32_t i = 0; i < block->ops.count; i++) {
        const dx_op *op = block->ops.items[i];
        const char *dot = strchr(op->def->type, '.');
        dx_text_put(out, i ? "; " : "");
        for (uint32_t j = 0; j < op->result_count; j++)
            dx_text_format(out, "%s%s", op->results[j].name,
                           j + 1 < op->result_count ? ", " : " = ");
        dx_text_put(out, dot ? dot + 1 : op->def->type);
        put_list(out, op->operands, op->operand_count);
        const dx_block *regions[] = {dx_op_get_block(op, DX_FIRST_REGION),
                                     dx_op_get_block(op, DX_SECOND_REGION)};
        for (size_t j = 0; j < DX_COUNT(regions) && regions[j]; j++) {
            dx_text_put(out, " { ");
            put_outline(out, regions[j]);
            dx_text_put(out, regions[j]->ops.count ? "; yield" : "yield");
            put_list(out, regions[j]->outputs.items, regions[j]->outputs.count);
            dx_text_put(out, " }");
        }
    }
}

const char *outline(dx_graph *graph)
{
    const char *text = print_pir(graph);
    dx_text out = {.ctx = ctx};
    put_outline(&out, keep_graph(dx_pir_read_bytes(ctx, text, strlen(text), 0))->top);
    return keep_text(dx_text_finish(&out));
}

const char *show_outputs(dx_graph *graph)
{
    assert_succeeds(dx_analysis_infer_all(dx_graph_analysis(graph)));
    dx_text out = {.ctx = ctx};
    for (uint32_t i = 0; i < graph->top->outputs.count; i++)
        dx_text_format(&out, "%s%s", i ? "; " : "",
                       show_value(graph, graph->top->outputs.items[i]));
    return keep_text(dx_text_finish(&out));
}

void apply_pass(dx_graph *graph, dx_status (*pass)(dx_analysis *analysis))
{
    const char *before = show_outputs(graph);
    assert_succeeds(pass(dx_graph_analysis(graph)));
    ck_assert_str_eq(show_outputs(graph), before);
    const char *once = print_pir(graph);
    uint64_t edits = dx_graph_edit_count(graph);
    assert_succeeds(pass(dx_graph_analysis(graph)));
    ck_assert_str_eq(print_pir(graph), once);
    ck_assert_uint_eq(dx_graph_edit_count(graph), edits);
}

const char *show_op_types(dx_graph *graph)
{
    dx_text out = {.ctx = ctx};
    for (uint32_t i = 0; i < graph->top->ops.count; i++)
        dx_text_format(&out, "%s%s", i ? " " : "", graph->top->ops.items[i]->def->type);
    return keep_text(dx_text_finish(&out));
}
