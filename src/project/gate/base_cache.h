/* Keeps the base's runs in the user's cache, for as long as measuring it again would give the same.
 */
#pragma once

#include "base/files/disk_cache.h"
#include "project/gate/version.h"

/* `new` has been measured, and stands for the tools that would build the base. `tree` is git's ID
 * of the base's files. */
Sha256 base_cache_key(const Gate *gate, const char *tree, const Version *new);
/* Fills in its runs. */
bool base_cache_find(const Gate *gate, const DiskCache *cache, const Sha256 *key, Version *base);
void base_cache_store(const Gate *gate, DiskCache *cache, const Sha256 *key, const Version *base);
