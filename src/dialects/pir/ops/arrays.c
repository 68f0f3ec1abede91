/* Tensor arrays: sequences that change in place.
 *
 * A program goes on using the value that created an array, so that value has no one shape. A reader
 * finds what the array holds by going back to the latest op that wrote to it. A write keeps the new
 * state in its result, and a loop or a branch is summed up from the writes in it. */
#include "analysis/analysis.h"
#include "analysis/notes.h"
#include "dialects/pir/ops/rules.h"
#include "ir/rewrite.h"

enum {
    MAX_STEPS = 1 << 14, /* Ops that one reader looks at. It keeps the time linear. */
    MAX_REGIONS = 32     /* Loops and branches that it goes back through, each a C frame. */
};

enum {
    ARRAY,
    ITEM,
    POSITION
};

static void infer_write(dx_rule *r);
static void infer_create(dx_rule *r);
static void infer_length(dx_rule *r);

/* The first of the values that name one array. */
static const dx_value *root_of(const dx_value *array)
{
    for (int i = 0; array && i < MAX_STEPS && dx_pir_is_op(array->op, infer_write); i++)
        array = dx_op_operand(array->op, ARRAY);
    return array;
}

typedef struct search {
    dx_rule *r;
    const dx_value *root;
    int steps, regions;
} search;

typedef enum effect {
    LEAVES,
    WRITES_ITEM,
    MAY_CHANGE
} effect;

/* Whether a value is certain to be a tensor, or another array. */
static bool is_apart(const search *s, const dx_value *value)
{
    const dx_value *root = root_of(value);
    if (!root || root == s->root)
        return !root;
    const dx_shape *shape = dx_stored_shape(s->r->analysis, root);
    bool is_tensor = root->type ? !root->type->is_sequence && root->type->rank >= 0
                                : shape && dx_is_ranked(shape);
    return is_tensor || dx_pir_is_op(root->op, infer_create);
}

/* Of the op itself, without its regions. */
static effect effect_of(const search *s, const dx_op *op)
{
    if (dx_pir_is_op(op, infer_write) && root_of(dx_op_operand(op, ARRAY)) == s->root)
        return dx_op_operand(op, ITEM) && dx_op_operand(op, POSITION) ? WRITES_ITEM : MAY_CHANGE;
    dx_traits traits = dx_traits_of(op);
    for (uint32_t i = 0; i < op->operand_count; i++)
        if ((dx_has_role(traits, DX_WRITTEN, i) || dx_has_role(traits, DX_CONSUMED, i)) &&
            !is_apart(s, op->operands[i]))
            return MAY_CHANGE;
    return LEAVES;
}

/* What the regions of one op do to the array. */
typedef struct summary {
    search *s;
    const dx_shape *item; /* What the written ones have in common. NULL if there are none. */
    const dx_op *write;   /* One of them. */
    int writes;
    bool is_lost;
} summary;

static const dx_shape *closed_part(dx_rule *r, const dx_shape *shape)
{
    if (shape->kind == DX_SHAPE_SEQUENCE && shape->element_count) {
        const dx_shape *items[DX_MAX_ELEMENTS];
        for (int i = 0; i < shape->element_count; i++)
            items[i] = closed_part(r, shape->items[i + 1]);
        return dx_keep_shape(r, dx_listed_sequence(r, items, shape->element_count));
    }
    if (!dx_is_ranked(shape))
        return dx_keep_shape(r, dx_unknown_tensor(shape->dtype));
    dx_dims dims = dx_dims_of(shape);
    for (int i = 0; i < dims.rank; i++)
        dims.at[i] =
            dx_is_closed(r->analysis, dims.at[i]) ? dx_simplify(r->env, dims.at[i]) : DX_NO_EXPR;
    return dx_new_tensor(r, shape->dtype, dims);
}

const dx_shape *dx_pir_seen_from_outside(dx_rule *r, const dx_value *value)
{
    const dx_shape *inside = dx_stored_shape(r->analysis, value);
    return closed_part(r, inside ? inside : &dx_absent_shape);
}

