/* What all rewrites share: a pass's beginning and end, and making ops in the graph's dialect.
 *
 * A change inside a block outdates the whole op around it, so a pass that enters blocks first plans
 * all its changes, and then makes them. Errors are sticky, and each function passes NULL on. */
#ifndef DX_PASSES_EDIT_H
#define DX_PASSES_EDIT_H

#include "analysis/analysis.h"
#include "ir/rewrite.h"

#include <dimex/passes.h>

typedef struct dx_builders dx_builders;

typedef struct dx_editor {
    dx_analysis *analysis;
    dx_context *ctx;
    dx_graph *graph;
    const dx_builders *build;
    dx_arena arena;
    DX_VEC(dx_op *) ops; /* All that the graph had, inner ones first. */
    dx_op *op;           /* New ones go before it. */
    uint32_t first_new_op;

    /* A pass that only moves forward may make each constant once. */
    bool shares_constants;
    dx_names constants;

    bool *pinned; /* By value, for those that there were at dx_find_pinned. */
    uint32_t pinned_count;

    bool sharpens_types;  /* At the end, all results are declared as they are inferred. */
    dx_premises premises; /* The caller's. */
    dx_status status;
} dx_editor;

/* Verifies the graph, and infers it under DX_REWRITING. The list of ops is empty if that fails. */
dx_editor dx_begin_edit(dx_analysis *analysis);

/* Declares the types of the new values, and verifies the graph. */
dx_status dx_end_edit(dx_editor *e);

/* Whether a new op could use the value, which may be NULL. */
static inline bool dx_is_in_sight(const dx_editor *e, const dx_value *value)
{
    return value && dx_is_visible(value, e->op ? e->op->block : e->graph->top);
}

/* Returns the new op's one result. */
dx_value *dx_emit(dx_editor *e, const char *type, dx_value *const *operands, size_t count);

#define DX_EMIT(e, type, ...)                                                                      \
    dx_emit(e, type, (dx_value *[]){__VA_ARGS__}, DX_COUNT(((dx_value *[]){__VA_ARGS__})))

/* The tensor is small, and has its data. NULL also if the dialect has no such constant. */
dx_value *dx_emit_constant(dx_editor *e, const dx_tensor *tensor);

/* An int64 constant: a vector, or with a rank of 0 a scalar. */
dx_value *dx_emit_integers(dx_editor *e, const int64_t *integers, size_t count, int rank);

/* Lets later constants of these contents be `value`, unless the editor has one already. */
void dx_offer_constant(dx_editor *e, const dx_tensor *tensor, dx_value *value);

/* Puts the op of `result` in the place of the editor's, whose other results must be unused. It
 * inherits names, type and annotations. Constants that are left unused go too. */
void dx_supersede(dx_editor *e, dx_value *result);

/* The op's traits if it is a reshape or the like, or its gradient, with the operands for that;
 * otherwise 0. */
dx_traits dx_reshape_traits(const dx_op *op);

bool dx_is_in_group(const dx_op *op);

/* Finds the values that must stay as they are, for the sake of all ops. If `replacement` is given
 * and returns a block for an op, that block's ops count in its place. */
void dx_find_pinned(dx_editor *e, dx_block *(*replacement)(dx_editor *e, const dx_op *op));
bool dx_is_pinned(const dx_editor *e, const dx_value *value);
bool dx_has_pinned_result(const dx_editor *e, const dx_op *op);

/* What a dialect gives the passes */

/* The ops that int64 sizes are computed with. */
typedef enum dx_size_op {
    DX_SIZE_SHAPE,
    DX_SIZE_ELEMENT,
    DX_SIZE_CONCAT,
    DX_SIZE_ADD,
    DX_SIZE_SUB,
    DX_SIZE_MUL,
    DX_SIZE_DIV,
    DX_SIZE_MIN,
    DX_SIZE_MAX,
    DX_SIZE_OP_COUNT
} dx_size_op;

/* The result of the editor's op, which has its first operand's dims and some of size 1. */
typedef struct dx_reshaping {
    int rank, dynamic_count;
    int64_t sizes[DX_MAX_RANK];   /* -1 for a dynamic one. */
    int64_t sources[DX_MAX_RANK]; /* The operand's axis of that size; its rank for a new 1. */
    bool has_new_axis, has_zero, may_be_empty;
} dx_reshaping;

/* A -1 can stand for one size, if the others are not 0. */
static inline bool dx_has_constant_target(const dx_reshaping *to)
{
    return to->dynamic_count == 0 || (to->dynamic_count == 1 && !to->has_zero);
}

struct dx_folder;

/* Each function returns NULL for what the dialect cannot write. */
struct dx_builders {
    dx_value *(*constant)(dx_editor *e, const dx_tensor *tensor);
    const char *(*size_op)(const dx_editor *e, dx_size_op op); /* Its type. */

    /* An element is a scalar or a vector by its `rank`, and takes one op. */
    dx_value *(*element)(dx_editor *e, dx_value *vector, int64_t index, int rank);
    dx_value *(*concat)(dx_editor *e, dx_value *const *vectors, size_t count);
    int concat_cost; /* In ops, without constants. */

    const char *group_type; /* Of the op that holds a fusion group. */

    /* The rest is optional. */

    const struct dx_axis_rules *axis_rules; /* See dynamic/dynamic.h. */

    /* Sets pinned[id] for the values that these ops would run differently for if a runtime could
     * tell more about them. The ops in their blocks are listed too. */
    void (*pin_values)(dx_analysis *analysis, dx_op *const *ops, uint32_t count, bool *pinned);

    dx_value *(*reshape)(dx_editor *e, const dx_reshaping *to);

    /* Makes the editor's op, which has DX_HAS_IN_PLACE_FORM, that form. */
    void (*make_in_place)(dx_editor *e);

    /* Makes the op that is being folded need fewer computed shapes. */
    void (*simplify_op)(struct dx_folder *f, bool is_a_check);

    /* Whether it may have another type than the tensor that the analysis takes it for. */
    bool (*may_be_optional)(const dx_value *value);

    /* Whether ops in its blocks may be rewritten, and may then use any value that is in sight. */
    bool (*has_plain_blocks)(const dx_op *op);

    /* Replaces what these ops take out of sequences of known length by plain tensors. Only if it
     * `may_grow` does it write more ops than it leaves unused. */
    void (*lower_sequences)(dx_editor *e, const dx_op *const *ops, uint32_t count, bool may_grow);

    const struct dx_static_builders *for_static; /* See passes/static.h. */

    /* Where outputs are known by name, a value under the name of the one that it replaces. */
    dx_value *(*rename)(dx_editor *e, dx_value *value, const char *name);

    /* These are called when the changed graph has been inferred. The first makes the declared types
     * as sharp as the inferred shapes. The second gives a type for a new value. */
    void (*sharpen_types)(dx_graph *graph);
    const dx_type *(*type_of)(const dx_value *value);
};

#endif
