/* A program's line graphs come from the files that its build linked, cut back into what each C or
 * C++ file compiled to.
 *
 * The cache has a folder of its own in the work folder, so that it goes where the builds go, and so
 * that a corpus and a user's own files never evict each other. Its keys come from the recipe, so a
 * hit needs no build.
 */
#include "base/random.h"
#include "features/line_graph_cache.h"
#include "train/forecast/corpus_builds.h"
#include "train/forecast/dataset.h"

#include <string.h>

enum { CACHE_BYTES = 1 << 30 };

typedef struct {
    const LineGraphPlan *plan;
    DiskCache *cache;
    RecipeRefs recipes;
    LIST(Examples) examples; /* of each of those */
} DatasetBuild;

/* The copy of an example that has most code. */
typedef struct {
    const char *path;
    size_t instructions, unit;
} ExampleCopy;

typedef struct {
    const CorpusBuild *build;
    Arena *scratch;
    LineGraphNeeds needs;
    Examples examples;
    ExampleCopy *copies;
    LIST(UnitSummary) units;
} ProgramReading;

static void read_unit(void *context, const BuiltUnit *unit)
{
    ProgramReading *reading = context;
    LineGraphBuilder *builder =
        line_graph_builder_open(unit->scratch, &unit->compiled, reading->needs, 0);
    for (size_t i = 0; i < reading->examples.count; i++) {
        Example *example = reading->examples.items[i];
        ExampleCopy *copy = &reading->copies[i];
        const OwnerFunction *owner = instructions_owner(line_graph_builder_instructions(builder),
                                                        copy->path, example->name, example->line);
        if (!owner || owner->instructions.count <= copy->instructions)
            continue;
        SourceFunction function = {example->name, example->line, example->end_line,
                                   .file = copy->path};
        example->line_graphs[reading->build->level] =
            example->graph
                ? line_graph_build(reading->build->arena, builder, &function, example->graph)
                : line_graph_build_for(reading->build->arena, builder, owner);
        *copy = (ExampleCopy){copy->path, owner->instructions.count, reading->units.count};
    }
    if (reading->needs.facts->members > 0)
        LIST_PUSH(reading->scratch, &reading->units,
                  line_graph_builder_summary(reading->scratch, builder));
}

static bool is_seen_alone(const LineGraphPlan *plan, const Example *example)
{
    return plan->files_alone ||
           (example->side == SIDE_TRAIN &&
            random_unit(&(Random){example->hash + 2}) < plan->alone_in_training);
}

/* Each file of ours is a program of its own. */
static void place_in_program(const ProgramReading *reading, const LineGraphPlan *plan)
{
    bool is_one = !reading->build->job->recipe->ours;
    const UnitSummary *units = reading->units.items;
    const ProgramFlow *program =
        is_one ? program_flow_solve(reading->scratch, units, reading->units.count, true) : NULL;
    for (size_t i = 0; i < reading->examples.count; i++) {
        const Example *example = reading->examples.items[i];
        const LineGraph *line_graph = example->line_graphs[reading->build->level];
        size_t unit = reading->copies[i].unit;
        if (line_graph && !is_seen_alone(plan, example))
            line_graph_place(line_graph,
                             is_one ? program
                                    : program_flow_solve(reading->scratch, &units[unit], 1, true),
                             is_one ? unit : 0);
    }
}

static bool read_program(ProgramReading *reading, const LineGraphPlan *plan, Error *error)
{
    const CorpusBuild *build = reading->build;
    FactLabels facts;
    reading->copies = ARENA_NEW(reading->scratch, ExampleCopy, reading->examples.count);
    for (size_t i = 0; i < reading->examples.count; i++)
        reading->copies[i].path =
            arena_format(reading->scratch, "%s/%s/%s", build->job->folder, level_name(build->level),
                         reading->examples.items[i]->file);
    if (!corpus_build_open(reading->scratch, build, &facts, error) ||
        !corpus_build_visit_units(build, &facts, read_unit, reading, error))
        return false;
    if (reading->units.count > 0)
        place_in_program(reading, plan);
    return true;
}

