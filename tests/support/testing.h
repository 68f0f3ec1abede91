/* What every test file shares. Each is a program of its own, and defines add_tests. */
#ifndef TESTS_SUPPORT_TESTING_H
#define TESTS_SUPPORT_TESTING_H

#include "support/random.h"

#include <dimex/dimex.h>

#include <check.h>

void add_tests(TCase *tests);

/* Ends a test that cannot run here. Its program then counts as skipped, unless another test fails.
 */
void skip_test(const char *reason);

/* A new one for each test. */
extern dx_context *ctx;

/* Moves `ctx` on to another new one. What was made in the old one stays valid. */
void switch_context(void);

/* These fail the test on an error. The text lives until the test ends. */
dx_expr parse(const char *text);
const char *show(dx_expr e);
const char *keep_text(char *text);

/* With each run of spaces as one, so that a test does not depend on alignment. */
const char *squeeze_spaces(const char *text);

/* A graph that is freed when the test ends. */
dx_graph *keep_graph(dx_graph *graph);

#define assert_contains(text, part)                                                                \
    ck_assert_msg(strstr(text, part), "'%s' is not in: %s", part, text)

/* Seeded randomness. DIMEX_TEST_SCALE multiplies the rounds of every property test. */
void seed_random(uint64_t seed);
int rounds(int usual);

#endif
