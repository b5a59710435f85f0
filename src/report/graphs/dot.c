#include "report/graphs/dot.h"

#include "base/text.h"

enum { WIDEST_LABEL = 40 };

void dot_put_short(Buffer *out, const char *text)
{
    Buffer start = {0};
    size_t size = text_prefix_size(text, WIDEST_LABEL);
    buffer_append(&start, text, size);
    text_put_printable(out, buffer_text(&start));
    buffer_put(out, text[size] ? "..." : "");
    buffer_free(&start);
}

/* Graphviz reads backslash escapes and HTML entities in a quoted string. */
void dot_put_string(Buffer *out, const char *text)
{
    Buffer shown = {0};
    dot_put_short(&shown, text);
    buffer_put_char(out, '"');
    for (const char *c = buffer_text(&shown); *c; c++) {
        if (*c == '"' || *c == '\\')
            buffer_put_char(out, '\\');
        buffer_put_char(out, *c);
        if (*c == '&')
            buffer_put(out, "amp;");
    }
    buffer_put_char(out, '"');
    buffer_free(&shown);
}
