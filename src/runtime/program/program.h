/* A shape program's code. */
#ifndef DX_RUNTIME_PROGRAM_PROGRAM_H
#define DX_RUNTIME_PROGRAM_PROGRAM_H

#include "base/arena.h"
#include "base/vec.h"

#include <dimex/program.h>

/* What overflow and division by zero give. Only a select, an "and" or an "or" can discard it. */
#define DX_POISON INT64_MIN

typedef enum dx_opcode {
    DX_I_ARGUMENT, /* These two have a number in place of operands. */
    DX_I_CONSTANT,
    DX_I_ADD,
    DX_I_MUL,
    DX_I_DIV,
    DX_I_MIN,
    DX_I_MAX,
    DX_I_BROADCAST,
    DX_I_EQUAL,
    DX_I_LESS_EQUAL,
    DX_I_AND,
    DX_I_OR,
    DX_I_SELECT /* Of a and b, by `condition`. */
} dx_opcode;

/* Instruction i sets register i. */
typedef struct dx_instruction {
    uint32_t opcode, condition;
    union {
        struct {
            uint32_t a, b;
        };
        int64_t number;
    };
} dx_instruction;

typedef struct dx_check {
    uint32_t holds;
    const char *problem;
} dx_check;

/* Where a part's instructions, checks and results start. */
typedef struct dx_part_start {
    uint32_t code, check, result;
} dx_part_start;

struct dx_program {
    dx_context *ctx;
    dx_arena arena;
    DX_VEC(dx_instruction) code;
    DX_VEC(dx_check) checks;
    DX_VEC(dx_expr) parameters;
    DX_VEC(uint32_t) results;
    DX_VEC(dx_part_start) parts; /* With one more, for the end. */
};

/* A program can run in parts, as its arguments become known. Each may use the parameters of those
 * before it. A parameter of DX_NO_EXPR is ignored. */
typedef struct dx_program_part {
    const dx_expr *parameters, *guards, *results;
    size_t parameter_count, guard_count, result_count;
} dx_program_part;

dx_program *dx_compile_parts(dx_context *ctx, const dx_program_part *parts, size_t count);

/* The arrays are those of the whole program, as the earlier parts have left them. */
const char *dx_run_part(const dx_program *program, size_t part, const int64_t *arguments,
                        int64_t *registers, int64_t *results);

#define DX_UNDEFINED_RESULT "a size overflows, or divides by zero"

#endif
