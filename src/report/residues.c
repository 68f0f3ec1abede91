/* Conditions for people. One that repeats in its only symbol is written as a set of remainders. */
#include "report/views.h"

enum {
    MAX_PERIOD = 1 << 12,
    MAX_LISTED = 8, /* Remainders. More are written as runs, */
    MAX_RUNS = 6    /* and more of those are no easier to read than the condition. */
};

typedef struct residues {
    dx_expr symbol;
    int period, count;
    bool holds[MAX_PERIOD];
} residues;

/* A shift that moves each quotient in `e` by a whole number. 0 if there is no small one. */
static int64_t likely_period(dx_context *ctx, dx_expr e)
{
    int64_t period = 1, divisor = 1;
    for (size_t i = 0; i < dx_expr_operand_count(ctx, e) && period; i++) {
        int64_t own = likely_period(ctx, dx_expr_operand(ctx, e, i)), multiple = period;
        while (own && multiple % own && multiple <= MAX_PERIOD)
            multiple += period;
        period = own && multiple <= MAX_PERIOD ? multiple : 0;
    }
    if (dx_expr_get_kind(ctx, e) == DX_EXPR_FLOOR_DIV &&
        (!dx_expr_as_int64(ctx, dx_expr_operand(ctx, e, 1), &divisor) || divisor < 1 ||
         divisor > MAX_PERIOD))
        return 0;
    return period * divisor <= MAX_PERIOD ? period * divisor : 0;
}

static bool repeats_every(const residues *r, int period)
{
    return r->period % period == 0 &&
           memcmp(r->holds, r->holds + period, (size_t)(r->period - period) * sizeof(bool)) == 0;
}

/* The period is proved: the shifted condition has the same canonical form. */
static bool find_residues(dx_context *ctx, dx_expr condition, residues *r)
{
    r->period = dx_expr_symbols(ctx, condition, &r->symbol, 1) == 1
                    ? (int)likely_period(ctx, condition)
                    : 0;
    dx_expr shifted =
        r->period > 1 ? dx_add(dx_root_env(ctx), r->symbol, DX_SMALL(r->period)) : DX_NO_EXPR;
    if (!shifted || dx_expr_substitute(ctx, condition, &r->symbol, &shifted, 1) != condition)
        return false;
    for (int64_t size = 0, holds; size < r->period; size++) {
        if (dx_expr_evaluate(ctx, condition, &r->symbol, &size, 1, &holds) != DX_OK)
            return false;
        r->holds[size] = holds;
    }
    int period = 1, runs = 0;
    while (!repeats_every(r, period))
        period++;
    r->period = period;
    r->count = 0;
    for (int i = 0; i < period; i++) {
        r->count += r->holds[i];
        runs += r->holds[i] && (!i || !r->holds[i - 1]);
    }
    return period > 1 && (r->count <= MAX_LISTED || runs <= MAX_RUNS);
}

static void put_residues(dx_report *report, dx_text *out, const residues *r)
{
    bool listed = 2 * r->count <= r->period || (r->count <= MAX_LISTED && r->count < r->period - 1);
    int count = listed ? r->count : r->period - r->count;
    const char *separator = "";
    dx_text_format(out, "%s %% %d ", dx_legend_spell(&report->legend, r->symbol), r->period);
    dx_text_put(out, count == 1 ? (listed ? "== " : "!= ") : listed ? "in {" : "not in {");
    for (int i = 0; i < r->period; i++) {
        int first = i;
        if (r->holds[i] != listed)
            continue;
        while (count > MAX_LISTED && i + 1 < r->period && r->holds[i + 1] == listed)
            i++;
        dx_text_format(out, "%s%d", separator, first);
        if (i > first)
            dx_text_format(out, "..%d", i);
        separator = ", ";
    }
    dx_text_put(out, count == 1 ? "" : "}");
}

static bool is_compound(dx_context *ctx, dx_expr condition)
{
    dx_expr_kind kind = dx_expr_get_kind(ctx, condition);
    return kind == DX_EXPR_AND || kind == DX_EXPR_OR;
}

static bool has_residues(dx_context *ctx, dx_expr condition, residues *scratch)
{
    for (size_t i = 0; is_compound(ctx, condition) && i < dx_expr_operand_count(ctx, condition);
         i++)
        if (has_residues(ctx, dx_expr_operand(ctx, condition, i), scratch))
            return true;
    return find_residues(ctx, condition, scratch);
}

static void put_condition(dx_report *report, dx_text *out, dx_expr condition, residues *r)
{
    dx_context *ctx = report->ctx;
    if (find_residues(ctx, condition, r)) {
        put_residues(report, out, r);
        return;
    }
    if (!has_residues(ctx, condition, r)) {
        dx_legend_print(&report->legend, out, condition);
        return;
    }
    const char *separator = "";
    size_t count = dx_expr_operand_count(ctx, condition);
    for (size_t i = 0; i < 2 * count; i++) { /* The remainders first. */
        dx_expr part = dx_expr_operand(ctx, condition, i % count);
        bool is_periodic = find_residues(ctx, part, r),
             is_nested = !is_periodic && is_compound(ctx, part);
        if (is_periodic != (i < count))
            continue;
        dx_text_format(out, "%s%s", separator, is_nested ? "(" : "");
        put_condition(report, out, part, r);
        dx_text_put(out, is_nested ? ")" : "");
        separator = dx_expr_get_kind(ctx, condition) == DX_EXPR_OR ? " or " : " and ";
    }
}

void dx_put_condition(dx_report *report, dx_text *out, dx_expr condition)
{
    residues r;
    put_condition(report, out, dx_legend_in_units(&report->legend, condition), &r);
}
