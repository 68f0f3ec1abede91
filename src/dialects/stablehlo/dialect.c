/* StableHLO's record, for the dialects that exporters mix in too. */
#include "dialects/stablehlo/format/reader.h"
#include "dialects/stablehlo/ops/rules.h"
#include "passes/edit.h"

static const dx_op_family families[] = {
    {"stablehlo elementwise", dx_hlo_elementwise},
    {"stablehlo layout", dx_hlo_layout},
    {"stablehlo slicing", dx_hlo_slicing},
    {"stablehlo linear algebra", dx_hlo_linear},
    {"stablehlo windows and reductions", dx_hlo_windows},
    {"stablehlo control flow", dx_hlo_control},
    {"stablehlo devices", dx_hlo_devices},
    {"mlir sizes", dx_hlo_sizes},
    {0},
};

/* Passes drop its ops, but make none. */
static dx_value *no_constant(dx_editor *e, const dx_tensor *tensor)
{
    (void)e;
    (void)tensor;
    return NULL;
}

static const char *no_size_op(const dx_editor *e, dx_size_op op)
{
    (void)e;
    (void)op;
    return NULL;
}

static const dx_builders builders = {
    .constant = no_constant, .size_op = no_size_op, .group_type = DX_GROUP_TYPE};

static dx_status write_file(dx_graph *graph, const char *path)
{
    (void)path;
    return dx_fail(graph->ctx, DX_ERROR_ARGUMENT,
                   "dimex does not write MLIR; a .pir file can hold the graph");
}

const dx_dialect dx_stablehlo_dialect = {
    .families = families,
    .unstated_traits = DX_EFFECTS | DX_VIEW_OF_ALL, /* A tensor is a value, which no op changes. */
    .annotations = "mhlo.sharding sdy.sharding xla_shape",
    .branch_names = {DX_FIRST_REGION, DX_SECOND_REGION},
    .builders = &builders,
    .recognises = dx_is_mlir,
    .read = dx_read_mlir_mapping,
    .write_file = write_file,
};
