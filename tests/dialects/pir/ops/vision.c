#include "support/programs.h"

static const program_row rows[] = {
    {"pd_op.nearest_interp(float32[n, c, h, w], scale=[2.0, 0.5])", "float32[n, c, 2*h, w // 2]",
     ""},
    {"pd_op.bilinear_interp(float32[n, h, w, c], out_h=4, out_w=5, data_format='NHWC')",
     "float32[n, 4, 5, c]", ""},
    {"pd_op.bilinear_interp(float32[n, c, h, w], pd_op.shape64(float32[a, b]), scale=[2.0, 2.0])",
     "float32[n, c, a, b]", ""},
    {"pd_op.bilinear_interp(float32[n, c, h, w], [6, 7], builtin.combine(2, 3))",
     "float32[n, c, 2, 3]", ""},
    {"pd_op.linear_interp(float32[n, c, w], _, _, [3.0])", "float32[n, c, 3*w]", ""},
    {"pd_op.linear_interp(float32[n, c, w], scale=[1.3])", "float32[n, c, $0]", ""},
    {"pd_op.grid_sample(float32[n, c, h, w], float32[n, a, b, 2])", "float32[n, c, a, b]", ""},
    {"pd_op.affine_grid(float32[n, 2, 3], [1, 1, 5, 6])", "float32[n, 5, 6, 2]", ""},
    {"pd_op.roi_align(float32[n, c, h, w], float32[k, 4], pooled_height=2, pooled_width=3)",
     "float32[k, c, 2, 3]", ""},
    {"b, v = pd_op.prior_box(float32[n, 3, h, w], float32[n, 3, 9, 9], min_sizes=[2.0, 3.0], "
     "max_sizes=[4.0, 5.0], aspect_ratios=[1.0, 2.0, 0.5], flip=1)",
     "float32[h, w, 8, 4]; float32[h, w, 8, 4]", ""},
    {"boxes, scores = pd_op.yolo_box(float32[n, 14, h, w], anchors=[1, 2, 3, 4], class_num=2)",
     "float32[n, 2*h*w, 4]; float32[n, 2*h*w, 2]", ""},
    {"y, at, counts = pd_op.multiclass_nms3(float32[n, m, 4], float32[n, c, m])",
     "float32[$0, 6]; int32[$0, 1]; int32[n]", ""},
};

void add_tests(TCase *tests)
{
    add_program_rows(tests, rows, COUNT(rows));
}
