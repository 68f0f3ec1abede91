/* How a PIR program lies in the IR, and what its readers and writers share.
 *
 * Ops
 * - A type is the full name: "pd_op.add", "builtin.combine", "builtin.parameter".
 * - Regions are blocks under DX_FIRST_REGION and DX_SECOND_REGION. cf.yield is no op: its operands
 *   are the block's outputs. pd_op.while has the operands (cond, inputs...), one block input for
 *   each of those inputs, and the outputs (cond, inputs...).
 * - A null operand is NULL.
 * - Keyword arguments, and the results of pd_op.data and pd_op.feed, are the graph's inputs. Such a
 *   result has no `op` (see dx_declares_input), and no rule is run for it.
 * - The operands of pd_op.fetch and builtin.shadow_output are the graph's outputs. The ops stay.
 *
 * Attributes; an array of one kind reads like a single item, and `form` keeps the exact kind
 * - INTS: Bool, Int32, Int64, Index, IntArray, whole Scalars, and a DataType as its dx_dtype
 *   (DX_DTYPE_UNKNOWN for Undefined).
 * - FLOATS: Float, Double, float Scalars.
 * - STRINGS: String, TensorName, DataLayout, Place ("cpu", "gpu:0"), and any other kind as written.
 * - Paddle 3 prints `bias:0` for a float. Such INTS, whole Scalars and empty arrays are `is_loose`,
 *   so that dx_attr also gives them as FLOATS. Ask for the kind that the op declares.
 *
 * Types
 * - value->type is as declared, with DX_NO_EXPR for -1; NULL if a text gives none.
 * - vec[...] and tensor_array are sequences. A vec's items are in dx_details_of(type).
 * - Paddle's null type, and any unknown kind, has an unknown rank and dtype.
 *
 * Names
 * - An input has its `name` attribute or keyword. An output that is no input has the `name` or
 *   `output_name` of the first op that fetches it, unless that is taken.
 * - Any other value is named as Paddle prints it: results "%0", "%1", ... in program order, an
 *   op's own before those in its regions, and block arguments "%arg_0", "%arg_1", ... */
#ifndef DX_DIALECTS_PIR_FORMAT_PIR_H
#define DX_DIALECTS_PIR_FORMAT_PIR_H

#include "ir/ir.h"

#include <dimex/pir.h>

/* kinds.c */

/* An attribute's `form`. */
typedef enum dx_pir_form {
    DX_PIR_PLAIN, /* A string, or a number of no stated kind. */
    DX_PIR_BOOL,
    DX_PIR_INT32,
    DX_PIR_INT64,
    DX_PIR_INDEX,
    DX_PIR_FLOAT,
    DX_PIR_DOUBLE,
    DX_PIR_TENSOR_NAME,
    DX_PIR_INT_ARRAY, /* The whole list, not an item of an array. */
    DX_PIR_DTYPE,
    DX_PIR_LAYOUT,
    DX_PIR_PLACE,
    DX_PIR_SCALAR_BOOL,
    DX_PIR_SCALAR_INT32,
    DX_PIR_SCALAR_INT64,
    DX_PIR_SCALAR_FLOAT,
    DX_PIR_SCALAR_DOUBLE,
    DX_PIR_OTHER_JSON, /* Of an unknown kind: one string, which is its JSON or its text. */
    DX_PIR_OTHER_TEXT,
    DX_PIR_FORM_COUNT
} dx_pir_form;

_Static_assert(DX_PIR_SCALAR_DOUBLE + 1 == DX_PIR_OTHER_JSON &&
                   DX_PIR_OTHER_JSON + 2 == DX_PIR_FORM_COUNT,
               "the scalars end the known forms");

typedef struct dx_pir_kind {
    const char *json, *tag; /* "0.a_i32", and "Int32" for the text's "(Int32)". */
    dx_attribute_kind kind;
    dx_dtype dtype; /* Of a number. */
} dx_pir_kind;

extern const dx_pir_kind dx_pir_kinds[DX_PIR_FORM_COUNT];

static inline bool dx_pir_is_scalar(dx_pir_form form)
{
    return form >= DX_PIR_SCALAR_BOOL && form <= DX_PIR_SCALAR_DOUBLE;
}

/* The `form` of a type's details. */
typedef enum dx_pir_type_form {
    DX_PIR_TENSOR,
    DX_PIR_VEC,
    DX_PIR_TENSOR_ARRAY,
    DX_PIR_NULL_TYPE,
    DX_PIR_OTHER_TYPE
} dx_pir_type_form;

