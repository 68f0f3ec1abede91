/* Random expressions as plain trees, with an evaluator that shares nothing with the library. */
#ifndef TESTS_SUPPORT_TREES_H
#define TESTS_SUPPORT_TREES_H

#include <dimex/expr.h>

#include <gmp.h>
#include <stdio.h>

enum {
    TREE_SYMBOLS = 4, /* a >= 1, b >= 0, c of any sign, and d from 0 to 9. */
    MAX_TREE_NODES = 4096
};

typedef struct tree {
    int kind;
    int64_t value; /* Of a constant; of a symbol, its index. */
    const struct tree *operands[3];
} tree;

typedef struct forest {
    tree nodes[MAX_TREE_NODES];
    int count;
    bool large_constants; /* Some are then near the limits of int32 and int64. */
} forest;

typedef struct point {
    int64_t at[TREE_SYMBOLS];
} point;

const tree *random_integer_tree(forest *f, int depth);
const tree *random_condition_tree(forest *f, int depth);

/* Within the symbols' ranges. If `extreme`, also near the limits of int64. */
point random_point(bool extreme);

/* False where it is undefined. A condition gives 0 or 1. */
bool evaluate_tree(const tree *t, const point *p, mpz_t value);
bool holds_at(const tree *condition, const point *p);

void tree_symbols(dx_context *ctx, dx_expr *handles);
dx_expr build_tree(dx_context *ctx, const tree *t);
void print_tree(FILE *out, const tree *t);

/* Whether the library gives `e` this value at the point. It may decline one that exceeds int64. */
bool has_value(dx_context *ctx, dx_expr e, const point *p, const mpz_t value);

#endif
