/* Writing a symbolic shape with few ops. */
#include "dimexpr/store.h"
#include "passes/fold.h"

enum {
    IMPOSSIBLE = 1 << 20, /* As a cost. */
    WHOLE_SHAPE = 2       /* As a kind of part, beside the two ranks. */
};

/* The same walk first counts the ops that it would add, and then adds them. */
typedef struct builder {
    dx_folder *f;
    int rank, cost;
    bool is_dry;
} builder;

/* Counts `cost` ops, or fails the walk if the dialect has no such op. Returns whether to add them.
 */
static bool spend(builder *b, dx_size_op op, int cost)
{
    dx_editor *e = &b->f->edit;
    b->cost += e->build->size_op(e, op) ? cost : IMPOSSIBLE;
    return !b->is_dry;
}

static dx_value *add_op(builder *b, dx_size_op op, dx_value *const *operands, size_t count)
{
    dx_editor *e = &b->f->edit;
    return spend(b, op, 1) ? dx_emit(e, e->build->size_op(e, op), operands, count) : NULL;
}

static dx_value *add_binary(builder *b, dx_size_op op, dx_value *x, dx_value *y)
{
    return add_op(b, op, (dx_value *[]){x, y}, 2);
}

static dx_value *integers(builder *b, const dx_expr *list, int count)
{
    return b->is_dry ? NULL : dx_fold_integers(b->f, list, count, b->rank);
}

static dx_name *part_named(builder *b, uint32_t kind, uint32_t id)
{
    uint32_t key[] = {kind, id};
    return dx_names_intern(&b->f->parts, &b->f->edit.arena, (const char *)key, sizeof key);
}

static dx_value *read_size(builder *b, const dx_size_source *source)
{
    dx_editor *e = &b->f->edit;
    dx_name *shape = part_named(b, WHOLE_SHAPE, source->tensor->id);
    if (shape && !dx_is_in_sight(e, shape->meaning))
        shape->meaning = add_op(b, DX_SIZE_SHAPE, &source->tensor, 1);
    return spend(b, DX_SIZE_ELEMENT, 1) && shape
               ? e->build->element(e, shape->meaning, source->axis, b->rank)
               : NULL;
}

static dx_value *build(builder *b, dx_expr e);

static dx_value *build_sum(builder *b, dx_expr sum)
{
    dx_env *env = b->f->env;
    dx_expr offset = dx_constant_term(env, sum);
    bool started = offset != DX_ZERO;
    dx_value *total = started ? build(b, offset) : NULL;
    for (int i = 0; i < dx_term_count(env, sum); i++, started = true) {
        dx_term term = dx_term_at(env, sum, i);
        bool subtracts = started && term.coefficient == DX_MINUS_ONE;
        dx_value *part = build(b, term.monomial);
        if (term.coefficient != DX_ONE && !subtracts)
            part = add_binary(b, DX_SIZE_MUL, part, build(b, term.coefficient));
        total = started ? add_binary(b, subtracts ? DX_SIZE_SUB : DX_SIZE_ADD, total, part) : part;
    }
    return total;
}

static bool find_op(dx_env *env, const dx_node *node, dx_size_op *op)
{
    *op = node->kind == DX_EXPR_FLOOR_DIV ? DX_SIZE_DIV
          : node->kind == DX_EXPR_MIN     ? DX_SIZE_MIN
          : node->kind == DX_EXPR_MAX     ? DX_SIZE_MAX
                                          : DX_SIZE_MUL;
    if (*op == DX_SIZE_DIV) /* The op may truncate. */
        return dx_at_least(env, node->operands[0], 0) && dx_at_least(env, node->operands[1], 1);
    return *op != DX_SIZE_MUL || node->kind == DX_EXPR_PRODUCT;
}

static dx_value *build_node(builder *b, dx_expr e)
{
    const dx_node *node = dx_node_of(b->f->env, e);
    const dx_size_source *source = dx_source_of_size(b->f, e);
    if (source)
        return read_size(b, source);
    if (node->kind == DX_EXPR_SUM)
        return build_sum(b, e);
    dx_size_op op;
    bool is_found = find_op(b->f->env, node, &op);
    b->cost += is_found ? 0 : IMPOSSIBLE;
    dx_value *result = is_found ? build(b, node->operands[0]) : NULL;
    for (int i = 1; is_found && i < node->count && b->cost < IMPOSSIBLE; i++)
        result = add_binary(b, op, result, build(b, node->operands[i]));
    return result;
}

