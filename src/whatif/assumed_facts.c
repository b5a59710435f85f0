#include "whatif/assumed_facts.h"

#include "whatif/assumptions.h"
#include "whatif/critical_path.h"

static void add_data(Arena *arena, const SyntheticInputs *synthetic, Facts *facts)
{
    for (size_t i = 0; i < synthetic->regions.count; i++) {
        const DataRegion *region = &synthetic->regions.items[i];
        LIST_PUSH(arena, &facts->objects,
                  (DataObject){region->name, region->element, region->size,
                               region->contents && region->contents->is_constant});
    }
    for (size_t i = 0; i < synthetic->inputs.count; i++) {
        const SyntheticInput *input = &synthetic->inputs.items[i];
        LIST_PUSH(arena, &facts->fields,
                  (DataField){input->name, input->region, input->offset, input->is_array});
    }
    for (size_t i = 0; i < synthetic->assumed->count; i++)
        facts->has_given_sizes |= !synthetic->assumed->items[i].is_passed;
}

static void classify(Dependence *dependence, const SyntheticInputs *synthetic)
{
    dependence->on_data = dependence->fields & synthetic->arrays;
    dependence->on_link = dependence->fields & synthetic->links;
}

static void add_blocks(Arena *arena, WalkTrace *trace, const Cpu *cpu)
{
    Map places = {0};
    EACH_EXECUTION(execution, trace) {
        LoopBlocks *blocks = &trace->facts.loops.items[execution->loop].blocks;
        uint64_t key[] = {execution->block->cfg->address, execution->loop};
        size_t place = *map_slot(arena, &places, key, sizeof key, blocks->count);
        if (place == blocks->count)
            LIST_PUSH(arena, blocks, (BlockFacts){execution->block});
        BlockFacts *block = &blocks->items[place];
        block->executions += execution->weight;
        block->is_stepped_over |= execution->is_stepped_over;
        if (execution->is_stepped_over)
            block->library_cycles +=
                execution->weight * execution_library_cycles(execution, cpu, false);
    }
}

const Facts *assumed_facts_complete(const FunctionAnalysis *analysis, WalkTrace *trace)
{
    Arena *arena = analysis->arena;
    const SyntheticInputs *synthetic = analysis->synthetic;
    Facts *facts = &trace->facts;
    add_data(arena, synthetic, facts);
    add_blocks(arena, trace, analysis->cpu);
    miss_model_add_footprints(trace, synthetic);
    for (size_t i = 0; i < facts->accesses.count; i++)
        classify(&facts->accesses.items[i].address, synthetic);
    for (size_t i = 0; i < facts->branches.count; i++)
        classify(&facts->branches.items[i].condition, synthetic);
    for (uint32_t i = 0; i < facts->loops.count; i++) {
        LoopFacts *loop = &facts->loops.items[i];
        loop->assumes = assumed_sizes_describe(arena, synthetic, trace, i);
        if (i > 0 && !loop->has_inner_loops)
            loop->critical_path = critical_path_find(arena, trace, i, analysis->cpu);
    }
    return facts;
}
