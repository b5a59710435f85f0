/* Where each access finds its data, how it moves through memory, and what holds it up. */
#include "observe/observer.h"

#include "pipeline/cpu.h"

#include <math.h>
#include <stdlib.h>

enum {
    REPEAT_REACH = 256, /* in steps */
    SIGHTED_LINES = 16, /* one in so many is watched for the footprint */
    SMALL_SPAN = 8 << 10,
    WINDOW_NUMBER_BITS = 9,
    LINE_HASH_BITS = 32,
};

_Static_assert(MOST_KEPT_WINDOWS <= 1 << WINDOW_NUMBER_BITS,
               "a sighting holds its window's number");

double observed_latency(const Cpu *cpu, unsigned hit)
{
    const MemoryTable *table = &cpu->memory;
    const CacheLevel *levels[] = {&table->l1, &table->l2, &table->l3, &table->dram};
    const CacheLevel *level = levels[hit & HIT_LEVEL_MASK];
    return (hit & HIT_PREFETCHED ? table->l1.latency + level->cycles_per_line : level->latency) +
           (hit & HIT_AFTER_TLB_MISS ? table->second_tlb_latency : 0) +
           (hit & HIT_AFTER_PAGE_WALK ? table->page_walk + table->l2.latency : 0) +
           (hit & HIT_FAILED_FORWARD ? cpu->core.failed_forward_latency : 0) +
           (hit & HIT_CONTESTED ? table->line_transfer : 0);
}

static void count_outcome(const Cpu *cpu, ObservedAccess *access, const ObservedStep *step)
{
    unsigned hit = step->hit, level = hit & HIT_LEVEL_MASK;
    double weight = step->weight;
    access->count += weight;
    access->levels[level] += weight;
    access->forwarded += hit & HIT_FORWARDED ? weight : 0;
    if ((hit & ~HIT_FORWARDED) == HIT_L1)
        return;
    if (level > HIT_L1 && !(hit & HIT_PREFETCHED))
        access->unfetched += weight;
    access->miss_cycles +=
        weight *
        (observed_latency(cpu, hit & (HIT_LEVEL_MASK | HIT_PREFETCHED)) - cpu->memory.l1.latency);
    access->tlb_misses += hit & (HIT_AFTER_TLB_MISS | HIT_AFTER_PAGE_WALK) ? weight : 0;
    access->page_walks += hit & HIT_AFTER_PAGE_WALK ? weight : 0;
    access->failed_forwards += hit & HIT_FAILED_FORWARD ? weight : 0;
}

static void follow_address(Observer *observer, ObservedAccess *access, const ObservedStep *step)
{
    uint64_t address = step->address, stride = address - access->last_address;
    if (access->last_window == observer->window) {
        tally_add(&access->strides, stride, step->weight);
        uint64_t size = (uint64_t)llabs((int64_t)stride);
        if (size > 16 && stride == access->last_stride)
            tally_add(&access->residues, address % size, step->weight);
    }
    uint64_t hash = (address >> LINE_BITS) * UINT64_C(0x9e3779b97f4a7c15) >> LINE_HASH_BITS;
    if (hash >> 28 == 0 && (stride >= LINE_SIZE || (address ^ access->last_address) >> LINE_BITS))
        LIST_PUSH(observer->run->arena, &observer->sightings,
                  ((uint64_t)step->instruction->number << LINE_HASH_BITS | hash)
                          << WINDOW_NUMBER_BITS |
                      (uint64_t)(observer->window - observer->run->profile->kept.windows));
    access->lowest = access->lowest ? earlier(access->lowest, address) : address;
    access->highest = later(access->highest, address + step->size);
    access->last_address = address;
    access->last_stride = stride;
    access->last_window = observer->window;
}

static const ObservedInstruction *find_blocker(const Observer *observer, const ObservedStep *load)
{
    for (const ObservedStep *step = load; step-- > observer->steps && load - step < REPEAT_REACH;)
        if (step->stores && step->address < load->address + load->size &&
            load->address < step->address + step->size)
            return step->instruction;
    return NULL;
}

