/* Opening reads only each unit's ranges. A unit's functions are indexed when an address first
 * falls in it, so a large program costs no more than the part of it that ran. */
#include "binary/debug.h"

#include "base/map.h"
#include "binary/debug_sections.h"
#include "binary/qualified_names.h"
#include "binary/ranges.h"

#include <dwarf.h>
#include <string.h>

enum { MAX_DEPTH = 512 };

/* A function's own code, or one inlined copy of it. */
typedef struct Scope {
    Dwarf_Die entry;
    struct Scope *caller; /* NULL unless it is inlined */
    const char *name;     /* NULL until it is needed */
} Scope;

typedef struct {
    Dwarf_Die entry;
    bool indexed;
    RangeIndex scopes;
    uint64_t discarded_end; /* below this, its line table has discarded code's rows too */
} DwarfUnit;

struct DebugInfo {
    Arena *arena;
    Dwarf *dwarf;
    RangeIndex units;
    Map path_indexes; /* by the address of the name that libdw gives */
    StringList paths;
    QualifiedNames names;
};

/* The linker leaves the code that it discarded at address 0, from where a long function reaches
 * into that of a position-independent program. Returns false if all of the entry's code is such. */
static bool add_ranges(Arena *arena, RangeIndex *index, DwarfUnit *unit, Dwarf_Die *entry,
                       void *value)
{
    Dwarf_Addr base, start, end;
    size_t before = index->count;
    bool has_discarded = false;
    for (ptrdiff_t next = 0; (next = dwarf_ranges(entry, next, &base, &start, &end)) > 0;) {
        has_discarded |= start == 0;
        if (start != 0)
            ranges_add(arena, index, start, end, value);
        else if (end > unit->discarded_end)
            unit->discarded_end = end;
    }
    return !has_discarded || index->count > before;
}

DebugInfo *debug_open(Arena *arena, Elf *elf)
{
    Dwarf *dwarf = debug_sections_open(elf);
    if (!dwarf)
        return NULL;
    DebugInfo *debug = ARENA_NEW(arena, DebugInfo, 1);
    *debug = (DebugInfo){.arena = arena, .dwarf = dwarf};
    Dwarf_Die entry;
    for (Dwarf_CU *at = NULL; dwarf_get_units(dwarf, at, &at, NULL, NULL, &entry, NULL) == 0;) {
        DwarfUnit *unit = ARENA_NEW(arena, DwarfUnit, 1);
        unit->entry = entry;
        add_ranges(arena, &debug->units, unit, &entry, unit);
    }
    ranges_sort(&debug->units);
    if (debug->units.count > 0)
        return debug;
    dwarf_end(dwarf);
    return NULL;
}

void debug_close(DebugInfo *debug)
{
    if (debug)
        dwarf_end(debug->dwarf);
}

static void index_scopes(Arena *arena, DwarfUnit *unit, Dwarf_Die *parent, Scope *around, int depth)
{
    Dwarf_Die entry;
    if (depth > MAX_DEPTH || dwarf_child(parent, &entry) != 0)
        return;
    do {
        int tag = dwarf_tag(&entry);
        if (tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine) {
            Scope *scope = ARENA_NEW(arena, Scope, 1);
            *scope = (Scope){entry, tag == DW_TAG_inlined_subroutine ? around : NULL};
            if (add_ranges(arena, &unit->scopes, unit, &entry, scope))
                index_scopes(arena, unit, &entry, scope, depth + 1);
        } else if (tag == DW_TAG_lexical_block || qualified_is_scope(tag)) {
            index_scopes(arena, unit, &entry, around, depth + 1);
        }
    } while (dwarf_siblingof(&entry, &entry) == 0);
}

/* Drops ".", ".." and doubled slashes from an absolute path, in place. */
static void normalize(char *path)
{
    char *end = path;
    for (const char *part = path; *(part += strspn(part, "/"));) {
        size_t length = strcspn(part, "/");
        if (length == 2 && part[0] == '.' && part[1] == '.') {
            while (end > path && *--end != '/')
                continue;
        } else if (length != 1 || part[0] != '.') {
            *end++ = '/';
            memmove(end, part, length);
            end += length;
        }
        part += length;
    }
    *end = '\0';
}

/* A relative name is taken from the folder where its unit was compiled. */
static const char *full_path(DebugInfo *debug, Dwarf_Die *unit, const char *name)
{
    if (!name)
        return "";
    size_t fresh = debug->paths.count;
    size_t index = *map_slot(debug->arena, &debug->path_indexes, &name, sizeof name, fresh);
    if (index == fresh) {
        Dwarf_Attribute attribute;
        const char *folder =
            dwarf_formstring(dwarf_attr_integrate(unit, DW_AT_comp_dir, &attribute));
        char *path = *name != '/' && folder && *folder == '/'
                         ? arena_format(debug->arena, "%s/%s", folder, name)
                         : arena_string(debug->arena, name);
        if (*path == '/')
            normalize(path);
        LIST_PUSH(debug->arena, &debug->paths, path);
    }
    return debug->paths.items[index];
}

