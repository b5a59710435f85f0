/* The headers that have been read, so that each version of one is lexed once. */
#pragma once

#include "base/map.h"
#include "source/cpp/directives.h"

enum { LARGEST_HEADER = 16 << 20, MOST_DIRECTIVE_TOKENS = 8 << 20 };

typedef struct {
    bool is_read;          /* as text, and whole */
    Directives directives; /* among all its tokens, if its code was asked for */
} HeaderText;

/* It lives in the arena of its words. Zeroed is empty, once it has those. */
typedef struct {
    Words *words;
    Map places, text_places;
    LIST(HeaderText) headers;
} HeaderCache;

/* That of the file at `path`, which has that file_stamp. */
HeaderText header_text(HeaderCache *cache, const char *path, uint64_t stamp, bool wants_code);
/* Those of a text of our own. */
Directives header_builtin(HeaderCache *cache, const char *text);
