/* libperfcast, through its header and its shared object. */
#include "base/files/file.h"
#include "support/support.h"

#include <perfcast.h>

#include <fcntl.h>
#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define DEMO PROJECT_ROOT "/examples/demo.c"

static PerfcastModel *model;

static int open_model(void **state)
{
    (void)state;
    PerfcastError error;
    setenv("XDG_CACHE_HOME", scratch_path("cache"), 1);
    model = perfcast_model_open(NULL, &error);
    REQUIRE(model, "%s", error.message);
    return 0;
}

static int close_model(void **state)
{
    (void)state;
    perfcast_model_close(model);
    return 0;
}

static PerfcastResult *analyze_demo(PerfcastMethod method)
{
    PerfcastError error;
    PerfcastResult *result = perfcast_analyze_file(model, method, DEMO, NULL, &error);
    REQUIRE(result, "%s", error.message);
    return result;
}

static double number_at(const json_t *object, const char *outer, const char *inner)
{
    return json_number_value(json_object_get(json_object_get(object, outer), inner));
}

static void source_forecast_is_the_commands(void **state)
{
    (void)state;
    PerfcastResult *result = analyze_demo(PERFCAST_FORECAST_SOURCE);
    Run run = run_shell("perfcast predict --source-only --sort file --format json '%s'", DEMO);
    assert_string_equal(perfcast_result_json(result), run.out);
    const PerfcastFunction *const *functions = perfcast_result_functions(result);
    size_t index;
    const json_t *listed;
    json_array_foreach(json_object_get(parse_json(run.out), "functions"), index, listed) {
        const PerfcastFunction *function = functions[index];
        assert_string_equal(function->name, json_string_value(json_object_get(listed, "name")));
        assert_int_equal(function->line, json_integer_value(json_object_get(listed, "line")));
        assert_near(function->shares[PERFCAST_BACK_END], number_at(listed, "shares", "back_end"),
                    2e-4);
        assert_int_equal(function->bottleneck == PERFCAST_NO_SHARE,
                         json_is_null(json_object_get(listed, "bottleneck")));
        assert_true(function->low[PERFCAST_RETIRING] < function->high[PERFCAST_RETIRING]);
        assert_string_equal(function->basis, "source");
        assert_null(function->findings[0]);
    }
    assert_true(index > 0);
    assert_null(functions[index]);
    assert_null(perfcast_result_warnings(result)[0]);
    perfcast_result_free(result);
}

static void compiled_answers_are_the_commands(void **state)
{
    (void)state;
    need_x86_64();
    PerfcastResult *result = analyze_demo(PERFCAST_FORECAST_COMPILED);
    assert_string_equal(perfcast_result_json(result),
                        run_shell("perfcast predict --sort file --format json '%s'", DEMO).out);
    assert_string_equal(perfcast_result_functions(result)[0]->basis, "compiled");
    perfcast_result_free(result);

    result = analyze_demo(PERFCAST_EXPLAIN);
    assert_string_equal(perfcast_result_json(result),
                        run_shell("perfcast explain --format json '%s'", DEMO).out);
    const PerfcastFunction *first = perfcast_result_functions(result)[0];
    assert_string_equal(first->origin, "what-if");
    assert_true(isnan(first->low[PERFCAST_BACK_END]));
    assert_true(first->findings[0]->high_gain > 1);
    assert_contains(perfcast_result_json(result), first->findings[0]->rule);
    perfcast_result_free(result);
}

static PerfcastResult *analyze_text(PerfcastMethod method, const char *name, const char *text)
{
    /* With no NUL, and gone before the result is read, for the sanitizer to see any misuse. */
    size_t size = strlen(text);
    char *bytes = memcpy(heap_alloc(size, 1), text, size), *own_name = strdup(name);
    PerfcastError error;
    PerfcastResult *result = perfcast_analyze_text(model, method, own_name, bytes, size,
                                                   (const char *[]){"-DWANTED", NULL}, &error);
    free(own_name);
    free(bytes);
    REQUIRE(result, "%s", error.message);
    return result;
}

#define UNSAVED                                                                                    \
    "#include \"size.h\"\n#if defined WANTED && SIZE == 2048\n"                                    \
    "void fill(double (*a)[SIZE])\n{\n  for (int i = 0; i < SIZE; i++)\n"                          \
    "    for (int j = 0; j < SIZE; j++)\n      a[j][i] += 1;\n}\n#endif"

static void an_included_function_keeps_its_own_file(void **state)
{
    (void)state;
    const char *header = scratch_file("inner.h", "int inner(int x) { return x + 1; }\n");
    PerfcastResult *result =
        analyze_text(PERFCAST_FORECAST_SOURCE, scratch_path("outer.c"), "#include \"inner.h\"\n");
    assert_string_equal(perfcast_result_functions(result)[0]->name, "inner");
    assert_true(file_is_same(perfcast_result_functions(result)[0]->file, header));
    perfcast_result_free(result);
}

