/* The report as one page. The model's text reaches it only as JSON, which the page shows as text.
 */
#include "ir/schedule.h"
#include "report/views.h"
#include "runtime/plan/memory.h"

extern const char dx_report_page[]; /* page.html */

static json_t *scratch_string(dx_report *report)
{
    return json_string_nocheck(dx_text_view(&report->scratch));
}

static void add_loss(dx_report *report, json_t *losses, const dx_value *value)
{
    dx_place place = dx_loss_in(report->analysis, value);
    if (!place.value)
        return;
    json_t *loss = json_object();
    dx_json_set(report, loss, "value", json_string_nocheck(dx_json_key(report, value)));
    dx_text_clear(&report->scratch);
    dx_put_remedy(report->analysis, &report->scratch, place);
    dx_json_set(report, loss, "why", scratch_string(report));
    dx_json_append(report, losses, loss);
}

/* A list, since a browser would sort the keys that look like numbers. */
static void add_op(dx_report *report, json_t *ops, const dx_value *value)
{
    json_t *pair = json_array();
    dx_json_append(report, pair, json_string_nocheck(dx_json_key(report, value)));
    dx_json_append(report, pair, dx_json_text(report, value->op ? value->op->def->type : "input"));
    dx_json_append(report, ops, pair);
}

/* After an op's last result, the number of each of its branches among "branches". */
static void add_branch_numbers(dx_report *report, json_t *ops, const dx_value *value,
                               dx_block_list branches)
{
    const dx_op *op = value->op;
    if (!op || !op->has_blocks)
        return;
    for (const dx_value *later = value + 1; later < op->results + op->result_count; later++)
        if (!dx_is_omitted(op, (uint32_t)(later - op->results)))
            return;
    for (uint32_t i = 0; i < branches.count; i++)
        if (branches.items[i]->parent == op)
            dx_json_append(report, ops, json_integer(i));
}

static json_t *describe_ops_inside(dx_report *report, const dx_block *block, dx_block_list branches)
{
    json_t *ops = json_array();
    for (uint32_t i = 0; i < block->ops.count; i++) {
        const dx_op *op = block->ops.items[i];
        for (uint32_t j = 0; j < op->result_count; j++) {
            if (dx_is_omitted(op, j))
                continue;
            add_op(report, ops, &op->results[j]);
            add_branch_numbers(report, ops, &op->results[j], branches);
        }
    }
    return ops;
}

static void add_ops_and_losses(dx_report *report, json_t *root)
{
    const dx_block *top = dx_graph_of(report->analysis)->top;
    dx_block_list branches = dx_shown_branches(report);
    json_t *ops = json_array(), *inner_ops = json_array(), *losses = json_array();
    for (uint32_t i = 0; i < top->inputs.count; i++)
        add_loss(report, losses, top->inputs.items[i]);
    for (uint32_t i = 0; i < report->values.count; i++) {
        add_op(report, ops, report->values.items[i]);
        add_branch_numbers(report, ops, report->values.items[i], branches);
        add_loss(report, losses, report->values.items[i]);
    }
    for (uint32_t i = 0; i < branches.count; i++)
        dx_json_append(report, inner_ops, describe_ops_inside(report, branches.items[i], branches));
    free(branches.items);
    dx_json_set(report, root, "ops", ops);
    dx_json_set(report, root, "inner_ops", inner_ops);
    dx_json_set(report, root, "losses", losses);
}

typedef struct operand_list {
    dx_report *report;
    json_t *operands;
} operand_list;

/* A name; or for a constant, which is not among the values, its name and its type. */
static void add_operand(void *user, const dx_value *value)
{
    const operand_list *list = user;
    dx_report *report = list->report;
    const dx_shape *shape = dx_stored_shape(report->analysis, value);
    if (!shape)
        return;
    json_t *operand = json_string_nocheck(dx_json_key(report, value));
    if (value->constant) {
        json_t *name = operand;
        dx_json_append(report, operand = json_array(), name);
        dx_text_clear(&report->scratch);
        dx_print_shape(report->analysis, &report->scratch, shape);
        dx_json_append(report, operand, scratch_string(report));
    }
    dx_json_append(report, list->operands, operand);
}

/* For each op, its results and then what it reads. */
static json_t *describe_edges(dx_report *report, const dx_block *block)
{
    json_t *ops = json_array();
    for (uint32_t i = 0; i < block->ops.count; i++) {
        const dx_op *op = block->ops.items[i];
        json_t *pair = json_array(), *results = json_array();
        operand_list list = {report, json_array()};
        for (uint32_t j = 0; j < op->result_count; j++)
            if (!dx_is_omitted(op, j))
                dx_json_append(report, results,
                               json_string_nocheck(dx_json_key(report, &op->results[j])));
        dx_visit_uses(op, add_operand, &list);
        dx_json_append(report, pair, results);
        dx_json_append(report, pair, list.operands);
        dx_json_append(report, ops, pair);
    }
    return ops;
}

/* Of the graph, and then of each branch. */
static void add_edges(dx_report *report, json_t *root)
{
    dx_block_list branches = dx_shown_branches(report);
    json_t *blocks = json_array();
    dx_json_append(report, blocks, describe_edges(report, dx_graph_of(report->analysis)->top));
    for (uint32_t i = 0; i < branches.count; i++)
        dx_json_append(report, blocks, describe_edges(report, branches.items[i]));
    free(branches.items);
    dx_json_set(report, root, "edges", blocks);
}

