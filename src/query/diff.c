/* Two graphs are the same if each one's guards imply the other's, their outputs are then equal, and
 * the guards are all that either needs. What is not proved is a doubt, unless a witness is found.
 */
#include "query/diff.h"

#include "analysis/notes.h"
#include "query/box.h"

enum {
    MAX_CHECKS = 24, /* Searches for a witness, and sizes at which both are inferred again. */
    MAX_BOXED = 4    /* Symbols of a condition that is decided size by size. */
};

void dx_add_finding(dx_comparison *c, dx_finding kind)
{
    const char *text =
        dx_arena_string(&c->diff->arena, dx_text_view(&c->text), c->text.bytes.count);
    if (text)
        (void)dx_vec_push(c->ctx, c->diff->findings[kind], text);
    dx_text_clear(&c->text);
}

void dx_put_guard_of(dx_comparison *c, int side, const dx_guard *guard)
{
    dx_text_format(&c->text, "%s%s", c->sides[side].name, guard->op ? "'s " : "");
    if (guard->op)
        dx_put_op_label_and_type(&c->text, guard->op);
    dx_text_put(&c->text, " ");
    if (guard->reason.text)
        dx_print_reason(&c->text, guard->reason, dx_print_presented, dx_root_env(c->ctx));
    else
        dx_text_put(&c->text, "can never run");
}

void dx_put_pair(dx_comparison *c, const char *role, const dx_value *value, const dx_shape *a,
                 const dx_shape *b)
{
    dx_text_format(&c->text, "%s ", role);
    dx_put_value_label(&c->text, value);
    for (int side = 0; side < 2; side++) {
        dx_text_put(&c->text, side ? " and " : " is ");
        dx_print_shape_with(&c->text, side ? b : a, dx_print_presented, dx_root_env(c->ctx));
        dx_text_format(&c->text, " in %s", c->sides[side].name);
    }
}

static void put_expression(dx_comparison *c, dx_expr e)
{
    if (e)
        dx_print(dx_root_env(c->ctx), &c->text, e);
    else
        dx_text_put(&c->text, "?");
}

/* Reading each graph */

static void list_unchecked(dx_comparison *c, int index)
{
    dx_note_list notes = dx_notes_of(c->sides[index].analysis, DX_NOTE_UNCHECKED);
    for (uint32_t i = 0; i < notes.count; i++) {
        dx_put_guard_of(c, index,
                        &(dx_guard){.op = notes.items[i].op, .reason = notes.items[i].reason});
        dx_add_finding(c, DX_FINDING_DOUBT);
    }
    free(notes.items);
}

static void read_side(dx_comparison *c, int index)
{
    dx_side *side = &c->sides[index];
    for (uint32_t i = 0; i < side->fixed.count; i++)
        (void)dx_vec_push(c->ctx, side->guards, side->fixed.items[i]);
    dx_failure failure = dx_failure_of(side->analysis);
    if (failure.status) {
        failure.unmet.condition = DX_FALSE;
        failure.unmet.kind = DX_GUARD_REQUIRED;
        (void)dx_vec_push(c->ctx, side->guards, failure.unmet);
        dx_text_format(&c->text, "%s can never run", side->name);
        dx_add_finding(c, DX_FINDING_DOUBT);
        return;
    }
    dx_guard_span guards = dx_guards_of(side->analysis);
    for (uint32_t i = 0; i < guards.count; i++) {
        dx_guard guard = guards.items[i];
        /* An op that needs something of other sizes is among the unchecked. */
        if (guard.kind > DX_GUARD_ASSUMED || !dx_is_closed(side->analysis, guard.condition))
            continue;
        guard.condition = dx_in_shared_symbols(c, index, guard.condition);
        (void)dx_vec_push(c->ctx, side->guards, guard);
    }
    for (uint32_t i = 0; i < side->top->outputs.count; i++)
        (void)dx_vec_push(c->ctx, side->outputs,
                          dx_analysis_get(side->analysis, side->top->outputs.items[i]));
    list_unchecked(c, index);
}

static void list_assumption(dx_comparison *c, dx_env *env, dx_expr condition)
{
    if (dx_env_prove(env, condition) == DX_TRUTH_TRUE)
        return;
    put_expression(c, condition);
    dx_add_finding(c, DX_FINDING_ASSUMPTION);
    (void)dx_assume(env, condition);
}

