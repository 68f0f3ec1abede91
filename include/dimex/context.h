/* Contexts and errors.
 *
 * Everything in dimex hangs off a context. One thread at a time may use a context and what was
 * made from it; separate contexts share nothing. The library never prints, exits or aborts: a
 * call that fails returns NULL, DX_NO_EXPR or a status, and leaves a message in the context. */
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

/* Later releases may add codes: treat any but DX_OK as a failure. */
typedef enum dx_status {
    DX_OK = 0,
    DX_ERROR_MEMORY = 1,        /* Out of memory. The context can only be freed. */
    DX_ERROR_ARGUMENT = 2,      /* The caller passed something invalid. */
    DX_ERROR_SYNTAX = 3,        /* Text that is not an expression. */
    DX_ERROR_IO = 4,            /* A file could not be read or written. */
    DX_ERROR_FORMAT = 5,        /* A file or graph that is not a valid model. */
    DX_ERROR_LIMIT = 6,         /* Past one of the documented limits. */
    DX_ERROR_UNDEFINED = 7,     /* An expression has no value, as on division by zero. */
    DX_ERROR_CONTRADICTION = 8, /* The facts cannot all hold: the model can never run. */
    DX_ERROR_DEVICE = 9,        /* A device or its library is missing, or has failed. */
    DX_ERROR_REFUSED = 10       /* The model is valid, but cannot be rewritten as was asked. */
} dx_status;

/* The library's version, such as "0.1.0". */
DX_API const char *dx_version(void);

/* Returns NULL when out of memory. */
DX_API dx_context *dx_context_new(void);

/* Free the context's graphs and environments first. Takes NULL. */
DX_API void dx_context_free(dx_context *ctx);

/* The code and message of the latest failure. Meaningful only just after a call has failed. */
DX_API dx_status dx_context_status(const dx_context *ctx);
DX_API const char *dx_context_message(const dx_context *ctx);

/* Frees a string that the library returned as `char *`. Takes NULL. */
DX_API void dx_string_free(char *string);

#ifdef __cplusplus
}
#endif
#endif
