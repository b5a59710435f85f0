#include "project/advise/program.h"

#include "base/files/file.h"
#include "base/parallel.h"
#include "base/progress.h"
#include "base/text.h"
#include "binary/image.h"
#include "project/build_review.h"
#include "project/inputs.h"
#include "toolchain/command_line.h"
#include "toolchain/preprocessed.h"

#include <stdatomic.h>
#include <string.h>
#include <sys/stat.h>

static void add_unit(Arena *arena, const char *path, const CompileArguments *arguments,
                     Program *program)
{
    /* Or the compiler would take the name for an option, or for a response file. */
    ProgramUnit unit = {strchr("-@", *path) ? arena_format(arena, "./%s", path) : path, *arguments};
    strings_append(arena, &unit.choices, &arguments->of[ARGUMENT_FLAG]);
    strings_append(arena, &unit.choices, &arguments->refused);
    strings_append(arena, &unit.choices, &arguments->left_out);
    LIST_PUSH(arena, &program->units, unit);
    struct stat status;
    program->bytes += stat(path, &status) == 0 ? (double)status.st_size : 0;
}

bool program_open(Arena *arena, const Build *build, const StringList *paths, Program *program,
                  Error *error)
{
    StringList listed = build_sources(arena, build, paths);
    InputList inputs = {0};
    BuildReview review = {program->compiler};
    BuildCommand command = {0};
    if (!inputs_find(arena, &listed, &inputs, error))
        return false;
    for (const Input *input = inputs.items; input < inputs.items + inputs.count; input++) {
        if (input->problem)
            return error_at(error, input->path, 0, "%s", input->problem);
        if (file_has_suffix(input->path, ".h"))
            continue;
        if (paths->count > 0 && !file_has_suffix(input->path, ".c"))
            return error_at(error, input_name(input->path), 0, "not a .c file");
        if (!build_command(arena, build, input->path, &command, error))
            return false;
        build_review(arena, &review, input->path, &command);
        if (program->verbose)
            build_show(build, input->path, &command);
        if (!arguments_target(&command.arguments).cpu)
            add_unit(arena, input->path, &command.arguments, program);
    }
    build_review_warn(arena, &review, &program->warnings);
    return program->units.count > 0 || (arguments_check_target(&command.arguments, error) &&
                                        error_set(error, "there are only headers, and no .c file"));
}

typedef struct {
    const Program *program;
    const StringList *flags; /* or NULL, to preprocess */
    atomic_bool failed, may_fuse;
    Error *error;
} Compilation;

static const char *run(Arena *arena, const Program *program, const StringList *words,
                       const char *output, Error *error)
{
    if (program->verbose)
        progress_note("%s %s", command_line_join(arena, &program->compiler->command),
                      command_line_join(arena, words));
    return compiler_run(arena, program->compiler, words, output, error);
}

/* As in target("avx2"), in an attribute or a pragma. */
static bool names_a_target(const char *text)
{
    for (const char *at = text; (at = strstr(at, "target"));) {
        at += strlen("target");
        at += strncmp(at, "_clones", strlen("_clones")) == 0 ? strlen("_clones") : 0;
        if (at[strspn(at, "_( \t\n")] == '"' && strspn(at, "_( \t\n") > 0)
            return true;
    }
    return false;
}

static bool check_preprocessed(Arena *arena, Compilation *compilation, const StringList *words,
                               size_t item, Error *error)
{
    Bytes text;
    if (!preprocessed_read(arena, compilation->program->compiler, words, item, &text, error))
        return false;
    if (strstr(text.bytes, "#define __FMA") || strstr(text.bytes, "#define __AVX512F__") ||
        names_a_target(text.bytes))
        compilation->may_fuse = true;
    return true;
}

