/* The few tensor operations that every fusible op of every dialect is made of. */
#ifndef DX_FUSION_PRIMITIVE_H
#define DX_FUSION_PRIMITIVE_H

#include "analysis/analysis.h"

typedef enum dx_primitive_kind {
    DX_P_INPUT,     /* `value`, from memory. */
    DX_P_NUMBER,    /* The scalar `number`. */
    DX_P_SIZE,      /* The integer scalar `size`. */
    DX_P_POSITION,  /* A vector of 0, 1, 2 and so on. */
    DX_P_MAP,       /* `function` of its operands, which broadcast to its dims. */
    DX_P_RESHAPE,   /* The same elements in the same order. */
    DX_P_TRANSPOSE, /* By motion->from. */
    DX_P_SLICE,     /* By motion->start and motion->step. */
    DX_P_PLACE,     /* Its first operand from `size` on along `axis`, and elsewhere its second. */
    DX_P_GATHER,    /* By its first operand along `axis` of its second. A bad index gives 0. */
    DX_P_REDUCE     /* Folds `function` over the axes `reduced`, which stay as dims of 1. */
} dx_primitive_kind;

_Static_assert(DX_P_POSITION < DX_P_MAP && DX_P_MAP < DX_P_RESHAPE,
               "leaves, then maps, then the rest");

/* A map works in float64 if any operand is one, in float32 if any is another float, and otherwise
 * in int64; "where" does not count its condition. DX_F_COPY converts to the primitive's dtype,
 * wrapping or rounding as that needs. */
typedef enum dx_function {
    DX_F_COPY,
    DX_F_ADD,
    DX_F_SUB,
    DX_F_MUL,
    DX_F_MIN,
    DX_F_MAX,
    DX_F_NEG,
    DX_F_ABS,
    DX_F_WHERE,

    /* These give bool. */
    DX_F_EQUAL,
    DX_F_LESS,
    DX_F_LESS_EQUAL,
    DX_F_AND,
    DX_F_OR,
    DX_F_NOT,

    /* These are for floats only. */
    DX_F_DIV,
    DX_F_POW,
    DX_F_SQRT,
    DX_F_EXP,
    DX_F_LOG,
    DX_F_TANH,
    DX_F_ERF,
    DX_F_SIN,
    DX_F_COS,
    DX_F_FLOOR,
    DX_F_CEIL,
    DX_F_ROUND, /* Halves go to even. */
    DX_FUNCTION_COUNT
} dx_function;

_Static_assert(DX_F_WHERE < DX_F_EQUAL && DX_F_LESS_EQUAL + 1 == DX_F_AND &&
                   DX_F_NOT + 1 == DX_F_DIV && DX_F_COS + 1 == DX_F_FLOOR,
               "comparisons, logic, float functions and roundings are told apart by range");

typedef struct dx_function_info {
    const char *name;
    int arity;
} dx_function_info;

extern const dx_function_info dx_functions[DX_FUNCTION_COUNT];

enum {
    DX_MAX_ARITY = 3
};

typedef struct dx_primitive {
    dx_primitive_kind kind;
    dx_function function;
    dx_dtype dtype; /* One that maps work in, or bool, except of an input, a copy or a move. */
    int operands[DX_MAX_ARITY], operand_count; /* Indices of other primitives. */
    int rank;
    const dx_expr *dims;
    const dx_value *value;
    const dx_motion *motion;
    double number;
    dx_expr size;
    uint32_t reduced;
    int axis;
    bool wraps;      /* A gather counts negative indices from the end. */
    const dx_op *op; /* The one to blame for a bad index. */

    /* Of a position, a place or a gather: its derived loop in a space, and its dx_group_index in a
     * group. Its value is used only where all indices in the guard are in range. */
    int index;
    uint32_t guard;
} dx_primitive;

#endif
