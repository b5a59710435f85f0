/* Two steps: any encoding to UTF-8, then line ends and continuations. */
#include "source/decode.h"

#include "base/text.h"

#include <string.h>

typedef struct {
    size_t width; /* of a code unit, in bytes */
    bool big_endian;
} Encoding;

/* C is mostly ASCII, so the places of the zero bytes give a wide encoding away, mark or no mark. */
static Encoding detect_encoding(const char *bytes, size_t size)
{
    if (size >= 4 && memcmp(bytes, "\xff\xfe\0\0", 4) == 0)
        return (Encoding){4, false};
    if (size >= 4 && memcmp(bytes, "\0\0\xfe\xff", 4) == 0)
        return (Encoding){4, true};
    if (size >= 2 && (memcmp(bytes, "\xff\xfe", 2) == 0 || memcmp(bytes, "\xfe\xff", 2) == 0))
        return (Encoding){2, bytes[0] == '\xfe'};
    size_t zeros[2] = {0}, sample = size < 4096 ? size : 4096;
    for (size_t i = 0; i < sample; i++)
        zeros[i % 2] += bytes[i] == 0;
    for (size_t side = 0; side < 2; side++)
        if (zeros[side] > sample / 8 && zeros[side] > 16 * zeros[1 - side])
            return (Encoding){2, side == 0};
    return (Encoding){1, false};
}

static uint32_t read_unit(const char *bytes, Encoding encoding)
{
    uint32_t unit = 0;
    for (size_t i = 0; i < encoding.width; i++)
        unit = unit << 8 | (unsigned char)bytes[encoding.big_endian ? i : encoding.width - 1 - i];
    return unit;
}

static void convert_wide(Buffer *utf8, const char *bytes, size_t size, Encoding encoding)
{
    for (size_t at = 0; at + encoding.width <= size; at += encoding.width) {
        uint32_t character = read_unit(bytes + at, encoding);
        if (encoding.width == 2 && character >> 10 == 0x36 && at + 4 <= size) {
            uint32_t low = read_unit(bytes + at + 2, encoding);
            if (low >> 10 == 0x37) {
                character = 0x10000 + ((character & 0x3ff) << 10 | (low & 0x3ff));
                at += 2;
            }
        }
        bool valid = character <= 0x10ffff && character >> 11 != 0x1b;
        text_put_utf8(utf8, valid ? character : 0xfffd);
    }
}

/* Loops over a block of this fixed size become vector code. */
enum { BLOCK = 32 };

static bool is_ascii_block(const char *bytes)
{
    unsigned char all = 0;
    for (size_t i = 0; i < BLOCK; i++)
        all |= (unsigned char)bytes[i];
    return all < 0x80;
}

static void convert_narrow(Buffer *utf8, const char *bytes, size_t size)
{
    size_t copied = 0;
    for (size_t at = 0; at < size;) {
        if (size - at >= BLOCK && is_ascii_block(bytes + at)) {
            at += BLOCK;
            continue;
        }
        uint32_t character;
        size_t length = (unsigned char)bytes[at] < 0x80
                            ? 1
                            : text_decode_utf8(bytes + at, size - at, &character);
        if (length == 0) {
            buffer_append(utf8, bytes + copied, at - copied);
            text_put_utf8(utf8, (unsigned char)bytes[at]);
            copied = ++at;
        }
        at += length;
    }
    if (size > copied)
        buffer_append(utf8, bytes + copied, size - copied);
}

static inline unsigned char count_controls(const unsigned char *text, size_t size)
{
    unsigned char count = 0;
    for (size_t i = 0; i < size; i++)
        count += (text[i] < '\t') | ((text[i] > '\r') & (text[i] < '\x1a'));
    return count;
}

/* A stray control character does not make a file binary. */
static bool is_text(const char *text, size_t size)
{
    const unsigned char *bytes = (const unsigned char *)text;
    size_t controls = count_controls(bytes, size % BLOCK);
    for (size_t at = size % BLOCK; at < size; at += BLOCK)
        controls += count_controls(bytes + at, BLOCK);
    return controls <= size / 100;
}

/* A second conversion to DOS leaves \r\r\n, which is still one line end to its author. */
static size_t line_end_length(const char *at)
{
    if (at[0] != '\r')
        return at[0] == '\n';
    return at[1] == '\n' ? 2 : at[1] == '\r' && at[2] == '\n' ? 3 : 1;
}

static void join_lines(Arena *arena, const char *from, size_t size, SourceText *decoded)
{
    char *text = arena_alloc(arena, size + 1, 1), *to = text;
    for (const char *end = from + size; from < end;) {
        size_t plain = strcspn(from, "\\\r");
        to = mempcpy(to, from, plain);
        from += plain;
        if (from == end)
            break;
        const char *after = *from == '\\' ? from + 1 + strspn(from + 1, " \t") : from;
        size_t length = line_end_length(after);
        if (length == 0) {
            *to++ = *from ? *from : ' ';
            from++;
            continue;
        }
        if (after == from)
            *to++ = '\n';
        else
            LIST_PUSH(arena, &decoded->joins, (size_t)(to - text));
        from = after + length;
    }
    decoded->text = text;
    decoded->size = (size_t)(to - text);
}

bool decode_source(Arena *arena, const char *bytes, size_t size, SourceText *decoded)
{
    *decoded = (SourceText){0};
    Buffer utf8 = {0};
    Encoding encoding = detect_encoding(bytes, size);
    if (encoding.width == 1)
        convert_narrow(&utf8, bytes, size);
    else
        convert_wide(&utf8, bytes, size, encoding);
    bool text = is_text(buffer_text(&utf8), utf8.size);
    if (text)
        join_lines(arena, buffer_text(&utf8), utf8.size, decoded);
    buffer_free(&utf8);
    return text;
}
