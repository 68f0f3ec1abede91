/* Requirements and assumptions, and the account of one that cannot be met. */
#include "analysis/state.h"

#include <stdarg.h>
#include <stdio.h>

static bool record_guard(dx_analysis *analysis, dx_guard guard, dx_expr condition)
{
    dx_env *env = analysis->env;
    if (!condition || condition == DX_TRUE)
        return true;
    /* Before assuming it: afterwards it would read "True". */
    guard.condition = dx_present(env, condition);
    guard.reason.a = dx_present(env, guard.reason.a);
    guard.reason.b = dx_present(env, guard.reason.b);
    guard.position = analysis->journal.count;
    if (!dx_learn_fact(analysis, condition))
        return false;
    (void)dx_vec_push(analysis->ctx, analysis->guards, guard);
    return true;
}

/* A case that the condition forces is a guard of its own. It is the plainer statement, and the one
 * that takes the choice out of later sizes. */
bool dx_add_guard(dx_analysis *analysis, dx_guard guard)
{
    enum {
        MAX_FORCED = 4 /* One for each axis of a video, and one to spare. */
    };
    dx_env *env = analysis->env;
    dx_expr condition = dx_simplify(env, guard.condition);
    for (int i = 0; i < MAX_FORCED; i++) {
        dx_expr forced = dx_forced_case(env, condition);
        if (!forced)
            break;
        if (!record_guard(analysis, guard, forced))
            return false;
        condition = dx_simplify(env, condition);
    }
    condition = dx_shorten_by_cases(env, condition);
    return record_guard(analysis, guard, dx_without_covered_cases(env, condition));
}

void dx_print_reason(dx_text *out, dx_reason reason, dx_print_fn *print, void *user)
{
    for (const char *at = reason.text; at && *at; at++) {
        if (at[0] == '$' && (at[1] == '1' || at[1] == '2'))
            print(user, out, *++at == '1' ? reason.a : reason.b);
        else
            dx_text_append(out, at, 1);
    }
}

/* The symbols of the sizes that do not fit. */
typedef struct suspects {
    dx_expr symbols[DX_MAX_LIST];
    int count;
    bool mentioned;
} suspects;

static void note_mention(void *user, dx_expr symbol)
{
    suspects *s = user;
    for (int i = 0; i < s->count; i++)
        s->mentioned |= s->symbols[i] == symbol;
}

static void add_suspect(void *user, dx_expr symbol)
{
    suspects *s = user;
    s->mentioned = false;
    note_mention(s, symbol);
    if (!s->mentioned && s->count < DX_MAX_LIST)
        s->symbols[s->count++] = symbol;
}

static void describe_operand(dx_rule *r, dx_text *out, int index)
{
    dx_analysis *analysis = r->analysis;
    const dx_value *value = r->op->operands[index];
    const dx_shape *shape = analysis->values.items[value->id].memo;
    dx_text_format(out, "\n  operand %d, ", index);
    dx_put_value_label(out, value);
    dx_text_put(out, ", is ");
    dx_print_shape(analysis, out, shape);
    dx_text_put(out, value->op ? " from " : value->constant ? ", a constant" : ", an input");
    if (value->op)
        dx_put_op_label(out, value->op);
}

static bool fixes_a_symbol(dx_context *ctx, dx_expr condition)
{
    if (dx_expr_get_kind(ctx, condition) != DX_EXPR_IS_ZERO)
        return false;
    dx_expr symbol = DX_NO_EXPR, difference = dx_expr_operand(ctx, condition, 0);
    return dx_expr_symbols(ctx, difference, &symbol, 1) == 1 &&
           dx_is_small(dx_sub(dx_root_env(ctx), difference, symbol));
}

/* The latest guards that bear on the failure: those on its symbols, and the equalities that
 * may have replaced a symbol by a number. */
static void describe_facts(dx_rule *r, dx_text *out, suspects *s)
{
    enum {
        MAX_SHOWN = 6
    };
    static const char *const sources[] = {[DX_GUARD_REQUIRED] = "required by ",
                                          [DX_GUARD_ASSUMED] = "assumed for ",
                                          [DX_GUARD_DEFAULT] = "assumed by default",
                                          [DX_GUARD_STATED] = "assumed as asked"};
    dx_analysis *analysis = r->analysis;
    int shown = 0;
    for (uint32_t i = analysis->guards.count; i-- > 0 && shown < MAX_SHOWN;) {
        const dx_guard *guard = &analysis->guards.items[i];
        s->mentioned = fixes_a_symbol(analysis->ctx, guard->condition);
        dx_visit_symbols(r->env, guard->condition, note_mention, s);
        if (!s->mentioned)
            continue;
        shown++;
        dx_text_put(out, "\n  given ");
        dx_print(r->env, out, guard->condition);
        dx_text_format(out, ", %s", sources[guard->kind]);
        if (guard->op)
            dx_put_op_label(out, guard->op);
    }
}

