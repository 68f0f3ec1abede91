/* The dimex command: finds the subcommand and parses its options. */
#include "cli/cli.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const command *const commands[] = {
    &infer_command,  &check_command,    &explain_command, &cost_command, &diff_command,
    &fuse_command,   &memory_command,   &launch_command,  &run_command,  &opt_command,
    &report_command, &simplify_command, &ops_command,     NULL};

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
        "Exit status: 0 on success, 1 if the model cannot run, 2 for bad usage or a bad file,\n"
        "3 if 'diff' or 'check --strict' cannot tell.\n",
        out);
}

/* Whether an argument is "-h", "--", "--name" or "--name=VALUE", and not something like "-a // 2".
 */
static bool looks_like_option(const char *argument)
{
    if (strncmp(argument, "--", 2) != 0)
        return strcmp(argument, "-h") == 0;
    char after_name = argument[strspn(argument, "-_abcdefghijklmnopqrstuvwxyz")];
    return !after_name || after_name == '=';
}

/* Gathers the operands at the front of argv, in the room that the parsed arguments have left. */
static bool parse(const command *c, invocation *call, flag *flags, int argc, char **argv)
{
    char **operands = argv + 1;
    for (;;) {
        while (c->takes_expressions && optind < argc && !looks_like_option(argv[optind]))
            operands[call->operand_count++] = argv[optind++];
        int id = getopt_long(argc, argv, c->short_options, c->options, NULL);
        if (id == '?')
            return false;
        if (id == -1)
            break;
        flags[call->flag_count++] = (flag){id, optarg ? optarg : ""};
    }
    while (optind < argc)
        operands[call->operand_count++] = argv[optind++];
    call->flags = flags;
    call->operands = operands;
    return true;
}

static exit_code parse_and_run(const command *c, invocation *call, flag *flags, int argc,
                               char **argv)
{
    if (!parse(c, call, flags, argc, argv))
        return refuse("see 'dimex %s --help'", c->name);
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
    /* A closed pipe ends dimex quietly by SIGPIPE, like other Unix tools. The signal is held back
     * until the end, so that a file that is being written is still completed or removed. */
    sigset_t pipe_signal;
    sigemptyset(&pipe_signal);
    sigaddset(&pipe_signal, SIGPIPE);
    (void)sigprocmask(SIG_BLOCK, &pipe_signal, NULL);
    (void)signal(SIGPIPE, SIG_DFL); /* Python's launcher hands it down as ignored. */

    exit_code code = dispatch(argc, argv);
    bool has_failed = fflush(stdout) != 0 || ferror(stdout);
    int error = errno;
    (void)sigprocmask(SIG_UNBLOCK, &pipe_signal, NULL);
    return (int)(has_failed ? refuse("cannot write the output: %s", strerror(error)) : code);
}
