/* Where a fusion plan's tensors live, and how much memory that takes.
 *
 * It covers the inputs, the outputs, what passes between stages, and the values inside branches;
 * not weights, nor what an op or a loop needs inside. Two values share a slot only if the sizes are
 * proved to allow it. */
#ifndef DIMEX_MEMORY_H
#define DIMEX_MEMORY_H

#include <dimex/fusion.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct dx_memory dx_memory;

/* Free it before the fusion plan. */
DX_API dx_memory *dx_memory_plan(const dx_fusion *fusion);
DX_API void dx_memory_free(dx_memory *memory);

DX_API size_t dx_memory_slot_count(const dx_memory *memory);
DX_API dx_expr dx_memory_slot_bytes(const dx_memory *memory, size_t slot);

/* -1 for a value that needs no memory, or whose size is not known. */
DX_API int64_t dx_memory_slot_of(const dx_memory *memory, const dx_value *value);

/* How many named values have no known size, and are left out of every figure. */
DX_API size_t dx_memory_unsized_count(const dx_memory *memory);

/* Of all slots, and the most that is in use at once. DX_NO_EXPR if too large to write. */
DX_API dx_expr dx_memory_total_bytes(const dx_memory *memory);
DX_API dx_expr dx_memory_peak_bytes(const dx_memory *memory);

/* One arena for all values, at any size that meets the guards. Where the inputs' sizes are numbers,
 * the buffers are packed; otherwise it is the slots, end to end and not aligned. The offset is
 * DX_NO_EXPR for a value without a slot. */
DX_API dx_expr dx_memory_arena_bytes(const dx_memory *memory);
DX_API dx_expr dx_memory_offset_of(const dx_memory *memory, const dx_value *value);

/* A packed arena for sizes that are known only at run time. Free it before the plan. */
typedef struct dx_placement dx_placement;

/* Every symbol in a buffer's size needs a value. Each offset is a multiple of the alignment, which
 * is a power of two, and of the size of an element. NULL on failure. */
DX_API dx_placement *dx_memory_place(const dx_memory *memory, const dx_expr *symbols,
                                     const int64_t *sizes, size_t count, int64_t alignment);
DX_API void dx_placement_free(dx_placement *placement);
DX_API int64_t dx_placement_bytes(const dx_placement *placement);

/* -1 for a value without a slot. */
DX_API int64_t dx_placement_offset_of(const dx_placement *placement, const dx_value *value);

/* A symbol of the total that is no flag, and an input's if there is one; or DX_NO_EXPR. */
DX_API dx_expr dx_memory_free_dim(const dx_memory *memory);

/* The largest size of `symbol` that the graph accepts and whose slots fit the budget; -1 if there
 * is none. It holds for either value of a flag, and with each size that depends on contents at its
 * upper bound; one without a bound is left out. The total may depend on no other input dim: assume
 * their sizes before planning. */
DX_API dx_status dx_memory_largest_size(const dx_memory *memory, dx_expr symbol, int64_t budget,
                                        int64_t *size);

/* The same for the arena of dx_memory_place with an alignment of 1, if the buffers depend on no
 * other symbol. */
DX_API dx_status dx_memory_largest_packed_size(const dx_memory *memory, dx_expr symbol,
                                               int64_t budget, int64_t *size);

#ifdef __cplusplus
}
#endif
#endif
