#include "support/programs.h"

static const program_row rows[] = {
    {"y, p, w = pd_op.hsigmoid_loss(float32[n, 3], int64[n, 1], float32[8, 3], num_classes=9)",
     "float32[n, 1]; float32[n, 4]; ?[...]", ""},
    {"y, o, m = pd_op.yolo_loss(float32[n, 14, h, h], float32[n, 5, 4], int32[n, 5], "
     "anchor_mask=[0, 1])",
     "float32[n]; float32[n, 2, h, h]; int32[n, 5]", ""},
    {"p, loss = pd_op.cross_entropy_with_softmax(float32[b, k], int64[b, 1])",
     "float32[b, k]; float32[b, 1]", ""},
    {"loss, weight = pd_op.nll_loss(float32[b, k, h, w], int64[b, h, w], reduction='none')",
     "float32[b, h, w]; float32[]", ""},
    {"pd_op.kldiv_loss(float32[b, k], float32[b, k], reduction='mean')", "float32[]", ""},
    {"pd_op.identity_loss(float32[b], reduction=2)", "float32[b]", ""},
    {"share, right, all = pd_op.accuracy(float32[b, 1], int64[b, 1], int64[b, 1])",
     "float32[]; int32[]; int32[]", ""},
};

void add_tests(TCase *tests)
{
    add_program_rows(tests, rows, COUNT(rows));
}
