#ifndef DIMEX_REPORT_H
#define DIMEX_REPORT_H
#include <dimex/launch.h>
#include <dimex/memory.h>
#ifdef __cplusplus
extern "C" {
#endif
enum {
    DX_REPORT_JSON = 1,
    DX_REPORT_ALL = 2,
    DX_REPORT_WHY = 4
};
DX_API char *dx_report_graph(dx_analysis *analysis, unsigned flags);
DX_API char *dx_report_values(dx_analysis *analysis, const dx_value *const *values, size_t count,
                              unsigned flags);
enum {
    DX_ALL_AXES = INT32_MIN
};
DX_API char *dx_report_explanation(dx_analysis *analysis, const dx_value *value, int axis);
DX_API char *dx_report_sizes(dx_analysis *analysis, const dx_sizes *sizes, size_t count,
                             unsigned flags, bool *runs);
DX_API char *dx_report_profile(dx_analysis *analysis, const dx_sizes *sizes, size_t count,
                               unsigned flags, bool *runs);
DX_API char *dx_report_fusion(const dx_fusion *fusion, unsigned flags);
DX_API char *dx_report_memory(const dx_memory *memory, unsigned flags);
DX_API char *dx_report_launches(const dx_launcher *launcher, unsigned flags);
DX_API char *dx_report_launch_program(const dx_launcher *launcher, const char *name);
DX_API char *dx_report_run(dx_launcher *launcher, unsigned flags, bool *agrees);
DX_API char *dx_report_html(dx_analysis *analysis, const char *title);
DX_API char *dx_report_cone_dot(dx_analysis *analysis, const dx_value *const *values, size_t count);
DX_API char *dx_report_group_dot(const dx_group *group);
DX_API dx_status dx_report_save(dx_context *ctx, const char *path, const char *text);
#ifdef __cplusplus
}
#endif
#endif
