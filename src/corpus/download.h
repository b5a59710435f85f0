/* Getting the source of a corpus program. */
#pragma once

#include "corpus/recipe.h"

/* The folder with the unmodified source of `recipe`. The paths in its labels are relative to that
 * folder. A tarball is downloaded, checked and unpacked under `work_folder` the first time. It
 * comes from $PERFCAST_MIRROR, or else from apt's Debian mirrors. Threads may call this at once. */
const char *download_source(Arena *arena, const Recipe *recipe, const char *work_folder,
                            Error *error);
