/* Sizes near those that fail, which work together.
 *
 * The pins are fixed one after another, each as near to its own size as those before it allow. So
 * the last has to give way most, and each pin that the broken guard mentions takes a turn at being
 * last. */
#include "query/trial.h"

enum {
    MAX_TURNS = 4,
    MAX_BLAMED = 32,
    MAX_SUGGESTIONS = 4,
    MAX_CANDIDATES = 64,    /* For one pin, beside those before it. */
    MAX_STEPS = 256,        /* Candidates for one suggestion, beyond one for each pin. */
    MAX_RULE_RUNS = 1 << 20 /* For inferring the graph at the candidates: under a second. */
};

typedef struct search {
    dx_trial *trial;
    dx_size_list own, found;
    DX_VEC(uint32_t) order;
    uint32_t
        accepted; /* Up to this place, the pins that are still free may have their own sizes. */
    int direction;
    int64_t steps_left;
    uint64_t last_rule_run; /* 0 if the guards are exact, and nothing needs inferring. */
} search;

static bool works(search *s)
{
    if (!s->last_rule_run)
        return true;
    if (dx_analysis_rule_runs(s->trial->analysis) > s->last_rule_run)
        s->steps_left = 0;
    return s->steps_left > 0 && !dx_try_pins_fully(s->trial).rejected;
}

static bool accepts_own_sizes(search *s, uint32_t first, uint32_t end)
{
    dx_pin *pins = s->trial->pins.items;
    for (const uint32_t *i = s->order.items + first; i < s->order.items + end; i++)
        pins[*i].size = s->own.items[*i];
    bool accepts = !dx_try_pins(s->trial).rejected;
    for (const uint32_t *i = s->order.items + first; i < s->order.items + end; i++)
        pins[*i].size = DX_UNPINNED;
    return accepts;
}

/* The first place from `first` on whose pin must give way. It is most often the last. */
static uint32_t first_to_give_way(search *s, uint32_t first)
{
    uint32_t low = first, high = s->order.count;
    for (uint32_t end = high > first + 1 ? high - 1 : high; low < high;
         end = high - (high - low) / 2)
        if (accepts_own_sizes(s, first, end))
            low = end;
        else
            high = end - 1;
    return low;
}

/* The pins from this place in the order on are free. They stay fixed if it succeeds. */
static bool fix_from(search *s, uint32_t place)
{
    if (place == s->order.count)
        return works(s);
    uint32_t index = s->order.items[place];
    int64_t own = s->own.items[index], *size = &s->trial->pins.items[index].size;
    if (s->accepted < place || !place)
        s->accepted = first_to_give_way(s, place);
    *size = own;
    if (s->steps_left-- > 0 && place < s->accepted && fix_from(s, place + 1))
        return true;
    for (int turn = 0, direction = s->direction; turn < 2; turn++, direction = -direction) {
        int64_t next = own;
        for (int i = 0; i < MAX_CANDIDATES && next != DX_UNPINNED && s->steps_left-- > 0; i++) {
            *size = DX_UNPINNED;
            *size = next = dx_next_size(s->trial, index, next + direction, direction);
            s->accepted = place;
            if (next != DX_UNPINNED && fix_from(s, place + 1))
                return true;
        }
    }
    *size = DX_UNPINNED;
    return false;
}

static void suggest(search *s, int direction)
{
    uint32_t count = s->trial->pins.count, first = s->found.count;
    for (uint32_t i = 0; i < count; i++)
        s->trial->pins.items[i].size = DX_UNPINNED;
    s->direction = direction;
    s->steps_left = MAX_STEPS + 2 * (int64_t)count;
    if (first == MAX_SUGGESTIONS * count || !fix_from(s, 0) ||
        !dx_vec_extend(dx_analysis_context(s->trial->analysis), s->found, first + count))
        return;
    for (uint32_t i = 0; i < count; i++)
        s->found.items[first + i] = s->trial->pins.items[i].size;
    for (uint32_t earlier = 0; earlier < first; earlier += count)
        if (memcmp(s->found.items + earlier, s->found.items + first, count * sizeof(int64_t)) == 0)
            s->found.count = first;
}

typedef struct blame {
    dx_expr symbols[MAX_BLAMED];
    size_t count;
    bool is_suspect;
} blame;

static void look_for_blame(void *user, dx_expr symbol)
{
    blame *b = user;
    for (size_t i = 0; !b->is_suspect && i < b->count; i++)
        b->is_suspect = b->symbols[i] == symbol;
}

/* Puts the suspects last, and returns how many there are. Inference blames no symbol, so then all
 * are. */
static uint32_t order_pins(search *s, dx_expr broken)
{
    dx_trial *trial = s->trial;
    dx_context *ctx = dx_analysis_context(trial->analysis);
    blame b = {0};
    b.count = broken ? dx_expr_symbols(ctx, broken, b.symbols, MAX_BLAMED) : 0;
    uint32_t suspects = 0;
    for (int are_suspects = 0; are_suspects < 2; are_suspects++) {
        for (uint32_t i = 0; i < trial->pins.count; i++) {
            b.is_suspect = !b.count || b.count > MAX_BLAMED;
            dx_visit_symbols(trial->env, trial->pins.items[i].dim, look_for_blame, &b);
            if (b.is_suspect == are_suspects && dx_vec_push(ctx, s->order, i))
                suspects += (uint32_t)are_suspects;
        }
    }
    return suspects;
}

dx_size_list dx_nearest_sizes(dx_trial *trial, dx_rejection rejection, bool is_exact)
{
    dx_context *ctx = dx_analysis_context(trial->analysis);
    search s = {.trial = trial,
                .last_rule_run =
                    is_exact ? 0 : dx_analysis_rule_runs(trial->analysis) + MAX_RULE_RUNS};
    uint32_t count = trial->pins.count, suspects = order_pins(&s, rejection.guard.condition);
    for (uint32_t i = 0; i < count; i++)
        (void)dx_vec_push(ctx, s.own, trial->pins.items[i].size);
    for (uint32_t turn = 0;
         count && (!turn || turn < suspects) && turn < MAX_TURNS && !ctx->out_of_memory; turn++) {
        uint32_t *last = &s.order.items[count - 1],
                 *next = last - (suspects ? suspects - 1 - turn : 0), swapped = *last;
        *last = *next;
        *next = swapped;
        suggest(&s, -1);
        suggest(&s, 1);
        *next = *last;
        *last = swapped;
    }
    for (uint32_t i = 0; i < s.own.count; i++)
        trial->pins.items[i].size = s.own.items[i];
    free(s.own.items);
    free(s.order.items);
    return s.found;
}
