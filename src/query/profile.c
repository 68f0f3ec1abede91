/* The three points of a profile, and the dims that it does not list. */
#include "query/box.h"
#include "query/check.h"

enum {
    MAX_ROUNDS = 64 /* Of raising a size until all three points take it. */
};

static void add_dim(void *user, dx_expr symbol)
{
    dx_check *c = user;
    for (uint32_t i = 0; i < c->dims.count; i++)
        if (c->dims.items[i].dim == symbol)
            return;
    dx_context *ctx = dx_analysis_context(c->analysis);
    if (dx_vec_push(ctx, c->trial.pins, (dx_pin){symbol, DX_UNPINNED}))
        (void)dx_vec_push(ctx, c->dims, (dx_sizes){symbol, DX_UNPINNED, DX_UNPINNED, DX_UNPINNED});
}

static void add_other_dims(dx_check *c)
{
    const dx_block *top = dx_graph_of(c->analysis)->top;
    for (uint32_t i = 0; i < top->inputs.count; i++) {
        const dx_shape *shape = dx_first_shape(c->analysis, top->inputs.items[i]);
        for (int axis = 0; axis < dx_shape_rank(shape); axis++)
            dx_visit_symbols(c->trial.env, shape->dims[axis], add_dim, c);
    }
}

static void note_shape_tensor(void *user, dx_expr symbol)
{
    dx_check *c = user;
    const dx_origin *origin = dx_origin_of(c->analysis, symbol);
    const dx_block *top = dx_graph_of(c->analysis)->top;
    for (uint32_t i = 0; origin && origin->is_element && i < top->inputs.count; i++)
        c->is_shape_tensor.items[i] |=
            top->inputs.items[i] == origin->value && dx_value_dtype(origin->value) != DX_BOOL;
}

static void find_shape_tensors(dx_check *c)
{
    const dx_graph *graph = dx_graph_of(c->analysis);
    if (!dx_vec_extend(graph->ctx, c->is_shape_tensor, graph->top->inputs.count))
        return;
    for (uint32_t i = 0; i < graph->top->ops.count; i++) {
        const dx_op *op = graph->top->ops.items[i];
        for (uint32_t j = 0; j < op->result_count; j++) {
            const dx_shape *shape = dx_first_shape(c->analysis, &op->results[j]);
            for (int axis = 0; axis < dx_shape_rank(shape); axis++)
                dx_visit_symbols(c->trial.env, shape->dims[axis], note_shape_tensor, c);
        }
    }
}

/* Pins the first `count` dims, and frees the rest. */
static void go_to(dx_check *c, dx_point point, uint32_t count)
{
    for (uint32_t i = 0; i < c->dims.count; i++)
        c->trial.pins.items[i].size =
            i < count ? *dx_size_at(&c->dims.items[i], point) : DX_UNPINNED;
}

static void find_least_sizes(dx_check *c, uint32_t index, int64_t start)
{
    for (dx_point point = DX_AT_MIN; point < DX_POINT_COUNT; point++) {
        go_to(c, point, index);
        *dx_size_at(&c->dims.items[index], point) = dx_next_size(&c->trial, index, start, 1);
    }
}

/* A profile needs min <= opt <= max. If the least sizes are out of order, larger ones may not be.
 */
static bool find_range(dx_check *c, uint32_t index)
{
    const dx_sizes *s = &c->dims.items[index];
    int64_t start = 0;
    for (int round = 0; round < MAX_ROUNDS; round++) {
        find_least_sizes(c, index, start);
        if (s->min == DX_UNPINNED || s->opt == DX_UNPINNED || s->max == DX_UNPINNED)
            return false;
        if (s->min <= s->opt && s->opt <= s->max)
            return true;
        start = s->min > s->opt ? s->min : s->opt;
    }
    return false;
}

bool dx_try_points(dx_check *c)
{
    add_other_dims(c);
    find_shape_tensors(c);
    if (c->trial.pins.count != c->dims.count)
        return false;
    for (c->failing_point = DX_AT_MIN; c->failing_point < DX_POINT_COUNT; c->failing_point++) {
        go_to(c, c->failing_point, c->listed);
        c->rejection = (c->is_exact ? dx_try_pins : dx_try_pins_fully)(&c->trial);
        if (c->rejection.rejected)
            break;
    }
    for (uint32_t i = c->listed; i < c->dims.count && !c->rejection.rejected && !c->irregular_dim;
         i++) {
        if (!find_range(c, i)) {
            c->irregular_dim = c->dims.items[i].dim;
            c->dims.count = i;
        }
    }
    c->trial.pins.count = c->listed;
    return !c->rejection.rejected;
}

