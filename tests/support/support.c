#include "support/support.h"

#include "base/files/file.h"
#include "base/process.h"
#include "simulate/valgrind.h"

#include <libgen.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static Arena arena;
static const char *scratch;
static json_t *parsed;

__attribute__((destructor)) static void clean_up(void)
{
    Error error;
    if (scratch)
        folder_remove(scratch, &error);
    json_decref(parsed);
    arena_free(&arena);
}

Arena *test_arena(void)
{
    return &arena;
}

void test_fail(const char *file, int line, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_error("%s\n", arena_vformat(&arena, format, arguments));
    va_end(arguments);
    _fail(file, line);
    abort();
}

void skip_at(const char *file, int line, const char *missing, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *why = arena_vformat(&arena, format, arguments);
    va_end(arguments);
    const char *allowed = getenv("PERFCAST_ALLOWED_SKIPS");
    if (allowed &&
        !strstr(arena_format(&arena, " %s ", allowed), arena_format(&arena, " %s ", missing)))
        test_fail(file, line, "'%s' is missing, and is not in PERFCAST_ALLOWED_SKIPS: %s", missing,
                  why);
    print_message("skipped for lack of '%s': %s\n", missing, why);
    _skip(file, line);
    abort();
}

void need_x86_64(void)
{
#ifndef __x86_64__
    skip_for("x86-64", "this test builds x86-64 code with the host's tools");
#endif
}

void need_tracer(void)
{
    Error error;
    if (!valgrind_find_tracer(&arena, &error))
        skip_for("tracer", "%s", error_line(&error).text);
}

const char *scratch_path(const char *name)
{
    const char *parent = getenv("TMPDIR");
    if (!scratch)
        scratch = mkdtemp(arena_format(&arena, "%s/perfcast-XXXXXX", parent ? parent : "/tmp"));
    REQUIRE(scratch, "cannot create a temporary folder");
    return arena_format(&arena, "%s/%s", scratch, name);
}

const char *scratch_bytes(const char *name, const void *bytes, size_t size)
{
    Error error;
    const char *path = scratch_path(name);
    assert_ok(folder_create(dirname(arena_string(&arena, path)), &error), &error);
    assert_ok(file_write(path, bytes, size, &error), &error);
    return path;
}

const char *scratch_file(const char *name, const char *text)
{
    return scratch_bytes(name, text, strlen(text));
}

const char *read_text(const char *path)
{
    Error error;
    Bytes contents;
    assert_ok(file_read(&arena, path, SIZE_MAX, &contents, &error), &error);
    return contents.bytes;
}

Run run_shell(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *script = arena_vformat(&arena, format, arguments);
    va_end(arguments);

    char self[PATH_MAX];
    REQUIRE(realpath("/proc/self/exe", self), "cannot find the test program");
    const char *path = arena_format(&arena, "PATH=%s:%s", dirname(self), getenv("PATH"));
    Command command = {.arguments = (const char *[]){"sh", "-c", script, NULL},
                       .environment = (const char *[]){path, "PERFCAST_CACHE_MB=0", NULL},
                       .folder = scratch_path(""),
                       .output = scratch_file(".stdout", ""),
                       .errors = scratch_file(".stderr", ""),
                       .seconds = 500};
    Error error;
    ProcessResult outcome;
    assert_ok(process_run(&command, &outcome, &error), &error);
    REQUIRE(!outcome.timed_out, "timed out: %s", script);
    return (Run){outcome.status, read_text(command.output), read_text(command.errors)};
}

const json_t *parse_json(const char *text)
{
    json_error_t error;
    json_t *value = json_loads(text, 0, &error);
    REQUIRE(value, "not JSON (%s): %s", error.text, text);
    if (!parsed)
        parsed = json_array();
    json_array_append_new(parsed, value);
    return value;
}

void check_contains(const char *file, int line, const char *text, const char *part)
{
    if (!strstr(text, part))
        test_fail(file, line, "expected \"%s\" in: %s", part, text);
}

void check_near(const char *file, int line, double value, double expected, double tolerance)
{
    if (!(fabs(value - expected) <= tolerance))
        test_fail(file, line, "%.9g is not within %g of %.9g", value, tolerance, expected);
}

void check_refused(const char *file, int line, Run run, const char *part)
{
    const char *newline = strchr(run.err, '\n');
    if (run.status != 2 || *run.out || !newline || newline[1])
        test_fail(file, line, "expected exit 2 and one line, got exit %d\nout: %s\nerr: %s",
                  run.status, run.out, run.err);
    check_contains(file, line, run.err, part);
}

const char *shell_output(const char *command)
{
    Run run = run_shell("%s", command);
    REQUIRE(run.status == 0, "exit %d from %s: %s%s", run.status, command, run.out, run.err);
    return run.out;
}
