/* Each line is appended in one write, so a kill tears at most the last. That is cut off on
 * opening. */
#include "tune/journal.h"

#include "base/files/file.h"
#include "base/files/lock.h"
#include "base/hash.h"
#include "pipeline/host_cpu.h"
#include "records/json.h"

#include <fcntl.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

#define FORMAT_NAME "perfcast-journal"
enum { FORMAT_VERSION = 1, KEY_DIGITS = 16, LARGEST_JOURNAL = 1 << 30 };

static const char *const clock_keys[] = {
#define X(constant, key) key,
    CLOCKS(X)
#undef X
};

const char *clock_key(Clock clock)
{
    return clock_keys[clock];
}

/* Everything that identifies a tuning. The budget is not part of that. */
static json_t *describe(Arena *arena, const TuneRequest *request)
{
    return json_pack(
        "{so so so so so so so so sf sb si so}", "folder", json_text(file_resolve(arena, ".")),
        "build", json_text(request->build), "runs", json_texts(&request->runs), "binaries",
        json_texts(&request->binaries), "outputs", json_texts(&request->outputs), "check",
        json_text(request->check), "ignore", json_text(request->ignored), "time",
        json_text(request->time_pattern), "tolerance", request->tolerance, "wall_clock",
        request->by_wall_clock, "allowed", request->allowed, "cpu", json_text(host_detect().name));
}

/* ---- Reading ---- */

/* `text` has only whole lines. */
static bool parse_lines(const char *path, Bytes text, JsonLineReader *reader, void *context,
                        Error *error)
{
    if (strlen(text.bytes) < text.size)
        return error_at(error, path, 0, "damaged: it has a NUL byte");
    return json_read_lines(path, text.bytes, reader, context, error);
}

/* A torn last line is cut off, but only once the file has proved to be a journal. */
static bool read_lines(const Journal *journal, JsonLineReader *reader, void *context, Error *error)
{
    Arena scratch = {0};
    Bytes file;
    bool ok = file_read(&scratch, journal->path, LARGEST_JOURNAL, &file, error);
    if (ok && file.size > 0) {
        const char *newline = memrchr(file.bytes, '\n', file.size);
        size_t whole = newline ? (size_t)(newline + 1 - file.bytes) : 0;
        file.bytes[whole] = '\0';
        ok = parse_lines(journal->path, (Bytes){file.bytes, whole}, reader, context, error) &&
             (journal->head.baseline ||
              error_at(error, journal->path, 1, "not a journal of tuning")) &&
             (whole == file.size || truncate(journal->path, (off_t)whole) == 0 ||
              error_system(error, journal->path, "repair"));
    }
    arena_free(&scratch);
    return ok || error_hint(error, "--fresh moves it aside and starts again");
}

typedef struct {
    Arena *arena;
    Journal *journal;
    const json_t *tuning;
} Opening;

static bool read_header(Opening *opening, json_t *line, Error *error)
{
    JournalHead *head = &opening->journal->head;
    const char *clock, *baseline;
    json_t *tuning;
    if (!json_check_format(line, FORMAT_NAME, FORMAT_VERSION, "a journal of tuning", error))
        return false;
    if (json_unpack(line, "{so ss sI ss sF}", "tuning", &tuning, "baseline", &baseline, "epoch",
                    &head->epoch, "clock", &clock, "hertz", &head->hertz) != 0)
        return error_set(error, "the journal's first line is damaged");
    head->baseline = arena_string(opening->arena, baseline);
    while (head->clock < CLOCK_COUNT && strcmp(clock, clock_keys[head->clock]) != 0)
        head->clock++;
    if (head->clock == CLOCK_COUNT)
        return error_set(error, "unknown clock '%s'", clock);
    return json_equal(tuning, opening->tuning) ||
           error_set(error, "the journal of other commands, other options or another CPU");
}

