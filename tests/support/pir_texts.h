/* Graphs from PIR text, for tests.
 *
 * To spare the escapes, ' stands for " and ; for a line break. The reader needs neither the quotes
 * around an op's name nor its types:
 *
 *     ^kw:%kwarg_x : tensor<(n)x4xf32>; (%0) = pd_op.relu (%kwarg_x); () = cf.yield (%0) */
#ifndef TESTS_SUPPORT_PIR_TEXTS_H
#define TESTS_SUPPORT_PIR_TEXTS_H

#include "support/programs.h"

/* The text with those two characters replaced. It lives until the test ends. */
const char *unabridged(const char *text);

/* From a whole text, or JSON. NULL on failure. */
dx_graph *try_reading_pir(const char *text, int program);

/* From the lines between a program's braces. It is freed when the test ends. */
dx_graph *build_pir(const char *lines);

const char *print_pir(dx_graph *graph);

/* The ops without dialect, attributes or types: "%0 = relu(x); group { ...; yield(%1) }". Values
 * have their names after printing and reading back. */
const char *outline(dx_graph *graph);

/* Of the top-level ops, joined by spaces. */
const char *show_op_types(dx_graph *graph);

/* What the graph's outputs are, as by show_value, joined by "; ". */
const char *show_outputs(dx_graph *graph);

#define assert_succeeds(call) ck_assert_msg((call) == DX_OK, "%s", dx_context_message(ctx))

/* Rewrites, and checks that the outputs keep their shapes, and that a second run changes nothing.
 */
void apply_pass(dx_graph *graph, dx_status (*pass)(dx_analysis *analysis));

/* A forward and a backward program for `(x + 1).reshape([2, 6])`, each as Paddle logs it. */
extern const char forward_program[], backward_program[];

#endif
