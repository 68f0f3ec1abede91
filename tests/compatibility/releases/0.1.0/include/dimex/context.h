#ifndef DIMEX_CONTEXT_H
#define DIMEX_CONTEXT_H
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#if defined(__GNUC__)
#define DX_API __attribute__((visibility("default")))
#else
#define DX_API
#endif
#ifdef __cplusplus
extern "C" {
#endif
typedef struct dx_context dx_context;
typedef enum dx_status {
    DX_OK = 0,
    DX_ERROR_MEMORY = 1,
    DX_ERROR_ARGUMENT = 2,
    DX_ERROR_SYNTAX = 3,
    DX_ERROR_IO = 4,
    DX_ERROR_FORMAT = 5,
    DX_ERROR_LIMIT = 6,
    DX_ERROR_UNDEFINED = 7,
    DX_ERROR_CONTRADICTION = 8,
    DX_ERROR_DEVICE = 9
} dx_status;
DX_API const char *dx_version(void);
DX_API dx_context *dx_context_new(void);
DX_API void dx_context_free(dx_context *ctx);
DX_API dx_status dx_context_status(const dx_context *ctx);
DX_API const char *dx_context_message(const dx_context *ctx);
DX_API void dx_string_free(char *string);
#ifdef __cplusplus
}
#endif
#endif
