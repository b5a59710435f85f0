#include "features/line_graph.h"

#include "base/hash.h"
#include "features/encode_source.h"

#include <math.h>
#include <string.h>

/* Raise it when a feature keeps its name and changes its meaning. */
enum { LINE_GRAPH_VERSION = 1 };

struct LineGraphBuilder {
    Arena *arena;
    PlacedInstructions instructions;
    const Cpu *cpu;
    double program_bytes;
    const ReplayFeatures **replays; /* for each host, once it is needed */
    LineGraphNeeds needs;
    /* With fact networks: */
    PredictedFacts facts;
    const LikelyCost **likely; /* for each host, once it is needed */
    UnitSummary summary;
    const ProgramFlow *file; /* as if it were all of the program */
};

LineGraphBuilder *line_graph_builder_open(Arena *arena, const CompiledCode *compiled,
                                          LineGraphNeeds needs, double program_bytes)
{
    Error ignored;
    LineGraphBuilder *builder = ARENA_NEW(arena, LineGraphBuilder, 1);
    *builder = (LineGraphBuilder){
        arena,
        instructions_list(arena, compiled),
        (needs.facts->members > 0 ? cpu_find : cpu_find_for_models)(arena, CPU_DEFAULT, &ignored),
        program_bytes,
        ARENA_NEW(arena, const ReplayFeatures *, compiled->code->object->cfg.functions.count),
        needs};
    if (needs.facts->members == 0)
        return builder;
    builder->facts = fact_networks_predict(arena, needs.facts, &builder->instructions);
    builder->likely =
        ARENA_NEW(arena, const LikelyCost *, compiled->code->object->cfg.functions.count);
    builder->summary = line_graph_builder_summary(arena, builder);
    builder->file = program_flow_solve(arena, &builder->summary, 1, false);
    return builder;
}

const PlacedInstructions *line_graph_builder_instructions(const LineGraphBuilder *builder)
{
    return &builder->instructions;
}

UnitSummary line_graph_builder_summary(Arena *arena, const LineGraphBuilder *builder)
{
    return unit_summary_make(arena, &builder->instructions, &builder->facts);
}

typedef struct {
    Arena *arena, scratch;
    ContextInputs inputs;
    const SourceFunction *function;
    LineGraph *line_graph;
    uint32_t *nodes; /* for each offset: its node plus 1, or 0 */
    Map linked;
} LineGraphDraft;

static const PlacedInstruction *own_instruction(const LineGraphDraft *draft, size_t index)
{
    return &draft->inputs.instructions->all.items[draft->inputs.owner->instructions.items[index]];
}

static bool is_own(const LineGraphDraft *draft, const PlacedInstruction *instruction)
{
    return instruction &&
           instruction->owner == draft->inputs.owner - draft->inputs.instructions->owners.items;
}

/* Code with no line, or with one outside the function, counts for the line of its name. */
static uint32_t *node_slot(const LineGraphDraft *draft, int line)
{
    const SourceFunction *function = draft->function;
    return &draft
                ->nodes[line < function->line || line > function->end_line ? 0
                                                                           : line - function->line];
}

static void list_lines(LineGraphDraft *draft)
{
    LineGraph *line_graph = draft->line_graph;
    uint32_t span = (uint32_t)(draft->function->end_line - draft->function->line) + 1;
    draft->nodes = ARENA_NEW(&draft->scratch, uint32_t, span);
    for (size_t i = 0; i < draft->inputs.owner->instructions.count; i++) {
        uint32_t *node = node_slot(draft, own_instruction(draft, i)->line);
        line_graph->count += *node == 0;
        *node = 1;
    }
    line_graph->offsets = ARENA_NEW(draft->arena, uint32_t, line_graph->count);
    for (uint32_t offset = 0, count = 0; offset < span; offset++)
        if (draft->nodes[offset]) {
            line_graph->offsets[count] = offset;
            draft->nodes[offset] = ++count;
        }
}

