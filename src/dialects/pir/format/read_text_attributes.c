/* Attributes in text. Some versions of Paddle tag them with their kind, "(Int32)1", and some do
 * not.
 */
#include "dialects/pir/format/text.h"

#define ITEM_END ",]}"

/* What the items of an attribute have been so far. */
typedef struct list {
    dx_pir_form form;
    dx_attribute_kind kind;
} list;

/* DX_PIR_OTHER_TEXT for one that is unknown. */
static dx_pir_form scan_tag(dx_scanner *in)
{
    dx_span tag = dx_scan_word(in, ")");
    bool is_closed = dx_scan_accept(in, ")");
    for (dx_pir_form form = DX_PIR_PLAIN; is_closed && form < DX_PIR_OTHER_TEXT; form++)
        if (dx_span_is(tag, dx_pir_kinds[form].tag))
            return form;
    return DX_PIR_OTHER_TEXT;
}

static bool parse_bool(dx_span word, int64_t *value)
{
    *value = dx_span_is(word, "true") || dx_span_is(word, "1");
    return *value || dx_span_is(word, "false") || dx_span_is(word, "0");
}

static bool scan_tagged(dx_scanner *in, dx_pir_form form, dx_pir_item *item)
{
    const dx_pir_kind *kind = &dx_pir_kinds[form];
    if (form == DX_PIR_PLACE) {
        if (!dx_scan_accept(in, "Place("))
            return false;
        item->string = dx_pir_keep(dx_reader_of(in), dx_scan_balanced(in, ")"));
        return dx_scan_accept(in, ")");
    }
    if (kind->kind == DX_ATTRIBUTE_STRINGS) {
        item->string = dx_scan_name(in, ITEM_END);
        return form != DX_PIR_OTHER_TEXT;
    }
    dx_span word = dx_scan_word(in, ITEM_END);
    if (form == DX_PIR_DTYPE) {
        dx_dtype dtype;
        bool valid = dx_pir_dtype_named(word, &dtype);
        item->integer = dtype;
        return valid;
    }
    if (kind->kind == DX_ATTRIBUTE_INTS)
        return (kind->dtype == DX_BOOL ? parse_bool : dx_parse_integer)(word, &item->integer);
    bool valid = dx_parse_real(word, &item->real);
    item->real = kind->dtype == DX_FLOAT32 ? (float)item->real : item->real;
    return valid;
}

static list tagged(dx_pir_form form)
{
    return (list){form, dx_pir_kinds[form].kind};
}

/* What an item without a tag looks like. The cursor stays. */
static list guess_kind(dx_scanner in)
{
    if (dx_scan_peek(&in) == '"')
        return tagged(DX_PIR_PLAIN);
    if (dx_scan_accept(&in, "Place("))
        return tagged(DX_PIR_PLACE);
    dx_span word = dx_scan_word(&in, ITEM_END);
    dx_pir_item number;
    dx_dtype dtype;
    if (dx_parse_integer(word, &number.integer))
        return (list){DX_PIR_PLAIN, DX_ATTRIBUTE_INTS};
    if (dx_parse_real(word, &number.real))
        return (list){DX_PIR_PLAIN, DX_ATTRIBUTE_FLOATS};
    if (parse_bool(word, &number.integer))
        return tagged(DX_PIR_BOOL);
    return tagged(dx_pir_dtype_named(word, &dtype) ? DX_PIR_DTYPE : DX_PIR_OTHER_TEXT);
}

/* An untagged list such as [1,2.5] is one of floats. */
static bool join(dx_pir_reader *reader, list *so_far, list *next)
{
    if (!reader->items.count)
        *so_far = *next;
    if (so_far->form != next->form || so_far->kind == next->kind)
        return so_far->form == next->form;
    if (so_far->kind == DX_ATTRIBUTE_STRINGS || next->kind == DX_ATTRIBUTE_STRINGS)
        return false;
    for (uint32_t i = 0; so_far->kind == DX_ATTRIBUTE_INTS && i < reader->items.count; i++)
        reader->items.items[i].real = (double)reader->items.items[i].integer;
    so_far->kind = next->kind = DX_ATTRIBUTE_FLOATS;
    return true;
}

static bool scan_item(dx_scanner *in, list *so_far)
{
    list next = dx_scan_accept(in, "(") ? tagged(scan_tag(in)) : guess_kind(*in);
    if (next.form == DX_PIR_INT_ARRAY || !join(dx_reader_of(in), so_far, &next))
        return false;
    dx_pir_form form = next.form;
    if (form == DX_PIR_PLAIN && next.kind != DX_ATTRIBUTE_STRINGS)
        form = next.kind == DX_ATTRIBUTE_INTS ? DX_PIR_INT64 : DX_PIR_DOUBLE;
    dx_pir_item item = {0};
    return scan_tagged(in, form, &item) &&
           dx_vec_push(dx_reader_of(in)->ctx, dx_reader_of(in)->items, item);
}

static bool scan_items(dx_scanner *in, list *items, bool is_single)
{
    if (!is_single && dx_scan_accept(in, "]"))
        return true;
    do
        if (!scan_item(in, items))
            return false;
    while (!is_single && dx_scan_accept(in, ","));
    return is_single || (dx_scan_accept(in, "]") && items->form != DX_PIR_OTHER_JSON);
}

/* False if the value is of a kind that is not known. */
static bool scan_known(dx_scanner *in, dx_op *op, const char *name)
{
    bool is_int_array = dx_scan_accept(in, "(pd_op.IntArray)");
    bool is_single = !dx_scan_accept(in, "[");
    list items = {DX_PIR_PLAIN, DX_ATTRIBUTE_INTS};
    if (!scan_items(in, &items, is_single) || !strchr(",}", dx_scan_peek(in)))
        return false;
    if (is_int_array && (is_single || items.form || items.kind != DX_ATTRIBUTE_INTS))
        return false;
    dx_pir_add_attribute(dx_reader_of(in), op, name, is_int_array ? DX_PIR_INT_ARRAY : items.form,
                         items.kind, is_single);
    return true;
}

static void scan_value(dx_scanner *in, dx_op *op, const char *name)
{
    dx_pir_reader *reader = dx_reader_of(in);
    const char *start = in->line.at;
    if (dx_scan_accept(in, "(Tensor)")) {
        dx_tensor *tensor = dx_scan_tensor(in);
        dx_attribute *attribute = tensor ? dx_new_attribute(op, name, DX_ATTRIBUTE_TENSOR) : NULL;
        if (attribute)
            attribute->tensor = tensor;
    } else if (dx_scan_accept(in, "(Type)")) {
        const dx_type *type = dx_scan_type(in);
        dx_attribute *attribute = type ? dx_new_attribute(op, name, DX_ATTRIBUTE_TYPE) : NULL;
        if (attribute)
            attribute->type = type;
    } else if (!scan_known(in, op, name) && dx_pir_reading(reader)) {
        in->line.at = start;
        reader->items.count = 0;
        dx_pir_item whole = {.string = dx_pir_keep(reader, dx_scan_balanced(in, ",}"))};
        (void)dx_vec_push(reader->ctx, reader->items, whole);
        dx_pir_add_attribute(reader, op, name, DX_PIR_OTHER_TEXT, DX_ATTRIBUTE_STRINGS, true);
    }
}

void dx_scan_attributes(dx_scanner *in, dx_op *op)
{
    for (uint32_t count = 0; dx_scan_more(in, &count, "}");) {
        const char *name = dx_scan_name(in, ":,}");
        if (dx_scan_expect(in, ":"))
            scan_value(in, op, name);
    }
}
