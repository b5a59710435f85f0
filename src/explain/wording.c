#include "explain/wording.h"

#include "base/files/file.h"
#include "explain/source_line.h"

#include <string.h>

const char *wording_of_loop(const RuleContext *context, uint32_t loop)
{
    RuleContext there = *context;
    there.place = place_of_loop(context, loop);
    int line = line_of_loop(&there, loop);
    if (line == 0 || there.place.file == context->place.file)
        return line ? SAY(context, LOOP_WORDS LINE_WORDS "%d", line) : LOOP_WORDS;
    return SAY(context, LOOP_WORDS " at %s:%d", file_name(there.place.file->name), line);
}

static const char *quote(const RuleContext *context, const char *name)
{
    return *name ? SAY(context, strchr(name, ' ') ? "%s" : "`%s`", name) : "an array";
}

const char *wording_of_object(const RuleContext *context, uint16_t object)
{
    return quote(context, context->facts->objects.items[object].name);
}

const char *wording_of_data(const RuleContext *context, FieldSet fields)
{
    for (size_t i = 0; i < context->facts->fields.count && i < NAMED_FIELDS; i++) {
        const DataField *field = &context->facts->fields.items[i];
        if (fields & field_bit(i) && field->is_array)
            return strchr(field->name, ' ') ? "the data" : quote(context, field->name);
    }
    return "the data";
}
