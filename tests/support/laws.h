/* What must hold of any expression. Each law makes a random case, and prints it if it fails. */
#ifndef TESTS_SUPPORT_LAWS_H
#define TESTS_SUPPORT_LAWS_H

#include "support/trees.h"

typedef struct verdict {
    bool broken;
    int evidence; /* How many comparisons it made, so that a test can tell an idle law. */
} verdict;

verdict construction_keeps_values(dx_context *ctx, forest *f);
verdict parsing_undoes_printing(dx_context *ctx, forest *f);

/* Under random facts: simplifying keeps values, they lie in the range, and proofs are right. */
verdict facts_are_used_soundly(dx_context *ctx, forest *f);

#endif
