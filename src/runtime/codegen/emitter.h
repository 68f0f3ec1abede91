/* The parts of the kernel emitter.
 *
 * In the source, primitive n is the array vn: of a row's lanes `l` if it does not vary in the row,
 * and otherwise of the tile's items `i`. An item is lane `l` of pack `p`, at row `r` and column
 * `c`.
 */
#ifndef DX_RUNTIME_CODEGEN_EMITTER_H
#define DX_RUNTIME_CODEGEN_EMITTER_H

#include "runtime/plan/kernel.h"

typedef struct dx_emitter {
    dx_text out;
    const dx_kernel *kernel;
    const dx_group *group;
    dx_tiling tiling;
    int packs, width;
    int sweeps; /* Over the row, so far. */
    bool is_vector;
    bool is_held[DX_MAX_PRIMITIVES]; /* In registers since an earlier pass. */
} dx_emitter;

/* prelude.c: the dialect, and the helpers that every kernel may use. */
void dx_put_prelude(dx_text *out, dx_backend backend, bool is_wide);

/* values.c */

/* The C types in which a dtype is stored, and in which it is computed. */
const char *dx_stored_type(dx_dtype dtype);
const char *dx_working_type(dx_dtype dtype);

/* Puts `format`, in which each of these takes the next argument:
 *     $d  an int                       $s  a string
 *     $e  a dx_expr, as an index       $v  a primitive's value for this item or lane
 *     $a  an access's element at row r and column c */
void dx_code(dx_emitter *e, const char *format, ...);

/* The statement that sets a primitive that is no reduction. `loaded` is an input as it is stored.
 */
void dx_emit_primitive(dx_emitter *e, int primitive, const char *loaded);

/* What a store writes. */
void dx_emit_stored_value(dx_emitter *e, const dx_access *store);

/* What a reduction of no elements gives. */
void dx_emit_identity(dx_emitter *e, int reduction);

/* Defines fold<n>(a, b) for a reduction. */
void dx_emit_fold(dx_emitter *e, int reduction);

/* tile.c */

/* One thread's tile from column `base` on: folds it into the reductions of that pass, or after the
 * last pass stores it. A whole tile needs no checks of bounds. */
void dx_emit_tile(dx_emitter *e, int pass, bool is_whole);

/* Opens two loops, over the tile's packs and their lanes, that define `is_inside`. */
void dx_open_items(dx_emitter *e);

/* Whether the pass has anything to do with the row's elements. */
bool dx_reads_row(const dx_emitter *e, int pass);

/* Whether this primitive is a reduction that the pass works out. */
bool dx_is_reduced_in(const dx_kernel *kernel, int primitive, int pass);

/* The load of an input. */
int dx_load_of(const dx_group *group, int primitive);

/* summary.c. A reduction's summary is the variable s<n>. */

/* As dx_summary_of, where this tiling uses summaries. */
dx_summary dx_summary_in(const dx_emitter *e, int reduction);

/* Defines about<n>(s, c), the sum about the centre c. */
void dx_emit_summary_function(dx_emitter *e, dx_summary s);

void dx_emit_empty_summary(dx_emitter *e, dx_summary s);
void dx_emit_summary_of_tile(dx_emitter *e, dx_summary s);

/* Sets the thread's part of the reduction, once the centre is known. */
void dx_emit_summary_result(dx_emitter *e, dx_summary s);

#endif
