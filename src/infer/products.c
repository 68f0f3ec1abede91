#include "infer/products.h"

#include "analysis/analysis.h"

#include <ctype.h>

dx_expr dx_operand_size(dx_rule *r, int index)
{
    dx_dims dims = dx_operand_dims(r, index);
    return dx_product(r, dims, 0, dims.rank);
}

dx_expr dx_result_size(dx_rule *r, int index)
{
    const dx_shape *shape = index < dx_result_count(r)
                                ? dx_current_shape(r->analysis, &r->op->results[index])
                                : &dx_absent_shape;
    if (!dx_is_ranked(shape))
        dx_give_up(r);
    return dx_product(r, dx_dims_of(shape), 0, dx_dims_of(shape).rank);
}

dx_expr dx_count_over_rows(dx_rule *r, int index, const char *transposes)
{
    dx_dims a = dx_operand_of_min_rank(r, index, 1);
    bool is_transposed = transposes && a.rank > 1 && dx_attr_flag(r, transposes);
    return dx_mul(r->env, dx_result_size(r, 0), dx_dim(a, is_transposed ? -2 : -1));
}

static dx_expr filter_size(dx_rule *r, int weights)
{
    dx_dims dims = dx_operand_of_min_rank(r, weights, 2);
    return dx_product(r, dims, 1, dims.rank);
}

dx_expr dx_count_over_filters(dx_rule *r, int weights)
{
    return dx_mul(r->env, dx_result_size(r, 0), filter_size(r, weights));
}

dx_expr dx_count_over_keys(dx_rule *r, dx_expr queries, dx_expr keys)
{
    return dx_mul(r->env, dx_add(r->env, queries, dx_result_size(r, 0)), keys);
}

dx_expr dx_count_matmul(dx_rule *r)
{
    return dx_count_over_rows(r, 0, NULL);
}

dx_expr dx_count_conv(dx_rule *r)
{
    return dx_count_over_filters(r, 1);
}

dx_expr dx_count_conv_transpose(dx_rule *r)
{
    return dx_mul(r->env, dx_operand_size(r, 0), filter_size(r, 1));
}

dx_expr dx_count_unknown(dx_rule *r)
{
    (void)r;
    return DX_NO_EXPR;
}

/* The axes of an einsum so far: each letter at its code, and below those, an ellipsis's axes from
 * its last. */
typedef struct labels {
    dx_expr size['z' + 1];
} labels;

_Static_assert(DX_MAX_RANK < 'A', "an ellipsis fits below the letters");

static bool is_letter(char c)
{
    return c >= 'A' && c <= 'z' && isalpha(c);
}

static void add_term(dx_rule *r, labels *l, dx_span term, dx_dims dims)
{
    int hidden = dims.rank, axis = 0;
    for (size_t i = 0; i < term.size; i++)
        hidden -= is_letter(term.data[i]);
    for (size_t i = 0; i < term.size && axis < dims.rank;) {
        int label = term.data[i] == '.' && hidden > 0 ? --hidden
                    : is_letter(term.data[i++])       ? term.data[i - 1]
                                                      : -1;
        if (label >= 0) {
            dx_expr so_far = l->size[label] ? l->size[label] : DX_ONE;
            l->size[label] = dx_broadcast(r->env, so_far, dims.at[axis++]);
            r->stopped |= !l->size[label];
        }
    }
}

/* Without an output term, a letter is kept if it stands only once. */
static bool is_needed(const char *equation, const char *rest, int label)
{
    if (label < 'A')
        return !strchr(equation, '>') || strchr(rest, '.');
    return strchr(rest, label) ||
           (!strchr(equation, '>') && strchr(equation, label) == strrchr(equation, label));
}

dx_expr dx_count_over_labels(dx_rule *r, const char *equation, const dx_shape *const *terms,
                             int count)
{
    labels l = {0};
    dx_expr total = DX_ZERO;
    const char *rest = equation;
    for (int i = 0; i < count && count > 1; i++) {
        r->stopped |= !dx_is_ranked(terms[i]);
        rest += *rest == ',';
        dx_span term = {rest, strcspn(rest, ",-")};
        rest += term.size;
        add_term(r, &l, term, dx_dims_of(terms[i]));
        dx_expr step = DX_ONE;
        for (int label = 0; i && label <= 'z'; label++) {
            if (!l.size[label])
                continue;
            step = dx_mul(r->env, step, l.size[label]);
            l.size[label] = is_needed(equation, rest, label) ? l.size[label] : DX_NO_EXPR;
        }
        total = i ? dx_add(r->env, total, step) : total;
    }
    return total;
}
