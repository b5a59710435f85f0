/* A revision is compared in three stages. First come the files that were asked for. If those have
 * functions that only one version has, the other files that differ are searched for them. Last,
 * functions that the compiler has inlined everywhere are compiled once more, with their addresses
 * taken: those of each header that differs, and those that the other version has a symbol for. */
#include "project/diff/diff.h"

#include "base/buffer.h"
#include "project/diff/file_choice.h"
#include "project/inputs.h"

#include <libgen.h>
#include <string.h>

static Diff empty_diff(const CompareRequest *request)
{
    return (Diff){cpu_name(request->assumptions.cpu), ORIGIN_WHAT_IF,
                  assumptions_describe(&request->assumptions)};
}

/* Both sides get the arguments that the build has for `path`. One with no file is left out. */
static bool make_pair(Arena *arena, FilePairs *pairs, const char *path, const char *const files[2],
                      FilePair *pair, Error *error)
{
    const CompareRequest *request = pairs->request;
    BuildCommand command;
    *pair = (FilePair){.names = {input_name(path), input_name(path)}, .is_asked = true};
    if (!build_command(arena, &request->build, path, &command, error))
        return false;
    build_review(arena, &pairs->review, input_name(path), &command);
    for (int side = OLD; side <= NEW; side++) {
        CompileRequest *own = &pair->sides[side];
        *own = (CompileRequest){request->compiler, files[side], .arguments = command.arguments,
                                .verbose = request->verbose};
        if (own->path && !input_read(arena, own->path, &own->text, error))
            return false;
    }
    return true;
}

/* An old version that was saved elsewhere still needs the headers beside the new one. */
bool project_compare_files(Arena *arena, const CompareRequest *request, const char *old,
                           const char *new, Diff *diff, Error *error)
{
    FilePairs pairs = {request, .review = {request->compiler}};
    FilePair pair;
    *diff = empty_diff(request);
    if (!make_pair(arena, &pairs, new, (const char *[]){old, new}, &pair, error))
        return false;
    CompileArguments beside = {0};
    LIST_PUSH(arena, &beside.of[ARGUMENT_QUOTE_FOLDER], dirname(arena_string(arena, new)));
    pair.sides[OLD].arguments = arguments_merge(arena, &beside, &pair.sides[OLD].arguments);
    file_pairs_add(arena, &pairs, &pair);
    file_pairs_compare(&pairs);
    if (!file_pairs_finish(arena, &pairs, diff, error))
        return false;
    CarryUnits units = {0};
    const char *paths[] = {file_resolve(arena, new), file_resolve(arena, old)};
    for (size_t i = 0; i < COUNT_OF(paths) && units.count == 0; i++)
        carried_run_add_unit(arena, request->run, paths[i], pair.sides, &units);
    diff->carried = carried_run_compare(arena, request->run, &units, request->assumptions.cpu,
                                        request->threads);
    return true;
}

/* ---- The pairs of a revision ---- */

/* Where the revision has the headers that have since moved into `folder`. */
static void add_former_folders(const ComparedFiles *comparison, const char *folder,
                               StringList *former)
{
    Arena *arena = comparison->arena;
    const char *whole = file_resolve(arena, folder);
    for (size_t i = 0; i < comparison->changes.files.count; i++) {
        const FileChange *file = &comparison->changes.files.items[i];
        if (!file->then || file->then == file->now || change_is_unit(file) ||
            !path_lies_below(file->now, whole))
            continue;
        const char *rest = file->now + strlen(whole);
        if (!file_has_suffix(file->then, rest))
            continue;
        const char *old =
            revision_copy_of(arena, &comparison->revision,
                             arena_copy(arena, file->then, strlen(file->then) - strlen(rest)));
        if (former->count == 0 || strcmp(former->items[former->count - 1], old) != 0)
            LIST_PUSH(arena, former, old);
    }
}

static CompileArguments old_arguments(const ComparedFiles *comparison, const char *path,
                                      const CompileArguments *now)
{
    CompileArguments moved = {0};
    for (ArgumentKind kind = ARGUMENT_QUOTE_FOLDER; kind <= ARGUMENT_LATE_FOLDER; kind++)
        for (size_t i = 0; i < now->of[kind].count; i++)
            add_former_folders(comparison, now->of[kind].items[i], &moved.of[kind]);
    CompileArguments old = revision_arguments(comparison->arena, &comparison->revision, path, now);
    return arguments_merge(comparison->arena, &old, &moved);
}

