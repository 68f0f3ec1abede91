/* The residue class that an expression's structure puts it in. */
#include "dimexpr/env.h"

static const dx_congruence anything = {DX_ONE, DX_ZERO};

static dx_congruence reduced(dx_env *env, dx_expr modulus, dx_expr residue)
{
    if (modulus != DX_ZERO)
        residue = dx_int_mod(env, residue, modulus);
    return modulus && residue ? (dx_congruence){modulus, residue} : anything;
}

static dx_congruence add(dx_env *env, dx_congruence a, dx_congruence b)
{
    return reduced(env, dx_int_gcd(env, a.modulus, b.modulus),
                   dx_int_add(env, a.residue, b.residue));
}

static dx_congruence multiply(dx_env *env, dx_congruence a, dx_congruence b)
{
    dx_expr modulus =
        dx_int_gcd(env, dx_int_mul(env, a.modulus, dx_int_gcd(env, b.modulus, b.residue)),
                   dx_int_mul(env, b.modulus, a.residue));
    return reduced(env, modulus, dx_int_mul(env, a.residue, b.residue));
}

static dx_congruence either(dx_env *env, dx_congruence a, dx_congruence b)
{
    dx_expr gap = dx_int_add(env, a.residue, dx_int_neg(env, b.residue));
    return reduced(env, dx_int_gcd(env, dx_int_gcd(env, a.modulus, b.modulus), gap), a.residue);
}

dx_congruence dx_congruence_of(dx_env *env, dx_expr e)
{
    dx_expr_kind kind = dx_kind(env, e);
    if (kind == DX_EXPR_INTEGER)
        return (dx_congruence){DX_ZERO, e};
    if (kind < DX_EXPR_SUM || kind > DX_EXPR_SELECT || kind == DX_EXPR_FLOOR_DIV)
        return anything;

    const dx_node *node = dx_node_of(env, e);
    int i = kind == DX_EXPR_SELECT;
    dx_congruence result = dx_congruence_of(env, node->operands[i++]);
    while (i < node->count) {
        dx_congruence next = dx_congruence_of(env, node->operands[i++]);
        if (kind == DX_EXPR_SUM)
            result =
                add(env, result, multiply(env, next, dx_congruence_of(env, node->operands[i++])));
        else
            result =
                kind == DX_EXPR_PRODUCT ? multiply(env, result, next) : either(env, result, next);
    }
    return result;
}
