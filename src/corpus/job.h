/* What the stages of collecting share: one recipe's folder, and steps that run only once.
 *
 * Each step has a key, which is a hash of everything that its result depends on. A finished step
 * writes its key to a stamp file, and is skipped for as long as the two agree. */
#pragma once

#include "base/hash.h"
#include "corpus/collect.h"
#include "records/fact_labels.h"

typedef struct {
    Arena *arena;
    const Recipe *recipe;
    const CollectSettings *settings;
    const char *tools;     /* first on the PATH of every script */
    const char *compiler;  /* its name and version */
    const char *folder;    /* the recipe's own, in the work folder; absolute */
    const char *source;    /* the folder of the unmodified source */
    const char *build_key; /* of the source and the scripts that build it */
    int steps;             /* run so far */
    bool is_configured;
    int lock;
} CorpusJob;

/* What all jobs of one run share. */
typedef struct {
    const CollectSettings *settings;
    const char *folder; /* the work folder; absolute */
    const char *tools, *compiler;
} JobContext;

bool job_context_open(Arena *arena, const CollectSettings *settings, JobContext *context,
                      Error *error);

/* Downloads the source of `recipe`, after waiting for any other perfcast that is working on it.
 * Call job_close whatever this returns. */
bool job_open(Arena *arena, const JobContext *context, const Recipe *recipe, CorpusJob *job,
              Error *error);
/* The same, but the job's folder is called `name`. */
bool job_open_in(Arena *arena, const JobContext *context, const Recipe *recipe, const char *name,
                 CorpusJob *job, Error *error);
void job_close(CorpusJob *job);
/* A job that serves only to compute keys. Nothing is downloaded, written or locked. */
CorpusJob job_for_keys(Arena *arena, const Recipe *recipe);

typedef struct {
    const char *name;     /* such as "build-O2": names its log and its stamp */
    const char *script;   /* for `sh -e` */
    const char *folder;   /* where it runs, relative to the job's folder */
    Level level;          /* that $CC compiles at */
    const char *workload; /* the value of $WORKLOAD, or NULL */
    const char *flags;    /* for $CC in place of the level, or NULL */
    const char *compiler; /* that $CC runs in place of gcc, or NULL */
} JobStep;

/* The absolute path of `name` in the job's folder. */
const char *job_path(const CorpusJob *job, const char *name);

/* A digest of the key `before`, of `script`, and of each file that it names as ../corpus/PATH. */
const char *job_key(const CorpusJob *job, const char *before, const char *script);
/* A hash of the source: the tarball's checksum, or a hash of the files of a local folder. */
const char *job_source_key(const CorpusJob *job);

/* Whether the step `name` was finished with this key. Never under --force. */
bool job_is_done(const CorpusJob *job, const char *name, const char *key);
bool job_mark_done(const CorpusJob *job, const char *name, const char *key, Error *error);

/* Runs `step` under the time limit. It counts as not done from here until it is marked. A failure
 * names the step's log. */
bool job_run(CorpusJob *job, const JobStep *step, Error *error);

/* Builds the job's source at `level`, in the folder "O0" or "O2". */
bool collect_build(CorpusJob *job, Level level, Error *error);
/* Builds it with `compiler` and `flags` in the folder `tree`, as a step of that name. It must be
 * configured, and may be built in several trees at once. */
bool collect_build_with(CorpusJob *job, const char *compiler, const char *flags, const char *tree,
                        Error *error);
/* The compilation database that collect_build leaves. */
const char *collect_commands_path(const CorpusJob *job, Level level);
/* Writes a compilation database from the wrapper's logs in the folder `calls`. */
bool collect_write_commands(const char *calls, const char *path, Error *error);
bool collect_configure(CorpusJob *job, Error *error);
/* Writes the compiler wrapper into the folder `tools`. Returns the compiler's name and version. */
const char *collect_install_compiler(Arena *arena, const char *tools, Error *error);

/* A digest of all that the workloads' inputs depend on. */
const char *collect_inputs_key(const CorpusJob *job);
/* Fills the folder "run" with the inputs, and links "run/build" to the build at `level`. Needs the
 * build at -O2. */
bool collect_prepare(CorpusJob *job, Level level, Error *error);

/* The recipe_hash that labels have if they are up to date. */
const char *collect_labels_key(const CorpusJob *job);
/* Runs the workloads on the build at `level`, and fills `set` and `facts` with what they show. */
bool collect_label(CorpusJob *job, Level level, LabelSet *set, FactLabels *facts, Error *error);

/* Adds to `set` a label for each function in `report`, the JSON file of one measured workload, that
 * is in the untouched source and ran long enough for its shares to mean something. Adds its
 * instructions to `facts`. */
bool collect_read_report(const CorpusJob *job, const char *report, const char *workload,
                         LabelSet *set, FactLabels *facts, Error *error);
void collect_read_facts(const CorpusJob *job, Level level, const Assembly *assembly,
                        FactLabels *facts);
/* The part of `path` below `tree`, or NULL. */
const char *collect_path_within(Arena *arena, const char *tree, const char *path);
