/* The reader, from bytes to parsed definitions. Most cases are in data/reader and data/forms. */
#include "support/support.h"

#include "base/buffer.h"
#include "base/files/file.h"
#include "base/hash.h"
#include "base/random.h"
#include "source/syntax.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#define DATA PROJECT_ROOT "/tests/source/data/"

static StringList split(const char *text, const char *separator)
{
    StringList parts = {0};
    for (const char *end; (end = strstr(text, separator)); text = end + strlen(separator))
        LIST_PUSH(test_arena(), &parts, arena_copy(test_arena(), text, (size_t)(end - text)));
    LIST_PUSH(test_arena(), &parts, text);
    return parts;
}

static SourceOptions options_from(const char *arguments)
{
    StringList words = split(arguments, " ");
    SourceOptions options = {0};
    Error error;
    assert_ok(source_options_parse(test_arena(), words.items, words.count, &options, &error),
              &error);
    return options;
}

/* The text that the grammar got, after checking that it took all of it. */
static const char *parse_cleanly(Source *source, size_t index)
{
    Syntax syntax;
    Error error;
    assert_ok(syntax_parse(test_arena(), source, index, &syntax, &error), &error);
    bool clean = !ts_node_has_error(syntax.definition);
    ts_tree_delete(syntax.tree);
    REQUIRE(clean, "the grammar rejects: %s", syntax.text);
    return syntax.text;
}

typedef enum { BRIEF, IN_FULL } Detail;

/* A line for each function, or the error. In full, with its hash and rewritten text. */
static const char *describe(const char *bytes, size_t size, const char *arguments, Detail detail)
{
    SourceOptions options = options_from(arguments);
    Error error;
    Source *source = source_parse(scratch_path("main.c"), bytes, size, &options, &error);
    if (!source)
        return arena_format(test_arena(), "error: %s\n", error.message);
    Buffer text = {0};
    for (size_t i = 0; i < source_function_count(source); i++) {
        const SourceFunction *function = source_function(source, i);
        buffer_format(&text, "%s %d-%d", function->name, function->line, function->end_line);
        const char *rewritten = function->skipped ? "" : parse_cleanly(source, i);
        if (function->skipped)
            buffer_format(&text, " %s", function->skipped);
        if (detail == IN_FULL)
            buffer_format(&text, " %jx %s", (uintmax_t)function->hash, rewritten);
        buffer_put_char(&text, '\n');
    }
    source_close(source);
    const char *description = arena_string(test_arena(), buffer_text(&text));
    buffer_free(&text);
    return description;
}

static const char *list(const char *code, const char *arguments)
{
    return describe(code, strlen(code), arguments, BRIEF);
}

static Source *read_code(const char *code)
{
    Error error;
    Source *source = source_parse("main.c", code, strlen(code), &(SourceOptions){0}, &error);
    assert_ok(source, &error);
    return source;
}

static const char *without_space(const char *text)
{
    char *squeezed = arena_string(test_arena(), text), *to = squeezed;
    for (; *text; text++)
        if (!isspace((unsigned char)*text))
            *to++ = *text;
    *to = 0;
    return squeezed;
}

typedef struct {
    const char *title, *arguments, *code, *expected;
} Case;

typedef LIST(Case) CaseList;

static CaseList read_cases(const char *path)
{
    StringList blocks = split(read_text(path), "\n=== ");
    CaseList cases = {0};
    for (size_t i = 1; i < blocks.count; i++) {
        StringList halves = split(blocks.items[i], "---\n");
        REQUIRE(halves.count == 2, "malformed case: %s", blocks.items[i]);
        Case entry = {split(halves.items[0], "\n").items[0], "", NULL, halves.items[1]};
        entry.code = halves.items[0] + strlen(entry.title) + 1;
        if (strncmp(entry.code, "args: ", 6) == 0) {
            entry.arguments = split(entry.code + 6, "\n").items[0];
            entry.code += 6 + strlen(entry.arguments) + 1;
        }
        LIST_PUSH(test_arena(), &cases, entry);
    }
    assert_true(cases.count > 10);
    return cases;
}

