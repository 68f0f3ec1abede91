/* The names that people and files have for sizes. */
#include "query/spelling.h"

#include "query/trial.h"

#include <ctype.h>

const char *dx_label_of(const dx_graph *graph, dx_expr symbol)
{
    for (uint32_t i = 0; i < graph->labels.count; i++)
        if (graph->labels.items[i].symbol == symbol)
            return graph->labels.items[i].text;
    return NULL;
}

static const dx_unit *unit_of(const dx_graph *graph, dx_expr symbol)
{
    for (uint32_t i = 0; i < graph->units.count; i++)
        if (graph->units.items[i].symbol == symbol)
            return &graph->units.items[i];
    return NULL;
}

static dx_expr only_element(const dx_analysis *analysis, const char *name)
{
    const dx_block *top = dx_graph_of(analysis)->top;
    for (uint32_t i = 0; i < top->inputs.count; i++) {
        const dx_value *input = top->inputs.items[i];
        dx_expr symbol =
            strcmp(input->name, name) == 0 ? dx_only_element_symbol(analysis, input) : DX_NO_EXPR;
        if (symbol)
            return symbol;
    }
    return DX_NO_EXPR;
}

static dx_expr find_size(const dx_analysis *analysis, const char *name)
{
    dx_expr symbol = dx_find_symbol(dx_root_env(dx_analysis_context(analysis)), name);
    return dx_origin_of(analysis, symbol) || unit_of(dx_graph_of(analysis), symbol)
               ? symbol
               : only_element(analysis, name);
}

/* A size that depends on contents gets its name when its op is inferred. */
static dx_expr require_size(dx_analysis *analysis, const char *name)
{
    if (!find_size(analysis, name))
        (void)dx_analysis_infer_all(analysis);
    dx_expr symbol = find_size(analysis, name);
    if (!symbol && !dx_analysis_context(analysis)->out_of_memory)
        dx_fail(dx_analysis_context(analysis), DX_ERROR_ARGUMENT,
                "no input has a dim named '%s'; 'dimex infer' shows their names", name);
    return symbol;
}

typedef struct resolver {
    dx_analysis *analysis;
    dx_text name;
    bool only_inputs, failed;
} resolver;

static dx_expr resolve(void *user, const char *start, size_t length)
{
    resolver *r = user;
    dx_text_clear(&r->name);
    dx_text_append(&r->name, start, length);
    const char *name = dx_text_view(&r->name);
    dx_expr symbol = find_size(r->analysis, name);
    if (!symbol && (strcmp(name, "true") == 0 || strcmp(name, "false") == 0))
        return DX_SMALL(*name == 't');
    if (!symbol && !r->only_inputs && !r->failed)
        symbol = require_size(r->analysis, name);
    const dx_unit *unit = unit_of(dx_graph_of(r->analysis), symbol);
    r->failed |= !symbol || (r->only_inputs && !dx_is_closed(r->analysis, symbol));
    return unit ? unit->value : symbol ? symbol : DX_ONE;
}

static dx_expr parse(dx_analysis *analysis, const char *text, bool only_inputs)
{
    dx_context *ctx = dx_analysis_context(analysis);
    resolver r = {analysis, {.ctx = ctx}, only_inputs};
    dx_expr e = dx_parse(dx_root_env(ctx), text, resolve, &r);
    dx_text_free(&r.name);
    return r.failed ? DX_NO_EXPR : e;
}

/* What a label says, if it is arithmetic on the inputs' dims. */
static dx_expr formula_of(dx_analysis *analysis, dx_label label)
{
    dx_context *ctx = dx_analysis_context(analysis);
    dx_expr e = parse(analysis, label.text, true);
    dx_expr_kind kind = dx_expr_get_kind(ctx, e);
    return kind >= DX_EXPR_SUM && kind <= DX_EXPR_MAX ? e : DX_NO_EXPR;
}

static bool is_word_character(char c)
{
    return isalnum((unsigned char)c) || c == '_';
}

/* The longest that starts here. One such as "past + seq" is read as the arithmetic that it is. */
static dx_label label_at(dx_analysis *analysis, const char *at)
{
    const dx_graph *graph = dx_graph_of(analysis);
    dx_label longest = {DX_NO_EXPR, ""};
    for (uint32_t i = 0; i < graph->labels.count; i++) {
        dx_label label = graph->labels.items[i];
        size_t length = strlen(label.text);
        if (length > strlen(longest.text) && strncmp(at, label.text, length) == 0 &&
            !is_word_character(at[length]) && dx_origin_of(analysis, label.symbol) &&
            !parse(analysis, label.text, true))
            longest = label;
    }
    return longest;
}