/* What is taken as given of the first graph is of the second too. */
static dx_status infer_both(dx_comparison *c, dx_env *env)
{
    dx_status status = DX_OK;
    for (int index = 0; index < 2 && status == DX_OK; index++) {
        dx_analysis *analysis = c->sides[index].analysis;
        status = dx_analysis_infer_all(analysis);
        status = status == DX_ERROR_CONTRADICTION ? DX_OK : status;
        for (uint32_t i = 0; status == DX_OK && i < dx_guards_of(analysis).count; i++) {
            dx_guard guard = dx_guards_of(analysis).items[i];
            if (guard.kind <= DX_GUARD_ASSUMED || (index && guard.kind == DX_GUARD_STATED))
                continue;
            list_assumption(c, env, guard.condition);
            if (!index)
                dx_state_fact(c->sides[1].analysis, guard.condition);
        }
    }
    return status;
}

/* What an input's elements lie between, by all the ops that take them as indices. */
static void list_limits(dx_comparison *c, int index, dx_expr (*limits)[2])
{
    const dx_side *side = &c->sides[index];
    dx_env *root = dx_root_env(c->ctx);
    dx_note_list notes = dx_notes_of(side->analysis, DX_NOTE_CONTENTS);
    for (uint32_t i = 0; i < notes.count; i++) {
        dx_expr *limit = limits[notes.items[i].input->id],
                least = dx_in_shared_symbols(c, index, notes.items[i].reason.a),
                greatest = dx_in_shared_symbols(c, index, notes.items[i].reason.b);
        limit[0] = limit[0] ? dx_max(root, limit[0], least) : least;
        limit[1] = limit[1] ? dx_min(root, limit[1], greatest) : greatest;
    }
    free(notes.items);
}

/* A limit is enough for a run, but an element beyond it may never be looked up. */
static void compare_contents(dx_comparison *c)
{
    const dx_block *a = c->sides[0].top, *b = c->sides[1].top;
    dx_expr(*limits[2])[2];
    for (int side = 0; side < 2; side++) {
        limits[side] = dx_arena_zeroed(&c->diff->arena, c->sides[side].top->graph->value_count *
                                                            sizeof *limits[side]);
        if (!limits[side] || dx_failure_of(c->sides[side].analysis).status)
            return;
        list_limits(c, side, limits[side]);
    }
    for (uint32_t i = 0; i < a->inputs.count; i++) {
        const dx_expr *pair[] = {limits[0][a->inputs.items[i]->id],
                                 limits[1][b->inputs.items[c->inputs.items[i]]->id]};
        if (pair[0][0] == pair[1][0] && pair[0][1] == pair[1][1])
            continue;
        dx_text_put(&c->text, "the elements of ");
        dx_put_value_label(&c->text, a->inputs.items[i]);
        for (int side = 0; side < 2; side++) {
            dx_text_put(&c->text, side ? ", and from " : " go from ");
            put_expression(c, pair[side][0]);
            dx_text_put(&c->text, " to ");
            put_expression(c, pair[side][1]);
            dx_text_format(&c->text, " in %s", c->sides[side].name);
        }
        dx_add_finding(c, DX_FINDING_DOUBT);
    }
}

/* Proofs */

static bool holds_in_box(dx_comparison *c, dx_env *env, dx_expr condition)
{
    dx_expr symbols[MAX_BOXED];
    dx_sizes box[MAX_BOXED];
    int64_t point[MAX_BOXED];
    size_t count = dx_expr_symbols(c->ctx, condition, symbols, MAX_BOXED);
    for (size_t i = 0; i < count; i++) {
        dx_range range;
        if (count > MAX_BOXED || dx_env_range(env, symbols[i], &range) != DX_OK || range.min < 0 ||
            range.max > INT32_MAX)
            return false;
        box[i] = (dx_sizes){symbols[i], range.min, range.min, range.max};
    }
    return c->checks_left-- > 0 &&
           dx_holds_throughout(c->ctx, env, condition, box, count, point) == DX_TRUTH_TRUE;
}

static bool proves(dx_comparison *c, dx_env *env, dx_expr condition)
{
    return condition && (dx_env_prove(env, condition) == DX_TRUTH_TRUE ||
                         dx_fails_in_every_case(env, dx_not(env, dx_simplify(env, condition))) ||
                         holds_in_box(c, env, condition));
}

static bool assume_guards(dx_env *env, const dx_side *side)
{
    bool may_run = true;
    for (uint32_t i = 0; i < side->guards.count && may_run; i++)
        may_run = dx_assume(env, side->guards.items[i].condition);
    return may_run;
}

