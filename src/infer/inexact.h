/* What real.c leaves to inexact.c. */
#ifndef DX_INFER_INEXACT_H
#define DX_INFER_INEXACT_H

#include "infer/scalar.h"

bool dx_is_inexact(const dx_rule *r, dx_expr real);

/* Unknown unless each operand is a constant, exact or not. */
dx_expr dx_inexact_apply(dx_rule *r, dx_operator op, dx_dtype dtype, dx_expr a, dx_expr b);

/* These two take an inexact constant. */
dx_expr dx_inexact_convert(dx_rule *r, dx_expr real, dx_dtype to);
dx_interval dx_inexact_truncate(const dx_rule *r, dx_expr real);

#endif
