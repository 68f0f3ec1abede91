/* Rules that are written as signatures. */
#include "dialects/host/records.h"

enum {
    MAX_PATTERNS = 32, /* On each side of the arrow. */
    MAX_NAMES = 64
};

/* One operand or result. Its dims are kept as text, and parsed with each op's own sizes. */
typedef struct pattern {
    const char *dims[DX_MAX_RANK];
    int rank;     /* Without the ellipsis; DX_UNKNOWN_RANK for `_`. */
    int ellipsis; /* How many dims stand before it, or -1. */
    dx_dtype dtype;
} pattern;

typedef struct side {
    pattern at[MAX_PATTERNS];
    int count;
} side;

typedef struct signature {
    side operands, results;
} signature;

/* What the names stand for at one op. */
typedef struct scope {
    dx_rule *r;
    struct {
        const char *name;
        dx_expr size;
    } bound[MAX_NAMES];
    int count;
    dx_dims ellipsis;
    bool has_ellipsis;
} scope;

static const char name_characters[] =
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789";

static bool is_name(const char *text)
{
    return !text[strspn(text, name_characters)] && (text[0] < '0' || text[0] > '9');
}

static int index_of(const scope *s, const char *name, size_t length)
{
    for (int i = 0; i < s->count; i++)
        if (strncmp(s->bound[i].name, name, length) == 0 && !s->bound[i].name[length])
            return i;
    return -1;
}

static dx_expr resolve(void *user, const char *name, size_t length)
{
    const scope *s = user;
    int index = index_of(s, name, length);
    if (index >= 0)
        return s->bound[index].size;
    for (const dx_attribute *a = s->r->op->attributes; a; a = a->next)
        if (a->kind == DX_ATTRIBUTE_INTS && a->count == 1 && strncmp(a->name, name, length) == 0 &&
            !a->name[length])
            return dx_int(s->r->env, a->ints[0]);
    return DX_NO_EXPR;
}

static bool is_unbound_name(scope *s, const char *text)
{
    return is_name(text) && index_of(s, text, strlen(text)) < 0 && !resolve(s, text, strlen(text));
}

static void bind(scope *s, const char *name, dx_expr size)
{
    if (s->count < MAX_NAMES) {
        s->bound[s->count].name = name;
        s->bound[s->count++].size = size;
    }
}

static dx_expr size_of(scope *s, const char *text)
{
    return dx_as_integer(s->r->env, dx_parse(s->r->env, text, resolve, s));
}

static dx_dims operand_dims(scope *s, const pattern *p, int index)
{
    if (p->rank < 0 || !dx_is_ranked(dx_operand(s->r, index)))
        return dx_filled(p->rank, DX_NO_EXPR);
    return (p->ellipsis < 0 ? dx_operand_of_rank : dx_operand_of_min_rank)(s->r, index, p->rank);
}

static dx_expr dim_for(const pattern *p, dx_dims dims, int i)
{
    return dims.at[p->ellipsis >= 0 && i >= p->ellipsis ? i + dims.rank - p->rank : i];
}

static void bind_operand(scope *s, const pattern *p, int index)
{
    dx_dims dims = operand_dims(s, p, index), covered = {0};
    for (int i = 0; i < p->rank; i++)
        if (dim_for(p, dims, i) && is_unbound_name(s, p->dims[i]))
            bind(s, p->dims[i], dim_for(p, dims, i));
    if (p->ellipsis < 0 || !dx_is_ranked(dx_operand(s->r, index)))
        return;
    dx_push_range(&covered, dims, p->ellipsis, p->ellipsis + dims.rank - p->rank);
    if (s->has_ellipsis && covered.rank != s->ellipsis.rank)
        dx_reject(s->r, "its operands differ in how many dims '...' stands for");
    for (int i = 0; s->has_ellipsis && i < covered.rank; i++)
        dx_require_equal(s->r, covered.at[i], s->ellipsis.at[i]);
    s->ellipsis = covered;
    s->has_ellipsis = true;
}

static void set_result(scope *s, const pattern *p, int index)
{
    dx_set_dtype(s->r, index, p->dtype ? p->dtype : dx_operand(s->r, 0)->dtype);
    if (p->rank < 0 || (p->ellipsis >= 0 && !s->has_ellipsis))
        return;
    dx_dims dims = {0};
    for (int i = 0; i <= p->rank; i++) {
        if (i == p->ellipsis)
            dx_push_range(&dims, s->ellipsis, 0, s->ellipsis.rank);
        if (i < p->rank && is_unbound_name(s, p->dims[i]))
            bind(s, p->dims[i], dx_fresh_size(s->r, index, dims.rank, DX_NO_EXPR));
        if (i < p->rank)
            dx_push(&dims, size_of(s, p->dims[i]));
    }
    for (int i = 0; i < dims.rank; i++)
        dx_require(s->r, dx_is_nonnegative(s->r->env, dims.at[i]),
                   DX_BECAUSE("makes an axis of size $1", .a = dims.at[i]));
    dx_set_result(s->r, index, dims);
}

static void infer_signature(dx_rule *r, void *user)
{
    const signature *rule = user;
    scope s = {.r = r};
    for (int i = 0; i < rule->operands.count; i++)
        bind_operand(&s, &rule->operands.at[i], i);
    for (int i = 0; i < rule->operands.count; i++) {
        const pattern *p = &rule->operands.at[i];
        dx_dims dims = operand_dims(&s, p, i);
        for (int j = 0; j < p->rank; j++) {
            dx_expr size = size_of(&s, p->dims[j]);
            if (!size && dim_for(p, dims, j))
                dx_leave_unchecked(r, "has a rule with a name that no dim gives a size");
            dx_require_equal(r, dim_for(p, dims, j), size);
        }
    }
    for (int i = 0; i < rule->results.count; i++)
        set_result(&s, &rule->results.at[i], i);
}

