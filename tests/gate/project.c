#include "project.h"

void project_create(void)
{
    need_tracer();
    shell_output("rm -rf project cache temporary && mkdir project temporary");
    project_do("cp '" PROJECT_ROOT "/tests/gate/data/app.c' . && echo 20 > input && git init -q && "
               "git add . && " COMMIT);
}

const char *project_do(const char *command)
{
    return shell_output(arena_format(test_arena(), "cd project && %s", command));
}

Run project_gate_with(const char *settings, const char *options)
{
    return run_shell("export TMPDIR=$PWD/temporary XDG_CACHE_HOME=$PWD/cache PERFCAST_CACHE_MB=64; "
                     "cd project && %s perfcast diff --git HEAD %s",
                     settings, options);
}

Run project_gate(const char *options)
{
    return project_gate_with("", options);
}

void assert_gate_error(Run run, const char *part)
{
    REQUIRE(run.status == 2 && !*run.out, "status %d: %s%s", run.status, run.out, run.err);
    assert_contains(run.err, part);
}
