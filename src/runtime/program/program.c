/* Running a shape program. */
#include "runtime/program/program.h"

#include "dimexpr/integer.h"

static inline int64_t apply(uint32_t opcode, int64_t a, int64_t b)
{
    int64_t result;
    if (opcode == DX_I_AND || opcode == DX_I_OR) {
        int64_t decisive = opcode == DX_I_OR;
        return a == decisive || b == decisive ? decisive : a == DX_POISON ? a : b;
    }
    if (a == DX_POISON || b == DX_POISON)
        return DX_POISON;
    switch (opcode) {
    case DX_I_ADD:
        return __builtin_add_overflow(a, b, &result) ? DX_POISON : result;
    case DX_I_MUL:
        return __builtin_mul_overflow(a, b, &result) ? DX_POISON : result;
    case DX_I_DIV:
        /* Most divisors are powers of two, and a shift is far quicker. */
        return b > 0 && !(b & (b - 1)) ? a >> __builtin_ctzll((uint64_t)b)
               : b                     ? dx_floor_quotient(a, b)
                                       : DX_POISON;
    case DX_I_MIN:
        return a < b ? a : b;
    case DX_I_MAX:
        return a > b ? a : b;
    case DX_I_BROADCAST:
        return a < 0 || b < 0 ? DX_POISON : a == 1 ? b : b == 1 || a == b ? a : DX_POISON;
    case DX_I_EQUAL:
        return a == b;
    default:
        return a <= b;
    }
}

const char *dx_run_part(const dx_program *program, size_t part, const int64_t *arguments,
                        int64_t *registers, int64_t *results)
{
    dx_part_start start = program->parts.items[part], end = program->parts.items[part + 1];
    for (uint32_t i = start.code; i < end.code; i++) {
        dx_instruction in = program->code.items[i];
        if (in.opcode <= DX_I_CONSTANT)
            registers[i] = in.opcode == DX_I_CONSTANT ? in.number : arguments[in.number];
        else if (in.opcode != DX_I_SELECT)
            registers[i] = apply(in.opcode, registers[in.a], registers[in.b]);
        else if (registers[in.condition] == DX_POISON)
            registers[i] = DX_POISON;
        else
            registers[i] = registers[registers[in.condition] ? in.a : in.b];
    }
    for (uint32_t i = start.check; i < end.check; i++) {
        int64_t holds = registers[program->checks.items[i].holds];
        if (!holds || holds == DX_POISON)
            return program->checks.items[i].problem;
    }
    bool is_poisoned = false;
    for (uint32_t i = start.result; i < end.result; i++) {
        results[i] = registers[program->results.items[i]];
        is_poisoned |= results[i] == DX_POISON;
    }
    return is_poisoned ? DX_UNDEFINED_RESULT : NULL;
}

const char *dx_program_run(const dx_program *program, const int64_t *arguments, int64_t *registers,
                           int64_t *results)
{
    return program ? dx_run_part(program, 0, arguments, registers, results) : "there is no program";
}

void dx_program_free(dx_program *program)
{
    if (!program)
        return;
    free(program->code.items);
    free(program->checks.items);
    free(program->parameters.items);
    free(program->results.items);
    free(program->parts.items);
    dx_arena_free(&program->arena);
    free(program);
}

size_t dx_program_parameter_count(const dx_program *program)
{
    return program ? program->parameters.count : 0;
}

dx_expr dx_program_parameter(const dx_program *program, size_t index)
{
    return index < dx_program_parameter_count(program) ? program->parameters.items[index]
                                                       : DX_NO_EXPR;
}

size_t dx_program_result_count(const dx_program *program)
{
    return program ? program->results.count : 0;
}

size_t dx_program_register_count(const dx_program *program)
{
    return program ? program->code.count : 0;
}
