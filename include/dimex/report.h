/* An analysis as text or JSON. Free the results with dx_string_free. */
#ifndef DIMEX_REPORT_H
#define DIMEX_REPORT_H

#include <dimex/check.h>
#include <dimex/cost.h>
#include <dimex/diff.h>
#include <dimex/launch.h>
#include <dimex/memory.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Flags, to be combined with `|`. */
enum {
    DX_REPORT_JSON = 1, /* In place of text. It lists every value. */
    DX_REPORT_ALL = 2, /* Every value and every guard, not only inputs, outputs and the contract. */
    DX_REPORT_WHY = 4  /* The reason for each fusion that was refused. */
};

/* Infers the whole graph. */
DX_API char *dx_report_graph(dx_analysis *analysis, unsigned flags);

/* Infers only what these values depend on. */
DX_API char *dx_report_values(dx_analysis *analysis, const dx_value *const *values, size_t count,
                              unsigned flags);

enum {
    DX_ALL_AXES = INT32_MIN
};

/* Where a dim came from, or where knowledge of it was lost; as text. If the graph can never run, it
 * explains that instead, and `value` may be NULL. */
DX_API char *dx_report_explanation(dx_analysis *analysis, const dx_value *value, int axis);

/* The verdict. If it fails, the op, the cause and the nearest sizes that work. Otherwise the
 * shapes; or for a profile, each input's shapes at its three points and the flags for trtexec. */
DX_API char *dx_report_check(dx_check *check, unsigned flags);

/* These two check and report in one call. They set *runs to false only on proof, and not for a
 * profile that has only holes. */
DX_API char *dx_report_sizes(dx_analysis *analysis, const dx_sizes *sizes, size_t count,
                             unsigned flags, bool *runs);
DX_API char *dx_report_profile(dx_analysis *analysis, const dx_sizes *sizes, size_t count,
                               unsigned flags, bool *runs);

DX_API char *dx_report_cost(const dx_cost *cost, unsigned flags);
DX_API char *dx_report_diff(const dx_diff *diff, unsigned flags);
DX_API char *dx_report_fusion(const dx_fusion *fusion, unsigned flags);
DX_API char *dx_report_memory(const dx_memory *memory, unsigned flags);

/* A result of dx_memory_largest_size, and what it leaves out. */
DX_API char *dx_report_budget(const dx_memory *memory, dx_expr symbol, int64_t size,
                              unsigned flags);

/* Each group's launch at the bound sizes, or if there are none, the formulas for it. */
DX_API char *dx_report_launches(const dx_launcher *launcher, unsigned flags);

/* dx_program_to_c of its program, after a comment that says what each argument and result is. */
DX_API char *dx_report_launch_program(const dx_launcher *launcher, const char *name);

/* Runs each group on random data at the bound sizes, times it, and checks it against a plain
 * evaluator. Sets *agrees to whether all are right. */
DX_API char *dx_report_run(dx_launcher *launcher, unsigned flags, bool *agrees);

/* One self-contained page with all of the above, and fields in which to try sizes. */
DX_API char *dx_report_html(dx_analysis *analysis, const char *title);

/* For Graphviz: the ops that these values depend on, or one group, with shapes on the edges. */
DX_API char *dx_report_cone_dot(dx_analysis *analysis, const dx_value *const *values, size_t count);
DX_API char *dx_report_group_dot(const dx_group *group);

/* A failure leaves a file of that name as it was. A symbolic link is followed, and a pipe or a
 * device is written directly. */
DX_API dx_status dx_report_save(dx_context *ctx, const char *path, const char *text);

#ifdef __cplusplus
}
#endif
#endif
