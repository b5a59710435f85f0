#include "project/gate/commands.h"

#include "base/process.h"
#include "base/text.h"
#include "simulate/steady_environment.h"
#include "simulate/trace_format.h"
#include "toolchain/command_line.h"

#include <glob.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define NAME_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_"

/* ---- Variables ---- */

StringList commands_name_variables(Arena *arena, const char *command)
{
    StringList names = {0};
    for (const char *at = command; (at = strchr(at, '$'));) {
        at += 1 + (at[1] == '{');
        LIST_PUSH(arena, &names, arena_copy(arena, at, strspn(at, NAME_CHARACTERS)));
    }
    return names;
}

/* The tree may also hold tools that git ignores, such as a virtual environment or a compiler. */
static const char *redirect_variable(Arena *arena, const GateStage *stage, const char *setting)
{
    const char *redirected = stage_redirect(arena, stage, setting);
    size_t name = strcspn(setting, "=") + 1;
    if (strcmp(redirected, setting) == 0 ||
        (file_is_regular(setting + name) && !file_exists(redirected + name)))
        return setting;
    return strncmp(setting, "PATH=", name) == 0
               ? arena_format(arena, "%s:%s", redirected, setting + name)
               : redirected;
}

StringList commands_build_variables(Arena *arena, const GateStage *stage)
{
    StringList settings = {0};
    LIST_PUSH(arena, &settings, arena_format(arena, "PWD=%s%s", stage->copy, stage->subfolder));
    if (!getenv("SOURCE_DATE_EPOCH"))
        LIST_PUSH(arena, &settings, arena_format(arena, "SOURCE_DATE_EPOCH=%d", STEADY_EPOCH));
    for (char **setting = environ; *setting; setting++) {
        const char *redirected = redirect_variable(arena, stage, *setting);
        if (redirected != *setting && strncmp(*setting, "PWD=", strlen("PWD=")) != 0)
            LIST_PUSH(arena, &settings, redirected);
    }
    return settings;
}

StringList commands_run_variables(Arena *arena, const GateStage *stage, const GateRequest *request)
{
    MeasureRequest wanted = {0};
    for (size_t i = 0; i < request->workloads.count; i++) {
        StringList names = commands_name_variables(arena, request->workloads.items[i]);
        strings_append(arena, &wanted.variables, &names);
    }
    strings_append(arena, &wanted.variables, &request->measure.variables);
    StringList settings = steady_variables(arena, &wanted);
    for (size_t i = 0; i < settings.count; i++)
        settings.items[i] = redirect_variable(arena, stage, settings.items[i]);
    return settings;
}

/* ---- The paths that a command names ---- */

/* `settings` come before our own environment. */
static const char *value_of(const StringList *settings, const char *name)
{
    for (size_t i = settings->count; i-- > 0;)
        if (strncmp(settings->items[i], name, strlen(name)) == 0 &&
            settings->items[i][strlen(name)] == '=')
            return settings->items[i] + strlen(name) + 1;
    const char *value = getenv(name);
    return value ? value : "";
}

/* Only plain variables and the tilde. Nothing is run. */
static const char *expand(Arena *arena, const StringList *settings, const char *word)
{
    bool is_in_home = path_is_within(word, "~");
    const char *done = is_in_home ? value_of(settings, "HOME") : "", *rest = word + is_in_home;
    for (const char *at; (at = strchr(rest, '$'));) {
        const char *name = at + 1 + (at[1] == '{');
        size_t length = strspn(name, NAME_CHARACTERS);
        done = arena_format(arena, "%s%.*s%s", done, (int)(at - rest), rest,
                            value_of(settings, arena_copy(arena, name, length)));
        rest = name + length + (name[length] == '}');
    }
    return arena_format(arena, "%s%s", done, rest);
}

/* Its words, and their parts that may be paths, as in --input=FILE and -IFOLDER. */
static StringList possible_paths(Arena *arena, const StringList *settings, const char *command)
{
    StringList words = {0}, paths = {0};
    command_line_split(arena, command, &words, &(Error){0});
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i];
        StringList parts = run_files_split(arena, word);
        LIST_PUSH(arena, &parts, word);
        LIST_PUSH(arena, &parts, word + strcspn(word, "=<>") + !!strpbrk(word, "=<>"));
        if (word[0] == '-' && word[1])
            LIST_PUSH(arena, &parts, word + 2);
        for (size_t k = 0; k < parts.count; k++)
            strings_add_once(arena, &paths, expand(arena, settings, parts.items[k]));
    }
    return paths;
}

