/* One C file, compiled with its own arguments and never run. */
#pragma once

#include "code/code.h"
#include "code/linked_units.h"
#include "toolchain/arguments.h"
#include "toolchain/compile_key.h"
#include "toolchain/remarks.h"

/* A file that findings may be in. */
typedef struct {
    const char *path; /* as DWARF gives it */
    const char *name; /* as results do */
    const char *text;
    Remarks remarks;
} CompiledFile;

/* A C file and what it compiled to. One thread uses it at a time. */
typedef struct {
    Code *code;
    LIST(CompiledFile) files; /* itself, and then some that it includes */
} CompiledCode;

/* That of one unit of a linked file, in `arena`. It has no text. */
CompiledCode compiled_code_of_linked(Arena *arena, const Object *linked, const LinkedUnit *unit);

typedef struct {
    Object object;
    CompiledCode compiled;
    const char *path; /* the request's */
    StringList system_folders;
    LIST(CompiledFile) remarked; /* each file with remarks, as the compiler spells it */
} CompiledUnit;

typedef struct {
    const Compiler *compiler;
    const char *path; /* "-" for standard input */
    Bytes text;       /* its contents */
    CompileArguments arguments;
    size_t number; /* unlike that of any other that is being compiled */
    bool wants_remarks, verbose;
    bool is_unsaved; /* the file does not hold the text, and only tells where headers are */
    const CompileKey *compile_key; /* from compiled_unit_key, if compile_key_is_valid is to be
                                      asked; or NULL */
    /* A name under which the compiler's output stays until it is closed, and is taken again by a
     * request for the same compile; or NULL. */
    const char *kept_as;
} CompileRequest;

/* Where a text that is not compiled from its file is put. */
const char *compiled_unit_copy(Arena *arena, const Compiler *compiler, size_t number);

/* As compile_key_compute, for the compile that compiled_unit_open would run, and fails as that
 * would. The key proves nothing of a text that is not compiled from its file. */
bool compiled_unit_key(Arena *arena, const CompileRequest *request, CompileKey *compile_key,
                       Error *error);

/* It lives in `arena`, must not move, and needs compiled_unit_close whatever this returns. Code
 * for another CPU is refused, and so is what is past a limit of the reader or a cap. */
bool compiled_unit_open(Arena *arena, const CompileRequest *request, CompiledUnit *translation,
                        Error *error);
void compiled_unit_close(CompiledUnit *translation);

/* Where the function's name stands, if that is in the file itself and it is no clone; or else 0. */
int compiled_unit_line(const CompiledUnit *translation, const CfgFunction *function);
/* The same for a function of any of the project's files: its `function_line` is 0 for a clone, and
 * for one from the system's headers or from -isystem. */
CodePlace compiled_unit_place(const CompiledUnit *translation, const CfgFunction *function);

/* A place in each of the project's functions that has code, of its own or inlined. In `arena`. */
typedef LIST(CodePlace) EmittedFunctions;
EmittedFunctions compiled_unit_functions(Arena *arena, const CompiledUnit *translation);

/* Lets findings be in the included file `name`, which holds the decoded `text`; both must outlast
 * it. `emitted` is from compiled_unit_functions. */
void compiled_unit_add_file(Arena *arena, CompiledUnit *translation,
                            const EmittedFunctions *emitted, const char *name, const char *text);
