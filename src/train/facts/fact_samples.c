#include "train/facts/fact_samples.h"

#include "base/hash.h"
#include "base/random.h"
#include "code/symbol_key.h"

#include <math.h>
#include <string.h>

enum { MOST_INSTRUCTIONS = 12000, FEWEST_SAMPLES_FOR_SHARES = 200 };
/* A function that ran briefly or never is learned from this often. */
enum { BRIEF_ONE_IN = 3, IDLE_ONE_IN_FACTS = 6, BUSY_INSTRUCTIONS = 20000 };

/* A rate counts in full from this many cases, and a heat spans this many decades of a program. */
static const double sure_samples = 300, sure_executions = 10000, heat_decades = 5;

typedef struct {
    const PlacedInstructions *instructions;
    const CodeFunction *function;
    const HostFunction *host;
    const InstructionLabel **labels; /* for each of the host's instructions */
} LabelledHost;

static const InstructionLabel never_ran;

/* A function's cold part has a symbol of its own. */
static const InstructionLabel **find_labels(Arena *scratch, const LabelledHost *labelled,
                                            const FactLabels *labels, uint64_t *code)
{
    const Image *image = &labelled->instructions->compiled->code->object->image;
    const InstructionLabel **found =
        ARENA_NEW(scratch, const InstructionLabel *, labelled->host->count);
    const CodeRange *current = NULL;
    const SymbolLabels *symbol = NULL;
    for (uint32_t i = 0; i < labelled->host->count; i++) {
        uint64_t address = labelled->instructions->all.items[labelled->host->first + i].op->address;
        const CodeRange *range = image_range_before(image, address);
        if (range && range != current) {
            const char *key = symbol_key(scratch, image, current = range);
            symbol = fact_labels_find(labels, key);
            *code = i == 0 ? hash_bytes(HASH_START, key, strlen(key)) : *code;
        }
        const InstructionLabel *label =
            range && symbol ? symbol_labels_at(symbol, (uint32_t)(address - range->start)) : NULL;
        found[i] = label ? label : &never_ran;
    }
    return found;
}

static const InstructionLabel *last_label(const LabelledHost *labelled, uint32_t block)
{
    uint32_t first = labelled->host->starts[block];
    return first == INSTRUCTION_NONE
               ? &never_ran
               : labelled->labels[first - labelled->host->first +
                                  labelled->function->blocks[block].count - 1];
}

static double executions_of(const LabelledHost *labelled, uint32_t block)
{
    uint32_t first = labelled->host->starts[block];
    return first == INSTRUCTION_NONE ? 0
                                     : labelled->labels[first - labelled->host->first]->executions;
}

/* NAN unless it has no other way in. */
static double sole_entries(const LabelledHost *labelled, uint32_t block)
{
    return block != CFG_NONE && block > 0 &&
                   labelled->function->blocks[block].cfg->features[FEATURE_PREDECESSORS] == 1
               ? executions_of(labelled, block)
               : NAN;
}

/* Of a conditional jump: exact where a successor's count tells, else sampled, else NAN. */
static double taken_rate(const LabelledHost *labelled, uint32_t number)
{
    const CodeBlock *block = &labelled->function->blocks[number];
    const InstructionLabel *label = last_label(labelled, number);
    double rate = sole_entries(labelled, block->target) / label->executions;
    rate = isfinite(rate) ? rate : 1 - sole_entries(labelled, block->next) / label->executions;
    rate = isfinite(rate) ? rate : label->samples > 0 ? label->taken : NAN;
    return isfinite(rate) ? fmax(0, fmin(rate, 1)) : NAN;
}

static double edge_count(const LabelledHost *labelled, const FlowEdge *edge)
{
    const CodeBlock *from = &labelled->function->blocks[edge->from];
    double executions = last_label(labelled, edge->from)->executions;
    if (executions == 0 || from->cfg->features[FEATURE_SUCCESSORS] == 1)
        return executions;
    double taken = from->has_table ? NAN : taken_rate(labelled, edge->from);
    return executions * (edge->kind == FLOW_NEXT ? 1 - taken : taken);
}

