/* One C file, compiled with its own arguments and never run. */
#pragma once

#include "forecast/explain.h"
#include "toolchain/arguments.h"
#include "toolchain/witness.h"

typedef struct {
    Object object;
    Compiled compiled;
    const char *path; /* the request's */
    StringList system_folders;
    LIST(CompiledFile) remarked; /* each file with remarks, as the compiler spells it */
} Translation;

typedef struct {
    const Compiler *compiler;
    const char *path; /* "-" for standard input */
    Bytes text;       /* its contents */
    CompileArguments arguments;
    size_t number; /* unlike that of any other that is being compiled */
    bool wants_remarks, verbose;
    bool is_unsaved;        /* the file does not hold the text, and only tells where headers are */
    const Witness *witness; /* from translation_witness, if witness_holds is to be asked; or NULL */
} TranslationRequest;

/* Where a text that is not compiled from its file is put. */
const char *translation_copy(Arena *arena, const Compiler *compiler, size_t number);

/* As witness_take, for the compile that translation_open would run, and fails as that would. The
 * witness proves nothing of a text that is not compiled from its file. */
bool translation_witness(Arena *arena, const TranslationRequest *request, Witness *witness,
                         Error *error);

/* It lives in `arena`, must not move, and needs translation_close whatever this returns. Code
 * for another CPU is refused, and so is what is past a limit of the reader or a cap. */
bool translation_open(Arena *arena, const TranslationRequest *request, Translation *translation,
                      Error *error);
void translation_close(Translation *translation);

/* Where the function's name stands, if that is in the file itself and it is no clone; or else 0. */
int translation_line(const Translation *translation, const CfgFunction *function);
/* The same for a function of any of the project's files: its `function_line` is 0 for a clone, and
 * for one from the system's headers or from -isystem. */
CodePlace translation_place(const Translation *translation, const CfgFunction *function);

/* A place in each of the project's functions that has code, of its own or inlined. In `arena`. */
typedef LIST(CodePlace) EmittedFunctions;
EmittedFunctions translation_functions(Arena *arena, const Translation *translation);

/* Lets findings be in the included file `name`, which holds the decoded `text`; both must outlast
 * it. `emitted` is from translation_functions. */
void translation_add_file(Arena *arena, Translation *translation, const EmittedFunctions *emitted,
                          const char *name, const char *text);