/* Unlike dwarf_decl_file, this takes file 0, which Clang's DWARF 5 uses for the main file. */
static const char *file_attribute(DebugInfo *debug, Dwarf_Die *entry, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number;
    Dwarf_Die unit;
    Dwarf_Files *files;
    if (dwarf_formudata(dwarf_attr_integrate(entry, name, &attribute), &number) != 0 ||
        !dwarf_cu_die(attribute.cu, &unit, NULL, NULL, NULL, NULL, NULL, NULL) ||
        dwarf_getsrcfiles(&unit, &files, NULL) != 0)
        return "";
    return full_path(debug, &unit, dwarf_filesrc(files, number, NULL, NULL));
}

static int line_attribute(Dwarf_Die *entry, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word line;
    bool found = dwarf_formudata(dwarf_attr_integrate(entry, name, &attribute), &line) == 0;
    return found && line <= INT32_MAX ? (int)line : 0;
}

/* With -gsplit-dwarf the unit is a skeleton, and its contents are in a .dwo file. */
static Dwarf_Die full_entry(const DwarfUnit *unit)
{
    uint8_t type = 0;
    Dwarf_Die split = {0};
    dwarf_cu_info(unit->entry.cu, NULL, &type, NULL, &split, NULL, NULL, NULL);
    return type == DW_UT_skeleton && split.cu ? split : unit->entry;
}

static Scope *find_scope(DebugInfo *debug, DwarfUnit *unit, uint64_t address)
{
    if (!unit->indexed) {
        unit->indexed = true;
        Dwarf_Die entry = full_entry(unit);
        index_scopes(debug->arena, unit, &entry, NULL, 0);
        ranges_sort(&unit->scopes);
    }
    return ranges_find(&unit->scopes, address);
}

static CodePlace place_in(DebugInfo *debug, Scope *scope, const char *file, int line)
{
    if (!scope->name)
        scope->name = qualified_name(debug->arena, &debug->names, &scope->entry);
    Dwarf_Die *placed = qualified_placed_entry(debug->arena, &debug->names, &scope->entry);
    CodePlace place = {.function = scope->name,
                       .file = file_attribute(debug, placed, DW_AT_decl_file),
                       .function_line = line_attribute(placed, DW_AT_decl_line),
                       .source = {file, line}};
    if (strcmp(file, place.file) == 0 && line >= place.function_line)
        place.line = line;
    return place;
}

SourceLine debug_line(DebugInfo *debug, uint64_t address)
{
    DwarfUnit *unit = ranges_find(&debug->units, address);
    SourceLine found = {""};
    if (unit && address >= unit->discarded_end) {
        Dwarf_Line *row = dwarf_getsrc_die(&unit->entry, address);
        found.file = full_path(debug, &unit->entry, dwarf_linesrc(row, NULL, NULL));
        dwarf_lineno(row, &found.line);
    }
    return found;
}

/* An artificial function, such as a vector intrinsic, asks to be seen as part of its caller. GCC
 * marks a lambda so too. */
static bool stands_apart(Dwarf_Die *entry)
{
    const char *name = dwarf_diename(entry);
    return name && (!dwarf_hasattr_integrate(entry, DW_AT_artificial) ||
                    strncmp(name, "operator()", strlen("operator()")) == 0);
}

bool debug_locate(DebugInfo *debug, uint64_t address, CodePlaces *places)
{
    DwarfUnit *unit = ranges_find(&debug->units, address);
    Scope *scope = unit ? find_scope(debug, unit, address) : NULL;
    if (!scope)
        return false;
    SourceLine innermost = debug_line(debug, address);
    const char *file = innermost.file;
    int line = innermost.line;
    CodePlaces found = {0};
    for (; scope->caller; scope = scope->caller) {
        if (found.count < MAX_PLACES - 1 && stands_apart(&scope->entry))
            found.items[found.count++] = place_in(debug, scope, file, line);
        file = file_attribute(debug, &scope->entry, DW_AT_call_file);
        line = line_attribute(&scope->entry, DW_AT_call_line);
    }
    if (!dwarf_diename(&scope->entry))
        return false;
    found.items[found.count++] = place_in(debug, scope, file, line);
    *places = found;
    return true;
}

DebugScopes debug_scopes(DebugInfo *debug, uint64_t address)
{
    DebugScopes scopes = {0};
    DwarfUnit *unit = ranges_find(&debug->units, address);
    if (!unit)
        return scopes;
    for (Scope *scope = find_scope(debug, unit, address); scope && scopes.count < MAX_PLACES;
         scope = scope->caller)
        scopes.entries[scopes.count++] = scope->entry;
    scopes.entries[scopes.count++] = full_entry(unit);
    return scopes;
}

CompileUnit debug_unit(DebugInfo *debug, uint64_t address)
{
    DwarfUnit *unit = ranges_find(&debug->units, address);
    if (!unit)
        return (CompileUnit){"", ""};
    Dwarf_Die entry = full_entry(unit);
    Dwarf_Attribute attribute;
    const char *producer = dwarf_formstring(dwarf_attr(&entry, DW_AT_producer, &attribute));
    return (CompileUnit){full_path(debug, &unit->entry, dwarf_diename(&entry)),
                         producer ? producer : ""};
}

StringList debug_unit_files(DebugInfo *debug)
{
    StringList files = {0};
    for (size_t i = 0; i < debug->units.count; i++)
        LIST_PUSH(debug->arena, &files, debug_unit(debug, debug->units.items[i].start).file);
    return files;
}
