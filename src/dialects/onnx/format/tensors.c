/* TensorProto and SparseTensorProto. */
#include "dialects/onnx/format/reader.h"

/* Elements that are stored as numbers, not raw bytes. */
static dx_span repack(dx_reader *reader, dx_span message, dx_dtype dtype, dx_arena *arena)
{
    uint32_t number = TENSOR_INT32_DATA, first = reader->numbers.count;
    dx_wire_type type = DX_WIRE_VARINT;
    if (dtype == DX_FLOAT32 || dtype == DX_FLOAT64) {
        number = dtype == DX_FLOAT32 ? TENSOR_FLOAT_DATA : TENSOR_DOUBLE_DATA;
        type = dtype == DX_FLOAT32 ? DX_WIRE_32_BITS : DX_WIRE_64_BITS;
    } else if (dtype == DX_INT64) {
        number = TENSOR_INT64_DATA;
    } else if (dtype == DX_UINT32 || dtype == DX_UINT64) {
        number = TENSOR_UINT64_DATA;
    }
    DX_EACH (field, &reader->wire, message)
        if (field.key >> 3 == number)
            dx_read_numbers(reader, field, type);

    size_t width = dx_dtype_info_of(dtype)->bytes, size = (reader->numbers.count - first) * width;
    unsigned char *bytes = dx_arena_alloc(arena, size);
    for (size_t i = 0; bytes && i < size; i++)
        bytes[i] =
            (unsigned char)((uint64_t)reader->numbers.items[first + i / width] >> 8 * (i % width));
    reader->numbers.count = first;
    return (dx_span){(const char *)bytes, size};
}

static dx_external *read_external(dx_reader *reader, dx_span message)
{
    dx_external external = {.location = "", .length = INT64_MAX};
    DX_EACH (field, &reader->wire, message) {
        if (field.key != DX_BYTES(TENSOR_EXTERNAL_DATA))
            continue;
        dx_span key = dx_field_bytes(&reader->wire, field.bytes, ENTRY_KEY);
        const char *value =
            dx_read_string(reader, dx_field_bytes(&reader->wire, field.bytes, ENTRY_VALUE));
        char *end = NULL;
        if (dx_span_is(key, "location"))
            external.location = value;
        else if (dx_span_is(key, "offset"))
            external.offset = strtoll(value, &end, 10);
        else if (dx_span_is(key, "length"))
            external.length = strtoll(value, &end, 10);
        if (end && (*end || external.offset < 0 || external.length < 0))
            external.problem = "the tensor's offset or length is not a number";
    }
    return dx_arena_copy(&reader->graph->arena, &external, sizeof external);
}

static dx_tensor *new_tensor(dx_reader *reader, dx_dtype dtype, uint32_t first_dim, dx_span name)
{
    dx_tensor tensor = {.rank = (int)(reader->numbers.count - first_dim), .dtype = dtype};
    tensor.dims = dx_take_numbers(reader, first_dim);
    for (int i = 0; tensor.dims && i < tensor.rank; i++)
        if (tensor.dims[i] < 0)
            dx_invalid(reader, "tensor ", name, " has a negative dimension");
    return dx_reading(reader) ? dx_arena_copy(&reader->graph->arena, &tensor, sizeof tensor) : NULL;
}

dx_tensor *dx_read_tensor(dx_reader *reader, dx_span message, dx_span *name)
{
    uint32_t first = reader->numbers.count;
    dx_dtype dtype = DX_DTYPE_UNKNOWN;
    dx_span data = {0};
    bool is_external = false;
    DX_EACH (field, &reader->wire, message) {
        if (field.key >> 3 == TENSOR_DIMS)
            dx_read_numbers(reader, field, DX_WIRE_VARINT);
        else if (field.key == DX_VARINT(TENSOR_DATA_TYPE))
            dtype = dx_dtype_from_number((int64_t)field.number);
        else if (field.key == DX_BYTES(TENSOR_NAME))
            *name = field.bytes;
        else if (field.key == DX_BYTES(TENSOR_RAW_DATA))
            data = field.bytes;
        else if (field.key == DX_VARINT(TENSOR_DATA_LOCATION))
            is_external = field.number == LOCATION_EXTERNAL;
    }
    dx_tensor *tensor = new_tensor(reader, dtype, first, *name);
    if (!tensor)
        return NULL;
    tensor->source = message;
    int count = dx_tensor_small_count(tensor);
    size_t width = dx_dtype_info_of(dtype)->bytes;
    if (count <= 0 || !width)
        return tensor;
    if (is_external) {
        tensor->external = read_external(reader, message);
        return tensor;
    }
    if (!data.size)
        data = repack(reader, message, dtype, &reader->graph->arena);
    if (data.size == (size_t)count * width)
        tensor->data = data.data;
    else if (data.size) /* No data at all is a model stripped of its weights. */
        dx_invalid(reader, "the data of tensor ", *name, " does not fit its shape");
    return tensor;
}

