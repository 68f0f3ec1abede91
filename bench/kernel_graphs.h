/* The graphs that time_kernels runs, over the dims `rows` and `cols`. */
#ifndef BENCH_KERNEL_GRAPHS_H
#define BENCH_KERNEL_GRAPHS_H

#include <dimex/dimex.h>

enum {
    GRAPH_COUNT = 7,
    MAX_INPUTS = 4
};

typedef struct kernel_graph {
    const char *name;

    /* A letter for each input, and one for the output: m is [rows, cols], v [cols], r [rows, 1]. */
    const char *inputs;
    char output;
    dx_value *(*build)(dx_block *block, dx_value *const *x);
} kernel_graph;

extern const kernel_graph kernel_graphs[GRAPH_COUNT];

/* A transpose of its input. */
extern const kernel_graph transposition;

/* As quick as a copy. */
extern const kernel_graph negation;

/* int8(r + v), whose output can be huge while its inputs are small. */
extern const kernel_graph outer_bytes;

/* In float32, float16 or bfloat16. */
dx_graph *build_kernel_graph(dx_context *ctx, const kernel_graph *g, dx_dtype dtype);

#endif
