#include "support/laws.h"

#include "support/random.h"

#include <inttypes.h>

enum {
    POINTS = 40,
    MAX_FACTS = 3
};

typedef struct example {
    dx_context *ctx;
    const tree *subject, *facts[MAX_FACTS];
    int fact_count;
    point p;
    verdict result;
} example;

static void expect(example *x, bool holds, const char *problem, dx_expr e)
{
    x->result.evidence++;
    if (holds || x->result.broken)
        return;
    x->result.broken = true;
    char *text = dx_expr_print(x->ctx, e);
    print_tree(stderr, x->subject);
    for (int i = 0; i < x->fact_count; i++) {
        (void)fputs("\n  given ", stderr);
        print_tree(stderr, x->facts[i]);
    }
    (void)fprintf(stderr,
                  "\n  at a=%" PRId64 " b=%" PRId64 " c=%" PRId64 " d=%" PRId64 ": %s: %s\n",
                  x->p.at[0], x->p.at[1], x->p.at[2], x->p.at[3], problem, text ? text : "nothing");
    dx_string_free(text);
}

static example random_example(dx_context *ctx, forest *f, int depth)
{
    f->count = 0;
    return (example){.ctx = ctx,
                     .subject = random_between(0, 2) ? random_integer_tree(f, depth)
                                                     : random_condition_tree(f, depth - 1)};
}

verdict construction_keeps_values(dx_context *ctx, forest *f)
{
    example x = random_example(ctx, f, (int)random_between(2, 4));
    dx_expr e = build_tree(ctx, x.subject);
    mpz_t value;
    mpz_init(value);
    for (int i = 0; e && i < POINTS; i++) {
        x.p = random_point(i % 4 == 0);
        if (evaluate_tree(x.subject, &x.p, value))
            expect(&x, has_value(ctx, e, &x.p, value), "built with another value", e);
    }
    mpz_clear(value);
    return x.result;
}

verdict parsing_undoes_printing(dx_context *ctx, forest *f)
{
    example x = random_example(ctx, f, (int)random_between(2, 4));
    dx_expr e = build_tree(ctx, x.subject);
    char *text = dx_expr_print(ctx, e);
    dx_expr again = text ? dx_expr_parse(ctx, text) : e;
    expect(&x, again == e, text, again);
    dx_string_free(text);
    return x.result;
}

static bool is_in_range(const mpz_t value, dx_range range)
{
    return (range.min == INT64_MIN || mpz_cmp_si(value, range.min) >= 0) &&
           (range.max == INT64_MAX || mpz_cmp_si(value, range.max) <= 0) &&
           mpz_fdiv_ui(value, (unsigned long)range.modulus) == (unsigned long)range.residue;
}

static bool facts_hold(const example *x)
{
    for (int i = 0; i < x->fact_count; i++)
        if (!holds_at(x->facts[i], &x->p))
            return false;
    return true;
}

/* Facts that hold at one point, so that they are consistent. */
static void assume_facts(example *x, forest *f, dx_env *env)
{
    x->p = random_point(false);
    for (int tries = 0, wanted = (int)random_between(1, MAX_FACTS);
         tries < 12 && x->fact_count < wanted; tries++) {
        const tree *fact = random_condition_tree(f, (int)random_between(0, 2));
        dx_expr built = holds_at(fact, &x->p) ? build_tree(x->ctx, fact) : DX_NO_EXPR;
        if (built) {
            x->facts[x->fact_count++] = fact;
            expect(x, dx_env_assume(env, built) == DX_OK, "refuted", built);
        }
    }
}

verdict facts_are_used_soundly(dx_context *ctx, forest *f)
{
    example x = random_example(ctx, f, (int)random_between(1, 3));
    dx_env *env = dx_env_new(ctx);
    dx_expr e = build_tree(ctx, x.subject);
    (void)dx_env_simplify(env, e); /* This fills caches, which the facts must then outdate. */
    assume_facts(&x, f, env);

    dx_range range;
    dx_expr simplified = dx_env_simplify(env, e);
    dx_truth truth = dx_env_prove(env, e);
    bool has_range = dx_env_range(env, e, &range) == DX_OK;
    mpz_t value;
    mpz_init(value);
    for (int i = 0; has_range && i < 3 * POINTS; i++, x.p = random_point(i % 8 == 0)) {
        if (!facts_hold(&x) || !evaluate_tree(x.subject, &x.p, value))
            continue;
        expect(&x, has_value(ctx, simplified, &x.p, value), "simplified to another value",
               simplified);
        expect(&x, is_in_range(value, range), "outside its range", simplified);
        expect(&x, truth != (mpz_sgn(value) ? DX_TRUTH_FALSE : DX_TRUTH_TRUE), "decided wrongly",
               e);
    }
    mpz_clear(value);
    dx_env_free(env);
    return x.result;
}
