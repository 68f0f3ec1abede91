/* Saves a streamed softmax or layer norm one reading of its row.
 *
 * Both sum a term of x - c, where c is known only after a pass over x. During that pass, a thread
 * sums the terms about a centre of its own, and moves the sum whenever the centre moves. Moving it
 * once more, to c, then takes the place of the second pass. */
#include "runtime/codegen/emitter.h"

#include <float.h>

struct dx_summary_kind {
    float first_centre;
    void (*recentre)(dx_emitter *e, dx_summary s); /* Moves the centre, given a new tile. */
    dx_item_step *add_term;

    /* The sum of the terms, had the centre been lower by `distance`. */
    dx_ref (*moved)(dx_code *c, dx_ref count, dx_ref total, dx_ref distance);
};

static dx_ref number(dx_code *c, float real)
{
    return dx_real_literal(c, DX_T_F32, real);
}

static dx_ref element_of(dx_emitter *e, int reduction, const dx_item *item)
{
    return dx_value_of(e, dx_summary_in(e, reduction).element, item);
}

static dx_ref distance_of(dx_emitter *e, int reduction, const dx_item *item)
{
    dx_ref element = element_of(e, reduction, item);
    return dx_minus(&e->code, element, dx_get(&e->code, e->sums[reduction].centre));
}

static dx_ref add_one(dx_emitter *e, int reduction, dx_ref so_far, const dx_item *item)
{
    (void)reduction;
    (void)item;
    return dx_plus(&e->code, so_far, dx_u32(&e->code, 1));
}

static dx_ref raise_to_element(dx_emitter *e, int reduction, dx_ref so_far, const dx_item *item)
{
    return dx_compute(&e->code, DX_N_MAX_NUMBER, so_far, element_of(e, reduction, item));
}

static void move_to_maximum(dx_emitter *e, dx_summary s)
{
    dx_fold_tile(e, e->sums[s.reduction].centre, raise_to_element, s.reduction);
}

static dx_ref add_exponential(dx_emitter *e, int reduction, dx_ref so_far, const dx_item *item)
{
    dx_code *c = &e->code;
    return dx_plus(c, so_far,
                   dx_compute(c, DX_N_QUICK_EXP, distance_of(e, reduction, item), DX_NO_REF));
}

static dx_ref moved_exponentials(dx_code *c, dx_ref count, dx_ref total, dx_ref distance)
{
    (void)count;
    return dx_times(c, total, dx_compute(c, DX_N_QUICK_EXP, distance, DX_NO_REF));
}

/* The first centre is finite, so that masked elements add 0 and not a NaN. */
static const dx_summary_kind exponentials = {-FLT_MAX, move_to_maximum, add_exponential,
                                             moved_exponentials};

static dx_ref add_distance(dx_emitter *e, int reduction, dx_ref so_far, const dx_item *item)
{
    return dx_plus(&e->code, so_far, distance_of(e, reduction, item));
}

static void move_to_mean(dx_emitter *e, dx_summary s)
{
    dx_code *c = &e->code;
    dx_running_sum sum = e->sums[s.reduction];
    dx_ref distances = dx_variable(c, number(c, 0));
    dx_fold_tile(e, distances, add_distance, s.reduction);
    dx_ref count = dx_compute(c, DX_N_MAX_NUMBER, dx_get(c, sum.count), number(c, 1));
    dx_ref step = dx_compute(c, DX_F_DIV, dx_get(c, distances), count);
    dx_set(c, sum.centre, dx_plus(c, dx_get(c, sum.centre), step));
}

static dx_ref add_square(dx_emitter *e, int reduction, dx_ref so_far, const dx_item *item)
{
    dx_ref distance = distance_of(e, reduction, item);
    return dx_times_plus(&e->code, distance, distance, so_far);
}

static dx_ref moved_squares(dx_code *c, dx_ref count, dx_ref total, dx_ref distance)
{
    return dx_times_plus(c, dx_times(c, count, distance), distance, total);
}

/* About the mean so far, since sums of x and of x * x would cancel. */
static const dx_summary_kind squares = {0, move_to_mean, add_square, moved_squares};

