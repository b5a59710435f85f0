/* A run has a hash of each function's text, which finds it wherever it has moved in its file. Any
 * other saved result has only the files' dates to go by. */
#include "report/quoting.h"

#include "base/files/file.h"
#include "base/text.h"
#include "records/function_names.h"
#include "source/excerpt.h"

#include <string.h>

/* A saved result may name any file. Unless it has the hash of the text, only code is quoted. */
#define CODE_FILES "*.[chS] *.cc *.hh *.[ch]pp *.[ch]xx *.inc *.inl"

static const Quote changed = {
    .refusal = "Its source has changed since the run, so the lines would not fit."};

static Quote find_excerpt(const FunctionResult *function, const char *name, const StringList *lines)
{
    Excerpt excerpt = function->excerpt;
    if (excerpt_hash(lines, function->line, excerpt.lines) == excerpt.hash)
        return (Quote){function->line, excerpt.lines};
    for (int line = 1; (size_t)line <= lines->count; line++)
        if (strstr(lines->items[line - 1], name) &&
            excerpt_hash(lines, line, excerpt.lines) == excerpt.hash)
            return (Quote){line, excerpt.lines};
    return changed;
}

static bool is_no_newer(const char *path, const char *other)
{
    return other && file_exists(other) && !file_is_newer(path, other);
}

/* NULL if the dates say that the file is as it was. */
static const char *check_dates(const Result *result, const FunctionResult *function)
{
    const char *file = function->file, *program = function->object;
    if (result->total && !(is_no_newer(file, program) &&
                           (!result->read_from || is_no_newer(program, result->read_from))))
        return "Its source is not known to be that of the program that ran. Build and measure "
               "again.";
    if (result->read_from && !is_no_newer(file, result->read_from))
        return "Its source may have changed since this result was saved.";
    return NULL;
}

/* A function that a macro names is not on its line. */
Quote quote_open(Sources *sources, const Result *result, const FunctionResult *function)
{
    const StringList *lines = &sources_open(sources, function->file)->lines;
    const char *name = name_unqualified(sources->arena, function->name);
    if (lines->count == 0 || function->line < 1)
        return (Quote){.refusal = function->line < 1 && result->total
                                      ? "It was built without -g, so its source is unknown."
                                      : "Its source is not at hand."};
    if (function->excerpt.hash)
        return find_excerpt(function, name, lines);
    const char *refusal = check_dates(result, function);
    if (refusal)
        return (Quote){.refusal = refusal};
    if (result->read_from && !text_matches(file_name(function->file), CODE_FILES))
        return (Quote){.refusal = "Its file is not C, C++ or assembly, so it is not quoted."};
    const char *head =
        (size_t)function->line <= lines->count ? lines->items[function->line - 1] : "";
    if (!strstr(head, name) && !(function->end_line && strchr(head, '(')))
        return (Quote){.refusal = "Its source is not where this result says."};
    int last =
        function->end_line ? function->end_line : excerpt_extent(lines, function->line).closing;
    return (Quote){function->line, last > function->line ? last - function->line + 1 : 1};
}

const char *quote_line(Sources *sources, const FunctionResult *function, Quote quote, int line)
{
    bool is_inside =
        !quote.refusal && line >= function->line && line - function->line < quote.count;
    return is_inside ? sources_line(sources, function->file, line - function->line + quote.first)
                     : NULL;
}
