/* Writing a file by rename: until it is complete, whatever had its name is untouched. A device, a
 * pipe or an open descriptor is written directly, also through a symbolic link. Any other link is
 * replaced, since its target may be shared, as in a cache of models.
 * Errors are sticky, so only the last call needs a check. */
#ifndef DX_BASE_OUTPUT_H
#define DX_BASE_OUTPUT_H

#include "base/text.h"

#include <stdio.h>

typedef struct dx_output {
    dx_text path; /* As it was given, for messages. */

    dx_text temporary; /* Empty if the output is direct. */
    FILE *stream;
    bool is_direct; /* What is written cannot be taken back, and there is no folder around it. */
    dx_status status;
} dx_output;

/* End each output with dx_output_commit or dx_output_discard, also one that failed to open. */
dx_output dx_output_open(dx_context *ctx, const char *path);

/* The same, but never direct. */
dx_output dx_output_open_in_place_of(dx_context *ctx, const char *path);

void dx_output_write(dx_output *output, const void *bytes, size_t size);

/* Gets the bytes onto the disk. Of files that belong together, close all before committing any. */
dx_status dx_output_close(dx_output *output);

/* Closes the file and gives it its name; or, after a failure, discards it. */
dx_status dx_output_commit(dx_output *output);

void dx_output_discard(dx_output *output);

/* Whether `path` names the open file, by any spelling or link. */
bool dx_is_same_file(const char *path, int descriptor);

#endif
