/* Decodes the file, tells its kind from its contents, and hands it to that kind's reader. */
#include "import/import.h"

#include "base/text.h"
#include "import/rows.h"
#include "records/result_read.h"

#include <string.h>

static bool is_own_view(const char *text)
{
    return strstr(text, "  Bad Spec  ") ||
           import_starts_with(text, "file,name,line,end_line,origin,");
}

bool import_result(Arena *arena, const char *name, Bytes contents, Result *result, Error *error)
{
    if (import_starts_with(contents.bytes, "PERFILE")) {
        error_at(error, name, 0, "this is perf's recording, not its report");
        return error_hint(error, "run `" PERF_REPORT_COMMAND "`");
    }
    if (import_starts_with(contents.bytes, "PK\3\4")) {
        error_at(error, name, 0, "not a text file, but a workbook or an archive");
        return error_hint(error, "export the table as CSV");
    }
    if (!text_decode(arena, name, TEXT_UTF8, &contents, error))
        return false;
    text_unify_line_ends(contents.bytes);
    const char *text = contents.bytes;
    char first = text[strspn(text, " \t\n")];
    if (!first)
        return error_at(error, name, 0, "the file is empty");
    if (first == '{')
        return result_read(arena, name, text, result, error);
    if (is_own_view(text)) {
        error_at(error, name, 0,
                 "this is perfcast's own table or CSV, which holds only a part of a result");
        return error_hint(error, "save results with `--format json -o FILE`");
    }
    Import import = {.arena = arena, .error = error, .name = name, .text = text};
    bool read = strstr(text, PERF_SECTION_MARK) ? perf_read(&import) : vtune_read(&import);
    *result = (Result){.cpu = "unknown", .clock = import.clock};
    bool ok = read && (import.clock || rows_fold(&import, result));
    arena_free(&import.scratch);
    return ok;
}
