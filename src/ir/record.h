/* All that is known of an op type, and of a dialect. The dialects fill these in; everything else
 * asks them, and never compares names. */
#ifndef DX_IR_RECORD_H
#define DX_IR_RECORD_H

#include "base/span.h"

#include <dimex/analysis.h>

/* What an op does besides giving results of some shape. An op whose traits are 0 has not stated
 * them, and may do anything. One that has stated them does nothing else: unless it says so, it only
 * reads its operands, and its results have buffers of their own. */
typedef uint64_t dx_traits;

enum {
    /* Its results follow from its operands, and it does nothing else. It can go if it is unused. */
    DX_PURE = 1 << 0,
    DX_EFFECTS = 1 << 1,  /* It prints, draws random numbers, names an output or the like. */
    DX_EXTERNAL = 1 << 2, /* Its results are the caller's buffers: inputs and parameters. */
    DX_ON_HOST = 1 << 3,  /* Its results need no kernel. */

    DX_IN_PLACE = 1 << 4, /* Its result is, for certain, the operand that it is a view of. */
    DX_HAS_IN_PLACE_FORM = 1 << 5, /* The dialect can make it write over its first operand. */
    DX_OWN_FIRST_RESULT = 1 << 6,  /* Only the later results are views. */

    DX_RESIZES = 1 << 7,    /* It is the identity if it keeps its operand's shape and dtype. */
    DX_MOVES_AXES = 1 << 8, /* The same, if its rule also reports that no axis moves. */

    /* These give the same elements, in the same order, another shape. */
    DX_RESHAPE = 1 << 9,
    DX_FLATTEN = 1 << 10,
    DX_SQUEEZE = 1 << 11,
    DX_UNSQUEEZE = 1 << 12,
    DX_ANY_RESHAPE = DX_RESHAPE | DX_FLATTEN | DX_SQUEEZE | DX_UNSQUEEZE,
    DX_GRADIENT = 1 << 13, /* Of such an op: it gives its second operand the shape of its first. */

    /* What its regions pass on. With none of these, they may run any number of times, and any of
     * the op's values may share a buffer. */
    DX_BODY = 1 << 14,     /* It runs once: operands to arguments, and outputs to results. */
    DX_BRANCHES = 1 << 15, /* Operand 0 picks one to run, whose outputs become the results. */
    DX_LOOPS = 1 << 16,    /* The last operands, arguments, outputs and results line up. */

    DX_LITERAL = 1 << 17, /* It is what the dialect builds for a constant. */

    /* The runtime takes its results for new buffers, although they may be views. It may then free
     * or reuse a buffer that is still needed: see `is_pinned`. */
    DX_HIDES_VIEWS = 1 << 18,

    /* Its rule states every condition on sizes under which the reference runtime fails, or says
     * that it cannot: as long as no operand or result is empty, or with the second, in any case. */
    DX_COMPLETE_UNLESS_EMPTY = 1 << 19,
    DX_COMPLETE = DX_COMPLETE_UNLESS_EMPTY | 1 << 20,

    DX_ASSIGNS = 1 << 21, /* The operand that it writes takes the result's shape too. */

    DX_FIRST_DIALECT_TRAIT = 1 << 22 /* A dialect may use this bit and the next. */
};

/* Each role takes a byte of the traits, with a bit for each of the first operands. The last bit
 * also stands for all later operands. */
typedef enum dx_role {
    DX_VIEWED = 3, /* The results may share its buffer. If there are none, operand 0 may. */
    DX_WRITTEN,    /* The op changes its contents. */
    DX_CONSUMED,   /* The op takes its buffer, so that no other op can count on it. */
    DX_KEPT,       /* Its contents are needed after the op has run. */
    DX_MEASURED    /* The op needs only its dims and dtype. */
} dx_role;

enum {
    DX_LAST_ROLE_BIT = 7
};

_Static_assert(DX_FIRST_DIALECT_TRAIT << 2 == 1 << 8 * DX_VIEWED,
               "the flags end where roles begin");
_Static_assert(DX_MEASURED < sizeof(dx_traits), "each role has a byte");

#define DX_ROLE_OF(role, operand) ((dx_traits)1 << (8 * (role) + (operand)))
#define DX_ROLE_OF_ALL(role) ((dx_traits)0xff << 8 * (role))

#define DX_VIEW_OF(operand) DX_ROLE_OF(DX_VIEWED, operand)
#define DX_WRITES(operand) DX_ROLE_OF(DX_WRITTEN, operand)
#define DX_KEEPS(operand) DX_ROLE_OF(DX_KEPT, operand)
#define DX_SHAPE_OF(operand) DX_ROLE_OF(DX_MEASURED, operand)
#define DX_IN_PLACE_OF(operand) (DX_IN_PLACE | DX_WRITES(operand) | DX_VIEW_OF(operand))
#define DX_VIEW_OF_ALL DX_ROLE_OF_ALL(DX_VIEWED)
#define DX_CONSUMES_ALL DX_ROLE_OF_ALL(DX_CONSUMED)

