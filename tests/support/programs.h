/* Graphs written as text, for tests that read like tables.
 *
 *     opset 13; assume past >= 0;
 *     x = float32[batch, 2*n];                  an input; float32[...] has an unknown rank
 *     a, b = Split(x, axis=1);                  an op, its attributes and its results
 *     Reshape(a, Concat(Shape(b), [1], axis=0))
 *
 * An operand is a name, a nested op, an input, `_` for none, or a constant: 3 and [0, -1] are
 * int64, 0.5 and [1.0, 2.0] float32, true is a bool, and int32([1, 2]) has the dtype that it names.
 * An attribute is a number, a list, a 'string', tensor(constant), or a block such as
 * {i = int64[]; y = Neg(i); return y}. An input may start with `sequence` or `optional`. */
#ifndef TESTS_SUPPORT_PROGRAMS_H
#define TESTS_SUPPORT_PROGRAMS_H

#include "support/testing.h"

/* Its outputs are the last statement's results. It is freed when the test ends. */
dx_graph *build_program(const char *text);

/* As in a report, with the elements where they are known: "int64[2] = [batch, 3]". */
const char *show_value(dx_graph *graph, const dx_value *value);

/* The guards of one kind, joined by "; ". */
const char *show_guards(dx_graph *graph, dx_guard_kind kind);

typedef struct program_row {
    const char *program;
    const char *outputs;  /* Joined by "; ". Or "fails: " and a part of the message. */
    const char *required; /* The required guards, joined by "; ". */
} program_row;

/* In `outputs` and `required`, symbols that are no input's read $0, $1, ... in order of appearance.
 */
void check_program(program_row row);
void check_graph(dx_graph *graph, program_row row);

/* Makes a test of each row. A file has one such table. */
void add_program_rows(TCase *tests, const program_row *rows, int count);

#endif
