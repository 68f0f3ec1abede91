/* How shape folding writes ONNX. */
#include "passes/fold.h"

enum {
    INTEGER_EXTREMA = 12 /* The opset from which Min and Max take int64. */
};

static dx_value *add_constant(dx_folder *f, const dx_known_tensor *tensor)
{
    int64_t dims[DX_MAX_RANK];
    unsigned char bytes[DX_MAX_ELEMENTS * sizeof(int64_t)];
    for (int i = 0; i < tensor->dims.rank; i++)
        dims[i] = dx_small_value(tensor->dims.at[i]);
    dx_pack_elements(f, tensor, bytes);
    return dx_block_add_constant(f->op->block, NULL, tensor->dtype, tensor->dims.rank, dims, bytes);
}

static const char *size_op(const dx_folder *f, dx_size_op op)
{
    static const char *const types[] = {
        [DX_SIZE_SHAPE] = "Shape", [DX_SIZE_ADD] = "Add", [DX_SIZE_SUB] = "Sub",
        [DX_SIZE_MUL] = "Mul",     [DX_SIZE_DIV] = "Div", [DX_SIZE_MIN] = "Min",
        [DX_SIZE_MAX] = "Max"};
    return op >= DX_SIZE_MIN && f->op->version < INTEGER_EXTREMA ? NULL : types[op];
}

static dx_value *add_element(dx_folder *f, dx_value *vector, int index, int rank)
{
    dx_expr at = DX_SMALL(index);
    return dx_fold_emit(f, "Gather", (dx_value *[]){vector, dx_fold_integers(f, &at, 1, rank)}, 2);
}

static dx_value *add_concat(dx_folder *f, dx_value *const *vectors, size_t count)
{
    dx_value *whole = dx_fold_emit(f, "Concat", vectors, count);
    dx_op_set_int(dx_value_op(whole), "axis", 0);
    return whole;
}

static void simplify_reshape(dx_folder *f)
{
    if (dx_fold_reshape_target(f, true) && dx_find_attribute(f->op, "allowzero"))
        dx_op_set_int(f->op, "allowzero", 0);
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
    dx_value *named = dx_fold_emit(f, "Identity", &value, 1);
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
    .size_op = size_op,
    .element = add_element,
    .concat = add_concat,
    .concat_cost = 1,
    .simplify_op = simplify_op,
    .rename = under_name,
};
