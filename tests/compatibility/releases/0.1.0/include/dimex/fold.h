#ifndef DIMEX_FOLD_H
#define DIMEX_FOLD_H
#include <dimex/analysis.h>
#ifdef __cplusplus
extern "C" {
#endif
DX_API dx_status dx_pass_fold(dx_analysis *analysis);
DX_API dx_status dx_check_inference(dx_analysis *analysis, const dx_sizes *sizes, size_t count,
                                    size_t *compared);
#ifdef __cplusplus
}
#endif
#endif
