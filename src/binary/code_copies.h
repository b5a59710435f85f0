/* Each function's machine code, in a form that is the same in an object file and in the program
 * that it is linked into. It all lives in an arena. */
#pragma once

#include "binary/debug.h"
#include "binary/image.h"

/* In an object file, a number that the linker has yet to fill in. */
#define ANY_NUMBER UINT64_MAX

typedef LIST(uint64_t) CodeNumbers;

/* The instructions that one function has within one symbol: its own, or that of a caller into
 * which it was inlined. Those of the functions that were inlined into it count too. Where code and
 * data lie does not count, and nor does __LINE__. Saved runs store it, so a change to its meaning
 * needs a new CODE_COPY_VERSION. */
typedef struct {
    uint64_t hash;
    CodeNumbers numbers; /* its constants, and the operands that may be addresses */
    /* code_copies_have does not compare these: */
    CodePlace place;
    LIST(CodePlace) inlined;
    CompileUnit unit;
} CodeCopy;

enum { CODE_COPY_VERSION = 1 };

typedef LIST(CodeCopy) CodeCopies;

/* Whether to take the copies within the symbol of the function at `place`. */
typedef bool SymbolFilter(const void *context, const CodePlace *place);

/* Of an object file that has been opened. */
CodeCopies code_copies_list(Arena *arena, const Image *image, DebugInfo *debug);
/* Of the linked file at `path`. It has none if it cannot be read, or has no debug information. */
CodeCopies code_copies_read(Arena *arena, const char *path, SymbolFilter *filter,
                            const void *context);

/* Whether linking one of an object file's `copies` could have given `linked`. */
bool code_copies_have(const CodeCopies *copies, const CodeCopy *linked);