/* An element type's names. Where Paddle has none, the text has NumPy's and the JSON NULL. */
const char *dx_pir_element_text(dx_dtype dtype);
const char *dx_pir_element_json(dx_dtype dtype);
dx_dtype dx_pir_element_named(dx_span name, bool in_json);

/* A DataType's name. False if it is none. */
bool dx_pir_dtype_named(dx_span name, dx_dtype *dtype);

/* By their numbers in JSON. NULL past the last. */
const char *dx_pir_dialect_name(int64_t number);
const char *dx_pir_device(int64_t number);

/* The attributes that a builtin.parameter saves by position, as flags. */
enum {
    DX_PIR_PARAMETER_FLAGS = 3
};

extern const char *const dx_pir_parameter_flags[DX_PIR_PARAMETER_FLAGS];
extern const char *const dx_pir_parameter_result_flags[DX_PIR_PARAMETER_FLAGS];

static inline bool dx_op_is(const dx_op *op, const char *type)
{
    return op && strcmp(op->def->type, type) == 0;
}

/* The name under which the op makes its operand an output, or NULL if it does not. */
const char *dx_pir_output_name(const dx_op *op);

/* Whether it stands for no value, among a block's outputs. */
bool dx_pir_is_null(const dx_value *value);

/* The number of the op's dialect in JSON, or -1. */
int dx_pir_dialect_of(const dx_op *op);

typedef DX_VEC(const dx_attribute *) dx_attribute_list;

/* Fills the list with the op's regions, or with its other attributes, in order of name. */
void dx_pir_list_attributes(const dx_op *op, bool regions, dx_attribute_list *list);

/* declare.c */

/* The type that Paddle would give a value of its inferred shape. NULL on failure. */
const dx_type *dx_pir_inferred_type(const dx_value *value);

/* Gives every result a type, with a number for each dim that has turned out to be static. */
void dx_pir_declare_types(dx_graph *graph);

/* reader.c */

enum {
    DX_PIR_MAX_DEPTH = 8 /* Of types in types. Real programs need 2. */
};

/* What is kept of the file. */
typedef struct dx_pir_source {
    int64_t version; /* Of the JSON; negative for a text that does not say. */
    bool is_json, is_trainable;
    DX_VEC(const char *) ids; /* By op: the 33 of "[id:33]", or NULL. */
} dx_pir_source;

/* NULL if the graph was not read from PIR. */
const dx_pir_source *dx_pir_source_of(const dx_graph *graph);

typedef union dx_pir_item {
    int64_t integer;
    double real;
    const char *string;
} dx_pir_item;

typedef struct dx_pir_reader {
    dx_context *ctx;
    dx_graph *graph;
    dx_pir_source *source;
    dx_names values, public_names;
    DX_VEC(dx_pir_item) items; /* Of the attribute that is being read. */
    DX_VEC(dx_expr) dims;
    dx_text scratch;
    bool failed;
} dx_pir_reader;

static inline bool dx_pir_reading(const dx_pir_reader *reader)
{
    return !reader->failed && !reader->ctx->out_of_memory;
}

/* A copy in the graph; "" when out of memory. */
const char *dx_pir_keep(dx_pir_reader *reader, dx_span text);

/* The same of the scratch text, which is then cleared. */
const char *dx_pir_keep_scratch(dx_pir_reader *reader);

/* Turns the reader's items into an attribute. */
void dx_pir_add_attribute(dx_pir_reader *reader, dx_op *op, const char *name, dx_pir_form form,
                          dx_attribute_kind kind, bool is_single);

/* Turns the reader's dims into a type. */
dx_type dx_pir_take_dims(dx_pir_reader *reader, dx_dtype dtype);

/* These two return NULL when out of memory. */
const dx_type *dx_pir_keep_type(dx_pir_reader *reader, dx_type_details details);
const dx_type *dx_pir_vec_type(dx_pir_reader *reader, const dx_type *const *items, uint32_t count);

/* A new region of the op; NULL after a failure. Without a name it is the next by number. */
dx_block *dx_pir_add_region(dx_pir_reader *reader, dx_op *op, const char *name);

void dx_pir_add_keyword(dx_pir_reader *reader, dx_value *value, const char *keyword);

/* Gives cf.yield, and the ops of inputs and outputs, their meaning. It must be the last op of its
 * block. Returns what is wrong with it, or NULL. */
const char *dx_pir_finish_op(dx_pir_reader *reader, dx_op *op);

/* read_json.c, read_text.c */

void dx_pir_read_json(dx_pir_reader *reader, dx_span bytes);
void dx_pir_read_text(dx_pir_reader *reader, dx_span bytes, int program);

#endif
