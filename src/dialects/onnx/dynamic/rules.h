/* What make-dynamic needs to know of ONNX's ops: the parts of the records in axes.c. */
#ifndef DX_DIALECTS_ONNX_DYNAMIC_RULES_H
#define DX_DIALECTS_ONNX_DYNAMIC_RULES_H

#include "dialects/onnx/build.h"
#include "infer/shapes.h"
#include "passes/dynamic/dynamic.h"

enum {
    DX_RESIZE_SCALES = 2, /* Operands of Resize. */
    DX_RESIZE_SIZES = 3
};

static inline bool dx_resizes_to_sizes(const dx_shape *sizes)
{
    return sizes->kind == DX_SHAPE_TENSOR && dx_trackable_count(sizes) != 0;
}

/* axes.c */
extern const dx_axis_record dx_onnx_axis_records[];

/* The sizes that a Pad adds before and after an axis. */
dx_dims dx_pads_of(dx_rule *r, int axis);

/* resize.c: for a record's `resize`. */
void dx_resize_reshape(dx_dynamic *d, dx_dims from, dx_dims to);
void dx_resize_expand(dx_dynamic *d, dx_dims from, dx_dims to);
void dx_resize_filled(dx_dynamic *d, dx_dims from, dx_dims to);
void dx_resize_image(dx_dynamic *d, dx_dims from, dx_dims to);
void dx_resize_range(dx_dynamic *d, dx_dims from, dx_dims to);
void dx_resize_slice(dx_dynamic *d, dx_dims from, dx_dims to);

dx_value *dx_cast_integers(dx_editor *e, dx_value *x, dx_dtype from, dx_dtype to);

/* A list of the editor's op, as in the source. */
dx_dims dx_source_list(dx_dynamic *d, const char *name, size_t operand);

/* indices.c: for a record's `batch`. */
bool dx_batch_gather(dx_dynamic *d);
bool dx_batch_gather_nd(dx_dynamic *d);
bool dx_batch_scatter_nd(dx_dynamic *d);

/* decisions.c: for a record's `decide`. */
void dx_decide_arithmetic(dx_dynamic *d, dx_rule *r);
void dx_decide_concat(dx_dynamic *d, dx_rule *r);
void dx_decide_filled(dx_dynamic *d, dx_rule *r);
void dx_decide_image(dx_dynamic *d, dx_rule *r);
void dx_decide_indices(dx_dynamic *d, dx_rule *r);
void dx_decide_pad(dx_dynamic *d, dx_rule *r);
void dx_decide_repeated(dx_dynamic *d, dx_rule *r);
void dx_decide_slice(dx_dynamic *d, dx_rule *r);
void dx_decide_split(dx_dynamic *d, dx_rule *r);
void dx_decide_top_k(dx_dynamic *d, dx_rule *r);
void dx_decide_window(dx_dynamic *d, dx_rule *r);

#endif
