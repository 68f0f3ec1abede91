/* Element types, and constant tensors. */
#ifndef DX_IR_TENSOR_H
#define DX_IR_TENSOR_H

#include "base/context.h"
#include "base/span.h"

#include <dimex/ir.h>

enum {
    DX_MAX_RANK = 16,     /* Real models stay under 10. A higher rank is treated as unknown. */
    DX_MAX_ELEMENTS = 256 /* A tensor with more is a weight, whose contents are never read. */
};

typedef enum dx_dtype_class {
    DX_CLASS_OTHER, /* Also the types narrower than a byte, whose elements are not tracked. */
    DX_CLASS_BOOL,
    DX_CLASS_SIGNED,
    DX_CLASS_UNSIGNED,
    DX_CLASS_FLOAT /* Of 16 bits or more. */
} dx_dtype_class;

typedef struct dx_dtype_info {
    const char *name;
    uint8_t bytes; /* 0 for the class "other". */
    uint8_t class;
    uint8_t precision; /* Of a float: the bits of its significand. */
} dx_dtype_info;

enum {
    DX_DTYPE_COUNT = DX_FLOAT6_E3M2FN + 1
};

extern const dx_dtype_info dx_dtypes[DX_DTYPE_COUNT];

/* Any number that is not a known dtype gives DX_DTYPE_UNKNOWN. */
static inline dx_dtype dx_dtype_from_number(int64_t number)
{
    return (uint64_t)number < DX_DTYPE_COUNT ? (dx_dtype)number : DX_DTYPE_UNKNOWN;
}

static inline const dx_dtype_info *dx_dtype_info_of(dx_dtype dtype)
{
    return &dx_dtypes[dx_dtype_from_number(dtype)];
}

/* Of one element when packed. 0 for strings, and if the dtype is unknown. */
int dx_dtype_bits(dx_dtype dtype);

/* By NumPy's name. */
dx_dtype dx_dtype_named(const char *name, size_t length);

static inline bool dx_dtype_is_integer(dx_dtype dtype)
{
    uint8_t class = dx_dtype_info_of(dtype)->class;
    return class == DX_CLASS_SIGNED || class == DX_CLASS_UNSIGNED;
}

static inline bool dx_dtype_is_float(dx_dtype dtype)
{
    return dx_dtype_info_of(dtype)->class == DX_CLASS_FLOAT;
}

/* Of an integer type. For uint64, the part that int64 holds too. */
int64_t dx_dtype_min(dx_dtype dtype);
int64_t dx_dtype_max(dx_dtype dtype);

/* Contents in another file. */
typedef struct dx_external {
    const char *location;
    int64_t offset, length;
    const char *problem; /* Why they could not be read, once that was tried. */
} dx_external;

typedef struct dx_tensor {
    const int64_t *dims;
    const void *data; /* Little-endian, perhaps unaligned. NULL if not read. */
    dx_external *external;
    dx_span source; /* See ir.h. */
    int rank;
    dx_dtype dtype;
    bool is_sparse;
    bool is_overridable; /* It is listed as an input too, so runtimes do not fold it. */
} dx_tensor;

/* The number of elements, or -1 if there are more than DX_MAX_ELEMENTS. */
int dx_tensor_small_count(const dx_tensor *tensor);

/* For bool and the integer types. A uint64 comes as its bits. */
int64_t dx_tensor_integer(const dx_tensor *tensor, int index);
double dx_tensor_float(const dx_tensor *tensor, int index);

#endif
