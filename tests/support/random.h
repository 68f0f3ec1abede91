/* A source of choices: a seeded generator in tests, and the input's bytes in a fuzzer. */
#ifndef TESTS_SUPPORT_RANDOM_H
#define TESTS_SUPPORT_RANDOM_H

#include <stdint.h>

#define COUNT(array) ((int)(sizeof(array) / sizeof((array)[0])))
#define PICK(array) ((array)[random_between(0, COUNT(array) - 1)])

int64_t random_between(int64_t least, int64_t greatest);

#endif
