/* A C file, as people save it, read into its function definitions. Nothing is compiled or run. */
#pragma once

#include "base/arena.h"
#include "base/error.h"
#include "base/files/stamp.h"

#include <stdint.h>

/* The compiler arguments that decide which code is active. Zeroed means none. */
typedef struct {
    StringList macros;          /* "-DNAME", "-DNAME=BODY" and "-UNAME", in order */
    StringList include_folders; /* from -I and its kin */
    bool optimizing;            /* whether __OPTIMIZE__ is defined */
    StringList forced_headers;  /* from -include and -imacros */
    const char *standard;       /* what follows -std=, or NULL */
    StringList flags;           /* others that may define macros, such as -mavx2 and -fopenmp */
    StringList system_folders;  /* those of the folders that -isystem and -idirafter name */
    /* To read a header as the file `includer` sees it, after so many earlier #includes of it: */
    const char *includer;
    int earlier_inclusions;
} SourceOptions;

/* Adds what matters here from a compiler's arguments to `options`, and passes over the rest. */
bool source_options_parse(Arena *arena, const char *const *arguments, size_t count,
                          SourceOptions *options, Error *error);

typedef struct {
    const char *name;
    int line, end_line;  /* of its name and of its last token, from 1 */
    const char *skipped; /* why it has no graph, or NULL */
    /* Of its tokens as written, from its name to its end. Comments, layout, encoding and options
     * do not change it. Label files store it, so its definition never changes. */
    uint64_t hash;
    const char *file;       /* the included file that holds it, or NULL for the source's own */
    int earlier_inclusions; /* of that file */
} SourceFunction;

enum { LARGEST_SOURCE = 64 << 20 }; /* in bytes */
enum { MOST_FUNCTION_TOKENS = 200000 };

typedef struct Source Source;

/* Reads `bytes`, the contents of `path`, which is used for messages and to find headers. Fails if
 * they are not C; code that is merely broken is read as far as it can be. The source keeps no
 * pointer into its arguments. One thread uses a source at a time. */
Source *source_parse(const char *path, const char *bytes, size_t size, const SourceOptions *options,
                     Error *error);
/* The same from a file. */
Source *source_open(const char *path, const SourceOptions *options, Error *error);
/* One with no functions yet. */
Source *source_create(void);
/* The same for one pass over many files, during which no header is to change or appear. It does not
 * ask the system about each again. */
Source *source_create_for_steady_files(void);
/* Puts another file, or another version, in its place, just as source_parse would read it. That is
 * quicker, since the lines and headers that have not changed are not lexed again. A failure leaves
 * no functions.
 */
bool source_read(Source *source, const char *path, const char *bytes, size_t size,
                 const SourceOptions *options, Error *error);
/* Does the same far sooner, for another version of the file that was read last, with the same
 * options. That works for an edit of comments, of layout or within one function's body, if the
 * project's headers are unchanged. If it returns false, source_read must come next. */
bool source_take_edit(Source *source, const char *bytes, size_t size);
/* After a reading of these same bytes, adds the functions that the file compiles from the project's
 * files that it includes. An unused static or inline function is not among them. Returns the paths
 * of those files that could not be read, which last as the functions do. */
StringList source_add_included(Source *source, const char *bytes, size_t size,
                               const SourceOptions *options);
void source_close(Source *source);

/* The headers that it read or missed, less the system's. */
const Stamps *source_headers(const Source *source);

/* A digest of its directives, and of all that stands outside its functions. */
uint64_t source_context_hash(const Source *source);

/* Definitions in file order, skipped ones too. They last until the next reading. */
size_t source_function_count(const Source *source);
const SourceFunction *source_function(const Source *source, size_t index);
/* Fails if one of the active functions has more tokens than a function may have. */
bool source_check_sizes(const Source *source, Error *error);
/* Functions with the same digest have the same graph, but for the line that they start on. It is
 * not to be stored. It is found on first use, so threads may not ask side by side. */
uint64_t source_digest(const Source *source, size_t index);
