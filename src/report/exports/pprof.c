/* pprof's profile.proto, in gzip. A message is a run of fields, each a varint of its number and
 * type, and then a varint, or a length and that many bytes. */
#include "report/exports/exports.h"

#include "base/text.h"
#include "report/rows.h"

#include <string.h>
#define ZLIB_CONST
#include <zlib.h>

enum {
    PROFILE_SAMPLE_TYPE = 1,
    PROFILE_SAMPLE = 2,
    PROFILE_MAPPING = 3,
    PROFILE_LOCATION = 4,
    PROFILE_FUNCTION = 5,
    PROFILE_STRING = 6,
    PROFILE_COMMENT = 13,
    PROFILE_DEFAULT_TYPE = 14,
};
enum { VALUE_TYPE = 1, VALUE_UNIT = 2 };
enum { SAMPLE_LOCATIONS = 1, SAMPLE_VALUES = 2 };
enum { MAPPING_ID = 1, MAPPING_FILE = 5, MAPPING_HAS_FUNCTIONS = 7, MAPPING_HAS_INLINED = 10 };
enum { LOCATION_ID = 1, LOCATION_MAPPING = 2, LOCATION_LINE = 4 };
enum { LINE_FUNCTION = 1, LINE_NUMBER = 2 };
enum { FUNCTION_ID = 1, FUNCTION_NAME = 2, FUNCTION_FILE = 4, FUNCTION_START = 5 };

typedef struct {
    Arena *arena;
    const RunStacks *stacks;
    Buffer profile, message, inner; /* each is a part of the one before */
    Map strings, locations;
} PprofWriter;

static void put_varint(Buffer *out, uint64_t value)
{
    for (; value > 0x7f; value >>= 7)
        buffer_put_char(out, (char)(value | 0x80));
    buffer_put_char(out, (char)value);
}

static void put_number(Buffer *out, uint64_t field, uint64_t value)
{
    put_varint(out, field << 3);
    put_varint(out, value);
}

static void put_bytes(Buffer *out, uint64_t field, const char *bytes, size_t size)
{
    put_varint(out, field << 3 | 2);
    put_varint(out, size);
    buffer_append(out, bytes, size);
}

/* Empties `part`. */
static void put_part(Buffer *out, uint64_t field, Buffer *part)
{
    put_bytes(out, field, buffer_text(part), part->size);
    part->size = 0;
}

static uint64_t string_index(PprofWriter *writer, const char *text)
{
    size_t fresh = writer->strings.count;
    size_t index = *map_slot(writer->arena, &writer->strings, text, strlen(text), fresh);
    if (index == fresh) {
        text = text_printable(writer->arena, text);
        put_bytes(&writer->profile, PROFILE_STRING, text, strlen(text));
    }
    return index;
}

/* Its one mapping says that the names are all there, so pprof looks for no program. */
static void put_header(PprofWriter *writer)
{
    const RunStacks *stacks = writer->stacks;
    const StringList *command = &stacks->result->command;
    Buffer *message = &writer->message;
    string_index(writer, "");
    for (StackEvent event = 0; event < STACK_EVENT_COUNT; event++) {
        if (!stacks->has[event])
            continue;
        put_number(message, VALUE_TYPE, string_index(writer, stack_events[event].name));
        put_number(message, VALUE_UNIT,
                   string_index(writer, event == STACK_INSTRUCTIONS ? "count" : stacks->unit));
        put_part(&writer->profile, PROFILE_SAMPLE_TYPE, message);
    }
    put_number(&writer->profile, PROFILE_DEFAULT_TYPE,
               string_index(writer, stack_events[STACK_TIME].name));
    StringList notes = notes_for_export(writer->arena, stacks->result, stacks->unit);
    for (size_t i = 0; i < notes.count; i++)
        put_number(&writer->profile, PROFILE_COMMENT, string_index(writer, notes.items[i]));
    put_number(message, MAPPING_ID, 1);
    put_number(message, MAPPING_FILE,
               string_index(writer, command->count ? command->items[0] : ""));
    for (uint64_t field = MAPPING_HAS_FUNCTIONS; field <= MAPPING_HAS_INLINED; field++)
        put_number(message, field, true);
    put_part(&writer->profile, PROFILE_MAPPING, message);
}

