/* Loops: the fixed point of the carried shapes, and the number of trips. */
#include "analysis/notes.h"
#include "infer/carried.h"

enum {
    MAX_PASSES = 16,    /* A value weakens up to five times, and may then weaken others. */
    MAX_PARTS_DEEP = 4, /* Of the ops that join conditions. */
    MAX_UNROLLED = 16   /* A loop this short is followed trip by trip if that may tell more. */
};

/* Exporters write a limit of INT64_MAX for none. No run makes this many trips. */
#define NO_REAL_LIMIT (INT64_C(1) << 60)

typedef struct solver {
    dx_rule *r;
    const dx_loop *loop;
    dx_expr trip;     /* The number of the current one, from 0. */
    dx_expr peeled;   /* How many trips came before number 0. */
    dx_expr runs;     /* The condition that there is a first. */
    dx_expr limit;    /* DX_NO_EXPR if there is none, or it is unknown. */
    int count;        /* Of `carried`, which starts with the condition if the body gets that. */
    int first_output; /* Of carried[0]. */
    dx_carried *carried;
    const dx_shape **inputs;

    /* From the latest pass. */
    dx_scope scope;
    dx_outcome *outputs;
    dx_expr goes_on;
    dx_expr goes_on_only_if; /* If that is unknown, the part of it that is known. */
} solver;

static const dx_shape *with_element(dx_rule *r, const dx_shape *like, dx_expr element)
{
    dx_shape shape = *like;
    dx_expr *kept = dx_trackable_count(like) == 1 ? dx_rule_alloc(r, sizeof *kept) : NULL;
    if (kept)
        *kept = element;
    shape.elements = kept;
    shape.element_count = kept != NULL;
    return dx_keep_shape(r, shape);
}

/* Completes the inputs, once the carried ones are set. */
static void start_trip(solver *s, dx_expr number)
{
    const dx_loop *loop = s->loop;
    if (loop->has_counter)
        s->inputs[0] = with_element(s->r, loop->inputs[0], dx_add(s->r->env, number, s->peeled));
    if (loop->carries_condition)
        s->inputs[loop->has_counter] = with_element(s->r, s->inputs[loop->has_counter], DX_TRUE);
}

static dx_expr condition_of(const dx_shape *shape)
{
    return shape->dtype == DX_BOOL && shape->elements && shape->element_count == 1
               ? shape->elements[0]
               : DX_NO_EXPR;
}

/* What must hold for a condition to be true. Decoders stop at an end token or at a length. */
static dx_expr known_part(const dx_scope *scope, const dx_value *value, int depth)
{
    dx_expr whole = dx_for_outside(scope, condition_of(dx_shape_inside(scope, value)));
    const dx_op *op = value->op;
    if (whole || !depth || value->block != scope->block || !op || op->def->host_rule ||
        value->is_volatile)
        return whole ? whole : DX_TRUE;
    const char *formula = op->def->record.formula ? op->def->record.formula : "";
    uint32_t parts = strcmp(formula, "and(x, y)") == 0 ? 2 : strcmp(formula, "reshape(x)") == 0;
    dx_expr known = DX_TRUE;
    for (uint32_t i = 0; i < parts && i < op->operand_count && op->operands[i]; i++)
        known = dx_and(scope->r->env, known, known_part(scope, op->operands[i], depth - 1));
    return known;
}

