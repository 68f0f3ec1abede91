/* ValueInfoProto and TypeProto. */
#include "dialects/onnx/format/writer.h"

#define TYPE_LAYERS                                                                                \
    (DX_FIELD(TYPE_TENSOR) | DX_FIELD(TYPE_SEQUENCE) | DX_FIELD(TYPE_MAP) |                        \
     DX_FIELD(TYPE_OPAQUE) | DX_FIELD(TYPE_SPARSE_TENSOR) | DX_FIELD(TYPE_OPTIONAL))

static dx_span unwrap(dx_writer *w, dx_span type, uint32_t container)
{
    dx_span layer = dx_field_bytes(&w->wire, type, container);
    return layer.data ? dx_field_bytes(&w->wire, layer, CONTAINER_ELEMENT) : type;
}

static uint32_t tensor_field(dx_writer *w, dx_span type)
{
    return dx_field_bytes(&w->wire, type, TYPE_SPARSE_TENSOR).data ? TYPE_SPARSE_TENSOR
                                                                   : TYPE_TENSOR;
}

dx_span dx_tensor_layer(dx_writer *w, dx_span type)
{
    type = unwrap(w, unwrap(w, type, TYPE_OPTIONAL), TYPE_SEQUENCE);
    return dx_field_bytes(&w->wire, type, tensor_field(w, type));
}

static void write_dim(dx_writer *w, dx_expr dim, dx_span source)
{
    dx_mark mark = dx_begin_message(&w->model, SHAPE_DIM);
    int64_t size;
    bool is_fixed = dim && dx_int_value(dx_env_of(w->analysis), dim, &size);
    const char *name = is_fixed ? NULL : dx_dim_name(w, dim);
    if (is_fixed && size >= 0)
        dx_encode_number(&w->model, DIM_VALUE, (uint64_t)size);
    if (name)
        dx_encode_string(&w->model, DIM_PARAM, name);
    dx_copy_other_fields(w, source, DX_FIELD(DIM_VALUE) | DX_FIELD(DIM_PARAM));
    dx_end_message(&w->model, mark);
}

/* What the source says of each dim besides its size is kept, unless its rank was wrong. */
static void write_shape(dx_writer *w, dx_type type, dx_span source)
{
    dx_mark mark = dx_begin_message(&w->model, TENSOR_SHAPE);
    int source_rank = 0, axis = 0;
    DX_EACH (field, &w->wire, source)
        source_rank += field.key == DX_BYTES(SHAPE_DIM);
    DX_EACH (field, &w->wire, source_rank == type.rank ? source : (dx_span){0})
        if (field.key == DX_BYTES(SHAPE_DIM))
            write_dim(w, type.dims ? type.dims[axis++] : DX_NO_EXPR, field.bytes);
    for (; source_rank != type.rank && axis < type.rank; axis++)
        write_dim(w, type.dims ? type.dims[axis] : DX_NO_EXPR, (dx_span){0});
    dx_copy_other_fields(w, source, DX_FIELD(SHAPE_DIM));
    dx_end_message(&w->model, mark);
}

static void write_tensor_layer(dx_writer *w, dx_type type, dx_span source)
{
    if (type.dtype)
        dx_encode_number(&w->model, TENSOR_ELEMENT_TYPE, type.dtype);
    if (type.rank >= 0)
        write_shape(w, type, dx_field_bytes(&w->wire, source, TENSOR_SHAPE));
    dx_copy_other_fields(w, source,
                         DX_FIELD(TENSOR_SHAPE) | (type.dtype ? DX_FIELD(TENSOR_ELEMENT_TYPE) : 0));
}

/* The dims may be NULL, for a rank alone. */
static void write_type(dx_writer *w, uint32_t number, dx_type type, dx_span source)
{
    uint32_t kind = type.is_optional   ? TYPE_OPTIONAL
                    : type.is_sequence ? TYPE_SEQUENCE
                                       : tensor_field(w, source);
    dx_span layer = dx_field_bytes(&w->wire, source, kind);
    dx_mark outer = dx_begin_message(&w->model, number), inner = dx_begin_message(&w->model, kind);
    if (type.is_optional || type.is_sequence) {
        *(type.is_optional ? &type.is_optional : &type.is_sequence) = false;
        write_type(w, CONTAINER_ELEMENT, type, dx_field_bytes(&w->wire, layer, CONTAINER_ELEMENT));
        dx_copy_other_fields(w, layer, DX_FIELD(CONTAINER_ELEMENT));
    } else {
        write_tensor_layer(w, type, layer);
    }
    dx_end_message(&w->model, inner);
    dx_copy_other_fields(w, source, TYPE_LAYERS);
    dx_end_message(&w->model, outer);
}

static const dx_expr *disguise_empty_dims(dx_writer *w, const dx_shape *shape)
{
    dx_env *env = dx_env_of(w->analysis);
    dx_expr *dims = dx_arena_copy(&w->arena, shape->dims, (size_t)shape->rank * sizeof *dims);
    for (int i = 0; dims && i < shape->rank; i++)
        if (dims[i] && !dx_is_small(dims[i]) && !dx_at_least(env, dx_simplify(env, dims[i]), 1))
            dims[i] = dx_new_symbol(env, "disguised", 0, INT64_MAX);
    return dims;
}

