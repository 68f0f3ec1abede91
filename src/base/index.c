#include "base/index.h"

#include <stdlib.h>
#include <string.h>

bool dx_index_grow(dx_context *ctx, dx_index *index, size_t items)
{
    size_t size = 64;
    while (size <= 2 * items)
        size *= 2;
    if (size > INT32_MAX) {
        dx_fail_memory(ctx);
        return false;
    }
    dx_bucket *buckets = dx_alloc_zeroed(ctx, size, sizeof *buckets);
    if (!buckets)
        return false;

    for (size_t i = 0; index->buckets && i <= index->mask; i++) {
        if (!index->buckets[i].id)
            continue;
        size_t at = index->buckets[i].hash & (size - 1);
        while (buckets[at].id)
            at = (at + 1) & (size - 1);
        buckets[at] = index->buckets[i];
    }
    free(index->buckets);
    index->buckets = buckets;
    index->mask = (uint32_t)(size - 1);
    return true;
}

uint64_t dx_hash_bytes(const void *bytes, size_t length)
{
    const unsigned char *at = bytes;
    uint64_t hash = length, word = 0;
    if (length < sizeof word) {
        for (size_t i = 0; i < length; i++)
            word = word << 8 | at[i];
        return dx_hash_mix(dx_hash_mix(hash, word << 8), 0);
    }
    const unsigned char *last = at + length - sizeof word;
    for (; at < last; at += sizeof word) {
        memcpy(&word, at, sizeof word);
        hash = dx_hash_mix(hash, word);
    }
    memcpy(&word, last, sizeof word);
    return dx_hash_mix(dx_hash_mix(hash, word), 0);
}
