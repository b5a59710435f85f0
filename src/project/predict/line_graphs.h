/* The sketches of one file's functions. They come from the cache, or else the file is compiled when
 * the first is asked for. Threads may ask side by side, and take turns. */
#pragma once

#include "project/included.h"
#include "project/predict/file.h"

typedef struct FileSketches FileSketches;

/* NULL if the file is to be forecast from source alone. The arguments must outlast it. */
FileSketches *sketches_open(const PredictJob *job, const Part *part, Bytes text,
                            const Source *source);
/* That of the source's function `index`, or NULL. It lasts until sketches_close. */
const Sketch *sketches_get(FileSketches *sketches, size_t index, const Graph *graph);
/* Puts them in the cache. Gives `part` the compiler's refusal, or as skipped the functions that
 * were compiled and not read; in `arena`. */
void sketches_close(Arena *arena, FileSketches *sketches, Part *part);
