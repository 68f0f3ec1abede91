/* Combining the parts of a reduction that a team's threads hold.
 *
 * All of them fold the same parts in the same order, or in pairs, and so get the same bits. */
#include "runtime/codegen/emitter.h"

enum {
    WARP_BITS = 5
};

/* Folds over the bits of a thread's number from `from` up to `to`, which is at most `most`. */
static void fold_in_warp(dx_emitter *e, int reduction, dx_ref from, dx_ref to, int most)
{
    dx_code *c = &e->code;
    dx_ref parts = e->values[reduction];
    int lanes = dx_rows_per_thread(e);
    dx_function function = e->group->primitives[reduction].function;
    bool is_idempotent = function == DX_F_MIN || function == DX_F_MAX;
    dx_ref bits = dx_minus(c, to, from), always = dx_literal(c, DX_T_BOOL, true);
    for (int bit = 1; bit < most; bit *= 2) {
        /* With a mask of 0, a thread gets its own part. One shuffle costs less than a branch. */
        dx_ref mask = dx_compute(c, DX_N_BIT_AND, bits, dx_u32(c, bit));
        dx_ref counts = dx_cast(c, DX_T_BOOL, mask);
        dx_open_if(c, lanes > 1 ? counts : always);
        dx_ref lane = dx_open_unrolled(c, lanes), own = dx_load_at(c, parts, lane);
        dx_ref other = DX_NODE(c, DX_N_SHUFFLE, dx_node_at(c, own).type, own,
                               is_idempotent ? mask : dx_u32(c, bit));
        dx_ref folded = dx_fold_pair(e, reduction, own, other);
        dx_store_at(c, parts, lane, dx_where(c, is_idempotent ? always : counts, folded, own));
        dx_close(c, 2);
    }
}

static dx_ref exchange_for(dx_emitter *e, int reduction, int start)
{
    dx_code *c = &e->code;
    return DX_NODE(c, DX_N_VIEW, dx_node_at(c, e->values[reduction]).type, e->exchange,
                   dx_u32(c, start));
}

/* Each warp leaves its part in shared memory, and then shuffles the parts of its team's warps.
 * Every reduction has slots of its own, which saves a second barrier. */
static void fold_warps(dx_emitter *e, int reduction, int number)
{
    dx_code *c = &e->code;
    int most = e->geometry->max_block / DX_WARP;
    dx_ref five = dx_u32(c, WARP_BITS), warps = dx_compute(c, DX_N_SHIFT_RIGHT, e->to, five);
    dx_open_if(c, dx_below(c, dx_u32(c, DX_WARP), e->to));
    dx_ref slots = exchange_for(e, reduction, number * most);
    dx_ref warp = dx_compute(c, DX_N_SHIFT_RIGHT, e->thread, five);
    dx_ref lane = dx_compute(c, DX_N_BIT_AND, e->thread, dx_u32(c, DX_WARP - 1));
    dx_open_if(c, dx_equals(c, lane, dx_u32(c, 0)));
    dx_store_at(c, slots, warp, dx_get(c, e->values[reduction]));
    dx_close(c, 1);
    dx_statement(c, DX_N_BARRIER);
    dx_ref first = dx_compute(c, DX_N_BIT_AND, warp, dx_minus(c, dx_u32(c, 0), warps));
    dx_ref which = dx_compute(c, DX_N_BIT_AND, e->thread, dx_minus(c, warps, dx_u32(c, 1)));
    dx_set(c, e->values[reduction], dx_load_at(c, slots, dx_plus(c, first, which)));
    fold_in_warp(e, reduction, dx_u32(c, 1), warps, most);
    dx_close(c, 1);
}

/* Opens a loop over the thread's rows, and gives the slot that a thread has for that row. */
static dx_ref open_slots(dx_emitter *e, dx_ref thread, dx_ref *lane)
{
    dx_code *c = &e->code;
    *lane = dx_open_unrolled(c, dx_rows_per_thread(e));
    return dx_times_plus(c, *lane, dx_u32(c, e->geometry->max_block), thread);
}

/* Every thread leaves its part in shared memory, and reads those of its team. */
static void fold_in_memory(dx_emitter *e, int reduction, dx_ref from)
{
    dx_code *c = &e->code;
    dx_ref parts = e->values[reduction], slots = exchange_for(e, reduction, 0), lane;
    dx_ref slot = open_slots(e, e->thread, &lane);
    dx_store_at(c, slots, slot, dx_load_at(c, parts, lane));
    dx_close(c, 1);
    dx_statement(c, DX_N_BARRIER);
    dx_ref bits = dx_minus(c, dx_compute(c, DX_F_MAX, from, e->to), from);
    dx_ref lowest = dx_minus(c, e->thread, dx_compute(c, DX_N_BIT_AND, e->thread, bits));
    slot = open_slots(e, lowest, &lane);
    dx_store_at(c, parts, lane, dx_load_at(c, slots, slot));
    dx_close(c, 1);
    dx_ref other = dx_plus(c, lowest, DX_NODE(c, DX_N_LOOP, DX_T_U32, from, e->to, from));
    slot = open_slots(e, other, &lane);
    dx_ref own = dx_load_at(c, parts, lane);
    dx_store_at(c, parts, lane, dx_fold_pair(e, reduction, own, dx_load_at(c, slots, slot)));
    dx_close(c, 2);
    dx_statement(c, DX_N_BARRIER);
}

/* A barrier under a condition is legal if all threads agree, but slow to compile for a CPU. */
void dx_fold_team(dx_emitter *e, int reduction, int number)
{
    dx_code *c = &e->code;
    if (!e->has_shuffles) {
        fold_in_memory(e, reduction, e->from);
        return;
    }
    fold_in_warp(e, reduction, e->from, e->to, DX_WARP);
    if (e->tiling != DX_COLUMNS) {
        fold_warps(e, reduction, number);
        return;
    }
    dx_ref from = dx_compute(c, DX_F_MAX, e->from, dx_u32(c, DX_WARP));
    dx_open_if(c, dx_below(c, from, e->to));
    fold_in_memory(e, reduction, from);
    dx_close(c, 1);
}
