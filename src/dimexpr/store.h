/* How expressions are represented: handles, the hash-consed nodes behind them, and views. */
#ifndef DX_DIMEXPR_STORE_H
#define DX_DIMEXPR_STORE_H

#include "base/names.h"
#include "dimexpr/algebra.h"

enum {
    DX_MAX_DEPTH = 48,     /* Bounds every recursion over an expression. */
    DX_MAX_SIZE = 1 << 14, /* Nodes when written out as a tree: bounds every traversal. */
    DX_MAX_OPERANDS = 32,  /* Of a product, min, max, broadcast, and, or. */
    DX_MAX_EXPANSION = 256 /* A product of sums with more terms stays factored. */
};

typedef struct dx_symbol {
    const char *name;
    int64_t min, max;
} dx_symbol;

typedef struct dx_node {
    uint64_t hash;    /* Of the structure alone, so the order it gives is the same in every run. */
    uint64_t symbols; /* Bit (n % 64) for the context's n-th symbol, if it occurs. */
    union {
        const dx_expr *operands; /* A sum: the constant, then coefficient and monomial pairs. */
        const dx_symbol *symbol;
        const void *limbs;
    };
    uint32_t size;
    int32_t count; /* Of operands; for an integer, of limbs, with the integer's sign. */
    uint8_t kind, depth;
    bool partial;     /* Divides by something that may be zero. */
    bool twin_sought; /* The next two are described in twin.c. */
    dx_expr twin, twin_total;
} dx_node;

typedef struct dx_term {
    dx_expr coefficient, monomial;
} dx_term;

typedef struct dx_store {
    dx_arena arena;
    DX_VEC(dx_node *) nodes;
    dx_index index;
    dx_names symbol_names;
    uint32_t symbol_count;
    uint64_t work; /* Operands interned so far: the measure of effort that budgets are in. */
    DX_VEC(dx_term) terms;    /* A stack of the sums under construction. */
    DX_VEC(dx_expr) operands; /* Where a finished sum is laid out for interning. */
    dx_env *root;             /* Knows no facts: the environment of the public constructors. */
} dx_store;

/* The part of an environment that every constructor needs. */
typedef struct dx_env_head {
    dx_context *ctx;
    dx_store *store;
} dx_env_head;

static inline dx_store *dx_store_of(const dx_env *env)
{
    return ((const dx_env_head *)env)->store;
}

_Static_assert(DX_EXPR_INTEGER < DX_EXPR_BOOLEAN && DX_EXPR_SYMBOL < DX_EXPR_SUM &&
                   DX_EXPR_PRODUCT < DX_EXPR_FLOOR_DIV && DX_EXPR_SELECT < DX_EXPR_IS_ZERO &&
                   DX_EXPR_NOT < DX_EXPR_AND,
               "constants, symbols, polynomials, other atoms, then conditions");

static inline dx_context *dx_context_of(const dx_env *env)
{
    return ((const dx_env_head *)env)->ctx;
}

/* Not for small integers. DX_NO_EXPR has a node, of kind DX_EXPR_INVALID. */
static inline dx_node *dx_node_of(const dx_env *env, dx_expr e)
{
    return dx_store_of(env)->nodes.items[e >> 1];
}

static inline dx_expr_kind dx_kind(const dx_env *env, dx_expr e)
{
    return dx_is_small(e) ? DX_EXPR_INTEGER : (dx_expr_kind)dx_node_of(env, e)->kind;
}

static inline bool dx_is_integer(const dx_env *env, dx_expr e)
{
    return dx_kind(env, e) == DX_EXPR_INTEGER;
}

static inline bool dx_is_condition(const dx_env *env, dx_expr e)
{
    dx_expr_kind kind = dx_kind(env, e);
    return kind == DX_EXPR_BOOLEAN || kind >= DX_EXPR_IS_ZERO;
}

static inline bool dx_has_operands(const dx_env *env, dx_expr e)
{
    return dx_kind(env, e) >= DX_EXPR_SUM;
}

static inline uint64_t dx_symbol_mask(const dx_env *env, dx_expr e)
{
    return dx_is_small(e) ? 0 : dx_node_of(env, e)->symbols;
}

static inline uint32_t dx_size(const dx_env *env, dx_expr e)
{
    return dx_is_small(e) ? 1 : dx_node_of(env, e)->size;
}

/* The order of terms, factors and operands: integers first, then by hash. */
static inline bool dx_precedes(const dx_env *env, dx_expr a, dx_expr b)
{
    uint64_t x = dx_is_small(a) ? 0 : dx_node_of(env, a)->hash;
    uint64_t y = dx_is_small(b) ? 0 : dx_node_of(env, b)->hash;
    return x != y ? x < y : a < b;
}

/* Any arithmetic expression can be read as a constant plus terms... */

static inline dx_expr dx_constant_term(const dx_env *env, dx_expr e)
{
    dx_expr_kind kind = dx_kind(env, e);
    if (kind == DX_EXPR_SUM)
        return dx_node_of(env, e)->operands[0];
    return kind <= DX_EXPR_INTEGER ? e : DX_ZERO;
}

static inline int dx_term_count(const dx_env *env, dx_expr e)
{
    dx_expr_kind kind = dx_kind(env, e);
    return kind == DX_EXPR_SUM ? dx_node_of(env, e)->count / 2 : kind > DX_EXPR_INTEGER;
}

static inline dx_term dx_term_at(const dx_env *env, dx_expr e, int index)
{
    const dx_node *node = dx_node_of(env, e);
    if (node->kind != DX_EXPR_SUM)
        return (dx_term){DX_ONE, e};
    return (dx_term){node->operands[2 * index + 1], node->operands[2 * index + 2]};
}

/* ...and any monomial as a product of atoms. */

static inline int dx_factor_count(const dx_env *env, dx_expr monomial)
{
    if (dx_kind(env, monomial) == DX_EXPR_PRODUCT)
        return dx_node_of(env, monomial)->count;
    return monomial != DX_ONE;
}

static inline dx_expr dx_factor_at(const dx_env *env, dx_expr monomial, int index)
{
    const dx_node *node = dx_node_of(env, monomial);
    return node->kind == DX_EXPR_PRODUCT ? node->operands[index] : monomial;
}

/* The operands of an n-ary node under construction. Overflow or a failed operand fails it. */
typedef struct dx_operands {
    int count;
    bool failed;
    dx_expr at[DX_MAX_OPERANDS];
} dx_operands;

void dx_operands_push(dx_env *env, dx_operands *list, dx_expr e);

/* Pushes e's own operands if it is of this kind, otherwise e. */
void dx_operands_splice(dx_env *env, dx_operands *list, dx_expr_kind kind, dx_expr e);

void dx_operands_remove(dx_operands *list, int index);

/* Sorts and interns. A lone operand stands for itself, and none gives `identity`. */
dx_expr dx_operands_intern(dx_env *env, dx_operands *list, dx_expr_kind kind, dx_expr identity);

/* The node with exactly these operands: the caller has made them canonical. */
dx_expr dx_intern(dx_env *env, dx_expr_kind kind, const dx_expr *operands, int count);

dx_expr dx_intern_limbs(dx_env *env, const void *limbs, int signed_count, size_t bytes);

bool dx_is_reserved_word(const char *text, size_t length);

#endif
