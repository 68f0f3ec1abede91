/* Gradients that need only the shape of some operands. The caller may free those buffers early. */
#include "dialects/pir/ops/rules.h"

const dx_op_record dx_pir_gradients[] = {
    PD_OP("add_grad", NULL, DX_PURE | DX_SHAPE_OF(0) | DX_SHAPE_OF(1) | DX_VIEW_OF(2)),
    PD_OP("subtract_grad", NULL, DX_PURE | DX_SHAPE_OF(0) | DX_SHAPE_OF(1) | DX_VIEW_OF(2)),
    PD_OP("cast_grad", NULL, DX_PURE | DX_SHAPE_OF(0) | DX_VIEW_OF(1)),
    PD_OP("expand_grad", NULL, DX_PURE | DX_SHAPE_OF(0) | DX_VIEW_OF(1)),
    PD_OP("mean_grad", NULL, DX_PURE | DX_SHAPE_OF(0) | DX_VIEW_OF(1)),
    PD_OP("slice_grad", NULL, DX_PURE | DX_SHAPE_OF(0) | DX_VIEW_OF(1)),
    PD_OP("sum_grad", NULL, DX_PURE | DX_SHAPE_OF(0) | DX_VIEW_OF(1)),
    PD_OP("tile_grad", NULL, DX_PURE | DX_SHAPE_OF(0) | DX_VIEW_OF(1)),
    {0},
};
