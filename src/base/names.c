#include "base/names.h"

static uint64_t word_at(const char *text)
{
    uint64_t word;
    memcpy(&word, text, sizeof word);
    return word;
}

/* Exporters' names are long, so this takes two words at a time. Unlike dx_hash_bytes, it orders
 * nothing that users see. */
static inline uint32_t hash_of(const char *text, size_t length)
{
    if (length < 16)
        return (uint32_t)dx_hash_bytes(text, length);
    uint64_t even = length, odd = 0;
    const char *last = text + length - 16;
    for (; text < last; text += 16) {
        even = dx_hash_mix(even, word_at(text));
        odd = dx_hash_mix(odd, word_at(text + 8));
    }
    return (uint32_t)dx_hash_mix(dx_hash_mix(even, word_at(last)),
                                 dx_hash_mix(odd, word_at(last + 8)) << 1);
}

static inline dx_bucket *locate(const dx_names *names, uint32_t hash, const char *text,
                                size_t length)
{
    dx_bucket *bucket = NULL;
    while ((bucket = dx_index_probe(&names->index, hash, bucket))->id) {
        const dx_name *name = names->all.items[bucket->id - 1];
        if (name->length == length && memcmp(name->text, text, length) == 0)
            break;
    }
    return bucket;
}

dx_name *dx_names_intern(dx_names *names, dx_arena *arena, const char *text, size_t length)
{
    if (!dx_index_reserve(arena->ctx, &names->index, 1))
        return NULL;
    uint32_t hash = hash_of(text, length);
    dx_bucket *bucket = locate(names, hash, text, length);
    if (bucket->id)
        return names->all.items[bucket->id - 1];

    dx_name *name = dx_arena_alloc(arena, offsetof(dx_name, text) + length + 1);
    if (!name || !dx_vec_push(arena->ctx, names->all, name))
        return NULL;
    name->meaning = NULL;
    name->length = (uint32_t)length;
    memcpy(name->text, text, length);
    name->text[length] = '\0';
    dx_index_insert(&names->index, bucket, hash, names->all.count);
    return name;
}

void *dx_names_meaning(const dx_names *names, const char *text)
{
    if (!names->all.count)
        return NULL;
    size_t length = strlen(text);
    const dx_bucket *bucket = locate(names, hash_of(text, length), text, length);
    return bucket->id ? names->all.items[bucket->id - 1]->meaning : NULL;
}

void dx_names_free(dx_names *names)
{
    free(names->index.buckets);
    free(names->all.items);
}