static StringList form_names(void)
{
    StringList names = {0}, forms = {0};
    Error error;
    assert_ok(folder_list(test_arena(), DATA "forms", &names, &error), &error);
    for (size_t i = 0; i < names.count; i++)
        if (file_has_suffix(names.items[i], ".c"))
            LIST_PUSH(test_arena(), &forms, names.items[i]);
    assert_true(forms.count > 10);
    return forms;
}

static const char *read_form(const char *name)
{
    return read_text(arena_format(test_arena(), DATA "forms/%s", name));
}

static void finds_the_functions_of_each_form(void **state)
{
    (void)state;
    StringList names = form_names();
    Buffer found = {0};
    for (size_t i = 0; i < names.count; i++) {
        Source *source = read_code(read_form(names.items[i]));
        for (size_t k = 0; k < source_function_count(source); k++) {
            const SourceFunction *function = source_function(source, k);
            buffer_format(&found, "%s\t%s\t%d\n", names.items[i], function->name, function->line);
            parse_cleanly(source, k);
        }
        source_close(source);
    }
    assert_string_equal(buffer_text(&found), read_text(DATA "forms/expected.tsv"));
    buffer_free(&found);
}

static bool differs(const Case *entry, const char *found, bool same)
{
    if (!same)
        print_error("%s: expected\n%sbut found\n%s\n", entry->title, entry->expected, found);
    return !same;
}

static void finds_definitions(void **state)
{
    (void)state;
    CaseList cases = read_cases(DATA "reader/definitions.txt");
    int failures = 0;
    for (size_t i = 0; i < cases.count; i++) {
        const Case *entry = &cases.items[i];
        const char *found = list(entry->code, entry->arguments);
        failures += differs(entry, found, strcmp(found, entry->expected) == 0);
    }
    assert_int_equal(failures, 0);
}

static void rewrites_definitions(void **state)
{
    (void)state;
    CaseList cases = read_cases(DATA "reader/rewrites.txt");
    int failures = 0;
    for (size_t i = 0; i < cases.count; i++) {
        const Case *entry = &cases.items[i];
        Source *source = read_code(entry->code);
        const char *found = parse_cleanly(source, source_function_count(source) - 1);
        failures += differs(entry, found,
                            strcmp(without_space(found), without_space(entry->expected)) == 0);
        source_close(source);
    }
    assert_int_equal(failures, 0);
}

static bool holds(const char *condition, const char *arguments)
{
    const char *code =
        arena_format(test_arena(),
                     "#include <errno.h>\n#include <limits.h>\n#include <stdint.h>\n"
                     "#define EMPTY\n#define TWO 2\n#define HAS_TWO defined(TWO)\n"
                     "#define ADD(a, b) (a + b)\n#define JOIN(a, b) a##b\n"
                     "#ifdef ABSENT\n#elifndef TWO\n#elif %s\nvoid f(void) {}\n#endif\n",
                     condition);
    const char *found = list(code, arguments);
    assert_contains(found, "f 12-12");
    return !strstr(found, "inactive");
}

static void evaluates_conditions(void **state)
{
    (void)state;
    StringList lines = split(read_text(DATA "reader/conditions.txt"), "\n");
    for (size_t i = 0; i + 1 < lines.count; i++) {
        REQUIRE(holds(lines.items[i], ""), "false: %s", lines.items[i]);
        REQUIRE(!holds(arena_format(test_arena(), "!(%s)", lines.items[i]), ""),
                "its opposite holds: %s", lines.items[i]);
    }
    assert_false(holds("1 +", ""));
    assert_false(holds("(1", ""));
    assert_true(holds("1 || FROM_A_MISSING_HEADER(4, 2)", ""));
}

