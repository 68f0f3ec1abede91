#include "fusion/matmuls.h"

#include "ir/rewrite.h"

enum {
    MAX_CHAIN = 8 /* Of moves before or after a matmul. */
};

typedef struct planner {
    dx_analysis *analysis;
    dx_fate *fates;
    dx_space space;
    dx_decomposition decomposition;
} planner;

/* The value as it lies. False unless the host can tell its dims, and it never changes. */
static bool describe(const planner *p, const dx_value *value, dx_strided *strided)
{
    const dx_shape *shape = value ? dx_current_shape(p->analysis, value) : NULL;
    if (!shape || !dx_is_ranked(shape) || !shape->rank || value->is_overwritten)
        return false;
    *strided = (dx_strided){dx_behind_borders(value), shape->rank, DX_ZERO};
    dx_expr dense = DX_ONE;
    for (int axis = shape->rank; axis-- > 0;) {
        if (!dx_is_host_integer(p->analysis, shape->dims[axis]))
            return false;
        strided->dims[axis] = shape->dims[axis];
        strided->strides[axis] = dense;
        dense = dx_mul(p->space.env, dense, shape->dims[axis]);
    }
    return true;
}

/* As BLAS needs them: a matrix lies by rows or by columns, and repeats neither. */
static bool has_plain_matrices(const planner *p, const dx_strided *strided)
{
    bool has_unit = false, fits = dx_is_host_integer(p->analysis, strided->offset);
    for (int axis = 0; axis < strided->rank; axis++) {
        dx_expr stride = strided->strides[axis];
        bool is_of_matrix = axis >= strided->rank - 2;
        has_unit |= is_of_matrix && stride == DX_ONE;
        fits &= dx_at_least(p->space.env, stride, 0) && !(is_of_matrix && stride == DX_ZERO) &&
                dx_is_host_integer(p->analysis, stride);
    }
    return fits && has_unit;
}

static bool decompose(planner *p, const dx_op *op)
{
    dx_strided result;
    if (!op || op->result_count != 1 || p->fates[op->id].is_taken ||
        !(dx_traits_of(op) & DX_PURE) || dx_is_known_on_host(p->analysis, op) ||
        !describe(p, op->results, &result))
        return false;
    dx_decompose(p->analysis, op, &p->decomposition);
    return !p->decomposition.problem;
}

/* The tensor whose elements the op only moves, or NULL. The op is left decomposed. */
static const dx_value *moved_by(planner *p, const dx_op *op)
{
    const dx_decomposition *d = &p->decomposition;
    dx_strided source;
    if (!decompose(p, op) || d->count > 3 || d->at[0].kind != DX_P_INPUT || dx_does_arithmetic(d) ||
        d->at[0].dtype != dx_current_shape(p->analysis, op->results)->dtype)
        return NULL;
    return describe(p, d->at[0].value, &source) ? d->at[0].value : NULL;
}

/* Takes a move into the space, which it starts if it is the first. Returns the load, or -1. */
static int add_move(planner *p, const dx_op *op, bool is_first)
{
    bool fits =
        moved_by(p, op) && (is_first ? dx_start_space(&p->space, &p->decomposition, op->results)
                                     : dx_absorb(&p->space, &p->decomposition, op->results, false));
    for (int i = p->space.member_count; fits && i-- > 0;)
        if (p->space.members[i].primitive.kind == DX_P_INPUT)
            return i;
    return -1;
}

/* Goes back through the moves before an operand, as far as strides can follow. */
static bool read_through_moves(planner *p, dx_strided *part)
{
    const dx_op *chain[MAX_CHAIN], *op = part->base->op;
    int bypassed = 0;
    bool saves_kernel = false;
    for (int count = 0, load; count < MAX_CHAIN && (load = add_move(p, op, !count)) >= 0;) {
        const dx_value *source = p->space.members[load].primitive.value;
        dx_strided strided = {dx_behind_borders(source)};
        chain[count++] = op;
        saves_kernel |= !dx_is_view(&p->decomposition);
        if (saves_kernel &&
            dx_strides_between(&p->space, load, p->space.stores[0].member, &strided) &&
            has_plain_matrices(p, &strided)) {
            *part = strided;
            bypassed = count;
        }
        op = source->op;
    }
    for (int i = 0; i < bypassed; i++)
        p->fates[chain[i]->id].is_bypassed = true;
    return bypassed;
}

/* The only op that reads the value's elements, or NULL. */
static const dx_op *only_reader(const planner *p, const dx_value *value)
{
    dx_users users = dx_users_of(value);
    const dx_op *reader = NULL;
    for (uint32_t i = 0; i < users.count; i++) {
        const dx_op *user = users.items[i];
        if (user->block != value->block || user == value->block->parent)
            return NULL;
        if (dx_is_known_on_host(p->analysis, user))
            continue;
        if (reader)
            return NULL;
        reader = user;
    }
    return dx_is_graph_output(value) ? NULL : reader;
}

static bool is_row_of(const dx_primitive *vector, const dx_strided *product)
{
    for (int back = 1; back <= vector->rank; back++)
        if (vector->dims[vector->rank - back] !=
            (back == 1 ? product->dims[product->rank - 1] : DX_ONE))
            return false;
    return vector->rank >= 1 && vector->rank <= product->rank;
}

