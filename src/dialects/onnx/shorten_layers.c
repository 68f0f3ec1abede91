/* Letting a Conv or a MatMul do the work of the op beside it. */
#include "dialects/onnx/build.h"

enum {
    MAX_REWEIGHTED = 1 << 24 /* Elements. Larger weights are not copied to save one op. */
};

/* A copy of an op with other operands. */
static dx_value *emit_like(dx_editor *e, const dx_op *op, dx_value *const *operands, size_t count)
{
    dx_value *result = dx_emit(e, op->def->type, operands, count);
    if (result) {
        result->op->attributes = op->attributes;
        result->op->source = op->source;
        result->op->name = op->name;
    }
    return result;
}

static bool read_floats(dx_editor *e, const dx_value *value, int64_t count, dx_array *array)
{
    return dx_onnx_contents(e, value, array) && array->dtype == DX_FLOAT32 && array->count == count;
}

/* A Conv's weights and bias, and what each of its channels is multiplied by and then moved by. */
typedef struct affine {
    const dx_op *conv;
    dx_array weights, bias;
    double *scales, *shifts;
    int64_t channels;
} affine;

static bool read_conv(dx_editor *e, size_t side, affine *a)
{
    *a = (affine){.conv = dx_onnx_feeder(e, side, "Conv")};
    const dx_value *weights = dx_op_operand(a->conv, 1), *bias = dx_op_operand(a->conv, 2);
    if (!dx_read_static(e->analysis, weights, &a->weights) || !a->weights.rank ||
        !a->weights.count || a->weights.count > MAX_REWEIGHTED ||
        !read_floats(e, weights, a->weights.count, &a->weights))
        return false;
    a->channels = a->weights.dims[0];
    a->scales = dx_arena_alloc(&e->arena, (size_t)a->channels * sizeof(double));
    a->shifts = dx_arena_zeroed(&e->arena, (size_t)a->channels * sizeof(double));
    for (int64_t i = 0; a->scales && i < a->channels; i++)
        a->scales[i] = 1;
    return a->scales && a->shifts && (!bias || read_floats(e, bias, a->channels, &a->bias));
}

/* False if a product is not finite, as the order of the ops matters then. */
static bool put_finite(dx_array *array, int64_t index, double real)
{
    dx_array_put(array, index, (dx_element){.real = real});
    return isfinite((float)real);
}

static bool reweight(dx_editor *e, const affine *a, bool scales)
{
    dx_arena arena = {.ctx = e->ctx};
    dx_array weights = a->weights, bias = {.dims = {a->channels}, .rank = 1, .dtype = DX_FLOAT32};
    bool is_done =
        dx_allocate_array(&arena, &bias) && (!scales || dx_allocate_array(&arena, &weights));
    for (int64_t i = 0; is_done && i < a->channels; i++)
        is_done = put_finite(&bias, i,
                             (a->bias.bytes ? dx_array_get(&a->bias, i).real : 0) * a->scales[i] +
                                 a->shifts[i]);
    for (int64_t i = 0; is_done && scales && i < weights.count; i++)
        is_done = put_finite(&weights, i,
                             dx_array_get(&a->weights, i).real *
                                 a->scales[i / (weights.count / a->channels)]);
    if (is_done) {
        dx_value *operands[] = {a->conv->operands[0],
                                scales ? dx_emit_array(e, &weights) : a->conv->operands[1],
                                dx_emit_array(e, &bias)};
        dx_replace(e, e->op->results, emit_like(e, a->conv, operands, DX_COUNT(operands)));
    }
    dx_arena_free(&arena);
    return is_done;
}

void dx_shorten_batch_normalization(dx_editor *e)
{
    enum {
        SCALE,
        BIAS,
        MEAN,
        VARIANCE,
        COUNT
    };
    const dx_op *op = e->op;
    affine a;
    dx_array of[COUNT];
    if (op->result_count != 1 || dx_onnx_integer(op, "training_mode", 0) ||
        !dx_onnx_integer(op, "spatial", 1) || !read_conv(e, 0, &a))
        return;
    for (size_t i = 0; i < COUNT; i++)
        if (!read_floats(e, dx_op_operand(op, i + 1), a.channels, &of[i]))
            return;
    size_t count = 0;
    const double *epsilon = dx_op_get_floats(op, "epsilon", &count);
    for (int64_t i = 0; i < a.channels; i++) {
        a.scales[i] = dx_array_get(&of[SCALE], i).real /
                      sqrt(dx_array_get(&of[VARIANCE], i).real + (count ? *epsilon : 1e-5));
        a.shifts[i] =
            dx_array_get(&of[BIAS], i).real - dx_array_get(&of[MEAN], i).real * a.scales[i];
    }
    reweight(e, &a, true);
}

static bool absorb_into_conv(dx_editor *e, size_t side, bool scales)
{
    const dx_value *other = e->op->operands[!side];
    affine a;
    dx_array c;
    if (!other || !other->constant || !read_conv(e, side, &a) || !dx_onnx_contents(e, other, &c))
        return false;
    int axis = c.rank - a.weights.rank + 1; /* That lines up with the channels. */
    if (axis > 1 || c.dtype != DX_FLOAT32 ||
        (c.count != 1 && (axis < 0 || c.dims[axis] != c.count || c.count != a.channels)))
        return false;
    for (int64_t i = 0; i < a.channels; i++)
        (scales ? a.scales : a.shifts)[i] = dx_array_get(&c, i % c.count).real;
    return reweight(e, &a, scales);
}

