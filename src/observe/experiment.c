/* A replay forces the outcomes that the caches and predictors gave in the run, so it needs no
 * warming. It is compared with a replay of the same window unchanged, and the part that it saves is
 * applied to the window's time in the run. */
#include "observe/experiment.h"

#include "pipeline/cpu.h"
#include "pipeline/predictor.h"

#include <stdlib.h>

enum { STAND_IN_SIZE = 4 /* micro-ops */ };

typedef struct {
    Block *plain;        /* NULL until it is needed */
    Block *changed;      /* NULL unless the remedy changes one of its instructions */
    uint32_t experiment; /* in which that was found out */
} TrialBlock;

struct Experimenter {
    const Observation *observation;
    const KeptWindows *kept;
    Simulator *simulator;
    Arena arena, scratch;
    TrialBlock *blocks;
    Block *lone_load, *stand_in;
    double baselines[MOST_KEPT_WINDOWS]; /* 0 until they are needed */
    /* Of the current experiment: */
    uint32_t experiment;
    const Remedy *remedy;
    const Change **changes;            /* by an instruction's number */
    const ObservedInstruction *anchor; /* where the loop's iterations are cut apart */
};

/* One replay of a window. */
typedef struct {
    Experimenter *experimenter;
    const Remedy *remedy; /* NULL for the baseline */
    const KeptWindow *window;
    const PassRole *roles;
    size_t pass, access, fetch;
    size_t skips_until; /* a pass */
    uint32_t iteration;
    double owed; /* micro-ops of the stand-in */
    double time;
} WindowReplay;

static const FetchOutcome no_delays[UINT8_MAX];

Experimenter *experimenter_create(const Observation *observation)
{
    static const uint8_t load_mm7[] = {0x0f, 0x6f, 0x3d, 0, 0, 0, 0}, nop[] = {0x90};
    const ObservedRun *run = &observation->run;
    Experimenter *experimenter = heap_alloc(1, sizeof *experimenter);
    Arena *arena = &experimenter->arena;
    experimenter->observation = observation;
    experimenter->kept = &run->profile->kept;
    Simulator *simulator = experimenter->simulator = simulator_create(run->cpu);
    experimenter->blocks = ARENA_NEW(arena, TrialBlock, experimenter->kept->block_count);
    experimenter->changes = ARENA_NEW(arena, const Change *, run->instructions.count);
    experimenter->lone_load =
        simulator_add_block(simulator, &(BlockShape){0, load_mm7, &(uint8_t){sizeof load_mm7}, 1,
                                                     &(BlockAccess){0, 8}, 1});
    experimenter->stand_in = block_edit(
        arena, run->cpu, simulator_add_block(simulator, &(BlockShape){0, nop, &(uint8_t){1}, 1}),
        &(InstructionEdit){EDIT_DROP, STAND_IN_SIZE});
    return experimenter;
}

void experimenter_destroy(Experimenter *experimenter)
{
    simulator_destroy(experimenter->simulator);
    arena_free(&experimenter->arena);
    arena_free(&experimenter->scratch);
    free(experimenter);
}

static ObservedInstruction *const *instructions_of(const Experimenter *experimenter,
                                                   const KeptBlock *block)
{
    return experimenter->observation->blocks[block->number];
}

static Block *plain_block(Experimenter *experimenter, const KeptBlock *kept)
{
    TrialBlock *block = &experimenter->blocks[kept->number];
    if (!block->plain)
        block->plain = simulator_add_block(experimenter->simulator, &kept->shape);
    return block->plain;
}

/* NULL if the remedy leaves it alone. */
static Block *changed_block(Experimenter *experimenter, const KeptBlock *kept)
{
    TrialBlock *block = &experimenter->blocks[kept->number];
    if (block->experiment == experimenter->experiment)
        return block->changed;
    *block = (TrialBlock){block->plain, NULL, experimenter->experiment};
    InstructionEdit *edits = NULL;
    for (size_t i = 0; i < kept->shape.instruction_count; i++) {
        const ObservedInstruction *instruction = instructions_of(experimenter, kept)[i];
        const Change *change = experimenter->changes[instruction->number];
        if (change && !edits)
            edits =
                ARENA_NEW(&experimenter->scratch, InstructionEdit, kept->shape.instruction_count);
        if (change && !instruction->op.is_repeated)
            edits[i] = change->edit;
    }
    if (edits)
        block->changed = block_edit(&experimenter->scratch, experimenter->observation->run.cpu,
                                    plain_block(experimenter, kept), edits);
    return block->changed;
}

static bool is_replaced(const Experimenter *experimenter, const PassRole *role)
{
    const Change *change = role->caller ? experimenter->changes[role->caller->number] : NULL;
    return (change && change->replaces_call) ||
           (role->allocates && experimenter->remedy->replaces_allocator);
}