static void sum_up_block(summary *sum, const dx_block *block)
{
    dx_rule *r = sum->s->r;
    for (uint32_t i = 0; i < block->ops.count && !sum->is_lost; i++) {
        const dx_op *op = block->ops.items[i];
        effect does = effect_of(sum->s, op);
        sum->is_lost = does == MAY_CHANGE || ++sum->s->steps > MAX_STEPS;
        if (does == WRITES_ITEM) {
            const dx_shape *item = dx_pir_seen_from_outside(r, op->operands[ITEM]);
            sum->item = sum->item ? dx_join(r, DX_NO_EXPR, sum->item, item) : item;
            sum->write = op;
            sum->writes++;
        }
        DX_EACH_REGION (region, op)
            sum_up_block(sum, region->block);
    }
}

static summary sum_up(search *s, const dx_op *op)
{
    summary sum = {.s = s};
    DX_EACH_REGION (region, op)
        sum_up_block(&sum, region->block);
    return sum;
}

/* How many items a trip adds, if each write is in the body itself and at the length that the array
 * has just then. Otherwise 0. */
static int appends_per_trip(const summary *sum, const dx_block *body)
{
    const dx_value *length = NULL;
    int appends = 0;
    for (uint32_t i = 0; i < body->ops.count; i++) {
        const dx_op *op = body->ops.items[i];
        if (dx_pir_is_op(op, infer_length) && root_of(dx_op_operand(op, ARRAY)) == sum->s->root) {
            length = dx_op_result(op, 0);
        } else if (effect_of(sum->s, op) == WRITES_ITEM) {
            appends += length && op->operands[POSITION] == length && !length->is_volatile;
            length = NULL;
        }
    }
    return appends == sum->writes ? appends : 0;
}

static dx_expr length_after(const summary *sum, const dx_op *loop, dx_expr before)
{
    dx_rule *r = sum->s->r;
    dx_env *env = r->env;
    dx_trips trips = dx_trips_of(r->analysis, loop);
    const dx_block *body = dx_op_get_block(loop, DX_FIRST_REGION);
    if (!trips.count || !body)
        return DX_NO_EXPR;
    dx_expr count = dx_simplify(env, trips.count);
    int appends = appends_per_trip(sum, body);
    if (appends)
        return dx_add(env, before, dx_mul(env, count, dx_int(env, appends)));

    /* Or there is one write, whose position goes up by one on each trip. */
    const dx_shape *at = dx_stored_shape(r->analysis, sum->write->operands[POSITION]);
    if (sum->writes > 1 || sum->write->block != body || !at || !at->elements ||
        at->element_count != 1 || !dx_dtype_is_integer(at->dtype))
        return DX_NO_EXPR;
    dx_expr first = dx_sub(env, at->elements[0], trips.number);
    if (!first || !dx_is_closed(r->analysis, first) || !dx_at_least(env, first, 0))
        return DX_NO_EXPR;
    dx_expr reached = dx_max(env, before, dx_add(env, first, count));
    return dx_select(env, dx_is_zero(env, count), before, reached);
}

/* NULL stands for an array of which nothing is known. */
static const dx_shape *after_regions(const summary *sum, const dx_op *op, const dx_shape *before)
{
    dx_rule *r = sum->s->r;
    if (sum->is_lost || !before || !sum->writes)
        return sum->is_lost ? NULL : before;
    if (!dx_has_run(r->analysis, op))
        return NULL;
    if (dx_trips_of(r->analysis, op).count == DX_ZERO)
        return before;
    const dx_shape *item = before->dims[0] == DX_ZERO
                               ? sum->item
                               : dx_join(r, DX_NO_EXPR, before->items[0], sum->item);
    return dx_keep_shape(r, dx_uniform_sequence(r, length_after(sum, op, before->dims[0]), item));
}

static const dx_shape *stored_array(dx_rule *r, const dx_value *value)
{
    const dx_shape *shape = value ? dx_stored_shape(r->analysis, value) : NULL;
    return shape && shape->kind == DX_SHAPE_SEQUENCE ? dx_current_shape(r->analysis, value) : NULL;
}

static const dx_shape *empty_array(dx_rule *r, const dx_op *creator)
{
    const dx_type *type = creator->result_count ? creator->results[0].type : NULL;
    dx_shape item = dx_unknown_tensor(type ? type->dtype : DX_DTYPE_UNKNOWN);
    return dx_keep_shape(r, dx_uniform_sequence(r, DX_ZERO, &item));
}

