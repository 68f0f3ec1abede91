/* The file that a graph was read from, and the files of its external tensors. */
#ifndef DX_DIALECTS_ONNX_FORMAT_FILE_H
#define DX_DIALECTS_ONNX_FORMAT_FILE_H

#include "dialects/onnx/format/wire.h"
#include "ir/ir.h"

enum {
    DX_WINDOW = 16 << 20 /* Bytes of a model's file that stay in memory at a time. */
};

typedef struct dx_model_file {
    dx_span bytes;
    bool is_mapped;
    const char *window;     /* Where reading was when pages were last given back. */
    const char *folders[2]; /* Of the path as given and as resolved. Found on first use. */
    char path[];            /* Empty for a model in memory. */
} dx_model_file;

/* See dx_dialect. */
dx_graph *dx_read_onnx_mapping(dx_context *ctx, const char *path, dx_span mapping);

/* NULL if the graph was not read from ONNX. */
dx_model_file *dx_model_file_of(const dx_graph *graph);

/* Says where in the file reading has got to, so that pages far from there are given back. Even
 * skipping weights needs it, as reading one byte can map megabytes. Either may be NULL. */
void dx_slide_window(dx_model_file *file, const char *at);

/* DX_EACH, for a message that may hold weights. */
#define DX_EACH_LARGE(field, wire, file, message)                                                  \
    for (dx_field field = {.rest = (message)}; /* NOLINT(bugprone-macro-parentheses) */            \
         dx_next_field(wire, &(field)); dx_slide_window(file, (field).bytes.data))

/* external.c */

/* Whether the path is relative, with no step up. */
bool dx_stays_below(const char *location);

/* The folder that holds `path`, without links and ending in a slash. NULL with errno set. */
const char *dx_real_folder(dx_arena *arena, const char *path);

/* Whether `path` exists and, after all links, lies in a folder from dx_real_folder. */
bool dx_resolves_within(const char *path, const char *folder);

typedef struct dx_data_file {
    int descriptor; /* For the caller to close, unless there is a problem. */
    const char *problem;
    bool is_absent;
} dx_data_file;

dx_data_file dx_open_data_file(dx_graph *graph, const char *location);

/* Whether `path` is the file that `location` names, even where dimex would refuse to read it. */
bool dx_is_data_file_at(dx_graph *graph, const char *location, const char *path);

void dx_load_external(dx_graph *graph, dx_tensor *tensor);

/* Returns what went wrong, or NULL. */
const char *dx_read_external(dx_graph *graph, const dx_external *external, void *data, size_t size);

#endif
