#include "dialects/pir/ops/rules.h"

dx_expr dx_pir_count_matmul(dx_rule *r)
{
    return dx_count_over_rows(r, 0, "transpose_x");
}

dx_expr dx_pir_count_gemm_epilogue(dx_rule *r)
{
    return dx_count_over_rows(r, 0, "trans_x");
}

dx_expr dx_pir_count_added_product(dx_rule *r)
{
    return dx_count_over_rows(r, 1, NULL);
}

dx_expr dx_pir_count_flattened(dx_rule *r)
{
    dx_dims y = dx_operand_dims(r, 1);
    int rows = dx_axis(r, dx_attr_int(r, "y_num_col_dims", 1), y.rank);
    return dx_mul(r->env, dx_result_size(r, 0), dx_product(r, y, 0, rows));
}

/* For each result, a vector times a matrix, and that times the other vector. */
dx_expr dx_pir_count_bilinear(dx_rule *r)
{
    dx_dims weight = dx_operand_of_rank(r, 2, 3);
    return dx_mul(r->env, dx_result_size(r, 0),
                  dx_mul(r->env, dx_add(r->env, weight.at[1], DX_ONE), weight.at[2]));
}

dx_expr dx_pir_count_einsum(dx_rule *r)
{
    dx_tensors terms = dx_pir_tensors(r, 0);
    return dx_count_over_labels(r, dx_attr_string(r, "equation", ""), terms.at, terms.count);
}

dx_expr dx_pir_count_deformable_conv(dx_rule *r)
{
    return dx_count_over_filters(r, 2);
}

dx_expr dx_pir_count_attention(dx_rule *r)
{
    return dx_count_over_keys(r, dx_operand_size(r, 0), dx_operand_of_rank(r, 1, 4).at[1]);
}

/* The list has the matrices of all layers and directions, and then their biases. */
dx_expr dx_pir_count_rnn(dx_rule *r)
{
    dx_tensors weights = dx_pir_tensors(r, 2);
    dx_expr step = DX_ZERO;
    for (int i = 0; i < weights.count; i++) {
        r->stopped |= !dx_is_ranked(weights.at[i]);
        if (weights.at[i]->rank == 2)
            step = dx_add(r->env, step, dx_product(r, dx_dims_of(weights.at[i]), 0, 2));
    }
    return step == DX_ZERO ? DX_NO_EXPR
                           : dx_mul(r->env, dx_product(r, dx_operand_of_rank(r, 0, 3), 0, 2), step);
}
