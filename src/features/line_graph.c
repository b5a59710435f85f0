#include "features/line_graph.h"

#include "base/hash.h"
#include "features/encode_source.h"

#include <math.h>
#include <string.h>

/* Raise it when a number keeps its name and changes its meaning. */
enum { SKETCH_VERSION = 1 };

struct Sketcher {
    Arena *arena;
    PlacedInstructions sites;
    const Cpu *cpu;
    double program_bytes;
    const Rehearsal **rehearsals; /* for each host, once it is needed */
};

Sketcher *sketcher_open(Arena *arena, const CompiledCode *compiled, double program_bytes)
{
    Error never;
    Sketcher *sketcher = ARENA_NEW(arena, Sketcher, 1);
    *sketcher = (Sketcher){
        arena, sites_list(arena, compiled), cpu_find(arena, CPU_DEFAULT, &never), program_bytes,
        ARENA_NEW(arena, const Rehearsal *, compiled->code->object->cfg.functions.count)};
    return sketcher;
}

typedef struct {
    Arena *arena, scratch;
    Setting setting;
    const SourceFunction *function;
    Sketch *sketch;
    uint32_t *nodes; /* for each offset: its node plus 1, or 0 */
    Map linked;
} Drawing;

static const PlacedInstruction *own_site(const Drawing *drawing, size_t index)
{
    return &drawing->setting.sites->all.items[drawing->setting.owner->sites.items[index]];
}

static bool is_own(const Drawing *drawing, const PlacedInstruction *site)
{
    return site && site->owner == drawing->setting.owner - drawing->setting.sites->owners.items;
}

/* Code with no line, or with one outside the function, goes with its name. */
static uint32_t *node_slot(const Drawing *drawing, int line)
{
    const SourceFunction *function = drawing->function;
    return &drawing
                ->nodes[line < function->line || line > function->end_line ? 0
                                                                           : line - function->line];
}

static void list_lines(Drawing *drawing)
{
    Sketch *sketch = drawing->sketch;
    uint32_t span = (uint32_t)(drawing->function->end_line - drawing->function->line) + 1;
    drawing->nodes = ARENA_NEW(&drawing->scratch, uint32_t, span);
    for (size_t i = 0; i < drawing->setting.owner->sites.count; i++) {
        uint32_t *node = node_slot(drawing, own_site(drawing, i)->line);
        sketch->count += *node == 0;
        *node = 1;
    }
    sketch->offsets = ARENA_NEW(drawing->arena, uint32_t, sketch->count);
    for (uint32_t offset = 0, count = 0; offset < span; offset++)
        if (drawing->nodes[offset]) {
            sketch->offsets[count] = offset;
            drawing->nodes[offset] = ++count;
        }
}

static void link_lines(Drawing *drawing, SketchEdge kind, int from, int to)
{
    uint32_t key[] = {kind, *node_slot(drawing, from), *node_slot(drawing, to)};
    if (key[1] && key[2] && key[1] != key[2] &&
        ++*map_slot(&drawing->scratch, &drawing->linked, key, sizeof key, 0) == 1)
        LIST_PUSH(drawing->arena, &drawing->sketch->links[kind], (Link){key[1] - 1, key[2] - 1});
}

static void add_source(Drawing *drawing, const Graph *graph)
{
    Sketch *sketch = drawing->sketch;
    const GraphNode *nodes = graph->nodes.items;
    const HintSet *hints = hints_find(&drawing->scratch, graph);
    size_t kinds = encode_firm_symbols(), total = 0;
    bool *has = ARENA_NEW(&drawing->scratch, bool, (sketch->count * kinds));
    for (size_t i = 0; i < graph->nodes.count; i++) {
        uint32_t symbols[MOST_FIRM_SYMBOLS], node = *node_slot(drawing, nodes[i].line);
        size_t count = node ? encode_node(symbols, &nodes[i], hints[i]) : 0;
        for (size_t j = 0; j < count; j++) {
            total += !has[(node - 1) * kinds + symbols[j]];
            has[(node - 1) * kinds + symbols[j]] = true;
        }
    }
    sketch->symbol_starts = ARENA_NEW(drawing->arena, uint32_t, sketch->count + 1);
    sketch->symbols = ARENA_NEW(drawing->arena, uint32_t, total);
    for (size_t i = 0, used = 0; i < sketch->count * kinds; i++) {
        if (has[i])
            sketch->symbols[used++] = (uint32_t)(i % kinds);
        sketch->symbol_starts[i / kinds + 1] = (uint32_t)used;
    }
    for (EdgeKind kind = EDGE_NEXT_USE; kind < EDGE_KIND_COUNT; kind++)
        for (size_t i = 0; i < graph->edges[kind].count; i++) {
            GraphEdge edge = graph->edges[kind].items[i];
            link_lines(drawing,
                       kind < EDGE_MUST_EXECUTE ? SKETCH_SOURCE_DATA : SKETCH_SOURCE_CONTROL,
                       nodes[edge.from].line, nodes[edge.to].line);
        }
}

static void link_sites(Drawing *drawing, SketchEdge kind, const PlacedInstruction *from,
                       const PlacedInstruction *to)
{
    if (is_own(drawing, from) && is_own(drawing, to))
        link_lines(drawing, kind, from->line, to->line);
}

