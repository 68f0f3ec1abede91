/* The rule for ops whose results a row of a table can tell. rules.h has the notation. */
#include "dialects/pir/format/pir.h"
#include "dialects/pir/ops/rules.h"

#include <assert.h>

enum {
    MAX_NAME = 32 /* Of a dtype or an attribute. */
};

typedef struct reader {
    dx_rule *r;
    const char *at;
    bool is_lost; /* The rank of the current result is unknown. */
} reader;

static bool accept(reader *in, char c)
{
    in->at += strspn(in->at, " ");
    bool is_next = *in->at == c;
    in->at += is_next;
    return is_next;
}

static int read_number(reader *in, int fallback)
{
    char *end;
    int number = (int)strtol(in->at, &end, 10);
    bool is_there = end != in->at;
    in->at = end;
    return is_there ? number : fallback;
}

static size_t name_length(const char *text)
{
    return strspn(text, "abcdefghijklmnopqrstuvwxyz0123456789_");
}

/* After the `$`. */
static const dx_shape *read_operand(reader *in)
{
    const dx_shape *shape = dx_operand(in->r, read_number(in, 0));
    while (accept(in, '|')) {
        const dx_shape *other = dx_operand(in->r, read_number(in, 0));
        shape = shape->kind == DX_SHAPE_ABSENT ? other : shape;
    }
    return shape;
}

/* After the `$`. One dim, or a range of them. */
static dx_dims read_dims(reader *in)
{
    const dx_shape *shape = read_operand(in);
    shape = shape->kind == DX_SHAPE_SEQUENCE ? shape->items[0] : shape;
    dx_dims all = dx_dims_of(shape), dims = {0};
    (void)accept(in, '[');
    int from = read_number(in, 0);
    if (accept(in, ':')) {
        int to = read_number(in, all.rank);
        in->is_lost |= !dx_is_ranked(shape);
        dx_push_range(&dims, all, from + (from < 0 ? all.rank : 0), to + (to < 0 ? all.rank : 0));
    } else {
        dx_push(&dims, dx_dim(all, from));
    }
    (void)accept(in, ']');
    return dims;
}

/* After the `#`. */
static dx_expr read_count(reader *in)
{
    const dx_shape *shape = read_operand(in);
    bool is_known = shape->kind == DX_SHAPE_SEQUENCE || dx_is_ranked(shape);
    dx_expr count = is_known ? DX_ONE : DX_NO_EXPR;
    for (int i = 0; is_known && i < shape->rank; i++)
        count = dx_mul(in->r->env, count, shape->dims[i]);
    return count;
}

static dx_dims read_factor(reader *in)
{
    if (accept(in, '$'))
        return read_dims(in);
    if (accept(in, '#'))
        return DX_DIMS(read_count(in));
    if (accept(in, '?'))
        return DX_DIMS(DX_NO_EXPR);
    int number = read_number(in, -1);
    if (number >= 0)
        return DX_DIMS(DX_SMALL(number));
    char name[MAX_NAME] = "";
    size_t length = name_length(in->at);
    assert(length && length < sizeof name);
    memcpy(name, in->at, length);
    in->at += length;
    return DX_DIMS(dx_pir_element(in->r, name, DX_NO_OPERAND, DX_INT64));
}

/* Operators apply from left to right. */
static dx_dims read_item(reader *in)
{
    static const char signs[] = "+-*/";
    static dx_expr (*const operators[])(dx_env *, dx_expr, dx_expr) = {dx_add, dx_sub, dx_mul,
                                                                       dx_floor_div};
    dx_dims item = read_factor(in);
    for (;;) {
        in->at += strspn(in->at, " ");
        const char *sign = *in->at ? strchr(signs, *in->at) : NULL;
        if (!sign)
            return item;
        in->at++;
        item = DX_DIMS(operators[sign - signs](in->r->env, item.at[0], read_factor(in).at[0]));
    }
}

/* After the `[`. */
static dx_dims read_list(reader *in)
{
    dx_dims dims = {0};
    while (!accept(in, ']')) {
        dx_dims item = read_item(in);
        dx_push_range(&dims, item, 0, item.rank);
        (void)accept(in, ',');
    }
    return dims;
}

/* False, and nothing is read, unless the result starts with a dtype. */
static bool read_dtype(reader *in, dx_dtype *dtype)
{
    reader ahead = *in;
    if (accept(&ahead, '$')) {
        *dtype = read_operand(&ahead)->dtype;
    } else if (accept(&ahead, '?')) {
        *dtype = DX_DTYPE_UNKNOWN;
    } else {
        *dtype = dx_dtype_named(ahead.at, name_length(ahead.at));
        ahead.at += name_length(ahead.at);
    }
    bool is_there = accept(&ahead, ':');
    if (is_there)
        *in = ahead;
    return is_there;
}

dx_shape dx_pir_without_contents(dx_rule *r, const dx_shape *like)
{
    if (like->kind != DX_SHAPE_SEQUENCE)
        return dx_is_ranked(like) ? *dx_new_tensor(r, like->dtype, dx_dims_of(like))
                                  : dx_unknown_tensor(like->dtype);
    const dx_shape **items = dx_rule_alloc(r, (like->element_count + 1U) * sizeof(dx_shape *));
    if (!items)
        return dx_unknown_tensor(like->dtype);
    for (int i = 0; i <= like->element_count; i++)
        items[i] = dx_keep_shape(r, dx_pir_without_contents(r, like->items[i]));
    dx_shape list = *like;
    list.items = items;
    return list;
}

static dx_shape read_result(reader *in)
{
    dx_rule *r = in->r;
    dx_dtype dtype;
    bool has_dtype = read_dtype(in, &dtype);
    dx_shape shape = dx_unknown_tensor(DX_DTYPE_UNKNOWN);
    in->is_lost = false;
    if (accept(in, '$')) {
        shape = dx_pir_without_contents(r, read_operand(in));
    } else if (accept(in, '[')) {
        dx_dims dims = read_list(in);
        dtype = has_dtype ? dtype : dx_operand(r, 0)->dtype;
        return in->is_lost ? dx_unknown_tensor(dtype) : *dx_new_tensor(r, dtype, dims);
    } else {
        (void)accept(in, '?');
    }
    if (!has_dtype || dtype == shape.dtype)
        return shape;
    shape.dtype = (uint8_t)dtype;
    return shape.kind == DX_SHAPE_SEQUENCE ? dx_unknown_tensor(dtype) : shape;
}

bool dx_pir_is_left_out(const dx_value *value)
{
    const dx_type_details *details = dx_details_of(value->type);
    return details && details->form == DX_PIR_NULL_TYPE;
}

void dx_pir_apply_signature(dx_rule *r, const char *signature)
{
    reader in = {r, signature};
    for (int i = 0; i < dx_result_count(r); i++) {
        dx_shape shape = read_result(&in);
        assert(!*in.at || *in.at == ';');
        (void)accept(&in, ';');
        dx_set_dtype(r, i, shape.dtype);
        if (dx_pir_is_left_out(&r->op->results[i]))
            dx_copy_result(r, i, &dx_absent_shape);
        else if (dx_is_ranked(&shape))
            dx_set_result(r, i, dx_dims_of(&shape));
        else
            dx_copy_result(r, i, &shape);
    }
}

void dx_pir_by_signature(dx_rule *r)
{
    dx_pir_apply_signature(r, r->op->def->record.signature);
}
