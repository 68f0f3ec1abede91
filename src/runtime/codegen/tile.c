/* One thread's tile: all its loads, then its arithmetic, and then its folds or its stores. */
#include "runtime/codegen/emitter.h"

bool dx_is_reduced_in(const dx_kernel *kernel, int primitive, int pass)
{
    return kernel->group->primitives[primitive].kind == DX_P_REDUCE &&
           kernel->passes_before[primitive] == pass + 1;
}

static bool is_folded_in(const dx_emitter *e, int primitive, int pass)
{
    return dx_is_reduced_in(e->kernel, primitive, pass) && !dx_summary_in(e, primitive).kind;
}

static bool is_summarised_in(const dx_emitter *e, int primitive, int pass)
{
    dx_summary summary = dx_summary_in(e, primitive);
    return summary.kind && summary.pass == pass;
}

bool dx_reads_row(const dx_emitter *e, int pass)
{
    bool reads = pass == e->kernel->pass_count && e->kernel->stores_elements;
    for (int i = 0; i < e->group->primitive_count; i++)
        reads |= is_folded_in(e, i, pass) || is_summarised_in(e, i, pass);
    return reads;
}

static bool is_stored(const dx_emitter *e, int store, int pass)
{
    return pass == e->kernel->pass_count && dx_varies(e->group, e->group->stores[store].primitive);
}

/* A held row's values stay in their registers from pass to pass. */
static bool is_held(const dx_emitter *e)
{
    return e->tiling == DX_HELD_SHORT || e->tiling == DX_HELD_LONG;
}

static void find_needs(const dx_emitter *e, int pass, bool *needs)
{
    const dx_group *group = e->group;
    for (int i = 0; i < group->output_count; i++)
        needs[group->stores[i].primitive] |= is_stored(e, i, pass);
    for (int i = group->primitive_count; i-- > 0;) {
        const dx_primitive *p = &group->primitives[i];
        needs[i] &= dx_varies(group, i) && !(is_held(e) && e->values[i]);
        for (int j = 0; j < p->operand_count; j++)
            needs[p->operands[j]] |= needs[i] || is_folded_in(e, i, pass);
        for (uint32_t left = needs[i] ? dx_indices_behind(group, i) : 0; left; left &= left - 1)
            if (group->indices[__builtin_ctz(left)].kind == DX_GATHERED)
                needs[group->indices[__builtin_ctz(left)].primitive] = true;
        if (is_summarised_in(e, i, pass))
            needs[dx_summary_in(e, i).element] = true;
    }
}

static bool is_packed(const dx_emitter *e, int access)
{
    return e->is_vector && e->geometry->packed >> access & 1;
}

static bool is_staged(const dx_emitter *e, int load)
{
    return e->tiling == DX_TRANSPOSED && e->kernel->staged >> load & 1;
}

/* 16-bit floats move two to a word. */
static dx_ref pack_registers(dx_emitter *e, dx_dtype dtype, int count)
{
    dx_scalar type = dx_stored_type(dtype);
    return type == DX_T_U16 ? dx_registers(&e->code, DX_T_U32, e->width / 2, count)
                            : dx_registers(&e->code, type, e->width, count);
}

static void load_pack(dx_emitter *e, const dx_access *load, dx_ref into, const dx_item *first)
{
    dx_code *c = &e->code;
    dx_code_node like = dx_node_at(c, into);
    dx_ref address = dx_indices_in(e->group, load) ? dx_element_of(e, load, first)
                                                   : dx_address_of(e, load, &first->place);
    if (load->guard) {
        dx_ref zero = dx_cast(c, like.type, dx_u32(c, 0)), lane = dx_open_unrolled(c, like.lanes);
        DX_NODE(c, DX_N_STORE_LANE, DX_T_VOID, into, first->pack, lane, zero);
        dx_close(c, 1);
        dx_open_if(c, dx_mask_of(e, load->guard, first));
    }
    dx_code_node vector = {
        DX_N_LOAD_VECTOR, like.type, like.lanes, {e->buffers[load->buffer], address}};
    dx_store_at(c, into, first->pack, dx_append(c, vector));
    dx_close(c, load->guard != 0);
}