static void count_sharing(const KeptWindow *window, ObservedAccess *access,
                          const ObservedStep *step)
{
    uint64_t theirs = 0;
    for (size_t i = 0; i < window->shared.count; i++)
        if (window->shared.items[i].line == step->address >> LINE_BITS)
            theirs |= window->shared.items[i].bytes;
    *(theirs & line_bytes(step->address, step->size) ? &access->truly_shared
                                                     : &access->falsely_shared) += step->weight;
}

static bool is_same_variable(const ObservedStep *a, const ObservedStep *b)
{
    const Op *first = &a->instruction->op, *second = &b->instruction->op;
    return a->address == b->address && a->size == b->size && first->size > 0 &&
           first->displacement == second->displacement && first->base == second->base &&
           first->index == NO_REGISTER && second->index == NO_REGISTER && !second->prefixes;
}

void observe_accesses(Observer *observer)
{
    enum { PLACES = 256 };
    ObservedRun *run = observer->run;
    int32_t *last_use = ARENA_NEW(&observer->scratch, int32_t, PLACES), last_call = 0;
    for (int32_t i = 0; i < observer->step_count; i++) {
        const ObservedStep *step = &observer->steps[i];
        ObservedInstruction *instruction = step->instruction;
        if (!step->address || step->weight == 0)
            continue;
        if (!instruction->access)
            instruction->access = ARENA_NEW(run->arena, ObservedAccess, 1);
        ObservedAccess *access = instruction->access;
        count_outcome(run->cpu, access, step);
        /* It pushes or pops. */
        if (instruction->op.size == 0 || op_calls(&instruction->op)) {
            last_call = op_branches(&instruction->op) ? i : last_call;
            continue;
        }
        follow_address(observer, access, step);
        if (step->hit & HIT_FAILED_FORWARD)
            access->blocker = find_blocker(observer, step);
        if (step->hit & HIT_CONTESTED)
            count_sharing(observer->window, access, step);
        int32_t *place = &last_use[(step->address ^ step->address >> 8) % PLACES];
        int32_t before = instruction->op.loads ? *place : step->store;
        if (before > last_call && i - before < REPEAT_REACH &&
            is_same_variable(&observer->steps[before], step))
            access->repeats += step->weight;
        *place = i;
    }
}

static int compare_sightings(const void *left, const void *right)
{
    uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

/* Chao's estimate: the more lines were seen in just one window, the more were never seen. */
static double estimate_lines(const uint64_t *sightings, size_t count)
{
    double seen = 0, once = 0, twice = 0;
    for (size_t first = 0, end; first < count; first = end) {
        size_t windows = 1;
        for (end = first + 1;
             end < count && (sightings[end] ^ sightings[first]) >> WINDOW_NUMBER_BITS == 0; end++)
            windows += sightings[end] != sightings[end - 1];
        seen++;
        once += windows == 1;
        twice += windows == 2;
    }
    return SIGHTED_LINES * (seen + once * (once - 1) / (2 * (twice + 1)));
}

void observe_footprints(Observer *observer)
{
    uint64_t *sightings = observer->sightings.items;
    size_t count = observer->sightings.count, end = 0;
    if (count > 1)
        qsort(sightings, count, sizeof *sightings, compare_sightings);
    EACH_OBSERVED(instruction, &observer->run->instructions) {
        size_t first = end;
        while (end < count &&
               sightings[end] >> (LINE_HASH_BITS + WINDOW_NUMBER_BITS) == instruction->number)
            end++;
        ObservedAccess *access = instruction->access;
        if (!access)
            continue;
        double span = (double)(access->highest - access->lowest);
        double lines =
            fmin(fmax(estimate_lines(sightings + first, end - first), SIGHTED_LINES / 2.0),
                 instruction->executions);
        access->footprint = span <= SMALL_SPAN ? span : fmin(span, lines * LINE_SIZE);
    }
}
