/* Where a file has been compiled, its machine code decides. Elsewhere the run is trusted only if
 * nothing that can be seen has changed: the function, those that it inlined, all around them in the
 * file, the dates of the headers and of the build's commands, and the options that the program's
 * debug information names. */
#include "project/saved_run/saved_run.h"

#include "base/hash.h"
#include "base/progress.h"
#include "base/text.h"
#include "project/project_dir.h"
#include "project/saved_run/run_code.h"
#include "records/json.h"
#include "records/result_read.h"

#include <ctype.h>
#include <libgen.h>
#include <math.h>
#include <string.h>

enum { LARGEST_RUN = 256 << 20 };

struct SavedFunction {
    size_t number;
    const char *file;
    FunctionCode code; /* with its units as they are found now, or "" */
    Measured by_source, by_code;
    SavedFindings carried, observed;
    bool has_figures, has_facts;
    uint64_t saved; /* the run's modification_time */
};

struct SavedRun {
    LIST(SavedFunction) functions;
    Map places, idle; /* by version_key */
    Map files, units;
    uint64_t digest, saved;
    const CarriedRun *carried;
};

static bool read_run(Arena *arena, const char *path, Bytes *text, Result *run, Error *error)
{
    return text_read(arena, path, LARGEST_RUN, TEXT_UTF8, text, error) &&
           result_read(arena, path, text->bytes, run, error) &&
           (run->total || error_at(error, path, 0, "not a run of `measure`"));
}

bool saved_run_read(Arena *arena, const char *path, Result *run, Error *error)
{
    return read_run(arena, path, &(Bytes){0}, run, error);
}

/* ---- Writing ---- */

/* What makes `run` unfit, and not `saved`; or NULL. A program that always has threads, or always
 * exits with 1, thus replaces its last run, but not with one that crashed or exited with 2. */
static const Warning *find_new_flaw(const Result *saved, const Result *run)
{
    if ((saved->partial || warnings_find(&saved->warnings, WARNING_CRASH)) &&
        !warnings_cut_short(&run->warnings))
        return NULL;
    for (size_t i = 0; i < run->warnings.count; i++) {
        WarningKind kind = run->warnings.items[i].kind;
        if ((warning_is_unfit(kind) && !warnings_find(&saved->warnings, kind)) ||
            (kind == WARNING_EXIT_STATUS && run->total->exit_status != saved->total->exit_status))
            return &run->warnings.items[i];
    }
    return NULL;
}

static const Warning *find_reason_to_keep(const char *path, const Result *run)
{
    Arena scratch = {0};
    Bytes text;
    Result saved;
    bool is_read = warnings_unfit(&run->warnings) && file_is_regular(path) &&
                   read_run(&scratch, path, &text, &saved, &(Error){0});
    const Warning *flaw = is_read ? find_new_flaw(&saved, run) : NULL;
    arena_free(&scratch);
    return flaw;
}

bool saved_run_write(Arena *arena, const char *project_dir, const Result *run, Error *error)
{
    Result saved = *run;
    saved.functions.items = ARENA_NEW(arena, FunctionResult, run->functions.count);
    for (size_t i = 0; i < run->functions.count; i++)
        saved.functions.items[i] = run->functions.items[i];
    json_t *code = run_code_note(arena, &saved), *root = result_to_json(&saved);
    json_object_set_new(root, "code", code);
    Buffer text = {0};
    result_put_json(&text, root);
    const char *path = arena_format(arena, "%s/" PROJECT_DIR_MEASUREMENT, project_dir);
    const Warning *flaw = find_reason_to_keep(path, run);
    path = flaw ? arena_format(arena, "%s/" PROJECT_DIR_UNFIT, project_dir) : path;
    bool ok = folder_create(project_dir, error) && file_write(path, text.bytes, text.size, error);
    if (ok && !flaw)
        carried_run_keep_texts(arena, &saved, hash_bytes(HASH_START, text.bytes, text.size));
    buffer_free(&text);
    if (ok && flaw)
        progress_note("perfcast: this run is unfit (%s), so the saved run stays; this one is in %s",
                      warning_key(flaw->kind), path);
    else if (ok)
        progress_note("perfcast: saved %s", path);
    return ok;
}

/* ---- Opening ---- */

static uint64_t version_key(const char *file, uint64_t hash)
{
    return hash_bytes(hash, file, strlen(file));
}