/* Leaves the other side's guards as facts. False if the two have no sizes in common. */
static bool compare_guards(dx_comparison *c, dx_env *env, int index)
{
    const dx_side *other = &c->sides[!index];
    for (uint32_t i = 0; i < other->guards.count; i++) {
        const dx_guard *guard = &other->guards.items[i];
        if (!proves(c, env, guard->condition)) {
            if (dx_seek_witness(c, env, index, dx_not(dx_root_env(c->ctx), guard->condition)))
                return false;
            dx_text_format(&c->text, "%s is not proved to %s ", c->sides[index].name,
                           guard->kind == DX_GUARD_ASSUMED ? "assume" : "need");
            put_expression(c, guard->condition);
            dx_text_put(&c->text, ", where ");
            dx_put_guard_of(c, !index, guard);
            dx_add_finding(c, DX_FINDING_DOUBT);
        }
        if (!dx_assume(env, guard->condition))
            return false;
    }
    return true;
}

/* DX_NO_EXPR unless both follow from the inputs. */
static dx_expr are_equal(dx_comparison *c, const dx_shape *a, const dx_shape *b)
{
    dx_env *root = dx_root_env(c->ctx);
    if (a->kind != b->kind || a->rank < 0 || b->rank < 0 || a->presence || b->presence)
        return DX_NO_EXPR;
    dx_expr all = dx_bool(a->rank == b->rank);
    for (int i = 0; i < a->rank && i < b->rank; i++)
        all =
            dx_is_closed(c->sides[0].analysis, a->dims[i]) &&
                    dx_is_closed(c->sides[1].analysis, b->dims[i])
                ? dx_and(root, all, dx_eq(root, a->dims[i], dx_in_shared_symbols(c, 1, b->dims[i])))
                : DX_NO_EXPR;
    return a->kind == DX_SHAPE_SEQUENCE && all
               ? dx_and(root, all, are_equal(c, a->items[0], b->items[0]))
               : all;
}

/* The conditions are taken before any witness is checked, as that infers the graphs again. */
static void list_equalities(dx_comparison *c, dx_expr_list *equalities)
{
    for (uint32_t i = 0; i < c->sides[0].outputs.count && !c->ctx->out_of_memory; i++) {
        uint32_t place = c->outputs.items[i];
        if (place >= c->sides[1].outputs.count) {
            (void)dx_vec_push(c->ctx, *equalities, DX_TRUE);
            continue;
        }
        const dx_shape *pair[] = {c->sides[0].outputs.items[i], c->sides[1].outputs.items[place]};
        bool are_typed = pair[0]->dtype && pair[1]->dtype,
             differ = are_typed && pair[0]->dtype != pair[1]->dtype;
        if (differ) {
            dx_put_pair(c, "output", c->sides[0].top->outputs.items[i], pair[0], pair[1]);
            dx_add_finding(c, DX_FINDING_DIFFERENCE);
        }
        (void)dx_vec_push(c->ctx, *equalities,
                          differ      ? DX_TRUE
                          : are_typed ? are_equal(c, pair[0], pair[1])
                                      : DX_NO_EXPR);
    }
}

static void compare_outputs(dx_comparison *c, dx_env *env, dx_expr_list equalities)
{
    for (uint32_t i = 0; i < equalities.count; i++) {
        if (proves(c, env, equalities.items[i]))
            continue;
        if (dx_seek_witness(c, env, 1, dx_not(dx_root_env(c->ctx), equalities.items[i])))
            return;
        dx_put_pair(c, "output", c->sides[0].top->outputs.items[i], c->sides[0].outputs.items[i],
                    c->sides[1].outputs.items[c->outputs.items[i]]);
        dx_text_put(&c->text, ", which are not proved equal");
        dx_add_finding(c, DX_FINDING_DOUBT);
    }
}

static void compare_sizes(dx_comparison *c, dx_env *env)
{
    dx_expr_list equalities = {0};
    dx_share_elements(c);
    read_side(c, 0);
    read_side(c, 1);
    compare_contents(c);
    list_equalities(c, &equalities);
    dx_guard_list assumed = dx_failure_of(c->diff->analysis).status
                                ? (dx_guard_list){0}
                                : dx_contract(c->diff->analysis, DX_GUARD_ASSUMED);
    for (uint32_t i = 0; i < assumed.count; i++) {
        put_expression(c, assumed.items[i].condition);
        dx_add_finding(c, DX_FINDING_ASSUMPTION);
    }
    free(assumed.items);
    for (int side = 0; side < 2 && !c->ctx->out_of_memory && dx_env_checkpoint(env) == DX_OK;
         side++) {
        bool may_run = assume_guards(env, &c->sides[side]);
        if (!may_run && c->sides[side].outputs.count) {
            dx_text_format(&c->text, "%s runs at no size that is assumed", c->sides[side].name);
            dx_add_finding(c, DX_FINDING_DOUBT);
        }
        if (may_run && compare_guards(c, env, side) && side) {
            compare_outputs(c, env, equalities);
            if (c->diff->findings[DX_FINDING_DOUBT].count) /* With numbers, rules can tell more. */
                dx_seek_witness(c, env, side, DX_TRUE);
        }
        dx_env_rollback(env);
    }
    free(equalities.items);
}

