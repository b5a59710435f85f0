/* Tells a program's own code from that of the system. */
#pragma once

#include <stdbool.h>

/* Whether a source file or a library is part of the system, or of a language's library. */
bool path_is_of_system(const char *path);