static void emit_load(dx_emitter *e, int load)
{
    dx_code *c = &e->code;
    const dx_access *access = &e->group->loads[load];
    dx_item (*item_at)(dx_emitter *, dx_ref, dx_ref) =
        is_staged(e, load) ? dx_crossed_item_at : dx_item_at;
    dx_ref buffer = e->buffers[access->buffer];
    dx_ref into = e->loaded[load] =
        is_packed(e, load) ? pack_registers(e, access->dtype, e->packs)
                           : dx_registers(c, dx_stored_type(access->dtype), 0, e->packs * e->width);
    dx_ref pack = dx_open_unrolled(c, e->packs);
    if (is_packed(e, load)) {
        dx_item first = item_at(e, pack, dx_u32(c, 0));
        load_pack(e, access, into, &first);
    } else {
        dx_item item = item_at(e, pack, dx_open_unrolled(c, e->width));
        dx_ref unclamped = dx_unclamped_address_of(e, access, &item);
        dx_store_at(c, into, item.index,
                    unclamped ? dx_load_if(c, buffer, unclamped, item.is_inside)
                              : dx_load_element(e, access, &item));
    }
    dx_close(c, is_packed(e, load) ? 1 : 2);
}

/* As it is stored. */
static dx_ref loaded_item(dx_emitter *e, int load, const dx_item *item)
{
    dx_code *c = &e->code;
    if (!is_packed(e, load))
        return dx_load_at(c, e->loaded[load], item->index);
    dx_scalar type = dx_stored_type(e->group->loads[load].dtype);
    if (type != DX_T_U16)
        return DX_NODE(c, DX_N_LANE, type, dx_load_at(c, e->loaded[load], item->pack), item->lane);
    dx_ref pair = dx_compute(c, DX_F_DIV, item->lane, dx_u32(c, 2));
    dx_ref word = DX_NODE(c, DX_N_LANE, DX_T_U32, dx_load_at(c, e->loaded[load], item->pack), pair);
    dx_ref shift =
        dx_times(c, dx_compute(c, DX_N_BIT_AND, item->lane, dx_u32(c, 1)), dx_u32(c, 16));
    return dx_cast(c, DX_T_U16, dx_compute(c, DX_N_SHIFT_RIGHT, word, shift));
}

/* Opens two loops. */
static dx_item open_items(dx_emitter *e)
{
    dx_ref pack = dx_open_unrolled(&e->code, e->packs);
    return dx_item_at(e, pack, dx_open_unrolled(&e->code, e->width));
}

/* What was loaded along the cross axis goes to shared memory, to be read along the last axis. */
static void emit_staging(dx_emitter *e, dx_ref *squares)
{
    dx_code *c = &e->code;
    for (int i = 0; i < e->group->load_count; i++) {
        if (!is_staged(e, i))
            continue;
        dx_dtype dtype = e->group->loads[i].dtype;
        int count = dx_square_side(e->kernel) * dx_square_pitch(e->kernel, dtype);
        squares[i] = dx_append(
            c, (dx_code_node){DX_N_SHARED, dx_stored_type(dtype), .immediate = (uint64_t)count});
        dx_item item = open_items(e);
        dx_ref index = dx_staged_index(e, &item, true, dtype);
        dx_store_at(c, squares[i], index, loaded_item(e, i, &item));
        dx_close(c, 2);
    }
    dx_statement(c, DX_N_BARRIER);
}

static dx_ref input_item(dx_emitter *e, int load, dx_ref square, const dx_item *item)
{
    dx_dtype dtype = e->group->loads[load].dtype;
    dx_ref stored = square ? dx_load_at(&e->code, square, dx_staged_index(e, item, false, dtype))
                           : loaded_item(e, load, item);
    return dx_from_stored(&e->code, stored, dtype);
}

