#include "analysis/state.h"

const dx_shape dx_absent_shape = {.kind = DX_SHAPE_ABSENT, .rank = DX_UNKNOWN_RANK};

int dx_trackable_count(const dx_shape *shape)
{
    if (!dx_is_ranked(shape))
        return -1;
    int64_t count = 1;
    for (int i = 0; i < shape->rank; i++) {
        if (!dx_is_small(shape->dims[i]) ||
            (uint32_t)dx_small_value(shape->dims[i]) > DX_MAX_ELEMENTS)
            return -1;
        count *= dx_small_value(shape->dims[i]);
        if (count > DX_MAX_ELEMENTS)
            return -1;
    }
    uint8_t class = dx_dtype_info_of(shape->dtype)->class;
    bool tracked =
        class == DX_CLASS_FLOAT ? count <= DX_MAX_FLOAT_ELEMENTS : class != DX_CLASS_OTHER;
    return tracked ? (int)count : -1;
}

dx_shape *dx_copy_shape(dx_analysis *analysis, const dx_shape *shape)
{
    return dx_arena_copy(&analysis->arena, shape, sizeof *shape);
}

static inline const dx_expr *map_array(dx_analysis *analysis, const dx_expr *array, int count,
                                       dx_shape_map_fn *map)
{
    dx_expr *copy = NULL;
    for (int i = 0; i < count; i++) {
        dx_expr mapped = dx_is_small(array[i]) || !array[i] ? array[i] : map(analysis, array[i]);
        if (mapped == array[i])
            continue;
        if (!copy &&
            !(copy = dx_arena_copy(&analysis->arena, array, (size_t)count * sizeof *array)))
            break;
        copy[i] = mapped;
    }
    return copy ? copy : array;
}

static const dx_shape *const *map_items(dx_analysis *analysis, const dx_shape *sequence,
                                        dx_shape_map_fn *map)
{
    const dx_shape **copy = NULL;
    size_t count = sequence->element_count + 1U;
    for (size_t i = 0; i < count; i++) {
        const dx_shape *mapped = dx_map_shape(analysis, sequence->items[i], map);
        if (mapped == sequence->items[i])
            continue;
        if (!copy &&
            !(copy = dx_arena_copy(&analysis->arena, sequence->items, count * sizeof(dx_shape *))))
            break;
        copy[i] = mapped;
    }
    return copy ? copy : sequence->items;
}

const dx_shape *dx_map_shape(dx_analysis *analysis, const dx_shape *shape, dx_shape_map_fn *map)
{
    dx_shape mapped = *shape;
    mapped.dims = map_array(analysis, shape->dims, shape->rank, map);
    if (shape->elements && !dx_dtype_is_float(shape->dtype))
        mapped.elements = map_array(analysis, shape->elements, shape->element_count, map);
    if (shape->kind == DX_SHAPE_SEQUENCE && shape->cut)
        mapped.cut = (const dx_cut *)map_array(analysis, (const dx_expr *)shape->cut,
                                               sizeof(dx_cut) / sizeof(dx_expr), map);
    else if (shape->extrema)
        mapped.extrema = (const dx_extrema *)map_array(analysis, &shape->extrema->least,
                                                       2 * shape->extrema_count, map);
    if (shape->items)
        mapped.items = map_items(analysis, shape, map);
    if (mapped.dims == shape->dims && mapped.elements == shape->elements &&
        mapped.extrema == shape->extrema && mapped.items == shape->items)
        return shape;
    const dx_shape *copy = dx_copy_shape(analysis, &mapped);
    return copy ? copy : shape;
}

static void list_items(dx_analysis *analysis, dx_shape *sequence, const dx_type_details *declared)
{
    uint32_t count = declared->item_count;
    dx_expr length = dx_expr_integer(analysis->ctx, count);
    const dx_expr *dims = dx_arena_copy(&analysis->arena, &length, sizeof length);
    const dx_shape **items = dx_arena_alloc(&analysis->arena, (count + 1) * sizeof(dx_shape *));
    for (uint32_t i = 0; items && i < count; i++) {
        const dx_type *type = declared->items[i];
        dx_shape item = dx_shape_of_type(analysis, type->is_sequence ? NULL : type);
        items[i + 1] = dx_copy_shape(analysis, &item);
    }
    if (!items || analysis->ctx->out_of_memory)
        return;
    items[0] = sequence->items[0];
    sequence->dims = dims;
    sequence->items = items;
    sequence->element_count = count <= DX_MAX_ELEMENTS ? (uint16_t)count : 0;
}