/* Infers the body for any one trip. Returns whether that has weakened a hypothesis. */
static bool pass(solver *s)
{
    dx_rule *r = s->r;
    const dx_block *body = s->loop->body;
    int first_input = s->loop->has_counter;
    for (int i = 0; i < s->count; i++)
        s->inputs[first_input + i] = dx_carried_shape(r, &s->carried[i]);
    start_trip(s, s->trip);

    dx_scope *scope = &s->scope;
    *scope = dx_enter_block(r, body, s->runs, s->inputs);
    dx_assume_inside(scope, dx_le(r->env, DX_ZERO, s->trip));
    dx_assume_inside(scope, dx_lt(r->env, s->trip, s->limit));
    for (int i = 0; i < s->count; i++)
        dx_bound_carried(scope, &s->carried[i], body->inputs.items[first_input + i]);
    bool changed = false;
    for (int i = 0, count = dx_run_block(scope) ? s->count : 0; i < count; i++)
        changed |=
            dx_widen_carried(scope, &s->carried[i],
                             dx_shape_inside(scope, body->outputs.items[s->first_output + i]));
    s->outputs = scope->runs && !changed ? dx_block_outcomes(scope) : NULL;
    s->goes_on = s->outputs && s->loop->has_condition ? condition_of(s->outputs[0].shape) : DX_TRUE;
    s->goes_on_only_if =
        s->goes_on ? DX_NO_EXPR : known_part(scope, body->outputs.items[0], MAX_PARTS_DEEP);
    if (dx_leave_block(scope))
        return changed;
    s->outputs = NULL;
    return false;
}

/* False if the body cannot run. */
static bool find_fixed_point(solver *s)
{
    const dx_loop *loop = s->loop;
    for (int i = 0; i < s->count; i++) {
        const dx_shape *start = loop->inputs[loop->has_counter + i];
        if (i == 0 && loop->carries_condition)
            start = with_element(s->r, start, DX_NO_EXPR);
        s->carried[i] = dx_new_carried(s->r, start, s->trip);
    }
    int passes = 0;
    do {
        bool gives_up = ++passes >= MAX_PASSES || !dx_may_repeat_blocks(s->r);
        for (int i = 0; gives_up && i < s->count; i++)
            dx_forget_carried(&s->carried[i]);
    } while (pass(s));
    return s->outputs != NULL;
}

static bool is_exact(const solver *s)
{
    bool exact = true;
    for (int i = 0; i < s->count; i++)
        exact &= dx_is_exact(&s->carried[i]);
    return exact;
}

/* How much `e` falls with each trip, if that is the same for all. */
static dx_expr fall_per_trip(solver *s, dx_expr e)
{
    dx_env *env = s->r->env;
    dx_expr next = dx_expr_at(s->r, e, s->trip, dx_add(env, s->trip, DX_ONE));
    return dx_expr_at(s->r, dx_sub(env, dx_simplify(env, e), next), s->trip, DX_NO_EXPR);
}

/* `count` if the condition holds. Otherwise only the limit ends the loop, and without one the run
 * does not succeed. */
static dx_expr stop_if(dx_env *env, dx_expr condition, dx_expr count, dx_expr limit)
{
    if (limit == DX_TRUE)
        return condition == DX_FALSE ? DX_TRUE : count;
    return dx_select(env, condition, dx_min(env, count, limit), limit);
}

/* The trips of a loop that has started, and goes on while the condition holds. As a limit and as
 * the answer, DX_TRUE is endless. */
static dx_expr trips_while(solver *s, dx_expr condition, dx_expr limit)
{
    dx_env *env = s->r->env;
    dx_context *ctx = s->loop->body->graph->ctx;
    if (!condition || dx_expr_at(s->r, condition, s->trip, DX_NO_EXPR))
        return condition ? stop_if(env, dx_not(env, condition), DX_ONE, limit) : DX_NO_EXPR;
    dx_expr_kind kind = dx_expr_get_kind(ctx, condition);
    if (kind == DX_EXPR_AND) {
        /* No one part has to end the loop, so each is counted against a limit. */
        dx_expr trips = limit == DX_TRUE ? dx_int(env, INT64_MAX) : limit;
        for (size_t i = 0; i < dx_expr_operand_count(ctx, condition); i++)
            trips = trips ? trips_while(s, dx_expr_operand(ctx, condition, i), trips) : trips;
        return trips;
    }
    dx_expr tested = dx_expr_operand(ctx, condition, 0);
    bool is_inequality = kind == DX_EXPR_NOT && dx_expr_get_kind(ctx, tested) == DX_EXPR_IS_ZERO;
    if (!is_inequality && kind != DX_EXPR_IS_NONNEGATIVE)
        return DX_NO_EXPR;
    tested = is_inequality ? dx_expr_operand(ctx, tested, 0) : tested;
    dx_expr first = dx_expr_at(s->r, tested, s->trip, DX_ZERO), fall = fall_per_trip(s, tested);
    if (is_inequality && (fall == DX_ONE || fall == DX_MINUS_ONE)) {
        dx_expr last = dx_mul(env, first, fall);
        return stop_if(env, dx_is_nonnegative(env, last), dx_add(env, last, DX_ONE), limit);
    }
    if (is_inequality || !fall || !dx_at_least(env, fall, 1))
        return DX_NO_EXPR;
    dx_expr unlimited = dx_add(env, dx_floor_div(env, first, fall), DX_SMALL(2));
    return stop_if(env, DX_TRUE, dx_max(env, unlimited, DX_ONE), limit);
}

