#include "report/findings/line_marks.h"
#include "report/findings/sarif.h"
#include "support/support.h"

#include <string.h>

#define CODE "int f(int *a, int n)\n{\n\t/* 🙂 */ n /= *a;  \n    return n;\n}\n"

static LineMarks marks_of(const char *text)
{
    return line_marks(test_arena(), (Bytes){arena_string(test_arena(), text), strlen(text)});
}

/* The one run of a log with a finding on `line` of `code`. */
static json_t *run_for(const char *code, int line)
{
    Finding finding = {.rule = RULE_DIVISION,
                       .line = line,
                       .message = "m",
                       .fix = "f",
                       .assumes = "a",
                       .low_gain = 2,
                       .high_gain = 2};
    FunctionResult function = {
        .file = scratch_file("f.c", code), .name = "f", .findings = {&finding, 1}};
    Buffer out = {0};
    report_sarif(&out, &(Result){.functions = {&function, 1}}, &(StringList){0});
    const json_t *log = parse_json(out.bytes);
    buffer_free(&out);
    return json_array_get(json_object_get(log, "runs"), 0);
}

static const char *fingerprint_of(const char *code, int line)
{
    const char *hash = NULL;
    assert_int_equal(json_unpack(run_for(code, line), "{s[{s{ss}}]}", "results",
                                 "partialFingerprints", "primaryLocationLineHash", &hash),
                     0);
    return hash;
}

static void the_fields_that_github_requires_are_there(void **state)
{
    (void)state;
    json_t *rules;
    int region[4];
    assert_int_equal(json_unpack(run_for(CODE, 3), "{s{s{so}} s[{s[{s{s{si si si si}}}]}]}", "tool",
                                 "driver", "rules", &rules, "results", "locations",
                                 "physicalLocation", "region", "startLine", &region[0],
                                 "startColumn", &region[1], "endLine", &region[2], "endColumn",
                                 &region[3]),
                     0);
    assert_memory_equal(region, ((int[]){3, 2, 3, 19}), sizeof region);
    for (Rule rule = 0; rule < RULE_COUNT; rule++) {
        const char *description, *help;
        assert_int_equal(json_unpack(json_array_get(rules, rule), "{s{ss} s{ss}}",
                                     "fullDescription", "text", &description, "help", "text",
                                     &help),
                         0);
        assert_contains(description, rule_summary(rule));
        assert_contains(help, rule_name(rule));
    }
}

static void a_fingerprint_follows_its_line(void **state)
{
    (void)state;
    const char *first = fingerprint_of(CODE, 3);
    assert_string_equal(fingerprint_of("#include <a.h>\n\n" CODE, 5), first);
    assert_string_equal(fingerprint_of("{\r\n/* 🙂 */ n/=*a;\r\nreturn n;\r\n}\r\n", 2), first);
    assert_string_not_equal(fingerprint_of(CODE, 4), first);
    assert_string_not_equal(fingerprint_of(CODE CODE CODE CODE, 3),
                            fingerprint_of(CODE CODE CODE CODE, 8));
}

/* The values are those that GitHub's action gives. */
static void hashes_are_githubs(void **state)
{
    (void)state;
    assert_true(marks_of("").items[0].hash == UINT64_C(0xc129715d7a2bc9a3));
    LineMarks marks = marks_of("a\r\n b\rc\nd");
    assert_int_equal(marks.count, 4);
    assert_true(marks.items[0].hash == UINT64_C(0x271789c17abda88f));
    assert_true(marks.items[3].hash == UINT64_C(0xa23a3dc5e078b07b));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_fields_that_github_requires_are_there),
        cmocka_unit_test(a_fingerprint_follows_its_line),
        cmocka_unit_test(hashes_are_githubs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