/* Reading a signature */

typedef struct reader {
    dx_analysis *analysis;
    const char *text, *at;
} reader;

static bool accept(reader *in, const char *token)
{
    in->at += strspn(in->at, " \t\r\n");
    bool found = strncmp(in->at, token, strlen(token)) == 0;
    in->at += found ? strlen(token) : 0;
    return found;
}

static bool expected(const reader *in, const char *what)
{
    return !dx_fail(dx_analysis_context(in->analysis), DX_ERROR_SYNTAX,
                    "expected %s at column %td of '%.400s'", what, in->at - in->text + 1, in->text);
}

static const char *take(reader *in, size_t length)
{
    const char *start = in->at;
    in->at += length;
    while (length && start[length - 1] == ' ')
        length--;
    return dx_arena_string(dx_arena_of(in->analysis), start, length);
}

static dx_expr any_size(void *user, const char *name, size_t length)
{
    (void)user, (void)name, (void)length;
    return DX_ONE;
}

/* Up to a comma or a bracket that is outside parentheses. */
static size_t dim_length(const char *text)
{
    size_t length = 0;
    for (int depth = 0; text[length] && text[length] != ']' && (depth || text[length] != ',');
         length++)
        depth += (text[length] == '(') - (text[length] == ')');
    return length;
}

static bool read_dim(reader *in, pattern *p)
{
    if (p->ellipsis < 0 && accept(in, "...")) {
        p->ellipsis = p->rank;
        return true;
    }
    if (p->rank == DX_MAX_RANK)
        return expected(in, "no more dims");
    accept(in, "");
    const char *dim = p->dims[p->rank++] = take(in, dim_length(in->at));
    return dim && dx_parse(dx_root_env(dx_analysis_context(in->analysis)), dim, any_size, NULL);
}

static bool read_pattern(reader *in, pattern *p)
{
    *p = (pattern){.rank = accept(in, "_") ? DX_UNKNOWN_RANK : 0, .ellipsis = -1};
    if (p->rank < 0)
        return true;
    size_t length = strspn(in->at, name_characters);
    p->dtype = dx_dtype_named(in->at, length);
    in->at += p->dtype ? length : 0;
    if (!accept(in, "["))
        return expected(in, "'[', a dtype or '_'");
    for (bool first = true; !accept(in, "]"); first = false) {
        if (!first && !accept(in, ","))
            return expected(in, "',' or ']'");
        if (!read_dim(in, p))
            return false;
    }
    return true;
}

static bool read_side(reader *in, side *patterns)
{
    do
        if (!read_pattern(in, &patterns->at[patterns->count++]))
            return false;
    while (patterns->count < MAX_PATTERNS && accept(in, ","));
    return true;
}

static const char *read_signature(reader *in, signature *rule)
{
    accept(in, "");
    const char *colon = strrchr(in->at, ':');
    if (!colon || colon == in->at) {
        expected(in, "an op type and ':'");
        return NULL;
    }
    const char *type = take(in, (size_t)(colon - in->at));
    in->at++;
    bool has_operands = !accept(in, "->");
    bool valid = (!has_operands || (read_side(in, &rule->operands) &&
                                    (accept(in, "->") || expected(in, "',' or '->'")))) &&
                 read_side(in, &rule->results) &&
                 ((accept(in, "") && !*in->at) || expected(in, "',' or the end"));
    return valid ? type : NULL;
}

/* What may follow a signature. Either may be NULL. */
typedef struct clauses {
    const char *traits, *formula;
} clauses;

/* Ends the text at each semicolon after the op's type. */
static bool split_clauses(dx_context *ctx, char *text, clauses *found)
{
    const char *colon = strrchr(text, ':');
    for (char *end = strchr(colon ? colon : text, ';'); end;) {
        *end++ = '\0';
        const char *clause = end + strspn(end, " \t\r\n");
        const char **slot = *clause == '=' ? &found->formula : &found->traits;
        if (*slot)
            return !dx_fail(
                ctx, DX_ERROR_SYNTAX,
                "a rule has one list of traits and one formula, so '%.400s' is too much", clause);
        *slot = clause + (*clause == '=');
        end = strchr(end, ';');
    }
    return (!found->traits || dx_parse_traits(ctx, found->traits)) &&
           (!found->formula || dx_check_host_formula(ctx, found->formula) == DX_OK);
}

dx_status dx_analysis_register_signature(dx_analysis *analysis, const char *text)
{
    if (!analysis)
        return DX_ERROR_ARGUMENT;
    dx_context *ctx = dx_analysis_context(analysis);
    char *head = dx_arena_string(dx_arena_of(analysis), text ? text : "", text ? strlen(text) : 0);
    signature *rule = dx_arena_zeroed(dx_arena_of(analysis), sizeof *rule);
    reader in = {analysis, head, head};
    clauses rest = {0};
    const char *type =
        head && rule && split_clauses(ctx, head, &rest) ? read_signature(&in, rule) : NULL;
    dx_status status =
        type ? dx_analysis_register_rule(analysis, type, infer_signature, rule) : ctx->status;
    if (status == DX_OK && rest.traits)
        status = dx_analysis_register_traits(analysis, type, rest.traits);
    if (status == DX_OK && rest.formula)
        status = dx_analysis_register_formula(analysis, type, rest.formula);
    return status;
}
