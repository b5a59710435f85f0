/* Notes in a run what it was a run of: its code, its input files and each function's text. */
#pragma once

#include "base/files/stamp.h"
#include "records/result.h"

/* Before the run: how the files that the NULL-ended `command` names are now. */
Stamps run_inputs_watch(Arena *arena, const char *const *command);
/* After it: fills in its files, its functions' excerpts and their findings' anchors. */
void run_inputs_note(Arena *arena, const Stamps *before, Result *run);

/* As a RunFile has it; 0 unless it is a regular file that can be read. */
uint64_t run_inputs_hash_file(const char *path);
/* Only the excerpts and anchors. */
void run_inputs_note_excerpts(Result *run);

/* Whether the function's source file is there, and no newer than the program that ran. */
bool run_has_source(const FunctionResult *function);
