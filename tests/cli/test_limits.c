/* Both sides of the limits in docs/limits.md. Those of graphs are in source/test_graph.c, and that
 * of messages in lsp/. With PERFCAST_SLOW_TESTS set, the largest files that pass are read too. */
#include "base/buffer.h"
#include "binary/cfg.h"
#include "corpus/recipe.h"
#include "flags/tuning_dataset.h"
#include "records/timings.h"
#include "source/graph/graph.h"
#include "support/support.h"

#include <stdlib.h>
#include <string.h>

/* `head`, `count` times `middle` and as many times `closer`, and `tail`. In each of those two, @ is
 * the number of the round. The closers come in reverse. */
typedef struct {
    const char *head, *middle, *closer, *tail;
} Pattern;

static void put_round(Buffer *text, const char *part, size_t round)
{
    for (size_t plain; part && *part; part += plain + (part[plain] != '\0')) {
        plain = strcspn(part, "@");
        buffer_append(text, part, plain);
        if (part[plain])
            buffer_format(text, "%zu", round);
    }
}

static const char *write_pattern(const char *name, Pattern pattern, size_t count)
{
    Buffer text = {0};
    buffer_put(&text, pattern.head);
    for (size_t i = 0; i < count; i++)
        put_round(&text, pattern.middle, i);
    for (size_t i = count; i-- > 0;)
        put_round(&text, pattern.closer, i);
    buffer_put(&text, pattern.tail ? pattern.tail : "");
    const char *path = scratch_bytes(name, text.bytes, text.size);
    buffer_free(&text);
    return path;
}

/* ---- Files ---- */

static void a_file_past_its_size_is_refused_unread(void **state)
{
    (void)state;
    static const struct {
        const char *name, *start, *command;
        size_t megabytes;
    } files[] = {
        {"a.c", "", "predict a.c --source-only", 64},
        {"a.csv", "", "import a.csv", 256},
        {"a.out", "\177ELF", "graph a.out", 1024},
        {"compile_commands.json", "", "predict -p . small.c --source-only", 1024},
        {"data/labels/a.O2.jsonl", "", "eval --data data", 256},
        {"a.jsonl", "perfcast-tuned", "train --from a.jsonl -o made", 256},
        {"cpu.json", "", "measure --cpu cpu.json --show-cpu", 1},
        {"corpus/packages/a.recipe", "", "collect --corpus corpus --work work", 1},
        {"more", "", "predict small.c --source-only -- @more", 1},
        {"a.model", "", "predict small.c --source-only --model a.model", 8192},
    };
    size_t most_read = getenv("PERFCAST_SLOW_TESTS") ? 1024 : 1;
    scratch_file("small.c", "int f(void) { return 1; }\n");
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        const char *path = scratch_file(files[i].name, files[i].start);
        const char *refusal = arena_format(test_arena(), "limit of %zu MB", files[i].megabytes);
        for (size_t past = files[i].megabytes > most_read; past <= 1; past++) {
            Run run = run_shell("truncate -s %zu '%s' && perfcast %s",
                                (files[i].megabytes << 20) + past, path, files[i].command);
            assert_int_equal(run.status, 2);
            REQUIRE((strstr(run.err, refusal) != NULL) == past, "%s: %s", path, run.err);
        }
    }
    assert_refused(run_shell("perfcast predict - --source-only < /dev/zero"), "limit of 64 MB");
}

/* ---- C ---- */

/* Why the file or its first function is refused, or "". */
static const char *refusal_of_c(Pattern pattern, size_t count)
{
    Arena arena = {0};
    Error error = {0};
    Source *source = source_open(write_pattern("big.c", pattern, count), NULL, &error);
    if (source)
        graph_build(&arena, source, 0, &error);
    source_close(source);
    arena_free(&arena);
    return arena_string(test_arena(), error.message);
}

static void check_c(Pattern pattern, size_t most, const char *refusal)
{
    assert_string_equal(refusal_of_c(pattern, most), "");
    assert_contains(refusal_of_c(pattern, most + 1), refusal);
}

static void the_limits_of_c_are_exact(void **state)
{
    (void)state;
    check_c((Pattern){"int f(){}", ";"}, (4 << 20) - 6, "over 4194304 tokens");
    check_c((Pattern){"int f(){", "{}", .tail = "}"}, (200000 - 6) / 2, "over 200000 tokens");
    const char *kilobyte = arena_format(test_arena(), "%1024s", "");
    check_c((Pattern){"int f(){\"", kilobyte, .tail = "\";}"}, (16 << 10) - 1, "or 16 MB");
    check_c((Pattern){"int f(){", "\n", .tail = "}"}, 1000000 - 1, "over 1000000 lines");
    check_c((Pattern){"int f(){", "{", "}", "}"}, 1000 - 1, "nested too deeply");
    check_c((Pattern){"int f(){", "l@: p = &&l@; goto *p;", .tail = "}"}, 1000, "computed gotos");
}

