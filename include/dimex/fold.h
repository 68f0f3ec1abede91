/* Folding shape computations, and checking the inference that this rests on. */
#ifndef DIMEX_FOLD_H
#define DIMEX_FOLD_H

#include <dimex/analysis.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Replaces shape computations by constants or by their minimal form, drops ops that provably change
 * nothing, inlines each branch that always runs, and removes what is then unused. In ONNX it
 * also enters subgraphs, and replaces sequences of known length. The graph never gets more ops. It
 * computes what it did, for empty inputs too unless a stated fact rules them out. Input dims that
 * the facts fix become numbers. */
DX_API dx_status dx_pass_fold(dx_analysis *analysis);

/* Folds a graph whose input dims the facts fix, makes a constant of each value that does not depend
 * on the inputs' contents and has at most `max_bytes` (0 stands for 16 MiB), and merges or drops
 * the ops that static shapes make needless. Values that runtimes compute differently stay.
 *
 * An input dim that is not fixed is DX_ERROR_ARGUMENT, and the graph is left as it was. An input
 * that a runtime must not know the sizes of is DX_ERROR_LIMIT, and the graph is only simplified.
 * `notes` may be NULL. It is set to a line for each kind of op on constants that stays, which the
 * caller frees with dx_string_free. */
DX_API dx_status dx_pass_make_static(dx_analysis *analysis, size_t max_bytes, char **notes);

/* Evaluates the symbolic shapes at these sizes (their `opt`), and compares them with what the rules
 * give for static inputs of those sizes. A difference, or sizes at which the graph cannot run, is
 * DX_ERROR_CONTRADICTION. Sets how many dims and elements were compared. */
DX_API dx_status dx_check_inference(dx_analysis *analysis, const dx_sizes *sizes, size_t count,
                                    size_t *compared);

/* Copies a constant's row-major, little-endian elements, from an external file if need be. `size`
 * must be theirs. DX_ERROR_FORMAT if the model lacks them, or they are sparse, strings, complex or
 * of a packed or 8-bit float type. */
DX_API dx_status dx_tensor_read(dx_graph *graph, dx_tensor *tensor, void *bytes, size_t size);

#ifdef __cplusplus
}
#endif
#endif
