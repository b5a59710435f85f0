#include "base/parallel.h"
#include "base/progress.h"
#include "base/random.h"
#include "corpus/download.h"
#include "train/forecast/dataset.h"

#include <stdatomic.h>
#include <string.h>

typedef struct {
    Dataset *dataset;
    Map labelled;  /* the hashes of all examples */
    Arena *arenas; /* one a worker */
    atomic_size_t done, changed, without_graph;
} SourceReading;

static size_t find_function(const Source *source, const Example *example)
{
    size_t index = 0, count = source_function_count(source), found = SIZE_MAX;
    for (; index < count; index++) {
        const SourceFunction *function = source_function(source, index);
        if (function->hash == example->hash && (found == SIZE_MAX || !function->skipped))
            found = index;
    }
    return found;
}

static bool read_function(Arena *arena, Source *source, size_t index, Example *example)
{
    Error ignored;
    example->graph = graph_build(arena, source, index, &ignored);
    example->line = source_function(source, index)->line;
    example->end_line = source_function(source, index)->end_line;
    return example->graph != NULL;
}

/* Idle functions go to the latest side that the file has, in the order train, validation, test. */
static void add_idle(Arena *arena, const SourceReading *reading, Source *source, SourceFile *file)
{
    const Example *first = file->examples.items[0];
    Side side = SIDE_TRAIN;
    for (size_t i = 0; i < file->examples.count; i++) {
        Side own = file->examples.items[i]->assigned_side;
        side = own != SIDE_NONE && own > side ? own : side;
    }
    for (size_t i = 0; i < source_function_count(source); i++) {
        const SourceFunction *function = source_function(source, i);
        if (map_find(&reading->labelled, &function->hash, sizeof function->hash, NULL) ||
            random_below(&(Random){~function->hash}, IDLE_ONE_IN) != 0)
            continue;
        Example *idle = ARENA_NEW(arena, Example, 1);
        *idle =
            (Example){first->recipe,  first->file,           arena_string(arena, function->name),
                      function->hash, .assigned_side = side, .side = side};
        if (read_function(arena, source, i, idle))
            LIST_PUSH(arena, &file->examples, idle);
    }
}

/* Only the machine code of C++ is read, so its lines are those that its labels have. */
static void place_by_labels(Example *example)
{
    for (Level level = 0; level < LEVEL_COUNT; level++)
        for (size_t i = 0; i < example->labels[level].count; i++) {
            const Label *label = example->labels[level].items[i];
            example->line = label->line;
            example->end_line = example->end_line > label->line ? example->end_line : label->line;
            for (size_t j = 0; j < label->lines.count; j++)
                if (label->line + label->lines.items[j].offset > example->end_line)
                    example->end_line = label->line + label->lines.items[j].offset;
        }
}

static void read_file(void *context, size_t item, int worker)
{
    SourceReading *reading = context;
    SourceFile *file = &reading->dataset->files.items[item];
    Arena *arena = &reading->arenas[worker];
    Error error;
    if (file->examples.items[0]->recipe->is_cxx) {
        for (size_t i = 0; i < file->examples.count; i++)
            place_by_labels(file->examples.items[i]);
        return;
    }
    Source *source = source_open(file->path, &(SourceOptions){0}, &error);
    if (!source)
        progress_note("perfcast: %s", error_line(&error).text);
    for (size_t i = 0; i < file->examples.count; i++) {
        Example *example = file->examples.items[i];
        size_t index = source ? find_function(source, example) : SIZE_MAX;
        if (index == SIZE_MAX || !read_function(arena, source, index, example)) {
            ++*(index == SIZE_MAX ? &reading->changed : &reading->without_graph);
            example->side = SIDE_NONE;
        }
    }
    if (source) {
        add_idle(arena, reading, source, file);
        source_close(source);
    }
    progress_status("read %zu of %zu source files", ++reading->done, reading->dataset->files.count);
}

static bool list_files(Arena *arena, Dataset *dataset, Side first, Side last,
                       const char *work_folder, Error *error)
{
    Example *end = dataset->examples.items + dataset->examples.count;
    for (Example *start = dataset->examples.items, *next = start; start < end; start = next) {
        SourceFile file = {0};
        bool is_wanted = false;
        for (; next < end && next->recipe == start->recipe && strcmp(next->file, start->file) == 0;
             next++) {
            LIST_PUSH(arena, &file.examples, next);
            is_wanted |= next->side >= first && next->side <= last;
        }
        if (!is_wanted)
            continue;
        progress_status("fetching %s", start->recipe->name);
        const char *folder = download_source(arena, start->recipe, work_folder, error);
        if (!folder)
            return false;
        file.path = arena_format(arena, "%s/%s", folder, start->file);
        LIST_PUSH(arena, &dataset->files, file);
    }
    return true;
}

bool dataset_read_sources(Arena *arena, Dataset *dataset, Side first, Side last,
                          const char *work_folder, int threads, Error *error)
{
    SourceReading reading = {dataset, .arenas = ARENA_NEW(arena, Arena, (size_t)threads)};
    if (!list_files(arena, dataset, first, last, work_folder, error))
        return false;
    for (size_t i = 0; i < dataset->examples.count; i++)
        map_slot(arena, &reading.labelled, &dataset->examples.items[i].hash, sizeof(uint64_t), 0);
    parallel_for(dataset->files.count, threads, read_file, &reading);
    progress_clear();
    for (int i = 0; i < threads; i++)
        arena_adopt(arena, &reading.arenas[i]);
    if (reading.changed > 0)
        progress_note("left out %zu function(s) whose code has changed since it was labelled",
                      (size_t)reading.changed);
    if (reading.without_graph > 0)
        progress_note("left out %zu function(s) that `perfcast predict` would skip",
                      (size_t)reading.without_graph);
    return true;
}

Examples dataset_side(Arena *arena, const Dataset *dataset, Side side)
{
    Examples examples = {0};
    for (const SourceFile *file = dataset->files.items;
         file < dataset->files.items + dataset->files.count; file++)
        for (size_t i = 0; i < file->examples.count; i++)
            if (file->examples.items[i]->side == side)
                LIST_PUSH(arena, &examples, file->examples.items[i]);
    return examples;
}
