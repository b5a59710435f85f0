/* The files that perfcast stores, and those that people write for it. The first byte of an input
 * chooses the reader. */
#include "corpus/recipe.h"
#include "flags/tuning_dataset.h"
#include "fuzz.h"
#include "pipeline/cpu_file.h"
#include "records/fact_labels.h"
#include "records/result_read.h"
#include "tune/journal.h"

#include <math.h>
#include <string.h>
#include <zstd.h>

typedef enum { LABELS, TIMINGS, RESULT, JOURNAL, TUNINGS, RECIPE, TABLE, FACTS, KIND_COUNT } Kind;

static TuneRequest request = {.build = "make"};
static FlagSpace space;
static const char *corpus;

/* ---- Seeds ---- */

static void sow_kind(Seeds *seeds, Kind kind, const char *pattern)
{
    Seeds files = {0};
    seed_files(&files, pattern);
    for (size_t i = 0; i < files.count; i++)
        seed_text(seeds,
                  arena_format(test_arena(), "%c%s", KIND_COUNT + kind, files.items[i].bytes));
}

static void sow_journal(Seeds *seeds)
{
    for (size_t i = 0; i < 8; i++)
        LIST_PUSH(test_arena(), &space,
                  (Choice){gcc_options.rows[i].choices[0], &gcc_options.rows[i],
                           gcc_options.rows[i].choices[0]});
    request.journal = scratch_path("tuning");
    Journal journal;
    Error error;
    Spent spent = {1.5, 2};
    assert_ok(journal_open(test_arena(), &request, &journal, &error) &&
                  journal_begin(test_arena(), &journal, &request, (JournalHead){"a", 1}, &error) &&
                  journal_add_build(&journal, spent, "-O2", "a", NULL, &error) &&
                  journal_add_build(&journal, spent, "-O3", "b", NULL, &error) &&
                  journal_add_run(&journal, spent, "a", (double[]){1, 2}, 2, 0, &error) &&
                  journal_add_session(&journal, spent, &error) &&
                  journal_add_run(&journal, spent, "b", (double[]){3, 4}, 2, 0.1, &error) &&
                  journal_add_run(&journal, spent, "a", (double[]){2, 2}, 2, 0, &error) &&
                  journal_add_rejection(&journal, spent, "b", TIMING_DIFFERS, "why", &error),
              &error);
    journal_close(&journal);
    sow_kind(seeds, JOURNAL, journal.path);
}

static void sow_tunings(Seeds *seeds)
{
    BuildFeatures comparison = {"-O3", .rest = 0.5F, .inputs = {1}};
    LIST_PUSH(test_arena(), &comparison.loops, (LoopChange){.share = 0.5F, .inputs = {1}});
    TimedSet sets[] = {{"-O3", 0.1, 5, &comparison}, {"-O3 -flto", NAN, 0}};
    Error error;
    const char *path = scratch_path("tunings.jsonl");
    TuningRecord experience = {"p", "cpu", "gcc", "wall", false, {sets, 2}, {sets + 1, 1}};
    assert_ok(tuning_dataset_add(path, &experience, &error), &error);
    sow_kind(seeds, TUNINGS, path);
}

/* A mutation of compressed bytes would only be refused, so the seed is the JSON inside. */
static void sow_facts(Seeds *seeds)
{
    seed_text(
        seeds,
        arena_format(test_arena(),
                     "%c{\"format\":\"perfcast-fact-labels\",\"version\":1,\"recipe_hash\":\"a\","
                     "\"objects\":[\"app\"],\"symbols\":[[\"f 1\",1],[\"g 2\",1]],"
                     "\"instructions\":{\"step\":[0,4],\"executions\":[9,1],\"samples\":[3,0],"
                     "\"taken\":[500,0],\"mispredicts\":[20,0],\"l1_misses\":[1,0],"
                     "\"l2_misses\":[0,0],\"l3_misses\":[0,0],\"retiring\":[25,0],"
                     "\"front_end\":[1,0],\"bad_speculation\":[9,0],\"back_end\":[0,0]}}",
                     KIND_COUNT + FACTS));
}

static void sow(Seeds *seeds)
{
    corpus = scratch_path("");
    scratch_file("packages/input.recipe", "");
    sow_kind(seeds, LABELS, PROJECT_ROOT "/data/labels/fairymax.O2.jsonl");
    sow_facts(seeds);
    sow_kind(seeds, TIMINGS, PROJECT_ROOT "/data/timings/screen/yajl.jsonl");
    sow_kind(seeds, RESULT, PROJECT_ROOT "/tests/fuzz/data/*.json");
    sow_kind(seeds, RECIPE, PROJECT_ROOT "/corpus/packages/[kl][eu]*.recipe");
    sow_kind(seeds, TABLE,
             scratch_file("cpu.json",
                          "{\"schema\": 1, \"name\": \"mine\", \"base\": \"zen3\", \"fields\": {"
                          "\"core.issue_width\": 6, \"core.load_ports\": [2, 3], "
                          "\"core.fuses_branches\": false, \"memory.l2.sets\": 512, "
                          "\"branch.history_lengths[1]\": 9, \"timings.alu.latency\": 2}}"));
    sow_journal(seeds);
    sow_tunings(seeds);
}

/* ---- Readers ---- */

static bool read_labels(Arena *arena, Bytes input, Error *error)
{
    LabelSet set;
    if (!labels_read(arena, fuzz_file(arena, "input", input), &set, error))
        return false;
    for (size_t i = 0; i < set.labels.count; i++) {
        const double *of = set.labels.items[i].shares.of;
        assert_near(of[0] + of[1] + of[2] + of[3], 1, 0.01);
    }
    return true;
}

