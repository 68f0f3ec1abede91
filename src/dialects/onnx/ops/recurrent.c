/* Recurrent layers. */
#include "dialects/onnx/ops/rules.h"

enum {
    LENGTHS = 4,
    INITIAL_HIDDEN = 5,
    INITIAL_CELL = 6
};

static void infer_recurrent(dx_rule *r)
{
    bool batch_first = dx_attr_flag(r, "layout");
    dx_dims x = dx_operand_of_rank(r, 0, 3);
    dx_expr steps = x.at[batch_first], batch = x.at[!batch_first];
    dx_expr directions = DX_SMALL(dx_attr_is(r, "direction", "bidirectional") ? 2 : 1);
    dx_expr hidden = dx_has_attr(r, "hidden_size")
                         ? dx_int(r->env, dx_attr_int(r, "hidden_size", 0))
                         : dx_operand_of_rank(r, 2, 3).at[2];
    dx_require_operand(r, LENGTHS, DX_DIMS(batch));
    dx_require_equal(r, x.at[2], dx_operand_of_rank(r, 1, 3).at[2]);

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
    {"GRU", infer_recurrent, DX_PURE},
    {"LSTM", infer_recurrent, DX_PURE},
    {"RNN", infer_recurrent, DX_PURE},
    {0},
};
