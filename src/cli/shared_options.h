/* The options that `collect`, `train` and `eval` share. */
#pragma once

#include "cli/command.h"
#include "corpus/folders.h"

/* Three entries of an Option table, which fill the Folders at `folders`. */
// clang-format off
#define FOLDER_OPTIONS(folders)                                                                    \
    {"--corpus", "DIR", "where the recipes are", .text = &(folders)->corpus},                      \
    {"--data", "DIR", "where the labels are", .text = &(folders)->data},                           \
    {"--work", "DIR", "where downloads and builds are kept", .text = &(folders)->work}
// clang-format on
