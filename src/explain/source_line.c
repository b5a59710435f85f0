#include "explain/source_line.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { FARTHEST = 4, LONGEST_LINE = 256 };

/* ---- By the compiler's line table ---- */

/* An instruction that has no line goes by the next in its block. */
static CodePlaces places_of(const RuleContext *context, const Op *op)
{
    const Object *object = context->compiled->code->object;
    while (object->debug && op[1].length > 0 && debug_line(object->debug, op->address).line == 0)
        op++;
    return object_locate(object, op->address);
}

/* NULL for any function. */
static CodePlace place_in(const CodePlaces *places, const CompiledFile *file, const char *function)
{
    for (const CodePlace *place = places->items; place < places->items + places->count; place++)
        if (place->line > 0 && strcmp(place->file, file->path) == 0 &&
            (!function || strcmp(place->function, function) == 0))
            return *place;
    return (CodePlace){0};
}

static CodePlace place_of(const RuleContext *context, const Op *op, const char *function)
{
    CodePlaces places = places_of(context, op);
    return place_in(&places, context->place.file, function);
}

PlacedFinding place_of_loop(const RuleContext *context, uint32_t loop)
{
    const CompiledFile *files = context->compiled->files.items;
    const Op *exit = rule_loop(context, loop)->exit;
    CodePlaces places = exit ? places_of(context, exit) : (CodePlaces){0};
    for (const CodePlace *place = places.items; place < places.items + places.count; place++)
        for (size_t i = 0; i < context->compiled->files.count; i++)
            if (place->line > 0 && strcmp(place->file, files[i].path) == 0)
                return (PlacedFinding){.file = &files[i],
                                       place->function,
                                       i > 0 ? place_in(&places, files, NULL).line : 0};
    return (PlacedFinding){.file = files};
}

int line_of_op(const RuleContext *context, const Op *op)
{
    return place_of(context, op, NULL).line;
}

int line_in_loop(const RuleContext *context, const Op *op, uint32_t loop)
{
    const Op *exit = rule_loop(context, loop)->exit;
    int line = exit ? place_of(context, op, place_of(context, exit, NULL).function).line : 0;
    return line ? line : line_of_op(context, op);
}

int line_of_loop(const RuleContext *context, uint32_t loop)
{
    const Op *exit = rule_loop(context, loop)->exit;
    return exit ? line_of_op(context, exit) : 0;
}

/* ---- By the source's text ---- */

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
static int find_line(const RuleContext *context, uint32_t loop, int line, Shows *shows,
                     const char *name)
{
    const char *source = context->place.file->text;
    int loop_line = line_of_loop(context, loop);
    char text[LONGEST_LINE];
    if (line == 0)
        return line;
    read_line(source, line, text);
    if (shows(text, name) || (line == loop_line && !opens_body(text)))
        return line;
    int step = line == loop_line ? 1 : -1;
    for (int tried = line + step; tried > 0 && tried != loop_line && abs(tried - line) <= FARTHEST;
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

int line_of_access(const RuleContext *context, const AccessFacts *access)
{
    int line = line_in_loop(context, access->op, access->loop);
    if (access->field < 0)
        return line;
    const char *whole = context->facts->fields.items[access->field].name;
    size_t end = strlen(whole);
    bool is_element = end > 2 && strcmp(whole + end - 2, "[]") == 0;
    end -= is_element ? 2 : 0;
    size_t start = end;
    while (start > 0 && is_name_letter(whole[start - 1]))
        start--;
    if (start == end)
        return line;
    const char *name = arena_format(context->arena, "%.*s", (int)(end - start), whole + start);
    return find_line(context, access->loop, line, is_element ? shows_element : shows_field, name);
}

int line_of_division(const RuleContext *context, const Op *op, uint32_t loop)
{
    return find_line(context, loop, line_of_op(context, op), shows_division, "sqrt");
}
