/* What the test programs share: cmocka, a scratch folder, and a way to run programs. */
#pragma once

#include "base/arena.h"
#include "base/error.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <jansson.h>

/* Memory that lasts until the test program ends. */
Arena *test_arena(void);

/* The path of `name` in a folder that is deleted when the test program ends. */
const char *scratch_path(const char *name);
/* Writes a file there, creating its folders, and returns its path. */
const char *scratch_bytes(const char *name, const void *bytes, size_t size);
const char *scratch_file(const char *name, const char *text);
const char *read_text(const char *path);

typedef struct {
    int status;
    const char *out, *err;
} Run;

/* Runs a shell command in the scratch folder, with the perfcast under test first on PATH and its
 * compile cache off. */
Run run_shell(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* The same, which fails the test unless the status is 0. Returns the standard output. */
const char *shell_output(const char *command);
/* The JSON in `text`, which lasts until the test program ends. */
const json_t *parse_json(const char *text);

/* Skips the test, and says why. `missing` is one word for what this machine lacks. Where
 * PERFCAST_ALLOWED_SKIPS is set, as it is in CI, the test fails unless that lists the word. */
#define skip_for(missing, ...) skip_at(__FILE__, __LINE__, missing, __VA_ARGS__)
#undef skip /* cmocka's own would get past that list */
_Noreturn void skip_at(const char *file, int line, const char *missing, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

/* Each skips the test, and says why, where what it names is missing. */
void need_x86_64(void);
void need_tracer(void);

/* Ends the test as failed. Unlike cmocka's own, analyzers know that it does not return. */
_Noreturn void test_fail(const char *file, int line, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
#define REQUIRE(condition, ...) ((condition) ? (void)0 : test_fail(__FILE__, __LINE__, __VA_ARGS__))

/* Fails with the error's text unless `call` gives true or a pointer. */
#define assert_ok(call, error) REQUIRE(call, "%s", error_line(error).text)
#define assert_contains(text, part) check_contains(__FILE__, __LINE__, text, part)
/* Fails on NaN too. */
#define assert_near(value, expected, tolerance)                                                    \
    check_near(__FILE__, __LINE__, value, expected, tolerance)
/* Exit status 2, nothing on standard output, and one line on standard error that holds `part`. */
#define assert_refused(run, part) check_refused(__FILE__, __LINE__, run, part)

void check_contains(const char *file, int line, const char *text, const char *part);
void check_near(const char *file, int line, double value, double expected, double tolerance);
void check_refused(const char *file, int line, Run run, const char *part);
