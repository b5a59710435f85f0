/* A trace holds all the code that ran. Only names and lines come from the program's files. */
#include "simulate/trace_replay.h"

#include "base/files/file.h"
#include "binary/identity.h"
#include "records/json.h"
#include "records/result_read.h"
#include "simulate/trace_reader.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

void trace_save_objects(TraceWriter *writer, const Profile *profile, size_t *saved)
{
    for (; *saved < profile->objects.count; ++*saved) {
        const ProfileObject *object = &profile->objects.items[*saved];
        Arena scratch = {0};
        Buffer body = {0};
        buffer_format(&body, "%s%c%s", identity_build_id(&scratch, object->descriptor), '\0',
                      object->path);
        trace_writer_put(writer, RECORD_OBJECT, 0, body.bytes, body.size);
        buffer_free(&body);
        arena_free(&scratch);
    }
}

/* What the clock said of one table does not hold for another. */
void trace_save_run(TraceWriter *writer, const Result *run, const char *host,
                    const char *host_table)
{
    Arena scratch = {0};
    Result outline = {run->cpu,
                      .host = host,
                      .host_table = host_table,
                      .inside = run->inside,
                      .partial = run->partial,
                      .total = run->total,
                      .command = run->command,
                      .files = run->files};
    for (size_t i = 0; i < run->warnings.count; i++)
        if (run->warnings.items[i].kind != WARNING_CLOCK_DIFFERS)
            LIST_PUSH(&scratch, &outline.warnings, run->warnings.items[i]);
    Buffer text = {0};
    json_put_line(&text, result_to_json(&outline));
    trace_writer_put(writer, RECORD_RUN, 0, text.bytes, text.size);
    buffer_free(&text);
    arena_free(&scratch);
}

typedef struct {
    Arena *arena;
    const char *path, *focus;
    const Cpu *cpu;
    Profile *profile;
    Error *error;
    LIST(TraceReader *) readers; /* by stream; NULL once it has ended */
    StringList changed;          /* the files that are not as they were */
} TraceReplay;

static bool refuse_damaged(const TraceReplay *replay, const char *fault)
{
    return error_at(replay->error, replay->path, 0, "the trace is damaged: %s", fault);
}

static bool find_object(TraceReplay *replay, const Buffer *body)
{
    const char *id = body->bytes;
    if (strlen(id) == body->size)
        return refuse_damaged(replay, "a file has no path");
    const char *path = id + strlen(id) + 1;
    int descriptor = *id && file_is_regular(path) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (strcmp(identity_build_id(replay->arena, descriptor), id) != 0) {
        if (descriptor >= 0)
            close(descriptor);
        descriptor = -1;
        strings_add_once(replay->arena, &replay->changed, arena_string(replay->arena, path));
    }
    profile_pin_object(replay->profile, path, descriptor);
    if (!replay->focus || replay->changed.count == 0)
        return true;
    error_at(replay->error, path, 0, "is missing or has changed since the trace of `%s` was saved",
             replay->focus);
    return error_hint(replay->error, "put back the file with the build ID %s, or measure again",
                      id);
}

static bool follow_stream(TraceReplay *replay, const TraceRecord *record)
{
    if (record->stream == replay->readers.count)
        LIST_PUSH(replay->arena, &replay->readers,
                  trace_reader_create(replay->cpu, replay->focus, replay->profile));
    if (record->stream >= replay->readers.count || !replay->readers.items[record->stream])
        return refuse_damaged(replay, "a record is of no open stream");
    TraceReader **reader = &replay->readers.items[record->stream];
    if (record->kind == RECORD_BYTES)
        return trace_reader_feed(*reader, record->body.bytes, record->body.size, &(Error){0}) ||
               refuse_damaged(replay, "it has a malformed message");
    trace_reader_finish(*reader);
    *reader = NULL;
    return true;
}

static bool read_run(TraceReplay *replay, const char *text, Result *run)
{
    if (!result_read(replay->arena, replay->path, text, run, &(Error){0}) || !run->total ||
        run->command.count == 0)
        return refuse_damaged(replay, "it does not say what was run");
    for (size_t i = 0; i < replay->changed.count; i++)
        warnings_add(replay->arena, &run->warnings, WARNING_CHANGED_FILE,
                     "`%s` is missing or has changed since the trace was saved. Its code is "
                     "simulated as it ran, but counts for the file, and not for its functions.",
                     replay->changed.items[i]);
    return true;
}

static bool replay_record(TraceReplay *replay, const TraceRecord *record, Result *run)
{
    switch (record->kind) {
    case RECORD_FOCUS:
        replay->focus = arena_string(replay->arena, record->body.bytes);
        return true;
    case RECORD_OBJECT:
        return find_object(replay, &record->body);
    case RECORD_RUN:
        return read_run(replay, record->body.bytes, run);
    default:
        return follow_stream(replay, record);
    }
}

bool trace_replay(Arena *arena, const char *path, const Cpu *cpu, Profile *profile, Result *run,
                  Error *error)
{
    TraceFile *file = trace_file_open(path, error);
    if (!file)
        return false;
    TraceReplay replay = {arena, path, NULL, cpu, profile, error};
    TraceRecord record = {0};
    bool ok = true;
    while (ok && record.kind != RECORD_RUN)
        ok = trace_file_read(file, &record, error) && replay_record(&replay, &record, run);
    for (size_t i = 0; i < replay.readers.count; i++)
        if (replay.readers.items[i])
            trace_reader_finish(replay.readers.items[i]);
    buffer_free(&record.body);
    trace_file_close(file);
    return ok;
}