static bool absorb_into_matmul(dx_editor *e, size_t side)
{
    const dx_op *product = dx_onnx_feeder(e, side, "MatMul");
    dx_value *bias = e->op->operands[!side];
    const dx_shape *y = dx_onnx_shape(e->analysis, e->op->results),
                   *x = dx_onnx_shape(e->analysis, dx_op_operand(product, 0));
    dx_array sizes;
    if (!dx_read_static_shape(x, &sizes) || !sizes.count || x->rank != 2 ||
        x->dtype != DX_FLOAT32 || !bias || !bias->constant ||
        dx_shape_rank(dx_onnx_shape(e->analysis, dx_op_operand(product, 1))) != 2 ||
        !dx_have_one_shape(y, dx_onnx_shape(e->analysis, product->results)))
        return false;
    dx_replace(e, e->op->results,
               DX_EMIT(e, "Gemm", product->operands[0], product->operands[1], bias));
    return true;
}

static dx_value *scaled(dx_editor *e, const dx_array *x, const dx_array *factors)
{
    dx_arena arena = {.ctx = e->ctx};
    dx_array y = *x;
    bool is_done = dx_allocate_array(&arena, &y);
    for (int64_t i = 0; is_done && i < y.count; i++)
        is_done = put_finite(
            &y, i, dx_array_get(x, i).real * dx_array_get(factors, i % factors->count).real);
    dx_value *value = is_done ? dx_emit_array(e, &y) : NULL;
    dx_arena_free(&arena);
    return value;
}

/* Whether it is a constant that can take the factors along its last axis. */
static bool read_scalable(dx_editor *e, const dx_value *value, const dx_array *factors, dx_array *x)
{
    return dx_read_static(e->analysis, value, x) && x->count <= MAX_REWEIGHTED && x->rank &&
           (factors->count == 1 || x->dims[x->rank - 1] == factors->count) &&
           read_floats(e, value, x->count, x);
}

static dx_op *own_producer(const dx_editor *e, const dx_value *value)
{
    return value && dx_only_user(value) && !dx_is_pinned(e, value) ? value->op : NULL;
}

/* A factor for each column, or one for all, goes into the weights and the bias of a MatMul. One for
 * all also passes reshapes and transposes on the way. */
static bool scale_matmul(dx_editor *e, size_t side)
{
    dx_value *x = e->op->operands[side];
    dx_array factors, weights, bias;
    if (!dx_onnx_contents(e, e->op->operands[!side], &factors) || factors.dtype != DX_FLOAT32 ||
        !factors.count || (factors.rank && factors.dims[factors.rank - 1] != factors.count) ||
        !dx_have_one_shape(dx_onnx_shape(e->analysis, x),
                           dx_onnx_shape(e->analysis, e->op->results)))
        return false;
    dx_op *op = own_producer(e, x), *add = NULL;
    while (op && factors.count == 1 && (dx_reshape_traits(op) || dx_onnx_is(op, "Transpose")))
        op = own_producer(e, op->operands[0]);
    size_t bias_side = op && op->operand_count == 2 && op->operands[1] && op->operands[1]->constant;
    if (op && dx_onnx_is(op, "Add") && read_scalable(e, op->operands[bias_side], &factors, &bias))
        op = own_producer(e, dx_op_operand(add = op, !bias_side));
    if (!op || !dx_onnx_is(op, "MatMul") ||
        !read_scalable(e, dx_op_operand(op, 1), &factors, &weights) || weights.rank < 2 ||
        dx_users_of(op->operands[1]).count > 1)
        return false;
    dx_value *new_weights = scaled(e, &weights, &factors),
             *new_bias = add ? scaled(e, &bias, &factors) : NULL;
    if (!new_weights || (add && !new_bias))
        return false;
    (void)dx_op_set_operand(op, 1, new_weights);
    (void)dx_op_set_operand(add, bias_side, new_bias);
    dx_replace(e, e->op->results, x);
    return true;
}

bool dx_absorb_into_layer(dx_editor *e, size_t side)
{
    bool scales = dx_onnx_is(e->op, "Mul");
    return absorb_into_conv(e, side, scales) ||
           (scales ? scale_matmul : absorb_into_matmul)(e, side);
}

static bool has_text(const dx_op *op, const char *name, const char *usual)
{
    const char *text = dx_op_get_string(op, name);
    return !text || strcmp(text, usual) == 0;
}

/* It pads with zeros by itself. */
void dx_shorten_conv(dx_editor *e)
{
    dx_op *conv = e->op;
    const dx_op *pad = dx_onnx_feeder(e, 0, "Pad");
    dx_array x, given;
    if (!pad || !has_text(pad, "mode", "constant") || !has_text(conv, "auto_pad", "NOTSET") ||
        dx_op_operand(pad, 3) ||
        (dx_op_operand(pad, 2) && !dx_onnx_is_all(e, pad->operands[2], 0)) ||
        !dx_read_static(e->analysis, pad->operands[0], &x) || !x.count ||
        !dx_onnx_contents(e, dx_op_operand(pad, 1), &given) || given.count != 2 * (int64_t)x.rank)
        return;
    size_t own_count = 0, count = 0;
    const int64_t *own = dx_op_get_ints(conv, "pads", &own_count);
    int64_t pads[2 * DX_MAX_RANK];
    for (int i = 0; i < given.count; i++) {
        int64_t size = dx_array_get(&given, i).integer;
        bool is_spatial = i % x.rank >= 2;
        if (size < 0 || (size && !is_spatial) ||
            __builtin_add_overflow(size, count < own_count ? own[count] : 0, &pads[count]))
            return;
        count += is_spatial;
    }
    (void)dx_op_set_ints(conv, "pads", pads, count);
    (void)dx_op_set_operand(conv, 0, pad->operands[0]);
}
