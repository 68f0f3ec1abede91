/* The dim_params. A runtime takes two dims of one name to be equal, and may put their tensors in
 * one buffer; so each expression has one name, and each name one expression. */
#include "dialects/onnx/format/writer.h"
#include "dimexpr/store.h"

enum {
    MAX_NAME = 100,      /* Characters. A name is repeated for every value that has the dim. */
    MAX_NODES = MAX_NAME /* An expression with more cannot be shorter, so it is not even printed. */
};

/* A table's entry for an expression. */
static dx_name *entry_for(dx_writer *w, dx_names *table, dx_expr e)
{
    return dx_names_intern(table, &w->arena, (const char *)&e, sizeof e);
}

/* NULL if the name was taken already. */
static char *take(dx_writer *w, dx_span text)
{
    uint32_t known = w->dim_names.all.count;
    dx_name *name = dx_names_intern(&w->dim_names, &w->arena, text.data, text.size);
    return w->dim_names.all.count > known ? name->text : NULL;
}

/* One that is neither a dim_param nor a symbol of the analysis. */
static const char *numbered_name(dx_writer *w, const char *stem, unsigned *counter)
{
    for (;;) {
        dx_text_format(&w->scratch, "%s_%u", stem, (*counter)++);
        const char *name = dx_take_scratch(w);
        dx_expr symbol = dx_find_symbol(dx_env_of(w->analysis), name);
        bool is_free = !dx_names_meaning(&w->dim_names, name) &&
                       (!symbol || (!dx_origin_of(w->analysis, symbol) &&
                                    dx_expr_symbol(w->ctx, name, INT64_MIN, INT64_MAX)));
        if (is_free || !dx_writing(w))
            return name;
    }
}

static const char *label_of(const dx_graph *graph, dx_expr symbol)
{
    for (uint32_t i = 0; i < graph->labels.count; i++)
        if (graph->labels.items[i].symbol == symbol)
            return graph->labels.items[i].text;
    return dx_expr_symbol_name(graph->ctx, symbol);
}

dx_expr dx_input_dim(dx_writer *w, const dx_value *input, int axis)
{
    const dx_shape *stated = dx_stated_shape(w->analysis, input);
    dx_expr dim = stated ? stated->dims[axis] : input->type->dims[axis];
    return dim ? dim
               : dx_fresh_symbol(w->analysis, (dx_origin){input, axis, false, DX_CAUSE_INPUT},
                                 DX_INT64);
}

static void name_symbols_of(dx_writer *w, const dx_value *input)
{
    const dx_shape *shape = dx_analysis_get(w->analysis, input);
    for (int axis = 0; axis < dx_shape_rank(shape) && shape->presence == DX_PRESENT; axis++) {
        dx_expr dim = dx_input_dim(w, input, axis);
        dx_name *entry =
            dx_expr_symbol_name(w->ctx, dim) ? entry_for(w, &w->named_dims, dim) : NULL;
        if (entry && !entry->meaning)
            entry->meaning = take(w, dx_span_of(label_of(w->graph, dim)));
    }
}

static void reserve_names_in(dx_writer *w, dx_span info)
{
    dx_span tensor = dx_tensor_layer(w, dx_field_bytes(&w->wire, info, INFO_TYPE));
    DX_EACH (dim, &w->wire, dx_field_bytes(&w->wire, tensor, TENSOR_SHAPE)) {
        dx_span name = dim.key == DX_BYTES(SHAPE_DIM)
                           ? dx_field_bytes(&w->wire, dim.bytes, DIM_PARAM)
                           : (dx_span){0};
        if (name.size)
            take(w, name);
    }
}

/* Inputs that are not plain tensors keep their types, with names that the analysis does not know.
 */
static bool keeps_its_type(dx_writer *w, dx_span info)
{
    dx_span type = dx_field_bytes(&w->wire, info, INFO_TYPE);
    return !dx_field_bytes(&w->wire, type, TYPE_TENSOR).data;
}

void dx_name_input_dims(dx_writer *w)
{
    const dx_block *top = w->graph->top;
    for (uint32_t i = 0; i < top->inputs.count; i++)
        name_symbols_of(w, top->inputs.items[i]);
    DX_EACH_LARGE (field, &w->wire, w->model.lender, top->source)
        if (field.key == DX_BYTES(GRAPH_INPUT) && keeps_its_type(w, field.bytes))
            reserve_names_in(w, field.bytes);
    for (uint32_t i = 0; i < w->dim_names.all.count; i++)
        w->dim_names.all.items[i]->meaning = w;
}

typedef struct renaming {
    dx_writer *w;
    dx_expr e;
} renaming;

static void rename_symbol(void *user, dx_expr symbol)
{
    renaming *r = user;
    dx_writer *w = r->w;
    dx_name *entry =
        dx_is_closed(w->analysis, symbol) ? NULL : entry_for(w, &w->renamed_symbols, symbol);
    if (entry && !entry->meaning)
        entry->meaning = (void *)numbered_name(w, "unknown", &w->unknown_sizes);
    if (entry) {
        dx_expr renamed = dx_expr_symbol(w->ctx, entry->meaning, INT64_MIN, INT64_MAX);
        r->e = dx_expr_substitute(w->ctx, r->e, &symbol, &renamed, 1);
    }
}

/* The analysis names a fresh symbol after its value's place in the file, which writing can change.
 * Here they are numbered as they come up, so that writing again gives the same text. */
void dx_print_for_file(dx_writer *w, dx_text *out, dx_expr e)
{
    renaming r = {w, e};
    dx_visit_symbols(dx_env_of(w->analysis), e, rename_symbol, &r);
    if (r.e)
        dx_print(dx_root_env(w->ctx), out, r.e);
}

typedef struct variation {
    const dx_analysis *analysis;
    bool varies;
} variation;

/* Only a branch is known to run at most once. */
static void check_symbol(void *user, dx_expr symbol)
{
    variation *v = user;
    const dx_origin *origin = dx_origin_of(v->analysis, symbol);
    const dx_op *op = origin ? origin->value->block->parent : NULL;
    v->varies |= origin && origin->is_element && origin->position < 0; /* See dx_trip_symbol. */
    for (; op; op = op->block->parent)
        v->varies |= strcmp(op->def->type, "If") != 0;
}

static bool varies_between_trips(const dx_analysis *analysis, dx_expr dim)
{
    variation v = {analysis, false};
    dx_visit_symbols(dx_env_of(analysis), dim, check_symbol, &v);
    return v.varies;
}

static char *new_dim_name(dx_writer *w, dx_expr dim)
{
    dx_text text = {.ctx = w->ctx};
    if (dx_size(dx_env_of(w->analysis), dim) <= MAX_NODES)
        dx_print_for_file(w, &text, dim);
    bool fits = text.bytes.count && text.bytes.count <= MAX_NAME;
    char *name = fits ? take(w, dx_span_of(dx_text_view(&text))) : NULL;
    dx_text_free(&text);
    while (!name && dx_writing(w))
        name = take(w, dx_span_of(numbered_name(w, "expr", &w->long_dims)));
    return name;
}

const char *dx_dim_name(dx_writer *w, dx_expr dim)
{
    dx_name *entry = dim ? entry_for(w, &w->named_dims, dim) : NULL;
    if (entry && !entry->meaning && !varies_between_trips(w->analysis, dim))
        entry->meaning = new_dim_name(w, dim);
    return entry ? entry->meaning : NULL;
}
