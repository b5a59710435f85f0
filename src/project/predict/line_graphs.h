/* The line graphs of one file's functions. They come from the cache, or else the file is compiled
 * when the first is asked for. Threads may ask side by side, and take turns. */
#pragma once

#include "project/included.h"
#include "project/predict/file.h"

typedef struct FileLineGraphs FileLineGraphs;

/* NULL if the file is to be forecast from source alone. The arguments must outlast it. */
FileLineGraphs *line_graphs_open(const PredictJob *job, const FileTask *task, Bytes text,
                                 const Source *source);
/* That of the source's function `index`, or NULL. It lasts until line_graphs_close. */
const LineGraph *line_graphs_get(FileLineGraphs *line_graphs, size_t index, const Graph *graph);
/* Puts them in the cache. Gives `task` the compiler's refusal, or as skipped the functions that
 * were compiled and not read; in `arena`. */
void line_graphs_close(Arena *arena, FileLineGraphs *line_graphs, FileTask *task);
