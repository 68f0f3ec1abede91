/* A regular file's bytes, mapped for reading. */
#ifndef DX_BASE_MAPPING_H
#define DX_BASE_MAPPING_H

#include "base/context.h"
#include "base/span.h"

/* An empty file gives "". The message of a failure does not name the path. */
dx_status dx_map_file(dx_context *ctx, const char *path, dx_span *bytes);

void dx_unmap_file(dx_span bytes);

#endif
