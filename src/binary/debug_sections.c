#include "binary/debug_sections.h"

#include "base/text.h"

#include <gelf.h>

/* libdw 0.188 checks where a string starts, but not that it ends. */
static bool is_sound(Elf_Scn *section, const char *name)
{
    if (!name || !text_matches(name, "*debug_str *debug_line_str *debug_str.dwo"))
        return true;
    const Elf_Data *data = elf_getdata(section, NULL);
    return !data || !data->d_buf || data->d_size == 0 || !((char *)data->d_buf)[data->d_size - 1];
}

/* The sections are checked afterwards, when libdw has unpacked those that were compressed. */
Dwarf *debug_sections_open(Elf *elf)
{
    Dwarf *dwarf = dwarf_begin_elf(elf, DWARF_C_READ, NULL);
    size_t names = 0;
    elf_getshdrstrndx(elf, &names);
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; dwarf && (section = elf_nextscn(elf, section));) {
        if (gelf_getshdr(section, &header) &&
            !is_sound(section, elf_strptr(elf, names, header.sh_name))) {
            dwarf_end(dwarf);
            return NULL;
        }
    }
    return dwarf;
}
