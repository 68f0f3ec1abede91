/* Ops that add or compare along axes. */
#include "dialects/onnx/evaluate/evaluators.h"

enum {
    MAX_PRODUCTS = 1 << 26 /* Of one op. That many take a few seconds. */
};

/* A sum of products of two arrays. The strides are along the axes of the result, and along those
 * that are summed over. */
typedef struct contraction {
    dx_array summed;
    dx_strides outer[2], inner[2];
} contraction;

static void contract(dx_evaluation *v, contraction *c)
{
    dx_array *y = v->results;
    const dx_array *a = v->operands[0], *b = v->operands[1];
    double terms = 1;
    for (int axis = 0; axis < c->summed.rank; axis++)
        terms *= (double)c->summed.dims[axis];
    if (!dx_provided(v, a->count && b->count && a->dtype == y->dtype && b->dtype == y->dtype &&
                            terms * (double)y->count <= MAX_PRODUCTS))
        return;
    c->summed.count = (int64_t)terms;
    DX_EACH_POINT (v, i, at, y) {
        int64_t in_a = dx_offset_of(&c->outer[0], at, y->rank),
                in_b = dx_offset_of(&c->outer[1], at, y->rank);
        dx_sum sum = {.dtype = y->dtype};
        DX_EACH_POINT (v, j, along, &c->summed) {
            dx_element pair[] = {
                dx_array_get(a, in_a + dx_offset_of(&c->inner[0], along, c->summed.rank)),
                dx_array_get(b, in_b + dx_offset_of(&c->inner[1], along, c->summed.rank))};
            dx_add_term(&sum, dx_calculate(DX_F_MUL, y->dtype, pair));
        }
        dx_array_put(y, i, dx_total_of(&sum));
    }
}

/* The result's last axes are the rows of a and the columns of b, unless that one is a vector. */
static void multiply(dx_evaluation *v, bool transposes_a, bool transposes_b)
{
    const dx_array *a = v->operands[0], *b = v->operands[1];
    int batch = v->results->rank - (a->rank > 1) - (b->rank > 1);
    contraction c = {.summed = {.rank = 1}};
    for (int j = 0; j < 2 && dx_provided(v, a->rank && b->rank && batch >= 0); j++) {
        const dx_array *x = v->operands[j];
        int rank = x->rank > 1 ? batch + 2 : 1;
        int summed = rank - 1 - (x->rank > 1 && (j ? !transposes_b : transposes_a));
        dx_strides strides = dx_strides_of(x, rank);
        c.inner[j].at[0] = strides.at[summed];
        c.summed.dims[0] = x->dims[x->rank - rank + summed];
        if (x->rank > 1) {
            memcpy(c.outer[j].at, strides.at, (size_t)batch * sizeof *strides.at);
            c.outer[j].at[j ? v->results->rank - 1 : batch] = strides.at[2 * batch + 1 - summed];
        }
    }
    contract(v, &c);
}

static void evaluate_matmul(dx_evaluation *v)
{
    if (dx_provided(v, v->results->rank < DX_MAX_RANK))
        multiply(v, false, false);
}

static dx_element add_bias(dx_evaluation *v, const dx_element *x, const void *unused)
{
    (void)unused;
    dx_sum sum = {.dtype = v->results->dtype};
    dx_add_term(&sum, x[0]);
    dx_add_term(&sum, x[1]);
    return dx_total_of(&sum);
}

static void evaluate_gemm(dx_evaluation *v)
{
    dx_rule *r = &v->r;
    dx_provided(v, dx_attr_float(r, "alpha", 1) == 1 && dx_attr_float(r, "beta", 1) == 1);
    multiply(v, dx_attr_flag(r, "transA"), dx_attr_flag(r, "transB"));
    if (dx_array_at(v, 2))
        dx_map_arrays(v, v->results, (const dx_array *[]){v->results, v->operands[2]}, 2, add_bias,
                      NULL);
}

