/* Corrects the compiler's line table by the source's text. */
#include "explain/rule_context.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { FARTHEST = 4, LONGEST_LINE = 256 };

typedef bool Shows(const char *line, const char *name);

/* Without any comment at its end. */
static void read_line(const char *text, int number, char line[LONGEST_LINE])
{
    for (; number > 1 && *text; number--) {
        text += strcspn(text, "\n");
        text += *text == '\n';
    }
    size_t length = 0;
    for (; length + 1 < LONGEST_LINE && *text && *text != '\n' &&
           !(text[0] == '/' && (text[1] == '/' || text[1] == '*'));
         text++)
        line[length++] = *text;
    line[length] = '\0';
}

/* Whether a loop's body starts on the next line. */
static bool opens_body(const char *line)
{
    size_t length = strlen(line);
    while (length > 0 && isspace((unsigned char)line[length - 1]))
        length--;
    return length > 0 && strchr("{)", line[length - 1]);
}

/* From the loop's own line it goes on into the body, and from any other back towards that. */
static int find_line(const RuleContext *inquiry, uint32_t nest, int line, Shows *shows,
                     const char *name)
{
    const char *source = inquiry->place.file->text;
    int loop = inquiry_loop_line(inquiry, nest);
    char text[LONGEST_LINE];
    if (line == 0)
        return line;
    read_line(source, line, text);
    if (shows(text, name) || (line == loop && !opens_body(text)))
        return line;
    int step = line == loop ? 1 : -1;
    for (int tried = line + step; tried > 0 && tried != loop && abs(tried - line) <= FARTHEST;
         tried += step) {
        read_line(source, tried, text);
        if (shows(text, name))
            return tried;
        if (strchr(text, '}'))
            break;
    }
    return line;
}

static bool is_name_letter(char letter)
{
    return isalnum((unsigned char)letter) || letter == '_';
}

static bool shows_field(const char *line, const char *name)
{
    for (const char *at = line; (at = strstr(at, name)); at++)
        if (at > line && (at[-1] == '.' || at[-1] == '>') && !is_name_letter(at[strlen(name)]))
            return true;
    return false;
}

/* A line that declares a pointer, or takes an address, only prepares an access. */
static bool shows_element(const char *line, const char *name)
{
    const char *at = line;
    while ((at = strstr(at, name)) &&
           (at[strlen(name)] != '[' || (at > line && (is_name_letter(at[-1]) || at[-1] == '&'))))
        at++;
    size_t star = strcspn(line, "*=[");
    return at && !(line[star] == '*' && star > strspn(line, " \t"));
}

static bool shows_division(const char *line, const char *name)
{
    return strpbrk(line, "/%") || strstr(line, name);
}

int inquiry_access_line(const RuleContext *inquiry, const Stream *stream, int line)
{
    if (stream->input < 0)
        return line;
    const char *whole = inquiry->synthetic->inputs.items[stream->input].name;
    size_t end = strlen(whole);
    bool is_element = end > 2 && strcmp(whole + end - 2, "[]") == 0;
    end -= is_element ? 2 : 0;
    size_t start = end;
    while (start > 0 && is_name_letter(whole[start - 1]))
        start--;
    if (start == end)
        return line;
    const char *name =
        arena_format(inquiry->analysis->arena, "%.*s", (int)(end - start), whole + start);
    return find_line(inquiry, stream->nest, line, is_element ? shows_element : shows_field, name);
}

int inquiry_division_line(const RuleContext *inquiry, uint32_t nest, int line)
{
    return find_line(inquiry, nest, line, shows_division, "sqrt");
}