static void run_pass(WindowReplay *replay, const BlockRun *run)
{
    simulator_run(replay->experimenter->simulator, run);
    if (replay->window->passes.items[replay->pass].counts)
        replay->time += (double)simulator_pass_time(replay->experimenter->simulator);
}

static void pay(WindowReplay *replay, double micro_ops)
{
    replay->owed += micro_ops;
    while (replay->owed >= STAND_IN_SIZE) {
        run_pass(replay, &(BlockRun){replay->experimenter->stand_in, 1,
                                     .forced_hits = &(uint8_t){0}, .forced_fetches = no_delays});
        replay->owed -= STAND_IN_SIZE;
    }
}

static void skip_pass(WindowReplay *replay, const KeptPass *pass, bool opens)
{
    const KeptWindow *window = replay->window;
    const StandIn *stand_in = &replay->remedy->stand_in;
    pay(replay, opens * stand_in->micro_ops + (double)stand_in->part * pass->instructions);
    for (size_t i = replay->access; stand_in->keeps_misses && i < replay->access + pass->accesses;
         i++)
        if (window->hits[i] & HIT_LEVEL_MASK)
            run_pass(replay,
                     &(BlockRun){replay->experimenter->lone_load, 1, 1, &window->addresses.items[i],
                                 .forced_hits = &window->hits[i], .forced_fetches = no_delays});
}

/* The pass that starts the next iteration; or 0 if the loop or the window ends first. */
static size_t find_next_iteration(const WindowReplay *replay)
{
    const Experimenter *experimenter = replay->experimenter;
    int depth = replay->roles[replay->pass].depth;
    for (size_t i = replay->pass + 1;
         i < replay->window->passes.count && replay->roles[i].depth >= depth; i++) {
        const ObservedInstruction *first =
            instructions_of(experimenter, replay->window->passes.items[i].block)[0];
        if (replay->roles[i].depth == depth && first == experimenter->anchor)
            return i;
        if (replay->roles[i].depth == depth && !observed_loop_holds(replay->remedy->loop, first))
            break;
    }
    return 0;
}

/* The last iteration of each run stays, with the exit's mispredict. */
static void thin_loop(WindowReplay *replay)
{
    size_t next = find_next_iteration(replay);
    if (replay->iteration++ == 0)
        pay(replay, replay->remedy->stand_in.micro_ops);
    replay->skips_until = replay->iteration % replay->remedy->keeps_every != 0 ? next : 0;
    replay->iteration = next ? replay->iteration : 0;
}

static unsigned improve_hit(unsigned hit, unsigned outcomes)
{
    if (outcomes & OUTCOME_CACHED)
        hit &= ~(unsigned)(HIT_LEVEL_MASK | HIT_PREFETCHED | HIT_LINE_LOST);
    if (outcomes & OUTCOME_PREFETCHED && hit & HIT_LEVEL_MASK)
        hit |= HIT_PREFETCHED;
    if (outcomes & OUTCOME_TRANSLATED)
        hit &= ~(unsigned)(HIT_AFTER_TLB_MISS | HIT_AFTER_PAGE_WALK);
    return hit;
}

static void run_changed(WindowReplay *replay, const KeptPass *pass, BlockRun run)
{
    const Experimenter *experimenter = replay->experimenter;
    ObservedInstruction *const *instructions = instructions_of(experimenter, pass->block);
    FetchOutcome fetches[UINT8_MAX];
    uint8_t hits[MOST_PASS_ACCESSES];
    for (size_t i = 0; i < pass->instructions; i++) {
        const Change *change = experimenter->changes[instructions[i]->number];
        fetches[i] = run.forced_fetches[i];
        if (replay->remedy->fetches_at_once)
            fetches[i] =
                (FetchOutcome){fetches[i].branch == MISPREDICTED ? MISPREDICTED : PREDICTED};
        if (change && change->outcomes & OUTCOME_PREDICTED)
            fetches[i].branch = PREDICTED;
        if (change && change->outcomes & OUTCOME_DECODED)
            fetches[i].is_decoded = false;
    }
    for (size_t i = 0; i < pass->accesses; i++) {
        const Change *change =
            experimenter->changes[instructions[pass->block->shape.accesses[i].instruction]->number];
        hits[i] = (uint8_t)improve_hit(run.forced_hits[i], change ? change->outcomes : 0);
    }
    run.forced_fetches = fetches;
    run.forced_hits = hits;
    run_pass(replay, &run);
}