/* Of two operands, with an arrow and without an ellipsis. */
static void evaluate_einsum(dx_evaluation *v)
{
    char terms[3][DX_MAX_RANK + 1] = {{0}}, summed[DX_MAX_RANK + 1] = {0};
    int term = 0, lengths[3] = {0};
    for (const char *at = dx_attr_string(&v->r, "equation", ""); *at && !v->r.stopped; at++) {
        if (*at == ',' || *at == '>')
            dx_provided(v, ++term == (*at == ',' ? 1 : 2));
        else if (*at != ' ' && *at != '-' &&
                 dx_provided(v, *at != '.' && lengths[term] < DX_MAX_RANK))
            terms[term][lengths[term]++] = *at;
    }
    contraction c = {0};
    dx_provided(v, term == 2 && dx_operand_count(&v->r) == 2 && lengths[2] == v->results->rank);
    for (int j = 0; j < 2 && !v->r.stopped && dx_provided(v, lengths[j] == v->operands[j]->rank);
         j++) {
        const dx_array *x = v->operands[j];
        dx_strides strides = dx_strides_of(x, x->rank);
        for (int axis = 0; axis < x->rank && dx_provided(v, c.summed.rank < DX_MAX_RANK); axis++) {
            const char *kept = strchr(terms[2], terms[j][axis]);
            if (kept) {
                c.outer[j].at[kept - terms[2]] += strides.at[axis];
                continue;
            }
            if (!strchr(summed, terms[j][axis])) {
                c.summed.dims[c.summed.rank] = x->dims[axis];
                summed[c.summed.rank++] = terms[j][axis];
            }
            ptrdiff_t loop = strchr(summed, terms[j][axis]) - summed;
            dx_provided(v, c.summed.dims[loop] == x->dims[axis]);
            c.inner[j].at[loop] += strides.at[axis];
        }
    }
    if (!v->r.stopped)
        contract(v, &c);
}

static void evaluate_cumulative_sum(dx_evaluation *v)
{
    const dx_array *x = v->operands[0];
    int axis = dx_axis(&v->r, dx_integer_at(v, dx_array_at(v, 1), 0), x->rank);
    bool is_exclusive = dx_attr_flag(&v->r, "exclusive"), reverses = dx_attr_flag(&v->r, "reverse");
    int64_t size = x->dims[axis], inner = dx_span_of_dims(x, axis + 1, x->rank);
    for (int64_t row = 0; !v->r.stopped && size && row < x->count / size; row++) {
        dx_sum sum = {.dtype = x->dtype};
        for (int64_t step = 0; step < size; step++) {
            int64_t i =
                (row / inner * size + (reverses ? size - 1 - step : step)) * inner + row % inner;
            dx_element before = dx_total_of(&sum);
            dx_add_term(&sum, dx_array_get(x, i));
            dx_array_put(v->results, i, is_exclusive ? before : dx_total_of(&sum));
        }
    }
}

static void evaluate_position(dx_evaluation *v)
{
    const dx_array *x = v->operands[0];
    int axis = dx_axis(&v->r, dx_attr_int(&v->r, "axis", 0), x->rank);
    dx_function beats = dx_attr_flag(&v->r, "select_last_index") ? DX_F_LESS_EQUAL : DX_F_LESS;
    int64_t size = x->dims[axis], inner = dx_span_of_dims(x, axis + 1, x->rank);
    for (int64_t i = 0; i < v->results->count && dx_provided(v, size); i++) {
        int64_t first = i / inner * size * inner + i % inner;
        dx_element best = {0};
        for (int64_t j = 1; j < size; j++) {
            dx_element pair[2];
            pair[v->variant == DX_F_MIN] = dx_array_get(x, first + best.integer * inner);
            pair[v->variant != DX_F_MIN] = dx_array_get(x, first + j * inner);
            dx_element wins = dx_calculate(beats, x->dtype, pair);
            best = (dx_element){.integer = wins.integer ? j : best.integer,
                                .error = best.error + wins.error};
        }
        dx_array_put(v->results, i, best);
    }
}

const dx_evaluator dx_onnx_sum_evaluators[] = {
    {"ArgMax", evaluate_position, DX_F_MAX},
    {"ArgMin", evaluate_position, DX_F_MIN},
    {"CumSum", evaluate_cumulative_sum},
    {"Einsum", evaluate_einsum},
    {"Gemm", evaluate_gemm},
    {"MatMul", evaluate_matmul},
    {0},
};
