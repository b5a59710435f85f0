/* Makes a CPU table for this machine, from microbenchmarks. */
#pragma once

#include "pipeline/host_cpu.h"

/* Repeats the microbenchmarks for about `seconds`, and at least once. The table lives in `arena`,
 * and starts from the shipped one that is nearest to `host`. */
const Cpu *calibrate_host(Arena *arena, const Host *host, double seconds, Error *error);
