#include "binary/image.h"

#include "base/hash.h"
#include "binary/unwind.h"

#include <gelf.h>
#include <stdlib.h>
#include <string.h>

/* In an object file, each symbol has a GOT slot, and an undefined one also gets a made-up address,
 * its `home`. Both are within a 32-bit offset of all code. */
enum { FIRST_HOME = 0x50000000, FIRST_SLOT = 0x70000000, SLOT_SIZE = 8 };

typedef struct {
    Arena *arena;
    Image *image;
    Elf *elf;
    Bytes file;
    bool with_debug, is_object;
    uint64_t home_size;
    size_t section_count;
    Section *sections; /* by their number in the file; zeroed if not loaded */
} ImageLoader;

bool image_is_elf(Bytes file)
{
    return file.size >= SELFMAG && memcmp(file.bytes, ELFMAG, SELFMAG) == 0;
}

uint64_t image_digest(const Image *image)
{
    uint64_t hash = HASH_START;
    for (size_t i = 0; i < image->sections.count; i++) {
        const Section *section = &image->sections.items[i];
        hash = hash_bytes(hash, &section->address, sizeof section->address);
        hash = hash_bytes(hash, section->bytes, section->is_note ? 0 : section->size);
    }
    return hash;
}

const Section *image_section(const Image *image, uint64_t address)
{
    const Section *sections = image->sections.items;
    size_t low = 0, high = image->sections.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (address < sections[middle].address)
            high = middle;
        else if (address - sections[middle].address >= sections[middle].size)
            low = middle + 1;
        else
            return &sections[middle];
    }
    return NULL;
}

static uint8_t *bytes_at(const Section *section, uint64_t address, size_t size)
{
    uint64_t offset = section ? address - section->address : 0;
    return section && offset < section->size && size <= section->size - offset
               ? section->bytes + offset
               : NULL;
}

bool image_read(const Image *image, uint64_t address, size_t size, uint64_t *value)
{
    const uint8_t *bytes = bytes_at(image_section(image, address), address, size);
    for (*value = 0; bytes && size > 0; size--)
        *value = *value << 8 | bytes[size - 1];
    return bytes != NULL;
}

const ImageLink *image_link(const Image *image, uint64_t address)
{
    size_t index;
    return map_find(&image->link_indexes, &address, sizeof address, &index)
               ? &image->links.items[index]
               : NULL;
}

bool image_is_relocated(const Image *image, uint64_t address)
{
    return map_find(&image->relocations, &address, sizeof address, NULL);
}

/* Code may count from just before an array whose size it does not know. */
const DataSymbol *image_data_near(const Image *image, uint64_t address)
{
    enum { SLACK = 64, UNDEFINED_SIZE = FIRST_SLOT - FIRST_HOME };
    const DataSymbol *found = NULL;
    for (size_t i = 0; i < image->data.count; i++) {
        const DataSymbol *symbol = &image->data.items[i];
        uint64_t offset = address - symbol->address;
        if (offset < symbol->size)
            return symbol;
        if (!symbol->size && offset + SLACK < UNDEFINED_SIZE &&
            (!found || symbol->address > found->address))
            found = symbol;
    }
    return found;
}

