/* A report lists each instruction that ran by its address. The linked file tells which symbol holds
 * it, so that the label still fits when the program is built in another folder. */
#include "code/symbol_key.h"
#include "corpus/job.h"

#include <math.h>
#include <string.h>

typedef struct {
    const char *path; /* as the report has it */
    bool is_ours;     /* it is in the build's tree, and could be read */
    Image image;
} RunObject;

typedef struct {
    const CorpusJob *job;
    Arena *scratch;
    const char *tree;
    FactLabels *facts;
    LIST(RunObject *) objects;
} FactReading;

static const RunObject *open_object(FactReading *reading, const char *path)
{
    for (size_t i = 0; i < reading->objects.count; i++)
        if (strcmp(reading->objects.items[i]->path, path) == 0)
            return reading->objects.items[i];
    Arena *scratch = reading->scratch, *arena = reading->job->arena;
    RunObject *object = ARENA_NEW(scratch, RunObject, 1);
    const char *within = collect_path_within(scratch, reading->tree, path);
    Error ignored;
    Bytes file;
    object->path = path;
    object->is_ours = within && file_read(scratch, path, LARGEST_EXECUTABLE, &file, &ignored) &&
                      image_load(scratch, path, file, &object->image, &ignored);
    if (object->is_ours)
        strings_add_once(arena, &reading->facts->objects, arena_string(arena, within));
    LIST_PUSH(scratch, &reading->objects, object);
    return object;
}

static double rate_of(int64_t count, double executions)
{
    return count > 0 ? fmin((double)count / executions, 1) : 0;
}

static InstructionLabel label_of(const AssemblyInstruction *instruction, const CodeRange *range)
{
    double executions = (double)instruction->cost.of[COST_INSTRUCTIONS];
    InstructionLabel label = {(uint32_t)((uint64_t)instruction->address - range->start),
                              executions};
    if (instruction->samples <= 0)
        return label;
    label.samples = (double)instruction->samples;
    label.taken = rate_of(instruction->taken, executions);
    label.mispredicts = rate_of(instruction->mispredicts, executions);
    label.misses[0] = rate_of(instruction->l1_misses, executions);
    label.misses[1] = rate_of(instruction->l2_misses, executions);
    label.misses[2] = rate_of(instruction->l3_misses, executions);
    for (Share share = 0; share < SHARE_COUNT; share++)
        label.cycles[share] = (double)run_cost_of_share(&instruction->cost, share) / executions;
    return label;
}

void collect_read_facts(const CorpusJob *job, Level level, const Assembly *assembly,
                        FactLabels *facts)
{
    Arena scratch = {0};
    FactReading reading = {job, &scratch, job_path(job, level_name(level)), facts};
    const CodeRange *current = NULL;
    SymbolLabels symbol = {0};
    for (size_t i = 0; i < assembly->instructions.count; i++) {
        const AssemblyInstruction *instruction = &assembly->instructions.items[i];
        int64_t holder =
            assembly->scopes.items[assembly_holder(assembly, instruction->scope)].function;
        const RunObject *object = open_object(&reading, assembly->functions.items[holder].object);
        uint64_t address = (uint64_t)instruction->address;
        const CodeRange *range =
            object->is_ours ? image_range_before(&object->image, address) : NULL;
        if (!range || address >= range->end || instruction->cost.of[COST_INSTRUCTIONS] == 0)
            continue;
        if (range != current && current)
            fact_labels_add(job->arena, facts, &symbol);
        if (range != current)
            symbol = (SymbolLabels){symbol_key(&scratch, &object->image, current = range)};
        LIST_PUSH(&scratch, &symbol.instructions, label_of(instruction, range));
    }
    if (current)
        fact_labels_add(job->arena, facts, &symbol);
    arena_free(&scratch);
}
