/* The active code of a file and of the project's files that it includes, joined in the compiler's
 * order. Its lines are numbered straight through, so that each tells which macros hold there. */
#pragma once

#include "source/cpp/token.h"

/* One reading of one file. */
typedef struct {
    const char *path;  /* NULL for the file that includes the others */
    TokenSpan written; /* all of its tokens */
    int earlier;       /* how often it was included before */
} Inclusion;

/* The lines of an inclusion, up to the next #include that brings in code. */
typedef struct {
    const Inclusion *inclusion;
    int start; /* its first joined line */
    int shift; /* from the file's lines to the joined ones */
} Stretch;

typedef struct {
    TokenList tokens;
    LIST(Stretch) stretches;
    StringList unread; /* included files that are too large, or no text */
} JoinedCode;

/* Where a reading has got to. */
typedef struct {
    Stretch stretch;
    size_t next; /* among its tokens */
} JoinCursor;

/* Goes on with the file's line after `line`, as the joined line after `joined_line`. */
void joined_resume(Arena *arena, JoinedCode *code, JoinCursor *cursor, int line, int joined_line);
/* Appends the tokens from the cursor up to `end`. */
void joined_take(Arena *arena, JoinedCode *code, const JoinCursor *cursor, size_t end);
const Stretch *joined_stretch(const JoinedCode *code, int joined_line);
/* Gives `tokens` the lines of `inclusion`. Those from another file stay with their neighbour. */
void joined_renumber(const JoinedCode *code, const Inclusion *inclusion, Token *tokens,
                     size_t count, size_t name);
