/* A group's kernel: its variants, and the formulas that launch them.
 *
 * A kernel sees the iteration space as rows and columns, where the columns are the reduced axes.
 * Without a reduction, there is one row. A thread works on a tile of a few packs of `width` lanes.
 * In a vector variant, a pack's lanes are adjacent in memory; in a scalar one, adjacent threads'
 * lanes are. Both have the same launch, so an unaligned pointer changes only which kernel runs. */
#ifndef DX_RUNTIME_PLAN_KERNEL_H
#define DX_RUNTIME_PLAN_KERNEL_H

#include "fusion/group.h"

#include <dimex/device.h>

typedef struct dx_limits {
    int64_t max_grid;   /* Blocks in one launch. */
    int64_t max_narrow; /* The most elements that 32-bit indices are used for. */
    int max_block;      /* A power of two, from a warp to DX_MAX_BLOCK. */
    int processors;
} dx_limits;

typedef enum dx_tiling {
    DX_FLAT,       /* No reduction, and no pack crosses the end of the last axis. */
    DX_HELD_SHORT, /* These two keep a row in the registers of a team: 2^k threads that share it. */
    DX_HELD_LONG,
    DX_STREAMED,   /* These two read a row once per pass, and may split it over several blocks. */
    DX_COLUMNS,    /* Lanes and adjacent threads take adjacent rows. */
    DX_TRANSPOSED, /* No reduction. A block turns a square around in shared memory. */
    DX_RAGGED,     /* As DX_FLAT, at any sizes, so that only dense accesses are packed. */
    DX_TILING_COUNT
} dx_tiling;

/* A variant is DX_FORMS * its tiling, plus these flags. */
enum {
    DX_VECTOR = 1,
    DX_WIDE = 2, /* 64-bit indices. */
    DX_FORMS = 4,
    DX_VARIANT_COUNT = DX_FORMS * DX_TILING_COUNT
};

enum {
    DX_WARP = 32,
    DX_MAX_BLOCK = 1024,
    DX_VECTOR_BYTES = 16, /* The widest load. */
    DX_MAX_BUFFERS = DX_MAX_LOADS + DX_MAX_STORES
};

/* What the shape program computes for a group. Its buffers' bytes follow, and then its arguments.
 */
typedef enum dx_setting {
    DX_VARIANT,
    DX_BLOCKS, /* Of one stage. Past the device's limit, they take several launches. */
    DX_BLOCK,
    DX_SHARED,
    DX_WORKSPACE,
    DX_SPLITS, /* Blocks per row. With more than 1, each pass and the stores are a stage each. */
    DX_SETTING_COUNT
} dx_setting;

typedef struct dx_geometry {
    dx_expr is_picked;
    dx_expr settings[DX_SETTING_COUNT];
    dx_expr team;       /* Threads that share a row. */
    dx_expr block_rows; /* Rows, or for DX_COLUMNS packs of rows, in a block. */
    dx_expr row_blocks, tiles;
    dx_expr is_vector;
    uint32_t packed;  /* The accesses that a vector variant makes by the pack. */
    uint32_t aligned; /* Their buffers. */
    int packs, max_block;
} dx_geometry;

typedef struct dx_kernel {
    const dx_group *group;
    int row_rank, width, reduction_count, pass_count;
    uint8_t passes_before[DX_MAX_PRIMITIVES]; /* Passes that end before each is known. */
    uint8_t waves[DX_MAX_PRIMITIVES]; /* Rounds of a tile's loads that each waits for, less one. */
    int wave_count;
    bool stores_rows, stores_elements;
    int cross_axis;  /* The axis that the staged loads run along. */
    uint32_t staged; /* The loads that DX_TRANSPOSED takes through shared memory. */
    dx_expr rows, columns, is_wide, is_vector;
    dx_geometry geometries[DX_TILING_COUNT];
    dx_expr settings[DX_SETTING_COUNT];
    DX_VEC(dx_expr) arguments; /* The sizes that are passed to it at launch. Never empty. */
} dx_kernel;

/* kernel.c */

/* The caller frees the arguments' items. */
void dx_plan_kernel(dx_kernel *kernel, const dx_group *group, dx_limits limits);

/* Whether some size or alignment could pick the variant. */
bool dx_has_variant(const dx_kernel *kernel, int variant);

/* The packs that a variant loads together: fewer than its tile has, if each lane takes a register.
 */
int dx_packs_at_once(const dx_kernel *kernel, int variant);

/* How many of a variant's largest blocks fit a processor, with registers for all their loads. */
int dx_resident_blocks(const dx_kernel *kernel, int variant);

/* Such as "held8" and "held8/vector/wide". */
const char *dx_tiling_name(dx_tiling tiling);
void dx_put_variant(dx_text *out, int variant);

/* addressing.c. Buffers are the inputs and then the outputs. */

int dx_buffer_count(const dx_group *group);
const dx_buffer *dx_buffer_at(const dx_group *group, int index);
int dx_buffer_of_access(const dx_group *group, int index);

/* Whether a primitive has a value for each column. */
bool dx_varies(const dx_group *group, int primitive);

/* The indices that it takes to compute a primitive, also through other indices. */
uint32_t dx_indices_behind(const dx_group *group, int primitive);

/* The load of an input. */
int dx_load_of(const dx_group *group, int primitive);

dx_expr dx_extent_product(const dx_group *group, int from, int to);

/* An address is the offset, plus for each axis (row or column // divisor) * weight. That needs no
 * remainders, and the weight is 0 wherever the access is contiguous with the next axis. */
dx_expr dx_weight_of(const dx_kernel *kernel, const dx_access *access, int axis);

typedef struct dx_divisor {
    dx_expr value;
    dx_expr
        reciprocal; /* (2^62 - 1) // value, for dividing by multiplication. Not of a constant. */
} dx_divisor;

dx_divisor dx_divisor_of(const dx_kernel *kernel, int axis);

/* Whether memory runs along the rows rather than along the columns. */
bool dx_runs_along_rows(const dx_kernel *kernel);

/* Sets the width, the cross axis and the staged loads. */
void dx_plan_lanes(dx_kernel *kernel, bool along_rows);

/* Sets the tiling's packed and aligned, and returns the condition under which they hold. */
dx_expr dx_plan_packs(dx_kernel *kernel, dx_tiling tiling);

/* A transposed block's square in elements, how far its lines are apart in shared memory, and the
 * bytes that it takes there for all staged loads. */
int dx_square_side(const dx_kernel *kernel);
int dx_square_pitch(const dx_kernel *kernel, dx_dtype dtype);
int dx_staged_bytes(const dx_kernel *kernel);

/* codegen/summary.c */

typedef struct dx_summary_kind dx_summary_kind;

/* A sum over `element` - `centre` that can be prepared in `pass`, which works out the centre. */
typedef struct dx_summary {
    const dx_summary_kind *kind; /* NULL if the primitive is no such sum. */
    int reduction, element, centre, pass;
} dx_summary;

dx_summary dx_summary_of(const dx_kernel *kernel, int reduction);

/* codegen/source.c */

/* Defines the kernel DX_KERNEL_NAME(arguments, first block, stage, workspace, buffers..., flag),
 * where only a group that checks indices has the flag. It has
 * no text from the model. NULL when out of memory. */
char *dx_kernel_source(const dx_kernel *kernel, int variant, dx_backend backend);

#define DX_KERNEL_NAME "fused"

#endif