/* The contract may fix what is left, such as the values of a shape tensor. */
void dx_apply_point(dx_check *c, dx_point point, dx_expr *list, int count)
{
    dx_env **env = &c->points[point], *root = dx_root_env(dx_analysis_context(c->analysis));
    if (!*env && (*env = dx_given_env(c->analysis))) {
        for (dx_sizes *s = c->dims.items; s && s < c->dims.items + c->dims.count; s++)
            (void)dx_assume(*env, dx_eq(root, s->dim, dx_int(root, *dx_size_at(s, point))));
        for (uint32_t i = 0; i < c->contract.count; i++)
            (void)dx_assume(*env, c->contract.items[i].condition);
    }
    for (int i = 0; *env && i < count; i++)
        list[i] = dx_env_simplify(*env, list[i]);
}

static dx_expr in_range(dx_env *root, dx_expr e, dx_sizes range)
{
    return dx_and(root, dx_le(root, dx_int(root, range.min), e),
                  dx_le(root, e, dx_int(root, range.max)));
}

typedef struct mention {
    const dx_check *check;
    uint32_t index;
    bool is_earlier;
} mention;

static void check_symbol(void *user, dx_expr symbol)
{
    mention *m = user;
    uint32_t i = 0;
    while (i < m->index && m->check->dims.items[i].dim != symbol)
        i++;
    m->is_earlier &= i < m->index;
}

/* What the clause says that the dim equals or is at least, in the dims before it, if that stays
 * within the dim's range. `env` knows those dims. */
static dx_expr formula_in(dx_check *c, dx_env *env, dx_expr clause, uint32_t index,
                          int64_t *scratch)
{
    dx_context *ctx = dx_analysis_context(c->analysis);
    dx_env *root = dx_root_env(ctx);
    dx_sizes range = c->dims.items[index];
    dx_expr_kind kind = dx_expr_get_kind(ctx, clause);
    dx_expr found = DX_NO_EXPR;
    for (size_t i = 0; kind == DX_EXPR_OR && !found && i < dx_expr_operand_count(ctx, clause); i++)
        found = formula_in(c, env, dx_expr_operand(ctx, clause, i), index, scratch);
    for (int i = 0; (kind == DX_EXPR_IS_ZERO || kind == DX_EXPR_IS_NONNEGATIVE) && !found && i < 2;
         i++) {
        dx_expr formula = (i ? dx_add : dx_sub)(root, range.dim, dx_expr_operand(ctx, clause, 0));
        mention m = {c, index, formula && !dx_is_small(formula)};
        dx_visit_symbols(root, formula, check_symbol, &m);
        if (m.is_earlier && dx_holds_throughout(ctx, env, in_range(root, formula, range),
                                                c->dims.items, index, scratch) == DX_TRUTH_TRUE)
            found = formula;
    }
    return found;
}

void dx_state_ranges(dx_check *c)
{
    dx_context *ctx = dx_analysis_context(c->analysis);
    dx_env *env = c->trial.env, *root = dx_root_env(ctx);
    int64_t *scratch = dx_alloc_zeroed(ctx, c->dims.count + 1, sizeof *scratch);
    if (scratch && dx_vec_extend(ctx, c->formulas, c->dims.count) &&
        dx_env_checkpoint(env) == DX_OK) {
        dx_retract_facts(c->analysis, c->trial.stated_facts);
        for (uint32_t i = 0; i < c->dims.count; i++) {
            dx_sizes range = c->dims.items[i];
            dx_expr *formula = &c->formulas.items[i];
            for (uint32_t j = 0;
                 i >= c->listed && range.min < range.max && !*formula && j < c->contract.count; j++)
                *formula = formula_in(c, env, c->contract.items[j].condition, i, scratch);
            dx_expr fact = *formula ? dx_and(root, dx_eq(root, range.dim, *formula),
                                             dx_le(root, DX_ZERO, range.dim))
                                    : in_range(root, range.dim, range);
            (void)dx_assume(env, fact);
            dx_state_fact(c->analysis, fact);
        }
        dx_env_rollback(env);
    }
    free(scratch);
}
