/* Ops that rearrange axes. */
#include "infer/shapes.h"

static void remove_at(dx_dims *dims, int index)
{
    dims->at[index] = dims->at[--dims->rank];
}

/* Takes the dims that both have out of both, which keeps products from being multiplied out only
 * to be divided again. Returns them. */
static dx_dims cancel(dx_dims *a, dx_dims *b)
{
    dx_dims shared = {0};
    for (int i = a->rank - 1; i >= 0; i--) {
        int j = 0;
        while (j < b->rank && b->at[j] != a->at[i])
            j++;
        if (j < b->rank && a->at[i]) {
            dx_push(&shared, a->at[i]);
            remove_at(a, i);
            remove_at(b, j);
        }
    }
    return shared;
}

/* Takes out of `target` a pair (size // c, c), and returns its product. */
static dx_expr take_blocks_of(dx_env *env, dx_dims *target, dx_expr size)
{
    for (int i = 0; i < target->rank; i++) {
        dx_expr block = target->at[i];
        dx_expr count = dx_is_small(block) && dx_small_value(block) > 1
                            ? dx_floor_div(env, size, block)
                            : DX_NO_EXPR;
        for (int j = 0; count && j < target->rank; j++) {
            if (j != i && target->at[j] == count) {
                remove_at(target, i > j ? i : j);
                remove_at(target, i > j ? j : i);
                return dx_mul(env, count, block);
            }
        }
    }
    return DX_NO_EXPR;
}

/* [h, w] to [h // 2, 2, w // 2, 2]: no axis can grow, so none may shrink. That is far more useful
 * to know than that the products are equal. */
static void require_whole_blocks(dx_rule *r, dx_dims source, dx_dims target)
{
    dx_dims covered = {0}, sizes = {0}, others = {0};
    for (int i = 0; i < source.rank; i++) {
        dx_expr size = source.at[i];
        dx_expr blocks = dx_is_small(size) ? DX_NO_EXPR : take_blocks_of(r->env, &target, size);
        if (!dx_at_least(r->env, size, 1))
            return;
        dx_push(blocks ? &sizes : &others, size);
        if (blocks)
            dx_push(&covered, blocks);
    }
    dx_expr rest = dx_product(r, others, 0, others.rank);
    if (!sizes.rank || !rest || rest != dx_product(r, target, 0, target.rank))
        return;
    for (int i = 0; i < sizes.rank; i++)
        dx_require(
            r, dx_eq(r->env, sizes.at[i], covered.at[i]),
            DX_BECAUSE("reshapes an axis of $1 into $2 elements", sizes.at[i], covered.at[i]));
}

static void require_same_count(dx_rule *r, dx_dims source, dx_dims target)
{
    dx_dims shared = cancel(&source, &target);
    dx_expr before = dx_product(r, source, 0, source.rank),
            after = dx_product(r, target, 0, target.rank);
    if (before == after)
        return;
    dx_expr empty = dx_is_empty(r, shared), common = dx_product(r, shared, 0, shared.rank);
    if (empty == DX_FALSE)
        require_whole_blocks(r, source, target);
    dx_require(r, dx_or(r->env, empty, dx_eq(r->env, before, after)),
               DX_BECAUSE("reshapes $1 elements into $2", dx_mul(r->env, common, before),
                          dx_mul(r->env, common, after)));
}

/* The dim that makes `others` hold as many elements as `source`. */
static dx_expr remaining_dim(dx_rule *r, dx_dims source, dx_dims others, bool zero_copies)
{
    bool may_have_literal_zero = !zero_copies && dx_is_empty(r, others) != DX_FALSE;
    for (int i = 0; i < others.rank && !may_have_literal_zero; i++)
        dx_require(r, dx_le(r->env, DX_ONE, others.at[i]),
                   DX_BECAUSE("infers a dim beside one of $1", .a = others.at[i]));
    dx_dims shared = cancel(&source, &others);
    /* Beside a literal 0, onnxruntime leaves every 0 out of both products. */
    if (may_have_literal_zero &&
        (dx_is_empty(r, source) != DX_FALSE || dx_is_empty(r, others) != DX_FALSE)) {
        dx_env *env = r->env;
        dx_expr count = dx_product(r, source, 0, source.rank),
                part = dx_product(r, others, 0, others.rank);
        dx_expr divides = dx_is_zero(env, dx_mod(env, count, dx_max(env, part, DX_ONE)));
        dx_require(r, dx_or(env, dx_is_empty(r, shared), divides),
                   DX_BECAUSE("divides $1 into parts of $2", count, part));
        return DX_NO_EXPR;
    }
    return dx_split_evenly(r, dx_product(r, source, 0, source.rank),
                           dx_product(r, others, 0, others.rank));
}

/* What one entry of a target comes to; DX_NO_EXPR also if it is, or may be, -1. */
static dx_expr resolve(dx_rule *r, const dx_shape *x, dx_expr entry, int axis, bool zero_copies,
                       bool has_minus_one)
{
    dx_env *env = r->env;
    if (dx_at_least(env, entry, 1))
        return entry;
    bool is_size = has_minus_one && !dx_is_small(entry);
    dx_require(r, dx_le(env, is_size ? DX_ZERO : DX_MINUS_ONE, entry),
               DX_BECAUSE("reshapes to a size of $1", .a = entry));
    if (!entry || (!is_size && !dx_at_least(env, entry, 0)))
        return DX_NO_EXPR;
    if (!zero_copies)
        return entry;
    if (x->rank < 0 || axis < x->rank)
        return dx_select(env, dx_is_zero(env, entry), x->rank < 0 ? DX_NO_EXPR : x->dims[axis],
                         entry);
    dx_require(r, dx_le(env, DX_ONE, entry),
               DX_BECAUSE("would copy a missing axis for a size of $1", .a = entry));
    return entry;
}

