/* Giving one launch to groups that cover the same space, and need nothing of each other.
 *
 * The earlier group moves to the later one's place, past stages that do not read what it gives. */
#include "fusion/group.h"

enum {
    MAX_DISTANCE = 32,    /* In stages. It bounds the search, and how much longer inputs live. */
    MAX_SIBLING_LOADS = 8 /* A tile of more would not stay in registers. */
};

typedef struct search {
    uint32_t *marks; /* By value: the stage that gives it, plus 1, while that seeks a sibling. */
    uint32_t mark;
    bool is_blocked;
} search;

/* The axes that two spaces have in common, and the axis of each space that each is a part of. */
typedef struct refinement {
    int rank, reduced_rank;
    dx_expr extents[DX_MAX_LOOPS];
    int from[2][DX_MAX_LOOPS];
} refinement;

static bool refine(dx_env *env, const dx_group *const groups[2], refinement *r)
{
    int axes[2] = {0, 0};
    dx_expr left[2] = {DX_ONE, DX_ONE};
    for (*r = (refinement){0};; r->rank++) {
        for (int g = 0; g < 2; g++)
            if (left[g] == DX_ONE && axes[g] < groups[g]->rank)
                left[g] = groups[g]->extents[axes[g]++];
        if (left[0] == DX_ONE || left[1] == DX_ONE || r->rank == DX_MAX_LOOPS)
            return left[0] == DX_ONE && left[1] == DX_ONE;
        dx_expr extent = r->extents[r->rank] =
            dx_cofactor(env, left[0], left[1]) ? left[1] : left[0];
        bool is_reduced[2];
        for (int g = 0; g < 2; g++) {
            r->from[g][r->rank] = axes[g] - 1;
            is_reduced[g] = axes[g] > groups[g]->rank - groups[g]->reduced_rank;
            left[g] = dx_cofactor(env, left[g], extent);
        }
        if (!left[0] || !left[1] || is_reduced[0] != is_reduced[1])
            return false;
        r->reduced_rank += is_reduced[0];
    }
}

/* The axis, other than the last, that a load runs along. A kernel is tiled for one such axis. */
static int grain_of(const dx_group *group, const refinement *r, const int *from)
{
    for (const dx_access *load = group->loads; load < group->loads + group->load_count; load++) {
        dx_expr last = group->rank ? load->strides[group->rank - 1] : DX_ZERO;
        for (int axis = r->rank - 1; axis >= 0 && last != DX_ZERO && last != DX_ONE; axis--)
            if (load->strides[from[axis]] == DX_ONE)
                return axis;
    }
    return -1;
}

static int reduction_count(const dx_group *group)
{
    int count = 0;
    for (int i = 0; i < group->primitive_count; i++)
        count += group->primitives[i].kind == DX_P_REDUCE;
    return count;
}

static bool can_share(const dx_group *a, const dx_group *b, refinement *r)
{
    if (a->runs_once != b->runs_once || a->load_count + b->load_count > MAX_SIBLING_LOADS ||
        a->output_count + b->output_count > DX_MAX_STORES ||
        a->primitive_count + b->primitive_count > DX_MAX_PRIMITIVES ||
        reduction_count(a) + reduction_count(b) > DX_MAX_REDUCTIONS ||
        !refine(dx_env_of(a->analysis), (const dx_group *[]){a, b}, r))
        return false;
    int first = grain_of(a, r, r->from[0]), second = grain_of(b, r, r->from[1]);
    return (first == second || (!r->reduced_rank && (first < 0 || second < 0))) &&
           dx_arguments_fit(dx_access_count(a) + dx_access_count(b),
                            a->index_count + b->index_count, r->rank);
}

/* `form` is of the group that is being appended to `both`, whose counts do not have it yet. */
static dx_access refined(const dx_group *both, const int *from, const dx_access *form)
{
    dx_env *env = dx_env_of(both->analysis);
    dx_access moved = *form;
    for (int axis = both->rank; axis-- > 0;) {
        bool is_outer = axis + 1 < both->rank && from[axis] == from[axis + 1];
        moved.strides[axis] = is_outer
                                  ? dx_mul(env, moved.strides[axis + 1], both->extents[axis + 1])
                                  : form->strides[from[axis]];
    }
    for (int i = 0; i < DX_MAX_INDICES; i++)
        moved.steps[i] = i < both->index_count ? DX_ZERO : form->steps[i - both->index_count];
    moved.guard <<= both->index_count;
    moved.primitive += both->primitive_count;
    return moved;
}

static int input_for(dx_group *both, dx_buffer buffer)
{
    for (int i = 0; i < both->input_count; i++)
        if (both->inputs[i].value == buffer.value)
            return i;
    both->inputs[both->input_count] = buffer;
    both->bytes_saved = dx_sub(dx_env_of(both->analysis), both->bytes_saved, buffer.bytes);
    return both->input_count++;
}