/* For each clause of the contract, how a person would write it. */
static void add_wordings(dx_report *report, json_t *root)
{
    json_t *wordings = json_array();
    dx_guard_list contract = dx_contract(report->analysis, DX_GUARD_REQUIRED);
    for (uint32_t i = 0; i < contract.count; i++) {
        dx_text_clear(&report->scratch);
        dx_put_condition(report, &report->scratch, contract.items[i].condition);
        dx_json_append(report, wordings, scratch_string(report));
    }
    free(contract.items);
    dx_json_set(report, root, "wordings", wordings);
}

static void add_plans(dx_report *report, json_t *root, const dx_fusion *fusion,
                      const dx_memory *memory)
{
    json_t *groups = json_array(), *relied_on = json_array();
    for (uint32_t i = 0; i < fusion->groups.count; i++)
        dx_json_append(report, groups, dx_json_group(report, fusion->groups.items[i]));
    dx_json_set(report, root, "groups", groups);
    dx_json_set(report, root, "peak", dx_json_expression(report, dx_memory_peak_bytes(memory)));
    dx_guard_list assumed = dx_contract(report->analysis, DX_GUARD_ASSUMED);
    for (uint32_t i = 0; i < assumed.count; i++)
        dx_json_append(report, relied_on, dx_json_guard(report, &assumed.items[i]));
    free(assumed.items);
    dx_json_set(report, root, "relied_on", relied_on);
}

typedef struct size_list {
    dx_report *report;
    json_t *names;
} size_list;

static void add_size(void *user, dx_expr symbol)
{
    const size_list *sizes = user;
    const char *name = dx_legend_spell(&sizes->report->legend, symbol);
    if (!json_object_get(sizes->names, name))
        dx_json_set(sizes->report, sizes->names, name, json_null());
}

/* The symbols to type a size for: those in some shape, declared by an input, or in a guard or a
 * branch's condition. */
static void add_sizes(dx_report *report, json_t *root)
{
    const dx_analysis *analysis = report->analysis;
    const dx_block *top = dx_graph_of(analysis)->top;
    size_list sizes = {report, json_object()};
    for (uint32_t i = 0; i < top->inputs.count + report->values.count; i++) {
        const dx_shape *shape =
            i < top->inputs.count
                ? dx_first_shape(analysis, top->inputs.items[i])
                : dx_shown_shape(report, report->values.items[i - top->inputs.count]);
        for (int axis = 0; axis < shape->rank; axis++)
            dx_visit_symbols(dx_env_of(analysis), shape->dims[axis], add_size, &sizes);
    }
    for (uint32_t i = 0; i < dx_guards_of(analysis).count; i++)
        if (dx_is_closed(analysis, dx_guards_of(analysis).items[i].condition))
            dx_visit_symbols(dx_env_of(analysis), dx_guards_of(analysis).items[i].condition,
                             add_size, &sizes);
    dx_block_list branches = dx_shown_branches(report);
    for (uint32_t i = 0; i < branches.count; i++)
        if (dx_is_closed(analysis, dx_block_condition(analysis, branches.items[i])))
            dx_visit_symbols(dx_env_of(analysis), dx_block_condition(analysis, branches.items[i]),
                             add_size, &sizes);
    free(branches.items);
    json_t *names = json_array();
    for (void *at = json_object_iter(sizes.names); at; at = json_object_iter_next(sizes.names, at))
        dx_json_append(report, names, json_string_nocheck(json_object_iter_key(at)));
    json_decref(sizes.names);
    dx_json_set(report, root, "sizes", names);
}

static void write_page(dx_report *report, const char *title, const dx_cost *cost,
                       const dx_fusion *fusion, const dx_memory *memory)
{
    static const char marker[] = "@DATA@";
    json_t *root = json_object();
    dx_show_whole_graph(report);
    dx_json_set(report, root, "title", dx_json_text(report, title ? title : "dimex report"));
    dx_text_clear(&report->scratch);
    dx_put_summary(report, &report->scratch);
    dx_json_set(report, root, "summary", scratch_string(report));
    add_ops_and_losses(report, root);
    add_plans(report, root, fusion, memory);
    add_edges(report, root);
    dx_json_set(report, root, "flops",
                dx_json_expression(report, dx_cost_total(cost, DX_MEASURE_FLOPS)));
    dx_json_set(report, root, "counts_all_flops",
                json_boolean(!dx_cost_left_out(cost, DX_MEASURE_FLOPS, 0, NULL)));
    add_sizes(report, root);
    add_wordings(report, root);
    if (json_object_update_new(root, dx_json_graph(report)) != 0)
        dx_fail_memory(report->ctx);
    dx_write_json(report, root);

    /* Within a script element, only "<" can start something other than text. */
    dx_text data = report->out;
    const char *hole = strstr(dx_report_page, marker);
    report->out = (dx_text){.ctx = report->ctx};
    dx_text_append(&report->out, dx_report_page, (size_t)(hole - dx_report_page));
    for (const char *at = dx_text_view(&data); *at;) {
        size_t plain = strcspn(at, "<");
        dx_text_append(&report->out, at, plain);
        dx_text_put(&report->out, at[plain] ? "\\u003c" : "");
        at += plain + (at[plain] != '\0');
    }
    dx_text_put(&report->out, hole + strlen(marker));
    dx_text_free(&data);
}

char *dx_report_html(dx_analysis *analysis, const char *title)
{
    dx_cost *cost = dx_cost_count(analysis, NULL, 0, 0);
    dx_fusion *fusion = cost ? dx_fusion_plan(analysis) : NULL;
    dx_memory *memory = dx_memory_plan(fusion);
    char *page = NULL;
    if (fusion && memory) {
        dx_report report = dx_start_report(analysis, DX_REPORT_JSON);
        write_page(&report, title, cost, fusion, memory);
        page = dx_finish_report(&report);
    }
    dx_memory_free(memory);
    dx_fusion_free(fusion);
    dx_cost_free(cost);
    return page;
}
