/* A loop's first iterations are followed, and then the walk skips to its last one. The iterations
 * that were followed stand for all. A loop that holds others is first probed, with nothing
 * recorded, and then sampled in its middle, where a triangular nest has its mean width. */
#include "whatif/walker.h"

enum {
    PROBED_ITERATIONS = 2,
    FEWEST_ITERATIONS = 3,
    STEADY_ITERATIONS = 8,  /* to even out the branches of an iteration */
    UNEVEN_ITERATIONS = 40, /* after which a loop that halves or doubles is over */
    LARGEST_SAMPLES = 6,
    WELL_KNOWN_RUNS = 2,
};
static const double warm_share = 0.4; /* of a sample, in which the pipeline fills */

typedef struct {
    Walker *walker;
    const Activation *activation;
    WalkFrame *frame;
    uint32_t header;
    InductionSteps steps;
    TripEstimate estimate;
    LoopExit exit; /* a copy of the estimate's */
    /* Where the sample began, and where its steady part did: */
    uint64_t first_iteration, steady_iteration;
    size_t first_execution, steady_execution, recorded, skips;
} LoopRun;

static LoopFacts *facts_of(const LoopRun *run)
{
    return &run->walker->trace.facts.loops.items[run->frame->loop];
}

static WalkLoop *notes_of(const LoopRun *run)
{
    return &run->walker->trace.loops.items[run->frame->loop];
}

static void restart(LoopRun *run)
{
    run->frame->run = ++run->walker->runs;
    run->frame->iteration = 0;
    run->frame->progress.exit_count = run->frame->progress.snapshot_count = 0;
    run->estimate = (TripEstimate){0};
}

static uint32_t walk_one_iteration(LoopRun *run)
{
    Walker *walker = run->walker;
    WalkFrame *frame = run->frame;
    if (!run->estimate.exit)
        progress_begin_iteration(&frame->progress, &walker->emulator.state, frame->iteration);
    walker->line_count = 0;
    uint32_t next = walk_iteration(walker, run->activation, frame->cfg_loop, run->header);
    frame->iteration++;
    return next;
}

static TripEstimate estimate_trips(LoopRun *run)
{
    WalkFrame *frame = run->frame;
    progress_steps(&frame->progress, run->walker->synthetic, &run->walker->emulator.state,
                   frame->iteration, &run->steps);
    return progress_estimate(&frame->progress, &run->steps);
}

static void settle(LoopRun *run, TripEstimate estimate)
{
    run->exit = *estimate.exit;
    run->estimate = (TripEstimate){&run->exit, estimate.iterations, estimate.is_exact};
}

static void skip_ahead(LoopRun *run, uint64_t iteration)
{
    WalkFrame *frame = run->frame;
    if (iteration <= frame->iteration)
        return;
    steps_apply(&run->steps, &run->walker->emulator.state, iteration - frame->iteration);
    frame->iteration = iteration;
    frame->run = ++run->walker->runs; /* so that no step is taken across the gap */
    run->walker->skips++;
}

static void probe_loop(LoopRun *run)
{
    Walker *walker = run->walker;
    MachineState before = walker->emulator.state;
    uint32_t next = run->header;
    TripEstimate estimate = {0};
    walker->records = false;
    while (next == run->header && !estimate.is_exact &&
           run->frame->iteration <= PROBED_ITERATIONS) {
        next = walk_one_iteration(run);
        if (next == run->header && run->frame->iteration >= PROBED_ITERATIONS)
            estimate = estimate_trips(run);
    }
    walker->records = true;
    if (next == run->header && estimate.is_exact && estimate.iterations > 2 * FEWEST_ITERATIONS) {
        settle(run, estimate);
        skip_ahead(run, estimate.iterations / 2);
    } else {
        progress_classify_inputs(&run->frame->progress, walker->synthetic);
        walker->emulator.state = before;
        restart(run);
    }
}

/* ---- The sample ---- */

static size_t sample_size(const LoopRun *run)
{
    size_t sample = run->walker->options.sample;
    return notes_of(run)->runs < WELL_KNOWN_RUNS ? sample : sample / 3;
}

