/* Graphs of fusible ops with sizes for their dims, and their kernels. */
#ifndef TESTS_SUPPORT_GROUPS_H
#define TESTS_SUPPORT_GROUPS_H

#include "runtime/reference/validate.h"
#include "support/programs.h"

enum {
    MAX_SIZES = 64
};

typedef struct sized_graph {
    dx_graph *graph;
    dx_expr symbols[MAX_SIZES];
    int64_t sizes[MAX_SIZES];
    size_t count;
} sized_graph;

/* A program's dims a, b, c and d have these sizes, and may be 0. */
sized_graph sized_program(const char *program, const int64_t sizes[4]);

/* A few ops in a row, with broadcasts, views, reductions, masks, joins, gathers, siblings and
 * several outputs. */
sized_graph random_graph(void);

/* An OpenCL device. Skips the test if there is none. */
dx_device *open_device(bool optimizes);

typedef struct planned {
    dx_fusion *fusion;
    dx_launcher *launcher;
} planned;

/* Plans the graph, and binds its sizes. `limits` may be NULL. */
planned plan_launches(const sized_graph *graph, dx_device *device, const dx_limits *limits);
dx_status bind_sizes(dx_launcher *launcher, const sized_graph *graph);
void free_planned(planned plan);

const char *show_variant(int variant);

/* A group for each tiling, with masks and float16 among them. Its rows are a and its columns b. */
extern const char *const tiled_programs[5];

#endif
