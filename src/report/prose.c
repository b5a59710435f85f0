#include "report/prose.h"

#include "base/text.h"
#include "records/function_names.h"

#include <string.h>

enum { SKIPPED_ROWS = 20 };

void prose_put(Buffer *out, int hanging, const char *text)
{
    Arena scratch = {0};
    text = text_printable(&scratch, text);
    size_t indent = strspn(text, " ");
    for (int own = 0; *text; own = hanging) {
        size_t size = text_prefix_size(text, REPORT_WIDTH - own);
        const char *gap = text[size] ? memrchr(text, ' ', size + 1) : NULL;
        if (text[size])
            size = gap && gap > text + indent ? (size_t)(gap - text)
                                              : size + strcspn(text + size, " ");
        buffer_format(out, "%*s%.*s\n", own, "", (int)size, text);
        text += size + strspn(text + size, " ");
    }
    arena_free(&scratch);
}

const char *prose_shares(Arena *arena, const Shares *shares)
{
    int parts[SHARE_COUNT];
    const char *text = "";
    shares_round(shares, 100, parts);
    for (Share share = 0; share < SHARE_COUNT; share++)
        if (parts[share] > 0)
            text = arena_format(arena, "%s%s%d%% %s", text, *text ? ", " : "", parts[share],
                                share_title(share));
    return text;
}

static const char *skipped_line(Arena *arena, const Skipped *skipped)
{
    const char *place = skipped->file;
    if (skipped->line > 0)
        place = arena_format(arena, "%s:%d", place, skipped->line);
    if (skipped->name) {
        const char *name = name_shorten(arena, skipped->name);
        size_t size = text_prefix_size(name, REPORT_WIDTH / 2);
        place = arena_format(arena, "%s%s%.*s%s", place, *place ? ": " : "", (int)size, name,
                             name[size] ? "..." : "");
    }
    return arena_format(arena, "  %s: %s", place, skipped->reason);
}

const char *prose_quote(Arena *arena, const char *code, int width)
{
    char *copy = arena_string(arena, code);
    for (char *tab = copy; (tab = strchr(tab, '\t'));)
        *tab = ' ';
    const char *shown = text_printable(arena, copy);
    size_t size = text_prefix_size(shown, width);
    return arena_format(arena, "%.*s%s", (int)size, shown, shown[size] ? "..." : "");
}

void prose_put_skipped(Buffer *out, const Skipped *skipped, size_t count, bool wraps,
                       const char *rest)
{
    Arena scratch = {0};
    if (count > 0)
        buffer_put(out, "\nSkipped:\n");
    for (size_t i = 0; i < count && i < SKIPPED_ROWS; i++)
        if (wraps)
            prose_put(out, 4, skipped_line(&scratch, &skipped[i]));
        else
            buffer_format(out, "%s\n",
                          text_printable(&scratch, skipped_line(&scratch, &skipped[i])));
    if (count > SKIPPED_ROWS)
        buffer_format(out, "  and %zu more, which %s lists\n", count - SKIPPED_ROWS, rest);
    arena_free(&scratch);
}