static void follows_compiler_flags(void **state)
{
    (void)state;
    assert_true(holds("__STDC_VERSION__ == 199901L && __STRICT_ANSI__ && !linux", "-std=c99"));
    assert_true(holds("!defined __STDC_VERSION__ && linux", "-std=gnu89"));
    assert_true(holds("__OPTIMIZE__", "-O0 -O2"));
    assert_false(holds("__OPTIMIZE__", "-O2 -O0"));
    assert_true(holds("__AVX2__ && __SSE4_1__ && !__AVX512F__ && _OPENMP", "-mavx2 -fopenmp"));
    assert_true(holds("__FMA__ && __AVX__", "-march=x86-64-v3"));

    Error error;
    const char *const lone[] = {"-D"}, *const nameless[] = {"-D=1"};
    assert_false(source_options_parse(test_arena(), lone, 1, &(SourceOptions){0}, &error));
    assert_contains(error.message, "-D needs a value");
    assert_false(source_options_parse(test_arena(), nameless, 1, &(SourceOptions){0}, &error));
    assert_contains(error.message, "needs the name of a macro");
}

static void reads_headers_for_their_macros(void **state)
{
    (void)state;
    scratch_file("near.h", "#include \"near.h\"\n#include \"near.h\"\n#define A a\n"
                           "int in_header(void) { return 0; }\n");
    scratch_file("one/far.h", "#include_next <far.h>\n");
    scratch_file("two/far.h", "#pragma once\n#define B b\n");
    scratch_file("forced.h", "#define C c\n");
    assert_int_equal(mkfifo(scratch_path("pipe.h"), 0600), 0);
    const char *arguments =
        arena_format(test_arena(), "-I%s -isystem %s -include %s", scratch_path("one"),
                     scratch_path("two"), scratch_path("forced.h"));
    assert_string_equal(list("#include \"pipe.h\"\n#include \"absent.h\"\n"
                             "#define FAR <far.h>\n#include FAR\n#include \"near.h\"\n"
                             "void A(void) {}\nvoid B(void) {}\nvoid C(void) {}\n",
                             arguments),
                        "a 6-6\nb 7-7\nc 8-8\n");
}

typedef struct {
    const char *name, *mark, *line_end;
    size_t width; /* of a code unit; 0 for UTF-8 */
    bool big_endian, unindented;
} Saving;

static void put_unit(Buffer *bytes, const Saving *saving, unsigned char character)
{
    if (saving->width == 0 && character >= 0x80)
        buffer_format(bytes, "%c%c", 0xc0 | character >> 6, 0x80 | (character & 0x3f));
    else
        for (size_t i = 0, width = saving->width ? saving->width : 1; i < width; i++)
            buffer_put_char(bytes,
                            (char)(i == (saving->big_endian ? width - 1 : 0) ? character : 0));
}

static const char *describe_saved(const char *latin1, const Saving *saving)
{
    Buffer bytes = {0};
    buffer_put(&bytes, saving->mark);
    for (const char *at = latin1; *at; at++) {
        if (*at != '\n') {
            put_unit(&bytes, saving, (unsigned char)*at);
            continue;
        }
        for (const char *end = saving->line_end; *end; end++)
            put_unit(&bytes, saving, (unsigned char)*end);
        at += saving->unindented ? strspn(at + 1, " ") : 0;
    }
    const char *description = describe(bytes.bytes, bytes.size, "", IN_FULL);
    buffer_free(&bytes);
    return description;
}

