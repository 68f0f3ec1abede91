/* The graph's representation.
 *
 * An op, a block or a tensor that was read from a file has its bytes there as its `source`, so that
 * a writer can keep what the IR does not model. What the builder made has none. */
#ifndef DX_IR_IR_H
#define DX_IR_IR_H

#include "base/names.h"
#include "base/text.h"
#include "ir/record.h"
#include "ir/tensor.h"

enum {
    DX_MAX_OPS = 1 << 21, /* A hundred times the largest real graphs, and read within a GiB. */
    DX_MAX_NESTING = 32,  /* Of blocks: bounds the recursion of readers and rules. */
    DX_NEWEST_OPSET = INT16_MAX
};

/* The attribute under which a call holds its own copy of the function that it calls. */
#define DX_FUNCTION_BODY "(body)"

/* The attributes under which an op of a dialect that has regions holds them. */
#define DX_FIRST_REGION "(region 0)"
#define DX_SECOND_REGION "(region 1)"

/* A type as declared. */
typedef struct dx_type {
    const dx_expr *dims; /* DX_NO_EXPR where nothing is declared. */
    int rank;
    dx_dtype dtype;
    bool is_sequence; /* Of such tensors. */
    bool is_optional;
    bool has_details;
} dx_type;

/* What some formats say beyond that. */
typedef struct dx_type_details {
    dx_type type;
    const dx_type *const *items; /* Of a sequence whose length is declared, or NULL. */
    uint32_t item_count;
    uint8_t form;            /* The format's own. */
    const char *text, *json; /* As it was read, if the rest does not say it all. May be NULL. */
} dx_type_details;

/* NULL if there are none. Takes NULL. */
static inline const dx_type_details *dx_details_of(const dx_type *type)
{
    return type && type->has_details ? (const dx_type_details *)type : NULL;
}

typedef enum dx_attribute_kind {
    DX_ATTRIBUTE_INTS,
    DX_ATTRIBUTE_FLOATS,
    DX_ATTRIBUTE_STRINGS,
    DX_ATTRIBUTE_TENSOR,
    DX_ATTRIBUTE_BLOCK,
    DX_ATTRIBUTE_TYPE
} dx_attribute_kind;

_Static_assert(DX_ATTRIBUTE_FLOATS == 1 && DX_ATTRIBUTE_STRINGS == 2 && DX_ATTRIBUTE_TENSOR == 3,
               "numbers, then other lists, then other constants");

/* A single number or string is a list of one. */
typedef struct dx_attribute {
    struct dx_attribute *next;
    const char *name;
    union {
        const int64_t *ints;
        const double *floats;
        const char *const *strings;
        dx_tensor *tensor;
        dx_block *block;
        const dx_type *type;
    };
    uint32_t count;
    uint8_t kind;
    uint8_t form;       /* Its exact kind in a format that has more kinds, or 0. */
    bool is_new : 1;    /* Set by the builder, in place of any that the op's source has. */
    bool is_single : 1; /* Set as one number or string, which a file tells from a list. */
    bool is_loose : 1;  /* Integers that may as well be floats; or, if there are none, strings. */
} dx_attribute;

/* What all ops of one type in one graph share. */
typedef struct dx_op_def {
    const char *type;
    dx_op_record record;       /* Its dialect's, with whatever the host has stated on top. */
    const dx_dialect *dialect; /* NULL if none has this type. */
    dx_rule_fn *host_rule;     /* It stands in place of the record's. */
    void *user;
    uint32_t id;
    bool has_host_formula;
} dx_op_def;

struct dx_value {
    const char *name;
    dx_block *block;
    dx_op *op;
    const dx_type *type;
    dx_tensor *constant;
    uint32_t id;   /* Dense, in order of creation, like an op's. */
    bool observed; /* The analysis has relied on it: a change must advance the graph's revision. */
    bool is_retyped;     /* It has been given other dims than it first declared. */
    bool is_overwritten; /* An op writes to, or consumes, a buffer that it may share. */
    bool is_volatile;    /* It is read after a write, so nothing is known of its elements. */
    bool is_reassigned;  /* That write may also change its shape. */
    bool is_reshaped;    /* The analysis has found that it cannot rule that out. */
    bool is_resized;     /* If it is a sequence, such a write may change it under another name. */

    /* Whether the runtime handles its buffer correctly depends on its type and on which ops use it,
     * so passes change neither. Such a value also counts as overwritten. */
    bool is_pinned;
};

struct dx_op {
    const dx_op_def *def;
    const char *name;
    dx_block *block;
    dx_attribute *attributes;
    dx_value **operands;
    dx_value *results;
    dx_span source;
    uint32_t operand_count, result_count, id;
    int16_t version; /* Of its domain's opset. */
    bool has_blocks, observed, erased;
};

/* In a depth-first walk over ops. */
typedef enum dx_op_state {
    DX_OP_NEW,
    DX_OP_WAITING,
    DX_OP_DONE
} dx_op_state;

struct dx_block {
    dx_graph *graph;
    dx_op *parent;
    dx_block *next; /* In the graph's list of all blocks. */
    DX_VEC(dx_value *) inputs, constants, outputs;
    DX_VEC(dx_op *) ops; /* Not necessarily in dependency order. */
    dx_span source;
    int depth;
    uint32_t cursor; /* Where an op was last found. */
};

typedef struct dx_opset {
    const char *domain;
    int16_t version;
} dx_opset;

/* What a file calls a symbol, where that is no identifier. */
typedef struct dx_label {
    dx_expr symbol;
    const char *text;
} dx_label;

/* A caller's name for part of an input's dim: the `h` of `32*h`. */
typedef struct dx_unit {
    dx_expr symbol, value; /* h, and dim // 32 */
    dx_expr dim, formula;  /* The dim, and 32*h */
} dx_unit;