static Sha256 program_key(const ProgramReading *reading, const LineGraphPlan *plan)
{
    const CorpusJob *job = reading->build->job;
    Buffer identity = {0};
    buffer_format(&identity, "%s %s %s\n", collect_labels_key(job), job->compiler,
                  level_name(reading->build->level));
    for (size_t i = 0; i < reading->examples.count; i++) {
        const Example *example = reading->examples.items[i];
        uint64_t words[] = {example->hash, is_seen_alone(plan, example)};
        buffer_append(&identity, words, sizeof words);
    }
    Sha256 key = line_graph_cache_key(reading->needs, &identity);
    buffer_free(&identity);
    return key;
}

static bool load_or_read(ProgramReading *reading, const DatasetBuild *dataset, Error *error)
{
    const Examples *examples = &reading->examples;
    Level level = reading->build->level;
    Sha256 key = program_key(reading, dataset->plan);
    LineGraphEntry entry;
    if (line_graph_cache_find(reading->build->arena, dataset->cache, &key, examples->count,
                              &entry)) {
        for (size_t i = 0; i < examples->count; i++)
            examples->items[i]->line_graphs[level] = entry.graphs[i];
        return true;
    }
    if (!read_program(reading, dataset->plan, error))
        return false;
    entry = (LineGraphEntry){ARENA_NEW(reading->scratch, const LineGraph *, examples->count),
                             examples->count};
    for (size_t i = 0; i < examples->count; i++)
        entry.graphs[i] = examples->items[i]->line_graphs[level];
    line_graph_cache_store(dataset->cache, &key, &entry);
    return true;
}

static bool visit_build(void *context, const CorpusBuild *build, Error *error)
{
    const DatasetBuild *dataset = context;
    const Examples *all = &dataset->examples.items[build->program];
    Arena scratch = {0};
    ProgramReading reading = {build, &scratch, dataset->plan->needs};
    FactNetworks facts =
        dataset_facts_for(reading.needs.facts, build->job->recipe, dataset->plan->has_seen_all);
    reading.needs.facts = &facts;
    bool has_labels = false;
    for (size_t i = 0; i < all->count; i++) {
        Example *example = all->items[i];
        has_labels |= example_has_label(example, build->level);
        if (example->line > 0 &&
            (example_has_label(example, build->level) || example_is_idle(example)))
            LIST_PUSH(&scratch, &reading.examples, example);
    }
    bool ok = !has_labels || load_or_read(&reading, dataset, error);
    arena_free(&scratch);
    return ok;
}

static void list_programs(Arena *arena, const Dataset *dataset, DatasetBuild *build)
{
    for (const SourceFile *file = dataset->files.items;
         file < dataset->files.items + dataset->files.count; file++) {
        const Recipe *recipe = file->examples.items[0]->recipe;
        if (recipe->source)
            continue;
        if (build->recipes.count == 0 || recipe != build->recipes.items[build->recipes.count - 1]) {
            LIST_PUSH(arena, &build->recipes, recipe);
            LIST_PUSH(arena, &build->examples, (Examples){0});
        }
        Examples *examples = &build->examples.items[build->examples.count - 1];
        for (size_t i = 0; i < file->examples.count; i++)
            LIST_PUSH(arena, examples, file->examples.items[i]);
    }
}

bool dataset_build_line_graphs(Arena *arena, Dataset *dataset, const LineGraphPlan *plan,
                               const Folders *folders, int threads, Error *error)
{
    const char *cache_folder = arena_format(arena, "%s/line-graphs", folders->work);
    DatasetBuild build = {plan, disk_cache_open_in(arena, cache_folder, CACHE_BYTES)};
    list_programs(arena, dataset, &build);
    bool ok =
        corpus_builds_visit(arena, folders, &build.recipes, threads, visit_build, &build, error);
    disk_cache_close(build.cache);
    return ok;
}
