/* Matching two graphs' inputs and outputs by name, and their dims by position.
 *
 * Two positions share a symbol only if they do in both graphs. Runtimes do not hold a model to its
 * dims' names, so a name that one graph lacks restricts neither. */
#include "query/diff.h"

typedef struct value_list {
    dx_value *const *items;
    uint32_t count;
} value_list;

typedef struct matcher {
    const char *role;
    value_list lists[2];
    bool allows_renaming;
    dx_names names[2]; /* Each means its place in the list. */
} matcher;

/* UINT32_MAX if there is no match. */
static uint32_t place_of(const matcher *m, int side, uint32_t index)
{
    value_list others = m->lists[!side];
    const char *name = m->lists[side].items[index]->name,
               *opposite = index < others.count ? others.items[index]->name : NULL;
    if (opposite && strcmp(opposite, name) == 0)
        return index;
    dx_value *const *found = dx_names_meaning(&m->names[!side], name);
    if (found)
        return (uint32_t)(found - others.items);
    return opposite && m->allows_renaming && !dx_names_meaning(&m->names[side], opposite)
               ? index
               : UINT32_MAX;
}

static void note_renamed(dx_comparison *c, const dx_value *a, const dx_value *b)
{
    if (strcmp(a->name, b->name) == 0)
        return;
    dx_text_put(&c->text, "output ");
    dx_put_value_label(&c->text, a);
    dx_text_put(&c->text, " of A is called ");
    dx_put_value_label(&c->text, b);
    dx_text_put(&c->text, " in B");
    dx_add_finding(c, c->flags & DX_DIFF_NAMES ? DX_FINDING_DIFFERENCE : DX_FINDING_ASSUMPTION);
}

/* Sets the place in the second list of each of the first. Returns whether all have a match. */
static bool match(dx_comparison *c, matcher m, uint32_t *places)
{
    for (int side = 0; side < 2; side++) {
        for (uint32_t i = 0; i < m.lists[side].count; i++) {
            const char *text = m.lists[side].items[i]->name;
            dx_name *name =
                *text ? dx_names_intern(&m.names[side], &c->diff->arena, text, strlen(text)) : NULL;
            if (name)
                name->meaning = (void *)&m.lists[side].items[i];
        }
    }
    bool is_whole = true;
    for (int side = 0; side < 2; side++) {
        for (uint32_t i = 0; i < m.lists[side].count; i++) {
            uint32_t place = place_of(&m, side, i);
            if (!side)
                places[i] = place;
            if (!side && place != UINT32_MAX)
                note_renamed(c, m.lists[0].items[i], m.lists[1].items[place]);
            if (place != UINT32_MAX)
                continue;
            is_whole = false;
            dx_text_format(&c->text, "%s ", m.role);
            dx_put_value_label(&c->text, m.lists[side].items[i]);
            dx_text_format(&c->text, " is only in %s", c->sides[side].name);
            dx_add_finding(c, DX_FINDING_DIFFERENCE);
        }
    }
    dx_names_free(&m.names[0]);
    dx_names_free(&m.names[1]);
    return is_whole;
}

static dx_type type_of(const dx_value *input)
{
    return input->type ? *input->type : (dx_type){.rank = DX_UNKNOWN_RANK};
}

/* Returns whether their dims can be paired. */
static bool compare_declarations(dx_comparison *c, const dx_value *x, const dx_value *y)
{
    dx_type a = type_of(x), b = type_of(y);
    bool is_alike = a.is_sequence == b.is_sequence && a.is_optional == b.is_optional,
         is_plain = !a.is_sequence && !a.is_optional;
    if (is_alike && is_plain && a.dtype == b.dtype && a.dtype && a.rank == b.rank)
        return true;
    bool differs = !is_alike || (a.dtype && b.dtype && a.dtype != b.dtype) ||
                   (a.rank >= 0 && b.rank >= 0 && a.rank != b.rank);
    dx_shape first = dx_shape_of_type(c->sides[0].analysis, x->type),
             second = dx_shape_of_type(c->sides[1].analysis, y->type);
    dx_put_pair(c, "input", x, &first, &second);
    dx_text_put(&c->text, differs ? "" : ", which cannot be compared");
    dx_add_finding(c, differs ? DX_FINDING_DIFFERENCE : DX_FINDING_DOUBT);
    return false;
}

