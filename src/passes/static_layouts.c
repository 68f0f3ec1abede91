/* Writing a chain of reshapes and transposes with fewer ops.
 *
 * The chain's result reads its first operand in the order of some nested loops. A reshape keeps
 * those loops. A transpose reorders them, if each of its axes is made of whole loops. So any such
 * chain is at most a reshape, a transpose and a reshape. */
#include "passes/static.h"

enum {
    MAX_CHAIN = 16,
    MAX_LOOPS = 2 * DX_MAX_RANK
};

typedef struct loop {
    int64_t size, stride;
    int axis; /* That it is a part of, once it has been cut to some dims. */
} loop;

/* Outermost first. None has a size of 1. */
typedef struct nest {
    loop at[MAX_LOOPS];
    int count;
} nest;

typedef struct step {
    dx_value *operand;
    dx_array from, to;
    dx_motion motion; /* Set for a transpose. */
} step;

static bool read_step(dx_editor *e, const dx_op *op, step *s)
{
    dx_traits traits = op ? dx_traits_of(op) : 0;
    if (!(traits & (DX_ANY_RESHAPE | DX_MOVES_AXES)) || op->result_count != 1 ||
        !dx_is_of_known_version(op) || dx_has_pinned_result(e, op))
        return false;
    *s = (step){.operand = dx_op_operand(op, 0)};
    if (!dx_read_static(e->analysis, s->operand, &s->from) ||
        !dx_read_static(e->analysis, op->results, &s->to) || !s->to.count ||
        s->from.count != s->to.count)
        return false;
    return traits & DX_ANY_RESHAPE ||
           (op->operand_count == 1 && dx_dry_run_rule(e->analysis, op, &s->motion) &&
            s->motion.is_set && !s->motion.step[0]);
}

static void append_joined(nest *n, loop next)
{
    loop *last = n->count ? &n->at[n->count - 1] : NULL;
    if (last && last->stride == next.size * next.stride)
        *last = (loop){last->size * next.size, next.stride, 0};
    else if (next.size > 1)
        n->at[n->count++] = next;
}

/* Cuts the loops where the axes end. False if one does not divide there. */
static bool cut_to(nest *n, const dx_array *shape)
{
    nest cut = {0};
    int at = 0;
    for (int axis = 0; axis < shape->rank; axis++) {
        for (int64_t left = shape->dims[axis]; left > 1;) {
            loop *next = &n->at[at];
            int64_t size = left < next->size ? left : next->size;
            if (!size || left % size || next->size % size || cut.count == MAX_LOOPS)
                return false;
            next->size /= size;
            left /= size;
            cut.at[cut.count++] = (loop){size, next->stride * next->size, axis};
            at += next->size == 1;
        }
    }
    *n = cut;
    return true;
}

static bool follow(nest *n, const step *s)
{
    nest cut = *n;
    if (!s->motion.is_set)
        return true;
    if (!cut_to(&cut, &s->from))
        return false;
    n->count = 0;
    for (int axis = 0; axis < s->from.rank; axis++)
        for (int i = 0; i < cut.count; i++)
            if (cut.at[i].axis == s->motion.from[axis])
                append_joined(n, cut.at[i]);
    return true;
}

/* A transpose of `from` that gives `to`. */
typedef struct plan {
    dx_array from, to;
    int64_t order[DX_MAX_RANK];
} plan;

/* Axes of size 1 go where `end` has them, if that is possible. */
static bool plan_from(const nest *n, const dx_array *from, const dx_array *end, plan *p)
{
    dx_strides strides = dx_strides_of(from, from->rank);
    int moved[DX_MAX_RANK] = {0}, ones[DX_MAX_RANK], moved_count = 0, one_count = 0;
    for (int axis = 0; axis < from->rank; axis++)
        if (from->dims[axis] == 1)
            ones[one_count++] = axis;
    for (int i = 0; i < n->count; i++) {
        int64_t size = 1;
        for (int axis = 0; axis < from->rank; axis++) {
            if (strides.at[axis] >= n->at[i].stride &&
                strides.at[axis] < n->at[i].stride * n->at[i].size) {
                moved[moved_count++] = axis;
                size *= from->dims[axis];
            }
        }
        if (!moved_count || size != n->at[i].size ||
            strides.at[moved[moved_count - 1]] != n->at[i].stride)
            return false;
    }
    *p = (plan){*from, *from, {0}};
    for (int axis = 0, i = 0, j = 0; axis < from->rank; axis++) {
        bool takes_one =
            i == moved_count || (j < one_count && axis < end->rank && end->dims[axis] == 1);
        p->order[axis] = takes_one ? (j < one_count ? ones[j++] : 0) : moved[i++];
        p->to.dims[axis] = from->dims[p->order[axis]];
    }
    return true;
}

