/* Functions and constants of a library that is opened at run time, from lists of them. */
#ifndef DX_RUNTIME_DEVICE_IMPORTS_H
#define DX_RUNTIME_DEVICE_IMPORTS_H

#include "base/context.h"

typedef struct dx_import {
    const char *name;
    size_t offset; /* Of its pointer, in a struct of them. */
} dx_import;

bool dx_has_library(const char *file);

/* Never unloads the file: drivers start threads and do not expect to be unloaded. The list ends
 * with NULL. */
bool dx_import_library(dx_context *ctx, const char *what, const char *file,
                       const dx_import *imports, void *functions);

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define DX_POINTER_TO(result, name, ...) result (*name)(__VA_ARGS__);

#ifdef DX_DRIVER_HEADERS
#define DX_SAME_VALUE(name, value) _Static_assert(name == value, #name " has another value");
#define DX_SAME_TYPE(result, name, ...)                                                            \
    _Static_assert(_Generic(name, result(*)(__VA_ARGS__) : 1, default : 0),                        \
                   #name " has another type");
#define DX_DECLARE_CONSTANTS(list) list(DX_SAME_VALUE)
#define DX_CHECK_FUNCTIONS(list) list(DX_SAME_TYPE)
#else
#define DX_ENUMERATOR(name, value) name = value,
#define DX_DECLARE_CONSTANTS(list)                                                                 \
    enum {                                                                                         \
        list(DX_ENUMERATOR)                                                                        \
    };
#define DX_CHECK_FUNCTIONS(list)
#endif
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
