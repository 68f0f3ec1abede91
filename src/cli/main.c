/* The dimex command: finds the subcommand and parses its options. */
#include "cli/cli.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const command *const commands[] = {&infer_command,    &check_command,  &explain_command,
                                          &fuse_command,     &memory_command, &launch_command,
                                          &run_command,      &opt_command,    &report_command,
                                          &simplify_command, &ops_command,    NULL};

static void print_usage(FILE *out)
{
    (void)fputs("usage: dimex COMMAND [OPTION]...\n\n"
                "Works out every shape in a model as an exact expression of its inputs.\n\n",
                out);
    for (const command *const *c = commands; *c; c++)
        (void)fprintf(out, "  %-10s%s\n", (*c)->name, (*c)->summary);
    (void)fputs(
        "\n'dimex COMMAND --help' lists a command's options; 'dimex --version' prints the "
        "version.\n"
        "Exit status: 0 on success, 1 if the model cannot run, 2 for bad usage or a bad file.\n",
        out);
}

static exit_code parse_and_run(const command *c, invocation *call, flag *flags, int argc,
                               char **argv)
{
    for (int id; (id = getopt_long(argc, argv, c->short_options, c->options, NULL)) != -1;) {
        if (id == '?')
            return refuse("see 'dimex %s --help'", c->name);
        flags[call->flag_count++] = (flag){id, optarg ? optarg : ""};
    }
    call->flags = flags;
    call->operands = argv + optind;
    call->operand_count = argc - optind;
    if (last_flag(call, OPTION_HELP)) {
        printf("usage: dimex %s %s\n\n%s", c->name, c->synopsis, c->help);
        return EXIT_OK;
    }
    if (call->operand_count > c->max_operands)
        return refuse("unexpected argument '%s'\nusage: dimex %s %s",
                      call->operands[c->max_operands], c->name, c->synopsis);
    if (call->operand_count < c->min_operands)
        return refuse("an argument is missing\nusage: dimex %s %s", c->name, c->synopsis);
    return c->run(call);
}

static exit_code run(const command *c, int argc, char **argv)
{
    static char program[] = "dimex"; /* For getopt's messages. */
    argv[0] = program;
    size_t most = 1; /* Short options can share an argument. */
    for (int i = 1; i < argc; i++)
        most += strlen(argv[i]);
    invocation call = {.ctx = dx_context_new()};
    flag *flags = calloc(most, sizeof *flags);
    exit_code code =
        call.ctx && flags ? parse_and_run(c, &call, flags, argc, argv) : refuse("out of memory");
    free(flags);
    dx_context_free(call.ctx);
    return code;
}

static exit_code dispatch(int argc, char **argv)
{
    if (argc < 2) {
        print_usage(stderr);
        return EXIT_BAD_INPUT;
    }
    for (const command *const *c = commands; *c; c++)
        if (strcmp(argv[1], (*c)->name) == 0)
            return run(*c, argc - 1, argv + 1);
    if (strcmp(argv[1], "--version") == 0)
        printf("dimex %s\n", dx_version());
    else if (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0 ||
             strcmp(argv[1], "help") == 0)
        print_usage(stdout);
    else
        return refuse("'%s' is not a command; see 'dimex --help'", argv[1]);
    return EXIT_OK;
}

int main(int argc, char **argv)
{
    (void)signal(SIGPIPE, SIG_IGN); /* A closed pipe gets a message like any failed write. */
    exit_code code = dispatch(argc, argv);
    if (fflush(stdout) != 0 || ferror(stdout))
        code = refuse("cannot write the output: %s", strerror(errno));
    return (int)code;
}
