/* Primitives, sizes and addresses as kernel source. */
#include "runtime/codegen/emitter.h"
#include "runtime/reference/numbers.h"

#include <inttypes.h>
#include <stdarg.h>

/* In the operands A, B and C. Integers wrap, and a minimum or maximum keeps a NaN. */
static const struct {
    const char *of_floats, *of_integers; /* The second only where it differs. */
} spellings[DX_FUNCTION_COUNT] = {
    [DX_F_COPY] = {"A", NULL},
    [DX_F_ADD] = {"A + B", "(i64)((u64)A + (u64)B)"},
    [DX_F_SUB] = {"A - B", "(i64)((u64)A - (u64)B)"},
    [DX_F_MUL] = {"A * B", "(i64)((u64)A * (u64)B)"},
    [DX_F_MIN] = {"A < B || A != A ? A : B", "A < B ? A : B"},
    [DX_F_MAX] = {"A > B || A != A ? A : B", "A > B ? A : B"},
    [DX_F_NEG] = {"-A", "(i64)(0 - (u64)A)"},
    [DX_F_ABS] = {"fabs(A)", "A < 0 ? (i64)(0 - (u64)A) : A"},
    [DX_F_WHERE] = {"A != 0 ? B : C", NULL},
    [DX_F_EQUAL] = {"A == B", NULL},
    [DX_F_LESS] = {"A < B", NULL},
    [DX_F_LESS_EQUAL] = {"A <= B", NULL},
    [DX_F_AND] = {"A != 0 && B != 0", NULL},
    [DX_F_OR] = {"A != 0 || B != 0", NULL},
    [DX_F_NOT] = {"A == 0", NULL},
    [DX_F_DIV] = {"A / B", NULL},
    [DX_F_POW] = {"pow(A, B)", NULL},
    [DX_F_SQRT] = {"sqrt(A)", NULL},
    [DX_F_EXP] = {"exp(A)", NULL},
    [DX_F_LOG] = {"log(A)", NULL},
    [DX_F_TANH] = {"tanh(A)", NULL},
    [DX_F_ERF] = {"erf(A)", NULL},
    [DX_F_SIN] = {"sin(A)", NULL},
    [DX_F_COS] = {"cos(A)", NULL},
    [DX_F_FLOOR] = {"floor(A)", NULL},
    [DX_F_CEIL] = {"ceil(A)", NULL},
    [DX_F_ROUND] = {"rint(A)", NULL},
};

const char *dx_stored_type(dx_dtype dtype)
{
    static const char *const types[] = {
        [DX_FLOAT32] = "float", [DX_FLOAT16] = "u16", [DX_BOOL] = "u8",  [DX_UINT8] = "u8",
        [DX_INT8] = "i8",       [DX_INT32] = "int",   [DX_INT64] = "i64"};
    return types[dtype];
}

const char *dx_working_type(dx_dtype dtype)
{
    return dx_dtype_is_float(dtype) ? "float" : dtype == DX_INT64 ? "i64" : "int";
}

static void put_size(dx_emitter *e, const char *type, dx_expr size)
{
    uint32_t i = 0;
    while (i < e->kernel->arguments.count && e->kernel->arguments.items[i] != size)
        i++;
    if (dx_is_small(size))
        dx_text_format(&e->out, "(%s)%" PRId32, type, dx_small_value(size));
    else
        dx_text_format(&e->out, "(%s)sizes.at[%" PRIu32 "]", type, i);
}

/* The compiler divides by a constant without being told how. */
static void put_element(dx_emitter *e, int index)
{
    const dx_access *access = dx_access_at(e->group, index);
    dx_code(e, "buffer$d[$e", dx_buffer_of_access(e->group, index), access->offset);
    for (int axis = 0; axis < e->group->rank; axis++) {
        dx_address_term term = dx_address_term_of(e->kernel, access, axis);
        const char *place = axis < e->kernel->row_rank ? "r" : "c";
        if (term.weight == DX_ZERO)
            continue;
        if (dx_is_small(term.divisor)) {
            dx_code(e, " + $s / $e * $e", place, term.divisor, term.weight);
        } else {
            dx_code(e, " + quotient($s, $e, ", place, term.divisor);
            put_size(e, "u64", term.reciprocal);
            dx_code(e, ") * $e", term.weight);
        }
    }
    dx_code(e, "]");
}

static void put_value(dx_emitter *e, int primitive)
{
    const char *lane = e->tiling == DX_COLUMNS ? "l" : "0";
    dx_code(e, "v$d[$s]", primitive, dx_varies(e->group, primitive) ? "i" : lane);
}

