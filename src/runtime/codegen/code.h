/* The loop IR: what one thread of a kernel does, in no particular language.
 *
 * Code is a list of nodes in program order. A node is a typed value, which is computed where it
 * stands and never changes, or a statement. Loops and conditions enclose the nodes up to their END,
 * and a value is visible until the END of what encloses it. All that changes lies in a memory: a
 * buffer, shared memory, or registers. A value that nothing uses is left out of the text.
 *
 * No step needs a check: when memory runs out, nodes are DX_NO_REF and rendering fails. */
#ifndef DX_RUNTIME_CODEGEN_CODE_H
#define DX_RUNTIME_CODEGEN_CODE_H

#include "fusion/primitive.h"

/* Mixed operands are converted to the later of their types. */
typedef enum dx_scalar {
    DX_T_VOID,
    DX_T_BOOL,
    DX_T_I8,
    DX_T_U8,
    DX_T_U16, /* Also the bits of a 16-bit float. */
    DX_T_I32,
    DX_T_U32,
    DX_T_I64,
    DX_T_U64,
    DX_T_F32,
    DX_T_F64,
    DX_SCALAR_COUNT
} dx_scalar;

/* Below these, each dx_function is an operation too. A product is always rounded: only DX_N_FMA
 * fuses, so that a value has the same bits in every pass that computes it. */
enum {
    /* Leaves */
    DX_N_CONSTANT = DX_FUNCTION_COUNT, /* Its bits are the immediate. */
    DX_N_THREAD,
    DX_N_BLOCK,
    DX_N_FIRST_BLOCK,
    DX_N_STAGE,
    DX_N_ARGUMENT, /* This and the next are numbered by the immediate. */
    DX_N_BUFFER,
    DX_N_WORKSPACE,

    /* Values */
    DX_N_BITS_TO_FLOAT,
    DX_N_TO_INTEGER, /* Truncates and saturates, and gives 0 for a NaN. */
    DX_N_FROM_HALF,
    DX_N_TO_HALF,
    DX_N_TO_HALVES, /* Two floats into one word, the first in its low half. */
    DX_N_FROM_BFLOAT,
    DX_N_TO_BFLOAT,
    DX_N_TO_BFLOATS,
    DX_N_FMA,
    DX_N_MAX_NUMBER, /* Drops a NaN. */
    DX_N_QUICK_EXP,  /* Errs as if its operand had been rounded once more. */
    DX_N_QUICK_ERF,  /* Errs by a few units in the last place. */
    DX_N_SHIFT_RIGHT,
    DX_N_BIT_AND,
    DX_N_POPCOUNT,
    DX_N_QUOTIENT, /* Of a dividend, a divisor and (2^62 - 1) // divisor. */
    DX_N_LANE,
    DX_N_VIEW, /* A memory from an index on, as one of another type. */
    DX_N_LOAD,
    DX_N_LOAD_IF,
    DX_N_LOAD_VECTOR,

    /* Statements */
    DX_N_SHUFFLE,   /* A value of the thread whose number differs by a mask, in a whole warp. */
    DX_N_REGISTERS, /* This and the next have as many elements as the immediate says. */
    DX_N_SHARED,
    DX_N_STORE,
    DX_N_STORE_LANE,
    DX_N_STORE_VECTOR,
    DX_N_BARRIER,
    DX_N_TRAP,
    DX_N_IF,
    DX_N_LOOP, /* From, below and step, which read no memory. A loop's value is its counter. */
    DX_N_PARTLY_UNROLLED,
    DX_N_UNROLLED, /* From 0 up to the immediate. */
    DX_N_ELSE,
    DX_N_END,
    DX_OPERATION_COUNT
};

enum {
    DX_NO_REF,
    DX_MAX_NODE_OPERANDS = 4
};

/* A node's place in the list. */
typedef uint32_t dx_ref;

/* A memory has the type and the lanes of its elements. */
typedef struct dx_code_node {
    int operation;
    dx_scalar type;
    int lanes; /* Of a vector, and otherwise 0. */
    dx_ref operands[DX_MAX_NODE_OPERANDS];
    uint64_t immediate;
} dx_code_node;

typedef struct dx_code {
    dx_context *ctx;
    DX_VEC(dx_code_node) nodes; /* The first is DX_NO_REF. */
    dx_scalar index_type;
    int argument_count, input_count; /* The buffers after the inputs are written. */
    int max_block, resident_blocks;  /* The second is how many should fit a processor. */
} dx_code;

dx_ref dx_append(dx_code *c, dx_code_node node);
dx_code_node dx_node_at(const dx_code *c, dx_ref ref);
int dx_scalar_bytes(dx_scalar type);

#define DX_NODE(c, operation, type, ...)                                                           \
    dx_append(c, (dx_code_node){operation, type, 0, {__VA_ARGS__}, 0})

/* Values */

dx_ref dx_literal(dx_code *c, dx_scalar type, int64_t integer);
dx_ref dx_real_literal(dx_code *c, dx_scalar type, double real);
dx_ref dx_u32(dx_code *c, int integer);
dx_ref dx_cast(dx_code *c, dx_scalar type, dx_ref value);

/* A function other than DX_F_COPY and DX_F_WHERE, or an operation like it. `b` may be DX_NO_REF. */
dx_ref dx_compute(dx_code *c, int operation, dx_ref a, dx_ref b);

dx_ref dx_plus(dx_code *c, dx_ref a, dx_ref b);
dx_ref dx_minus(dx_code *c, dx_ref a, dx_ref b);
dx_ref dx_times(dx_code *c, dx_ref a, dx_ref b);
dx_ref dx_times_plus(dx_code *c, dx_ref a, dx_ref b, dx_ref addend);
dx_ref dx_below(dx_code *c, dx_ref a, dx_ref b);
dx_ref dx_equals(dx_code *c, dx_ref a, dx_ref b);
dx_ref dx_both(dx_code *c, dx_ref a, dx_ref b);
dx_ref dx_either(dx_code *c, dx_ref a, dx_ref b);
dx_ref dx_where(dx_code *c, dx_ref condition, dx_ref if_true, dx_ref if_false);

/* Memories. A variable is one register. */

dx_ref dx_registers(dx_code *c, dx_scalar type, int lanes, int count);
dx_ref dx_variable(dx_code *c, dx_ref first_value);
dx_ref dx_get(dx_code *c, dx_ref variable);
void dx_set(dx_code *c, dx_ref variable, dx_ref value);

dx_ref dx_load_at(dx_code *c, dx_ref memory, dx_ref index);
void dx_store_at(dx_code *c, dx_ref memory, dx_ref index, dx_ref value);

/* Gives 0 without touching the memory unless the mask is true. */
dx_ref dx_load_if(dx_code *c, dx_ref memory, dx_ref index, dx_ref mask);

/* Control */

dx_ref dx_open_unrolled(dx_code *c, int count);
void dx_open_if(dx_code *c, dx_ref condition);
void dx_statement(dx_code *c, int operation); /* One without operands. */
void dx_close(dx_code *c, int depth);

#endif