static void add_machine_edges(Drawing *drawing, const PlacedInstruction *site)
{
    const PlacedInstructions *sites = drawing->setting.sites;
    for (size_t i = 0; i < COUNT_OF(site->traits.inputs) && site->traits.inputs[i]; i++)
        link_sites(drawing, SKETCH_MACHINE_DATA, sites_at(sites, site->traits.inputs[i]->address),
                   site);
    const CodeFunction *host = &sites->compiled->code->functions[site->host];
    if (site->op != host->blocks[site->block].last) {
        link_sites(drawing, SKETCH_MACHINE_CONTROL, site, site + 1);
        return;
    }
    size_t count;
    const FlowEdge *edges = code_edges(host, site->block, &count);
    for (size_t i = 0; i < count; i++) {
        uint32_t start = sites->hosts[site->host].starts[edges[i].to];
        if (start != SITE_NONE)
            link_sites(drawing, SKETCH_MACHINE_CONTROL, site, &sites->all.items[start]);
    }
}

static void add_machine(Drawing *drawing)
{
    Sketch *sketch = drawing->sketch;
    const Rehearsal *rehearsal = drawing->setting.rehearsal;
    Mix *mixes = ARENA_NEW(&drawing->scratch, Mix, sketch->count), all = {0};
    ReplayTally *tallies = ARENA_NEW(&drawing->scratch, ReplayTally, sketch->count), whole = {0};
    for (size_t i = 0; i < drawing->setting.owner->sites.count; i++) {
        const PlacedInstruction *site = own_site(drawing, i);
        mix_add(&mixes[*node_slot(drawing, site->line) - 1], site, site->weight);
        mix_add(&all, site, site->weight);
        add_machine_edges(drawing, site);
    }
    for (size_t i = 0; i < rehearsal->sites.count; i++) {
        const SiteTally *each = &rehearsal->sites.items[i];
        if (is_own(drawing, each->site)) {
            tally_add(&tallies[*node_slot(drawing, each->site->line) - 1], &each->tally);
            tally_add(&whole, &each->tally);
        }
    }
    float *out = ARENA_NEW(drawing->arena, float, ((size_t)sketch->count * LINE_FEATURES));
    sketch->features = out;
    for (size_t node = 0; node < sketch->count; node++) {
        const Mix *mix = &mixes[node];
        *out++ = (float)log(mix->count);
        *out++ = (float)log(mix->weight / mix->count / (all.weight / all.count));
        *out++ = (float)sqrt(mix->weight / all.weight);
        out = tally_describe(mix_describe(out, mix, MIX_SIZE), &tallies[node], &whole);
    }
}

/* A host's sites stand together. */
static uint32_t heaviest_host(const Drawing *drawing)
{
    uint32_t heaviest = 0;
    double most = -1, weight = 0;
    for (size_t i = 0; i < drawing->setting.owner->sites.count; i++) {
        const PlacedInstruction *site = own_site(drawing, i);
        weight =
            site->weight + (i > 0 && own_site(drawing, i - 1)->host == site->host ? weight : 0);
        heaviest = weight > most ? site->host : heaviest;
        most = fmax(most, weight);
    }
    return heaviest;
}

static const Rehearsal *rehearsal_of(Sketcher *sketcher, uint32_t host)
{
    if (!sketcher->rehearsals[host]) {
        Rehearsal *rehearsal = ARENA_NEW(sketcher->arena, Rehearsal, 1);
        *rehearsal = rehearse(sketcher->arena, &sketcher->sites, sketcher->cpu, host);
        sketcher->rehearsals[host] = rehearsal;
    }
    return sketcher->rehearsals[host];
}

const Sketch *sketch_function(Arena *arena, Sketcher *sketcher, const SourceFunction *function,
                              const Graph *graph)
{
    const Owner *owner =
        sites_owner(&sketcher->sites, function->file, function->name, function->line);
    if (!owner || function->end_line < function->line)
        return NULL;
    Sketch *sketch = ARENA_NEW(arena, Sketch, 1);
    Drawing drawing = {arena, .function = function, .sketch = sketch};
    drawing.setting = (Setting){&sketcher->sites, owner, .program_bytes = sketcher->program_bytes};
    drawing.setting.host = heaviest_host(&drawing);
    drawing.setting.rehearsal = rehearsal_of(sketcher, drawing.setting.host);
    list_lines(&drawing);
    add_source(&drawing, graph);
    add_machine(&drawing);
    sketch->context = ARENA_NEW(arena, float, CONTEXT_SIZE);
    context_describe(&drawing.scratch, sketch->context, &drawing.setting);
    arena_free(&drawing.scratch);
    return sketch;
}

uint64_t sketch_fingerprint(void)
{
    Arena scratch = {0};
#define X(name) " " #name
    const char *text =
        arena_format(&scratch, "%d %d" SKETCH_EDGES(X), SKETCH_VERSION, LINE_FEATURES);
#undef X
    uint64_t hash = hash_bytes(encode_fingerprint(), text, strlen(text));
    for (size_t i = 0; i < CONTEXT_SIZE; i++) {
        text = context_name(&scratch, i);
        hash = hash_bytes(hash, text, strlen(text) + 1);
    }
    arena_free(&scratch);
    return hash;
}
