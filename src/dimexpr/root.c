/* Square roots, where they are whole. */
#include "dimexpr/env.h"

#include <math.h>

enum {
    MAX_FACTS_TRIED = 16 /* The latest ones. */
};

/* What a single term is the square of, up to its sign. */
static dx_expr root_of_term(dx_env *env, dx_term term)
{
    int degree = dx_factor_count(env, term.monomial);
    if (degree % 2 || !dx_is_small(term.coefficient) || dx_small_value(term.coefficient) < 0)
        return DX_NO_EXPR;
    dx_expr root = DX_SMALL((int32_t)sqrt(dx_small_value(term.coefficient)));
    for (int i = 0; i < degree; i += 2)
        root = dx_mul(env, root, dx_factor_at(env, term.monomial, i));
    return root;
}

static dx_expr root_of_square(dx_env *env, dx_expr e)
{
    dx_expr root = dx_term_count(env, e) == 1 ? root_of_term(env, dx_term_at(env, e, 0)) : DX_ZERO;
    return root && dx_mul(env, root, root) == e && dx_at_least(env, root, 0) ? root : DX_NO_EXPR;
}

dx_expr dx_exact_root(dx_env *env, dx_expr e)
{
    dx_expr root = root_of_square(env, e);
    if (!dx_term_count(env, e))
        return root;
    uint32_t next = dx_known(env, dx_factor_at(env, dx_term_at(env, e, 0).monomial, 0))->watch;
    for (int i = 0; !root && next && i < MAX_FACTS_TRIED; i++) {
        dx_watch link = env->watches.items[next];
        next = link.previous;
        if (dx_kind(env, link.fact) != DX_EXPR_IS_ZERO)
            continue;
        dx_expr zero = dx_node_of(env, link.fact)->operands[0];
        root = root_of_square(env, dx_add(env, e, zero));
        root = root ? root : root_of_square(env, dx_sub(env, e, zero));
    }
    return root;
}