/* What the source declares, without what is stale. After no trips, the sizes that a Loop's body
 * declares are part of the result, so those stay. */
static dx_type as_declared(dx_writer *w, const dx_value *value, dx_type inferred)
{
    const dx_type *declared = value->type;
    bool is_trusted = inferred.rank < 0 || dx_is_stacked_by_loop(value);
    dx_type type = inferred;
    type.rank = declared && (is_trusted || declared->rank == inferred.rank) ? declared->rank
                                                                            : DX_UNKNOWN_RANK;
    dx_expr *dims =
        type.rank > 0 ? dx_arena_zeroed(&w->arena, (size_t)type.rank * sizeof *dims) : NULL;
    for (int i = 0; dims && i < type.rank; i++)
        if (is_trusted || declared->dims[i] == inferred.dims[i])
            dims[i] = declared->dims[i];
    type.dims = dims;
    return type;
}

/* Where nothing is inferred, the declared dtype stays. So does the rank of an input or an output,
 * which the checker wants, and from which a loop learns how to pass its counter. */
static dx_type annotation_of(dx_writer *w, uint32_t number, const dx_value *value)
{
    dx_type declared = value->type ? *value->type : (dx_type){.rank = DX_UNKNOWN_RANK};
    declared.dims = NULL;
    declared.rank = number == GRAPH_VALUE_INFO ? DX_UNKNOWN_RANK : declared.rank;
    const dx_shape *shape = dx_analysis_get(w->analysis, value);
    if (!shape || shape->kind == DX_SHAPE_ABSENT ||
        (!declared.dtype && shape->presence == DX_PRESENT && dx_may_be_optional(value)))
        return declared;

    const dx_shape *tensor = shape->kind == DX_SHAPE_SEQUENCE ? shape->items[0] : shape;
    dx_type type = {.dims = tensor->dims,
                    .rank = dx_shape_rank(tensor),
                    .dtype = tensor->dtype ? tensor->dtype : declared.dtype,
                    .is_sequence = tensor != shape || (tensor->rank < 0 && declared.is_sequence),
                    .is_optional = declared.is_optional || shape->presence != DX_PRESENT};
    if ((w->pinned[value->id] && !value->constant) || (value->op && !dx_has_rule(value->op)))
        type = as_declared(w, value, type);
    else if (type.rank > 0 && w->values[value->id].is_disguised)
        type.dims = disguise_empty_dims(w, tensor);
    if (type.rank < 0 || (number == GRAPH_INPUT && declared.rank >= 0 &&
                          declared.rank != type.rank && value->block->parent)) {
        type.dims = NULL;
        type.rank = declared.rank;
    }
    return type;
}

/* A model's input is written as declared, with a name for each dim that had none. */
static dx_type input_type(dx_writer *w, const dx_value *input)
{
    const dx_shape *stated = dx_stated_shape(w->analysis, input);
    dx_type type = *input->type;
    if (type.is_optional || type.is_sequence)
        return type;
    if (stated)
        type = (dx_type){.rank = dx_shape_rank(stated), .dtype = stated->dtype};
    dx_expr *dims =
        type.rank > 0 ? dx_arena_alloc(&w->arena, (size_t)type.rank * sizeof *dims) : NULL;
    for (int axis = 0; dims && axis < type.rank; axis++)
        dims[axis] = dx_input_dim(w, input, axis);
    type.dims = dims;
    return type;
}

/* In the subgraph of an op that dimex cannot look into. Such an op may read the declared sizes. */
static bool is_out_of_sight(const dx_analysis *analysis, const dx_block *block)
{
    for (; block->parent; block = block->parent->block)
        if (block->ops.count && strcmp(block->parent->def->type, "If") != 0 &&
            !dx_has_run(analysis, block->ops.items[0]))
            return true;
    return false;
}

static bool keeps_source_type(dx_writer *w, const dx_value *value, bool is_model_input,
                              dx_span type)
{
    if (!type.size)
        return false;
    return !dx_tensor_layer(w, type).data || is_out_of_sight(w->analysis, value->block) ||
           (is_model_input && (value->type->is_sequence || value->type->is_optional));
}

void dx_write_value_info(dx_writer *w, uint32_t number, const dx_value *value, const char *name,
                         dx_span source)
{
    bool is_model_input = !value->block->parent && !value->op && !value->constant;
    dx_span source_type = dx_field_bytes(&w->wire, source, INFO_TYPE);
    bool is_kept = keeps_source_type(w, value, is_model_input, source_type);
    dx_type type = is_model_input ? input_type(w, value) : annotation_of(w, number, value);
    bool is_typed = !is_kept && (type.dtype || source_type.size);
    if (!is_typed && !source.data && number == GRAPH_VALUE_INFO)
        return;
    dx_mark mark = dx_begin_message(&w->model, number);
    dx_encode_string(&w->model, INFO_NAME, name);
    if (is_typed)
        write_type(w, INFO_TYPE, type, source_type);
    dx_copy_other_fields(w, source, DX_FIELD(INFO_NAME) | (is_typed ? DX_FIELD(INFO_TYPE) : 0));
    dx_end_message(&w->model, mark);
}
