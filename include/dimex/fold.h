/* Folding shape computations, and checking the inference that this rests on. */
#ifndef DIMEX_FOLD_H
#define DIMEX_FOLD_H

#include <dimex/analysis.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Replaces shape computations by constants or by their minimal form, drops ops that provably change
 * nothing, inlines each branch that always runs, and removes what is then unused. The graph
 * computes what it did, for empty inputs too unless a stated fact rules them out. Input dims that
 * the facts fix become numbers. */
DX_API dx_status dx_pass_fold(dx_analysis *analysis);

/* Evaluates the symbolic shapes at these sizes (their `opt`), and compares them with what the rules
 * give for static inputs of those sizes. A difference, or sizes at which the graph cannot run, is
 * DX_ERROR_CONTRADICTION. Sets how many dims and elements were compared. */
DX_API dx_status dx_check_inference(dx_analysis *analysis, const dx_sizes *sizes, size_t count,
                                    size_t *compared);

#ifdef __cplusplus
}
#endif
#endif
