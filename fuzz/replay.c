/* Runs a harness on the given files, in a build without libFuzzer. */
#include "harness.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    static uint8_t bytes[1 << 20];
    glob_t found;
    if (argc != 2 || glob(argv[1], 0, NULL, &found) != 0) {
        (void)fputs("usage: HARNESS 'PATTERN', which must match some files\n", stderr);
        return EXIT_FAILURE;
    }
    for (size_t i = 0; i < found.gl_pathc; i++) {
        FILE *file = fopen(found.gl_pathv[i], "rb");
        if (!file || puts(found.gl_pathv[i]) < 0 || fflush(stdout) != 0)
            abort();
        size_t size = fread(bytes, 1, sizeof bytes, file);
        (void)fclose(file);
        LLVMFuzzerTestOneInput(bytes, size);
    }
    globfree(&found);
    return EXIT_SUCCESS;
}
