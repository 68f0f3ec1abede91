/* Resampling images, and the boxes of detectors. */
#include "dialects/pir/ops/rules.h"

#include <math.h>

enum {
    OUT_SIZE = 1,
    SIZE_LIST,
    SCALES
};

static dx_expr scaled_in(dx_rule *r, dx_dtype dtype, dx_expr size, int axis)
{
    const dx_shape *scales = dx_operand(r, SCALES);
    int at = scales->element_count == 1 ? 0 : axis;
    dx_expr scale =
        !dx_has_operand(r, SCALES)
            ? dx_pir_element_at(r, dx_find_attribute(r->op, "scale"), (uint32_t)axis, dtype)
        : scales->elements && at < scales->element_count
            ? dx_convert(r, scales->elements[at], scales->dtype, dtype)
            : DX_NO_EXPR;
    return dx_real_truncate(
        r, dx_apply(r, DX_MUL, dtype, dx_convert(r, size, DX_INT64, dtype), scale));
}

/* Some versions of Paddle multiply in float32, and some in float64. */
static dx_expr scaled(dx_rule *r, dx_expr size, int axis)
{
    dx_expr narrow = scaled_in(r, DX_FLOAT32, size, axis);
    return narrow == scaled_in(r, DX_FLOAT64, size, axis) ? narrow : DX_NO_EXPR;
}

/* A list of sizes comes first, then a tensor of them, then scales, then the attributes. At any
 * rank, only "NCHW" puts the channels first. */
static void infer_interpolate(dx_rule *r)
{
    static const char *const names[] = {"out_d", "out_h", "out_w"};
    dx_dims dims = dx_operand_of_min_rank(r, 0, 3);
    int count = dims.rank - 2,
        first = strcmp(dx_attr_string(r, "data_format", "NCHW"), "NCHW") == 0 ? 2 : 1;
    if (count > (int)DX_COUNT(names)) {
        dx_reject(r, "operand 0 needs a rank from 3 to 5");
        return;
    }
    if (dx_has_operand(r, OUT_SIZE) || dx_has_operand(r, SIZE_LIST) || dx_has_operand(r, SCALES))
        dx_pir_distrust_empty(r, dims);
    dx_dims sizes = dx_pir_list(r, "size", SIZE_LIST);
    if (!sizes.rank && dx_has_operand(r, OUT_SIZE))
        sizes = dx_list_of_length(r, "sizes", OUT_SIZE, count);
    const dx_attribute *scales = dx_find_attribute(r->op, "scale");
    for (int i = 0; i < count; i++) {
        dx_expr *size = &dims.at[first + i];
        if (sizes.rank)
            *size = dx_dim(sizes, i);
        else if (dx_has_operand(r, SCALES) || (scales && scales->count))
            *size = scaled(r, *size, i);
        else
            *size = dx_int(r->env, dx_attr_required(r, names[3 - count + i]));
        dx_require_size(r, *size);
    }
    dx_set_result(r, 0, dims);
}

static void infer_grid_sample(dx_rule *r)
{
    dx_dims x = dx_operand_of_min_rank(r, 0, 4), grid = dx_operand_of_rank(r, 1, x.rank);
    dx_dims dims = DX_DIMS(dx_require_equal(r, x.at[0], grid.at[0]), x.at[1]);
    dx_push_range(&dims, grid, 1, grid.rank - 1);
    dx_set_result(r, 0, dims);
}

static void infer_affine_grid(dx_rule *r)
{
    dx_dims theta = dx_operand_of_rank(r, 0, 3), image = dx_pir_list(r, "output_shape", 1);
    dx_dims dims = DX_DIMS(theta.at[0]);
    dx_push_range(&dims, image, 2, image.rank);
    dx_push(&dims, DX_SMALL(image.rank - 2));
    dx_set_result(r, 0, dims);
}

static dx_expr attribute(dx_rule *r, const char *name)
{
    return dx_int(r->env, dx_attr_required(r, name));
}

static dx_expr length_of(dx_rule *r, const char *name)
{
    const dx_attribute *list = dx_find_attribute(r->op, name);
    return dx_int(r->env, list ? list->count : 0);
}

static void infer_roi_pool(dx_rule *r)
{
    dx_dims x = dx_operand_of_rank(r, 0, 4);
    dx_dims dims =
        DX_DIMS(dx_operand_of_rank(r, 1, 2).at[0],
                dx_has_attr(r, "output_channels") ? attribute(r, "output_channels") : x.at[1],
                attribute(r, "pooled_height"), attribute(r, "pooled_width"));
    dx_set_dtype(r, 1, DX_INT64);
    dx_set_result(r, 0, dims);
    dx_set_result(r, 1, dims);
}

static void infer_yolo_box(dx_rule *r)
{
    dx_dims x = dx_operand_of_rank(r, 0, 4);
    dx_expr anchors = dx_floor_div(r->env, length_of(r, "anchors"), DX_SMALL(2));
    dx_expr boxes = dx_mul(r->env, anchors, dx_product(r, x, 2, 4));
    dx_set_result(r, 0, DX_DIMS(x.at[0], boxes, DX_SMALL(4)));
    dx_set_result(r, 1, DX_DIMS(x.at[0], boxes, attribute(r, "class_num")));
}