/* How often each loop was entered; NAN where that is unknown. */
static double *count_entries(Arena *scratch, const LabelledHost *labelled)
{
    const CfgFunction *cfg = labelled->function->cfg;
    double *entries = ARENA_NEW(scratch, double, cfg->loops.count);
    for (const FlowEdge *edge = cfg->edges.items; edge < cfg->edges.items + cfg->edges.count;
         edge++) {
        uint32_t loop = cfg->blocks.items[edge->to].loop;
        if (loop != CFG_NONE && cfg->loops.items[loop].header == edge->to &&
            !cfg_loop_holds(cfg, loop, edge->from))
            entries[loop] += edge_count(labelled, edge);
    }
    return entries;
}

static MarkTarget mark(double value, double cases, double sure_cases)
{
    return isfinite(value) && cases > 0
               ? (MarkTarget){(float)value, (float)fmin(log1p(cases) / log1p(sure_cases), 1)}
               : (MarkTarget){0};
}

static void mark_strand(MarkTarget *marks, const LabelledHost *labelled, const Strand *strand,
                        const double *entries)
{
    uint32_t at = strand->first - labelled->host->first;
    uint32_t block = labelled->instructions->all.items[strand->first].block;
    const InstructionLabel *first = labelled->labels[at],
                           *last = labelled->labels[at + strand->count - 1];
    double calls = executions_of(labelled, 0);
    if (strand->ends_in_branch)
        marks[MARK_TAKEN] = mark(taken_rate(labelled, block), last->executions, sure_executions);
    if (strand->can_mispredict)
        marks[MARK_MISPREDICTS] = mark(last->mispredicts, last->samples, sure_samples);
    for (size_t level = 0; strand->ends_in_access && level < MISS_LEVELS; level++)
        marks[MARK_L1_MISSES + level] = mark(last->misses[level], last->samples, sure_samples);
    if (strand->heads_loop) {
        double entered = entries[labelled->function->blocks[block].cfg->loop];
        marks[MARK_TRIPS] =
            mark(log(first->executions / entered), first->executions, sure_executions);
    }
    marks[MARK_RUNS] = mark(log(first->executions / calls + LEAST_MARKED_RUNS),
                            fmax(calls, first->executions), sure_executions);
}

static bool normalize(float *values, size_t count)
{
    double total = 0;
    for (size_t i = 0; i < count; i++)
        total += values[i];
    for (size_t i = 0; total > 0 && i < count; i++)
        values[i] /= (float)total;
    return total > 0;
}

static Target make_target(Arena *arena, const LabelledHost *labelled, const FactGraph *graph,
                          double program_cycles)
{
    size_t nodes = graph->input.node_count;
    float *shares = ARENA_NEW(arena, float, SHARE_COUNT), *heat = ARENA_NEW(arena, float, 2);
    float *places = ARENA_NEW(arena, float, (nodes * SHARE_COUNT));
    double samples = 0, cycles = 0;
    for (size_t node = 0, at = 0; node < nodes; node++)
        for (uint32_t i = 0; i < graph->strands[node].count; i++) {
            const InstructionLabel *label = labelled->labels[at++];
            double evened = pow(label->executions, PREDICTED_EVENNESS);
            samples += label->samples;
            for (Share share = 0; share < SHARE_COUNT; share++) {
                places[node * SHARE_COUNT + share] += (float)(evened * label->cycles[share]);
                shares[share] += (float)(label->executions * label->cycles[share]);
                cycles += label->executions * label->cycles[share];
            }
        }
    heat[0] = (float)fmin(fmax(1 + log10(cycles / program_cycles) / heat_decades, 0), 1);
    heat[1] = 1 - heat[0];
    bool is_known = samples >= FEWEST_SAMPLES_FOR_SHARES && normalize(shares, SHARE_COUNT) &&
                    normalize(places, nodes * SHARE_COUNT);
    return (Target){is_known ? shares : NULL, NULL, heat, is_known ? places : NULL};
}

