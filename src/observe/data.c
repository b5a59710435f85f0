/* Finds the data that each access goes to. An instruction's memory stalls are shared out among its
 * data by the latencies of its accesses. */
#include "observe/data.h"

#include "base/text.h"
#include "observe/observer.h"
#include "pipeline/cpu.h"
#include "records/function_names.h"

#include <stdlib.h>
#include <string.h>

enum { WATCHED_LINES = 2048, STACK_REACH = 8 << 20, FRAME_REACH = 64 << 10 };

/* Where a file lies in the window's process. */
typedef struct {
    uint32_t object;
    uint64_t bias;
} LoadedObject;

/* A line that has missed L1 in this window. */
typedef struct {
    uint64_t line, bytes;
    ObservedData *data;
} MissedLine;

typedef struct {
    Observer *observer;
    LIST(LoadedObject) objects;
    KeptAllocation *blocks;
    uint64_t stack;
    MissedLine *missed;
    ObservedData *stacks, *other;
} DataFinder;

static ObservedData *intern_data(Observer *observer, const char *key, ObservedData fresh)
{
    ObservedRun *run = observer->run;
    size_t index =
        *map_slot(run->arena, &observer->data_indexes, key, strlen(key), run->data.count);
    if (index == run->data.count) {
        LIST_PUSH(run->arena, &run->data, ARENA_NEW(run->arena, ObservedData, 1));
        *run->data.items[index] = fresh;
    }
    return run->data.items[index];
}

/* A function that only hands on requests says less than its caller. */
const InstructionProfile *allocation_own_site(const Profile *profile, const AllocationSite *site)
{
    const InstructionProfile *found = NULL;
    for (size_t i = 0; i < KEPT_CALLERS && site->callers[i]; i++) {
        if (!profile_own_function(profile, site->callers[i]))
            continue;
        found = site->callers[i];
        const char *name =
            profile->functions.items[inline_stack_outermost(found->inline_stack)].name;
        if (!text_matches(
                name,
                "*[aA]lloc *[aA]lloc[^a]* *[aA]llocate *strdup* *strndup* *memdup* operator?new*"))
            break;
    }
    return found;
}

void observe_allocations(Observer *observer)
{
    ObservedRun *run = observer->run;
    Profile *profile = run->profile;
    size_t *by_site = ARENA_NEW(run->arena, size_t, profile->sites.count + 1); /* 1 + an index */
    for (size_t i = 0; i < profile->causes.allocations.count; i++) {
        const AllocationSite *site = profile->causes.allocations.items[i];
        const InstructionProfile *own = allocation_own_site(profile, site);
        size_t *known = &by_site[own ? own->number : profile->sites.count];
        if (!*known) {
            SourceLine line = own ? profile_own_line(profile, own) : (SourceLine){""};
            const char *key = arena_format(run->arena, "%d %s", line.line, line.file);
            intern_data(observer, key, (ObservedData){DATA_HEAP, site->allocator, own});
            *known = 1 + *map_slot(run->arena, &observer->data_indexes, key, strlen(key), 0);
        }
        ObservedData *data = run->data.items[*known - 1];
        data->count += site->count;
        data->bytes += site->bytes;
        data->small += site->small;
        map_slot(run->arena, &observer->site_data_indexes, &site, sizeof(void *), *known - 1);
    }
    for (const KernelCause *cause = profile->causes.kernel.items;
         cause < profile->causes.kernel.items + profile->causes.kernel.count; cause++) {
        size_t index;
        if (map_find(&observer->site_data_indexes, &cause->allocation, sizeof(void *), &index)) {
            run->data.items[index]->faults += (double)cause->count;
            run->data.items[index]->fault_cycles += cause->cycles;
        }
    }
}

static void note_object(DataFinder *finder, const KeptBlock *block)
{
    const ObservedInstruction *first = observer_block(finder->observer, block)[0];
    for (size_t i = 0; i < finder->objects.count; i++)
        if (finder->objects.items[i].object == first->site->object)
            return;
    LIST_PUSH(&finder->observer->scratch, &finder->objects,
              (LoadedObject){first->site->object, block->shape.address - first->op.address});
}

static int by_start(const void *left, const void *right)
{
    const KeptAllocation *a = left, *b = right;
    return a->start != b->start ? (a->start > b->start) - (a->start < b->start)
                                : (a->size > b->size) - (a->size < b->size);
}

static void survey_window(DataFinder *finder)
{
    Observer *observer = finder->observer;
    const KeptWindow *window = observer->window;
    for (size_t i = 0; i < window->frames.count; i++) {
        note_object(finder, window->frames.items[i].caller);
        finder->stack = window->frames.items[i].stack_slot;
    }
    for (size_t i = 0; i < window->passes.count; i++)
        note_object(finder, window->passes.items[i].block);
    size_t size = window->allocations.count * sizeof(KeptAllocation);
    finder->blocks =
        (KeptAllocation *)arena_copy(&observer->scratch, window->allocations.items, size);
    qsort(finder->blocks, window->allocations.count, sizeof(KeptAllocation), by_start);
}

