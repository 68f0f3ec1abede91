/* The data files of a model that is being written. They have to lie in its folder, and to be
 * copies: the checker and runtimes refuse links of either kind. */
#ifndef DX_DIALECTS_ONNX_FORMAT_DATA_FILES_H
#define DX_DIALECTS_ONNX_FORMAT_DATA_FILES_H

#include "dialects/onnx/format/writer.h"

typedef struct dx_data_files {
    dx_writer *w;
    const dx_output *model;
    const char *folder;
    dx_names locations;
    DX_VEC(dx_output) outputs;
    DX_VEC(const char *) new_folders;
} dx_data_files;

/* Writes them under temporary names. A failure is the writer's. */
dx_data_files dx_stage_data_files(dx_writer *w, const dx_output *model);

/* Gives them their names, or removes every trace of them if the writer has failed. */
void dx_finish_data_files(dx_data_files *files);

#endif
