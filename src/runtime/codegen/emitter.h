/* The parts that turn a group into the loop IR.
 *
 * A thread works on a tile of items: a few packs of `width` lanes. Each primitive has registers,
 * one for each item, or for each of the thread's rows if it does not vary in a row. */
#ifndef DX_RUNTIME_CODEGEN_EMITTER_H
#define DX_RUNTIME_CODEGEN_EMITTER_H

#include "runtime/codegen/code.h"
#include "runtime/plan/kernel.h"

/* A point of the iteration space: a row and a column, or else a coordinate on each axis. */
typedef struct dx_place {
    dx_ref row, column;
    dx_ref coordinates[DX_MAX_LOOPS];
} dx_place;

typedef struct dx_item {
    dx_ref pack, lane;
    dx_ref index, row_index; /* Of its registers. */
    dx_place place;          /* Always within the space, */
    dx_ref is_inside;        /* but unless this holds, the item repeats another or none. */
} dx_item;

/* Variables. */
typedef struct dx_running_sum {
    dx_ref count, centre, total;
} dx_running_sum;

typedef struct dx_emitter {
    dx_code code;
    const dx_kernel *kernel;
    const dx_group *group;
    const dx_geometry *geometry;
    dx_tiling tiling;
    int packs, width;
    int pieces; /* Of this many packs each, into which the variant cuts the tiling's tile. */
    int sweeps; /* Over the row, so far. */
    bool is_vector, has_shuffles, needs_fences;
    bool is_whole; /* No item of the tile lies outside. */
    bool lacks_argument;

    dx_ref buffers[DX_MAX_BUFFERS], flag;
    dx_ref thread, block, rows, columns;
    dx_ref team, member; /* The threads that share a row, and this one's number among them. */
    dx_ref from, to;     /* A team's threads differ in these bits of their numbers. */
    dx_ref row, has_row; /* Registers, for each of the thread's rows. */
    dx_ref base;         /* The first column of the team's tiles. */
    dx_place origin;     /* Of a transposed block. */
    dx_ref splits, split, exchange;

    dx_ref loaded[DX_MAX_LOADS], values[DX_MAX_PRIMITIVES]; /* Registers. */
    dx_running_sum sums[DX_MAX_PRIMITIVES];                 /* By reduction, if it has a summary. */
} dx_emitter;

/* places.c */

/* A constant, or one of the kernel's arguments. */
dx_ref dx_size_as(dx_emitter *e, dx_scalar type, dx_expr size);
dx_ref dx_size_as_index(dx_emitter *e, dx_expr size);

int dx_rows_per_thread(const dx_emitter *e);

/* Whether a pack's lanes are adjacent columns, which are all inside or all outside. */
bool dx_packs_columns(const dx_emitter *e);

dx_item dx_item_at(dx_emitter *e, dx_ref pack, dx_ref lane);

/* In the scalar form of a long row, a thread's items are constant distances apart. An access that
 * runs along the row then needs one address for all of them, and a mask in place of clamping.
 * DX_NO_REF for any other access. */
dx_ref dx_unclamped_address_of(dx_emitter *e, const dx_access *access, const dx_item *item);

/* In a transposed block, with the lanes along the cross axis. */
dx_item dx_crossed_item_at(dx_emitter *e, dx_ref pack, dx_ref lane);
dx_ref dx_staged_index(dx_emitter *e, const dx_item *item, bool is_crossed, dx_dtype dtype);

/* The part of a form that the axes give: of an access without indices, its element's place. */
dx_ref dx_address_of(dx_emitter *e, const dx_access *access, const dx_place *place);

/* The same for an item, with fewer divisions if it is a lane of a pack. */
dx_ref dx_lane_address_of(dx_emitter *e, const dx_access *access, const dx_item *item);

/* indices.c. Any gathered indices must be in their registers. */

/* The whole of a form. */
dx_ref dx_element_of(dx_emitter *e, const dx_access *access, const dx_item *item);

/* Whether all indices of a guard are in range. */
dx_ref dx_mask_of(dx_emitter *e, uint32_t guard, const dx_item *item);

/* As it is stored, or 0 where its guard fails. */
dx_ref dx_load_element(dx_emitter *e, const dx_access *load, const dx_item *item);

/* Computes a position, a place or a gather. */
dx_ref dx_emit_indexed(dx_emitter *e, const dx_primitive *p, const dx_item *item);

/* values.c */

/* The types in which a dtype is stored, and in which it is computed. */
dx_scalar dx_stored_type(dx_dtype dtype);
dx_scalar dx_working_type(dx_dtype dtype);

dx_ref dx_from_stored(dx_code *c, dx_ref stored, dx_dtype dtype);
dx_ref dx_to_stored(dx_code *c, dx_ref value, dx_dtype dtype);

/* A primitive's register for an item. */
dx_ref dx_value_of(dx_emitter *e, int primitive, const dx_item *item);

/* Computes a primitive that is no input and no reduction. */
dx_ref dx_emit_primitive(dx_emitter *e, int primitive, const dx_item *item);

/* What a reduction of no elements gives. */
dx_ref dx_emit_identity(dx_emitter *e, int reduction);

/* A reduction of two partial results, and of one with an item. */
dx_ref dx_fold_pair(dx_emitter *e, int reduction, dx_ref a, dx_ref b);
dx_ref dx_fold_item(dx_emitter *e, int reduction, dx_ref so_far, const dx_item *item);

/* tile.c */

/* One thread's tile: folds it into the reductions of that pass, or after the last pass stores it.
 */
void dx_emit_tile(dx_emitter *e, int pass);

/* Replaces a register for each of the thread's rows by step(it), for each item that is inside. */
typedef dx_ref dx_item_step(dx_emitter *e, int reduction, dx_ref so_far, const dx_item *item);
void dx_fold_tile(dx_emitter *e, dx_ref registers, dx_item_step *step, int reduction);

/* Whether the pass has anything to do with the row's elements. */
bool dx_reads_row(const dx_emitter *e, int pass);

/* Whether this primitive is a reduction that the pass works out. */
bool dx_is_reduced_in(const dx_kernel *kernel, int primitive, int pass);

/* team.c */

/* Gives each thread of a team the reduction of all their parts. `number` counts the reductions. */
void dx_fold_team(dx_emitter *e, int reduction, int number);

/* summary.c */

/* An operand, seen through any reshapes and transposes. */
const dx_primitive *dx_source_of(const dx_group *group, const dx_primitive *p, int operand);

/* As dx_summary_of, where this tiling uses summaries. */
dx_summary dx_summary_in(const dx_emitter *e, int reduction);

void dx_emit_empty_summary(dx_emitter *e, dx_summary s);
void dx_emit_summary_of_tile(dx_emitter *e, dx_summary s);

/* Sets the thread's part of the reduction, once the centre is known. */
void dx_emit_summary_result(dx_emitter *e, dx_summary s);

/* source.c */

/* Whether the launch has no stages, or is this one. */
dx_ref dx_runs_pass(dx_emitter *e, int pass);
dx_ref dx_is_stage(dx_emitter *e, int stage);
dx_ref dx_is_split(dx_emitter *e);

/* The workspace after the partial results of this many reductions. */
dx_ref dx_workspace_after(dx_emitter *e, int reductions, dx_scalar type);

#endif
