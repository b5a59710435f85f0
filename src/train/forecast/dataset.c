#include "train/forecast/dataset.h"

#include "base/files/file.h"
#include "base/progress.h"
#include "nn/kernels.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *path;
    const char *program; /* the start of the file's name */
    LabelSet set;
} LabelFile;

typedef LIST(LabelFile) LabelFiles;

/* In the order of their names, so a program's -O0 comes before its -O2. */
static bool read_label_files(Arena *arena, const char *folder, LabelFiles *files, Error *error)
{
    StringList names = {0};
    if (file_is_folder(folder) && !folder_list(arena, folder, &names, error))
        return false;
    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.items[i];
        if (!file_has_suffix(name, ".O0.jsonl") && !file_has_suffix(name, ".O2.jsonl"))
            continue;
        LabelFile file = {arena_format(arena, "%s/%s", folder, name),
                          arena_copy(arena, name, strlen(name) - strlen(".O2.jsonl"))};
        if (!labels_read(arena, file.path, &file.set, error))
            return false;
        LIST_PUSH(arena, files, file);
    }
    return true;
}

static double cycles_of(const Label *label)
{
    return label->cycles ? (double)label->cycles : 1;
}

static size_t *workload_cycles(Arena *arena, Map *workloads, const Label *label)
{
    return map_slot(arena, workloads, label->workload, strlen(label->workload), 0);
}

void dataset_add(Arena *arena, Dataset *dataset, Map *known, const Recipe *recipe,
                 const LabelSet *set)
{
    Level level = set->level;
    Map workloads = {0};
    for (size_t i = 0; i < set->labels.count; i++)
        *workload_cycles(arena, &workloads, &set->labels.items[i]) +=
            (size_t)cycles_of(&set->labels.items[i]);
    for (size_t i = 0; i < set->labels.count; i++) {
        const Label *label = &set->labels.items[i];
        const char *key = arena_format(arena, "%" PRIx64 " %s", label->hash, label->file);
        size_t index = *map_slot(arena, known, key, strlen(key), dataset->examples.count);
        if (index == dataset->examples.count)
            LIST_PUSH(arena, &dataset->examples,
                      (Example){recipe, label->file, label->function, label->hash});
        Example *example = &dataset->examples.items[index];
        double cycles = cycles_of(label);
        example->cycles[level] += cycles;
        shares_blend(&example->shares[level], &label->shares, cycles / example->cycles[level]);
        example->parts[level] = fmax(example->parts[level],
                                     cycles / (double)*workload_cycles(arena, &workloads, label));
        LIST_PUSH(arena, &example->labels[level], label);
    }
}

/* A user may mean to add labels from a newer compiler, so that gets a note and not an error. */
static void note_compiler(Dataset *dataset, const LabelFile *file)
{
    const char *compiler = file->set.compiler;
    if (!*compiler || dataset->mixes_compilers)
        return;
    dataset->mixes_compilers = dataset->compiler && strcmp(dataset->compiler, compiler) != 0;
    if (dataset->mixes_compilers)
        progress_note("%s: labels from %s are mixed with labels from %s", file->path, compiler,
                      dataset->compiler);
    dataset->compiler = compiler;
}

static bool add_labels(Arena *arena, Dataset *dataset, Map *known, const Recipe *recipe,
                       const LabelFile *file, Error *error)
{
    const char *path = file->path;
    LabelSet set = file->set;
    if (dataset->cpu && strcmp(dataset->cpu, set.cpu) != 0)
        return error_at(error, path, 0, "labels for %s cannot be mixed with those for %s", set.cpu,
                        dataset->cpu);
    if (dataset->cpu && (dataset->origin == ORIGIN_SIMULATED) != (set.origin == ORIGIN_SIMULATED))
        return error_at(error, path, 0, "%s labels cannot be mixed with %s ones",
                        origin_name(set.origin), origin_name(dataset->origin));
    note_compiler(dataset, file);
    dataset->cpu = set.cpu;
    dataset->origin = set.origin;
    dataset_add(arena, dataset, known, recipe, &set);
    return true;
}

