/* Handing the ops around a matmul to a host whose matmul takes a bias or strides. */
#ifndef DX_FUSION_MATMULS_H
#define DX_FUSION_MATMULS_H

#include "fusion/group.h"

/* What becomes of an op that does not run as it is written. */
typedef struct dx_fate {
    bool is_taken;       /* Another op does its work. */
    bool is_bypassed;    /* A matmul reads through it, so it runs only if others need it. */
    const dx_op *matmul; /* The one that runs at its place. */
} dx_fate;

/* Fills in the plan's matmuls, and the fates, which are by op. */
void dx_plan_matmuls(dx_fusion *fusion, unsigned host, dx_op_list order, dx_space scratch,
                     dx_fate *fates);

#endif
