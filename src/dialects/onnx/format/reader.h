/* What the parts of the ONNX reader share. */
#ifndef DX_DIALECTS_ONNX_FORMAT_READER_H
#define DX_DIALECTS_ONNX_FORMAT_READER_H

#include "dialects/onnx/format/file.h"
#include "dialects/onnx/format/proto.h"

/* A subgraph or a call, to be read once every name around it is defined. */
typedef struct dx_pending {
    dx_op *op;
    dx_attribute *attribute; /* NULL for a call. */
    dx_span bytes;
} dx_pending;

/* A field that is kept for later. */
typedef struct dx_part {
    dx_span bytes;
    uint32_t number;
} dx_part;

typedef struct dx_shadowed {
    dx_name *name;
    void *meaning;
} dx_shadowed;

/* A dim whose name is no identifier. It gets its symbol last, so that it takes nobody's name. */
typedef struct dx_odd_dim {
    dx_expr *dim;
    dx_name *name;
} dx_odd_dim;

/* The model, or the function being expanded. */
typedef struct dx_namespace {
    int16_t default_version; /* Of ONNX's own domain. */
    int depth;               /* Values in shallower blocks are out of sight. */
    const dx_op *call;
} dx_namespace;

typedef struct dx_reader {
    dx_wire wire;
    dx_model_file *file;
    dx_graph *graph;
    dx_names values, dim_names, functions, attribute_names;
    dx_namespace space;
    dx_text scratch;
    uint32_t expanded_ops;

    /* Stacks, of which each graph or node uses the top. */
    DX_VEC(dx_span) spans;
    DX_VEC(dx_part) parts;
    DX_VEC(int64_t) numbers;
    DX_VEC(dx_pending) pending;
    DX_VEC(dx_shadowed) shadowed;
    DX_VEC(dx_opset) opsets;
    DX_VEC(dx_odd_dim) odd_dims;
} dx_reader;

/* False from the first failure on. */
static inline bool dx_reading(dx_reader *reader)
{
    reader->wire.failed |= reader->wire.ctx->out_of_memory;
    return !reader->wire.failed;
}

/* Fails with "<before>'<name>'<after>". */
void dx_invalid(dx_reader *reader, const char *before, dx_span name, const char *after);

const char *dx_read_string(dx_reader *reader, dx_span bytes);

/* Pushes the numbers of one field onto reader->numbers. */
static inline void dx_read_numbers(dx_reader *reader, dx_field field, dx_wire_type type)
{
    while (dx_next_number(&reader->wire, &field, type))
        (void)dx_vec_push(reader->wire.ctx, reader->numbers, (int64_t)field.number);
}

/* Moves the numbers from `first` on into the graph. */
int64_t *dx_take_numbers(dx_reader *reader, uint32_t first);

dx_tensor *dx_read_tensor(dx_reader *reader, dx_span message, dx_span *name);
dx_tensor *dx_read_sparse_tensor(dx_reader *reader, dx_span message, dx_span *name);

/* See dx_graph. The bytes lie in the model's file or in the arena. */
const void *dx_read_weight(dx_graph *graph, const dx_tensor *tensor, size_t size, dx_arena *arena);

/* The least and the greatest element of a tensor of int32 or int64 that lies in the model. */
bool dx_scan_integers(dx_graph *graph, const dx_tensor *tensor, int64_t range[2]);

/* Only a graph input may `declare` symbols; elsewhere an unknown name is an unknown dim. */
const dx_type *dx_read_type(dx_reader *reader, dx_span message, bool declare);
void dx_name_odd_dims(dx_reader *reader);

void dx_read_attribute(dx_reader *reader, dx_op *op, dx_span message);
void dx_read_graph(dx_reader *reader, dx_block *block, dx_span message);
void dx_read_opset(dx_reader *reader, dx_span message);

/* "domain.type", or "type" in ONNX's own domain. Valid until the next call. */
dx_span dx_qualified_name(dx_reader *reader, dx_span domain, dx_span type, dx_span overload);

/* If the bytes are of a kind that people mistake for a model, records a failure that says so. */
void dx_name_other_format(dx_context *ctx, dx_span bytes);

/* Reads a whole model into a new graph. */
dx_graph *dx_read_model(dx_context *ctx, dx_model_file *file);

#endif
