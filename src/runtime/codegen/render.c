/* The loop IR as text, in all that CUDA and OpenCL take from C. */
#include "base/text.h"
#include "runtime/codegen/language.h"

#include <inttypes.h>

enum {
    MAX_LANES = 8,
    MAX_ALIGNMENT = 16,
    NAMED = 2 /* A count of uses from which a value gets a name. */
};

#define KEEPING_NAN(order) "($0 " order " $1 || $0 != $0 ? $0 : $1)"
#define WRAPPING(sign) "($0 " sign " $1)", .of_i64 = "(i64)((u64)$0 " sign " (u64)$1)"
#define FOR "for ($T $N = $0; $N < $1; $N += $2) {"

static const dx_spelling c_spellings[DX_OPERATION_COUNT] = {
    [DX_F_COPY] = {"($T)$0"},
    [DX_F_ADD] = {WRAPPING("+")},
    [DX_F_SUB] = {WRAPPING("-")},
    [DX_F_MUL] = {WRAPPING("*")},
    [DX_F_MIN] = {"($0 < $1 ? $0 : $1)", KEEPING_NAN("<"), KEEPING_NAN("<")},
    [DX_F_MAX] = {"($0 > $1 ? $0 : $1)", KEEPING_NAN(">"), KEEPING_NAN(">")},
    [DX_F_NEG] = {"(-$0)", .of_i64 = "(i64)(0 - (u64)$0)"},
    [DX_F_ABS] = {"fabs($0)", .of_i64 = "($0 < 0 ? (i64)(0 - (u64)$0) : $0)"},
    [DX_F_WHERE] = {"($0 ? $1 : $2)"},
    [DX_F_EQUAL] = {"($0 == $1)"},
    [DX_F_LESS] = {"($0 < $1)"},
    [DX_F_LESS_EQUAL] = {"($0 <= $1)"},
    [DX_F_AND] = {"((bool)$0 && (bool)$1)"},
    [DX_F_OR] = {"((bool)$0 || (bool)$1)"},
    [DX_F_NOT] = {"(!(bool)$0)"},
    [DX_F_DIV] = {"($0 / $1)"},
    [DX_F_POW] = {"pow($0, $1)"},
    [DX_F_SQRT] = {"sqrt($0)"},
    [DX_F_EXP] = {"exp($0)"},
    [DX_F_LOG] = {"log($0)"},
    [DX_F_TANH] = {"tanh($0)"},
    [DX_F_ERF] = {"erf($0)"},
    [DX_F_SIN] = {"sin($0)"},
    [DX_F_COS] = {"cos($0)"},
    [DX_F_FLOOR] = {"floor($0)"},
    [DX_F_CEIL] = {"ceil($0)"},
    [DX_F_ROUND] = {"rint($0)"},
    [DX_N_CONSTANT] = {"($T)$Iu"},
    [DX_N_FIRST_BLOCK] = {"first_block"},
    [DX_N_STAGE] = {"stage"},
    [DX_N_ARGUMENT] = {"sizes.at[$I]"},
    [DX_N_BUFFER] = {"buffer$I"},
    [DX_N_WORKSPACE] = {"workspace"},
    [DX_N_TO_INTEGER] = {"($0 != $0 ? 0 : $0 >= TWO_TO_63 ? MOST_I64 : "
                         "$0 < -TWO_TO_63 ? -MOST_I64 - 1 : (i64)$0)"},
    [DX_N_FROM_HALF] = {"from_half($0)"},
    [DX_N_TO_HALF] = {"to_half($0)"},
    [DX_N_TO_HALVES] = {"to_halves($0, $1)"},
    [DX_N_FROM_BFLOAT] = {"FLOAT_OF_BITS((u32)$0 << 16)"},
    [DX_N_TO_BFLOAT] = {"(u16)to_bfloats($0, 0.0f)"},
    [DX_N_TO_BFLOATS] = {"to_bfloats($0, $1)"},
    [DX_N_FMA] = {"fma($0, $1, $2)"},
    [DX_N_MAX_NUMBER] = {"fmax($0, $1)"},
    [DX_N_QUICK_EXP] = {"exp($0)"},
    [DX_N_QUICK_ERF] = {"erf($0)"},
    [DX_N_SHIFT_RIGHT] = {"($0 >> $1)"},
    [DX_N_BIT_AND] = {"($0 & $1)"},
    [DX_N_QUOTIENT] = {"quotient($0, $1, $2)"},
    [DX_N_LANE] = {"$0.at[$1]"},
    [DX_N_VIEW] = {"(($S$T *)($0 + $1))"},
    [DX_N_LOAD] = {"$0[$1]"},
    [DX_N_LOAD_IF] = {"($2 ? $0[$1] : ($T)0)"},
    [DX_N_LOAD_VECTOR] = {"(*($Sconst $T *)&$0[$1])"},
    [DX_N_REGISTERS] = {"$T $N[$I];"},
    [DX_N_STORE] = {"$0[$1] = $2;"},
    [DX_N_STORE_LANE] = {"$0[$1].at[$2] = $3;"},
    [DX_N_STORE_VECTOR] = {"*($S$T *)&$0[$1] = $2;"},
    [DX_N_IF] = {"if ($0) {"},
    [DX_N_LOOP] = {FOR},
    [DX_N_PARTLY_UNROLLED] = {FOR},
    [DX_N_UNROLLED] = {"for (u32 $N = 0; $N < $I; $N++) {"},
    [DX_N_ELSE] = {"} else {"},
    [DX_N_END] = {"}"},
};

