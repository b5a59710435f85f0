/* What the rules share: one replayed function, and ways to ask what a fix would gain there. */
#pragma once

#include "explain/explain.h"
#include "whatif/critical_path.h"

/* A block that a nest runs, itself or in a function that it calls. */
typedef struct {
    const CodeBlock *block;
    double executions, extra_cycles; /* the second are for all of those, in a library */
    bool is_stepped_over;
} Visit;

typedef LIST(Visit) Visits;

typedef struct {
    Arena *arena; /* for findings */
    const CompiledCode *compiled;
    const FunctionAnalysis *analysis;
    const SyntheticInputs *synthetic;
    const WalkTrace *trace;
    const Scenario *hostile;
    Visits *visits;       /* for each nest */
    ReplayCost friendly;  /* has no nests until it is needed */
    const Chain **chains; /* for each nest, once it is needed */
    PlacedFindings findings;
    PlacedFinding place; /* of the nest at hand; lines are those of its file */
    bool lacks_line;     /* a finding was left out, for want of a line there */
    bool hides_chain;    /* that would hold a loop up if its runs were longer */
} RuleContext;

typedef struct {
    double friendly, hostile; /* speed-ups of the outermost loop around the nest, in its function */
    double saved;             /* cycles, on hostile terms */
    uint32_t scope;           /* that loop */
    bool counts_friendly;     /* it is worth a word even if large data would hide it */
} Gain;

void inquiry_open(RuleContext *inquiry);
/* Makes the file in which `nest` was written the one at hand. */
void inquiry_turn_to(RuleContext *inquiry, uint32_t nest);

/* In the blocks that a nest runs, less those of the nests inside it. */
size_t inquiry_instructions(const RuleContext *inquiry, uint32_t nest);
/* Whether it is a simple loop in a simple one that goes round often, with no call in either. */
bool inquiry_is_simple_inner(const RuleContext *inquiry, uint32_t nest);
/* A fix that rests on a guess about the data is offered only for a body of at most this many. */
enum { SIMPLE_BODY = 64, BARE_BODY = 24 /* where the guess is a bold one */ };

/* The cycles of a nest for one call. */
double inquiry_cycles(RuleContext *inquiry, uint32_t nest, bool is_best_case);
/* The same for one round. */
double inquiry_round_cycles(RuleContext *inquiry, uint32_t nest, bool is_best_case);
/* The cycles that a replay with `relief` saves. */
double inquiry_saved(RuleContext *inquiry, uint32_t nest, bool is_best_case, Idealization relief);
/* By a replay with `relief`. That on friendly terms is made only if the other's gain is worth it.
 */
Gain inquiry_gain(RuleContext *inquiry, uint32_t nest, Idealization relief);
/* From the cycles that the nest would save. */
Gain inquiry_saving(RuleContext *inquiry, uint32_t nest, double friendly, double hostile);
/* It is empty for a nest that holds others. */
const Chain *inquiry_chain(RuleContext *inquiry, uint32_t nest);

/* The innermost line of the file at hand, or 0. */
int inquiry_line(const RuleContext *inquiry, const Op *op);
/* The same, but where the nest's own function has a line for it, that: the call of an accessor. */
int inquiry_line_in(const RuleContext *inquiry, const Op *op, uint32_t nest);
/* A compiler may give an instruction the line that uses its result, or that of its loop. These
 * return the nearest line to `line` whose text shows the access, or a division; or else `line`. */
int inquiry_access_line(const RuleContext *inquiry, const Stream *stream, int line);
int inquiry_division_line(const RuleContext *inquiry, uint32_t nest, int line);
/* As in "the loop on line 8", or for another file "the loop at main.c:8". */
const char *inquiry_loop(const RuleContext *inquiry, uint32_t nest);
int inquiry_loop_line(const RuleContext *inquiry, uint32_t nest);

/* Names in backquotes, or a plain phrase where there is none. */
const char *inquiry_region(const RuleContext *inquiry, uint16_t region);
const char *inquiry_data(const RuleContext *inquiry, uint64_t origins);
/* As in "3,072" and "32 MB". */
const char *text_count(Arena *arena, double count);
const char *text_bytes(Arena *arena, double bytes);

/* Adds `finding`, if it has a line and the gain is worth a word. The sizes are added to what it
 * assumes, which may be NULL. */
void inquiry_report(RuleContext *inquiry, Finding finding, Gain gain);
#define SAY(inquiry, ...) arena_format((inquiry)->arena, __VA_ARGS__)

/* The rules. Each looks at one nest. */
void check_memory(RuleContext *inquiry, uint32_t nest);
void check_branches(RuleContext *inquiry, uint32_t nest);
void check_exit(RuleContext *inquiry, uint32_t nest);
void check_chains(RuleContext *inquiry, uint32_t nest);
void check_core(RuleContext *inquiry, uint32_t nest);
void check_vectors(RuleContext *inquiry, uint32_t nest);
