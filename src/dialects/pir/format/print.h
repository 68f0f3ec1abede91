/* What the parts of the printer share. */
#ifndef DX_DIALECTS_PIR_FORMAT_PRINT_H
#define DX_DIALECTS_PIR_FORMAT_PRINT_H

#include "dialects/pir/format/pir.h"

typedef struct printed_value {
    const char *label;
    bool is_used;
    bool is_listed;  /* A user prints its type. */
    bool is_spoken;  /* An op's attribute gives its name. */
    bool is_fetched; /* An op makes it an output. */
} printed_value;

struct dx_printer {
    dx_graph *graph;
    dx_text out, comment, scratch;
    dx_arena arena;
    dx_names labels;
    printed_value *values;
    unsigned results, arguments; /* The next numbers. */
    dx_print_hook *hook;
    void *user;
    bool failed;
};

/* print_labels.c */

/* Fills in the printer's values, but for their labels. */
void dx_pir_survey(dx_printer *p);

/* Ops that Paddle prints in a form of their own: no operand types, and regions that open on the
 * op's line. */
bool dx_pir_has_own_form(const dx_op *op);

bool dx_pir_has_name(const dx_value *value);
bool dx_pir_is_onnx(const dx_printer *p);
bool dx_pir_is_keyword(const dx_printer *p, const dx_value *value);

/* A value without a name of its own gets the next number. Takes NULL. */
void dx_pir_put_value(dx_printer *p, const dx_value *value);

/* print_values.c */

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
