#ifndef DIMEX_MEMORY_H
#define DIMEX_MEMORY_H
#include <dimex/fusion.h>
#ifdef __cplusplus
extern "C" {
#endif
typedef struct dx_memory dx_memory;
DX_API dx_memory *dx_memory_plan(const dx_fusion *fusion);
DX_API void dx_memory_free(dx_memory *memory);
DX_API size_t dx_memory_slot_count(const dx_memory *memory);
DX_API dx_expr dx_memory_slot_bytes(const dx_memory *memory, size_t slot);
DX_API int64_t dx_memory_slot_of(const dx_memory *memory, const dx_value *value);
DX_API dx_expr dx_memory_total_bytes(const dx_memory *memory);
DX_API dx_expr dx_memory_peak_bytes(const dx_memory *memory);
DX_API dx_status dx_memory_largest_size(const dx_memory *memory, dx_expr symbol, int64_t budget,
                                        int64_t *size);
#ifdef __cplusplus
}
#endif
#endif