static const char *const type_names[DX_SCALAR_COUNT] = {
    "void", "bool", "i8", "u8", "u16", "int", "u32", "i64", "u64", "float", "double"};

static const char helpers[] =
    "#define MOST_I64 ((i64)(~(u64)0 >> 1))\n"
    "#define TWO_TO_63 ((float)MOST_I64)\n"
    "#ifndef HAS_PAIRS\n"
    "FUNCTION u32 to_halves(float a, float b) { return to_half(a) | (u32)to_half(b) << 16; }\n"
    "FUNCTION u32 to_bfloat(float f)\n"
    "{\n"
    "    const u32 bits = BITS_OF_FLOAT(f);\n"
    "    return f != f ? 0x7fffu : (bits + 0x7fffu + (bits >> 16 & 1)) >> 16;\n"
    "}\n"
    "FUNCTION u32 to_bfloats(float a, float b) { return to_bfloat(a) | to_bfloat(b) << 16; }\n"
    "#endif\n";

/* With n and d below 2^31, the rounded-up reciprocal errs by too little to change the quotient. */
static const char narrow_quotient[] =
    "FUNCTION u32 quotient(u32 n, u32 d, u64 reciprocal)\n"
    "{\n"
    "    const u64 m = reciprocal + 1;\n"
    "    return (u32)(((u64)n * (u32)(m >> 32) + MUL_HIGH32(n, (u32)m)) >> 30);\n"
    "}\n";

/* With n below 2^62, the estimate is at most 1 short. */
static const char wide_quotient[] = "FUNCTION u64 quotient(u64 n, u64 d, u64 reciprocal)\n"
                                    "{\n"
                                    "    const u64 q = MUL_HIGH64(n << 2, reciprocal);\n"
                                    "    return q + (n - q * d >= d);\n"
                                    "}\n";

typedef struct usage {
    uint32_t count;
    uint32_t statements_before;
} usage;

typedef struct renderer {
    dx_text out;
    const dx_code *code;
    const dx_code_node *nodes;
    const dx_language *language;
    usage *uses;
} renderer;

static bool is_statement(const dx_code_node *node)
{
    return node->operation >= DX_N_SHUFFLE;
}

/* It means the same wherever it stands. */
static bool is_leaf(const dx_code_node *node)
{
    return node->operation >= DX_N_CONSTANT && node->operation <= DX_N_WORKSPACE;
}

static const char *for_type(dx_spelling s, dx_scalar type)
{
    const char *special = type == DX_T_F32   ? s.of_f32
                          : type == DX_T_F64 ? s.of_f64
                          : type == DX_T_I64 ? s.of_i64
                                             : NULL;
    return special ? special : s.usual;
}

static const char *spelling_of(const renderer *r, const dx_code_node *node)
{
    const char *own = for_type(r->language->spellings[node->operation], node->type);
    return own ? own : for_type(c_spellings[node->operation], node->type);
}

/* A value is written out in its only user, unless a statement lies between them. The arms of a
 * select keep their names, or the compiler might branch. */
static void count_uses(renderer *r)
{
    uint32_t count = r->code->nodes.count;
    for (dx_ref i = 1; i < count; i++)
        r->uses[i].statements_before =
            r->uses[i - 1].statements_before + is_statement(&r->nodes[i - 1]);
    for (dx_ref i = count; i-- > 1;) {
        const dx_code_node *node = &r->nodes[i];
        if (!r->uses[i].count && !is_statement(node))
            continue;
        for (const char *at = spelling_of(r, node); (at = strchr(at, '$')); at++) {
            if (at[1] < '0' || at[1] > '9')
                continue;
            usage *operand = &r->uses[node->operands[at[1] - '0']];
            bool is_near = operand->statements_before == r->uses[i].statements_before;
            operand->count += is_near && node->operation != DX_F_WHERE ? 1 : NAMED;
        }
    }
}

static bool has_line(const renderer *r, dx_ref ref)
{
    const dx_code_node *node = &r->nodes[ref];
    return is_statement(node) || (!is_leaf(node) && r->uses[ref].count >= NAMED);
}

static void put_type(renderer *r, dx_scalar type, int lanes)
{
    dx_text_format(&r->out, lanes ? "%sx%d" : "%s", type_names[type], lanes);
}

