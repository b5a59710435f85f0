#include "whatif/study.h"

#include "whatif/bounds.h"

#include <math.h>
#include <string.h>

enum {
    PROBE_SAMPLE = 40,
    MOST_PROBES = 6,
    MOST_REPAIRS = 6,
    MOST_LIMITS = 6,
    REAL_TRIPS = 3,
    SHORTER_RUN = 3,
    LONG_RUN = 240,
    FEW_ARGUMENTS = 3
};
/* Each is a power of two, the worst case for a cache's sets, and makes arrays of 4 million or more
 * elements. Where each element meets every other, there are fewer. */
enum { FLAT_SIZE = 1 << 22, PAIRED_SIZE = 1 << 18, SQUARE_SIZE = 1 << 11, CUBE_SIZE = 1 << 8 };

static const double most_bytes = 1e10;

/* Walks again for as long as that teaches something of the inputs. */
static Trace walk(Study *study, Arena *arena, WalkPlan plan)
{
    Trace trace;
    int probes = 0, lessons;
    do {
        lessons = study->world->lessons;
        plan.is_shallow = study->is_shallow;
        trace = walk_function(arena, study->code, study->function, study->signature, study->world,
                              plan);
        study->is_shallow |= trace.is_cut;
    } while ((lessons != study->world->lessons && ++probes < MOST_PROBES) ||
             plan.is_shallow != study->is_shallow);
    return trace;
}

static Trace probe(Study *study, Arena *scratch)
{
    arena_reset(scratch);
    return walk(study, scratch, (WalkPlan){PROBE_SAMPLE});
}

typedef struct {
    size_t count, depth; /* of the loops that go round for as long as the sizes say */
    double instructions;
} Coverage;

static bool is_real(const Nest *nest)
{
    return nest->trips >= REAL_TRIPS && nest->kind != TRIPS_LONG;
}

static Coverage cover(const Trace *trace)
{
    Coverage coverage = {.instructions = trace->instructions};
    for (uint32_t i = 1; i < trace->nests.count; i++) {
        size_t depth = 0;
        for (uint32_t nest = i; nest > 0; nest = trace->nests.items[nest].parent)
            depth += is_real(&trace->nests.items[nest]);
        coverage.count += is_real(&trace->nests.items[i]);
        coverage.depth = depth > coverage.depth ? depth : coverage.depth;
    }
    return coverage;
}

/* A loop for the leftovers is not worth the main one. */
static bool covers_more(Coverage a, Coverage b)
{
    return a.depth > b.depth || (a.count > b.count && a.instructions >= b.instructions);
}

static bool has_idle_loops(const Study *study, const Trace *trace)
{
    size_t own = 0;
    for (const Nest *nest = trace->nests.items + 1; nest < trace->nests.items + trace->nests.count;
         nest++) {
        if (!is_real(nest))
            return true;
        own += nest->function == study->function;
    }
    return own < study->function->cfg->loops.count;
}

/* If all sizes are equal, a loop from `start` to `end` has no rounds, and one in steps of `block`
 * has one. So each in turn is made small, and stays so if more loops then go round. */
static void repair_sizes(Study *study, Arena *scratch)
{
    static const int64_t small[] = {1, 32};
    Trace trace = probe(study, scratch);
    Coverage most = cover(&trace);
    size_t tried = 0;
    bool is_idle = has_idle_loops(study, &trace);
    for (size_t i = study->world->inputs.count; i-- > 0 && is_idle && tried < MOST_REPAIRS;) {
        WorldInput best = study->world->inputs.items[i];
        if (best.role != ROLE_SIZE || best.is_fixed)
            continue;
        tried++;
        for (size_t j = 0; j < COUNT_OF(small); j++) {
            study->world->inputs.items[i].is_fixed = true;
            study->world->inputs.items[i].value = small[j];
            trace = probe(study, scratch);
            if (covers_more(cover(&trace), most)) {
                most = cover(&trace);
                is_idle = has_idle_loops(study, &trace);
                best = study->world->inputs.items[i];
            }
        }
        study->world->inputs.items[i].is_fixed = best.is_fixed;
        study->world->inputs.items[i].value = best.value;
    }
}

typedef struct {
    double bytes, instructions;
    Coverage coverage;
} Scale;

static Scale scale_at(Study *study, Arena *scratch, int64_t size)
{
    study->world->size = size;
    Trace trace = probe(study, scratch);
    locality_judge(&trace, study->world, study->cpu);
    Scale scale = {1, fmax(trace.instructions, 1), cover(&trace)};
    for (size_t i = 0; i < trace.streams.count; i++)
        scale.bytes = fmax(scale.bytes, trace.streams.items[i].bytes);
    for (size_t i = 0; i < trace.passes.count; i++) {
        scale.bytes = fmax(scale.bytes, trace.passes.items[i].bytes);
        scale.instructions += trace.passes.items[i].weight * trace.passes.items[i].bytes;
    }
    return scale;
}

/* By how memory and work grow when the size is made four times as large. It is then cut down if it
 * is absurd, or if the function turns it away. */
static int64_t choose_size(Study *study, Arena *scratch)
{
    Scale large = scale_at(study, scratch, SQUARE_SIZE),
          small = scale_at(study, scratch, SQUARE_SIZE / 4);
    double dimensions = log2(large.bytes / small.bytes) / 2;
    double degree = log2(large.instructions / small.instructions) / 2;
    int64_t size = dimensions > 2.5   ? CUBE_SIZE
                   : dimensions > 1.5 ? SQUARE_SIZE
                   : degree > 1.7     ? PAIRED_SIZE
                                      : FLAT_SIZE;
    for (; size > SQUARE_SIZE; size /= 2) {
        Scale own = scale_at(study, scratch, size);
        if (own.bytes <= most_bytes &&
            (own.coverage.depth >= large.coverage.depth || own.instructions >= large.instructions))
            break;
    }
    return size;
}