/* The ratios are 1, the listed ones and with `flip` their reciprocals, each counted once. */
static dx_expr ratio_count(dx_rule *r)
{
    const dx_attribute *listed = dx_find_attribute(r->op, "aspect_ratios");
    if (!listed || listed->kind != DX_ATTRIBUTE_FLOATS || listed->count > DX_MAX_LIST)
        return DX_NO_EXPR;
    double ratios[1 + 2 * DX_MAX_LIST] = {1};
    int count = 1;
    for (uint32_t i = 0; i < listed->count; i++) {
        bool is_new = true;
        for (int j = 0; j < count; j++)
            is_new &= fabs(listed->floats[i] - ratios[j]) >= 1e-6;
        if (is_new)
            ratios[count++] = listed->floats[i];
        if (is_new && dx_attr_flag(r, "flip"))
            ratios[count++] = 1 / listed->floats[i];
    }
    return DX_SMALL(count);
}

static void infer_prior_box(dx_rule *r)
{
    dx_dims x = dx_operand_of_rank(r, 0, 4);
    dx_expr priors = dx_add(r->env, dx_mul(r->env, ratio_count(r), length_of(r, "min_sizes")),
                            length_of(r, "max_sizes"));
    for (int i = 0; i < 2; i++)
        dx_set_result(r, i, DX_DIMS(x.at[2], x.at[3], priors, DX_SMALL(4)));
}

static void infer_box_coder(dx_rule *r)
{
    dx_set_dtype(r, 0, dx_tensor_operand(r, 2)->dtype);
    if (dx_attr_is(r, "code_type", "decode_center_size"))
        dx_set_result(r, 0, dx_operand_of_rank(r, 2, 3));
    else
        dx_set_result(r, 0,
                      DX_DIMS(dx_operand_of_rank(r, 2, 2).at[0], dx_operand_of_rank(r, 0, 2).at[0],
                              DX_SMALL(4)));
}

static void infer_nms(dx_rule *r)
{
    dx_set_dtype(r, 0, DX_INT64);
    dx_set_result(r, 0, DX_DIMS(dx_fresh_size(r, 0, 0, dx_operand_of_rank(r, 0, 2).at[0])));
}

/* Rows of label, score and box; where each came from; and how many each image has. */
static void infer_class_nms(dx_rule *r)
{
    dx_set_dtype(r, 1, DX_INT32);
    dx_set_dtype(r, 2, DX_INT32);
    dx_dims boxes = dx_operand_of_rank(r, 0, 3);
    dx_expr kept = dx_fresh_size(r, 0, 0, DX_NO_EXPR);
    dx_set_result(r, 0, DX_DIMS(kept, dx_add(r->env, boxes.at[2], DX_SMALL(2))));
    dx_set_result(r, 1, DX_DIMS(kept, DX_ONE));
    dx_set_result(r, 2, DX_DIMS(dx_operand(r, 1)->rank == 3 ? boxes.at[0] : DX_NO_EXPR));
}

static void infer_generate_proposals(dx_rule *r)
{
    dx_set_dtype(r, 2, DX_INT32);
    dx_expr kept = dx_fresh_size(r, 0, 0, DX_NO_EXPR);
    dx_set_result(r, 0, DX_DIMS(kept, DX_SMALL(4)));
    dx_set_result(r, 1, DX_DIMS(kept, DX_ONE));
    dx_set_result(r, 2, DX_DIMS(dx_operand_of_rank(r, 0, 4).at[0]));
}

const dx_op_record dx_pir_vision[] = {
    PD_OP("affine_grid", infer_affine_grid, DX_PURE),
    PD_OP("bicubic_interp", infer_interpolate, DX_PURE),
    PD_OP("bilinear_interp", infer_interpolate, DX_PURE),
    PD_OP("box_coder", infer_box_coder, DX_PURE),
    PD_OP("generate_proposals", infer_generate_proposals, DX_PURE),
    PD_OP("grid_sample", infer_grid_sample, DX_PURE),
    PD_OP("interp_antialias", infer_interpolate, DX_PURE),
    PD_OP("linear_interp", infer_interpolate, DX_PURE),
    PD_OP("matrix_nms", infer_class_nms, DX_PURE),
    PD_OP("multiclass_nms3", infer_class_nms, DX_PURE),
    PD_OP("nearest_interp", infer_interpolate, DX_PURE),
    PD_OP("nms", infer_nms, DX_PURE),
    PD_OP("psroi_pool", infer_roi_pool, DX_PURE),
    PD_OP("roi_align", infer_roi_pool, DX_PURE),
    PD_OP("roi_pool", infer_roi_pool, DX_PURE),
    PD_OP("trilinear_interp", infer_interpolate, DX_PURE),
    PD_OP("prior_box", infer_prior_box, DX_PURE),
    PD_OP("yolo_box", infer_yolo_box, DX_PURE),
    {0},
};