/* What a loop gives for an array that it carries, if its body passes that same array on. */
static const dx_shape *carried_array(search *s, const dx_op *loop, uint32_t index);

static const dx_shape *as_defined(search *s)
{
    const dx_op *op = s->root->op;
    if (dx_pir_is_op(op, infer_create))
        return empty_array(s->r, op);
    const dx_shape *stored = stored_array(s->r, s->root);
    return stored || !op || !(dx_traits_of(op) & DX_LOOPS)
               ? stored
               : carried_array(s, op, (uint32_t)(s->root - op->results));
}

/* Just before the op runs. */
static const dx_shape *state_before(search *s, const dx_op *op)
{
    for (uint32_t at = dx_position_of(op); ++s->steps <= MAX_STEPS;) {
        if (!at && s->root->block == op->block)
            return as_defined(s);
        const dx_op *outer = at ? NULL : op->block->parent;
        op = at ? op->block->ops.items[--at] : outer;
        if (!op)
            return NULL;
        if (op == s->root->op)
            return as_defined(s);
        effect does = outer ? LEAVES : effect_of(s, op);
        if (does != LEAVES)
            return does == WRITES_ITEM ? stored_array(s->r, dx_op_result(op, 0)) : NULL;
        bool runs_once = outer && dx_traits_of(op) & (DX_BODY | DX_BRANCHES);
        summary sum = runs_once ? (summary){0} : sum_up(s, op);
        if (sum.is_lost || (sum.writes && (outer || ++s->regions > MAX_REGIONS)))
            return NULL;
        if (sum.writes)
            return after_regions(&sum, op, state_before(s, op));
        at = outer ? dx_position_of(op) : at;
    }
    return NULL;
}

static const dx_shape *carried_array(search *s, const dx_op *loop, uint32_t index)
{
    const dx_block *body = dx_op_get_block(loop, DX_FIRST_REGION);
    if (!body || index >= body->inputs.count || index + 1 >= body->outputs.count ||
        root_of(body->outputs.items[index + 1]) != body->inputs.items[index] ||
        ++s->regions > MAX_REGIONS)
        return NULL;
    s->root = root_of(dx_op_operand(loop, index + 1));
    const dx_shape *before = s->root ? state_before(s, loop) : NULL;
    s->root = body->inputs.items[index];
    summary sum = sum_up(s, loop);
    return after_regions(&sum, loop, before);
}

const dx_shape *dx_pir_operand_now(dx_rule *r, int index)
{
    const dx_shape *own = dx_operand(r, index);
    if (own->kind != DX_SHAPE_TENSOR || own->rank >= 0 || dx_is_rewriting(r))
        return own;
    dx_look_beyond_operands(r);
    search s = {.r = r, .root = root_of(r->op->operands[index])};
    const dx_shape *found = s.root ? state_before(&s, r->op) : NULL;
    return found && found->kind == DX_SHAPE_SEQUENCE ? found : own;
}

/* Sets the declared dtypes, which is all that a pass learns of an array. */
static const dx_shape *start(dx_rule *r)
{
    for (int i = 0; i < dx_result_count(r); i++)
        dx_set_dtype(r, i, dx_declared_result(r, i).dtype);
    const dx_shape *array = dx_pir_operand_now(r, ARRAY);
    return array->kind == DX_SHAPE_SEQUENCE && !dx_is_rewriting(r) ? array : NULL;
}

static void infer_create(dx_rule *r)
{
    (void)start(r);
    if (!dx_is_rewriting(r))
        dx_copy_result(r, 0, empty_array(r, r->op));
}

/* A write past the end makes the array longer, and leaves items without a buffer in between. */
static void infer_write(dx_rule *r)
{
    const dx_shape *array = start(r);
    if (!array)
        return;
    dx_env *env = r->env;
    const dx_shape *item = dx_keep_shape(r, dx_pir_without_contents(r, dx_operand(r, ITEM)));
    dx_expr length = array->dims[0], position = dx_operand_integer(r, POSITION);
    int listed = array->element_count, index = dx_static_index(position, length);
    if (position && position == length && dx_is_small(length)) {
        dx_infer_insert(r, array, position, item);
    } else if (listed && index >= 0 && position == DX_SMALL(index)) {
        const dx_shape *items[DX_MAX_ELEMENTS];
        for (int i = 0; i < listed; i++)
            items[i] = i == index ? item : array->items[i + 1];
        *dx_result(r, 0) = dx_listed_sequence(r, items, listed);
    } else {
        item = length == DX_ZERO ? item : dx_join(r, DX_NO_EXPR, array->items[0], item);
        *dx_result(r, 0) =
            dx_uniform_sequence(r, dx_max(env, length, dx_add(env, position, DX_ONE)), item);
    }
}

