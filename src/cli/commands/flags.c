/* perfcast flags: prints only the flags on standard output, and its reasons on standard error. */
#include "base/files/file.h"
#include "base/parallel.h"
#include "cli/command.h"
#include "project/advise/advise.h"
#include "project/project_dir.h"
#include "records/json.h"
#include "report/advice_view.h"

#include <stdio.h>
#include <unistd.h>

typedef struct {
    const char *database, *compiler, *model, *profile;
    bool native, unsafe_math, paper, quiet;
} FlagsOptions;

/* Some of a build's files may lie outside its project. */
static const char *find_project_dir(Arena *arena, const Program *program)
{
    for (size_t i = 0; i < program->units.count; i++) {
        const char *found = project_dir_find(arena, program->units.items[i].path);
        if (found)
            return found;
    }
    return project_dir_find(arena, ".");
}

static bool advise(Invocation *invocation, const FlagsOptions *choices, Program *program,
                   Advice *advice)
{
    Arena *arena = invocation->arena;
    Error *error = invocation->error;
    unsigned allowed =
        (choices->native ? NEEDS_NATIVE : 0) | (choices->unsafe_math ? NEEDS_UNSAFE_MATH : 0);
    if (choices->profile)
        return project_advise_by_profile(arena, program, find_project_dir(arena, program),
                                         choices->profile, advice, error);
    if (choices->paper) {
        PaperModel model;
        return paper_model_open(arena, choices->model, &model, error) &&
               project_advise_as_paper(arena, program, &model, allowed, advice, error);
    }
    const Advisor *advisor = advisor_open(arena, choices->model, error);
    return advisor && project_advise(arena, program, advisor, allowed, advice, error);
}

static bool deliver(Invocation *invocation, const Advice *advice, bool quiet, bool verbose)
{
    Buffer text = {0}, reasons = {0};
    if (invocation_format_is(invocation, "json")) {
        json_put_document(&text, advice_to_json(advice));
    } else {
        buffer_format(&text, "%s\n", advice->chosen.flags);
        if (!quiet)
            report_advice(&reasons, advice, verbose);
    }
    bool ok = invocation_write_output(invocation, STDOUT_FILENO, &text);
    if (ok)
        fputs(buffer_text(&reasons), stderr);
    buffer_free(&reasons);
    return ok;
}

static bool check_usage(Invocation *invocation, const FlagsOptions *choices)
{
    if (invocation->operands.count == 0 && !choices->database)
        return invocation_usage_error(invocation,
                                      "name the program's C files, or its build with -p");
    if (choices->paper && choices->native)
        return invocation_usage_error(invocation, "the paper's flags do not include -march=native");
    if (choices->profile &&
        (choices->paper || choices->model || choices->native || choices->unsafe_math))
        return invocation_usage_error(invocation, "--profile has one set of flags, so it takes no "
                                                  "--paper, --model, --native or --unsafe-math");
    if (choices->profile && !file_has_suffix(choices->profile, ".prof"))
        return invocation_usage_error(
            invocation, "--profile replaces its file, so name one that ends in .prof");
    for (size_t i = 0; i < invocation->rest.count; i++)
        if (file_has_suffix(invocation->rest.items[i], ".c"))
            return invocation_usage_error(invocation, "name %s before --",
                                          invocation->rest.items[i]);
    return true;
}

static bool run(Invocation *invocation)
{
    FlagsOptions choices = {0};
    Compiler compiler;
    Program program = {&compiler, .threads = parallel_cores()};
    const Option options[] = {
        {"--native", NULL, "also try flags that tie the program to this CPU",
         .flag = &choices.native},
        {"--unsafe-math", NULL, "also try flags that change floating-point results",
         .flag = &choices.unsafe_math},
        {"-p", "BUILD_DIR",
         "take the files and their arguments from the compile_commands.json there",
         .text = &choices.database},
        {"--cc", "COMMAND", "the compiler (default: $CC, or the build's kind)",
         .text = &choices.compiler},
        {"--profile", "FILE", "write the saved run there for Clang, and use it",
         .text = &choices.profile},
        {"--paper", NULL, "use the paper's method and its eight flags", .flag = &choices.paper},
        {"--model", "FILE", "a model in place of the shipped one", .text = &choices.model},
        {"--verbose", NULL, "show each command, and every candidate", .flag = &program.verbose},
        {"--quiet", NULL, "print the flags and no reasons", .flag = &choices.quiet},
        {"--jobs", "N", "files to compile at once", .integer = &program.threads, .least = 1,
         .most = 1024},
    };
    Arena *arena = invocation->arena;
    Error *error = invocation->error;
    Build build;
    if (!invocation_parse(invocation, options, COUNT_OF(options)) ||
        !check_usage(invocation, &choices) ||
        !build_open(arena, choices.database, &invocation->rest, NULL, &build, error))
        return false;
    Advice advice;
    bool ok = build_open_compiler(arena, &build, choices.compiler, &compiler, error) &&
              program_open(arena, &build, &invocation->operands, &program, error) &&
              advise(invocation, &choices, &program, &advice);
    compiler_close(&compiler);
    return ok && deliver(invocation, &advice, choices.quiet, program.verbose);
}

const CliCommand flags_command = {"flags", "FILE... [OPTIONS] [-- COMPILER_ARGS]",
                                  "Recommend compiler flags for a program, without running it",
                                  "text|json", run};
