/* Whether a graph runs at given sizes, or at every size of a range.
 *
 * "Runs" takes the inputs' contents to be valid: an index that an input gives lies in its table. */
#ifndef DIMEX_CHECK_H
#define DIMEX_CHECK_H

#include <dimex/analysis.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct dx_check dx_check;

typedef enum dx_verdict {
    DX_VERDICT_UNKNOWN = 0, /* Some op is unchecked, or some condition is neither met nor broken. */
    DX_VERDICT_RUNS = 1,    /* Proved, for all the sizes. */
    DX_VERDICT_FAILS = 2    /* Proved, for some of them. */
} dx_verdict;

/* Both return NULL on failure. Until the check is freed, the analysis has its sizes as facts, and
 * may only be queried. A `dim` may also be the symbol of an input's element. */

/* At the `opt` of each dim. The verdict holds whatever the dims are that are not listed. */
DX_API dx_check *dx_check_sizes(dx_analysis *analysis, const dx_sizes *sizes, size_t count);

/* At every combination from `min` to `max`, as for a TensorRT profile. A dim that is not listed
 * takes the least size that works. */
DX_API dx_check *dx_check_profile(dx_analysis *analysis, const dx_sizes *sizes, size_t count);

DX_API void dx_check_free(dx_check *check);

DX_API dx_verdict dx_check_verdict(const dx_check *check);

/* If it fails: the size of each listed dim at which it does (otherwise -1), and the guard that is
 * broken there (otherwise NULL). The guard has no op if the sizes contradict the stated facts. */
DX_API int64_t dx_check_failing_size(const dx_check *check, size_t index);
DX_API const dx_guard *dx_check_broken_guard(const dx_check *check);

/* Whether a profile fails only because single dims must skip sizes between its three points, as for
 * a stride. A profile has no way to leave those out. */
DX_API bool dx_check_has_only_holes(const dx_check *check);

/* The ops that may fail although the guards hold, and why. NULL past the last. `reason` may be
 * NULL. With no sizes and no such op, the contract is exact. */
DX_API const dx_op *dx_check_unchecked(const dx_check *check, size_t index, const char **reason);

/* The contract: the required guards as a short list, whatever the sizes. NULL past the last. */
DX_API const dx_guard *dx_check_contract(const dx_check *check, size_t index);

/* The conditions that the sizes neither meet nor break. NULL past the last. */
DX_API const dx_guard *dx_check_open_guard(const dx_check *check, size_t index);

/* If it fails: sizes nearby that work together, one for each listed dim. NULL past the last. */
DX_API const int64_t *dx_check_suggestion(const dx_check *check, size_t index);

#ifdef __cplusplus
}
#endif
#endif
