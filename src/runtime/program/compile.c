/* Compiling expressions to a shape program. */
#include "analysis/analysis.h"
#include "dimexpr/store.h"
#include "runtime/program/program.h"

typedef struct compiler {
    dx_program *program;
    dx_context *ctx;
    dx_env *env;
    dx_index emitted;           /* Equal instructions are emitted once. */
    DX_VEC(uint32_t) registers; /* By node, plus 1. */
    bool failed;
} compiler;

static uint32_t emit(compiler *c, dx_instruction instruction)
{
    dx_program *program = c->program;
    uint32_t hash = (uint32_t)dx_hash_bytes(&instruction, sizeof instruction);
    if (!dx_index_reserve(c->ctx, &c->emitted, 1))
        return 0;
    dx_bucket *bucket = NULL;
    while ((bucket = dx_index_probe(&c->emitted, hash, bucket))->id) {
        const dx_instruction *other = &program->code.items[bucket->id - 1];
        if (other->opcode == instruction.opcode && other->condition == instruction.condition &&
            other->number == instruction.number)
            return bucket->id - 1;
    }
    if (!dx_vec_push(c->ctx, program->code, instruction))
        return 0;
    dx_index_insert(&c->emitted, bucket, hash, program->code.count);
    return bucket->id - 1;
}

static uint32_t constant(compiler *c, int64_t number)
{
    return emit(c, (dx_instruction){.opcode = DX_I_CONSTANT, .number = number});
}

static uint32_t binary(compiler *c, dx_opcode opcode, uint32_t a, uint32_t b)
{
    return emit(c, (dx_instruction){.opcode = opcode, .a = a, .b = b});
}

static uint32_t compile(compiler *c, dx_expr e);

/* The constant comes last, so that sums that differ only in it share the rest. */
static uint32_t compile_sum(compiler *c, dx_expr sum)
{
    uint32_t total = 0;
    for (int i = 0, count = dx_term_count(c->env, sum); i < count; i++) {
        dx_term term = dx_term_at(c->env, sum, i);
        uint32_t part = compile(c, term.monomial);
        if (term.coefficient != DX_ONE)
            part = binary(c, DX_I_MUL, part, compile(c, term.coefficient));
        total = i ? binary(c, DX_I_ADD, total, part) : part;
    }
    dx_expr offset = dx_constant_term(c->env, sum);
    return offset == DX_ZERO ? total : binary(c, DX_I_ADD, total, compile(c, offset));
}

static uint32_t compile_node(compiler *c, dx_expr e, const dx_node *node)
{
    static const dx_opcode folds[] = {[DX_EXPR_PRODUCT] = DX_I_MUL,
                                      [DX_EXPR_FLOOR_DIV] = DX_I_DIV,
                                      [DX_EXPR_MIN] = DX_I_MIN,
                                      [DX_EXPR_MAX] = DX_I_MAX,
                                      [DX_EXPR_BROADCAST] = DX_I_BROADCAST,
                                      [DX_EXPR_AND] = DX_I_AND,
                                      [DX_EXPR_OR] = DX_I_OR};
    if (node->kind == DX_EXPR_SYMBOL) {
        c->failed =
            dx_fail(c->ctx, DX_ERROR_ARGUMENT, "no parameter binds '%s'", node->symbol->name);
        return 0;
    }
    if (node->kind == DX_EXPR_SUM)
        return compile_sum(c, e);
    uint32_t first = compile(c, node->operands[0]);
    if (node->kind == DX_EXPR_IS_ZERO || node->kind == DX_EXPR_NOT)
        return binary(c, DX_I_EQUAL, first, constant(c, 0));
    if (node->kind == DX_EXPR_IS_NONNEGATIVE)
        return binary(c, DX_I_LESS_EQUAL, constant(c, 0), first);
    if (node->kind == DX_EXPR_SELECT) {
        uint32_t then = compile(c, node->operands[1]), otherwise = compile(c, node->operands[2]);
        return emit(c, (dx_instruction){
                           .opcode = DX_I_SELECT, .condition = first, .a = then, .b = otherwise});
    }
    for (int i = 1; i < node->count; i++)
        first = binary(c, folds[node->kind], first, compile(c, node->operands[i]));
    return first;
}

static uint32_t compile(compiler *c, dx_expr e)
{
    int64_t number = DX_POISON;
    if (dx_kind(c->env, e) <= DX_EXPR_BOOLEAN) {
        dx_int_value(c->env, dx_as_integer(c->env, e), &number);
        return constant(c, number);
    }
    if (!c->registers.items[e >> 1])
        c->registers.items[e >> 1] = compile_node(c, e, dx_node_of(c->env, e)) + 1;
    return c->registers.items[e >> 1] - 1;
}

