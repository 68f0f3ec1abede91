/* ModelProto, and the helpers that all parts of the writer use. */
#include "dialects/onnx/format/writer.h"
#include "ir/rewrite.h"

enum {
    /* For ops that the builder left at "the newest". Runtimes lag behind the specification, and no
     * later opset changes the shapes of an op that this one has. */
    DEFAULT_OPSET = 24,
    FIRST_IR_WITH_PLAIN_CONSTANTS = 4 /* Before it, each initializer had to be an input too. */
};

void dx_cannot_write(dx_writer *w, const char *before, const char *name, const char *after)
{
    if (!dx_writing(w))
        return;
    dx_text_put_escaped(&w->scratch, name);
    dx_fail(w->ctx, DX_ERROR_ARGUMENT, "cannot write %s'%.400s'%s", before, dx_take_scratch(w),
            after);
    w->wire.failed = true;
}

void dx_copy_other_fields(dx_writer *w, dx_span message, uint32_t except)
{
    DX_EACH_LARGE (field, &w->wire, w->model.lender, message)
        if (field.key >> 3 >= 32 || !(except & DX_FIELD(field.key >> 3)))
            dx_copy_field(&w->model, &field);
}

const char *dx_take_scratch(dx_writer *w)
{
    const char *text =
        dx_arena_string(&w->arena, dx_text_view(&w->scratch), w->scratch.bytes.count);
    dx_text_clear(&w->scratch);
    return text ? text : "";
}

/* The version at which each domain is imported. */
typedef struct imports {
    dx_writer *w;
    dx_names versions;
} imports;

/* Returns the version that the domain has: this one, if it had none. */
static int import(imports *all, dx_span domain, int version)
{
    dx_arena *arena = &all->w->arena;
    dx_name *name = dx_names_intern(&all->versions, arena, domain.data, domain.size);
    if (name && !name->meaning)
        name->meaning = dx_arena_copy(arena, &version, sizeof version);
    return name && name->meaning ? *(const int *)name->meaning : version;
}

static void import_from_source(imports *all, dx_span opset)
{
    dx_wire *wire = &all->w->wire;
    dx_span domain = dx_field_bytes(wire, opset, OPSET_DOMAIN);
    DX_EACH (field, wire, opset)
        if (field.key == DX_VARINT(OPSET_VERSION))
            import(all, domain.size && !dx_span_is(domain, "ai.onnx") ? domain : dx_span_of(""),
                   field.number < DX_NEWEST_OPSET ? (int)field.number : DX_NEWEST_OPSET);
}

static void import_for_new_ops(imports *all, const dx_block *block)
{
    for (uint32_t i = 0; i < block->ops.count; i++) {
        const dx_op *op = block->ops.items[i];
        if (!op->source.data && import(all, dx_domain_of(op), op->version) != op->version)
            dx_cannot_write(all->w, "an op of type ", op->def->type,
                            ": the model has another version of its opset");
        for (const dx_attribute *a = op->attributes; op->has_blocks && a; a = a->next)
            if (dx_is_subgraph(op, a))
                import_for_new_ops(all, a->block);
    }
}

/* Those that the source lacks. Returns the version of ONNX's own domain. */
static int write_new_imports(dx_writer *w, dx_span source)
{
    imports all = {.w = w};
    DX_EACH (field, &w->wire, source)
        if (field.key == DX_BYTES(MODEL_OPSET))
            import_from_source(&all, field.bytes);
    if (source.data && !all.versions.all.count)
        import(&all, dx_span_of(""), 1);
    uint32_t first_new = all.versions.all.count;
    import_for_new_ops(&all, w->graph->top);
    if (!source.data)
        import(&all, dx_span_of(""), DX_NEWEST_OPSET);

    int own = DEFAULT_OPSET;
    for (uint32_t i = first_new; i < all.versions.all.count && dx_writing(w); i++) {
        const dx_name *domain = all.versions.all.items[i];
        int version = *(const int *)domain->meaning;
        if (version == DX_NEWEST_OPSET)
            version = domain->length ? 1 : DEFAULT_OPSET;
        own = domain->length ? own : version;
        dx_mark mark = dx_begin_message(&w->model, MODEL_OPSET);
        dx_encode_string(&w->model, OPSET_DOMAIN, domain->text);
        dx_encode_number(&w->model, OPSET_VERSION, (uint64_t)version);
        dx_end_message(&w->model, mark);
    }
    dx_names_free(&all.versions);
    return own;
}

/* One that has this opset's dtypes. */
static uint64_t ir_version_for(int opset)
{
    static const struct {
        int last_opset, ir_version;
    } releases[] = {
        {18, 8}, {20, 9}, {22, 10}, {23, 11}, {24, 12}, {27, 13}, {DX_NEWEST_OPSET, 14}};
    size_t i = 0;
    while (releases[i].last_opset < opset)
        i++;
    return (uint64_t)releases[i].ir_version;
}

static void write_main_graph(dx_writer *w)
{
    dx_mark mark = dx_begin_message(&w->model, MODEL_GRAPH);
    dx_write_graph(w, w->graph->top);
    dx_end_message(&w->model, mark);
}

static void rewrite_model(dx_writer *w, dx_span source)
{
    bool constants_are_inputs = false;
    DX_EACH (field, &w->wire, source) {
        if (field.key == DX_VARINT(MODEL_IR_VERSION)) {
            w->raises_ir_version =
                field.number < FIRST_IR_WITH_PLAIN_CONSTANTS && w->has_new_constants;
            if (w->raises_ir_version)
                field.number = FIRST_IR_WITH_PLAIN_CONSTANTS;
            constants_are_inputs = field.number < FIRST_IR_WITH_PLAIN_CONSTANTS;
        }
        if (field.key == DX_BYTES(MODEL_GRAPH))
            write_main_graph(w);
        else if (!dx_lists_assumptions(w, &field))
            dx_copy_field(&w->model, &field);
    }
    /* There they have to be, and no runtime lets a caller feed them. */
    w->has_overridable_constants &= !constants_are_inputs;
    write_new_imports(w, source);
}

static void stack_op(void *writer, dx_op *op)
{
    dx_writer *w = writer;
    (void)dx_vec_push(w->ctx, w->stack, op);
}

static void pin_values(dx_writer *w)
{
    dx_visit_ops(w->graph->top, stack_op, w);
    w->pinned = dx_arena_zeroed(&w->arena, w->graph->value_count * sizeof *w->pinned);
    if (w->pinned)
        dx_onnx_pin_values(w->analysis, (dx_op *const *)w->stack.items, w->stack.count, w->pinned);
    w->stack.count = 0;
}

void dx_write_model(dx_writer *w)
{
    pin_values(w);
    dx_name_values(w);
    dx_name_input_dims(w);
    if (!dx_writing(w))
        return;
    if (w->model.lender) {
        rewrite_model(w, w->model.lender->bytes);
    } else {
        dx_encode_string(&w->model, MODEL_PRODUCER, "dimex");
        write_main_graph(w);
        dx_encode_number(&w->model, MODEL_IR_VERSION,
                         ir_version_for(write_new_imports(w, (dx_span){0})));
    }
    dx_write_assumptions(w, w->model.lender ? w->model.lender->bytes : (dx_span){0});
}
