/* What the code that ran says of a traced run: where Valgrind does not act as the real CPU does. */
#pragma once

#include "profile/profile.h"
#include "records/warning.h"

InstructionKind emulation_classify(const uint8_t *code, size_t length);
/* Adds to `warnings`, in `arena`. */
void emulation_review(Arena *arena, Warnings *warnings, const Profile *profile);