const CodeRange *image_range_before(const Image *image, uint64_t address)
{
    size_t low = 0, high = image->ranges.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (image->ranges.items[middle].start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low > 0 ? &image->ranges.items[low - 1] : NULL;
}

/* ---- Sections ---- */

static int by_address(const void *left, const void *right)
{
    const Section *a = left, *b = right;
    return (a->address > b->address) - (a->address < b->address);
}

/* Zeroed sections have addresses, but no bytes. */
static void place_zeros(ImageLoader *loader, uint64_t next)
{
    for (size_t i = 1; i < loader->section_count; i++) {
        GElf_Shdr header;
        if (!gelf_getshdr(elf_getscn(loader->elf, i), &header))
            continue;
        if (header.sh_type == SHT_SYMTAB)
            loader->home_size =
                (FIRST_SLOT - FIRST_HOME) / (header.sh_size / sizeof(Elf64_Sym) + 1) / 64 * 64;
        if (header.sh_type == SHT_NOBITS && header.sh_flags & SHF_ALLOC) {
            loader->sections[i].address = next;
            next += (header.sh_size + 64) / 64 * 64;
        }
    }
}

/* Sections may overlap in a damaged file, so together they get no more room than it has. */
static bool load_sections(ImageLoader *loader, Bytes file, Error *error)
{
    size_t names = 0, room = file.size;
    elf_getshdrstrndx(loader->elf, &names);
    uint64_t next = IMAGE_BASE;
    for (size_t i = 1; i < loader->section_count; i++) {
        GElf_Shdr header;
        if (!gelf_getshdr(elf_getscn(loader->elf, i), &header) || !(header.sh_flags & SHF_ALLOC) ||
            header.sh_type == SHT_NOBITS || header.sh_size == 0)
            continue;
        if (header.sh_size > room || header.sh_offset > file.size - header.sh_size)
            return error_set(error, "cut short or damaged: section %zu lies past its end", i);
        room -= header.sh_size;
        const char *name = elf_strptr(loader->elf, names, header.sh_name);
        Section section = {
            loader->is_object ? next : header.sh_addr,
            header.sh_size,
            (uint8_t *)arena_copy(loader->arena, file.bytes + header.sh_offset, header.sh_size),
            header.sh_flags & SHF_EXECINSTR,
            name && strncmp(name, ".plt", strlen(".plt")) == 0,
            !(header.sh_flags & SHF_WRITE) ||
                (name && strncmp(name, ".data.rel.ro", strlen(".data.rel.ro")) == 0),
            header.sh_type == SHT_NOTE};
        next += (header.sh_size + 64) / 64 * 64;
        loader->sections[i] = section;
        LIST_PUSH(loader->arena, &loader->image->sections, section);
        if (!loader->is_object && name && strcmp(name, ".eh_frame") == 0)
            unwind_add_ranges(loader->arena, &section, loader->image);
    }
    if (loader->image->sections.count == 0)
        return loader->with_debug || error_set(error, "holds no code or data");
    if (loader->is_object)
        place_zeros(loader, next);
    qsort(loader->image->sections.items, loader->image->sections.count, sizeof(Section),
          by_address);
    return true;
}

/* ---- Symbols ---- */

typedef struct {
    const char *name;
    uint64_t address, size; /* the address is 0 if it is undefined */
    bool is_function, is_data;
    uint64_t home;   /* as in an ImageLink */
    uint64_t offset; /* within its section */
} ElfSymbol;

static bool read_symbol(const ImageLoader *loader, size_t table, size_t index, ElfSymbol *symbol)
{
    Elf_Scn *section = elf_getscn(loader->elf, table);
    GElf_Shdr header;
    GElf_Sym entry;
    if (!gelf_getshdr(section, &header) || index > INT32_MAX ||
        !gelf_getsym(elf_getdata(section, NULL), (int)index, &entry))
        return false;
    const char *name = elf_strptr(loader->elf, header.sh_link, entry.st_name);
    int kind = GELF_ST_TYPE(entry.st_info);
    *symbol =
        (ElfSymbol){name ? name : "", 0, entry.st_size, kind == STT_FUNC || kind == STT_GNU_IFUNC};
    const Section *holder =
        entry.st_shndx < loader->section_count ? &loader->sections[entry.st_shndx] : &(Section){0};
    bool is_linked_variable =
        !loader->is_object && kind == STT_OBJECT && entry.st_shndx != SHN_UNDEF;
    if (holder->size > 0 || holder->address || is_linked_variable)
        symbol->address = entry.st_value + (loader->is_object ? holder->address : 0);
    symbol->is_data = kind == STT_OBJECT || entry.st_shndx == SHN_UNDEF;
    symbol->home = symbol->address ? symbol->address : FIRST_HOME + loader->home_size * index;
    symbol->offset = entry.st_value;
    return true;
}

static const char *plain_name(Arena *arena, const char *name)
{
    return arena_copy(arena, name, strcspn(name, "@"));
}

static void load_symbols(ImageLoader *loader, size_t table)
{
    ElfSymbol symbol;
    for (size_t i = 1; read_symbol(loader, table, i, &symbol); i++)
        if (symbol.is_function && symbol.address && *symbol.name)
            LIST_PUSH(loader->arena, &loader->image->ranges,
                      (CodeRange){symbol.address, symbol.address + symbol.size,
                                  plain_name(loader->arena, symbol.name),
                                  strstr(symbol.name, ".cold") != NULL});
        else if (symbol.is_data && (loader->is_object || symbol.address))
            LIST_PUSH(
                loader->arena, &loader->image->data,
                (DataSymbol){plain_name(loader->arena, symbol.name), symbol.home, symbol.size});
}

/* Of those with one start, the named come first, and the shortest name is the one people know. */
static int by_start(const void *left, const void *right)
{
    const CodeRange *a = left, *b = right;
    if (a->start != b->start)
        return a->start < b->start ? -1 : 1;
    if (!a->name || !b->name)
        return !a->name - !b->name;
    size_t length = strlen(a->name), other = strlen(b->name);
    return length != other ? (length < other ? -1 : 1) : strcmp(a->name, b->name);
}

static void merge_ranges(Image *image)
{
    CodeRange *ranges = image->ranges.items;
    if (image->ranges.count > 1)
        qsort(ranges, image->ranges.count, sizeof *ranges, by_start);
    size_t kept = 0;
    for (size_t i = 0; i < image->ranges.count; i++) {
        const Section *section = image_section(image, ranges[i].start);
        if (!section || !section->is_code || section->is_stubs)
            continue;
        if (kept == 0 || ranges[kept - 1].start != ranges[i].start)
            ranges[kept++] = ranges[i];
        else if (ranges[i].end > ranges[kept - 1].end)
            ranges[kept - 1].end = ranges[i].end;
    }
    image->ranges.count = kept;
}

/* ---- Relocations ---- */

static void add_link(ImageLoader *loader, uint64_t slot, const ElfSymbol *symbol)
{
    Image *image = loader->image;
    size_t fresh = image->links.count;
    if (*map_slot(loader->arena, &image->link_indexes, &slot, sizeof slot, fresh) == fresh)
        LIST_PUSH(
            loader->arena, &image->links,
            (ImageLink){plain_name(loader->arena, symbol->name), symbol->address, symbol->home});
}

static void write_number(const Section *section, uint64_t address, size_t size, uint64_t value)
{
    uint8_t *bytes = bytes_at(section, address, size);
    for (size_t i = 0; bytes && i < size; i++)
        bytes[i] = (uint8_t)(value >> 8 * i);
}

static void relocate_object(ImageLoader *loader, const Section *section, const GElf_Rela *entry,
                            const ElfSymbol *symbol)
{
    uint64_t type = GELF_R_TYPE(entry->r_info), place = section->address + entry->r_offset;
    bool through_slot =
        type == R_X86_64_GOTPCREL || type == R_X86_64_GOTPCRELX || type == R_X86_64_REX_GOTPCRELX;
    uint64_t target =
        through_slot ? FIRST_SLOT + SLOT_SIZE * GELF_R_SYM(entry->r_info) : symbol->home;
    if (!section->address) /* DWARF, which also refers to places within its own sections */
        target = symbol->address ? symbol->address : symbol->offset;
    else if (through_slot || !symbol->address)
        add_link(loader, target, symbol);
    target += (uint64_t)entry->r_addend;
    if (section->address)
        map_slot(loader->arena, &loader->image->relocations, &place, sizeof place, 0);
    loader->image->has_absolute_addresses |=
        section->is_code && (type == R_X86_64_32 || type == R_X86_64_32S);
    if (through_slot || type == R_X86_64_PC32 || type == R_X86_64_PLT32)
        write_number(section, place, 4, target - place);
    else if (type == R_X86_64_64 || type == R_X86_64_32 || type == R_X86_64_32S)
        write_number(section, place, type == R_X86_64_64 ? 8 : 4, target);
    else if (type == R_X86_64_TPOFF32) /* only so that a thread's variables differ */
        write_number(section, place, 4,
                     (uint64_t)entry->r_addend -
                         (uint32_t)hash_bytes(HASH_START, symbol->name, strlen(symbol->name)) %
                             4096 * 64);
}

/* The section of an object that a table of relocations changes; it has no size if there is none. */
static Section relocated_section(const ImageLoader *loader, size_t number)
{
    GElf_Shdr header;
    Bytes file = loader->file;
    if (number >= loader->section_count || !gelf_getshdr(elf_getscn(loader->elf, number), &header))
        return (Section){0};
    if (!loader->with_debug || header.sh_flags & (SHF_ALLOC | SHF_COMPRESSED) ||
        header.sh_size > file.size || header.sh_offset > file.size - header.sh_size)
        return loader->sections[number];
    return (Section){0, header.sh_size, (uint8_t *)file.bytes + header.sh_offset};
}

static void relocate(ImageLoader *loader, Elf_Scn *table, const GElf_Shdr *header)
{
    Section changed = relocated_section(loader, header->sh_info);
    if (loader->is_object && !changed.size)
        return;
    Elf_Data *entries = elf_getdata(table, NULL);
    GElf_Rela entry;
    for (int i = 0; gelf_getrela(entries, i, &entry); i++) {
        ElfSymbol symbol;
        uint64_t type = GELF_R_TYPE(entry.r_info);
        bool has_symbol = read_symbol(loader, header->sh_link, GELF_R_SYM(entry.r_info), &symbol);
        if (loader->is_object && has_symbol)
            relocate_object(loader, &changed, &entry, &symbol);
        else if (type == R_X86_64_RELATIVE)
            write_number(image_section(loader->image, entry.r_offset), entry.r_offset, 8,
                         (uint64_t)entry.r_addend);
        else if (has_symbol && (type == R_X86_64_JUMP_SLOT || type == R_X86_64_GLOB_DAT))
            add_link(loader, entry.r_offset, &symbol);
    }
}

/* What runs before and after `main` may have neither a symbol nor an unwind entry. */
static void add_initializers(ImageLoader *loader, size_t number)
{
    const Section *list = &loader->sections[number];
    GElf_Shdr header;
    if (!gelf_getshdr(elf_getscn(loader->elf, number), &header) ||
        (header.sh_type != SHT_INIT_ARRAY && header.sh_type != SHT_FINI_ARRAY))
        return;
    for (uint64_t at = 0, start; at < list->size; at += SLOT_SIZE)
        if (image_read(loader->image, list->address + at, SLOT_SIZE, &start))
            LIST_PUSH(loader->arena, &loader->image->ranges, (CodeRange){start, start});
}

static bool load(ImageLoader *loader, Bytes file, Error *error)
{
    GElf_Ehdr header;
    if (!gelf_getehdr(loader->elf, &header))
        return error_set(error, "not an ELF file, or one that is cut short");
    if (header.e_machine != EM_X86_64 || header.e_ident[EI_CLASS] != ELFCLASS64)
        return error_set(error, "is built for an architecture other than x86-64");
    if (elf_getshdrnum(loader->elf, &loader->section_count) != 0 || loader->section_count == 0)
        return error_set(error, header.e_shoff
                                    ? "cut short or damaged: its section headers are missing"
                                    : "has no section headers");
    loader->is_object = header.e_type == ET_REL;
    loader->sections = ARENA_NEW(loader->arena, Section, loader->section_count);
    if (!load_sections(loader, file, error))
        return false;
    for (size_t i = 1; i < loader->section_count; i++) {
        Elf_Scn *section = elf_getscn(loader->elf, i);
        GElf_Shdr table;
        if (!gelf_getshdr(section, &table))
            continue;
        if (table.sh_type == SHT_SYMTAB || table.sh_type == SHT_DYNSYM)
            load_symbols(loader, i);
        else if (table.sh_type == SHT_RELA)
            relocate(loader, section, &table);
    }
    for (size_t i = 1; i < loader->section_count; i++)
        add_initializers(loader, i);
    if (header.e_entry)
        LIST_PUSH(loader->arena, &loader->image->ranges,
                  (CodeRange){header.e_entry, header.e_entry});
    merge_ranges(loader->image);
    return true;
}

static bool load_file(ImageLoader loader, const char *path, Error *error)
{
    *loader.image = (Image){0};
    elf_version(EV_CURRENT);
    loader.elf = elf_memory(loader.file.bytes, loader.file.size);
    bool ok = load(&loader, loader.file, error) || error_place(error, path, 0);
    elf_end(loader.elf);
    return ok;
}

bool image_load(Arena *arena, const char *path, Bytes file, Image *image, Error *error)
{
    return load_file((ImageLoader){arena, image, .file = file}, path, error);
}

bool image_load_with_debug(Arena *arena, const char *path, Bytes file, Image *image, Error *error)
{
    return load_file((ImageLoader){arena, image, .file = file, .with_debug = true}, path, error);
}

bool image_decode(const Image *image, uint64_t address, Decoded *instruction)
{
    ZydisDecoder decoder;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    const Section *section = image_section(image, address);
    instruction->address = address;
    return section && section->is_code &&
           ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder,
                                               section->bytes + (address - section->address),
                                               section->size - (address - section->address),
                                               &instruction->zydis, instruction->operands));
}
