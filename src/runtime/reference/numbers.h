/* The numbers that primitives work on. */
#ifndef DX_RUNTIME_REFERENCE_NUMBERS_H
#define DX_RUNTIME_REFERENCE_NUMBERS_H

#include "fusion/primitive.h"

/* A float is `real`, and an integer or a bool is `integer`. */
typedef struct dx_number {
    union {
        double real;
        int64_t integer;
    };
    double tolerance; /* How far a right kernel may be from it, since it rounds in its own order. */
} dx_number;

/* What a map or a reduction converts its operands to: float64, float32 or int64. */
dx_dtype dx_working_dtype(const dx_primitive *primitives, const dx_primitive *map);

/* The relative error that one rounding in a working dtype accounts for. */
double dx_rounding_error_in(dx_dtype working);

/* What a reduction of no elements gives. */
dx_number dx_identity_of(const dx_primitive *primitives, const dx_primitive *reduction);

dx_number dx_read_number(const void *buffer, dx_dtype dtype, int64_t index);

/* The number must be one that the dtype holds. */
void dx_write_number(void *buffer, dx_dtype dtype, int64_t index, dx_number number);

/* As DX_F_COPY does. A float saturates at the ends of int64, and a NaN gives 0. */
dx_number dx_convert_number(dx_number number, dx_dtype from, dx_dtype to);

/* Any function but DX_F_COPY, of operands that are all of the working dtype. */
dx_number dx_apply_function(dx_function function, dx_dtype working, const dx_number *operands);

#endif
