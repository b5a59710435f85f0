/* One address often has several names, such as `malloc` and `__GI___libc_malloc`. The shortest is
 * nearly always the one that people know. */
#include "binary/symbols.h"

#include "base/map.h"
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
        ranges_add(reader->arena, &reader->index, start, end, added);
        *map_slot(reader->arena, &reader->namesakes, name, length, 0) += !name[length];
    }
    FunctionSymbol *own = reader->index.items[position].value;
    if (!own->name || length < strlen(own->name))
        own->name = arena_copy(reader->arena, name, length);
}

/* Returns whether there is a table of this type. */
static bool read_table(SymbolReader *reader, Elf *elf, GElf_Word type)
{
    GElf_Shdr header;
    Elf_Scn *section = NULL;
    do
        section = elf_nextscn(elf, section);
    while (section && !(gelf_getshdr(section, &header) && header.sh_type == type));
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

const FunctionSymbol *symbols_find(const RangeIndex *symbols, uint64_t address)
{
    return ranges_find(symbols, address);
}