static void emit_values(dx_emitter *e, const bool *needs, const dx_ref *squares)
{
    const dx_group *group = e->group;
    for (int i = 0; i < group->primitive_count; i++)
        if (needs[i])
            e->values[i] = dx_registers(&e->code, dx_working_type(group->primitives[i].dtype), 0,
                                        e->packs * e->width);
    dx_item item = open_items(e);
    for (int i = 0; i < group->primitive_count; i++) {
        if (!needs[i])
            continue;
        int load = group->primitives[i].kind == DX_P_INPUT ? dx_load_of(group, i) : -1;
        dx_store_at(&e->code, e->values[i], item.index,
                    load < 0 ? dx_emit_primitive(e, i, &item)
                             : input_item(e, load, squares[load], &item));
    }
    dx_close(&e->code, 2);
}

void dx_fold_tile(dx_emitter *e, dx_ref registers, dx_item_step *step, int reduction)
{
    dx_code *c = &e->code;
    dx_ref pack = dx_open_unrolled(c, e->packs), before_pack = dx_get(c, registers);
    dx_item item = dx_item_at(e, pack, dx_open_unrolled(c, e->width));
    dx_ref before = dx_load_at(c, registers, item.row_index);
    dx_ref after = step(e, reduction, before, &item);
    dx_store_at(c, registers, item.row_index,
                dx_packs_columns(e) ? after : dx_where(c, item.is_inside, after, before));
    dx_close(c, 1);
    if (dx_packs_columns(e)) {
        dx_ref is_inside = dx_item_at(e, pack, dx_u32(c, 0)).is_inside;
        dx_set(c, registers, dx_where(c, is_inside, dx_get(c, registers), before_pack));
    }
    dx_close(c, 1);
}

/* Registers of one vector. */
static dx_ref gather_pack(dx_emitter *e, const dx_access *store, dx_ref pack)
{
    dx_code *c = &e->code;
    dx_ref vector = pack_registers(e, store->dtype, 1), value;
    dx_ref lane = dx_open_unrolled(c, dx_node_at(c, vector).lanes);
    if (dx_stored_type(store->dtype) == DX_T_U16) {
        dx_ref halves[2];
        for (int i = 0; i < 2; i++) {
            dx_item item = dx_item_at(e, pack, dx_times_plus(c, lane, dx_u32(c, 2), dx_u32(c, i)));
            halves[i] = dx_cast(c, DX_T_F32, dx_value_of(e, store->primitive, &item));
        }
        value = DX_NODE(c, store->dtype == DX_FLOAT16 ? DX_N_TO_HALVES : DX_N_TO_BFLOATS, DX_T_U32,
                        halves[0], halves[1]);
    } else {
        dx_item item = dx_item_at(e, pack, lane);
        value = dx_to_stored(c, dx_value_of(e, store->primitive, &item), store->dtype);
    }
    DX_NODE(c, DX_N_STORE_LANE, DX_T_VOID, vector, dx_u32(c, 0), lane, value);
    dx_close(c, 1);
    return vector;
}

static void emit_store(dx_emitter *e, int index)
{
    dx_code *c = &e->code;
    const dx_access *store = dx_access_at(e->group, index);
    dx_ref buffer = e->buffers[dx_buffer_of_access(e->group, index)];
    bool packs = is_packed(e, index);
    dx_ref pack = dx_open_unrolled(c, e->packs);
    dx_item item = dx_item_at(e, pack, packs ? dx_u32(c, 0) : dx_open_unrolled(c, e->width));
    dx_ref value = packs ? dx_get(c, gather_pack(e, store, pack))
                         : dx_to_stored(c, dx_value_of(e, store->primitive, &item), store->dtype);
    dx_ref unclamped = dx_unclamped_address_of(e, store, &item);
    dx_ref address = unclamped ? unclamped : dx_lane_address_of(e, store, &item);
    dx_open_if(c, e->has_row ? dx_both(c, item.is_inside, dx_load_at(c, e->has_row, item.row_index))
                             : item.is_inside);
    dx_code_node like = dx_node_at(c, value);
    dx_append(c, (dx_code_node){packs ? DX_N_STORE_VECTOR : DX_N_STORE,
                                like.type,
                                like.lanes,
                                {buffer, address, value}});
    dx_close(c, packs ? 2 : 3);
}