/* What it names need not exist yet. */
static bool leads_into_tree(Arena *arena, const GateStage *stage, const char *path)
{
    const char *whole = NULL;
    for (char *rest = arena_string(arena, path);
         *rest == '/' && !(whole = file_resolve(arena, rest));)
        rest = dirname(rest);
    return whole && path_is_within(whole, stage->root);
}

static bool check_command(Arena *arena, const GateStage *stage, const StringList *settings,
                          const char *command, Error *error)
{
    StringList paths = possible_paths(arena, settings, stage_redirect(arena, stage, command));
    for (size_t i = 0; i < paths.count; i++)
        if (leads_into_tree(arena, stage, paths.items[i])) {
            error_set(error, "`%s` would use your own tree, through %s, and not the copy", command,
                      paths.items[i]);
            return error_hint(error, "give that path from the current folder");
        }
    return true;
}

bool commands_check(Arena *arena, const GateStage *stage, const GateRequest *request, Error *error)
{
    StringList settings = {0};
    for (char **setting = environ; *setting; setting++)
        LIST_PUSH(arena, &settings, stage_redirect(arena, stage, *setting));
    bool ok = !request->build || check_command(arena, stage, &settings, request->build, error);
    for (size_t i = 0; ok && i < request->workloads.count; i++)
        ok = check_command(arena, stage, &settings, request->workloads.items[i], error);
    return ok;
}

static void add_matches(Arena *arena, const GateStage *stage, const char *pattern,
                        StringList *inputs)
{
    const char *here = arena_format(arena, "%s%s", stage->root, stage->subfolder);
    glob_t found = {0};
    if (strcmp(pattern, ".") != 0 && strcmp(pattern, "*") != 0 &&
        glob(pattern, 0, NULL, &found) == 0)
        for (size_t i = 0; i < found.gl_pathc; i++)
            strings_add_once(
                arena, inputs,
                command_line_path(arena, here, arena_string(arena, found.gl_pathv[i])));
    globfree(&found);
}

StringList commands_find_inputs(Arena *arena, const GateStage *stage, const GateRequest *request)
{
    StringList inputs = {0};
    for (size_t i = 0; i < request->workloads.count; i++) {
        StringList paths =
            possible_paths(arena, &request->measure.variables, request->workloads.items[i]);
        for (size_t k = 0; k < paths.count; k++)
            add_matches(arena, stage, paths.items[k], &inputs);
    }
    return inputs;
}

/* ---- Starting a workload ---- */

/* Whether it is the same program by the workload's PATH as by ours, and not one of the shell's. */
static bool is_found(Arena *arena, const GateStage *stage, const char *program)
{
    const char *folders = getenv("PATH");
    return strchr(program, '/') ||
           (folders && strcmp(stage_redirect(arena, stage, folders), folders) == 0 &&
            process_find(arena, program));
}

/* A program with plain words and redirections needs no shell, whose start would count in its run.
 */
static bool launch_directly(Arena *arena, const GateStage *stage, const char *command,
                            Launch *launch)
{
    StringList words = {0};
    bool may_quote_sign = strpbrk(command, "<>") && strpbrk(command, "'\"\\");
    if (strpbrk(command, "|&;()`$*?[]{}~#!\n") || may_quote_sign ||
        !command_line_split(arena, command, &words, &(Error){0}))
        return false;
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i];
        if (text_matches(word, "[<>]") && i + 1 < words.count && !strpbrk(words.items[i + 1], "<>"))
            *(*word == '<' ? &launch->input : &launch->output) = words.items[++i];
        else if (strpbrk(word, launch->words.count == 0 ? "<>=" : "<>"))
            return false;
        else
            LIST_PUSH(arena, &launch->words, word);
    }
    return launch->words.count > 0 && is_found(arena, stage, launch->words.items[0]);
}

/* A failure anywhere in a list or a pipeline must fail the whole. Not every sh has pipefail. */
Launch commands_plan_launch(Arena *arena, const GateStage *stage, const char *workload)
{
    const char *command = stage_redirect(arena, stage, workload);
    Launch launch = {0};
    if (!launch_directly(arena, stage, command, &launch)) {
        launch = (Launch){0};
        command_line_split(arena, strchr(command, '|') ? "bash -o pipefail -ec" : "sh -ec",
                           &launch.words, &(Error){0});
        LIST_PUSH(arena, &launch.words, command);
    }
    LIST_PUSH(arena, &launch.words, NULL);
    return launch;
}
