/* Graphs from MLIR's generic form, for tests. To keep it short:
 *
 *     '   stands for "            $    for tensor<
 *     '.  for "stablehlo.         =>   for : () ->, since the reader needs no operand types */
#ifndef TESTS_SUPPORT_MLIR_TEXTS_H
#define TESTS_SUPPORT_MLIR_TEXTS_H

#include "support/programs.h"

/* The text with those replaced. It lives until the test ends. */
const char *spelled_out(const char *text);

/* From a whole text. NULL on failure. It is freed when the test ends. */
dx_graph *try_reading_mlir(const char *text);

/* From the parts of `main`. Its outputs are the last op's results. */
dx_graph *build_mlir(const char *arguments, const char *ops);

#endif
