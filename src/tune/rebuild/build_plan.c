/* The commands are read in the order in which they ran, so a file stands for whatever last wrote
 * it. */
#include "tune/rebuild/build_plan.h"

#include "base/text.h"
#include "toolchain/command_line.h"
#include "tune/compiler_calls.h"
#include "tune/workspace/paths.h"

#include <string.h>

typedef struct {
    Arena *arena;
    const StartedPrograms *programs;
    const StringList *artifacts;
    const char *level;
    BuildPlan *plan;
    Map objects, archives; /* by path */
} PlanReader;

/* One call of the compiler, less its output and what only writes dependencies or strips. */
typedef struct {
    size_t index; /* among the programs */
    PlannedCall call;
    const char *output;
    bool only_compiles, makes_no_code;
} DriverCall;

static const char *locate(const PlanReader *reader, const char *folder, const char *name)
{
    const char *path = command_line_path(reader->arena, folder, name);
    const char *located = path_locate(reader->arena, path, true);
    return located ? located : path;
}

static DriverCall read_call(const PlanReader *reader, size_t index)
{
    const StartedProgram *program = &reader->programs->items[index];
    DriverCall driver = {index, {program->folder}};
    StringList words = compiler_call_arguments(reader->arena, program, &driver.call.compiler);
    PlannedWords *kept = &driver.call.words;
    size_t level = SIZE_MAX;
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i];
        const char *value =
            compiler_option_takes_value(word) && i + 1 < words.count ? words.items[++i] : NULL;
        driver.only_compiles |= strcmp(word, "-c") == 0;
        driver.makes_no_code |= text_matches(word, "-[ESM] -MM -fsyntax-only");
        if (strncmp(word, "-o", 2) == 0)
            driver.output = value ? value : word + 2;
        if (compiler_word_matches(word, "-[cs] -o* -M* -Wp,-M* -Wl,--dependency-file*"))
            continue;
        level = strncmp(word, "-O", 2) == 0 ? kept->count : level;
        LIST_PUSH(reader->arena, kept, (PlannedWord){.text = word});
        if (value)
            LIST_PUSH(reader->arena, kept, (PlannedWord){.text = value});
    }
    if (level != SIZE_MAX && strcmp(kept->items[level].text, reader->level) == 0)
        kept->items[level].kind = PLANNED_FLAGS;
    return driver;
}

static bool is_operand(const PlannedWords *words, size_t index)
{
    return *words->items[index].text != '-' &&
           (index == 0 || !compiler_option_takes_value(words->items[index - 1].text));
}

/* The driver works them out from the output's name, and hands them to the compiler proper. */
static StringList find_aux_names(const PlanReader *reader, const DriverCall *driver,
                                 const char *source)
{
    StringList names = {0};
    for (size_t i = driver->index + 1; i < reader->programs->count && names.count == 0; i++) {
        const StartedProgram *program = &reader->programs->items[i];
        const StringList *words = &program->words;
        if (words->count == 0 || !text_matches(file_name(words->items[0]), "cc1 cc1plus") ||
            strcmp(program->folder, driver->call.folder) != 0 || !strings_contain(words, source))
            continue;
        if (!strings_contain(words, "-dumpbase-ext"))
            break;
        LIST_PUSH(reader->arena, &names, "-dumpdir");
        LIST_PUSH(reader->arena, &names, "");
        for (size_t j = 0; j + 1 < words->count; j++)
            if (text_matches(words->items[j], "-dumpdir -dumpbase -dumpbase-ext"))
                strings_append(reader->arena, &names, &(StringList){words->items + j, 2});
    }
    return names;
}

/* Adds a compile of the call's word `source` alone, and returns its index. */
static size_t add_compile(PlanReader *reader, const DriverCall *driver, size_t source)
{
    const PlannedWords *words = &driver->call.words;
    const char *name = words->items[source].text;
    PlannedCompile compile = {{driver->call.folder, driver->call.compiler},
                              locate(reader, driver->call.folder, name),
                              find_aux_names(reader, driver, name)};
    for (size_t i = 0; i < words->count; i++)
        if (i == source ||
            !(is_operand(words, i) || compiler_word_matches(words->items[i].text, "-[lL]?* -Wl,*")))
            LIST_PUSH(reader->arena, &compile.call.words, words->items[i]);
    LIST_PUSH(reader->arena, &reader->plan->compiles, compile);
    return reader->plan->compiles.count - 1;
}

static bool is_source(const PlannedWords *words, size_t index)
{
    return is_operand(words, index) && compiler_word_matches(words->items[index].text, C_SOURCES);
}

static void read_compile(PlanReader *reader, const DriverCall *driver)
{
    Arena *arena = reader->arena;
    for (size_t i = 0; i < driver->call.words.count; i++) {
        if (!is_source(&driver->call.words, i))
            continue;
        const char *name = file_name(driver->call.words.items[i].text);
        const char *path = locate(
            reader, driver->call.folder,
            driver->output ? driver->output
                           : arena_format(arena, "%.*s.o", (int)(strrchr(name, '.') - name), name));
        size_t compile = add_compile(reader, driver, i);
        *map_slot(arena, &reader->objects, path, strlen(path), 0) = compile;
    }
}

