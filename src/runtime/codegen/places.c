/* Where a thread's items lie, in the iteration space and in memory.
 *
 * An index that is out of bounds is clamped or masked, and its item dropped. So no load waits for a
 * branch, and all loads of a tile are in flight together. */
#include "runtime/codegen/emitter.h"

dx_ref dx_size_as(dx_emitter *e, dx_scalar type, dx_expr size)
{
    dx_code *c = &e->code;
    if (dx_is_small(size))
        return dx_literal(c, type, dx_small_value(size));
    for (uint32_t i = 0; i < e->kernel->arguments.count; i++)
        if (e->kernel->arguments.items[i] == size)
            return dx_cast(c, type,
                           dx_append(c, (dx_code_node){DX_N_ARGUMENT, DX_T_I64, .immediate = i}));
    e->lacks_argument = true;
    return DX_NO_REF;
}

dx_ref dx_size_as_index(dx_emitter *e, dx_expr size)
{
    return dx_size_as(e, e->code.index_type, size);
}

int dx_rows_per_thread(const dx_emitter *e)
{
    return e->tiling == DX_COLUMNS ? e->width : 1;
}

bool dx_packs_columns(const dx_emitter *e)
{
    return e->is_vector && e->tiling != DX_COLUMNS;
}

static dx_item unplaced_item(dx_emitter *e, dx_ref pack, dx_ref lane)
{
    dx_code *c = &e->code;
    return (dx_item){.pack = pack,
                     .lane = lane,
                     .index = dx_times_plus(c, pack, dx_u32(c, e->width), lane),
                     .row_index = e->tiling == DX_COLUMNS ? lane : dx_u32(c, 0),
                     .is_inside = dx_literal(c, DX_T_BOOL, true)};
}

/* `wanted` is the item's index on an axis, or with `is_packed` that of its pack. */
static dx_ref clamped(dx_emitter *e, dx_item *item, dx_ref wanted, dx_ref extent, bool is_packed)
{
    dx_code *c = &e->code;
    if (!e->is_whole) {
        item->is_inside = dx_both(c, item->is_inside, dx_below(c, wanted, extent));
        wanted = dx_compute(c, DX_F_MIN, wanted,
                            dx_minus(c, extent, dx_u32(c, is_packed ? e->width : 1)));
    }
    return is_packed ? dx_plus(c, wanted, item->lane) : wanted;
}

/* A transposed block is a square, and its threads go along the lines of that. */
static void find_in_square(dx_emitter *e, const dx_item *item, dx_ref *line, dx_ref *along)
{
    dx_code *c = &e->code;
    int side = dx_square_side(e->kernel);
    dx_ref number = dx_times_plus(c, e->is_vector ? item->pack : item->index, e->team, e->thread);
    number = dx_times(c, number, dx_u32(c, e->is_vector ? e->width : 1));
    *line = dx_compute(c, DX_F_DIV, number, dx_u32(c, side));
    *along = dx_compute(c, DX_N_BIT_AND, number, dx_u32(c, side - 1));
}

static dx_item item_in_square(dx_emitter *e, dx_item item, int line_axis, int lane_axis)
{
    dx_code *c = &e->code;
    const dx_ref *origin = e->origin.coordinates;
    dx_ref line, along;
    find_in_square(e, &item, &line, &along);
    item.place = e->origin;
    item.place.coordinates[line_axis] =
        clamped(e, &item, dx_plus(c, origin[line_axis], line),
                dx_size_as_index(e, e->group->extents[line_axis]), false);
    item.place.coordinates[lane_axis] =
        clamped(e, &item, dx_plus(c, origin[lane_axis], along),
                dx_size_as_index(e, e->group->extents[lane_axis]), e->is_vector);
    return item;
}

dx_item dx_crossed_item_at(dx_emitter *e, dx_ref pack, dx_ref lane)
{
    return item_in_square(e, unplaced_item(e, pack, lane), e->group->rank - 1,
                          e->kernel->cross_axis);
}

dx_ref dx_staged_index(dx_emitter *e, const dx_item *item, bool is_crossed, dx_dtype dtype)
{
    dx_code *c = &e->code;
    dx_ref line, along, pitch = dx_u32(c, dx_square_pitch(e->kernel, dtype));
    find_in_square(e, item, &line, &along);
    along = e->is_vector ? dx_plus(c, along, item->lane) : along;
    return is_crossed ? dx_times_plus(c, line, pitch, along) : dx_times_plus(c, along, pitch, line);
}

static bool has_constant_steps(const dx_emitter *e)
{
    return !e->is_vector && (e->tiling == DX_HELD_LONG || e->tiling == DX_STREAMED);
}