static void text_stands_for_its_file(void **state)
{
    (void)state;
    scratch_file("my src/size.h", "#define SIZE 2048\n");
    const char *name = scratch_path("my src/fill.c");
    PerfcastResult *result = analyze_text(PERFCAST_FORECAST_SOURCE, name, UNSAVED);
    assert_string_equal(perfcast_result_functions(result)[0]->name, "fill");
    assert_string_equal(perfcast_result_functions(result)[0]->file, name);
    perfcast_result_free(result);

    need_x86_64();
    scratch_file("my src/fill.c", "#error the saved text\n");
    result = analyze_text(PERFCAST_EXPLAIN, name, UNSAVED);
    const PerfcastFinding *finding = perfcast_result_functions(result)[0]->findings[0];
    assert_string_equal(finding->rule, "column-order");
    assert_int_equal(finding->line, 7);
    assert_string_equal(perfcast_share_name(finding->stall), "Back-End");
    perfcast_result_free(result);

    /* Each text is compiled, whatever has been kept of another under that name. */
    result = analyze_text(PERFCAST_FORECAST_COMPILED, name, UNSAVED);
    assert_string_equal(perfcast_result_functions(result)[0]->basis, "compiled");
    perfcast_result_free(result);
    result = analyze_text(PERFCAST_FORECAST_COMPILED, name, "int fill(void) { return unknown; }");
    assert_string_equal(perfcast_result_functions(result)[0]->basis, "source");
    assert_contains(perfcast_result_warnings(result)[0], "fill.c does not compile");
    perfcast_result_free(result);
}

static void bad_input_is_an_error(void **state)
{
    (void)state;
    PerfcastError error;
    assert_null(perfcast_model_open(scratch_file("junk.model", "junk"), &error));
    assert_contains(error.message, "junk.model: ");
    assert_null(perfcast_model_open(scratch_path("junk.model"), NULL));
    assert_null(perfcast_analyze_file(model, PERFCAST_FORECAST_SOURCE, "-", NULL, &error));
    assert_contains(error.message, "./-: cannot open");
    assert_null(perfcast_analyze_file(model, PERFCAST_EXPLAIN + 1, DEMO, NULL, &error));
    assert_contains(error.message, "no method 3");
    assert_null(perfcast_share_name(PERFCAST_NO_SHARE));

    setenv("CC", "no-such-compiler", 1);
    assert_null(perfcast_analyze_file(model, PERFCAST_EXPLAIN, DEMO, NULL, &error));
    unsetenv("CC");
    assert_contains(error.message, "no-such-compiler");

    assert_null(perfcast_analyze_text(model, PERFCAST_FORECAST_SOURCE, "binary.c",
                                      "\177ELF\0\0\0\1\0", 9, NULL, &error));
    assert_contains(error.message, "binary.c:1: ");

    PerfcastResult *empty =
        perfcast_analyze_text(model, PERFCAST_FORECAST_SOURCE, "empty.c", NULL, 0, NULL, &error);
    assert_null(perfcast_result_functions(empty)[0]);
    perfcast_result_free(empty);
    perfcast_result_free(NULL);
    perfcast_model_close(NULL);
}

/* The command shows its progress only on a terminal. */
static void nothing_is_printed_on_a_terminal(void **state)
{
    (void)state;
    int master = posix_openpt(O_RDWR | O_NOCTTY), saved = dup(STDERR_FILENO);
    REQUIRE(master >= 0 && unlockpt(master) == 0, "cannot open a terminal");
    int terminal = open(ptsname(master), O_WRONLY | O_NOCTTY);
    dup2(terminal, STDERR_FILENO);
    perfcast_result_free(perfcast_analyze_file(model, PERFCAST_FORECAST_SOURCE, DEMO, NULL, NULL));
    perfcast_result_free(perfcast_analyze_file(model, PERFCAST_EXPLAIN, DEMO, NULL, NULL));
    dup2(saved, STDERR_FILENO);
    char seen[64] = "";
    assert_int_equal(write(terminal, "end", 3), 3);
    assert_true(read(master, seen, sizeof seen - 1) > 0);
    assert_string_equal(seen, "end");
    close(terminal);
    close(master);
    close(saved);
}

static void *analyze_on_thread(void *method)
{
    return perfcast_analyze_file(model, *(PerfcastMethod *)method, DEMO, NULL, NULL);
}

static void threads_share_a_model(void **state)
{
    (void)state;
    need_x86_64();
    enum { THREADS = 6 };
    scratch_file("temporary/.keep", "");
    setenv("TMPDIR", scratch_path("temporary"), 1);
    PerfcastMethod methods[] = {PERFCAST_FORECAST_SOURCE, PERFCAST_FORECAST_COMPILED};
    pthread_t threads[THREADS];
    PerfcastResult *alone[] = {analyze_demo(methods[0]), analyze_demo(methods[1])};
    for (int i = 0; i < THREADS; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, analyze_on_thread, &methods[i % 2]), 0);
    for (int i = 0; i < THREADS; i++) {
        void *result;
        pthread_join(threads[i], &result);
        assert_non_null(result);
        assert_string_equal(perfcast_result_json(result), perfcast_result_json(alone[i % 2]));
        perfcast_result_free(result);
    }
    perfcast_result_free(alone[0]);
    perfcast_result_free(alone[1]);
    assert_string_equal(run_shell("ls temporary").out, "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(source_forecast_is_the_commands),
        cmocka_unit_test(compiled_answers_are_the_commands),
        cmocka_unit_test(text_stands_for_its_file),
        cmocka_unit_test(an_included_function_keeps_its_own_file),
        cmocka_unit_test(bad_input_is_an_error),
        cmocka_unit_test(nothing_is_printed_on_a_terminal),
        cmocka_unit_test(threads_share_a_model),
    };
    return cmocka_run_group_tests(tests, open_model, close_model);
}
