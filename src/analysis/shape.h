/* Shape-or-data: what is known of one value. */
#ifndef DX_ANALYSIS_SHAPE_H
#define DX_ANALYSIS_SHAPE_H

#include "dimexpr/algebra.h"
#include "ir/ir.h"

#include <dimex/analysis.h>

enum {
    DX_MAX_FLOAT_ELEMENTS = 32, /* Scales, pads and short windows; longer ones are weights. */
    DX_MAX_SYMBOL_ELEMENTS =
        16 /* An integer vector this short gets a symbol per unknown element. */
};

/* The least and the greatest element of an integer tensor, if it is not empty. Both are attained,
 * so a bound that all elements must meet is a requirement on them. Either may be DX_NO_EXPR. */
typedef struct dx_extrema {
    dx_expr least, greatest;
} dx_extrema;

/* What an integer tensor's elements lie between; unlike extrema, these need not be attained. Either
 * may be DX_NO_EXPR. With an `input`, any element may instead be one of that input's plus `offset`.
 */
typedef struct dx_bounds {
    dx_expr low, high;
    const dx_value *input;
    dx_expr offset;
} dx_bounds;

/* How a sequence was cut from one tensor. */
typedef struct dx_cut {
    dx_expr axis, total;
    dx_expr chunk; /* The size of every item but the last, if they have one. */
} dx_cut;

typedef enum dx_presence {
    DX_PRESENT,
    DX_MAYBE_PRESENT, /* An optional. The rest of the shape describes it when it is there. */
    DX_NOT_PRESENT
} dx_presence;

/* Immutable once its rule has returned, so shapes share their arrays. */
struct dx_shape {
    const dx_expr *dims; /* Of a sequence: its length alone. */

    /* NULL if not tracked. An element is an integer, a condition for bool, or for floats a handle
     * (see dx_real). DX_NO_EXPR is an unknown one. */
    const dx_expr *elements;

    union {
        /* One for the whole tensor, or one for each position along the last axis. */
        const dx_extrema *extrema;
        const dx_cut *cut; /* Of a sequence. May be NULL. */
    };

    /* Of a sequence. items[0] is what all items have in common. If element_count is not 0 it is
     * the length, and item i is items[i + 1]. */
    const dx_shape *const *items;

    const dx_tensor *lost; /* An unreadable external tensor that the elements would come from. */
    uint32_t clock;        /* The environment's, when the expressions were last simplified. */

    /* If not 0, and there are extrema: each element, in row-major order, is this much more than
     * the one before. A float tensor has extrema only then, of the integers it was cast from, or
     * like a bool tensor when it is all 0 or all 1. */
    int32_t step;

    uint16_t element_count;
    uint8_t extrema_count;
    int8_t rank;
    uint8_t kind, dtype, presence;
};

/* What is known of a float that may become a size. */
typedef struct dx_real {
    enum {
        DX_REAL_CONSTANT,
        DX_REAL_EXACT,    /* numerator / denominator, a power of two. */
        DX_REAL_QUOTIENT, /* Rounded, but on the same side of every integer as the fraction. */
        DX_REAL_SHIFTED,  /* The same, but rounded twice: a third rounding could cross one. */
        DX_REAL_FLOORED,  /* Not negative, and has the fraction's floor; perhaps not its ceiling. */
        DX_REAL_NEAR,     /* Rounds to an integer within about 1 of what the fraction does. */
        DX_REAL_ROOT,     /* The square root of a numerator that is not negative, or its floor. */
        DX_REAL_UNSAFE,   /* A quotient whose denominator may be 0. */
        DX_REAL_INEXACT   /* Within `error` of the constant. It has no fraction. */
    } kind;
    dx_expr numerator, denominator; /* The denominator is positive. */
    dx_expr valid_if;               /* The bounds on sizes under which this is so. */
    double constant, error;
} dx_real;

_Static_assert(DX_REAL_SHIFTED < DX_REAL_FLOORED && DX_REAL_FLOORED < DX_REAL_NEAR &&
                   DX_REAL_NEAR < DX_REAL_ROOT,
               "each kind says less of the fraction than the one before");

extern const dx_shape dx_absent_shape;

static inline bool dx_is_ranked(const dx_shape *shape)
{
    return shape->kind == DX_SHAPE_TENSOR && shape->rank >= 0;
}

/* The number of elements if there are few enough to track, else -1. */
int dx_trackable_count(const dx_shape *shape);

dx_shape *dx_copy_shape(dx_analysis *analysis, const dx_shape *shape);

/* The shape with `map` applied to each symbolic expression: itself if none changes, or when memory
 * runs out. */
typedef dx_expr dx_shape_map_fn(dx_analysis *analysis, dx_expr e);
const dx_shape *dx_map_shape(dx_analysis *analysis, const dx_shape *shape, dx_shape_map_fn *map);

/* A declared type or a constant as a shape; what they do not say is left unknown. */
dx_shape dx_shape_of_type(dx_analysis *analysis, const dx_type *type);
dx_shape dx_shape_of_tensor(dx_analysis *analysis, dx_tensor *tensor);

/* The contents of a small tensor, read from its external file if need be. */
bool dx_load_tensor(dx_graph *graph, dx_tensor *tensor);

dx_expr dx_new_real(dx_analysis *analysis, dx_real real);

/* The handle must not be DX_NO_EXPR. */
dx_real dx_real_at(const dx_analysis *analysis, dx_expr handle);

/* float32[batch, seq, 32] */
void dx_print_shape(dx_analysis *analysis, dx_text *out, const dx_shape *shape);

/* The same, with each expression printed by `print`. */
typedef void dx_print_fn(void *user, dx_text *out, dx_expr e);
void dx_print_presented(void *env, dx_text *out, dx_expr e);
void dx_print_shape_with(dx_text *out, const dx_shape *shape, dx_print_fn *print, void *user);
void dx_print_list_with(dx_text *out, const dx_expr *list, int count, dx_print_fn *print,
                        void *user);

#endif
