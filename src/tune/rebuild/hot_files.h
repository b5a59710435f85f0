/* Finding the files whose code the workloads spend their time in. */
#pragma once

#include "tune/rebuild/rebuilder.h"
#include "tune/runner.h"

/* Samples the installed artifacts, which must be those of the first rebuild, and narrows the
 * rebuilder's hot files. They all stay hot if sampling does not work here. */
bool hot_files_find(Rebuilder *rebuilder, Runner *runner, double deadline, Error *error);