static void the_way_of_saving_changes_nothing(void **state)
{
    (void)state;
    static const Saving PLAIN = {"UTF-8", "", "\n"};
    static const Saving SAVINGS[] = {
        {"CRLF", "", "\r\n"},
        {"CR", "", "\r"},
        {"a byte-order mark", "\xef\xbb\xbf", "\n"},
        {"UTF-16LE", "\xff\xfe", "\r\n", 2},
        {"UTF-16BE", "\xfe\xff", "\n", 2, true},
        {"no indentation", "", "\n", .unindented = true},
        {"more indentation", "", " \n\t\f "},
        {"no-break spaces", "", "\n\xa0"},
    };
    StringList names = form_names();
    for (size_t i = 0; i < names.count; i++) {
        const char *code = arena_format(
            test_arena(), "%s/* \xa9 Ren\xe9 */ char *last(void) { return \"caf\xe9\"; }\n",
            read_form(names.items[i]));
        const char *expected = describe_saved(code, &PLAIN);
        assert_contains(expected, "\"caf\xc3\xa9\"");
        for (size_t k = 0; k < COUNT_OF(SAVINGS); k++)
            REQUIRE(strcmp(describe_saved(code, &SAVINGS[k]), expected) == 0, "%s changes %s",
                    SAVINGS[k].name, names.items[i]);
    }
}

static void latin_1_stays_bytes(void **state)
{
    (void)state;
    static const char CODE[] = "/* \xa9 Ren\xe9 */ char *last(void) { return \"caf\xe9\"; }\n";
    const char *plain = CODE + strlen("/* \xa9 Ren\xe9 */");
    assert_string_equal(describe(CODE, strlen(CODE), "", IN_FULL),
                        describe(plain, strlen(plain), "", IN_FULL));
    assert_contains(describe(CODE, strlen(CODE), "", IN_FULL), "\"caf\xe9\"");
}

static uint64_t hash_of(const char *code)
{
    Source *source = read_code(code);
    uint64_t hash = source_function(source, 0)->hash;
    source_close(source);
    return hash;
}

static void the_hash_is_of_the_tokens_as_written(void **state)
{
    (void)state;
    static const char TOKENS[] = "f\0(\0)\0{\0#\0if\0X\0g\0;\0#\0endif\0}";
    uint64_t expected = hash_bytes(HASH_START, TOKENS, sizeof TOKENS);
    assert_int_equal(hash_of("int f() {\n#if X\ng;\n#endif\n}"), expected);
    assert_int_equal(hash_of("#define X 1\nlong f ( ) /**/ {\n# if X\n g ;\n#endif\n}"), expected);
    assert_int_not_equal(hash_of("int f() {\n#if X\nh;\n#endif\n}"), expected);
}

static void rows_lead_back_to_lines(void **state)
{
    (void)state;
    Source *source = read_code("#define LOOP \\\n for (;;)\nint f(void)\n{\n#if 0\nno;\n#endif\n"
                               "/* two\nlines */ LOOP\n\nstep();\n}\n");
    Syntax syntax;
    Error error;
    assert_ok(syntax_parse(test_arena(), source, 0, &syntax, &error), &error);
    assert_string_equal(syntax.text, "int f ( void )\n{\nfor ( ; ; )\nstep ( ) ;\n}");
    const int lines[] = {3, 4, 9, 11, 12};
    assert_memory_equal(syntax.lines, lines, sizeof lines);
    ts_tree_delete(syntax.tree);
    source_close(source);
}

static void refuses_missing_and_binary_files(void **state)
{
    (void)state;
    Error error;
    assert_null(source_open(scratch_path("absent.c"), &(SourceOptions){0}, &error));
    assert_contains(error_line(&error).text, "absent.c");
    assert_null(source_open("/proc/self/exe", &(SourceOptions){0}, &error));
    assert_contains(error.message, "binary");
}

/* Reads `before`, `piece` many times over and `after`, and says why the first function has no
 * syntax. The function after it must not suffer. */
static const char *failure_with(const char *before, const char *piece, int count, const char *after)
{
    Buffer code = {0};
    buffer_put(&code, before);
    for (int i = 0; i < count; i++)
        buffer_put(&code, piece);
    buffer_format(&code, "%s\nint last(void) { return 0; }\n", after);
    Source *source = read_code(code.bytes);
    buffer_free(&code);
    assert_int_equal(source_function_count(source), 2);
    parse_cleanly(source, 1);
    Syntax syntax;
    Error error = {0};
    if (syntax_parse(test_arena(), source, 0, &syntax, &error))
        ts_tree_delete(syntax.tree);
    source_close(source);
    return arena_string(test_arena(), error.message);
}

