/* Contractions. */
#include "infer/shapes.h"

dx_dims dx_matmul_dims(dx_rule *r, dx_dims a, dx_dims b)
{
    dx_require_equal(r, dx_dim(a, -1), dx_dim(b, b.rank > 1 ? -2 : -1));
    dx_dims left = a, right = b;
    left.rank = a.rank > 2 ? a.rank - 2 : 0;
    right.rank = b.rank > 2 ? b.rank - 2 : 0;
    dx_dims dims = dx_broadcast_dims(r, left, right);
    if (a.rank > 1)
        dx_push(&dims, dx_dim(a, -2));
    if (b.rank > 1)
        dx_push(&dims, dx_dim(b, -1));
    return dims;
}

typedef struct subscripts {
    dx_expr size['z' + 1];
    int uses['z' + 1];
    dx_dims ellipsis;
    int ellipses;
} subscripts;

static bool is_label(char c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

/* Reads the term of one operand, and returns where it ends. */
static const char *read_term(dx_rule *r, subscripts *s, const char *term, dx_dims dims)
{
    const char *end = term + strcspn(term, ",-");
    int hidden = dims.rank, axis = 0;
    dx_expr own['z' + 1] = {0};
    for (const char *at = term; at < end; at++)
        hidden -= is_label(*at);
    const char *dots = memchr(term, '.', (size_t)(end - term));
    if (hidden < 0 || (hidden > 0 && !dots))
        dx_reject(r, "its equation does not fit an operand of rank %d", dims.rank);

    for (const char *at = term; at < end && !r->stopped; at++) {
        if (at == dots) {
            dx_dims covered = {0};
            dx_push_range(&covered, dims, axis, axis + hidden);
            dx_cover_only(r, !s->ellipses++ || hidden == s->ellipsis.rank);
            s->ellipsis = dx_broadcast_dims(r, s->ellipsis, covered);
            axis += hidden;
        } else if (is_label(*at)) {
            int label = (unsigned char)*at;
            if (memchr(term, label, (size_t)(at - term))) /* A diagonal does not broadcast. */
                dx_require_equal(r, own[label], dims.at[axis]);
            own[label] = dims.at[axis];
            dx_expr so_far = s->uses[label]++ ? s->size[label] : DX_ONE;
            s->size[label] = dx_broadcast_dims(r, DX_DIMS(so_far), DX_DIMS(dims.at[axis])).at[0];
            axis++;
        }
    }
    return end;
}

dx_dims dx_einsum_dims(dx_rule *r, const char *equation, const dx_shape *const *terms, int count)
{
    subscripts s = {0};
    const char *at = equation;
    for (int i = 0; i < count && !r->stopped; i++) {
        if (terms[i]->rank < 0)
            dx_give_up(r);
        if (i > 0 && *at != ',')
            dx_reject(r, "its equation has too few terms");
        at = read_term(r, &s, at + (i > 0 && *at), dx_dims_of(terms[i]));
    }
    if (*at == ',')
        dx_reject(r, "its equation has too many terms");

    dx_cover_only(r, !*at || !s.ellipsis.rank || strchr(at, '.'));
    dx_dims dims = {0};
    if (!*at) {
        dims = s.ellipsis;
        for (int label = 'A'; label <= 'z'; label++)
            if (s.uses[label] == 1)
                dx_push(&dims, s.size[label]);
    }
    for (const char *dots = strchr(at, '.'); *at; at++) {
        if (at == dots)
            dx_push_range(&dims, s.ellipsis, 0, s.ellipsis.rank);
        else if (is_label(*at))
            dx_push(&dims, s.size[(unsigned char)*at]);
        dx_cover_only(r, !is_label(*at) || (s.uses[(unsigned char)*at] && !strchr(at + 1, *at)));
    }
    return dims;
}