static void link_lines(LineGraphDraft *draft, LineEdgeKind kind, int from, int to)
{
    uint32_t key[] = {kind, *node_slot(draft, from), *node_slot(draft, to)};
    if (key[1] && key[2] && key[1] != key[2] &&
        ++*map_slot(&draft->scratch, &draft->linked, key, sizeof key, 0) == 1)
        LIST_PUSH(draft->arena, &draft->line_graph->links[kind], (Link){key[1] - 1, key[2] - 1});
}

static void add_source(LineGraphDraft *draft, const Graph *graph)
{
    LineGraph *line_graph = draft->line_graph;
    line_graph->symbol_starts = ARENA_NEW(draft->arena, uint32_t, line_graph->count + 1);
    if (!graph)
        return;
    const GraphNode *nodes = graph->nodes.items;
    const NodeFeatureSet *node_features = node_features_find(&draft->scratch, graph);
    size_t kinds = encode_structural_symbols(), total = 0;
    bool *has = ARENA_NEW(&draft->scratch, bool, (line_graph->count * kinds));
    for (size_t i = 0; i < graph->nodes.count; i++) {
        uint32_t symbols[MOST_STRUCTURAL_SYMBOLS], node = *node_slot(draft, nodes[i].line);
        size_t count = node ? encode_node(symbols, &nodes[i], node_features[i]) : 0;
        for (size_t j = 0; j < count; j++) {
            total += !has[(node - 1) * kinds + symbols[j]];
            has[(node - 1) * kinds + symbols[j]] = true;
        }
    }
    line_graph->symbols = ARENA_NEW(draft->arena, uint32_t, total);
    for (size_t i = 0, used = 0; i < line_graph->count * kinds; i++) {
        if (has[i])
            line_graph->symbols[used++] = (uint32_t)(i % kinds);
        line_graph->symbol_starts[i / kinds + 1] = (uint32_t)used;
    }
    for (EdgeKind kind = EDGE_NEXT_USE; kind < EDGE_KIND_COUNT; kind++)
        for (size_t i = 0; i < graph->edges[kind].count; i++) {
            GraphEdge edge = graph->edges[kind].items[i];
            link_lines(draft,
                       kind < EDGE_MUST_EXECUTE ? LINE_EDGE_SOURCE_DATA : LINE_EDGE_SOURCE_CONTROL,
                       nodes[edge.from].line, nodes[edge.to].line);
        }
}

static void link_instructions(LineGraphDraft *draft, LineEdgeKind kind,
                              const PlacedInstruction *from, const PlacedInstruction *to)
{
    if (is_own(draft, from) && is_own(draft, to))
        link_lines(draft, kind, from->line, to->line);
}

static void add_machine_edges(LineGraphDraft *draft, const PlacedInstruction *instruction)
{
    const PlacedInstructions *instructions = draft->inputs.instructions;
    for (size_t i = 0;
         i < COUNT_OF(instruction->properties.inputs) && instruction->properties.inputs[i]; i++)
        link_instructions(draft, LINE_EDGE_MACHINE_DATA,
                          instructions_at(instructions, instruction->properties.inputs[i]->address),
                          instruction);
    const CodeFunction *host = &instructions->compiled->code->functions[instruction->host];
    if (instruction->op != host->blocks[instruction->block].last) {
        link_instructions(draft, LINE_EDGE_MACHINE_CONTROL, instruction, instruction + 1);
        return;
    }
    size_t count;
    const FlowEdge *edges = code_edges(host, instruction->block, &count);
    for (size_t i = 0; i < count; i++) {
        uint32_t start = instructions->hosts[instruction->host].starts[edges[i].to];
        if (start != INSTRUCTION_NONE)
            link_instructions(draft, LINE_EDGE_MACHINE_CONTROL, instruction,
                              &instructions->all.items[start]);
    }
}

