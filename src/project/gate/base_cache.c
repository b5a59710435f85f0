/* An entry is a run of pieces, each its size, its bytes and a NUL. For each workload there is the
 * result, the names and contents of its outputs, and an empty piece. */
#include "project/gate/base_cache.h"

#include "base/buffer.h"
#include "base/process.h"
#include "base/text.h"
#include "binary/identity.h"
#include "pipeline/host_cpu.h"
#include "project/gate/commands.h"
#include "project/gate/tree_copy.h"
#include "project/saved_run/run_inputs.h"
#include "records/json.h"
#include "records/result_read.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* A build may read any variable. These change from one shell or job to the next, and are taken not
 * to matter unless the build's command names them. */
#define PASSING_VARIABLES                                                                          \
    "_ SHLVL PWD OLDPWD HOSTNAME COLUMNS LINES TERM* COLORTERM NO_COLOR DISPLAY WAYLAND_* "        \
    "WINDOWID "                                                                                    \
    "SSH_* TMUX* STY XDG_* DBUS_* VSCODE_* GIT_* GITHUB_* RUNNER_* ACTIONS_* INVOCATION_ID "       \
    "JOURNAL_STREAM SYSTEMD_* CI_* GITLAB_* BUILDKITE_* CIRCLE_* BUILD_ID BUILD_NUMBER BUILD_TAG " \
    "BUILD_URL BUILD_DISPLAY_NAME"

static void put_piece(Buffer *out, const void *bytes, size_t size)
{
    buffer_append(out, &size, sizeof size);
    buffer_append(out, bytes, size);
    buffer_put_char(out, '\0');
}

static void put_word(Buffer *out, const char *text)
{
    put_piece(out, text ? text : "", text ? strlen(text) : 0);
}

static void put_words(Buffer *out, const StringList *texts)
{
    for (size_t i = 0; i < texts->count; i++)
        put_word(out, texts->items[i]);
    put_word(out, "");
}

/* A sum, since their order means nothing. */
static uint64_t hash_environment(Arena *arena, const char *build)
{
    StringList named = commands_name_variables(arena, build);
    uint64_t sum = 0;
    for (char **setting = environ; *setting; setting++) {
        const char *name = arena_copy(arena, *setting, strcspn(*setting, "="));
        if (!text_matches(name, PASSING_VARIABLES) || strings_contain(&named, name))
            sum += hash_bytes(HASH_START, *setting, strlen(*setting));
    }
    return sum;
}

/* Not by their stamps, which differ in each container that is made from one image. */
static void put_tools(Arena *arena, Buffer *out, const char *build)
{
    StringList words = run_files_split(arena, build);
    for (size_t i = 0; i < words.count; i++) {
        const char *path =
            *words.items[i] == '/' ? words.items[i] : process_find(arena, words.items[i]);
        struct stat status;
        if (path && stat(path, &status) == 0 && S_ISREG(status.st_mode))
            buffer_format(out, "%jd %jd ", (intmax_t)status.st_size, (intmax_t)status.st_mtime);
    }
    int self = open("/proc/self/exe", O_RDONLY | O_CLOEXEC);
    put_word(out, identity_build_id(arena, self));
    close(self);
}

Sha256 base_cache_key(const Gate *gate, const char *tree, const Version *new)
{
    const GateRequest *request = gate->request;
    const MeasureRequest *measure = &request->measure;
    const char *build = request->build ? request->build : "",
               *table = measure->cpu ? measure->cpu : "";
    StringList variables = commands_run_variables(gate->arena, &gate->stage, request);
    Buffer facts = {0};
    const char *words[] = {tree,
                           gate->stage.copy,
                           gate->stage.subfolder,
                           build,
                           table,
                           strcmp(table, "host") == 0 ? host_detect().table : NULL};
    put_words(&facts, &(StringList){words, COUNT_OF(words)});
    put_words(&facts, &request->workloads);
    put_words(&facts, &request->terms.accepted);
    put_words(&facts, &variables);
    put_words(&facts, &new->makers);
    put_tools(gate->arena, &facts, build);
    buffer_format(&facts, "%d %d %d %d %" PRIx64 " %" PRIx64 " %" PRIx64, measure->density,
                  measure->full, measure->is_unseeded, measure->normal_status,
                  run_inputs_hash_file(table), hash_environment(gate->arena, build),
                  tree_copy_hash_inputs(&gate->stage, &gate->inputs));
    Sha256 key = hash_sha256(facts.bytes, facts.size);
    buffer_free(&facts);
    return key;
}

/* The cache has checked the entry's sum, and only this build of perfcast knows its key. */
static Bytes take_piece(char **at)
{
    Bytes piece = {*at + sizeof piece.size};
    memcpy(&piece.size, *at, sizeof piece.size);
    *at = piece.bytes + piece.size + 1;
    return piece;
}

/* Whether the programs and libraries from outside the tree are as they were. */
static bool is_current(const Gate *gate, const RunFiles *files)
{
    for (size_t i = 0; i < files->count; i++) {
        const RunFile *file = &files->items[i];
        Identity identity;
        if (file->role == FILE_CODE && *file->path == '/' &&
            !path_is_within(file->path, gate->stage.builds) &&
            !(identity_read(gate->arena, file->path, &identity) && identity.digest == file->hash))
            return false;
    }
    return true;
}

/* Less what no comparison reads of the old run. */
static void put_result(Arena *arena, Buffer *entry, Result result)
{
    result.assembly = NULL;
    json_t *root = result_to_json(&result);
    put_word(entry, json_string_in(arena, root));
    json_decref(root);
}

bool base_cache_find(const Gate *gate, const DiskCache *cache, const Sha256 *key, Version *base)
{
    Bytes entry;
    if (!disk_cache_find(gate->arena, cache, key, &entry))
        return false;
    base->runs = ARENA_NEW(gate->arena, MeasuredWorkload, gate->request->workloads.count);
    for (size_t i = 0; i < gate->request->workloads.count; i++) {
        MeasuredWorkload *run = &base->runs[i];
        const char *json = take_piece(&entry.bytes).bytes;
        for (Bytes name; (name = take_piece(&entry.bytes)).size > 0;)
            LIST_PUSH(gate->arena, &run->outputs, (Output){name.bytes, take_piece(&entry.bytes)});
        if (!result_read(gate->arena, base->name, json, &run->result, gate->error) ||
            !is_current(gate, &run->result.files))
            return false;
    }
    return true;
}

void base_cache_store(const Gate *gate, DiskCache *cache, const Sha256 *key, const Version *base)
{
    Buffer entry = {0};
    for (const MeasuredWorkload *run = base->runs;
         run < base->runs + gate->request->workloads.count; run++) {
        put_result(gate->arena, &entry, run->result);
        for (size_t i = 0; i < run->outputs.count; i++) {
            const Output *output = &run->outputs.items[i];
            put_word(&entry, output->name);
            put_piece(&entry, output->contents.bytes, output->contents.size);
        }
        put_word(&entry, "");
    }
    disk_cache_store(cache, key, entry.bytes, entry.size);
    buffer_free(&entry);
}
