/* What the fuzzers share. A harness aborts when something does not hold. */
#ifndef FUZZ_HARNESS_H
#define FUZZ_HARNESS_H

#include "support/random.h"

#include <dimex/dimex.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Makes random_between take its choices from these bytes, and then always the least. */
void choose_from(const uint8_t *data, size_t size);
bool has_choices(void);

void insist(bool holds, const char *claim, const dx_context *ctx);

/* Runs all that a user can ask of a model that has been read, and frees it. Takes NULL. */
void exercise(dx_context *ctx, dx_graph *graph);

#endif
