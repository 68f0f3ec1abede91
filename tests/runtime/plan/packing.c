#include "runtime/plan/packing.h"
#include "support/testing.h"

#include <stdlib.h>

enum {
    MOST = 40,
    CROWD = 4000 /* With this many live at once, the search is beyond its budget. */
};

/* Each takes the first slot that is free. */
static void draw_extents(dx_extent *extents, uint32_t count)
{
    uint32_t free_from[MOST] = {0}, stage = 0;
    for (dx_extent *e = extents; e < extents + count; e++) {
        stage += (uint32_t)random_between(0, 1);
        *e = (dx_extent){stage, random_between(0, 7) ? stage + (uint32_t)random_between(0, 6) : 100,
                         .goes_low = !random_between(0, 9),
                         .bytes = random_between(0, 9) << random_between(0, 8),
                         .alignment = INT64_C(1) << random_between(0, 4)};
        while (free_from[e->slot] > stage)
            e->slot++;
        free_from[e->slot] = e->last + 1;
    }
}

static bool are_apart(const dx_extent *extents, uint32_t count, int64_t size)
{
    bool is_sound = true;
    for (const dx_extent *e = extents; e < extents + count; e++) {
        is_sound &= e->offset >= 0 && e->offset % e->alignment == 0 && e->offset + e->bytes <= size;
        for (const dx_extent *o = extents; o < e && e->bytes; o++)
            is_sound &= !o->bytes || o->last < e->first || o->offset + o->bytes <= e->offset ||
                        e->offset + e->bytes <= o->offset;
    }
    return is_sound;
}

START_TEST(what_is_live_together_shares_no_byte)
{
    seed_random(11);
    for (int round = 0; round < rounds(400); round++) {
        dx_extent extents[MOST];
        uint32_t count = (uint32_t)random_between(0, MOST);
        draw_extents(extents, count);
        ck_assert_msg(are_apart(extents, count, dx_pack(ctx, extents, count)), "round %d", round);
    }
}
END_TEST

START_TEST(a_crowd_keeps_its_slots)
{
    static dx_extent extents[CROWD];
    for (uint32_t i = 0; i < CROWD; i++)
        extents[i] = (dx_extent){i, CROWD + i, i, .bytes = 4, .alignment = 4};
    ck_assert_int_eq(dx_pack(ctx, extents, CROWD), INT64_C(4) * CROWD);
    ck_assert(are_apart(extents, CROWD, INT64_C(4) * CROWD));
}
END_TEST

START_TEST(refuses_sizes_that_would_overflow)
{
    ck_assert_int_eq(dx_pack(ctx, &(dx_extent){.bytes = INT64_MAX, .alignment = 1}, 1), -1);
    ck_assert_int_eq(dx_context_status(ctx), DX_ERROR_LIMIT);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, what_is_live_together_shares_no_byte);
    tcase_add_test(tests, a_crowd_keeps_its_slots);
    tcase_add_test(tests, refuses_sizes_that_would_overflow);
}
