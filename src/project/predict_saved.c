/* The files that ran are compiled once more for this, and the cache keeps what that showed. */
#include "project/predict_saved.h"

#include "base/buffer.h"
#include "base/parallel.h"
#include "base/progress.h"
#include "forecast/translation.h"
#include "project/saved_run.h"

#include <inttypes.h>
#include <string.h>

typedef struct {
    const Part *part;
    const char *path; /* resolved */
    Arena arena;
    Bytes checks; /* empty if it does not compile */
} RanUnit;

typedef struct {
    const PredictRequest *request;
    const Compiler *compiler; /* or NULL */
    const SavedRun *run;
    LIST(RanUnit) units;
} RunCheck;

/* Another build of perfcast has other keys. */
static Sha256 entry_key(Arena *arena, const RunCheck *check, const Witness *witness)
{
    const char *facts = arena_format(
        arena, "saved run " PERFCAST_VERSION " %s %" PRIx64 " %" PRIx64, witness->digest.hex,
        saved_run_digest(check->run), file_stamp("/proc/self/exe"));
    return hash_sha256(facts, strlen(facts));
}

static void check_unit(void *context, size_t item, int worker)
{
    (void)worker;
    const RunCheck *check = context;
    const PredictRequest *request = check->request;
    RanUnit *unit = &check->units.items[item];
    Arena scratch = {0};
    Error ignored;
    Witness witness;
    Sha256 key;
    Translation translation = {0};
    TranslationRequest compile = {check->compiler, unit->part->input->path,
                                  .arguments = unit->part->command.arguments,
                                  .number = unit->part->number};
    progress_status("checking the saved run against %s", compile.path);
    bool is_needed = input_read(&scratch, compile.path, &compile.text, &ignored);
    if (is_needed && request->cache &&
        translation_witness(&scratch, &compile, &witness, &ignored) && witness.inputs) {
        compile.witness = &witness;
        key = entry_key(&scratch, check, &witness);
        is_needed = !cache_find(&unit->arena, request->cache, &key, &unit->checks);
    }
    if (is_needed && translation_open(&scratch, &compile, &translation, &ignored)) {
        unit->checks =
            saved_run_check_code(&unit->arena, check->run, unit->path, &translation.object);
        if (compile.witness && witness_holds(&witness))
            cache_keep(request->cache, &key, unit->checks.bytes, unit->checks.size);
    }
    translation_close(&translation);
    arena_free(&scratch);
}

static void check_units(Arena *arena, RunCheck *check, const Part *parts, size_t count)
{
    for (size_t i = 0; check->compiler && i < count; i++) {
        const Part *part = &parts[i];
        const char *path = file_resolve(arena, part->input->path);
        if (!part->input->problem && !part->refusal && saved_run_has_unit(check->run, path))
            LIST_PUSH(arena, &check->units, (RanUnit){part, path});
    }
    parallel_for(check->units.count, check->request->threads, check_unit, check);
    progress_clear();
    for (size_t i = 0; i < check->units.count; i++)
        arena_adopt(arena, &check->units.items[i].arena);
}

static CodeCheck check_of(const RunCheck *check, const SavedFunction *function)
{
    CodeCheck worst = CODE_UNKNOWN;
    size_t number = saved_function_number(function);
    for (size_t i = 0; i < check->units.count; i++) {
        Bytes checks = check->units.items[i].checks;
        if (number < checks.size && (CodeCheck)checks.bytes[number] > worst)
            worst = (CodeCheck)checks.bytes[number];
    }
    return worst;
}

/* The last file that was read, for the functions that have no machine code to go by. */
typedef struct {
    const char *path;
    Arena arena;
    Source *source; /* NULL if it could not be read */
    BuildCommand command;
    SourceState state;
} ReadFile;

static bool read_file(ReadFile *file, const Build *build, const char *path)
{
    if (file->path && strcmp(file->path, path) == 0)
        return file->source;
    source_close(file->source);
    arena_free(&file->arena);
    *file = (ReadFile){path};
    Arena *arena = &file->arena;
    Error ignored;
    SourceOptions options = {0};
    Bytes text = {0};
    if (!build_command(arena, build, path, &file->command, &ignored))
        return false;
    if (build_source_options(arena, &file->command.arguments, NULL, &options, &ignored) &&
        input_read(arena, path, &text, &ignored))
        file->source = source_parse(path, text.bytes, text.size, &options, &ignored);
    if (file->source)
        file->state = source_state_read(file->source, text, build, &file->command);
    return file->source;
}

/* The functions whose own text is unchanged, and that get no figures all the same. */
typedef struct {
    size_t count;
    const char *name;
    const SavedFunction *first;
} LeftOut;

static void warn(Arena *arena, const LeftOut *left, const char *reason, StringList *warnings)
{
    if (left->count == 0)
        return;
    const char *others =
        left->count > 1 ? arena_format(arena, " and %zu more", left->count - 1) : "";
    LIST_PUSH(arena, warnings,
              arena_format(arena, "the saved run is not shown for %s%s: %s (it was built by %s)",
                           left->name, others, reason, saved_function_producer(left->first)));
}

void predict_add_saved_run(Arena *arena, const PredictRequest *request, const Part *parts,
                           size_t count, const char *home, Result *forecast, StringList *warnings)
{
    RunCheck check = {request, request->sequel ? request->sequel->compiler : request->compiler,
                      saved_run_open(arena, home, warnings)};
    if (!check.run)
        return;
    check_units(arena, &check, parts, count);
    ReadFile file = {0};
    LeftOut changed = {0}, doubtful = {0};
    const char *path = NULL;
    for (size_t i = 0; i < forecast->functions.count; i++) {
        FunctionResult *function = &forecast->functions.items[i];
        if (i == 0 || function->file != function[-1].file)
            path = file_resolve(arena, function->file);
        const SavedFunction *saved = saved_run_find(check.run, path, function->hash);
        if (!saved)
            continue;
        CodeCheck code = check_of(&check, saved);
        if (code != CODE_UNKNOWN || read_file(&file, &request->build, function->file))
            function->measured = saved_function_figures(saved, code, &file.state);
        LeftOut *left = code == CODE_UNKNOWN ? &doubtful : &changed;
        if (!function->measured && left->count++ == 0)
            *left = (LeftOut){1, function->name, saved};
    }
    source_close(file.source);
    arena_free(&file.arena);
    warn(arena, &changed,
         "other machine code ran; measure again, or give the build's arguments with -p or after --",
         warnings);
    warn(arena, &doubtful,
         "other code may have run, and there is no machine code here to check that against",
         warnings);
}
