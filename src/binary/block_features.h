/* What one instruction adds to its block's features. */
#pragma once

#include "binary/cfg.h"

/* Fills all but the features that depend on edges. */
void block_features_of(const Decoded *instruction, uint8_t features[FEATURE_COUNT]);