/* Where a file of the run is now, or NULL. The project may have moved or been copied, so a path
 * outside `root` stands for the longest end of it that is there. */
static const char *find_again(Arena *arena, const char *root, const char *path)
{
    const char *whole = file_resolve(arena, path);
    size_t size = strcmp(root, "/") == 0 ? 0 : strlen(root);
    if (whole && strncmp(whole, root, size) == 0 && whole[size] == '/')
        return whole;
    for (const char *end = path; end && *end; end = strchr(end + 1, '/')) {
        const char *moved = arena_format(arena, "%s/%s", root, end);
        if (file_is_regular(moved))
            return file_resolve(arena, moved);
    }
    return whole;
}

static void add_function(Arena *arena, SavedRun *saved, const char *root, const Result *run,
                         const FunctionResult *ran, FunctionCode code)
{
    bool has_figures = !result_is_undersampled(ran) && !ran->is_blurred;
    const char *file =
        ran->hash && (has_figures || run->has_facts) ? find_again(arena, root, ran->file) : NULL;
    if (!file)
        return;
    for (size_t i = 0; i < code.copies.count; i++) {
        const char *unit = find_again(arena, root, code.copies.items[i].unit.file);
        code.copies.items[i].unit.file = unit ? unit : "";
        if (unit)
            map_slot(arena, &saved->units, unit, strlen(unit), 0);
    }
    Measured figures = {ran->origin, arena_string(arena, run->cpu), ran->shares,
                        fmin(result_weight(run, ran->cycles, ran->kernel_cycles), 1),
                        warnings_unfit(&run->warnings) != NULL};
    SavedFindings findings = {.limit = ran->limit ? arena_string(arena, ran->limit) : NULL,
                              EVIDENCE_CARRIED};
    for (size_t i = 0; i < ran->findings.count; i++)
        LIST_PUSH(arena, &findings.findings, finding_copy(arena, &ran->findings.items[i]));
    SavedFunction function = {saved->functions.count,
                              file,
                              code,
                              figures,
                              figures,
                              findings,
                              findings,
                              has_figures,
                              run->has_facts,
                              saved->saved};
    function.by_code.is_checked = true;
    function.observed.evidence = EVIDENCE_OBSERVED;
    uint64_t key = version_key(file, ran->hash);
    map_slot(arena, &saved->places, &key, sizeof key, function.number);
    map_slot(arena, &saved->files, file, strlen(file), 0);
    LIST_PUSH(arena, &saved->functions, function);
}

static void add_idle(Arena *arena, SavedRun *saved, const char *root, const IdleCode *code)
{
    const char *file = find_again(arena, root, code->path);
    for (size_t i = 0; file && i < code->idle.count; i++)
        map_slot(arena, &saved->idle, &(uint64_t){version_key(file, code->idle.items[i])},
                 sizeof(uint64_t), 0);
}

static const SavedRun *index_run(Arena *arena, const char *path, Bytes text, const Result *run)
{
    json_t *json = json_loadb(text.bytes, text.size, 0, NULL);
    const FunctionCode *code = run_code_read(arena, json_object_get(json, "code"), run);
    IdleCodeList idle = run_code_read_idle(arena, json_object_get(json, "code"));
    const char *root = dirname(dirname(arena_string(arena, path)));
    SavedRun *saved = ARENA_NEW(arena, SavedRun, 1);
    saved->saved = modification_time(path);
    saved->digest = hash_bytes(HASH_START, text.bytes, text.size);
    saved->carried =
        carried_run_index(arena, run, json_object_get(json, "code"), root, saved->digest);
    json_decref(json);
    if (!code)
        return NULL;
    for (size_t i = 0; i < run->functions.count; i++)
        add_function(arena, saved, root, run, &run->functions.items[i], code[i]);
    /* A run that saw only a part of the program says nothing of the rest. */
    for (size_t i = 0;
         run->has_facts && !run->inside && !warnings_cut_short(&run->warnings) && i < idle.count;
         i++)
        add_idle(arena, saved, root, &idle.items[i]);
    return saved;
}

