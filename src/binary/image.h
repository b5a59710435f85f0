/* An x86-64 ELF file as it would lie in memory, with what it says of its functions. It lives in an
 * arena, and keeps no pointer into the file. */
#pragma once

#include "base/error.h"
#include "base/files/file.h"
#include "base/map.h"
#include "isa/x86/decoded.h"

#include <stdint.h>

typedef struct {
    uint64_t address, size;
    uint8_t *bytes;
    bool is_code;
    bool is_stubs;    /* the PLT, which jumps to library functions */
    bool is_constant; /* once the loader is done with it */
    bool is_note;     /* such as the build's identity, which no code reads */
} Section;

/* Code that a symbol or the unwind table describes as one piece. */
typedef struct {
    uint64_t start, end;
    const char *name; /* or NULL */
    bool is_cold;     /* a part of some function that the compiler moved away */
} CodeRange;

/* A symbol that is reached through a GOT slot, which the loader fills. */
typedef struct {
    const char *name;
    uint64_t address; /* if this file defines it, or else 0 */
    uint64_t home;    /* in an object file, where code finds it: `address`, or a made-up one */
} ImageLink;

typedef struct {
    const char *name;
    uint64_t address, size; /* the size is 0 if the file does not define it */
} DataSymbol;

typedef struct {
    LIST(Section) sections;
    LIST(CodeRange) ranges; /* by start, each start once */
    LIST(DataSymbol) data;  /* in an object file, with all undefined symbols */
    LIST(ImageLink) links;
    bool has_absolute_addresses; /* in an object's instructions, as without -fPIE */
    Map link_indexes;            /* by the slot's address */
    Map relocations;             /* the addresses of an object's code and data that have one */
} Image;

bool image_is_elf(Bytes file);
/* Applies the relocations. An object file's sections are laid out from IMAGE_BASE, and there an
 * undefined symbol gets a made-up address, which is also a slot. */
bool image_load(Arena *arena, const char *path, Bytes file, Image *image, Error *error);
/* As image_load, and changes `file` so that an object's DWARF gives the image's addresses. The file
 * may be empty of code and data. */
bool image_load_with_debug(Arena *arena, const char *path, Bytes file, Image *image, Error *error);

enum { IMAGE_BASE = 0x1000, LARGEST_EXECUTABLE = 1 << 30 };

/* Equal for two files that load the same code and data, whatever their debug information. */
uint64_t image_digest(const Image *image);

/* The section that holds `address`, or NULL. */
const Section *image_section(const Image *image, uint64_t address);
/* Reads a little-endian number of up to 8 bytes. */
bool image_read(const Image *image, uint64_t address, size_t size, uint64_t *value);
/* Fails unless an instruction starts at `address`, in code. */
bool image_decode(const Image *image, uint64_t address, Decoded *instruction);
bool image_is_relocated(const Image *image, uint64_t address);
/* The link whose slot is at `address`, or NULL. */
const ImageLink *image_link(const Image *image, uint64_t address);
/* The symbol of an object's data that `address` lies in, or NULL. */
const DataSymbol *image_data_near(const Image *image, uint64_t address);
/* The last range that starts at or before `address`, or NULL. */
const CodeRange *image_range_before(const Image *image, uint64_t address);
