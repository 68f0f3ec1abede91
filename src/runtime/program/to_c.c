/* A shape program as C source. The only text in it is that of expressions, which needs no escaping.
 */
#include "dimexpr/algebra.h"
#include "runtime/program/program.h"

#include <inttypes.h>

/* Each is the body of a function of a and b. `bad` is true if either is poison, which is P. */
static const struct {
    const char *name, *body;
} helpers[] = {
    [DX_I_ADD] = {"add", "bad || (b > 0 ? a > INT64_MAX - b : a < INT64_MIN - b) ? P : a + b"},
    [DX_I_MUL] = {"mul",
                  "bad || (b && (a < 0 ? -a : a) > INT64_MAX / (b < 0 ? -b : b)) ? P : a * b"},
    [DX_I_DIV] = {"div", "bad || !b ? P : a / b - (a % b && (a < 0) != (b < 0))"},
    [DX_I_MIN] = {"min", "bad ? P : a < b ? a : b"},
    [DX_I_MAX] = {"max", "bad ? P : a > b ? a : b"},
    [DX_I_BROADCAST] = {"broadcast",
                        "bad || a < 0 || b < 0 ? P : a == 1 ? b : b == 1 || a == b ? a : P"},
    [DX_I_EQUAL] = {"equal", "bad ? P : a == b"},
    [DX_I_LESS_EQUAL] = {"less_equal", "bad ? P : a <= b"},
    [DX_I_AND] = {"and", "!a || !b ? 0 : bad ? P : 1"},
    [DX_I_OR] = {"or", "a == 1 || b == 1 ? 1 : bad ? P : 0"},
};

static void put_helpers(dx_text *out, const dx_program *program, const char *name)
{
    uint32_t used = 0;
    for (uint32_t i = 0; i < program->code.count; i++)
        used |= 1U << program->code.items[i].opcode;
    for (int opcode = DX_I_ADD; opcode < DX_I_SELECT; opcode++)
        if (used >> opcode & 1)
            dx_text_format(
                out,
                "static int64_t %s_%s(int64_t a, int64_t b)\n{\n    const int64_t P = INT64_MIN;\n "
                "   const int bad = a == P || b == P;\n    return %s;\n}\n\n",
                name, helpers[opcode].name, helpers[opcode].body);
}

static void put_instruction(dx_text *out, const dx_program *program, uint32_t index,
                            const char *name)
{
    dx_instruction in = program->code.items[index];
    dx_text_format(out, "    const int64_t r%" PRIu32 " = ", index);
    if (in.opcode == DX_I_ARGUMENT) {
        dx_text_format(out, "arguments[%" PRId64 "]; /* ", in.number);
        dx_print(dx_root_env(program->ctx), out, program->parameters.items[in.number]);
        dx_text_format(out, " */\n    (void)r%" PRIu32 ";\n", index);
    } else if (in.opcode == DX_I_CONSTANT && in.number == DX_POISON) {
        dx_text_put(out, "INT64_MIN;\n");
    } else if (in.opcode == DX_I_CONSTANT) {
        dx_text_format(out, "%" PRId64 ";\n", in.number);
    } else if (in.opcode == DX_I_SELECT) {
        dx_text_format(out,
                       "r%" PRIu32 " == INT64_MIN ? INT64_MIN : r%" PRIu32 " ? r%" PRIu32
                       " : r%" PRIu32 ";\n",
                       in.condition, in.condition, in.a, in.b);
    } else {
        dx_text_format(out, "%s_%s(r%" PRIu32 ", r%" PRIu32 ");\n", name, helpers[in.opcode].name,
                       in.a, in.b);
    }
}

char *dx_program_to_c(const dx_program *program, const char *name)
{
    if (!program)
        return NULL;
    if (!name || !dx_is_identifier(name)) {
        dx_fail(program->ctx, DX_ERROR_ARGUMENT, "a function's name must be an identifier");
        return NULL;
    }
    dx_text out = {.ctx = program->ctx};
    dx_text_put(&out, "/* Written by dimex. INT64_MIN stands for what overflows or divides by "
                      "zero. */\n#include <stdint.h>\n\n");
    put_helpers(&out, program, name);
    dx_text_format(&out,
                   "/* Takes %" PRIu32 " arguments and gives %" PRIu32
                   " results. Returns 0, or why it refuses. */\n"
                   "const char *%s(const int64_t *arguments, int64_t *results)\n{\n    "
                   "(void)arguments, (void)results;\n",
                   program->parameters.count, program->results.count, name);
    for (uint32_t i = 0; i < program->code.count; i++)
        put_instruction(&out, program, i, name);
    for (const dx_check *check = program->checks.items;
         check && check < program->checks.items + program->checks.count; check++)
        dx_text_format(
            &out, "    if (!r%" PRIu32 " || r%" PRIu32 " == INT64_MIN)\n        return \"%s\";\n",
            check->holds, check->holds, check->problem);
    for (uint32_t i = 0; i < program->results.count; i++)
        dx_text_format(&out, "    results[%" PRIu32 "] = r%" PRIu32 ";\n", i,
                       program->results.items[i]);
    dx_text_format(&out,
                   "    for (int i = 0; i < %" PRIu32
                   "; i++)\n        if (results[i] == INT64_MIN)\n            return \"%s\";\n    "
                   "return 0;\n}\n",
                   program->results.count, DX_UNDEFINED_RESULT);
    return dx_text_finish(&out);
}
