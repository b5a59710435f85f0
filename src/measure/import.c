/* Decodes the file, tells its kind from its contents, and hands it to that kind's reader. */
#include "measure/import.h"

#include "base/text.h"
#include "measure/import_rows.h"
#include "records/result_read.h"

#include <string.h>

/* Makes each line end in \n. A second conversion to DOS leaves \r\r\n, which is one line end. */
static void unify_line_ends(char *text)
{
    char *to = strchrnul(text, '\r');
    for (const char *from = to; *from; from++) {
        if (*from != '\r')
            *to++ = *from;
        else if (from[1] != '\n' && (from[1] != '\r' || from[2] != '\n'))
            *to++ = '\n';
    }
    *to = '\0';
}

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
    unify_line_ends(contents.bytes);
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
    bool read =
        strstr(text, PERF_SECTION_MARK) ? import_read_perf(&import) : import_read_vtune(&import);
    return read && import_fold(&import, result);
}
