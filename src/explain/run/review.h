/* What the rules for a run share. A rule recognizes a cause in the observed facts, and proposes a
 * remedy. An experiment then decides what that gains, and whether it becomes a finding. */
#pragma once

#include "base/number_text.h"
#include "observe/data.h"
#include "observe/experiment.h"
#include "pipeline/cpu.h"
#include "records/finding.h"

/* The part of an experiment's saving that a real fix gets. An experiment takes a cause away whole,
 * but some causes can only be lessened, and some fixes do good in other ways too. */
typedef enum { REACH_MORE, REACH_WHOLE, REACH_MOST, REACH_HALF, REACH_SOME } Reach;

typedef struct {
    Rule rule;
    Reach reach;
    const InstructionProfile *site; /* of own code */
    double bound;                   /* roughly the most cycles that it could save */
    const char *message, *fix;
    Remedy remedy;
    double spared;       /* the part of the experiment's saving that the fix leaves alone */
    double other_cycles; /* saved besides, or lost if negative */
    const InstructionProfile *allocation; /* that it gives huge pages; or NULL */
    bool is_on_name; /* it goes on the line of the name of the function that holds the site */
} Proposal;

/* All its parts live in `arena`. */
typedef struct {
    Arena *arena;
    ObservedRun *run;
    LIST(Proposal) proposals;
} RunReview;

#define PHRASE(review, ...) arena_format((review)->arena, __VA_ARGS__)

/* Whether so many cycles could make a finding. */
bool review_matters(const RunReview *review, double cycles);
void review_propose(RunReview *review, Proposal proposal);
void remedy_add(const RunReview *review, Remedy *remedy, Change change);
/* The cycles that one costs, roughly. */
double review_mispredict_cycles(const RunReview *review);

/* Instructions of own code that share a cause. Zeroed is empty. */
typedef struct {
    const ObservedInstruction *instruction;
    double cycles;
    SourceLine source; /* once they are settled */
} Suspect;

typedef struct {
    Suspect *items;
    size_t count, capacity;
    double cycles;
} Suspects;

#define EACH_SUSPECT(suspect, suspects)                                                            \
    for (const Suspect *(suspect) = (suspects)->items;                                             \
         (suspect) < (suspects)->items + (suspects)->count; (suspect)++)

void suspects_add(const RunReview *review, Suspects *suspects,
                  const ObservedInstruction *instruction, double cycles);
/* Keeps those on the few costliest lines, which a finding can name, with the costliest line first.
 * Returns whether they matter. */
bool suspects_settle(const RunReview *review, Suspects *suspects);
/* The sum of a count over them, for a member of ObservedInstruction or ObservedAccess. */
#define SUSPECTS_SUM(suspects, member)                                                             \
    suspects_sum(suspects, offsetof(ObservedInstruction, member), false)
#define SUSPECTS_ACCESS_SUM(suspects, member)                                                      \
    suspects_sum(suspects, offsetof(ObservedAccess, member), true)
double suspects_sum(const Suspects *suspects, size_t offset, bool of_access);
/* A proposal at the first of them, with `change` made to each. */
Proposal suspects_proposal(const RunReview *review, const Suspects *suspects, Rule rule,
                           Reach reach, Change change);

/* ---- Wording ---- */

/* As in "12%" or "0.8%". */
const char *phrase_percent(const RunReview *review, double part);
/* The same, for cycles' part of the run. */
const char *phrase_share(const RunReview *review, double cycles);
/* As in "41,000" or "3.2 million". */
const char *phrase_count(const RunReview *review, double count);
/* As in "a, b and c". */
const char *phrase_list(const RunReview *review, const StringList *items);
const char *phrase_function(const RunReview *review, const ProfileFunction *function);
/* As in "`parse` (json.c:41)". */
const char *phrase_place(const RunReview *review, const InstructionProfile *site);
/* As in "on lines 12 and 40"; or with each one's function and share, if they are in several. */
const char *phrase_lines(const RunReview *review, const Suspects *suspects);
/* As in "`table`" or "the blocks from `grow` (hash.c:9)". */
const char *phrase_data(const RunReview *review, const ObservedData *data);
/* The variable that it accesses, or else its data. */
const char *phrase_access(const RunReview *review, const ObservedInstruction *instruction);
/* Its fix. For Rust, it also tells what stands for the C in it. */
const char *phrase_fix(const RunReview *review, const Proposal *proposal);

/* ---- The rules ---- */

/* For the whole program. */
void review_library_calls(RunReview *review);
void review_allocations(RunReview *review);
void review_pages(RunReview *review);
void review_kernel(RunReview *review); /* after those two, whose fixes may spare its faults too */
void review_inlining(RunReview *review);
void review_optimization(RunReview *review);
void review_decoding(RunReview *review);
/* For an own function that matters. */
void review_branches(RunReview *review, const ObservedFunction *function);
void review_layout(RunReview *review, const ObservedFunction *function);
void review_dispatch(RunReview *review, const ObservedFunction *function);
void review_misses(RunReview *review, const ObservedFunction *function);
void review_registers(RunReview *review, const ObservedFunction *function);
void review_hazards(RunReview *review, const ObservedFunction *function);
/* For a loop that has none inside it. */
void review_loop(RunReview *review, const ObservedLoop *loop);

/* The part of these page faults' cycles that huge pages would save. */
double review_huge_page_saving(const RunReview *review, double cycles, double faults);
/* Whether its address comes, in a few steps, from what it or a load beside it has loaded before. */
bool review_is_chased(const RunReview *review, const ObservedInstruction *load);
