#include "infer/carried.h"

static bool is_sequence(const dx_shape *shape)
{
    return shape->kind == DX_SHAPE_SEQUENCE;
}

static int dim_count(const dx_carried *c)
{
    return c->frame.rank > 0 ? c->frame.rank : 0;
}

static int course_count(const dx_carried *c)
{
    return dim_count(c) + c->frame.element_count;
}

static dx_expr part_of(const dx_shape *shape, int index)
{
    if (index < shape->rank)
        return shape->dims[index];
    index -= shape->rank;
    return shape->elements && index < shape->element_count ? shape->elements[index] : DX_NO_EXPR;
}

static void set_item(dx_rule *r, dx_carried *c, const dx_shape *like, dx_dims dims)
{
    dx_shape item =
        like->rank < 0 ? dx_unknown_tensor(like->dtype) : *dx_new_tensor(r, like->dtype, dims);
    c->frame = dx_uniform_sequence(r, DX_NO_EXPR, &item);
}

void dx_forget_carried(dx_carried *c)
{
    c->frame = dx_unknown_tensor(c->frame.dtype);
}

dx_carried dx_new_carried(dx_rule *r, const dx_shape *start, dx_expr trip)
{
    dx_carried c = {.trip = trip, .frame = dx_unknown_tensor(start->dtype)};
    if (is_sequence(start)) {
        set_item(r, &c, start->items[0], dx_dims_of(start->items[0]));
    } else {
        c.frame.rank = start->rank;
        c.frame.element_count = start->elements ? start->element_count : 0;
    }
    c.courses = dx_rule_alloc(r, (size_t)course_count(&c) * sizeof *c.courses);
    if (!c.courses || start->presence != DX_PRESENT)
        dx_forget_carried(&c);
    for (int i = 0; c.courses && i < course_count(&c); i++) {
        dx_expr e = part_of(start, i);
        c.courses[i] = (dx_course){e ? DX_STAYS : DX_WANDERS, e, e, DX_NO_EXPR};
    }
    return c;
}

/* The frame with these dims and elements. */
static const dx_shape *filled(dx_rule *r, const dx_carried *c, dx_shape shape, const dx_expr *parts)
{
    shape.dims = parts;
    if (c->frame.element_count && dx_trackable_count(&shape) == c->frame.element_count) {
        shape.elements = parts + dim_count(c);
        shape.element_count = c->frame.element_count;
    }
    return dx_keep_shape(r, shape);
}

const dx_shape *dx_carried_shape(dx_rule *r, const dx_carried *c)
{
    dx_expr *parts = dx_rule_alloc(r, (size_t)course_count(c) * sizeof *parts);
    if (!parts)
        return &dx_absent_shape;
    for (int i = 0; i < course_count(c); i++)
        parts[i] = c->courses[i].value;
    return filled(r, c, c->frame, parts);
}

void dx_bound_carried(dx_scope *scope, const dx_carried *c, const dx_value *input)
{
    dx_env *env = scope->r->env;
    for (int i = 0; scope->runs && i < dim_count(c); i++) {
        const dx_shape *shape = dx_shape_inside(scope, input);
        dx_expr size = i < shape->rank ? shape->dims[i] : DX_NO_EXPR;
        if (c->courses[i].kind == DX_RISES)
            dx_assume_inside(scope, dx_le(env, c->courses[i].start, size));
        else if (c->courses[i].kind == DX_FALLS)
            dx_assume_inside(scope, dx_le(env, size, c->courses[i].start));
    }
}

static bool are_equal(dx_env *env, dx_expr a, dx_expr b)
{
    return a && b && dx_eq(env, dx_simplify(env, a), dx_simplify(env, b)) == DX_TRUE;
}

static bool are_equal_given(dx_env *env, dx_expr condition, dx_expr a, dx_expr b)
{
    if (dx_env_checkpoint(env) != DX_OK)
        return false;
    bool equal = !dx_assume(env, condition) || are_equal(env, a, b);
    dx_env_rollback(env);
    return equal;
}

/* Whether a trip that starts on this course ends on it. */
static bool holds(dx_rule *r, dx_expr trip, dx_course course, dx_expr output)
{
    dx_env *env = r->env;
    dx_expr next = dx_expr_at(r, course.value, trip, dx_add(env, trip, DX_ONE));
    dx_expr start = dx_simplify(env, course.start);
    switch (course.kind) {
    case DX_STAYS:
    case DX_STEPS:
        return are_equal(env, next, output);
    case DX_SETTLES:
        return are_equal_given(env, dx_eq(env, trip, DX_ZERO), next, output) &&
               are_equal_given(env, dx_le(env, DX_ONE, trip), next, output);
    case DX_RISES:
        return output && dx_proves_le(env, start, output);
    case DX_FALLS:
        return output && dx_proves_le(env, output, start);
    default:
        return true;
    }
}