/* For an entry that may be -1, and whose axis has to be of this size. */
static void require_entry_gives(dx_rule *r, const dx_shape *x, dx_expr entry, int axis,
                                bool zero_copies, dx_expr size)
{
    dx_env *env = r->env;
    if (size && entry == DX_MINUS_ONE)
        return;
    dx_expr given = entry;
    if (zero_copies)
        given = dx_select(env, dx_is_zero(env, entry),
                          axis < x->rank ? x->dims[axis] : DX_MINUS_ONE, entry);
    dx_require(r,
               size ? dx_or(env, dx_eq(env, entry, DX_MINUS_ONE), dx_eq(env, given, size)) : size,
               DX_BECAUSE("reshapes to a size of $1 where $2 is left", entry, size));
}

void dx_infer_reshape(dx_rule *r, const dx_shape *x, dx_dims target, bool zero_copies)
{
    dx_dims dims = {0}, known = {0};
    int open = -1, minus_ones = 0;
    for (int i = 0; i < target.rank; i++)
        minus_ones += target.at[i] == DX_MINUS_ONE;
    for (int i = 0; i < target.rank; i++) {
        dx_push(&dims, resolve(r, x, target.at[i], i, zero_copies, minus_ones));
        if (dims.at[i])
            dx_push(&known, dims.at[i]);
        else
            open = i;
    }
    if (minus_ones > 1)
        dx_reject(r, "its target has more than one -1");
    if (x->rank >= 0 && open < 0)
        require_same_count(r, dx_dims_of(x), dims);
    else if (x->rank >= 0 && known.rank == dims.rank - 1 &&
             (minus_ones || dx_is_empty(r, known) == DX_FALSE))
        dims.at[open] = remaining_dim(r, dx_dims_of(x), known, zero_copies);
    if (open >= 0)
        require_entry_gives(r, x, target.at[open], open, zero_copies, dims.at[open]);
    dx_set_result(r, 0, dims);
    dx_keep_elements(r, 0, x);
}

void dx_infer_squeeze(dx_rule *r, const dx_shape *x, dx_dims axes)
{
    if (x->rank < 0)
        dx_give_up(r);
    if (!dx_are_constants(axes)) {
        dx_leave_unchecked(r, DX_UNKNOWN_AXES);
        dx_set_result(r, 0, dx_filled(x->rank - axes.rank, DX_NO_EXPR));
        return;
    }
    uint32_t mask = dx_axis_mask(r, axes, x->rank);
    dx_dims dims = {0};
    for (int i = 0; i < x->rank; i++) {
        dx_expr is_one =
            axes.rank && !(mask >> i & 1) ? DX_FALSE : dx_eq(r->env, x->dims[i], DX_ONE);
        if (axes.rank && mask >> i & 1)
            dx_require(r, is_one, DX_BECAUSE("squeezes an axis of $1", .a = x->dims[i]));
        else if (is_one == DX_FALSE)
            dx_push(&dims, x->dims[i]);
        else if (is_one != DX_TRUE)
            dx_give_up(r); /* The rank differs from run to run. */
    }
    dx_set_result(r, 0, dims);
    dx_keep_elements(r, 0, x);
}

void dx_infer_unsqueeze(dx_rule *r, const dx_shape *x, dx_dims axes)
{
    int rank = x->rank + axes.rank;
    if (x->rank < 0 || rank > DX_MAX_RANK) {
        dx_give_up(r);
        return;
    }
    if (!dx_are_constants(axes)) {
        dx_leave_unchecked(r, DX_UNKNOWN_AXES);
        dx_set_result(r, 0, dx_filled(rank, x->rank ? DX_NO_EXPR : DX_ONE));
        return;
    }
    uint32_t mask = dx_axis_mask(r, axes, rank);
    if (__builtin_popcount(mask) != axes.rank)
        dx_reject(r, "it inserts an axis twice");
    dx_dims dims = {0};
    for (int i = 0, next = 0; i < rank && !r->stopped; i++)
        dx_push(&dims, mask >> i & 1 ? DX_ONE : x->dims[next++]);
    dx_set_result(r, 0, dims);
    dx_keep_elements(r, 0, x);
}

void dx_infer_transpose(dx_rule *r, const dx_shape *x, dx_dims permutation)
{
    int rank = permutation.rank ? permutation.rank : x->rank;
    if (rank < 0 || rank > DX_MAX_RANK)
        dx_give_up(r);
    else if (permutation.rank && ((x->rank >= 0 && x->rank != rank) ||
                                  __builtin_popcount(dx_axis_mask(r, permutation, rank)) != rank))
        dx_reject(r, "its permutation does not fit rank %d", x->rank);

    dx_dims source = dx_dims_of(x), dims = {0};
    dx_view dense = x->elements ? dx_dense_view(x) : (dx_view){0}, view = {0};
    for (int i = 0; i < rank && !r->stopped; i++) {
        int from =
            permutation.rank ? dx_axis(r, dx_constant(r, permutation.at[i]), rank) : rank - 1 - i;
        dx_push(&dims, source.at[from]);
        view.strides[i] = dense.strides[from];
        if (r->motion) {
            r->motion->is_set = true;
            r->motion->from[i] = (uint8_t)from;
        }
    }
    dx_set_result(r, 0, dims);
    dx_copy_view(r, 0, x, view);
    dx_keep_extrema(r, 0, x);
}