static bool pair_file(ComparedFiles *comparison, const FileChange *file, FilePair *pair)
{
    Arena *arena = comparison->arena;
    const FilePlan *plan = comparison_plan(comparison, file);
    const char *path = plan->path ? plan->path : path_from_here(arena, change_latest_path(file));
    const char *files[] = {file->then ? revision_copy_of(arena, &comparison->revision, file->then)
                                      : NULL,
                           file->now ? path : NULL};
    if (!make_pair(arena, &comparison->pairs, path, files, pair, comparison->error))
        return false;
    pair->sides[OLD].arguments = old_arguments(comparison, path, &pair->sides[NEW].arguments);
    if (file->then && file->then != file->now)
        pair->names[OLD] = path_from_here(arena, file->then);
    pair->is_asked = plan->is_asked;
    pair->may_fail[OLD] = true;
    pair->may_fail[NEW] = arguments_target(&pair->sides[NEW].arguments).cpu || !plan->is_asked ||
                          !file->then || file->is_included ||
                          !(plan->is_named || (file->differs && plan->is_built));
    pair->must_not_break = plan->is_asked && plan->is_built && file->then;
    return true;
}

static bool add_file(ComparedFiles *comparison, const FileChange *file)
{
    FilePair pair;
    if (!pair_file(comparison, file, &pair))
        return false;
    comparison_plan(comparison, file)->pair =
        file_pairs_add(comparison->arena, &comparison->pairs, &pair);
    return true;
}

/* A .c file that another includes need not compile by itself. */
static bool is_compiled_alone(const FileChange *file, const FilePlan *plan)
{
    return change_is_unit(file) && (!file->is_included || (plan->is_built && plan->path));
}

static bool add_asked_files(ComparedFiles *comparison)
{
    bool headers_differ = comparison_follow_headers(comparison);
    for (size_t i = 0; i < comparison->changes.files.count; i++) {
        const FileChange *file = &comparison->changes.files.items[i];
        const FilePlan *plan = &comparison->plans[i];
        if (plan->is_asked && file->then && file->now && is_compiled_alone(file, plan) &&
            (file->differs || headers_differ || plan->is_named) && !add_file(comparison, file))
            return false;
    }
    return true;
}

static bool has_unmatched(const ComparedFiles *comparison, int side, const char *name)
{
    for (size_t i = 0; i < comparison->pairs.pairs.count; i++) {
        const UnmatchedFunctions *unmatched = &comparison->pairs.pairs.items[i]->unmatched[side];
        for (size_t k = 0; k < unmatched->count; k++)
            if (!name || strcmp(unmatched->items[k].name, name) == 0)
                return true;
    }
    return false;
}

/* New files and those that are gone come now too, since the search is all that they are for. */
static bool add_other_files(ComparedFiles *comparison)
{
    const FileChanges *changes = &comparison->changes;
    bool is_needed = has_unmatched(comparison, OLD, NULL) || has_unmatched(comparison, NEW, NULL);
    for (size_t i = 0; i < changes->files.count; i++)
        is_needed |= comparison->plans[i].is_asked && !comparison->plans[i].pair &&
                     changes->files.items[i].differs;
    for (size_t i = 0; is_needed && i < changes->files.count; i++) {
        const FileChange *file = &changes->files.items[i];
        const FilePlan *plan = &comparison->plans[i];
        if (file->differs && !plan->pair && is_compiled_alone(file, plan) &&
            !add_file(comparison, file))
            return false;
    }
    return true;
}

/* ---- Functions that are inlined everywhere ---- */