static bool read_facts(Arena *arena, Bytes input, Error *error)
{
    Bytes packed = {arena_alloc(arena, ZSTD_compressBound(input.size), 1)};
    packed.size =
        ZSTD_compress(packed.bytes, ZSTD_compressBound(input.size), input.bytes, input.size, 1);
    FactLabels labels;
    if (!fact_labels_read(arena, fuzz_file(arena, "input", packed), &labels, error))
        return false;
    for (size_t i = 0; i < labels.symbols.count; i++)
        assert_near(labels.symbols.items[i].instructions.items->taken, 0.5, 0.5);
    return true;
}

static bool read_timings(Arena *arena, Bytes input, Error *error)
{
    Timings timings;
    if (!timings_read(arena, fuzz_file(arena, "input", input), &timings, error))
        return false;
    for (size_t i = 0; i < timings.sweeps.count; i++) {
        const Sweep *sweep = &timings.sweeps.items[i];
        for (size_t set = 0; set < timings.sets.count; set++)
            for (Runs runs = RUNS_ALL; runs <= RUNS_ODD; runs++) {
                double speedup = sweep_speedup(sweep, sweep->binary_of_set[set], runs);
                REQUIRE(isfinite(speedup) && speedup >= 0, "a speed-up is %g", speedup);
            }
    }
    return true;
}

static bool read_result(Arena *arena, Bytes input, Error *error)
{
    Result result;
    if (!result_read(arena, "input", input.bytes, &result, error))
        return false;
    fuzz_views(arena, &result, input.size);
    return true;
}

static bool read_journal(Arena *arena, Bytes input, Error *error)
{
    fuzz_file(arena, "tuning/journal.jsonl", input);
    Journal journal;
    History history = {arena};
    bool ok = journal_open(arena, &request, &journal, error) &&
              journal_replay(&journal, &space, &history, error);
    journal_close(&journal);
    size_t leaders[4], count = ok ? history_leaders(&history, leaders, COUNT_OF(leaders)) : 0;
    for (size_t i = 0; i < count; i++) {
        const TunedBinary *leader = history_binary(&history, leaders[i]);
        REQUIRE(isfinite(leader->score + tuned_binary_error(&history, leader)), "a score is lost");
    }
    return ok;
}

static bool read_tunings(Arena *arena, Bytes input, Error *error)
{
    TuningDataset all = {0};
    if (!tuning_dataset_read(arena, fuzz_file(arena, "input", input), &all, error))
        return false;
    for (size_t i = 0; i < all.count; i++) {
        const TimedSets *sets = &all.items[i].advised;
        for (size_t set = 0; set < sets->count; set++) {
            const BuildFeatures *comparison = sets->items[set].comparison;
            for (size_t k = 0; comparison && k < BUILD_INPUT_COUNT; k++)
                REQUIRE(isfinite(comparison->inputs[k]), "an input is not finite");
        }
    }
    return true;
}

static bool read_recipe(Arena *arena, Bytes input, Error *error)
{
    fuzz_file(arena, "packages/input.recipe", input);
    RecipeList recipes = {0};
    return recipes_load(arena, corpus, &recipes, error);
}

/* Runs a loop of `add [rsi], eax` and `jne`. */
static bool read_table(Arena *arena, Bytes input, Error *error)
{
    const Cpu *cpu = cpu_choose(arena, fuzz_file(arena, "cpu.json", input), error);
    if (!cpu)
        return false;
    Simulator *simulator = simulator_create(cpu);
    BlockShape shape = {0x1000, (const uint8_t *)"\x01\x06\x75\xfc",   (uint8_t[]){2, 2},
                        2,      (BlockAccess[]){{0, 4}, {0, 4, true}}, 2};
    Block *block = simulator_add_block(simulator, &shape);
    for (uint64_t at = 1 << 20; at < 9 << 20; at += 1 << 20)
        simulator_run(simulator, &(BlockRun){block, 2, 2, (uint64_t[]){at, at}, shape.address});
    double cycles = simulator_cycles(simulator);
    simulator_destroy(simulator);
    REQUIRE(cycles > 0, "a loop took no time");
    return true;
}

static bool run(Arena *arena, Bytes input)
{
    static bool (*const readers[KIND_COUNT])(Arena *, Bytes, Error *) = {
        read_labels,  read_timings, read_result, read_journal,
        read_tunings, read_recipe,  read_table,  read_facts};
    if (input.size == 0)
        return false;
    Error error = {0};
    Kind kind = (unsigned char)*input.bytes % KIND_COUNT;
    return fuzz_outcome(readers[kind](arena, (Bytes){input.bytes + 1, input.size - 1}, &error),
                        &error);
}

const FuzzTarget fuzz_dataset = {
    "dataset", sow, run,
    "predicted|simulated|counted|imported|source|O0|front_end|back_end|server|client|hpc|timed|"
    "unbuilt|failed|differs|build|run|sitting|rejection|result|wall|printed|zen5|golden-cove|"
    "\"partial\":true,|\"workload\":\"hpc\",|\"side\":\"test\",|\"mhz\":[0],|\"level\":\"O0\",|"
    "\"memory.l1.ways\":1,|\"memory.l3.sets\":1,|\"core.window\":16,|\nworkload a*: |\ntimed: a\n|"
    "\nalike a: |\nsplit: test|\nfolder: a|\nsuite: a|\n  "
    "|build/|\r\n|\xef\xbb\xbf|\x1b[|</script>"};
