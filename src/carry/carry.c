#include "carry/carry.h"

#include "base/parallel.h"
#include "carry/attach.h"
#include "carry/branches.h"
#include "carry/fit.h"
#include "carry/judge.h"
#include "carry/kinship.h"
#include "carry/rates.h"
#include "carry/reopen.h"
#include "carry/sampling.h"
#include "toolchain/command_line.h"

enum { MOST_REFITS = 3 };
enum { FIRST_NUMBER = 1 << 24 }; /* above that of any compile of the caller's */

/* One version of one file. */
typedef struct {
    Arena arena;
    CompileRequest request;
    ExpandedUnit expansion;
    bool is_wanted, has_failed;
    Error error;
} UnitTask;

typedef struct {
    Arena *arena, scratch;
    const CarryRequest *request;
    UnitTask *tasks; /* each unit's old version, and then its new one */
    size_t count;
} Carrier;

static void read_unit(void *context, size_t item, int worker)
{
    (void)worker;
    UnitTask *task = &((Carrier *)context)->tasks[item];
    if (task->is_wanted)
        task->has_failed =
            !expansion_read(&task->arena, &task->request, &task->expansion, &task->error);
}

static void compile_unit(void *context, size_t item, int worker)
{
    (void)worker;
    const Carrier *carrier = context;
    UnitTask *task = &carrier->tasks[item];
    if (task->is_wanted && !task->has_failed)
        task->has_failed = !expansion_compile(&task->arena, &task->request, carrier->request->cache,
                                              &task->expansion, &task->error);
}

/* Compiles the units whose expansions differ. Returns why it could not, or NULL. */
static const char *compile_units(Carrier *carrier)
{
    UnitTask *tasks = carrier->tasks;
    const CarryUnit *units = carrier->request->units.items;
    for (size_t i = 0; i < carrier->count; i++) {
        tasks[i].request = units[i / 2].sides[i % 2];
        tasks[i].request.number = FIRST_NUMBER + i;
        tasks[i].is_wanted = tasks[i].request.path != NULL;
    }
    parallel_for(carrier->count, carrier->request->threads, read_unit, carrier);
    for (size_t i = 0; i < carrier->count; i += 2)
        if (!tasks[i].has_failed && tasks[i].expansion.digest == tasks[i + 1].expansion.digest)
            tasks[i].is_wanted = tasks[i + 1].is_wanted = false;
    parallel_for(carrier->count, carrier->request->threads, compile_unit, carrier);
    for (size_t i = 0; i < carrier->count; i++)
        if (tasks[i].has_failed && units[i / 2].ran_as)
            return arena_format(carrier->arena, "the %s version of %s does not compile",
                                i % 2 ? "new" : "old", file_name(tasks[i].request.path));
    return NULL;
}

static CarryProgram build_version(Carrier *carrier, size_t side)
{
    ExpandedUnits units = {0};
    for (size_t i = side; i < carrier->count; i += 2) {
        const UnitTask *task = &carrier->tasks[i];
        LIST_PUSH(&carrier->scratch, &units, task->expansion.code ? &task->expansion : NULL);
    }
    return carry_program_build(&carrier->scratch, &units);
}

/* From here on, the version that ran is called the old one. Returns why neither is, or NULL. */
static const char *attach_either(Carrier *carrier, CarryProgram programs[2], bool *is_reversed)
{
    StringList files = {0};
    for (size_t i = 0; i < carrier->count; i++)
        if (carrier->tasks[i].is_wanted && carrier->request->units.items[i / 2].ran_as)
            LIST_PUSH(&carrier->scratch, &files, carrier->request->units.items[i / 2].ran_as);
    const char *stranger = NULL;
    for (size_t side = CARRY_OLD; side <= CARRY_NEW; side++) {
        programs[CARRY_OLD] = build_version(carrier, side);
        const char *own = carry_attach_run(&carrier->scratch, carrier->request->run, &files,
                                           &programs[CARRY_OLD]);
        if (!own) {
            programs[CARRY_NEW] = build_version(carrier, !side);
            *is_reversed = side == CARRY_NEW;
            return NULL;
        }
        stranger = stranger ? stranger : own;
    }
    return arena_format(
        carrier->arena,
        "the saved run is of neither version, since it does not have the instructions of `%s`; "
        "build with the same compiler and flags, and save it again",
        stranger);
}

static const char *carry(Carrier *carrier, CarriedDiff *diff)
{
    Arena *scratch = &carrier->scratch;
    Carried carried = {carrier->request->run, carrier->request->cpu};
    CarryProgram *programs = carried.programs;
    const char *reason = compile_units(carrier);
    if (reason || (reason = attach_either(carrier, programs, &carried.is_reversed)))
        return reason;
    diff->is_of_new = carried.is_reversed;
    carry_find_twins(scratch, programs);
    kinship_find(scratch, programs);
    carried.landmarks = landmarks_find(scratch, programs);
    branches_guess(scratch, programs, &carried.landmarks);
    reopen_exits(scratch, &programs[CARRY_NEW]);
    carried.fitter = fit_counts(scratch, programs, &carried.landmarks);
    for (int round = 0; round < MOST_REFITS && reopen_ways(scratch, programs, &carried.landmarks);
         round++)
        carried.fitter = fit_counts(scratch, programs, &carried.landmarks);
    rates_carry(scratch, programs, &carried.landmarks);
    for (int side = CARRY_OLD; side <= CARRY_NEW; side++)
        sampling_cost_nodes(carrier->request->cpu, &programs[side]);
    judge_carried(carrier->arena, scratch, &carried, diff);
    return diff->reason;
}

static const char *check_run(Arena *arena, const CarryRequest *request)
{
    const Result *run = request->run;
    const Warning *flaw = warnings_unfit(&run->warnings);
    if (!run->assembly || !run->calls)
        return "the saved run lacks its instructions or its calls; save one with `measure --save "
               "--backend simulated`";
    if (flaw)
        return arena_format(arena, "the saved run is unfit (%s)", warning_key(flaw->kind));
    if (run->inside)
        return arena_format(arena, "the saved run covers only `%s`", run->inside);
    return request->cpu
               ? NULL
               : arena_format(arena,
                              "the saved run's table, %s, is not shipped; name its file with --cpu",
                              run->cpu);
}

CarriedDiff *carry_compare(Arena *arena, const CarryRequest *request)
{
    CarriedDiff *diff = ARENA_NEW(arena, CarriedDiff, 1);
    *diff = (CarriedDiff){request->run->cpu, command_line_join(arena, &request->run->command),
                          .verdict = VERDICT_UNCLEAR, check_run(arena, request)};
    if (diff->reason)
        return diff;
    Carrier carrier = {arena, .request = request, .count = 2 * request->units.count};
    carrier.tasks = ARENA_NEW(&carrier.scratch, UnitTask, carrier.count);
    diff->reason = carry(&carrier, diff);
    for (size_t i = 0; i < carrier.count; i++) {
        expansion_close(&carrier.tasks[i].expansion);
        arena_free(&carrier.tasks[i].arena);
    }
    arena_free(&carrier.scratch);
    return diff;
}