static dx_status compare(dx_comparison *c)
{
    if (!dx_pair_interfaces(c))
        return dx_memory_status(c->ctx);
    dx_share_dims(c);
    /* A stored shape is in its own file's symbols, and may be stale. */
    dx_premises own[2], premises = dx_set_premises(c->diff->analysis, (dx_premises){0});
    for (int side = 0; side < 2; side++)
        own[side] = dx_set_premises(c->sides[side].analysis,
                                    (dx_premises){premises.allows_empty_inputs, true, true});
    own[0] = premises;
    dx_env *env = dx_env_new(c->ctx);
    dx_status status = env && !c->ctx->out_of_memory ? infer_both(c, env) : DX_ERROR_MEMORY;
    if (status == DX_OK)
        compare_sizes(c, env);
    dx_env_free(env);
    dx_retract_facts(c->sides[1].analysis, 0);
    for (int side = 0; side < 2; side++)
        dx_set_premises(c->sides[side].analysis, own[side]);
    dx_restore_inputs(c);
    return status == DX_OK ? dx_memory_status(c->ctx) : status;
}

static void end_comparison(dx_comparison *c)
{
    for (dx_side *side = c->sides; side < c->sides + 2; side++) {
        free(side->declared.items);
        free(side->fixed.items);
        free(side->guards.items);
        free(side->outputs.items);
    }
    free(c->inputs.items);
    free(c->outputs.items);
    free(c->shapes.items);
    free(c->symbols.items);
    free(c->elements[0].items);
    free(c->elements[1].items);
    dx_text_free(&c->text);
}

dx_diff *dx_diff_graphs(dx_analysis *first, dx_analysis *second, unsigned flags)
{
    dx_context *ctx = first && second ? dx_analysis_context(first) : NULL;
    if (ctx &&
        (first == second || dx_analysis_context(second) != ctx || dx_stated_fact_count(second))) {
        dx_fail(ctx, DX_ERROR_ARGUMENT,
                "a diff needs two graphs of one context, and no facts about the second");
        return NULL;
    }
    dx_diff *diff = ctx ? dx_alloc_zeroed(ctx, 1, sizeof *diff) : NULL;
    if (!diff)
        return NULL;
    *diff = (dx_diff){first, {.ctx = ctx}};
    dx_comparison c = {
        ctx,
        diff,
        {{first, dx_graph_of(first)->top, "A"}, {second, dx_graph_of(second)->top, "B"}},
        .text = {.ctx = ctx},
        .checks_left = MAX_CHECKS,
        .flags = flags};
    dx_status status = compare(&c);
    end_comparison(&c);
    if (status == DX_OK)
        return diff;
    dx_diff_free(diff);
    return NULL;
}

void dx_diff_free(dx_diff *diff)
{
    if (!diff)
        return;
    for (int kind = 0; kind < DX_FINDING_KINDS; kind++)
        free(diff->findings[kind].items);
    free(diff->witness.items);
    dx_arena_free(&diff->arena);
    free(diff);
}

dx_sameness dx_diff_verdict(const dx_diff *diff)
{
    if (diff && diff->findings[DX_FINDING_DIFFERENCE].count)
        return DX_DIFF_DIFFERENT;
    return diff && !diff->findings[DX_FINDING_DOUBT].count ? DX_DIFF_SAME : DX_DIFF_UNKNOWN;
}

const char *dx_diff_finding(const dx_diff *diff, dx_finding kind, size_t index)
{
    return diff && (unsigned)kind < DX_FINDING_KINDS && index < diff->findings[kind].count
               ? diff->findings[kind].items[index]
               : NULL;
}

const dx_shape *dx_diff_witness(const dx_diff *diff, size_t input)
{
    return diff && input < diff->witness.count ? diff->witness.items[input] : NULL;
}

bool dx_diff_takes_witness(const dx_diff *diff, int graph)
{
    return diff && (graph == 0 || graph == 1) && diff->takes_witness[graph];
}