/* Something of a higher layer that lives as long as the graph. */
typedef struct dx_attachment {
    void *state;
    void (*release)(void *state);
} dx_attachment;

typedef struct dx_users {
    dx_op **items;
    uint32_t count, capacity;
} dx_users;

struct dx_graph {
    dx_context *ctx;
    dx_arena arena;
    dx_block *top;
    const dx_dialect *const *dialects; /* Those that its ops may come from, up to a NULL. */
    const dx_dialect *dialect;         /* Its file's, or else that of its first op to have one. */
    bool is_dialect_known;
    dx_names op_defs, input_symbols;
    dx_value *omitted; /* If set, it stands for an omitted operand, and NULL is refused. */
    DX_VEC(dx_opset) opsets;
    DX_VEC(dx_label) labels;
    DX_VEC(dx_unit) units;
    DX_VEC(dx_users) users; /* By value, once has_users is set. */
    uint32_t value_count, op_count;
    uint64_t edit_count;

    /* What the analysis has yet to hear of. A new revision makes it start again. */
    uint32_t revision;
    DX_VEC(const dx_op *) changed;
    bool is_reordered, has_users, has_new_overwrites;

    dx_attachment analysis, source;
    const char *source_format; /* For a reader that keeps no source. */
    dx_status (*write_back)(dx_graph *graph, const char *path); /* If not as its dialect writes. */
    bool (*scan_integers)(dx_graph *graph, const dx_tensor *tensor,
                          int64_t range[2]);                   /* May be NULL. */
    void (*load_external)(dx_graph *graph, dx_tensor *tensor); /* Sets its data or its problem. */

    /* The `size` bytes of a tensor that is not small, or NULL. May itself be NULL. */
    const void *(*read_weight)(dx_graph *graph, const dx_tensor *tensor, size_t size,
                               dx_arena *arena);
};

/* record.c */

void dx_set_dialect(dx_graph *graph, const dx_dialect *dialect);

/* NULL when out of memory. */
dx_op_def *dx_op_def_of(dx_graph *graph, const char *type, size_t length);

/* Never 0: an op that states none has all that its graph's dialect allows. */
dx_traits dx_traits_of(const dx_op *op);

bool dx_is_of_known_version(const dx_op *op);

/* Of the op and the ops in its regions together: DX_EFFECTS unless all are pure, and their roles
 * within DX_CHANGES_ANY. */
dx_traits dx_effects_of(const dx_op *op);

/* The block of an op that does nothing but run it, once; otherwise NULL. Takes NULL. */
const dx_block *dx_body_of(const dx_op *op);

/* For readers: nothing is copied or checked. All return NULL on failure. */

/* The first dialect is the graph's until an op or a reader tells otherwise. */
dx_graph *dx_new_graph(dx_context *ctx, const dx_dialect *const *dialects);

/* A symbol for part of an input that has no name fit for one. It is new to the graph, and is named
 * as it would be if the context had no other graph. */
dx_expr dx_new_input_symbol(dx_graph *graph, const char *hint, int64_t min, int64_t max);

dx_value *dx_new_value(dx_block *block, const char *name);

/* The operands are left NULL. */
dx_op *dx_new_op(dx_block *block, const dx_op_def *def, uint32_t operand_count,
                 uint32_t result_count);

dx_block *dx_new_block(dx_op *parent);

/* The opset version that a new op of this type follows. */
int16_t dx_version_for(const dx_graph *graph, const char *type);

/* It hides any earlier attribute of this name. */
dx_attribute *dx_new_attribute(dx_op *op, const char *name, dx_attribute_kind kind);

const dx_attribute *dx_find_attribute(const dx_op *op, const char *name);

static inline const dx_attribute *dx_next_region(const dx_attribute *attribute)
{
    while (attribute && attribute->kind != DX_ATTRIBUTE_BLOCK)
        attribute = attribute->next;
    return attribute;
}

/* Steps through the attributes that hold an op's blocks. */
#define DX_EACH_REGION(region, op) /* NOLINTNEXTLINE(bugprone-macro-parentheses) */                \
    for (const dx_attribute *region = (op)->has_blocks ? dx_next_region((op)->attributes) : NULL;  \
         region; (region) = dx_next_region((region)->next))

/* Counts an edit, and tells the analysis if it has seen this op or one around it. Takes NULL. */
void dx_op_changed(const dx_op *op);

/* After a change that was made directly, makes the analysis start again. */
static inline void dx_outdate_graph(dx_graph *graph)
{
    graph->revision++;
}

static inline uint32_t dx_revision_of(const dx_graph *graph)
{
    return graph->revision;
}

bool dx_block_encloses(const dx_block *outer, const dx_block *inner);

/* Whether the ops of a block may use a value. */
static inline bool dx_is_visible(const dx_value *value, const dx_block *block)
{
    return dx_block_encloses(value->block, block) && !(value->op && value->op->erased);
}

/* Whether the op only marks where a file declares one of the graph's inputs. That is its result,
 * but like any input it has no op. */
static inline bool dx_declares_input(const dx_op *op)
{
    return op->result_count && !op->results[0].op;
}

/* The op of the top-level block that is, or holds, this one. */
static inline const dx_op *dx_outermost(const dx_op *op)
{
    while (op->block->parent)
        op = op->block->parent;
    return op;
}

/* For messages: the name, or something else that finds it. */
void dx_put_op_label(dx_text *out, const dx_op *op);
void dx_put_op_label_and_type(dx_text *out, const dx_op *op);
void dx_put_value_label(dx_text *out, const dx_value *value);

#endif
