/* Warns where the code that ran depends on something that Valgrind emulates differently from a real
 * CPU. */
#pragma once

#include "profile/profile.h"
#include "records/warning.h"

InstructionKind emulation_classify(const uint8_t *code, size_t length);
/* Adds to `warnings`, in `arena`. */
void emulation_review(Arena *arena, Warnings *warnings, const Profile *profile);
