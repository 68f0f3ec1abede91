/* A fusion plan's groups and refusals. */
#include "fusion/group.h"

#include "report/views.h"

enum {
    MAX_TYPES_SHOWN = 12
};

static void put_extents(dx_report *report, dx_text *out, const dx_group *group, int from, int to)
{
    dx_expr extents[DX_MAX_LOOPS];
    for (int axis = from; axis < to; axis++)
        extents[axis] = dx_group_extent(group, axis);
    dx_print_list_with(out, extents + from, to - from, dx_legend_print, &report->legend);
}

static void add_group(dx_report *report, dx_table *table, const dx_group *group, uint32_t number)
{
    int rows = group->rank - group->reduced_rank;
    dx_text *out = dx_table_subject(table, "groups");
    dx_text_format(out, "%-3u ", (unsigned)number);
    put_extents(report, out, group, 0, rows);
    if (group->reduced_rank) {
        dx_text_put(out, " reducing ");
        put_extents(report, out, group, rows, group->rank);
    }
    out = dx_table_remark(table);
    for (int i = 0; i < group->op_count && i < MAX_TYPES_SHOWN; i++) {
        dx_text_put_escaped(out, group->ops[i]->def->type);
        dx_text_put(out, " ");
    }
    dx_text_put(out, group->op_count > MAX_TYPES_SHOWN ? "... -> " : "-> ");
    dx_put_value_label(out, dx_outside_borders(group->outputs[0].value));
    if (group->runs_once)
        dx_text_put(out, ", once");
    if (group->bytes_saved != DX_ZERO)
        dx_text_format(out, ", saves %s",
                       dx_legend_spell(&report->legend, dx_group_bytes_saved(group)));
    for (int i = 0; i < group->op_count && report->everything; i++) {
        dx_text_put(dx_table_subject(table, "groups"), "    ");
        dx_put_op_label_and_type(out, group->ops[i]);
    }
}

static const char *const part_names[] = {"left", "right", "bias", "result"};

static void add_matmul(dx_report *report, dx_table *table, dx_stage stage)
{
    dx_put_op_label_and_type(dx_table_subject(table, "host"), stage.op);
    dx_text *out = dx_table_remark(table);
    const char *separator = "";
    for (dx_matmul_part part = 0; part <= DX_MATMUL_RESULT; part++) {
        const dx_value *base = dx_matmul_base(stage.matmul, part),
                       *own = part == DX_MATMUL_RESULT
                                  ? stage.op->results
                                  : dx_behind_borders(dx_op_operand(stage.op, part));
        if (!base || (base == own && part != DX_MATMUL_BIAS))
            continue;
        dx_expr strides[DX_MAX_RANK], offset = dx_matmul_offset(stage.matmul, part);
        int rank = dx_matmul_rank(stage.matmul, part);
        for (int axis = 0; axis < rank; axis++)
            strides[axis] = dx_matmul_stride(stage.matmul, part, axis);
        dx_text_format(out, "%s%s ", separator, part_names[part]);
        dx_put_value_label(out, dx_outside_borders(base));
        separator = ", ";
        if (part == DX_MATMUL_BIAS)
            continue;
        if (offset != DX_ZERO)
            dx_text_format(out, " from %s", dx_legend_spell(&report->legend, offset));
        dx_text_put(out, " by ");
        dx_print_list_with(out, strides, rank, dx_legend_print, &report->legend);
    }
}

static void add_refusal(dx_table *table, dx_refusal refusal)
{
    dx_put_op_label_and_type(dx_table_subject(table, "refused"), refusal.producer);
    dx_text *out = dx_table_remark(table);
    dx_text_put(out, "not with ");
    dx_put_op_label(out, refusal.user);
    dx_text_format(out, ": it %s", refusal.reason);
}

static dx_expr total_saved(const dx_fusion *fusion)
{
    dx_env *env = dx_env_of(fusion->analysis);
    dx_long_sum saved = {0};
    for (uint32_t i = 0; i < fusion->groups.count; i++)
        dx_accumulate(env, &saved, fusion->groups.items[i]->bytes_saved);
    return dx_present(env, dx_accumulated(env, &saved));
}

/* The ops that the host runs, less those that only give a buffer another shape. */
static unsigned count_left(const dx_fusion *fusion)
{
    unsigned count = 0;
    for (uint32_t i = 0; i < fusion->stages.count; i++)
        count += !fusion->stages.items[i].group &&
                 (!fusion->stages.items[i].is_view ||
                  dx_traits_of(fusion->stages.items[i].op) & DX_WRITES(0));
    return count;
}

/* An op may be in several groups. */
static unsigned count_grouped(dx_report *report, const dx_fusion *fusion)
{
    bool *is_seen =
        dx_alloc_zeroed(report->ctx, dx_graph_of(fusion->analysis)->op_count + 1U, sizeof(bool));
    unsigned count = 0;
    for (uint32_t i = 0; is_seen && i < fusion->groups.count; i++) {
        const dx_group *group = fusion->groups.items[i];
        for (int j = 0; j < group->op_count; j++) {
            count += !is_seen[group->ops[j]->id];
            is_seen[group->ops[j]->id] = true;
        }
    }
    free(is_seen);
    return count;
}