static void extreme_functions_are_bounded(void **state)
{
    (void)state;
    static const char *const OPENERS[] = {"{", "(", "if (x) ", "a[", "x ? "};
    for (size_t i = 0; i < COUNT_OF(OPENERS); i++) {
        assert_string_equal(failure_with("int f(void) {", OPENERS[i], 100, ";}"), "");
        assert_string_equal(failure_with("int f(void) {", OPENERS[i], 20000, ";}"),
                            "nested too deeply");
    }
    assert_string_equal(failure_with("int f(void) {", "if (x) y; else ", 3000, ";}"), "");
    assert_contains(failure_with("int f(void) {", "x++;", 70000, "}"), "too large");
    assert_string_equal(failure_with("#if ", "(", 100000, "\n#endif\nvoid f(void) {}"), "");
    assert_string_equal(failure_with("#define M(x) x\nint a = ", "M(", 50000, ";\nvoid f(void) {}"),
                        "");
}

/* Whatever is read must be consistent. Adds to the counts of functions and of clean parses. */
static void check_damaged(const char *code, size_t size, size_t *functions, size_t *clean)
{
    Error error;
    Source *source = source_parse("damaged.c", code, size, &(SourceOptions){0}, &error);
    Arena arena = {0};
    for (size_t i = 0; source && i < source_function_count(source); i++) {
        const SourceFunction *function = source_function(source, i);
        assert_in_range(function->line, 1, function->end_line);
        Syntax syntax;
        *functions += !function->skipped;
        if (syntax_parse(&arena, source, i, &syntax, &error)) {
            *clean += !ts_node_has_error(syntax.definition);
            ts_tree_delete(syntax.tree);
        }
    }
    arena_free(&arena);
    source_close(source);
}

static void damaged_code_is_still_read(void **state)
{
    (void)state;
    enum { SEED = 2, ROUNDS = 60 };
    static const char INSERTS[] = "{}()[];,#\"'*:=\\\n";
    print_message("seed %d\n", SEED);
    Random random = {SEED};
    StringList texts = form_names();
    for (size_t i = 0; i < texts.count; i++)
        texts.items[i] = read_form(texts.items[i]);
    CaseList cases = read_cases(DATA "reader/rewrites.txt");
    for (size_t i = 0; i < cases.count; i++)
        LIST_PUSH(test_arena(), &texts, cases.items[i].code);

    size_t functions = 0, clean = 0;
    for (size_t i = 0; i < texts.count * ROUNDS; i++) {
        char *code = arena_string(test_arena(), texts.items[i / ROUNDS]);
        size_t size = strlen(code);
        check_damaged(code, random_below(&random, size), &functions, &clean);
        for (int edits = 0; edits < 3; edits++)
            code[random_below(&random, size)] = INSERTS[random_below(&random, strlen(INSERTS))];
        check_damaged(code, size, &functions, &clean);
    }
    print_message("%zu of %zu damaged functions parse cleanly\n", clean, functions);
    assert_true(functions > texts.count * ROUNDS && clean > functions * 0.97);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(finds_the_functions_of_each_form),
        cmocka_unit_test(finds_definitions),
        cmocka_unit_test(rewrites_definitions),
        cmocka_unit_test(evaluates_conditions),
        cmocka_unit_test(follows_compiler_flags),
        cmocka_unit_test(reads_headers_for_their_macros),
        cmocka_unit_test(the_way_of_saving_changes_nothing),
        cmocka_unit_test(latin_1_stays_bytes),
        cmocka_unit_test(the_hash_is_of_the_tokens_as_written),
        cmocka_unit_test(rows_lead_back_to_lines),
        cmocka_unit_test(refuses_missing_and_binary_files),
        cmocka_unit_test(extreme_functions_are_bounded),
        cmocka_unit_test(damaged_code_is_still_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