/* Takes over the text. */
static void add_check(compiler *c, uint32_t holds, dx_text *problem)
{
    dx_check check = {
        holds, dx_arena_string(&c->program->arena, dx_text_view(problem), problem->bytes.count)};
    (void)dx_vec_push(c->ctx, c->program->checks, check);
    dx_text_free(problem);
}

static void check_argument(compiler *c, uint32_t holds, size_t index, const char *relation,
                           dx_expr bound)
{
    dx_text problem = {.ctx = c->ctx};
    dx_text_format(&problem, "argument %zu must %s ", index, relation);
    dx_print(c->env, &problem, bound);
    add_check(c, holds, &problem);
}

/* The range has to be checked, because expressions were simplified by it. */
static void bind(compiler *c, dx_expr symbol, size_t index, uint32_t argument)
{
    const dx_symbol *declared = dx_node_of(c->env, symbol)->symbol;
    c->registers.items[symbol >> 1] = argument + 1;
    if (declared->min != INT64_MIN)
        check_argument(c, binary(c, DX_I_LESS_EQUAL, constant(c, declared->min), argument), index,
                       "be at least", dx_int(c->env, declared->min));
    if (declared->max != INT64_MAX)
        check_argument(c, binary(c, DX_I_LESS_EQUAL, argument, constant(c, declared->max)), index,
                       "be at most", dx_int(c->env, declared->max));
}

static uint32_t argument_at(compiler *c, size_t index)
{
    return emit(c, (dx_instruction){.opcode = DX_I_ARGUMENT, .number = (int64_t)index});
}

static void compile_parameters(compiler *c, const dx_expr *parameters, size_t count)
{
    size_t first = c->program->parameters.count;
    for (size_t i = 0; i < count; i++) {
        (void)dx_vec_push(c->ctx, c->program->parameters, parameters[i]);
        if (parameters[i] && dx_kind(c->env, parameters[i]) == DX_EXPR_SYMBOL &&
            !c->registers.items[parameters[i] >> 1])
            bind(c, parameters[i], first + i, argument_at(c, first + i));
    }
    for (size_t i = 0; i < count; i++) {
        if (!parameters[i])
            continue;
        uint32_t argument = argument_at(c, first + i), expected = compile(c, parameters[i]);
        if (argument != expected)
            check_argument(c, binary(c, DX_I_EQUAL, argument, expected), first + i, "equal",
                           parameters[i]);
    }
}

static void mark_part(dx_program *program)
{
    dx_part_start start = {program->code.count, program->checks.count, program->results.count};
    (void)dx_vec_push(program->ctx, program->parts, start);
}

static void compile_part(compiler *c, const dx_program_part *part)
{
    compile_parameters(c, part->parameters, part->parameter_count);
    for (size_t i = 0; i < part->guard_count; i++) {
        dx_text problem = {.ctx = c->ctx};
        dx_print(c->env, &problem, part->guards[i]);
        dx_text_put(&problem, " does not hold");
        add_check(c, compile(c, part->guards[i]), &problem);
    }
    for (size_t i = 0; i < part->result_count; i++) {
        uint32_t result = compile(c, part->results[i]);
        (void)dx_vec_push(c->ctx, c->program->results, result);
    }
    mark_part(c->program);
}

dx_program *dx_compile_parts(dx_context *ctx, const dx_program_part *parts, size_t count)
{
    compiler c = {
        .program = dx_alloc_zeroed(ctx, 1, sizeof *c.program), .ctx = ctx, .env = dx_root_env(ctx)};
    if (c.program && dx_vec_extend(ctx, c.registers, ctx->store->nodes.count) &&
        c.registers.items) {
        c.program->ctx = c.program->arena.ctx = ctx;
        mark_part(c.program);
        for (size_t i = 0; i < count; i++)
            compile_part(&c, &parts[i]);
    }
    free(c.emitted.buckets);
    free(c.registers.items);
    if (!c.failed && !ctx->out_of_memory)
        return c.program;
    dx_program_free(c.program);
    return NULL;
}

static bool are_valid(dx_context *ctx, const dx_expr *list, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!dx_check_expr(ctx, list ? list[i] : DX_NO_EXPR) || !list)
            return false;
    return true;
}

dx_program *dx_program_compile(dx_context *ctx, const dx_expr *parameters, size_t parameter_count,
                               const dx_expr *guards, size_t guard_count, const dx_expr *results,
                               size_t result_count)
{
    if (!ctx || !are_valid(ctx, parameters, parameter_count) ||
        !are_valid(ctx, guards, guard_count) || !are_valid(ctx, results, result_count))
        return NULL;
    dx_program_part whole = {parameters,      guards,      results,
                             parameter_count, guard_count, result_count};
    return dx_compile_parts(ctx, &whole, 1);
}
