/* A loop's first rounds are followed, and then it leaps to its last one. The rounds that were
 * followed stand for all. A loop that holds others first scouts, with nothing recorded, and leaps
 * to its middle, where a triangle has its mean width. */
#include "whatif/walker.h"

enum {
    SCOUTED_ROUNDS = 2,
    FEWEST_ROUNDS = 3,
    STEADY_ROUNDS = 8,  /* to even out the branches of a round */
    UNEVEN_ROUNDS = 40, /* after which a loop that halves or doubles is over */
    LARGEST_SAMPLES = 6,
    WELL_KNOWN_RUNS = 2,
};
static const double warm_share = 0.4; /* of a sample, in which the pipeline fills */

typedef struct {
    Walker *walker;
    const Activation *activation;
    WalkFrame *frame;
    uint32_t header;
    Pace pace;
    Ending ending;
    Exit exit; /* a copy of the ending's */
    /* Where the sample began, and where its steady part did: */
    uint64_t first_round, steady_round;
    size_t first_pass, steady_pass, recorded, leaps;
} Run;

static Nest *nest_of(const Run *run)
{
    return &run->walker->trace.nests.items[run->frame->nest];
}

static void restart(Run *run)
{
    run->frame->run = ++run->walker->runs;
    run->frame->round = 0;
    run->frame->progress.exit_count = run->frame->progress.snapshot_count = 0;
    run->ending = (Ending){0};
}

static uint32_t go_round(Run *run)
{
    Walker *walker = run->walker;
    WalkFrame *frame = run->frame;
    if (!run->ending.exit)
        progress_begin_round(&frame->progress, &walker->emulator.state, frame->round);
    walker->line_count = 0;
    uint32_t next = walk_round(walker, run->activation, frame->loop, run->header);
    frame->round++;
    return next;
}

static Ending foresee(Run *run)
{
    WalkFrame *frame = run->frame;
    progress_pace(&frame->progress, run->walker->synthetic, &run->walker->emulator.state,
                  frame->round, &run->pace);
    return progress_ending(&frame->progress, &run->pace);
}

static void settle(Run *run, Ending ending)
{
    run->exit = *ending.exit;
    run->ending = (Ending){&run->exit, ending.rounds, ending.is_exact};
}

static void leap(Run *run, uint64_t round)
{
    WalkFrame *frame = run->frame;
    if (round <= frame->round)
        return;
    pace_apply(&run->pace, &run->walker->emulator.state, round - frame->round);
    frame->round = round;
    frame->run = ++run->walker->runs; /* so that no step is taken across the gap */
    run->walker->leaps++;
}

static void scout(Run *run)
{
    Walker *walker = run->walker;
    State before = walker->emulator.state;
    uint32_t next = run->header;
    Ending ending = {0};
    walker->records = false;
    while (next == run->header && !ending.is_exact && run->frame->round <= SCOUTED_ROUNDS) {
        next = go_round(run);
        if (next == run->header && run->frame->round >= SCOUTED_ROUNDS)
            ending = foresee(run);
    }
    walker->records = true;
    if (next == run->header && ending.is_exact && ending.rounds > 2 * FEWEST_ROUNDS) {
        settle(run, ending);
        leap(run, ending.rounds / 2);
    } else {
        progress_teach(&run->frame->progress, walker->synthetic);
        walker->emulator.state = before;
        restart(run);
    }
}

/* ---- The sample ---- */

static size_t sample_size(const Run *run)
{
    size_t sample = run->walker->plan.sample;
    return nest_of(run)->runs < WELL_KNOWN_RUNS ? sample : sample / 3;
}

static bool has_sampled(const Run *run)
{
    const Walker *walker = run->walker;
    uint64_t rounds = run->frame->round - run->first_round;
    size_t recorded = walker->recorded - run->recorded, sample = sample_size(run);
    if (!run->ending.exit && rounds < SCOUTED_ROUNDS)
        return false;
    if (!walker->records)
        return true;
    bool is_heavy = walker->leaps > run->leaps || recorded > LARGEST_SAMPLES * sample;
    return recorded >= sample && (is_heavy || rounds >= STEADY_ROUNDS);
}

