/* The contents of a tensor, as a pass computes them ahead of a run. */
#ifndef DX_PASSES_ARRAY_H
#define DX_PASSES_ARRAY_H

#include "analysis/analysis.h"

#include <math.h>

/* A float is `real`, and an integer or a bool is `integer`. */
typedef struct dx_element {
    union {
        double real;
        int64_t integer;
    };
    double
        error; /* How far a runtime's own result may be from it. An integer's is 0 or infinite. */
} dx_element;

/* What runtimes do not agree on at all. It does no harm unless a result keeps it. */
#define DX_UNDEFINED ((dx_element){.error = HUGE_VAL})

typedef struct dx_array {
    int64_t dims[DX_MAX_RANK], count;
    int rank;
    dx_dtype dtype;
    const void *bytes; /* As a file has them. */
    float *errors;     /* NULL if all are 0. */
    dx_arena *arena;   /* Where those two come from, if the array may be written. */
} dx_array;

/* The dtype and dims of a tensor whose dims are all numbers, without contents. */
bool dx_read_static_shape(const dx_shape *shape, dx_array *array);

/* The same for the current shape of a value, which may be NULL or not inferred. */
bool dx_read_static(dx_analysis *analysis, const dx_value *value, dx_array *array);

/* The contents of a constant of any size. False if they cannot be read. */
bool dx_read_contents(dx_graph *graph, dx_arena *arena, dx_tensor *tensor, dx_array *array);

/* The product of the dims from `from` up to `to`. */
int64_t dx_span_of_dims(const dx_array *array, int from, int to);

bool dx_have_same_dims(const dx_array *a, const dx_array *b);

static inline size_t dx_bytes_of(const dx_array *array)
{
    return (size_t)array->count * dx_dtype_info_of(array->dtype)->bytes;
}

/* Gives an array that has its dtype and dims contents of zeros. */
bool dx_allocate_array(dx_arena *arena, dx_array *array);

dx_element dx_array_get(const dx_array *array, int64_t index);

/* The element must be one that the dtype holds. */
void dx_array_put(dx_array *array, int64_t index, dx_element element);

/* Steps a point through the dims in row-major order. */
void dx_next_point(int64_t *point, const int64_t *dims, int rank);

/* How far apart the neighbours along each axis lie, once the array is broadcast to `rank` axes. */
typedef struct dx_strides {
    int64_t at[DX_MAX_RANK];
} dx_strides;

dx_strides dx_strides_of(const dx_array *array, int rank);
int64_t dx_offset_of(const dx_strides *strides, const int64_t *point, int rank);

/* One op whose results are being computed. */
typedef struct dx_evaluation {
    dx_rule r; /* Reads the op's attributes. If it stops, there is no result. */

    /* An omitted operand is NULL, and one that the op only measures has no contents. */
    const dx_array *const *operands;

    /* They have the inferred dtypes and dims, and contents of zeros. Where a dim is not a number,
     * `is_sized` is false, and they have only the dtypes. */
    dx_array *results;
    bool is_sized;

    dx_arena *arena, *scratch; /* For the results, and for what they are computed from. */
    int variant;
} dx_evaluation;

/* How a dialect computes one type of op. */
typedef struct dx_evaluator {
    const char *type;
    void (*evaluate)(dx_evaluation *v);
    int variant;
    bool sizes_itself; /* It sets the dims and contents of its result, which it does not enlarge. */
} dx_evaluator;

#endif
