#include "project/program.h"

#include "base/file.h"
#include "base/parallel.h"
#include "base/progress.h"
#include "binary/image.h"
#include "project/inputs.h"
#include "toolchain/command_line.h"

#include <stdatomic.h>
#include <string.h>

static bool add_unit(Arena *arena, const Build *build, const char *path, Program *program,
                     Error *error)
{
    BuildCommand command;
    if (!build_command(arena, build, path, &command, error))
        return false;
    if (program->verbose)
        build_show(build, path, &command);
    command.arguments.level = NULL;
    /* Or the compiler would take the name for an option, or for a response file. */
    const char *safe = strchr("-@", *path) ? arena_format(arena, "./%s", path) : path;
    LIST_PUSH(arena, &program->units, (Unit){safe, arguments_list(arena, &command.arguments)});
    return true;
}

bool program_open(Arena *arena, const Build *build, const StringList *paths, Program *program,
                  Error *error)
{
    StringList listed = build_sources(arena, build, paths);
    InputList inputs = {0};
    if (!inputs_find(arena, &listed, &inputs, error))
        return false;
    for (const Input *input = inputs.items; input < inputs.items + inputs.count; input++) {
        if (input->problem)
            return error_at(error, input->path, 0, "%s", input->problem);
        if (file_has_suffix(input->path, ".h"))
            continue;
        if (paths->count > 0 && !file_has_suffix(input->path, ".c"))
            return error_at(error, input_name(input->path), 0, "not a .c file");
        if (!add_unit(arena, build, input->path, program, error))
            return false;
    }
    return program->units.count > 0 || error_set(error, "there are only headers, and no .c file");
}

typedef struct {
    const Program *program;
    const StringList *flags;
    atomic_bool failed;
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

static void compile_unit(void *context, size_t item, int worker)
{
    (void)worker;
    Compilation *compilation = context;
    const Program *program = compilation->program;
    const Unit *unit = &program->units.items[item];
    if (compilation->failed)
        return;
    progress_status("build %d: file %zu of %zu", program->builds, item + 1, program->units.count);
    Arena arena = {0};
    StringList words = {0};
    strings_append(&arena, &words, &unit->arguments);
    strings_append(&arena, &words, compilation->flags);
    const char *rest[] = {"-g1", "-w", "-c", "-x", "c", unit->path};
    strings_append(&arena, &words, &(StringList){rest, COUNT_OF(rest)});
    Error error;
    if (!run(&arena, program, &words, arena_format(&arena, "%zu.o", item), &error) &&
        !atomic_exchange(&compilation->failed, true)) {
        *compilation->error = error;
        error_hint(compilation->error, "give the -I and -D that it needs after --, or use -p");
    }
    arena_free(&arena);
}

/* Data that no file defines cannot be reached from position-independent code, hence the second try.
 */
static const char *link_units(Arena *arena, const Program *program, const StringList *flags,
                              Error *error)
{
    StringList words = {0};
    strings_append(arena, &words, flags);
    for (size_t i = 0; i < program->units.count; i++)
        LIST_PUSH(arena, &words, arena_format(arena, "%s/%zu.o", program->compiler->folder, i));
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

static bool defines_main(const char *path)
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
            found = found || (range->name && strcmp(range->name, "main") == 0);
    arena_free(&scratch);
    return found;
}

const char *program_build(Arena *arena, Program *program, const StringList *flags, Error *error)
{
    program->builds++;
    Compilation compilation = {program, flags, .error = error};
    parallel_for(program->units.count, program->threads, compile_unit, &compilation);
    const char *executable = compilation.failed ? NULL : link_units(arena, program, flags, error);
    progress_clear();
    if (executable && program->builds == 1)
        program->exports = !defines_main(executable);
    return executable;
}