const dx_primitive *dx_source_of(const dx_group *group, const dx_primitive *p, int operand)
{
    p = &group->primitives[p->operands[operand]];
    return p->kind == DX_P_RESHAPE || p->kind == DX_P_TRANSPOSE ? dx_source_of(group, p, 0) : p;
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
    const dx_primitive *term = dx_source_of(group, &group->primitives[reduction], 0);
    bool is_square = is(term, DX_P_MAP, DX_F_MUL) &&
                     dx_source_of(group, term, 0) == dx_source_of(group, term, 1);
    if (!(is_square || is(term, DX_P_MAP, DX_F_EXP)) ||
        !is(dx_source_of(group, term, 0), DX_P_MAP, DX_F_SUB))
        return (dx_summary){0};

    /* Any other c could make an infinity where the summary has a NaN. */
    const dx_primitive *distance = dx_source_of(group, term, 0),
                       *c = dx_source_of(group, distance, 1);
    bool is_mean = is(c, DX_P_MAP, DX_F_DIV) && dx_source_of(group, c, 1)->kind == DX_P_SIZE;
    const dx_primitive *leader = is_square && is_mean ? dx_source_of(group, c, 0) : c;
    if (!is(leader, DX_P_REDUCE, is_square ? DX_F_ADD : DX_F_MAX) ||
        dx_source_of(group, leader, 0) != dx_source_of(group, distance, 0))
        return (dx_summary){0};
    return (dx_summary){is_square ? &squares : &exponentials, reduction, leader->operands[0],
                        (int)(c - group->primitives), kernel->passes_before[reduction] - 2};
}

dx_summary dx_summary_in(const dx_emitter *e, int reduction)
{
    return e->tiling == DX_STREAMED ? dx_summary_of(e->kernel, reduction) : (dx_summary){0};
}

static dx_running_sum values_of(dx_code *c, dx_running_sum sum)
{
    dx_ref count = dx_get(c, sum.count), centre = dx_get(c, sum.centre);
    return (dx_running_sum){count, centre, dx_get(c, sum.total)};
}

static dx_ref total_about(dx_code *c, dx_summary s, dx_running_sum values, dx_ref centre)
{
    dx_ref moved = s.kind->moved(c, values.count, values.total, dx_minus(c, values.centre, centre));
    return dx_where(c, dx_below(c, number(c, 0), values.count), moved, number(c, 0));
}

void dx_emit_empty_summary(dx_emitter *e, dx_summary s)
{
    dx_code *c = &e->code;
    dx_running_sum *sum = &e->sums[s.reduction];
    sum->count = dx_variable(c, number(c, 0));
    sum->centre = dx_variable(c, number(c, s.kind->first_centre));
    sum->total = dx_variable(c, number(c, 0));
}

void dx_emit_summary_of_tile(dx_emitter *e, dx_summary s)
{
    dx_code *c = &e->code;
    dx_running_sum sum = e->sums[s.reduction], before = values_of(c, sum);
    dx_ref added = dx_variable(c, dx_u32(c, 0));
    dx_fold_tile(e, added, add_one, s.reduction);
    dx_set(c, sum.count, dx_plus(c, before.count, dx_get(c, added)));
    s.kind->recentre(e, s);
    dx_set(c, sum.total, total_about(c, s, before, dx_get(c, sum.centre)));
    dx_fold_tile(e, sum.total, s.kind->add_term, s.reduction);
}

/* Between two stages, each thread's summary waits in the workspace, after the partial results. */
static void carry_over(dx_emitter *e, dx_summary s)
{
    dx_code *c = &e->code;
    dx_running_sum sum = e->sums[s.reduction];
    const dx_ref fields[] = {sum.count, sum.centre, sum.total};
    int earlier = 0;
    for (int i = 0; i < s.reduction; i++)
        earlier += dx_summary_in(e, i).kind != NULL;
    dx_open_if(c, dx_is_split(e));
    dx_ref kept = dx_workspace_after(e, e->kernel->reduction_count, DX_T_F32);
    dx_ref block = dx_times_plus(c, dx_times(c, e->splits, e->rows), dx_u32(c, earlier), e->block);
    dx_ref first =
        dx_times(c, dx_times_plus(c, block, e->team, e->thread), dx_u32(c, DX_COUNT(fields)));
    dx_open_if(c, dx_is_stage(e, s.pass));
    for (int i = 0; i < (int)DX_COUNT(fields); i++)
        dx_store_at(c, kept, dx_plus(c, first, dx_u32(c, i)), dx_get(c, fields[i]));
    dx_close(c, 1);
    dx_open_if(c, dx_is_stage(e, s.pass + 1));
    for (int i = 0; i < (int)DX_COUNT(fields); i++)
        dx_set(c, fields[i], dx_load_at(c, kept, dx_plus(c, first, dx_u32(c, i))));
    dx_close(c, 2);
}

void dx_emit_summary_result(dx_emitter *e, dx_summary s)
{
    dx_code *c = &e->code;
    carry_over(e, s);
    dx_open_if(c, dx_runs_pass(e, s.pass + 1));
    dx_running_sum values = values_of(c, e->sums[s.reduction]);
    dx_set(c, e->values[s.reduction], total_about(c, s, values, dx_get(c, e->values[s.centre])));
    dx_close(c, 1);
}
