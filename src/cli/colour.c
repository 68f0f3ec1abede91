/* On a terminal, a report's headings stand out. */
#include "cli/cli.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    HEADING_WIDTH = 10
};

static bool wants_colour(FILE *out)
{
    const char *refusal = getenv("NO_COLOR"), *terminal = getenv("TERM");
    return isatty(fileno(out)) && !(refusal && *refusal) &&
           !(terminal && strcmp(terminal, "dumb") == 0);
}

/* A heading is words in lower case, padded with at least two spaces. NULL if the line has none. */
static const char *colour_of(const char *line)
{
    static const char *const special[][2] = {{"fails ", "1;31"},    {"lost at ", "1;31"},
                                             {"warnings ", "1;33"}, {"refused ", "1;33"},
                                             {"requires ", "1;35"}, {"nearest ", "1;32"}};
    if (*line == ' ' || strspn(line, "abcdefghijklmnopqrstuvwxyz ") < HEADING_WIDTH ||
        strncmp(line + HEADING_WIDTH - 2, "  ", 2) != 0)
        return NULL;
    for (size_t i = 0; i < sizeof special / sizeof *special; i++)
        if (strncmp(line, special[i][0], strlen(special[i][0])) == 0)
            return special[i][1];
    return "1;34";
}

void put_report(FILE *out, const char *text)
{
    for (bool coloured = wants_colour(out); coloured && *text;) {
        const char *colour = colour_of(text);
        if (colour)
            (void)fprintf(out, "\033[%sm%.*s\033[0m", colour, HEADING_WIDTH, text);
        text += colour ? HEADING_WIDTH : 0;
        size_t length = strcspn(text, "\n");
        length += text[length] != '\0';
        (void)fwrite(text, 1, length, out);
        text += length;
    }
    (void)fputs(text, out);
}
