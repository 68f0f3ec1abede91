/* Texts with the same skeleton are a run if they are all the combinations of their parts. */
#include "report/likeness.h"

#include "base/names.h"
#include "base/text.h"

#include <ctype.h>

enum {
    MIN_RUN = 3,
    MAX_DIGITS = 9,
    MAX_LISTED = 8 /* Parts between braces, unless they count evenly. */
};

typedef enum freedom {
    WORDS_AND_NUMBERS,
    NUMBERS,
    NUMBERS_IN_NAMES
} freedom;

typedef struct member {
    dx_like *like;
    const char *at; /* Its next part. */
    struct member *next;
} member;

typedef struct collapser {
    dx_arena *arena;
    freedom freedom;
    dx_text text;
} collapser;

/* A part is a number, a word or one other byte. */
static size_t part_length(const char *at)
{
    size_t length = strspn(at, "0123456789");
    if (length)
        return length;
    while (isalpha((unsigned char)at[length]))
        length++;
    return length ? length : 1;
}

static bool may_vary(const collapser *c, const char *text, const char *at)
{
    if (!isdigit((unsigned char)*at))
        return c->freedom == WORDS_AND_NUMBERS && isalpha((unsigned char)*at);
    return c->freedom != NUMBERS_IN_NAMES ||
           (at > text && (isalpha((unsigned char)at[-1]) || at[-1] == '_'));
}

static void put_skeleton(collapser *c, dx_like like)
{
    dx_text_clear(&c->text);
    dx_text_format(&c->text, "%s\n", like.kind);
    for (const char *at = like.text; *at; at += part_length(at))
        if (may_vary(c, like.text, at))
            dx_text_put(&c->text, isdigit((unsigned char)*at) ? "\1" : "\2");
        else
            dx_text_append(&c->text, at, part_length(at));
}

/* The difference between neighbours, if they are numbers that rise evenly; otherwise 0. */
static long step_of(const dx_names *parts)
{
    long step = 0, previous = 0;
    for (uint32_t i = 0; i < parts->all.count; i++) {
        const dx_name *part = parts->all.items[i];
        long number = strtol(part->text, NULL, 10);
        step = i == 1 ? number - previous : step;
        if (!isdigit((unsigned char)*part->text) || part->length > MAX_DIGITS ||
            (*part->text == '0' && part->length > 1) || (i && number - previous != step))
            return 0;
        previous = number;
    }
    return step > 0 ? step : 0;
}

/* False if they are too many to read. */
static bool put_choice(dx_text *out, const dx_names *parts)
{
    uint32_t count = parts->all.count;
    long step = count >= MIN_RUN ? step_of(parts) : 0;
    dx_text_put(out, count > 1 ? "{" : "");
    if (step)
        dx_text_format(out, "%s..%s", parts->all.items[0]->text, parts->all.items[count - 1]->text);
    if (step > 1)
        dx_text_format(out, "..%ld", step);
    for (uint32_t i = 0; i < count && !step; i++)
        dx_text_format(out, "%s%s", i ? "," : "", parts->all.items[i]->text);
    dx_text_put(out, count > 1 ? "}" : "");
    return step || count <= MAX_LISTED;
}

/* The members' texts all differ, so they are all the combinations if they are as many. */
static void collapse_run(collapser *c, member *first)
{
    uint64_t count = 0, combinations = 1;
    for (member *m = first; m; m = m->next)
        count++;
    bool has_numbers = false, is_run = count >= MIN_RUN;
    dx_text_clear(&c->text);
    while (is_run && *first->at) {
        dx_names parts = {0};
        bool is_number = isdigit((unsigned char)*first->at);
        for (member *m = first; m && *m->at; m = m->next) {
            dx_names_intern(&parts, c->arena, m->at, part_length(m->at));
            m->at += part_length(m->at);
        }
        combinations *= parts.all.count;
        has_numbers |= is_number && parts.all.count > 1;
        is_run = put_choice(&c->text, &parts) && combinations <= count;
        dx_names_free(&parts);
    }
    const char *pattern =
        is_run && has_numbers && combinations == count
            ? dx_arena_string(c->arena, dx_text_view(&c->text), c->text.bytes.count)
            : NULL;
    for (member *m = first; pattern && m; m = m->next)
        m->like->text = m == first ? pattern : NULL;
}

static void collapse(collapser *c, dx_like_list list)
{
    dx_names skeletons = {0}, texts = {0};
    for (uint32_t i = list.count; i-- > 0;) {
        dx_like *like = &list.items[i];
        uint32_t seen = texts.all.count;
        if (!like->text || strpbrk(like->text, "{}") ||
            !dx_names_intern(&texts, c->arena, like->text, strlen(like->text)) ||
            texts.all.count == seen)
            continue;
        put_skeleton(c, *like);
        dx_name *skeleton =
            dx_names_intern(&skeletons, c->arena, dx_text_view(&c->text), c->text.bytes.count);
        member *m =
            skeleton
                ? dx_arena_copy(c->arena, &(member){like, like->text, skeleton->meaning}, sizeof *m)
                : NULL;
        if (m)
            skeleton->meaning = m;
    }
    for (uint32_t i = 0; i < skeletons.all.count && !c->text.ctx->out_of_memory; i++)
        collapse_run(c, skeletons.all.items[i]->meaning);
    dx_names_free(&skeletons);
    dx_names_free(&texts);
}

void dx_collapse(dx_arena *arena, dx_like_list list, bool are_conditions)
{
    collapser c = {arena, WORDS_AND_NUMBERS, {.ctx = arena->ctx}};
    if (!are_conditions)
        collapse(&c, list);
    c.freedom = are_conditions ? NUMBERS_IN_NAMES : NUMBERS;
    collapse(&c, list);
    dx_text_free(&c.text);
}
