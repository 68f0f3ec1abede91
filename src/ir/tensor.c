#include "ir/tensor.h"

#include <math.h>
#include <string.h>

const dx_dtype_info dx_dtypes[DX_DTYPE_COUNT] = {
    [DX_DTYPE_UNKNOWN] = {.name = NULL},
    [DX_BOOL] = {"bool", 1, DX_CLASS_BOOL, 0},
    [DX_INT8] = {"int8", 1, DX_CLASS_SIGNED, 0},
    [DX_INT16] = {"int16", 2, DX_CLASS_SIGNED, 0},
    [DX_INT32] = {"int32", 4, DX_CLASS_SIGNED, 0},
    [DX_INT64] = {"int64", 8, DX_CLASS_SIGNED, 0},
    [DX_UINT8] = {"uint8", 1, DX_CLASS_UNSIGNED, 0},
    [DX_UINT16] = {"uint16", 2, DX_CLASS_UNSIGNED, 0},
    [DX_UINT32] = {"uint32", 4, DX_CLASS_UNSIGNED, 0},
    [DX_UINT64] = {"uint64", 8, DX_CLASS_UNSIGNED, 0},
    [DX_BFLOAT16] = {"bfloat16", 2, DX_CLASS_FLOAT, 8},
    [DX_FLOAT16] = {"float16", 2, DX_CLASS_FLOAT, 11},
    [DX_FLOAT32] = {"float32", 4, DX_CLASS_FLOAT, 24},
    [DX_FLOAT64] = {"float64", 8, DX_CLASS_FLOAT, 53},
    [DX_STRING] = {.name = "string"},
    [DX_COMPLEX64] = {.name = "complex64"},
    [DX_COMPLEX128] = {.name = "complex128"},
    [DX_FLOAT8_E4M3FN] = {.name = "float8_e4m3fn"},
    [DX_FLOAT8_E4M3FNUZ] = {.name = "float8_e4m3fnuz"},
    [DX_FLOAT8_E5M2] = {.name = "float8_e5m2"},
    [DX_FLOAT8_E5M2FNUZ] = {.name = "float8_e5m2fnuz"},
    [DX_FLOAT8_E8M0FNU] = {.name = "float8_e8m0fnu"},
    [DX_FLOAT6_E2M3FN] = {.name = "float6_e2m3fn"},
    [DX_FLOAT6_E3M2FN] = {.name = "float6_e3m2fn"},
    [DX_FLOAT4_E2M1FN] = {.name = "float4_e2m1fn"},
    [DX_UINT4] = {.name = "uint4"},
    [DX_INT4] = {.name = "int4"},
    [DX_UINT2] = {.name = "uint2"},
    [DX_INT2] = {.name = "int2"},
};

int dx_dtype_bits(dx_dtype dtype)
{
    static const uint8_t others[DX_DTYPE_COUNT] = {
        [DX_COMPLEX64] = 64,      [DX_COMPLEX128] = 128,  [DX_FLOAT8_E4M3FN] = 8,
        [DX_FLOAT8_E4M3FNUZ] = 8, [DX_FLOAT8_E5M2] = 8,   [DX_FLOAT8_E5M2FNUZ] = 8,
        [DX_FLOAT8_E8M0FNU] = 8,  [DX_FLOAT6_E2M3FN] = 6, [DX_FLOAT6_E3M2FN] = 6,
        [DX_FLOAT4_E2M1FN] = 4,   [DX_UINT4] = 4,         [DX_INT4] = 4,
        [DX_UINT2] = 2,           [DX_INT2] = 2};
    return 8 * dx_dtype_info_of(dtype)->bytes + others[dx_dtype_from_number(dtype)];
}

const char *dx_dtype_name(dx_dtype dtype)
{
    return dx_dtype_info_of(dtype)->name;
}

dx_dtype dx_dtype_named(const char *name, size_t length)
{
    for (size_t i = 1; i < DX_DTYPE_COUNT; i++)
        if (strlen(dx_dtypes[i].name) == length && memcmp(dx_dtypes[i].name, name, length) == 0)
            return (dx_dtype)i;
    return DX_DTYPE_UNKNOWN;
}

int64_t dx_dtype_max(dx_dtype dtype)
{
    const dx_dtype_info *info = dx_dtype_info_of(dtype);
    int bits = 8 * info->bytes - (info->class == DX_CLASS_SIGNED);
    return bits >= 63 ? INT64_MAX : (INT64_C(1) << bits) - 1;
}

int64_t dx_dtype_min(dx_dtype dtype)
{
    return dx_dtype_info_of(dtype)->class == DX_CLASS_SIGNED ? -dx_dtype_max(dtype) - 1 : 0;
}

int dx_tensor_small_count(const dx_tensor *tensor)
{
    int64_t count = 1;
    for (int i = 0; i < tensor->rank; i++) {
        count *= tensor->dims[i] > DX_MAX_ELEMENTS ? DX_MAX_ELEMENTS + 1 : tensor->dims[i];
        if (count > DX_MAX_ELEMENTS)
            count = DX_MAX_ELEMENTS + 1;
    }
    return count > DX_MAX_ELEMENTS ? -1 : (int)count;
}

static uint64_t bits_at(const dx_tensor *tensor, int index)
{
    size_t width = dx_dtypes[tensor->dtype].bytes;
    const unsigned char *bytes = (const unsigned char *)tensor->data + (size_t)index * width;
    uint64_t bits = 0;
    for (size_t i = 0; i < width; i++)
        bits |= (uint64_t)bytes[i] << 8 * i;
    return bits;
}

int64_t dx_tensor_integer(const dx_tensor *tensor, int index)
{
    const dx_dtype_info *info = &dx_dtypes[tensor->dtype];
    int unused = info->class == DX_CLASS_SIGNED ? 64 - 8 * info->bytes : 0;
    return (int64_t)(bits_at(tensor, index) << unused) >> unused;
}

static double half_value(uint64_t bits)
{
    int exponent = (int)(bits >> 10 & 31), fraction = (int)(bits & 1023);
    double magnitude = exponent ? ldexp(1024 + fraction, exponent - 25) : ldexp(fraction, -24);
    if (exponent == 31)
        magnitude = fraction ? NAN : INFINITY;
    return bits >> 15 ? -magnitude : magnitude;
}

double dx_tensor_float(const dx_tensor *tensor, int index)
{
    uint64_t bits = bits_at(tensor, index);
    if (tensor->dtype == DX_FLOAT16)
        return half_value(bits);
    if (tensor->dtype == DX_FLOAT64) {
        double wide;
        memcpy(&wide, &bits, sizeof wide);
        return wide;
    }
    uint32_t word = (uint32_t)(tensor->dtype == DX_BFLOAT16 ? bits << 16 : bits);
    float single;
    memcpy(&single, &word, sizeof single);
    return single;
}

dx_dtype dx_tensor_dtype(const dx_tensor *tensor)
{
    return tensor ? tensor->dtype : DX_DTYPE_UNKNOWN;
}

int dx_tensor_rank(const dx_tensor *tensor)
{
    return tensor ? tensor->rank : DX_UNKNOWN_RANK;
}

int64_t dx_tensor_dim(const dx_tensor *tensor, int axis)
{
    return axis >= 0 && axis < dx_tensor_rank(tensor) ? tensor->dims[axis] : -1;
}