/* Those that one version of a file defines. Unless `takes_all`, the other must have them alone. */
static StringList list_functions(const ComparedFiles *comparison, const FilePair *pair, int side,
                                 bool takes_all)
{
    Arena *arena = comparison->arena;
    const CompileRequest *file = &pair->sides[side];
    StringList names = {0};
    SourceOptions options = {0};
    Error ignored;
    Source *source =
        file->path && build_source_options(arena, &file->arguments, comparison->request->compiler,
                                           &options, &ignored)
            ? source_parse(file->path, file->text.bytes, file->text.size, &options, &ignored)
            : NULL;
    for (size_t i = 0; source && i < source_function_count(source); i++) {
        const SourceFunction *function = source_function(source, i);
        if (!function->skipped && (takes_all || (has_unmatched(comparison, !side, function->name) &&
                                                 !has_unmatched(comparison, side, function->name))))
            LIST_PUSH(arena, &names, arena_string(arena, function->name));
    }
    source_close(source);
    return names;
}

/* `host` once more, with the addresses of `names` taken. A side with no names is left out. */
static FilePair *add_synthetic(ComparedFiles *comparison, const FilePair *host,
                               const StringList names[2], bool is_asked)
{
    FilePair pair = {.may_fail = {true, true}, .is_asked = is_asked, .is_synthetic = true};
    for (int side = OLD; side <= NEW; side++) {
        if (names[side].count == 0)
            continue;
        if (!host->sides[side].path)
            return NULL;
        Buffer text = {0};
        buffer_append(&text, host->sides[side].text.bytes, host->sides[side].text.size);
        buffer_put(&text, "\n\nvoid (*perfcast_kept[])(void) = {");
        for (size_t i = 0; i < names[side].count; i++)
            buffer_format(&text, "(void (*)(void))%s, ", names[side].items[i]);
        buffer_put(&text, "};\n");
        pair.sides[side] = host->sides[side];
        pair.sides[side].text =
            (Bytes){arena_copy(comparison->arena, text.bytes, text.size), text.size};
        pair.sides[side].is_unsaved = true;
        pair.names[side] = host->names[side];
        strings_append(comparison->arena, &pair.only, &names[side]);
        buffer_free(&text);
    }
    return file_pairs_add(comparison->arena, &comparison->pairs, &pair);
}

/* The first file that includes `header` and has compiled, or NULL. */
static const FilePair *find_includer(const ComparedFiles *comparison, const FileChange *header)
{
    const bool *includes = file_changes_includers(comparison->arena, &comparison->changes, header);
    for (size_t i = 0; i < comparison->changes.files.count; i++)
        if (includes[i] && comparison->plans[i].pair && comparison->plans[i].pair->is_compiled)
            return comparison->plans[i].pair;
    return NULL;
}

/* A header may need what its includer says before it. If that fails, it is tried by itself.
 * An included .c file may be built by itself too, with code that its includer leaves out. */
static bool compare_header(ComparedFiles *comparison, const FileChange *file)
{
    const FilePair *includer = find_includer(comparison, file);
    bool is_asked = comparison_plan(comparison, file)->is_asked;
    FilePair alone;
    StringList names[2];
    if (!pair_file(comparison, file, &alone))
        return false;
    for (int side = OLD; side <= NEW; side++) {
        if (includer)
            alone.sides[side].arguments = includer->sides[side].arguments;
        names[side] = list_functions(comparison, &alone, side, true);
    }
    is_asked |= includer && includer->is_asked;
    const FilePair *hosts[] = {includer, &alone}, *tried = NULL;
    bool has_functions = names[OLD].count + names[NEW].count > 0;
    for (size_t i = 0; has_functions && i < COUNT_OF(hosts) && !(tried && tried->is_compiled);
         i++) {
        tried = hosts[i] ? add_synthetic(comparison, hosts[i], names, is_asked) : NULL;
        file_pairs_compare(&comparison->pairs);
    }
    if (is_asked && !includer && file->then && file->now && !(tried && tried->is_compiled)) {
        comparison_skip(comparison, alone.names[NEW],
                        "it has changed, but no file that was compiled is seen to include it");
        comparison->diff->uncompared += has_functions;
    }
    if (includer && tried && !tried->is_compiled && alone.must_not_break && file->now) {
        alone.is_covered = true;
        file_pairs_add(comparison->arena, &comparison->pairs, &alone);
    }
    return true;
}