static bool read_spending(void *context, json_t *line, Error *error)
{
    Opening *opening = context;
    opening->journal->spent = (Spent){json_number_value(json_object_get(line, "seconds")),
                                      (int)json_integer_value(json_object_get(line, "builds"))};
    return opening->journal->head.baseline || read_header(opening, line, error);
}

static bool open_file(Journal *journal, Error *error)
{
    journal->file = open(journal->path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    return journal->file >= 0 || error_system(error, journal->path, "write");
}

static bool take_folder(Arena *arena, const char *folder, Journal *journal, Error *error)
{
    if (!folder_create(folder, error))
        return false;
    journal->folder = file_resolve(arena, folder);
    journal->lock = open(folder, O_RDONLY | O_CLOEXEC);
    if (!journal->folder || journal->lock < 0)
        return error_system(error, folder, "open");
    journal->path = arena_format(arena, "%s/journal.jsonl", journal->folder);
    StringList names = {0};
    if (!folder_list(arena, folder, &names, error))
        return false;
    if (names.count > file_exists(arena_format(arena, "%s/" JOURNAL_UNDO, folder)) &&
        !file_exists(journal->path)) {
        error_at(error, folder, 0, "holds other files, and no journal");
        return error_hint(error, "give --journal a folder of its own");
    }
    LockStatus status = lock_descriptor(journal->lock, LOCK_EXCLUSIVE, 0);
    if (status == LOCK_BUSY)
        return error_at(error, folder, 0, "another perfcast is tuning with this journal");
    return status == LOCK_HELD || error_system(error, folder, "lock");
}

bool journal_open(Arena *arena, const TuneRequest *request, Journal *journal, Error *error)
{
    *journal = (Journal){.file = -1, .lock = -1};
    json_t *tuning = describe(arena, request);
    const char *text = json_string_in(arena, tuning), *folder = request->journal;
    if (!folder)
        folder = arena_format(arena, "%s/tune/%.*s", request->cache, KEY_DIGITS,
                              hash_sha256(text, strlen(text)).hex);
    bool ok = take_folder(arena, folder, journal, error) && open_file(journal, error) &&
              (request->fresh ||
               read_lines(journal, read_spending, &(Opening){arena, journal, tuning}, error));
    json_decref(tuning);
    return ok;
}

void journal_close(Journal *journal)
{
    if (journal->file >= 0)
        close(journal->file);
    lock_release(journal->lock);
}

typedef struct {
    const FlagSpace *space;
    History *history;
} JournalReplay;

static bool replay_run(History *history, size_t binary, json_t *line, Error *error)
{
    const json_t *times = json_object_get(line, "times");
    double sum = 0;
    for (size_t i = 0; i < json_array_size(times); i++)
        sum += log(json_number_value(json_array_get(times, i)));
    double time = sum / (double)json_array_size(times);
    if (!isfinite(time))
        return error_set(error, "a time is not a positive number");
    double disturbed = json_number_value(json_object_get(line, "disturbed"));
    if (disturbed < 0 || disturbed > 1)
        return error_set(error, "`disturbed` is not a share from 0 to 1");
    history_add_sample(history, binary, time, disturbed);
    return true;
}

/* A set with a flag that the space lacks keeps its runs, but is excluded. */
static bool replay_line(void *context, json_t *line, Error *error)
{
    const JournalReplay *replay = context;
    History *history = replay->history;
    const char *event = "", *flags = "", *hash = "", *state = "";
    json_unpack(line, "{s?s s?s s?s s?s}", "event", &event, "flags", &flags, "hash", &hash, "state",
                &state);
    size_t binary = history_find_binary(history, hash);
    if (strcmp(event, "build") == 0) {
        Selection selection = selection_parse(replay->space, flags);
        size_t candidate = history_add_build(history, flags, &selection, hash);
        history->candidates.items[candidate].is_excluded =
            strcmp(flags, selection_flags(history->arena, replay->space, &selection)) != 0;
    } else if (strcmp(event, "sitting") == 0) {
        history_start_session(history);
    } else if (strcmp(event, "run") == 0 && binary != NONE) {
        return replay_run(history, binary, line, error);
    } else if (strcmp(event, "rejection") == 0 && binary != NONE) {
        return timing_state_parse(state, &history->binaries.items[binary].state) ||
               error_set(error, "unknown state '%s'", state);
    }
    return true;
}

bool journal_replay(const Journal *journal, const FlagSpace *space, History *history, Error *error)
{
    return read_lines(journal, replay_line, &(JournalReplay){space, history}, error);
}

/* ---- Writing ---- */

/* If the disk is full, the partial line is removed. */
static bool add_line(Journal *journal, json_t *line, Error *error)
{
    Buffer text = {0};
    json_put_line(&text, line);
    off_t whole = lseek(journal->file, 0, SEEK_END);
    bool ok = descriptor_write(journal->file, text.bytes, text.size) ||
              error_system(error, journal->path, "write");
    if (!ok)
        (void)!ftruncate(journal->file, whole);
    buffer_free(&text);
    return ok;
}

static bool copy_aside(Arena *arena, const Journal *journal, Error *error)
{
    const char *aside;
    int number = 1;
    while (file_exists(aside = arena_format(arena, "%s/journal-%d.jsonl", journal->folder, number)))
        number++;
    return lseek(journal->file, 0, SEEK_END) == 0 || file_copy(journal->path, aside, error);
}

/* The file is replaced atomically, so the folder never lacks a journal or has half a header. */
bool journal_begin(Arena *arena, Journal *journal, const TuneRequest *request, JournalHead head,
                   Error *error)
{
    json_t *header =
        json_pack("{ss si so ss sI ss sf}", "format", FORMAT_NAME, "version", FORMAT_VERSION,
                  "tuning", describe(arena, request), "baseline", head.baseline, "epoch",
                  head.epoch, "clock", clock_keys[head.clock], "hertz", head.hertz);
    const char *text = json_string_in(arena, header);
    json_decref(header);
    if (!copy_aside(arena, journal, error) || !file_write(journal->path, text, strlen(text), error))
        return false;
    close(journal->file);
    journal->head = head;
    journal->spent = (Spent){0};
    return open_file(journal, error);
}

static bool add_event(Journal *journal, const char *event, Spent spent, json_t *fields,
                      Error *error)
{
    json_t *line = json_pack("{ss sf si}", "event", event, "seconds",
                             round(spent.seconds * 1e3) / 1e3, "builds", spent.builds);
    json_object_update_new(line, fields);
    return add_line(journal, line, error);
}

bool journal_add_build(Journal *journal, Spent spent, const char *flags, const char *hash,
                       const char *reason, Error *error)
{
    return add_event(journal, "build", spent,
                     json_pack("{ss ss so*}", "flags", flags, "hash", hash, "reason",
                               reason ? json_text(reason) : NULL),
                     error);
}

bool journal_add_run(Journal *journal, Spent spent, const char *hash, const double *seconds,
                     size_t workloads, double disturbed, Error *error)
{
    json_t *times = json_array();
    for (size_t i = 0; i < workloads; i++)
        json_array_append_new(times, json_real(seconds[i]));
    return add_event(journal, "run", spent,
                     json_pack("{ss so so}", "hash", hash, "times", times, "disturbed",
                               json_fraction(disturbed)),
                     error);
}

bool journal_add_rejection(Journal *journal, Spent spent, const char *hash, TimingState state,
                           const char *reason, Error *error)
{
    return add_event(journal, "rejection", spent,
                     json_pack("{ss ss so}", "hash", hash, "state", timing_state_key(state),
                               "reason", json_text(reason)),
                     error);
}

bool journal_add_session(Journal *journal, Spent spent, Error *error)
{
    return add_event(journal, "sitting", spent, json_object(), error);
}

bool journal_add_result(Journal *journal, const char *flags, Error *error)
{
    return add_event(journal, "result", (Spent){0}, json_pack("{ss}", "flags", flags), error);
}