static void write_text(dx_report *report, const dx_fusion *fusion, bool with_reasons)
{
    dx_table table = {.cells = {.ctx = report->ctx}};
    unsigned once = 0;
    for (uint32_t i = 0; i < fusion->groups.count; i++) {
        add_group(report, &table, fusion->groups.items[i], i);
        once += fusion->groups.items[i]->runs_once;
    }
    for (uint32_t i = 0; i < fusion->stages.count; i++)
        if (fusion->stages.items[i].matmul)
            add_matmul(report, &table, fusion->stages.items[i]);
    for (uint32_t i = 0; i < fusion->refusals.count && with_reasons; i++)
        add_refusal(&table, fusion->refusals.items[i]);
    const char *saved = dx_legend_spell(&report->legend, total_saved(fusion));
    dx_add_legend_rows(report, &table);
    dx_table_finish(&table, &report->out);
    dx_text_format(&report->out, "%u ops in %u groups", count_grouped(report, fusion),
                   (unsigned)fusion->groups.count);
    if (once)
        dx_text_format(&report->out, " (%u run once)", once);
    dx_text_format(&report->out, ", and %u left to the host; %s bytes of traffic saved\n",
                   count_left(fusion), saved);
}

static json_t *buffer_names(dx_report *report, const dx_buffer *buffers, int count)
{
    json_t *names = json_array();
    for (int i = 0; i < count; i++)
        dx_json_append(
            report, names,
            json_string_nocheck(dx_json_key(report, dx_outside_borders(buffers[i].value))));
    return names;
}

json_t *dx_json_group(dx_report *report, const dx_group *group)
{
    json_t *object = json_object(), *ops = json_array(), *types = json_array(),
           *extents = json_array();
    for (int i = 0; i < group->op_count; i++) {
        dx_json_append(report, ops, dx_json_op(report, group->ops[i]));
        dx_json_append(report, types, dx_json_text(report, group->ops[i]->def->type));
    }
    for (int axis = 0; axis < group->rank; axis++)
        dx_json_append(report, extents, dx_json_expression(report, dx_group_extent(group, axis)));
    dx_json_set(report, object, "ops", ops);
    dx_json_set(report, object, "types", types);
    dx_json_set(report, object, "inputs", buffer_names(report, group->inputs, group->input_count));
    dx_json_set(report, object, "outputs",
                buffer_names(report, group->outputs, group->output_count));
    dx_json_set(report, object, "space", extents);
    dx_json_set(report, object, "reduced", json_integer(group->reduced_rank));
    dx_json_set(report, object, "bytes_saved",
                dx_json_expression(report, dx_group_bytes_saved(group)));
    dx_json_set(report, object, "once", json_boolean(group->runs_once));
    return object;
}

static json_t *json_part(dx_report *report, const dx_matmul *matmul, dx_matmul_part part)
{
    if (!dx_matmul_base(matmul, part))
        return json_null();
    json_t *object = json_object(), *dims = json_array(), *strides = json_array();
    for (int axis = 0; axis < dx_matmul_rank(matmul, part); axis++) {
        dx_json_append(report, dims, dx_json_expression(report, dx_matmul_dim(matmul, part, axis)));
        dx_json_append(report, strides,
                       dx_json_expression(report, dx_matmul_stride(matmul, part, axis)));
    }
    const dx_value *base = dx_outside_borders(dx_matmul_base(matmul, part));
    dx_json_set(report, object, "base", json_string_nocheck(dx_json_key(report, base)));
    dx_json_set(report, object, "offset",
                dx_json_expression(report, dx_matmul_offset(matmul, part)));
    dx_json_set(report, object, "shape", dims);
    dx_json_set(report, object, "strides", strides);
    return object;
}

static json_t *json_matmuls(dx_report *report, const dx_fusion *fusion)
{
    json_t *matmuls = json_array();
    for (uint32_t i = 0; i < fusion->stages.count; i++) {
        dx_stage stage = fusion->stages.items[i];
        if (!stage.matmul)
            continue;
        json_t *object = json_object();
        dx_json_set(report, object, "op", dx_json_op(report, stage.op));
        for (dx_matmul_part part = 0; part <= DX_MATMUL_RESULT; part++)
            dx_json_set(report, object, part_names[part], json_part(report, stage.matmul, part));
        dx_json_append(report, matmuls, object);
    }
    return matmuls;
}

static void write_json(dx_report *report, const dx_fusion *fusion)
{
    json_t *root = json_object(), *groups = json_array(), *refusals = json_array();
    for (uint32_t i = 0; i < fusion->groups.count; i++)
        dx_json_append(report, groups, dx_json_group(report, fusion->groups.items[i]));
    for (uint32_t i = 0; i < fusion->refusals.count; i++) {
        json_t *refusal = json_object();
        dx_json_set(report, refusal, "op", dx_json_op(report, fusion->refusals.items[i].producer));
        dx_json_set(report, refusal, "user", dx_json_op(report, fusion->refusals.items[i].user));
        dx_json_set(report, refusal, "why", json_string_nocheck(fusion->refusals.items[i].reason));
        dx_json_append(report, refusals, refusal);
    }
    dx_json_set(report, root, "groups", groups);
    dx_json_set(report, root, "refusals", refusals);
    dx_json_set(report, root, "matmuls", json_matmuls(report, fusion));
    dx_json_set(report, root, "left_to_host", json_integer(count_left(fusion)));
    dx_json_set(report, root, "symbols", dx_json_symbols(report, NULL));
    dx_write_json(report, root);
}

char *dx_report_fusion(const dx_fusion *fusion, unsigned flags)
{
    if (!fusion)
        return NULL;
    dx_report report = dx_start_report(fusion->analysis, flags);
    if (report.as_json)
        write_json(&report, fusion);
    else
        write_text(&report, fusion, flags & DX_REPORT_WHY);
    return dx_finish_report(&report);
}
