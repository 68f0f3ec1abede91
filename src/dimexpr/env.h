/* Inside an environment: what is known of each node, what is cached, and how to undo both. */
#ifndef DX_DIMEXPR_ENV_H
#define DX_DIMEXPR_ENV_H

#include "dimexpr/interval.h"
#include "dimexpr/polynomial.h"
#include "dimexpr/witness.h"

typedef struct dx_knowledge {
    dx_interval bounds;  /* Of a primitive (see dx_affine). */
    dx_expr replacement; /* Of an atom: what it equals. Of a condition: its truth. */
    dx_expr remainder;   /* Of n // c: the constant n % c. */
    uint32_t watch;      /* Of an atom: the latest fact that mentions it. */
    uint32_t birth;      /* Of a symbol: see dx_introduce. */
    bool frozen;         /* A quotient that its numerator is written in: it acts as a symbol. */
} dx_knowledge;

/* A link in an atom's list of facts. */
typedef struct dx_watch {
    dx_expr fact; /* A condition, or an atom that has a replacement. */
    uint32_t previous;
} dx_watch;

/* A cached result holds while its stamp is not older than the last fact on its symbols. */
typedef struct dx_slot {
    dx_interval interval;
    int64_t bound, bound_goal;
    uint32_t interval_stamp, bound_stamp, simplified_stamp;
    dx_expr simplified;
    uint32_t knowledge;
} dx_slot;

typedef struct dx_undo {
    dx_expr e;
    uint32_t knowledge;
} dx_undo;

typedef struct dx_checkpoint {
    uint32_t trail, knowledge, watches;
} dx_checkpoint;

/* The layers of a model repeat each other's arithmetic, so recent results are kept. */
typedef enum dx_operation {
    DX_NO_OPERATION,
    DX_SUM_OF,
    DX_DIFFERENCE_OF,
    DX_PRODUCT_OF,
    DX_TWINS_OF,
    DX_PRIMITIVE_OF,
    DX_QUOTIENT_OF, /* From here on a result depends on the facts. */
    DX_ZERO_TEST_OF,
    DX_SIGN_TEST_OF,
    DX_PRESENTATION_OF
} dx_operation;

typedef struct dx_computed {
    dx_expr a, b, result;
    dx_operation operation;
    uint32_t clock; /* 0 if it does not matter. */
} dx_computed;

struct dx_env {
    dx_env_head head;
    DX_VEC(dx_slot) slots;          /* By node. */
    DX_VEC(dx_knowledge) knowledge; /* Entry 0 knows nothing. */
    DX_VEC(dx_watch) watches;       /* Entry 0 ends every list. */
    DX_VEC(dx_undo) trail;
    DX_VEC(dx_checkpoint) checkpoints;
    uint32_t clock, births;
    uint32_t changed_at[64]; /* By the bits of dx_node.symbols. */
    uint64_t exact_symbols;  /* Those of the quotients whose remainder is known. */
    int depth;               /* Of dx_simplify's recursion. */
    dx_slot spare_slot;      /* These two take the writes once memory has run out. */
    dx_knowledge spare_knowledge;
    dx_witnesses witnesses;
    dx_computed computed[256];
};

/* Pointers from these four are valid only until the next call into the algebra. */

static inline const dx_slot *dx_slot_of(const dx_env *env, dx_expr e)
{
    static const dx_slot empty;
    return e >> 1 < env->slots.count ? &env->slots.items[e >> 1] : &empty;
}

static inline const dx_knowledge *dx_known(const dx_env *env, dx_expr e)
{
    return &env->knowledge.items[dx_is_small(e) ? 0 : dx_slot_of(env, e)->knowledge];
}

dx_slot *dx_edit_slot(dx_env *env, dx_expr e);
dx_knowledge *dx_learn(dx_env *env, dx_expr e);

static inline bool dx_is_current(const dx_env *env, uint64_t symbols, uint32_t stamp)
{
    if (stamp == env->clock)
        return true;
    for (; symbols && stamp; symbols &= symbols - 1)
        if (env->changed_at[__builtin_ctzll(symbols)] > stamp)
            return false;
    return stamp != 0;
}

/* compute(env, a, b), unless that is remembered. */
static inline dx_expr dx_recall(dx_env *env, dx_operation operation, dx_expr a, dx_expr b,
                                dx_expr (*compute)(dx_env *env, dx_expr a, dx_expr b))
{
    uint32_t clock = operation < DX_QUOTIENT_OF ? 0 : env->clock;
    dx_computed *entry = &env->computed[((a + operation) * 0x9e3779b1U + b * 0x85ebca6bU) >> 24];
    if (entry->a == a && entry->b == b && entry->operation == operation && entry->clock == clock) {
        env->head.store->work++;
        return entry->result;
    }
    dx_expr result = compute(env, a, b);
    if (result) /* A failure must leave its message each time. */
        *entry = (dx_computed){a, b, result, operation, clock};
    return result;
}

/* Outdates what is cached about these symbols. */
void dx_touch(dx_env *env, uint64_t symbols);

/* The kind of an atom as the constructors see it. */
static inline dx_expr_kind dx_open_kind(const dx_env *env, dx_expr atom)
{
    dx_expr_kind kind = dx_kind(env, atom);
    return kind == DX_EXPR_FLOOR_DIV && dx_known(env, atom)->frozen ? DX_EXPR_SYMBOL : kind;
}

dx_expr dx_extremum(dx_env *env, dx_expr_kind kind, const dx_expr *operands, int count);
dx_expr dx_junction(dx_env *env, dx_expr_kind kind, const dx_expr *operands, int count);

/* For (min or max(c, a) + k) // divisor with constants c and k: the quotients for c and for a. */
bool dx_divide_clamp(dx_env *env, dx_expr numerator, dx_expr divisor, dx_expr_kind kind,
                     dx_expr parts[2]);

/* dx_select between two conditions. */
dx_expr dx_select_condition(dx_env *env, dx_expr condition, dx_expr then, dx_expr otherwise);

/* A plainer way to say e == 0 for a sum of two terms, or DX_NO_EXPR. */
dx_expr dx_equate_terms(dx_env *env, dx_expr e);

/* Builds `e` again from what `map` makes of its operands. */
typedef dx_expr dx_map_fn(dx_env *env, dx_expr e, void *user);
dx_expr dx_rebuild(dx_env *env, dx_expr e, dx_map_fn *map, void *user);

/* `e` from its simplified operands, whatever is known of `e` itself. */
dx_expr dx_simplify_operands(dx_env *env, dx_expr e);

#endif
