#include "features/instructions.h"

#include "base/file.h"
#include "base/hash.h"
#include "code/block_frequency.h"

#include <math.h>
#include <string.h>

static const double tempering = 0.6, least_runs = 1e-6;

void mix_add(Mix *mix, const PlacedInstruction *site, double weight)
{
    mix->weight += weight;
    mix->count++;
    for (uint64_t set = site->traits.set; set; set &= set - 1)
        mix->sums[__builtin_ctzll(set)] += weight;
    for (size_t i = 0; i < MEASURE_COUNT; i++)
        mix->sums[TRAIT_COUNT + i] += weight * site->measures[i];
}

void mix_join(Mix *mix, const Mix *other, double weight)
{
    if (other->weight == 0)
        return;
    mix->weight += weight;
    mix->count += other->count;
    for (size_t i = 0; i < MIX_SIZE; i++)
        mix->sums[i] += weight * other->sums[i] / other->weight;
}

/* Most traits are scarce, and a root spreads them out. */
float *mix_describe(float *out, const Mix *mix, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        double mean = mix->weight > 0 ? mix->sums[i] / mix->weight : NAN;
        *out++ = (float)(i < TRAIT_COUNT ? sqrt(mean) : mean);
    }
    return out;
}

const char *mix_name(size_t index)
{
#define X(name) #name,
    static const char *const names[] = {TRAIT_KINDS(X) MEASURE_KINDS(X)};
#undef X
    return names[index];
}

static uint32_t find_owner(Arena *arena, PlacedInstructions *sites, Map *known,
                           const CodePlace *place)
{
    if (!place->function)
        return SITE_NONE;
    uint64_t key[] = {hash_bytes(HASH_START, place->file, strlen(place->file)),
                      hash_bytes(HASH_START, place->function, strlen(place->function))};
    size_t index = *map_slot(arena, known, key, sizeof key, sites->owners.count);
    if (index == sites->owners.count)
        LIST_PUSH(arena, &sites->owners,
                  (Owner){place->function, place->function_line, place->file});
    return (uint32_t)index;
}

/* The instructions in each loop, with those of the loops inside it. */
static double *size_loops(Arena *arena, const CfgFunction *cfg)
{
    double *sizes = ARENA_NEW(arena, double, cfg->loops.count);
    for (size_t i = 0; i < cfg->blocks.count; i++)
        for (uint32_t loop = cfg->blocks.items[i].loop; loop != CFG_NONE;
             loop = cfg->loops.items[loop].parent)
            sizes[loop] += cfg->blocks.items[i].features[FEATURE_INSTRUCTIONS];
    return sizes;
}

/* What all instructions of a block share. */
static PlacedInstruction site_in_block(const CfgFunction *cfg, uint32_t block,
                                       const Frequencies *frequencies, const double *loop_sizes)
{
    PlacedInstruction site = {.block = block, .runs = fmax(frequencies->blocks[block], least_runs)};
    site.weight = pow(site.runs, tempering);
    float *measures = site.measures;
    measures[MEASURE_BLOCK_SIZE] =
        log1pf((float)cfg->blocks.items[block].features[FEATURE_INSTRUCTIONS]);
    measures[MEASURE_RUNS_A_CALL] = (float)log(site.runs / fmax(frequencies->calls, least_runs));
    uint32_t loop = cfg->blocks.items[block].loop;
    if (loop == CFG_NONE)
        return site;
    measures[MEASURE_LOOP_DEPTH] = (float)cfg->loops.items[loop].depth;
    measures[MEASURE_LOOP_SIZE] = (float)log1p(loop_sizes[loop]);
    measures[MEASURE_KNOWN_TRIPS] = (float)log1p(fmax(frequencies->trips[loop], 0));
    while (cfg->loops.items[loop].parent != CFG_NONE)
        loop = cfg->loops.items[loop].parent;
    measures[MEASURE_NEST_SIZE] = (float)log1p(loop_sizes[loop]);
    return site;
}

