/* Describing a host's own ops, beyond their shape rules, and its own dialect.
 *
 * An op whose traits are not stated may do anything, so passes leave it and its operands alone.
 * Each of these calls copies what it is given, and inference then starts again. */
#ifndef DIMEX_DIALECT_H
#define DIMEX_DIALECT_H

#include <dimex/analysis.h>

#ifdef __cplusplus
extern "C" {
#endif

/* States all that ops of this type do besides giving results, as a list such as "pure, view(0)".
 * Unless the list says so, they only read their operands, and their results have new buffers.
 *
 *     pure          the results follow from the operands, and nothing else happens
 *     effects       it prints, draws random numbers, or the like
 *     complete      its rule requires all that the op needs of its sizes
 *     external       the results are buffers that outlive a run, such as parameters
 *     reshape       the result has the elements of operand 0, in order, and may share its buffer
 *     view(N)       the results may share the buffer of operand N
 *     writes(N)     it changes the contents of operand N
 *     consumes(N)   it takes the buffer of operand N
 *     keeps(N)      it holds on to operand N
 *     shape(N)      it needs only the dims and the dtype of operand N
 *     body          its block runs once, from the operands to the results
 *     branches      one of its blocks runs, and gives the results
 *     loops         its last operands, block inputs, block outputs and results line up */
DX_API dx_status dx_analysis_register_traits(dx_analysis *analysis, const char *op_type,
                                             const char *traits);

/* Makes ops of this type fusible, by what they compute: "x * tanh(alpha?1 * y)". The operands are
 * x, y, z, u and v; another name is an attribute, and `?` gives its default. Reductions go over the
 * attribute `axes` or `axis`, or else the last axis. A type without traits becomes pure. */
DX_API dx_status dx_analysis_register_formula(dx_analysis *analysis, const char *op_type,
                                              const char *formula);

/* How passes write a host's dialect. Any member but `size` may be NULL, and passes then do without.
 * Later releases may add members at the end. */
typedef struct dx_dialect_options {
    size_t size; /* sizeof(dx_dialect_options) */
    void *user;

    /* Makes a small constant for use from `anchor` on, or returns NULL to leave the computation. */
    dx_value *(*constant)(dx_op *anchor, dx_dtype dtype, int rank, const int64_t *dims,
                          const void *data, void *user);

    dx_status (*write_file)(dx_graph *graph, const char *path, void *user); /* For dx_write_file. */

    /* The types of the ops that int64 sizes are computed with. `gather` takes a vector and constant
     * indices, and `concat` any number of vectors. The operands of `div` are not negative. */
    const char *shape, *gather, *concat, *add, *sub, *mul, *div, *min, *max;

} dx_dialect_options;

/* The graph's ops then run in the order of their blocks. */
DX_API dx_status dx_graph_set_dialect(dx_graph *graph, const dx_dialect_options *options);

#ifdef __cplusplus
}
#endif
#endif