static const char *space_of(const renderer *r, dx_ref memory)
{
    const dx_code_node *node = &r->nodes[memory];
    return node->operation == DX_N_VIEW     ? space_of(r, node->operands[0])
           : node->operation == DX_N_SHARED ? r->language->shared
                                            : r->language->global;
}

static void put_spelled(renderer *r, dx_ref ref, const char *text)
{
    const dx_code_node *node = &r->nodes[ref];
    for (const char *mark; (mark = strchr(text, '$')); text = mark + 2) {
        dx_text_append(&r->out, text, (size_t)(mark - text));
        bool is_operand = mark[1] >= '0' && mark[1] <= '9';
        dx_ref meant = is_operand ? node->operands[mark[1] - '0'] : ref;
        if (mark[1] == 'T')
            put_type(r, node->type, node->lanes);
        else if (mark[1] == 'I')
            dx_text_format(&r->out, "%" PRIu64, node->immediate);
        else if (mark[1] == 'S')
            dx_text_put(&r->out, space_of(r, node->operands[0]));
        else if (has_line(r, meant))
            dx_text_format(&r->out, "v%" PRIu32, meant);
        else
            put_spelled(r, meant, spelling_of(r, &r->nodes[meant]));
    }
    dx_text_put(&r->out, text);
}

static void put_vector_types(renderer *r)
{
    bool is_defined[DX_SCALAR_COUNT][MAX_LANES + 1] = {0};
    for (const dx_code_node *node = r->nodes; node < r->nodes + r->code->nodes.count; node++) {
        if (!node->lanes || is_defined[node->type][node->lanes])
            continue;
        is_defined[node->type][node->lanes] = true;
        int bytes = node->lanes * dx_scalar_bytes(node->type);
        dx_text_format(&r->out, "typedef struct ALIGNED(%d) { %s at[%d]; } ",
                       bytes < MAX_ALIGNMENT ? bytes : MAX_ALIGNMENT, type_names[node->type],
                       node->lanes);
        put_type(r, node->type, node->lanes);
        dx_text_put(&r->out, ";\n");
    }
}

static void put_signature(renderer *r, const char *name)
{
    const dx_code *code = r->code;
    const dx_language *language = r->language;
    dx_text_format(&r->out, "typedef struct { i64 at[%d]; } arguments;\n", code->argument_count);
    for (const char *at = language->kernel; *at; at++) {
        if (*at == '$')
            dx_text_format(&r->out, "%d", *++at == '0' ? code->max_block : code->resident_blocks);
        else
            dx_text_append(&r->out, at, 1);
    }
    dx_text_format(&r->out,
                   "\n%s(const arguments sizes, const i64 first_block, const int stage, "
                   "%si64 *workspace",
                   name, language->global);
    for (const dx_code_node *node = r->nodes; node < r->nodes + code->nodes.count; node++)
        if (node->operation == DX_N_BUFFER)
            dx_text_format(&r->out, ",\n    %s%s%s *%s buffer%" PRIu64, language->global,
                           (int)node->immediate < code->input_count ? "const " : "",
                           type_names[node->type], language->no_alias, node->immediate);
    dx_text_put(&r->out, ")\n{\n");
}

static void put_body(renderer *r)
{
    int depth = 1;
    for (dx_ref i = 1; i < r->code->nodes.count; i++) {
        const dx_code_node *node = &r->nodes[i];
        if (!has_line(r, i))
            continue;
        depth -= node->operation >= DX_N_ELSE;
        dx_text_format(&r->out, "%*s", 2 * depth, "");
        if (!is_statement(node))
            put_spelled(r, i, node->operation == DX_N_VIEW ? "$S$T *$N = " : "const $T $N = ");
        put_spelled(r, i, spelling_of(r, node));
        dx_text_put(&r->out, is_statement(node) ? "\n" : ";\n");
        depth += node->operation >= DX_N_IF && node->operation != DX_N_END;
    }
    dx_text_put(&r->out, "}\n");
}

char *dx_render(const dx_code *code, const dx_language *language, const char *name)
{
    renderer r = {{.ctx = code->ctx}, code, code->nodes.items, language, NULL};
    if (!code->ctx->out_of_memory)
        r.uses = dx_alloc_zeroed(code->ctx, code->nodes.count, sizeof *r.uses);
    if (!r.uses)
        return NULL;
    count_uses(&r);
    dx_text_put(&r.out, "typedef signed char i8;\ntypedef unsigned char u8;\n"
                        "typedef unsigned short u16;\ntypedef unsigned u32;\n");
    dx_text_put(&r.out, language->prelude);
    dx_text_put(&r.out, helpers);
    dx_text_put(&r.out, code->index_type == DX_T_U64 ? wide_quotient : narrow_quotient);
    put_vector_types(&r);
    put_signature(&r, name);
    put_body(&r);
    free(r.uses);
    return dx_text_finish(&r.out);
}