dx_expr dx_analysis_parse(dx_analysis *analysis, const char *text)
{
    if (!analysis || dx_prepare(analysis) == DX_ERROR_MEMORY)
        return DX_NO_EXPR;
    dx_text plain = {.ctx = dx_analysis_context(analysis)};
    for (const char *at = text; at && *at;) {
        dx_label label =
            at == text || !is_word_character(at[-1]) ? label_at(analysis, at) : (dx_label){0};
        if (label.symbol)
            dx_text_put(&plain, dx_expr_symbol_name(plain.ctx, label.symbol));
        else
            dx_text_append(&plain, at, 1);
        at += label.symbol ? strlen(label.text) : 1;
    }
    dx_expr e = parse(analysis, dx_text_view(&plain), false);
    dx_text_free(&plain);
    return plain.ctx->out_of_memory ? DX_NO_EXPR : e;
}

dx_status dx_analysis_find_dim(dx_analysis *analysis, const char *name, dx_sizes *sizes)
{
    if (!analysis || !name || !sizes || dx_prepare(analysis) == DX_ERROR_MEMORY)
        return analysis && name && sizes ? DX_ERROR_MEMORY : DX_ERROR_ARGUMENT;
    const dx_graph *graph = dx_graph_of(analysis);
    dx_expr dim = find_size(analysis, name);
    for (uint32_t i = 0; !dim && i < graph->labels.count; i++)
        if (strcmp(graph->labels.items[i].text, name) == 0 &&
            dx_origin_of(analysis, graph->labels.items[i].symbol))
            dim = graph->labels.items[i].symbol;
    if (!dim && !(dim = require_size(analysis, name)))
        return graph->ctx->status;
    const dx_unit *unit = unit_of(graph, dim);
    sizes->dim = unit ? unit->dim : dim;
    int64_t *points[] = {&sizes->min, &sizes->opt, &sizes->max};
    for (size_t i = 0; unit && i < DX_COUNT(points); i++) {
        int64_t size = *points[i];
        if (dx_expr_evaluate(graph->ctx, unit->formula, &dim, &size, 1, points[i]) != DX_OK)
            return graph->ctx->status;
    }
    return DX_OK;
}

typedef struct search {
    const dx_analysis *analysis;
    dx_expr found;
} search;

static void note_stray(void *user, dx_expr symbol)
{
    search *s = user;
    if (!s->found && !dx_origin_of(s->analysis, symbol))
        s->found = symbol;
}

/* A symbol that no run could read, or DX_NO_EXPR. */
static dx_expr stray_in(const dx_analysis *analysis, dx_expr e)
{
    search s = {analysis};
    dx_visit_symbols(dx_root_env(dx_analysis_context(analysis)), e, note_stray, &s);
    return s.found;
}

/* The formula must be a*symbol + b. */
static dx_status define_unit(dx_analysis *analysis, dx_expr dim, dx_expr formula, dx_expr symbol)
{
    dx_graph *graph = dx_graph_of(analysis);
    dx_env *root = dx_root_env(graph->ctx);
    dx_expr b = dx_expr_substitute(graph->ctx, formula, &symbol, &(dx_expr){DX_ZERO}, 1),
            a = dx_sub(root,
                       dx_expr_substitute(graph->ctx, formula, &symbol, &(dx_expr){DX_ONE}, 1), b);
    if (!dx_is_small(a) || !dx_is_small(b) || dx_small_value(a) < 1 ||
        dx_add(root, dx_mul(root, a, symbol), b) != formula)
        return dx_fail(graph->ctx, DX_ERROR_ARGUMENT,
                       "'%s' must stand alone on some axis of an input, or as in 32*%s + 1",
                       dx_expr_symbol_name(graph->ctx, symbol),
                       dx_expr_symbol_name(graph->ctx, symbol));
    dx_expr rest = dx_sub(root, dim, b), value = dx_floor_div(root, rest, a);
    if (!dx_vec_push(graph->ctx, graph->units, (dx_unit){symbol, value, dim, formula}))
        return DX_ERROR_MEMORY;
    dx_status status =
        a == DX_ONE ? DX_OK : dx_analysis_assume(analysis, dx_is_zero(root, dx_mod(root, rest, a)));
    return status != DX_OK || dx_small_value(b) <= 0
               ? status
               : dx_analysis_assume(analysis, dx_le(root, b, dim));
}

dx_status dx_analysis_equate(dx_analysis *analysis, dx_expr dim, dx_expr formula)
{
    if (!analysis)
        return DX_ERROR_ARGUMENT;
    const dx_graph *graph = dx_graph_of(analysis);
    if (!dx_check_expr(graph->ctx, dim) || !dx_check_expr(graph->ctx, formula) ||
        dx_prepare(analysis) == DX_ERROR_MEMORY)
        return graph->ctx->status;
    for (uint32_t i = 0; i < graph->units.count; i++)
        formula = dx_expr_substitute(graph->ctx, formula, &graph->units.items[i].symbol,
                                     &graph->units.items[i].value, 1);
    dx_expr stray = stray_in(analysis, formula);
    if (stray)
        return define_unit(analysis, dim, formula, stray);
    bool can_solve = dx_expr_get_kind(graph->ctx, dim) == DX_EXPR_SYMBOL;
    return dim == formula ? DX_OK
           : can_solve    ? dx_analysis_substitute(analysis, dim, formula)
                          : dx_analysis_assume(analysis, dx_expr_equal(graph->ctx, dim, formula));
}

