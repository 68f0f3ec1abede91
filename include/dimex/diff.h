/* Whether two graphs take the same inputs, and give outputs of the same types and shapes.
 *
 * Inputs and outputs are matched by name, and dims by position. Exporters make up the outputs'
 * names, so two that stand in the same place and have no namesakes are matched too. What the
 * outputs hold is not compared. */
#ifndef DIMEX_DIFF_H
#define DIMEX_DIFF_H

#include <dimex/analysis.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct dx_diff dx_diff;

typedef enum dx_sameness {
    DX_DIFF_UNKNOWN = 0,
    DX_DIFF_SAME = 1,     /* Proved, for all sizes that meet the assumptions. */
    DX_DIFF_DIFFERENT = 2 /* Proved, by the declarations or at the witness. */
} dx_sameness;

/* Later releases may add kinds. */
typedef enum dx_finding {
    DX_FINDING_DIFFERENCE = 0,
    DX_FINDING_DOUBT = 1, /* What stands in the way of a proof. */
    DX_FINDING_ASSUMPTION = 2
} dx_finding;

/* Flags, to be combined with `|`. */
enum {
    DX_DIFF_NAMES = 1 /* An output that has another name is a difference. */
};

/* The graphs must be of one context. What is assumed of the first holds for both, and nothing may
 * be assumed of the second. Both start their inference again. NULL on failure. Free it before the
 * graphs. */
DX_API dx_diff *dx_diff_graphs(dx_analysis *first, dx_analysis *second, unsigned flags);
DX_API void dx_diff_free(dx_diff *diff);

DX_API dx_sameness dx_diff_verdict(const dx_diff *diff);

/* As text, in which the graphs are A and B. NULL past the last of that kind. */
DX_API const char *dx_diff_finding(const dx_diff *diff, dx_finding kind, size_t index);

/* The shape of an input of the first graph, with the elements that matter, at which the two were
 * checked and found to differ. NULL if there is no such witness. */
DX_API const dx_shape *dx_diff_witness(const dx_diff *diff, size_t input);

/* Whether graph 0 or 1 runs at the witness. If both do, an output differs. */
DX_API bool dx_diff_takes_witness(const dx_diff *diff, int graph);

#ifdef __cplusplus
}
#endif
#endif
