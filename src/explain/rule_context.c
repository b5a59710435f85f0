#include "explain/rule_context.h"

#include "base/file.h"

#include <math.h>
#include <string.h>

enum { LEAST_OUTER_TRIPS = 16, SIMPLE_INNER_BODY = 20 };
static const double least_friendly_gain = 2.5;
static const double gain_error = 1.5; /* by which a real gain often differs from the model's */

/* Below these, on hostile terms, a finding is not worth a user's time. One that needs the data to
 * be hostile must promise more than one that holds for any. */
static double least_gain(Rule rule)
{
    switch (rule) {
    case RULE_LARGE_LOOP:
        return 1.2;
    case RULE_STORE_LOAD_CHAIN:
    case RULE_DIVISION:
    case RULE_ALIASING:
    case RULE_UNPREDICTABLE_EXIT:
        return 1.3;
    case RULE_RECURRENCE:
        return 1.4;
    case RULE_COLUMN_ORDER:
    case RULE_MISSING_TILING:
        return 1.5;
    default:
        return rule_stall(rule) == SHARE_BAD_SPECULATION || rule == RULE_RANDOM_GATHER ? 1.9 : 1.6;
    }
}

void inquiry_open(RuleContext *inquiry)
{
    const WalkTrace *trace = inquiry->trace;
    Arena *scratch = inquiry->analysis->arena;
    inquiry->visits = ARENA_NEW(scratch, Visits, trace->nests.count);
    inquiry->chains = ARENA_NEW(scratch, const Chain *, trace->nests.count);
    Map places = {0};
    for (const Pass *pass = trace->passes.items; pass < trace->passes.items + trace->passes.count;
         pass++) {
        Visits *visits = &inquiry->visits[pass->nest];
        uint64_t key[] = {pass->block->cfg->address, pass->nest};
        size_t place = *map_slot(scratch, &places, key, sizeof key, visits->count);
        if (place == visits->count)
            LIST_PUSH(scratch, visits, (Visit){pass->block});
        Visit *visit = &visits->items[place];
        visit->executions += pass->weight;
        visit->is_stepped_over |= pass->is_stepped_over;
        if (pass->is_stepped_over)
            visit->extra_cycles +=
                pass->weight * pass_extra_cycles(pass, inquiry->analysis->cpu, false);
    }
}

size_t inquiry_instructions(const RuleContext *inquiry, uint32_t nest)
{
    size_t count = 0;
    for (size_t i = 0; i < inquiry->visits[nest].count; i++)
        count += inquiry->visits[nest].items[i].block->count;
    return count;
}

static bool steps_over_calls(const RuleContext *inquiry, uint32_t nest)
{
    for (size_t i = 0; i < inquiry->visits[nest].count; i++)
        if (inquiry->visits[nest].items[i].is_stepped_over)
            return true;
    return false;
}

bool inquiry_is_simple_inner(const RuleContext *inquiry, uint32_t nest)
{
    const Nest *own = &inquiry->trace->nests.items[nest];
    return own->parent > 0 && !own->has_children && !own->is_split &&
           inquiry->trace->nests.items[own->parent].trips >= LEAST_OUTER_TRIPS &&
           inquiry_instructions(inquiry, nest) <= SIMPLE_INNER_BODY &&
           inquiry_instructions(inquiry, own->parent) <= 2 * SIMPLE_INNER_BODY &&
           !steps_over_calls(inquiry, nest) && !steps_over_calls(inquiry, own->parent);
}

/* ---- Gains ---- */

static uint32_t scope_of(const WalkTrace *trace, uint32_t nest)
{
    const Nest *nests = trace->nests.items;
    while (nests[nest].parent > 0 && nests[nests[nest].parent].context == nests[nest].context)
        nest = nests[nest].parent;
    return nest;
}

double inquiry_cycles(RuleContext *inquiry, uint32_t nest, bool is_best_case)
{
    if (is_best_case && !inquiry->friendly.nests)
        inquiry->friendly =
            whatif_replay(inquiry->analysis, inquiry->trace, (ReplayPlan){.is_best_case = true});
    const ReplayCost *cost = is_best_case ? &inquiry->friendly : &inquiry->hostile->hostile;
    return slots_total(cost->nests[nest]) / cpu_issue_width(inquiry->analysis->cpu);
}

