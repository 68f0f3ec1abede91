/* The families of Paddle's rules. */
#include "dialects/pir/ops/rules.h"

const dx_family dx_pir_families[] = {
    {"paddle programs", dx_pir_builtin},        {"paddle generators", dx_pir_generators},
    {"paddle reshaping", dx_pir_reshaping},     {"paddle layout", dx_pir_layout},
    {"paddle slicing", dx_pir_slicing},         {"paddle indexing", dx_pir_indexing},
    {"paddle elementwise", dx_pir_elementwise}, {"paddle reduction", dx_pir_reduction},
    {"paddle linear algebra", dx_pir_linear},   {"paddle convolution", dx_pir_convolution},
    {"paddle vision", dx_pir_vision},           {"paddle layers", dx_pir_layers},
    {"paddle losses", dx_pir_losses},           {"paddle signal", dx_pir_signal},
    {"paddle control flow", dx_pir_control},    {0},
};
