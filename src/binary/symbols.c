/* One address often has several names, such as `malloc` and `__GI___libc_malloc`. The shortest is
 * nearly always the one that people know. */
#include "binary/symbols.h"

#include "base/map.h"
#include "binary/binary.h"
#include "binary/clone_names.h"

#include <gelf.h>
#include <string.h>

typedef struct {
    Arena *arena;
    RangeIndex index;
    Map positions;    /* in the index, by address */
    Map namesakes;    /* how many functions have each name, less their clones */
    const char *file; /* whose local symbols are being read */
} SymbolReader;

static void add_symbol(SymbolReader *reader, const GElf_Sym *symbol, const char *name)
{
    uint64_t start = symbol->st_value, end = start + symbol->st_size;
    if (!name || !*name || end <= start)
        return;
    size_t length = clone_symbol_length(name), fresh = reader->index.count;
    size_t position = *map_slot(reader->arena, &reader->positions, &start, sizeof start, fresh);
    if (position == fresh) {
        FunctionSymbol *added = ARENA_NEW(reader->arena, FunctionSymbol, 1);
        added->file = GELF_ST_BIND(symbol->st_info) == STB_LOCAL ? reader->file : "";
        added->address = start;
        added->size = symbol->st_size;
        ranges_add(reader->arena, &reader->index, start, end, added);
        *map_slot(reader->arena, &reader->namesakes, name, length, 0) += !name[length];
    }
    FunctionSymbol *own = reader->index.items[position].value;
    if (!own->name || length < strlen(own->name))
        own->name = arena_copy(reader->arena, name, length);
}

/* The first of this type after `section`, which may be NULL; or NULL. */
static Elf_Scn *next_section(Elf *elf, Elf_Scn *section, GElf_Word type, GElf_Shdr *header)
{
    do
        section = elf_nextscn(elf, section);
    while (section && !(gelf_getshdr(section, header) && header->sh_type == type));
    return section;
}

/* Returns whether there is a table of this type. */
static bool read_table(SymbolReader *reader, Elf *elf, GElf_Word type)
{
    GElf_Shdr header;
    Elf_Scn *section = next_section(elf, NULL, type, &header);
    if (!section)
        return false;
    Elf_Data *table = elf_getdata(section, NULL);
    GElf_Sym symbol;
    for (int i = 0; gelf_getsym(table, i, &symbol); i++) {
        int kind = GELF_ST_TYPE(symbol.st_info);
        if (kind == STT_FILE) {
            const char *file = elf_strptr(elf, header.sh_link, symbol.st_name);
            reader->file = arena_string(reader->arena, file ? file : "");
        }
        if ((kind == STT_FUNC || kind == STT_GNU_IFUNC) && symbol.st_shndx != SHN_UNDEF)
            add_symbol(reader, &symbol, elf_strptr(elf, header.sh_link, symbol.st_name));
    }
    return true;
}

RangeIndex symbols_read(Arena *arena, Elf *elf, Elf *detached)
{
    SymbolReader reader = {.arena = arena, .file = ""};
    if (!read_table(&reader, elf, SHT_SYMTAB)) {
        read_table(&reader, elf, SHT_DYNSYM);
        read_table(&reader, detached, SHT_SYMTAB);
    }
    for (size_t i = 0; i < reader.index.count; i++) {
        FunctionSymbol *symbol = reader.index.items[i].value;
        if (*map_slot(arena, &reader.namesakes, symbol->name, strlen(symbol->name), 0) < 2)
            symbol->file = "";
    }
    ranges_sort(&reader.index);
    return reader.index;
}

FunctionSymbol *symbols_find(const RangeIndex *symbols, uint64_t address)
{
    return ranges_find(symbols, address);
}

uint64_t symbols_address(const RangeIndex *symbols, const char *name)
{
    for (size_t i = 0; i < symbols->count; i++)
        if (strcmp(((const FunctionSymbol *)symbols->items[i].value)->name, name) == 0)
            return symbols->items[i].start;
    return 0;
}

/* A static program's relocation has no symbol, but the address of the function that chooses one. */
static const char *relocated_name(Elf *elf, const RangeIndex *symbols, const GElf_Rela *relocation,
                                  GElf_Word table_index)
{
    if (GELF_R_SYM(relocation->r_info) == 0) {
        const FunctionSymbol *chooser = symbols_find(symbols, (uint64_t)relocation->r_addend);
        return chooser ? chooser->name : NULL;
    }
    GElf_Shdr header;
    GElf_Sym symbol;
    Elf_Scn *table = elf_getscn(elf, table_index);
    return gelf_getshdr(table, &header) && gelf_getsym(elf_getdata(table, NULL),
                                                       (int)GELF_R_SYM(relocation->r_info), &symbol)
               ? elf_strptr(elf, header.sh_link, symbol.st_name)
               : NULL;
}

const char *symbols_import(Elf *elf, const RangeIndex *symbols, uint64_t address)
{
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = next_section(elf, section, SHT_RELA, &header));) {
        Elf_Data *table = elf_getdata(section, NULL);
        GElf_Rela relocation;
        for (int i = 0; gelf_getrela(table, i, &relocation); i++)
            if (relocation.r_offset == address)
                return relocated_name(elf, symbols, &relocation, header.sh_link);
    }
    return NULL;
}

RangeIndex symbols_read_variables(Arena *arena, Elf *elf)
{
    RangeIndex index = {0};
    GElf_Shdr header;
    Elf_Scn *section = next_section(elf, NULL, SHT_SYMTAB, &header);
    section = section ? section : next_section(elf, NULL, SHT_DYNSYM, &header);
    Elf_Data *table = elf_getdata(section, NULL);
    GElf_Sym symbol;
    for (int i = 0; section && gelf_getsym(table, i, &symbol); i++) {
        if (GELF_ST_TYPE(symbol.st_info) != STT_OBJECT || symbol.st_size == 0)
            continue;
        GlobalVariable *variable = ARENA_NEW(arena, GlobalVariable, 1);
        *variable = (GlobalVariable){elf_strptr(elf, header.sh_link, symbol.st_name),
                                     symbol.st_value, symbol.st_size};
        ranges_add(arena, &index, symbol.st_value, symbol.st_value + symbol.st_size, variable);
    }
    ranges_sort(&index);
    return index;
}
