#include "base/text.h"

#include <fnmatch.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

size_t text_decode_utf8(const char *bytes, size_t size, uint32_t *character)
{
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    if (size == 0)
        return 0;
    unsigned char lead = (unsigned char)bytes[0];
    size_t length = lead < 0x80 ? 1 : lead < 0xc0 ? 0 : lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
    if (length == 0 || length > size || lead > 0xf4)
        return 0;
    uint32_t value = length == 1 ? lead : lead & (0xffU >> (length + 1));
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        value = value << 6 | (bytes[i] & 0x3f);
    }
    if (value < smallest[length] || value > 0x10ffff || (value >= 0xd800 && value <= 0xdfff))
        return 0;
    *character = value;
    return length;
}

void text_put_utf8(Buffer *buffer, uint32_t character)
{
    static const unsigned char leads[] = {0x00, 0xc0, 0xe0, 0xf0};
    int tail = character < 0x80 ? 0 : character < 0x800 ? 1 : character < 0x10000 ? 2 : 3;
    buffer_put_char(buffer, (char)(leads[tail] | character >> 6 * tail));
    while (tail-- > 0)
        buffer_put_char(buffer, (char)(0x80 | (character >> 6 * tail & 0x3f)));
}

static void put_text(Buffer *buffer, const char *text, bool keep_controls)
{
    for (size_t left = strlen(text); left > 0;) {
        uint32_t character = (unsigned char)*text;
        size_t length = text_decode_utf8(text, left, &character);
        bool control = character < ' ' || (character >= 0x7f && character < 0xa0);
        text_put_utf8(buffer, control && !keep_controls ? '?' : character);
        length += length == 0;
        text += length;
        left -= length;
    }
}

void text_put_valid(Buffer *buffer, const char *text)
{
    put_text(buffer, text, true);
}

void text_put_printable(Buffer *buffer, const char *text)
{
    put_text(buffer, text, false);
}

const char *text_printable(Arena *arena, const char *text)
{
    Buffer printable = {0};
    text_put_printable(&printable, text);
    const char *copy = arena_string(arena, buffer_text(&printable));
    buffer_free(&printable);
    return copy;
}

static bool starts_character(char byte)
{
    return (byte & 0xc0) != 0x80;
}

int text_width(const char *text)
{
    int width = 0;
    for (; *text; text++)
        width += starts_character(*text);
    return width;
}

size_t text_prefix_size(const char *text, int width)
{
    size_t size = 0;
    while (text[size] && (width -= starts_character(text[size])) >= 0)
        size++;
    return size;
}

bool text_matches(const char *name, const char *patterns)
{
    for (const char *at = patterns; *at; at += strspn(at, " \t\n")) {
        char pattern[256];
        size_t length = strcspn(at, " \t\n");
        snprintf(pattern, sizeof pattern, "%.*s", (int)length, at);
        if (fnmatch(pattern, name, FNM_PATHNAME) == 0)
            return true;
        at += length;
    }
    return false;
}
