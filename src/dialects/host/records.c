#include "dialects/host/records.h"

#include "fusion/formula.h"
#include "infer/shapes.h"

static const struct {
    const char *word;
    dx_traits traits;
    dx_role role; /* For a word that names an operand. */
} words[] = {
    {"pure", DX_PURE},
    {"effects", DX_EFFECTS},
    {"complete", DX_COMPLETE},
    {"external", DX_EXTERNAL},
    {"reshape", DX_FLATTEN | DX_RESIZES | DX_VIEW_OF(0)},
    {"body", DX_BODY},
    {"branches", DX_BRANCHES},
    {"loops", DX_LOOPS},
    {"view", .role = DX_VIEWED},
    {"writes", .role = DX_WRITTEN},
    {"consumes", .role = DX_CONSUMED},
    {"keeps", .role = DX_KEPT},
    {"shape", .role = DX_MEASURED},
};

#define BLANKS " \t\r\n"

static dx_traits expected(dx_context *ctx, const char *what, const char *text, const char *at)
{
    dx_fail(ctx, DX_ERROR_SYNTAX, "expected %s at column %td of '%.400s'", what, at - text + 1,
            text);
    return 0;
}

/* The last bit stands for all later operands. That overstates each role but the one that promises
 * something, so that one is left out. */
static dx_traits role_of(dx_role role, unsigned long operand)
{
    if (operand < DX_LAST_ROLE_BIT)
        return DX_ROLE_OF(role, (unsigned)operand);
    return role == DX_MEASURED ? 0 : DX_ROLE_OF(role, DX_LAST_ROLE_BIT);
}

dx_traits dx_parse_traits(dx_context *ctx, const char *text)
{
    dx_traits traits = 0;
    for (const char *at = text; at == text || at[-1]; at++) {
        at += strspn(at, BLANKS);
        dx_span word = {at, strcspn(at, BLANKS ",(")};
        size_t i = 0;
        while (i < DX_COUNT(words) && !dx_span_is(word, words[i].word))
            i++;
        if (i == DX_COUNT(words))
            return expected(ctx, "a trait such as 'pure' or 'writes(0)'", text, at);
        at += word.size;
        traits |= words[i].traits;
        if (words[i].role) {
            size_t digits = *at == '(' ? strspn(at + 1, "0123456789") : 0;
            if (!digits || at[1 + digits] != ')')
                return expected(ctx, "an operand's number in parentheses", text, at);
            traits |= role_of(words[i].role, strtoul(at + 1, NULL, 10));
            at += digits + 2;
        }
        at += strspn(at, BLANKS);
        if (*at && *at != ',')
            return expected(ctx, "',' or the end", text, at);
    }
    if (!(traits & DX_PURE))
        return traits | DX_EFFECTS;
    if (traits & (DX_EFFECTS | DX_EXTERNAL | DX_CHANGES_ANY | DX_ROLE_OF_ALL(DX_KEPT))) {
        dx_fail(ctx, DX_ERROR_ARGUMENT, "an op that does all of '%.400s' is not pure", text);
        return 0;
    }
    return traits;
}

/* Whether the term is an integer whatever op it is applied to. */
static bool is_always_integer(const dx_formula *formula, const dx_formula_term *term)
{
    bool holds = term->kind == DX_TERM_INTEGER || term->kind == DX_TERM_MAP;
    for (int i = 0; holds && term->kind == DX_TERM_MAP && i < dx_functions[term->function].arity;
         i++)
        holds = is_always_integer(formula, &formula->terms[term->operands[i]]);
    return holds;
}

dx_status dx_check_host_formula(dx_context *ctx, const char *text)
{
    dx_formula formula;
    if (!dx_parse_formula(text, &formula)) {
        expected(ctx, formula.expected, text, formula.at);
        return ctx->status;
    }
    for (const dx_formula_term *t = formula.terms; t < formula.terms + formula.count; t++) {
        if (t->kind == DX_TERM_TRANSPOSE || t->kind == DX_TERM_SLICE)
            return dx_fail(ctx, DX_ERROR_ARGUMENT,
                           "only a built-in rule can say how '%.400s' moves its axes", text);
        if (t->kind == DX_TERM_MAP && t->function >= DX_F_DIV && is_always_integer(&formula, t))
            return dx_fail(ctx, DX_ERROR_ARGUMENT,
                           "'%.400s' gives integers to %s, which takes floats: write 2.0 for 2",
                           text, dx_functions[t->function].name);
    }
    return DX_OK;
}

static const char *over_stated_axes(dx_rule *r, const char *formula, uint32_t *axes)
{
    int rank = dx_shape_rank(dx_operand(r, 0));
    dx_formula parsed;
    if (!dx_parse_formula(formula, &parsed) || !dx_formula_reduces(&parsed))
        return formula;
    dx_dims listed = dx_attr_list(r, dx_has_attr(r, "axes") ? "axes" : "axis");
    *axes = rank > 0 ? dx_axis_mask(r, listed.rank ? listed : DX_DIMS(DX_MINUS_ONE), rank) : 0;
    return formula;
}

static bool is_given(dx_analysis *analysis, const char *op_type, const void *what, const char *name)
{
    if (analysis && (!op_type || !what))
        dx_fail(dx_analysis_context(analysis), DX_ERROR_ARGUMENT, "an op type or its %s is missing",
                name);
    return analysis && op_type && what;
}

static dx_status why_not(const dx_analysis *analysis)
{
    return analysis ? dx_analysis_context(analysis)->status : DX_ERROR_ARGUMENT;
}

dx_status dx_analysis_register_rule(dx_analysis *analysis, const char *op_type, dx_rule_fn *infer,
                                    void *user)
{
    dx_op_def *def = is_given(analysis, op_type, infer ? "" : NULL, "rule")
                         ? dx_redefine_op(analysis, op_type)
                         : NULL;
    if (!def)
        return why_not(analysis);
    if (def->dialect && !def->host_rule)
        def->record.traits &= ~(dx_traits)DX_COMPLETE; /* That was said of the built-in rule. */
    def->host_rule = infer;
    def->user = user;
    return DX_OK;
}

dx_status dx_analysis_register_traits(dx_analysis *analysis, const char *op_type,
                                      const char *traits)
{
    dx_traits stated = is_given(analysis, op_type, traits, "list of traits")
                           ? dx_parse_traits(dx_analysis_context(analysis), traits)
                           : 0;
    dx_op_def *def = stated ? dx_redefine_op(analysis, op_type) : NULL;
    if (!def)
        return why_not(analysis);
    def->record.traits = stated;
    return DX_OK;
}

dx_status dx_analysis_register_formula(dx_analysis *analysis, const char *op_type,
                                       const char *formula)
{
    if (!is_given(analysis, op_type, formula, "formula") ||
        dx_check_host_formula(dx_analysis_context(analysis), formula) != DX_OK)
        return why_not(analysis);
    const char *copy = dx_arena_string(dx_arena_of(analysis), formula, strlen(formula));
    dx_op_def *def = copy ? dx_redefine_op(analysis, op_type) : NULL;
    if (!def)
        return why_not(analysis);
    def->record.formula = copy;
    def->record.choose_formula = over_stated_axes;
    def->record.traits = def->record.traits ? def->record.traits : DX_PURE;
    def->has_host_formula = true;
    return DX_OK;
}