const SavedRun *saved_run_open(Arena *arena, const char *project_dir, StringList *warnings)
{
    const char *path =
        project_dir ? arena_format(arena, "%s/" PROJECT_DIR_MEASUREMENT, project_dir) : NULL;
    if (!path || !file_is_regular(path))
        return NULL;
    Arena scratch = {0};
    Bytes text;
    Result run;
    Error error;
    bool is_read = read_run(&scratch, path, &text, &run, &error);
    const SavedRun *saved = is_read ? index_run(arena, path, text, &run) : NULL;
    const Warning *flaw = saved ? warnings_unfit(&run.warnings) : NULL;
    if (is_read && !saved)
        error_at(&error, path, 0,
                 "it does not say which machine code ran, so it is not shown beside forecasts");
    if (!saved)
        LIST_PUSH(arena, warnings,
                  arena_format(arena, "%s; `measure --save` replaces it", error_line(&error).text));
    if (flaw)
        LIST_PUSH(arena, warnings,
                  arena_format(arena, "the saved run is in doubt: %s", flaw->message));
    if (saved)
        arena_adopt(arena, &scratch);
    arena_free(&scratch);
    return saved;
}

const SavedFunction *saved_run_find(const SavedRun *run, const char *file, uint64_t hash)
{
    uint64_t key = version_key(file ? file : "", hash);
    size_t place;
    return run && map_find(&run->places, &key, sizeof key, &place) ? &run->functions.items[place]
                                                                   : NULL;
}

const SavedFindings *saved_run_find_idle(const SavedRun *run, const char *file, uint64_t hash)
{
    static const SavedFindings none = {.evidence = EVIDENCE_CARRIED, .is_idle = true};
    uint64_t key = version_key(file ? file : "", hash);
    return run && map_find(&run->idle, &key, sizeof key, NULL) ? &none : NULL;
}

bool saved_run_has_file(const SavedRun *run, const char *file)
{
    return run && file && map_find(&run->files, file, strlen(file), NULL);
}

bool saved_run_has_unit(const SavedRun *run, const char *file)
{
    return run && file && map_find(&run->units, file, strlen(file), NULL);
}

const Findings *saved_run_all_findings(Arena *arena, const SavedRun *run)
{
    Findings *all = ARENA_NEW(arena, Findings, 1);
    for (size_t i = 0; i < run->functions.count; i++) {
        const Findings *own = &run->functions.items[i].observed.findings;
        for (size_t j = 0; j < own->count; j++)
            LIST_PUSH(arena, all, own->items[j]);
    }
    findings_sort(all);
    return all;
}

const CarriedRun *saved_run_carried(const SavedRun *run)
{
    return run ? run->carried : NULL;
}

size_t saved_function_number(const SavedFunction *function)
{
    return function->number;
}

uint64_t saved_run_digest(const SavedRun *run)
{
    return run->digest;
}

const char *saved_function_producer(const SavedFunction *function)
{
    return function->code.copies.count > 0 ? function->code.copies.items[0].unit.producer : "";
}

/* ---- By machine code ---- */

Bytes saved_run_check_code(Arena *arena, const SavedRun *run, const char *unit,
                           const Object *object)
{
    Arena scratch = {0};
    CodeCopies now = code_copies_list(&scratch, &object->image, object->debug);
    char *checks = arena_alloc(arena, run->functions.count + 1, 1);
    for (size_t i = 0; i < run->functions.count; i++) {
        const CodeCopies *then = &run->functions.items[i].code.copies;
        for (size_t k = 0; checks[i] != CODE_DIFFERS && k < then->count; k++)
            if (strcmp(then->items[k].unit.file, unit) == 0)
                checks[i] = code_copies_have(&now, &then->items[k]) ? CODE_SAME : CODE_DIFFERS;
    }
    arena_free(&scratch);
    return (Bytes){checks, run->functions.count};
}

/* ---- By source ---- */

static bool is_in_name(char letter)
{
    return isalnum((unsigned char)letter) || letter == '_';
}

/* Autoconf's builds all define HAVE_CONFIG_H, and would not compile without. */
static bool names_a_macro(Bytes text, const StringList *macros)
{
    const char *end = text.bytes + text.size;
    for (size_t i = 0; i < macros->count; i++) {
        const char *name = macros->items[i] + strlen("-D");
        size_t size = strcspn(name, "=(");
        if (size == 0 || strcmp(name, "HAVE_CONFIG_H") == 0)
            continue;
        for (const char *at = text.bytes; (at = memmem(at, (size_t)(end - at), name, size));
             at += size)
            if ((at == text.bytes || !is_in_name(at[-1])) && !is_in_name(at[size]))
                return true;
    }
    return false;
}