/* Of the exits that the data decides, the one that is met most often. */
static Exit data_exit(const Run *run)
{
    const Progress *progress = &run->frame->progress;
    const CodeFunction *function = run->activation->function;
    Exit best = {.target = CFG_NONE};
    uint32_t most = 0;
    for (const Exit *exit = progress->exits; exit < progress->exits + progress->exit_count;
         exit++) {
        uint32_t rank =
            function->blocks[exit->target].is_rare ? 1 : 2 * exit->seen + exit->is_unsure;
        best = rank > most ? *exit : best;
        most = rank > most ? rank : most;
    }
    for (size_t i = 0; !best.block && i < function->cfg->edges.count; i++) {
        FlowEdge edge = function->cfg->edges.items[i];
        if (cfg_loop_holds(function->cfg, run->frame->loop, edge.from) &&
            !cfg_loop_holds(function->cfg, run->frame->loop, edge.to) &&
            !function->blocks[edge.to].is_rare)
            best = (Exit){&function->blocks[edge.from], edge.to};
    }
    return best;
}

/* Returns whether it is known by now how the loop ends. */
static bool find_ending(Run *run)
{
    Walker *walker = run->walker;
    uint64_t round = run->frame->round;
    if (run->ending.exit)
        return true;
    Ending ending = foresee(run);
    if (!ending.is_exact &&
        round < (ending.exit && walker->records ? UNEVEN_ROUNDS : FEWEST_ROUNDS + !ending.exit))
        return false;
    Exit exit = ending.exit ? *ending.exit : data_exit(run);
    if (!ending.exit)
        ending.rounds = walk_assumed_rounds(walker, run->frame, &exit);
    ending.exit = &exit;
    settle(run, ending);
    return true;
}

static void weigh(Run *run, uint64_t rounds)
{
    Walker *walker = run->walker;
    uint64_t end = run->frame->round;
    if (!walker->records)
        return;
    bool has_steady_part = run->steady_round > run->first_round && run->steady_round < end;
    uint64_t warming = has_steady_part ? run->steady_round - run->first_round : 0;
    double factor = (double)(rounds - warming) / (double)(end - run->first_round - warming);
    for (size_t i = has_steady_part ? run->steady_pass : run->first_pass;
         factor != 1 && i < walker->trace.passes.count; i++)
        walker->trace.passes.items[i].weight *= factor;
    Nest *nest = nest_of(run);
    nest->trips += ((double)rounds - nest->trips) / ++nest->runs;
    nest->last_trips = rounds;
}

/* The last round is followed too, since the code after it may count on what it leaves. */
static uint32_t leave(Run *run)
{
    Walker *walker = run->walker;
    uint64_t rounds =
        run->ending.rounds > run->frame->round ? run->ending.rounds : run->frame->round;
    bool records = walker->records;
    const CodeBlock *exit = run->exit.block;
    bool tests_first = run->ending.is_exact &&
                       exit == &run->activation->function->blocks[run->header] &&
                       exit->next != run->header && exit->target != run->header;
    weigh(run, rounds - (tests_first && rounds > run->frame->round));
    leap(run, rounds - run->ending.is_exact);
    walker->records = false;
    uint32_t next = run->ending.is_exact ? go_round(run) : run->header;
    walker->records = records;
    return next == run->header ? run->exit.target : next;
}

static bool is_steered(const Compared *compared)
{
    return (compared->left.flags | compared->right.flags) & VALUE_IS_STEERED;
}

