/* Optimizers and loss scaling. Each result is the new state of an operand. */
#include "dialects/pir/ops/rules.h"

/* An operand that is overwritten, also by an op without a last "_", and needed after the run. */
#define STATE(operand) (DX_WRITES(operand) | DX_VIEW_OF(operand) | DX_KEEPS(operand))

/* The parameter, and all that follows the gradient and the learning rate. */
#define MOMENTS (STATE(0) | STATE(3) | STATE(4) | STATE(5) | STATE(6) | STATE(DX_LAST_ROLE_BIT))

#define UPDATE(name, text, states) PD_ROW(name, text, DX_EFFECTS | DX_HIDES_VIEWS | (states))

/* The same for an op that has a form for sparse gradients. */
#define UPDATES(name, suffix, ...) UPDATE(name, __VA_ARGS__), UPDATE(name suffix, __VA_ARGS__)
#define SPARSE "dense_param_sparse_grad_"

#define ADAM "$0; $3; $4; $5; $6; $7; $8"

const dx_op_record dx_pir_optimizers[] = {
    UPDATE("adadelta_", "$0; $2; $3; $5", STATE(0) | STATE(2) | STATE(3) | STATE(5)),
    UPDATES("adagrad_", SPARSE, "$0; $2; $4", STATE(0) | STATE(2) | STATE(4)),
    UPDATES("adam_", SPARSE, ADAM, MOMENTS),
    UPDATE("adamax_", "$0; $3; $4; $6", STATE(0) | STATE(3) | STATE(4) | STATE(6)),
    UPDATE("adamw_", ADAM, MOMENTS),
    UPDATE("asgd_", "$0; $3; $4; $6", STATE(0) | STATE(3) | STATE(4) | STATE(6)),
    UPDATE("average_accumulates_", "$1; $2; $3; $4; $5; $6",
           STATE(1) | STATE(2) | STATE(3) | STATE(4) | STATE(5) | STATE(6)),
    UPDATE("check_finite_and_unscale_", "$0; bool:[1]", STATE(0)),
    UPDATE("decayed_adagrad", "$0; $2", STATE(0) | STATE(2)),
    UPDATE("dgc", "$0; $1; $2:?; $2", STATE(0) | STATE(1) | STATE(2)),
    UPDATES("dgc_clip_by_norm", "_sr", "$0", STATE(0)),
    UPDATE("dgc_momentum", "$0; $2; $4; $1", STATE(0) | STATE(1) | STATE(2) | STATE(4)),
    UPDATE("dpsgd", "$0", STATE(0)),
    UPDATES("embedding_grad_add_to", "_", "$1", STATE(1)),
    UPDATES("ftrl", "_sr", "$0; $1; $2", STATE(0) | STATE(1) | STATE(2)),
    UPDATE("fused_adam_", ADAM, MOMENTS),
    PD_ROW("fused_linear_param_grad_add", "?:[$0[-1], $1[-1]]; ?:[$1[-1]]",
           DX_EFFECTS | DX_HIDES_VIEWS | STATE(2) | STATE(3), .multiply_adds = dx_count_unknown),
    UPDATES("lamb_", "sr_", "$0; $3; $4; $5; $6; $7", MOMENTS),
    UPDATE("lars_momentum_", "$0; $2; $4", STATE(0) | STATE(2) | STATE(4)),
    UPDATE("merged_adam_", "?", MOMENTS), /* Paddle leaves its results without dims. */
    UPDATE("merged_momentum_", "$0; $2; $4", STATE(0) | STATE(2) | STATE(4)),
    UPDATES("momentum_", SPARSE, "$0; $2; $4", STATE(0) | STATE(2) | STATE(4)),
    UPDATE("nadam_", ADAM, MOMENTS),
    UPDATE("radam_", ADAM, MOMENTS),
    UPDATES("rmsprop_", SPARSE, "$0; $3; $1; $5; $6",
            STATE(0) | STATE(1) | STATE(3) | STATE(5) | STATE(6)),
    UPDATE("rprop_", "$0; $2; $3; $4", STATE(0) | STATE(2) | STATE(3) | STATE(4)),
    UPDATES("sgd_", SPARSE, "$0; $3", STATE(0) | STATE(3)),
    UPDATE("sgd_sparse_param_sparse_grad_", "$0; $3", STATE(0) | STATE(3)),
    UPDATE("sparse_momentum", "$0; $2; $5", STATE(0) | STATE(2) | STATE(5)),
    UPDATE("update_loss_scaling_", "$0; $2; $3; $4", STATE(0) | STATE(2) | STATE(3) | STATE(4)),
    {0},
};
