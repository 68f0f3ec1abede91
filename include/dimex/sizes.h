/* Sizes as people and files name them. */
#ifndef DIMEX_SIZES_H
#define DIMEX_SIZES_H

#include <dimex/analysis.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Like dx_expr_parse, but every name must be a size of the graph. It may be a symbol, a dim in the
 * file's own spelling, an integer input with one element, or a name that dx_analysis_equate has
 * defined. It may infer the graph, to find a size that depends on contents. */
DX_API dx_expr dx_analysis_parse(dx_analysis *analysis, const char *text);

/* Sets sizes->dim to the dim that has one such name. For the `h` of a dim that is `32*h`, it turns
 * the sizes of `h` into those of the dim. */
DX_API dx_status dx_analysis_find_dim(dx_analysis *analysis, const char *name, dx_sizes *sizes);

/* Assumes that each dim equals its `opt`, in one step. If they contradict, none is assumed. */
DX_API dx_status dx_analysis_bind(dx_analysis *analysis, const dx_sizes *sizes, size_t count);

/* Assumes that an input's dim equals `formula`. That may have one symbol that is no size yet, as
 * `32*h + 1` has, which then stands for a whole number. Text reports write the dim in it. */
DX_API dx_status dx_analysis_equate(dx_analysis *analysis, dx_expr dim, dx_expr formula);

/* For inputs whose types have dims such as `32*h`, where no axis is `h` alone: gives each such axis
 * a symbol of its own, and equates the two. */
DX_API dx_status dx_analysis_equate_inputs(dx_analysis *analysis);

/* Assumes that each dim that is not listed, and that the file calls something like "past + seq", is
 * that. At most `max_unlisted` of the dims in its name may lack a size. Exporters get such names
 * wrong, so one is ignored if it alone makes the listed sizes fail. */
DX_API dx_status dx_analysis_follow_names(dx_analysis *analysis, const dx_sizes *sizes,
                                          size_t count, size_t max_unlisted);

/* The dims that do so, and the formula of each. DX_NO_EXPR past the last. */
DX_API dx_expr dx_analysis_named_dim(dx_analysis *analysis, size_t index, dx_expr *formula);

/* Lowers the default bound from 1 to 0 for each dim that the outputs only add to, as they do to the
 * length of a cache, if that changes no shape and leaves no more unchecked. Infers the graph. */
DX_API dx_status dx_analysis_allow_empty_caches(dx_analysis *analysis);

#ifdef __cplusplus
}
#endif
#endif
