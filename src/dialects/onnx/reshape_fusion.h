/* onnxruntime's optimiser gives a Reshape a constant target if a Concat puts that together: 0 for
 * each part that copies a dim, and -1 for one other computed part. Such a target fails on an empty
 * tensor, so neither annotations nor passes may bring it about. */
#ifndef DX_DIALECTS_ONNX_RESHAPE_FUSION_H
#define DX_DIALECTS_ONNX_RESHAPE_FUSION_H

#include "analysis/analysis.h"

typedef enum dx_fusion_risk {
    DX_NO_RISK,
    DX_RISK_FROM_NAMES, /* Gone if the data's dims have names of their own. */
    DX_RISK_FROM_SIZES  /* It comes with knowing that some computed parts are constants. */
} dx_fusion_risk;

dx_fusion_risk dx_reshape_fusion_risk(dx_analysis *analysis, const dx_op *op);

/* The result of Shape, if the part is Unsqueeze(Gather(Shape(x), i)); otherwise NULL. */
dx_value *dx_shape_behind(const dx_value *part);

#endif