static int by_place(const void *left, const void *right)
{
    const Example *a = left, *b = right;
    int order = strcmp(a->recipe->name, b->recipe->name);
    order = order ? order : strcmp(a->file, b->file);
    return order ? order : (a->hash > b->hash) - (a->hash < b->hash);
}

void dataset_sort(Dataset *dataset)
{
    qsort(dataset->examples.items, dataset->examples.count, sizeof(Example), by_place);
}

/* A label file that names its source stands in for a recipe. */
static bool add_own_programs(Arena *arena, const LabelFiles *files, RecipeList *recipes,
                             Error *error)
{
    size_t from_corpus = recipes->count;
    for (size_t i = 0; i < files->count; i++) {
        const char *name = files->items[i].program;
        const LabelSet *set = &files->items[i].set;
        if (!set->source)
            continue;
        Recipe own = {name, .version = set->version, .family = name, .source = set->source,
                      .split = set->side ? set->side : "validation"};
        const Recipe *known = recipes_find(recipes, name);
        if (!known)
            LIST_PUSH(arena, recipes, own);
        else if (known < recipes->items + from_corpus)
            recipes->items[known - recipes->items] = own;
        else if (strcmp(known->split, own.split) != 0 || strcmp(known->source, own.source) != 0)
            return error_at(error, files->items[i].path, 0,
                            "names another source or side than at -O0");
    }
    return true;
}

bool dataset_load(Arena *arena, const Folders *folders, Dataset *dataset, Error *error)
{
    *dataset = (Dataset){0};
    const char *labels = folders_labels(arena, folders);
    LabelFiles files = {0};
    bool has_corpus = file_exists(arena_format(arena, "%s/packages", folders->corpus));
    if ((has_corpus && !recipes_load(arena, folders->corpus, &dataset->recipes, error)) ||
        !read_label_files(arena, labels, &files, error) ||
        !add_own_programs(arena, &files, &dataset->recipes, error))
        return false;
    /* With no programs at all, the missing corpus is the fault to name. */
    if (dataset->recipes.count == 0 &&
        !recipes_load(arena, folders->corpus, &dataset->recipes, error))
        return false;
    for (size_t i = 0; i < dataset->recipes.count; i++) {
        const Recipe *recipe = &dataset->recipes.items[i];
        Map known = {0};
        for (size_t j = 0; j < files.count; j++)
            if (strcmp(files.items[j].program, recipe->name) == 0 &&
                !add_labels(arena, dataset, &known, recipe, &files.items[j], error))
                return false;
    }
    if (dataset->examples.count == 0) {
        error_at(error, labels, 0, "holds no labels for the recipes in %s", folders->corpus);
        return error_hint(error,
                          "run `perfcast collect` or `label`, or name another folder with --data");
    }
    dataset_sort(dataset);
    return true;
}

bool dataset_has_code(const Dataset *dataset, const Recipe *recipe)
{
    for (size_t i = 0; !recipe->source && i < dataset->examples.count; i++)
        if (dataset->examples.items[i].recipe == recipe)
            return true;
    return false;
}

Prediction example_target(Arena *arena, const Example *example, Level level)
{
    if (!example_has_label(example, level))
        return (Prediction){0};
    Prediction prediction = prediction_from_label(&example->shares[level], example->parts[level]);
    prediction.line_count =
        example->end_line >= example->line ? (size_t)(example->end_line - example->line) + 1 : 0;
    prediction.lines = arena_alloc(arena, prediction.line_count, sizeof *prediction.lines);
    for (size_t i = 0; i < example->labels[level].count; i++) {
        const Label *label = example->labels[level].items[i];
        for (const LineLabel *line = label->lines.items;
             line < label->lines.items + label->lines.count; line++)
            if ((size_t)line->offset < prediction.line_count)
                add_scaled(prediction.lines[line->offset], line->slots,
                           (float)(cycles_of(label) / example->cycles[level]), SHARE_COUNT);
    }
    return prediction;
}
