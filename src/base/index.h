/* The open-addressing table under the string and expression interners, which are the two hottest
 * lookups. It maps hashes to non-zero ids; the owner keeps the items and compares them. */
#ifndef DX_BASE_INDEX_H
#define DX_BASE_INDEX_H

#include "base/context.h"

typedef struct dx_bucket {
    uint32_t hash, id;
} dx_bucket;

typedef struct dx_index {
    dx_bucket *buckets;
    uint32_t mask, count;
} dx_index;

bool dx_index_grow(dx_context *ctx, dx_index *index, size_t items);

/* Makes room for `more` items. Call it before a probe that may end in an insertion. */
static inline bool dx_index_reserve(dx_context *ctx, dx_index *index, size_t more)
{
    size_t items = index->count + more;
    return 2 * items <= index->mask || dx_index_grow(ctx, index, items);
}

/* The next bucket after `previous` (NULL to start) that has this hash or is empty. */
static inline dx_bucket *dx_index_probe(const dx_index *index, uint32_t hash,
                                        const dx_bucket *previous)
{
    uint32_t at = previous ? (uint32_t)(previous - index->buckets) + 1 : hash;
    for (;; at++) {
        dx_bucket *bucket = &index->buckets[at & index->mask];
        if (!bucket->id || bucket->hash == hash)
            return bucket;
    }
}

static inline void dx_index_insert(dx_index *index, dx_bucket *empty, uint32_t hash, uint32_t id)
{
    *empty = (dx_bucket){hash, id};
    index->count++;
}

static inline uint64_t dx_hash_mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ (hash >> 32);
}

uint64_t dx_hash_bytes(const void *bytes, size_t length);

#endif