static void read_item(dx_rule *r, int result, const dx_shape *array, dx_expr position)
{
    int index = array->element_count ? dx_static_index(position, array->dims[0]) : -1;
    if (array->items[index + 1]->dtype)
        dx_copy_result(r, result, array->items[index + 1]);
}

static void infer_read(dx_rule *r)
{
    const dx_shape *array = start(r);
    if (array)
        read_item(r, 0, array, dx_pir_list(r, "starts", 1).at[0]);
}

static void infer_pop(dx_rule *r)
{
    const dx_shape *array = start(r);
    if (array)
        read_item(r, 1, array, dx_pir_integer(r, "index", DX_NO_OPERAND, -1));
}

/* Some or all of the items. The variant tells whether it is all. */
static void infer_part(dx_rule *r)
{
    const dx_shape *array = start(r);
    if (array)
        *dx_result(r, 0) =
            r->variant ? *array : dx_uniform_sequence(r, DX_NO_EXPR, array->items[0]);
}

/* The second result has a size for each item. All items have one rank, so the declared one will do,
 * but Paddle declares 0 or 1 also when it knows none. */
static void infer_to_tensor(dx_rule *r)
{
    const dx_shape *array = start(r);
    dx_shape declared = dx_result_count(r) ? dx_declared_result(r, 0) : dx_absent_shape;
    dx_set_dtype(r, 1, DX_INT32);
    dx_set_result(r, 1, DX_DIMS(array ? array->dims[0] : DX_NO_EXPR));
    if (array && array->items[0]->rank >= 0) {
        (dx_attr_flag(r, "use_stack") ? dx_infer_stack_items
                                      : dx_infer_concat_items)(r, array, dx_attr_int(r, "axis", 0));
    } else if (dx_is_ranked(&declared) && declared.rank > 1) {
        dx_set_result(r, 0, dx_filled(declared.rank, DX_NO_EXPR));
        dx_take_on_trust(r, "gives the rank that the model declares");
    }
}

static void infer_length(dx_rule *r)
{
    const dx_shape *array = start(r);
    dx_set_dtype(r, 0, DX_INT64);
    dx_set_result(r, 0, DX_DIMS(DX_ONE));
    dx_expr *length = dx_new_elements(r, 0);
    if (length) {
        *length = array && array->dims[0] ? array->dims[0] : dx_fresh_element(r, 0, 0);
        dx_define(r, dx_is_nonnegative(r->env, *length));
    }
}

#define READS (DX_PURE | DX_VIEW_OF(0))

const dx_op_record dx_pir_arrays[] = {
    PD_OP("array_length", infer_length, DX_PURE),
    PD_OP("array_pop", infer_pop, DX_VIEW_OF(0) | DX_WRITES(0) | DX_ASSIGNS),
    PD_OP("array_read", infer_read, READS),
    PD_OP("array_to_tensor", infer_to_tensor, READS),
    PD_OP("array_write_", infer_write, DX_IN_PLACE_OF(0) | DX_VIEW_OF(1) | DX_ASSIGNS),
    PD_OP("assign_array", infer_part, DX_EFFECTS | DX_VIEW_OF(0), true),
    PD_OP("assign_array_", infer_part, DX_IN_PLACE | DX_VIEW_OF(0), true),
    PD_OP("create_array", infer_create, DX_PURE),
    PD_OP("create_array_like", infer_part, DX_EFFECTS, true),
    PD_OP("slice_array", infer_part, READS, false),
    PD_OP("slice_array_dense", infer_read, READS),
    PD_OP("tensor_to_array", infer_part, DX_EFFECTS | DX_VIEW_OF_ALL, true),
    {0},
};