/* An op that both have stays at its first place, unless it is the last of all. */
static void append_ops(dx_group *both, const dx_group *group)
{
    for (int i = 0, known = both->op_count; i < group->op_count; i++) {
        int same = 0;
        while (same < known && both->ops[same] != group->ops[i])
            same++;
        if (same < known && i + 1 < group->op_count)
            continue;
        for (both->op_count -= same < known; same < known && same < both->op_count; same++)
            both->ops[same] = both->ops[same + 1];
        both->ops[both->op_count++] = group->ops[i];
    }
}

static void append(dx_group *both, const dx_group *group, const int *from)
{
    dx_env *env = dx_env_of(both->analysis);
    append_ops(both, group);
    both->bytes_saved = dx_add(env, both->bytes_saved, group->bytes_saved);
    for (int i = 0; i < group->input_count; i++)
        both->bytes_saved = dx_add(env, both->bytes_saved, group->inputs[i].bytes);
    for (int i = 0; i < group->load_count; i++) {
        dx_access *load = &both->loads[both->load_count++];
        *load = refined(both, from, &group->loads[i]);
        load->buffer = input_for(both, group->inputs[load->buffer]);
    }
    for (int i = 0; i < group->output_count; i++) {
        both->stores[both->output_count] = refined(both, from, &group->stores[i]);
        both->stores[both->output_count].buffer = both->output_count;
        both->outputs[both->output_count++] = group->outputs[i];
    }
    for (int i = 0; i < group->index_count; i++) {
        dx_group_index *index = &both->indices[both->index_count + i];
        *index = group->indices[i];
        index->at = refined(both, from, &group->indices[i].at);
        index->primitive += both->primitive_count;
    }
    for (int i = 0; i < group->primitive_count; i++) {
        dx_primitive *p = &both->primitives[both->primitive_count + i];
        *p = group->primitives[i];
        for (int j = 0; j < p->operand_count; j++)
            p->operands[j] += both->primitive_count;
        p->index += both->index_count;
        p->guard <<= both->index_count;
        both->varies_in_row[both->primitive_count + i] = group->varies_in_row[i];
    }
    both->primitive_count += group->primitive_count;
    both->index_count += group->index_count;
    both->checks_indices |= group->checks_indices;
}

static const dx_group *joined(dx_arena *arena, const dx_group *a, const dx_group *b,
                              const refinement *r)
{
    dx_group *both = dx_new_group(a->analysis, arena, a->op_count + b->op_count);
    if (!both || !dx_make_room(both, arena, a->primitive_count + b->primitive_count,
                               a->output_count + b->output_count, a->index_count + b->index_count))
        return NULL;
    both->rank = r->rank;
    both->reduced_rank = r->reduced_rank;
    both->runs_once = a->runs_once;
    memcpy(both->extents, r->extents, sizeof both->extents);
    append(both, a, r->from[0]);
    append(both, b, r->from[1]);
    return both;
}

static void note_read(void *user, const dx_value *value)
{
    search *s = user;
    s->is_blocked |= s->marks[dx_behind_borders(value)->id] == s->mark;
}

/* Whether the marked group has to run before the stage. An op may take only a size from it. */
static bool blocks(search *s, dx_stage stage)
{
    s->is_blocked = !stage.group && dx_effects_of(stage.op) & (DX_CHANGES_ANY | DX_EFFECTS);
    dx_visit_reads(stage, note_read, s);
    for (int i = 0; stage.group && i < stage.group->op_count; i++)
        dx_visit_uses(stage.group->ops[i], note_read, s);
    return s->is_blocked;
}

/* Returns whether the group at this stage has gone into a later one. */
static bool join_later(dx_fusion *fusion, search *s, uint32_t first)
{
    dx_stage *stages = fusion->stages.items;
    const dx_group *group = stages[first].group;
    s->mark = first + 1;
    for (int i = 0; i < group->output_count; i++)
        s->marks[group->outputs[i].value->id] = s->mark;
    for (uint32_t i = first + 1; i < fusion->stages.count && i - first <= MAX_DISTANCE; i++) {
        refinement r;
        if (blocks(s, stages[i]))
            return false;
        const dx_group *both = stages[i].group && can_share(group, stages[i].group, &r)
                                   ? joined(&fusion->arena, group, stages[i].group, &r)
                                   : NULL;
        if (both) {
            stages[i].group = both;
            return true;
        }
    }
    return false;
}

void dx_join_siblings(dx_fusion *fusion)
{
    search s = {dx_alloc_zeroed(dx_analysis_context(fusion->analysis), fusion->value_count + 1U,
                                sizeof *s.marks)};
    if (!s.marks)
        return;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < fusion->stages.count; i++)
        if (!fusion->stages.items[i].group || !join_later(fusion, &s, i))
            fusion->stages.items[kept++] = fusion->stages.items[i];
    fusion->stages.count = kept;
    free(s.marks);
}