double inquiry_round_cycles(RuleContext *inquiry, uint32_t nest, bool is_best_case)
{
    return inquiry_cycles(inquiry, nest, is_best_case) /
           inquiry->trace->nests.items[nest].iterations;
}

static double speedup(RuleContext *inquiry, uint32_t nest, bool is_best_case, double saved)
{
    double whole = inquiry_cycles(inquiry, scope_of(inquiry->trace, nest), is_best_case);
    return saved > 0 ? whole / fmax(whole - saved, whole / 1000) : 1;
}

Gain inquiry_saving(RuleContext *inquiry, uint32_t nest, double friendly, double hostile)
{
    return (Gain){speedup(inquiry, nest, true, friendly), speedup(inquiry, nest, false, hostile),
                  hostile, scope_of(inquiry->trace, nest)};
}

/* A short inner loop also bears stalls of the code around it, which a replay of it alone leaves out
 * with or without the relief. */
double inquiry_saved(RuleContext *inquiry, uint32_t nest, bool is_best_case, Idealization relief)
{
    const Nest *own = &inquiry->trace->nests.items[nest];
    double before = inquiry_cycles(inquiry, nest, is_best_case);
    double after =
        whatif_replay(inquiry->analysis, inquiry->trace, (ReplayPlan){nest, is_best_case, relief})
            .cycles;
    if (own->trips <= LONGEST_SEARCH && before > least_gain(RULE_LARGE_LOOP) * after)
        before = fmin(before, whatif_replay(inquiry->analysis, inquiry->trace,
                                            (ReplayPlan){nest, is_best_case})
                                  .cycles);
    return before - after;
}

Gain inquiry_gain(RuleContext *inquiry, uint32_t nest, Idealization relief)
{
    double saved = inquiry_saved(inquiry, nest, false, relief);
    Gain gain = {1, speedup(inquiry, nest, false, saved), saved, scope_of(inquiry->trace, nest)};
    if (gain.hostile >= least_gain(RULE_LARGE_LOOP) && !relief.eases_stream && !relief.eases_branch)
        gain.friendly = speedup(inquiry, nest, true, inquiry_saved(inquiry, nest, true, relief));
    return gain;
}

const Chain *inquiry_chain(RuleContext *inquiry, uint32_t nest)
{
    Arena *scratch = inquiry->analysis->arena;
    if (!inquiry->chains[nest]) {
        Chain *chain = ARENA_NEW(scratch, Chain, 1);
        if (!inquiry->trace->nests.items[nest].has_children)
            *chain = chain_find(scratch, inquiry->trace, nest, inquiry->analysis->cpu);
        inquiry->chains[nest] = chain;
    }
    return inquiry->chains[nest];
}

/* ---- Words ---- */

/* An instruction that has no line goes by the next in its block. */
static CodePlaces places_of(const RuleContext *inquiry, const Op *op)
{
    const Object *object = inquiry->compiled->code->object;
    while (object->debug && op[1].length > 0 && debug_line(object->debug, op->address).line == 0)
        op++;
    return object_locate(object, op->address);
}

/* NULL for any function. */
static CodePlace place_in(const CodePlaces *places, const CompiledFile *file, const char *function)
{
    for (const CodePlace *place = places->items; place < places->items + places->count; place++)
        if (place->line > 0 && strcmp(place->file, file->path) == 0 &&
            (!function || strcmp(place->function, function) == 0))
            return *place;
    return (CodePlace){0};
}

static CodePlace place_of(const RuleContext *inquiry, const Op *op, const char *function)
{
    CodePlaces places = places_of(inquiry, op);
    return place_in(&places, inquiry->place.file, function);
}

static PlacedFinding place_nest(const RuleContext *inquiry, uint32_t nest)
{
    const CompiledFile *files = inquiry->compiled->files.items;
    const Op *exit = inquiry->trace->nests.items[nest].exit;
    CodePlaces places = exit ? places_of(inquiry, exit) : (CodePlaces){0};
    for (const CodePlace *place = places.items; place < places.items + places.count; place++)
        for (size_t i = 0; i < inquiry->compiled->files.count; i++)
            if (place->line > 0 && strcmp(place->file, files[i].path) == 0)
                return (PlacedFinding){.file = &files[i],
                                       place->function,
                                       i > 0 ? place_in(&places, files, NULL).line : 0};
    return (PlacedFinding){.file = files};
}

