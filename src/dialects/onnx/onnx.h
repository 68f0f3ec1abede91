/* What the parts of the ONNX dialect share. */
#ifndef DX_DIALECTS_ONNX_ONNX_H
#define DX_DIALECTS_ONNX_ONNX_H

#include "dialects/registry.h"

enum {
    DX_FIRST_KNOWN_OPSET = 7, /* Before it, ONNX's own ops broadcast in another way. */
    DX_LAST_KNOWN_OPSET = 29
};

extern const struct dx_builders dx_onnx_builders;
extern const struct dx_axis_rules dx_onnx_axis_rules;

#endif
