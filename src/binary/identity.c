#include "binary/identity.h"

#include "base/hash.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <gelf.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

enum { CHUNK_SIZE = 64 << 10 };

static bool add_range(int file, off_t offset, size_t size, uint64_t *digest)
{
    char chunk[CHUNK_SIZE];
    for (ssize_t got; size > 0; size -= (size_t)got, offset += got) {
        if ((got = pread(file, chunk, size < CHUNK_SIZE ? size : CHUNK_SIZE, offset)) <= 0)
            return false;
        *digest = hash_bytes(*digest, chunk, (size_t)got);
    }
    return true;
}

static const char *read_comments(Arena *arena, int file, const GElf_Shdr *section)
{
    size_t size = section->sh_size < CHUNK_SIZE ? section->sh_size : CHUNK_SIZE;
    char *text = arena_alloc(arena, size + 1, 1);
    for (ssize_t i = pread(file, text, size, (off_t)section->sh_offset); i-- > 0;)
        text[i] = text[i] ? text[i] : '\n';
    return text;
}

static bool read_sections(Arena *arena, int file, Elf *elf, Identity *identity)
{
    size_t names = 0;
    elf_getshdrstrndx(elf, &names);
    for (Elf_Scn *next = NULL; (next = elf_nextscn(elf, next));) {
        GElf_Shdr section;
        if (!gelf_getshdr(next, &section))
            return false;
        const char *name = elf_strptr(elf, names, section.sh_name);
        if (name && strcmp(name, ".comment") == 0)
            identity->comments = read_comments(arena, file, &section);
        if (!(section.sh_flags & SHF_ALLOC) || section.sh_type == SHT_NOTE)
            continue;
        identity->code_size += section.sh_flags & SHF_EXECINSTR ? section.sh_size : 0;
        identity->digest = hash_bytes(identity->digest, &section.sh_addr, sizeof section.sh_addr);
        if (section.sh_type != SHT_NOBITS &&
            !add_range(file, (off_t)section.sh_offset, section.sh_size, &identity->digest))
            return false;
    }
    return identity->code_size > 0 ||
           add_range(file, 0, (size_t)lseek(file, 0, SEEK_END), &identity->digest);
}

const char *identity_build_id(Arena *arena, int descriptor)
{
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(descriptor, ELF_C_READ, NULL);
    const char *text = "";
    const void *id;
    ssize_t size = elf_kind(elf) == ELF_K_ELF ? dwelf_elf_gnu_build_id(elf, &id) : -1;
    for (ssize_t i = 0; i < size; i++)
        text = arena_format(arena, "%s%02x", text, ((const unsigned char *)id)[i]);
    Identity identity = {HASH_START};
    if (size == 0 && read_sections(arena, descriptor, elf, &identity))
        text = arena_format(arena, "%016" PRIx64, identity.digest);
    elf_end(elf);
    return text;
}

bool identity_read(Arena *arena, const char *path, Identity *identity)
{
    *identity = (Identity){HASH_START, .comments = ""};
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return false;
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(file, ELF_C_READ, NULL);
    GElf_Ehdr header;
    bool ok = elf && gelf_getehdr(elf, &header) &&
              (header.e_type == ET_EXEC || header.e_type == ET_DYN) &&
              read_sections(arena, file, elf, identity);
    elf_end(elf);
    close(file);
    return ok;
}
