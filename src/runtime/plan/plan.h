/* A whole model's plan.
 *
 * A run learns its sizes in phases. The first starts with the inputs, and another with each op that
 * reveals a size. Each size is computed, and each guard checked, in the first phase that can. */
#ifndef DX_RUNTIME_PLAN_PLAN_H
#define DX_RUNTIME_PLAN_PLAN_H

#include "runtime/plan/launcher.h"
#include "runtime/program/program.h"

#include <dimex/plan.h>

enum {
    DX_PLAN_ALIGNMENT = 256, /* What CUDA gives an allocation, and its libraries expect. */
    DX_NO_PHASE = INT32_MAX  /* Of what the sizes so far do not tell. */
};

/* Where some numbers start among a phase's results. */
typedef struct dx_figures {
    uint32_t phase, first;
} dx_figures;

/* A symbol that the host is asked for. */
typedef struct dx_wanted {
    const struct dx_wanted *next;
    dx_expr symbol;
} dx_wanted;

typedef struct dx_location {
    const dx_value *value;
    struct dx_location *owner; /* Itself, or what it is a view of. */
    int rank;
    dx_storage storage;
    dx_figures sizes;    /* Its bytes and then its dims. */
    dx_figures elements; /* With DX_STORAGE_SIZES: those that are no numbers. */
    const dx_wanted *wanted;

    /* Of an owner. */
    bool is_on_device;
    bool is_written_twice; /* By a group, and by the host along with its op's other results. */
    uint32_t area;         /* In the arena. */
    int64_t offset;        /* In the weights. */
    dx_tensor *tensor;
    const void *contents;
} dx_location;

typedef struct dx_question {
    const dx_value *value;
    int position;
    bool is_element;
    dx_expr symbol; /* What the answer binds, if anything. */
} dx_question;

/* A part of the arena, which buffers take in turn. */
typedef struct dx_area {
    int64_t bytes, offset;
} dx_area;

typedef struct dx_phase {
    DX_VEC(dx_question) questions;
    DX_VEC(dx_expr) guards, results;
    DX_VEC(dx_location *) buffers;
    DX_VEC(const dx_launch *) launches;
    uint32_t first_area, last_area; /* The last is the launches' workspace. */
    int64_t *arguments, *values;
} dx_phase;

struct dx_step {
    dx_plan *plan;
    dx_step_kind kind;
    dx_stage stage;
    const dx_value **values; /* Its inputs and then its outputs. */
    uint32_t input_count, output_count;
    uint32_t group;
    bool runs_once;
    dx_figures layouts[DX_MATMUL_RESULT + 1];
    dx_figures figures; /* Of a launch. For another step, the phase that it starts. */
};

struct dx_plan {
    dx_context *ctx;
    dx_analysis *analysis;
    dx_arena arena;
    dx_launcher *launcher; /* Its launches point into this plan's results. */
    DX_VEC(dx_step) steps;
    DX_VEC(dx_phase) phases;
    DX_VEC(dx_area) areas;
    DX_VEC(const dx_value *) weights;
    DX_VEC(uint32_t) symbol_phases; /* By node, plus 1; 0 unless it is wanted. */
    dx_location *locations;         /* By value. */
    uint32_t value_count, reported_phases;
    int64_t weight_bytes;
    dx_program *program;
    int64_t *arguments, *registers, *results;
};

/* steps.c: lists the steps, and gives each value that they use a place. */
bool dx_plan_steps(dx_plan *plan, const dx_fusion *fusion);

/* phases.c */

/* Notes, at the values that they are read from, the symbols that a run will need. */
void dx_want_symbols(dx_plan *plan, const dx_fusion *fusion, dx_op_list order);

/* Appends what dx_step_layout gives. */
void dx_list_layout(dx_plan *plan, const dx_strided *part, dx_exprs *figures);

/* Makes the step ask for the symbols that are read from its outputs. */
void dx_start_phase(dx_plan *plan, dx_step *step);

/* Has the first phase that can compute them all do so, if one has been started. */
dx_figures dx_add_figures(dx_plan *plan, const dx_expr *list, size_t count);

/* NULL unless this run has reached their phase. */
const int64_t *dx_read_figures(const dx_plan *plan, dx_figures figures);

bool dx_compile_phases(dx_plan *plan);

/* arena.c */

bool dx_assign_areas(dx_plan *plan, const dx_fusion *fusion);

/* Sets the offsets of a phase's areas from its results. False if they overflow. */
bool dx_lay_out_areas(dx_plan *plan, const dx_phase *phase);

/* Gives an owner an offset in the weights. */
void dx_add_to_weights(dx_plan *plan, dx_location *location);

#endif
