/* Simple loops that the compiler left scalar, and loads that it repeats for fear of a store. No
 * vector code exists to replay, so the gain is that of the lanes, as far as memory allows. */
#include "explain/gain.h"
#include "explain/priors.h"
#include "explain/rules/rules.h"
#include "explain/source_line.h"
#include "explain/wording.h"

#include <math.h>

enum { VECTOR_BYTES = 16, LEAST_TRIPS = 32 };
static const double lane_yield = 0.8, longest_chain = 2.5;

typedef struct {
    int first_line, last_line;
    double instructions; /* of an iteration */
    unsigned widest;     /* element, in bytes */
    bool is_packed, has_calls;
    bool is_regular; /* every access goes from one element to the next, or stays put */
    bool chooses;
    int unmatched; /* accesses that the facts do not hold, such as those to a nameless table */
    const AccessFacts *load, *store; /* that move */
    const AccessFacts *reload;       /* it stays, and is loaded in each iteration */
    double reloads, memory_cycles;
} LoopBody;

static void read_code(const RuleContext *context, uint32_t loop, LoopBody *body)
{
    const LoopFacts *own = rule_loop(context, loop);
    EACH_BLOCK(visit, own) {
        body->instructions +=
            visit->block->count * visit->executions / rule_loop(context, loop)->iterations;
        body->has_calls |= visit->block->call != NULL;
        for (const Op *op = visit->block->ops; op < visit->block->ops + visit->block->count; op++) {
            int line =
                prior_may_vectorize(body->instructions) ? line_in_loop(context, op, loop) : 0;
            body->first_line =
                line && (!body->first_line || line < body->first_line) ? line : body->first_line;
            body->last_line = line > body->last_line ? line : body->last_line;
            body->is_packed |= op->is_packed;
            body->unmatched += (op->loads || op->stores) && op->base != RSP &&
                               !(op->is_absolute && op->index == NO_REGISTER);
            body->is_regular &= !op_divides(op) || op_takes_root(op);
        }
    }
}

static void read_accesses(const RuleContext *context, uint32_t loop, LoopBody *body)
{
    const Facts *facts = context->facts;
    const MemoryTable *memory = &context->cpu->memory;
    EACH_ACCESS(access, facts) {
        double stride = access_stride(facts, access);
        if (access->loop != loop || access->executions == 0)
            continue;
        body->unmatched -= access->op->base != RSP &&
                           !(access->op->is_absolute && access->op->index == NO_REGISTER);
        bool is_constant = context->facts->objects.items[access->object].is_constant;
        if (stride == 0 && access->op->loads && !access->op->stores && !is_constant &&
            access->field >= 0) {
            body->reload = body->reload ? body->reload : access;
            body->reloads += access->executions / facts->loops.items[loop].iterations;
        }
        if (stride == 0 || prior_reads_pattern(access))
            continue;
        bool is_interleaved = stride > access->op->size && (stride == 2 || stride == 4);
        unsigned width = is_interleaved ? (unsigned)stride : access->op->size;
        body->is_regular &= stride == width && !access->address.on_data;
        body->widest = width > body->widest ? width : body->widest;
        body->store = access->op->stores ? access : body->store;
        body->load = access->op->loads ? access : body->load;
        body->memory_cycles +=
            access->executions * (access->misses[0] * 2 * memory->l2.cycles_per_line +
                                  access->misses[1] * memory->l3.cycles_per_line +
                                  access->misses[2] * memory->dram.cycles_per_line);
    }
    for (size_t i = 0; i < facts->branches.count; i++)
        body->chooses |=
            facts->branches.items[i].loop == loop && facts->branches.items[i].is_data_dependent;
}

static Gain gain_of(RuleContext *context, uint32_t loop, const LoopBody *body, double speedup)
{
    double best = loop_cycles(context, loop, true), worst = loop_cycles(context, loop, false);
    Gain gain = gain_from_savings(context, loop, best - best / speedup,
                                  worst - fmax(worst - best + best / speedup, body->memory_cycles));
    gain.counts_best_case = prior_may_fit_cache(context, body->store ? body->store : body->load);
    return gain;
}

static bool word_obstacle(unsigned obstacles, Finding *finding)
{
    static const struct {
        Obstacle obstacle;
        const char *reason, *fix;
    } texts[] = {
        {OBSTACLE_ERRNO, "the square root may have to set errno", "compile with -fno-math-errno"},
        {OBSTACLE_ALIASING, "the arrays may overlap",
         "declare the pointers `restrict` if they never do, or use -O3, which checks at run time"},
        {OBSTACLE_WRAPPING, "an index may wrap around", "make the index a size_t or an int"},
        {OBSTACLE_CONTROL_FLOW, "it may stop early",
         "test a block of fixed size at a time, with no exit inside it, or use memchr"},
        {OBSTACLE_REMAINDER, "at this level it adds no loop for the elements that are left over",
         "use -O3 or -fvect-cost-model=cheap, or go through the data in blocks of a fixed size"},
    };
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        if (obstacles >> texts[i].obstacle & 1) {
            finding->rule =
                texts[i].obstacle == OBSTACLE_ALIASING ? RULE_ALIASING : RULE_NOT_VECTORIZED;
            finding->message = texts[i].reason;
            finding->fix = texts[i].fix;
            return true;
        }
    return false;
}

void check_vectors(RuleContext *context, uint32_t loop)
{
    const LoopFacts *own = rule_loop(context, loop);
    LoopBody body = {.is_regular = true};
    if (own->has_inner_loops || own->kind != TRIPS_COMPUTED || own->trips < LEAST_TRIPS)
        return;
    read_accesses(context, loop, &body);
    if (body.widest == 0 || body.chooses)
        return;
    read_code(context, loop, &body);
    if (body.is_packed || body.has_calls || !prior_may_vectorize(body.instructions))
        return;
    unsigned obstacles =
        remarks_between(&context->place.file->remarks, body.first_line, body.last_line);
    bool could_be_packed = body.is_regular && body.unmatched <= 0 &&
                           own->critical_path.cycles <= longest_chain &&
                           !(obstacles >> OBSTACLE_DEPENDENCE & 1);
    if (body.store || prior_search_is_brief(own, body.widest))
        obstacles &= ~(1U << OBSTACLE_CONTROL_FLOW);
    unsigned lanes = VECTOR_BYTES / body.widest;
    double speedup = could_be_packed ? fmax(lane_yield * lanes, 1) : 1;
    Finding finding;
    if (body.reload && body.store) {
        finding = (Finding){
            RULE_ALIASING, line_in_loop(context, body.store->op, loop),
            SAY(context,
                "the compiler must assume that this store may change `%s`, so each iteration loads "
                "that again%s",
                context->facts->fields.items[body.reload->field].name,
                could_be_packed ? " and none is vectorized" : ""),
            "copy it to a local variable before the loop, or declare the pointers `restrict`",
            "the store never changes it"};
        speedup = fmax(speedup, body.instructions / fmax(body.instructions - body.reloads, 1));
    } else if (could_be_packed && word_obstacle(obstacles, (finding = (Finding){0}, &finding))) {
        finding.line = body.store ? line_in_loop(context, body.store->op, loop)
                                  : line_in_loop(context, body.load->op, loop);
        finding.message = SAY(
            context, "%s does one element at a time, where %u would fit a vector; GCC says that %s",
            wording_of_loop(context, loop), lanes, finding.message);
    } else {
        return;
    }
    rule_report(context, finding, gain_of(context, loop, &body, speedup));
}
