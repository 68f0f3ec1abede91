/* print_values.c: the parts of a line that do not depend on the rest of the program. */
#ifndef DX_FORMATS_PIR_PRINT_H
#define DX_FORMATS_PIR_PRINT_H

#include "formats/pir/pir.h"

void dx_pir_put_string(dx_text *out, const char *text);

/* In quotes only if it has more than letters, digits and a few signs, or could be a number. */
void dx_pir_put_name(dx_text *out, const char *name);

/* Takes NULL. */
void dx_pir_put_type(dx_text *out, const dx_type *type);

void dx_pir_put_tensor_type(dx_text *out, const dx_tensor *tensor);

/* Its type, and its elements if it is small. */
void dx_pir_put_tensor(dx_text *out, dx_graph *graph, dx_tensor *tensor);

void dx_pir_put_attribute(dx_text *out, dx_graph *graph, const dx_attribute *attribute);

#endif