static bool has_sampled(const LoopRun *run)
{
    const Walker *walker = run->walker;
    uint64_t iterations = run->frame->iteration - run->first_iteration;
    size_t recorded = walker->recorded - run->recorded, sample = sample_size(run);
    if (!run->estimate.exit && iterations < PROBED_ITERATIONS)
        return false;
    if (!walker->records)
        return true;
    bool is_heavy = walker->skips > run->skips || recorded > LARGEST_SAMPLES * sample;
    return recorded >= sample && (is_heavy || iterations >= STEADY_ITERATIONS);
}

/* Of the exits that the data decides, the one that is met most often. */
static LoopExit data_exit(const LoopRun *run)
{
    const LoopProgress *progress = &run->frame->progress;
    const CodeFunction *function = run->activation->function;
    LoopExit best = {.target = CFG_NONE};
    uint32_t most = 0;
    for (const LoopExit *exit = progress->exits; exit < progress->exits + progress->exit_count;
         exit++) {
        uint32_t rank =
            function->blocks[exit->target].is_rare ? 1 : 2 * exit->seen + exit->is_unknown;
        best = rank > most ? *exit : best;
        most = rank > most ? rank : most;
    }
    for (size_t i = 0; !best.block && i < function->cfg->edges.count; i++) {
        FlowEdge edge = function->cfg->edges.items[i];
        if (cfg_loop_holds(function->cfg, run->frame->cfg_loop, edge.from) &&
            !cfg_loop_holds(function->cfg, run->frame->cfg_loop, edge.to) &&
            !function->blocks[edge.to].is_rare)
            best = (LoopExit){&function->blocks[edge.from], edge.to};
    }
    return best;
}

/* Returns whether it is known by now how the loop ends. */
static bool find_trip_count(LoopRun *run)
{
    Walker *walker = run->walker;
    uint64_t iteration = run->frame->iteration;
    if (run->estimate.exit)
        return true;
    TripEstimate estimate = estimate_trips(run);
    if (!estimate.is_exact &&
        iteration < (estimate.exit && walker->records ? UNEVEN_ITERATIONS
                                                      : FEWEST_ITERATIONS + !estimate.exit))
        return false;
    LoopExit exit = estimate.exit ? *estimate.exit : data_exit(run);
    if (!estimate.exit)
        estimate.iterations = walk_assumed_trips(walker, run->frame, &exit);
    estimate.exit = &exit;
    settle(run, estimate);
    return true;
}

static void weigh(LoopRun *run, uint64_t iterations)
{
    Walker *walker = run->walker;
    uint64_t end = run->frame->iteration;
    if (!walker->records)
        return;
    bool has_steady_part =
        run->steady_iteration > run->first_iteration && run->steady_iteration < end;
    uint64_t warming = has_steady_part ? run->steady_iteration - run->first_iteration : 0;
    double factor = (double)(iterations - warming) / (double)(end - run->first_iteration - warming);
    for (size_t i = has_steady_part ? run->steady_execution : run->first_execution;
         factor != 1 && i < walker->trace.executions.count; i++)
        walker->trace.executions.items[i].weight *= factor;
    LoopFacts *loop = facts_of(run);
    loop->trips += ((double)iterations - loop->trips) / ++notes_of(run)->runs;
    notes_of(run)->last_trips = iterations;
}

/* The last iteration is followed too, since the code after it may count on what it leaves. */
static uint32_t leave(LoopRun *run)
{
    Walker *walker = run->walker;
    uint64_t iterations = run->estimate.iterations > run->frame->iteration
                              ? run->estimate.iterations
                              : run->frame->iteration;
    bool records = walker->records;
    const CodeBlock *exit = run->exit.block;
    bool tests_first = run->estimate.is_exact &&
                       exit == &run->activation->function->blocks[run->header] &&
                       exit->next != run->header && exit->target != run->header;
    weigh(run, iterations - (tests_first && iterations > run->frame->iteration));
    skip_ahead(run, iterations - run->estimate.is_exact);
    walker->records = false;
    uint32_t next = run->estimate.is_exact ? walk_one_iteration(run) : run->header;
    walker->records = records;
    return next == run->header ? run->exit.target : next;
}

static bool is_steered(const CompareOperands *compared)
{
    return (compared->left.flags | compared->right.flags) & VALUE_IS_STEERED;
}

