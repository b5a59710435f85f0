#include "explain/suppress.h"

#include "base/files/file.h"

#include <string.h>

#define MARK "perfcast:"
#define BLANKS " \t\n"
static const char NAME_LETTERS[] =
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_";

_Static_assert(RULE_COUNT <= 64, "a directive has a bit for each rule");

typedef struct {
    bool is_directive;
    uint64_t rules;
    char unknown[64]; /* the first name that is no rule's */
} Directive;

/* Names have commas between them. Whatever follows the last is the author's reason. */
static Directive read_directive(const char *text)
{
    Directive directive = {0};
    text = strstr(text, MARK);
    text = text ? text + strlen(MARK) + strspn(text + strlen(MARK), BLANKS) : "";
    directive.is_directive = strncmp(text, "ignore", strlen("ignore")) == 0 &&
                             strspn(text, NAME_LETTERS) == strlen("ignore");
    for (text += directive.is_directive ? strlen("ignore") : 0; directive.is_directive; text++) {
        char name[sizeof directive.unknown] = {0};
        text += strspn(text, BLANKS);
        size_t length = strspn(text, NAME_LETTERS);
        memcpy(name, text, length < sizeof name ? length : sizeof name - 1);
        if (strcmp(name, "all") == 0)
            directive.rules = UINT64_MAX;
        else if (rule_find(name) < RULE_COUNT)
            directive.rules |= UINT64_C(1) << rule_find(name);
        else if (!*directive.unknown)
            memcpy(directive.unknown, name, sizeof name);
        text += length + strspn(text + length, BLANKS);
        if (*text != ',')
            break;
    }
    return directive;
}

static bool holds_name(const SourceLines *source, int line, const FunctionResult *function)
{
    if (line == function->line)
        return true;
    if (line != function->line - 1 || line < 1 || (size_t)line > source->lines.count)
        return false;
    return !strpbrk(source->lines.items[line - 1], ";{}"); /* its type, on a line of its own */
}

static int line_meant(const Comment *comment)
{
    return comment->follows_code ? comment->line : comment->end_line + 1;
}

bool suppress_is_used(const char *text)
{
    return strstr(text, MARK);
}

bool suppress_holds(const SourceLines *source, const FunctionResult *function,
                    const Finding *finding)
{
    for (size_t i = 0; i < source->comments.count; i++) {
        const Comment *comment = &source->comments.items[i];
        int line = line_meant(comment);
        if ((line == finding->line || comment->end_line == finding->line ||
             holds_name(source, line, function)) &&
            read_directive(comment->text).rules >> finding->rule & 1)
            return true;
    }
    return false;
}

void suppress_findings(const SourceLines *source, FunctionResult *function)
{
    Findings *findings = &function->findings;
    size_t kept = 0;
    for (size_t i = 0; i < findings->count; i++)
        if (!suppress_holds(source, function, &findings->items[i]))
            findings->items[kept++] = findings->items[i];
    findings->count = kept;
}

void suppress_check(Arena *arena, const SourceLines *source, const char *file, StringList *warnings)
{
    for (size_t i = 0; i < source->comments.count; i++) {
        const Comment *comment = &source->comments.items[i];
        Directive directive = read_directive(comment->text);
        if (*directive.unknown)
            LIST_PUSH(
                arena, warnings,
                arena_format(
                    arena,
                    "%s:%d: there is no rule '%s' to ignore; `perfcast explain --rules` lists them",
                    file, comment->line, directive.unknown));
        else if (directive.is_directive && !directive.rules)
            LIST_PUSH(arena, warnings,
                      arena_format(arena, "%s:%d: name the rule to ignore, or `all`", file,
                                   comment->line));
    }
}

/* A new line would part a comment from the line that it is meant for, so that one is added to. */
static bool extend_comment(Arena *arena, const SourceLines *source, const Comment *comment,
                           const Finding *finding, Suppression *suppression)
{
    static const char OPENING[] = MARK " ignore ";
    const char *text = source->lines.items[comment->line - 1], *found = strstr(text, OPENING);
    if (!found || strstr(found + 1, MARK) || !strstr(comment->text, OPENING))
        return false;
    *suppression = (Suppression){comment->line, (size_t)(found - text) + strlen(OPENING),
                                 arena_format(arena, "%s, ", rule_name(finding->rule))};
    return true;
}

bool suppress_plan(Arena *arena, const SourceLines *source, const Finding *finding,
                   Suppression *suppression)
{
    int line = finding->line;
    if (line < 1 || (size_t)line > source->lines.count)
        return false;
    const char *text = source->lines.items[line - 1];
    bool fits_above = line == 1 || !file_has_suffix(source->lines.items[line - 2], "\\");
    bool fits_after = !file_has_suffix(text, "\\");
    for (size_t i = 0; i < source->comments.count; i++) {
        const Comment *comment = &source->comments.items[i];
        bool is_for_line = line_meant(comment) == line && read_directive(comment->text).rules;
        if (is_for_line && extend_comment(arena, source, comment, finding, suppression))
            return true;
        fits_above &= !(is_for_line && comment->end_line < line) &&
                      !(comment->line < line && comment->end_line >= line);
        fits_after &= comment->line != line;
    }
    const char *comment = arena_format(arena, "/* " MARK " ignore %s */", rule_name(finding->rule));
    if (fits_above)
        *suppression = (Suppression){
            line, 0, arena_format(arena, "%.*s%s", (int)strspn(text, BLANKS), text, comment), true};
    else
        *suppression = (Suppression){line, strlen(text), arena_format(arena, " %s", comment)};
    return fits_above || fits_after;
}