static bool take_bias(planner *p, dx_matmul *matmul)
{
    dx_strided *result = &matmul->parts[DX_MATMUL_RESULT], bias;
    const dx_op *sum = only_reader(p, result->base);
    const dx_primitive *at = p->decomposition.at;
    if (!decompose(p, sum) || p->decomposition.count != 4 || at[0].kind != DX_P_INPUT ||
        at[1].kind != DX_P_INPUT || at[2].kind != DX_P_MAP || at[2].function != DX_F_ADD ||
        at[0].dtype != at[1].dtype ||
        at[0].dtype != dx_current_shape(p->analysis, sum->results)->dtype)
        return false;
    const dx_primitive *vector = &at[at[0].value == result->base];
    if (at[at[0].value != result->base].value != result->base || !is_row_of(vector, result) ||
        at[3].rank != result->rank ||
        memcmp(at[3].dims, result->dims, (size_t)result->rank * sizeof(dx_expr)) != 0 ||
        !describe(p, vector->value, &bias))
        return false;
    matmul->parts[DX_MATMUL_BIAS] =
        (dx_strided){bias.base, 1, DX_ZERO, {bias.dims[bias.rank - 1]}, {DX_ONE}};
    p->fates[sum->id].is_taken = true;
    result->base = sum->results;
    return true;
}

/* Whether strides can put the product where this chain of moves would. */
static bool write_through(planner *p, const dx_op *const *chain, int count, dx_strided *result)
{
    int load = 0;
    for (int i = count; load >= 0 && i-- > 0;)
        load = add_move(p, chain[i], i == count - 1);
    dx_strided strided = {chain[count - 1]->results};
    if (load < 0 || !dx_strides_between(&p->space, p->space.stores[0].member, load, &strided) ||
        !has_plain_matrices(p, &strided))
        return false;
    *result = strided;
    for (int i = 0; i < count; i++)
        p->fates[chain[i]->id].is_taken = true;
    return true;
}

/* Takes the longest chain of reshapes and transposes that ends in a transpose. */
static bool take_moves(planner *p, dx_strided *result)
{
    const dx_op *chain[MAX_CHAIN];
    bool transposes[MAX_CHAIN];
    int count = 0;
    for (const dx_value *value = result->base; count < MAX_CHAIN; value = chain[count++]->results) {
        chain[count] = only_reader(p, value);
        if (moved_by(p, chain[count]) != value)
            break;
        transposes[count] = dx_has_primitive(&p->decomposition, DX_P_TRANSPOSE);
        if (!transposes[count] && !dx_is_view(&p->decomposition))
            break;
    }
    for (; count > 0; count--)
        if (transposes[count - 1] && write_through(p, chain, count, result))
            return true;
    return false;
}

/* False if the op is to run as it is written. */
static bool plan_matmul(planner *p, const dx_op *op, unsigned host, dx_matmul *matmul)
{
    dx_strided *parts = matmul->parts;
    for (uint32_t i = 0; i < op->operand_count; i++)
        if (op->operands[i] && op->operands[i]->is_overwritten)
            return false;
    if (op->result_count != 1 || !describe(p, dx_op_operand(op, 0), &parts[DX_MATMUL_LEFT]) ||
        !describe(p, dx_op_operand(op, 1), &parts[DX_MATMUL_RIGHT]) ||
        !describe(p, op->results, &parts[DX_MATMUL_RESULT]))
        return false;
    bool has_columns = parts[DX_MATMUL_RIGHT].rank > 1;
    bool gains =
        host & DX_HOST_BIAS && has_columns && !dx_op_operand(op, 2) && take_bias(p, matmul);
    if (host & DX_HOST_STRIDES) {
        gains |= read_through_moves(p, &parts[DX_MATMUL_LEFT]);
        gains |= read_through_moves(p, &parts[DX_MATMUL_RIGHT]);
        gains |= take_moves(p, &parts[DX_MATMUL_RESULT]);
    }
    return gains;
}

void dx_plan_matmuls(dx_fusion *fusion, unsigned host, dx_op_list order, dx_space scratch,
                     dx_fate *fates)
{
    planner p = {fusion->analysis, fates, scratch};
    if (host & (DX_HOST_BIAS | DX_HOST_STRIDES))
        fusion->matmuls = (const dx_matmul **)dx_arena_zeroed(
            &fusion->arena, (dx_graph_of(p.analysis)->op_count + 1U) * sizeof(dx_matmul *));
    for (uint32_t i = 0; fusion->matmuls && i < order.count; i++) {
        const dx_op *op = order.items[i];
        dx_matmul matmul = {p.analysis};
        if (dx_pattern_of(op) != DX_MATMUL || dx_is_known_on_host(p.analysis, op) ||
            !plan_matmul(&p, op, host, &matmul))
            continue;
        fusion->matmuls[op->id] = dx_arena_copy(&fusion->arena, &matmul, sizeof matmul);
        fates[op->id].is_taken = true;
        fates[matmul.parts[DX_MATMUL_RESULT].base->op->id].matmul = op;
    }
}