void dx_code(dx_emitter *e, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    for (const char *mark; (mark = strchr(format, '$')); format = mark + 2) {
        dx_text_append(&e->out, format, (size_t)(mark - format));
        if (mark[1] == 'd')
            dx_text_format(&e->out, "%d", va_arg(arguments, int));
        else if (mark[1] == 's')
            dx_text_put(&e->out, va_arg(arguments, const char *));
        else if (mark[1] == 'e')
            put_size(e, "idx", va_arg(arguments, dx_expr));
        else
            (mark[1] == 'v' ? put_value : put_element)(e, va_arg(arguments, int));
    }
    dx_text_put(&e->out, format);
    va_end(arguments);
}

/* By its bits, which no locale and no compiler reads differently. */
static void put_float(dx_emitter *e, float number)
{
    uint32_t bits;
    memcpy(&bits, &number, sizeof bits);
    dx_text_format(&e->out, "FLOAT_OF_BITS(0x%08" PRIx32 "u)", bits);
}

/* With no operands given, they are the variables a and b. */
static void put_function(dx_emitter *e, dx_function function, bool of_floats, const int *operands)
{
    const char *text = !of_floats && spellings[function].of_integers
                           ? spellings[function].of_integers
                           : spellings[function].of_floats;
    for (; *text; text++) {
        if (*text < 'A' || *text > 'C')
            dx_text_append(&e->out, text, 1);
        else if (operands)
            dx_code(e, "($s)$v", of_floats ? "float" : "i64", operands[*text - 'A']);
        else
            dx_code(e, *text == 'A' ? "a" : "b");
    }
}

static void put_as_stored(dx_emitter *e, int primitive, dx_dtype dtype)
{
    bool is_float = dx_dtype_is_float(e->group->primitives[primitive].dtype);
    if (dtype == DX_BOOL)
        dx_code(e, "(u8)($v != 0)", primitive);
    else if (dtype == DX_FLOAT16)
        dx_code(e, "to_half((float)$v)", primitive);
    else
        dx_code(e, is_float && dtype != DX_FLOAT32 ? "($s)to_integer($v)" : "($s)$v",
                dx_stored_type(dtype), primitive);
}

void dx_emit_stored_value(dx_emitter *e, const dx_access *store)
{
    put_as_stored(e, store->primitive, store->dtype);
}

static const char *widening_of(dx_dtype dtype)
{
    return dtype == DX_FLOAT16 ? "from_half" : dtype == DX_BOOL ? "0 != " : "";
}

static void put_map(dx_emitter *e, const dx_primitive *p)
{
    if (p->function != DX_F_COPY) {
        put_function(e, p->function, dx_works_in_floats(e->group->primitives, p), p->operands);
        return;
    }
    dx_code(e, "$s(", widening_of(p->dtype));
    put_as_stored(e, p->operands[0], p->dtype);
    dx_code(e, ")");
}

void dx_emit_primitive(dx_emitter *e, int primitive, const char *loaded)
{
    const dx_primitive *p = &e->group->primitives[primitive];
    dx_code(e, "$v = ", primitive);
    if (p->kind == DX_P_INPUT)
        dx_code(e, "$s($s)", widening_of(p->dtype), loaded);
    else if (p->kind == DX_P_NUMBER)
        put_float(e, (float)p->number);
    else if (p->kind == DX_P_SIZE)
        put_size(e, "i64", p->size);
    else if (p->kind == DX_P_MAP)
        put_map(e, p);
    else
        dx_code(e, "$v", p->operands[0]);
    dx_code(e, ";\n");
}

void dx_emit_identity(dx_emitter *e, int reduction)
{
    const dx_primitive *p = &e->group->primitives[reduction];
    dx_number identity = dx_identity_of(e->group->primitives, p);
    if (dx_dtype_is_float(p->dtype))
        put_float(e, (float)identity.real);
    else
        dx_text_format(&e->out, "(i64)0x%" PRIx64 "u", (uint64_t)identity.integer);
}

void dx_emit_fold(dx_emitter *e, int reduction)
{
    const dx_primitive *p = &e->group->primitives[reduction];
    const char *type = dx_working_type(p->dtype);
    dx_code(e, "FUNCTION $s fold$d($s a, $s b) { return ", type, reduction, type, type);
    put_function(e, p->function, dx_dtype_is_float(p->dtype), NULL);
    dx_code(e, "; }\n");
}
