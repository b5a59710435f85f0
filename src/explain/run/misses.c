/* Accesses that miss the caches or the TLB, by how their addresses move. */
#include "explain/run/review.h"

#include <math.h>

typedef enum {
    MISS_CONFLICT,
    MISS_COLUMN,
    MISS_SPARSE,
    MISS_STRIDED,
    MISS_CHASED,
    MISS_NEXT,
    MISS_AHEAD,
    MISS_SCATTERED,
    MISS_KINDS
} MissKind;

bool review_is_chased(const RunReview *review, const ObservedInstruction *load)
{
    enum { MOST_HOPS = 4 };
    const ObservedInstruction *feeder = observed_feeder(review->run, load), *at = feeder;
    for (int hops = 0; at && hops < MOST_HOPS; hops++)
        if ((at = observed_feeder(review->run, at)) == feeder)
            return true;
    return false;
}

/* Nodes can be moved together if each is a block. Otherwise only a prefetch helps, and it needs
 * other work to overlap with. */
static MissKind kind_of_chain(const ObservedInstruction *load)
{
    enum { MANY_BLOCKS = 1000, ENOUGH_WORK = 16 /* instructions */ };
    if (observed_usual_data(load)->count >= MANY_BLOCKS)
        return MISS_CHASED;
    return load->loop && load->loop->instructions >= ENOUGH_WORK ? MISS_NEXT : MISS_KINDS;
}

static MissKind kind_of_stride(const RunReview *review, const ObservedInstruction *instruction,
                               double stride)
{
    const CacheGeometry *l1 = &review->run->cpu->memory.l1.geometry;
    const Type *holder = observed_field(review->run, instruction)->holder;
    bool sweeps = tally_commonest(&instruction->access->residues).share < 0.5;
    if (holder && (double)holder->size == stride)
        return stride >= LINE_SIZE / 2.0 ? MISS_SPARSE : MISS_KINDS;
    if (stride < LINE_SIZE || instruction->op.size >= stride / 4)
        return MISS_KINDS;
    if (sweeps && fmod(stride, l1->sets * LINE_SIZE / 4.0) == 0)
        return MISS_CONFLICT;
    return sweeps ? MISS_COLUMN : MISS_STRIDED;
}

static MissKind kind_of(const RunReview *review, const ObservedInstruction *instruction)
{
    double stride = fabs(observed_stride(instruction, 0.7));
    if (isfinite(stride))
        return kind_of_stride(review, instruction, stride);
    const ObservedInstruction *feeder = observed_feeder(review->run, instruction);
    if (!feeder || !instruction->op.loads)
        return MISS_KINDS;
    if (review_is_chased(review, instruction))
        return kind_of_chain(instruction);
    return instruction->loop && feeder->loop == instruction->loop &&
                   instruction->loop->trips >= 16 && isfinite(observed_stride(feeder, 0.7))
               ? MISS_AHEAD
               : MISS_SCATTERED;
}

static const struct {
    Rule rule;
    Reach reach;
    unsigned outcomes;
    const char *cause, *fix;
} kinds[MISS_KINDS] = {
    [MISS_CONFLICT] = {RULE_SET_CONFLICT, REACH_MOST, OUTCOME_CACHED,
                       "so all those lines compete for a few cache sets",
                       "pad each row by 64 bytes, so that its length is no multiple of 1,024"},
    [MISS_COLUMN] = {RULE_COLUMN_ORDER, REACH_MOST, OUTCOME_CACHED | OUTCOME_TRANSLATED,
                     "and a later pass comes back for the bytes beside them",
                     "swap the loops, so that the inner one runs along a row; or work in tiles of "
                     "about 16 by 16"},
    [MISS_SPARSE] = {RULE_SPARSE_FIELDS, REACH_MOST, OUTCOME_CACHED | OUTCOME_TRANSLATED,
                     "from one struct to the next",
                     "keep the fields that this loop uses in arrays of their own"},
    [MISS_STRIDED] = {RULE_STRIDED_ACCESS, REACH_MOST, OUTCOME_CACHED | OUTCOME_TRANSLATED,
                      "and uses little of each line",
                      "store the elements that this loop uses next to each other"},
    [MISS_CHASED] = {RULE_POINTER_CHASING, REACH_SOME, OUTCOME_CACHED,
                     "each address comes from the load before, so the misses cannot overlap",
                     "keep the nodes small and together, in the order in which they are visited, "
                     "with the fields that are read first in one line"},
    [MISS_NEXT] = {RULE_POINTER_CHASING, REACH_SOME, OUTCOME_CACHED,
                   "each address comes from the load before, so the misses cannot overlap",
                   "load the next link first, and call __builtin_prefetch on what it leads to "
                   "before working on this item"},
    [MISS_AHEAD] = {RULE_RANDOM_GATHER, REACH_HALF, OUTCOME_PREFETCHED,
                    "their addresses come from an array that the loop reads in order",
                    "read that array 8 to 16 elements ahead, and call __builtin_prefetch on the "
                    "address that it gives"},
    [MISS_SCATTERED] = {RULE_RANDOM_GATHER, REACH_SOME, OUTCOME_CACHED, "loaded data scatters them",
                        "make the data smaller, with narrower or fewer fields; or prefetch it as "
                        "soon as its address is known"},
};

