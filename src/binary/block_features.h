/* One instruction, and what it adds to its block's features. */
#pragma once

#include "binary/cfg.h"
#include "isa/x86/decoded.h"

/* Fails unless an instruction starts at `address`, in code. */
bool instruction_at(const Image *image, uint64_t address, Decoded *instruction);

/* Fills all but the features that depend on edges. */
void features_of(const Decoded *instruction, uint8_t features[FEATURE_COUNT]);
