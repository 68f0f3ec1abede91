/* What the guards leave unchecked, and what a run needs besides. */
#include "report/views.h"

enum {
    MAX_SHOWN = 3 /* Rows of each kind, by default. */
};

static dx_guard guard_of(dx_note note)
{
    return (dx_guard){.condition = note.condition, .op = note.op, .reason = note.reason};
}

/* "-n <= ids < n" */
static void put_limit(dx_report *report, dx_text *out, dx_note note)
{
    dx_env *root = dx_root_env(report->ctx);
    dx_legend_print(&report->legend, out, note.reason.a);
    dx_text_put(out, " <= ");
    dx_put_value_label(out, note.input);
    dx_text_put(out, " < ");
    dx_legend_print(&report->legend, out, dx_add(root, note.reason.b, DX_ONE));
}

static json_t *describe_limit(dx_report *report, dx_note note)
{
    json_t *object = json_object();
    dx_json_set(report, object, "value", json_string_nocheck(dx_json_key(report, note.input)));
    dx_json_set(report, object, "min", dx_json_expression(report, note.reason.a));
    dx_json_set(report, object, "max", dx_json_expression(report, note.reason.b));
    dx_json_set(report, object, "op", dx_json_op(report, note.op));
    dx_text_clear(&report->scratch);
    put_limit(report, &report->scratch, note);
    dx_json_set(report, object, "holds", json_string_nocheck(dx_text_view(&report->scratch)));
    return object;
}

static json_t *describe_note(dx_report *report, dx_note note)
{
    if (note.kind == DX_NOTE_CONTENTS)
        return describe_limit(report, note);
    if (note.kind == DX_NOTE_ADVICE) {
        dx_guard guard = guard_of(note);
        json_t *object = dx_json_guard(report, &guard);
        json_object_del(object, "kind");
        return object;
    }
    json_t *object = json_object();
    dx_json_set(report, object, "op", dx_json_op(report, note.op));
    dx_json_set(report, object, "type", dx_json_text(report, note.op->def->type));
    dx_json_set(report, object, "reason", json_string_nocheck(note.reason.text));
    return object;
}

static json_t *describe_notes(dx_report *report, dx_note_list notes)
{
    json_t *array = json_array();
    for (uint32_t i = 0; i < notes.count; i++)
        dx_json_append(report, array, describe_note(report, notes.items[i]));
    return array;
}

void dx_json_set_unchecked(dx_report *report, json_t *root, dx_note_list unchecked)
{
    dx_json_set(report, root, "exact", json_boolean(!unchecked.count));
    dx_json_set(report, root, "unchecked", describe_notes(report, unchecked));
}

void dx_json_set_notes(dx_report *report, json_t *root)
{
    static const char *const keys[] = {[DX_NOTE_ADVICE] = "portability",
                                       [DX_NOTE_CONTENTS] = "contents",
                                       [DX_NOTE_TRUSTED] = "trusted"};
    for (dx_note_kind kind = report->whole_graph ? DX_NOTE_UNCHECKED : DX_NOTE_ADVICE;
         kind <= DX_NOTE_TRUSTED; kind++) {
        dx_note_list notes = dx_notes_of(report->analysis, kind);
        if (kind == DX_NOTE_UNCHECKED)
            dx_json_set_unchecked(report, root, notes);
        else
            dx_json_set(report, root, keys[kind], describe_notes(report, notes));
        free(notes.items);
    }
}

static void put_unchecked(dx_text *out, dx_note note)
{
    dx_put_op_label_and_type(out, note.op);
    dx_text_format(out, " %s", note.reason.text);
}

void dx_add_unchecked_rows(dx_report *report, dx_table *table, dx_note_list unchecked)
{
    for (uint32_t i = 0; i < unchecked.count && (report->everything || !i); i++) {
        dx_text *out = dx_table_subject(table, "unchecked");
        put_unchecked(out, unchecked.items[i]);
        if (!report->everything && unchecked.count > 1)
            dx_text_format(out, "; --all lists %u more", (unsigned)unchecked.count - 1);
    }
}

static void add_rows(dx_report *report, dx_table *table, dx_note_kind kind, const char *heading)
{
    dx_note_list notes = dx_notes_of(report->analysis, kind);
    uint32_t shown = report->everything || notes.count <= MAX_SHOWN ? notes.count : MAX_SHOWN - 1;
    for (uint32_t i = 0; i < shown; i++) {
        dx_guard guard = guard_of(notes.items[i]);
        if (kind == DX_NOTE_ADVICE) {
            dx_add_guard_row(report, table, heading, &guard);
            continue;
        }
        put_limit(report, dx_table_subject(table, heading), notes.items[i]);
        dx_text *out = dx_table_remark(table);
        dx_put_op_label(out, guard.op);
        dx_text_put(out, " takes its elements as indices");
    }
    if (shown < notes.count)
        dx_text_format(dx_table_subject(table, heading), "and %u more",
                       (unsigned)(notes.count - shown));
    free(notes.items);
}

void dx_add_note_rows(dx_report *report, dx_table *table)
{
    add_rows(report, table, DX_NOTE_CONTENTS, "contents");
    add_rows(report, table, DX_NOTE_ADVICE, "portable");
}

void dx_add_trusted_rows(dx_report *report, dx_table *table)
{
    dx_note_list notes = dx_notes_of(report->analysis, DX_NOTE_TRUSTED);
    for (uint32_t i = 0; i < notes.count; i++) {
        dx_text *out = dx_table_subject(table, "assumes");
        dx_text_put(out, "that ");
        dx_text_put_escaped(out, notes.items[i].op->def->type);
        dx_text_format(out, " %s", notes.items[i].reason.text);
    }
    free(notes.items);
}
