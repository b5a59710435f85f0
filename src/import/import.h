/* Results from files: other profilers' exports, and our own saved JSON. See docs/import.md. */
#pragma once

#include "base/files/file.h"
#include "records/result.h"

/* Fills `result`, in `arena`, from the contents of a file that messages call `name`. An export
 * gives the origin "imported" and the CPU "unknown", and fails if none of its rows is usable.
 * A saved result comes back as it was. The contents are changed. */
bool import_result(Arena *arena, const char *name, Bytes contents, Result *result, Error *error);
