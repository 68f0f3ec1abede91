/* A plan for a whole model: its steps in order, and where each value lies.
 *
 * It is made once, and serves every size that the guards allow. The host owns two blocks of device
 * memory, each aligned to 256 bytes: the weights, whose size is fixed, and the arena. It walks the
 * steps of one run at a time. */
#ifndef DIMEX_PLAN_H
#define DIMEX_PLAN_H

#include <dimex/launch.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct dx_plan dx_plan;
typedef struct dx_step dx_step;

/* Without a device it plans for the limits of an H100, and the host launches the kernels itself. A
 * graph in which an op may change its operand is refused. Free it before the fusion plan and the
 * device. */
DX_API dx_plan *dx_plan_new(const dx_fusion *fusion, dx_device *device);
DX_API void dx_plan_free(dx_plan *plan);

/* Compiles every variant that some size could pick. Otherwise each is compiled at its first use. */
DX_API dx_status dx_plan_compile(dx_plan *plan);

/* Steps */

typedef enum dx_step_kind {
    DX_STEP_INPUTS = 0, /* The first step. The host writes its outputs, the graph's inputs. */
    DX_STEP_LAUNCH = 1, /* A group's kernel. */
    DX_STEP_HOST = 2,   /* The host computes an op, with any subgraphs that it has. */
    DX_STEP_VIEW = 3,   /* Nothing to do: its output lies where its input does. */
    DX_STEP_WRITE = 4   /* The host copies dx_plan_contents of its output to the arena. */
} dx_step_kind;

DX_API dx_step *dx_plan_step(const dx_plan *plan, size_t index); /* NULL past the last. */
DX_API dx_step_kind dx_step_get_kind(const dx_step *step);

/* NULL if it has none. */
DX_API const dx_op *dx_step_op(const dx_step *step);
DX_API const dx_group *dx_step_group(const dx_step *step);

/* Whether it is a launch that a host may leave out after the first run that succeeds. */
DX_API bool dx_step_runs_once(const dx_step *step);

/* An op's inputs are its operands, with NULL for an omitted one, and then the outer values that its
 * subgraphs use. A call's argument or result is replaced by the value that it stands for. */
DX_API size_t dx_step_input_count(const dx_step *step);
DX_API const dx_value *dx_step_input(const dx_step *step, size_t index);
DX_API size_t dx_step_output_count(const dx_step *step);
DX_API const dx_value *dx_step_output(const dx_step *step, size_t index);

/* Of a host's op that has taken over those around it; otherwise NULL. The bases of its parts then
 * replace the step's first two inputs and its output, and that of any bias is its last input. */
DX_API const dx_matmul *dx_step_matmul(const dx_step *step);

/* A part's offset, then its dims, then its strides, at the sizes reported; or NULL. */
DX_API const int64_t *dx_step_layout(const dx_step *step, dx_matmul_part part);

/* What holds the graph's output of this index at the end of a run. NULL past the last. */
DX_API const dx_value *dx_plan_output(const dx_plan *plan, size_t index);

/* Sizes */

/* What the plan asks about the outputs of the first step, and of a host's op whose sizes depend on
 * contents: the dims of all that have a known rank, omitted ones too, in order, and then any
 * row-major elements that it needs. Of `axis` and `element` (each may be NULL), the one that does
 * not apply is set to -1. NULL past the last. */
DX_API const dx_value *dx_step_question(const dx_step *step, size_t index, int *axis, int *element);

/* Answers them, before the step's outputs are stored. That checks the guards and computes the sizes
 * that now follow. The first step always needs it, as it starts a run and checks all the guards on
 * the inputs. Sizes that are refused give DX_ERROR_CONTRADICTION. It allocates nothing. */
DX_API dx_status dx_step_report(dx_step *step, const int64_t *answers);

/* For the sizes that this run has reported so far; -1 before the first. If a later report makes it
 * grow, the arena must keep its contents. */
DX_API int64_t dx_plan_arena_bytes(const dx_plan *plan);

/* Values */

typedef enum dx_storage {
    DX_STORAGE_NONE = 0,    /* No step reads or writes it. */
    DX_STORAGE_ARENA = 1,   /* Dense and row-major, like the next three. */
    DX_STORAGE_WEIGHT = 2,  /* A constant. It has an offset in the weights if a kernel reads it. */
    DX_STORAGE_DERIVED = 3, /* In the weights, where a step that runs once writes it. */
    DX_STORAGE_SIZES = 4,   /* It follows from sizes. It has an offset if a kernel reads it. */
    DX_STORAGE_HOST = 5     /* The host keeps it, as it does a sequence or a tensor of strings. */
} dx_storage;

DX_API dx_storage dx_plan_storage(const dx_plan *plan, const dx_value *value);

/* Each is -1 if the value has none, or if it takes sizes that have not been reported. */
DX_API int dx_plan_rank(const dx_plan *plan, const dx_value *value);
DX_API int64_t dx_plan_dim(const dx_plan *plan, const dx_value *value, int axis);
DX_API int64_t dx_plan_bytes(const dx_plan *plan, const dx_value *value);
DX_API int64_t dx_plan_offset(const dx_plan *plan, const dx_value *value);

/* Little-endian, and perhaps not aligned. A weight's last as long as the plan, and those that
 * follow from sizes until the next run starts. NULL on failure, and for any other value. */
DX_API const void *dx_plan_contents(dx_plan *plan, const dx_value *value);

/* Before the first run, the host copies the contents of each of these to its offset. NULL past the
 * last. */
DX_API const dx_value *dx_plan_weight(const dx_plan *plan, size_t index);
DX_API int64_t dx_plan_weight_bytes(const dx_plan *plan);

/* Launches */

/* Queues the step's kernel on the plan's device. `stream` is as for dx_launcher_launch. */
DX_API dx_status dx_step_launch(dx_step *step, void *arena, void *weights, void *stream);

/* As dx_launcher_check_indices. Call it before the outputs of a run are used. */
DX_API dx_status dx_plan_check_indices(dx_plan *plan);

/* A host can instead compile the source, which defines
 *
 *     fused(struct {int64_t arguments[]}, int64_t first_block, int32_t stage, void *workspace,
 *           the inputs..., the outputs..., int32_t *flag if the group checks indices)
 *
 * NULL if no size picks the variant. Free it with dx_string_free. */
DX_API char *dx_step_source(const dx_step *step, int variant, dx_backend backend);
DX_API int dx_step_variant_count(const dx_step *step);

/* These are for the sizes reported, and -1 or NULL without them. The kernel declares its shared
 * memory itself. The workspace is at an offset in the arena. */
DX_API int dx_step_variant(const dx_step *step);
DX_API int64_t dx_step_block(const dx_step *step);
DX_API int64_t dx_step_shared_bytes(const dx_step *step);
DX_API int64_t dx_step_workspace(const dx_step *step);
DX_API const int64_t *dx_step_arguments(const dx_step *step, size_t *count);

/* A step launches its kernel once, several times, or not at all if its outputs are empty. This is
 * the grid of one launch, with two more of its arguments; 0 past the last. */
DX_API int64_t dx_step_grid(const dx_step *step, size_t index, int64_t *first_block,
                            int32_t *stage);

#ifdef __cplusplus
}
#endif
#endif
