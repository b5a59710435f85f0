#include "explain/run/review.h"

#include <stdlib.h>
#include <string.h>

enum { NAMED_LINES = 6 };

bool review_matters(const RunReview *review, double cycles)
{
    return cycles >= 0.004 * review->run->cycles;
}

void review_propose(RunReview *review, Proposal proposal)
{
    if (review_matters(review, proposal.bound * (proposal.reach == REACH_SOME ? 0.2 : 0.5)))
        LIST_PUSH(review->arena, &review->proposals, proposal);
}

void remedy_add(const RunReview *review, Remedy *remedy, Change change)
{
    LIST_PUSH(review->arena, &remedy->changes, change);
}

double review_mispredict_cycles(const RunReview *review)
{
    enum { TO_RESOLVE = 8 };
    return review->run->cpu->branch.recovery + review->run->cpu->branch.refetch + TO_RESOLVE;
}

void suspects_add(const RunReview *review, Suspects *suspects,
                  const ObservedInstruction *instruction, double cycles)
{
    if (cycles <= 0)
        return;
    LIST_PUSH(review->arena, suspects, (Suspect){instruction, cycles});
    suspects->cycles += cycles;
}

static int by_line(const void *left, const void *right)
{
    const Suspect *a = left, *b = right;
    return a->source.line != b->source.line ? a->source.line - b->source.line
                                            : strcmp(a->source.file, b->source.file);
}

static int by_line_and_cost(const void *left, const void *right)
{
    const Suspect *a = left, *b = right;
    int order = by_line(a, b);
    order = order ? order : (a->cycles < b->cycles) - (a->cycles > b->cycles);
    return order ? order : (int)a->instruction->number - (int)b->instruction->number;
}

/* The costliest line of those whose suspects have not been taken. */
static Suspects costliest_line(const Suspects *all)
{
    Suspects best = {0};
    for (size_t first = 0, end; first < all->count; first = end) {
        double cycles = 0;
        for (end = first; end < all->count && by_line(&all->items[first], &all->items[end]) == 0;
             end++)
            cycles += all->items[end].cycles;
        best = cycles > best.cycles ? (Suspects){all->items + first, end - first, .cycles = cycles}
                                    : best;
    }
    return best;
}

bool suspects_settle(const RunReview *review, Suspects *suspects)
{
    if (!review_matters(review, suspects->cycles))
        return false;
    for (size_t i = 0; i < suspects->count; i++)
        suspects->items[i].source =
            profile_own_line(review->run->profile, suspects->items[i].instruction->site);
    qsort(suspects->items, suspects->count, sizeof(Suspect), by_line_and_cost);
    Suspects kept = {0};
    for (int lines = 0; lines < NAMED_LINES; lines++) {
        Suspects line = costliest_line(suspects);
        if (line.cycles < kept.cycles / 30)
            break;
        for (size_t i = 0; i < line.count; i++) {
            LIST_PUSH(review->arena, &kept, line.items[i]);
            line.items[i].cycles = 0;
        }
        kept.cycles += line.cycles;
    }
    *suspects = kept;
    return review_matters(review, kept.cycles);
}

double suspects_sum(const Suspects *suspects, size_t offset, bool of_access)
{
    double sum = 0;
    EACH_SUSPECT(suspect, suspects) {
        const void *record =
            of_access ? (const void *)suspect->instruction->access : suspect->instruction;
        sum += *(const double *)((const char *)record + offset);
    }
    return sum;
}

Proposal suspects_proposal(const RunReview *review, const Suspects *suspects, Rule rule,
                           Reach reach, Change change)
{
    Proposal proposal = {rule, reach, suspects->items->instruction->site, suspects->cycles};
    EACH_SUSPECT(suspect, suspects) {
        change.instruction = suspect->instruction;
        remedy_add(review, &proposal.remedy, change);
    }
    return proposal;
}