static void compile_unit(void *context, size_t item, int worker)
{
    (void)worker;
    Compilation *compilation = context;
    const Program *program = compilation->program;
    const ProgramUnit *unit = &program->units.items[item];
    if (compilation->failed)
        return;
    if (compilation->flags)
        progress_status("build %d: file %zu of %zu", program->builds, item + 1,
                        program->units.count);
    Arena arena = {0};
    CompileArguments own = unit->arguments;
    own.level = NULL;
    StringList words = arguments_list(&arena, &own);
    strings_append(&arena, &words,
                   compilation->flags ? compilation->flags
                                      : &(StringList){(const char *[]){"-O2"}, 1});
    const char *rest[] = {"-g1", "-w", "-c", "-x", "c", unit->path};
    strings_append(&arena, &words, &(StringList){rest, COUNT_OF(rest)});
    Error error;
    bool ok = compilation->flags ? run(&arena, program, &words, arena_format(&arena, "%zu.o", item),
                                       &error) != NULL
                                 : check_preprocessed(&arena, compilation, &words, item, &error);
    if (!ok && !atomic_exchange(&compilation->failed, true)) {
        *compilation->error = error;
        if (!strstr(error.message, unit->path))
            error_place(compilation->error, unit->path, 0);
        arguments_hint(&own, compilation->error);
    }
    arena_free(&arena);
}

static const char *object_path(Arena *arena, const Program *program, size_t unit)
{
    return arena_format(arena, "%s/%zu.o", program->compiler->folder, unit);
}

/* Data that no file defines cannot be reached from position-independent code, hence the second try.
 */
static const char *link_units(Arena *arena, const Program *program, const StringList *flags,
                              Error *error)
{
    StringList words = {0};
    strings_append(arena, &words, flags);
    for (size_t i = 0; i < program->units.count; i++)
        LIST_PUSH(arena, &words, object_path(arena, program, i));
    const char *rest[] = {"-g1", "-w", "-lm", "-Wl,--unresolved-symbols=ignore-all",
                          "-Wl,--allow-multiple-definition"};
    strings_append(arena, &words, &(StringList){rest, COUNT_OF(rest)});
    if (program->exports)
        LIST_PUSH(arena, &words, "-rdynamic");
    const char *name = arena_format(arena, "program-%d", program->builds);
    const char *executable = run(arena, program, &words, name, error);
    LIST_PUSH(arena, &words, "-no-pie");
    return executable ? executable : run(arena, program, &words, name, error);
}

/* Whether the ELF file at `path` defines a function that matches `pattern`. */
static bool defines(const char *path, const char *pattern)
{
    Arena scratch = {0};
    Bytes file;
    Image image = {0};
    Error ignored;
    bool found = false;
    if (file_read(&scratch, path, LARGEST_EXECUTABLE, &file, &ignored) &&
        image_load(&scratch, path, file, &image, &ignored))
        for (const CodeRange *range = image.ranges.items;
             range < image.ranges.items + image.ranges.count; range++)
            found = found || (range->name && text_matches(range->name, pattern));
    arena_free(&scratch);
    return found;
}

/* An object for -flto shows no functions, so everything is then kept. */
static void inspect_objects(Arena *arena, Program *program, const StringList *flags)
{
    program->is_inspected = program->exports = true;
    program->has_code = strings_contain(flags, "-flto");
    for (size_t i = 0; i < program->units.count && program->exports; i++) {
        const char *object = object_path(arena, program, i);
        program->has_code = program->has_code || defines(object, "*");
        program->exports = !defines(object, "main");
    }
}

bool program_preprocess(Program *program, Error *error)
{
    Compilation compilation = {program, .error = error};
    parallel_for(program->units.count, program->threads, compile_unit, &compilation);
    program->may_fuse = compilation.may_fuse;
    return !compilation.failed;
}

const char *program_build(Arena *arena, Program *program, const StringList *flags, Error *error)
{
    program->builds++;
    Compilation compilation = {program, flags, .error = error};
    parallel_for(program->units.count, program->threads, compile_unit, &compilation);
    if (!program->is_inspected && !compilation.failed)
        inspect_objects(arena, program, flags);
    const char *executable = compilation.failed ? NULL : link_units(arena, program, flags, error);
    progress_clear();
    return executable;
}