static bool compare_inlined(ComparedFiles *comparison)
{
    const FileChanges *changes = &comparison->changes;
    bool has_any = has_unmatched(comparison, OLD, NULL) || has_unmatched(comparison, NEW, NULL),
         ok = true;
    for (size_t i = 0; ok && i < changes->files.count; i++) {
        const FileChange *file = &changes->files.items[i];
        const FilePlan *plan = &comparison->plans[i];
        if (file->differs && !is_compiled_alone(file, plan) &&
            (plan->is_asked || has_any || find_includer(comparison, file)))
            ok = compare_header(comparison, file);
    }
    for (size_t i = 0; ok && i < changes->files.count; i++) {
        const FilePair *pair = comparison->plans[i].pair;
        if (!pair || !pair->is_compiled || !changes->files.items[i].differs)
            continue;
        for (int side = OLD; side <= NEW; side++) {
            StringList names[2] = {0};
            if (has_unmatched(comparison, !side, NULL))
                names[side] = list_functions(comparison, pair, side, false);
            if (names[side].count > 0)
                add_synthetic(comparison, pair, names, pair->is_asked);
        }
    }
    return ok;
}

/* ---- The saved run ---- */

static bool any_included_differs(const FileChanges *changes)
{
    for (size_t i = 0; i < changes->files.count; i++)
        if (changes->files.items[i].differs && changes->files.items[i].is_included)
            return true;
    return false;
}

/* The run is of a whole program, so all its files count, whichever were asked for. After those
 * come the new files that the build compiles, since code may have moved there. */
static bool list_carried_units(ComparedFiles *comparison, bool are_new, CarryUnits *units)
{
    const CarriedRun *run = comparison->request->run;
    const FileChanges *changes = &comparison->changes;
    bool all_may_differ = any_included_differs(changes);
    for (size_t i = 0; i < changes->files.count; i++) {
        const FileChange *file = &changes->files.items[i];
        const char *ran = carried_run_has_unit(run, file->then)  ? file->then
                          : carried_run_has_unit(run, file->now) ? file->now
                                                                 : NULL;
        bool is_wanted =
            are_new ? !ran && !file->then && comparison->plans[i].is_built && !file->is_included
                    : ran && (file->differs || all_may_differ);
        FilePair pair;
        if (is_wanted && !pair_file(comparison, file, &pair))
            return false;
        if (is_wanted && !carried_run_add_unit(comparison->arena, run, ran, pair.sides, units))
            LIST_PUSH(comparison->arena, units, (CarryUnit){.sides[NEW] = pair.sides[NEW]});
    }
    return true;
}

static bool carry_saved_run(ComparedFiles *comparison)
{
    const CompareRequest *request = comparison->request;
    Arena *arena = comparison->arena;
    CarryUnits units = {0};
    if (!list_carried_units(comparison, false, &units) ||
        (units.count > 0 && !list_carried_units(comparison, true, &units)))
        return false;
    CarriedDiff *carried = carried_run_compare(arena, request->run, &units,
                                               request->assumptions.cpu, request->threads);
    for (size_t i = 0; carried && i < carried->functions.count; i++) {
        CarriedFunction *function = &carried->functions.items[i];
        if (*function->file == '/')
            function->file = path_from_here(
                arena, revision_original(arena, &comparison->revision, function->file));
    }
    comparison->diff->carried = carried;
    return true;
}

bool project_compare_revision(Arena *arena, const CompareRequest *request, const char *name,
                              const StringList *paths, Diff *diff, Error *error)
{
    ComparedFiles comparison = {arena, request, .diff = diff, .error = error};
    *diff = empty_diff(request);
    if (!revision_export(arena, name, request->compiler->folder, &comparison.revision, error))
        return false;
    comparison.changes = file_changes_find(arena, &comparison.revision);
    comparison.plans = ARENA_NEW(arena, FilePlan, comparison.changes.files.count);
    comparison.pairs =
        (FilePairs){request, &comparison.revision, &comparison.changes, {request->compiler}};
    bool (*const passes[])(ComparedFiles *) = {add_asked_files, add_other_files, compare_inlined};
    bool ok = comparison_choose_files(&comparison, paths);
    for (size_t i = 0; ok && i < COUNT_OF(passes); i++) {
        ok = passes[i](&comparison);
        file_pairs_compare(&comparison.pairs);
    }
    return file_pairs_finish(arena, &comparison.pairs, diff, ok ? error : &(Error){0}) && ok &&
           carry_saved_run(&comparison);
}
