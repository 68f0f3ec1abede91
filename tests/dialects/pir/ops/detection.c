#include "support/programs.h"

static const program_row rows[] = {
    {"y0, y1 = pd_op.anchor_generator(float32[n, c, h, w], anchor_sizes=[8.0, 16.0], "
     "aspect_ratios=[0.5, 1.0, 2.0])",
     "float32[h, w, 6, 4]; float32[h, w, 6, 4]", ""},
    {"y0, y1 = pd_op.bipartite_match(float32[m, n])", "int32[$0, n]; float32[$0, n]", ""},
    {"pd_op.box_clip(float32[m, 4], float32[n, 3])", "float32[m, 4]", ""},
    {"y0, y1 = pd_op.collect_fpn_proposals(builtin.combine(float32[a, 4], float32[b, 4]), "
     "post_nms_topn=100)",
     "float32[$0, 4]; int32[$1]", ""},
    {"pd_op.correlation(float32[n, c, h, w], float32[n, c, h, w], pad_size=4, kernel_size=1, "
     "max_displacement=4, stride1=2, stride2=1)",
     "float32[n, 81, (h + 1) // 2, (w + 1) // 2]", ""},
    {"pd_op.correlation(float32[n, c, h, w], float32[n, c, h, w], pad_size=4, kernel_size=1, "
     "max_displacement=4, stride1=0, stride2=1)",
     "fails: it has a stride of 0", ""},
    {"pd_op.decode_jpeg(uint8[n], mode='rgb')", "uint8[3, $0, $1]", ""},
    {"pd_op.decode_jpeg(uint8[n], mode='unchanged')", "uint8[$0, $1, $2]", ""},
    {"y0, y1, y2 = pd_op.distribute_fpn_proposals(float32[m, 4], int32[n], min_level=2, "
     "max_level=5)",
     "sequence[4] of float32[?, 4]; sequence[4] of int32[n]; int32[m, 1]", ""},
    {"pd_op.read_file()", "uint8[$0]", ""},
    {"pd_op.yolo_box_head(float32[n, c, h, w])", "float32[n, c, h, w]", ""},
    {"y0, y1 = pd_op.yolo_box_post(_, _, _, float32[n, 2])", "float32[$0, 6]; int32[n]", ""},
};

void add_tests(TCase *tests)
{
    add_program_rows(tests, rows, COUNT(rows));
}