static bool is_chosen(const LabelledHost *labelled, uint64_t code)
{
    double executions = 0;
    for (uint32_t i = 0; i < labelled->host->count; i++)
        executions += labelled->labels[i]->executions;
    return executions >= BUSY_INSTRUCTIONS ||
           random_below(&(Random){code}, executions > 0 ? BRIEF_ONE_IN : IDLE_ONE_IN_FACTS) == 0;
}

bool fact_sample_make(Arena *arena, const PlacedInstructions *instructions, uint32_t host,
                      const FactLabels *labels, double program_cycles, FactSample *sample)
{
    LabelledHost labelled = {instructions, &instructions->compiled->code->functions[host],
                             &instructions->hosts[host]};
    if (labelled.host->count == 0 || labelled.host->count > MOST_INSTRUCTIONS)
        return false;
    Arena scratch = {0};
    labelled.labels = find_labels(&scratch, &labelled, labels, &sample->code);
    bool is_wanted = is_chosen(&labelled, sample->code);
    if (is_wanted) {
        FactGraph graph = fact_graph_build(arena, &scratch, instructions, host);
        size_t nodes = graph.input.node_count;
        const double *entries = count_entries(&scratch, &labelled);
        sample->input = graph.input;
        sample->target = make_target(arena, &labelled, &graph, program_cycles);
        sample->marks = executions_of(&labelled, 0) > 0
                            ? ARENA_NEW(arena, MarkTarget, (nodes * MARK_COUNT))
                            : NULL;
        for (size_t node = 0; sample->marks && node < nodes; node++)
            mark_strand(sample->marks + node * MARK_COUNT, &labelled, &graph.strands[node],
                        entries);
    }
    arena_free(&scratch);
    return is_wanted;
}

/* ---- A whole corpus ---- */

typedef struct {
    const CorpusBuild *build;
    const FactLabels *labels;
    double cycles;
    FactSamples *samples;
} SampleReading;

static double cycles_of(const FactLabels *labels)
{
    double cycles = 0;
    for (const SymbolLabels *symbol = labels->symbols.items;
         symbol < labels->symbols.items + labels->symbols.count; symbol++)
        for (const InstructionLabel *label = symbol->instructions.items;
             label < symbol->instructions.items + symbol->instructions.count; label++)
            for (Share share = 0; share < SHARE_COUNT; share++)
                cycles += label->executions * label->cycles[share];
    return cycles;
}

static void read_unit(void *context, const BuiltUnit *unit)
{
    const SampleReading *reading = context;
    const CorpusBuild *build = reading->build;
    PlacedInstructions instructions = instructions_list(unit->scratch, &unit->compiled);
    for (uint32_t host = 0; host < unit->compiled.code->object->cfg.functions.count; host++) {
        FactSample sample = {build->job->recipe, build->level};
        if (fact_sample_make(build->arena, &instructions, host, reading->labels, reading->cycles,
                             &sample))
            LIST_PUSH(build->arena, reading->samples, sample);
    }
}

/* Each file of ours is a program of its own. */
static bool visit_build(void *context, const CorpusBuild *build, Error *error)
{
    Arena scratch = {0};
    FactLabels labels;
    bool ok = corpus_build_open(&scratch, build, &labels, error);
    if (ok && labels.symbols.count > 0) {
        double programs = build->job->recipe->ours ? (double)labels.objects.count : 1;
        SampleReading reading = {build, &labels, cycles_of(&labels) / programs,
                                 (FactSamples *)context + build->program};
        ok = corpus_build_visit_units(build, &labels, read_unit, &reading, error);
    }
    arena_free(&scratch);
    return ok;
}

bool fact_samples_read(Arena *arena, const Folders *folders, const RecipeRefs *recipes, int threads,
                       FactSamples *samples, Error *error)
{
    FactSamples *of_programs = ARENA_NEW(arena, FactSamples, recipes->count);
    *samples = (FactSamples){0};
    if (!corpus_builds_visit(arena, folders, recipes, threads, visit_build, of_programs, error))
        return false;
    for (size_t i = 0; i < recipes->count; i++)
        for (size_t j = 0; j < of_programs[i].count; j++)
            LIST_PUSH(arena, samples, of_programs[i].items[j]);
    return true;
}