/* The loops as axes in the order in which they lie in memory, after axes of 1 up to `rank`. */
static bool plan_by_loops(const nest *n, const nest *axes, int rank, const dx_array *end, plan *p)
{
    dx_array from = {.rank = rank > axes->count ? rank : axes->count, .count = end->count};
    if (from.rank > DX_MAX_RANK)
        return false;
    for (int axis = 0; axis < from.rank; axis++)
        from.dims[axis] = 1;
    for (int i = 0; i < axes->count; i++) {
        int place = from.rank - axes->count;
        for (int j = 0; j < axes->count; j++)
            place += axes->at[j].stride > axes->at[i].stride;
        from.dims[place] = axes->at[i].size;
    }
    return plan_from(n, &from, end, p);
}

static int cost_of(const plan *p, const dx_array *start, const dx_array *end)
{
    return !dx_have_same_dims(start, &p->from) + 1 + !dx_have_same_dims(&p->to, end);
}

/* False unless it takes fewer ops than `limit`, of a rank that the chain had. */
static bool find_plan(const nest *n, const dx_array *start, const dx_array *end, int limit,
                      int max_rank, plan *best)
{
    plan plans[3];
    nest cut = *n;
    bool exists[] = {plan_from(n, start, end, &plans[0]),
                     cut_to(&cut, end) && plan_by_loops(n, &cut, end->rank, end, &plans[1]),
                     plan_by_loops(n, n, 0, end, &plans[2])},
         is_found = false;
    for (size_t i = 0; i < DX_COUNT(plans); i++) {
        if (exists[i] && plans[i].from.rank <= max_rank && cost_of(&plans[i], start, end) < limit) {
            *best = plans[i];
            limit = cost_of(best, start, end);
            is_found = true;
        }
    }
    return is_found;
}

static dx_value *reshaped(dx_editor *e, dx_value *x, const dx_array *from, const dx_array *to)
{
    return !x || dx_have_same_dims(from, to) ? x : e->build->for_static->reshape(e, x, to);
}

/* The steps are listed from the last back. `limit` is a number of ops that it must stay under. */
static dx_value *rewrite(dx_editor *e, const step *steps, int count, int limit)
{
    const step *first = &steps[count - 1];
    const dx_array *end = &steps->to;
    nest n = {0};
    int max_rank = end->rank;
    append_joined(&n, (loop){end->count, 1, 0});
    for (int i = count - 1; i >= 0; i--) {
        if (!follow(&n, &steps[i]))
            return NULL;
        max_rank = steps[i].from.rank > max_rank ? steps[i].from.rank : max_rank;
    }
    if (n.count <= 1)
        return !dx_have_same_dims(&first->from, end) < limit
                   ? reshaped(e, first->operand, &first->from, end)
                   : NULL;
    plan p;
    if (!find_plan(&n, &first->from, end, limit, max_rank, &p))
        return NULL;
    dx_value *x = reshaped(e, first->operand, &first->from, &p.from);
    return reshaped(e, e->build->for_static->transpose(e, x, p.order, p.from.rank), &p.to, end);
}

void dx_shorten_layout_chain(dx_editor *e)
{
    step steps[MAX_CHAIN];
    int count = 0, own = 0; /* The first `own` steps have no other users. */
    for (const dx_op *op = e->op;
         count < MAX_CHAIN && op && op->block == e->op->block && read_step(e, op, &steps[count]);) {
        own += own == count && (!count || dx_only_user(op->results));
        op = steps[count++].operand->op;
    }
    /* A reshape may as well pass a shared one, since all of that one's users may come to. */
    for (int length = count; length > 0; length--) {
        bool passes = length == 2 && own == 1 && !steps[0].motion.is_set && !steps[1].motion.is_set;
        int limit = length <= own || passes ? length : own;
        dx_value *shorter =
            length > 1 || !dx_is_output(e->op->results) ? rewrite(e, steps, length, limit) : NULL;
        if (shorter) {
            dx_replace(e, e->op->results, shorter);
            return;
        }
    }
}