static void put_functions(PprofWriter *writer)
{
    const FunctionPlaces *places = &writer->stacks->tree->functions;
    Buffer *message = &writer->message;
    for (size_t i = 0; i < places->count; i++) {
        put_number(message, FUNCTION_ID, i + 1);
        put_number(message, FUNCTION_NAME, string_index(writer, writer->stacks->labels[i]));
        put_number(message, FUNCTION_FILE, string_index(writer, places->items[i].file));
        put_number(message, FUNCTION_START, (uint64_t)places->items[i].line);
        put_part(&writer->profile, PROFILE_FUNCTION, message);
    }
}

static uint64_t find_location(PprofWriter *writer, int64_t function, int64_t line)
{
    int64_t key[] = {function, line};
    size_t fresh = writer->locations.count + 1;
    size_t id = *map_slot(writer->arena, &writer->locations, key, sizeof key, fresh);
    if (id == fresh) {
        put_number(&writer->inner, LINE_FUNCTION, (uint64_t)function + 1);
        put_number(&writer->inner, LINE_NUMBER, (uint64_t)line);
        put_number(&writer->message, LOCATION_ID, id);
        put_number(&writer->message, LOCATION_MAPPING, 1);
        put_part(&writer->message, LOCATION_LINE, &writer->inner);
        put_part(&writer->profile, PROFILE_LOCATION, &writer->message);
    }
    return id;
}

/* A stack has the lines of its calls, but none for its innermost function's own code. */
static void put_samples(PprofWriter *writer)
{
    const CallTree *tree = writer->stacks->tree;
    const CallContext *contexts = tree->contexts.items;
    uint64_t *calls = ARENA_NEW(writer->arena, uint64_t, tree->contexts.count);
    static const RunCost none;
    for (size_t i = 0; i < tree->contexts.count; i++) {
        if (contexts[i].parent != NO_VALUE)
            calls[i] =
                find_location(writer, contexts[contexts[i].parent].function, contexts[i].line);
        if (memcmp(&contexts[i].cost, &none, sizeof none) == 0)
            continue;
        uint64_t innermost = find_location(writer, contexts[i].function, 0);
        put_varint(&writer->inner, innermost);
        for (size_t at = i; contexts[at].parent != NO_VALUE; at = (size_t)contexts[at].parent)
            put_varint(&writer->inner, calls[at]);
        put_part(&writer->message, SAMPLE_LOCATIONS, &writer->inner);
        for (StackEvent event = 0; event < STACK_EVENT_COUNT; event++)
            if (writer->stacks->has[event])
                put_varint(&writer->inner, (uint64_t)stack_event_value(&contexts[i].cost, event));
        put_part(&writer->message, SAMPLE_VALUES, &writer->inner);
        put_part(&writer->profile, PROFILE_SAMPLE, &writer->message);
    }
}

static void put_gzip(Buffer *out, Arena *arena, const Buffer *plain)
{
    enum { GZIP_WINDOW = 16 + MAX_WBITS, MEMORY_LEVEL = 8 };
    z_stream stream = {(const Bytef *)plain->bytes, (uInt)plain->size};
    deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, GZIP_WINDOW, MEMORY_LEVEL,
                 Z_DEFAULT_STRATEGY);
    stream.avail_out = (uInt)deflateBound(&stream, plain->size);
    Bytef *packed = stream.next_out = ARENA_NEW(arena, Bytef, stream.avail_out);
    deflate(&stream, Z_FINISH);
    buffer_append(out, packed, stream.total_out);
    deflateEnd(&stream);
}

void export_pprof(Buffer *out, Arena *arena, const RunStacks *stacks)
{
    PprofWriter writer = {arena, stacks};
    put_header(&writer);
    put_functions(&writer);
    put_samples(&writer);
    put_gzip(out, arena, &writer.profile);
    buffer_free(&writer.profile);
    buffer_free(&writer.message);
    buffer_free(&writer.inner);
}