static void note_data_exit(Run *run)
{
    const Progress *progress = &run->frame->progress;
    const CodeFunction *function = run->activation->function;
    uint32_t parent = function->cfg->loops.items[run->frame->loop].parent;
    Nest *nest = nest_of(run);
    for (const Exit *exit = progress->exits;
         exit < progress->exits + progress->exit_count && !nest->breaks; exit++) {
        if (!exit->is_unsure || function->blocks[exit->target].is_rare ||
            !((exit->left_origins | exit->right_origins) & run->walker->synthetic->arrays))
            continue;
        nest->data_exit = exit->block->last;
        nest->breaks = nest->depth > 1 &&
                       (parent == CFG_NONE || cfg_loop_holds(function->cfg, parent, exit->target));
    }
}

/* A short search is walked to its bound, but its end is as hard to foresee as if it had stopped. */
static void end_naturally(Run *run)
{
    Walker *walker = run->walker;
    Nest *nest = nest_of(run);
    uint64_t rounds = run->frame->round;
    if (!compared_is_unsure(walker->synthetic, &walker->emulator.state.compared))
        nest->kind = TRIPS_COMPUTED;
    if (walker->records && walker->trace.passes.count > run->first_pass && nest->runs > 0 &&
        !nest->is_split)
        walker->trace.passes.items[walker->trace.passes.count - 1].surprises |=
            nest->last_trips != rounds || nest->breaks ||
            is_steered(&walker->emulator.state.compared);
    weigh(run, rounds);
}

static uint32_t sample(Run *run)
{
    Walker *walker = run->walker;
    run->first_round = run->steady_round = run->frame->round;
    run->first_pass = walker->trace.passes.count;
    run->recorded = walker->recorded;
    run->leaps = walker->leaps;
    for (;;) {
        uint32_t next = go_round(run);
        note_data_exit(run);
        nest_of(run)->is_steered |= is_steered(&walker->emulator.state.compared);
        if (next != run->header) {
            end_naturally(run);
            return next;
        }
        if (has_sampled(run) && find_ending(run))
            return leave(run);
        if (run->steady_round == run->first_round &&
            (double)(walker->recorded - run->recorded) >= warm_share * (double)sample_size(run)) {
            run->steady_round = run->frame->round;
            run->steady_pass = walker->trace.passes.count;
        }
    }
}

static uint32_t find_nest(Walker *walker, const Activation *activation, uint32_t loop)
{
    WalkTrace *trace = &walker->trace;
    uint32_t parent = walker->frames[walker->depth].nest;
    uint32_t number =
        walker_site(walker, &walker->nests, &activation->function->cfg->loops.items[loop],
                    activation, trace->nests.count);
    if (number == trace->nests.count)
        LIST_PUSH(
            walker->arena, &trace->nests,
            (Nest){parent, walker->depth + 1, activation->function, loop, activation->context});
    trace->nests.items[parent].has_children = true;
    return number;
}

uint32_t walk_loop(Walker *walker, const Activation *activation, uint32_t loop)
{
    const CodeFunction *function = activation->function;
    uint32_t nest = find_nest(walker, activation, loop);
    Run run;
    run.walker = walker;
    run.activation = activation;
    run.header = function->cfg->loops.items[loop].header;
    run.frame = &walker->frames[++walker->depth];
    run.frame->nest = nest;
    run.frame->loop = loop;
    restart(&run);
    if (walker->records && function->holds_loops[loop])
        scout(&run);
    uint32_t next = sample(&run);
    const Progress *progress = &run.frame->progress;
    const CodeBlock *exit = run.ending.exit ? run.exit.block
                            : progress->exit_count > 0
                                ? progress->exits[progress->exit_count - 1].block
                                : NULL;
    if (exit && (!nest_of(&run)->exit || run.ending.exit))
        nest_of(&run)->exit = exit->last;
    for (const Exit *each = progress->exits; each < progress->exits + progress->exit_count; each++)
        if (each->block == exit)
            nest_of(&run)->bound_origins |= each->left_origins | each->right_origins;
    progress_teach(progress, walker->synthetic);
    walker->depth--;
    return next;
}
