/* Options, messages and output. */
#include "cli/cli.h"

#include <errno.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char *next_flag(const invocation *call, int id, int *at)
{
    while (*at < call->flag_count)
        if (call->flags[(*at)++].id == id)
            return call->flags[*at - 1].text;
    return NULL;
}

const char *last_flag(const invocation *call, int id)
{
    for (int i = call->flag_count; i-- > 0;)
        if (call->flags[i].id == id)
            return call->flags[i].text;
    return NULL;
}

bool read_count(const invocation *call, int id, const char *name, size_t *number)
{
    const char *text = last_flag(call, id);
    if (!text)
        return true;
    errno = 0;
    *number = strtoul(text, NULL, 10);
    bool valid = *text && !text[strspn(text, "0123456789")] && !errno;
    if (!valid)
        refuse("%s takes a whole number, not '%s'", name, text);
    return valid;
}

/* main() holds the signal back until the command has finished. */
static bool has_lost_reader(void)
{
    sigset_t pending;
    return sigpending(&pending) == 0 && sigismember(&pending, SIGPIPE) == 1;
}

exit_code refuse(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    (void)fputs("dimex: ", stderr);
    (void)vfprintf(stderr, format, arguments);
    (void)fputc('\n', stderr);
    va_end(arguments);
    return EXIT_BAD_INPUT;
}

exit_code fail(const dx_context *ctx)
{
    if (!has_lost_reader())
        refuse("%s", dx_context_message(ctx));
    dx_status status = dx_context_status(ctx);
    return status == DX_ERROR_CONTRADICTION || status == DX_ERROR_REFUSED ? EXIT_CANNOT_RUN
                                                                          : EXIT_BAD_INPUT;
}

exit_code print_result(const invocation *call, char *text)
{
    if (!text)
        return fail(call->ctx);
    put_report(text_stream(call), text);
    dx_string_free(text);
    return EXIT_OK;
}