void inquiry_turn_to(RuleContext *inquiry, uint32_t nest)
{
    inquiry->place = place_nest(inquiry, nest);
    inquiry->lacks_line = false;
}

int inquiry_line(const RuleContext *inquiry, const Op *op)
{
    return place_of(inquiry, op, NULL).line;
}

int inquiry_line_in(const RuleContext *inquiry, const Op *op, uint32_t nest)
{
    const Op *exit = inquiry->trace->nests.items[nest].exit;
    int line = exit ? place_of(inquiry, op, place_of(inquiry, exit, NULL).function).line : 0;
    return line ? line : inquiry_line(inquiry, op);
}

int inquiry_loop_line(const RuleContext *inquiry, uint32_t nest)
{
    const Op *exit = inquiry->trace->nests.items[nest].exit;
    return exit ? inquiry_line(inquiry, exit) : 0;
}

const char *inquiry_loop(const RuleContext *inquiry, uint32_t nest)
{
    RuleContext there = *inquiry;
    inquiry_turn_to(&there, nest);
    int line = inquiry_loop_line(&there, nest);
    if (line == 0 || there.place.file == inquiry->place.file)
        return line ? SAY(inquiry, LOOP_WORDS LINE_WORDS "%d", line) : LOOP_WORDS;
    return SAY(inquiry, LOOP_WORDS " at %s:%d", file_name(there.place.file->name), line);
}

static const char *quote(const RuleContext *inquiry, const char *name)
{
    return !*name ? "an array" : strchr(name, ' ') ? name : SAY(inquiry, "`%s`", name);
}

const char *inquiry_region(const RuleContext *inquiry, uint16_t region)
{
    return arena_string(inquiry->arena,
                        quote(inquiry, inquiry->synthetic->regions.items[region].name));
}

const char *inquiry_data(const RuleContext *inquiry, uint64_t origins)
{
    origins &= inquiry->synthetic->arrays & ~ORIGIN_NOISE;
    const char *name =
        origins ? inquiry->synthetic->inputs.items[__builtin_ctzll(origins)].name : " ";
    return strchr(name, ' ') ? "the data" : quote(inquiry, name);
}

const char *text_count(Arena *arena, double count)
{
    if (count < 0)
        return arena_format(arena, "-%s", text_count(arena, -count));
    count = round(count);
    return count < 1000 ? arena_format(arena, "%.0f", count)
                        : arena_format(arena, "%s,%03.0f", text_count(arena, floor(count / 1000)),
                                       fmod(count, 1000));
}

const char *text_bytes(Arena *arena, double bytes)
{
    static const char *const units[] = {"bytes", "KB", "MB", "GB", "TB"};
    size_t unit = 0;
    for (; bytes >= 1000 && unit + 1 < COUNT_OF(units); unit++)
        bytes /= 1024;
    return arena_format(arena, "%.0f %s", bytes, units[unit]);
}

void inquiry_report(RuleContext *inquiry, Finding finding, Gain gain)
{
    bool is_worth_it = gain.hostile >= least_gain(finding.rule) ||
                       (gain.counts_friendly && gain.friendly >= least_friendly_gain);
    inquiry->lacks_line |= finding.line == 0 && is_worth_it;
    if (finding.line == 0 || !is_worth_it)
        return;
    finding.low_gain = 1 + (fmin(gain.friendly, gain.hostile) - 1) / gain_error;
    finding.high_gain = 1 + (fmax(gain.friendly, gain.hostile) - 1) * gain_error;
    finding.saved = gain.saved;
    const char *own = finding.assumes ? finding.assumes : "";
    const char *sizes =
        describe_sizes(inquiry->arena, inquiry->synthetic, inquiry->trace, gain.scope);
    finding.assumes = SAY(inquiry, "%s%s%s", own, *own && *sizes ? "; " : "",
                          *own || *sizes ? sizes : "only the sizes in the code");
    inquiry->place.finding = finding;
    LIST_PUSH(inquiry->arena, &inquiry->findings, inquiry->place);
}
