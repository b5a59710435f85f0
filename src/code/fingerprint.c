#include "code/fingerprint.h"

#include "base/hash.h"

#include <string.h>

enum { LARGEST_COPY = 8192 };

typedef struct {
    Arena scratch;
    Code *code;
    const Image *image;
    LIST(const CodeFunction *) queue;
    Map places; /* in the queue */
    uint64_t hash;
    bool copies; /* the block in hand has a string instruction, which may set up a local table */
} Printer;

static void add_number(Printer *printer, uint64_t number)
{
    printer->hash = hash_bytes(printer->hash, &number, sizeof number);
}

static void add_name(Printer *printer, const char *name)
{
    printer->hash = hash_bytes(printer->hash, name, strcspn(name, "."));
}

static void add_function(Printer *printer, const CodeFunction *function)
{
    size_t place = *map_slot(&printer->scratch, &printer->places, &function, sizeof function,
                             printer->queue.count);
    if (place == printer->queue.count)
        LIST_PUSH(&printer->scratch, &printer->queue, function);
    add_number(printer, place);
}

/* Returns false if no string is there. What __FILE__ gives is no part of the code. */
static bool add_string(Printer *printer, uint64_t address)
{
    const Section *section = image_section(printer->image, address);
    if (!section || section->is_code)
        return false;
    const char *text = (const char *)section->bytes + (address - section->address);
    size_t room = section->size - (address - section->address), length = strnlen(text, room);
    if (length == room || memchr(text, 0xff, length))
        return false;
    if (!file_has_suffix(text, ".c") && !file_has_suffix(text, ".h"))
        printer->hash = hash_bytes(printer->hash, text, length);
    return true;
}

/* A table may hold the addresses of functions and strings, and numbers that look like them. */
static void add_contents(Printer *printer, uint64_t address, uint64_t size)
{
    uint64_t word;
    for (uint64_t at = 0; at < size; at += sizeof word) {
        if (!image_read(printer->image, address + at,
                        size - at < sizeof word ? size - at : sizeof word, &word))
            return;
        bool is_address = word < INT32_MAX && image_is_relocated(printer->image, address + at);
        const CodeFunction *function = is_address && printer->image->ranges.count > 0
                                           ? code_function_at(printer->code, word)
                                           : NULL;
        if (function)
            add_function(printer, function);
        else if (is_address && image_section(printer->image, word))
            add_string(printer, word);
        else
            add_number(printer, word);
    }
}

static bool is_jump_table(const Printer *printer, uint64_t address)
{
    uint64_t entry;
    image_read(printer->image, address, 4, &entry);
    const Section *relative = image_section(printer->image, address + (uint64_t)(int32_t)entry);
    const Section *absolute = image_section(printer->image, entry);
    return (relative && relative->is_code) ||
           (printer->image->has_absolute_addresses && absolute && absolute->is_code);
}

/* Returns false if nothing is there. What has no name is a constant, a string or a jump table,
 * whose edges count instead. */
static bool add_address(Printer *printer, uint64_t address, size_t size)
{
    const Section *section = image_section(printer->image, address);
    const ImageLink *link = image_link(printer->image, address);
    const DataSymbol *symbol = image_data_near(printer->image, address);
    const CodeFunction *function = code_function_at(printer->code, address);
    if (function) {
        add_function(printer, function);
    } else if (link) {
        add_name(printer, link->name);
    } else if (symbol) {
        add_name(printer, symbol->name);
        add_number(printer, address - symbol->address);
        if (section && (section->is_constant || symbol->size <= sizeof(uint64_t)))
            add_contents(printer, symbol->address, symbol->size);
    } else if (section && size > 0) {
        add_contents(printer, address, size);
    } else if (section && printer->copies) {
        add_contents(printer, address, LARGEST_COPY);
    } else if (section && !is_jump_table(printer, address)) {
        add_string(printer, address);
    }
    return function || link || symbol || section;
}

static void add_op(Printer *printer, const Op *op)
{
    bool is_fixed = printer->image->has_absolute_addresses;
    const uint64_t parts[] = {op->mnemonic, op->prefixes, op->base,  op->index,
                              op->scale,    op->reads,    op->writes};
    printer->hash = hash_bytes(printer->hash, parts, sizeof parts);
    printer->hash = hash_bytes(printer->hash, op->operands, sizeof op->operands);
    bool is_whole = op->loads && op->index == NO_REGISTER;
    if (!(op->size > 0 && (op->is_absolute || is_fixed) &&
          add_address(printer, (uint64_t)op->displacement, is_whole ? op->size : 0)) &&
        !op->is_absolute)
        add_number(printer, (uint64_t)op->displacement);
    if (op->operation != OPERATION_JUMP && op->operation != OPERATION_BRANCH &&
        !(is_fixed && op_is_copy(op) && add_address(printer, (uint64_t)op->number, 0)))
        add_number(printer, (uint64_t)op->number);
}

static void add_block(Printer *printer, const CodeFunction *function, uint32_t number)
{
    const CodeBlock *block = &function->blocks[number];
    const CallEdge *call = block->call;
    if (call && call->name && strcmp(call->name, "__assert_fail") == 0)
        return;
    printer->copies = false;
    for (const Op *op = block->ops; op < block->ops + block->count; op++)
        printer->copies |= op->operation == OPERATION_STRING_STEP && op->reads & REGISTER_BIT(RSI);
    for (const Op *op = block->ops; op < block->ops + block->count; op++)
        if (op->operation != OPERATION_NOP)
            add_op(printer, op);
    if (call && call->function != CFG_NONE)
        add_function(printer,
                     code_function(printer->code,
                                   &printer->code->object->cfg.functions.items[call->function]));
    else if (call && call->name)
        add_name(printer, call->name);
    size_t count;
    const FlowEdge *edges = code_edges(function, number, &count);
    for (size_t i = 0; i < count; i++)
        add_number(printer, edges[i].to);
}

uint64_t fingerprint_function(Code *code, const CfgFunction *function)
{
    Printer printer = {.code = code, &code->object->image, .hash = HASH_START};
    add_function(&printer, code_function(code, function));
    for (size_t i = 0; i < printer.queue.count; i++)
        for (uint32_t block = 0; block < printer.queue.items[i]->cfg->blocks.count; block++)
            add_block(&printer, printer.queue.items[i], block);
    arena_free(&printer.scratch);
    return printer.hash;
}
