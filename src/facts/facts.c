#include "facts/facts.h"

uint32_t loop_ancestor(const Facts *facts, uint32_t loop, uint32_t depth)
{
    while (facts->loops.items[loop].depth > depth)
        loop = facts->loops.items[loop].parent;
    return loop;
}

bool loop_is_within(const Facts *facts, uint32_t loop, uint32_t outer)
{
    return loop_ancestor(facts, loop, facts->loops.items[outer].depth) == outer;
}

size_t loop_size(const LoopFacts *loop)
{
    size_t count = 0;
    EACH_BLOCK(visit, loop)
        count += visit->block->count;
    return count;
}

uint32_t access_depth(const Facts *facts, const AccessFacts *access)
{
    return facts->loops.items[access->loop].depth;
}

uint32_t access_moving_depth(const Facts *facts, const AccessFacts *access)
{
    uint32_t depth = access_depth(facts, access);
    while (depth > 0 && access->strides[depth] == 0)
        depth--;
    return depth;
}

double access_stride(const Facts *facts, const AccessFacts *access)
{
    return access->strides[access_depth(facts, access)];
}

double access_density(const Facts *facts, const AccessFacts *access)
{
    double used = 0;
    EACH_ACCESS(other, facts)
        if (other->object == access->object && loop_is_within(facts, other->loop, access->loop))
            used += other->op->size * other->executions / access->executions;
    return used / access_stride(facts, access);
}