static dx_expr exact_trips(solver *s)
{
    dx_env *env = s->r->env;
    if (s->loop->has_limit && !s->loop->limit)
        return DX_NO_EXPR;
    dx_expr trips = trips_while(s, s->goes_on, s->limit ? s->limit : DX_TRUE);
    return trips == DX_TRUE
               ? DX_NO_EXPR
               : dx_select(env, s->runs, dx_simplify_given(env, s->runs, trips), DX_ZERO);
}

/* The trips by way of a fresh symbol, if there is a dim that a run can read them from. */
static dx_expr fresh_trips(solver *s)
{
    dx_rule *r = s->r;
    const dx_loop *loop = s->loop;
    dx_expr trips =
        loop->stacks_outputs ? dx_fresh_size(r, loop->carried_count, 0, DX_NO_EXPR) : DX_NO_EXPR;
    trips = dx_sub(r->env, trips, s->peeled);
    for (int i = 0; !trips && i < loop->carried_count; i++) {
        const dx_carried *c = &s->carried[loop->carries_condition + i];
        for (int axis = 0; !trips && axis < c->frame.rank; axis++) {
            dx_course course = c->courses[axis];
            int position = c->frame.kind == DX_SHAPE_SEQUENCE ? -1 : axis;
            if (course.kind == DX_STEPS && fall_per_trip(s, course.value) == DX_MINUS_ONE)
                trips = dx_sub(r->env, dx_fresh_size(r, i, position, DX_NO_EXPR), course.start);
        }
    }
    dx_define(r, dx_le(r->env, DX_SMALL(s->runs == DX_TRUE), trips));
    dx_define(r, dx_le(r->env, trips, dx_max(r->env, s->limit, DX_ZERO)));
    /* The unknown part may end a loop that the known part never would, so it has a limit. */
    dx_expr endless = dx_int(r->env, INT64_MAX);
    dx_expr most = trips ? trips_while(s, s->goes_on_only_if, endless) : DX_NO_EXPR;
    if (most != endless)
        dx_define(r, dx_le(r->env, trips, dx_max(r->env, most, DX_ZERO)));
    return trips;
}

/* The values inside must be left as they are on any trip, not on the latest one inferred. */
static void restore_body(solver *s)
{
    for (int passes = 1; pass(s); passes++)
        for (int i = 0; passes >= 2 && i < s->count; i++)
            dx_forget_carried(&s->carried[i]);
}

/* Follows each trip with the shapes that it really gets. */
static void unroll(solver *s, int trips, dx_outcome *carried)
{
    const dx_loop *loop = s->loop;
    memcpy(s->inputs, loop->inputs, loop->body->inputs.count * sizeof(dx_shape *));
    const dx_outcome *outputs = NULL;
    for (int trip = 0; trip < trips; trip++) {
        start_trip(s, DX_SMALL(trip));
        outputs = dx_may_repeat_blocks(s->r) ? dx_infer_block(s->r, loop->body, DX_TRUE, s->inputs)
                                             : NULL;
        if (!outputs)
            break;
        for (int i = 0; i < s->count; i++)
            s->inputs[loop->has_counter + i] = outputs[s->first_output + i].shape;
    }
    if (outputs)
        memcpy(carried, outputs + loop->has_condition,
               (size_t)loop->carried_count * sizeof *carried);
    restore_body(s);
}

