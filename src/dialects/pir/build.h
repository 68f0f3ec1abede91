/* How passes write PIR. */
#ifndef DX_DIALECTS_PIR_BUILD_H
#define DX_DIALECTS_PIR_BUILD_H

#include "dialects/pir/format/pir.h"
#include "passes/edit.h"

extern const dx_builders dx_pir_builders;

/* These set an attribute of a new op, given its result, which may be NULL. */
void dx_set_integer(dx_value *result, const char *name, dx_pir_form form, int64_t integer);
void dx_set_integers(dx_value *result, const char *name, dx_pir_form form, const int64_t *integers,
                     size_t count);

#endif