bool dx_pair_interfaces(dx_comparison *c)
{
    const dx_block *a = c->sides[0].top, *b = c->sides[1].top;
    matcher inputs = {"input",
                      {{a->inputs.items, a->inputs.count}, {b->inputs.items, b->inputs.count}}},
            outputs = {"output",
                       {{a->outputs.items, a->outputs.count}, {b->outputs.items, b->outputs.count}},
                       true};
    if (!dx_vec_extend(c->ctx, c->inputs, a->inputs.count) ||
        !dx_vec_extend(c->ctx, c->outputs, a->outputs.count))
        return false;
    bool can_compare = match(c, inputs, c->inputs.items);
    for (uint32_t i = 0; i < a->inputs.count; i++)
        if (c->inputs.items[i] != UINT32_MAX)
            can_compare &=
                compare_declarations(c, a->inputs.items[i], b->inputs.items[c->inputs.items[i]]);
    bool has_all = match(c, outputs, c->outputs.items);
    bool is_in_order = a->outputs.count == b->outputs.count;
    for (uint32_t i = 0; i < a->outputs.count; i++)
        is_in_order &= c->outputs.items[i] == i;
    if (has_all && !is_in_order) {
        dx_text_put(&c->text, "the outputs come in another order");
        dx_add_finding(c, DX_FINDING_DIFFERENCE);
    }
    return can_compare && !c->ctx->out_of_memory;
}

typedef struct sharer {
    dx_comparison *c;
    dx_names pairs, used; /* Each means a symbol. */
} sharer;

static dx_expr *entry_for(sharer *s, dx_names *names, dx_expr a, dx_expr b)
{
    dx_expr key[] = {a, b};
    dx_name *name = dx_names_intern(names, &s->c->diff->arena, (const char *)key, sizeof key);
    if (name && !name->meaning)
        name->meaning = dx_arena_zeroed(&s->c->diff->arena, sizeof(dx_expr));
    return name ? name->meaning : NULL;
}

/* The first graph's symbol where that is still free, so that what is assumed of it stays. */
static dx_expr shared_dim(sharer *s, const dx_value *input, int axis, dx_expr a, dx_expr b)
{
    dx_context *ctx = s->c->ctx;
    dx_expr unnamed = DX_NO_EXPR, *shared = b ? entry_for(s, &s->pairs, a, b) : &unnamed;
    if (!shared || *shared)
        return shared ? *shared : DX_NO_EXPR;
    bool is_symbol = dx_expr_get_kind(ctx, a) == DX_EXPR_SYMBOL;
    dx_expr *used = is_symbol ? entry_for(s, &s->used, a, a) : NULL;
    if (used && !*used) {
        *shared = *used = a;
    } else {
        dx_text name = {.ctx = ctx};
        dx_text_format(&name, "%.40s_dim%d", input->name, axis);
        *shared = dx_new_symbol(dx_root_env(ctx), dx_text_view(&name), INT64_MIN, INT64_MAX);
        dx_text_free(&name);
    }
    (void)dx_vec_push(ctx, s->c->symbols, *shared);
    return *shared;
}

static void share_input(sharer *s, dx_value *const pair[2], dx_shape *shape)
{
    dx_comparison *c = s->c;
    dx_env *root = dx_root_env(c->ctx);
    dx_dims own[] = {dx_dims_of(shape), {shape->rank}}, shared = own[0];
    for (int axis = 0; axis < shared.rank; axis++) {
        own[1].at[axis] = pair[1]->type->dims[axis];
        int64_t size;
        bool is_fixed[] = {dx_int_value(root, own[0].at[axis], &size),
                           dx_int_value(root, own[1].at[axis], &size)};
        if (!is_fixed[0] || own[0].at[axis] != own[1].at[axis])
            shared.at[axis] = shared_dim(s, pair[0], axis, own[0].at[axis],
                                         is_fixed[0] || is_fixed[1] ? DX_NO_EXPR : own[1].at[axis]);
        for (int side = 0; side < 2; side++) {
            dx_expr *dim = &own[side].at[axis];
            if (!is_fixed[side])
                *dim = shared.at[axis];
            else if (*dim != shared.at[axis])
                (void)dx_vec_push(c->ctx, c->sides[side].fixed,
                                  (dx_guard){dx_eq(root, shared.at[axis], *dim),
                                             .reason = {"fixes $1 at $2", shared.at[axis], *dim}});
        }
    }
    for (int side = 0; side < 2 && shared.rank; side++)
        (void)dx_value_set_type(pair[side], shape->dtype, shared.rank, own[side].at);
    if (shared.rank)
        shape->dims = dx_arena_copy(&c->diff->arena, shared.at, sizeof shared.at);
}

