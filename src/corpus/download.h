/* Getting the source of a corpus program. */
#pragma once

#include "corpus/recipe.h"

/* The folder with the untouched source of `recipe`, which the files of its labels are relative to.
 * A tarball is first downloaded, checked and unpacked under `work_folder`, unless that was done
 * before. It comes from $PERFCAST_MIRROR, or else from the Debian mirrors that apt is set to use.
 * Threads may fetch side by side. */
const char *download_source(Arena *arena, const Recipe *recipe, const char *work_folder,
                            Error *error);