/* The roles in which an op leaves an operand other than it was. */
#define DX_CHANGES_ANY (DX_ROLE_OF_ALL(DX_WRITTEN) | DX_CONSUMES_ALL)
#define DX_ANYTHING                                                                                \
    (DX_EFFECTS | DX_EXTERNAL | DX_HIDES_VIEWS | DX_VIEW_OF_ALL | DX_CHANGES_ANY |                 \
     DX_ROLE_OF_ALL(DX_KEPT))

static inline bool dx_has_role(dx_traits traits, dx_role role, uint32_t operand)
{
    return traits & DX_ROLE_OF(role, operand < DX_LAST_ROLE_BIT ? operand : DX_LAST_ROLE_BIT);
}

/* What an op does, where no formula can say it. Its rule leaves the particulars in its motion. */
typedef enum dx_pattern {
    DX_NO_PATTERN,

    /* These have kernels. */
    DX_CONCAT, /* Of its operands, or of the list that a DX_PACK makes for operand 0. */
    DX_SPLIT,  /* Of operand 0, into its results or into a list for a DX_UNPACK. */
    DX_GATHER, /* From operand 0 by operand 1, where a negative index counts from the end. */
    DX_LOOKUP, /* By operand 0 among the rows of operand 1. The id `fill` gives zeros. */
    DX_PAD,
    DX_TILE,
    DX_RANGE,
    DX_FILL,

    DX_PACK,   /* Its operands as a list, */
    DX_UNPACK, /* and the reverse. */
    DX_MATMUL, /* Of operands 0 and 1, each transposed if `along` has its bit, plus operand 2. */
    DX_WEIGHT  /* It gives the same tensor in every run. */
} dx_pattern;

struct dx_bounds;
struct dx_bounder;

typedef struct dx_op_record {
    const char *type;
    void (*infer)(dx_rule *r); /* The shape rule, or NULL. */
    dx_traits traits;
    int variant; /* Tells apart the ops that share a rule. */
    dx_pattern pattern;

    /* What it computes, as fusion/formula.h describes. Without this or a pattern, it is opaque to
     * fusion. */
    const char *formula;

    /* Optional. Returns the formula that fits this op, or NULL if none does. It may set the axes to
     * reduce, which start as those that the op's rule reduced. */
    const char *(*choose_formula)(dx_rule *r, const char *formula, uint32_t *axes);

    /* The attributes that the formula or the pattern accounts for, between spaces. An op that has
     * any other is not taken to compute the formula. */
    const char *attributes;

    dx_expr (*multiply_adds)(dx_rule *r); /* NULL if it has none. See infer/products.h. */

    /* Optional, for an op without a formula: what its integer elements lie between. See
     * dialects/bounds.h. */
    struct dx_bounds (*bound)(struct dx_bounder *b, int result);

    const char *signature; /* For a rule that reads the op's results from its row. */
} dx_op_record;

typedef struct dx_op_family {
    const char *name;
    const dx_op_record *records; /* Ends with one that has no type. */
} dx_op_family;

typedef struct dx_dialect {
    /* Its ops */

    const dx_op_family *families; /* Ends with one that has no name. */

    /* Optional. The record of a type that no family lists, or NULL. */
    const dx_op_record *(*find_unlisted)(const char *type);

    /* What any op in its graphs may do, for those that state no traits. */
    dx_traits unstated_traits;

    /* Optional. Whether the op is of a version that the records were written for. */
    bool (*knows_version)(const dx_op *op);
    int newest_version; /* Of those. */

    const char *annotations; /* Attributes that change no op's meaning, between spaces. */
    const char *branch_names[2];
    bool is_unordered; /* An op may stand before those that it depends on. */

    /* Optional. The name under which the op makes its operand an output, or NULL. */
    const char *(*output_name)(const dx_op *op);

    /* Optional. Whether a result's buffer outlives the run, whatever its op's traits are. */
    bool (*is_persistent)(const dx_value *result);

    /* Optional. Bounds on a value's elements, or with a `column` of 0 or more, on those at that
     * place of its last axis. */
    struct dx_bounds (*bound_elements)(dx_analysis *analysis, const dx_value *value, int column);

    /* How passes make its ops: see passes/edit.h. */
    const struct dx_builders *builders;

    /* Its files. Each is optional. */

    bool (*recognises)(dx_span bytes);
    dx_graph *(*read)(dx_context *ctx, const char *path, dx_span mapping); /* Takes that over. */
    dx_status (*write_file)(dx_graph *graph, const char *path);
} dx_dialect;

/* NULL if the dialect has no such op. */
const dx_op_record *dx_find_record(const dx_dialect *dialect, const char *type);

/* Whether a list such as a record's `attributes` has this word. The list may be NULL. */
bool dx_lists(const char *list, const char *word);

#endif
