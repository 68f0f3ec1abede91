/* A language that the loop IR can be rendered in. */
#ifndef DX_RUNTIME_CODEGEN_LANGUAGE_H
#define DX_RUNTIME_CODEGEN_LANGUAGE_H

#include "runtime/codegen/code.h"

/* In these, $0 to $3 are the operands, $N is the node's name, $T its type, $I its immediate, and
 * $S the address space of operand 0. The node's type picks the text. */
typedef struct dx_spelling {
    const char *usual, *of_f32, *of_f64, *of_i64; /* The last three only where they differ. */
} dx_spelling;

typedef struct dx_language {
    /* It defines i64, u64, FUNCTION, ALIGNED(bytes), MUL_HIGH32, MUL_HIGH64, FLOAT_OF_BITS,
     * BITS_OF_FLOAT, from_half and to_half. If it defines HAS_PAIRS, it also has to_halves and
     * to_bfloats. */
    const char *prelude;
    const char *kernel; /* Before the name. $0 is the largest block, and $1 the resident ones. */
    const char *global, *shared, *no_alias;
    bool needs_fences; /* To keep a tile's loads together. They need DX_N_TRAP. */
    dx_spelling spellings[DX_OPERATION_COUNT]; /* Those that plain C does not have. */
} dx_language;

extern const dx_language dx_cuda_language, dx_opencl_language;

/* Defines the kernel `name`. NULL when out of memory. */
char *dx_render(const dx_code *code, const dx_language *language, const char *name);

#endif
