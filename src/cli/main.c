/* Picks the command, and turns its outcome into an exit status. */
#include "base/progress.h"
#include "base/streams.h"
#include "cli/command.h"

#include <stdio.h>
#include <string.h>

enum { EXIT_DONE = 0, EXIT_GATE_FAILED = 1, EXIT_BAD_INPUT = 2 };

static const CliCommand *const commands[] = {
    &predict_command, &explain_command, &diff_command,    &flags_command,
    &tune_command,    &lsp_command,     &graph_command,   &measure_command,
    &show_command,    &import_command,  &collect_command, &label_command,
    &train_command,   &eval_command,    &doctor_command,  NULL,
};

static void print_usage(FILE *stream)
{
    fputs("usage: perfcast COMMAND [ARGUMENTS]\n\n", stream);
    for (const CliCommand *const *command = commands; *command; command++)
        fprintf(stream, "  %-9s %s\n", (*command)->name, (*command)->summary);
    fputs("\n`perfcast COMMAND --help` lists a command's options.\n", stream);
}

static int run(const CliCommand *command, int argc, char **argv)
{
    Arena arena = {0};
    Error error = {0};
    Invocation invocation = {
        .command = command, .arena = &arena, .error = &error, .argc = argc, .argv = argv};
    bool ok = command->run(&invocation) || invocation.helped;
    if (invocation.reader_left)
        streams_end_by_pipe();
    if (!ok)
        progress_note("perfcast: %s", error_line(&error).text);
    arena_free(&arena);
    return !ok ? EXIT_BAD_INPUT : invocation.gate_failed ? EXIT_GATE_FAILED : EXIT_DONE;
}

static int dispatch(int argc, char **argv)
{
    const char *name = argv[0];
    for (const CliCommand *const *command = commands; *command; command++)
        if (strcmp(name, (*command)->name) == 0)
            return run(*command, argc, argv);
    progress_note("perfcast: unknown command '%s'; see `perfcast --help`", name);
    return EXIT_BAD_INPUT;
}

int main(int argc, char **argv)
{
    streams_guard();
    progress_set_sink(progress_to_stderr);
    if (argc < 2) {
        print_usage(stderr);
        return EXIT_BAD_INPUT;
    }
    const char *name = argv[1];
    if (strcmp(name, "help") == 0 && argc == 3)
        return dispatch(2, (char *[]){argv[2], "--help", NULL});
    if (strcmp(name, "--help") == 0 || strcmp(name, "-h") == 0 || strcmp(name, "help") == 0) {
        print_usage(stdout);
        return EXIT_DONE;
    }
    if (strcmp(name, "--version") == 0) {
        puts("perfcast " PERFCAST_VERSION);
        return EXIT_DONE;
    }
    return dispatch(argc - 1, argv + 1);
}
