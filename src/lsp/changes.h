/* How each function differs from its last commit: by a replay of both where they compile, and
 * otherwise by their forecasts. */
#pragma once

#include "code/compiled_unit.h"
#include "explain/explain.h"
#include "lsp/document.h"

/* One text of a file. It must not move once it is compiled. */
typedef struct {
    Bytes text;
    Source *source;
    CompiledUnit unit;
    bool is_compiled;
} FileVersion;

/* The ANALYSIS_CHANGES for the functions of `new`. The caller releases it. */
json_t *changes_find(const DocumentContext *context, const Assumptions *assumptions,
                     const FileVersion *old, const FileVersion *new);