static void add_machine(LineGraphDraft *draft)
{
    LineGraph *line_graph = draft->line_graph;
    const ReplayFeatures *replay = draft->inputs.replay;
    InstructionMix *mixes = ARENA_NEW(&draft->scratch, InstructionMix, line_graph->count),
                   all = {0};
    ReplayCounts *counts = ARENA_NEW(&draft->scratch, ReplayCounts, line_graph->count), whole = {0};
    for (size_t i = 0; i < draft->inputs.owner->instructions.count; i++) {
        const PlacedInstruction *instruction = own_instruction(draft, i);
        mix_add(&mixes[*node_slot(draft, instruction->line) - 1], instruction, instruction->weight);
        mix_add(&all, instruction, instruction->weight);
        add_machine_edges(draft, instruction);
    }
    for (size_t i = 0; i < replay->instructions.count; i++) {
        const InstructionCounts *each = &replay->instructions.items[i];
        if (is_own(draft, each->instruction)) {
            replay_counts_add(&counts[*node_slot(draft, each->instruction->line) - 1],
                              &each->counts);
            replay_counts_add(&whole, &each->counts);
        }
    }
    float *out = ARENA_NEW(draft->arena, float, ((size_t)line_graph->count * LINE_FEATURES));
    line_graph->features = out;
    for (size_t node = 0; node < line_graph->count; node++) {
        const InstructionMix *mix = &mixes[node];
        *out++ = (float)log(mix->count);
        *out++ = (float)log(mix->weight / mix->count / (all.weight / all.count));
        *out++ = (float)sqrt(mix->weight / all.weight);
        out = replay_counts_describe(mix_describe(out, mix, MIX_SIZE), &counts[node], &whole);
        for (size_t i = 0; i < FACT_FEATURE_COUNT; i++)
            *out++ = NAN;
    }
}

/* The copies of an inlined function count for more in hosts that look hot. */
static void add_instruction(FactSums *sums, LineGraphBuilder *builder, uint32_t index)
{
    const double decades = 2;
    const PlacedInstruction *instruction = &builder->instructions.all.items[index];
    uint32_t host = instruction->host;
    if (!builder->likely[host])
        builder->likely[host] = likely_replay(builder->arena, &builder->instructions,
                                              &builder->facts, builder->cpu, host);
    fact_sums_add(sums, instruction, &builder->facts.instructions[index],
                  &builder->likely[host][index - builder->instructions.hosts[host].first],
                  pow(10, decades * builder->facts.functions[host].heat));
}

static FactSums sum_host(LineGraphBuilder *builder, uint32_t number)
{
    const HostFunction *host = &builder->instructions.hosts[number];
    FactSums sums = {0};
    for (uint32_t i = host->first; i < host->first + host->count; i++)
        add_instruction(&sums, builder, i);
    return sums;
}

static void add_facts(LineGraphDraft *draft, LineGraphBuilder *builder)
{
    LineGraph *line_graph = draft->line_graph;
    FactSums *lines = ARENA_NEW(&draft->scratch, FactSums, line_graph->count), own = {0};
    for (size_t i = 0; i < draft->inputs.owner->instructions.count; i++) {
        const PlacedInstruction *instruction = own_instruction(draft, i);
        uint32_t index = draft->inputs.owner->instructions.items[i];
        add_instruction(&lines[*node_slot(draft, instruction->line) - 1], builder, index);
        add_instruction(&own, builder, index);
        if (i == 0 || own_instruction(draft, i - 1)->host != instruction->host)
            LIST_PUSH(draft->arena, &line_graph->pieces, (HostedCode){instruction->host});
        line_graph->pieces.items[line_graph->pieces.count - 1].instructions +=
            builder->facts.instructions[index].runs;
    }
    for (size_t node = 0; node < line_graph->count; node++)
        fact_sums_describe(line_graph->features + node * LINE_FEATURES + FACTLESS_LINE_FEATURES,
                           &lines[node], &own);
    uint32_t number = draft->inputs.host;
    FactSums host = sum_host(builder, number);
    float *out = fact_sums_describe(line_graph->context + CONTEXT_SIZE, &own, &host);
    out = fact_sums_describe(out, &host, &host);
    *out = builder->facts.functions[number].heat;
    line_graph_place(line_graph, builder->file, 0);
}

void line_graph_place(const LineGraph *line_graph, const ProgramFlow *program, size_t unit)
{
    program_flow_describe(line_graph->context + PROGRAM_FEATURES_AT, program, unit,
                          line_graph->pieces.items, line_graph->pieces.count);
}

