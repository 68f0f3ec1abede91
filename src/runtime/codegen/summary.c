/* Saves a streamed softmax or layer norm one reading of its row.
 *
 * Both sum a term of x - c, where c is known only after a pass over x. During that pass, a thread
 * sums the terms about a centre of its own, and moves the sum whenever the centre moves. Moving it
 * once more, to c, then takes the place of the second pass. */
#include "runtime/codegen/emitter.h"

/* In the thread's summary `s`, an element `x`, its distance `d` from the centre, and a new centre
 * `c`. `gathered` accumulates, over a tile, what the next centre is computed from. */
struct dx_summary_kind {
    const char *first_centre, *first_gathered, *gathered, *centre, *term, *moved;
};

/* The first centre is finite, so that masked elements add 0 and not a NaN. */
static const dx_summary_kind exponentials = {.first_centre = "FLOAT_OF_BITS(0xff7fffffu)",
                                             .first_gathered = "s.centre",
                                             .gathered = "fmax(gathered, x)",
                                             .centre = "gathered",
                                             .term = "exp(d)",
                                             .moved = "s.total * exp(s.centre - c)"};

/* About the mean so far, since sums of x and of x * x would cancel. */
static const dx_summary_kind squares = {.first_centre = "0.0f",
                                        .first_gathered = "0.0f",
                                        .gathered = "gathered + (x - s.centre)",
                                        .centre = "s.centre + gathered / fmax(count, 1.0f)",
                                        .term = "d * d",
                                        .moved =
                                            "s.total + s.count * (s.centre - c) * (s.centre - c)"};

/* Views change only where a value is loaded from. */
static const dx_primitive *source_of(const dx_group *group, const dx_primitive *p, int operand)
{
    p = &group->primitives[p->operands[operand]];
    return p->kind == DX_P_RESHAPE || p->kind == DX_P_TRANSPOSE ? source_of(group, p, 0) : p;
}

static bool is(const dx_primitive *p, dx_primitive_kind kind, dx_function function)
{
    return p->kind == kind && p->function == function && p->dtype == DX_FLOAT32;
}

dx_summary dx_summary_of(const dx_kernel *kernel, int reduction)
{
    const dx_group *group = kernel->group;
    if (!is(&group->primitives[reduction], DX_P_REDUCE, DX_F_ADD))
        return (dx_summary){0};
    const dx_primitive *term = source_of(group, &group->primitives[reduction], 0);
    bool is_square =
        is(term, DX_P_MAP, DX_F_MUL) && source_of(group, term, 0) == source_of(group, term, 1);
    if (!(is_square || is(term, DX_P_MAP, DX_F_EXP)) ||
        !is(source_of(group, term, 0), DX_P_MAP, DX_F_SUB))
        return (dx_summary){0};

    /* Any other c could make an infinity where the summary has a NaN. */
    const dx_primitive *distance = source_of(group, term, 0), *c = source_of(group, distance, 1);
    bool is_mean = is(c, DX_P_MAP, DX_F_DIV) && source_of(group, c, 1)->kind == DX_P_SIZE;
    const dx_primitive *leader = is_square && is_mean ? source_of(group, c, 0) : c;
    if (!is(leader, DX_P_REDUCE, is_square ? DX_F_ADD : DX_F_MAX) ||
        source_of(group, leader, 0) != source_of(group, distance, 0))
        return (dx_summary){0};
    return (dx_summary){is_square ? &squares : &exponentials, reduction, leader->operands[0],
                        (int)(c - group->primitives), kernel->passes_before[reduction] - 2};
}

dx_summary dx_summary_in(const dx_emitter *e, int reduction)
{
    return e->tiling == DX_STREAMED ? dx_summary_of(e->kernel, reduction) : (dx_summary){0};
}

void dx_emit_summary_function(dx_emitter *e, dx_summary s)
{
    dx_code(e, "FUNCTION float about$d(summary s, float c) { return s.count > 0 ? $s : 0.0f; }\n",
            s.reduction, s.kind->moved);
}

void dx_emit_empty_summary(dx_emitter *e, dx_summary s)
{
    dx_code(e, "summary s$d = {0.0f, $s, 0.0f};\n", s.reduction, s.kind->first_centre);
}

void dx_emit_summary_of_tile(dx_emitter *e, dx_summary s)
{
    dx_code(e, "{\nsummary s = s$d;\nfloat count = s.count, gathered = $s;\n", s.reduction,
            s.kind->first_gathered);
    dx_open_items(e);
    dx_code(
        e,
        "const float x = $v;\ncount += is_inside;\ngathered = is_inside ? $s : gathered;\n}\n}\n",
        s.element, s.kind->gathered);
    dx_code(e, "const float centre = $s;\nfloat total = about$d(s, centre);\n", s.kind->centre,
            s.reduction);
    dx_open_items(e);
    dx_code(e, "const float d = $v - centre;\ntotal += is_inside ? $s : 0.0f;\n}\n}\n", s.element,
            s.kind->term);
    dx_code(e, "const summary next = {count, centre, total};\ns$d = next;\n}\n", s.reduction);
}

/* Between two stages, each thread's summary waits in the workspace, after the partial results. */
void dx_emit_summary_result(dx_emitter *e, dx_summary s)
{
    int number = 0;
    for (int i = 0; i < s.reduction; i++)
        number += dx_summary_in(e, i).kind != NULL;
    dx_code(
        e,
        "if (splits > 1) {\nGLOBAL summary *kept = (GLOBAL summary *)(workspace + $d * splits * "
        "rows) + ($d * splits * rows + block) * team + THREAD;\n"
        "if (stage == $d) *kept = s$d;\nif (stage == $d) s$d = *kept;\n}\n",
        e->kernel->reduction_count, number, s.pass, s.reduction, s.pass + 1, s.reduction);
    dx_code(e, "if (splits == 1 || stage == $d) $v = about$d(s$d, $v);\n", s.pass + 1, s.reduction,
            s.reduction, s.reduction, s.centre);
}