static void report_contradiction(dx_rule *r, const char *problem, dx_reason reason)
{
    enum {
        MAX_OPERANDS_SHOWN = 8
    };
    dx_text message = {.ctx = r->analysis->ctx};
    dx_put_op_label_and_type(&message, r->op);
    dx_text_format(&message, " can never run: %s", problem);
    suspects s = {0};
    dx_visit_symbols(r->env, reason.a, add_suspect, &s);
    dx_visit_symbols(r->env, reason.b, add_suspect, &s);
    for (int i = 0; i < dx_operand_count(r) && i < MAX_OPERANDS_SHOWN; i++)
        if (dx_has_operand(r, i))
            describe_operand(r, &message, i);
    describe_facts(r, &message, &s);
    dx_fail_analysis(r->analysis, DX_ERROR_CONTRADICTION, &message);
    r->analysis->unmet = (dx_guard){.condition = DX_FALSE, .op = r->op, .reason = reason};
    r->stopped = true;
}

void dx_reject(dx_rule *r, const char *format, ...)
{
    r->stopped |= r->is_read_only;
    if (r->stopped)
        return;
    char problem[256];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(problem, sizeof problem, format, arguments);
    va_end(arguments);

    dx_text cause = {.ctx = r->analysis->ctx};
    dx_text_format(&cause, "cannot run: %s", problem);
    const char *kept =
        dx_arena_string(&r->analysis->arena, dx_text_view(&cause), cause.bytes.count);
    dx_text_free(&cause);
    report_contradiction(r, problem, (dx_reason){kept});
}

void dx_require(dx_rule *r, dx_expr condition, dx_reason reason)
{
    if (!condition && !r->stopped)
        dx_leave_unchecked(r, "needs something of a size that is not known");
    if (condition == DX_TRUE || r->stopped ||
        dx_add_guard(r->analysis, (dx_guard){condition, DX_GUARD_REQUIRED, r->op, reason, 0}))
        return;
    dx_text problem = {.ctx = r->analysis->ctx};
    dx_text_put(&problem, "it ");
    dx_print_reason(&problem, reason, dx_print_presented, r->env);
    report_contradiction(r, dx_text_view(&problem), reason);

    dx_text_free(&problem);
}

dx_expr dx_require_equal(dx_rule *r, dx_expr a, dx_expr b)
{
    if (a != b || !a)
        dx_require(r, dx_eq(r->env, a, b), DX_BECAUSE("needs $1 to equal $2", a, b));
    return a && !dx_is_small(b) ? a : b;
}

bool dx_rely_on(dx_rule *r, dx_expr condition, dx_reason reason)
{
    condition = dx_simplify(r->env, condition);
    if (condition == DX_TRUE)
        return true;
    return condition && !r->stopped && !dx_is_refuted(r->env, condition) &&
           dx_add_guard(r->analysis, (dx_guard){condition, DX_GUARD_ASSUMED, r->op, reason, 0});
}

void dx_define(dx_rule *r, dx_expr condition)
{
    if (condition && condition != DX_TRUE && !r->stopped && !dx_learn_fact(r->analysis, condition))
        dx_reject(r, "its result cannot have any size");
}

size_t dx_analysis_guard_count(dx_analysis *analysis)
{
    return dx_prepare(analysis) == DX_OK ? analysis->guards.count : 0;
}

const dx_guard *dx_analysis_guard(dx_analysis *analysis, size_t index)
{
    return index < dx_analysis_guard_count(analysis) ? &analysis->guards.items[index] : NULL;
}

dx_expr dx_guard_condition(const dx_guard *guard)
{
    return guard ? guard->condition : DX_NO_EXPR;
}

dx_guard_kind dx_guard_get_kind(const dx_guard *guard)
{
    return guard ? guard->kind : DX_GUARD_REQUIRED;
}

const dx_op *dx_guard_op(const dx_guard *guard)
{
    return guard ? guard->op : NULL;
}