void dx_share_dims(dx_comparison *c)
{
    const dx_block *a = c->sides[0].top, *b = c->sides[1].top;
    for (dx_side *side = c->sides; side < c->sides + 2; side++)
        for (uint32_t i = 0; i < side->top->inputs.count; i++)
            (void)dx_vec_push(c->ctx, side->declared, side->top->inputs.items[i]->type);
    /* The first graph's dims as its analysis has them, where the unnamed ones have symbols. */
    (void)dx_prepare(c->sides[0].analysis);
    for (uint32_t i = 0; i < a->inputs.count; i++) {
        dx_type type = type_of(a->inputs.items[i]);
        const dx_shape *seen = dx_first_shape(c->sides[0].analysis, a->inputs.items[i]);
        dx_dims dims = {type.rank > 0 ? type.rank : 0};
        for (int axis = 0; axis < dims.rank; axis++)
            dims.at[axis] = type.dims[axis] ? type.dims[axis] : dx_shape_dim(seen, axis);
        (void)dx_vec_push(c->ctx, c->shapes,
                          (dx_shape){dx_arena_copy(&c->diff->arena, dims.at, sizeof dims.at),
                                     .rank = (int8_t)type.rank, .kind = DX_SHAPE_TENSOR,
                                     .dtype = (uint8_t)type.dtype});
    }
    sharer s = {c};
    for (uint32_t i = 0; i < a->inputs.count && !c->ctx->out_of_memory; i++)
        share_input(&s, (dx_value *[]){a->inputs.items[i], b->inputs.items[c->inputs.items[i]]},
                    &c->shapes.items[i]);
    dx_names_free(&s.pairs);
    dx_names_free(&s.used);
}

void dx_restore_inputs(dx_comparison *c)
{
    for (dx_side *side = c->sides; side < c->sides + 2; side++) {
        for (uint32_t i = 0; i < side->declared.count; i++)
            side->top->inputs.items[i]->type = side->declared.items[i];
        dx_outdate_graph(side->top->graph);
    }
}

static dx_expr element_symbol(const dx_side *side, uint32_t input, int index)
{
    const dx_value *value = side->top->inputs.items[input];
    const dx_shape *shape = dx_stored_shape(side->analysis, value);
    if (index >= (int)dx_shape_element_count(shape))
        return DX_NO_EXPR;
    dx_origin origin = {value, index, true, DX_CAUSE_INPUT};
    return dx_fresh_symbol(side->analysis, origin, shape->dtype);
}

void dx_share_elements(dx_comparison *c)
{
    for (uint32_t i = 0; i < c->inputs.count; i++) {
        dx_expr list[DX_MAX_SYMBOL_ELEMENTS], other;
        uint16_t count = 0;
        for (;
             count < DX_MAX_SYMBOL_ELEMENTS && (list[count] = element_symbol(c->sides, i, count)) &&
             (other = element_symbol(c->sides + 1, c->inputs.items[i], count));
             count++) {
            (void)dx_vec_push(c->ctx, c->elements[0], list[count]);
            (void)dx_vec_push(c->ctx, c->elements[1], other);
            (void)dx_vec_push(c->ctx, c->symbols, list[count]);
        }
        c->shapes.items[i].elements =
            count ? dx_arena_copy(&c->diff->arena, list, count * sizeof *list) : NULL;
        c->shapes.items[i].element_count = count;
    }
}

dx_expr dx_in_shared_symbols(dx_comparison *c, int side, dx_expr e)
{
    if (!side || !e || !c->elements[1].count || c->ctx->out_of_memory)
        return e;
    return dx_expr_substitute(c->ctx, e, c->elements[1].items, c->elements[0].items,
                              c->elements[1].count);
}
