/* TensorProto and SparseTensorProto. */
#include "dialects/onnx/format/writer.h"

#include <inttypes.h>

enum {
    WEIGHT_ALIGNMENT = 64 /* A cache line: runtimes map the data file and compute on it in place. */
};

static void write_external_number(dx_writer *w, const char *key, uint64_t number)
{
    dx_text_format(&w->scratch, "%" PRIu64, number);
    dx_encode_entry(&w->model, TENSOR_EXTERNAL_DATA, key, dx_take_scratch(w));
}

static void move_to_data_file(dx_writer *w, dx_span data, bool is_new)
{
    static const char padding[WEIGHT_ALIGNMENT];
    dx_text_append(&w->weights.own, padding, -dx_encoded_size(&w->weights) % WEIGHT_ALIGNMENT);
    dx_encode_entry(&w->model, TENSOR_EXTERNAL_DATA, "location", w->options.data_file);
    write_external_number(w, "offset", dx_encoded_size(&w->weights));
    write_external_number(w, "length", data.size);
    dx_encode_number(&w->model, TENSOR_DATA_LOCATION, LOCATION_EXTERNAL);
    if (is_new)
        dx_text_append(&w->weights.own, data.data, data.size);
    else
        dx_borrow(&w->weights, data);
}

static void write_new_tensor(dx_writer *w, const char *name, const dx_tensor *tensor, bool may_move)
{
    dx_span data = {tensor->data, dx_dtype_info_of(tensor->dtype)->bytes};
    if (dx_tensor_small_count(tensor) && (!data.size || !data.data)) {
        dx_cannot_write(w, "constant ", name,
                        ": the builder keeps the contents of small numeric tensors only");
        return;
    }
    for (int i = 0; i < tensor->rank; i++) {
        dx_encode_number(&w->model, TENSOR_DIMS, (uint64_t)tensor->dims[i]);
        data.size *= (size_t)tensor->dims[i];
    }
    dx_encode_number(&w->model, TENSOR_DATA_TYPE, tensor->dtype);
    dx_encode_string(&w->model, TENSOR_NAME, name);
    if (may_move && dx_tensor_small_count(tensor) < 0 && data.size >= w->options.data_threshold)
        move_to_data_file(w, data, true);
    else if (data.size)
        dx_encode_bytes(&w->model, TENSOR_RAW_DATA, data);
}

/* The fields stay in their order, so that a tensor that does not change keeps its bytes. */
static void copy_tensor(dx_writer *w, const char *name, dx_span source, bool may_move)
{
    dx_span data = may_move ? dx_field_bytes(&w->wire, source, TENSOR_RAW_DATA) : (dx_span){0};
    bool moves = data.size && data.size >= w->options.data_threshold, is_named = false;
    dx_slide_window(w->model.lender, source.data);
    DX_EACH (field, &w->wire, source) {
        uint32_t number = field.key >> 3;
        bool tells_place = number == TENSOR_RAW_DATA || number == TENSOR_EXTERNAL_DATA ||
                           number == TENSOR_DATA_LOCATION;
        is_named |= number == TENSOR_NAME;
        if (number == TENSOR_NAME)
            dx_encode_string(&w->model, TENSOR_NAME, name);
        else if (!moves || !tells_place)
            dx_copy_field(&w->model, &field);
    }
    if (!is_named)
        dx_encode_string(&w->model, TENSOR_NAME, name);
    if (moves)
        move_to_data_file(w, data, false);
}

static void write_tensor(dx_writer *w, const char *name, const dx_tensor *tensor, bool may_move)
{
    if (!tensor->source.data) {
        write_new_tensor(w, name, tensor, may_move);
    } else if (!tensor->is_sparse) {
        copy_tensor(w, name, tensor->source, may_move);
    } else {
        dx_mark values = dx_begin_message(&w->model, SPARSE_VALUES);
        copy_tensor(w, name, dx_field_bytes(&w->wire, tensor->source, SPARSE_VALUES), false);
        dx_end_message(&w->model, values);
        dx_copy_other_fields(w, tensor->source, DX_FIELD(SPARSE_VALUES));
    }
}

void dx_write_initializer(dx_writer *w, const char *name, const dx_tensor *tensor)
{
    dx_mark mark = dx_begin_message(&w->model, tensor->is_sparse ? GRAPH_SPARSE_INITIALIZER
                                                                 : GRAPH_INITIALIZER);
    write_tensor(w, name, tensor, w->options.data_file != NULL);
    dx_end_message(&w->model, mark);
}

void dx_write_attribute_tensor(dx_writer *w, const char *name, const dx_tensor *tensor)
{
    write_tensor(w, name, tensor, false);
}