static void a_long_line_is_cut_short_in_a_page(void **state)
{
    (void)state;
    write_pattern("line.c", (Pattern){"int f(){} /*", "xxxx", .tail = "*/"}, 250000);
    Run run = run_shell("perfcast predict line.c --source-only --format html");
    assert_contains(run.out, "xxxx ...");
    assert_true(strlen(run.out) < 100000);
}

/* ---- Machine code ---- */

#define FUNCTION ".intel_syntax noprefix\n.type f, @function\nf:\n"

static const char *refusal_of_code(Pattern pattern, size_t count)
{
    need_x86_64();
    write_pattern("big.s", pattern, count);
    assert_int_equal(run_shell("as big.s -o big.o").status, 0);
    Arena arena = {0};
    Bytes file;
    Error error = {0};
    if (file_read(&arena, scratch_path("big.o"), SIZE_MAX, &file, &error))
        cfg_build(&arena, "big.o", file, &(Cfg){0}, &error);
    arena_free(&arena);
    return arena_string(test_arena(), error.message);
}

static void machine_code_gets_work_in_proportion_to_its_size(void **state)
{
    (void)state;
    /* Each of these two would be refused if it took quadratic time. */
    assert_string_equal(refusal_of_code((Pattern){FUNCTION, "jz f\n"}, 20000), "");
    assert_string_equal(refusal_of_code((Pattern){FUNCTION, "jz e\n", .tail = "e: ret\n"}, 20000),
                        "");
    Pattern nest = {FUNCTION, "l@: nop\n", "jz l@\n"};
    assert_string_equal(refusal_of_code(nest, 1000), "");
    assert_contains(refusal_of_code(nest, 5000), "too deep or too tangled");
    Pattern table = {FUNCTION "jmp [t + rax * 8]\n.section .rodata\nt:\n",
                     ".text\nl@: jmp [t + rax * 8]\n.section .rodata\n.quad l@\n"};
    assert_string_equal(refusal_of_code(table, 1000), "");
    assert_contains(refusal_of_code(table, 2100), "too many jumps through tables");
}

/* ---- Stored files ---- */

static void json_may_nest_2048_deep(void **state)
{
    (void)state;
    Pattern nest = {"{\"a\":", "[", "]", "}"};
    assert_refused(run_shell("perfcast show '%s'", write_pattern("a.json", nest, 2047)),
                   "`schema`");
    assert_refused(run_shell("perfcast show '%s'", write_pattern("a.json", nest, 2048)), "depth");
}

static void a_recipe_may_fill_its_megabyte(void **state)
{
    (void)state;
    write_pattern("long/packages/a.recipe",
                  (Pattern){"format: 1\nfolder: a\nversion: 1\nworkload w: a\nbuild:\n", " a\n"},
                  300000);
    RecipeList recipes = {0};
    Error error;
    assert_ok(recipes_load(test_arena(), scratch_path("long"), &recipes, &error), &error);
    assert_int_equal(strlen(recipes.items[0].build), 2 * 300000 - 1);
}

static void numbers_beyond_reason_never_reach_a_model(void **state)
{
    (void)state;
    run_shell("sed 's/\"us\":.[0-9]*/\"us\":[1e308/' '" PROJECT_ROOT
              "/data/timings/screen/yajl.jsonl' > times");
    Error error;
    assert_false(timings_read(test_arena(), scratch_path("times"), &(Timings){0}, &error));
    assert_contains(error.message, "beyond all reason");
    const char *path = scratch_file(
        "tunings", "{\"format\":\"perfcast-tuned\",\"version\":1,\"program\":\"p\",\"cpu\":\"c\","
                   "\"compiler\":\"g\",\"clock\":\"wall\",\"large\":false,\"searched\":[],"
                   "\"advised\":[{\"flags\":\"-O3\",\"speedup\":1,\"runs\":1,"
                   "\"comparison\":{\"rest\":1,\"inputs\":{\"O3\":1e308}}}]}");
    TuningDataset all = {0};
    assert_ok(tuning_dataset_read(test_arena(), path, &all, &error), &error);
    assert_near(all.items[0].advised.items[0].comparison->inputs[BUILD_O3], 0, 1000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_file_past_its_size_is_refused_unread),
        cmocka_unit_test(the_limits_of_c_are_exact),
        cmocka_unit_test(a_long_line_is_cut_short_in_a_page),
        cmocka_unit_test(machine_code_gets_work_in_proportion_to_its_size),
        cmocka_unit_test(json_may_nest_2048_deep),
        cmocka_unit_test(a_recipe_may_fill_its_megabyte),
        cmocka_unit_test(numbers_beyond_reason_never_reach_a_model),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
