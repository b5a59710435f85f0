/* Time in the kernel. None of it is sampled, so a saving is a sum and needs no replay. */
#include "explain/run/review.h"

#include "base/text.h"

#include <math.h>
#include <string.h>

enum { FEWEST_CALLS = 100, GOOD_BUFFER = 128 << 10, LARGE_BLOCK = 128 << 10 };

typedef LIST(KernelCause) KernelCauses;

static const char *name_of(const RunReview *review, const KernelCause *cause)
{
    const char *name = review->run->profile->functions
                           .items[inline_stack_outermost(cause->system_call->inline_stack)]
                           .name;
    return name + strspn(name, "_");
}

static void review_calls(RunReview *review, const KernelCause *cause)
{
    const char *name = name_of(review, cause);
    double size = (double)cause->bytes / (double)cause->count;
    bool transfers = cause->bytes > 0 || text_matches(name, "*read* *write* *send* *recv*");
    if (cause->count < FEWEST_CALLS || size > GOOD_BUFFER / 4.0 ||
        text_matches(name, "*map *brk madvise *futex* *lll_* *wait* *poll *select *sleep"))
        return;
    double saved = cause->repeated_cycles * (1 - size / GOOD_BUFFER);
    review_propose(
        review,
        (Proposal){
            RULE_SMALL_SYSTEM_CALLS, transfers ? REACH_WHOLE : REACH_HALF, cause->site, saved,
            PHRASE(
                review, "this line leads to %s system calls from `%s`%s, which take %s of the run",
                phrase_count(review, (double)cause->count), name,
                cause->bytes > 0 ? PHRASE(review, ", of %s each", text_bytes(review->arena, size))
                                 : "",
                phrase_share(review, cause->cycles)),
            transfers
                ? "move 128 KB or so with each call: through a buffer of your own, or one "
                  "given to setvbuf where the file is opened, and without flushing each record"
                : "make the call once and keep its result, or make one for a whole batch",
            .other_cycles = saved});
}

double review_huge_page_saving(const RunReview *review, double cycles, double faults)
{
    return fmax(cycles - ceil(faults / (1 << (HUGE_PAGE_BITS - PAGE_BITS))) *
                             review->run->cpu->kernel.huge_fault,
                0);
}

/* The line that allocates the most in small blocks; or NULL. */
static const ObservedData *find_heap(const ObservedRun *run)
{
    const ObservedData *largest = NULL;
    for (size_t i = 0; i < run->data.count; i++) {
        const ObservedData *data = run->data.items[i];
        if (data->site && data->bytes < LARGE_BLOCK * data->count &&
            (!largest || data->bytes > largest->bytes))
            largest = data;
    }
    return largest;
}

static bool is_large(const AllocationSite *blocks)
{
    return blocks && blocks->bytes >= LARGE_BLOCK * blocks->count;
}

/* The chunks that spare the allocator its work are also the way to get huge pages. */
static bool add_to_churn(RunReview *review, const char *faults, double saved)
{
    for (Proposal *churn = review->proposals.items;
         churn < review->proposals.items + review->proposals.count; churn++) {
        if (churn->rule != RULE_ALLOCATION_CHURN)
            continue;
        churn->message = PHRASE(review, "%s; and %s", churn->message, faults);
        churn->fix = PHRASE(
            review, "%s; align the chunks to 2 MB, and call madvise with MADV_HUGEPAGE on them",
            churn->fix);
        churn->bound += saved;
        churn->other_cycles += saved;
        return true;
    }
    return false;
}

static bool has_huge_pages(const RunReview *review, const InstructionProfile *allocation)
{
    for (size_t i = 0; i < review->proposals.count; i++)
        if (review->proposals.items[i].allocation == allocation)
            return true;
    return false;
}

static void review_faults(RunReview *review, const KernelCause *cause)
{
    bool is_block = is_large(cause->allocation);
    double bytes = (double)cause->count * (1 << PAGE_BITS);
    const ObservedData *heap = cause->allocation && !is_block ? find_heap(review->run) : NULL;
    const InstructionProfile *site = heap ? heap->site : cause->site;
    const char *faults = PHRASE(review, "%s page faults in %s take %s of the run",
                                phrase_count(review, (double)cause->count),
                                is_block ? "the memory that this line allocates"
                                : heap   ? "the heap's small blocks"
                                         : "variables and on the stack",
                                phrase_share(review, cause->cycles));
    if (cause->repeated_cycles > cause->cycles / 2) {
        review_propose(
            review,
            (Proposal){
                RULE_PAGE_FAULTS, REACH_WHOLE, site, cause->repeated_cycles,
                PHRASE(
                    review,
                    "%s; %s are in pages that were used before, and then given back to the system",
                    faults, phrase_percent(review, cause->repeated_cycles / cause->cycles)),
                "allocate once and reuse the memory; or have malloc keep it, by raising "
                "M_TRIM_THRESHOLD and M_MMAP_THRESHOLD with mallopt",
                .other_cycles = cause->repeated_cycles});
        return;
    }
    double saved = review_huge_page_saving(review, cause->cycles, (double)cause->count);
    if (bytes >= 2 << HUGE_PAGE_BITS &&
        !(heap ? add_to_churn(review, faults, saved) : has_huge_pages(review, site)))
        review_propose(review,
                       (Proposal){RULE_PAGE_FAULTS, REACH_WHOLE, site, saved,
                                  PHRASE(review, "%s, as %s is first used 4 KB at a time", faults,
                                         text_bytes(review->arena, bytes)),
                                  !heap ? "align it to 2 MB and call madvise with MADV_HUGEPAGE on "
                                          "it, or use less memory"
                                        : "take them from chunks that are aligned to 2 MB and "
                                          "marked with MADV_HUGEPAGE, "
                                          "or run with GLIBC_TUNABLES=glibc.malloc.hugetlb=1",
                                  .other_cycles = saved});
}

static void merge(const RunReview *review, KernelCauses *merged, KernelCause cause)
{
    for (KernelCause *sum = merged->items; sum < merged->items + merged->count; sum++) {
        bool is_spread = !cause.system_call && !is_large(cause.allocation);
        if (sum->system_call != cause.system_call || !sum->allocation != !cause.allocation ||
            is_large(sum->allocation) != is_large(cause.allocation) ||
            (sum->site != cause.site && !is_spread))
            continue;
        sum->site = is_spread && cause.cycles > sum->cycles / 2 ? cause.site : sum->site;
        sum->count += cause.count;
        sum->bytes += cause.bytes;
        sum->cycles += cause.cycles;
        sum->repeated_cycles += cause.repeated_cycles;
        return;
    }
    LIST_PUSH(review->arena, merged, cause);
}

/* Faults in large blocks count for the line that allocates them. Those in small blocks count
 * together, as do all the others. */
void review_kernel(RunReview *review)
{
    const Profile *profile = review->run->profile;
    KernelCauses merged = {0};
    for (size_t i = 0; i < profile->causes.kernel.count; i++) {
        KernelCause cause = profile->causes.kernel.items[i];
        const AllocationSite *blocks = cause.allocation;
        const InstructionProfile *own = blocks ? allocation_own_site(profile, blocks) : NULL;
        cause.site = own ? own : cause.site;
        cause.allocation = own ? blocks : NULL;
        if (review_matters(review, 1000 * cause.cycles))
            merge(review, &merged, cause);
    }
    for (const KernelCause *cause = merged.items; cause < merged.items + merged.count; cause++)
        (cause->system_call ? review_calls : review_faults)(review, cause);
}
