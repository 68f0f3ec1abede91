/* Recurrent layers. */
#include "dialects/onnx/ops/rules.h"

enum {
    WEIGHTS = 1,
    RECURRENCE,
    BIAS,
    LENGTHS,
    INITIAL_HIDDEN,
    INITIAL_CELL,
    PEEPHOLES
};

/* A variant is the number of gates. */
static void expect_weights(dx_rule *r, dx_expr directions, dx_expr hidden, dx_expr width)
{
    dx_env *env = r->env;
    dx_expr rows = dx_mul(env, DX_SMALL(r->variant), hidden);
    dx_expect_dims(r, WEIGHTS, DX_DIMS(directions, rows, width));
    dx_expect_dims(r, RECURRENCE, DX_DIMS(directions, rows, hidden));
    dx_expect_dims(r, BIAS, DX_DIMS(directions, dx_add(env, rows, rows)));
    dx_expect_dims(r, PEEPHOLES, DX_DIMS(directions, dx_mul(env, DX_SMALL(3), hidden)));
}

static void infer_recurrent(dx_rule *r)
{
    bool batch_first = dx_attr_flag(r, "layout");
    dx_dims x = dx_operand_of_rank(r, 0, 3);
    dx_expr steps = x.at[batch_first], batch = x.at[!batch_first];
    dx_expr directions = DX_SMALL(dx_attr_is(r, "direction", "bidirectional") ? 2 : 1);
    dx_expr hidden = dx_has_attr(r, "hidden_size")
                         ? dx_int(r->env, dx_attr_int(r, "hidden_size", 0))
                         : dx_operand_of_rank(r, RECURRENCE, 3).at[2];
    dx_require_operand(r, LENGTHS, DX_DIMS(batch));
    dx_expr width = dx_require_equal(r, x.at[2], dx_operand_of_rank(r, WEIGHTS, 3).at[2]);
    dx_require_lengths(r, LENGTHS, steps, dx_is_empty(r, DX_DIMS(batch, width, hidden)));
    dx_cover_only(r, !batch_first && dx_has_attr(r, "hidden_size"));
    expect_weights(r, directions, hidden, width);

    dx_dims state =
        batch_first ? DX_DIMS(batch, directions, hidden) : DX_DIMS(directions, batch, hidden);
    for (int i = INITIAL_HIDDEN; i <= INITIAL_CELL; i++)
        dx_require_operand(r, i, state);
    dx_set_result(r, 0,
                  batch_first ? DX_DIMS(batch, steps, directions, hidden)
                              : DX_DIMS(steps, directions, batch, hidden));
    dx_set_result(r, 1, state);
    dx_set_result(r, 2, state);
}

const dx_op_record dx_onnx_recurrent[] = {
    {"GRU", infer_recurrent, DX_PURE | DX_COMPLETE_UNLESS_EMPTY, 3,
     .multiply_adds = dx_count_recurrent},
    {"LSTM", infer_recurrent, DX_PURE | DX_COMPLETE_UNLESS_EMPTY, 4,
     .multiply_adds = dx_count_recurrent},
    {"RNN", infer_recurrent, DX_PURE | DX_COMPLETE_UNLESS_EMPTY, 1,
     .multiply_adds = dx_count_recurrent},
    {0},
};
