/* The families of Paddle's rules. */
#include "infer/pir/rules.h"

const dx_family dx_pir_families[] = {
    {"paddle programs", dx_pir_builtin},        {"paddle generators", dx_pir_generators},
    {"paddle reshaping", dx_pir_reshaping},     {"paddle layout", dx_pir_layout},
    {"paddle elementwise", dx_pir_elementwise}, {"paddle reduction", dx_pir_reduction},
    {"paddle control flow", dx_pir_control},    {0},
};
