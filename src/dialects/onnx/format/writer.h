/* What the parts of the ONNX writer share.
 *
 * It walks the IR. Whatever has a source keeps those of its fields that the IR does not model. */
#ifndef DX_DIALECTS_ONNX_FORMAT_WRITER_H
#define DX_DIALECTS_ONNX_FORMAT_WRITER_H

#include "analysis/analysis.h"
#include "dialects/onnx/format/encoder.h"
#include "dialects/onnx/format/proto.h"
#include "dialects/onnx/pinned.h"

#include <dimex/onnx.h>

typedef struct dx_written_value {
    const char *name; /* "" for a result that is left out. */
    bool is_used, is_output;
    bool is_disguised; /* Its dims get names of their own: see reshape_fusion.h. */
} dx_written_value;

typedef struct dx_written_op {
    const char *name;
    dx_op_state state;
} dx_written_op;

typedef struct dx_writer {
    dx_context *ctx;
    dx_graph *graph;
    dx_analysis *analysis;
    dx_onnx_write_options options;
    dx_wire wire; /* Over the source. Any failure of the writer's sets its `failed`. */
    dx_arena arena;
    dx_text scratch;
    dx_encoder model, weights;

    dx_written_value *values; /* By id. */
    dx_written_op *ops;
    bool *pinned;
    DX_VEC(const dx_op *) stack;
    dx_names value_names, op_names;
    unsigned generated_names;

    dx_names dim_names, named_dims, renamed_symbols;
    unsigned unknown_sizes, long_dims;

    dx_text assumptions;
    bool has_new_constants, has_overridable_constants;
    bool raises_ir_version; /* To one in which a constant listed as an input could be fed. */
} dx_writer;

/* False from the first failure on. */
static inline bool dx_writing(dx_writer *w)
{
    w->wire.failed |= w->ctx->out_of_memory;
    return !w->wire.failed;
}

/* A set of field numbers under 32. */
#define DX_FIELD(number) (UINT32_C(1) << (number))

/* write_model.c */

/* Fails with "cannot write <before>'<name>'<after>". */
void dx_cannot_write(dx_writer *w, const char *before, const char *name, const char *after);

void dx_copy_other_fields(dx_writer *w, dx_span message, uint32_t except);

/* A copy of the scratch text that lives as long as the writer. Clears the scratch. */
const char *dx_take_scratch(dx_writer *w);

/* Encodes the whole of w->model, and of w->weights. */
void dx_write_model(dx_writer *w);

/* write_graphs.c: the fields of a GraphProto. */
void dx_write_graph(dx_writer *w, const dx_block *block);

/* write_nodes.c */

void dx_write_node(dx_writer *w, const dx_op *op);

/* The blocks of an op that a file holds: not its copy of a function, nor any that was replaced. */
bool dx_is_subgraph(const dx_op *op, const dx_attribute *attribute);

/* "" for ONNX's own. */
dx_span dx_domain_of(const dx_op *op);

/* write_tensors.c */

void dx_write_initializer(dx_writer *w, const char *name, const dx_tensor *tensor);

/* The fields of a TensorProto, or of a SparseTensorProto. */
void dx_write_attribute_tensor(dx_writer *w, const char *name, const dx_tensor *tensor);

/* write_types.c */

/* A ValueInfoProto as this field of a graph, with the other fields of `source`. */
void dx_write_value_info(dx_writer *w, uint32_t number, const dx_value *value, const char *name,
                         dx_span source);

/* The tensor type in a TypeProto, which may be that of an optional, a sequence or both. */
dx_span dx_tensor_layer(dx_writer *w, dx_span type);

/* value_names.c */

/* Fills w->values and w->ops, so that no name is missing or stands for two things. */
void dx_name_values(dx_writer *w);

/* A value's name that is not yet in use. */
const char *dx_new_value_name(dx_writer *w, const char *hint);

/* dim_names.c */

/* Call first: the names on the inputs have priority. */
void dx_name_input_dims(dx_writer *w);

/* As it was declared, whatever the analysis has found it equal to. */
dx_expr dx_input_dim(dx_writer *w, const dx_value *input, int axis);

/* A dim_param that only this expression gets. NULL if it must go without. */
const char *dx_dim_name(dx_writer *w, dx_expr dim);

/* Prints in the symbols that dim_params use. */
void dx_print_for_file(dx_writer *w, dx_text *out, dx_expr e);

/* assumptions.c */

/* Whether it is one of the entries that dx_write_assumptions replaces. */
bool dx_lists_assumptions(dx_writer *w, const dx_field *field);

/* Fills w->assumptions, and stores them in the model's metadata. */
void dx_write_assumptions(dx_writer *w, dx_span source);

#endif
