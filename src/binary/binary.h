/* An ELF file, and the source that its code came from. One thread uses a binary at a time. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct Binary Binary;

typedef struct {
    const char *file; /* "" if unknown */
    int line;         /* 0 if unknown */
} SourceLine;

/* Its strings live as long as the binary. */
typedef struct {
    const char *function; /* NULL if unknown; demangled, and a clone has its origin's */
    const char *file;     /* that defines the function, with no "." or ".."; "" if unknown */
    int function_line;    /* of the function's name; 0 if unknown */
    int line;             /* in `file`; 0 if unknown */
    SourceLine source;    /* also if it is in another file, which the function includes */
} CodePlace;

/* Reads from `descriptor`, which the caller keeps open until binary_close. Never fails: in a file
 * that is damaged or is not ELF, or for a descriptor of -1, places are unknown. */
Binary *binary_open(int descriptor);
void binary_close(Binary *binary);

/* Whether it is an ELF file for something other than x86-64. */
bool binary_is_foreign(const Binary *binary);

enum { MAX_PLACES = 48 };

/* Inlined code lies in several functions at once. The places go from the innermost inlined
 * function, through each call site, to the function whose symbol holds the code. */
typedef struct {
    CodePlace items[MAX_PLACES];
    int count; /* at least 1 */
} CodePlaces;

/* The places of the code at `offset` in the file, from its DWARF or else its symbols, which may be
 * in a separate debug file. Code whose debug file is in /usr/lib/debug is named by its symbol
 * alone, which is the name that callers know: `malloc`, and neither `__libc_malloc` nor a helper
 * inlined there. */
CodePlaces binary_locate(Binary *binary, uint64_t offset);

/* Only the innermost line, which is much quicker. `address` is that of the file's own headers. */
SourceLine binary_line(Binary *binary, uint64_t address);
/* The innermost function there, inlined or not; NULL if DWARF does not say. */
const char *binary_function(Binary *binary, uint64_t address);

/* The address of the byte at `offset` in the file; or 0 if it is not loaded. */
uint64_t binary_address(Binary *binary, uint64_t offset);
typedef struct {
    uint64_t offset, size;
} CodeExtent;

/* That of the symbol that holds the code at `offset` in the file. Its size is 0 if there is none.
 */
CodeExtent binary_extent(Binary *binary, uint64_t offset);
/* Where the function with this symbol starts in the file; or 0. */
uint64_t binary_function_offset(Binary *binary, const char *symbol);
/* The symbol of the function that the loader puts in the slot at `address`; or NULL. */
const char *binary_import(Binary *binary, uint64_t address);

typedef struct {
    const char *symbol; /* NULL if there is none */
    uint64_t address, size;
} GlobalVariable;

/* The one that holds `address`. */
GlobalVariable binary_variable(Binary *binary, uint64_t address);
/* NULL if it has no DWARF. It lives as long as the binary. */
struct DebugInfo *binary_debug(Binary *binary);
