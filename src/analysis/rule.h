/* What a shape rule is written with.
 *
 * Nothing here needs checking. When a rule meets something that it cannot know (an unknown rank),
 * it gives up; when the op can never run, it fails. Either way it runs on to its end with harmless
 * values, and from then on its requirements and dims are ignored. A DX_NO_EXPR in a result becomes
 * a fresh symbol. A requirement that has one is skipped, and leaves the op unchecked.
 *
 * A result starts as a tensor of unknown rank with the first operand's dtype. */
#ifndef DX_ANALYSIS_RULE_H
#define DX_ANALYSIS_RULE_H

#include "analysis/shape.h"

typedef enum dx_padding {
    DX_PAD_CONSTANT,
    DX_PAD_REFLECT,
    DX_PAD_EDGE,
    DX_PAD_OTHER
} dx_padding;

/* How a rule has moved or reduced its first operand's axes, for passes that look inside ops. The
 * shared shape functions fill it in, so no pass needs to unpack an op's attributes again. */
typedef struct dx_motion {
    bool is_set;
    uint8_t from[DX_MAX_RANK];                     /* By a transpose: each axis's source. */
    dx_expr start[DX_MAX_RANK], step[DX_MAX_RANK]; /* By a slice. */
    uint32_t reduced;

    /* For a dx_pattern, which leaves `is_set` false. `start` has a pad's sizes in front, `step` a
     * tile's repeats, and the first of each a range's numbers. */
    uint32_t along;  /* The axis to join, cut, gather or count along, or all that may be padded. */
    bool is_stacked; /* The parts lack that axis. */
    dx_expr fill;
    dx_padding padding;
    int padding_operand; /* If this is 0, or the op lacks it, the next stands in. */
    double padding_value;
} dx_motion;

struct dx_rule {
    dx_env *env;
    const dx_op *op;
    dx_analysis *analysis;
    dx_shape *results;
    int variant;       /* From the op's record. */
    dx_motion *motion; /* Usually NULL. */
    bool stopped;
    bool is_read_only; /* A pass that reads an op like a rule, and cannot fail it. */
    dx_shape spare;    /* Takes the writes to results that the op does not have. */
};

/* A shape or a list of integers, by value. */

enum {
    DX_MAX_LIST = 2 * DX_MAX_RANK /* Pads come in pairs. */
};

typedef struct dx_dims {
    int rank;
    dx_expr at[DX_MAX_LIST];
} dx_dims;

#define DX_DIMS(...)                                                                               \
    ((dx_dims){(int)(sizeof((dx_expr[]){__VA_ARGS__}) / sizeof(dx_expr)), {__VA_ARGS__}})
#define DX_SCALAR ((dx_dims){0})

/* A full list ignores more; it is past the rank limit by then. */
static inline void dx_push(dx_dims *dims, dx_expr dim)
{
    if (dims->rank < DX_MAX_LIST)
        dims->at[dims->rank++] = dim;
}

/* Pushes source[from:to]. */
static inline void dx_push_range(dx_dims *dims, dx_dims source, int from, int to)
{
    for (int i = from > 0 ? from : 0; i < to && i < source.rank; i++)
        dx_push(dims, source.at[i]);
}

/* A negative axis counts from the end. DX_NO_EXPR if there is no such axis. */
static inline dx_expr dx_dim(dx_dims dims, int axis)
{
    axis += axis < 0 ? dims.rank : 0;
    return axis >= 0 && axis < dims.rank ? dims.at[axis] : DX_NO_EXPR;
}

dx_dims dx_filled(int rank, dx_expr dim);

/* Rank 0 unless the shape is a ranked tensor. */
dx_dims dx_dims_of(const dx_shape *shape);

/* Stopping */

void dx_give_up(dx_rule *r);

/* The message continues "the op can never run: ". */
void dx_reject(dx_rule *r, const char *format, ...) DX_PRINTF(2);

/* Operands */

static inline int dx_operand_count(const dx_rule *r)
{
    return (int)r->op->operand_count;
}

static inline bool dx_has_operand(const dx_rule *r, int index)
{
    return index >= 0 && index < dx_operand_count(r) && r->op->operands[index];
}

/* Absent if omitted. */
const dx_shape *dx_operand(dx_rule *r, int index);

/* A tensor that the op needs, whose rank may be unknown. */
const dx_shape *dx_tensor_operand(dx_rule *r, int index);

/* These two give up on an unknown rank. */
dx_dims dx_operand_dims(dx_rule *r, int index);
dx_dims dx_operand_of_min_rank(dx_rule *r, int index, int rank);

/* An unknown rank gives that many unknown dims. */
dx_dims dx_operand_of_rank(dx_rule *r, int index, int rank);

/* The elements of an integer tensor, unknown ones too. Gives up if their number is unknown. */
dx_dims dx_operand_list(dx_rule *r, int index);

/* The element of a tensor that has just one, or DX_NO_EXPR. For a float, its handle. */
dx_expr dx_operand_scalar(dx_rule *r, int index);

/* Runs a rule as if the first operand had this shape. Gives up if that value is another one too. */
void dx_apply_rule_to(dx_rule *r, void (*rule)(dx_rule *r), const dx_shape *first);

/* For a rule that reads other ops' shapes, too. After any edit the analysis then starts again. */
void dx_look_beyond_operands(dx_rule *r);

