/* The list of targets, and what they share. */
#include "fuzz.h"

#include "base/text.h"
#include "records/result_read.h"
#include "report/report.h"

#include <glob.h>
#include <stdio.h>
#include <string.h>

const FuzzTarget *fuzz_find(const char *name)
{
#define X(name) &fuzz_##name,
    static const FuzzTarget *const targets[] = {FUZZ_TARGETS(X)};
#undef X
    for (size_t i = 0; i < COUNT_OF(targets); i++)
        if (strcmp(targets[i]->name, name) == 0)
            return targets[i];
    return NULL;
}

bool fuzz_run(const FuzzTarget *target, const void *bytes, size_t size)
{
    Arena arena = {0};
    bool taken = target->run(&arena, (Bytes){arena_copy(&arena, bytes, size), size});
    arena_free(&arena);
    return taken;
}

StringList fuzz_split(Arena *arena, const char *text, const char *separator)
{
    StringList parts = {0};
    for (const char *end; (end = strstr(text, separator)); text = end + strlen(separator))
        LIST_PUSH(arena, &parts, arena_copy(arena, text, (size_t)(end - text)));
    LIST_PUSH(arena, &parts, arena_string(arena, text));
    return parts;
}

void seed_text(Seeds *seeds, const char *text)
{
    LIST_PUSH(test_arena(), seeds, (Bytes){arena_string(test_arena(), text), strlen(text)});
}

void seed_files(Seeds *seeds, const char *pattern)
{
    glob_t found;
    REQUIRE(glob(pattern, 0, NULL, &found) == 0, "no file matches %s", pattern);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        Error error;
        Bytes seed;
        assert_ok(file_read(test_arena(), found.gl_pathv[i], SIZE_MAX, &seed, &error), &error);
        LIST_PUSH(test_arena(), seeds, seed);
    }
    globfree(&found);
}

const char *fuzz_file(Arena *arena, const char *name, Bytes input)
{
    static const char *folder;
    folder = folder ? folder : scratch_path("");
    const char *path = arena_format(arena, "%s%s", folder, name);
    remove(path); /* some file systems flush a file that is written over */
    FILE *file = fopen(path, "wb");
    REQUIRE(file && fwrite(input.bytes, 1, input.size, file) == input.size && fclose(file) == 0,
            "cannot write %s", path);
    return path;
}

bool fuzz_outcome(bool ok, const Error *error)
{
    REQUIRE(ok || *error->message, "refused without a reason");
    return ok;
}

void fuzz_views(Arena *arena, const Result *result, size_t choice)
{
    static const char *const formats[] = {"text",   "text",      "csv",  "html",
                                          "folded", "callgrind", "pprof"};
    Origin origin = result_origin(result);
    const char *format = formats[choice % COUNT_OF(formats)];
    Buffer view = {0}, saved = {0};
    for (ViewBy by = 0;
         by < (origin == ORIGIN_PREDICTED || !text_matches(format, "text csv") ? 1 : BY_COUNT);
         by++) {
        View options = {by, choice % 3 == 0 && by == BY_FUNCTION, choice % 3 == 0};
        if (choice % 5 < 2 && result->functions.count > 0 && by != BY_DATA)
            options.function = result->functions.items[0].name;
        if (report_check_view(result, options, format, &(Error){0}))
            report_view(&view, result, options, format, choice % 2);
    }
    report_result(&saved, result, "json", false);
    Error error;
    bool reads_back = result_read(arena, "its JSON", buffer_text(&saved), &(Result){0}, &error);
    buffer_free(&view);
    buffer_free(&saved);
    assert_ok(reads_back, &error);
}
