/* Recognising reshape and its kin, under all their names. */
#include "passes/edit.h"

static const struct {
    const char *name, *onnx, *legacy[2];
} families[] = {
    [DX_VIEW_RESHAPE] = {"reshape", "Reshape", {"reshape2", "reshape_with_xshape"}},
    [DX_VIEW_SQUEEZE] = {"squeeze", "Squeeze", {"squeeze2", "squeeze_with_xshape"}},
    [DX_VIEW_UNSQUEEZE] = {"unsqueeze", "Unsqueeze", {"unsqueeze2", "unsqueeze_with_xshape"}},
    [DX_VIEW_FLATTEN] = {"flatten", "Flatten", {"flatten_contiguous_range", "flatten_with_xshape"}},
};

static bool drop_prefix(dx_span *name, const char *prefix)
{
    size_t length = strlen(prefix);
    bool found = strncmp(name->data, prefix, length) == 0;
    *name = found ? (dx_span){name->data + length, name->size - length} : *name;
    return found;
}

static bool drop_suffix(dx_span *name, const char *suffix)
{
    size_t length = strlen(suffix);
    bool found =
        name->size > length && memcmp(name->data + name->size - length, suffix, length) == 0;
    name->size -= found ? length : 0;
    return found;
}

dx_view_op dx_as_view(const dx_op *op)
{
    dx_span name = dx_span_of(op->def->type);
    bool has_dialect = drop_prefix(&name, "pd_op.") || drop_prefix(&name, "cinn_op.");
    dx_view_op view = {.is_in_place = drop_suffix(&name, "_")};
    view.is_gradient = drop_suffix(&name, "_grad");
    if (!op->result_count || !dx_op_operand(op, 0) || !dx_op_operand(op, view.is_gradient))
        return (dx_view_op){0};
    for (view.family = DX_VIEW_RESHAPE; view.family < DX_COUNT(families); view.family++) {
        view.name = families[view.family].name;
        view.is_onnx = dx_op_is(op, families[view.family].onnx);
        view.is_legacy = dx_span_is(name, families[view.family].legacy[0]) ||
                         dx_span_is(name, families[view.family].legacy[1]);
        if (view.is_onnx || view.is_legacy || (has_dialect && dx_span_is(name, view.name)))
            return view;
    }
    return (dx_view_op){0};
}
