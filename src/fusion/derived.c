/* Loops whose coordinates follow from other loops', or from a tensor of indices. */
#include "fusion/space.h"

int dx_derive_loop(dx_space *space, dx_derived_loop loop)
{
    loop.source = dx_expand_layout(space, loop.source);
    for (int i = 0; i < space->derived_count; i++) {
        const dx_derived_loop *other = &space->derived[i];
        dx_layout source = dx_expand_layout(space, other->source);
        if (other->kind == loop.kind && other->extent == loop.extent &&
            other->start == loop.start && other->step == loop.step &&
            other->member == loop.member && other->wraps == loop.wraps &&
            source.count == loop.source.count &&
            memcmp(source.loop, loop.source.loop, source.count) == 0)
            return DX_FIRST_DERIVED + i;
    }
    if (space->derived_count == DX_MAX_INDICES) {
        space->problem = DX_BECAUSE("would give the group too many indices to compute");
        return -1;
    }
    space->derived[space->derived_count] = loop;
    return DX_FIRST_DERIVED + space->derived_count++;
}

dx_expr dx_loop_extent(const dx_space *space, int loop)
{
    return loop < DX_FIRST_DERIVED ? space->loops[loop].extent
                                   : space->derived[loop - DX_FIRST_DERIVED].extent;
}

bool dx_is_plain(const dx_space *space, dx_layout layout)
{
    return !layout.guard && !(dx_loop_set(space, layout) >> DX_FIRST_DERIVED);
}

/* A derived loop's source has only earlier ones, so one sweep from the last finds them all. */
uint64_t dx_loops_behind(const dx_space *space, dx_layout layout)
{
    uint64_t set = dx_loop_set(space, layout) | (uint64_t)layout.guard << DX_FIRST_DERIVED;
    for (int i = space->derived_count; i-- > 0;)
        if (set >> (DX_FIRST_DERIVED + i) & 1)
            set |= dx_loop_set(space, space->derived[i].source) |
                   (uint64_t)space->derived[i].source.guard << DX_FIRST_DERIVED;
    return set & ((UINT64_C(1) << DX_FIRST_DERIVED) - 1);
}