/* The instructions of one host are consecutive. */
static uint32_t heaviest_host(const LineGraphDraft *draft)
{
    uint32_t heaviest = 0;
    double most = -1, weight = 0;
    for (size_t i = 0; i < draft->inputs.owner->instructions.count; i++) {
        const PlacedInstruction *instruction = own_instruction(draft, i);
        weight = instruction->weight +
                 (i > 0 && own_instruction(draft, i - 1)->host == instruction->host ? weight : 0);
        heaviest = weight > most ? instruction->host : heaviest;
        most = fmax(most, weight);
    }
    return heaviest;
}

static const ReplayFeatures *replay_of(LineGraphBuilder *builder, uint32_t host)
{
    if (!builder->replays[host]) {
        ReplayFeatures *replay = ARENA_NEW(builder->arena, ReplayFeatures, 1);
        if (builder->needs.reads_replay)
            *replay =
                replay_features_compute(builder->arena, &builder->instructions, builder->cpu, host);
        builder->replays[host] = replay;
    }
    return builder->replays[host];
}

static const LineGraph *build(Arena *arena, LineGraphBuilder *builder, const OwnerFunction *owner,
                              const SourceFunction *function, const Graph *graph)
{
    LineGraph *line_graph = ARENA_NEW(arena, LineGraph, 1);
    LineGraphDraft draft = {arena, .function = function, .line_graph = line_graph};
    draft.inputs =
        (ContextInputs){&builder->instructions, owner, .program_bytes = builder->program_bytes};
    draft.inputs.host = heaviest_host(&draft);
    draft.inputs.replay = replay_of(builder, draft.inputs.host);
    list_lines(&draft);
    add_source(&draft, builder->needs.reads_source ? graph : NULL);
    add_machine(&draft);
    line_graph->context = ARENA_NEW(arena, float, GRAPH_FEATURES);
    context_describe(&draft.scratch, line_graph->context, &draft.inputs);
    for (size_t i = CONTEXT_SIZE; i < GRAPH_FEATURES; i++)
        line_graph->context[i] = NAN;
    if (builder->file)
        add_facts(&draft, builder);
    arena_free(&draft.scratch);
    return line_graph;
}

const LineGraph *line_graph_build(Arena *arena, LineGraphBuilder *builder,
                                  const SourceFunction *function, const Graph *graph)
{
    const OwnerFunction *owner =
        instructions_owner(&builder->instructions, function->file, function->name, function->line);
    return owner && function->end_line >= function->line
               ? build(arena, builder, owner, function, graph)
               : NULL;
}

const LineGraph *line_graph_build_for(Arena *arena, LineGraphBuilder *builder,
                                      const OwnerFunction *owner)
{
    return build(arena, builder, owner,
                 &(SourceFunction){owner->name, owner->line, owner->last_line}, NULL);
}

const char *line_graph_feature_name(Arena *arena, size_t index)
{
    if (index < CONTEXT_SIZE)
        return context_name(arena, index);
    if (index >= PROGRAM_FEATURES_AT)
        return program_feature_name(arena, index - PROGRAM_FEATURES_AT);
    index -= CONTEXT_SIZE;
    return arena_format(arena, "%s.%s", index < FACT_FEATURE_COUNT ? "predicted" : "host_predicted",
                        index < 2 * (size_t)FACT_FEATURE_COUNT
                            ? fact_feature_name(arena, index % FACT_FEATURE_COUNT)
                            : "HEAT");
}

uint64_t line_graph_fingerprint(bool has_facts)
{
    Arena scratch = {0};
#define X(name) " " #name
    const char *text = arena_format(&scratch, "%d %d" LINE_EDGE_KINDS(X), LINE_GRAPH_VERSION,
                                    has_facts ? LINE_FEATURES : FACTLESS_LINE_FEATURES);
#undef X
    uint64_t hash = hash_bytes(encode_fingerprint(), text, strlen(text));
    for (size_t i = 0; i < (has_facts ? GRAPH_FEATURES : CONTEXT_SIZE); i++) {
        text = line_graph_feature_name(&scratch, i);
        hash = hash_bytes(hash, text, strlen(text) + 1);
    }
    arena_free(&scratch);
    return hash;
}
