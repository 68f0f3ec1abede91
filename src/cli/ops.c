/* dimex ops */
#include "cli/cli.h"

#include <stdio.h>

static exit_code run(const invocation *call)
{
    (void)call;
    const char *type, *family;
    for (size_t i = 0; (type = dx_known_op_type(i, &family)); i++)
        printf("%-52s%s\n", type, family);
    return EXIT_OK;
}

static const struct option options[] = {{"help", no_argument, NULL, OPTION_HELP}, {0}};

const command ops_command = {
    .name = "ops",
    .synopsis = "",
    .summary = "list the operators that have a rule",
    .help = "Prints a line for each operator that has a rule: its type, then its family.\n",
    .short_options = "h",
    .options = options,
    .run = run,
};
