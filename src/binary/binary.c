#include "binary/binary.h"

#include "binary/debug.h"
#include "binary/debug_file.h"
#include "binary/symbols.h"
#include "records/function_names.h"

#include <gelf.h>
#include <stdlib.h>

struct Binary {
    Arena arena;
    Elf *elf; /* NULL if it is not ELF */
    LIST(GElf_Phdr) segments;
    int descriptor;
    bool indexed; /* `segments`, `detached`, `symbols` and `debug` have been read */
    DebugFile detached;
    RangeIndex symbols;
    bool has_variables; /* they have been read */
    RangeIndex variables;
    DebugInfo *debug;
};

Binary *binary_open(int descriptor)
{
    Binary *binary = heap_alloc(1, sizeof *binary);
    binary->descriptor = descriptor;
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(descriptor, ELF_C_READ, NULL);
    if (elf_kind(elf) == ELF_K_ELF)
        binary->elf = elf;
    else
        elf_end(elf);
    return binary;
}

void binary_close(Binary *binary)
{
    debug_close(binary->debug);
    debug_file_close(&binary->detached);
    elf_end(binary->elf);
    arena_free(&binary->arena);
    free(binary);
}

bool binary_is_foreign(const Binary *binary)
{
    GElf_Ehdr header;
    return gelf_getehdr(binary->elf, &header) &&
           (header.e_machine != EM_X86_64 || header.e_ident[EI_CLASS] != ELFCLASS64);
}

static void build_indexes(Binary *binary)
{
    if (!binary->elf || binary->indexed)
        return;
    binary->indexed = true;
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(binary->elf, i, &segment); i++)
        if (segment.p_type == PT_LOAD)
            LIST_PUSH(&binary->arena, &binary->segments, segment);
    binary->debug = debug_open(&binary->arena, binary->elf);
    if (!binary->debug)
        binary->detached = debug_file_open(binary->elf, binary->descriptor);
    if (binary->detached.elf)
        binary->debug = debug_open(&binary->arena, binary->detached.elf);
    binary->symbols = symbols_read(&binary->arena, binary->elf, binary->detached.elf);
}

uint64_t binary_address(Binary *binary, uint64_t offset)
{
    build_indexes(binary);
    for (size_t i = 0; i < binary->segments.count; i++) {
        const GElf_Phdr *segment = &binary->segments.items[i];
        if (offset - segment->p_offset < segment->p_filesz)
            return offset - segment->p_offset + segment->p_vaddr;
    }
    return 0;
}

CodeExtent binary_extent(Binary *binary, uint64_t offset)
{
    uint64_t address = binary_address(binary, offset);
    const FunctionSymbol *symbol = address ? symbols_find(&binary->symbols, address) : NULL;
    return symbol ? (CodeExtent){offset - (address - symbol->address), symbol->size}
                  : (CodeExtent){0};
}

uint64_t binary_function_offset(Binary *binary, const char *symbol)
{
    build_indexes(binary);
    uint64_t address = symbols_address(&binary->symbols, symbol);
    for (size_t i = 0; address && i < binary->segments.count; i++) {
        const GElf_Phdr *segment = &binary->segments.items[i];
        if (address - segment->p_vaddr < segment->p_filesz)
            return address - segment->p_vaddr + segment->p_offset;
    }
    return 0;
}

const char *binary_import(Binary *binary, uint64_t address)
{
    build_indexes(binary);
    return symbols_import(binary->elf, &binary->symbols, address);
}

GlobalVariable binary_variable(Binary *binary, uint64_t address)
{
    if (!binary->has_variables)
        binary->variables = symbols_read_variables(&binary->arena, binary->elf);
    binary->has_variables = true;
    const GlobalVariable *variable = ranges_find(&binary->variables, address);
    return variable ? *variable : (GlobalVariable){0};
}

DebugInfo *binary_debug(Binary *binary)
{
    build_indexes(binary);
    return binary->debug;
}

CodePlaces binary_locate(Binary *binary, uint64_t offset)
{
    CodePlaces places = {{{.file = "", .source.file = ""}}, 1};
    uint64_t address = binary_address(binary, offset);
    if (!address)
        return places;
    if (binary->debug && debug_locate(binary->debug, address, &places) &&
        !binary->detached.from_system)
        return places;
    CodePlace holder = places.items[places.count - 1];
    FunctionSymbol *symbol = symbols_find(&binary->symbols, address);
    if (symbol && !symbol->demangled)
        symbol->demangled = name_demangle(&binary->arena, symbol->name);
    holder.function = symbol ? symbol->demangled : holder.function;
    holder.file = symbol && !*holder.file ? symbol->file : holder.file;
    return (CodePlaces){{holder}, 1};
}

SourceLine binary_line(Binary *binary, uint64_t address)
{
    return binary_debug(binary) ? debug_line(binary->debug, address) : (SourceLine){""};
}

const char *binary_function(Binary *binary, uint64_t address)
{
    CodePlaces places;
    bool known =
        binary_line(binary, address).line > 0 && debug_locate(binary->debug, address, &places);
    return known ? places.items[0].function : NULL;
}
