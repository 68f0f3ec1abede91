/* Anchors, proposals and optical flow, and reading images. */
#include "dialects/pir/ops/derived.h"

/* A row for each of the matrices that are packed into the operand. */
static void infer_bipartite_match(dx_rule *r)
{
    dx_set_dtype(r, 0, DX_INT32);
    dx_dims dims = dx_operand_of_rank(r, 0, 2);
    dims.at[0] = dx_fresh_size(r, 0, 0, DX_NO_EXPR);
    dx_set_result(r, 0, dims);
    dx_set_result(r, 1, dims);
}

static void infer_anchor_generator(dx_rule *r)
{
    dx_dims x = dx_operand_of_rank(r, 0, 4);
    dx_expr anchors = dx_mul(r->env, dx_pir_attribute_length(r, "aspect_ratios"),
                             dx_pir_attribute_length(r, "anchor_sizes"));
    for (int i = 0; i < 2; i++)
        dx_set_result(r, i, DX_DIMS(x.at[2], x.at[3], anchors, DX_SMALL(4)));
}

/* The boxes of each level of a pyramid, how many each image has there, and the way back. */
static void infer_distribute_proposals(dx_rule *r)
{
    dx_env *env = r->env;
    dx_pir_apply_signature(r, "?; ?; int32:[$0[0], 1]");
    dx_expr levels =
        dx_add(env, dx_sub(env, dx_pir_attribute(r, "max_level"), dx_pir_attribute(r, "min_level")),
               DX_ONE);
    dx_require_positive(r, levels, "has $1 levels");
    dx_pir_set_list(r, 0, levels, dx_operand(r, 0)->dtype, DX_DIMS(DX_NO_EXPR, DX_SMALL(4)));
    if (dx_has_operand(r, 1))
        dx_pir_set_list(r, 1, levels, DX_INT32, DX_DIMS(dx_operand_size(r, 1)));
}

/* The best boxes of all levels, and how many each image has. */
static void infer_collect_proposals(dx_rule *r)
{
    dx_pir_apply_signature(r, "$0:?; int32:[?]");
    dx_expr kept = dx_fresh_size(r, 0, 0, dx_pir_attribute(r, "post_nms_topn"));
    dx_set_result(r, 0, DX_DIMS(kept, DX_SMALL(4)));
}

/* Rows of label, score and box, of which there is at least one; and how many each image has. */
static void infer_yolo_box_post(dx_rule *r)
{
    dx_pir_apply_signature(r, "float32:?; int32:[$3[0]]");
    dx_set_result(r, 0, DX_DIMS(dx_fresh_size(r, 0, 0, DX_NO_EXPR), DX_SMALL(6)));
}

/* A channel for each displacement, at the places where kernel and displacement fit. */
static void infer_correlation(dx_rule *r)
{
    dx_env *env = r->env;
    dx_dims dims = dx_operand_of_rank(r, 0, 4);
    dx_expr two = DX_SMALL(2), reach = dx_pir_attribute(r, "max_displacement"),
            stride = dx_pir_attribute(r, "stride1"), step = dx_pir_attribute(r, "stride2");
    dx_require_positive(r, dx_min(env, stride, step), "has a stride of $1");
    dx_expr across = dx_add(env, dx_mul(env, two, dx_trunc_div(env, reach, step)), DX_ONE);
    dx_expr radius =
        dx_trunc_div(env, dx_sub(env, dx_pir_attribute(r, "kernel_size"), DX_ONE), two);
    dx_expr margin = dx_sub(env, dx_pir_attribute(r, "pad_size"), dx_add(env, radius, reach));
    dims.at[1] = dx_mul(env, across, across);
    for (int i = 2; i < 4; i++)
        dims.at[i] = dx_ceil_div(env, dx_add(env, dims.at[i], dx_mul(env, two, margin)), stride);
    dx_infer_fill(r, dims, DX_NO_EXPR);
}

static void infer_read_file(dx_rule *r)
{
    dx_set_dtype(r, 0, DX_UINT8);
    dx_set_result(r, 0, DX_DIMS(dx_fresh_size(r, 0, 0, DX_NO_EXPR)));
}

static void infer_decode_jpeg(dx_rule *r)
{
    dx_expr channels = dx_attr_is(r, "mode", "gray")  ? DX_ONE
                       : dx_attr_is(r, "mode", "rgb") ? DX_SMALL(3)
                                                      : dx_fresh_size(r, 0, 0, DX_SMALL(3));
    dx_expr height = dx_fresh_size(r, 0, 1, DX_NO_EXPR);
    dx_set_result(r, 0, DX_DIMS(channels, height, dx_fresh_size(r, 0, 2, DX_NO_EXPR)));
}

const dx_op_record dx_pir_detection[] = {
    PD_OP("anchor_generator", infer_anchor_generator, DX_PURE),
    PD_OP("bipartite_match", infer_bipartite_match, DX_PURE),
    PD_ROW("box_clip", "$0", DX_PURE),
    PD_OP("collect_fpn_proposals", infer_collect_proposals, DX_PURE),
    PD_OP("correlation", infer_correlation, DX_PURE, PD_UNCOUNTED),
    PD_OP("decode_jpeg", infer_decode_jpeg, DX_PURE),
    PD_OP("distribute_fpn_proposals", infer_distribute_proposals, DX_PURE),
    PD_OP("read_file", infer_read_file, DX_EFFECTS),
    PD_ROW("yolo_box_head", "$0", DX_PURE),
    PD_OP("yolo_box_post", infer_yolo_box_post, DX_PURE),
    {0},
};
