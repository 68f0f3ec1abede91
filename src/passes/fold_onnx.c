/* How shape folding writes ONNX. */
#include "dimexpr/store.h"
#include "passes/fold.h"

enum {
    IMPOSSIBLE = 1 << 20, /* As a cost. */
    INTEGER_EXTREMA = 12  /* The opset from which Min and Max take int64. */
};

/* The same walk first counts the ops that it would add, and then adds them. */
typedef struct builder {
    dx_folder *f;
    int rank, cost;
    bool is_dry;
} builder;

static dx_value *add_constant(dx_folder *f, const dx_known_tensor *tensor)
{
    int64_t dims[DX_MAX_RANK];
    unsigned char bytes[DX_MAX_ELEMENTS * sizeof(int64_t)];
    for (int i = 0; i < tensor->dims.rank; i++)
        dims[i] = dx_small_value(tensor->dims.at[i]);
    dx_pack_elements(f, tensor, bytes);
    return dx_block_add_constant(f->op->block, NULL, tensor->dtype, tensor->dims.rank, dims, bytes);
}

static dx_value *add_op(builder *b, const char *type, dx_value *const *operands, size_t count)
{
    b->cost++;
    return b->is_dry
               ? NULL
               : dx_op_result(dx_op_insert_before(b->f->op, type, NULL, operands, count, 1), 0);
}

static dx_value *add_binary(builder *b, const char *type, dx_value *x, dx_value *y)
{
    return add_op(b, type, (dx_value *[]){x, y}, 2);
}

static dx_value *integers(builder *b, const dx_expr *list, int count)
{
    return b->is_dry ? NULL : dx_fold_integers(b->f, list, count, b->rank);
}

static dx_name *part_named(builder *b, uint32_t kind, uint32_t id)
{
    uint32_t key[] = {kind, id};
    return dx_names_intern(&b->f->parts, &b->f->arena, (const char *)key, sizeof key);
}

static dx_value *read_size(builder *b, const dx_size_source *source)
{
    enum {
        WHOLE_SHAPE = 2
    }; /* Beside the two ranks. */
    dx_name *shape = part_named(b, WHOLE_SHAPE, source->tensor->id);
    if (shape && !shape->meaning)
        shape->meaning = add_op(b, "Shape", &source->tensor, 1);
    dx_expr axis = DX_SMALL(source->axis);
    return add_binary(b, "Gather", shape ? shape->meaning : NULL, integers(b, &axis, 1));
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
            part = add_binary(b, "Mul", part, build(b, term.coefficient));
        total = started ? add_binary(b, subtracts ? "Sub" : "Add", total, part) : part;
    }
    return total;
}

static const char *op_for(const builder *b, const dx_node *node)
{
    dx_env *env = b->f->env;
    if (node->kind == DX_EXPR_FLOOR_DIV) /* Div truncates. */
        return dx_at_least(env, node->operands[0], 0) && dx_at_least(env, node->operands[1], 1)
                   ? "Div"
                   : NULL;
    if (node->kind == DX_EXPR_MIN || node->kind == DX_EXPR_MAX)
        return b->f->op->version < INTEGER_EXTREMA ? NULL
               : node->kind == DX_EXPR_MIN         ? "Min"
                                                   : "Max";
    return node->kind == DX_EXPR_PRODUCT ? "Mul" : NULL;
}

static dx_value *build_node(builder *b, dx_expr e)
{
    const dx_node *node = dx_node_of(b->f->env, e);
    const dx_size_source *source = dx_source_of_size(b->f, e);
    if (source)
        return read_size(b, source);
    if (node->kind == DX_EXPR_SUM)
        return build_sum(b, e);
    const char *type = op_for(b, node);
    b->cost += type ? 0 : IMPOSSIBLE;
    dx_value *result = type ? build(b, node->operands[0]) : NULL;
    for (int i = 1; type && i < node->count; i++)
        result = add_binary(b, type, result, build(b, node->operands[i]));
    return result;
}