dx_tensor *dx_read_sparse_tensor(dx_reader *reader, dx_span message, dx_span *name)
{
    const dx_tensor *values =
        dx_read_tensor(reader, dx_field_bytes(&reader->wire, message, SPARSE_VALUES), name);
    uint32_t first = reader->numbers.count;
    DX_EACH (field, &reader->wire, message)
        if (field.key >> 3 == SPARSE_DIMS)
            dx_read_numbers(reader, field, DX_WIRE_VARINT);
    dx_tensor *tensor = new_tensor(reader, values ? values->dtype : DX_DTYPE_UNKNOWN, first, *name);
    if (tensor) {
        tensor->source = message;
        tensor->is_sparse = true;
    }
    return tensor;
}

const void *dx_read_weight(dx_graph *graph, const dx_tensor *tensor, size_t size, dx_arena *arena)
{
    dx_reader reader = {.wire = {.ctx = graph->ctx, .start = tensor->source.data}, .graph = graph};
    DX_EACH (field, &reader.wire, tensor->source) {
        if (field.key != DX_VARINT(TENSOR_DATA_LOCATION) || field.number != LOCATION_EXTERNAL)
            continue;
        const dx_external *external = read_external(&reader, tensor->source);
        void *data = external && !external->problem ? dx_arena_alloc(arena, size) : NULL;
        return data && !dx_read_external(graph, external, data, size) ? data : NULL;
    }
    dx_span data = dx_field_bytes(&reader.wire, tensor->source, TENSOR_RAW_DATA);
    if (!data.size)
        data = repack(&reader, tensor->source, tensor->dtype, arena);
    free(reader.numbers.items);
    return dx_reading(&reader) && data.size == size ? data.data : NULL;
}

enum {
    MAX_SCANNED_BYTES = 1 << 24 /* A table of indices with more would take a noticeable time. */
};

static void widen(int64_t range[2], int64_t element)
{
    range[0] = element < range[0] ? element : range[0];
    range[1] = element > range[1] ? element : range[1];
}

bool dx_scan_integers(dx_graph *graph, const dx_tensor *tensor, int64_t range[2])
{
    if ((tensor->dtype != DX_INT32 && tensor->dtype != DX_INT64) || tensor->is_sparse ||
        tensor->source.size > MAX_SCANNED_BYTES)
        return false;
    dx_wire wire = {.ctx = graph->ctx, .start = tensor->source.data};
    range[0] = INT64_MAX;
    range[1] = INT64_MIN;
    DX_EACH (field, &wire, tensor->source) {
        dx_tensor raw = {.data = field.bytes.data, .dtype = tensor->dtype};
        size_t count = field.key == DX_BYTES(TENSOR_RAW_DATA)
                           ? field.bytes.size / dx_dtype_info_of(raw.dtype)->bytes
                           : 0;
        for (size_t i = 0; i < count; i++)
            widen(range, dx_tensor_integer(&raw, (int)i));
        bool has_numbers =
            field.key >> 3 == (raw.dtype == DX_INT32 ? TENSOR_INT32_DATA : TENSOR_INT64_DATA);
        for (dx_field item = field; has_numbers && dx_next_number(&wire, &item, DX_WIRE_VARINT);)
            widen(range, (int64_t)item.number);
    }
    return !wire.failed && range[0] <= range[1];
}