static dx_value *build(builder *b, dx_expr e)
{
    int64_t number;
    if (dx_int_value(b->f->env, e, &number))
        return integers(b, &e, 1);
    dx_name *part = b->cost < IMPOSSIBLE ? part_named(b, (uint32_t)b->rank, e) : NULL;
    if (part && !dx_is_in_sight(&b->f->edit, part->meaning))
        part->meaning = build_node(b, e);
    return part ? part->meaning : NULL;
}

static dx_value *build_tensor(builder *b, const dx_known_tensor *tensor)
{
    dx_value *pieces[DX_MAX_LIST] = {0};
    size_t count = 0;
    for (int i = 0, run; i < tensor->count; i += run ? run : 1) {
        for (run = 0; i + run < tensor->count && dx_is_small(tensor->elements[i + run]);)
            run++;
        pieces[count++] =
            run ? integers(b, tensor->elements + i, run) : build(b, tensor->elements[i]);
    }
    dx_editor *e = &b->f->edit;
    return count != 1 && spend(b, DX_SIZE_CONCAT, e->build->concat_cost)
               ? e->build->concat(e, pieces, count)
               : pieces[0];
}

dx_value *dx_minimal_form(dx_folder *f, const dx_known_tensor *tensor, int cost)
{
    if (f->is_frugal || tensor->dtype != DX_INT64 || tensor->dims.rank > 1 ||
        tensor->count > DX_MAX_LIST)
        return NULL;
    builder b = {.f = f, .rank = tensor->dims.rank, .is_dry = true};
    build_tensor(&b, tensor);
    b.is_dry = false;
    return b.cost < cost ? build_tensor(&b, tensor) : NULL;
}

/* Whether the target has one free size, which is what -1 would give. */
static bool asks_for_the_rest(dx_folder *f, dx_known_tensor *target)
{
    const dx_op *op = f->edit.op;
    const dx_shape *source = dx_first_shape(f->edit.analysis, op->operands[0]);
    if (!source || !dx_is_ranked(source) || !dx_read_known(f, op->operands[1], target))
        return false;
    dx_expr total = DX_ONE, others = DX_ONE, *open = NULL;
    for (int i = 0; i < source->rank; i++)
        total = dx_mul(f->env, total, dx_simplify(f->env, source->dims[i]));
    for (int i = 0; i < target->count; i++) {
        dx_expr *size = &target->elements[i];
        if (dx_is_small(*size) && dx_small_value(*size) > 0)
            others = dx_mul(f->env, others, *size);
        else if (open)
            return false;
        else
            open = size;
    }
    if (!open || dx_eq(f->env, *open, dx_floor_div(f->env, total, others)) != DX_TRUE)
        return false;
    *open = DX_MINUS_ONE;
    return true;
}

static bool set_target(dx_folder *f, const dx_expr *sizes, int count)
{
    dx_value *constant = count ? dx_fold_integers(f, sizes, count, 1) : NULL;
    return constant && dx_op_set_operand(f->edit.op, 1, constant) == DX_OK;
}

bool dx_fold_reshape_target(dx_folder *f, bool copies, bool is_a_check)
{
    dx_op *op = f->edit.op;
    if (op->operand_count != 2 || !op->operands[1] || op->operands[1]->constant ||
        !op->result_count)
        return false;
    dx_known_tensor asked;
    if (is_a_check)
        return asks_for_the_rest(f, &asked) && set_target(f, asked.elements, asked.count);
    dx_dims source = dx_dims_so_far(f, op->operands[0]), target = dx_dims_so_far(f, op->results);
    int open = 0, free_sizes = 0;
    for (int i = 0; i < target.rank; i++)
        free_sizes += !dx_is_small(target.at[i]) || target.at[i] == DX_ZERO;
    copies &= free_sizes > 1;
    bool others_are_positive = true;
    for (int i = 0; i < target.rank; i++) {
        dx_expr dim = target.at[i];
        if (!dx_is_small(dim) || dim == DX_ZERO)
            target.at[i] =
                copies && i < source.rank && source.at[i] == dim ? DX_ZERO : DX_MINUS_ONE;
        open += target.at[i] == DX_MINUS_ONE;
        others_are_positive &= target.at[i] == DX_MINUS_ONE || dx_at_least(f->env, dim, 1);
    }
    return (!open || (open == 1 && others_are_positive)) && set_target(f, target.at, target.rank);
}