SourceState source_state_read(const Source *source, Bytes text, const Build *build,
                              const BuildCommand *command)
{
    const StringList *macros = &build->own.of[ARGUMENT_MACRO];
    const Stamps *headers = source_headers(source);
    SourceState state = {source, &command->arguments,
                         .uses_given_macro = names_a_macro(text, macros),
                         .digest = source_context_hash(source)};
    state.database = build->database ? modification_time(database_path(build->database)) : 0;
    Arena scratch = {0};
    for (size_t i = 0; i < headers->list.count; i++) {
        const char *path = headers->list.items[i].path;
        uint64_t changed = modification_time(path);
        state.newest_header = changed > state.newest_header ? changed : state.newest_header;
        state.digest = hash_bytes(state.digest, &changed, sizeof changed);
        if (!state.uses_given_macro && macros->count > 0 && file_is_regular(path) &&
            file_read(&scratch, path, LARGEST_SOURCE, &text, &(Error){0}))
            state.uses_given_macro = names_a_macro(text, macros);
        arena_reset(&scratch);
    }
    arena_free(&scratch);
    return state;
}

static bool has_word(const char *text, const char *word)
{
    size_t size = strlen(word);
    for (const char *at = text; size > 0 && (at = strstr(at, word)); at += size)
        if (at > text && at[-1] == ' ' && (at[size] == ' ' || !at[size]))
            return true;
    return false;
}

static bool has_level(const char *producer, const char *level)
{
    const char *built = "0";
    for (const char *at = producer; (at = strstr(at, " -O"));)
        built = at += strlen(" -O");
    built = *built && *built != ' ' ? built : "1";
    level = *level ? level : "1";
    return strlen(level) == strcspn(built, " ") && strncmp(built, level, strlen(level)) == 0;
}

/* GCC lists its options there, with "native" spelled out. Clang does only when it is asked to. */
static bool has_options(const char *producer, const CompileArguments *arguments)
{
    const StringList *flags = &arguments->of[ARGUMENT_FLAG];
    bool has_all = strstr(producer, " -") && has_level(producer, arguments->level);
    for (size_t i = 0; has_all && i < flags->count; i++)
        if (strcmp(flags->items[i], "-march=native") == 0)
            has_all = !has_word(producer, "-march=x86-64");
        else if (text_matches(flags->items[i], "-f* -m*"))
            has_all = has_word(producer, flags->items[i]);
    return has_all;
}

static bool has_function(const Source *source, uint64_t hash)
{
    for (size_t i = 0; i < source_function_count(source); i++)
        if (source_function(source, i)->hash == hash)
            return true;
    return false;
}

/* Some tools write a build's commands after its program, so those need only be older than the run.
 * A header's function also depends on the file that compiled it. */
static bool source_is_as_built(const SavedFunction *function, const SourceState *state)
{
    const FunctionCode *code = &function->code;
    bool holds = code->copies.count > 0 &&
                 code->context_hash == source_context_hash(state->source) &&
                 state->newest_header <= code->built && state->database <= function->saved &&
                 !state->uses_given_macro;
    for (size_t i = 0; holds && i < code->inlined.count; i++)
        holds = has_function(state->source, code->inlined.items[i]);
    for (size_t i = 0; holds && i < code->copies.count; i++) {
        const CompileUnit *unit = &code->copies.items[i].unit;
        holds = has_options(unit->producer, state->arguments) &&
                (strcmp(unit->file, function->file) == 0 ||
                 modification_time(unit->file) <= code->built);
    }
    return holds;
}

static bool is_as_it_ran(const SavedFunction *function, CodeCheck check, const SourceState *state)
{
    return check == CODE_UNKNOWN ? source_is_as_built(function, state) : check == CODE_SAME;
}

const Measured *saved_function_figures(const SavedFunction *function, CodeCheck check,
                                       const SourceState *state)
{
    if (!function->has_figures || !is_as_it_ran(function, check, state))
        return NULL;
    return check == CODE_SAME ? &function->by_code : &function->by_source;
}

bool saved_function_has_figures(const SavedFunction *function)
{
    return function->has_figures;
}

const SavedFindings *saved_function_findings(const SavedFunction *function, CodeCheck check,
                                             const SourceState *state)
{
    if (!function->has_facts || !is_as_it_ran(function, check, state))
        return NULL;
    return check == CODE_SAME ? &function->observed : &function->carried;
}