/* A short row leaves registers for all that later passes load, such as a norm's weights. */
static bool is_loaded_now(const dx_emitter *e, int load, const bool *needs)
{
    int input = e->group->loads[load].primitive;
    return e->tiling == DX_HELD_SHORT && !e->kernel->waves[input]
               ? dx_varies(e->group, input) && !e->loaded[load]
               : needs[input];
}

/* Left alone, NVRTC and ptxas move some loads down among the arithmetic, and the thread then waits
 * for memory more than once. A branch that is never taken, but needs all that was loaded, keeps the
 * loads above it. */
static void emit_fence(dx_emitter *e, uint32_t loads)
{
    dx_code *c = &e->code;
    /* No stage is negative. A condition that did not change in a loop would be moved out of it. */
    dx_ref never = dx_literal(c, DX_T_I32, -(int64_t)c->nodes.count);
    if (e->pieces > 1) {
        dx_ref low = dx_compute(c, DX_N_BIT_AND, e->base, dx_u32(c, INT32_MAX / 2));
        never = dx_minus(c, never, dx_cast(c, DX_T_I32, low));
    }
    dx_open_if(c, dx_equals(c, DX_NODE(c, DX_N_STAGE, DX_T_I32, DX_NO_REF), never));
    for (int i = 0; i < e->group->load_count; i++) {
        if (!(loads >> i & 1))
            continue;
        dx_code_node like = dx_node_at(c, e->loaded[i]);
        dx_ref workspace = DX_NODE(c, DX_N_WORKSPACE, DX_T_I64, DX_NO_REF);
        dx_ref start = dx_u32(c, i * e->packs * e->width);
        dx_ref sink =
            dx_append(c, (dx_code_node){DX_N_VIEW, like.type, like.lanes, {workspace, start}});
        dx_ref index = dx_open_unrolled(c, (int)like.immediate);
        dx_store_at(c, sink, index, dx_load_at(c, e->loaded[i], index));
        dx_close(c, 1);
    }
    dx_statement(c, DX_N_TRAP);
    dx_close(c, 1);
}

static void emit_loads(dx_emitter *e, const bool *needs)
{
    uint32_t loads = 0;
    for (int i = 0; i < e->group->load_count; i++) {
        if (is_loaded_now(e, i, needs)) {
            emit_load(e, i);
            loads |= 1U << i;
        }
    }
    if (loads && e->needs_fences && e->packs * e->width > 1)
        emit_fence(e, loads);
}

void dx_emit_tile(dx_emitter *e, int pass)
{
    const dx_group *group = e->group;
    bool needs[DX_MAX_PRIMITIVES] = {0};
    dx_ref squares[DX_MAX_LOADS] = {0};
    find_needs(e, pass, needs);
    for (int wave = 0; wave < e->kernel->wave_count; wave++) {
        bool is_due[DX_MAX_PRIMITIVES] = {0};
        for (int i = 0; i < group->primitive_count; i++)
            is_due[i] = needs[i] && e->kernel->waves[i] == wave;
        emit_loads(e, is_due);
        if (e->tiling == DX_TRANSPOSED && !wave)
            emit_staging(e, squares);
        emit_values(e, is_due, squares);
    }
    for (int i = 0; i < group->primitive_count; i++) {
        if (is_folded_in(e, i, pass))
            dx_fold_tile(e, e->values[i], dx_fold_item, i);
        if (is_summarised_in(e, i, pass))
            dx_emit_summary_of_tile(e, dx_summary_in(e, i));
    }
    for (int i = 0; i < group->output_count; i++)
        if (is_stored(e, i, pass))
            emit_store(e, group->load_count + i);
}