static void replay_pass(WindowReplay *replay, const KeptPass *pass)
{
    Experimenter *experimenter = replay->experimenter;
    const KeptWindow *window = replay->window;
    const Remedy *remedy = replay->remedy;
    const PassRole *role = &replay->roles[replay->pass];
    if (remedy && replay->pass >= replay->skips_until &&
        instructions_of(experimenter, pass->block)[0] == experimenter->anchor)
        thin_loop(replay);
    if (remedy && replay->pass < replay->skips_until) {
        skip_pass(replay, pass, false);
        return;
    }
    if (remedy && is_replaced(experimenter, role)) {
        skip_pass(replay, pass,
                  remedy->replaces_allocator ? role->opens_allocator : role->opens_call);
        return;
    }
    Block *changed = remedy ? changed_block(experimenter, pass->block) : NULL;
    BlockRun run = {changed ? changed : plain_block(experimenter, pass->block),
                    pass->instructions,
                    pass->accesses,
                    window->addresses.items + replay->access,
                    replay->pass + 1 < window->passes.count ? pass[1].block->shape.address
                                                            : window->next,
                    .forced_hits = window->hits + replay->access,
                    .forced_fetches = window->fetches.items + replay->fetch};
    if (changed || (remedy && remedy->fetches_at_once))
        run_changed(replay, pass, run);
    else
        run_pass(replay, &run);
    if (remedy && remedy->cleans_upper)
        simulator_set_upper(experimenter->simulator, false);
}

static double replay_window(Experimenter *experimenter, size_t index, const Remedy *remedy)
{
    const KeptWindow *window = &experimenter->kept->windows[index];
    WindowReplay replay = {experimenter, remedy, window, experimenter->observation->roles[index]};
    simulator_set_upper(experimenter->simulator, window->has_dirty_upper);
    simulator_share_lines(experimenter->simulator, window->shared.items,
                          remedy && remedy->shares_no_lines ? 0 : window->shared.count);
    for (; replay.pass < window->passes.count; replay.pass++) {
        const KeptPass *pass = &window->passes.items[replay.pass];
        replay_pass(&replay, pass);
        replay.access += pass->accesses;
        replay.fetch += pass->instructions;
    }
    return replay.time;
}

static double saved_in_window(Experimenter *experimenter, size_t index)
{
    const KeptWindow *window = &experimenter->kept->windows[index];
    double *baseline = &experimenter->baselines[index], time = 0;
    if (*baseline == 0)
        *baseline = replay_window(experimenter, index, NULL);
    for (const KeptPass *pass = window->passes.items;
         pass < window->passes.items + window->passes.count; pass++)
        time += pass->counts ? pass->time : 0;
    double part = *baseline > 0
                      ? 1 - replay_window(experimenter, index, experimenter->remedy) / *baseline
                      : 0;
    return part * time * window->scale / cpu_issue_width(experimenter->observation->run.cpu);
}

/* The time of the passes that the remedy touches. */
static double exposure_of(Experimenter *experimenter, size_t index)
{
    const KeptWindow *window = &experimenter->kept->windows[index];
    const Remedy *remedy = experimenter->remedy;
    bool touches_all = remedy->fetches_at_once || remedy->cleans_upper ||
                       (remedy->shares_no_lines && window->shared.count > 0);
    double time = 0;
    for (size_t i = 0; i < window->passes.count; i++) {
        const KeptPass *pass = &window->passes.items[i];
        if (pass->counts &&
            (touches_all || changed_block(experimenter, pass->block) ||
             is_replaced(experimenter, &experimenter->observation->roles[index][i]) ||
             (remedy->loop &&
              instructions_of(experimenter, pass->block)[0] == experimenter->anchor)))
            time += pass->time;
    }
    return time * window->scale;
}

static const ObservedInstruction *find_anchor(const ObservedLoop *loop)
{
    const ObservedInstruction *anchor = loop->header;
    EACH_OBSERVED(member, &loop->body)
        anchor = member->starts > anchor->starts ? member : anchor;
    return anchor;
}

static void set_changes(Experimenter *experimenter, const Remedy *remedy, bool are_made)
{
    for (const Change *change = remedy->changes.items;
         change < remedy->changes.items + remedy->changes.count; change++)
        experimenter->changes[change->instruction->number] = are_made ? change : NULL;
}

/* Windows are drawn at even steps through the exposure, so each draw stands for as much of it. */
double experiment_run(Experimenter *experimenter, const Remedy *remedy, size_t windows)
{
    arena_reset(&experimenter->scratch);
    experimenter->experiment++;
    experimenter->remedy = remedy;
    experimenter->anchor = remedy->loop ? find_anchor(remedy->loop) : NULL;
    set_changes(experimenter, remedy, true);
    double exposures[MOST_KEPT_WINDOWS], total = 0, saved = 0;
    for (size_t i = 0; i < experimenter->kept->count; i++)
        total += exposures[i] = exposure_of(experimenter, i);
    double step = total / (double)windows, passed = step / 2;
    for (size_t i = 0; total > 0 && i < experimenter->kept->count; i++) {
        passed += exposures[i];
        double draws = (double)(uint64_t)(passed / step);
        passed -= draws * step;
        if (draws > 0)
            saved += draws * step / exposures[i] * saved_in_window(experimenter, i);
    }
    set_changes(experimenter, remedy, false);
    return saved;
}
