/* Each file is compiled as `predict -p` would compile it, in the tree of the program's build.
 *
 * The cache has a folder of its own in the work folder, so that it goes where the builds go, and so
 * that a corpus and a user's own files never evict each other. Its keys come from the recipe, so a
 * hit needs no build.
 */
#include "base/parallel.h"
#include "base/progress.h"
#include "corpus/job.h"
#include "features/line_graph_cache.h"
#include "toolchain/database.h"
#include "train/forecast/dataset.h"

#include <stdatomic.h>

enum { BUILD_SECONDS = 900, CACHE_BYTES = 1 << 30 };

typedef struct {
    const SourceFile *files;
    size_t count;
    bool failed;
    Error error;
} ProgramFiles;

typedef struct {
    JobContext context;
    Compiler compiler;
    DiskCache *cache;
    LIST(ProgramFiles) programs;
    Arena *arenas; /* one a worker */
    atomic_size_t compiled;
} DatasetBuild;

/* One program at one level. */
typedef struct {
    DatasetBuild *build;
    Arena *arena;
    CorpusJob *job;
    Level level;
    const CompileDatabase *database; /* once it is needed */
    double bytes;
} BuildTree;

void examples_build_line_graphs(Arena *arena, const Examples *examples, Level level,
                                CompileRequest request, double program_bytes)
{
    Arena scratch = {0};
    Error ignored;
    CompiledUnit unit = {0};
    LineGraphBuilder *builder = NULL;
    if (file_read(&scratch, request.path, LARGEST_SOURCE, &request.text, &ignored) &&
        compiled_unit_open(&scratch, &request, &unit, &ignored))
        builder = line_graph_builder_open(&scratch, &unit.compiled, program_bytes);
    for (size_t i = 0; builder && i < examples->count; i++) {
        Example *example = examples->items[i];
        SourceFunction function = {example->name, example->line, example->end_line};
        if (example->graph && (example_has_label(example, level) || example_is_idle(example)))
            example->line_graphs[level] =
                line_graph_build(arena, builder, &function, example->graph);
    }
    compiled_unit_close(&unit);
    arena_free(&scratch);
}

/* Each file of ours is a program of its own, so their total size says nothing. */
static void compile_file(const BuildTree *tree, const Examples *examples)
{
    const CorpusJob *job = tree->job;
    CompileRequest request = {&tree->build->compiler,
                              arena_format(job->arena, "%s/%s/%s", job->folder,
                                           level_name(tree->level), examples->items[0]->file),
                              .number = tree->build->compiled++};
    if (database_find(job->arena, tree->database, request.path, tree->level == LEVEL_O2,
                      &request.arguments, &(DatabaseChoice){0}, &(Error){0}))
        examples_build_line_graphs(tree->arena, examples, tree->level, request,
                                   job->recipe->ours ? 0 : tree->bytes);
}

static bool open_tree(BuildTree *tree, Error *error)
{
    if (tree->database)
        return true;
    if (!collect_build(tree->job, tree->level, error))
        return false;
    tree->database =
        database_open(tree->job->arena, collect_commands_path(tree->job, tree->level), error);
    tree->bytes = tree->database ? database_bytes(tree->database) : 0;
    return tree->database != NULL;
}

static Sha256 file_key(const BuildTree *tree, const Examples *examples)
{
    Buffer identity = {0};
    buffer_format(&identity, "%s %s %s %s\n", tree->job->build_key, tree->job->compiler,
                  level_name(tree->level), examples->items[0]->file);
    for (size_t i = 0; i < examples->count; i++) {
        const Example *example = examples->items[i];
        uint64_t words[] = {example->hash, example_has_label(example, tree->level),
                            example_is_idle(example)};
        buffer_append(&identity, words, sizeof words);
    }
    Sha256 key = line_graph_cache_key(&identity);
    buffer_free(&identity);
    return key;
}

static bool load_or_compile(BuildTree *tree, const Examples *examples, Error *error)
{
    Sha256 key = file_key(tree, examples);
    LineGraphEntry entry;
    if (line_graph_cache_find(tree->arena, tree->build->cache, &key, examples->count, &entry)) {
        for (size_t i = 0; i < examples->count; i++)
            examples->items[i]->line_graphs[tree->level] = entry.graphs[i];
        return true;
    }
    if (!open_tree(tree, error))
        return false;
    progress_status("%s: compiling %s", tree->job->recipe->name, examples->items[0]->file);
    compile_file(tree, examples);
    entry = (LineGraphEntry){ARENA_NEW(tree->job->arena, const LineGraph *, examples->count),
                             examples->count};
    for (size_t i = 0; i < examples->count; i++)
        entry.graphs[i] = examples->items[i]->line_graphs[tree->level];
    line_graph_cache_store(tree->build->cache, &key, &entry);
    return true;
}

static bool read_tree(BuildTree *tree, const ProgramFiles *program, Error *error)
{
    for (const SourceFile *file = program->files; file < program->files + program->count; file++)
        if (file_has_suffix(file->examples.items[0]->file, ".c") &&
            !load_or_compile(tree, &file->examples, error))
            return false;
    return true;
}

static void read_program(void *context, size_t item, int worker)
{
    DatasetBuild *build = context;
    ProgramFiles *program = &build->programs.items[item];
    const Recipe *recipe = program->files->examples.items[0]->recipe;
    Arena scratch = {0};
    CorpusJob job;
    program->failed = !job_open(&scratch, &build->context, recipe, &job, &program->error);
    for (Level level = 0; !program->failed && level < LEVEL_COUNT; level++)
        program->failed = !read_tree(&(BuildTree){build, &build->arenas[worker], &job, level},
                                     program, &program->error);
    if (program->failed)
        error_place(&program->error, recipe->name, 0);
    job_close(&job);
    arena_free(&scratch);
}

static void list_programs(Arena *arena, const Dataset *dataset, DatasetBuild *build)
{
    const Recipe *last = NULL;
    for (size_t i = 0; i < dataset->files.count; i++) {
        const Recipe *recipe = dataset->files.items[i].examples.items[0]->recipe;
        if (recipe->source)
            continue;
        if (recipe != last)
            LIST_PUSH(arena, &build->programs, (ProgramFiles){&dataset->files.items[i]});
        build->programs.items[build->programs.count - 1].count++;
        last = recipe;
    }
}

bool dataset_build_line_graphs(Arena *arena, Dataset *dataset, const Folders *folders, int threads,
                               Error *error)
{
    const char *cache_folder = arena_format(arena, "%s/line-graphs", folders->work);
    DatasetBuild build = {.cache = disk_cache_open_in(arena, cache_folder, CACHE_BYTES),
                          .arenas = ARENA_NEW(arena, Arena, (size_t)threads)};
    CollectSettings settings = {*folders, "", STAGE_BUILD, .seconds = BUILD_SECONDS};
    list_programs(arena, dataset, &build);
    if (build.programs.count == 0)
        return true;
    bool ok = compiler_open(arena, "gcc", &build.compiler, error) &&
              job_context_open(arena, &settings, &build.context, error);
    if (ok)
        parallel_for(build.programs.count, threads, read_program, &build);
    progress_clear();
    compiler_close(&build.compiler);
    disk_cache_close(build.cache);
    for (int i = 0; i < threads; i++)
        arena_adopt(arena, &build.arenas[i]);
    for (size_t i = 0; ok && i < build.programs.count; i++)
        if (build.programs.items[i].failed) {
            *error = build.programs.items[i].error;
            ok = false;
        }
    return ok;
}
