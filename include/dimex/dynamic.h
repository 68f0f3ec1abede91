/* Freeing the input dims that an ONNX model was exported with. */
#ifndef DIMEX_DYNAMIC_H
#define DIMEX_DYNAMIC_H

#include <dimex/analysis.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Takes one line, which is valid only during the call. It may not call dimex. */
typedef void dx_notice_fn(const char *text, void *user);

/* Gives the inputs new dims, and rewrites the constants that held the old ones.
 *
 * `shapes` is NULL, or has an entry for each input: NULL, or a shape from dx_shape_new_tensor whose
 * dtype is ignored. Unless `batch` is NULL, each input without a shape gets that symbol on axis 0.
 *
 * A symbol in place of a 1 is the batch: row i of each output is then what the source gives for row
 * i of the inputs. For any other dim, `notice` (which may be NULL) is told what each constant was
 * taken to stand for. DX_ERROR_REFUSED names an op that cannot be batched, or a constant whose
 * meaning the graph does not show. After any failure the graph is only good for freeing. */
DX_API dx_status dx_pass_make_dynamic(dx_analysis *analysis, const dx_shape *const *shapes,
                                      const char *batch, dx_notice_fn *notice, void *user);

#ifdef __cplusplus
}
#endif
#endif
