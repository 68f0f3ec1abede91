/* MLIR's attributes. */
#include "dialects/stablehlo/format/reader.h"

typedef union item {
    int64_t integer;
    double real;
    const char *string;
} item;

_Static_assert(sizeof(item) == sizeof(int64_t) && sizeof(item) == sizeof(char *),
               "a list of items is a list of any one kind");

typedef struct item_list {
    DX_VEC(item) items;
    dx_attribute_kind kind;
    bool is_mixed;
} item_list;

static void add_item(dx_scanner *in, item_list *list, dx_attribute_kind kind, item value)
{
    list->is_mixed |= list->items.count && list->kind != kind;
    list->kind = kind;
    (void)dx_vec_push(in->graph->ctx, list->items, value);
}

/* The enum in "#stablehlo<comparison_direction GE>", or else all of the text. */
static const char *scan_opaque(dx_scanner *in)
{
    dx_span text = dx_scan_balanced(in, ",}]>");
    const char *open = text.size ? memchr(text.data, '<', text.size) : NULL,
               *end = text.data + text.size - 1, *word = end;
    while (open && word > open && word[-1] != ' ')
        word--;
    bool is_enum = open && *text.data == '#' && *end == '>' && word > open &&
                   !memchr(text.data, '.', (size_t)(open - text.data));
    if (!text.size)
        dx_scan_fail(in, "expected an attribute");
    return dx_scan_keep(in, is_enum ? (dx_span){word, (size_t)(end - word)} : text);
}

static void scan_item(dx_scanner *in, item_list *list)
{
    bool is_symbol = dx_scan_accept(in, "@");
    const char *start = dx_next_token(in);
    item value;
    if (is_symbol || dx_scan_peek(in) == '"') {
        add_item(in, list, DX_ATTRIBUTE_STRINGS, (item){.string = dx_scan_mlir_name(in)});
        dx_scan_balanced(in, ",}]>");
        return;
    }
    dx_span word = dx_scan_word(in, DX_MLIR_WORD_END);
    if (dx_span_is(word, "true") || dx_span_is(word, "false")) {
        add_item(in, list, DX_ATTRIBUTE_INTS, (item){.integer = *word.data == 't'});
    } else if (dx_parse_integer(word, &value.integer)) {
        add_item(in, list, DX_ATTRIBUTE_INTS, value);
    } else if (dx_parse_real(word, &value.real)) {
        add_item(in, list, DX_ATTRIBUTE_FLOATS, value);
    } else {
        in->line.at = start;
        add_item(in, list, DX_ATTRIBUTE_STRINGS, (item){.string = scan_opaque(in)});
    }
    if (dx_scan_accept(in, ":"))
        (void)dx_scan_mlir_type(in);
}

static void add_list(dx_scanner *in, dx_op *op, const char *name, const char *closer)
{
    item_list list = {0};
    const char *start = in->line.at;
    for (uint32_t count = 0; closer && dx_scan_more(in, &count, closer);)
        scan_item(in, &list);
    if (!closer)
        scan_item(in, &list);
    if (list.is_mixed) {
        list.items.count = 0;
        add_item(
            in, &list, DX_ATTRIBUTE_STRINGS,
            (item){.string = dx_scan_keep(in, (dx_span){start, (size_t)(in->line.at - start)})});
    }
    const void *items =
        dx_arena_copy(&in->graph->arena, list.items.items, list.items.count * sizeof(item));
    dx_attribute *attribute = items ? dx_new_attribute(op, name, list.kind) : NULL;
    if (attribute) {
        attribute->ints = items;
        attribute->count = list.items.count;
        attribute->is_single = !closer;
        attribute->is_loose = list.kind == DX_ATTRIBUTE_INTS;
    }
    free(list.items.items);
}

/* Steps into "#dialect.name<" if fields follow. */
static bool enters_struct(dx_scanner *in)
{
    const char *start = in->line.at;
    if (dx_scan_accept(in, "#") && dx_scan_word(in, DX_MLIR_WORD_END).size &&
        dx_scan_accept(in, "<")) {
        (void)dx_scan_accept(in, "raw ");
        const char *fields = in->line.at;
        dx_scan_word(in, DX_MLIR_WORD_END);
        if (dx_scan_peek(in) == '=' || (dx_scan_peek(in) == '>' && in->line.at == fields)) {
            in->line.at = fields;
            return true;
        }
    }
    in->line.at = start;
    return false;
}

static void scan_value(dx_scanner *in, dx_op *op, const char *name)
{
    bool is_resource = dx_scan_accept(in, "dense_resource<");
    if (is_resource || dx_scan_accept(in, "dense<")) {
        dx_tensor *tensor = dx_scan_dense(in);
        dx_attribute *attribute = tensor ? dx_new_attribute(op, name, DX_ATTRIBUTE_TENSOR) : NULL;
        if (attribute) {
            tensor->data = is_resource ? NULL : tensor->data;
            attribute->tensor = tensor;
            attribute->count = 1;
        }
    } else if (dx_scan_accept(in, "array<")) {
        (void)dx_scan_mlir_type(in);
        (void)dx_scan_accept(in, ":");
        add_list(in, op, name, ">");
    } else if (dx_scan_accept(in, "{")) {
        dx_scan_mlir_attributes(in, op, name, "}");
    } else if (enters_struct(in)) {
        dx_scan_mlir_attributes(in, op, name, ">");
    } else {
        add_list(in, op, name, dx_scan_accept(in, "[") ? "]" : NULL);
    }
}

/* Also for a struct's field that has no name, and is skipped. */
static void add_unit(dx_scanner *in, dx_op *op, const char *name)
{
    static const int64_t one = 1;
    dx_attribute *attribute = dx_new_attribute(op, name, DX_ATTRIBUTE_INTS);
    if (attribute)
        attribute->ints = &one;
    dx_scan_balanced(in, ",}>");
}

void dx_scan_mlir_attributes(dx_scanner *in, dx_op *op, const char *prefix, const char *closer)
{
    enum {
        MAX_PREFIX = 256 /* Each field would copy a longer one. */
    };
    if (!dx_enter_nested(in))
        return;
    for (uint32_t count = 0; dx_scan_more(in, &count, closer);) {
        const char *start = dx_next_token(in), *name = dx_scan_mlir_name(in);
        if (*prefix) {
            dx_text_format(in->scratch, "%.*s.%s", MAX_PREFIX, prefix, name);
            name = dx_scan_keep(in, dx_span_of(dx_text_view(in->scratch)));
            dx_text_clear(in->scratch);
        }
        if (in->line.at == start && !*prefix)
            dx_scan_fail(in, "expected an attribute's name");
        if (dx_scan_accept(in, "="))
            scan_value(in, op, name);
        else
            add_unit(in, op, name);
    }
    dx_leave_nested(in);
}

dx_status dx_mlir_set_attribute(dx_op *op, const char *name, const char *text)
{
    if (!op || !name || !text)
        return DX_ERROR_ARGUMENT;
    dx_mlir_text whole;
    dx_begin_mlir(&whole, op->block->graph, dx_span_of(text));
    scan_value(&whole.in, op, dx_scan_keep(&whole.in, dx_span_of(name)));
    dx_op_changed(op);
    return dx_end_mlir(&whole);
}