static bool is_same_on_all_trips(solver *s, const dx_shape *shape)
{
    for (int i = 0; i < shape->rank; i++)
        if (!shape->dims[i] || !dx_expr_at(s->r, shape->dims[i], s->trip, DX_NO_EXPR))
            return false;
    return shape->rank >= 0;
}

static void conclude(solver *s, dx_loop_result *result)
{
    dx_rule *r = s->r;
    const dx_loop *loop = s->loop;
    dx_expr trips = result->trips, last = dx_sub(r->env, trips, DX_ONE);
    dx_expr runs = s->runs ? s->runs : dx_le(r->env, DX_ONE, trips);
    dx_export_guards(&s->scope, runs, s->trip, dx_simplify_given(r->env, runs, last));
    dx_export_guards(&s->scope, runs, s->trip, DX_ZERO);
    dx_expr is_trip = dx_and(r->env, dx_le(r->env, DX_ZERO, s->trip),
                             trips ? dx_le(r->env, s->trip, last) : DX_TRUE);
    dx_check_exported(&s->scope, runs ? dx_and(r->env, runs, is_trip) : is_trip);

    const dx_outcome *outputs = s->outputs + loop->has_condition;
    for (int i = 0; i < loop->carried_count; i++) {
        dx_outcome after = dx_outcome_at(r, outputs[i], s->trip, last);
        after = dx_join_outcomes(r, runs, &after, &result->carried[i]);
        result->carried[i] =
            dx_carried_after(r, &s->carried[loop->carries_condition + i], trips, after);
    }
    int first_other = loop->has_condition + loop->carried_count;
    result->others = s->outputs + first_other;
    for (int i = first_other; i < (int)loop->body->outputs.count; i++) {
        if (!is_same_on_all_trips(s, s->outputs[i].shape))
            dx_leave_unchecked(r, "stacks outputs whose sizes may differ between trips");
        s->outputs[i] = dx_outcome_at(r, s->outputs[i], s->trip, DX_ZERO);
    }
}

static solver new_solver(dx_rule *r, const dx_loop *loop)
{
    solver s = {.r = r,
                .loop = loop,
                .trip = dx_trip_symbol(r, loop->has_counter ? loop->body->inputs.items[0] : NULL),
                .peeled = DX_ZERO,
                .runs = loop->enters,
                .count = loop->carries_condition + loop->carried_count,
                .first_output = loop->has_condition && !loop->carries_condition};
    if (loop->has_limit) {
        s.runs = dx_and(r->env, loop->enters, dx_le(r->env, DX_ONE, loop->limit));
        s.limit = dx_interval_of(r->env, loop->limit).lo < NO_REAL_LIMIT ? loop->limit : DX_NO_EXPR;
    }
    size_t size = loop->body->inputs.count * sizeof(dx_shape *);
    s.carried = dx_rule_alloc(r, (size_t)s.count * sizeof *s.carried);
    s.inputs = dx_rule_alloc(r, size);
    if (s.inputs)
        memcpy(s.inputs, loop->inputs, size);
    return s;
}

/* As if there were no trips. */
static dx_loop_result initial_result(dx_rule *r, const dx_loop *loop)
{
    dx_loop_result result = {
        .trips = DX_ZERO,
        .carried = dx_rule_alloc(r, (size_t)loop->carried_count * sizeof *result.carried)};
    for (int i = 0; result.carried && i < loop->carried_count; i++)
        result.carried[i] =
            dx_outcome_of(loop->inputs[loop->has_counter + loop->carries_condition + i]);
    return result;
}