/* For the case that an inner loop has no rounds, a compiler may leave an empty copy of the outer
 * one. A walk that a coin sends there never learns that the inner bound is a size. The other route
 * does. */
static void escape_empty_loops(Study *study, Arena *scratch)
{
    Trace trace = probe(study, scratch);
    bool is_empty = trace.forks && trace.nests.count > 1;
    for (size_t i = 0; i < trace.streams.count; i++)
        is_empty &= trace.streams.items[i].nest == 0;
    if (is_empty)
        walk(study, scratch, (WalkPlan){PROBE_SAMPLE, .other_route = true});
}

static bool open_study(Arena *arena, Code *code, const Cpu *cpu, const CfgFunction *function,
                       const Assumptions *assumptions, bool is_rough, Study *study)
{
    const Signature *signature = types_signature(code->object->types, function->name);
    if (!signature)
        return false;
    *study = (Study){arena,     code,
                     cpu,       code_function(code, function),
                     signature, world_create(arena, code->object, assumptions)};
    study->world->size = SQUARE_SIZE;
    if (strcmp(function->name, "main") == 0 && signature->parameters.count > 0)
        world_fix(study->world, &signature->parameters.items[0], FEW_ARGUMENTS);
    Arena scratch = {0};
    if (!is_rough)
        escape_empty_loops(study, &scratch);
    repair_sizes(study, &scratch);
    study->size = choose_size(study, &scratch);
    arena_free(&scratch);
    return true;
}

bool study_open(Arena *arena, Code *code, const Cpu *cpu, const CfgFunction *function,
                const Assumptions *assumptions, Study *study)
{
    return open_study(arena, code, cpu, function, assumptions, false, study);
}

bool study_open_roughly(Arena *arena, Code *code, const Cpu *cpu, const CfgFunction *function,
                        Study *study)
{
    static const Assumptions none;
    return open_study(arena, code, cpu, function, &none, true, study);
}

void study_list_fixed(const Study *study, Assumptions *assumptions)
{
    for (size_t i = 0; i < study->world->inputs.count; i++) {
        const WorldInput *input = &study->world->inputs.items[i];
        if (input->is_fixed && !assumptions_find(assumptions, input->name))
            LIST_PUSH(study->arena, assumptions, (Assumption){input->name, input->value});
    }
}

Cost study_replay(const Study *study, const Trace *trace, ReplayPlan plan)
{
    return replay_trace(study->arena, trace, &study->code->object->image, study->cpu, plan);
}

static Case try_case(Study *study, Terms terms, bool collides)
{
    study->world->collides = collides;
    Case tried = {
        walk(study, study->arena, (WalkPlan){terms.sample, .other_route = terms.seed % 2}),
        .collides = collides};
    locality_judge(&tried.trace, study->world, study->cpu);
    tried.hostile = study_replay(study, &tried.trace, (ReplayPlan){0});
    return tried;
}

static bool stores_by_index(const Trace *trace, const World *world, bool must_load)
{
    for (const Stream *stream = trace->streams.items;
         stream < trace->streams.items + trace->streams.count; stream++)
        if (stream->op->stores && stream->flags & VALUE_IS_UNSURE &&
            stream->origins & world->arrays && stream->nest > 0 &&
            (!must_load || stream->op->loads || stream_follows(stream)))
            return true;
    return false;
}

bool study_has_runs(const Study *study, const Trace *trace)
{
    for (size_t i = 0; i < trace->nests.count; i++)
        if (trace->nests.items[i].kind == TRIPS_SHORT)
            return true;
    for (size_t i = 0; i < study->world->inputs.count; i++)
        if (study->world->inputs.items[i].role > ROLE_SIZE)
            return true;
    return false;
}

double study_colliding(Study *study, const Trace *trace, Terms terms)
{
    if (!stores_by_index(trace, study->world, false))
        return NAN;
    bool collides = study->world->collides;
    double cycles = try_case(study, terms, true).hostile.cycles;
    study->world->collides = collides;
    return cycles;
}

Case study_hostile(Study *study, Terms terms)
{
    World *world = study->world;
    world->size = terms.size;
    world->seed = (uint64_t)terms.seed / 2;
    world->run = terms.has_long_runs ? LONG_RUN : terms.seed % 2 ? SHORTER_RUN : USUAL_RUN;
    Case worst = try_case(study, terms, false);
    double cycles[] = {worst.hostile.cycles, NAN};
    if (stores_by_index(&worst.trace, world, true)) {
        Case colliding = try_case(study, terms, true);
        cycles[true] = colliding.hostile.cycles;
        worst = cycles[true] > cycles[false] ? colliding : worst;
    }
    worst.scattering = cycles[false];
    worst.colliding = cycles[true];
    world->collides = worst.collides;
    return worst;
}

Case study_hostile_in_bounds(Study *study, Terms terms)
{
    study->world->keeps_bounds = true;
    Case worst = study_hostile(study, terms);
    for (int i = 0; i < MOST_LIMITS && bounds_learn(&worst.trace, study->world); i++)
        worst = study_hostile(study, terms);
    return worst;
}