static void measure_op(const Image *image, PlacedInstruction *site)
{
    const Op *op = site->op;
    const DataSymbol *variable =
        op->is_absolute ? image_data_near(image, (uint64_t)op->displacement) : NULL;
    bool is_field = !op->is_absolute && site->traits.set & (1U << TRAIT_LOADS | 1U << TRAIT_STORES);
    site->measures[MEASURE_LENGTH] = op->length;
    site->measures[MEASURE_VARIABLE_SIZE] = variable ? log1pf((float)variable->size) : 0;
    site->measures[MEASURE_FIELD_OFFSET] = is_field ? log1pf(fabsf((float)op->displacement)) : 0;
}

static void add_site(Arena *arena, PlacedInstructions *sites, Map *owners, PlacedInstruction site)
{
    const Object *object = sites->compiled->code->object;
    uint32_t number = (uint32_t)sites->all.count;
    CodePlaces places = object_locate(object, site.op->address);
    site.owner = find_owner(arena, sites, owners, places.items);
    site.line = places.items[0].line;
    measure_op(&object->image, &site);
    if (site.owner < sites->owners.count)
        LIST_PUSH(arena, &sites->owners.items[site.owner].sites, number);
    map_slot(arena, &sites->by_address, &site.op->address, sizeof site.op->address, number);
    mix_add(&sites->hosts[site.host].mix, &site, site.weight);
    LIST_PUSH(arena, &sites->all, site);
}

static void list_host(Arena *arena, PlacedInstructions *sites, Map *owners, uint32_t host,
                      const Frequencies *frequencies)
{
    Code *code = sites->compiled->code;
    const CfgFunction *cfg = &code->object->cfg.functions.items[host];
    const CodeFunction *function = code_function(code, cfg);
    Arena scratch = {0};
    Traits **traits = traits_find(&scratch, function);
    const double *loop_sizes = size_loops(&scratch, cfg);
    sites->hosts[host].starts = ARENA_NEW(arena, uint32_t, cfg->blocks.count);
    for (uint32_t number = 0; number < cfg->blocks.count; number++) {
        const CodeBlock *block = &function->blocks[number];
        PlacedInstruction site = site_in_block(cfg, number, frequencies, loop_sizes);
        site.host = host;
        sites->hosts[host].starts[number] = block->count ? (uint32_t)sites->all.count : SITE_NONE;
        for (uint32_t i = 0; i < block->count; i++) {
            site.op = &block->ops[i];
            site.traits = traits[number][i];
            add_site(arena, sites, owners, site);
        }
        if (block->count && block->call && block->call->function != CFG_NONE)
            LIST_PUSH(arena, &sites->hosts[block->call->function].callers,
                      (uint32_t)sites->all.count - 1);
    }
    arena_free(&scratch);
}

PlacedInstructions sites_list(Arena *arena, const CompiledCode *compiled)
{
    const Object *object = compiled->code->object;
    PlacedInstructions sites = {compiled,
                                .hosts = ARENA_NEW(arena, SiteHost, object->cfg.functions.count)};
    const Frequencies *frequencies = frequencies_estimate(arena, &object->image, &object->cfg);
    Map owners = {0};
    for (uint32_t host = 0; host < object->cfg.functions.count; host++)
        list_host(arena, &sites, &owners, host, &frequencies[host]);
    return sites;
}

/* A macro may have given the function another name. */
const Owner *sites_owner(const PlacedInstructions *sites, const char *file, const char *name,
                         int line)
{
    const Owner *found = NULL;
    size_t on_line = 0;
    for (const Owner *owner = sites->owners.items;
         owner < sites->owners.items + sites->owners.count; owner++) {
        if (owner->line != line ||
            !(file ? file_is_same(owner->file, file)
                   : strcmp(owner->file, sites->compiled->files.items->path) == 0))
            continue;
        if (strcmp(owner->name, name) == 0)
            return owner;
        found = owner;
        on_line++;
    }
    return on_line == 1 && strstr(found->name, name) ? found : NULL;
}

const PlacedInstruction *sites_at(const PlacedInstructions *sites, uint64_t address)
{
    size_t number;
    return map_find(&sites->by_address, &address, sizeof address, &number)
               ? &sites->all.items[number]
               : NULL;
}