/* False if the body cannot run. Sets the number of trips if it follows from sizes. */
static bool solve(solver *s, dx_expr *trips)
{
    bool runs = !s->r->stopped && find_fixed_point(s);
    *trips = runs ? exact_trips(s) : DX_NO_EXPR;
    dx_expr bound = dx_simplify_given(s->r->env, s->runs, *trips);
    if (!*trips || bound == s->limit || is_exact(s) || !dx_may_repeat_blocks(s->r))
        return runs;
    /* The body could not know where its own condition stops it. */
    s->limit = bound;
    return find_fixed_point(s);
}

static int unknown_dim_count(const solver *s)
{
    int count = 0;
    for (int i = s->loop->carries_condition; i < s->count; i++)
        count += dx_unknown_dim_count(&s->carried[i]);
    return count;
}

/* The loop that is left after the first trip. Its body is NULL if that cannot run. */
static dx_loop after_first_trip(solver *s)
{
    dx_rule *r = s->r;
    dx_loop rest = *s->loop;
    size_t size = rest.body->inputs.count * sizeof(dx_shape *);
    memcpy(s->inputs, rest.inputs, size);
    start_trip(s, DX_ZERO);
    const dx_outcome *outputs = dx_infer_block(r, rest.body, s->runs, s->inputs);
    const dx_shape **inputs = dx_rule_alloc(r, size);
    if (!outputs || !inputs)
        return (dx_loop){0};
    rest.inputs = memcpy(inputs, rest.inputs, size);
    for (int i = 0; i < s->count; i++)
        inputs[rest.has_counter + i] = outputs[s->first_output + i].shape;
    rest.enters =
        dx_and(r->env, s->runs, rest.has_condition ? condition_of(outputs[0].shape) : DX_TRUE);
    rest.limit = dx_sub(r->env, rest.limit, DX_ONE);
    return rest;
}

/* A first trip is often unlike the others: it takes a whole prompt, or gives a placeholder its
 * rank. Solves the others apart. The trips are unknown unless that tells more. */
static dx_loop_result peel(solver *s)
{
    dx_rule *r = s->r;
    dx_loop rest = after_first_trip(s);
    if (!rest.body)
        return (dx_loop_result){0};
    solver later = new_solver(r, &rest);
    later.peeled = DX_ONE;
    dx_loop_result result = initial_result(r, &rest);
    dx_expr trips;
    if (!solve(&later, &trips) || unknown_dim_count(&later) >= unknown_dim_count(s))
        return (dx_loop_result){0};
    result.trips = trips || s->runs != DX_TRUE ? trips : fresh_trips(&later);
    if (result.trips)
        conclude(&later, &result);
    result.trips = dx_select(r->env, s->runs, dx_add(r->env, result.trips, DX_ONE), DX_ZERO);
    return result;
}

dx_loop_result dx_infer_loop(dx_rule *r, const dx_loop *loop)
{
    solver s = new_solver(r, loop);
    dx_loop_result result = initial_result(r, loop), peeled = {0};
    dx_expr trips;
    bool runs = solve(&s, &trips);
    bool is_short = dx_is_small(trips) && dx_small_value(trips) <= MAX_UNROLLED;
    if (runs && !is_short && s.runs && unknown_dim_count(&s) && dx_may_repeat_blocks(r)) {
        peeled = peel(&s);
        restore_body(&s);
        runs = s.outputs != NULL;
    }
    if (!runs)
        dx_note_trips(r, (dx_trips){DX_ZERO, s.trip});
    if (!runs || r->stopped)
        return r->stopped ? (dx_loop_result){0} : result;
    for (int i = 0; peeled.trips && i < loop->carried_count; i++)
        peeled.carried[i] = dx_join_outcomes(r, s.runs, &peeled.carried[i], &result.carried[i]);
    result.trips = trips ? trips : peeled.trips ? peeled.trips : fresh_trips(&s);
    dx_note_trips(r, (dx_trips){result.trips, s.trip});
    conclude(&s, &result);
    if (peeled.trips)
        result.carried = peeled.carried;
    else if (is_short && !is_exact(&s) && dx_may_repeat_blocks(r))
        unroll(&s, dx_small_value(trips), result.carried);
    return r->stopped ? (dx_loop_result){0} : result;
}