static dx_value *build(builder *b, dx_expr e)
{
    int64_t number;
    if (dx_int_value(b->f->env, e, &number))
        return integers(b, &e, 1);
    dx_name *part = b->cost < IMPOSSIBLE ? part_named(b, (uint32_t)b->rank, e) : NULL;
    if (part && !part->meaning)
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
    dx_value *whole = count == 1 ? pieces[0] : add_op(b, "Concat", pieces, count);
    if (whole && count > 1)
        dx_op_set_int(whole->op, "axis", 0);
    return whole;
}

static dx_value *minimal_form(dx_folder *f, const dx_known_tensor *tensor, int cost)
{
    if (tensor->dtype != DX_INT64 || tensor->dims.rank > 1 || tensor->count > DX_MAX_LIST)
        return NULL;
    builder b = {.f = f, .rank = tensor->dims.rank, .is_dry = true};
    build_tensor(&b, tensor);
    b.is_dry = false;
    return b.cost < cost ? build_tensor(&b, tensor) : NULL;
}

/* In a reshape's target, 0 copies a dim and -1 takes the rest: most targets can be constants. */
static void simplify_reshape(dx_folder *f)
{
    dx_op *op = f->op;
    if (op->operand_count != 2 || !op->operands[1] || op->operands[1]->constant ||
        !op->result_count)
        return;
    dx_dims source = dx_dims_so_far(f, op->operands[0]), target = dx_dims_so_far(f, op->results);
    int open = 0;
    bool others_are_positive = true;
    for (int i = 0; i < target.rank; i++) {
        dx_expr dim = target.at[i];
        if (!dx_is_small(dim) || dim == DX_ZERO)
            target.at[i] = i < source.rank && source.at[i] == dim ? DX_ZERO : DX_MINUS_ONE;
        open += target.at[i] == DX_MINUS_ONE;
        others_are_positive &= target.at[i] == DX_MINUS_ONE || dx_at_least(f->env, dim, 1);
    }
    dx_value *constant = target.rank && (!open || (open == 1 && others_are_positive))
                             ? dx_fold_integers(f, target.at, target.rank, 1)
                             : NULL;
    if (constant)
        dx_op_set_operand(op, 1, constant);
    if (constant && dx_find_attribute(op, "allowzero"))
        dx_op_set_int(op, "allowzero", 0);
}

/* onnxruntime runs a range on vectors of one element, but does not load one on such constants. */
static void simplify_range(dx_folder *f)
{
    for (uint32_t i = 0; i < f->op->operand_count; i++) {
        const dx_tensor *bound = f->op->operands[i] ? f->op->operands[i]->constant : NULL;
        if (bound && bound->rank && bound->data && dx_tensor_small_count(bound) == 1)
            dx_op_set_operand(
                f->op, i,
                dx_block_add_constant(f->op->block, NULL, bound->dtype, 0, NULL, bound->data));
    }
}

static void simplify_op(dx_folder *f, bool is_a_check)
{
    if (strcmp(f->op->def->type, "Reshape") == 0 && !is_a_check)
        simplify_reshape(f);
    else if (strcmp(f->op->def->type, "Range") == 0)
        simplify_range(f);
}

static dx_value *under_name(dx_folder *f, dx_value *value, const char *name)
{
    dx_value *named = add_op(&(builder){.f = f}, "Identity", &value, 1);
    if (named)
        named->name = name;
    return named;
}

const dx_fold_dialect dx_onnx_folding = {
    .resizers = (const char *const[]){"Identity", "Cast", "CastLike", "Reshape", "Flatten",
                                      "Squeeze", "Expand", "Tile", NULL},
    .movers = (const char *const[]){"Slice", "Transpose", NULL},
    .conditional = "If",
    .branches = {"then_branch", "else_branch"},
    .constant = add_constant,
    .minimal_form = minimal_form,
    .simplify_op = simplify_op,
    .rename = under_name,
};