/* Says that the op may give this operand another shape. If the value is read again, the analysis
 * starts again and knows only its dtype. */
void dx_note_new_shape(dx_rule *r, int operand);

/* Attributes. One of the wrong type fails the rule. */

const dx_attribute *dx_attr(dx_rule *r, const char *name, dx_attribute_kind kind);
bool dx_has_attr(const dx_rule *r, const char *name);
int64_t dx_attr_int(dx_rule *r, const char *name, int64_t fallback);
int64_t dx_attr_required(dx_rule *r, const char *name);
double dx_attr_float(dx_rule *r, const char *name, double fallback);
const char *dx_attr_string(dx_rule *r, const char *name, const char *fallback);
bool dx_attr_is(dx_rule *r, const char *name, const char *value);
dx_dtype dx_attr_dtype(dx_rule *r, const char *name, dx_dtype fallback);

static inline bool dx_attr_flag(dx_rule *r, const char *name)
{
    return dx_attr_int(r, name, 0) != 0;
}

/* Empty if absent. */
dx_dims dx_attr_list(dx_rule *r, const char *name);

/* A list that is an attribute in old opsets and an operand in new ones. Empty if neither. */
dx_dims dx_list_argument(dx_rule *r, const char *name, int index);

/* The axis in [0, rank). */
int dx_axis(dx_rule *r, int64_t axis, int rank);

/* A constant's value. Gives up if it is not one. */
int64_t dx_constant(dx_rule *r, dx_expr e);

/* Requirements */

/* What the op does that needs a condition, continuing the op's name. $1 and $2 stand for a and b.
 */
typedef struct dx_reason {
    const char *text;
    dx_expr a, b;
} dx_reason;

#define DX_BECAUSE(...) ((dx_reason){.text = __VA_ARGS__})

/* Only for what every successful run meets. */
void dx_require(dx_rule *r, dx_expr condition, dx_reason reason);

/* Returns whichever is known. */
dx_expr dx_require_equal(dx_rule *r, dx_expr a, dx_expr b);

/* Lists an assumption that the results rest on. False, and nothing listed, if it cannot hold. */
bool dx_rely_on(dx_rule *r, dx_expr condition, dx_reason reason);

/* Says that the op may fail although its requirements are met. `why` continues the op's name, and
 * lives as long as the analysis. */
void dx_leave_unchecked(dx_rule *r, const char *why);

/* Lists an assumption that is no condition on sizes. `what` is like `why` above. */
void dx_take_on_trust(dx_rule *r, const char *what);

/* What the specification requires, and other runtimes may, but the reference runtime does not. */
void dx_advise(dx_rule *r, dx_expr condition, dx_reason reason);

/* For an operand whose elements, or those of one column, must lie in [-size, size) unless a
 * condition holds, and whose extrema are not known. It is proved from their bounds, becomes a limit
 * on an input's contents, or leaves the op unchecked. */
void dx_check_indices(dx_rule *r, int operand, int column, dx_expr size, dx_expr unless);

/* States what is true of a fresh symbol by its meaning. It is not a guard. */
void dx_define(dx_rule *r, dx_expr condition);

/* Results */

static inline int dx_result_count(const dx_rule *r)
{
    return (int)r->op->result_count;
}

dx_shape *dx_result(dx_rule *r, int index);
void dx_set_result(dx_rule *r, int index, dx_dims dims);

/* Works after the rule has given up, too. */
void dx_set_dtype(dx_rule *r, int index, dx_dtype dtype);

/* The dims, or unknown rank, of `like`. The dtype stays. */
void dx_copy_dims(dx_rule *r, int index, const dx_shape *like);

/* Whether a pass is going to build on the results. */
bool dx_is_rewriting(const dx_rule *r);

/* What the model declares of a result. Nothing, while a pass ignores declarations. */
dx_shape dx_declared_result(dx_rule *r, int index);

/* Everything of `like`. */
void dx_copy_result(dx_rule *r, int index, const dx_shape *like);

/* Room for the elements of a result whose dims and dtype are set, all unknown; NULL if they are not
 * tracked. Their number is the result's element_count. */
dx_expr *dx_new_elements(dx_rule *r, int index);

void dx_set_extrema(dx_rule *r, int index, const dx_extrema *extrema, int count);

/* A size that depends on tensor contents, from 0 to `limit` (which may be DX_NO_EXPR). The rule
 * must put it on that axis of that result, and may put it elsewhere too. */
dx_expr dx_fresh_size(dx_rule *r, int index, int axis, dx_expr limit);

/* The same for result 0, of a size that follows from one value alone. Ops that take the same
 * `measure` (any number that names what is counted) of the same value share the symbol. */
dx_expr dx_measured_size(dx_rule *r, const dx_value *value, int measure, int axis, dx_expr limit);

/* That symbol if it exists already, else DX_NO_EXPR. */
dx_expr dx_known_measure(dx_rule *r, const dx_value *value, int measure);

/* A symbol for one element of an integer result whose dtype is set. */
dx_expr dx_fresh_element(dx_rule *r, int index, int element);

/* Memory that lives as long as the analysis. When there is none, the rule stops. */
void *dx_rule_alloc(dx_rule *r, size_t size);

#endif