/* The next course that is worth a pass. */
static dx_course weaker(const dx_scope *scope, dx_expr trip, dx_course course, dx_expr output)
{
    dx_rule *r = scope->r;
    dx_context *ctx = scope->block->graph->ctx;
    dx_env *env = r->env,
           *root = dx_root_env(ctx); /* A course must not rest on the body's facts. */
    if (course.kind == DX_STAYS) {
        course.first_output = dx_for_outside(scope, output);
        dx_expr step = dx_for_outside(scope, dx_sub(env, output, dx_simplify(env, course.start)));
        step = dx_expr_at(r, step, trip, DX_NO_EXPR);
        course.kind = DX_STEPS;
        course.value = dx_add(root, course.start, dx_mul(root, trip, step));
        if (course.value)
            return course;
    }
    if (course.kind == DX_STEPS && course.first_output) {
        dx_expr before = dx_sub(root, trip, DX_ONE);
        course.kind = DX_SETTLES;
        course.value = dx_select(root, dx_eq(root, trip, DX_ZERO), course.start,
                                 dx_expr_substitute(ctx, course.first_output, &trip, &before, 1));
        return course;
    }
    course.value = DX_NO_EXPR;
    do
        course.kind = course.kind < DX_RISES ? DX_RISES : course.kind + 1;
    while (!holds(r, trip, course, output));
    return course;
}

static bool widen_item(const dx_scope *scope, dx_carried *c, const dx_shape *output)
{
    dx_rule *r = scope->r;
    const dx_shape *held = c->frame.items[0], *seen = output->items[0];
    if (output->dims[0] == DX_ZERO)
        return false;
    dx_dims dims = dx_dims_of(seen);
    if (c->courses[0].value == DX_ZERO) {
        /* Anything is true of the items of an empty sequence. */
        for (int i = 0; i < dims.rank; i++)
            dims.at[i] = dx_expr_at(r, dx_for_outside(scope, dims.at[i]), c->trip, DX_NO_EXPR);
        set_item(r, c, seen, dims);
        return true;
    }
    if (held->rank < 0)
        return false;
    bool changed = held->rank != seen->rank;
    dx_shape unknown = dx_unknown_tensor(held->dtype);
    for (int i = 0; held->rank == seen->rank && i < held->rank; i++) {
        dims.at[i] = are_equal(r->env, held->dims[i], dims.at[i]) ? held->dims[i] : DX_NO_EXPR;
        changed |= dims.at[i] != held->dims[i];
    }
    set_item(r, c, held->rank == seen->rank ? held : &unknown, dims);
    return changed;
}

static bool widen_course(const dx_scope *scope, dx_carried *c, int index, dx_expr output)
{
    dx_course *course = &c->courses[index];
    bool is_dim = index < c->frame.rank, is_number = is_dim || dx_dtype_is_integer(c->frame.dtype);
    if (course->kind == DX_WANDERS ||
        (is_number ? holds(scope->r, c->trip, *course, output) : output == course->value))
        return false;
    *course = is_number ? weaker(scope, c->trip, *course, output) : (dx_course){.kind = DX_WANDERS};
    if (is_dim)
        c->frame.element_count = 0;
    else if (!course->value)
        course->kind = DX_WANDERS; /* An element may have no symbol to bound. */
    return true;
}

bool dx_widen_carried(const dx_scope *scope, dx_carried *c, const dx_shape *output)
{
    if (c->frame.rank < 0)
        return false;
    if (output->presence != DX_PRESENT || output->kind != c->frame.kind ||
        output->rank != c->frame.rank ||
        (c->frame.element_count && output->dtype != c->frame.dtype)) {
        dx_forget_carried(c);
        return true;
    }
    bool changed = is_sequence(output) && widen_item(scope, c, output);
    for (int i = 0; i < course_count(c); i++)
        changed |= widen_course(scope, c, i, part_of(output, i));
    return changed;
}

bool dx_is_exact(const dx_carried *c)
{
    const dx_shape *item = is_sequence(&c->frame) ? c->frame.items[0] : NULL;
    bool exact = c->frame.rank >= 0 && (!item || item->rank >= 0);
    for (int i = 0; i < (dx_dtype_is_integer(c->frame.dtype) ? course_count(c) : dim_count(c)); i++)
        exact &= c->courses[i].value != DX_NO_EXPR;
    for (int i = 0; item && i < item->rank; i++)
        exact &= item->dims[i] != DX_NO_EXPR;
    return exact;
}

int dx_unknown_dim_count(const dx_carried *c)
{
    int count = c->frame.rank < 0 ? DX_MAX_RANK + 1 : 0;
    for (int i = 0; i < dim_count(c); i++)
        count += !c->courses[i].value;
    return count;
}

dx_outcome dx_carried_after(dx_rule *r, const dx_carried *c, dx_expr trips, dx_outcome known)
{
    dx_expr *parts = dx_rule_alloc(r, (size_t)course_count(c) * sizeof *parts);
    if (!parts || c->frame.rank < 0 || known.shape->rank != c->frame.rank)
        return known;
    for (int i = 0; i < course_count(c); i++) {
        dx_course course = c->courses[i];
        dx_expr exact =
            course.kind == DX_STAYS ? course.value : dx_expr_at(r, course.value, c->trip, trips);
        parts[i] = exact ? exact : part_of(known.shape, i);
        if (i < c->frame.rank && course.kind == DX_RISES)
            known.hints[i].least = course.start;
        else if (i < c->frame.rank && course.kind == DX_FALLS)
            known.hints[i].greatest = course.start;
    }
    known.shape = filled(r, c, *known.shape, parts);
    return known;
}
