#include "passes/array.h"

#include <dimex/fold.h>

#include <float.h>

enum {
    HALF_SIGN = 0x8000,
    HALF_INFINITY = 0x7c00,
    HALF_NAN = 0x7e00,
    HALF_FRACTION_BITS = 10,
    HALF_LEAST_EXPONENT = -14
};

/* False if an index could overflow, also within an empty array. */
static bool count_elements(dx_array *array)
{
    int64_t room = 1;
    for (int i = 0; i < array->rank; i++)
        if (__builtin_mul_overflow(room, array->dims[i] ? array->dims[i] : 1, &room))
            return false;
    array->count = dx_span_of_dims(array, 0, array->rank);
    return room <= INT64_MAX / (int64_t)sizeof(dx_element);
}

bool dx_read_static_shape(const dx_shape *shape, dx_array *array)
{
    if (!shape || !dx_is_ranked(shape) || shape->presence != DX_PRESENT)
        return false;
    *array = (dx_array){.rank = shape->rank, .dtype = shape->dtype};
    for (int i = 0; i < shape->rank; i++) {
        if (!dx_is_small(shape->dims[i]) || dx_small_value(shape->dims[i]) < 0)
            return false;
        array->dims[i] = dx_small_value(shape->dims[i]);
    }
    return count_elements(array);
}

bool dx_read_static(dx_analysis *analysis, const dx_value *value, dx_array *array)
{
    return dx_stored_shape(analysis, value) &&
           dx_read_static_shape(dx_current_shape(analysis, value), array);
}

bool dx_read_contents(dx_graph *graph, dx_arena *arena, dx_tensor *tensor, dx_array *array)
{
    if (tensor->rank > DX_MAX_RANK || tensor->is_sparse || !dx_dtype_info_of(tensor->dtype)->bytes)
        return false;
    *array = (dx_array){.rank = tensor->rank, .dtype = tensor->dtype};
    for (int i = 0; i < tensor->rank; i++)
        array->dims[i] = tensor->dims[i];
    if (!count_elements(array) || array->count > INT32_MAX)
        return false;
    array->bytes = !array->count                   ? ""
                   : dx_load_tensor(graph, tensor) ? tensor->data
                   : graph->read_weight
                       ? graph->read_weight(graph, tensor, dx_bytes_of(array), arena)
                       : NULL;
    return array->bytes != NULL;
}

int64_t dx_span_of_dims(const dx_array *array, int from, int to)
{
    int64_t product = 1;
    for (int i = from; i < to; i++)
        product *= array->dims[i];
    return product;
}

bool dx_have_same_dims(const dx_array *a, const dx_array *b)
{
    return a->rank == b->rank && memcmp(a->dims, b->dims, (size_t)a->rank * sizeof *a->dims) == 0;
}

bool dx_allocate_array(dx_arena *arena, dx_array *array)
{
    array->arena = arena;
    array->errors = NULL;
    array->bytes = count_elements(array) && array->count <= INT32_MAX
                       ? dx_arena_zeroed(arena, dx_bytes_of(array))
                       : NULL;
    return array->bytes != NULL;
}

dx_element dx_array_get(const dx_array *array, int64_t index)
{
    dx_tensor tensor = {.data = array->bytes, .dtype = array->dtype};
    dx_element element = {.error = array->errors ? array->errors[index] : 0};
    if (dx_dtype_is_float(array->dtype))
        element.real = dx_tensor_float(&tensor, (int)index);
    else
        element.integer = dx_tensor_integer(&tensor, (int)index);
    return array->dtype == DX_UINT64 && element.integer < 0 ? DX_UNDEFINED : element;
}

static uint64_t half_bits(double real)
{
    double size = fabs(real);
    int bits = isnan(size) ? HALF_NAN : HALF_INFINITY;
    if (isfinite(size)) {
        int exponent = size < ldexp(1, HALF_LEAST_EXPONENT) ? HALF_LEAST_EXPONENT : ilogb(size);
        bits = ((exponent - HALF_LEAST_EXPONENT) << HALF_FRACTION_BITS) +
               (int)ldexp(size, HALF_FRACTION_BITS - exponent);
    }
    return (uint64_t)(bits | (signbit(real) ? HALF_SIGN : 0));
}

static uint64_t bits_of(dx_element element, dx_dtype dtype)
{
    if (dtype == DX_FLOAT16)
        return half_bits(element.real);
    if (dtype != DX_FLOAT32 && dtype != DX_BFLOAT16)
        return (uint64_t)element.integer;
    float single = (float)element.real;
    uint32_t word;
    memcpy(&word, &single, sizeof word);
    return dtype == DX_FLOAT32 ? word : word >> 16;
}

void dx_array_put(dx_array *array, int64_t index, dx_element element)
{
    size_t width = dx_dtype_info_of(array->dtype)->bytes;
    unsigned char *bytes = (unsigned char *)array->bytes + (size_t)index * width;
    uint64_t bits = bits_of(element, array->dtype);
    for (size_t i = 0; i < width; i++)
        bytes[i] = (unsigned char)(bits >> 8 * i);
    if (element.error != 0 && !array->errors)
        array->errors = dx_arena_zeroed(array->arena, (size_t)array->count * sizeof(float));
    if (array->errors)
        array->errors[index] = element.error == 0         ? 0
                               : element.error <= FLT_MAX ? fmaxf((float)element.error, FLT_MIN)
                                                          : HUGE_VALF;
}

void dx_next_point(int64_t *point, const int64_t *dims, int rank)
{
    for (int axis = rank - 1; axis >= 0 && ++point[axis] == dims[axis]; axis--)
        point[axis] = 0;
}

dx_strides dx_strides_of(const dx_array *array, int rank)
{
    dx_strides strides = {0};
    int64_t stride = 1;
    for (int back = 1; back <= array->rank && back <= rank; back++) {
        strides.at[rank - back] = array->dims[array->rank - back] == 1 ? 0 : stride;
        stride *= array->dims[array->rank - back];
    }
    return strides;
}

int64_t dx_offset_of(const dx_strides *strides, const int64_t *point, int rank)
{
    int64_t offset = 0;
    for (int axis = 0; axis < rank; axis++)
        offset += strides->at[axis] * point[axis];
    return offset;
}

dx_status dx_tensor_read(dx_graph *graph, dx_tensor *tensor, void *bytes, size_t size)
{
    if (!graph)
        return DX_ERROR_ARGUMENT;
    if (!tensor || (size && !bytes))
        return dx_fail(graph->ctx, DX_ERROR_ARGUMENT, "reading needs a tensor and room for it");
    dx_arena arena = {.ctx = graph->ctx};
    dx_array array;
    dx_status status = DX_OK;
    if (!dx_read_contents(graph, &arena, tensor, &array))
        status = dx_fail(graph->ctx, DX_ERROR_FORMAT, "the tensor's contents cannot be read");
    else if (dx_bytes_of(&array) != size)
        status = dx_fail(graph->ctx, DX_ERROR_ARGUMENT, "the tensor has %zu bytes, not %zu",
                         dx_bytes_of(&array), size);
    else if (size)
        memcpy(bytes, array.bytes, size);
    dx_arena_free(&arena);
    return status;
}