static dx_status equate_input(dx_analysis *analysis, dx_value *input)
{
    dx_context *ctx = dx_analysis_context(analysis);
    const dx_type *type = input->type;
    if (!type || type->is_sequence || type->rank > DX_MAX_RANK)
        return DX_OK;
    dx_expr dims[DX_MAX_RANK];
    bool has_strays = false;
    for (int i = 0; i < type->rank; i++) {
        dims[i] = stray_in(analysis, type->dims[i]) ? DX_NO_EXPR : type->dims[i];
        has_strays |= dims[i] != type->dims[i];
    }
    dx_status status = has_strays ? dx_value_set_type(input, type->dtype, type->rank, dims) : DX_OK;
    for (int i = 0; i < type->rank && status == DX_OK; i++) {
        if (dims[i] == type->dims[i])
            continue;
        const dx_shape *shape = dx_analysis_get(analysis, input);
        status = shape ? dx_analysis_equate(analysis, shape->dims[i], type->dims[i]) : ctx->status;
    }
    return status;
}

dx_status dx_analysis_equate_inputs(dx_analysis *analysis)
{
    dx_status status = dx_prepare(analysis);
    for (uint32_t i = 0; status == DX_OK && i < dx_graph_of(analysis)->top->inputs.count; i++)
        status = equate_input(analysis, dx_graph_of(analysis)->top->inputs.items[i]);
    return status;
}

typedef struct listing {
    dx_analysis *analysis;
    const dx_sizes *sizes;
    size_t count, unlisted;
} listing;

static bool has_size(const listing *l, dx_expr symbol)
{
    for (size_t i = 0; i < l->count; i++)
        if (l->sizes[i].dim == symbol)
            return true;
    return dx_is_small(dx_analysis_simplify(l->analysis, symbol));
}

static void count_unlisted(void *user, dx_expr symbol)
{
    listing *l = user;
    l->unlisted += !has_size(l, symbol);
}

static bool breaks_sizes(const listing *l, dx_expr fact)
{
    dx_trial trial;
    uint32_t facts = dx_stated_fact_count(l->analysis);
    bool is_open = dx_start_trial_at(l->analysis, l->sizes, l->count, &trial) == DX_OK,
         breaks = !is_open;
    for (int point = 0; is_open && point < 3 && !breaks; point++) {
        for (size_t i = 0; i < l->count; i++)
            trial.pins.items[i].size =
                (int64_t[]){l->sizes[i].min, l->sizes[i].opt, l->sizes[i].max}[point];
        if (dx_try_pins(&trial).rejected || dx_env_checkpoint(trial.env) != DX_OK)
            continue;
        breaks = !dx_assume(trial.env, fact) || dx_try_pins(&trial).rejected;
        dx_env_rollback(trial.env);
    }
    dx_end_trial(&trial);
    dx_retract_facts(l->analysis, facts);
    return breaks;
}

dx_status dx_analysis_follow_names(dx_analysis *analysis, const dx_sizes *sizes, size_t count,
                                   size_t max_unlisted)
{
    if (!analysis || (count && !sizes))
        return DX_ERROR_ARGUMENT;
    dx_graph *graph = dx_graph_of(analysis);
    dx_env *root = dx_root_env(graph->ctx);
    for (uint32_t i = 0; i < graph->labels.count && dx_prepare(analysis) == DX_OK; i++) {
        dx_label label = graph->labels.items[i];
        listing l = {analysis, sizes, count};
        dx_expr formula = formula_of(analysis, label);
        dx_visit_symbols(root, formula, count_unlisted, &l);
        if (formula && l.unlisted <= max_unlisted && dx_is_closed(analysis, label.symbol) &&
            !has_size(&l, label.symbol) && !dx_is_substituted(analysis, label.symbol) &&
            !breaks_sizes(&l, dx_eq(root, label.symbol, formula)))
            (void)dx_analysis_substitute(analysis, label.symbol, formula);
    }
    return dx_memory_status(graph->ctx);
}

dx_expr dx_analysis_named_dim(dx_analysis *analysis, size_t index, dx_expr *formula)
{
    const dx_graph *graph = analysis ? dx_graph_of(analysis) : NULL;
    for (uint32_t i = 0; graph && i < graph->labels.count; i++) {
        dx_label label = graph->labels.items[i];
        dx_expr value = dx_is_substituted(analysis, label.symbol) ? formula_of(analysis, label) : 0;
        if (!value ||
            dx_analysis_prove(analysis, dx_expr_equal(graph->ctx, label.symbol, value)) !=
                DX_TRUTH_TRUE ||
            index-- > 0)
            continue;
        if (formula)
            *formula = value;
        return label.symbol;
    }
    return DX_NO_EXPR;
}
