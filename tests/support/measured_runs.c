#include "support/measured_runs.h"

#include "records/result_read.h"

#include <string.h>

void compile_program(const char *flags, const char *source, const char *program)
{
    Run run = run_shell("test -e %s || gcc %s '%s' -o %s", program, flags, source, program);
    REQUIRE(run.status == 0, "%s", run.err);
}

Result measure_command(MeasureRequest request, const char *command)
{
    need_tracer();
    StringList words = {0};
    LIST_PUSH(test_arena(), &words, "env");
    LIST_PUSH(test_arena(), &words, arena_format(test_arena(), "--chdir=%s", scratch_path("")));
    char *rest = arena_string(test_arena(), command);
    while (rest)
        LIST_PUSH(test_arena(), &words, strsep(&rest, " "));
    LIST_PUSH(test_arena(), &words, NULL);
    request.arguments = words.items;
    Result result;
    Error error;
    int interruption;
    assert_ok(measure_run(test_arena(), &request, &result, &interruption, &error), &error);
    assert_int_equal(interruption, 0);
    assert_int_equal(result.total->exit_status, 0);
    return result;
}

Result read_saved_result(const char *name)
{
    Result result;
    Error error;
    assert_ok(result_read(test_arena(), name, read_text(scratch_path(name)), &result, &error),
              &error);
    return result;
}

const FunctionResult *find_measured(const Result *result, const char *name)
{
    for (size_t i = 0; i < result->functions.count; i++)
        if (strcmp(result->functions.items[i].name, name) == 0)
            return &result->functions.items[i];
    return NULL;
}

const FunctionResult *get_measured(const Result *result, const char *name)
{
    const FunctionResult *function = find_measured(result, name);
    REQUIRE(function, "no function %s", name);
    return function;
}
