#include "support/programs.h"

static const program_row rows[] = {
    {"pd_op.assign_pos(int64[t], int64[e], pd_op.shape64(float32[m]))", "int64[m]", ""},
    {"y0, y1, y2 = pd_op.cal_aux_loss(float32[t, e], int64[e])", "float32[]; float32[]; float32[e]",
     ""},
    {"pd_op.expand_modality_expert_id(int32[t, k])", "int32[t, k]", ""},
    {"pd_op.limit_by_capacity(int64[2*e], int64[e])", "int64[2*e]", ""},
    {"pd_op.number_count(int64[t, 2], upper_range=8)", "int64[8]", ""},
    {"pd_op.prune_gate_by_capacity(int64[t], int64[e])", "int64[t]", ""},
    {"pd_op.random_routing(float32[t], float32[t, 2], int64[t, 2])", "int64[t, 2]", ""},
    {"pd_op.random_routing_(float32[t], float32[t, 2], int64[t, 2])", "int64[t, 2]", ""},
    {"y0, y1, y2, y3, y4 = pd_op.moe_gate_dispatch(float16[t, d], float32[t, e], k=2, capacity=16, "
     "use_pad=1)",
     "float16[16*e, d]; float32[t, 2]; int32[2, t]; int64[e]; int32[t, 2]", ""},
    {"pd_op.moe_gate_dispatch(float16[t, d], float32[t, e], k=2, capacity=16)", "float16[2*t, d]",
     ""},
    {"pd_op.moe_gate_dispatch_auto(float16[t, d], float32[t, 8], k=2, use_pad=1)",
     "float16[8, t // 4, d]", ""},
    {"pd_op.moe_gate_dispatch_auto(float16[t, d], float32[t, 8], k=2)", "float16[t, 2, d]", ""},
    {"pd_op.moe_gate_dispatch_permute(float16[t, d], float32[t, 8], k=2, capacity=16, "
     "world_size=2)",
     "float16[4, 2, 16, d]", ""},
    {"y0, y1, y2, y3, y4, y5 = pd_op.moe_gate_dispatch_partial_nosoftmaxtopk(float16[t, d], "
     "float32[t, 2], k=2, capacity=16, num_experts=8, use_pad=1, expert_start_index=2, "
     "expert_end_index=5)",
     "float16[48, d]; float32[t, 2]; int32[2, t]; int32[48]; int64[8]; int64[8]", ""},
    {"y0, y1, y2, y3 = pd_op.moe_gate_dispatch_partial_nosoftmaxtopk(float16[t, d], float32[t, 2], "
     "k=2)",
     "float16[$0, d]; float32[t, 2]; int32[2, t]; int32[...]", ""},
    {"pd_op.moe_combine(float16[r, d], float16[t, 2], int32[t, 2])", "float16[t, d]", ""},
    {"pd_op.moe_combine_auto(float16[r, d], float16[t, 2], int32[t, 2])", "float16[t, d]", ""},
    {"pd_op.moe_combine_no_weight(float16[r, d], float16[t, 2], int32[t, 2])", "float16[t, d]", ""},
};

void add_tests(TCase *tests)
{
    add_program_rows(tests, rows, COUNT(rows));
}