static void note_data_exit(LoopRun *run)
{
    const LoopProgress *progress = &run->frame->progress;
    const CodeFunction *function = run->activation->function;
    uint32_t parent = function->cfg->loops.items[run->frame->cfg_loop].parent;
    LoopFacts *loop = facts_of(run);
    for (const LoopExit *exit = progress->exits;
         exit < progress->exits + progress->exit_count && !loop->breaks; exit++) {
        if (!exit->is_unknown || function->blocks[exit->target].is_rare ||
            !((exit->left_origins | exit->right_origins) & run->walker->synthetic->arrays))
            continue;
        loop->data_exit = exit->block->last;
        loop->breaks = loop->depth > 1 &&
                       (parent == CFG_NONE || cfg_loop_holds(function->cfg, parent, exit->target));
    }
}

/* A short search is walked to its bound, but its end is as hard to predict as if it had stopped. */
static void end_naturally(LoopRun *run)
{
    Walker *walker = run->walker;
    LoopFacts *loop = facts_of(run);
    uint64_t iterations = run->frame->iteration;
    if (!compared_is_unknown(walker->synthetic, &walker->emulator.state.compared))
        loop->kind = TRIPS_COMPUTED;
    if (walker->records && walker->trace.executions.count > run->first_execution &&
        notes_of(run)->runs > 0 && !loop->is_split)
        walker->trace.executions.items[walker->trace.executions.count - 1].exit_mispredicted |=
            notes_of(run)->last_trips != iterations || loop->breaks ||
            is_steered(&walker->emulator.state.compared);
    weigh(run, iterations);
}

static uint32_t sample(LoopRun *run)
{
    Walker *walker = run->walker;
    run->first_iteration = run->steady_iteration = run->frame->iteration;
    run->first_execution = walker->trace.executions.count;
    run->recorded = walker->recorded;
    run->skips = walker->skips;
    for (;;) {
        uint32_t next = walk_one_iteration(run);
        note_data_exit(run);
        facts_of(run)->is_steered |= is_steered(&walker->emulator.state.compared);
        if (next != run->header) {
            end_naturally(run);
            return next;
        }
        if (has_sampled(run) && find_trip_count(run))
            return leave(run);
        if (run->steady_iteration == run->first_iteration &&
            (double)(walker->recorded - run->recorded) >= warm_share * (double)sample_size(run)) {
            run->steady_iteration = run->frame->iteration;
            run->steady_execution = walker->trace.executions.count;
        }
    }
}

static uint32_t find_loop(Walker *walker, const Activation *activation, uint32_t cfg_loop)
{
    WalkTrace *trace = &walker->trace;
    uint32_t parent = walker->frames[walker->depth].loop;
    uint32_t number =
        walker_site(walker, &walker->loops, &activation->function->cfg->loops.items[cfg_loop],
                    activation, trace->facts.loops.count);
    if (number == trace->facts.loops.count) {
        LIST_PUSH(walker->arena, &trace->facts.loops,
                  (LoopFacts){parent, walker->depth + 1, activation->function, cfg_loop,
                              activation->context, EVIDENCE_ASSUMED});
        LIST_PUSH(walker->arena, &trace->loops, (WalkLoop){0});
    }
    trace->facts.loops.items[parent].has_inner_loops = true;
    return number;
}

uint32_t walk_loop(Walker *walker, const Activation *activation, uint32_t cfg_loop)
{
    const CodeFunction *function = activation->function;
    uint32_t loop = find_loop(walker, activation, cfg_loop);
    LoopRun run;
    run.walker = walker;
    run.activation = activation;
    run.header = function->cfg->loops.items[cfg_loop].header;
    run.frame = &walker->frames[++walker->depth];
    run.frame->loop = loop;
    run.frame->cfg_loop = cfg_loop;
    restart(&run);
    if (walker->records && function->holds_loops[cfg_loop])
        probe_loop(&run);
    uint32_t next = sample(&run);
    const LoopProgress *progress = &run.frame->progress;
    const CodeBlock *exit = run.estimate.exit ? run.exit.block
                            : progress->exit_count > 0
                                ? progress->exits[progress->exit_count - 1].block
                                : NULL;
    if (exit && (!facts_of(&run)->exit || run.estimate.exit))
        facts_of(&run)->exit = exit->last;
    for (const LoopExit *each = progress->exits; each < progress->exits + progress->exit_count;
         each++)
        if (each->block == exit)
            notes_of(&run)->bound_origins |= each->left_origins | each->right_origins;
    progress_classify_inputs(progress, walker->synthetic);
    walker->depth--;
    return next;
}
