/* The blocks of which an op runs at most one, and the values inside them. */
#ifndef DX_QUERY_BRANCHES_H
#define DX_QUERY_BRANCHES_H

#include "analysis/analysis.h"

/* Whether it is a branch that has been inferred, and may run. Its shapes hold when it does. */
bool dx_is_live_branch(const dx_analysis *analysis, const dx_block *block);

/* The attribute under which its op holds it. */
const char *dx_branch_name(const dx_block *block);

typedef DX_VEC(const dx_block *) dx_block_list;

/* Appends an op's live branches, each followed by those inside it. */
void dx_list_branches(const dx_analysis *analysis, const dx_op *op, dx_block_list *list);

#endif
