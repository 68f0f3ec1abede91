/* Carrying free dims through a reshape.
 *
 * Each axis is a product of factors, in row-major order. A reshape regroups them, and the source's
 * sizes show how. It can cut a fixed factor in two, but nothing shows how it cuts a free one. */
#include "passes/dynamic/dynamic.h"

typedef struct factor {
    dx_expr source, size;
} factor;

typedef struct dx_factors {
    int count;
    factor at[DX_MAX_LIST];
} dx_factors;

/* Stands for a size that reshapes have merged in more than one order. */
static const dx_factors disputed;

static bool is_fixed(factor f)
{
    return f.source == f.size;
}

static bool append(dx_dynamic *d, dx_factors *list, factor f)
{
    factor *last = list->count ? &list->at[list->count - 1] : NULL;
    if (f.size == DX_ONE)
        return true;
    if (last && is_fixed(*last) && is_fixed(f))
        last->source = last->size = dx_mul(d->env, last->size, f.size);
    else if (list->count < DX_MAX_LIST)
        list->at[list->count++] = f;
    else
        return false;
    return true;
}

static bool list_factors(dx_dynamic *d, const dx_value *value, dx_factors *list)
{
    dx_dims source = dx_source_dims(d, value), dims = dx_freed_dims(d, value);
    bool fits = true;
    for (int axis = 0; axis < source.rank; axis++) {
        const dx_factors *merged = dx_class_of(d, value, axis)->factors;
        merged = merged ? merged : *dx_memo(d, DX_MEMO_FACTORS, &dims.at[axis], 1);
        if (!merged || !merged->count || source.at[axis] == dims.at[axis])
            fits &= append(d, list, (factor){source.at[axis], dims.at[axis]});
        else
            for (int i = 0; i < merged->count; i++)
                fits &= append(d, list, merged->at[i]);
    }
    return fits;
}

static void remember(dx_dynamic *d, int axis, dx_expr size, const dx_factors *factors)
{
    const dx_factors *kept = dx_arena_copy(&d->edit.arena, factors, sizeof *factors);
    dx_axis_class *class = dx_class_of(d, d->edit.op->results, axis);
    class->factors =
        class->factors && memcmp(class->factors, factors, sizeof *factors) != 0 ? &disputed : kept;
    void **known = dx_memo(d, DX_MEMO_FACTORS, &size, 1);
    *known = (void *)(*known && memcmp(*known, factors, sizeof *factors) != 0 ? &disputed : kept);
}

/* Takes factors for an axis that had the size `source`. One that `absorbs` was -1 in the target,
 * and so takes all of a free factor but a fixed part. */
static bool take(dx_dynamic *d, dx_factors *all, int *next, dx_expr source, bool absorbs,
                 dx_factors *taken)
{
    for (dx_expr left = source, other; left != DX_ONE;) {
        factor *f = *next < all->count ? &all->at[*next] : NULL;
        dx_expr quotient = f ? dx_exact_quotient(d, left, f->source) : DX_NO_EXPR;
        if (!f || f->source == DX_ONE)
            return false;
        if (quotient) {
            append(d, taken, *f);
            left = quotient;
            ++*next;
            continue;
        }
        dx_expr rest = dx_exact_quotient(d, f->source, left);
        if (!rest ||
            (!is_fixed(*f) && (!absorbs || dx_find_free_sizes(d, rest, DX_NO_EXPR, &other))))
            return false;
        append(d, taken, (factor){left, is_fixed(*f) ? left : dx_floor_div(d->env, f->size, rest)});
        *f = (factor){rest, rest};
        left = DX_ONE;
    }
    return true;
}

static bool regroup(dx_dynamic *d, dx_dims target, dx_dims *dims)
{
    dx_factors all = {0};
    int next = 0;
    if (!list_factors(d, d->edit.op->operands[0], &all))
        return false;
    for (int axis = 0; axis < dims->rank; axis++) {
        dx_factors taken = {0};
        if (!take(d, &all, &next, dims->at[axis], dx_dim(target, axis) == DX_MINUS_ONE, &taken))
            return false;
        dims->at[axis] = DX_ONE;
        for (int i = 0; i < taken.count; i++)
            dims->at[axis] = dx_mul(d->env, dims->at[axis], taken.at[i].size);
        if (taken.count > 1)
            remember(d, axis, dims->at[axis], &taken);
    }
    return next == all.count;
}

static dx_dims elements_of(const dx_shape *shape)
{
    dx_dims list = {0};
    for (int i = 0; shape && shape->elements && i < shape->element_count; i++)
        dx_push(&list, shape->elements[i]);
    return list;
}

void dx_free_reshape(dx_dynamic *d)
{
    const dx_op *op = d->edit.op;
    bool has_target = dx_reshape_traits(op) & DX_RESHAPE;
    const dx_value *sizes = has_target ? dx_op_operand(op, 1) : NULL;
    dx_dims old_target = elements_of(dx_track(d, sizes)->source),
            target = elements_of(dx_analysis_get(d->edit.analysis, sizes)),
            from = dx_freed_dims(d, op->operands[0]), source = dx_source_dims(d, op->results),
            dims = source;
    bool is_shown = dx_is_ranked(dx_track(d, op->results)->source) && regroup(d, old_target, &dims),
         is_computed = false, is_right = true;
    if (!has_target && (d->axes[op->id].results || dx_reshape_traits(op) & DX_FLATTEN))
        return;
    for (int i = 0; i < dims.rank; i++) {
        dx_expr given = dx_dim(target, i);
        is_computed |= given != dx_dim(old_target, i);
        is_shown &= given == dx_dim(old_target, i) || given == dims.at[i];
        is_right &= given == dims.at[i] || given == DX_MINUS_ONE ||
                    (given == DX_ZERO && dx_dim(from, i) == dims.at[i]);
    }
    if (is_shown && !is_right) {
        dx_notify(d, "gave $d, which stood for $d", source, dims);
        dx_reshape_to(d, from, dims);
    } else if (!is_shown && !is_computed) {
        dx_refuse(d, "turned $d into $d by $v, which does not show what $d turns into",
                  dx_source_dims(d, op->operands[0]), source, sizes ? sizes : op->operands[0],
                  from);
    }
}
