/* Finding a rule, and the analysis that uses them all. */
#include "dialects/registry.h"

#include "analysis/analysis.h"

static const dx_family *const dialects[] = {dx_onnx_families, dx_pir_families};

/* An analysis asks once per op type. */
const dx_builtin *dx_find_rule(const char *op_type)
{
    for (size_t i = 0; i < DX_COUNT(dialects); i++)
        for (const dx_family *family = dialects[i]; family->name; family++)
            for (const dx_builtin *rule = family->rules; rule->op_type; rule++)
                if (rule->op_type[0] == op_type[0] && strcmp(rule->op_type, op_type) == 0)
                    return rule;
    return NULL;
}

const char *dx_known_op_type(size_t index, const char **family_name)
{
    for (size_t i = 0; i < DX_COUNT(dialects); i++) {
        for (const dx_family *family = dialects[i]; family->name; family++) {
            if (family_name)
                *family_name = family->name;
            for (const dx_builtin *rule = family->rules; rule->op_type; rule++)
                if (index-- == 0)
                    return rule->op_type;
        }
    }
    return NULL;
}

dx_analysis *dx_graph_analysis(dx_graph *graph)
{
    if (!graph)
        return NULL;
    return graph->analysis.state ? graph->analysis.state : dx_analysis_new(graph, dx_find_rule);
}
