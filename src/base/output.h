/* Writing a file by rename: until it is complete, whatever had its name is untouched.
 * Errors are sticky, so only the last call needs a check. */
#ifndef DX_BASE_OUTPUT_H
#define DX_BASE_OUTPUT_H

#include "base/text.h"

#include <stdio.h>

typedef struct dx_output {
    dx_text path, temporary;
    FILE *stream;
    dx_status status;
} dx_output;

/* End each output with dx_output_commit or dx_output_discard, also one that failed to open. */
dx_output dx_output_open(dx_context *ctx, const char *path);

void dx_output_write(dx_output *output, const void *bytes, size_t size);

/* Gets the bytes onto the disk. Of files that belong together, close all before committing any. */
dx_status dx_output_close(dx_output *output);

/* Closes the file and gives it its name; or, after a failure, discards it. */
dx_status dx_output_commit(dx_output *output);

void dx_output_discard(dx_output *output);

#endif
