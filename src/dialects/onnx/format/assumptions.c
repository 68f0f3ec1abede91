/* What the written model rests on: a list of conditions, joined by "; ". */
#include "dialects/onnx/format/writer.h"
#include "ir/rewrite.h"
#include "query/contract.h"

#define ALL_KEY "dimex.assumes"

/* Annotating again replaces the shapes, but what a pass has assumed stays in the ops. */
#define LASTING_KEY "dimex.rewrites_assume"

#define SEPARATOR "; "

static bool has_key(dx_writer *w, const dx_field *field, const char *key)
{
    return field->key == DX_BYTES(MODEL_METADATA) &&
           dx_span_is(dx_field_bytes(&w->wire, field->bytes, ENTRY_KEY), key);
}

bool dx_lists_assumptions(dx_writer *w, const dx_field *field)
{
    return has_key(w, field, ALL_KEY) || has_key(w, field, LASTING_KEY);
}

typedef struct list {
    dx_writer *w;
    dx_names items;
} list;

static void add(list *l, const char *text, size_t length)
{
    uint32_t known = l->items.all.count;
    if (length)
        dx_names_intern(&l->items, &l->w->arena, text, length);
    if (l->items.all.count == known)
        return;
    dx_text_put(&l->w->assumptions, known ? SEPARATOR : "");
    dx_text_append(&l->w->assumptions, text, length);
}

static void add_all(list *l, dx_span joined)
{
    dx_text_append(&l->w->scratch, joined.data, joined.size);
    const char *text = dx_take_scratch(l->w);
    for (const char *end; (end = strstr(text, SEPARATOR)); text = end + strlen(SEPARATOR))
        add(l, text, (size_t)(end - text));
    add(l, text, strlen(text));
}

static void add_condition(list *l, dx_expr condition)
{
    dx_text text = {.ctx = l->w->ctx};
    dx_print_for_file(l->w, &text, condition);
    add(l, dx_text_view(&text), text.bytes.count);
    dx_text_free(&text);
}

static void add_those_of_the_analysis(list *l)
{
    dx_analysis *analysis = l->w->analysis;
    for (uint32_t i = 0; i < dx_guards_of(analysis).count; i++) {
        const dx_guard *guard = &dx_guards_of(analysis).items[i];
        bool is_in_contract =
            guard->kind == DX_GUARD_ASSUMED && dx_is_closed(analysis, guard->condition);
        if (guard->kind != DX_GUARD_REQUIRED && !is_in_contract)
            add_condition(l, guard->condition);
    }
    dx_guard_list contract = dx_contract(analysis, DX_GUARD_ASSUMED);
    for (uint32_t i = 0; i < contract.count; i++)
        add_condition(l, contract.items[i].condition);
    free(contract.items);
    if (l->w->has_overridable_constants)
        add_all(l, dx_span_of("inputs of fixed shape that have an initializer are not fed"));
}

static void count_if_read(void *count, dx_op *op)
{
    *(uint32_t *)count += op->source.data != NULL;
}

static bool was_rewritten(const dx_writer *w)
{
    uint32_t ops_as_read = 0;
    dx_visit_ops(w->graph->top, count_if_read, &ops_as_read);
    return w->model.lender && (w->has_new_constants || ops_as_read != w->graph->op_count);
}

void dx_write_assumptions(dx_writer *w, dx_span source)
{
    list l = {.w = w};
    DX_EACH (field, &w->wire, source)
        if (has_key(w, &field, LASTING_KEY))
            add_all(&l, dx_field_bytes(&w->wire, field.bytes, ENTRY_VALUE));
    bool are_lasting = was_rewritten(w);
    if (are_lasting)
        add_those_of_the_analysis(&l);
    if (l.items.all.count)
        dx_encode_entry(&w->model, MODEL_METADATA, LASTING_KEY, dx_text_view(&w->assumptions));
    if (!are_lasting)
        add_those_of_the_analysis(&l);
    dx_encode_entry(&w->model, MODEL_METADATA, ALL_KEY, dx_text_view(&w->assumptions));
    dx_names_free(&l.items);
}