/* An object or an archive of the build's, or else the file as it is. */
static PlannedWord read_input(const PlanReader *reader, const char *folder, const char *name)
{
    PlannedWord word = {.text = locate(reader, folder, name)};
    if (map_find(&reader->objects, word.text, strlen(word.text), &word.index))
        word.kind = PLANNED_OBJECT;
    else if (map_find(&reader->archives, word.text, strlen(word.text), &word.index))
        word.kind = PLANNED_ARCHIVE;
    else if (!text_matches(file_name(name), "*.o *.a"))
        word.text = name; /* a shared library may be known by the name that it was given */
    return word;
}

static PlannedWord read_library(const PlanReader *reader, PlannedWord option)
{
    const char *name = arena_format(reader->arena, "lib%s.a", option.text + strlen("-l"));
    for (size_t i = 0; i < reader->plan->archives.count; i++)
        if (strcmp(file_name(reader->plan->archives.items[i].path), name) == 0)
            return (PlannedWord){PLANNED_ARCHIVE, option.text, i};
    return option;
}

static void read_link(PlanReader *reader, const DriverCall *driver)
{
    const char *folder = driver->call.folder;
    const char *path = locate(reader, folder, driver->output ? driver->output : "a.out");
    size_t artifact = 0;
    while (artifact < reader->artifacts->count &&
           strcmp(reader->artifacts->items[artifact], path) != 0)
        artifact++;
    if (artifact == reader->artifacts->count)
        return;
    const PlannedWords *words = &driver->call.words;
    PlannedCall link = {folder, driver->call.compiler};
    for (size_t i = 0; i < words->count; i++) {
        PlannedWord word = words->items[i];
        if (is_source(words, i))
            word = (PlannedWord){PLANNED_OBJECT, word.text, add_compile(reader, driver, i)};
        else if (is_operand(words, i))
            word = read_input(reader, folder, word.text);
        else if (text_matches(word.text, "-l?*"))
            word = read_library(reader, word);
        LIST_PUSH(reader->arena, &link.words, word);
    }
    reader->plan->links.items[artifact] = link;
}

static void read_archive(PlanReader *reader, const StartedProgram *program)
{
    const StringList *words = &program->words;
    size_t at = 1;
    while (at < words->count && !file_has_suffix(words->items[at], ".a"))
        at++;
    if (at == words->count || !strpbrk(words->items[at - 1], "rq"))
        return;
    BuildPlan *plan = reader->plan;
    const char *path = locate(reader, program->folder, words->items[at]);
    size_t index =
        *map_slot(reader->arena, &reader->archives, path, strlen(path), plan->archives.count);
    if (index >= plan->archives.count)
        LIST_PUSH(reader->arena, &plan->archives, (PlannedArchive){path});
    PlannedWords *members = &plan->archives.items[index].members;
    for (size_t i = at + 1; i < words->count; i++) {
        PlannedWord member = read_input(reader, program->folder, words->items[i]);
        size_t same = 0;
        while (same < members->count && strcmp(members->items[same].text, member.text) != 0)
            same++;
        if (same < members->count)
            members->items[same] = member;
        else
            LIST_PUSH(reader->arena, members, member);
    }
}

/* ---- What the artifacts need ---- */

static void mark_used(BuildPlan *plan, const PlannedWords *words)
{
    for (const PlannedWord *word = words->items; word < words->items + words->count; word++)
        if (word->kind == PLANNED_OBJECT) {
            plan->compiles.items[word->index].is_used = true;
        } else if (word->kind == PLANNED_ARCHIVE && !plan->archives.items[word->index].is_used) {
            plan->archives.items[word->index].is_used = true;
            mark_used(plan, &plan->archives.items[word->index].members);
        }
}

bool build_plan_read(Arena *arena, const StartedPrograms *programs, const StringList *artifacts,
                     const char *level, BuildPlan *plan, Error *error)
{
    *plan =
        (BuildPlan){.links = {ARENA_NEW(arena, PlannedCall, artifacts->count), artifacts->count}};
    PlanReader reader = {arena, programs, artifacts, level, plan};
    for (size_t i = 0; i < programs->count; i++) {
        const StringList *words = &programs->items[i].words;
        if (words->count > 0 && text_matches(file_name(words->items[0]), "ar *-ar *-ar-[0-9]*")) {
            read_archive(&reader, &programs->items[i]);
            continue;
        }
        DriverCall driver = read_call(&reader, i);
        if (driver.call.words.count > 0 && !driver.makes_no_code)
            (driver.only_compiles ? read_compile : read_link)(&reader, &driver);
    }
    for (size_t i = 0; i < artifacts->count; i++) {
        if (!plan->links.items[i].compiler)
            return error_set(error, "no compiler was seen to link %s",
                             path_shown(arena, artifacts->items[i]));
        mark_used(plan, &plan->links.items[i].words);
    }
    return true;
}