static void propose(RunReview *review, MissKind kind, Suspects *accesses)
{
    static const char *const levels[] = {"L1", "L2", "L3", "DRAM"};
    if (!suspects_settle(review, accesses))
        return;
    const ObservedInstruction *first = accesses->items->instruction;
    const ObservedAccess *access = first->access;
    unsigned worst = HIT_L2;
    for (unsigned level = HIT_L3; level <= HIT_DRAM; level++)
        worst = access->levels[level] * 4 * (level - worst) > access->levels[worst] ? level : worst;
    const char *steps = kind < MISS_CHASED
                            ? PHRASE(review, "each instruction steps %s bytes at a time, ",
                                     text_count(review->arena, fabs(observed_stride(first, 0))))
                            : "";
    Proposal proposal = suspects_proposal(
        review, accesses, kinds[kind].rule, kinds[kind].reach,
        (Change){.edit.extra = kind == MISS_AHEAD ? 3 : 0, .outcomes = kinds[kind].outcomes});
    if (kind <= MISS_COLUMN && first->loop)
        EACH_OBSERVED(member, &first->loop->body)
            if (member->op.stores)
                remedy_add(review, &proposal.remedy,
                           (Change){member, .outcomes = kinds[kind].outcomes});
    proposal.message =
        PHRASE(review,
               "the accesses %s miss L1; of those to %s, which cover %s or more, %s go to %s; %s%s",
               phrase_lines(review, accesses), phrase_access(review, first),
               text_bytes(review->arena, access->footprint),
               phrase_percent(review, access->levels[worst] / access->count), levels[worst], steps,
               kinds[kind].cause);
    proposal.fix = kinds[kind].fix;
    review_propose(review, proposal);
}

void review_misses(RunReview *review, const ObservedFunction *function)
{
    Suspects found[MISS_KINDS + 1] = {0};
    EACH_OBSERVED(instruction, &function->own) {
        double cycles = instruction->access && instruction->op.size > 0
                            ? fmin(instruction->access->miss_cycles, function->cycles)
                            : 0;
        if (review_matters(review, 10 * cycles))
            suspects_add(review, &found[kind_of(review, instruction)], instruction, cycles);
    }
    for (MissKind kind = 0; kind < MISS_KINDS; kind++)
        propose(review, kind, &found[kind]);
}

static double translation_cycles(const RunReview *review, const ObservedAccess *access)
{
    const MemoryTable *table = &review->run->cpu->memory;
    return access->tlb_misses * table->second_tlb_latency +
           access->page_walks * (table->page_walk + table->l2.latency);
}

/* Small blocks can only get huge pages all together, so NULL stands for them. */
static void propose_huge_pages(RunReview *review, const ObservedData *data)
{
    Proposal proposal = {RULE_TLB_REACH, REACH_WHOLE};
    const ObservedInstruction *worst = NULL;
    double walks = 0;
    EACH_OBSERVED(instruction, &review->run->instructions) {
        const ObservedData *own = instruction->access && instruction->access->tlb_misses > 0
                                      ? observed_usual_data(instruction)
                                      : NULL;
        if (!own || (data ? own != data
                          : own->kind != DATA_HEAP || own->bytes >= own->count << HUGE_PAGE_BITS))
            continue;
        remedy_add(review, &proposal.remedy, (Change){instruction, .outcomes = OUTCOME_TRANSLATED});
        proposal.bound += translation_cycles(review, instruction->access);
        walks += instruction->access->page_walks;
        if (instruction->own && (!worst || translation_cycles(review, instruction->access) >
                                               translation_cycles(review, worst->access)))
            worst = instruction;
    }
    if (!worst || !review_matters(review, walks * review->run->cpu->memory.page_walk))
        return;
    const MemoryTable *table = &review->run->cpu->memory;
    proposal.site = worst->site;
    proposal.allocation = data ? data->site : NULL;
    proposal.other_cycles =
        data ? review_huge_page_saving(review, data->fault_cycles, data->faults) : 0;
    proposal.bound += proposal.other_cycles;
    proposal.message = PHRASE(
        review, "accesses to %s need %s page walks, since the TLB reaches only %s of 4 KB pages%s",
        data ? phrase_data(review, data) : "the heap's small blocks", phrase_count(review, walks),
        text_bytes(review->arena,
                   (double)table->second_tlb.sets * table->second_tlb.ways * (1 << PAGE_BITS)),
        data && review_matters(review, proposal.other_cycles)
            ? PHRASE(review, "; and their page faults take %s of the run",
                     phrase_share(review, data->fault_cycles))
            : "");
    proposal.fix =
        data ? "align it to 2 MB, and call madvise with MADV_HUGEPAGE on it before its first use"
             : "take them from chunks that are aligned to 2 MB and marked with MADV_HUGEPAGE, or "
               "run with GLIBC_TUNABLES=glibc.malloc.hugetlb=1";
    review_propose(review, proposal);
}

void review_pages(RunReview *review)
{
    propose_huge_pages(review, NULL);
    for (size_t i = 0; i < review->run->data.count; i++) {
        const ObservedData *data = review->run->data.items[i];
        if (data->count > 0 && data->bytes >= data->count << HUGE_PAGE_BITS &&
            review_matters(review, data->stall_cycles))
            propose_huge_pages(review, data);
    }
}