/* Each warp takes a stretch of the row, whatever the size of the team. */
static dx_ref first_column(dx_emitter *e)
{
    dx_code *c = &e->code;
    dx_ref lane = dx_compute(c, DX_N_BIT_AND, e->member, dx_u32(c, DX_WARP - 1));
    dx_ref items = dx_u32(c, e->packs * e->width);
    return dx_plus(c, e->base, dx_times_plus(c, dx_minus(c, e->member, lane), items, lane));
}

static dx_item stepped_item(dx_emitter *e, dx_item item)
{
    dx_code *c = &e->code;
    dx_ref first = first_column(e), step = dx_times(c, item.index, dx_u32(c, DX_WARP));
    dx_ref left = dx_minus(c, e->columns, dx_compute(c, DX_F_MIN, first, e->columns));
    dx_ref most = dx_u32(c, DX_WARP * e->packs * e->width);
    item.place.column = clamped(e, &item, dx_plus(c, first, step), e->columns, false);
    item.is_inside = dx_below(c, step, dx_cast(c, DX_T_U32, dx_compute(c, DX_F_MIN, left, most)));
    return item;
}

dx_ref dx_unclamped_address_of(dx_emitter *e, const dx_access *access, const dx_item *item)
{
    dx_code *c = &e->code;
    if (!has_constant_steps(e) || e->group->reduced_rank > 1 || dx_indices_in(e->group, access) ||
        access->strides[e->group->rank - 1] != DX_ONE)
        return DX_NO_REF;
    dx_place first = {item->place.row, first_column(e)};
    dx_ref start = dx_cast(c, DX_T_U64, dx_address_of(e, access, &first));
    return dx_times_plus(c, item->index, dx_u32(c, DX_WARP), start);
}

dx_item dx_item_at(dx_emitter *e, dx_ref pack, dx_ref lane)
{
    dx_code *c = &e->code;
    dx_item item = unplaced_item(e, pack, lane);
    if (e->tiling == DX_TRANSPOSED)
        return item_in_square(e, item, e->kernel->cross_axis, e->group->rank - 1);
    item.place.row = e->row ? dx_load_at(c, e->row, item.row_index) : DX_NO_REF;
    if (has_constant_steps(e))
        return stepped_item(e, item);
    dx_ref turn = e->tiling == DX_COLUMNS || e->is_vector ? pack : item.index;
    dx_ref wanted = dx_times_plus(c, dx_times_plus(c, turn, e->team, e->member),
                                  dx_u32(c, dx_packs_columns(e) ? e->width : 1), e->base);
    item.place.column = clamped(e, &item, wanted, e->columns, dx_packs_columns(e));
    return item;
}

/* The compiler divides by a constant without being told how. */
static dx_ref quotient_on(dx_emitter *e, const dx_place *place, int axis)
{
    dx_code *c = &e->code;
    dx_divisor divisor = dx_divisor_of(e->kernel, axis);
    dx_ref dividend = axis < e->kernel->row_rank ? place->row : place->column;
    if (!divisor.reciprocal)
        return dx_compute(c, DX_F_DIV, dividend, dx_size_as_index(e, divisor.value));
    return DX_NODE(c, DX_N_QUOTIENT, c->index_type, dividend, dx_size_as_index(e, divisor.value),
                   dx_size_as(e, DX_T_U64, divisor.reciprocal));
}

dx_ref dx_address_of(dx_emitter *e, const dx_access *access, const dx_place *place)
{
    dx_ref address = dx_size_as_index(e, access->offset);
    for (int axis = 0; axis < e->group->rank; axis++) {
        bool is_known = place->coordinates[axis];
        dx_expr weight = is_known ? access->strides[axis] : dx_weight_of(e->kernel, access, axis);
        if (weight == DX_ZERO)
            continue;
        dx_ref factor = is_known ? place->coordinates[axis] : quotient_on(e, place, axis);
        address = dx_times_plus(&e->code, factor, dx_size_as_index(e, weight), address);
    }
    return address;
}

/* Within a row, the lanes of a pack are a stride apart, and need no divisions of their own. */
dx_ref dx_lane_address_of(dx_emitter *e, const dx_access *access, const dx_item *item)
{
    dx_code *c = &e->code;
    if (!item->pack || !e->is_vector || e->tiling == DX_RAGGED || e->tiling == DX_TRANSPOSED)
        return dx_address_of(e, access, &item->place);
    dx_item first = dx_item_at(e, item->pack, dx_u32(c, 0));
    int axis = (e->tiling == DX_COLUMNS ? e->kernel->row_rank : e->group->rank) - 1;
    dx_ref start = dx_address_of(e, access, &first.place);
    return dx_times_plus(c, item->lane, dx_size_as_index(e, access->strides[axis]), start);
}
