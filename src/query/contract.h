/* The guards, reduced to the short list that a person would write. */
#ifndef DX_QUERY_CONTRACT_H
#define DX_QUERY_CONTRACT_H

#include "analysis/analysis.h"

typedef DX_VEC(dx_guard) dx_guard_list;

/* A new environment that knows the defaults and what the caller has stated, and nothing else. */
dx_env *dx_given_env(const dx_analysis *analysis);

/* What the guards of one kind ask of the inputs, given the defaults and what the caller has stated.
 * Each clause has the op and the reason of the guard that settles it. Guards on sizes that depend
 * on tensor contents are left out. The caller frees the list's items. */
dx_guard_list dx_contract(dx_analysis *analysis, dx_guard_kind kind);

#endif