static bool find_block(const DataFinder *finder, uint64_t address, DataRange *range)
{
    size_t low = 0, high = finder->observer->window->allocations.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        *(finder->blocks[middle].start <= address ? &low : &high) =
            middle + (finder->blocks[middle].start <= address);
    }
    const KeptAllocation *block = low > 0 ? &finder->blocks[low - 1] : NULL;
    size_t index;
    if (!block || address - block->start >= block->size ||
        finder->stack - block->start < block->size ||
        !map_find(&finder->observer->site_data_indexes, &block->site, sizeof(void *), &index))
        return false;
    *range = (DataRange){finder->observer->run->data.items[index], block->start, block->size};
    return true;
}

static bool find_variable(const DataFinder *finder, uint64_t address, DataRange *range)
{
    Observer *observer = finder->observer;
    for (const LoadedObject *loaded = finder->objects.items;
         loaded < finder->objects.items + finder->objects.count; loaded++) {
        GlobalVariable variable = binary_variable(
            profile_binary(observer->run->profile, loaded->object), address - loaded->bias);
        if (!variable.symbol)
            continue;
        uint64_t key[] = {loaded->object, variable.address};
        size_t *index = map_slot(observer->run->arena, &observer->site_data_indexes, key,
                                 sizeof key, observer->run->data.count);
        if (*index == observer->run->data.count) {
            char *symbol =
                arena_copy(&observer->scratch, variable.symbol, strcspn(variable.symbol, ".@"));
            intern_data(observer, arena_format(&observer->scratch, "global %zu", *index),
                        (ObservedData){DATA_GLOBAL, name_demangle(observer->run->arena, symbol),
                                       NULL, 1, variable.size});
        }
        *range = (DataRange){observer->run->data.items[*index], variable.address + loaded->bias,
                             variable.size};
        return true;
    }
    return false;
}

static ObservedData *find_data(const DataFinder *finder, const ObservedStep *step)
{
    const Op *op = &step->instruction->op;
    DataRange *range = &step->instruction->access->last_range;
    uint64_t address = step->address;
    if (op->base == RSP || (op->size == 0 && !op->is_repeated))
        return finder->stacks;
    if (range->window == finder->observer->window && address - range->start < range->size)
        return range->data;
    /* The loader maps a library's variables as a block. */
    bool is_block = find_block(finder, address, range);
    if (!(is_block && range->data->site) && !find_variable(finder, address, range) && !is_block) {
        bool is_stack = address + FRAME_REACH - finder->stack < STACK_REACH;
        *range = (DataRange){is_stack ? finder->stacks : finder->other, address, 1};
    }
    range->window = finder->observer->window;
    return range->data;
}

static void add_use(Arena *arena, ObservedAccess *access, ObservedData *data, double cycles)
{
    for (DataUse *use = access->uses.items; use < access->uses.items + access->uses.count; use++)
        if (use->data == data) {
            use->cycles += cycles;
            return;
        }
    LIST_PUSH(arena, &access->uses, (DataUse){data, cycles});
}

static void close_line(const MissedLine *line, double weight)
{
    if (!line->data)
        return;
    line->data->misses += weight;
    line->data->bytes_used += weight * __builtin_popcountll(line->bytes);
}

void observe_data(Observer *observer)
{
    DataFinder finder = {
        observer, .missed = ARENA_NEW(&observer->scratch, MissedLine, WATCHED_LINES),
        .stacks = intern_data(observer, "stack", (ObservedData){DATA_STACK, "the stack"}),
        .other = intern_data(observer, "other", (ObservedData){DATA_OTHER, "other memory"})};
    survey_window(&finder);
    for (const ObservedStep *step = observer->steps; step < observer->steps + observer->step_count;
         step++) {
        if (!step->address || step->weight == 0)
            continue;
        ObservedData *data = find_data(&finder, step);
        ObservedAccess *access = step->instruction->access;
        add_use(observer->run->arena, access, data,
                step->weight * observed_latency(observer->run->cpu, step->hit));
        access->on_stack += data == finder.stacks ? step->weight : 0;
        uint64_t line = step->address >> LINE_BITS;
        MissedLine *missed = &finder.missed[(line ^ line >> 11) % WATCHED_LINES];
        if (step->hit & HIT_LEVEL_MASK) {
            close_line(missed, observer->window->scale);
            *missed = (MissedLine){line, 0, data};
        }
        missed->bytes |= missed->line == line ? line_bytes(step->address, step->size) : 0;
    }
    for (size_t i = 0; i < WATCHED_LINES; i++)
        close_line(&finder.missed[i], observer->window->scale);
}

void observe_data_stalls(ObservedRun *run)
{
    EACH_OBSERVED(instruction, &run->instructions) {
        const ObservedAccess *access = instruction->access;
        double cycles = 0;
        for (size_t i = 0; access && i < access->uses.count; i++)
            cycles += access->uses.items[i].cycles;
        for (size_t i = 0; access && i < access->uses.count; i++)
            access->uses.items[i].data->stall_cycles +=
                instruction->memory_cycles * access->uses.items[i].cycles / cycles;
    }
}