dx_shape dx_shape_of_type(dx_analysis *analysis, const dx_type *type)
{
    static const dx_expr unknown_length = DX_NO_EXPR;
    dx_shape tensor = {.kind = DX_SHAPE_TENSOR, .rank = DX_UNKNOWN_RANK};
    if (!type)
        return tensor;
    tensor.dtype = (uint8_t)type->dtype;
    if (type->rank <= DX_MAX_RANK) {
        tensor.rank = (int8_t)type->rank;
        tensor.dims = type->dims;
    }
    dx_shape shape = tensor;
    const dx_shape *item = type->is_sequence ? dx_copy_shape(analysis, &tensor) : NULL;
    const dx_shape *const *items =
        item ? dx_arena_copy(&analysis->arena, &item, sizeof(dx_shape *)) : NULL;
    if (items)
        shape = (dx_shape){.kind = DX_SHAPE_SEQUENCE,
                           .dtype = tensor.dtype,
                           .rank = 1,
                           .dims = &unknown_length,
                           .items = items};
    if (items && type->has_details && dx_details_of(type)->items)
        list_items(analysis, &shape, dx_details_of(type));
    shape.presence = type->is_optional ? DX_MAYBE_PRESENT : DX_PRESENT;
    return shape;
}

dx_expr dx_new_real(dx_analysis *analysis, dx_real real)
{
    return dx_vec_push(analysis->ctx, analysis->reals, real) ? analysis->reals.count : DX_NO_EXPR;
}

dx_real dx_real_at(const dx_analysis *analysis, dx_expr handle)
{
    return analysis->reals.items[handle - 1];
}

bool dx_load_tensor(dx_graph *graph, dx_tensor *tensor)
{
    if (!tensor->data && tensor->external && !tensor->external->problem)
        graph->load_external(graph, tensor);
    return tensor->data != NULL;
}

static dx_expr element_of(dx_analysis *analysis, const dx_tensor *tensor, int index)
{
    if (dx_dtype_is_float(tensor->dtype))
        return dx_new_real(analysis, (dx_real){.constant = dx_tensor_float(tensor, index)});
    int64_t value = dx_tensor_integer(tensor, index);
    if (tensor->dtype == DX_BOOL)
        return dx_bool(value != 0);
    return tensor->dtype == DX_UINT64 && value < 0 ? DX_NO_EXPR : dx_int(analysis->env, value);
}

dx_shape dx_shape_of_tensor(dx_analysis *analysis, dx_tensor *tensor)
{
    dx_shape shape = {
        .kind = DX_SHAPE_TENSOR, .dtype = (uint8_t)tensor->dtype, .rank = DX_UNKNOWN_RANK};
    dx_expr *dims = dx_arena_alloc(&analysis->arena, (size_t)tensor->rank * sizeof *dims);
    if (!dims || tensor->rank > DX_MAX_RANK)
        return shape;
    for (int i = 0; i < tensor->rank; i++)
        dims[i] = dx_int(analysis->env, tensor->dims[i]);
    shape.dims = dims;
    shape.rank = (int8_t)tensor->rank;

    int count = dx_trackable_count(&shape);
    if (count > 0 && !dx_load_tensor(analysis->graph, tensor)) {
        shape.lost = tensor->external ? tensor : NULL;
        return shape;
    }
    dx_expr *elements =
        count < 0 ? NULL : dx_arena_alloc(&analysis->arena, (size_t)count * sizeof *elements);
    for (int i = 0; elements && i < count; i++)
        elements[i] = element_of(analysis, tensor, i);
    shape.elements = elements;
    shape.element_count = elements ? (uint16_t)count : 0;
    return shape;
}

void dx_print_list_with(dx_text *out, const dx_expr *list, int count, dx_print_fn *print,
                        void *user)
{
    dx_text_put(out, "[");
    for (int i = 0; i < count; i++) {
        dx_text_put(out, i ? ", " : "");
        print(user, out, list[i]);
    }
    dx_text_put(out, "]");
}

void dx_print_shape_with(dx_text *out, const dx_shape *shape, dx_print_fn *print, void *user)
{
    const char *dtype = dx_dtype_name(shape->dtype);
    if (shape->presence != DX_PRESENT)
        dx_text_put(out, "optional ");
    if (shape->kind == DX_SHAPE_ABSENT) {
        dx_text_put(out, "absent");
    } else if (shape->kind == DX_SHAPE_SEQUENCE) {
        dx_text_put(out, "sequence");
        dx_print_list_with(out, shape->dims, 1, print, user);
        dx_text_put(out, " of ");
        dx_print_shape_with(out, shape->items[0], print, user);
    } else if (shape->rank < 0) {
        dx_text_format(out, "%s[...]", dtype ? dtype : "?");
    } else {
        dx_text_put(out, dtype ? dtype : "?");
        dx_print_list_with(out, shape->dims, shape->rank, print, user);
    }
}

void dx_print_presented(void *env, dx_text *out, dx_expr e)
{
    dx_print(env, out, dx_present(env, e));
}

void dx_print_shape(dx_analysis *analysis, dx_text *out, const dx_shape *shape)
{
    dx_print_shape_with(out, shape, dx_print_presented, analysis->env);
}
